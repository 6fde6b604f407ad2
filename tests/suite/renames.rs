//! `[chart.rename]`: a standard value does under its new key what it did under the old.

use serde_json::{Value, json};

use crate::expose::{example_with, faithful_example};
use crate::support::{Helm, assert_contains};

tests! {
    [Helm]: renamed_values_do_what_they_did, a_workload_is_lifted_to_the_top, a_value_steps_aside_for_one_that_is_renamed_to_its_key, the_certificate_modes_can_be_renamed;
    []: a_bad_rename_is_an_error_at_its_line;
}

fn set(values: &mut Value, key: &str, value: &Value) {
    *key.split('.').fold(values, |map, part| &mut map[part]) = value.clone();
}

fn renamed_values_do_what_they_did() {
    let table = [
        ("controllerManager.image.tag", "version", json!("v9")),
        (
            "controllerManager.containers.metricsProxy.image",
            "proxy.image",
            json!({"repository": "own/proxy", "pullPolicy": "Never"}),
        ),
        ("controllerManager.extraArgs", "args", json!(["--more"])),
        ("controllerManager.env", "manager.env-vars", json!({"LOG_LEVEL": "debug"})),
        ("controllerManager.strategy", "updateStrategy", json!({"type": "Recreate"})),
        ("images.sorter", "sorter", json!({"tag": "v3"})),
        (
            "serviceAccounts.controllerManager",
            "serviceAccount",
            json!({"create": false, "name": "mine"}),
        ),
        ("crds.keep", "crd.keep", json!(false)),
        ("global.commonLabels", "commonLabels", json!({"team": "a"})),
        ("global.imagePullSecrets", "pull.image-secrets", json!(["key"])),
        ("global.imageRegistry", "registry", json!("mirror.example.com")),
        ("nameOverride", "names.short", json!("other")),
        (
            "extraObjects",
            "extraDeploy",
            json!([{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "extra"}}]),
        ),
    ];
    let settings = "release-names = true\ncrds = 'subchart'\n";
    let lines: String = table.iter().map(|(old, new, _)| format!("'{old}' = '{new}'\n")).collect();
    let [plain, renamed] = [settings.to_owned(), format!("{settings}[chart.rename]\n{lines}")]
        .map(|settings| example_with(&settings));
    let (mut old_values, mut new_values) = (json!({}), json!({}));
    for (old, new, value) in &table {
        set(&mut old_values, old, value);
        set(&mut new_values, new, value);
    }
    plain.run("build").quiet();
    renamed.run("build").quiet();
    assert_eq!(renamed.render(""), plain.render(""));
    assert_eq!(renamed.render_with(new_values), plain.render_with(old_values));
    assert_contains(&renamed.refusal_of(json!({"controllerManager": {"extraArgs": []}, "proxy": {"image": {"pullPolicy": "Often"}}})), &["extraArgs", "pullPolicy"]);
    assert_contains(&renamed.read("dist/demo/README.md"), &["unless `crd.keep` is false"]);
    Helm::V4.drive(&renamed, "verify").quiet();
}

fn a_workload_is_lifted_to_the_top() {
    let sandbox = faithful_example(
        "[chart.rename]\ncontrollerManager = ''\n'controllerManager.replicas' = 'replicaCount'\n[chart.values]\npodLabels = {}",
    );
    assert!(sandbox.yaml("dist/demo/values.yaml").get("controllerManager").is_none());
    let rendered = sandbox.render_with(json!({"replicaCount": 4, "image": {"tag": "v9"}, "containers": {"metricsProxy": {"extraArgs": ["-v"]}}}));
    let seen = json!([
        rendered["Deployment/parcel-controller-manager"]["spec"]["replicas"],
        rendered.container("manager")["image"],
        rendered.container("metrics-proxy")["args"][2]
    ]);
    assert_eq!(seen, json!([4, "registry.example.com/parcel/operator:v9", "-v"]));
    Helm::V3.drive(&sandbox, "verify").quiet();
}

fn a_value_steps_aside_for_one_that_is_renamed_to_its_key() {
    let sandbox = faithful_example(
        "[chart.rename]\ncontrollerManager = 'manager'\n'controllerManager.extraArgs' = 'manager.args'",
    );
    let args = &sandbox.render_with(json!({"manager": {"args": ["--more"]}})).container("manager")
        ["args"]
        .clone();
    assert_eq!(
        [&args[0], &args[1], &args[3]],
        ["--leader-elect", "--leader-election-namespace=elsewhere", "--more"]
    );
    assert_contains(
        &sandbox.run("explain").ok().stdout,
        &["Not offered, since release.toml takes the key: manager.args"],
    );
}

fn the_certificate_modes_can_be_renamed() {
    let sandbox = faithful_example(
        "[chart.rename]\ncertificates = 'tls'\n'certificates.validityDays' = 'tls.valid-days'\n'certificates.mode' = 'tls.type'\n'certificates.servingCert.caBundle' = 'webhook.ca'",
    );
    assert!(
        sandbox.render("--set tls.type=generated").names().contains(&"Secret/parcel-webhook-tls")
    );
    assert_contains(&sandbox.notes("--set tls.type=generated,tls.valid-days=77"), &["77 days"]);
    assert_contains(
        &sandbox.refusal_of(json!({"tls": {"type": "existingSecret"}})),
        &["set webhook.ca, or"],
    );
    Helm::V4.drive(&sandbox, "verify").quiet();
}

fn a_bad_rename_is_an_error_at_its_line() {
    for (lines, words) in [
        (
            "'controllerManager.imag' = 'image'",
            &["matches no standard value or group", "controllerManager.image"][..],
        ),
        (
            "controllerManager = 'm'\n[chart.values]\ncontrollerManager.replicas = 2",
            &["use the new keys", "is renamed to `m."],
        ),
        ("'controllerManager.replicas' = ''", &["is one value", "\"replicas\""]),
        ("'controllerManager.replicas' = 'a b'", &["not a valid value key"]),
        ("controllerManager.replicas = 'replicas'", &["put quotes around a key"]),
        (
            "'controllerManager.labels' = 'x'\n'controllerManager.podLabels' = 'x'",
            &["two values claim the key `x`", "podLabels", "controllerManager.labels"],
        ),
        (
            "'controllerManager.replicas' = 'x'\n[[chart.toggle]]\nvalue = 'x'\ntarget = 'NetworkPolicy/*'",
            &["two values claim the key `x`"],
        ),
    ] {
        example_with(&format!("[chart.rename]\n{lines}"))
            .run("build")
            .exits(2, words)
            .exits(2, &["release.toml:"]);
    }
}
