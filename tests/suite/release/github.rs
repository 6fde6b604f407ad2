//! GitHub Releases, against a stand-in.

use serde_json::json;

use super::{ODD_VERSION, hand_written, write_chart};
use crate::support::server::{Reply, Server};
use crate::support::{
    Github, Gpg, Helm, Objects, Run, Sandbox, TOKEN, assert_contains, corpus, which,
};

tests! {
    [Helm, Git, Gpg]: helm_pulls_from_the_release_that_the_index_names;
    [Helm, Gpg]: a_release_under_another_tag_gains_only_a_signature;
    [Helm, Git]: the_token_goes_to_github_alone, a_login_in_the_remote_s_url_stays_off_the_command_line,
        a_version_under_another_tag_is_not_released_again;
    [Helm]: a_repository_of_chart_releaser_carries_on, a_release_without_its_assets_is_repaired, a_missing_or_wrong_token_is_named,
        a_draft_is_not_published, a_draft_that_another_run_publishes_first_is_left_whole;
    [Helm, Git, Kustomize, Corpus]: the_old_script_s_job_releases_flink_operator;
}

pub fn project(more: &str) -> (Sandbox, Github) {
    let sandbox = hand_written("");
    let github = Github::start(sandbox.path(".home"));
    sandbox.append("release.toml", &(github.table() + more));
    (sandbox, github)
}

fn helm_pulls_from_the_release_that_the_index_names() {
    let (sandbox, github) = project("[publish.pages]");
    github.state().is_immutable = true;
    sandbox.push_to_new_origin();
    let _gpg = Gpg::with_key(&sandbox, "");
    for version in ["1.0.0", ODD_VERSION] {
        sandbox.release(&format!("--version {version} --sign {}", Gpg::KEY)).ok();
        sandbox.deploy_pages();
        sandbox.assert_served(&Server::of_folder(sandbox.path("public")).url, version, true);
    }
    assert!(!sandbox.path("public/demo-1.0.0.tgz").exists());

    let (first, second) =
        (github.release("demo-1.0.0"), github.release(&format!("demo-{ODD_VERSION}")));
    assert_eq!(
        first.asset_names(),
        ["demo-1.0.0.tgz", "demo-1.0.0.tgz.prov", "install.yaml", "SHA256SUMS"]
    );
    let commit = sandbox.git("rev-parse HEAD");
    let body = format!(
        "The first release.\n\n### Install\n\nA chart\n\n```sh\nhelm install demo \
         {}/acme/demo/releases/download/demo-1.0.0/demo-1.0.0.tgz --namespace demo --create-namespace\n```\n",
        github.server.url
    );
    assert_eq!(
        first.fields,
        json!({"tag_name": "demo-1.0.0", "name": "demo-1.0.0", "body": body, "draft": false,
            "prerelease": false, "target_commitish": commit.trim(), "make_latest": "true"})
    );
    assert_eq!(
        [&second.fields["prerelease"], &second.fields["make_latest"]],
        [&json!(true), &json!("false")]
    );
}

fn a_repository_of_chart_releaser_carries_on() {
    let (sandbox, github) = project("");
    Helm::V3.run(&sandbox, "package chart").ok();
    github.state().add(
        json!({"tag_name": "demo-1.0.0"}),
        &[("demo-1.0.0.tgz", Some(&sandbox.bytes("demo-1.0.0.tgz")))],
    );
    for minor in 0..150 {
        github.state().add(
            json!({"tag_name": format!("demo-crds-9.{minor}.0")}),
            &[(&format!("demo-crds-9.{minor}.0.tgz"), Some(b""))],
        );
    }
    sandbox.write("chart/values.yaml", "new: 1");
    sandbox.release("").exits(1, &["published with other content", "1.1.0"]);
    assert!(!github.server.was_written_to());
    assert_eq!(sandbox.released("--version auto"), "released 1.1.0");
}

fn a_version_under_another_tag_is_not_released_again() {
    let (sandbox, github) = project("");
    Helm::V3.run(&sandbox, "package chart").ok();
    let archive = sandbox.bytes("demo-1.0.0.tgz");
    github.state().add(json!({"tag_name": "v7"}), &[("demo-1.0.0.tgz", Some(&archive))]);
    assert_eq!(sandbox.released(""), "unchanged 1.0.0");
    assert!(!github.server.was_written_to());

    sandbox.append("release.toml", "[publish.pages]");
    sandbox.push_to_new_origin();
    sandbox.release("").ok();
    assert_contains(&sandbox.origin("show gh-pages:index.yaml"), &["/download/v7/demo-1.0.0.tgz"]);
    assert_eq!(github.state().releases.len(), 1);

    // Helm keeps the `v` of a chart's version in the archive's name.
    Helm::V3.run(&sandbox, "package chart --version v3.0.0").ok();
    let archive = sandbox.bytes("demo-v3.0.0.tgz");
    github.state().add(json!({"tag_name": "demo-v3.0.0"}), &[("demo-v3.0.0.tgz", Some(&archive))]);
    github
        .state()
        .add(json!({"tag_name": "v8.0.0"}), &[("demo-v8.0.0-linux-amd64.tgz", Some(b"a program"))]);
    sandbox.write("chart/values.yaml", "new: 1");
    assert_eq!(sandbox.released("--version auto"), "released 3.1.0");
}

