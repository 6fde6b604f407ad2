//! What is particular to a kustomization as an input: its flags, and the files behind its output.

use serde_json::Value;

use crate::support::{Helm, Sandbox, corpus, repository};

tests! {
    [Kustomize]: a_missing_flag_is_named, namesakes_in_two_versions_keep_their_files, warnings_point_at_the_files_behind_a_build;
    [Kustomize, Helm]: a_kustomization_may_inflate_a_chart;
    [Kustomize, Corpus]: the_scaffolds_admin_roles_are_no_risk;
}

fn a_missing_flag_is_named() {
    let sandbox = Sandbox::new();
    sandbox.copy(&repository("tests/faults/load-restrictor"), ".");
    let line = "kustomize-flags = [\"--load-restrictor=LoadRestrictionsNone\"]";
    sandbox.run("build").exits(3, &[line]);
    sandbox
        .run("build --kustomize-flag --load-restrictor --kustomize-flag LoadRestrictionsNone")
        .quiet();
    sandbox
        .run("build --kustomize-flag=-o=elsewhere")
        .exits(2, &["would send the manifests elsewhere"]);

    sandbox.write(
        "more/kustomization.yaml",
        "kind: Component\napiVersion: kustomize.config.k8s.io/v1alpha1\ncommonAnnotations: {a: b}",
    );
    sandbox.append(
        "release.toml",
        &format!("{line}\n[[chart.option]]\nvalue = 'more'\nadd = ['more']\n"),
    );
    sandbox.run("build").quiet();
}

fn namesakes_in_two_versions_keep_their_files() {
    let sandbox = Sandbox::new();
    for version in ["v1", "v2"] {
        let text =
            format!("apiVersion: example.com/{version}\nkind: Widget\nmetadata: {{name: a}}\n");
        sandbox.write(&format!("base/{version}.yaml"), text);
    }
    sandbox.write("base/kustomization.yaml", "resources: [v1.yaml, v2.yaml]");
    sandbox
        .run("build -f base --name demo --version 1.0.0")
        .exits(2, &["base/v1.yaml:1", "base/v2.yaml:1"]);
}

fn a_kustomization_may_inflate_a_chart() {
    let sandbox = Sandbox::new();
    sandbox.write("base/charts/inner/Chart.yaml", "{apiVersion: v2, name: inner, version: 1.0.0}");
    sandbox.write("base/charts/inner/values.yaml", "a: b");
    sandbox.write(
        "base/charts/inner/templates/map.yaml",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: inner}, data: {a: {{ .Values.a }} }}",
    );
    sandbox.write("base/own.yaml", "a: own");
    sandbox.write(
        "base/kustomization.yaml",
        "helmCharts: [{name: inner, releaseName: inner, valuesFile: own.yaml}]",
    );
    sandbox.write(
        "more/kustomization.yaml",
        "kind: Component\napiVersion: kustomize.config.k8s.io/v1alpha1\ncommonAnnotations: {c: d}",
    );
    sandbox.write("release.toml", "[[chart]]\nname = 'demo'\nversion = '1.0.0'\nmanifests = ['base']\n[[chart.option]]\nvalue = 'more'\nadd = ['more']\n");
    sandbox.run("build").exits(3, &["kustomize-flags = [\"--enable-helm\"]"]);

    sandbox
        .run(&format!(
            "build --kustomize-flag=--enable-helm --kustomize-flag=--helm-command={}",
            Helm::V3.program().display()
        ))
        .quiet();
    let map = &sandbox.render("--set more=true")["ConfigMap/inner"];
    assert_eq!([&map["data"]["a"], &map["metadata"]["annotations"]["c"]], ["own", "d"]);
}

fn warnings_point_at_the_files_behind_a_build() {
    let sandbox = Sandbox::new();
    let pod = |name: &str, image: &str| {
        format!(
            "---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: {name}\nspec:\n  containers:\n  - name: app\n    image: {image}\n"
        )
    };
    sandbox.write(
        "base/pods.yaml",
        pod("web", "example.com/web:v1") + &pod("web-two", "example.com/two:latest"),
    );
    sandbox.write("base/kustomization.yaml", "resources: [pods.yaml]");
    let patch = "{apiVersion: v1, kind: Pod, metadata: {name: web-two}, spec: {containers: [{name: first, image: \"example.com/first:v1\"}]}}";
    sandbox.write("top/kustomization.yaml", format!("namePrefix: demo-\nresources: [../base]\npatches: [{{patch: '{patch}'}}]\nsecretGenerator:\n- name: key\n  literals: [a=b]\n"));
    sandbox.write("extra/role.yaml", "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {name: all}\nrules:\n- {apiGroups: ['*'], resources: ['*'], verbs: [get]}\n");
    sandbox.write("release.toml", "[[chart]]\nname = 'demo'\nversion = '1.0.0'\nmanifests = ['top']\n[[chart.option]]\nvalue = 'extra'\nadd = ['extra']\n");
    sandbox.run("build").exits(1, &["Secret/demo-key", "top/kustomization.yaml:5"]);
    let built = sandbox.run("build --json --public-secret Secret/*").ok().json();
    let place = |warning: &Value| {
        format!(
            "{} {}:{}",
            warning["name"], warning["places"][0]["file"], warning["places"][0]["line"]
        )
        .replace('"', "")
    };
    assert_eq!(
        built["warnings"].as_array().unwrap().iter().map(place).collect::<Vec<_>>(),
        ["wildcard-rbac extra/role.yaml:5", "floating-image base/pods.yaml:18"]
    );
    assert!(sandbox.files("dist").values().all(|text| !text.contains("config.kubernetes.io")));
}

fn the_scaffolds_admin_roles_are_no_risk() {
    let sandbox = Sandbox::new();
    sandbox.copy(&corpus().unwrap().join("trees/kubebuilder-v4"), ".");
    assert!(!sandbox.run("init").ok().stderr.contains("wildcard-rbac"));
    sandbox.replace(
        "config/rbac/role_binding.yaml",
        "name: manager-role\n",
        "name: busybox-admin-role\n",
    );
    sandbox.run("build").exits(0, &["wildcard-rbac", "config/rbac/busybox_admin_role.yaml:"]);
}
