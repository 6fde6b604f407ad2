//! The recipes of docs/recipes.md, as they are written there, on the projects that they name.

use std::fs;

use serde_json::json;

use crate::support::{Helm, Sandbox, corpus, repository};

tests! {
    [Helm]: release_names, parts_of_strings_and_lists, conditions, a_field_of_a_file;
    [Helm, Corpus]: fission_in_two_flavours, a_kubeflow_stack;
    [Helm, Corpus, Kustomize]: the_flink_operator_keeps_its_keys, features_in_kustomize;
}

fn recipe(heading: &str) -> String {
    let page = fs::read_to_string(repository("docs/recipes.md")).unwrap();
    let (_, section) = page.split_once(&format!("## {heading}\n")).unwrap();
    section.split("```toml\n").nth(1).unwrap().split("```").next().unwrap().to_owned()
}

/// A recipe without the lines that say where its chart is from.
pub fn rules_of(heading: &str) -> String {
    recipe(heading).split_once("\n\n").unwrap().1.to_owned()
}

fn follow_recipe(sandbox: &Sandbox, heading: &str) {
    sandbox.write("release.toml", recipe(heading));
    sandbox.run("build").ok();
}

fn with_real(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    let read = |name: &&str| {
        fs::read_to_string(corpus().unwrap().join(format!("real/{name}.yaml"))).unwrap()
    };
    names.iter().for_each(|name| sandbox.write(&format!("{name}.yaml"), read(name)));
    sandbox.write("in.yaml", names.iter().map(read).collect::<Vec<_>>().join("\n---\n"));
    sandbox
}

fn release_names() {
    let sandbox = Sandbox::example();
    follow_recipe(&sandbox, "Two releases in one cluster");
    assert!(
        Helm::V4
            .render(&sandbox, "dist/parcel", "")
            .names()
            .contains(&"Deployment/test-parcel-controller-manager")
    );
}

fn the_flink_operator_keeps_its_keys() {
    let sandbox = Sandbox::new();
    sandbox.copy(&corpus().unwrap().join("trees/flink-operator"), ".");
    follow_recipe(&sandbox, "Keep the keys of an existing chart");
    let crds = sandbox.files("config/crd/bases").into_values().collect::<Vec<_>>().join("\n---\n");
    sandbox.write("in.yaml", sandbox.tool("kustomize", "build config/default") + "---\n" + &crds);
    for helm in Helm::BOTH {
        helm.assert_renders_back(
            &sandbox,
            "in.yaml",
            "dist/flink-operator",
            "flink-operator-system",
        );
        let values = "operatorImage.name=example.com/flink:v9,replicas=2,watchNamespace=jobs,rbac.create=false,flinkOperatorNamespace.name=ops";
        let rendered = helm.render(&sandbox, "dist/flink-operator", &format!("--set {values}"));
        let (deployment, operator) = (
            &rendered["Deployment/flink-operator-controller-manager"],
            rendered.container("flink-operator"),
        );
        assert_eq!(
            json!([
                deployment["metadata"]["namespace"],
                deployment["spec"]["replicas"],
                operator["image"]
            ]),
            json!(["ops", 2, "example.com/flink:v9"])
        );
        assert!(operator["args"].as_array().unwrap().contains(&json!("--watch-namespace=jobs")));
        assert!(
            rendered.names().contains(&"Namespace/ops")
                && !rendered.names().iter().any(|name| name.contains("Role"))
        );
        assert!(!json!(rendered.0).to_string().contains("flink-operator-system"));
        let uncreated = helm.render(
            &sandbox,
            "dist/flink-operator",
            &format!("--set {values},flinkOperatorNamespace.create=false"),
        );
        assert!(!uncreated.names().contains(&"Namespace/ops"));
    }
}

