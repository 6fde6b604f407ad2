//! `diff` as a command: its sides, its verdict, and `version = "auto"`.

use serde_json::{Value, json};

use crate::expose::example_with;
use crate::findings::kinds;
use crate::support::{Helm, Objects, Sandbox, assert_contains, config_map, corpus, deployment};

tests! {
    []: a_side_that_is_not_there_is_refused;
    [Helm]: every_form_of_one_release_is_the_same, a_hand_written_chart_is_compared_with_its_successor,
        a_file_whose_entries_no_longer_decide_is_reported, what_the_cluster_fills_in_is_no_change;
    [Git]: check_holds_the_version_to_the_changes, auto_takes_the_step_that_is_needed;
    [Helm, Git]: a_change_of_release_selectors_breaks;
    [Corpus]: successive_releases_of_real_operators;
}

fn a_side_that_is_not_there_is_refused() {
    let sandbox = Sandbox::with(&config_map("a", "{}"), "");
    sandbox.run("diff gone.yaml").exits(2, &["`gone.yaml` is no file, folder or git revision"]);
    sandbox.run("diff in.yaml --check").exits(2, &["needs the version of both"]);
    sandbox.configure("[[chart.waive]]\nfinding = '*'\nreason = ' '");
    sandbox.run("diff in.yaml").exits(2, &["a waiver needs a reason", "release.toml:7"]);
}

/// With its keys in another order, and the lists whose order means nothing reversed.
fn reordered(value: &Value) -> Value {
    match value {
        Value::Object(map) => {
            let entry = |(key, value): (&String, &Value)| match reordered(value) {
                Value::Array(items)
                    if ["rules", "verbs", "versions", "resources", "required"]
                        .contains(&key.as_str()) =>
                {
                    (key.clone(), items.into_iter().rev().collect())
                }
                other => (key.clone(), other),
            };
            map.iter().rev().map(entry).collect()
        }
        Value::Array(items) => items.iter().map(reordered).collect(),
        scalar => scalar.clone(),
    }
}

fn every_form_of_one_release_is_the_same() {
    let sandbox = example_with("");
    ["build", "package"].iter().for_each(|command| drop(sandbox.run(command).quiet()));
    let objects = Objects::decode(&sandbox.read("in.yaml")).0;
    sandbox.write(
        "reordered.json",
        json!({"kind": "List", "items": objects.values().rev().map(reordered).collect::<Vec<_>>()})
            .to_string(),
    );
    for sides in [
        "in.yaml reordered.json",
        "manifests dist/demo",
        "dist/demo-0.1.0.tgz in.yaml",
        "dist/demo dist/demo-0.1.0.tgz",
        "dist/demo --check",
        "reordered.json",
    ] {
        let answer = Helm::V3.drive(&sandbox, &format!("diff --json {sides}")).quiet().json();
        assert_eq!([&answer["bump"], &answer["findings"]], [&json!("none"), &json!([])], "{sides}");
    }
    assert_eq!(sandbox.run("diff in.yaml").quiet().stdout, "No changes.\n");
}

fn a_hand_written_chart_is_compared_with_its_successor() {
    let sandbox = Sandbox::with(&deployment("a", "app:1"), "");
    sandbox.write("old/Chart.yaml", "{apiVersion: v2, name: demo, version: 0.9.0}");
    sandbox.write("old/values.yaml", "image: app:1\npodLabels: {}\n");
    let template = deployment("a", "{{ .Values.image }}")
        .replace("demo-system", "'{{ .Release.Namespace }}'")
        .replace("app: a", "app: '{{ .Release.Name }}'");
    sandbox.write("old/templates/a.yaml", template.replace("---\n", "# By hand.\n"));
    let notes = Helm::V4.drive(&sandbox, "diff old --markdown").quiet().stdout;
    assert_contains(
        &notes,
        &[
            "before 1.0.0 takes only a minor step: after 0.9.0, it needs 0.10.0.",
            "### Breaking\n\n- immutable field\n  - `Deployment/a`\n    - `spec.selector: matchLabels.app`: `demo` → `a`\n",
            "- value removed\n  - `values`\n    - `image`: `app:1` → (none)\n    - `podLabels`",
        ],
    );
}

fn a_file_whose_entries_no_longer_decide_is_reported() {
    let sandbox = Sandbox::new();
    // Both give the same by default, and with any file that keeps the entry.
    for (chart, port) in
        [("old", "{{ (fromYaml .Values.config).port | default 80 }}"), ("new", "8080")]
    {
        sandbox
            .write(&format!("{chart}/Chart.yaml"), "{apiVersion: v2, name: demo, version: 1.0.0}");
        sandbox.write(&format!("{chart}/values.yaml"), "config: |\n  port: 8080\n");
        let data = format!("{{file: {{{{ quote .Values.config }}}}, port: '{port}' }}");
        sandbox.write(&format!("{chart}/templates/a.yaml"), config_map("a", &data));
    }
    let findings = &Helm::V4.drive(&sandbox, "diff --json old new").ok().json()["findings"];
    let [finding] = &findings.as_array().unwrap()[..] else {
        panic!("not one finding: {findings}")
    };
    assert_eq!(finding["kind"], "value-reach-changed");
    assert_contains(
        finding["item"].as_str().unwrap(),
        &["config: with a file that lacks its entries, it no longer gives `80`"],
    );
}