fn a_release_under_another_tag_gains_only_a_signature() {
    let (sandbox, github) = project("");
    let _gpg = Gpg::with_key(&sandbox, "");
    Helm::V3.run(&sandbox, "package chart").ok();
    let archive = sandbox.bytes("demo-1.0.0.tgz");
    github.state().add(json!({"tag_name": "v7"}), &[("demo-1.0.0.tgz", Some(&archive))]);
    sandbox.release(&format!("--sign {}", Gpg::KEY)).ok();
    assert_eq!(github.release("v7").asset_names(), ["demo-1.0.0.tgz", "demo-1.0.0.tgz.prov"]);
    assert_eq!(github.state().releases.len(), 1);
}

/// Leaves a draft with all its assets, and then changes the chart.
fn leave_a_draft(sandbox: &Sandbox, github: &Github) {
    github.server.meddle(|request, answer| match request.method.as_str() {
        "PATCH" => Reply::new(400, ""),
        _ => answer(),
    });
    sandbox.release("").exits(3, &["answered 400"]);
    github.server.behave();
    sandbox.replace("chart/templates/a.yaml", "one", "two");
}

fn a_draft_is_not_published() {
    let (sandbox, github) = project("");
    leave_a_draft(&sandbox, &github);
    let draft = github.release("demo-1.0.0");
    assert_eq!(sandbox.released("--version auto --dry-run"), "planned 0.1.0");

    sandbox.release("").exits(0, &["another draft of demo-1.0.0"]);
    let [left, published] = &github.state().releases.clone()[..] else {
        panic!("not two releases")
    };
    assert!(left.is_draft() && left.asset("demo-1.0.0.tgz") == draft.asset("demo-1.0.0.tgz"));
    assert!(!published.is_draft());
    assert!(published.asset("demo-1.0.0.tgz") == sandbox.bytes("dist/demo-1.0.0.tgz"));
    assert_contains(&String::from_utf8(published.asset("install.yaml")).unwrap(), &["two"]);
    assert_eq!(sandbox.released(""), "unchanged 1.0.0");
}

fn a_draft_that_another_run_publishes_first_is_left_whole() {
    let (sandbox, github) = project("");
    leave_a_draft(&sandbox, &github);
    let archive = github.release("demo-1.0.0").asset("demo-1.0.0.tgz");
    let rival = github.clone();
    github.server.meddle(move |request, answer| {
        if request.method == "PATCH" {
            rival.state().releases[0].fields["draft"] = json!(false);
        }
        answer()
    });
    sandbox.release("").exits(3, &["has just taken this version"]);
    sandbox.release("").exits(1, &["published with other content"]);
    assert!(github.state().releases[0].asset("demo-1.0.0.tgz") == archive);
}

fn a_release_without_its_assets_is_repaired() {
    let (sandbox, github) = project("");
    github
        .state()
        .add(json!({"tag_name": "demo-1.0.0", "body": "By hand"}), &[("demo-1.0.0.tgz", None)]);
    sandbox.release("").ok();
    let release = github.release("demo-1.0.0");
    assert!(release.asset("demo-1.0.0.tgz") == sandbox.bytes("dist/demo-1.0.0.tgz"));
    assert_eq!((release.assets.len(), &release.fields["body"]), (3, &json!("By hand")));

    github.server.requests();
    assert_eq!(sandbox.released(""), "unchanged 1.0.0");
    assert!(!github.server.was_written_to());
}

fn a_missing_or_wrong_token_is_named() {
    let (sandbox, github) = project("");
    let with = |flags, token| {
        Run::of(sandbox.release_command(flags).env("GITHUB_TOKEN", "").env("CR_TOKEN", token))
    };
    with("--dry-run", "").exits(0, &["a release would stop", "needs a token"]);
    with("", "").exits(2, &["needs a token"]);
    assert!(
        !with("", "expired-secret")
            .exits(3, &["answered 401", "renew it"])
            .stderr
            .contains("expired-secret")
    );
    assert!(!with("", "two\nsecret-lines").exits(3, &["one line"]).stderr.contains("secret-lines"));
    sandbox.replace("release.toml", "plain-http = true", "");
    github.server.requests();
    sandbox.release("").exits(2, &["is not HTTPS"]);
    assert!(github.server.requests().is_empty() && !sandbox.path("dist").exists());
}

