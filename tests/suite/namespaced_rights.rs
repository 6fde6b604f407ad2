//! `rbac.namespaced` and `extraRules`.

use serde_json::json;

use crate::support::{Helm, Run, Sandbox, assert_contains, fault};

tests! {
    [Helm]: the_comments_name_what_the_chart_cannot_know,
        roles_take_the_place_of_the_cluster_wide_pair, the_program_is_told_what_to_watch;
    [Helm, Cluster]: the_api_server_grants_the_rights_in_the_listed_namespaces_alone;
}

fn roles_take_the_place_of_the_cluster_wide_pair() {
    let sandbox = Sandbox::verified(&fault("namespaced-install"), "");
    let rendered = sandbox.render_with(
        json!({"rbac": {"namespaced": true}, "serviceAccounts": {"manager": {"name": "mine"}}}),
    );
    assert_eq!(
        rendered.names(),
        [
            "Deployment/demo-manager",
            "Role/demo-manager",
            "RoleBinding/demo-manager",
            "ServiceAccount/mine"
        ]
    );
    assert_eq!(
        rendered["RoleBinding/demo-manager"]["subjects"],
        json!([{"kind": "ServiceAccount", "name": "mine", "namespace": "elsewhere"}])
    );
    assert!(
        sandbox.render("--set rbac.namespaced=true,rbac.create=false").of_kind("Role").is_empty()
    );
}

fn the_program_is_told_what_to_watch() {
    for written in ["value: ''", "valueFrom: {fieldRef: {fieldPath: metadata.namespace}}"] {
        let variable = format!(":v1.0.0\n        env: [{{name: WATCH_NAMESPACE, {written}}}]");
        let sandbox =
            Sandbox::verified(&fault("namespaced-install").replace(":v1.0.0", &variable), "");
        for (namespaces, expected) in [(json!([]), "elsewhere"), (json!(["a", "b", "a"]), "a,b")] {
            let rendered = sandbox
                .render_with(json!({"rbac": {"namespaced": true, "namespaces": namespaces}}));
            assert_eq!(
                rendered.container("manager")["env"],
                json!([{"name": "WATCH_NAMESPACE", "value": expected}])
            );
        }
    }
}

fn the_api_server_grants_the_rights_in_the_listed_namespaces_alone() {
    let sandbox = Sandbox::built(
        &fault("namespaced-install").replace("[configmaps]", "[configmaps, nodes]"),
        "",
    );
    let extra = json!([{"apiGroups": [""], "resources": ["secrets"], "verbs": ["list"]}]);
    sandbox.write(
        "extra.json",
        json!({"serviceAccounts": {"manager": {"extraRules": extra}}}).to_string(),
    );
    for namespace in ["a", "b"] {
        sandbox.tool("kubectl", &format!("create namespace {namespace}"));
    }
    let may_list = || {
        ["configmaps -n a", "secrets -n b", "nodes", "configmaps -n default", "secrets -n default"]
            .map(|what| {
                let question = format!(
                    "auth can-i list {what} --as system:serviceaccount:default:demo-manager"
                );
                Run::of(&mut sandbox.command("kubectl", &question)).code == 0
            })
    };
    for helm in Helm::BOTH {
        helm.run(&sandbox, "install r dist/demo -f extra.json").ok();
        assert_eq!(may_list(), [true; 5]);
        helm.run(
            &sandbox,
            "upgrade r dist/demo -f extra.json --set rbac.namespaced=true,rbac.namespaces={a,b}",
        )
        .ok();
        assert_eq!(may_list(), [true, true, true, false, false]);
        helm.run(&sandbox, "uninstall r").ok();
    }
}

fn the_comments_name_what_the_chart_cannot_know() {
    let rules = "rules: [{apiGroups: [made.example.com], resources: ['*'], verbs: [get]},
        {apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], verbs: [patch]}, ";
    let manifests = fault("namespaced-install").replace("rules: [", rules)
        + "---\n"
        + fault("host-network-ports").rsplit("---\n").next().unwrap();
    assert_contains(
        &Sandbox::built(&manifests, "").read("dist/demo/README.md"),
        &[
            "grant any that is not yourself: made.example.com.",
            "a program may expect those to exist",
        ],
    );
}
