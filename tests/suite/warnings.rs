//! What `build` says about the manifests themselves, each beside its harmless twin.

use crate::support::{
    Run, Sandbox, assert_contains, case, config_map, deployment, fault, object, workload,
};

tests! {
    []: each_lint_warns_and_spares_its_twin, a_large_input_gives_a_short_list, under_github_actions_they_are_annotations;
}

fn names(manifests: &str, settings: &str) -> Vec<String> {
    let warnings =
        Sandbox::with(manifests, settings).run("build --json").ok().json()["warnings"].clone();
    warnings
        .as_array()
        .unwrap()
        .iter()
        .map(|warning| {
            format!(
                "{}: {}",
                warning["name"].as_str().unwrap(),
                warning["message"].as_str().unwrap()
            )
        })
        .collect()
}

fn each_lint_warns_and_spares_its_twin() {
    let rbac = |kind, rest: &str| object("rbac.authorization.k8s.io/v1", kind, "r", rest);
    let binding = rbac("ClusterRoleBinding", "roleRef: {kind: ClusterRole, name: cluster-admin}");
    let role = |verb| rbac("Role", &format!("rules: [{{resources: [pods], verbs: ['{verb}']}}]"));
    let pod =
        |rest: &str| workload("Deployment", "a", &format!("{{name: a, image: 'a:1', {rest}}}"));
    let hook = case("webhook-certificate-chain").replace("postcards", "depots");
    let crd = case("custom-resource-with-its-crd");
    let own_pod = case("webhook-skips-own-namespace").replace("{app: gate}", "{app: a}")
        + &deployment("a", "a:1");
    for (lint, detail, manifests, (from, to)) in [
        ("cluster-admin", "ClusterRoleBinding/r", binding.clone(), ("cluster-admin", "view")),
        ("wildcard-rbac", "Role/r", role("*"), ("'*'", "get")),
        (
            "escalating-rbac",
            "(escalate)",
            role("escalate"),
            ("resources:", "resourceNames: [one], resources:"),
        ),
        (
            "default-account",
            "ClusterRoleBinding/demo-role",
            fault("default-account"),
            ("name: default", "name: other"),
        ),
        ("floating-image", "team/a:latest", deployment("a", "team/a:latest"), ("latest", "v1")),
        ("floating-image", "host:5000/a", deployment("a", "host:5000/a"), ("/a'", "/a:1'")),
        (
            "placeholder-image",
            "controller:latest",
            deployment("a", "controller:latest"),
            ("controller:latest", "team/controller:v1"),
        ),
        ("placeholder-image", "ko://x/y", deployment("a", "ko://x/y"), ("ko://x/y", "x/y:1")),
        (
            "unresolved-variable",
            "SERVICE_NAME.SERVICE_NAMESPACE",
            config_map("c", "{host: SERVICE_NAME.SERVICE_NAMESPACE.svc}"),
            ("SERVICE_NAME.", "a."),
        ),
        (
            "unresolved-variable",
            "$(ZONE)",
            pod("args: ['$(ZONE)', '$$(KEPT)', '$(pwd)'], env: [{name: OTHER}]"),
            ("OTHER", "ZONE"),
        ),
        (
            "removed-api",
            "policy/v1beta1 PodDisruptionBudget (removed in 1.25)",
            object("policy/v1beta1", "PodDisruptionBudget", "p", ""),
            ("v1beta1", "v1"),
        ),
        (
            "missing-reference",
            "ServiceAccount/gone",
            pod("").replace("containers:", "serviceAccountName: gone, containers:"),
            ("gone", "default"),
        ),
        (
            "missing-reference",
            "ClusterRole/gone",
            binding.replace("cluster-admin", "gone"),
            ("gone", "'system:auth-delegator'"),
        ),
        (
            "missing-reference",
            "Service/demo-gate",
            hook.replacen("name: demo-gate", "name: other", 1),
            ("name: other", "name: demo-gate"),
        ),
        (
            "invalid-object",
            "app is a number",
            pod("").replace("{labels: {app: a}}", "{labels: {app: 1.0}}"),
            ("1.0", "'1.0'"),
        ),
        (
            "webhook-without-crd",
            "other.example.com",
            format!("{hook}---\n{crd}").replace("[mail.example.com]", "[other.example.com]"),
            ("[other.", "[mail."),
        ),
        (
            "webhook-blocks-install",
            "Deployment/a",
            own_pod.replace("kube-system, demo-system", "kube-system, other"),
            (", other", ", demo-system"),
        ),
    ] {
        let has = |warnings: Vec<String>, detail: &str| {
            warnings.iter().any(|warning| warning.starts_with(lint) && warning.contains(detail))
        };
        assert!(has(names(&manifests, ""), detail), "{lint} {detail}: {:?}", names(&manifests, ""));
        assert!(!has(names(&manifests.replace(from, to), ""), ""), "the twin of {lint} {detail}");
        assert!(!has(names(&manifests, &format!("allow = ['{lint}']")), ""), "{lint}, allowed");
    }
}

fn a_large_input_gives_a_short_list() {
    let warnings = names(
        &(0..50).map(|n| deployment(&format!("w{n}"), &format!("image{n}"))).collect::<String>(),
        "app-version = '1'",
    );
    assert!(warnings.len() == 1 && warnings[0].ends_with("and 42 more"), "{warnings:?}");
}

fn under_github_actions_they_are_annotations() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a,b.yaml",
        deployment("a", "ko://100%").replace("'ko://100%'", "\"ko://100%\\n::error::x\""),
    );
    let run = Run::of(
        sandbox
            .kustochart("build -f a,b.yaml --name a --version 1.0.0 --app-version 1")
            .env("GITHUB_ACTIONS", "true"),
    )
    .ok();
    assert_contains(
        &run.stderr,
        &[
            "::warning file=a%2Cb.yaml,line=2,title=placeholder-image::",
            "ko://100%25%0A::error::x%0Areplace them",
        ],
    );
    assert_eq!(run.stderr.lines().count(), 1);
}