/// Runs a release with a git that notes its command lines, and would store any login that it is given.
fn release_watched(sandbox: &Sandbox, flags: &str, variables: &[(&str, &str)]) {
    sandbox.write(".home/.gitconfig", "[credential]\nhelper = store\n");
    sandbox.write_script(
        ".home/bin/git",
        &format!(
            "echo \"$@\" >>\"$HOME/commands\"; exec {} \"$@\"",
            which("git").unwrap().display()
        ),
    );
    let path =
        format!("{}:{}", sandbox.path(".home/bin").display(), std::env::var("PATH").unwrap());
    let run =
        Run::of(sandbox.release_command(flags).env("PATH", path).envs(variables.iter().copied()))
            .ok();
    assert_contains(&sandbox.read(".home/commands"), &["push --quiet"]);
    for (name, text) in
        sandbox.files(".").into_iter().chain([("output".into(), run.stdout + &run.stderr)])
    {
        assert!(!text.contains(TOKEN), "{name}");
    }
}

fn the_token_goes_to_github_alone() {
    let (sandbox, github) = project("[publish.pages]");
    sandbox.push_to_new_origin();
    sandbox.git(&format!("remote set-url origin {}/acme/demo.git", github.server.url));
    sandbox.replace("release.toml", "repository = 'acme/demo'", "");
    release_watched(&sandbox, "", &[]);
    release_watched(&sandbox, "--version 1.0.1", &[]);
    let downloads = github.downloads.requests();
    assert!(
        !downloads.is_empty()
            && downloads.iter().all(|request| request.header("authorization").is_empty())
    );
    assert!(github.server.requests().iter().all(|request| !request.target.contains(TOKEN)));

    // Nor does git take it along when the repository has moved to another host.
    let moved = Github::start(sandbox.path(".home"));
    let elsewhere = moved.server.url.clone();
    github.server.meddle(move |request, answer| match request.path().contains(".git/") {
        true => Reply::new(301, "").header("location", format!("{elsewhere}{}", request.target)),
        false => answer(),
    });
    sandbox.release("--version 1.0.2").exits(3, &["is logged in"]);
    let asked = moved.server.requests();
    assert!(
        !asked.is_empty() && asked.iter().all(|request| request.header("authorization").is_empty())
    );
}

fn a_login_in_the_remote_s_url_stays_off_the_command_line() {
    let sandbox = hand_written("[publish.pages]");
    sandbox.push_to_new_origin();
    let url =
        Github::start(sandbox.path(".home")).server.url.replace("://", &format!("://ci:{TOKEN}@"));
    release_watched(&sandbox, "--json", &[("GIT_REPOSITORY_URL", &format!("{url}/acme/demo.git"))]);
}

fn the_old_script_s_job_releases_flink_operator() {
    let sandbox = Sandbox::new();
    sandbox.copy(&corpus().unwrap().join("trees/flink-operator"), ".");
    write_chart(&sandbox, "helm-chart/jobs", "jobs");
    let github = Github::start(sandbox.path(".home"));
    let charts = "[[chart]]\nname = 'demo'\nversion = 'auto'\nmanifests = ['config/default', 'config/crd/bases']\n[[chart]]\noverlay = 'helm-chart/jobs'\n";
    sandbox.write(
        "release.toml",
        format!(
            "{charts}[publish]\ncommit = true\n[publish.pages]\n{}",
            github.table().replace("repository = 'acme/demo'", "")
        ),
    );
    sandbox.push_to_new_origin();
    sandbox.git("remote remove origin");
    let job = || {
        let mut command = sandbox.release_command("");
        command
            .current_dir(sandbox.path("config"))
            .env("REPO_ROOT", sandbox.path(""))
            .env("GITHUB_TOKEN", "not this one")
            .envs([
                ("IMG", "example.com/flink-operator:v9"),
                ("CH_TOKEN", TOKEN),
                ("GIT_REPOSITORY_URL", &format!("{}/acme/demo.git", github.server.url)),
                ("GIT_USERNAME", "acme"),
                ("GIT_EMAIL", "ci@example.com"),
                ("GIT_REPOSITORY_NAME", "demo"),
            ]);
        Run::of(&mut command).ok().stdout
    };
    assert_contains(
        &job(),
        &["Released demo 0.1.0", "Released jobs 1.0.0", "Committed dist/demo, dist/jobs to main"],
    );
    sandbox.deploy_pages();
    assert_eq!(sandbox.indexed(), ["demo-0.1.0", "jobs-1.0.0"]);
    sandbox.assert_served(&Server::of_folder(sandbox.path("public")).url, "0.1.0", false);
    let install = Objects::decode(
        &String::from_utf8(github.release("demo-0.1.0").asset("install.yaml")).unwrap(),
    );
    assert_eq!(install.container("flink-operator")["image"], "example.com/flink-operator:v9");
    assert!(
        install.names().contains(&"CustomResourceDefinition/flinkclusters.flinkoperator.k8s.io")
    );
    sandbox.run("check").ok();

    let before = sandbox.files(".");
    github.server.requests();
    assert_eq!(
        job(),
        "demo 0.1.0 is published already: nothing to do\njobs 1.0.0 is published already: nothing to do\n"
    );
    assert!(
        github
            .server
            .requests()
            .iter()
            .all(|request| request.method == "GET" || request.path().ends_with("git-upload-pack"))
    );
    assert!(sandbox.files(".") == before);
}
