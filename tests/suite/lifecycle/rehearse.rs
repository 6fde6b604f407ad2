//! `rehearse` starts its own API server. These tests run beside another, for its network namespace.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;

use super::{input, versions, with_colour};
use crate::support::{
    Helm, Run, Sandbox, assert_contains, config_map, corpus, deployment, object, repository,
};

tests! {
    [Helm, Cluster]: the_example_passes_with_each_set_of_values, a_hand_written_chart_that_loses_things_fails, a_sample_has_to_survive,
        a_refused_pod_and_a_failed_upgrade_are_named, what_a_chart_asks_for_is_done, ordinary_changes_pass, a_default_for_a_filled_entry_fails, no_server_outlives_a_signal, the_api_server_calls_nobody;
    [Helm, Cluster, Corpus]: diff_calls_a_failing_upgrade_breaking;
    []: missing_servers_are_explained;
}

/// Each failure as `STEP: OBJECT: PROBLEM`.
fn failures(run: &Run) -> String {
    let steps = run.json()["charts"][0]["runs"][0]["steps"].as_array().unwrap().clone();
    let text = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    let of_step = |step: &Value| -> Vec<String> {
        let all = step["failures"].as_array().unwrap().iter();
        all.map(|failure| {
            format!(
                "{}: {}: {}\n",
                text(&step["name"]),
                text(&failure["object"]),
                text(&failure["problem"])
            )
        })
        .collect()
    };
    steps.iter().flat_map(of_step).collect()
}

fn the_example_passes_with_each_set_of_values() {
    let sandbox = Sandbox::example();
    sandbox.append("release.toml", "overlay = 'chart'\n[publish.directory]\npath = 'site'\n");
    sandbox.write(
        "chart/ci/lean-values.yaml",
        "{crds: {keep: false}, certificates: {mode: generated}}",
    );
    Helm::V4.drive(&sandbox, "release").ok();
    let run =
        Helm::V4.drive(&sandbox, "rehearse --version 0.2.0 --image example.com/operator:v2").ok();
    assert_contains(
        &run.stdout,
        &[
            "0.2.0, from 0.1.0",
            "with ci/lean-values.yaml",
            "restarts the pods of Deployment/parcel-controller-manager",
        ],
    );
    assert_contains(&run.stderr, &["with the default values: rollback"]);
    assert_eq!(sandbox.tool("kubectl", "get crds -o name"), "");
}

fn a_hand_written_chart_that_loses_things_fails() {
    let sandbox = Sandbox::new();
    let crd = input("rollback-crd");
    let secret = object("v1", "Secret", "keys", "data: {key: ''}");
    let manifests = format!(
        "{}{secret}---\n{}",
        input("rollback-autoscaled"),
        crd.rsplit("---\n").next().unwrap()
    );
    sandbox.write("chart/templates/all.yaml", manifests.replace(", namespace: demo-system", ""));
    sandbox.write("chart/Chart.yaml", "{apiVersion: v2, name: demo, version: 1.0.0}");
    sandbox.write("release.toml", "[[chart]]\noverlay = 'chart'");
    assert_eq!(
        failures(&Helm::V3.drive(&sandbox, "rehearse --json").exits(1, &["failed in"])),
        "upgrade: Secret/keys: what the operator has written to data.key is lost\n\
        upgrade: Deployment/demo-manager: the autoscaler's 4 replicas have become 1\n\
        uninstall: CustomResourceDefinition/widgets.demo.example.com: it is lost\n"
    );
}

