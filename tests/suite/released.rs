//! What released versions of kustochart have made keeps working.
//!
//! Each project in `tests/released/VERSION/` is as that version left it. Never build it again.

use serde_json::{Value, json};

use crate::expose::example_with;
use crate::support::{Helm, Objects, Sandbox, repository};

tests! {
    [Helm]: every_folder_is_up_to_date, a_release_that_is_run_again_has_nothing_to_do,
        a_new_release_joins_the_old_index, values_and_helpers_keep_their_meaning, every_value_key_stays,
        a_real_change_is_still_found, the_upgrade_is_named_where_it_is_the_cause, the_maker_is_no_part_of_the_content,
        crds_may_have_been_placed_otherwise;
    [Helm, Kustomize]: the_objects_of_options_are_compared_by_their_render, a_project_of_the_second_format_carries_on,
        a_project_that_was_converted_to_rules_still_builds, only_what_the_promise_lists_may_differ;
}

/// Each project, with its charts.
const PROJECTS: [(&str, &[&str]); 2] =
    [("operator", &["canal"]), ("stack", &["harbour", "harbour-crds", "notes"])];

pub fn project(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&repository(&format!("tests/released/0.1.0/{name}")), ".");
    sandbox
}

/// The project with a fresh build in `new/`, beside the old one in `dist/`.
fn rebuilt(name: &str) -> Sandbox {
    let sandbox = project(name);
    sandbox.run("build --out new").quiet();
    sandbox
}

fn every_folder_is_up_to_date() {
    for name in ["operator", "stack", "published"] {
        Helm::V4.drive(&project(name), "check").quiet();
    }
}

fn a_release_that_is_run_again_has_nothing_to_do() {
    for (name, charts) in PROJECTS {
        let sandbox = project(name);
        let before = sandbox.files(".");
        let answer = Helm::V4.drive(&sandbox, "release --json").ok().json();
        for position in 0..charts.len() {
            assert_eq!(answer["charts"][position]["status"], "unchanged", "{answer:#}");
        }
        assert_eq!(sandbox.files("."), before);
    }
}

fn a_real_change_is_still_found() {
    let toggle = "\n[[chart.toggle]]\nvalue = 'added'\ntarget = 'Service/*'\n";
    let changes: [&dyn Fn(&Sandbox); 3] = [
        &|sandbox| {
            sandbox.replace(
                "release.toml",
                "[[chart.toggle]]",
                &format!("{toggle}[[chart.toggle]]"),
            )
        },
        &|sandbox| {
            let (path, _) = sandbox.files("dist/canal/templates/rbac").pop_first().unwrap();
            sandbox.replace(
                &format!("dist/canal/templates/rbac/{path}"),
                "\nkind:",
                "\nedited: true\nkind:",
            )
        },
        &|sandbox| sandbox.append("dist/canal/values.yaml", "edited: true\n"),
    ];
    for change in changes {
        let sandbox = project("operator");
        change(&sandbox);
        Helm::V4.drive(&sandbox, "check").exits(1, &["out of date", "made by kustochart 0.1.0"]);
    }
    let sandbox = project("operator");
    changes[0](&sandbox);
    Helm::V4.drive(&sandbox, "release").exits(1, &["published with other content"]);
}

fn the_upgrade_is_named_where_it_is_the_cause() {
    project("operator")
        .run_with_only(&["kustomize"], "check")
        .exits(3, &["kustochart 0.1.0 made this chart", "build the chart again"]);
}

fn the_maker_is_no_part_of_the_content() {
    let sandbox = example_with("");
    sandbox.run("build").quiet();
    sandbox.replace(
        "dist/demo/Chart.yaml",
        concat!("# Made by kustochart ", env!("CARGO_PKG_VERSION")),
        "# Made by kustochart 0.0.1",
    );
    sandbox.run_with_only(&[], "check").quiet();
}

fn crds_may_have_been_placed_otherwise() {
    let sandbox = example_with("crds = 'subchart'");
    sandbox.run("build").quiet();
    sandbox.replace("release.toml", "'subchart'", "'auto'");
    Helm::V4.drive(&sandbox, "check").exits(1, &["out of date"]);
    sandbox.replace(
        "dist/demo/Chart.yaml",
        concat!("# Made by kustochart ", env!("CARGO_PKG_VERSION"), "\n"),
        "",
    );
    Helm::V4.drive(&sandbox, "check").quiet();
}

