//! What `sync` writes for each kind of change, and what it leaves.

use serde_json::json;

use super::{ferry, imported};
use crate::support::{Sandbox, assert_contains};

tests! {
    [Helm, Git]: what_git_lacks_is_saved_before_it_goes;
    [Helm]: each_change_takes_the_lines_that_a_person_would_write, defaults_change_in_values_yaml, a_list_comes_out_of_its_branch,
        a_role_changes_in_both_branches, a_new_object_fits_the_chart, what_is_dropped_goes_unless_it_holds_data,
        what_has_no_place_is_reported_with_its_line, an_edit_by_hand_is_not_undone, a_secret_is_neither_shown_nor_copied,
        line_endings_and_braces_stay_text, a_role_with_rules_does_not_become_an_aggregate,
        a_digest_and_a_large_number_render_as_written, a_key_that_a_helper_prints_is_not_repeated, what_others_rely_on_stays,
        a_webhook_comes_and_goes_behind_its_switch, fields_that_exclude_each_other_change_together;
}

fn later(case: &str) -> Sandbox {
    let sandbox = imported(&format!("faults/follow/{case}"));
    sandbox.write("manifests.yaml", sandbox.read("later.yaml"));
    sandbox.synced();
    sandbox
}

fn each_change_takes_the_lines_that_a_person_would_write() {
    let table: [(&str, &str, &[&str]); 12] = [
        (
            "ferry:v1.0.0",
            "ferry:v1.1.0",
            &["-appVersion: v1.0.0 # the image's tag", "+appVersion: v1.1.0 # the image's tag"],
        ),
        ("level=info", "level=debug", &["-logLevel: info", "+logLevel: debug"]),
        ("--leader-elect,", "--leader-elect, --fast,", &["+            - --fast"]),
        ("--leader-elect, ", "", &["-            - --leader-elect"]),
        ("\"8080\"", "\"9090\"", &["-            - --port=8080", "+            - --port=9090"]),
        (
            "calm}",
            "calm}, {name: TIDE, value: low}",
            &["+            - name: TIDE", "+              value: \"low\""],
        ),
        (
            "/healthz",
            "/livez",
            &["-              path: /healthz # cheap", "+              path: /livez # cheap"],
        ),
        (
            "[pods]",
            "[pods, secrets]",
            &["-  resources: [\"pods\"]", "+  resources: [\"pods\", \"secrets\"]"],
        ),
        (
            "[CREATE]",
            "[CREATE, UPDATE]",
            &["-        operations: [CREATE]", "+        operations: [CREATE, UPDATE]"],
        ),
        ("workers: 2", "workers: 4", &["-workers: 2", "+workers: 4"]),
        ("{size: 10}", "{size: 10, ttl: 5}", &["+      ttl: 5"]),
        ("type: integer", "minimum: 1\n            type: integer", &["+            minimum: 1"]),
    ];
    for (old, new, lines) in table {
        let sandbox = ferry();
        sandbox.replace("manifests.yaml", old, new);
        assert_eq!(sandbox.synced(), lines, "{new}");
    }
}

fn defaults_change_in_values_yaml() {
    let moved = later("image-moves-registry").yaml("chart/values.yaml");
    assert_eq!(moved["image"], json!({"repository": "new.example.com/demo", "tag": "v2.0.0"}));
    let values = later("new-defaults").yaml("chart/values.yaml");
    assert_eq!(
        [&values["resources"]["limits"]["memory"], &values["livenessProbe"]["httpGet"]["path"]],
        ["512Mi", "/livez"]
    );
}

fn a_list_comes_out_of_its_branch() {
    let sandbox = later("new-volume");
    for (tls, count) in [(false, 1), (true, 2)] {
        let render = sandbox.rendered(&format!("--set tls={tls}"));
        let mounts = render.container("manager")["volumeMounts"].as_array().unwrap();
        assert_eq!((&mounts[0]["mountPath"], mounts.len()), (&json!("/scratch"), count));
        assert_eq!(
            render.pod("Deployment/demo-manager")["volumes"].as_array().unwrap().len(),
            count
        );
    }
}

fn a_role_changes_in_both_branches() {
    let sandbox = later("role-in-both-branches");
    for (scope, kind) in [("cluster", "ClusterRole"), ("namespace", "Role")] {
        let render = sandbox.rendered(&format!("--set scope={scope}"));
        assert_eq!(
            render[&format!("{kind}/demo-manager")]["rules"][0]["resources"],
            json!(["pods", "secrets"])
        );
    }
}

