//! What `diff` says of things that come back under another name, and of what a new chart has lost.

use serde_json::{Value, json};

use crate::findings::{assert_findings, pair};
use crate::support::{
    Helm, Run, Sandbox, assert_contains, config_map, deployment, object, workload,
};

tests! {
    []: a_replaced_workload_breaks, each_workload_gets_its_own_successor, a_renamed_role_is_a_fix,
        a_renamed_account_keeps_its_rights;
    [Helm]: a_second_release_name_shows_renames, a_second_release_name_repeats_nothing,
        a_second_release_name_is_tried_only_where_it_may_matter,
        each_removed_key_is_listed, lost_metadata_is_a_fix;
    [Helm, Kustomize]: a_second_release_name_holds_for_options;
}

const RBAC: &str = "rbac.authorization.k8s.io/v1";
const ADDED_AND_REMOVED: [&str; 2] = ["feature object-added", "feature object-removed"];
/// As `helm create` writes it.
const FULLNAME: &str =
    r#"{{ contains "demo" .Release.Name | ternary .Release.Name (print .Release.Name "-demo") }}"#;

/// Each finding as a waiver names it, and then what it takes to show.
#[track_caller]
fn ids(run: Run) -> Vec<String> {
    let describe = |finding: &Value| {
        let parts = ["kind", "object", "item", "with"].map(|field| finding[field].as_str());
        parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    };
    run.ok().json()["findings"].as_array().unwrap().iter().map(describe).collect()
}

fn write_chart(sandbox: &Sandbox, folder: &str, template: &str) {
    sandbox.write(&format!("{folder}/Chart.yaml"), "{apiVersion: v2, name: demo, version: 1.0.0}");
    let template = template.replace("demo-system", "'{{ .Release.Namespace }}'");
    sandbox.write(&format!("{folder}/templates/all.yaml"), template.replace("---\n", "---\n#\n"));
}

#[track_caller]
fn assert_both_ways(old: &str, new: &str, findings: &[&str]) {
    assert_findings(old, new, findings, findings);
}

fn a_replaced_workload_breaks() {
    let replaced = ["breaking workload-replaced"];
    let of = |kind, name, container: &str, image: &str| {
        workload(kind, name, &format!("{{name: {container}, image: '{image}'}}"))
    };
    for kind in ["Deployment", "StatefulSet", "DaemonSet"] {
        assert_both_ways(&of(kind, "a", "c", "one:1"), &of(kind, "b", "d", "two:1"), &replaced);
    }
    let beside = |name, container, image| {
        of("Deployment", name, container, image) + &deployment("stays", "app:1")
    };
    let old = beside("a", "c", "one:1");
    assert_both_ways(&old, &beside("b", "d", "one:2"), &replaced);
    assert_both_ways(&old, &beside("b", "c", "two:1"), &replaced);
    assert_both_ways(&old, &beside("b", "d", "two:1"), &ADDED_AND_REMOVED);
    assert_both_ways(
        &deployment("a", "x:1"),
        &of("DaemonSet", "b", "app", "x:1"),
        &ADDED_AND_REMOVED,
    );

    let pods = "{template: {spec: {containers: [{name: c, image: 'a:1'}]}}}";
    let job = |name| object("batch/v1", "Job", name, &format!("spec: {pods}"));
    assert_both_ways(&job("a"), &job("b"), &ADDED_AND_REMOVED);
    let cron_job = |name| {
        object("batch/v1", "CronJob", name, &format!("spec: {{jobTemplate: {{spec: {pods}}}}}"))
    };
    assert_both_ways(&cron_job("a"), &cron_job("b"), &replaced);
    let hook = |name| {
        deployment(name, "app:1")
            .replace("namespace:", "annotations: {helm.sh/hook: test}, namespace:")
    };
    assert_both_ways(&hook("a"), &hook("b"), &ADDED_AND_REMOVED);
}

fn each_workload_gets_its_own_successor() {
    let old =
        deployment("a", "db:1") + &deployment("old-api", "app:1") + &deployment("old-web", "app:1");
    let new = deployment("web", "app:1") + &deployment("z", "db:2");
    assert_eq!(
        ids(pair(&old, &new).run("diff --json old.yaml new.yaml")),
        [
            "workload-replaced Deployment/a by Deployment/z",
            "workload-replaced Deployment/old-web by Deployment/web",
            "object-removed Deployment/old-api"
        ]
    );
}

fn role(name: &str, resources: &str) -> String {
    let rules = format!("rules: [{{resources: [{resources}], verbs: [get]}}]");
    object(RBAC, "ClusterRole", name, &rules)
}

