//! What installers do to the charts of real projects, with values alone, on a real API server.

use serde_json::{Value, json};

use crate::corpus_on_a_cluster::{prepare, read};
use crate::support::{Helm, Need, Objects, Sandbox, Test};

#[derive(Clone, Copy)]
struct Project {
    name: &'static str,
    /// The key of the workload that serves the webhooks.
    server: &'static str,
    /// The name of their port.
    port: &'static str,
    helm: Helm,
}

#[rustfmt::skip]
const PROJECTS: [Project; 5] = [
    Project { name: "cloudnative-pg", server: "controllerManager", port: "webhook-server", helm: Helm::V4 },
    Project { name: "gatekeeper", server: "controllerManager", port: "webhook-server", helm: Helm::V3 },
    Project { name: "ingress-nginx", server: "controller", port: "webhook", helm: Helm::V4 },
    Project { name: "keda", server: "admission", port: "http", helm: Helm::V3 },
    Project { name: "kubebuilder-v4-with-plugins", server: "controllerManager", port: "webhook-server", helm: Helm::V4 },
];

pub fn tests() -> Vec<Test> {
    let needs = [Need::Helm, Need::Cluster, Need::Corpus];
    let test = |project: Project| {
        Test::new(module_path!(), project.name, &needs, move || is_tailored(project))
    };
    PROJECTS.into_iter().map(test).collect()
}

fn is_tailored(Project { name, server, port, helm }: Project) {
    let sandbox = Sandbox::new();
    sandbox.write("in.yaml", read(name));
    // A workload's key is its name less the chart's.
    let chart = name.replace("cloudnative-pg", "cnpg").replace("kubebuilder", "project");
    sandbox.run(&format!("build -f in.yaml --name {chart} --version 1.0.0")).ok();
    prepare(&sandbox, &sandbox.read("in.yaml"));
    let notes = Helm::V4
        .run(&sandbox, &format!("install r dist/{chart} -n elsewhere --dry-run=client"))
        .ok();
    for line in notes.stdout.lines() {
        if let Some(labels) = line.trim().strip_prefix("kubectl label namespace ") {
            sandbox.tool("kubectl", &format!("label namespace {labels}"));
        }
    }
    let deploy = |values: &Value| {
        sandbox.write("given.json", values.to_string());
        helm.run(&sandbox, &format!("upgrade --install r dist/{chart} -n elsewhere -f given.json"))
            .ok();
        Objects::decode(&helm.run(&sandbox, "get manifest r -n elsewhere").ok().stdout)
    };
    let mut values = json!({
        "global": {"imageRegistry": "mirror.example.com", "env": {"HTTPS_PROXY": "http://proxy.example.com"}},

        "patches": {"Deployment/*": {"spec": {"minReadySeconds": 7}}},
        server: {
            "hostNetwork": true, "ports": {port: 10250}, "flags": {"added": "yes"},
            "autoscaling": {"enabled": true}, "networkPolicy": {"enabled": true},
        },
    });
    // kubebuilder's project has its rights in Roles already.
    if !name.starts_with("kubebuilder") {
        values["rbac"] = json!({"namespaced": true, "namespaces": ["elsewhere", "default"]});
    }
    let installed = deploy(&values);
    let deployments = installed.of_kind("Deployment");
    assert!(deployments.iter().all(|deployment| deployment["spec"]["minReadySeconds"] == 7));
    let mut pods = deployments.iter().map(|deployment| &deployment["spec"]["template"]["spec"]);
    let server = &pods.find(|pod| pod["hostNetwork"] == true).unwrap()["containers"][0];
    assert!(server["image"].as_str().unwrap().starts_with("mirror.example.com/"));
    assert!(server["args"].as_array().unwrap().contains(&json!("--added=yes")));
    assert!(server["ports"].as_array().unwrap().iter().any(|port| port["containerPort"] == 10250));
    for kind in ["HorizontalPodAutoscaler", "NetworkPolicy", "ValidatingWebhookConfiguration"] {
        assert!(!installed.of_kind(kind).is_empty(), "{kind}");
    }

    values["admissionWebhooks"] = json!({"enabled": false});
    deploy(&values);
    assert_eq!(
        sandbox.tool(
            "kubectl",
            "get validatingwebhookconfigurations,mutatingwebhookconfigurations -o name"
        ),
        ""
    );
}
