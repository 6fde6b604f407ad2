//! The chart's metadata, files, labels and value keys.

use serde_json::json;

use crate::support::{
    Helm, Run, Sandbox, assert_contains, case, config_map, deployment, object, repository, workload,
};

tests! {
    []: the_committed_example_is_up_to_date, file_names_ignore_the_hash_suffix, completions_name_the_flags;
    [Helm]: the_example_renders_back, all_metadata_is_settable, file_names_never_collide, only_own_labels_gain_the_standard_ones,
        what_the_cluster_owns_is_left_out, keys_come_from_names, colliding_keys_warn_and_can_be_pinned,
        replicas_resources_and_rbac_are_values;
}

fn the_committed_example_is_up_to_date() {
    Run::of(
        Sandbox::new().kustochart("check --deny-warnings --config").arg(repository("release.toml")),
    )
    .quiet();
}

fn the_example_renders_back() {
    let sandbox = Sandbox::example();
    sandbox.run("package --name demo").quiet();
    for helm in Helm::BOTH {
        helm.assert_renders_back(&sandbox, "in.yaml", "dist/demo-0.1.0.tgz", "parcel-system");
        helm.run(&sandbox, "lint --strict dist/demo-0.1.0.tgz").ok();
    }
}

fn completions_name_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_contains(
            &Sandbox::new().run(&format!("completions {shell}")).quiet().stdout,
            &["package", "source-namespace"],
        );
    }
}

fn all_metadata_is_settable() {
    let settings = r#"
        description = "Yes: {{ it }} #1"
        app-version = "1.10"
        type = "application"
        kube-version = ">=1.20.0-0 <2"
        home = "https://example.com"
        icon = "https://example.com/icon.svg"
        sources = ["https://example.com/src"]
        keywords = ["on"]
        maintainers = [{ name = "Team", email = "team@example.com", url = "https://example.com/team" }]
        deprecated = true
        annotations = { "artifacthub.io/operator" = "true" }"#;
    let sandbox = Sandbox::built(&config_map("a", "{}"), settings);
    sandbox.write("shown.yaml", Helm::V4.run(&sandbox, "show chart dist/demo").ok().stdout);
    let expected = json!({
        "apiVersion": "v2", "name": "demo", "version": "1.0.0", "appVersion": "1.10", "description": "Yes: {{ it }} #1",
        "type": "application", "kubeVersion": ">=1.20.0-0 <2-0", "home": "https://example.com", "icon": "https://example.com/icon.svg",
        "sources": ["https://example.com/src"], "keywords": ["on"], "deprecated": true,
        "maintainers": [{"name": "Team", "email": "team@example.com", "url": "https://example.com/team"}],
        "annotations": {"artifacthub.io/operator": "true"},
    });
    assert_eq!(sandbox.yaml("shown.yaml"), expected);
    Helm::V4.run(&sandbox, "lint --strict dist/demo").ok();
}

fn file_names_ignore_the_hash_suffix() {
    for name in ["settings-7hk2m9c4tb", "settings-g556t8d2f4"] {
        let sandbox = Sandbox::built(&config_map(name, "{}"), "");
        assert_contains(
            &sandbox.read("dist/demo/templates/config/configmap-settings.yaml"),
            &[name],
        );
    }
}

fn file_names_never_collide() {
    let long = "n".repeat(240);
    let roles = ["a:b", "a_b", "A:B", "../../up", &format!("{long}1"), &format!("{long}2")];
    let manifests = [
        roles.map(|name| object("rbac.authorization.k8s.io/v1", "Role", name, "")).concat(),
        ["a.example.com/v1", "b.example.com/v1"]
            .map(|group| object(group, "Thing", "t", ""))
            .concat(),
        ["c", "c-7hk2m9c4tb", "c-g556t8d2f4"].map(|name| config_map(name, "{}")).concat(),
        object("example.com/v1", "_Odd", "t", ""),
    ];
    let sandbox = Sandbox::built(&manifests.concat(), "");
    let files = sandbox.files("dist/demo/templates");
    assert!(
        files
            .keys()
            .all(|path| path == "NOTES.txt" || *path == path.to_lowercase() && path.len() < 140)
    );
    assert_contains(&files["config/configmap-c.yaml"], &["name: c\n"]);
    sandbox.assert_renders_back();
}

