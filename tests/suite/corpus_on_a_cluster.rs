//! Other projects' manifests as releases on a real API server, in another namespace.

use std::collections::BTreeSet;
use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::cluster::get;
use crate::support::{Helm, Need, Objects, Sandbox, Test, corpus};

/// Between them: a CRD beside its instance, a conversion webhook, and a release near the limit.
const IN_EVERY_RUN: [&str; 3] = ["cluster-api", "ingress-nginx", "rook-ceph"];
const USE_REMOVED_APIS: [&str; 3] =
    ["flink-operator", "knative-serving", "kubeflow-metacontroller"];
/// These have the CRDs of cert-manager, Istio and the Prometheus Operator, which others need.
const PROVIDERS: [&str; 2] = ["kubeflow-stack", "kube-prometheus"];

pub fn tests() -> Vec<Test> {
    let wants_all = std::env::var_os("KUSTOCHART_INSTALL_ALL").is_some();
    let is_wanted = |name: &str| {
        corpus().is_none()
            || IN_EVERY_RUN.contains(&name)
            || wants_all && !USE_REMOVED_APIS.contains(&name)
    };
    let mut tests = Vec::new();
    for (name, namespace) in crate::corpus::real().into_iter().filter(|(name, _)| is_wanted(name)) {
        for helm in Helm::BOTH {
            let (title, name, namespace) =
                (format!("{name}::{helm:?}"), name.clone(), namespace.clone());
            tests.push(Test::new(
                module_path!(),
                &title,
                &[Need::Helm, Need::Cluster, Need::Corpus],
                move || installs(helm, &name, &namespace),
            ));
        }
    }
    tests
}

pub fn read(name: &str) -> String {
    fs::read_to_string(corpus().unwrap().join(format!("real/{name}.yaml"))).unwrap()
}

/// Adds the CRDs and namespaces that the manifests use, and do not bring.
pub fn prepare(sandbox: &Sandbox, manifests: &str) {
    let objects = Objects::decode(manifests);
    let is_used = |crd: &serde_json::Value| {
        let is_instance = |object: &serde_json::Value| {
            object["kind"] == crd["spec"]["names"]["kind"]
                && object["apiVersion"]
                    .as_str()
                    .unwrap()
                    .starts_with(crd["spec"]["group"].as_str().unwrap())
        };
        objects.0.values().any(is_instance)
    };
    // The providers are megabytes long, so only the CRDs of groups that are in use are decoded.
    let groups = objects.0.values().filter_map(|it| it["apiVersion"].as_str()?.split_once('/'));
    let lines: BTreeSet<String> =
        groups.map(|(group, _)| format!("\n  group: {group}\n")).collect();
    let providers = PROVIDERS.map(read);
    let documents = providers.iter().flat_map(|provider| provider.split("\n---\n"));
    let candidates: Vec<&str> =
        documents.filter(|document| lines.iter().any(|line| document.contains(line))).collect();
    let provided = Objects::decode(&candidates.join("\n---\n")).0.into_iter();
    let mut needed: Vec<_> = provided
        .filter(|(name, crd)| {
            name.starts_with("CustomResourceDefinition/")
                && !objects.0.contains_key(name)
                && is_used(crd)
        })
        .map(|(_, crd)| crd)
        .collect();
    needed.push(serde_json::json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "elsewhere"}}));
    sandbox.write(
        "needed.json",
        serde_json::json!({"apiVersion": "v1", "kind": "List", "items": needed}).to_string(),
    );
    sandbox.tool("kubectl", "apply --server-side -f needed.json");
    if needed.len() > 1 {
        sandbox.tool("kubectl", "wait --for condition=Established crd --all");
    }
}

fn installs(helm: Helm, name: &str, namespace: &str) {
    let sandbox = Sandbox::with(&read(name), &format!("namespace = '{namespace}'"));
    prepare(&sandbox, &sandbox.read("in.yaml"));
    let install = |flags: &str| {
        helm.drive(&sandbox, &format!("install --json -n elsewhere {flags}")).ok().json()["reason"]
            .clone()
    };
    assert_eq!(install(""), "InstallSucceeded");

    let stored =
        get(&sandbox, "-n elsewhere secret sh.helm.release.v1.demo.v1")["data"]["release"].clone();
    let real = BASE64_STANDARD.decode(stored.as_str().unwrap()).unwrap().len() as f64;
    let estimate =
        sandbox.run("explain --json").ok().json()["charts"][0]["releaseBytes"].as_f64().unwrap();
    println!("The estimate is off by {:+.1}%", (estimate / real - 1.0) * 100.0);
    assert!((estimate / real - 1.0).abs() <= 0.1, "estimated {estimate}, stored {real}");

    assert_eq!(install("--version 1.0.1"), "UpgradeSucceeded");
    if std::env::var_os("KUSTOCHART_INSTALL_ALL").is_some() {
        helm.drive(&sandbox, "rehearse").ok();
    }
    helm.run(&sandbox, "uninstall demo -n elsewhere").ok();
    assert_eq!(
        sandbox
            .tool("kubectl", "get deployments,clusterroles -A -l helm.sh/chart=demo-1.0.1 -o name"),
        ""
    );
}
