//! The promise, on other projects' manifests and on our own hard cases.

use std::fs;
use std::path::Path;

use crate::support::server::Server;
use crate::support::{Helm, Need, Run, Sandbox, Test, corpus, repository};

/// The one whose workloads are spread over several namespaces.
const AMBIGUOUS: &str = "kubeflow-stack";

pub fn tests() -> Vec<Test> {
    let mut tests = Vec::new();
    let mut add = |name: String, needs: &[Need], body: Box<dyn FnOnce() + Send>| {
        tests.push(Test::new(module_path!(), &name, needs, body))
    };
    for entry in fs::read_dir(repository("tests/cases")).unwrap() {
        let path = entry.unwrap().path();
        let name = format!("case::{}", path.file_stem().unwrap().display());
        add(name, &[Need::Helm], Box::new(move || renders_back(&path, "demo", "demo-system")));
    }
    for (name, namespace) in real() {
        let title = format!("real::{name}");
        let body = move || {
            renders_back(&corpus().unwrap().join(format!("real/{name}.yaml")), &name, &namespace)
        };
        add(title, &[Need::Helm, Need::Corpus], Box::new(body));
    }
    add(
        "the_main_namespace_is_found".into(),
        &[Need::Corpus],
        Box::new(the_main_namespace_is_found),
    );
    add(
        "the_quick_start_ends_with_a_release".into(),
        &[Need::Helm, Need::Kustomize, Need::Corpus],
        Box::new(the_quick_start_ends_with_a_release),
    );
    for tree in ["flink-operator", "kubebuilder-v4"] {
        add(
            format!("tree::{tree}"),
            &[Need::Helm, Need::Kustomize, Need::Corpus],
            Box::new(move || tree_builds(tree)),
        );
    }
    tests
}

/// The name and main namespace of each file. Without the corpus, a stand-in to report as not run.
pub fn real() -> Vec<(String, String)> {
    let Some(corpus) = corpus() else { return vec![("all".into(), String::new())] };
    let table = fs::read_to_string(corpus.join("real/SOURCES.tsv")).unwrap();
    let rows = table.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>());
    rows.map(|columns| (columns[0].to_owned(), columns[6].to_owned())).collect()
}

fn renders_back(manifests: &Path, name: &str, namespace: &str) {
    let sandbox = Sandbox::new();
    let mut package = sandbox.kustochart(&format!(
        "package --name {name} --version 1.0.0 --source-namespace {namespace} -f"
    ));
    let has_secrets = fs::read_to_string(manifests).unwrap().contains("\nkind: Secret\n");
    let approval = has_secrets.then_some("--public-secret=Secret/*");
    Run::of(package.arg(manifests).args(approval)).ok();
    let archive = format!("dist/{name}-1.0.0.tgz");
    for helm in Helm::BOTH {
        helm.assert_renders_back(&sandbox, manifests.to_str().unwrap(), &archive, namespace);
        let lint = helm.run(&sandbox, &format!("lint --strict --with-subcharts {archive}"));
        let findings = lint
            .stdout
            .lines()
            .filter(|line| line.starts_with("[WARNING]") || line.starts_with("[ERROR]"));
        let (of_the_input, ours): (Vec<_>, Vec<_>) =
            findings.partition(|line| line.contains("is deprecated in"));
        assert_eq!(ours, [""; 0]);
        assert!(lint.code == 0 || !of_the_input.is_empty(), "{lint:?}");
    }
    let mut verify = sandbox.kustochart(&format!(
        "verify {archive} --name {name} --version 1.0.0 --source-namespace {namespace} --helm"
    ));
    Run::of(verify.arg(Helm::V4.program()).arg("-f").arg(manifests)).ok();
}

fn the_main_namespace_is_found() {
    for (name, namespace) in real() {
        let sandbox = Sandbox::new();
        fs::copy(corpus().unwrap().join(format!("real/{name}.yaml")), sandbox.path("in.yaml"))
            .unwrap();
        if name == AMBIGUOUS {
            sandbox
                .run("build -f in.yaml --name a --version 1.0.0")
                .exits(2, &["kubeflow (83 objects)", "istio-system", "--source-namespace"]);
        } else {
            let written = sandbox.run("init -f in.yaml --json").ok().json();
            assert_eq!(written["namespace"], namespace.as_str(), "{name}");
            assert!(!sandbox.read("release.toml").contains("could also be"), "{name}");
        }
    }
}

fn tree_builds(tree: &str) {
    let sandbox = Sandbox::new();
    sandbox.copy(&corpus().unwrap().join("trees").join(tree), ".");
    let before = sandbox.files("config");
    sandbox.run("build -f config/default --name demo --version 1.0.0").ok();
    assert_eq!(sandbox.files("config"), before);

    sandbox.write("in.yaml", sandbox.tool("kustomize", "build config/default"));
    let namespace =
        sandbox.run("init --json").ok().json()["namespace"].as_str().unwrap().to_owned();
    Helm::V4.assert_renders_back(&sandbox, "in.yaml", "dist/demo", &namespace);
}

fn the_quick_start_ends_with_a_release() {
    let sandbox = Sandbox::new();
    sandbox.copy(&corpus().unwrap().join("trees/kubebuilder-v4"), ".");
    sandbox.write(".home/.keep", "");
    let readme = fs::read_to_string(repository("README.md")).unwrap();
    let block = readme.split("```").find(|block| block.starts_with("sh\nkustochart init")).unwrap();
    for line in block.lines().filter_map(|line| line.strip_prefix("kustochart ")) {
        Helm::V4.drive(&sandbox, &line.split('#').next().unwrap().replace('\'', "")).ok();
    }
    let site = Server::of_folder(sandbox.path("public"));
    Helm::V4.run(&sandbox, &format!("repo add mine {}", site.url)).ok();
    let found = Helm::V4.run(&sandbox, "search repo mine -o json").ok().json();
    let render = Helm::V4.render(&sandbox, found[0]["name"].as_str().unwrap(), "");
    assert_eq!(render.container("manager")["image"], "registry.example.com/my-operator:v0.1.0");
}