fn a_new_release_joins_the_old_index() {
    for (name, charts) in PROJECTS {
        let sandbox = project(name);
        let before = sandbox.yaml("public/index.yaml");
        Helm::V4.drive(&sandbox, "release --version 2.1.0").ok();
        let after = sandbox.yaml("public/index.yaml");
        for chart in charts {
            assert_eq!(after["entries"][chart][0]["version"], "2.1.0");
            assert_eq!(after["entries"][chart][1], before["entries"][chart][0]);
        }
    }
}

/// Without what differs on purpose: random keys, the keep policy that claims have gained, and Argo CD's options.
fn comparable(mut objects: Objects) -> Objects {
    for (name, object) in &mut objects.0 {
        for pointer in
            ["/data/ca.crt", "/data/tls.crt", "/data/tls.key", "/webhooks/0/clientConfig/caBundle"]
        {
            if let Some(random) = object.pointer_mut(pointer) {
                *random = Value::Null;
            }
        }
        if let Some(Value::String(entries)) = object.pointer_mut("/data/generated") {
            *entries = entries.replace("expiry ", "");
        }
        for pointer in ["/metadata", "/spec/template/metadata"] {
            let Some(Value::Object(metadata)) = object.pointer_mut(pointer) else { continue };
            if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
                let gained = [
                    "argocd.argoproj.io/sync-options",
                    "checksum/certificates",
                    "kustochart/expiry",
                ];
                annotations.retain(|name, _| !gained.contains(&name.as_str()));
            }
            metadata.retain(|_, value| *value != json!({}));
        }
        if name.starts_with("PersistentVolumeClaim/") {
            object["metadata"].as_object_mut().unwrap().remove("annotations");
        }
    }
    objects
}

fn values_and_helpers_keep_their_meaning() {
    let global = json!({
        "imageRegistry": "mirror.example", "imagePullSecrets": ["mine", "other"],
        "commonLabels": {"team": "a"}, "commonAnnotations": {"note": 1},
    });
    let of_canal = [
        json!({"token": "t"}),
        json!({
            "token": "t", "global": global, "workers": 9, "level": "debug", "verbose": false, "debug": true,
            "nameOverride": "other", "jobs": {"namespace": "j", "create": true}, "openshift": {"enabled": true},
            "podSecurity": {"runAsNonRoot": true}, "crds": {"keep": false}, "images": {"dredger": {"tag": 3}},
            "serviceAccounts": {"keeper": {"name": "mine"}}, "services": {"hooks": {"type": "NodePort"}},
            "certificates": {"mode": "existingSecret", "serving": {"secretName": "s", "caBundle": "-----BEGIN CERTIFICATE-----"}},
            "operator": {
                "replicas": null, "extraArgs": ["-x"], "env": {"LEVEL": null, "NEW": 1}, "podLabels": {"app": "x", "a": "b"},
                "livenessProbe": {"grpc": {"port": 1}}, "podDisruptionBudget": {"enabled": true, "minAvailable": 1},
            },
        }),
        json!({
            "token": "t", "fullnameOverride": "whole", "certificates": {"mode": "generated"},
            "operator": {"args": ["--in={{ .Release.Namespace }}"]},
        }),
    ];
    let of_stack = [
        json!({}),
        json!({"global": global, "home": "h", "components": {"ledger": {"enabled": false}}, "store": {"enabled": false}}),
    ];
    for ((name, charts), sets) in PROJECTS.into_iter().zip([&of_canal[..], &of_stack]) {
        let sandbox = rebuilt(name);
        let others = charts[1..].iter().map(|chart| (chart, &sets[0]));
        for (chart, values) in sets.iter().map(|values| (&charts[0], values)).chain(others) {
            sandbox.write("given.json", values.to_string());
            let [old, new] = ["dist", "new"].map(|folder| {
                comparable(Helm::V3.render(&sandbox, &format!("{folder}/{chart}"), "-f given.json"))
            });
            assert_eq!(old, new, "{chart} with {values}");
        }
    }
}

