//! Claims and volumes outlive an uninstall.

use serde_json::{Value, json};

use crate::support::{Helm, Sandbox, assert_contains, deployment, fault};

tests! {
    [Helm]: claims_and_volumes_are_kept_unless_told_otherwise, a_claim_is_kept_whoever_has_its_key;
}

fn policy(object: &Value) -> &Value {
    &object["metadata"]["annotations"]["helm.sh/resource-policy"]
}

fn claims_and_volumes_are_kept_unless_told_otherwise() {
    let volume = "---\n{apiVersion: v1, kind: PersistentVolume, metadata: {name: demo-disk}}\n";
    let sandbox = Sandbox::built(&(fault("claim-uninstall") + volume), "");
    sandbox.assert_renders_back();
    Helm::V4.drive(&sandbox, "verify").quiet();
    assert_contains(
        &sandbox.run("explain").ok().stdout,
        &["Kept on uninstall: PersistentVolume/demo-disk, PersistentVolumeClaim/demo-data"],
    );

    let rendered = sandbox.render_with(
        json!({"persistence": {"data": {"keep": false, "size": "5Gi", "storageClass": ""}}}),
    );
    let claim = &rendered["PersistentVolumeClaim/demo-data"];
    assert_eq!(
        [policy(claim), policy(&rendered["PersistentVolume/demo-disk"])],
        [&Value::Null, &json!("keep")]
    );
    assert_eq!(
        [&claim["spec"]["resources"]["requests"]["storage"], &claim["spec"]["storageClassName"]],
        ["5Gi", ""]
    );
}

fn a_claim_is_kept_whoever_has_its_key() {
    let expose = |value| {
        format!(
            "[[chart.expose]]\nvalue = '{value}'\ntarget = 'PersistentVolumeClaim/*'\npath = 'spec.accessModes'"
        )
    };
    for (more, settings, key) in [
        (deployment("demo-persistence", "a:1"), String::new(), "/persistence/replicas"),
        (String::new(), expose("persistence"), "/persistence/0"),
        (String::new(), expose("persistence.data"), "/persistence/data/0"),
        (String::new(), "overlay = 'chart'".into(), "/persistence/enabled"),
    ] {
        let sandbox = Sandbox::with(&(fault("claim-uninstall") + &more), &settings);
        sandbox.write("chart/values.yaml", "persistence: {enabled: true}");
        sandbox.write("chart/templates/_own.tpl", "{{ toYaml .Values.persistence }}");
        sandbox.run("build").ok();
        let values = sandbox.yaml("dist/demo/values.yaml");
        assert!(values.pointer(key).is_some(), "{key}");
        assert_eq!(values.pointer("/persistence/data/keep").is_none(), key.ends_with('0'), "{key}");
        assert_eq!(policy(&sandbox.render("")["PersistentVolumeClaim/demo-data"]), "keep");
    }
}
