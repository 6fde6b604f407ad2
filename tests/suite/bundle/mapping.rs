//! How the manifests become a ClusterServiceVersion.

use serde_json::{Value, json};

use super::{BASE, CONVERSION, Made, binding, crd, manager, rbac, role, service, webhook};
use crate::support::{Sandbox, assert_contains, object};

tests! {
    []: a_binding_s_kind_decides_where_its_rules_go, a_role_stays_while_another_has_a_use_for_it,
        an_account_without_rights_is_still_made, an_aggregate_gives_the_rules_of_its_parts,
        webhooks_are_found_through_their_service, an_api_service_completes_its_entry_in_the_base,
        examples_come_from_the_manifests_and_then_the_base, related_images_are_listed_once,
        an_image_is_replaced_in_the_base_too, without_a_base_the_chart_s_metadata_fills_it_in,
        a_deployment_is_fitted_to_olm, the_operator_gets_no_rights_of_a_namesake, an_old_webhook_keeps_its_defaults,
        a_conversion_webhook_of_many_crds_has_a_name_that_fits;
}

/// The resources of each account's rules.
fn rights(made: &Made, list: &str) -> Value {
    let entries = made.install()[list].as_array().into_iter().flatten();
    let resources = |entry: &Value| -> Value {
        entry["rules"].as_array().unwrap().iter().map(|rule| rule["resources"][0].clone()).collect()
    };
    entries.map(|own| (own["serviceAccountName"].as_str().unwrap(), resources(own))).collect()
}

fn a_binding_s_kind_decides_where_its_rules_go() {
    let manifests = [
        &*manager("", ""),
        &object("v1", "ServiceAccount", "manager", ""),
        &object("v1", "ServiceAccount", "agent", ""),
        &role("Role", "same", "pods"),
        &role("ClusterRole", "same", "nodes"),
        &role("ClusterRole", "local", "secrets"),
        &role("ClusterRole", "agents", "events"),
        &binding("RoleBinding", "a", "Role/same", &["manager", "manager"]),
        &binding("RoleBinding", "b", "ClusterRole/local", &["manager"]),
        &binding("ClusterRoleBinding", "c", "ClusterRole/same", &["manager"]),
        &binding("ClusterRoleBinding", "d", "ClusterRole/agents", &["agent"]),
    ];
    let made = Made::of(&manifests, "");
    assert_eq!(rights(&made, "permissions"), json!({"manager": ["pods", "secrets"]}));
    assert_eq!(rights(&made, "clusterPermissions"), json!({"manager": ["nodes"]}));
    assert_eq!(
        made.loose_names(),
        ["ClusterRole/agents", "ClusterRoleBinding/d", "ServiceAccount/agent"]
    );
    assert_contains(
        &made.warned("bundle-namespace"),
        &["ClusterRoleBinding/d (subjects.0.namespace)"],
    );

    let made = Made::of(&manifests, "extra-service-accounts = ['agent']");
    assert_eq!(
        rights(&made, "clusterPermissions"),
        json!({"agent": ["events"], "manager": ["nodes"]})
    );
    assert_eq!((made.loose_names().len(), made.warned("bundle-namespace")), (0, String::new()));
}