fn fission_in_two_flavours() {
    let sandbox = with_real(&["fission"]);
    follow_recipe(&sandbox, "Two flavours from one source");
    Helm::V4.assert_renders_back(&sandbox, "in.yaml", "dist/fission-all", "fission");
    for (chart, has_triggers) in [("dist/fission-core", false), ("dist/fission-all", true)] {
        let rendered = Helm::V4.render(&sandbox, chart, "--set functionNamespace=fn,builderNamespace=bd,images.fetcher.tag=v9,images.fetcher.pullPolicy=Never");
        assert_eq!(rendered.names().contains(&"Deployment/mqtrigger-keda"), has_triggers);
        let variable = |container: &str, name: &str| {
            rendered.container(container)["env"]
                .as_array()
                .unwrap()
                .iter()
                .find(|variable| variable["name"] == name)
                .unwrap()["value"]
                .clone()
        };
        assert_eq!(
            [
                &rendered.container("executor")["args"][3],
                &rendered.container("buildermgr")["args"][4]
            ],
            ["fn", "bd"]
        );
        assert_eq!(variable("controller", "FISSION_FUNCTION_NAMESPACE"), "fn");
        for container in ["executor", "buildermgr"] {
            assert_eq!(
                [
                    variable(container, "FETCHER_IMAGE"),
                    variable(container, "FETCHER_IMAGE_PULL_POLICY")
                ],
                ["fission/fetcher:v9", "Never"]
            );
        }
        assert_eq!(
            rendered["ServiceAccount/fission-builder"]["metadata"]["namespace"],
            rendered["Namespace/bd"]["metadata"]["name"]
        );
    }
}

fn a_kubeflow_stack() {
    let parts = [
        ("dashboard", "kubeflow-centraldashboard"),
        ("jupyterWebApp", "kubeflow-jupyter-web-app"),
        ("notebookController", "kubeflow-notebook-controller"),
    ];
    let sandbox = with_real(&parts.map(|(_, file)| file));
    follow_recipe(&sandbox, "A stack");
    Helm::V3.assert_renders_back(&sandbox, "in.yaml", "dist/kubeflow", "kubeflow");
    for (key, file) in parts {
        let switches = parts
            .map(|(other, _)| format!("components.{other}.enabled={}", other == key))
            .join(",");
        let rendered = Helm::V4.render(&sandbox, "dist/kubeflow", &format!("--set {switches}"));
        let written = crate::support::Objects::decode(&sandbox.read(&format!("{file}.yaml")));
        assert_eq!(
            rendered.names(),
            written
                .names()
                .into_iter()
                .filter(|name| !name.starts_with("Namespace/"))
                .collect::<Vec<_>>()
        );
    }
}

fn parts_of_strings_and_lists() {
    let sandbox = Sandbox::example();
    follow_recipe(&sandbox, "One port, and more labels");
    let rendered =
        Helm::V4.render(&sandbox, "dist/parcel", "--set metrics.port=9000,service.labels.team=a");
    let proxy = rendered.container("metrics-proxy");
    assert_eq!(
        json!([
            proxy["args"][0],
            proxy["ports"][0]["containerPort"],
            rendered["Service/parcel-metrics"]["metadata"]["labels"]["team"]
        ]),
        json!(["--listen=:9000", 9000, "a"])
    );
}

fn conditions() {
    let sandbox = Sandbox::example();
    follow_recipe(&sandbox, "What depends on several values");
    Helm::V4.drive(&sandbox, "verify").ok();
    let has_role = |flags| {
        Helm::V4
            .render(&sandbox, "dist/parcel", flags)
            .names()
            .contains(&"Role/parcel-leader-election")
    };
    assert_eq!(
        ["", "--set leaderElection=false", "--set controllerManager.enabled=false"].map(has_role),
        [true, false, false]
    );
}

fn a_field_of_a_file() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "manifests/config.yaml",
        crate::support::config_map(
            "demo-config",
            "{config.yaml: \"clientConnection:\\n  qps: 50 # each second\\n\"}",
        ),
    );
    follow_recipe(&sandbox, "A setting in a configuration file");
    assert_eq!(
        sandbox.render("--set clientConnection.qps=9")["ConfigMap/demo-config"]["data"]["config.yaml"],
        "clientConnection:\n  qps: 9 # each second\n"
    );
}

fn features_in_kustomize() {
    let sandbox = Sandbox::new();
    sandbox.copy(&corpus().unwrap().join("options/online-boutique"), ".");
    follow_recipe(&sandbox, "Features that are written in kustomize");
    let has =
        |flags, name| Helm::V4.render(&sandbox, "dist/boutique", flags).names().contains(&name);
    assert_eq!(
        ["", "--set database=spanner"].map(|flags| has(flags, "Deployment/redis-cart")),
        [true, false]
    );
    assert_eq!(
        ["", "--set networkPolicies.enabled=true"]
            .map(|flags| has(flags, "NetworkPolicy/deny-all")),
        [false, true]
    );
}