fn binding(name: &str, role: &str, subject: &str) -> String {
    let rest = format!("roleRef: {{kind: ClusterRole, name: {role}}}, subjects: [{{{subject}}}]");
    object(RBAC, "ClusterRoleBinding", name, &rest)
}

fn a_renamed_role_is_a_fix() {
    let lost = ["breaking permission-lost", "feature permission-gained"];
    assert_both_ways(&role("a", "pods"), &role("b", "pods"), &["fix role-renamed"]);
    assert_both_ways(&role("a", "pods"), &role("b", "secrets"), &lost);

    let labelled = |name, label: &str| {
        role(name, "pods")
            .replace("namespace:", &format!("labels: {{{label}: 'true'}}, namespace:"))
    };
    let view = "rbac.authorization.k8s.io/aggregate-to-view";
    assert_both_ways(&labelled("a", view), &labelled("b", view), &["fix role-renamed"]);
    assert_both_ways(&labelled("a", "team"), &role("b", "pods"), &["fix role-renamed"]);
    assert_both_ways(&labelled("a", view), &role("b", "pods"), &lost);

    let bound = |own, name| role(name, "pods") + &binding(own, name, "kind: Group, name: staff");
    assert_both_ways(&bound("a", "a"), &bound("b", "b"), &[]);
    assert_both_ways(&bound("a", "a"), &bound("a", "b"), &["breaking immutable-field"]);
}

fn a_renamed_account_keeps_its_rights() {
    let account = |name: &str, resources| {
        let subject = format!("kind: ServiceAccount, name: {name}, namespace: demo-system");
        object("v1", "ServiceAccount", name, "")
            + &role(name, resources)
            + &binding(name, name, &subject)
    };
    let old = account("a", "pods, nodes, events");
    assert_both_ways(&old, &account("b", "pods, nodes, events"), &ADDED_AND_REMOVED);
    assert_eq!(
        ids(pair(&old, &account("b", "pods, nodes, secrets")).run("diff --json old.yaml new.yaml")),
        [
            "object-added ServiceAccount/b",
            "object-removed ServiceAccount/a",
            "permission-gained ServiceAccount/b get secrets",
            "permission-lost ServiceAccount/a get events"
        ]
    );
}

fn a_second_release_name_shows_renames() {
    let manifests = |start: &str| {
        deployment(&format!("{start}-a"), "app:1") + &role(&format!("{start}-r"), "pods")
    };
    let sandbox = Sandbox::with(&manifests("demo"), "");
    write_chart(&sandbox, "old", &manifests(FULLNAME));
    let found = ids(Helm::V4.drive(&sandbox, "diff --json old"));
    assert_eq!(
        Vec::from_iter(found.iter().filter(|id| !id.starts_with("value-added"))),
        [
            "workload-replaced Deployment/other-demo-a by Deployment/demo-a release name other",
            "role-renamed ClusterRole/other-demo-r to ClusterRole/demo-r release name other"
        ]
    );

    sandbox.configure("release-names = true\nrelease-selectors = false");
    let found = ids(Helm::V3.drive(&sandbox, "diff --json old"));
    assert!(found.iter().all(|id| id.starts_with("value-added")), "{found:?}");
}

fn a_second_release_name_repeats_nothing() {
    let chart = |label: &str| {
        let hashed = "{{ sha256sum .Release.Name | trunc 8 }}";
        let subject = format!("kind: ServiceAccount, name: '{FULLNAME}'");
        deployment(&format!("{FULLNAME}-a"), "app:1")
            .replace("app: a", &format!("app: '{{{{ .Release.Name }}}}', tier: {label}"))
            + &config_map(&format!("c-{hashed}"), "{k: '{{ randAlpha 20 }}'}")
            + &role("r", label)
            + &binding("b", "r", &subject)
    };
    let sandbox = Sandbox::with(
        &config_map("a", "{}"),
        "[[chart.waive]]\nfinding = 'immutable-field Deployment/demo-a *'\nreason = 'Unused'",
    );
    write_chart(&sandbox, "old", &chart("pods"));
    write_chart(&sandbox, "new", &chart("nodes"));
    let compared = Helm::V4.drive(&sandbox, "diff --json old new").ok().json();
    assert_eq!(compared["bump"], "minor", "{compared}");
    assert!(!compared.to_string().contains("release name"), "{compared}");

    std::fs::remove_file(sandbox.path("release.toml")).unwrap();
    let found = ids(Helm::V4.drive(&sandbox, "diff --json old new"));
    assert!(found.iter().all(|id| !id.contains("release name")), "{found:?}");
}

