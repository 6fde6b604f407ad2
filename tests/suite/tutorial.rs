//! docs/tutorial.md, followed from top to bottom: its commands run, its edits apply, and what it shows is printed.

use std::fs;

use crate::support::{Helm, Run, Sandbox, assert_contains, repository};

tests! {
    [Helm, Kustomize, Git, Cluster]: the_tutorial_ends_with_a_rehearsed_release;
}

/// The example operator, laid out as kubebuilder leaves a project.
fn kubebuilder_project() -> Sandbox {
    let sandbox = Sandbox::new();
    let folders = [
        ("crd", "crds.yaml"),
        ("manager", "manager.yaml"),
        ("metrics", "metrics.yaml"),
        ("prometheus", "monitoring/service-monitor.yaml"),
        ("rbac", "rbac.yaml"),
        ("webhook", "webhooks.yaml"),
    ];
    let mut resources = "resources:\n".to_owned();
    for (folder, file) in folders {
        let text = fs::read_to_string(repository(&format!("manifests/{file}"))).unwrap();
        sandbox.write(&format!("config/{folder}/{folder}.yaml"), text);
        sandbox.write(
            &format!("config/{folder}/kustomization.yaml"),
            format!("resources: [{folder}.yaml]"),
        );
        let comment = if folder == "prometheus" { "#" } else { "" };
        resources += &format!("{comment}- ../{folder}\n");
    }
    sandbox.write("config/default/kustomization.yaml", resources);
    sandbox.replace(
        "config/manager/manager.yaml",
        "registry.example.com/parcel/operator:v0.1.0",
        "controller:latest",
    );
    sandbox.write(
        "config/samples/depot.yaml",
        "{apiVersion: parcel.example.com/v1, kind: Depot, metadata: {name: a}, spec: {lanes: 2}}",
    );
    sandbox.write("config/samples/kustomization.yaml", "resources: [depot.yaml]");
    sandbox.write("PROJECT", "projectName: parcel\n");
    sandbox.write(".gitignore", ".home\n");
    sandbox.write(".home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
    for step in ["init -q", "add .", "commit -q -m start"] {
        sandbox.git(step);
    }
    sandbox
}

/// Makes the edit of a block that starts with `--- FILE`.
fn apply(sandbox: &Sandbox, diff: &str) {
    let (file, lines) = diff.strip_prefix("--- ").unwrap().split_once('\n').unwrap();
    let without = |sign: char| -> String {
        let kept = lines.lines().filter(|line| !line.starts_with(sign));
        kept.map(|line| format!("{}\n", &line[1..])).collect()
    };
    assert_contains(&sandbox.read(file), &[&without('+')]);
    sandbox.replace(file, &without('+'), &without('-'));
}

fn the_tutorial_ends_with_a_rehearsed_release() {
    let sandbox = kubebuilder_project();
    let path = super::docs::path_with_our_programs(&sandbox);
    let page = fs::read_to_string(repository("docs/tutorial.md")).unwrap();
    let mut printed = String::new();
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", script) => {
                let mut bash = sandbox.command("bash", "-e -o pipefail -c");
                printed = Run::of(bash.arg(script).env("PATH", &path)).ok().stdout;
            }
            ("diff", diff) => apply(&sandbox, diff),
            // An excerpt, in which `…` stands for any text.
            ("text", shown) => {
                assert_contains(&printed, &shown.split(['\n', '…']).collect::<Vec<_>>())
            }
            (language, _) => panic!("no way to follow a block of {language}"),
        }
    }
    assert_contains(
        &sandbox.read("public/index.yaml"),
        &["my-operator-0.1.0.tgz", "my-operator-0.1.1.tgz"],
    );
    let values = Helm::V4.run(&sandbox, "show values public/my-operator-0.1.1.tgz").ok().stdout;
    assert_contains(&values, &["memory: 256Mi", "prometheus:"]);
    assert_eq!(sandbox.git("status --porcelain"), "");
}
