//! Small inputs, and the templates that the rules make of them. The tests in `tests/suite` render such templates with Helm.

use crate::config::{Overrides, Project};
use crate::kube::{self, Manifests, Scopes};
use crate::project::{Analysis, Sources};
use crate::support::diagnostic::Result;
use crate::support::source::Source;

const WEB: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: home}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      serviceAccountName: robot
      containers:
      - {name: web, image: 'web:1', args: [--quiet, --namespace=home], ports: [{containerPort: 80}]}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot, namespace: home}}
---
{apiVersion: v1, kind: Service, metadata: {name: web, namespace: home}, spec: {selector: {app: web}, ports: [{port: 1, targetPort: 80}]}}
";

/// An autoscaler would put a condition of its own on `replicas`.
const NO_SCALER: &str = "drop = ['web.autoscaling']\n";

/// Runs a test on some manifests, whose main namespace is `home`, and on the rest of a `[[chart]]`.
pub(super) fn with_analysis<T>(
    manifests: &str,
    rules: &str,
    test: impl FnOnce(&Analysis) -> Result<T>,
) -> Result<T> {
    let toml = format!("[[chart]]\nname = 'c'\nversion = '1.0.0'\nmanifests = ['unread']\n{rules}");
    let project =
        Project::parse(Source::new("release.toml", toml), "".as_ref(), &Overrides::default())?;
    let objects = kube::parse(manifests);
    let scopes = Scopes::of(&objects);
    let sources = Sources::of(Manifests::new(objects, Some("home".into()), scopes)?);
    test(&Analysis::of(&project.charts[0], &sources, &mut Vec::new())?)
}

/// All files of the chart as one text, with no indentation.
fn chart_text(manifests: &str, rules: &str) -> Result<String> {
    let version = semver::Version::new(1, 0, 0);
    let chart = with_analysis(manifests, rules, |analysis| {
        super::generate(analysis, version, &mut Vec::new())
    })?;
    Ok(unindented(&String::from_utf8(chart.files.into_values().flatten().collect()).unwrap()))
}

fn unindented(text: &str) -> String {
    text.trim().lines().map(str::trim).collect::<Vec<_>>().join("\n")
}

/// Asserts that the chart has each of some runs of lines.
#[track_caller]
fn assert_makes(manifests: &str, rules: &str, expected: &[&str]) {
    let text = chart_text(manifests, rules).unwrap();
    for lines in expected {
        assert!(text.contains(&unindented(lines)), "{lines}\nis not in:\n{text}");
    }
}

fn rule(table: &str, value: &str, path: &str, more: &str) -> String {
    let path = path.replace('~', "spec.template.spec.containers.0");
    format!(
        "[[chart.{table}]]\nvalue = '{value}'\ntarget = 'Deployment/*'\npath = '{path}'\n{more}\n"
    )
}

#[test]
fn a_field_becomes_a_standard_value() {
    assert_makes(
        WEB,
        "",
        &[
            r#"{{- if and (not $values.autoscaling.enabled) (not (kindIs "invalid" $values.replicas)) }}
           replicas: {{ $values.replicas | int64 }}
           {{- end }}"#,
            "# -- Number of pods. Null leaves that to an autoscaler.\nreplicas: 2",
        ],
    );
}

#[test]
fn a_dropped_value_leaves_its_field_as_written() {
    assert_makes(
        WEB,
        "drop = ['web.replicas', 'web.autoscaling']",
        &["spec:\nreplicas: 2\nselector:"],
    );
    assert!(!chart_text(WEB, "drop = ['web.enabled']").unwrap().contains("web.enabled"));
}

#[test]
fn an_exposed_field_replaces_its_standard_value() {
    let text = chart_text(WEB, &rule("expose", "count", "spec.replicas", "")).unwrap();
    assert!(
        text.contains("replicas: {{ .Values.count | int64 }}") && !text.contains("web.replicas")
    );
}

#[test]
fn a_standard_value_steps_aside_for_a_key_of_the_maintainers() {
    assert_makes(
        WEB,
        &format!(
            "{NO_SCALER}{}",
            rule("expose", "web.replicas", "spec.paused", "type = 'boolean'")
        ),
        &["spec:\nreplicas: 2\n", "paused: {{ $values.replicas }}"],
    );
}