fn a_sample_has_to_survive() {
    let plain = input("rollback-crd");
    let sandbox = versions(&[&with_colour(&plain), &plain]);
    sandbox.configure("samples = ['sample.yaml']");
    sandbox.write(
        "sample.yaml",
        object("demo.example.com/v1", "Widget", "mine", "spec: {size: 1, colour: red}"),
    );
    let run = Helm::V4
        .drive(&sandbox, "rehearse --json dist/demo-1.0.0.tgz --version 2.0.0")
        .exits(1, &[]);
    assert_contains(
        &failures(&run),
        &[
            "upgrade: Widget/mine: the sample comes back changed: spec.colour was \"red\", and is null",
        ],
    );

    let sample = sandbox.read("sample.yaml");
    sandbox.replace("sample.yaml", "size: 1", "size: large");
    let run = Helm::V4.drive(&sandbox, "rehearse --json dist/demo-1.0.0.tgz --version 2.0.0");
    assert_contains(
        &failures(&run.exits(1, &[])),
        &["is refused", "see whether the sample is right"],
    );
    sandbox.write("sample.yaml", sample);

    sandbox.write("old.yaml", plain.as_str());
    sandbox.write("in.yaml", with_colour(&plain));
    for helm in Helm::BOTH {
        let run = helm.drive(&sandbox, "rehearse old.yaml").ok();
        assert_eq!(
            run.stdout.contains("spec.colour was"),
            matches!(helm, Helm::V3),
            "{}",
            run.stdout
        );
    }
}

fn a_refused_pod_and_a_failed_upgrade_are_named() {
    let old = input("namespace-labels") + "          securityContext: {privileged: true}\n";
    let sandbox = versions(&[&old, &old.replace("app: demo", "app: other")]);
    assert_contains(
        &failures(&Helm::V3.drive(&sandbox, "rehearse --json dist/demo-1.0.0.tgz").exits(1, &[])),
        &[
            "install: Deployment/demo-manager: its pod would be refused",
            "violates PodSecurity",
            "upgrade: -: Helm fails",
            "demo-manager",
            "immutable",
        ],
    );
}

fn what_a_chart_asks_for_is_done() {
    let folder = repository("tests/released/0.4.0/running");
    let sandbox = Sandbox::with(
        &std::fs::read_to_string(folder.join("in.yaml")).unwrap().replace("v1.0.0", "v2.0.0"),
        "",
    );
    let run = Helm::V3
        .drive(&sandbox, &format!("rehearse --json {}", folder.join("demo-1.0.0.tgz").display()));
    assert_contains(&run.stdout, &["--reset-then-reuse-values"]);
    // What the old chart has stored cannot be helped, and the new one loses nothing.
    assert!(
        failures(&run).lines().all(|line| line.starts_with("rollback: ")),
        "{}",
        failures(&run)
    );
}

fn ordinary_changes_pass() {
    let service = object("v1", "Service", "gone", "spec: {ports: [{port: 80}]}");
    let target = "{apiVersion: apps/v1, kind: Deployment, name: a}";
    let scaler = object(
        "autoscaling/v2",
        "HorizontalPodAutoscaler",
        "a",
        &format!("spec: {{maxReplicas: 9, scaleTargetRef: {target}}}"),
    );
    let workload = deployment("a", "a:1").replacen("spec: {", "spec: {replicas: 2, ", 1);
    let sandbox = Sandbox::with(&(workload.clone() + &scaler), "");
    sandbox.write("old.yaml", workload + &service);
    let run = Helm::V4.drive(&sandbox, "rehearse old.yaml").ok();
    assert_contains(
        &run.stdout,
        &["took --force-conflicts", "keys that are gone", "ok     install again"],
    );
}

fn a_default_for_a_filled_entry_fails() {
    let claim = |size: &str| {
        let spec = format!(
            "spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: {size}}}}}}}"
        );
        object("v1", "PersistentVolumeClaim", "data", &spec)
    };
    let sandbox = Sandbox::with(&(config_map("state", "{a: x}") + &claim("2Gi")), "");
    sandbox.write("old.yaml", config_map("state", "{a: ''}") + &claim("1Gi"));
    let run = Helm::V3.drive(&sandbox, "rehearse --json old.yaml").exits(1, &[]);
    let found = failures(&run);
    // A claim may grow, but no rollback can shrink it.
    assert!(found.starts_with("upgrade: ConfigMap/state: what the operator has written to data.a is lost\nrollback: -: "), "{found}");
    assert_contains(&run.stdout, &["the steps after this one"]);
}

