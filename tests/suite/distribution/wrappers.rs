//! What is built on install.sh: the Action, the Makefile snippet, the hook and the image.

use std::fs;

use serde_json::json;

use super::runner::Runner;
use super::{PLACEHOLDER, RELEASED, VERSION, assert_is_kustochart, documented, path_with};
use crate::support::server::{Reply, Server};
use crate::support::{Run, Sandbox, deployment, repository};

tests! {
    []: the_docs_name_this_version;
    [Git, Curl]: the_action_puts_it_on_the_path, the_action_fails_without_a_trace, the_image_s_step_installs_it;
    [Git, Curl, Make]: the_makefile_downloads_each_version_once;
    [Git, Curl, PreCommit]: the_hooks_stop_a_commit_with_a_stale_chart;
    [Git, Actionlint]: our_workflows_and_scripts_pass_their_linters;
}

fn the_docs_name_this_version() {
    let page = fs::read_to_string(repository("docs/installing.md")).unwrap();
    let is_version = |rest: &&str| rest.starts_with(|c: char| c.is_ascii_digit());
    let named: Vec<&str> = page.split('v').filter(is_version).collect();
    assert!(named.len() > 3 && named.iter().all(|rest| rest.starts_with(VERSION)), "{named:?}");
}

fn the_action_puts_it_on_the_path() {
    let version = format!("v{VERSION}");
    let given = [
        ("github.action_repository", "unused"),
        ("inputs.repository", &RELEASED),
        ("inputs.version", &version),
    ];
    for context in [&[("github.action_repository", RELEASED.as_str())][..], &given] {
        let mut runner = Runner::new(context);
        runner.run_our_action().ok();
        let found = runner.run(&json!({"run": "command -v kustochart"})).ok().stdout;
        assert_eq!(runner.machine.read("GITHUB_OUTPUT"), format!("path={found}"));
        assert_is_kustochart(&runner.machine, found.trim_end());
    }
}

fn the_action_fails_without_a_trace() {
    for (input, value, words) in [
        ("inputs.version", "9.9.9", "has released v9.9.9"),
        ("inputs.version", "1.0.0 --to elsewhere", "is not a version"),
        ("inputs.sha256", &"0".repeat(64), "has the sum"),
        ("github.action_repository", "", "cannot tell where"),
    ] {
        let mut runner = Runner::new(&[("github.action_repository", &RELEASED), (input, value)]);
        runner.run_our_action().exits(1, &[words]);
        assert_eq!(runner.machine.read("GITHUB_PATH") + &runner.machine.read("GITHUB_OUTPUT"), "");
    }
}

/// No container engine runs here, so this runs the step in a folder that stands for /usr/local.
fn the_image_s_step_installs_it() {
    let sandbox = Sandbox::new();
    let file = fs::read_to_string(repository("Containerfile")).unwrap();
    let file = file.replace("\\\n", "").replace("/usr/local/", "local/");
    let instruction =
        |start: &str| file.lines().filter_map(|line| line.strip_prefix(start)).next_back().unwrap();
    let (copied, folder) = instruction("COPY ").split_once(' ').unwrap();
    sandbox.write(&format!("{folder}{copied}"), fs::read(repository(copied)).unwrap());
    let mut step = sandbox.command("sh", "-c");
    step.arg(instruction("RUN "));
    Run::of(&mut step).exits(1, &["cannot tell where"]);
    Run::of(step.env("REPOSITORY", &*RELEASED)).ok();
    assert_is_kustochart(&sandbox, "local/bin/kustochart");
}

/// Has a server send downloads on to the release, so that a test sees its own requests alone.
fn send_on_downloads(server: &Server) {
    server.meddle(|request, usual| match request.path().strip_prefix("/acme/tool/") {
        Some(rest) => Reply::new(302, "").header("location", format!("{}/{rest}", *RELEASED)),
        None => usual(),
    });
}