fn a_second_release_name_holds_for_options() {
    let sandbox = crate::options::project(&["worker"], "");
    sandbox.run("package --out old").quiet();
    sandbox.replace(
        "release.toml",
        "[[chart]]",
        "[[chart]]\nrelease-names = true\nrelease-selectors = false",
    );
    assert_contains(
        &Helm::V4.drive(&sandbox, "diff old/demo-1.0.0.tgz").ok().stdout,
        &[
            "Deployment/demo-manager with release name other: by Deployment/other-demo-manager",
            "Deployment/demo-worker with worker.on=true and release name other:\n      by Deployment/other",
        ],
    );
}

fn a_second_release_name_is_tried_only_where_it_may_matter() {
    let sandbox = Sandbox::built(&deployment("a", "app:1"), "");
    let names = |sides: &str| {
        let helm = Helm::V4.program();
        sandbox.write("calls", "");
        sandbox.write_script(
            "bin/counted",
            &format!("echo \"$1 $2\" >>calls\nexec '{}' \"$@\"", helm.display()),
        );
        let compared = sandbox.run(&format!("diff --json --helm bin/counted {sides}")).ok().json();
        assert_eq!(compared["findings"], json!([]));
        let calls = sandbox.read("calls");
        std::collections::BTreeSet::from_iter(
            calls.lines().filter(|call| call.starts_with("template")),
        )
        .len()
    };
    assert_eq!(names("dist/demo"), 1);

    let picky = r#"{{ if ne .Release.Name "demo" }}{{ fail "Call it demo" }}{{ end }}"#;
    write_chart(&sandbox, "picky", &(deployment("a", "app:1") + picky));
    assert_eq!([names("picky in.yaml"), names("picky picky")], [1, 2]);

    sandbox.configure("release-selectors = true");
    sandbox.run("build").quiet();
    assert_eq!(names("dist/demo"), 2);
}

fn each_removed_key_is_listed() {
    let sandbox = Sandbox::with(&config_map("a", "{}"), "");
    ["old", "new"].iter().for_each(|chart| write_chart(&sandbox, chart, &config_map("a", "{}")));
    sandbox.write(
        "old/values.yaml",
        "manager: {image: {name: a, tag: b}, resources: {limits: {cpu: 1}}}",
    );
    assert_eq!(
        Helm::V4.drive(&sandbox, "diff old new").ok().stdout.split("\n\n").next(),
        Some("Breaking\n  value-removed\n    values: manager")
    );
    for (waived, expected) in [
        ("manager", [true; 4]),
        ("manager.*", [true; 4]),
        ("manager.image", [false, true, true, false]),
    ] {
        sandbox.configure(&format!(
            "[[chart.waive]]\nfinding = 'value-removed values {waived}'\nreason = 'Unused'"
        ));
        let compared = Helm::V4.drive(&sandbox, "diff --json old new").ok().json();
        let each = |field| {
            compared["findings"]
                .as_array()
                .unwrap()
                .iter()
                .map(move |finding: &Value| &finding[field])
        };
        assert_eq!(
            Vec::from_iter(each("item")),
            ["manager", "manager.image.name", "manager.image.tag", "manager.resources"]
        );
        assert!(each("group").skip(1).all(|group| group == "manager"));
        assert_eq!(Vec::from_iter(each("waived").map(Value::is_string)), expected, "{waived}");
    }
}

fn lost_metadata_is_a_fix() {
    let sandbox = Sandbox::with(&config_map("a", "{}"), "home = 'https://example.com/new'");
    write_chart(&sandbox, "old", &config_map("a", "{}"));
    sandbox.write(
        "old/Chart.yaml",
        "{apiVersion: v2, name: demo, version: 1.0.0, description: Ours, home: 'https://example.com', icon: '',
          keywords: [a], sources: [], maintainers: [{name: Us}], dependencies: [{name: db, version: 1.0.0}],
          annotations: {category: Tools, artifacthub.io/changes: '[]'}}",
    );
    sandbox.write("old/charts/db/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}");
    let compared = Helm::V4.drive(&sandbox, "diff --json old").ok().json();
    let findings = compared["findings"].as_array().unwrap().iter();
    let lost =
        findings.filter(|finding| finding["kind"] == "metadata-lost" && finding["class"] == "fix");
    assert_eq!(
        Vec::from_iter(lost.map(|finding| &finding["item"])),
        ["annotations.category", "dependencies.db", "description", "keywords", "maintainers"]
    );
}
