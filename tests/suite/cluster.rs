//! Charts on a real API server.

use serde_json::Value;

use crate::crds::large_crd;
use crate::support::{Helm, Run, Sandbox, case, config_map, deployment, repository};

tests! {
    [Helm, Cluster]: the_example_installs_upgrades_and_uninstalls, a_crd_and_its_instance_install_together, auto_makes_large_crds_fit,
        a_release_can_switch_to_recreate, large_text_is_made_to_fit_or_not_released;
}

pub fn get(sandbox: &Sandbox, what: &str) -> Value {
    serde_json::from_str(&sandbox.tool("kubectl", &format!("get -o json {what}"))).unwrap()
}

pub fn add_cert_manager_kinds(sandbox: &Sandbox) {
    Run::of(
        sandbox
            .command("kubectl", "apply -f")
            .arg(repository("tests/fixtures/cert-manager-kinds.yaml")),
    )
    .ok();
    sandbox.tool("kubectl", "wait --for condition=Established crd --all");
}

fn the_example_installs_upgrades_and_uninstalls() {
    let sandbox = Sandbox::example();
    add_cert_manager_kinds(&sandbox);
    sandbox.run("package").quiet();
    sandbox.append("release.toml", "crds = 'subchart'\n");
    sandbox.run("package --version 0.2.0 --image example.com/operator:v2").quiet();
    for (helm, namespace) in Helm::BOTH.into_iter().zip(["three", "four"]) {
        helm.run(
            &sandbox,
            &format!(
                "install parcel dist/parcel-operator-0.1.0.tgz -n {namespace} --create-namespace"
            ),
        )
        .ok();
        let crd = get(&sandbox, "crd routes.parcel.example.com");
        assert_eq!(
            crd["spec"]["conversion"]["webhook"]["clientConfig"]["service"]["namespace"],
            namespace
        );

        helm.run(&sandbox, &format!("upgrade parcel dist/parcel-operator-0.2.0.tgz -n {namespace} --set controllerManager.replicas=2")).ok();
        let spec =
            &get(&sandbox, &format!("-n {namespace} deployment parcel-controller-manager"))["spec"];
        assert_eq!(spec["replicas"], 2);
        assert_eq!(spec["template"]["spec"]["containers"][0]["image"], "example.com/operator:v2");
        assert_eq!(
            get(&sandbox, "crd routes.parcel.example.com")["metadata"]["uid"],
            crd["metadata"]["uid"]
        );

        helm.run(&sandbox, &format!("uninstall parcel -n {namespace}")).ok();
        let owned = "deployments,services,clusterroles,validatingwebhookconfigurations,crds -A -l app.kubernetes.io/instance=parcel";
        let left = sandbox.tool(
            "kubectl",
            &format!("get -o custom-columns=:.metadata.name --no-headers {owned}"),
        );
        assert_eq!(left, "depots.parcel.example.com\nroutes.parcel.example.com\n");
        sandbox.tool("kubectl", "delete crd depots.parcel.example.com routes.parcel.example.com");
    }
}

fn a_crd_and_its_instance_install_together() {
    for (helm, mode) in Helm::BOTH.into_iter().zip(["subchart", "auto"]) {
        let sandbox =
            Sandbox::built(&case("custom-resource-with-its-crd"), &format!("crds = '{mode}'"));
        helm.run(&sandbox, &format!("install {mode} dist/demo")).ok();
        assert_eq!(get(&sandbox, "depot main")["spec"]["lanes"], 4);
        sandbox.tool("kubectl", "delete crd depots.mail.example.com");
    }
}

fn auto_makes_large_crds_fit() {
    let sandbox = Sandbox::with(&large_crd(600), "crds = 'templates'");
    sandbox.run("build").exits(0, &["release-too-large"]);
    Helm::V4.run(&sandbox, "install large dist/demo").exits(1, &["Too long"]);
    sandbox.configure("");
    sandbox.run("build").quiet();
    Helm::V4.run(&sandbox, "install large dist/demo").ok();
}

fn a_release_can_switch_to_recreate() {
    let sandbox = Sandbox::built(&deployment("a", "a:1"), "");
    Helm::V4.run(&sandbox, "install r dist/demo").ok();
    Helm::V4
        .run(&sandbox, "upgrade r dist/demo --set a.strategy.type=Recreate --server-side=false")
        .ok();
    assert_eq!(
        get(&sandbox, "deployment a")["spec"]["strategy"],
        serde_json::json!({"type": "Recreate"})
    );
}

fn large_text_is_made_to_fit_or_not_released() {
    let large = |seed: u64| {
        let mut random = fastrand::Rng::with_seed(seed);
        let text: String = (0..600_000).map(|_| random.alphanumeric()).collect();
        config_map(&format!("data-{seed}"), &format!("{{file: '{text}'}}"))
    };
    let sandbox = Sandbox::with(&[1, 2, 3].map(large).concat(), "");
    Helm::V4.drive(&sandbox, "release --to ./public").exits(1, &["`helm install` will fail"]);
    sandbox.write("in.yaml", large(1));
    Helm::V4.drive(&sandbox, "release --to ./public").ok();
    for (helm, namespace) in Helm::BOTH.into_iter().zip(["three", "four"]) {
        let install =
            format!("install demo public/demo-1.0.0.tgz -n {namespace} --create-namespace");
        helm.run(&sandbox, &install).ok();
        let installed = get(&sandbox, &format!("-n {namespace} configmap data-1"));
        assert_eq!(installed["data"]["file"].as_str().unwrap().len(), 600_000);
    }
}