#[test]
fn conditions_and_a_value_compose_in_any_order() {
    let mut rules =
        [rule("toggle", "a", "spec.replicas", ""), rule("expose", "count", "spec.replicas", "")];
    for _ in 0..2 {
        assert_makes(
            WEB,
            &format!("{NO_SCALER}{}", rules.concat()),
            &[r#"{{- if and .Values.a (not (kindIs "invalid" .Values.count)) }}"#],
        );
        rules.reverse();
    }
}

#[test]
fn a_computed_part_becomes_a_placeholder_in_a_default() {
    assert_makes(
        WEB,
        "",
        &[
            "args:\n- --quiet\n- --namespace={{ .Release.Namespace }}",
            "The chart fills in `{{ .Release.Namespace }}`",
        ],
    );
}

#[test]
fn a_conditional_item_stands_within_a_default() {
    assert_makes(
        WEB,
        &format!(
            "drop = ['namespaceOverride']\n{}",
            rule("toggle", "quiet", "~.args", "flag = '--quiet'")
        ),
        &[r#"
        default:
          - --quiet
          - "--namespace={{ .Release.Namespace }}"
        current:
          {{- if .Values.quiet }}
          - --quiet
          {{- else }}
          - null
          {{- end }}"#],
    );
}

#[test]
fn a_reference_follows_a_name() {
    assert_makes(
        WEB,
        "",
        &["serviceAccountName: {{ .Values.serviceAccounts.robot.name | quote }}"],
    );
    let name = r#"serviceAccountName: {{ .Values.serviceAccounts.robot.name | default (include "c.name" (dict "root" $ "suffix" "robot")) | quote }}"#;
    assert_makes(WEB, "release-names = true", &[name]);
}

#[test]
fn selectors_follow_a_label_and_services_a_port() {
    let rules = rule("expose", "app", "spec.selector.matchLabels.app", "")
        + &rule("expose", "port", "~.ports.0.containerPort", "");
    let text = chart_text(WEB, &rules).unwrap();
    assert_eq!(
        text.matches(r#"app: {{ include "c.json" (include "c.text" .Values.app) }}"#).count(),
        5,
        "{text}"
    );
    assert!(text.contains(r#"targetPort: {{ include "c.json" .Values.port }}"#));
}

#[test]
fn a_guaranteed_entry_survives_a_switch_around_it() {
    assert_makes(
        WEB,
        &rule("toggle", "a", "spec.template.metadata.labels", ""),
        &["{{- if not .Values.a }}\nlabels:\napp: web\n{{- with include \"c.podLabels\""],
    );
}

#[test]
fn a_choice_is_printed_with_else() {
    let hooks = "{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: m},
        webhooks: [{name: a, timeoutSeconds: 1}, {name: b, timeoutSeconds: 2}]}";
    assert_makes(
        hooks,
        "drop = ['admissionWebhooks.mutating.webhooks']",
        &["
        {{- if .Values.admissionWebhooks.mutating.timeoutSeconds }}
        timeoutSeconds: {{ .Values.admissionWebhooks.mutating.timeoutSeconds | int64 }}
        {{- else }}
        timeoutSeconds: 2
        {{- end }}"],
    );
}

#[test]
fn a_claim_gains_the_keep_policy() {
    assert_makes(
        "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}",
        "",
        &[
            "{{- if .Values.persistence.data.keep }}\nhelm.sh/resource-policy: keep\n{{- end }}",
            "namespace: {{ .Values.namespaceOverride | default .Release.Namespace | quote }}",
        ],
    );
}

#[test]
fn a_new_item_is_there_while_any_of_its_values_is_set() {
    let field = |value, field| {
        rule("expose", value, &format!("~.ports.[name=extra].{field}"), "type = 'integer'")
    };
    assert_makes(
        WEB,
        &(field("a", "containerPort") + &field("b", "hostPort")),
        &[r#"{{- if or (not (kindIs "invalid" .Values.a)) (not (kindIs "invalid" .Values.b)) }}
           - name: extra"#],
    );
}

#[test]
fn edits_that_cannot_compose_show_both_owners() {
    let label = "spec.template.metadata.labels.app";
    for (rules, lines) in [
        (rule("expose", "a", "spec.replicas", "") + &rule("expose", "b", "spec.replicas", ""), 2),
        (rule("expose", "a", "spec", "") + &rule("expose", "b", "spec.replicas", ""), 2),
        (
            rule("expose", "a", label, "")
                + &rule("expose", "b", "spec.selector.matchLabels.app", ""),
            2,
        ),
        (
            rule("expose", "a", "~.args", "flag = '--new'")
                + &rule("expose", "b", "~.args", "flag = '--new'"),
            2,
        ),
        (rule("toggle", "a", label, ""), 1),
    ] {
        let error = chart_text(WEB, &rules).unwrap_err().diagnostic;
        assert_eq!(error.places.len(), lines, "{rules}");
        assert_eq!(error.message.contains("the built-in rule for selectors"), lines == 1);
    }
}

#[test]
fn a_helper_lists_the_certificates_in_a_fixed_order() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let certificates = names.map(|name| {
        format!(
            "{{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {{name: {name}}},
              spec: {{secretName: {name}, dnsNames: [{name}.home.svc]}}}}"
        )
    });
    let text = chart_text(&certificates.join("\n---\n"), "").unwrap();
    let listed = text
        .lines()
        .filter_map(|line| line.strip_prefix('"').filter(|rest| rest.contains("caKey")));
    assert_eq!(listed.map(|rest| &rest[..1]).collect::<Vec<_>>(), names);
}
