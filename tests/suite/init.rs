//! `init` writes a `release.toml` that builds.

use crate::support::{Sandbox, assert_contains, case, deployment};

tests! {
    []: plain_manifests_are_found, flags_are_written_down, an_existing_file_is_kept, with_nothing_to_go_by_it_asks;
    [Git]: the_next_steps_are_those_that_are_left;
    [Kustomize, Git]: a_kubebuilder_project_is_recognised;
}

fn plain_manifests_are_found() {
    let sandbox = Sandbox::new();
    sandbox.write("deploy/all.yaml", deployment("demo-a", "a:1"));
    sandbox.run("init").quiet();
    assert_contains(
        &sandbox.read("release.toml"),
        &["name = \"demo\"", "version = \"0.1.0\"", "[\"deploy\"]", "namespace = \"demo-system\""],
    );
    sandbox.run("build").quiet();
}

fn flags_are_written_down() {
    let sandbox = Sandbox::new();
    sandbox.write("x.yaml", deployment("demo-a", "a:1"));
    sandbox.write("chart/.keep", "");
    sandbox
        .run(
            "init -f x.yaml --name other --version 2.0.0 --image new:9 --config chart/release.toml",
        )
        .quiet();
    assert_contains(
        &sandbox.read("chart/release.toml"),
        &["[\"../x.yaml\"]", "name-prefix = \"demo-\""],
    );
    let built = sandbox.run("build --json --config chart/release.toml").quiet().json();
    assert_eq!([&built["charts"][0]["version"], &built["charts"][0]["appVersion"]], ["2.0.0", "9"]);
}

fn an_existing_file_is_kept() {
    let sandbox = Sandbox::with(&deployment("a", "a"), "# mine");
    sandbox.run("init -f in.yaml").exits(2, &["already exists"]);
    assert_contains(&sandbox.read("release.toml"), &["# mine"]);
}

fn with_nothing_to_go_by_it_asks() {
    let sandbox = Sandbox::new();
    sandbox.run("init").exits(2, &["found no kustomization", "-f PATH"]);
    sandbox.write("deploy/dev/kustomization.yaml", "");
    sandbox.write("deploy/prod/kustomization.yaml", "");
    sandbox.run("init").exits(2, &["deploy/dev, deploy/prod"]);
    assert!(!sandbox.path("release.toml").exists());
}

fn a_kubebuilder_project_is_recognised() {
    let sandbox = Sandbox::new();
    sandbox.write("config/default/kustomization.yaml", "resources: [manager.yaml]");
    sandbox.write("config/default/manager.yaml", deployment("demo-controller-manager", "a:1"));
    sandbox.write("config/crd/bases/routes.yaml", case("crd-conversion-url"));
    for step in ["init -q", "commit -q --allow-empty -m start", "tag v0.4.0"] {
        sandbox.git(step);
    }
    sandbox.run("init").quiet();
    assert_contains(
        &sandbox.read("release.toml"),
        &["version = \"git\"", "[\"config/default\", \"config/crd/bases\"]"],
    );
    assert_eq!(sandbox.run("build").quiet().stdout, "dist/demo  demo 0.4.0, 2 objects\n");
}

fn the_next_steps_are_those_that_are_left() {
    let sandbox = Sandbox::new();
    sandbox.write("deploy/all.yaml", deployment("demo-a", "controller:latest"));
    sandbox.git("init -q");
    assert_contains(
        &sandbox.run("init").ok().stdout,
        &[
            "Next:\n  - set the real image",
            "commit dist/demo with",
            "add dist/demo-*.*.* to .gitignore",
        ],
    );
    assert_contains(&sandbox.read("release.toml"), &["\"auto\""]);

    sandbox.write(".gitignore", "dist/demo-*.*.*\n");
    sandbox.run("build").ok();
    for step in ["add .", "commit -q -m start"] {
        sandbox.git(step);
    }
    let said = sandbox.run("init --ci github").ok().stdout;
    assert_contains(&said, &["raise `version`"]);
    assert!(!said.contains("kustochart build") && !said.contains(".gitignore"), "{said}");
}
