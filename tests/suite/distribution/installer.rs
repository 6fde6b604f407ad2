//! scripts/build-archives makes a release, and install.sh installs it or nothing.

use super::{
    Assets, PLACEHOLDER, RELEASED, VERSION, archive_name, assert_is_kustochart, build_archives,
    checkout_that_builds, documented, path_with, serve,
};
use crate::support::server::Reply;
use crate::support::{Run, Sandbox, assert_contains, repository};

tests! {
    [Git]: a_release_has_the_same_bytes_in_any_folder, what_would_stop_a_build_is_found_before_it;
    [Git, Curl]: the_documented_line_installs_it, a_faulty_download_leaves_the_old_binary, a_given_sum_replaces_the_release_s,
        a_folder_or_a_file_may_be_named;
    [Curl]: bad_options_are_refused, each_platform_asks_github_for_its_archive;
}

/// Stands in for the binary where only the installer is tried.
fn small_release(url: &str) -> Assets {
    build_archives(format!("#!/bin/sh\necho kustochart {VERSION}\n").as_bytes(), url)
}

fn install(sandbox: &Sandbox, options: &str) -> Run {
    let mut command = sandbox.command("sh", "");
    command.arg(repository("install.sh")).args(options.split_whitespace());
    Run::of(command.env("PATH", path_with(sandbox, "stand-ins")))
}

fn a_release_has_the_same_bytes_in_any_folder() {
    let assets = small_release("acme/tool");
    assert_eq!(Vec::from_iter(assets.keys()), ["SHA256SUMS", "install.sh", &archive_name()]);
    assert!(assets == small_release("acme/tool"));

    let archive = flate2::read::GzDecoder::new(assets[&archive_name()].as_slice());
    let mut archive = tar::Archive::new(archive);
    let headers = archive.entries().unwrap().map(|entry| entry.unwrap().header().clone());
    let files = headers.filter(|header| header.entry_type().is_file()).map(|header| {
        let (mode, owner, time) =
            (header.mode().unwrap(), header.uid().unwrap(), header.mtime().unwrap());
        format!("{} {mode:o} {owner} {time}", header.path().unwrap().display())
    });
    assert_eq!(
        Vec::from_iter(files),
        ["README.md 644 0 1000000000", "kustochart 755 0 1000000000"]
    );
}

fn what_would_stop_a_build_is_found_before_it() {
    let sandbox = checkout_that_builds(b"");
    let build = |platforms: &str, url: &str| {
        let mut script = sandbox.command("bash", &format!("scripts/build-archives {platforms}"));
        Run::of(script.env("PATH", path_with(&sandbox, "bin")).env("KUSTOCHART_REPOSITORY", url))
    };
    build("darwin/amd64 plan9/amd64", "").exits(2, &["plan9/amd64 is not one of"]);
    build("darwin/amd64", "it's/mine").exits(2, &["neither OWNER/NAME nor a URL"]);
    sandbox.write_script("bin/rustc", "echo nowhere");
    build("linux/arm64", "").exits(2, &["rustup target add aarch64-unknown-linux-gnu"]);
    assert!(!sandbox.path("target").exists());
}

fn the_documented_line_installs_it() {
    let sandbox = Sandbox::new();
    sandbox.write(".home/.keep", "");
    let line = documented("sh", "install.sh | sh").replace(PLACEHOLDER, &RELEASED);
    Run::of(sandbox.command("sh", "-c").arg(line)).ok();
    sandbox.write("in.yaml", crate::support::deployment("a", "a:1"));
    let installed = sandbox.path(".home/.local/bin/kustochart");
    Run::of(&mut sandbox.command(installed, "package -f in.yaml --name demo --version 1.0.0")).ok();
    assert!(sandbox.path("dist/demo-1.0.0.tgz").exists());
}