fn a_role_stays_while_another_has_a_use_for_it() {
    let labelled = "name: 'viewers', labels: {rbac.authorization.k8s.io/aggregate-to-view: 'true'}";
    let granting = "rules: [{apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], resourceNames: [granted], verbs: [bind]}]";
    let mut manifests = vec![
        manager("", ""),
        role("ClusterRole", "shared", "pods"),
        role("ClusterRole", "viewers", "services").replace("name: 'viewers'", labelled),
        role("ClusterRole", "granted", "secrets"),
        rbac("ClusterRole", "granting", granting),
        binding("ClusterRoleBinding", "shared", "ClusterRole/shared", &["manager", "other"]),
    ];
    for name in ["viewers", "granted", "granting", "view"] {
        manifests.push(binding(
            "ClusterRoleBinding",
            name,
            &format!("ClusterRole/{name}"),
            &["manager"],
        ));
    }
    let made = Made::of(&[&manifests.concat()], "");
    assert_eq!(
        rights(&made, "clusterPermissions"),
        json!({"manager": ["secrets", "clusterroles", "pods", "services"]})
    );
    assert_eq!(
        made.loose_names(),
        [
            "ClusterRole/granted",
            "ClusterRole/shared",
            "ClusterRole/viewers",
            "ClusterRoleBinding/shared",
            "ClusterRoleBinding/view"
        ]
    );
    let rest = made.loose().into_iter().find(|own| own["roleRef"]["name"] == "shared").unwrap();
    assert_eq!(
        rest["subjects"],
        json!([{"kind": "ServiceAccount", "name": "other", "namespace": "demo-system"}])
    );
    assert_contains(&made.warned("bundle-namespace"), &["ClusterRoleBinding/view"]);
}

fn an_account_without_rights_is_still_made() {
    let made = Made::of(&[&manager("", ""), &object("v1", "ServiceAccount", "manager", "")], "");
    assert_eq!(rights(&made, "permissions"), json!({"manager": []}));
    let made = Made::of(&[&manager("", "").replace("serviceAccountName: manager,", "")], "");
    assert_eq!(rights(&made, "permissions"), json!({}));
}

fn an_aggregate_gives_the_rules_of_its_parts() {
    let gathering = |label: &str| {
        format!("aggregationRule: {{clusterRoleSelectors: [{{matchLabels: {{{label}: a}}}}]}}")
    };
    let labelled = |role: String, label: &str| {
        role.replace("metadata: {", &format!("metadata: {{labels: {{{label}: a}}, "))
    };
    let made = Made::of(
        &[
            &manager("", ""),
            &labelled(rbac("ClusterRole", "whole", &gathering("outer")), "inner"),
            &labelled(rbac("ClusterRole", "middle", &gathering("inner")), "outer"),
            &labelled(role("ClusterRole", "part", "pods"), "inner"),
            &role("ClusterRole", "apart", "nodes"),
            &binding("ClusterRoleBinding", "b", "ClusterRole/whole", &["manager"]),
        ],
        "",
    );
    assert_eq!(rights(&made, "clusterPermissions"), json!({"manager": ["pods"]}));
    assert_contains(&made.warned("bundle-drops-field"), &["ClusterRole/whole (aggregationRule)"]);
}

fn webhooks_are_found_through_their_service() {
    let settings = "sideEffects: NoneOnDryRun, admissionReviewVersions: [v1], timeoutSeconds: 3, reinvocationPolicy: IfNeeded, \
        matchPolicy: Exact, failurePolicy: Ignore, objectSelector: {matchLabels: {a: b}}, namespaceSelector: {}";
    let made = Made::of(
        &[
            &manager("", ""),
            &manager("", "").replace("'manager'", "another").replace("app: a", "app: b"),
            &service("{name: a, port: 8443}, {name: b, port: 443, targetPort: https}"),
            &webhook("Mutating", "z.example.com", settings),
            &webhook("Validating", "a.example.com", "").replace("path: /check", "port: 8443"),
            &crd("things", "Thing", CONVERSION),
            &crd("boxes", "Box", CONVERSION),
            &crd("cans", "Can", &CONVERSION.replace("/convert", "/cans")),
        ],
        "",
    );
    let conversion = |name: &str, path: &str, crds: Value| {
        json!({
            "generateName": name, "type": "ConversionWebhook", "deploymentName": "manager", "containerPort": 443, "targetPort": "https",
            "webhookPath": path, "conversionCRDs": crds, "admissionReviewVersions": ["v1"], "sideEffects": "None",
        })
    };
    let expected = json!([
        {
            "generateName": "a.example.com", "type": "ValidatingAdmissionWebhook", "deploymentName": "manager",
            "containerPort": 8443, "targetPort": 8443, "admissionReviewVersions": ["v1beta1"], "sideEffects": "None",
        },
        conversion("cboxesthings.kb.io", "/convert", json!(["boxes.example.com", "things.example.com"])),
        conversion("ccans.kb.io", "/cans", json!(["cans.example.com"])),
        {
            "generateName": "z.example.com", "type": "MutatingAdmissionWebhook", "deploymentName": "manager", "containerPort": 443,
            "targetPort": "https", "webhookPath": "/check", "admissionReviewVersions": ["v1"], "sideEffects": "NoneOnDryRun", "timeoutSeconds": 3,
            "reinvocationPolicy": "IfNeeded", "matchPolicy": "Exact", "failurePolicy": "Ignore", "objectSelector": {"matchLabels": {"a": "b"}},
        },
    ]);
    assert_eq!(made.csv["spec"]["webhookdefinitions"], expected);
    assert_eq!(
        made.warned("bundle-drops-field") + &made.warned("olm-v0") + &made.warned("olm-v1"),
        ""
    );
}