fn the_makefile_downloads_each_version_once() {
    let sandbox = Sandbox::with(&deployment("a", "a:1"), "");
    let server = Server::start(|_| Reply::new(404, ""));
    send_on_downloads(&server);
    let url = format!("{}/acme/tool", server.url);
    let scaffold = "LOCALBIN ?= $(shell pwd)/bin\n$(LOCALBIN):\n\tmkdir -p $(LOCALBIN)\nmanifests kustomize:\n";
    let snippet = documented("make", "KUSTOCHART_VERSION").replace(PLACEHOLDER, &url);
    sandbox.write("Makefile", format!("{scaffold}{snippet}"));
    let make = |arguments: &str| Run::of(&mut sandbox.command("make", arguments));

    make("chart").ok();
    assert!(sandbox.path("dist/demo/Chart.yaml").exists() && !server.requests().is_empty());
    sandbox.write("bin/another-tool", "");
    make("chart-check").ok();
    assert!(server.requests().is_empty());
    sandbox.write("in.yaml", deployment("a", "a:2"));
    make("chart-check").exits(2, &["out of date"]);

    make("kustochart KUSTOCHART_VERSION=v9.9.9").exits(2, &["404"]);
    assert!(!sandbox.path("bin/kustochart-v9.9.9").exists());
    assert_is_kustochart(&sandbox, "bin/kustochart");
}

fn the_hooks_stop_a_commit_with_a_stale_chart() {
    // As on GitHub, git and the releases are at one URL.
    let ours = Sandbox::new();
    ours.git("init -q");
    for file in ["install.sh", ".pre-commit-hooks.yaml", "scripts/pre-commit-hook"] {
        ours.write(file, "");
        ours.tool("cp", &format!("-p {} {file}", repository(file).display()));
    }
    for step in [
        "add .",
        "commit -q -m start",
        &format!("tag v{VERSION}"),
        "clone -q --bare . acme/tool.git",
        "-C acme/tool.git update-server-info",
    ] {
        ours.git(step);
    }
    let server = Server::of_folder(ours.path(""));
    send_on_downloads(&server);

    let sandbox = Sandbox::built(&deployment("a", "a:1"), "");
    let config =
        documented("yaml", "repos:").replace(PLACEHOLDER, &format!("{}/acme/tool.git", server.url));
    sandbox.write(".pre-commit-config.yaml", config);
    sandbox.write(".home/bin/.keep", "");
    sandbox.write(".gitignore", ".home");
    sandbox.git("init -q");
    sandbox.tool("pre-commit", "install");
    let commit = || {
        sandbox.git("add .");
        let mut git =
            sandbox.command("git", "-c user.name=a -c user.email=a@example.com commit -m step");
        Run::of(git.env("PATH", path_with(&sandbox, ".home/bin")))
    };
    commit().exits(0, &["kustochart check", "Passed"]);
    server.requests();
    sandbox.write("in.yaml", deployment("a", "a:2"));
    commit().exits(1, &["out of date: dist/demo"]);
    assert!(server.requests().is_empty());

    std::os::unix::fs::symlink(
        env!("CARGO_BIN_EXE_kustochart"),
        sandbox.path(".home/bin/kustochart"),
    )
    .unwrap();
    sandbox.replace(".pre-commit-config.yaml", "kustochart-check", "kustochart-check-system");
    commit().exits(1, &["out of date: dist/demo"]);
    sandbox.run("build").ok();
    commit().exits(0, &["Passed"]);
}

fn our_workflows_and_scripts_pass_their_linters() {
    let sandbox = Sandbox::new();
    sandbox.git("init -q");
    sandbox.copy(&repository(".github"), ".github");
    sandbox.write("action/action.yml", fs::read(repository("action.yml")).unwrap());
    // actionlint reads an Action only where a workflow uses it.
    let steps = documented("yaml", "uses:").replace(&format!("OWNER/NAME@v{VERSION}"), "./action");
    let job = format!("runs-on: ubuntu-latest\n{steps}").replace('\n', "\n    ");
    sandbox.write(".github/workflows/user.yml", format!("on: push\njobs:\n  user:\n    {job}"));
    sandbox.tool("actionlint", "");

    let scripts = [
        "install.sh",
        ".ci/run",
        "scripts/build-archives",
        "scripts/try-archives",
        "scripts/pre-commit-hook",
        "scripts/test",
    ];
    Run::of(sandbox.command("shellcheck", "").args(scripts.map(repository))).ok();
}
