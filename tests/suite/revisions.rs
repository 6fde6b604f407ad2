//! A git revision gives the chart that a checkout of it would give.

use crate::support::{Run, Sandbox, config_map};

tests! {
    [Git]: export_attributes_and_a_sparse_checkout_hide_nothing, submodules_are_read_at_their_old_commits,
        a_submodule_that_the_clone_lacks_is_named, a_revision_from_before_the_move_says_so,
        a_link_may_lead_anywhere_in_the_revision;
}

const AUTO: &str = "[[chart]]\nname = 'demo'\nversion = 'auto'\nmanifests = ['config']\n";
const LOCAL: &str = "-c protocol.file.allow=always";

fn commit(sandbox: &Sandbox, folder: &str) {
    for step in ["init -q", "add .", "commit -q -m step"] {
        sandbox.git(&format!("-C {folder} {step}"));
    }
}

fn build(sandbox: &Sandbox, folder: &str) -> Run {
    sandbox.run_with_only(&["git"], &format!("build --json --config {folder}/release.toml"))
}

#[track_caller]
fn version(sandbox: &Sandbox, folder: &str) -> String {
    build(sandbox, folder).quiet().json()["charts"][0]["version"].as_str().unwrap().to_owned()
}

fn export_attributes_and_a_sparse_checkout_hide_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("release.toml", AUTO);
    sandbox.write(".gitattributes", "config/b.yaml export-ignore\nconfig/a.yaml export-subst\n");
    sandbox.write("config/a.yaml", config_map("a", "{k: '$Format:%H$'}"));
    sandbox.write("config/b.yaml", config_map("b", "{}"));
    sandbox.write("config/more/c.yaml", config_map("c", "{}"));
    commit(&sandbox, ".");
    sandbox.git("tag v1.0.0");
    let before = sandbox.files(".git");
    assert_eq!(version(&sandbox, "."), "1.0.0");
    assert_eq!(sandbox.files(".git"), before);

    sandbox.git("rm -q config/more/c.yaml");
    sandbox.git("commit -q -m remove");
    sandbox.git("sparse-checkout set --no-cone /* !/config/more");
    assert_eq!(version(&sandbox, "."), "2.0.0");
}

/// `project` is released as 1.0.0 with the submodule `config/base`, which has the submodule `inner`.
fn with_submodules() -> Sandbox {
    let sandbox = Sandbox::new();
    for (folder, submodule) in
        [("inner", ""), ("base", "../inner inner"), ("project", "../base config/base")]
    {
        sandbox.write(&format!("{folder}/config/a.yaml"), config_map(folder, "{}"));
        sandbox.write(&format!("{folder}/release.toml"), AUTO);
        commit(&sandbox, folder);
        if !submodule.is_empty() {
            sandbox.git(&format!("{LOCAL} -C {folder} submodule add -q {submodule}"));
            commit(&sandbox, folder);
        }
    }
    sandbox.git(&format!("{LOCAL} -C project submodule update -q --init --recursive"));
    sandbox.git("-C project tag v1.0.0");
    sandbox
}

fn submodules_are_read_at_their_old_commits() {
    let sandbox = with_submodules();
    assert_eq!(version(&sandbox, "project"), "1.0.0");
    sandbox.append("project/config/base/inner/config/a.yaml", &config_map("new", "{}"));
    commit(&sandbox, "project/config/base/inner");
    assert_eq!(version(&sandbox, "project"), "1.1.0");
    sandbox.git("-C project rm -q -f config/base");
    assert_eq!(version(&sandbox, "project"), "2.0.0");
}

fn a_submodule_that_the_clone_lacks_is_named() {
    let sandbox = with_submodules();
    sandbox.git("clone -q project clone");
    let fix = "submodule update --init --recursive";
    build(&sandbox, "clone").exits(2, &["v1.0.0 has the submodule config/base", fix]);

    // One that the chart does not read is no obstacle.
    sandbox.replace("clone/release.toml", "'config'", "'config/a.yaml'");
    commit(&sandbox, "clone");
    sandbox.git("-C clone tag v1.0.1");
    assert_eq!(version(&sandbox, "clone"), "1.0.1");

    sandbox.git("-C clone checkout -q v1.0.0");
    sandbox.git(&format!("{LOCAL} -C clone {fix}"));
    assert_eq!(version(&sandbox, "clone"), "1.0.0");
}

fn a_revision_from_before_the_move_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("deploy/a.yaml", config_map("a", "{}"));
    commit(&sandbox, ".");
    sandbox.git("tag v1.0.0");
    sandbox.git("mv deploy config");
    sandbox.write("release.toml", AUTO);
    for command in ["build", "diff v1.0.0"] {
        let words = ["v1.0.0 is from before the move to kustochart", "`config`", "pass --version"];
        let run = sandbox.run(command).exits(2, &words);
        assert!(!run.stderr.contains("spelling"), "{run:?}");
    }
    sandbox.run("build --version 2.0.0").quiet();
}

fn a_link_may_lead_anywhere_in_the_revision() {
    let sandbox = Sandbox::new();
    sandbox.write("deploy/release.toml", AUTO);
    sandbox.write("config/a.yaml", config_map("a", "{}"));
    std::os::unix::fs::symlink("../config", sandbox.path("deploy/config")).unwrap();
    commit(&sandbox, ".");
    sandbox.git("tag v1.0.0");
    assert_eq!(version(&sandbox, "deploy"), "1.0.0");
}
