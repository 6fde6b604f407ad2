//! `verify` catches the bugs that a template could plausibly have.

use crate::support::{Helm, Sandbox, seed};

tests! {
    [Helm]: nine_in_ten_bugs_in_the_workloads_are_caught, nine_in_ten_bugs_in_the_other_objects_are_caught,
        nine_in_ten_bugs_in_the_helpers_are_caught;
}

/// The files whose path has some text, a text in them, and what a bug puts in its place.
type Bug = (&'static str, &'static str, &'static str);

#[rustfmt::skip]
const IN_WORKLOADS: &[Bug] = &[
    ("horizontal", "    name: parcel-controller-manager", "    name: parcel-none"),
    ("horizontal", "autoscaling.minReplicas", "autoscaling.maxReplicas"),
    ("deployment", r#"podLabels "own" (keys $selectorLabels)"#, "podLabels"),
    ("deployment", "      volumes:\n", "      volumes:\n{{- toYaml $values.extraVolumes | nindent 8 }}\n      {{ empty $values.extraVolumes | ternary \"volumes\" \"x\" }}:\n"),
    ("deployment", r#""own" $metricsProxy.args"#, r#""own" (and (not $metricsProxy.extraArgs) $metricsProxy.args)"#),
    ("deployment", r#" "common" .Values.global.env"#, ""),
    ("deployment", r#" "openshift" $.Values.openshift.enabled"#, ""),
    ("deployment", r#"(not (kindIs "invalid" $values.replicas))"#, "$values.replicas"),
    ("deployment", r#"not (kindIs "invalid" $values.terminationGracePeriodSeconds)"#, "$values.terminationGracePeriodSeconds"),
    ("deployment", "(list $values.tolerations .Values.global.tolerations)", "(list ($values.tolerations | default .Values.global.tolerations))"),
    ("deployment", r#""to" $values.ports.health"#, r#""to" 8081"#),
    ("deployment", r#""to" $values.ports.metrics"#, r#""to" 8080"#),
    ("deployment", "with $values.extraContainers }}", "with $values.extraContainers | default list | rest }}"),
    ("deployment", r#""image" $metricsProxy.image"#, r#""image" (omit $metricsProxy.image "digest")"#),
];

#[rustfmt::skip]
const IN_OTHERS: &[Bug] = &[
    ("poddisruption", r#""control-plane" "controller-manager""#, r#""control-plane" "none""#),
    ("webhookconfiguration", r#""file" "ca.crt""#, r#""file" "tls.key""#),
    ("webhookconfiguration", r#""file" "ca.crt""#, r#""file" "tls.crt""#),
    ("-generated", r#""file" "tls.key""#, r#""file" "tls.crt""#),
    ("/role-parcel-manager", "      - delete\n", "      - '*'\n"),
    ("/role-parcel-manager", "      - depots/status\n", ""),
    ("clusterrole-parcel-manager-cluster-wide", "      - routes\n", "      - '*'\n"),
    ("/rolebinding-parcel-manager", "  kind: Role\n", "  kind: Cluster\n"),
    ("binding-parcel-controller-manager-extra", r#"name "-extra")"#, r#"name "-more")"#),
    ("clusterrole-parcel-controller-manager-extra", "rules:\n", "rules:\n  - {apiGroups: ['*'], resources: ['*'], verbs: ['*']}\n"),
    ("/service-", r#"include "demo.annotations" (dict "root" $ "extra" $values.annotations)"#, "and $values.annotations (toYaml $values.annotations)"),
    ("rbac/", r#"{{- include "demo.labels" (dict "root" $)"#, r#"{{- include "demo.labels" (dict "root" (omit $ "Values" | merge (dict "Values" dict)))"#),
];

#[rustfmt::skip]
const IN_HELPERS: &[Bug] = &[
    ("_helpers", "}}@{{ . }}", "}}:{{ . }}"),
    ("_helpers", r#"print (trimSuffix "/" .) "/" $repository"#, r#"print $name (trunc 3 .)"#),
    ("_helpers", r#"ternary . (dict "name" .)"#, r#"ternary . (dict "secret" .)"#),
    ("_chart-flags", "concat $result $others (.extra | default list)", ".extra | default $result"),
    ("_chart-flags", r#"$name "=" (include"#, r#"$name ":" (include"#),
    ("_chart-env", "list .common .given", "list (and (not .given) .common) .given"),
    ("_chart-pods", r#""runAsUser" "runAsGroup" "fsGroup""#, r#""runAsUser" "runAsGroup""#),
    ("_chart-yaml", "(has $key ($.own | default list))", r#"(and (has $key ($.own | default list)) (contains "/" $key))"#),
    ("_chart-yaml", r#"or $value (not (has (kindOf $value) (list "invalid" "map" "slice")))"#, "$value"),
    ("_chart-yaml", "concat $items (. | default list)", ". | default $items"),
];

/// Puts each bug into one of the places where it fits, which the seed chooses.
fn assert_caught(bugs: &[Bug]) {
    let sandbox = Sandbox::built_example();
    // A check that fails any chart would seem to catch every bug.
    Helm::V4.drive(&sandbox, "verify dist/demo --name demo").ok();
    let mut random = fastrand::Rng::with_seed(seed().into());
    let mut missed: Vec<&Bug> = Vec::new();
    for bug @ (file, right, wrong) in bugs {
        sandbox.copy(&sandbox.path("dist/demo"), "damaged");
        let files = sandbox.files("damaged");
        let places =
            files.iter().filter(|(path, _)| path.contains(file) && path.contains("templates/"));
        let places = places.flat_map(|(path, text)| {
            text.match_indices(right).map(move |(at, _)| (path, text, at))
        });
        let (path, text, at) =
            random.choice(Vec::from_iter(places)).unwrap_or_else(|| panic!("no place for {bug:?}"));
        sandbox.write(
            &format!("damaged/{path}"),
            [&text[..at], wrong, &text[at + right.len()..]].concat(),
        );
        // A bug that breaks the default render would show nothing about the other checks.
        assert_eq!(Helm::V4.render(&sandbox, "damaged", ""), sandbox.render(""), "{bug:?}");
        let run = Helm::V4.drive(&sandbox, "verify damaged --name demo");
        assert!(run.code < 2, "{bug:?}: {}", run.stderr);
        missed.extend((run.code == 0).then_some(bug));
    }
    assert!(missed.len() * 10 <= bugs.len(), "{missed:#?}");
}

fn nine_in_ten_bugs_in_the_workloads_are_caught() {
    assert_caught(IN_WORKLOADS);
}

fn nine_in_ten_bugs_in_the_other_objects_are_caught() {
    assert_caught(IN_OTHERS);
}

fn nine_in_ten_bugs_in_the_helpers_are_caught() {
    assert_caught(IN_HELPERS);
}