const NEW_OBJECTS: &str = "---
apiVersion: v1
kind: Service
metadata: {name: ferry-metrics, namespace: ferry-system}
spec: {selector: {control-plane: manager}, ports: [{port: 8080}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: ferry-leases, namespace: ferry-system}
rules: [{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: ferry-leases, namespace: ferry-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ferry-leases}
subjects: [{kind: ServiceAccount, name: ferry-controller-manager, namespace: ferry-system}]
";

fn a_new_object_fits_the_chart() {
    let sandbox = ferry();
    let crd =
        sandbox.read("chart/crds/boats.yaml").replace("boats", "docks").replace("Boat", "Dock");
    sandbox.append("manifests.yaml", &(crd + NEW_OBJECTS));
    sandbox.synced();
    assert!(sandbox.path("chart/crds/docks.example.com.yaml").exists());
    let render = crate::support::Objects::decode(
        &crate::support::Helm::V3.run(&sandbox, "template mine chart -n team").ok().stdout,
    );
    let (service, binding) =
        (&render["Service/mine-op-metrics"], &render["RoleBinding/mine-op-leases"]);
    assert_eq!(service["metadata"]["namespace"], "team");
    assert_eq!(service["spec"]["selector"], json!({"app.kubernetes.io/instance": "mine"}));
    assert_eq!(binding["roleRef"]["name"], render["Role/mine-op-leases"]["metadata"]["name"]);
    assert_eq!(
        binding["subjects"],
        json!([{"kind": "ServiceAccount", "name": "mine-op", "namespace": "team"}])
    );
    assert!(
        sandbox
            .rendered("--set rbac.create=false")
            .names()
            .iter()
            .all(|name| !name.contains("Role"))
    );
}

fn what_is_dropped_goes_unless_it_holds_data() {
    let sandbox = ferry();
    let (manifests, chart) = (sandbox.read("manifests.yaml"), sandbox.files("chart"));
    sandbox.append("manifests.yaml", NEW_OBJECTS);
    sandbox.synced();
    sandbox.write("manifests.yaml", &manifests);
    sandbox.synced();
    assert_eq!(sandbox.files("chart"), chart);

    sandbox.write("manifests.yaml", manifests.split_once("---\n").unwrap().1);
    assert_contains(
        &sandbox.follow("sync").exits(1, &[]).stdout,
        &["boats.example.com", "it may hold data"],
    );
    assert_eq!(sandbox.files("chart"), chart);
    sandbox.follow("sync --accept").ok();
    sandbox.follow("check").ok();
}

fn what_has_no_place_is_reported_with_its_line() {
    let sandbox = ferry();
    sandbox.replace("chart/templates/deployment.yaml", "\"calm\"", "{{ \"CALM\" | lower }}");
    sandbox.replace("manifests.yaml", "calm", "rough");
    sandbox.replace("manifests.yaml", "128Mi", "1Gi");
    let before = sandbox.files(".");
    let planned = sandbox.follow("sync --dry-run").exits(1, &["has left 1 difference"]).stdout;
    assert_contains(
        &planned,
        &[
            "+    memory: 1Gi",
            "env[MODE].value (chart/templates/deployment.yaml:27)",
            "value: rough",
        ],
    );
    assert_eq!(sandbox.files("."), before);
    sandbox.follow("sync").exits(1, &[]);
    assert_contains(&sandbox.read("chart/values.yaml"), &["1Gi"]);
}

fn an_edit_by_hand_is_not_undone() {
    let sandbox = ferry();
    sandbox.replace(
        "chart/templates/deployment.yaml",
        "      containers:",
        "      priorityClassName: high\n      containers:",
    );
    sandbox.follow("check").ok();
    sandbox.replace("chart/values.yaml", "128Mi", "512Mi");
    sandbox.follow("sync --accept").ok();
    sandbox.replace("chart/values.yaml", "512Mi", "1Gi");
    sandbox.follow("check").exits(1, &[]);
    assert_contains(&sandbox.follow("sync").exits(1, &[]).stdout, &["the chart's side was edited"]);
    assert_contains(&sandbox.read("chart/values.yaml"), &["1Gi"]);
}

fn a_secret_is_neither_shown_nor_copied() {
    let sandbox = ferry();
    let secret = |name: &str, data: &str| {
        format!(
            "---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: {name}\nstringData:\n  key: {data}\n"
        )
    };
    sandbox.write(
        "chart/templates/login.yaml",
        "# The operand's login.\n".to_owned() + &secret("login", "sample"),
    );
    sandbox.append(
        "manifests.yaml",
        &(secret("login", "hunter2") + &secret("other", "hunter3").replace("key", "token")),
    );
    for (command, code) in [("check --json", 1), ("sync", 1), ("sync --accept", 0)] {
        let run = sandbox.follow(command).exits(code, &[]);
        assert!(
            run.stdout.contains("Secret/login") && !format!("{run:?}").contains("hunter"),
            "{run:?}"
        );
    }
    assert!(
        sandbox
            .files(".")
            .iter()
            .all(|(path, text)| path == "manifests.yaml" || !text.contains("hunter"))
    );
}

fn line_endings_and_braces_stay_text() {
    let sandbox = ferry();
    sandbox.replace("chart/templates/deployment.yaml", "\n", "\r\n");
    sandbox.replace(
        "manifests.yaml",
        "calm}",
        "calm}, {name: FORMAT, value: '{{ .Name }}: \"x\"'}",
    );
    sandbox.synced();
    let template = sandbox.read("chart/templates/deployment.yaml");
    assert_eq!(template.matches('\n').count(), template.matches("\r\n").count());
    assert_eq!(sandbox.rendered("").container("operator")["env"][1]["value"], "{{ .Name }}: \"x\"");
}

fn a_role_with_rules_does_not_become_an_aggregate() {
    let sandbox = ferry();
    let aggregate = "{name: ferry-manager-role}\naggregationRule: {clusterRoleSelectors: [{matchLabels: {part: manager}}]}\n---\n\
        apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: ferry-part, labels: {part: manager}}\n";
    sandbox.replace("manifests.yaml", "{name: ferry-manager-role}\n", aggregate);
    sandbox.follow("check").ok();
}

fn a_digest_and_a_large_number_render_as_written() {
    let (sandbox, tag) = (ferry(), format!("v2@sha256:{}", "a".repeat(64)));
    sandbox.replace("manifests.yaml", "ferry:v1.0.0", &format!("ferry:{tag}"));
    sandbox.replace("manifests.yaml", "workers: 2", "workers: 2000000");
    sandbox.synced();
    assert_eq!(
        sandbox.yaml("chart/values.yaml")["image"],
        json!({"repository": "example.com/ferry", "tag": tag})
    );
    assert_contains(
        &sandbox.rendered("")["ConfigMap/test-op-settings"].to_string(),
        &["workers: 2000000"],
    );
}

fn a_key_that_a_helper_prints_is_not_repeated() {
    let sandbox = ferry();
    let helper = r#"{{ define "mounts" }}{{ with .Values.volumeMounts }}
{{- printf "volumeMounts:" | nindent 10 }}
{{- toYaml . | nindent 12 }}
{{- end }}{{ end }}"#;
    sandbox.write("chart/templates/_mounts.tpl", helper);
    sandbox.replace(
        "chart/templates/deployment.yaml",
        "          ports:",
        "          {{- include \"mounts\" . }}\n          ports:",
    );
    sandbox.replace(
        "manifests.yaml",
        "        env:",
        "        volumeMounts: [{name: a, mountPath: /a}]\n        env:",
    );
    assert_eq!(sandbox.synced(), ["+volumeMounts:", "+  - name: a", "+    mountPath: /a"]);
}

fn what_others_rely_on_stays() {
    let account = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: ferry-controller-manager, namespace: ferry-system}\n---\n";
    for (old, new, reason) in [
        ("kind: Deployment", "kind: DaemonSet", "has another kind"),
        (account, "", "still refers to it"),
    ] {
        let sandbox = ferry();
        let chart = sandbox.files("chart");
        sandbox.replace("manifests.yaml", old, new);
        assert_contains(&sandbox.follow("sync").exits(1, &[]).stdout, &[reason]);
        assert_eq!(sandbox.files("chart"), chart);
    }
}

fn a_webhook_comes_and_goes_behind_its_switch() {
    let sandbox = ferry();
    sandbox.replace("manifests.yaml", "Validating", "Mutating");
    sandbox.replace("manifests.yaml", "validating", "mutating");
    sandbox.synced();
    let webhooks = |flags: &str| {
        let render = sandbox.rendered(flags);
        Vec::from_iter(
            render.names().into_iter().filter(|name| name.contains("Webhook")).map(str::to_owned),
        )
    };
    assert_eq!(webhooks(""), [""; 0]);
    assert_eq!(
        webhooks("--set webhook.enabled=true"),
        ["MutatingWebhookConfiguration/test-op-mutating-webhook-configuration"]
    );
}

fn fields_that_exclude_each_other_change_together() {
    let sandbox = ferry();
    let service = "service: {name: ferry-webhook-service, namespace: ferry-system, path: /boats}";
    sandbox.replace("manifests.yaml", service, "url: 'https://example.com'");
    sandbox.synced();
    let render = sandbox.rendered("--set webhook.enabled=true");
    let webhook = &render["ValidatingWebhookConfiguration/test-op-validating"]["webhooks"][0];
    assert_eq!(webhook["clientConfig"], json!({"url": "https://example.com"}));
}

fn what_git_lacks_is_saved_before_it_goes() {
    let sandbox = ferry();
    sandbox.git("init -q");
    sandbox.git("add .");
    let template =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: mine}\nstringData: {key: only-here}\n";
    sandbox.write("chart/templates/mine.yaml", template);
    sandbox.replace("manifests.yaml", "128Mi", "1Gi");
    sandbox.follow("sync").exits(0, &["before-sync"]);
    assert!(!sandbox.path("chart/templates/mine.yaml").exists());
    let mut saved = sandbox.files("dist/.kustochart/before-sync");
    saved.remove(".gitignore").unwrap();
    assert_eq!(Vec::from_iter(saved.into_values()), [template]);
}
