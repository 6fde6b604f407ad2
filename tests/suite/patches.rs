//! `patches` reach any field of any object.

use serde_json::{Value, json};

use crate::support::{Helm, Sandbox, assert_contains, config_map, fault};

tests! {
    [Helm]: a_port_with_another_protocol_is_added,
        maps_merge_and_lists_merge_by_key, what_a_patch_does_not_name_stays_as_it_is,
        a_patch_that_cannot_apply_is_refused, patches_reach_crds_and_repeated_objects;
}

fn maps_merge_and_lists_merge_by_key() {
    let sandbox = Sandbox::built(&fault("host-network-ports"), "");
    let container = json!({
        "name": "manager", "args": ["--only"], "livenessProbe": {"$patch": "delete"},
        "readinessProbe": {"$patch": "replace", "tcpSocket": {"port": 1}},
        "ports": [{"containerPort": 8081, "$patch": "delete"}, {"containerPort": 9443, "protocol": "TCP"}],
    });
    let added = json!({"name": "added", "image": "b:1"});
    let rendered = sandbox.render_with(json!({"patches": {
        "Deployment/*": {"spec": {"minReadySeconds": 1, "progressDeadlineSeconds": 20_000_000}},
        "Deployment/demo-manager": {"spec": {"minReadySeconds": 2, "template": {"spec": {"containers": [added, container]}}}},
        "Service/demo-webhook": {"spec": {"ports": [{"port": 443, "appProtocol": "https"}]}},
        "ValidatingWebhookConfiguration/*": {"$patch": "delete"},
    }}));
    assert_eq!(rendered.names(), ["Deployment/demo-manager", "Service/demo-webhook"]);
    let spec = &rendered["Deployment/demo-manager"]["spec"];
    assert_eq!([&spec["minReadySeconds"], &spec["progressDeadlineSeconds"]], [2, 20_000_000]);
    let manager = json!({
        "name": "manager", "image": "registry.example.com/demo/demo-manager:v1.0.0", "args": ["--only"],
        "ports": [{"name": "webhook", "containerPort": 9443, "protocol": "TCP"}],
        "readinessProbe": {"tcpSocket": {"port": 1}},
    });
    assert_eq!(spec["template"]["spec"]["containers"], json!([manager, added]));
    assert_eq!(
        rendered["Service/demo-webhook"]["spec"]["ports"],
        json!([{"name": "https", "port": 443, "targetPort": 9443, "appProtocol": "https"}])
    );
}

fn what_a_patch_does_not_name_stays_as_it_is() {
    let data = json!({"a": "x\n---\ny\n", "b": "{{ .Values }} <no value>", "c": "0o17", "d": "on", "z": " end\n\n"});
    let others = config_map("odd", &data.to_string()) + &config_map("plain", "{z: \"end\\n\"}");
    let sandbox = Sandbox::built(&(fault("cluster-domain") + &others), "");
    let plain = sandbox.render("");
    let patch = json!({"metadata": {"annotations": {"patched": "yes"}}});
    let patches: Value = plain.names().into_iter().map(|name| (name, patch.clone())).collect();
    let mut expected = plain;
    for object in expected.0.values_mut() {
        object["metadata"]["annotations"]["patched"] = json!("yes");
    }
    assert_eq!(sandbox.render_with(json!({"patches": patches})), expected);

    let with_the_value = Helm::V4.run(&sandbox, "template dist/demo").ok().stdout;
    sandbox.configure("drop = ['patches']");
    sandbox.run("build").ok();
    assert_eq!(Helm::V4.run(&sandbox, "template dist/demo").ok().stdout, with_the_value);
}

fn a_patch_that_cannot_apply_is_refused() {
    let sandbox = Sandbox::built(&fault("host-network-ports"), "");
    for (patches, problem) in [
        (json!({"Deployment/absent": {}}), "Deployment/absent"),
        (json!({"Service/*": {"spec": {"$patch": "remove"}}}), "$patch may be delete or replace"),
        (
            json!({"Service/*": {"spec": {"ports": [{"nodePort": 1}]}}}),
            "each item of a patch to ports needs its port",
        ),
    ] {
        assert_contains(&sandbox.refusal_of(json!({"patches": patches})), &[problem]);
    }
}

fn patches_reach_crds_and_repeated_objects() {
    let crd = fault("crd-annotations");
    let manifests = fault("namespaced-install") + "---\n" + crd.split("---\n").nth(1).unwrap();
    let patch = json!({"metadata": {"labels": {"patched": "yes"}}});
    for placement in ["templates", "subchart"] {
        let rendered =
            Sandbox::built(&manifests, &format!("crds = '{placement}'")).render_with(json!({
                "rbac": {"namespaced": true, "namespaces": ["a", "b"]},
                "patches": {"Role/demo-manager": patch, "CustomResourceDefinition/*": patch},
            }));
        let patched =
            [rendered.of_kind("Role"), rendered.of_kind("CustomResourceDefinition")].concat();
        let labels: Vec<_> =
            patched.iter().map(|object| &object["metadata"]["labels"]["patched"]).collect();
        assert_eq!(labels, ["yes"; 3], "{placement}");
    }
}

fn a_port_with_another_protocol_is_added() {
    let quic = json!({"name": "quic", "port": 443, "protocol": "UDP"});
    let rendered = Sandbox::built(&fault("host-network-ports"), "")
        .render_with(json!({"patches": {"Service/*": {"spec": {"ports": [quic]}}}}));
    assert_eq!(
        rendered["Service/demo-webhook"]["spec"]["ports"],
        json!([{"name": "https", "port": 443, "targetPort": 9443}, quic])
    );
}
