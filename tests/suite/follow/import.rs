//! `import` writes two files, and changes no byte of the chart.

use serde_json::json;

use super::{ferry, imported, project};
use crate::support::assert_contains;

tests! {
    [Helm]: odd_charts_import_and_stay_as_they_are, a_chart_that_matches_has_no_entry, the_drift_is_told_worst_first,
        a_dry_run_and_a_failure_write_nothing, a_chart_joins_those_of_release_toml, values_are_written_only_where_needed,
        a_switch_that_fails_hides_no_other;
    [Helm, Kustomize]: charts_of_three_makers_import;
    []: init_points_to_import;
}

fn odd_charts_import_and_stay_as_they_are() {
    for case in ["crds-subchart", "empty-document", "one-name-in-two-namespaces"] {
        let folder = format!("faults/follow/{case}");
        let sandbox = imported(&folder);
        sandbox.follow("check").ok();
        assert_eq!(sandbox.follow("sync").ok().stdout, "Nothing has drifted.\n");
        assert_eq!(sandbox.files("chart"), project(&folder).files("chart"));
    }
}

fn a_switch_that_fails_hides_no_other() {
    let sandbox = ferry();
    sandbox.append("chart/values.yaml", "refused: false\n");
    sandbox.write(
        "chart/templates/refusal.yaml",
        r#"{{ if .Values.refused }}{{ fail "no" }}{{ end }}"#,
    );
    for name in ["first", "second", "third"] {
        let object = format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\n");
        sandbox.append("manifests.yaml", &format!("---\n{object}"));
        sandbox.append("chart/values.yaml", &format!("{name}: false\n"));
        let template = format!("{{{{ if .Values.{name} }}}}\n{object}{{{{ end }}}}\n");
        sandbox.write(&format!("chart/templates/{name}.yaml"), template);
    }
    sandbox.follow("check").ok();
}

fn charts_of_three_makers_import() {
    for (name, manifests) in
        [("beacon", "config"), ("courier", "manifests.yaml"), ("depot", "config/default")]
    {
        let sandbox = project(&format!("fixtures/charts/{name}"));
        sandbox.follow(&format!("import chart -f {manifests}")).ok();
        sandbox.follow("check").ok();
        // With nothing accepted, the chart can take all that the manifests have.
        std::fs::remove_file(sandbox.path("release.drift.toml")).unwrap();
        let left = sandbox.follow("sync --json").json()["follows"][0]["drift"].clone();
        assert_eq!(left, json!([]), "{name}");
    }
}

fn a_chart_that_matches_has_no_entry() {
    let sandbox = ferry();
    assert!(sandbox.read("release.drift.toml").lines().all(|line| line.starts_with('#')));
    assert_contains(
        &sandbox.read("release.toml"),
        &["overlay = \"chart\"", "follows = [\"manifests.yaml\"]"],
    );
}

fn the_drift_is_told_worst_first() {
    let sandbox = project("fixtures/charts/ferry");
    for (old, new) in [
        ("128Mi", "256Mi"),
        ("[get, list]", "[get, list, watch]"),
        ("type: integer", "type: string"),
    ] {
        sandbox.replace("manifests.yaml", old, new);
    }
    let told = sandbox.follow("import chart -f manifests.yaml").ok().stdout;
    let order = [
        "seats.type (chart/crds/boats.yaml:19)",
        "the chart lacks watch pods",
        "manifests: 256Mi\n    chart:     128Mi",
    ];
    assert!(order.map(|part| told.find(part).expect(&told)).is_sorted(), "{told}");
    sandbox.follow("check").ok();

    sandbox.replace("release.drift.toml", "\"watch pods\"", "# ");
    assert_eq!(
        sandbox.synced(),
        [r#"-  verbs: ["get", "list"]"#, r#"+  verbs: ["get", "list", "watch"]"#]
    );
}

fn a_dry_run_and_a_failure_write_nothing() {
    let sandbox = project("fixtures/charts/ferry");
    let before = sandbox.files(".");
    let printed = sandbox.follow("import chart -f manifests.yaml --dry-run").ok().stdout;
    sandbox.follow("import chart -f lost.yaml").exits(2, &["lost.yaml"]);
    sandbox.follow("import chart/templates -f manifests.yaml").exits(2, &["Chart.yaml"]);
    assert_eq!(sandbox.files("."), before);
    sandbox.follow("import chart -f manifests.yaml").ok();
    assert_eq!(sandbox.read("release.toml"), printed);
    sandbox.follow("import chart -f manifests.yaml").exits(2, &["already has a chart named ferry"]);
}

fn a_chart_joins_those_of_release_toml() {
    let sandbox = project("fixtures/charts/ferry");
    let earlier = "# Ours\n[[chart]]\nname = 'other'\nversion = '1.0.0'\nmanifests = ['manifests.yaml']\n[publish.directory]\npath = 'public'\n";
    sandbox.write("release.toml", earlier);
    sandbox.follow("import chart -f manifests.yaml").ok();
    assert!(sandbox.read("release.toml").starts_with(earlier));
    assert_eq!(sandbox.follow("package --json").ok().json()["charts"][1]["name"], "ferry");
}

fn values_are_written_only_where_needed() {
    let sandbox = project("fixtures/charts/ferry");
    sandbox.write(
        "chart/templates/token.yaml",
        r#"{{ $token := required "give a token" .Values.token }}"#,
    );
    let printed = sandbox
        .follow("import chart -f manifests.yaml --dry-run -- --set token=hunter2")
        .ok()
        .stdout;
    assert!(!printed.contains("hunter2"));

    sandbox.write(
        "chart/templates/terms.yaml",
        r#"{{ if not .Values.terms }}{{ fail "Accept the terms" }}{{ end }}"#,
    );
    sandbox
        .follow("import chart -f manifests.yaml")
        .exits(2, &["does not render", "Accept the terms", "after `--`"]);
    sandbox.follow("import chart -f manifests.yaml -- --set terms=accepted").ok();
    sandbox.follow("check").ok();
}

fn init_points_to_import() {
    assert_contains(
        &project("fixtures/charts/ferry").run("init -f manifests.yaml").ok().stdout,
        &["has a chart already: chart", "`kustochart import chart -f manifests.yaml`"],
    );
}
