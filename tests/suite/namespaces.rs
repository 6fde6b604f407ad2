//! What follows the release's namespace, and what the installer is told.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::support::{Sandbox, assert_contains, case, config_map, deployment, object, repository};

tests! {
    []: an_unclear_main_namespace_names_the_candidates, a_misspelt_namespace_warns;
    [Helm]: a_reference_in_base64_follows, a_doubtful_mention_is_reported_and_can_be_settled, the_namespace_object_becomes_a_note, other_namespaces_stay_and_are_kept,
        a_short_form_needs_more_than_its_names, a_missing_namespace_is_the_releases, a_kube_system_binding_stays_even_if_that_is_the_main_namespace,
        a_namespace_that_looks_like_a_number_stays_a_string;
}

fn an_unclear_main_namespace_names_the_candidates() {
    let sandbox = Sandbox::with(
        &(deployment("a", "a") + &deployment("b", "b").replace("demo-system", "other")),
        "",
    );
    sandbox
        .run("build")
        .exits(2, &["demo-system (1 object), other (1 object)", "--source-namespace"]);
    sandbox.replace("in.yaml", "other", "kube-system");
    sandbox.run("build").quiet();
}

fn a_misspelt_namespace_warns() {
    Sandbox::with(&deployment("a", "a"), "")
        .run("build --source-namespace demo-sytem")
        .exits(0, &["namespace-unused", "demo-system"]);
}

fn a_reference_in_base64_follows() {
    let data = BASE64_STANDARD.encode("postgres://user:hunter2@db.demo-system.svc/app");
    let manifests = object("v1", "Service", "db", "")
        + &object("v1", "Secret", "s", &format!("data: {{url: {data}}}"));
    let sandbox = Sandbox::verified(&manifests, "public-secrets = ['Secret/s']");
    assert_eq!(
        sandbox.render("-n team-a")["Secret/s"]["data"]["url"],
        BASE64_STANDARD.encode("postgres://user:hunter2@db.team-a.svc/app")
    );
    sandbox.replace("in.yaml", "name: 'db'", "name: other");
    let run = sandbox.run("build").exits(0, &["`db.demo-system.svc` may mean"]);
    assert!(!run.stderr.contains("hunter2") && !run.stderr.contains(&data));
}

fn a_doubtful_mention_is_reported_and_can_be_settled() {
    let query =
        |namespace| format!("up{{namespace=\"{namespace}\"}} or down{{namespace=\"{namespace}\"}}");
    let sandbox =
        Sandbox::with(&config_map("rules", &format!("{{q: '{}'}}", query("demo-system"))), "");
    let rule = "follow = ['namespace=\"demo-system\"']";
    sandbox
        .run("build")
        .exits(0, &["warning[namespace-mention]", "2 times in ConfigMap/rules", "in.yaml:2", rule]);
    assert_eq!(sandbox.render("")["ConfigMap/rules"]["data"]["q"], query("demo-system"));
    assert_contains(&sandbox.notes(""), &["namespace=\"demo-system\"", "ConfigMap/rules"]);
    assert!(!sandbox.notes("-n demo-system").contains("WARNING"));

    for (rule, namespace) in [(rule, "elsewhere"), ("stay = ['namespace=*']", "demo-system")] {
        sandbox.configure(&format!("[chart.mentions]\n{rule}"));
        sandbox.run("build").quiet();
        assert_eq!(sandbox.render("")["ConfigMap/rules"]["data"]["q"], query(namespace));
        assert!(!sandbox.notes("").contains("WARNING"));
    }
}

fn the_namespace_object_becomes_a_note() {
    let labels = "  labels:\n    control-plane: manager\n    name: demo-system\n    pod-security";
    let selector = object(
        "example.com/v1",
        "Thing",
        "t",
        "spec: {namespaceSelector: {matchLabels: {name: demo-system}}}",
    );
    let sandbox = Sandbox::with(
        &(case("namespace-object").replace("  labels:\n    pod-security", labels) + &selector),
        "",
    );
    sandbox.run("build").quiet();
    assert_eq!(sandbox.render("").names(), ["DaemonSet/demo-scanner", "Thing/t"]);
    let notes = sandbox.notes("");
    assert_contains(
        &notes,
        &[
            "kubectl label namespace elsewhere --overwrite pod-security.kubernetes.io/enforce=privileged",
            " name=elsewhere",
        ],
    );
    assert!(!notes.contains("control-plane"));
}

fn other_namespaces_stay_and_are_kept() {
    let other = "---\n{apiVersion: v1, kind: Namespace, metadata: {name: jobs}}\n".to_owned()
        + &config_map("b", "{}").replace("demo-system", "jobs");
    let rendered = Sandbox::built(&(deployment("a", "a") + &other), "").render("");
    assert_eq!(
        rendered["Namespace/jobs"]["metadata"]["annotations"]["helm.sh/resource-policy"],
        "keep"
    );
    assert_eq!(rendered["ConfigMap/b"]["metadata"]["namespace"], "jobs");
}

fn a_missing_namespace_is_the_releases() {
    let manifests = case("custom-resource-with-its-crd")
        + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n";
    let rendered = Sandbox::built(&manifests, "").render("");
    assert_eq!(rendered["ConfigMap/a"]["metadata"]["namespace"], "elsewhere");
    assert!(rendered["Depot/main"]["metadata"].get("namespace").is_none());
}

fn a_kube_system_binding_stays_even_if_that_is_the_main_namespace() {
    let rendered =
        Sandbox::built(&case("binding-in-kube-system").replace("demo-system", "kube-system"), "")
            .render("");
    assert_eq!(rendered["ServiceAccount/demo-api"]["metadata"]["namespace"], "elsewhere");
    let binding = &rendered["RoleBinding/demo-read-client-ca"];
    assert_eq!(binding["metadata"]["namespace"], "kube-system");
    assert_eq!(binding["subjects"][0]["namespace"], "elsewhere");
}

fn a_namespace_that_looks_like_a_number_stays_a_string() {
    assert_eq!(
        Sandbox::built(&config_map("a", "{}"), "").render("-n 123")["ConfigMap/a"]["metadata"]["namespace"],
        "123"
    );
}

fn a_short_form_needs_more_than_its_names() {
    let manifests =
        std::fs::read_to_string(repository("tests/faults/named-like-its-namespace.yaml")).unwrap()
            + "  query: SELECT * FROM minio.minio\n  url: http://minio.minio:9000\n";
    for settings in ["", "release-names = true"] {
        let sandbox = Sandbox::with(&manifests, settings);
        sandbox.run("build").exits(0, &["`minio.minio` may mean the namespace"]);
        let rendered = sandbox.render("");
        assert_eq!(json!(rendered.0).to_string().matches("minio/minio").count(), 4);
        let data = &rendered.of_kind("ConfigMap")[0]["data"];
        assert_eq!(data["query"], "SELECT * FROM minio.minio");
        assert_contains(data["url"].as_str().unwrap(), &["minio.elsewhere:9000"]);
    }

    let sandbox = Sandbox::with(&manifests, "");
    assert_contains(
        &sandbox.run("explain").ok().stdout,
        &["ConfigMap/settings data.url: `minio` follows .Release.Namespace"],
    );
    let rewrites = &sandbox.run("explain --json").ok().json()["charts"][0]["rewrites"];
    assert_eq!(
        *rewrites,
        json!([{"object": "ConfigMap/settings", "field": "data.url", "text": "minio", "follows": [".Release.Namespace", "namespaceOverride"], "source": "in.yaml:23"}])
    );
}