fn every_value_key_stays() {
    fn assert_kept(old: &Value, new: &Value, key: &str) {
        match old.as_object().filter(|group| !group.is_empty()) {
            // Where there are dependencies, these are commented out.
            _ if key == ".global" && new.is_null() => {}
            Some(group) => group.iter().for_each(|(name, old)| {
                let new = new.get(name).unwrap_or_else(|| panic!("{key}.{name} is gone"));
                assert_kept(old, new, &format!("{key}.{name}"));
            }),
            // These defaults are filled in by the templates, so that `--reuse-values` does not pin them.
            None if key.ends_with(".tag") => assert_eq!(new, "", "{key}"),
            None if new.is_null() && (key.ends_with(".args") || key.ends_with(".digest")) => {}
            None => assert_eq!(old, new, "{key}"),
        }
    }
    for (name, charts) in PROJECTS {
        let sandbox = rebuilt(name);
        let [old, new] = ["dist", "new"]
            .map(|folder| sandbox.yaml(&format!("{folder}/{}/values.yaml", charts[0])));
        assert_kept(&old, &new, "");
    }
    let sandbox = rebuilt("operator");
    assert_eq!(sandbox.read("new/canal/README.md"), sandbox.read("dist/canal/README.md"));
}

fn the_objects_of_options_are_compared_by_their_render() {
    let sandbox = Sandbox::whole_example();
    sandbox.run("build --name demo").quiet();
    sandbox.replace(
        "dist/demo/Chart.yaml",
        concat!("kustochart ", env!("CARGO_PKG_VERSION")),
        "kustochart 0.2.0",
    );
    let monitor = "dist/demo/templates/monitoring/servicemonitor-parcel-metrics.yaml";
    sandbox.replace(monitor, "\nkind:", "\n{{- /* An older template. */}}\nkind:");
    Helm::V4.drive(&sandbox, "check --name demo").quiet();
    sandbox.replace(monitor, "\nkind:", "\nedited: true\nkind:");
    Helm::V4.drive(&sandbox, "check --name demo").exits(1, &["out of date"]);
}

fn a_project_of_the_second_format_carries_on() {
    let sandbox = Sandbox::new();
    sandbox.copy(&repository("tests/released/0.4.0/lighthouse"), ".");
    let before = sandbox.yaml("public/index.yaml");
    Helm::V4.drive(&sandbox, "check").ok();
    let again = Helm::V4.drive(&sandbox, "release --json").ok().json();
    assert_eq!(again["charts"][0]["status"], "unchanged");

    Helm::V4.drive(&sandbox, "release --version 9.0.0 --image example.com/lighthouse:v9").ok();
    let after = sandbox.yaml("public/index.yaml");
    assert_eq!(after["entries"]["lighthouse"][1], before["entries"]["lighthouse"][0]);
}

fn only_what_the_promise_lists_may_differ() {
    let account = "dist/lighthouse/templates/rbac/serviceaccount-lighthouse-manager.yaml";
    let option = "\n  annotations: {argocd.argoproj.io/sync-options: Replace=true}\n  labels:";
    for (file, old, new) in
        [("release.toml", ">=1.25.0", ">=1.26.0"), (account, "\n  labels:", option)]
    {
        let sandbox = Sandbox::new();
        sandbox.copy(&repository("tests/released/0.4.0/lighthouse"), ".");
        sandbox.replace(file, old, new);
        Helm::V4.drive(&sandbox, "check").exits(1, &["out of date"]);
    }
}

fn a_project_that_was_converted_to_rules_still_builds() {
    let sandbox = Sandbox::new();
    sandbox.copy(&repository("tests/released/0.4.0/imported"), ".");
    sandbox.run("build --out new").ok();
    // Its option is now the only switch of the ServiceMonitor.
    let compared = Helm::V4.drive(&sandbox, "diff dist/depot new/depot --json").ok().json();
    let findings = compared["findings"].as_array().unwrap().iter();
    let breaking = Vec::from_iter(
        findings.filter(|finding| finding["class"] == "breaking").map(Value::to_string),
    );
    assert!(
        breaking.len() == 1 && breaking[0].contains("monitoring.serviceMonitor.enabled"),
        "{compared:#}"
    );
    let [old, new] = ["dist", "new"].map(|folder| {
        comparable(Helm::V4.render(
            &sandbox,
            &format!("{folder}/depot"),
            "--set prometheus.enabled=true",
        ))
    });
    assert_eq!(old, new);
}