fn a_faulty_download_leaves_the_old_binary() {
    let sandbox = Sandbox::new();
    sandbox.write("bin/kustochart", "old");
    let (server, url) = serve(small_release);
    let replace = |name: String, reply: Reply| {
        let path = format!("/assets/{name}");
        server.meddle(
            move |request, usual| if request.path() == path { reply.clone() } else { usual() },
        );
    };
    let fails = |options: &str, words: &str| {
        install(&sandbox, &format!("--to bin {options}")).exits(1, &[words]);
        assert_eq!(Vec::from_iter(sandbox.files("bin")), [("kustochart".into(), "old".into())]);
    };
    let from_it = format!("--repository {url}");
    fails(&format!("{from_it} --version 9.9.9"), "has released v9.9.9");
    replace(archive_name(), Reply::new(200, "something else"));
    fails(&from_it, "and should have");
    replace(archive_name(), Reply::new(200, "cut").header("content-length", 1000));
    fails(&from_it, "cannot download");
    replace("SHA256SUMS".into(), Reply::new(200, "<html>Log in</html>"));
    fails(&from_it, "does not list");
    replace("SHA256SUMS".into(), Reply::new(404, ""));
    fails(&from_it, "cannot download");
    let (_, other) = serve(|url| build_archives(b"#!/bin/sh\necho kustochart 0.0.1\n", url));
    fails(&format!("--repository {other}"), "does not run here as");

    server.behave();
    install(&sandbox, &format!("--to bin {from_it}")).ok();
    assert_is_kustochart(&sandbox, "bin/kustochart");
}

fn a_given_sum_replaces_the_release_s() {
    let sandbox = Sandbox::new();
    let assets = small_release("");
    let sums = String::from_utf8(assets["SHA256SUMS"].clone()).unwrap();
    let sum = &sums.lines().find(|line| line.ends_with(&archive_name())).unwrap()[..64];
    let (server, url) = serve(|_| assets);
    let options = format!("--repository {url} --to bin/ --sha256");
    install(&sandbox, &format!("{options} {}", "0".repeat(64))).exits(1, &["has the sum", sum]);
    assert!(!sandbox.path("bin").exists());
    install(&sandbox, &format!("{options} {}", sum.to_uppercase())).ok();
    assert!(server.requests().iter().all(|request| request.path().ends_with(".tar.gz")));
}

fn a_folder_or_a_file_may_be_named() {
    let sandbox = Sandbox::new();
    let (_, url) = serve(small_release);
    for (to, path) in
        [("new/deep/", "new/deep/kustochart"), ("new", "new/kustochart"), ("-k", "-k")]
    {
        install(&sandbox, &format!("--repository={url}/ --version=v{VERSION} --to {to}")).ok();
        assert_is_kustochart(&sandbox, path);
    }
    install(&sandbox, &format!("--repository {url} --to ./-k/below")).exits(1, &["cannot write"]);
}

/// A curl that reaches no server, and says what it was asked for.
fn without_network() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_script("stand-ins/curl", r#"echo "$@" >&2; exit 22"#);
    sandbox
}

fn bad_options_are_refused() {
    let sandbox = without_network();
    for (options, words) in [
        ("", "cannot tell where kustochart is released"),
        ("--repository github.com/a/b", "cannot tell where"),
        ("--repository a/b --version latest", "`latest` is not a version"),
        ("--repository a/b --sha256 abc", "not a SHA-256 sum"),
        ("--repository", "needs a value"),
        ("--dir bin", "no option --dir"),
    ] {
        install(&sandbox, options).exits(1, &[words]);
    }
    assert_contains(&install(&sandbox, "--help").ok().stdout, &[&format!("(default: {VERSION})")]);
}

fn each_platform_asks_github_for_its_archive() {
    let sandbox = without_network();
    let options = format!("--repository a/b --version 1.2.3 --sha256 {}", "0".repeat(64));
    for (system, name) in [
        ("Linux x86_64", "linux_amd64"),
        ("Linux aarch64", "linux_arm64"),
        ("Darwin x86_64", "darwin_amd64"),
        ("Darwin arm64", "darwin_arm64"),
    ] {
        sandbox.write_script("stand-ins/uname", &format!("echo {system}"));
        let url = format!(
            "https://github.com/a/b/releases/download/v1.2.3/kustochart_1.2.3_{name}.tar.gz"
        );
        install(&sandbox, &options).exits(1, &[&url, "--proto-redir =https,https "]);
    }
    sandbox.write_script("stand-ins/uname", "echo Linux riscv64");
    install(&sandbox, &options).exits(1, &["no binary for Linux riscv64", "cargo install"]);
}