/// A project in a folder of a repository, whose release 1.0.0 is tagged.
fn what_the_cluster_fills_in_is_no_change() {
    let sandbox = Sandbox::built(&config_map("filled", "{state: ''}"), "");
    assert_eq!(Helm::V4.drive(&sandbox, "diff dist/demo").ok().stdout, "No changes.\n");
}

fn released(version: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("shared.yaml", deployment("a", "app:1") + &deployment("b", "app:1"));
    sandbox.write(
        "chart/release.toml",
        format!(
            "[[chart]]\nname = 'demo'\nversion = '{version}'\nmanifests = ['../shared.yaml']\n"
        ),
    );
    ["init -q", "add .", "commit -q -m start", "tag v1.0.0"]
        .iter()
        .for_each(|step| drop(sandbox.git(step)));
    sandbox
}

fn check_holds_the_version_to_the_changes() {
    let sandbox = released("1.0.0");
    let diff = |flags: &str| {
        sandbox.run_with_only(&["git"], &format!("diff --config chart/release.toml {flags}"))
    };
    diff("--check").quiet();
    sandbox.replace("shared.yaml", "app: a", "app: b");
    assert_eq!(diff("HEAD --json").quiet().json()["bump"], "major");
    diff("--check --version 1.1.0")
        .exits(1, &["1.0.0 to 1.1.0 is too small a step for a major change", "2.0.0"]);
    diff("--check --version 2.0.0-rc.1").quiet();

    sandbox.append("chart/release.toml", "[[chart.waive]]\nfinding = 'immutable-field Deployment/* spec.selector'\nreason = 'Nobody runs it yet'");
    assert_contains(
        &diff("--check --version 1.0.1").quiet().stdout,
        &[
            "Waived\n  immutable-field\n    spec.selector: matchLabels.app (Nobody runs it yet): a → b",
        ],
    );
    diff("--check").exits(1, &["patch"]);
    sandbox.git("commit -q -a -m change");
    assert!(kinds(diff("--json v1.0.0 HEAD")).contains(&"breaking immutable-field".to_owned()));
    diff(&format!("HEAD -f {}", sandbox.path("shared.yaml").display()))
        .exits(2, &["cannot be read from the revision"]);
    assert_eq!(sandbox.git("status --short"), "");
}

fn a_change_of_release_selectors_breaks() {
    let sandbox = released("1.0.0");
    let diff = |sides: &str| format!("diff --json --config chart/release.toml {sides}");
    sandbox.append("chart/release.toml", "release-selectors = true\n");
    for old in ["HEAD", "shared.yaml"] {
        let found = kinds(Helm::V4.drive(&sandbox, &diff(old)));
        assert!(found.contains(&"breaking immutable-field".to_owned()), "{old}: {found:?}");
    }
    sandbox.git("commit -q -a -m selectors");
    assert_eq!(sandbox.run_with_only(&["git"], &diff("HEAD")).quiet().json()["bump"], "none");
}

fn auto_takes_the_step_that_is_needed() {
    let sandbox = released("auto");
    let version = || {
        sandbox.run_with_only(&["git"], "build --json --config chart/release.toml").quiet().json()["charts"][0]["version"].clone()
    };
    assert_eq!(version(), "1.0.0");
    sandbox.replace("shared.yaml", "app:1", "app:2");
    assert_eq!(version(), "1.0.1");
    sandbox.append("shared.yaml", &config_map("c", "{}"));
    assert_eq!(version(), "1.1.0");

    ["commit -q -a -m more", "tag demo-3.1.0"].iter().for_each(|step| drop(sandbox.git(step)));
    sandbox.run("check --config chart/release.toml").quiet();
    sandbox.write("shared.yaml", deployment("a", "app:2"));
    assert_eq!(version(), "4.0.0");
    sandbox.git("tag -d v1.0.0 demo-3.1.0");
    assert_eq!(version(), "0.1.0");
}

fn successive_releases_of_real_operators() {
    for (operator, bump, words) in [
        (
            "longhorn",
            "major",
            &["version-removed\n    v1beta1: backingimagedatasources", "status.evictionRequested"]
                [..],
        ),
        (
            "metallb",
            "major",
            &["peerPort: minimum", "crd-added\n    servicebgpstatuses.metallb.io"],
        ),
        ("cloudnative-pg", "major", &["crd-added\n    databaseroles.postgresql.cnpg.io"]),
    ] {
        let sandbox = Sandbox::new();
        sandbox.copy(&corpus().unwrap().join("pairs").join(operator), ".");
        assert_eq!(
            sandbox.run("diff --json old.yaml new.yaml").quiet().json()["bump"],
            bump,
            "{operator}"
        );
        let summary = sandbox.run("diff old.yaml new.yaml").quiet().stdout;
        assert_contains(&summary, words);
        assert!(
            summary.lines().map(|line| 1 + line.len() / 120).sum::<usize>() <= 100,
            "{summary}"
        );
        assert_eq!(sandbox.run("diff --json new.yaml new.yaml").quiet().json()["bump"], "none");
    }
}
