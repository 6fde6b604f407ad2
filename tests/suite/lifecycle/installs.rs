//! An install works where `kubectl apply` does.

use serde_json::{Value, json};

use super::{Release, each_helm, eventually, input, versions};
use crate::support::{Helm, Run, Sandbox, object, workload};

tests! {
    [Helm, Cluster]: a_namespace_may_exist_and_an_object_be_exported, what_is_listed_twice_is_installed_once, a_hook_finds_its_account,
        two_confined_releases_share_a_cluster, the_main_namespace_has_its_labels, install_labels_the_namespace,
        a_webhook_lets_its_own_release_through, a_webhook_spares_its_own_namespace;
    []: only_the_maintainer_can_settle_some_repeats;
}

fn a_namespace_may_exist_and_an_object_be_exported() {
    let exported = input("live-object").replace("demo-settings", "demo-exported");
    let manifests = format!(
        "{}---\n{}",
        input("other-namespace-exists"),
        exported.rsplit("---\n").next().unwrap()
    );
    let sandbox = versions(&[&manifests]);
    sandbox.tool("kubectl", "create namespace demo-shared");
    each_helm(&sandbox, |release| {
        release.go_to(1, "").ok();
        release.go_to(1, "").ok();
        release.helm("uninstall demo").ok();
        assert_eq!(release.get("namespace demo-shared")["status"]["phase"], "Active");
    });
}

const PORTS: &str = "ports: [{name: http, containerPort: 80}, {name: metrics, containerPort: 80}]";

fn service(name: &str, port: &str) -> String {
    object(
        "v1",
        "Service",
        name,
        &format!("spec: {{selector: {{app: demo}}, ports: [{{port: 80, targetPort: {port}}}]}}"),
    )
}

fn what_is_listed_twice_is_installed_once() {
    let manifests =
        format!("{}          {PORTS}\n{}", input("invalid-object"), service("a", "metrics"));
    let sandbox = versions(&[&manifests]);
    Helm::V4.drive(&sandbox, "verify").ok();
    each_helm(&sandbox, |release| {
        release.go_to(1, "").ok();
        let container =
            &release.get("deployment demo-manager")["spec"]["template"]["spec"]["containers"][0];
        assert_eq!(container["env"], json!([{"name": "MODE", "value": "late"}]));
        assert_eq!(
            container["ports"],
            json!([{"name": "metrics", "containerPort": 80, "protocol": "TCP"}])
        );
    });
}

fn only_the_maintainer_can_settle_some_repeats() {
    let container = format!(
        "{{name: a, image: 'a:1', env: [{{name: P, value: a}}, {{name: P, value: '$(P):b'}}], {PORTS}}}"
    );
    let manifests =
        workload("Deployment", "a", &container) + &service("a", "http") + &service("b", "metrics");
    Sandbox::with(&manifests, "")
        .run("build")
        .exits(0, &["sets P twice and uses both", "the port 80 by two names", "`release` refuses"]);
}

fn a_hook_finds_its_account() {
    let sandbox = versions(&[&input("hook-account")]);
    for helm in Helm::BOTH {
        let release = Release::new(&sandbox, helm);
        // No Job ever finishes here, but one in a rehearsal does.
        release.go_to(1, "--timeout 2s").exits(1, &[]);
        assert!(release.has("job demo-migrate") && release.has("serviceaccount demo-manager"));
        helm.drive(&sandbox, "rehearse").ok();
    }
}

fn two_confined_releases_share_a_cluster() {
    let crd = input("rollback-crd");
    let reader = object("rbac.authorization.k8s.io/v1", "ClusterRole", "demo-reader", "rules: []")
        .replace(", namespace: demo-system", "");
    let sandbox = versions(&[&format!(
        "{}---\n{}{reader}",
        input("two-releases"),
        crd.rsplit("---\n").next().unwrap()
    )]);
    each_helm(&sandbox, |first| {
        let second = &Release::new(&sandbox, first.helm);
        for release in [first, second, first] {
            release.go_to(1, "--set rbac.namespaced=true").ok();
        }
        first.helm("uninstall demo").ok();
        second.kubectl(&format!(
            "auth can-i get nodes --as system:serviceaccount:{}:demo-manager",
            second.namespace
        ));
    });
}

const LEVEL: &str = "pod-security.kubernetes.io/enforce";