fn an_api_service_completes_its_entry_in_the_base() {
    let api = "spec: {group: api.example.com, version: v1, service: {name: hooks, namespace: demo-system}}";
    let manifests = [
        manager("ports: [{name: https, containerPort: 6443}]", ""),
        service("{port: 443, targetPort: https}"),
        object("apiregistration.k8s.io/v1", "APIService", "v1.api.example.com", api),
        binding(
            "ClusterRoleBinding",
            "delegator",
            "ClusterRole/system:auth-delegator",
            &["manager"],
        ),
    ]
    .concat();
    let made = Made::of(&[&manifests, BASE], "");
    assert_contains(
        &made.warned("bundle-drops-object"),
        &["only a base can say", "APIService/v1.api.example.com"],
    );
    assert_eq!(made.loose_names(), ["ClusterRoleBinding/delegator", "Service/hooks"]);

    let owned = "  apiservicedefinitions: {owned: [{name: gauges, group: api.example.com, version: v1, kind: Gauge}]}\n";
    let made = Made::of(&[&manifests, BASE, owned], "");
    assert_eq!(
        made.csv["spec"]["apiservicedefinitions"]["owned"],
        json!([{"name": "gauges", "group": "api.example.com", "version": "v1", "kind": "Gauge", "deploymentName": "manager", "containerPort": 6443}])
    );
    assert_eq!(
        (made.loose_names(), made.warned("bundle-drops-object")),
        (vec!["Service/hooks".to_owned()], String::new())
    );
    assert_contains(&made.warned("olm-v1"), &["its APIServices"]);
}

fn examples_come_from_the_manifests_and_then_the_base() {
    let example = |kind: &str, name: &str, size: u8| json!({"apiVersion": "example.com/v1", "kind": kind, "metadata": {"name": name}, "spec": {"size": size}});
    let of_base = json!([example("Thing", "z", 1), example("Thing", "by-hand", 1)]);
    let made = Made::of(
        &[
            &manager("", ""),
            &crd("things", "Thing", "- {name: v0, served: false, storage: false}"),
            &crd("boxes", "Box", ""),
            &format!("---\n{}\n---\n{}\n", example("Thing", "z", 2), example("Thing", "a", 2)),
            &BASE.replace(
                "    capabilities",
                &format!("    alm-examples: '{of_base}'\n    capabilities"),
            ),
            "  customresourcedefinitions: {owned: [{name: things.example.com, version: v1, kind: Thing, displayName: A thing}]}\n",
        ],
        "",
    );
    let examples: Value =
        serde_json::from_str(made.csv["metadata"]["annotations"]["alm-examples"].as_str().unwrap())
            .unwrap();
    assert_eq!(
        examples,
        json!([example("Thing", "z", 2), example("Thing", "a", 2), example("Thing", "by-hand", 1)])
    );
    assert_eq!(
        made.csv["spec"]["customresourcedefinitions"]["owned"],
        json!([
            {"name": "boxes.example.com", "version": "v1", "kind": "Box"},
            {"name": "things.example.com", "version": "v1", "kind": "Thing", "displayName": "A thing"},
        ])
    );
    assert_contains(&made.warned("bundle-example"), &[": Box of example.com/v1\n"]);
}

