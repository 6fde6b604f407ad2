use super::*;
use crate::kube::{self, Scopes};

/// The kinds that the `spec` of a custom resource refers to, beside objects that are all named `app`.
fn kinds_meant_by(spec: &str) -> Vec<String> {
    let namesakes = ["Service", "ServiceAccount", "Secret", "ConfigMap"]
        .map(|kind| format!("{{apiVersion: v1, kind: {kind}, metadata: {{name: app}}}}\n---\n"));
    let thing = format!(
        "apiVersion: example.com/v1\nkind: Thing\nmetadata: {{name: thing}}\nspec:\n  {spec}"
    );
    let manifests = Manifests::new(
        kube::parse(&(namesakes.concat() + &thing)),
        Some("demo".into()),
        Scopes::default(),
    )
    .unwrap();
    let references = References::find(&manifests);
    let meant =
        manifests.objects.iter().filter(|object| !references.to(&Target::of(object)).is_empty());
    meant.map(|object| object.id.kind.clone()).collect()
}

#[test]
fn the_field_or_the_text_tells_the_kind() {
    for (spec, kind) in [
        ("serviceAccountName: app", "ServiceAccount"),
        ("subjects: [{kind: ServiceAccount, name: app, namespace: demo}]", "ServiceAccount"),
        ("subjects: [{kind: User, name: 'system:serviceaccount:demo:app'}]", "ServiceAccount"),
        ("principals: [cluster.local/ns/demo/sa/app]", "ServiceAccount"),
        ("env: [{name: WORKER_SERVICE_ACCOUNT, value: app}]", "ServiceAccount"),
        ("subjects: [{serviceAccount: {name: app, namespace: demo}}]", "ServiceAccount"),
        ("script: exec run --service-account app --verbose", "ServiceAccount"),
        ("volumes: [{name: app, secret: {secretName: app}}]", "Secret"),
        ("imagePullSecrets: [{name: app}]", "Secret"),
        ("rules: [{resources: [secrets], resourceNames: [app]}]", "Secret"),
        ("args: [--tls-secret, demo/app]", "Secret"),
        ("args: ['--configmap=$(POD_NAMESPACE)/app']", "ConfigMap"),
        ("envFrom: [{configMapRef: {name: app}}]", "ConfigMap"),
        ("url: https://app.demo.svc:443/x", "Service"),
        ("url: http://app/x", "Service"),
        ("args: ['--upstream=app:8080']", "Service"),
    ] {
        assert_eq!(kinds_meant_by(spec), [kind], "{spec}");
    }
}

#[test]
fn other_uses_of_a_name_are_no_references() {
    for spec in [
        "containers: [{name: app, image: 'app:10'}]",
        "labels: {service: app}",
        "subjects: [{kind: ServiceAccount, name: app, namespace: other}]",
        "args: [--config=/etc/app, --log=app.txt, --mode=app, 'https://app.example.com']",
        "url: app.other.svc",
        "query: SELECT * FROM app.demo",
        "repository: demo/app",
    ] {
        assert_eq!(kinds_meant_by(spec), [""; 0], "{spec}");
    }
}
