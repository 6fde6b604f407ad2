//! Keys that stay from one release to the next, though a name's version or a helper image changes.

use serde_json::{Value, json};

use crate::findings::{assert_findings, kinds};
use crate::support::{
    Helm, Sandbox, assert_contains, config_map, deployment, findings_on_every_route, object,
    pair_file, repository, workload,
};

tests! {
    []: only_what_is_made_anew_loses_its_version, rivals_keep_their_whole_names;
    [Helm]: the_key_omits_the_version, a_project_that_spells_the_whole_key_keeps_it,
        a_chart_with_the_whole_key_still_opens, a_helper_follows_its_container_until_it_is_set;
    [Helm, Git]: a_job_under_a_new_version_is_a_fix, a_helper_that_comes_to_equal_its_container_is_a_fix;
}

fn job(name: &str) -> String {
    let pod = "{restartPolicy: Never, containers: [{name: j, image: 'j:1'}]}";
    object("batch/v1", "Job", name, &format!("spec: {{template: {{spec: {pod}}}}}"))
}

fn pair(name: &str) -> (Vec<String>, Sandbox) {
    let [old, new] = ["old.yaml", "new.yaml"].map(|file| pair_file(name, file));
    findings_on_every_route((&old, ""), (&new, ""))
}

fn a_job_under_a_new_version_is_a_fix() {
    let (findings, sandbox) = pair("job-versioned-name");
    assert_eq!(findings, ["fix object-renamed"]);
    assert_eq!(sandbox.auto_version(), "1.0.1");
    let patch = json!({"Job/demo-certgen": {"spec": {"backoffLimit": 1}}});
    let rendered = sandbox
        .render_with(json!({"certgen": {"suspend": true, "recreate": false}, "patches": patch}));
    let spec = &rendered["Job/demo-certgen-v1-0-1"]["spec"];
    assert_eq!([&spec["suspend"], &spec["backoffLimit"]], [&json!(true), &json!(1)]);
}

fn only_what_is_made_anew_loses_its_version() {
    let both_ways = |old: String, new: String, found| assert_findings(&old, &new, found, found);
    let renamed = &["fix object-renamed"][..];
    both_ways(job("a-v1.20.1"), job("a-v1-21-0-rc-1"), renamed);
    let newer = job("a-v1-0-1").replace("j:1", "j:2");
    both_ways(job("a-v1-0-0"), newer, &["fix image-changed", "fix object-renamed"]);
    both_ways(job("a"), job("a-1.2.3"), renamed);
    both_ways(config_map("a-v1-0-0", "{}"), config_map("a-v1-1-0", "{}"), renamed);
    let account = |name: &str| {
        let rbac = "rbac.authorization.k8s.io/v1";
        let subject = format!("{{kind: ServiceAccount, name: {name}, namespace: demo-system}}");
        let binding = format!("roleRef: {{kind: Role, name: r}}, subjects: [{subject}]");
        object("v1", "ServiceAccount", name, "secrets: []")
            + &object(rbac, "Role", "r", "rules: [{resources: [pods], verbs: [get]}]")
            + &object(rbac, "RoleBinding", "r", &binding)
    };
    both_ways(account("a-v1-0-0"), account("a-v1-0-1"), renamed);
    let replaced = &["feature object-added", "feature object-removed"][..];
    both_ways(job("a-v1"), job("a-v2"), replaced);
    both_ways(job("a-v1-0-0") + &job("b"), job("b") + &job("b-v1-0-0"), replaced);
    let [old, new] = ["a-v1-0-0", "a-v1-0-1"].map(|name| deployment(name, "a:1"));
    both_ways(old, new, &["breaking workload-replaced"]);
}

fn rivals_keep_their_whole_names() {
    let own = "[[chart.toggle]]\nvalue = 'a.enabled'\ntarget = 'Job/*'";
    for (manifests, settings, keys) in [
        (job("a-v1-0-0") + &job("b-v1-0-0"), "", &["a", "b"][..]),
        (job("a-v1-0-0") + &job("a-v2-0-0"), "", &["aV100", "aV200"]),
        (job("a-v1-0-0") + &deployment("a", "a:1"), "", &["a", "aV100"]),
        (job("a-v1-0-0"), own, &["a", "aV100"]),
        (job("crds-v1-0-0"), "", &["crdsV100"]),
    ] {
        let sandbox = Sandbox::with(&manifests, settings);
        assert!(!sandbox.run("build").ok().stderr.contains("key-collision"));
        let values = sandbox.read("dist/demo/values.yaml");
        for key in keys {
            assert_contains(&format!("\n{values}"), &[&format!("\n{key}:\n")]);
        }
    }
}

