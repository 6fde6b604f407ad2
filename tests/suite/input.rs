//! Every way to hand manifests in gives the same chart.

use serde_json::json;

use crate::support::{Helm, Objects, Run, Sandbox, config_map, object};

tests! {
    []: encodings_change_nothing, files_folders_globs_and_stdin_agree, json_and_lists_agree, identical_duplicates_merge,
        a_kustomization_without_a_builder_says_so, charts_share_standard_input, an_overlay_is_not_read_as_manifests;
    [Helm]: yaml_means_what_it_means_to_kubernetes, include_and_exclude_pick_objects, our_own_output_is_not_read_back;
    [Kustomize]: either_builder_builds_a_kustomization, a_failing_kustomize_is_quoted;
}

const FLAGS: &str = "--name demo --version 1.0.0";

/// The digest of the archive that some inputs give.
#[track_caller]
fn digest(sandbox: &Sandbox, inputs: &str) -> serde_json::Value {
    sandbox.run(&format!("package --json {FLAGS} {inputs}")).quiet().json()["charts"][0]["sha256"]
        .clone()
}

fn encodings_change_nothing() {
    let text =
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  é: |\n    one\n    two\n";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let sandbox = Sandbox::with(text, "");
    let expected = digest(&sandbox, "");
    for bytes in [
        windows.as_bytes().to_vec(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.trim_end().into(),
    ] {
        sandbox.write("in.yaml", bytes);
        assert_eq!(digest(&sandbox, ""), expected);
    }
    let config = format!("\u{feff}{}", sandbox.read("release.toml").replace('\n', "\r\n"));
    sandbox.write(
        "release.toml",
        config.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    assert_eq!(digest(&sandbox, ""), expected);
}

fn files_folders_globs_and_stdin_agree() {
    let (a, b) = (config_map("a", "{k: v}"), config_map("b", "{}"));
    let sandbox = Sandbox::new();
    sandbox.write("all.yaml", format!("{b}---\n# nothing\n{a}"));
    sandbox.write("m[1]/a.yaml", &a);
    sandbox.write("m[1]/deep/b.yml", &b);
    sandbox.write("m[1]/README.md", "not a manifest");
    sandbox.write("m[1]/.hidden/c.yaml", "not a manifest");
    let expected = digest(&sandbox, "-f all.yaml");
    for inputs in ["-f m[1]", "-f m[1]/deep/b.yml -f m[1]/a.yaml", "-f m*/**/*.y*ml"] {
        assert_eq!(digest(&sandbox, inputs), expected, "{inputs}");
    }
    let piped = Run::fed(
        &mut sandbox.kustochart(&format!("package --json {FLAGS} -f -")),
        (a + &b).as_bytes(),
    );
    assert_eq!(piped.json()["charts"][0]["sha256"], expected);
}

fn our_own_output_is_not_read_back() {
    let sandbox = Sandbox::with(&config_map("a", "{k: old}"), "");
    sandbox.write(".home/.keep", "");
    Helm::V4.drive(&sandbox, "release --to ./public").ok();
    sandbox.run("build --out elsewhere").quiet();
    sandbox.write("elsewhere/demo/values.yaml", "edited: true");
    sandbox.run("build --out elsewhere").exits(0, &["edited-by-hand"]);
    sandbox.replace("in.yaml", "old", "new");
    // These only look like ours. kubebuilder's Makefile writes the first.
    let others = ["dist/install.yaml", "vendor/app-1.0.0/install.yaml", "vendor/index.yaml"];
    for (name, path) in ["b", "c", "d"].into_iter().zip(others) {
        sandbox.write(path, config_map(name, "{}"));
    }
    sandbox.write("by-hand/Chart.yaml", "name: by-hand");
    sandbox.write("by-hand/crds/e.yaml", config_map("e", "{}"));

    let expected = digest(&sandbox, &format!("-f in.yaml -f {}", others.join(" -f ")));
    for inputs in ["-f .", "-f **/*.yaml", "-f ./**/*.yaml", "-f in.yaml -f dist/* -f vendor"] {
        assert_eq!(digest(&sandbox, inputs), expected, "{inputs}");
    }
    assert_eq!(digest(&sandbox, "-f */crds/*.yaml"), digest(&sandbox, "-f by-hand/crds/e.yaml"));
    digest(&sandbox, "-f public/demo-1.0.0/*.yaml");
    sandbox.run("build -f public/**/*.yaml").exits(2, &["only charts and what kustochart wrote"]);
}

fn json_and_lists_agree() {
    let sandbox = Sandbox::with(&(config_map("a", "{}") + &config_map("b", "{}")), "");
    let expected = digest(&sandbox, "");
    let untyped =
        |name| json!({"metadata": {"name": name, "namespace": "demo-system"}, "data": {}});
    let item = |name| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": untyped(name)["metadata"], "data": {}});
    for text in [
        format!("{:#}{}", item("a"), item("b")),
        json!({"apiVersion": "v1", "kind": "List", "items": [item("a"), {"kind": "List", "items": [item("b")]}]}).to_string(),
        json!({"apiVersion": "v1", "kind": "ConfigMapList", "items": [item("a"), item("b")]}).to_string(),
    ] {
        sandbox.write("in.yaml", text);
        assert_eq!(digest(&sandbox, ""), expected);
    }
    sandbox.write(
        "in.yaml",
        json!({"apiVersion": "v1", "kind": "ConfigMapList", "items": [untyped("a")]}).to_string(),
    );
    sandbox.run("build").quiet();
    assert!(
        sandbox.read("dist/demo/templates/config/configmap-a.yaml").contains("kind: ConfigMap\n")
    );
}

fn identical_duplicates_merge() {
    let sandbox = Sandbox::with(&config_map("a", "{x: '1', z: '2'}"), "");
    let expected = digest(&sandbox, "");
    sandbox.append(
        "in.yaml",
        "---\n{kind: ConfigMap, apiVersion: v1, data: {z: '2', x: '1'}, metadata: {name: a}}\n",
    );
    assert_eq!(digest(&sandbox, ""), expected);
}

fn yaml_means_what_it_means_to_kubernetes() {
    let spec = "spec: {scalars: [y, on, No, 0644, 0o17, 0b11, -0x1F, 1_000, 1e3, 089, .5, ._5, 1., +1, =, 12:30:45, 2031-04-09, \
                12e345, !!str 5, !!binary aGk=, ~, 9223372036854775807], on: 1, 0x10: 2, \
                a: &a {k: 1, m: 1}, b: {<<: [*a, {z: 1, k: 2}], m: 3}, c: {k: 4, <<: *a}}";
    let manifests = object("example.com/v1", "Thing", "t", spec);
    let rendered = Sandbox::built(&manifests, "").render("");
    assert_eq!(rendered["Thing/t"]["spec"], Objects::decode(&manifests)["Thing/t"]["spec"]);
}

fn include_and_exclude_pick_objects() {
    let manifests =
        ["a", "a-debug", "b-debug-7hk2m9c4tb"].map(|name| config_map(name, "{}")).concat()
            + &object("v1", "Secret", "s", "");
    let sandbox =
        Sandbox::built(&manifests, "include = ['configmap/*']\nexclude = ['ConfigMap/*-debug']");
    assert_eq!(sandbox.render("").names(), ["ConfigMap/a"]);
}

fn charts_share_standard_input() {
    let sandbox = Sandbox::with("", "[[chart]]\nname = 'other'\nversion = '2.0.0'");
    Run::fed(&mut sandbox.kustochart("package -f -"), config_map("a", "{}").as_bytes()).quiet();
    assert_eq!(
        sandbox.files("dist").into_keys().collect::<Vec<_>>(),
        ["demo-1.0.0.tgz", "other-2.0.0.tgz"]
    );
}

fn kustomization() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("config/kustomization.yaml", "namePrefix: demo-\nresources: [a.yaml]\n");
    sandbox.write("config/a.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n");
    sandbox
}

fn either_builder_builds_a_kustomization() {
    for builder in ["kustomize", "kubectl"] {
        let sandbox = kustomization();
        sandbox.run_with_only(&[builder], &format!("build -f config {FLAGS}")).quiet();
        assert!(sandbox.path("dist/demo/templates/config/configmap-demo-a.yaml").exists());
    }
}

fn a_kustomization_without_a_builder_says_so() {
    kustomization()
        .run_with_only(&[], &format!("build -f config {FLAGS}"))
        .exits(3, &["neither kustomize nor kubectl"]);
}

fn a_failing_kustomize_is_quoted() {
    let sandbox = kustomization();
    sandbox.replace("config/kustomization.yaml", "a.yaml", "gone.yaml");
    sandbox
        .run(&format!("build -f config {FLAGS}"))
        .exits(3, &["`kustomize build ./config` failed", "gone.yaml"]);
}

fn an_overlay_is_not_read_as_manifests() {
    let sandbox = Sandbox::with(&config_map("a", "{}"), "overlay = 'chart'");
    sandbox.write("chart/values.yaml", "greeting: hello");
    sandbox.write("chart/templates/b.yaml", config_map("b", "{}"));
    let expected = digest(&sandbox, "");
    for inputs in ["-f .", "-f **/*.yaml"] {
        assert_eq!(digest(&sandbox, inputs), expected, "{inputs}");
    }
    sandbox.replace("release.toml", "in.yaml", ".");
    assert_eq!(digest(&sandbox, ""), expected);
    assert_ne!(digest(&sandbox, "-f . -f chart/templates"), expected);
}
