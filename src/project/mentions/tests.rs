use super::*;
use crate::kube::{self, Scopes};

/// What becomes of each mention in the `spec` of a custom resource, beside a Service `gate`,
/// an account `robot` and a Secret `tls`: "follows", or the form of a doubt.
fn mentions_in(namespace: &str, spec: &str) -> Vec<String> {
    let objects = kube::parse(&format!(
        "{{apiVersion: v1, kind: Service, metadata: {{name: gate}}}}\n---\n\
         {{apiVersion: v1, kind: ServiceAccount, metadata: {{name: robot}}}}\n---\n\
         {{apiVersion: v1, kind: Secret, metadata: {{name: tls}}}}\n---\n\
         apiVersion: example.com/v1\nkind: Thing\nmetadata: {{name: thing}}\nspec:\n  {spec}"
    ));
    let manifests = Manifests::new(objects, Some(namespace.into()), Scopes::default()).unwrap();
    find(&manifests, namespace)
        .into_iter()
        .filter(|mention| mention.verdict != Verdict::Stays)
        .map(|mention| if mention.follows() { "follows".into() } else { mention.form.unwrap() })
        .collect()
}

#[test]
fn sure_references_follow() {
    for spec in [
        "url: http://gate.keda:8080/x",
        "host: pod-0.gate.keda.svc.cluster.local",
        "args: [--upstream=gate.keda]",
        "dnsNames: [gate.keda]",
        "note: call gate.keda:8080 now",
        "config: \"db:\\n  host: gate.keda\\n\"",
        "dsn: postgres://me:pw@gate.keda/db",
        "config: \"tlsSecret: keda/tls\\n\"",
        "args: [--cert=keda/tls]",
        "user: 'name != \"system:serviceaccount:keda:other\"'",
        "group2: system:serviceaccounts:keda",
        "principals: [cluster.local/ns/keda/sa/robot]",
        "args: [--watch-namespace=keda]",
        "args: ['--namespaces=a,keda,b']",
        "args: [--leader-election-namespace, keda]",
        "script: run --namespace keda now",
        "script: POD_NAMESPACE=\"keda\"",
        "env: [{name: WATCH_NAMESPACES, value: 'a, keda'}]",
        "targetNamespace: keda",
        "ref: {name: gate, namespace: keda}",
        "namespaceSelector: {matchNames: [keda]}",
        "namespaceSelector: {matchLabels: {name: keda}}",
        "selector: {matchExpressions: [{key: kubernetes.io/metadata.name, values: [keda]}]}",
        "rules: [{resources: [namespaces], resourceNames: [keda]}]",
        "annotations: {cert-manager.io/inject-ca-from: keda/elsewhere}",
        "config: \"rootNamespace: keda\\nother: 1\"",
        r#"config: "{\n  \"namespace\": \"keda\",\n}""#,
        "expression: request.namespace != 'keda'",
        "expression: \"'keda' == object.metadata.namespace\"",
        "expression: \"!(request.namespace in ['kube-system', 'keda'])\"",
        "expression: namespaceObject.metadata.name == \"keda\"",
        "url: /api/v1/namespaces/keda/services/gate/proxy",
        "hosts: [keda/*]",
    ] {
        assert_eq!(mentions_in("keda", spec), ["follows"], "{spec}");
    }
}

