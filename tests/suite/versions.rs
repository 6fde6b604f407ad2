//! Versions, written down and derived from git.

use crate::support::{Sandbox, deployment};

tests! {
    []: a_leading_v_is_dropped;
    [Git]: git_gives_the_tag_or_a_prerelease_after_it, a_tag_pattern_picks_the_tags, a_commit_s_own_tag_goes_before_a_higher_one, without_a_tag_there_is_no_version,
        a_shallow_clone_never_gives_a_wrong_version, check_allows_for_a_moved_version;
}

fn version(sandbox: &Sandbox, flags: &str) -> String {
    sandbox.run(&format!("build --json {flags}")).quiet().json()["charts"][0]["version"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn commit(sandbox: &Sandbox) {
    sandbox.git("commit -q --allow-empty -m step");
}

fn repository(settings: &str) -> Sandbox {
    let sandbox = Sandbox::with(&deployment("a", "untagged"), settings);
    sandbox.replace("release.toml", "1.0.0", "git");
    sandbox.git("init -q");
    sandbox.git("add .");
    commit(&sandbox);
    sandbox
}

fn a_leading_v_is_dropped() {
    assert_eq!(
        version(&Sandbox::with(&deployment("a", "a"), ""), "--version v1.2.3-rc.1+b.2"),
        "1.2.3-rc.1+b.2"
    );
}

fn git_gives_the_tag_or_a_prerelease_after_it() {
    let sandbox = repository("");
    sandbox.git("tag v1.9.0");
    commit(&sandbox);
    sandbox.git("tag -a v1.10.0 -m release");
    assert_eq!(version(&sandbox, ""), "1.10.0");

    commit(&sandbox);
    commit(&sandbox);
    sandbox.git("tag vault-7.0.0");
    sandbox.git("tag vnext");
    let hash = sandbox.git("rev-parse HEAD");
    assert_eq!(version(&sandbox, "--name vault"), format!("1.10.1-0.dev.2.g{}", &hash[..7]));

    sandbox.git("checkout -q v1.9.0");
    assert_eq!(version(&sandbox, ""), "1.9.0");
}

fn a_commit_s_own_tag_goes_before_a_higher_one() {
    let sandbox = repository("");
    sandbox.git("tag v0.11.0-devel");
    commit(&sandbox);
    sandbox.git("tag -a -m release v0.10.0");
    assert_eq!(version(&sandbox, ""), "0.10.0");
}

fn a_tag_pattern_picks_the_tags() {
    let sandbox = repository("tag-pattern = 'demo-*'");
    for tag in ["v3.0.0", "demo-v2.0.0", "demo-4.0.0"] {
        sandbox.git(&format!("tag {tag}"));
    }
    assert_eq!(version(&sandbox, ""), "2.0.0");
}

fn without_a_tag_there_is_no_version() {
    repository("").run("build").exits(2, &["no git tag that matches `v*`", "git tag v0.1.0"]);
    for source in ["git", "auto"] {
        Sandbox::with(&deployment("a", "a"), "")
            .run(&format!("build --version {source}"))
            .exits(3, &["not a git repository", "--version"]);
    }
}

fn a_shallow_clone_never_gives_a_wrong_version() {
    let sandbox = repository("");
    sandbox.git("tag v1.0.0");
    commit(&sandbox);
    sandbox.git(&format!("clone -q --depth 1 file://{} shallow", sandbox.path("").display()));
    sandbox
        .run("build --config shallow/release.toml")
        .exits(2, &["shallow clone", "fetch-depth: 0"]);
}

fn check_allows_for_a_moved_version() {
    let sandbox = repository("");
    sandbox.git("tag v1.0.0");
    sandbox.run("build").quiet();
    commit(&sandbox);
    sandbox.run("check").quiet();
    sandbox.run("check --version 2.0.0").exits(1, &["out of date"]);
    sandbox.replace("in.yaml", "untagged", "changed");
    sandbox.run("check").exits(1, &["out of date"]);
}
