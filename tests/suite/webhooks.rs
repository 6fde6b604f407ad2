//! Switching webhooks off, or what serves them, leaves a working install.

use serde_json::{Value, json};

use crate::support::{Objects, Sandbox, deployment, fault, object};

tests! {
    [Helm]: a_job_that_patches_a_configuration_goes_with_it,
        the_switch_takes_the_configurations_and_tells_the_program,
        a_conversion_keeps_its_server_running, a_workload_takes_along_what_only_it_served,
        each_webhook_has_its_own_values;
}

const CONFIGURATION: &str = "ValidatingWebhookConfiguration/demo-validating";
const ARGUMENTS: &str = "args: [--webhook-port=9443, \"--health-probe-bind-address=:8081\"]";
const KUBEBUILDER: &str =
    "volumeMounts: [{name: tls, mountPath: /tmp/k8s-webhook-server/serving-certs}]";

fn switched_off(manifests: &str) -> Objects {
    Sandbox::verified(manifests, "").render_with(json!({"admissionWebhooks": {"enabled": false}}))
}

/// One more webhook for a configuration that ends the manifests.
fn hook(name: &str, service: &str) -> String {
    format!(
        "- {{name: {name}, admissionReviewVersions: [v1], sideEffects: None, failurePolicy: Fail,
  clientConfig: {{service: {{name: {service}, namespace: demo-system}}}}}}\n"
    )
}

fn of_hooks(rendered: &Objects, field: &str) -> Value {
    rendered[CONFIGURATION]["webhooks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|hook| hook[field].clone())
        .collect()
}

fn the_switch_takes_the_configurations_and_tells_the_program() {
    let off = json!([{"name": "ENABLE_WEBHOOKS", "value": "false"}]);
    for (setting, list, expected) in [
        (KUBEBUILDER, "env", off.clone()),
        ("env: [{name: ENABLE_WEBHOOKS, value: 'true'}]", "env", off),
        ("args: [--enable-webhook=true]", "args", json!(["--enable-webhook=false"])),
        ("args: [--enable-webhook-audit=true]", "args", json!(["--enable-webhook-audit=true"])),
    ] {
        let rendered = switched_off(&fault("host-network-ports").replace(ARGUMENTS, setting));
        assert_eq!(rendered.names(), ["Deployment/demo-manager", "Service/demo-webhook"]);
        assert_eq!(rendered.container("manager")[list], expected, "{setting}");
    }
}

fn a_conversion_keeps_its_server_running() {
    let conversion = fault("kept-conversion");
    let crd = conversion.split("---\n").nth(1).unwrap();
    let rendered = switched_off(
        &(fault("host-network-ports").replace(ARGUMENTS, KUBEBUILDER) + "---\n" + crd),
    );
    assert_eq!(rendered.container("manager")["env"], Value::Null);
    assert_eq!(
        rendered.names(),
        [
            "CustomResourceDefinition/stores.demo.example.com",
            "Deployment/demo-manager",
            "Service/demo-webhook"
        ]
    );
}

fn a_workload_takes_along_what_only_it_served() {
    let api = "---\n{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.a.example.com},
        spec: {service: {name: other, namespace: demo-system}}}\n";
    let service =
        object("v1", "Service", "other", "spec: {selector: {app: a}, ports: [{port: 443}]}");
    let manifests = fault("host-network-ports") + &hook("other.example.com", "other");
    let sandbox =
        Sandbox::verified(&(manifests + &deployment("other", "a:1") + &service + api), "");

    let rendered = sandbox.render("--set other.enabled=false");
    assert_eq!(of_hooks(&rendered, "name"), json!(["claims.demo.example.com"]));
    assert!(rendered.of_kind("APIService").is_empty());
    let rendered = sandbox.render("--set manager.enabled=false");
    assert_eq!(of_hooks(&rendered, "name"), json!(["other.example.com"]));
    assert_eq!(rendered.of_kind("APIService").len(), 1);
    let rendered = sandbox.render("--set manager.enabled=false,other.enabled=false");
    assert_eq!(rendered.names(), ["Service/demo-webhook", "Service/other"]);
}

fn each_webhook_has_its_own_values() {
    let hooks =
        hook("guard.example.com", "demo-webhook") + &hook("spare.example.com", "demo-webhook");
    let sandbox = Sandbox::verified(&(fault("host-network-ports") + &hooks), "");
    let selector = json!({"matchLabels": {"checked": "true"}});
    let rendered = sandbox.render_with(json!({"admissionWebhooks": {"validating": {
        "timeoutSeconds": 3,
        "webhooks": {
            "claims.demo.example.com": {"failurePolicy": "Ignore", "timeoutSeconds": 9, "namespaceSelector": selector},
            "spare.example.com": {"enabled": false},
        },
    }}}));
    assert_eq!(of_hooks(&rendered, "failurePolicy"), json!(["Ignore", "Fail"]));
    assert_eq!(of_hooks(&rendered, "timeoutSeconds"), json!([9, 3]));
    assert_eq!(of_hooks(&rendered, "namespaceSelector"), json!([selector, null]));
}

fn a_job_that_patches_a_configuration_goes_with_it() {
    let container = "{name: patch, image: 'a:1', args: [--webhook-name=demo-validating]}";
    let job = object(
        "batch/v1",
        "Job",
        "patch",
        &format!("spec: {{template: {{spec: {{containers: [{container}]}}}}}}"),
    );
    let sandbox = Sandbox::verified(&(fault("host-network-ports") + &job), "");
    assert_eq!(sandbox.render("").of_kind("Job").len(), 1);
    for switch in ["admissionWebhooks", "manager"] {
        assert!(sandbox.render(&format!("--set {switch}.enabled=false")).of_kind("Job").is_empty());
    }
}
