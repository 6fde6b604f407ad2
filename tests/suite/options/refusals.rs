//! Options that are wrong, or that cannot be on together.

use serde_json::json;

use super::{assert_like_kustomize, json_patch, project, write_component};
use crate::support::{Helm, assert_contains};

tests! {
    [Helm, Kustomize]: options_that_conflict_are_named_and_refused;
    [Kustomize]: a_bad_option_is_an_error_at_its_line;
}

fn options_that_conflict_are_named_and_refused() {
    let sandbox = project(&["private", "ha", "headless"], "");
    let message = "`private.on` and `headless.on` cannot be on together";
    sandbox
        .run("build")
        .exits(0, &["warning[option-conflict]", message, "no matches for Id Service"]);
    assert_eq!(
        sandbox
            .refusal_of(json!({"private": {"on": true}, "headless": {"on": true}}))
            .matches(message)
            .count(),
        2
    );
    assert_like_kustomize(&sandbox, Helm::V4, "base", &["ha", "headless"], "");
    assert_contains(&sandbox.read("dist/demo/README.md"), &["Not with `headless.on`."]);

    sandbox.replace("release.toml", "add = ", "default = true\nadd = ");
    sandbox.run("build").exits(2, &["but they are by default"]);
}

fn a_bad_option_is_an_error_at_its_line() {
    let crd = "---\n{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.example.com}, spec: {group: example.com, names: {kind: Thing}}}\n";
    for (settings, body, code, message) in [
        (
            "",
            json_patch("{op: replace, path: /spec/replicas, value: 1}"),
            2,
            "the option `ha.on` changes nothing",
        ),
        (
            "crds = 'crds'",
            "commonAnnotations: {a: b}".into(),
            2,
            "with `ha.on` on, the CRD things.example.com would change",
        ),
        (
            "",
            "resources: [gone.yaml]".into(),
            3,
            "with `ha.on` on, `kustomize build ./base` failed",
        ),
    ] {
        let sandbox = project(&["ha"], settings);
        sandbox.append("base/own/manager.yaml", crd);
        write_component(&sandbox, "ha", &body);
        let run = sandbox.run("build").exits(code, &[message, "release.toml:7"]);
        assert!(
            !run.stderr.contains("kustochart-") && !sandbox.path("dist").exists(),
            "{}",
            run.stderr
        );
    }
    for (table, message) in [
        ("value = 'x'", "changes nothing"),
        ("value = 'x'\nadd = ['parts/none']", "matches no file or folder"),
        ("value = 'ha.on'\nadd = ['parts/ha']", "cannot be told apart"),
        ("value = 'x'\nis = 'true'\nadd = ['parts/ha']", "cannot be a member"),
        (
            "value = 'x'\ndefault = 'on'\nadd = ['parts/ha']",
            "the default of a switch is true or false",
        ),
    ] {
        project(&["ha"], &format!("[[chart.option]]\n{table}"))
            .run("build")
            .exits(2, &[message, "release.toml:"]);
    }
}
