//! One rule says which value gets a key that several want.

use serde_json::json;

use crate::support::{Sandbox, assert_contains, config_map, deployment, fault, repository};

tests! {
    [Helm]: an_overlay_shares_a_value_of_the_same_type, a_key_of_another_type_is_the_overlays,
        a_declared_key_wins_over_any_standard_value, a_workload_wins_over_other_standard_values;
}

fn an_overlay_shares_a_value_of_the_same_type() {
    let sandbox = Sandbox::new();
    sandbox.copy(&repository("tests/faults/chart/overlay-reads-value"), ".");
    sandbox.run("build").ok();
    let rendered = sandbox.render_with(json!({}));
    for (field, key, text) in [("hostAliases", "ip", "192.0.2.1"), ("tolerations", "key", "a")] {
        for workload in ["Deployment/demo-manager", "Job/demo-migrate"] {
            assert_eq!(rendered.pod(workload)[field][0][key], text, "{workload}");
        }
    }
}

fn a_key_of_another_type_is_the_overlays() {
    let sandbox = Sandbox::with(&deployment("a", "a:1"), "overlay = 'own'");
    sandbox.write("own/values.yaml", "a: {replicas: [three]}\npatches: [one]");
    sandbox.run("build").exits(2, &["the default of `a.replicas` is not valid", "values.yaml:1"]);

    let reads = "{{ first .Values.a.replicas }} {{ first .Values.patches }}";
    sandbox.write("own/templates/c.yaml", config_map("c", &format!("{{text: '{reads}'}}")));
    sandbox.run("build").ok();
    let rendered = sandbox.render_with(json!({"a": {"replicas": ["four"]}}));
    assert_eq!(rendered["ConfigMap/c"]["data"]["text"], "four one");
    assert!(rendered["Deployment/a"]["spec"]["replicas"].is_null());
    assert_contains(&sandbox.run("explain").ok().stdout, &["a.replicas", "patches"]);

    // A scalar of another type is a slip, whoever reads it.
    sandbox.write("own/values.yaml", "a: {replicas: '2'}");
    sandbox.run("build").exits(2, &["the default of `a.replicas` is not valid"]);
    sandbox.write("own/values.yaml", "a: {image: {tag: 1.5}}");
    sandbox.run("build").exits(2, &["put it in quotes"]);
}

fn a_declared_key_wins_over_any_standard_value() {
    let toggle = |key| format!("[[chart.toggle]]\nvalue = '{key}'\ntarget = 'ConfigMap/c'\n");
    let manifests = fault("chart/shared-account-extra-rules") + "\n---\n" + &config_map("c", "{}");
    for key in ["rbac.create", "rbac.namespaced", "patches", "global.commonLabels"] {
        let sandbox = Sandbox::verified(&manifests, &toggle(key));
        let (on, off) = (sandbox.render(""), sandbox.render(&format!("--set {key}=false")));
        let mut others = on.names();
        others.retain(|name| *name != "ConfigMap/c");
        assert_eq!(off.names(), others, "{key}");
        assert_eq!(on.names().len(), others.len() + 1);
    }
}

fn a_workload_wins_over_other_standard_values() {
    let manifests = deployment("patches", "a:1") + &deployment("namespace-override", "b:1");
    let sandbox = Sandbox::verified(&manifests, "");
    let rendered = sandbox
        .render_with(json!({"patches": {"replicas": 2}, "namespaceOverride": {"replicas": 3}}));
    let replicas = |name: &str| &rendered[name]["spec"]["replicas"];
    assert_eq!([replicas("Deployment/patches"), replicas("Deployment/namespace-override")], [2, 3]);

    sandbox.configure("[chart.rename]\npatches = 'a'\nnamespaceOverride = 'a'");
    sandbox.run("build").exits(2, &["two values claim the key"]);
}
