//! `[[chart.option]]`, and the project on which it is tried.

mod commands;
mod corpus;
mod refusals;
mod renders;
mod values;

use serde_json::json;

use crate::support::{Helm, Sandbox, Test};

pub fn tests() -> Vec<Test> {
    [commands::tests, corpus::tests, refusals::tests, renders::tests, values::tests]
        .iter()
        .flat_map(|tests| tests())
        .collect()
}

const MANAGER: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: manager}
spec:
  replicas: 1
  selector: {matchLabels: {app: manager}}
  template:
    metadata: {labels: {app: manager}}
    spec:
      serviceAccountName: robot
      containers:
      - name: app
        image: registry.example.com/app:v1
        args: [--quiet, --level=1]
        env: [{name: A, value: a}, {name: B, value: b}, {name: C, value: c}]
        resources: {requests: {cpu: 10m, memory: 1Mi}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: manager}, ports: [{port: 80}]}}
";

fn pod_patch(spec: &str) -> String {
    format!(
        "patches: [{{patch: '{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: manager}}, spec: {{template: {{spec: {spec}}}}}}}'}}]"
    )
}

fn json_patch(operations: &str) -> String {
    let operations = operations
        .replace('~', "/spec/template/spec/containers/0")
        .replace("{op", "\n- {op")
        .replace(", \n", "\n");
    format!(
        "patches: [{{target: {{kind: Deployment, name: manager}}, patch: {}}}]",
        json!(operations)
    )
}

fn component(name: &str) -> String {
    match name {
        "ha" => json_patch("{op: replace, path: /spec/replicas, value: 3}, {op: add, path: ~/args/-, value: --namespace=demo-system}, {op: replace, path: ~/resources/requests/cpu, value: 1}"),
        "debug" => json_patch("{op: replace, path: ~/args/1, value: --level=9}, {op: add, path: ~/args/-, value: --debug}, {op: add, path: ~/env/-, value: {name: DEBUG, value: \"1\"}}"),
        "moved" => pod_patch("{containers: [{name: app, env: [{name: C, value: new}, {name: D, value: d}, {name: A, $patch: delete}]}]}"),
        "sidecar" => pod_patch("{volumes: [{name: tmp, emptyDir: {}}], containers: [{name: proxy, image: \"registry.example.com/proxy:v2\"}]}"),
        "labelled" => "labels: [{pairs: {tier: gold}, includeSelectors: true}]".into(),
        "renamed" => "namePrefix: x-\nnameSuffix: -y".into(),
        "beside" => component("sidecar").replace("name: manager", "name: any").replace("[{patch", "[{target: {kind: Deployment}, patch"),
        "tcp" => json_patch("{op: replace, path: ~/livenessProbe, value: {tcpSocket: {port: 2}}}"),
        "worker" => "resources: [worker.yaml]".into(),
        "private" | "headless" => "patches: [{patch: '{apiVersion: v1, kind: Service, metadata: {name: web}, $patch: delete}'}]".into(),
        "tuned" => "configMapGenerator: [{name: settings, behavior: merge, literals: [speed=high]}]".into(),
        other => panic!("{other}"),
    }
}

fn write_component(sandbox: &Sandbox, name: &str, body: &str) {
    sandbox.write(
        &format!("parts/{name}/kustomization.yaml"),
        format!("apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n{body}\n"),
    );
}

/// A kustomization with a prefix and a namespace, and each of some components as a switch.
pub fn project(components: &[&str], settings: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("base/own/manager.yaml", MANAGER);
    sandbox.write(
        "base/kustomization.yaml",
        "namePrefix: demo-\nnamespace: demo-system\nresources: [own/manager.yaml]\n",
    );
    sandbox.write(
        "parts/worker/worker.yaml",
        MANAGER
            .split("---")
            .next()
            .unwrap()
            .replace("manager", "worker")
            .replace("app:v1", "worker:v3"),
    );
    sandbox.write(
        "release.toml",
        format!("[[chart]]\nname = 'demo'\nversion = '1.0.0'\nmanifests = ['base']\n{settings}\n"),
    );
    for name in components {
        write_component(&sandbox, name, &component(name));
        sandbox.append(
            "release.toml",
            &format!("[[chart.option]]\nvalue = '{name}.on'\nadd = ['parts/{name}']\n"),
        );
    }
    sandbox
}

#[track_caller]
fn assert_like_kustomize(sandbox: &Sandbox, helm: Helm, folder: &str, on: &[&str], flags: &str) {
    let file = format!("{folder}/kustomization.yaml");
    let written = sandbox.read(&file);
    sandbox.append(
        &file,
        &format!(
            "components: {:?}\n",
            on.iter().map(|name| format!("../parts/{name}")).collect::<Vec<_>>()
        ),
    );
    sandbox.write("in.yaml", sandbox.tool("kustomize", &format!("build {folder}")));
    sandbox.write(&file, written);
    let switches: String = on.iter().map(|name| format!(" --set {name}.on=true")).collect();
    helm.assert_renders_back_with(
        sandbox,
        "in.yaml",
        "dist/demo",
        "demo-system",
        &(flags.to_owned() + &switches),
    );
}

#[track_caller]
fn assert_every_set_like_kustomize(sandbox: &Sandbox, all: &[&str]) {
    for set in 0..1usize << all.len() {
        let on: Vec<&str> =
            (0..all.len()).filter(|at| set >> at & 1 == 1).map(|at| all[at]).collect();
        assert_like_kustomize(sandbox, Helm::BOTH[on.len() % 2], "base", &on, "");
    }
}
