//! The values that hold for a whole release, and the further fields of pods.

use base64::prelude::*;
use serde_json::json;

use crate::support::{Helm, Sandbox, assert_contains, config_map, deployment, fault, object};

tests! {
    [Helm]: a_dependency_keeps_its_own_global_defaults,
        global_scheduling_is_below_a_workloads_own, the_cluster_domain_reaches_addresses_and_certificates,
        a_namespace_override_is_like_another_release_namespace, crds_take_annotations_wherever_they_are,
        pods_have_further_fields, a_claim_template_has_a_size_and_a_class;
}

fn global_scheduling_is_below_a_workloads_own() {
    let sandbox = Sandbox::built(&(deployment("a", "a:1") + &deployment("b", "b:1")), "");
    let rendered = sandbox.render_with(json!({
        "global": {"nodeSelector": {"os": "linux", "pool": "all"}, "tolerations": [{"key": "all"}], "priorityClassName": "all"},
        "a": {"nodeSelector": {"pool": "own"}, "tolerations": [{"key": "own"}], "priorityClassName": "own"},
    }));
    for (name, own, tolerations) in [
        ("a", "own", json!([{"key": "own"}, {"key": "all"}])),
        ("b", "all", json!([{"key": "all"}])),
    ] {
        let pod = rendered.pod(&format!("Deployment/{name}"));
        assert_eq!(pod["nodeSelector"], json!({"os": "linux", "pool": own}));
        assert_eq!([&pod["tolerations"], &pod["priorityClassName"]], [&tolerations, &json!(own)]);
    }
}

fn the_cluster_domain_reaches_addresses_and_certificates() {
    let sandbox = Sandbox::verified(&fault("cluster-domain"), "");
    let host = "demo-webhook.elsewhere.svc.corp.example";
    let rendered = sandbox.render_with(json!({"global": {"clusterDomain": "corp.example"}}));
    assert_eq!(rendered.container("manager")["args"], json!([format!("--peer={host}:443")]));
    assert_eq!(rendered["Certificate/demo-serving"]["spec"]["dnsNames"][1], host);

    let rendered =
        sandbox.render("--set global.clusterDomain=corp.example,certificates.mode=generated");
    let certificate = rendered["Secret/demo-serving-tls"]["data"]["tls.crt"].as_str().unwrap();
    sandbox.write("tls.crt", BASE64_STANDARD.decode(certificate).unwrap());
    assert_contains(
        &sandbox.tool("openssl", "x509 -in tls.crt -noout -ext subjectAltName"),
        &[host],
    );
}

fn a_namespace_override_is_like_another_release_namespace() {
    let sandbox = Sandbox::built_example();
    let values = "--set rbac.namespaced=true,controllerManager.podDisruptionBudget.enabled=true";
    assert_eq!(
        sandbox.render(&format!("{values} --set namespaceOverride=other")),
        sandbox.render(&format!("{values} -n other"))
    );
    assert_contains(&sandbox.notes("--set namespaceOverride=other"), &["pods --namespace other"]);
}

fn crds_take_annotations_wherever_they_are() {
    for placement in ["templates", "subchart"] {
        let sandbox = Sandbox::built(&fault("crd-annotations"), &format!("crds = '{placement}'"));
        let rendered = sandbox.render_with(
            json!({"crds": {"annotations": {"sync": "whole"}, "labels": {"tier": "api"}}}),
        );
        let metadata = &rendered.of_kind("CustomResourceDefinition")[0]["metadata"];
        assert_eq!(
            metadata["annotations"],
            json!({"sync": "whole", "helm.sh/resource-policy": "keep", "argocd.argoproj.io/sync-options": "Prune=false"})
        );
        assert_eq!(metadata["labels"]["tier"], "api");
        assert!(rendered["Deployment/demo-manager"]["metadata"]["annotations"].is_null());
    }
}

fn pods_have_further_fields() {
    let fields = json!({
        "automountServiceAccountToken": false, "hostAliases": [{"ip": "192.0.2.1", "hostnames": ["db"]}],
        "runtimeClassName": "gvisor", "terminationGracePeriodSeconds": 0,
    });
    let mut values = fields.clone();
    values["revisionHistoryLimit"] = json!(0);
    values["envFrom"] = json!([{"secretRef": {"name": "login"}}]);
    values["extraInitContainers"] = json!([{"name": "first", "image": "b:1"}]);
    let rendered = Sandbox::built(&deployment("a", "a:1"), "").render_with(json!({"a": values}));
    let mut expected = fields;
    expected["containers"] = json!([{"name": "app", "image": "a:1", "envFrom": values["envFrom"]}]);
    expected["initContainers"] = values["extraInitContainers"].clone();
    assert_eq!(*rendered.pod("Deployment/a"), expected);
    assert_eq!(rendered["Deployment/a"]["spec"]["revisionHistoryLimit"], 0);
}

fn a_claim_template_has_a_size_and_a_class() {
    let spec = "spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: 'a:1'}]}},
        volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 1Gi}}}}]}";
    let sandbox = Sandbox::verified(&object("apps/v1", "StatefulSet", "db", spec), "");
    let rendered = sandbox.render_with(
        json!({"persistence": {"data": {"size": "5Gi", "storageClass": "fast", "keep": false}}}),
    );
    let spec = &rendered["StatefulSet/db"]["spec"];
    assert_eq!(
        spec["volumeClaimTemplates"][0]["spec"],
        json!({"resources": {"requests": {"storage": "5Gi"}}, "storageClassName": "fast"})
    );
    assert_eq!(spec["persistentVolumeClaimRetentionPolicy"]["whenDeleted"], "Delete");
}

fn a_dependency_keeps_its_own_global_defaults() {
    let sandbox = Sandbox::with(
        &fault("cluster-domain"),
        "[[chart.dependencies]]\nname = 'db'\nversion = '1.0.0'\nrepository = 'file://db'",
    );
    sandbox.write("db/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}");
    sandbox.write("db/values.yaml", "global: {clusterDomain: corp.example, env: prod}");
    sandbox.write(
        "db/templates/seen.yaml",
        config_map("seen", "{seen: '{{ .Values.global.clusterDomain }} {{ .Values.global.env }}'}"),
    );
    sandbox.run("build").ok();
    Helm::V4.drive(&sandbox, "verify").ok();
    assert_eq!(
        sandbox.render_with(json!({}))["ConfigMap/seen"]["data"]["seen"],
        "corp.example prod"
    );
    let rendered = sandbox.render("--set global.clusterDomain=own.example");
    assert_eq!(rendered["ConfigMap/seen"]["data"]["seen"], "own.example prod");
    assert_eq!(
        rendered.container("manager")["args"][0],
        "--peer=demo-webhook.elsewhere.svc.own.example:443"
    );
}