fn related_images_are_listed_once() {
    let variables = |pairs: &[(&str, &str)]| {
        let each = pairs.iter().map(|(name, image)| {
            format!("{{name: RELATED_IMAGE_{name}, value: 'example.com/{image}:1'}}")
        });
        format!("env: [{}]", each.collect::<Vec<_>>().join(", "))
    };
    let made = Made::of(
        &[
            &manager(
                &variables(&[
                    ("SIDE_CAR", "side"),
                    ("DB", "db"),
                    ("ONE", "twice"),
                    ("TWO", "twice"),
                ]),
                "",
            ),
            &manager(&variables(&[("SIDE_CAR", "side"), ("DB", "other-db")]), "")
                .replace("'manager'", "second"),
            BASE,
            "  relatedImages: [{name: side-car, image: 'example.com/side:0'}, {name: by-hand, image: 'example.com/hand:1'}]\n",
        ],
        "",
    );
    let expected = [
        ("side-car", "side"),
        ("manager-db", "db"),
        ("", "twice"),
        ("second-db", "other-db"),
        ("by-hand", "hand"),
    ];
    let expected = expected
        .map(|(name, image)| json!({"name": name, "image": format!("example.com/{image}:1")}));
    assert_eq!(made.csv["spec"]["relatedImages"], json!(expected));
}

fn an_image_is_replaced_in_the_base_too() {
    let manifests = [
        &*manager("env: [{name: RELATED_IMAGE_DB, value: 'example.com/db:1'}]", ""),
        &BASE.replace(
            "    capabilities",
            "    containerImage: example.com/demo:1.0.0\n    capabilities",
        ),
        "  relatedImages: [{name: operator, image: 'example.com/demo:1.0.0'}]\n",
    ];
    let sandbox = Sandbox::with(&manifests.concat(), "images = ['example.com/db=*:2']");
    let made = Made::within(sandbox, "--image mirror.example.com/demo:2.0.0");
    let (new, container) = ("mirror.example.com/demo:2.0.0", &made.pod()["containers"][0]);
    assert_eq!(
        [&container["image"], &made.csv["metadata"]["annotations"]["containerImage"]],
        [new, new]
    );
    assert_eq!(container["env"][0]["value"], "example.com/db:2");
    assert_eq!(
        made.csv["spec"]["relatedImages"],
        json!([{"name": "db", "image": "example.com/db:2"}, {"name": "operator", "image": new}])
    );
    made.sandbox.run("bundle --image nothing=example.com/a:1").exits(2, &["names no image"]);
}

fn without_a_base_the_chart_s_metadata_fills_it_in() {
    let metadata = "description = 'Looks after the things of a demo'\nhome = 'https://example.com'\nkeywords = ['demo']\n\
        sources = ['https://example.com/source']\nkube-version = '>1.27.x-0 <1.40'\nicon = 'data:image/png;base64,AAAA'\n\
        maintainers = [{name = 'Team', email = 'team@example.com'}]";
    let made = Made::within(Sandbox::with(&manager("", ""), metadata), "--deny-warnings");
    let mut spec = made.csv["spec"].clone();
    spec.as_object_mut().unwrap().remove("install");
    let mode = |name: &str| json!({"type": name, "supported": name == "AllNamespaces"});
    let expected = json!({
        "displayName": "Demo",
        "description": "Looks after the things of a demo",
        "icon": [{"mediatype": "image/png", "base64data": "AAAA"}],
        "installModes": (["OwnNamespace", "SingleNamespace", "MultiNamespace", "AllNamespaces"].map(mode)),
        "keywords": ["demo"],
        "links": [{"name": "Home", "url": "https://example.com"}, {"name": "Source code", "url": "https://example.com/source"}],
        "maintainers": [{"name": "Team", "email": "team@example.com"}],
        "minKubeVersion": "1.28.0",
        "provider": {"name": "Team"},
        "version": "1.0.0",
    });
    assert_eq!((spec, &made.csv["metadata"]["name"]), (expected, &json!("demo.v1.0.0")));
}