fn no_server_outlives_a_signal() {
    let sandbox = Sandbox::with(&input("reuse-values"), "");
    std::fs::create_dir_all(sandbox.path("tmp")).unwrap();
    let is_running = || {
        let lines = std::fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter_map(|entry| std::fs::read(entry.path().join("cmdline")).ok());
        lines.into_iter().any(|line| {
            String::from_utf8_lossy(&line).contains(sandbox.path("tmp").to_str().unwrap())
        })
    };
    for signal in ["TERM", "KILL"] {
        let mut command =
            sandbox.kustochart(&format!("rehearse --helm {}", Helm::V4.program().display()));
        let mut child =
            command.env("TMPDIR", sandbox.path("tmp")).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().ends_with(": upgrade")) && is_running());
        Run::of(sandbox.command("sh", "-c").arg(format!("kill -{signal} {}", child.id()))).ok();
        child.wait().unwrap();
        assert!(
            signal == "KILL"
                || !is_running() && sandbox.path("tmp").read_dir().unwrap().next().is_none()
        );
        super::eventually(|| !is_running());
    }
}

fn the_api_server_calls_nobody() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let webhook = format!(
        "{{conversionReviewVersions: [v1], clientConfig: {{url: 'https://{}/'}}}}",
        listener.local_addr().unwrap()
    );
    let version = |name: &str, is_stored: bool| {
        format!(
            "{{name: {name}, served: true, storage: {is_stored}, schema: {{openAPIV3Schema: {{type: object}}}}}}"
        )
    };
    let spec = format!(
        "spec: {{group: demo.example.com, scope: Namespaced, names: {{kind: Widget, plural: widgets}}, versions: [{}, {}], conversion: {{strategy: Webhook, webhook: {webhook}}}}}",
        version("v1", true),
        version("v2", false)
    );
    let crd = object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        "widgets.demo.example.com",
        &spec,
    );
    let sandbox =
        Sandbox::with(&crd.replace(", namespace: demo-system", ""), "samples = ['samples.yaml']");
    sandbox.write(
        "samples.yaml",
        ["v1", "v2"]
            .map(|version| object(&format!("demo.example.com/{version}"), "Widget", version, ""))
            .concat(),
    );
    let run = Helm::V4.drive(&sandbox, "rehearse").ok();
    assert_contains(
        &run.stdout,
        &["not tried: the sample Widget/demo-system/v2, which needs a conversion webhook"],
    );
    assert!(listener.accept().is_err());
}

fn diff_calls_a_failing_upgrade_breaking() {
    let pair = corpus().unwrap().join("pairs/metallb");
    let sandbox = Sandbox::with(
        &std::fs::read_to_string(pair.join("new.yaml")).unwrap(),
        "allow = ['secret-data']",
    );
    std::fs::copy(pair.join("old.yaml"), sandbox.path("old.yaml")).unwrap();
    Helm::V4.drive(&sandbox, "rehearse old.yaml").ok();

    sandbox.write(
        "in.yaml",
        sandbox.read("in.yaml").replace("component: speaker", "component: announcer"),
    );
    let run = Helm::V4.drive(&sandbox, "rehearse old.yaml --json").exits(1, &[]);
    assert_contains(&failures(&run), &["upgrade: ", "speaker", "immutable"]);
    assert_contains(
        &Helm::V4.drive(&sandbox, "diff old.yaml --json").stdout,
        &["immutable-field", "major"],
    );
}

fn missing_servers_are_explained() {
    let sandbox = Sandbox::with(&input("reuse-values"), "");
    sandbox
        .run_with_only(&[], "rehearse")
        .exits(3, &["etcd", "KUBEBUILDER_ASSETS", "setup-envtest"]);
    sandbox.run("rehearse -- --kube-context production").exits(2, &["sets no value"]);
}