fn only_own_labels_gain_the_standard_ones() {
    let labels = "labels: {app.kubernetes.io/version: mine, app.kubernetes.io/managed-by: kustomize}, namespace:";
    let sandbox = Sandbox::with(
        &(deployment("a", "a:1").replace("namespace:", labels) + &config_map("b", "{}")),
        "",
    );
    sandbox.run(&format!("build --version 1.0.0+b.1 --app-version _v1+{}", "x".repeat(80))).quiet();
    let rendered = sandbox.render("");
    let expected = json!({
        "app.kubernetes.io/version": "mine", "app.kubernetes.io/managed-by": "Helm", "app.kubernetes.io/instance": "test",
        "helm.sh/chart": "demo-1.0.0_b.1",
    });
    assert_eq!(rendered["Deployment/a"]["metadata"]["labels"], expected);
    assert_eq!(
        rendered["Deployment/a"]["spec"]["template"]["metadata"],
        json!({"labels": {"app": "a"}})
    );
    assert_eq!(
        rendered["ConfigMap/b"]["metadata"]["labels"]["app.kubernetes.io/version"],
        format!("v1_{}", "x".repeat(59))
    );
}

fn what_the_cluster_owns_is_left_out() {
    let thing = object(
        "example.com/v1",
        "Thing",
        "t",
        "spec: {gone: null, caBundle: ''}, status: {ready: true}",
    );
    let manifests =
        [case("aggregated-cluster-role"), case("placeholder-ca-bundle"), thing].join("---\n");
    let sandbox = Sandbox::built(&manifests, "");
    let text = Helm::V4.run(&sandbox, "template dist/demo").ok().stdout;
    assert!(!text.contains("status") && !text.contains("gone") && !text.contains("rules: []"));
    assert_eq!(text.matches("caBundle").count(), 1);
}

fn keys_come_from_names() {
    let names = ["demo-controller-manager", "demo-rbac", "3scale.api", "on"];
    let sandbox = Sandbox::built(&names.map(|name| deployment(name, "a:1")).concat(), "");
    let keys = ["controllerManager", "rbacDeployment", "3scaleApi", "on"];
    let rendered = sandbox.render_with(
        keys.iter().enumerate().map(|(at, key)| (*key, json!({"replicas": at}))).collect(),
    );
    for (at, name) in names.iter().enumerate() {
        assert_eq!(rendered[&format!("Deployment/{name}")]["spec"]["replicas"], at);
    }
}

fn colliding_keys_warn_and_can_be_pinned() {
    let sandbox = Sandbox::with(
        &(workload("StatefulSet", "demo-db", "{name: a}") + &deployment("demo-db", "a:1")),
        "",
    );
    let warning = sandbox.run("build").exits(0, &["warning[key-collision]"]).stderr;
    let values = sandbox.read("dist/demo/values.yaml");
    assert_eq!(
        sandbox.render("--set dbStatefulSet.replicas=7")["StatefulSet/demo-db"]["spec"]["replicas"],
        7
    );

    sandbox.configure(
        &warning
            [warning.find("[chart.keys]").unwrap()..warning.find("warning[app-version]").unwrap()],
    );
    sandbox.run("build").quiet();
    assert_eq!(sandbox.read("dist/demo/values.yaml"), values);
}

fn replicas_resources_and_rbac_are_values() {
    let sandbox = Sandbox::built(
        &[case("sidecar-before-manager"), case("aggregated-cluster-role")].join("---\n"),
        "",
    );
    let rendered = sandbox.render_with(json!({
        "rbac": {"create": false},
        "sorter": {"replicas": 0, "resources": {"limits": {"cpu": 2}}, "containers": {"journal": {"resources": {"requests": {"cpu": "1m"}}}}},
    }));
    assert_eq!(rendered.names(), ["Deployment/demo-sorter"]);
    assert_eq!(rendered["Deployment/demo-sorter"]["spec"]["replicas"], 0);
    assert_eq!(
        rendered.container("demo-manager")["resources"],
        json!({"limits": {"cpu": 2, "memory": "96Mi"}})
    );
    assert_eq!(rendered.container("relay")["resources"], json!({"limits": {"memory": "96Mi"}}));
    assert_eq!(rendered.container("journal")["resources"], json!({"requests": {"cpu": "1m"}}));
}
