//! Each command of a chart's README and NOTES is run as it is written.

use serde_json::json;

use super::input;
use crate::cluster::{add_cert_manager_kinds, get};
use crate::support::{Helm, Run, Sandbox, assert_contains, fault};

tests! {
    [Helm, Cluster]: every_command_of_the_readme_works, the_commands_of_the_notes_work;
    []: the_readme_lists_a_namesake_that_an_option_adds;
}

fn run(sandbox: &Sandbox, helm: Helm, script: &str) -> Run {
    let script = format!(
        "set -e -o pipefail; helm() {{ {} \"$@\"; }}\n{}",
        helm.program().display(),
        script.replace("CHART", "dist/demo")
    );
    Run::of(sandbox.command("bash", "-c").arg(script)).ok()
}

fn every_command_of_the_readme_works() {
    let adopted = input("adopt-and-nulls")
        .replace("demo-manager", "demo-other")
        .replace("app: demo", "app: other");
    let store = fault("uninstall-finalizer");
    let stores = store.split("---\n").skip(1).collect::<Vec<_>>().join("---\n");
    let manifests = [input("certificate-mode-switch"), adopted.clone(), stores].join("---\n");
    let sandbox = Sandbox::built(&manifests, "main = 'Deployment/demo-manager'");
    add_cert_manager_kinds(&sandbox);
    let readme = sandbox.read("dist/demo/README.md");
    let blocks: Vec<&str> =
        readme.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    let [install, adopt, upgrade, clear, uninstall, switch] = blocks[..] else {
        panic!("{blocks:?}")
    };
    let run = |script: &str| run(&sandbox, Helm::V4, script);

    run(install);
    run(clear);
    run(uninstall);
    sandbox.write("applied.yaml", adopted);
    run("kubectl apply -f applied.yaml");
    run(adopt);

    run(&upgrade.replace("\nhelm upgrade", "\necho 'other: {flags: {leader-elect: null}, env: {MODE: null}}' >my-values.yaml\nhelm upgrade --force-conflicts"));
    run(upgrade);
    let container = &get(&sandbox, "-n demo-system deployment demo-other")["spec"]["template"]["spec"]
        ["containers"][0];
    assert_eq!(container["args"], json!(["--log-level=info"]));
    assert!(!run("helm get manifest demo -n demo-system").stdout.contains("MODE"));

    let injected = json!({"webhooks": [{"name": "check.demo.example.com", "clientConfig": {"caBundle": "Y2E="}}]});
    run(&format!(
        "kubectl patch validatingwebhookconfiguration demo-validating --field-manager cainjector -p '{injected}'"
    ));
    run(switch);
    let ca = &get(&sandbox, "validatingwebhookconfiguration demo-validating")["webhooks"][0]["clientConfig"]
        ["caBundle"];
    assert_eq!(*ca, get(&sandbox, "-n demo-system secret demo-generated-1")["data"]["ca.crt"]);
}

fn the_commands_of_the_notes_work() {
    let manifests = format!(
        "{}---\n{}",
        input("show-crds"),
        input("namespace-labels").replace("baseline}", "baseline, team: a}")
    );
    let sandbox = Sandbox::built(&manifests, "crds = 'crds'");
    let readme = sandbox.read("dist/demo/README.md");
    for helm in Helm::BOTH {
        let installed = run(
            &sandbox,
            helm,
            "helm upgrade --install demo CHART --set namespaceLabels.required=false",
        )
        .stdout;
        sandbox.tool("kubectl", "delete crds --all");
        let commands: Vec<&str> = installed
            .lines()
            .map(str::trim)
            .filter(|line| line.starts_with("kubectl ") || line.starts_with("helm "))
            .collect();
        assert_eq!(commands.len(), 4, "{installed}");
        assert!(readme.contains(commands[3]));
        run(
            &sandbox,
            helm,
            &commands.join("\n").replace("--watch", "--watch --request-timeout 1s"),
        );
        assert_eq!(sandbox.tool("kubectl", "get crds -o name").lines().count(), 2);
        assert_eq!(get(&sandbox, "namespace default")["metadata"]["labels"]["team"], "a");
        sandbox.tool("kubectl", "wait --for condition=Established crd --all");
        run(&sandbox, helm, "helm uninstall demo");
    }
}

fn the_readme_lists_a_namesake_that_an_option_adds() {
    let stores = fault("uninstall-finalizer");
    let racks = stores.replace("Store", "Rack").replace("store", "rack");
    let [_, crd, instance] = racks.split("---\n").collect::<Vec<_>>()[..] else {
        panic!("{racks}")
    };
    let sandbox = Sandbox::with(
        &format!("{stores}---\n{crd}"),
        "option = [{value = 'rack', add = ['rack']}]",
    );
    sandbox.write("rack/instance.yaml", instance);
    sandbox.run("build").ok();
    assert_contains(
        &sandbox.read("dist/demo/README.md"),
        &[
            "delete stores.demo.example.com demo-default",
            "delete racks.demo.example.com demo-default",
        ],
    );
}
