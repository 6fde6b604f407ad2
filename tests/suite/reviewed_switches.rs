//! What `diff` finds behind the switches of a hand-written chart.

use crate::secrets::CANARY;
use crate::support::{Helm, Sandbox, assert_contains};

tests! {
    [Helm]: a_default_behind_a_switch_is_reviewed, a_switch_within_a_feature_is_tried, what_is_new_and_refused_by_the_old_schema_is_tried,
        a_change_in_plain_sight_is_said_once, chance_behind_a_switch_is_no_change;
}

const VALUES: &str = "\
sidecar: {enabled: false, debug: false, image: {tag: '1'}, securityContext: {privileged: false}}
tests: {enabled: false}
";

const TEMPLATE: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: a}
spec:
  template:
    spec:
      hostIPC: false
      {{- if .Values.tests.enabled }}
      subdomain: {{ randAlpha 9 | lower }}
      {{- end }}
      {{- if and .Values.sidecar.enabled .Values.sidecar.debug }}
      hostPID: false
      {{- end }}
      containers:
        - {name: app, image: 'example.com/a:1'}
        {{- if .Values.sidecar.enabled }}
        - name: side
          image: example.com/side:{{ .Values.sidecar.image.tag }}
          securityContext: {{ toJson .Values.sidecar.securityContext }}
        {{- end }}
{{- if .Values.tests.enabled }}
---
apiVersion: v1
kind: Pod
metadata: {name: test-{{ randAlpha 9 | lower }} }
spec: {hostNetwork: true, containers: [{name: test, image: 'example.com/test:1'}]}
{{- end }}
";

/// The same chart as `old` and as `new`.
fn twins() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("new/Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0}");
    sandbox.write("new/values.yaml", VALUES);
    sandbox.write("new/templates/a.yaml", TEMPLATE);
    sandbox.copy(&sandbox.path("new"), "old");
    sandbox
}

fn review(sandbox: &Sandbox) -> String {
    let [three, four] =
        [Helm::V3, Helm::V4].map(|helm| helm.drive(sandbox, "diff old new").ok().stdout);
    assert_eq!(three, four);
    four
}

fn a_default_behind_a_switch_is_reviewed() {
    let sandbox = twins();
    sandbox.replace("new/values.yaml", "tag: '1'", "tag: '2'");
    assert_contains(&review(&sandbox), &["example.com/side:1 → 2", "a patch change"]);

    sandbox.replace("new/values.yaml", "privileged: false", "privileged: true");
    let text = review(&sandbox);
    let alarm = "Deployment/a with sidecar.enabled=true:\n      containers[side].securityContext.privileged: false → true";
    assert!(text.starts_with(&format!("Security\n  more-privilege\n    {alarm}\n\n")), "{text}");
}

fn a_switch_within_a_feature_is_tried() {
    let sandbox = twins();
    sandbox.replace("new/templates/a.yaml", "hostPID: false", "hostPID: true");
    let alarm =
        "Deployment/a with sidecar.enabled=true and sidecar.debug=true: hostPID: false → true";
    assert_contains(&review(&sandbox), &[alarm]);
}

fn what_is_new_and_refused_by_the_old_schema_is_tried() {
    let sandbox = twins();
    let closed = r#"{"properties": {"sidecar": {}, "tests": {}}, "additionalProperties": false}"#;
    sandbox.write("old/values.schema.json", closed);
    sandbox.write("new/values.yaml", format!("{VALUES}agent: false"));
    let agent = format!(
        "{{{{ if .Values.agent }}}}
{{apiVersion: v1, kind: Secret, metadata: {{name: s}}, stringData: {{k: {CANARY}}}}}
---
{{apiVersion: v1, kind: Pod, metadata: {{name: agent}}, spec: {{containers: [], volumes: [{{name: v, hostPath: {{path: /{CANARY}}}}}]}}}}
{{{{ end }}}}"
    );
    sandbox.write("new/templates/agent.yaml", agent);
    let text = review(&sandbox);
    assert_contains(
        &text,
        &["Pod/agent with agent=true: spec.volumes[v].hostPath.path: (none) → /(hidden"],
    );
    assert!(!text.contains(CANARY), "{text}");
}

fn a_change_in_plain_sight_is_said_once() {
    let sandbox = twins();
    sandbox.replace("new/templates/a.yaml", "hostIPC: false", "hostIPC: true");
    let text = review(&sandbox);
    assert_eq!(text.matches("hostIPC").count(), 1, "{text}");
    assert!(!text.contains(" with "), "{text}");
}

fn chance_behind_a_switch_is_no_change() {
    let sandbox = twins();
    sandbox.write("new/templates/a.yaml", format!("# Reworded.\n{TEMPLATE}"));
    assert_eq!(review(&sandbox), "No changes.\n");
}