fn the_key_omits_the_version() {
    let manifests = job("a-v1-0-1")
        .replace("'j:1'", "'j:1', args: ['--image=j:1'], env: [{name: E, value: e}]")
        + &config_map("c-v1-0-1", "{one: a, two: b}")
        + &object("v1", "ServiceAccount", "s-v1-0-1", "automountServiceAccountToken: false");
    let sandbox = Sandbox::verified(&manifests, "");
    let values = |version: &str| -> Value {
        let own = json!({"image": {"tag": 2}, "args": [], "env": {"E": null, "F": 1}});
        json!({
            format!("a{version}"): own,
            "configMaps": {format!("c{version}"): {"data": {"one": null}}},
            "serviceAccounts": {format!("s{version}"): {"name": "mine"}},
        })
    };
    let expected = sandbox.render_with(values(""));
    let container = json!({"name": "j", "image": "j:2", "env": [{"name": "F", "value": "1"}]});
    assert_eq!(*expected.container("j"), container);
    assert_contains(&sandbox.refusal_of(values("V101")), &["aV101", "cV101", "sV101"]);
}

fn a_project_that_spells_the_whole_key_keeps_it() {
    let sandbox = Sandbox::built(&job("a-v1-0-0"), "values.aV100.image.tag = '2'");
    assert_eq!(sandbox.render("").container("j")["image"], "j:2");
    sandbox.run("build --out old").ok();

    sandbox.write("in.yaml", job("a-v1-0-1"));
    sandbox.configure("values.aV101.image.tag = '2'");
    let found = kinds(Helm::V4.drive(&sandbox, "diff --json old/demo"));
    assert!(found.contains(&"breaking value-removed".to_owned()), "{found:?}");

    sandbox.configure("overlay = 'own'");
    sandbox
        .write("own/templates/c.yaml", config_map("c", "{tag: 'v{{ .Values.aV101.image.tag }}'}"));
    sandbox.run("build").ok();
    assert_eq!(sandbox.render("--set aV101.image.tag=3")["ConfigMap/c"]["data"]["tag"], "v3");
}

fn a_chart_with_the_whole_key_still_opens() {
    let sandbox = Sandbox::new();
    sandbox.copy(&repository("tests/released/0.1.0/versioned"), ".");
    sandbox.run("build --out new").ok();
    let report = Helm::V4.drive(&sandbox, "diff dist/demo new/demo").ok().stdout;
    assert_contains(&report, &["value-removed", "certgenV101"]);
    let flags = "--set certgenV101.image.tag=2,certgenV101.env.A=b,manager.image.tag=3";
    let new = format!("{},certgen.recreate=false", flags.replace("V101", ""));
    assert_eq!(
        Helm::V4.render(&sandbox, "dist/demo", flags),
        Helm::V4.render(&sandbox, "new/demo", &new)
    );
}

fn a_helper_that_comes_to_equal_its_container_is_a_fix() {
    let (findings, sandbox) = pair("values-helper-same-image");
    assert_eq!(findings, ["fix image-changed"]);
    assert_eq!(sandbox.auto_version(), "1.0.1");
}

fn a_helper_follows_its_container_until_it_is_set() {
    let container = "{name: app, image: 'a.example/b:1', args: ['--helper-image=a.example/b:1']}";
    let sandbox = Sandbox::verified(&workload("Deployment", "a", container), "");
    for (flags, helper) in [
        ("a.image.tag=2", "a.example/b:2"),
        ("a.image.tag=2,images.helper.tag=1", "a.example/b:1"),
        ("a.image.tag=2,images.helper.registry=", "b:1"),
        ("global.imageRegistry=m.example,images.helper.tag=3", "m.example/b:3"),
    ] {
        let rendered = sandbox.render(&format!("--set {flags}"));
        assert_eq!(rendered.container("app")["args"][0], format!("--helper-image={helper}"));
    }
}
