//! The front page of a folder or a pages branch.

use super::{TO_PUBLIC, hand_written};
use crate::support::browser::Browser;
use crate::support::server::{Reply, Server};
use crate::support::{Helm, assert_contains};

tests! {
    [Helm]: the_page_of_another_is_left_alone;
    [Helm, Chromium]: it_has_the_versions_and_a_command_that_works, the_entries_of_others_stay_text;
}

fn it_has_the_versions_and_a_command_that_works() {
    let sandbox = hand_written(TO_PUBLIC);
    sandbox.release("").ok();
    sandbox.write("chart/values.yaml", "fresh: 1\n");
    sandbox.release("--version 1.1.0").ok();
    sandbox.release("--version 1.2.0-rc.1").ok();

    let folder = sandbox.path("public");
    let server = Server::start(move |request| match request.path().as_str() {
        "/" => Reply::new(200, std::fs::read(folder.join("index.html")).unwrap())
            .header("content-type", "text/html"),
        path => Reply::new(200, std::fs::read(folder.join(&path[1..])).unwrap()),
    });
    let page = Browser::open(&format!("{}/", server.url.trim_end_matches('/')));
    assert_eq!(page.texts("h2"), ["demo 1.1.0"]);
    assert_eq!(page.texts("tbody th"), ["1.2.0-rc.1", "1.1.0", "1.0.0"]);
    assert_contains(&page.texts("tbody tr")[1], &["fresh"]);
    assert_contains(&page.texts("tbody tr")[2], &["The first release."]);
    let command = page.texts("pre").concat().replace("helm install", "template").replace('\'', "");
    assert_contains(&command, &["--version 1.1.0"]);
    assert_contains(&Helm::V4.run(&sandbox, &command).ok().stdout, &["# Source: demo/"]);
    page.close();
}

fn the_entries_of_others_stay_text() {
    let sandbox = hand_written(TO_PUBLIC);
    let entry = "{version: 1.0.0, description: <img src=x>, urls: [' javascript:alert(1)'],
      annotations: {artifacthub.io/changes: '- <script>alert(1)</script>'}}";
    sandbox.write("public/index.yaml", format!("apiVersion: v1\nentries:\n  a; b: [{entry}]\n"));
    sandbox.release("").ok();
    let page = Browser::open_file(&sandbox.path("public/index.html"));
    assert_contains(
        &page.texts("main").concat(),
        &["<img src=x>", "<script>alert(1)</script>", " 'a; b' --repo"],
    );
    assert_eq!(page.texts("a"), ["1.0.0"]);
    assert_eq!(page.eval("document.querySelector('a').getAttribute('href')"), "demo-1.0.0.tgz");
    page.close();
}

fn the_page_of_another_is_left_alone() {
    for name in ["index.html", "README.md"] {
        let sandbox = hand_written(TO_PUBLIC);
        sandbox
            .write(&format!("public/{name}"), "Ours, and no mention of kustochart changes that.");
        sandbox.release("").ok();
        assert!(sandbox.read(&format!("public/{name}")).starts_with("Ours"));
        assert_eq!(sandbox.path("public/index.html").exists(), name == "index.html");
    }
}
