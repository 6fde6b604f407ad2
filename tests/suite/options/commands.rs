//! What `verify`, `diff`, `explain` and `init` do with options.

use serde_json::json;

use super::{project, write_component};
use crate::support::{Helm, assert_contains};

tests! {
    [Helm, Kustomize]: verify_finds_a_broken_option, diff_compares_with_each_option_on;
    [Kustomize]: explain_shows_what_each_changes, init_finds_the_optional_parts;
}

fn verify_finds_a_broken_option() {
    let sandbox =
        project(&["ha", "private", "headless"], "allow = ['option-conflict', 'edited-by-hand']");
    for (old, new, finding) in [
        ("default: 3", "default: 4", "spec.replicas differs (with ha.on)"),
        ("- fail ", "- $_ := ", "does not refuse private.on, headless.on"),
    ] {
        sandbox.run("build").quiet();
        sandbox.replace("dist/demo/templates/options.yaml", old, new);
        assert_contains(
            &Helm::V4.drive(&sandbox, "verify dist/demo").exits(1, &[]).stdout,
            &[finding],
        );
    }
}

fn diff_compares_with_each_option_on() {
    let sandbox = project(&["ha", "worker"], "");
    sandbox.run("package --out old").quiet();
    assert_eq!(
        Helm::V4.drive(&sandbox, "diff old/demo-1.0.0.tgz --json").ok().json()["bump"],
        "none"
    );

    sandbox.replace("parts/worker/worker.yaml", "app: worker", "app: other");
    sandbox.run("package --out new").quiet();
    for sides in ["old/demo-1.0.0.tgz", "old/demo-1.0.0.tgz new/demo-1.0.0.tgz"] {
        let compared = Helm::V4.drive(&sandbox, &format!("diff {sides} --json")).ok().json();
        assert_eq!(
            [&compared["bump"], &compared["findings"][0]["with"]],
            ["major", "worker.on=true"]
        );
    }
}

fn explain_shows_what_each_changes() {
    let explained = project(&["moved", "private", "worker"], "").run("explain --json").ok().json();
    let (chart, env) = (
        &explained["charts"][0],
        "Deployment/demo-manager spec.template.spec.containers.[name=app].env",
    );
    assert_eq!(
        chart["options"][0]["changes"],
        json!([
            format!("{env}.[name=A] (removed)"),
            format!("{env}.[name=C].value (changed)"),
            format!("{env}.[name=D] (added)")
        ])
    );
    assert_eq!(
        [&chart["options"][1]["removes"][0], &chart["options"][2]["adds"][0]],
        ["Service/demo-web", "Deployment/demo-worker"]
    );
    assert_eq!(
        chart["images"],
        json!(["registry.example.com/app:v1", "registry.example.com/worker:v3"])
    );
}

fn init_finds_the_optional_parts() {
    let sandbox = project(&["ha", "debug"], "");
    std::fs::remove_file(sandbox.path("release.toml")).unwrap();
    write_component(&sandbox, "broken", "resources: [gone.yaml]");
    sandbox.write("network-policy/kustomization.yaml", "resources: [policy.yaml]");
    sandbox.write("network-policy/policy.yaml", "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny}, spec: {podSelector: {}}}");
    sandbox.append(
        "base/kustomization.yaml",
        "#- ../network-policy\n#- ../missing\ncomponents: [../parts/debug]\n",
    );
    assert_eq!(
        sandbox.run("init -f base --json").ok().json()["options"],
        json!(["networkPolicy.enabled", "ha.enabled"])
    );
    assert_contains(
        &sandbox.read("release.toml"),
        &["# Not an option yet:", "# add = [\"parts/broken\"]"],
    );
    sandbox.run("build").quiet();
    assert_eq!(sandbox.yaml("dist/demo/values.yaml")["ha"], json!({"enabled": false}));
}
