//! `install`, and what a release is like on a real API server.

use serde_json::json;

use crate::cluster::{add_cert_manager_kinds, get};
use crate::expose::example_with;
use crate::support::{Helm, Run, Sandbox, assert_contains, case, config_map};

tests! {
    [Helm]: without_a_cluster_nothing_is_tried;
    [Helm, Cluster]: install_reports_a_condition, crds_that_helm_leaves_alone_are_upgraded_and_outlive_the_release,
        the_account_can_do_what_the_manifests_grant, an_upgrade_leaves_what_others_filled_in, a_kubectl_installation_is_adopted;
}

fn without_a_cluster_nothing_is_tried() {
    let answer = Helm::V4
        .drive(&Sandbox::with(&config_map("a", "{}"), ""), "install --json")
        .exits(2, &["no cluster is configured"])
        .json();
    assert_eq!(
        [&answer["type"], &answer["status"], &answer["reason"]],
        ["Installed", "False", "NoCluster"]
    );
}

fn install_reports_a_condition() {
    let sandbox = Sandbox::with(&config_map("a", "{}"), "");
    let condition = |run: Run| ["status", "reason"].map(|field| run.json()[field].clone());
    assert_eq!(
        condition(Helm::V3.drive(&sandbox, "install --json --dry-run").ok()),
        ["Unknown", "DryRun"]
    );
    let first = Helm::V4
        .drive(&sandbox, "install --json --wait")
        .exits(0, &["namespace demo-system of the cluster test (https://127.0.0.1:6443)"]);
    assert_eq!(condition(first), ["True", "InstallSucceeded"]);

    sandbox.write("mine.yaml", "global: {commonLabels: {a: file}}");
    let second = Helm::V4.drive(&sandbox, "install --json --values mine.yaml --set global.commonLabels.b=flag -- --description=mine").ok();
    assert_eq!(condition(second), ["True", "UpgradeSucceeded"]);
    let labels = &get(&sandbox, "-n demo-system configmap a")["metadata"]["labels"];
    assert_eq!([&labels["a"], &labels["b"]], ["file", "flag"]);

    let refused = Helm::V3
        .drive(&sandbox, "install other --json --namespace demo-system")
        .exits(3, &["invalid ownership metadata"]);
    assert_contains(refused.json()["message"].as_str().unwrap(), &["invalid ownership metadata"]);
    assert_eq!(condition(refused), ["False", "HelmFailed"]);

    let in_public = |arguments: &str| {
        let mut command = sandbox.kustochart(&format!("{arguments} --helm"));
        Run::of(command.arg(Helm::V4.program()).env("HELM_NAMESPACE", "kube-public"))
    };
    assert_contains(&in_public("preview").ok().stdout, &["kube-public"]);
    in_public("install").exits(0, &["in the namespace kube-public"]);
    assert_eq!(get(&sandbox, "-n kube-public configmap a")["kind"], "ConfigMap");
    in_public("install -n demo-system").exits(0, &["in the namespace demo-system"]);
}

fn crds_that_helm_leaves_alone_are_upgraded_and_outlive_the_release() {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::with(
            &[case("custom-resource-with-its-crd"), case("crd-conversion-url")].join("---\n"),
            "crds = 'crds'",
        );
        helm.drive(&sandbox, "install").ok();
        sandbox.replace("in.yaml", "lanes: {type: integer}", "lanes: {type: integer, maximum: 9}");
        let lanes = || {
            get(&sandbox, "crd depots.mail.example.com")["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["lanes"].clone()
        };
        helm.drive(&sandbox, "install -- --kube-token=hunter2")
            .exits(2, &["put the token into a kubeconfig"]);
        helm.drive(&sandbox, "install --skip-crds").ok();
        assert_eq!(lanes(), json!({"type": "integer"}));
        install_as_helm_is_set(helm, &sandbox);
        assert_eq!(lanes()["maximum"], 9);

        sandbox.write(
            "route.yaml",
            "{apiVersion: mail.example.com/v1, kind: Route, metadata: {name: north}}",
        );
        sandbox.tool("kubectl", "create -f route.yaml");
        helm.run(&sandbox, "uninstall demo").ok();
        assert_eq!(get(&sandbox, "routes.mail.example.com north")["kind"], "Route");
        sandbox.tool("kubectl", "delete crd depots.mail.example.com routes.mail.example.com");
    }
}