fn a_deployment_is_fitted_to_olm() {
    let container =
        "env: [{name: WATCH_NAMESPACE, value: ''}], resources: {limits: {cpu: 0.5, memory: 1000}}";
    let made = Made::of(
        &[&manager(container, "").replace("metadata: {name", "metadata: {labels: {a: b}, name")],
        "",
    );
    let container = &made.pod()["containers"][0];
    let field = json!({"fieldRef": {"fieldPath": "metadata.annotations['olm.targetNamespaces']"}});
    assert_eq!(container["env"], json!([{"name": "WATCH_NAMESPACE", "valueFrom": field}]));
    assert_eq!(container["resources"], json!({"limits": {"cpu": "0.5", "memory": 1000}}));
    assert_eq!(made.install()["deployments"][0]["label"], json!({"a": "b"}));
}

fn the_operator_gets_no_rights_of_a_namesake() {
    let for_namespace = |name: &str, namespace: &str| {
        let own = binding("ClusterRoleBinding", name, &format!("ClusterRole/{name}"), &["manager"]);
        role("ClusterRole", name, name)
            + &own.replace("namespace: demo-system}]", &format!("namespace: {namespace}}}]"))
    };
    let made = Made::of(
        &[
            &manager("", ""),
            &for_namespace("nodes", "kube-system"),
            &for_namespace("pods", "system"),
            &role("Role", "far", "secrets").replace("demo-system", "other"),
            &binding("RoleBinding", "far", "Role/far", &["manager"]),
            &rbac(
                "ClusterRole",
                "urls",
                "rules: [{nonResourceURLs: [/metrics], verbs: [get]}, {resources: [events]}]",
            ),
            &binding("RoleBinding", "urls", "ClusterRole/urls", &["manager"]),
        ],
        "",
    );
    assert_eq!(rights(&made, "clusterPermissions"), json!({"manager": ["pods"]}));
    assert_eq!(rights(&made, "permissions"), json!({"manager": ["events"]}));
    assert_contains(
        &made.warned("bundle-namespace"),
        &["gets their rights: ClusterRoleBinding/pods"],
    );
    assert!(made.loose_names().contains(&"ClusterRoleBinding/nodes".to_owned()));
}

fn an_old_webhook_keeps_its_defaults() {
    let old = webhook("Mutating", "m", "timeoutSeconds: 5")
        .replace("/v1", "/v1beta1")
        .replace("demo-system, path", "other, path");
    let made = Made::of(&[&manager("", ""), &service("{port: 443}"), &old], "");
    let definition = &made.csv["spec"]["webhookdefinitions"][0];
    assert_eq!(
        json!([
            definition["failurePolicy"],
            definition["matchPolicy"],
            definition["timeoutSeconds"]
        ]),
        json!(["Ignore", "Exact", 5])
    );
    assert_contains(&made.warned("bundle-namespace"), &["call a Service in another namespace"]);
    assert_contains(&made.warned("bundle-replaced"), &["have no rules"]);
}

fn a_conversion_webhook_of_many_crds_has_a_name_that_fits() {
    let converted = |number| {
        crd(&format!("machinetemplate{number}s"), &format!("MachineTemplate{number}"), CONVERSION)
    };
    let crds: String = (0..20).map(converted).collect();
    let made = Made::of(&[&manager("", ""), &service("{port: 443}"), &crds], "");
    let definition = &made.csv["spec"]["webhookdefinitions"][0];
    assert_eq!(definition["conversionCRDs"].as_array().unwrap().len(), 20);
    assert!(definition["generateName"].as_str().unwrap().len() <= 253);
}