fn the_main_namespace_has_its_labels() {
    let sandbox = versions(&[&input("namespace-labels")]);
    let level = |release: &Release| {
        release.get(&format!("namespace {}", release.namespace))["metadata"]["labels"][LEVEL]
            .clone()
    };
    each_helm(&sandbox, |fresh| {
        let existing = &Release::new(&sandbox, fresh.helm);
        existing.kubectl(&format!("create namespace {}", existing.namespace));
        for release in [fresh, existing] {
            let first = release.go_to(1, "");
            assert_eq!(
                first.code == 0,
                release.helm == Helm::V4 && release.namespace == fresh.namespace
            );
            if let Some((_, command)) = first.stderr.split_once("Or run: ") {
                Run::of(sandbox.command("sh", "-c").arg(command)).ok();
                release.go_to(1, "").ok();
            }
            release.go_to(1, "").ok();
            release.helm("rollback demo 1").ok();
            release.helm("uninstall demo").ok();
            assert_eq!(level(release), "baseline");
        }
        let unlabelled = Release::new(&sandbox, fresh.helm);
        unlabelled.kubectl(&format!("create namespace {}", unlabelled.namespace));
        unlabelled.go_to(1, "--set namespaceLabels.required=false").ok();
    });
}

fn install_labels_the_namespace() {
    let sandbox = Sandbox::with(&input("namespace-labels"), "");
    Helm::V3.drive(&sandbox, "install").ok();
    assert_eq!(
        crate::cluster::get(&sandbox, "namespace demo-system")["metadata"]["labels"][LEVEL],
        "baseline"
    );
}

/// No webhook is called here. One without a pod refuses all that it matches, and so does this policy.
fn refuse_as_the_webhooks_would(release: &Release) {
    let configurations = release.get("validatingwebhookconfigurations");
    let hooks = configurations["items"].as_array().unwrap().iter().map(|item| &item["webhooks"][0]);
    let of_kind = |kind: &str, hook: &Value, spec: Value| {
        json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": hook["name"]}, "spec": spec}).to_string()
    };
    for hook in hooks {
        let policy = json!({
            "matchConditions": hook["matchConditions"],
            "matchConstraints": {"resourceRules": hook["rules"], "namespaceSelector": hook["namespaceSelector"]},
            "validations": [{"expression": "false", "message": "the webhook has no pod"}],
        });
        release.apply(&of_kind("ValidatingAdmissionPolicy", hook, policy), "").ok();
        let binding = json!({"policyName": hook["name"], "validationActions": ["Deny"]});
        release.apply(&of_kind("ValidatingAdmissionPolicyBinding", hook, binding), "").ok();
    }
}

fn is_refused(release: &Release, manifest: Value) -> bool {
    let run = release.apply(&manifest.to_string(), "--dry-run=server");
    assert!(run.code == 0 || run.stderr.contains("has no pod"), "{}", run.stderr);
    run.code != 0
}

fn a_webhook_lets_its_own_release_through() {
    let on_secrets = input("webhook-on-secrets");
    let sandbox = versions(&[&format!(
        "{}---\n{}",
        input("webhook-blocks-install"),
        on_secrets.rsplit("---\n").next().unwrap().replace("demo-hooks", "demo-webhook")
    )]);
    sandbox
        .run("build")
        .exits(0, &["webhook-blocks-install", "the Secrets of other Helm releases"]);
    let widget = |name: &str, size: u8| json!({"apiVersion": "demo.example.com/v1", "kind": "Widget", "metadata": {"name": name}, "spec": {"size": size}});
    each_helm(&sandbox, |release| {
        release.go_to(1, "").ok();
        refuse_as_the_webhooks_would(release);
        eventually(|| is_refused(release, widget("other", 1)));
        eventually(|| {
            is_refused(
                release,
                json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}}),
            )
        });
        assert!(is_refused(release, widget("demo-default", 2)));
        release.kubectl("delete widget demo-default");
        assert!(!is_refused(release, widget("demo-default", 1)));
        release.go_to(1, "").ok();
        assert!(
            !release.get("validatingwebhookconfiguration demo-widgets")["webhooks"]
                .to_string()
                .contains("not-installing")
        );
        release.kubectl("delete validatingadmissionpolicies --all");
        eventually(|| {
            !is_refused(
                release,
                json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}}),
            )
        });
    });
}

fn a_webhook_spares_its_own_namespace() {
    let sandbox = versions(&[&input("webhook-own-namespace")]);
    sandbox.run("build").quiet();
    sandbox.assert_renders_back();
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": {"containers": [{"name": "a", "image": "a"}]}});
    let (release, other) = (
        Release::new(&sandbox, Helm::V3),
        Release { sandbox: &sandbox, helm: Helm::V3, namespace: "default".into() },
    );
    release.go_to(1, "").ok();
    for place in [&release, &other] {
        place.kubectl("create serviceaccount default");
    }
    refuse_as_the_webhooks_would(&release);
    eventually(|| is_refused(&other, pod.clone()));
    assert!(!is_refused(&release, pod));
}