/// kubectl applies the CRDs, and has to reach the cluster just as Helm does.
fn install_as_helm_is_set(helm: Helm, sandbox: &Sandbox) {
    let config = sandbox.tool("kubectl", "config view --raw");
    sandbox.write("strict", config.replace("insecure-skip-tls-verify: true", ""));
    let install = |flags: &str, variables: &[(&str, &str)]| {
        let mut command = sandbox.kustochart("--helm");
        command.arg(helm.program()).args(["install", "--kubeconfig=strict", "--"]);
        Run::of(command.args(flags.split_whitespace()).envs(variables.iter().copied()))
    };
    let insecure = ("HELM_KUBEINSECURE_SKIP_TLS_VERIFY", "1");
    install("--kube-insecure-skip-tls-verify=false", &[insecure])
        .exits(3, &["kubectl apply", "x509"]);
    let empty = ["HELM_KUBECONTEXT", "HELM_KUBETOKEN", "HELM_KUBEAPISERVER", "HELM_NAMESPACE"];
    install("--kube-insecure-skip-tls-verify", &empty.map(|name| (name, ""))).ok();
    let groups = ("HELM_KUBEASGROUPS", "guests,system:masters");
    install("", &[insecure, ("HELM_KUBEASUSER", "robot"), groups]).ok();
}

fn the_account_can_do_what_the_manifests_grant() {
    let sandbox = example_with("");
    Helm::V4.drive(&sandbox, "install -n ops --create-namespace --set certificates.mode=generated,serviceAccounts.controllerManager.name=robot").ok();
    let can =
        |what: &str| {
            Run::of(&mut sandbox.command(
                "kubectl",
                &format!("auth can-i --as system:serviceaccount:ops:robot {what}"),
            ))
            .stdout
            .starts_with("yes")
        };
    let asked = [
        "update depots.parcel.example.com -n any",
        "create deployments -n any",
        "create leases -n ops",
        "create leases -n any",
        "get secrets -n ops",
    ];
    assert_eq!(asked.map(can), [true, true, true, false, false]);
}

fn an_upgrade_leaves_what_others_filled_in() {
    let sandbox = Sandbox::with(
        &[case("placeholder-ca-bundle"), case("aggregated-cluster-role")].join("---\n"),
        "",
    );
    let patch = |object: &str, patch: serde_json::Value| {
        Run::of(
            sandbox
                .command("kubectl", &format!("patch {object} --field-manager other --type json -p"))
                .arg(patch.to_string()),
        )
        .ok()
    };
    let rules = json!([{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]);
    for helm in Helm::BOTH {
        helm.drive(&sandbox, "install").ok();
        patch(
            "mutatingwebhookconfiguration demo-defaults",
            json!([{"op": "add", "path": "/webhooks/1/clientConfig/caBundle", "value": "cmVhbA=="}]),
        );
        patch(
            "clusterrole demo-everything",
            json!([{"op": "add", "path": "/rules", "value": rules}]),
        );
        helm.drive(&sandbox, "install --version 1.0.1").ok();
        assert_eq!(
            get(&sandbox, "mutatingwebhookconfiguration demo-defaults")["webhooks"][1]["clientConfig"]
                ["caBundle"],
            "cmVhbA=="
        );
        assert_eq!(get(&sandbox, "clusterrole demo-everything")["rules"], rules);
        helm.run(&sandbox, "uninstall demo -n demo-system").ok();
    }
}

fn a_kubectl_installation_is_adopted() {
    let sandbox = example_with("");
    add_cert_manager_kinds(&sandbox);
    for helm in Helm::BOTH {
        sandbox.tool("kubectl", "apply -f manifests");
        let deployment = || get(&sandbox, "-n parcel-system deployment parcel-controller-manager");
        let before = deployment();
        helm.drive(&sandbox, "install").exits(3, &["ownership"]);
        helm.drive(&sandbox, "install --take-ownership").ok();
        let after = deployment();
        assert_eq!(
            [&after["metadata"]["uid"], &after["spec"]["template"]],
            [&before["metadata"]["uid"], &before["spec"]["template"]]
        );
        assert_eq!(after["metadata"]["annotations"]["meta.helm.sh/release-name"], "demo");

        // Helm 4 goes on applying a release as the Helm that made it did.
        sandbox.tool(
            "kubectl",
            "-n parcel-system scale deployment parcel-controller-manager --replicas=7",
        );
        Helm::V4.drive(&sandbox, "install --take-ownership").ok();
        assert_eq!(deployment()["spec"]["replicas"], before["spec"]["replicas"]);
        let metadata = Helm::V4.run(&sandbox, "get metadata demo -n parcel-system -o json").ok();
        assert_eq!(metadata.json()["applyMethod"], if helm == Helm::V3 { "csa" } else { "ssa" });
        Helm::V4.drive(&sandbox, "install --take-ownership -- --server-side=false").ok();
        helm.run(&sandbox, "uninstall demo -n parcel-system").ok();
    }
}