#[test]
fn other_uses_of_the_word_stay() {
    for spec in [
        "image: keda/gate",
        "server: {repository: keda/gate}",
        "GITHUB_REPO: keda/gate",
        "config: \"image:\\n  repository: keda/gate\\n\"",
        "env: [{name: FETCHER_IMAGE, value: keda/gate}]",
        "args: [--helper-image=keda/gate, 'keda/gate:v1.2']",
        "apiGroups: [keda, keda.sh]",
        "args: [--dir=/var/keda/tls, --old=gate.old-keda.svc, 'https://www.keda.sh/docs']",
        "command: [keda]",
        "labels: {app: keda}",
        "selector: {matchExpressions: [{key: app, values: [keda]}]}",
        "containers: [{name: keda}]",
        "secretName: keda",
        "rules: [{resources: [secrets], resourceNames: [keda]}]",
        "note: keda scales things",
        "config: \"a: 1\\n  #   namespace: keda\"",
        "description: runs in the namespace keda",
        "audience: gate.keda.example.com",
        "openAPIV3Schema: {default: gate.keda.svc}",
    ] {
        assert_eq!(mentions_in("keda", spec), [""; 0], "{spec}");
    }
}

#[test]
fn doubtful_mentions_get_a_form() {
    for (spec, form) in [
        ("expr: up{job=\"x\",namespace=\"keda\"} > 0", "namespace=\"keda\""),
        (r#"json: '{"expr": "up{namespace=\"keda\"}"}'"#, "namespace=\"keda\""),
        ("config: \"kind: Namespace\\nnamespaces: [keda, other]\"", "namespaces: [keda"),
        ("url: http://unknown.keda.svc:80", "unknown.keda.svc"),
        ("gateway: keda/unknown", "keda/unknown"),
        ("query: SELECT * FROM gate.keda WHERE a", "gate.keda"),
        ("note: see gate.keda.", "gate.keda"),
        ("project: keda/gate", "keda/gate"),
        ("config: \"a: 1\\nproject: keda/gate\"", "keda/gate"),
        ("url: /api/v1/namespaces/keda/pods", "api/v1/namespaces/keda/pods"),
        ("script: kubectl get pods -n keda", "-n keda"),
        ("env: [{name: TENANT, value: keda}]", "TENANT: keda"),
        ("labels: {namespace: keda}", "namespace: keda"),
    ] {
        assert_eq!(mentions_in("keda", spec), [form], "{spec}");
    }
    for (spec, expected) in [
        ("note: runs in demo-system today", &["in demo-system"][..]),
        ("config: \"a: 1\\nleaderElectionID: demo-system\"", &[]),
        ("expr: up{job=\"demo-system\"}", &[]),
        ("config: \"kind: Namespace\\nmetadata:\\n  name: demo-system\"", &["name: demo-system"]),
        ("expression: object.spec.team == 'demo-system'", &["object.spec.team == 'demo-system'"]),
    ] {
        assert_eq!(mentions_in("demo-system", spec), expected, "{spec}");
    }
}

#[test]
fn in_a_shared_namespace_only_our_own_objects_follow() {
    for (spec, expected) in [
        ("url: gate.default.svc", &["follows"][..]),
        ("user: system:serviceaccount:default:robot", &["follows"]),
        ("args: [--leader-election-namespace=default]", &["follows"]),
        ("url: kubernetes.default.svc", &[]),
        ("user: system:serviceaccount:default:other", &[]),
        ("profile: default", &[]),
        ("args: [--watch-namespace=default]", &["--watch-namespace=default"]),
        ("namespaceSelector: {matchNames: [default]}", &["matchNames: default"]),
    ] {
        assert_eq!(mentions_in("default", spec), expected, "{spec}");
    }
}

#[test]
fn a_workload_s_affinity_to_itself_follows_from_a_shared_namespace() {
    for (app, follows) in [("a", true), ("other", false)] {
        let term = format!(
            "{{namespaces: [kube-system], labelSelector: {{matchLabels: {{app: {app}}}}}}}"
        );
        let objects = kube::parse(&format!(
            "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: a}}, spec: {{template: {{metadata: {{labels: {{app: a}}}}, \
             spec: {{affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [{term}]}}}}}}}}}}}}"
        ));
        let manifests =
            Manifests::new(objects, Some("kube-system".into()), Scopes::default()).unwrap();
        assert_eq!(find(&manifests, "kube-system")[0].follows(), follows);
    }
}
