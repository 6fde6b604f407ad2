//! `init` writes a `release.toml` that builds.

use serde_json::json;

use crate::support::{Helm, Run, Sandbox, assert_contains, case, config_map, deployment, object};

tests! {
    []: plain_manifests_are_found, flags_are_written_down, an_existing_file_is_kept, with_nothing_to_go_by_it_asks;
    [Git]: the_next_steps_are_those_that_are_left;
    [Git]: the_name_is_that_of_the_project_the_remote_or_the_folder, the_image_follows_the_tags;
    [Kustomize]: the_kustomization_is_the_one_that_users_install;
    [Kustomize, Git]: a_kubebuilder_project_is_recognised;
    [Helm, Git]: the_next_tags_are_released_with_no_edit;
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

/// A checkout with one Deployment, and a tag unless that is empty.
fn tagged(image: &str, tag: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("deploy/all.yaml", deployment("demo-a", image));
    sandbox.git("init -q");
    commit(&sandbox, tag);
    sandbox
}

fn commit(sandbox: &Sandbox, tag: &str) {
    sandbox.git("add deploy");
    sandbox.git("commit -q --allow-empty -m step");
    if !tag.is_empty() {
        sandbox.git(&format!("tag {tag}"));
    }
}

/// The table that `init` writes in a folder.
#[track_caller]
fn chart_in(sandbox: &Sandbox, folder: &str) -> toml::Value {
    let file = format!("{folder}/release.toml");
    Run::of(sandbox.kustochart("init").current_dir(sandbox.path(folder))).ok();
    let written: toml::Table = sandbox.read(&file).parse().unwrap();
    std::fs::remove_file(sandbox.path(&file)).unwrap();
    written["chart"][0].clone()
}

fn the_name_is_that_of_the_project_the_remote_or_the_folder() {
    let sandbox = tagged("a:1", "");
    sandbox.write("My_Operator/deploy/all.yaml", deployment("demo-a", "a:1"));
    sandbox.git("remote add origin https://me:token@git.example.com:8443/acme/Mail.Sorter.git");
    let chart = chart_in(&sandbox, ".");
    assert_eq!(chart["name"].as_str(), Some("mail-sorter"));
    assert_eq!(chart["name-prefix"].as_str(), Some("demo-"));
    assert_eq!(chart["home"].as_str(), Some("https://git.example.com/acme/Mail.Sorter"));
    assert_eq!(chart["sources"][0], chart["home"]);
    assert_eq!(chart_in(&sandbox, "My_Operator")["name"].as_str(), Some("my-operator"));

    sandbox.write("PROJECT", "projectName: demo-operator\n");
    sandbox.git("remote set-url origin git@github.com:acme/demo.git");
    let chart = chart_in(&sandbox, ".");
    assert_eq!(chart["name"].as_str(), Some("demo-operator"));
    assert_eq!(chart["home"].as_str(), Some("https://github.com/acme/demo"));
    sandbox.git("remote set-url origin ../elsewhere.git");
    assert_eq!(chart_in(&sandbox, ".").get("home"), None);
}

fn the_image_follows_the_tags() {
    let makefile = ("Makefile", "HOST ?= example.com\nIMG ?= $(HOST)/built:dev\n");
    let without_v = (".github/workflows/image.yml", "tags: type=semver,pattern={{version}}");
    let nothing = ("README.md", "");
    for (image, tag, (file, text), wanted) in [
        ("example.com/a:latest", "v1.2.0", nothing, Some("example.com/a:{tag}")),
        ("example.com/a:main", "v1.2.0", without_v, Some("example.com/a:{version}")),
        ("example.com/a:v1.2.0", "v1.2.0", without_v, Some("example.com/a:{tag}")),
        ("example.com/a:1.2.0", "v1.2.0", nothing, Some("example.com/a:{version}")),
        ("example.com/a:manager-v1.2.0", "v1.2.0", nothing, Some("example.com/a:manager-{tag}")),
        ("example.com/a:v1.2.0", "1.2.0", nothing, Some("example.com/a:v{version}")),
        ("example.com/demo:v0.0.1", "v1.2.0", nothing, Some("example.com/demo:{tag}")),
        ("controller:latest", "v1.2.0", makefile, Some("example.com/built:{tag}")),
        (
            "controller:latest",
            "1.2.0",
            ("Makefile", "IMG = example.com/b:v$(V)"),
            Some("example.com/b:v{version}"),
        ),
        ("controller:latest", "", makefile, Some("example.com/built:v{version}")),
        ("controller:latest", "v1.2.0", nothing, None),
        ("example.com/theirs:11.2.0", "v1.2.0", makefile, None),
        ("nginx:latest", "v1.2.0", nothing, None),
        ("example.com/demo:v0.0.1", "", nothing, None),
    ] {
        let sandbox = tagged(image, tag);
        sandbox.write(file, text);
        let chart = chart_in(&sandbox, ".");
        let written = chart.get("images").and_then(|images| images[0].as_str());
        assert_eq!(written, wanted, "{image} at {tag}");
    }
}

fn the_kustomization_is_the_one_that_users_install() {
    let sandbox = Sandbox::new();
    let add = |folder: &str, text: &str| {
        sandbox.write(&format!("config/{folder}/kustomization.yaml"), text);
    };
    let chosen = || {
        let answer = sandbox.run("init --json").ok().json();
        std::fs::remove_file(sandbox.path("release.toml")).unwrap();
        json!([answer["manifests"], answer["otherManifests"]])
    };
    add("default", "namespace: system\nresources: [manager.yaml]");
    sandbox.write("config/default/manager.yaml", deployment("a", "a:1"));
    let overlay = "namespace: demo-system\nresources: [../../default]";
    add("overlays/demo", overlay);
    add("samples/one", overlay);
    add("manifests", "resources: [../overlays/demo, demo.clusterserviceversion.yaml]");
    sandbox.write("config/manifests/demo.clusterserviceversion.yaml", crate::bundle::BASE);
    assert_eq!(chosen(), json!([["config/overlays/demo"], ["config/default"]]));

    add("overlays/community", overlay);
    add("crd/install", "resources: [map.yaml]");
    sandbox.write("config/crd/install/map.yaml", config_map("a", "{}"));
    assert_eq!(chosen()[0], json!(["config/overlays/community"]));
    add("default", "resources: [manager.yaml]");
    let overlays = ["config/overlays/community", "config/overlays/demo"];
    assert_eq!(chosen(), json!([["config/default"], overlays]));
    add("installation", "resources: [../default]");
    assert_eq!(chosen()[0], json!(["config/installation"]));
    assert_contains(&sandbox.run("init").ok().stdout, &["could also name: config/default, "]);
}

fn the_next_tags_are_released_with_no_edit() {
    let sandbox = tagged("example.com/demo:latest", "v1.2.0");
    let said = sandbox.run("init").quiet().stdout;
    assert_contains(&said, &["dist/demo/ to .gitignore"]);
    assert!(!said.contains("commit"), "{said}");
    let service = object("v1", "Service", "s", "spec: {ports: [{port: 80}]}");
    for (tag, more, code) in
        [("v1.2.1", "", 0), ("v1.2.2", &*service, 0), ("v1.2.3", "", 1), ("v1.3.0", "", 0)]
    {
        sandbox.write("deploy/all.yaml", deployment("demo-a", "example.com/demo:latest") + more);
        commit(&sandbox, tag);
        Helm::V4.drive(&sandbox, "release --to ./public").exits(code, &[]);
        if code == 0 {
            let render = Helm::V4.render(&sandbox, &format!("public/demo-{}.tgz", &tag[1..]), "");
            assert_eq!(render.container("app")["image"], format!("example.com/demo:{tag}"));
        }
    }
}
