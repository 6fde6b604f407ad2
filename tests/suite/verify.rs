//! `verify` passes on what `build` makes, and names the fault in what has been damaged.

use serde_json::{Value, json};

use crate::expose::example_with;
use crate::support::{Helm, Sandbox, assert_contains, case, object};

tests! {
    []: a_missing_or_broken_helm_is_named, what_is_no_chart_is_refused;
    [Helm]: a_folder_and_an_archive_pass, a_damaged_chart_fails_at_the_right_field, the_report_gives_both_values_and_the_line,
        what_release_toml_changes_is_understood, a_reference_that_misses_a_release_name_dangles, a_secret_is_not_shown,
        damage_that_the_defaults_hide_is_found, the_charts_own_test_values_are_tried, a_switch_that_leaves_a_reference_dangling_fails,
        a_value_that_has_become_a_group_is_reported, the_manifests_own_names_are_no_fault, a_narrow_kube_version_is_heeded,
        damage_to_the_maintainers_rules_is_found, one_object_may_be_moved_away;
    [Helm, Cluster]: the_cluster_has_the_last_word;
}

const DEPLOYMENT: &str = "dist/demo/templates/workloads/deployment-parcel-controller-manager.yaml";

fn findings(sandbox: &Sandbox) -> Vec<Value> {
    let answer =
        Helm::V4.drive(sandbox, "verify dist/demo --json").exits(1, &["verify found"]).json();
    answer["charts"][0]["checks"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|check| check["findings"].as_array().unwrap().clone())
        .collect()
}

fn built(settings: &str) -> Sandbox {
    let sandbox = example_with(settings);
    sandbox.run("build").ok();
    sandbox
}

fn a_folder_and_an_archive_pass() {
    let sandbox = example_with("");
    sandbox.run("package --image example.com/stamped:v2").quiet();
    Helm::V3.drive(&sandbox, "verify dist/demo-0.1.0.tgz").quiet();
    assert_contains(
        &Helm::V4.drive(&sandbox, "verify").quiet().stdout,
        &["ok     gives the manifests back", "ok     each of"],
    );
    assert!(!sandbox.path("dist/demo").exists());
}

fn a_damaged_chart_fails_at_the_right_field() {
    let role = "dist/demo/templates/rbac/clusterrole-parcel-manager.yaml";
    let hooks = "dist/demo/templates/webhooks/mutatingwebhookconfiguration-parcel-mutating.yaml";
    let policy = "dist/demo/templates/network/networkpolicy-parcel-controller-manager.yaml";
    let apps_rule = "  - apiGroups:\n      - apps\n    resources:\n      - deployments\n    verbs:\n      - create\n      - delete\n      - get\n      - list\n      - patch\n      - watch\n";
    let manager = "Deployment/parcel-controller-manager";
    for (path, old, new, object, field) in [
        (role, apps_rule, "", "ClusterRole/parcel-manager", json!("rules.1")),
        (
            DEPLOYMENT,
            "Mode: 288",
            "Mode: '288'",
            manager,
            json!("spec.template.spec.volumes.0.secret.defaultMode"),
        ),
        (
            hooks,
            "namespace: {{ .Values.namespaceOverride | default .Release.Namespace",
            "namespace: {{ .Values.namespaceOverride | default \"parcel-system\"",
            "MutatingWebhookConfiguration/parcel-mutating",
            json!("webhooks.0.clientConfig.service.namespace"),
        ),
        (
            policy,
            "namespace: {{ .Values.namespaceOverride | default .Release.Namespace",
            "namespace: {{ .Values.namespaceOverride | default \"parcel-system\"",
            "NetworkPolicy/parcel-controller-manager",
            json!("metadata.namespace"),
        ),
        (
            DEPLOYMENT,
            "{{ $values.replicas | int64 }}",
            "1",
            "values.yaml",
            json!("controllerManager.replicas"),
        ),
        (
            DEPLOYMENT,
            "(list $values.tolerations",
            "(list list",
            "values.yaml",
            json!("controllerManager.tolerations"),
        ),
        (
            policy,
            "if .Values.networkPolicies.enabled",
            "if true",
            "values.yaml",
            json!("networkPolicies.enabled"),
        ),
        (
            policy,
            "{{- else if .Values.networkPolicies.enabled }}",
            "{{- else if not .Values.networkPolicies.enabled }}{{ fail \"no\" }}{{ else }}",
            "values.yaml",
            json!("networkPolicies.enabled"),
        ),
        (
            "dist/demo/values.yaml",
            "\nrbac:",
            "\nenabled: true\nrbac:",
            "values.yaml",
            json!("enabled"),
        ),
        (
            "dist/demo/values.yaml",
            "memory: 128Mi",
            "memory: 1Gi",
            manager,
            json!("spec.template.spec.containers.0.resources.limits.memory"),
        ),
        (
            role,
            "apiVersion",
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: extra}\n---\napiVersion",
            "ConfigMap/extra",
            Value::Null,
        ),
        (
            policy,
            "if .Values.networkPolicies.enabled",
            "if false",
            "NetworkPolicy/parcel-controller-manager",
            Value::Null,
        ),
    ] {
        let sandbox = built("");
        sandbox.replace(path, old, new);
        let found = findings(&sandbox);
        let places: Vec<_> = found
            .iter()
            .map(|finding| (finding["object"].as_str().unwrap_or_default(), &finding["field"]))
            .collect();
        assert_eq!(places, [(object, &field)], "{found:#?}");
    }
}

fn damage_that_the_defaults_hide_is_found() {
    let template = |path: &str| format!("dist/demo/templates/{path}.yaml");
    let crd = template("crds/depots.parcel.example.com");
    let binding = template("rbac/clusterrolebinding-parcel-manager");
    let secret = template("config/secret-parcel-webhook-tls-generated");
    let account = "{{ .Values.serviceAccounts.controllerManager.name | quote }}";
    for (path, old, new, field, words) in [
        ("dist/demo/Chart.yaml", "\"0.1.0\"", "\"0.1.1\"", "version", "differs"),
        (
            DEPLOYMENT,
            "\nspec:\n",
            "\nspec:\n  {{- with .Values.certificates.validityDays }}{{ if gt (int .) 9999 }}\n  minReadySeconds: {{ int . }}{{ end }}{{ end }}\n",
            "certificates.validityDays",
            "spec.minReadySeconds",
        ),
        (
            DEPLOYMENT,
            "  dnsPolicy: {{",
            "  otherName: {{",
            "controllerManager.dnsPolicy",
            "spec.template.spec.otherName",
        ),
        (
            DEPLOYMENT,
            "(pick $values \"affinity\"",
            "(pick $values \"suspend\"",
            "controllerManager.affinity",
            "changes nothing",
        ),
        (
            DEPLOYMENT,
            "  initContainers:\n",
            "  others:\n",
            "controllerManager.extraInitContainers",
            "spec.template.spec.others",
        ),
        (
            &crd,
            "helm.sh/resource-policy: keep",
            "",
            "metadata.annotations.[helm.sh/resource-policy]",
            "differs",
        ),
        (
            &crd,
            "if $values.keep",
            "if and $values.keep .Values.rbac.create",
            "rbac.create",
            "resource-policy",
        ),
        (
            &secret,
            "  tls.key:",
            "  # tls.key:",
            "certificates.mode",
            "data.[tls.key] is no private key",
        ),
        (
            &secret,
            "mode \"generated\"",
            "mode \"never\"",
            "certificates.mode",
            "does not reach Secret/",
        ),
        (
            &binding,
            account,
            "parcel-controller-manager",
            "serviceAccounts.controllerManager.name",
            "ClusterRoleBinding/parcel-manager",
        ),
        (
            &binding,
            "and .Values.rbac.create",
            "and true",
            "rbac.create",
            "does not reach ClusterRoleBinding/parcel-manager",
        ),
    ] {
        let sandbox = built("");
        sandbox.replace(path, old, new);
        let found = findings(&sandbox);
        assert_eq!(
            found.iter().map(|finding| &finding["field"]).collect::<Vec<_>>(),
            [field],
            "{found:#?}"
        );
        assert_contains(found[0]["problem"].as_str().unwrap(), &[words]);
    }
}

fn damage_to_the_maintainers_rules_is_found() {
    let field = "target = 'Deployment/*'\npath = 'spec.template.spec.containers.0";
    let rules = format!(
        "[[chart.expose]]\nvalue = 'port'\n{field}.ports.0.name'\n[[chart.toggle]]\nvalue = 'probe'\n{field}.livenessProbe'"
    );
    let service = "dist/demo/templates/network/service-parcel-webhook-service.yaml";
    let containers = "      containers:\n";
    let sidecar = format!(
        "{containers}{{{{- if not .Values.probe }}}}\n        - {{name: more, image: a}}\n{{{{- end }}}}\n"
    );
    for (path, old, new, key) in [
        (service, "\"demo.text\" .Values.port", "\"demo.text\" \"webhook\"", "port"),
        (DEPLOYMENT, containers, sidecar.as_str(), "probe"),
    ] {
        let sandbox = built(&rules);
        sandbox.replace(path, old, new);
        assert_eq!(
            findings(&sandbox).iter().map(|finding| &finding["field"]).collect::<Vec<_>>(),
            [key]
        );
    }
}

fn one_object_may_be_moved_away() {
    let sandbox = example_with(
        "[[chart.expose]]\nvalue = 'away'\ntarget = 'Service/*-metrics'\npath = 'metadata.namespace'",
    );
    Helm::V4.drive(&sandbox, "verify").quiet();
}

fn the_charts_own_test_values_are_tried() {
    let sandbox = example_with(
        "overlay = 'chart'\n[[chart.expose]]\nvalue = 'selector'\ntarget = 'Service/*-metrics'\npath = 'spec.selector'",
    );
    sandbox.write(
        "chart/ci/fine-values.yaml",
        "serviceAccounts: {controllerManager: {create: false}}",
    );
    Helm::V4.drive(&sandbox, "verify").quiet();
    for (values, words) in [
        ("selector: {app: other}", "no longer reaches the pods"),
        ("rbac: {create: maybe}", "rbac"),
    ] {
        sandbox.write("chart/ci/odd-values.yaml", values);
        assert_contains(
            &Helm::V4.drive(&sandbox, "verify").exits(1, &["1 fault"]).stdout,
            &[words, "(with ci/odd-values.yaml)"],
        );
    }
}

fn a_switch_that_leaves_a_reference_dangling_fails() {
    for (rule, words) in [
        ("target = 'Service/*-webhook-service'", "refers to Service/parcel-webhook-service"),
        (
            "target = 'Deployment/*'\npath = 'spec.template.spec.containers.1'",
            "no longer reaches a port",
        ),
    ] {
        let toggle = format!("[[chart.toggle]]\nvalue = 'part'\n{rule}");
        let failed = Helm::V4
            .drive(&example_with(&toggle), "verify")
            .exits(1, &["warning[dangling-reference]"]);
        assert_contains(&failed.stdout, &["part set to false", words]);
        Helm::V4
            .drive(&example_with(&format!("allow = ['dangling-reference']\n{toggle}")), "verify")
            .quiet();
    }
}

fn a_value_that_has_become_a_group_is_reported() {
    let sandbox = built("[[chart.toggle]]\nvalue = 'metrics'\ntarget = 'Service/*-metrics'");
    sandbox.replace("release.toml", "'metrics'", "'metrics.enabled'");
    let found = findings(&sandbox);
    assert!(found.iter().any(|finding| finding["field"] == "metrics.enabled"), "{found:#?}");
}

fn the_manifests_own_names_are_no_fault() {
    let sandbox = Sandbox::with(
        &object("policy/v1", "PodDisruptionBudget", "demo:pdb", "spec: {minAvailable: 1}"),
        "",
    );
    for helm in Helm::BOTH {
        helm.drive(&sandbox, "verify").ok();
    }
}

fn a_narrow_kube_version_is_heeded() {
    for range in [">=1.25.0-0 <1.33.0-0", "~1.20", ">1.99.0", "1.18 - 1.19 || 1.21.x"] {
        let sandbox = Sandbox::with(
            &object("v1", "ConfigMap", "a", ""),
            &format!("kube-version = '{range}'\n[chart.values]\nglobal.commonLabels.a = 'b'"),
        );
        Helm::V3.drive(&sandbox, "preview").ok();
        Helm::V4.drive(&sandbox, "release --to ./public").ok();
        Helm::V4.drive(&sandbox, "diff public/demo-1.0.0.tgz").ok();
    }
}

fn the_report_gives_both_values_and_the_line() {
    let sandbox = built("");
    sandbox.replace(DEPLOYMENT, "Mode: 288", "Mode: '288'");
    let line = 1 + sandbox
        .read("manifests/manager.yaml")
        .lines()
        .position(|line| line.contains("defaultMode"))
        .unwrap();
    let report = Helm::V3.drive(&sandbox, "verify dist/demo").exits(1, &["1 fault"]).stdout;
    assert_contains(
        &report,
        &[
            "FAILED",
            "expected 288\n",
            "found    \"288\"\n",
            &format!("manifests/manager.yaml:{line}\n"),
        ],
    );

    sandbox.replace(DEPLOYMENT, "'288'", "{{ fail \"Helm's own words\" }}");
    assert_contains(
        &Helm::V3.drive(&sandbox, "verify dist/demo").exits(1, &[]).stdout,
        &["Helm's own words"],
    );
}

fn what_release_toml_changes_is_understood() {
    let target = "target = 'Deployment/*'\npath = 'spec.template.spec";
    let sandbox = example_with(&format!(
        "release-names = true\ncrds = 'subchart'\ncrd-descriptions = false\nexclude = ['NetworkPolicy/*']\noverlay = 'chart'\ndrop = ['*.hostNetwork']\n\
         images = ['registry.example.com/parcel/sorter=*:v3']\nnamespaces.parcel-system = {{value = 'home.name', create = 'home.create'}}\n\
         [chart.values]\ncertificates.mode = 'generated'\ncontrollerManager = {{replicas = 3, resources.limits.cpu = 1, podDisruptionBudget.enabled = true}}\n\
         [[chart.toggle]]\nvalue = 'metrics'\ntarget = 'Service/*-metrics'\ndefault = false\n\
         [[chart.expose]]\nvalue = 'grace'\n{target}.terminationGracePeriodSeconds'\ndefault = 99\n\
         [[chart.expose]]\nvalue = 'tenant'\n{target}.containers.1.args'\nflag = '--tenant'\nrequired = true\n\
         [[chart.expose]]\nvalue = 'level'\n{target}.containers.0.env.1.value'\nrequired = true\n"
    ));
    sandbox.write("chart/templates/mine.yaml", object("v1", "ConfigMap", "mine", ""));
    sandbox.write("chart/values.yaml", "forLater: 1");
    Helm::V4.drive(&sandbox, "verify").quiet();

    sandbox.run("build").quiet();
    sandbox.replace("dist/demo/values.yaml", "grace: 99", "grace: 98");
    assert_eq!(
        findings(&sandbox).iter().map(|finding| &finding["field"]).collect::<Vec<_>>(),
        ["grace"]
    );
}

fn a_reference_that_misses_a_release_name_dangles() {
    let sandbox = built("release-names = true");
    let path = "dist/demo/templates/rbac/clusterrolebinding-parcel-manager.yaml";
    let text = sandbox.read(path);
    let (start, _) = text.split_once("  kind: ClusterRole\n").unwrap();
    sandbox.write(
        path,
        format!(
            "{start}  kind: ClusterRole\n  name: parcel-manager\nsubjects:{}",
            text.split_once("subjects:").unwrap().1
        ),
    );
    let problems: Vec<_> = findings(&sandbox)
        .iter()
        .map(|finding| format!("{} {}", finding["field"], finding["problem"]))
        .collect();
    assert_contains(
        &problems.join("\n"),
        &[
            "\"roleRef.name\" \"differs\"",
            "refers to ClusterRole/parcel-manager, which the chart does not render",
        ],
    );
}

fn a_secret_is_not_shown() {
    let sandbox = Sandbox::built(
        &object("v1", "Secret", "s", "stringData: {k: hunter1}"),
        "public-secrets = ['Secret/s']",
    );
    sandbox.replace("dist/demo/templates/config/secret-s.yaml", "hunter1", "hunter2");
    let report = format!("{:?}", Helm::V4.drive(&sandbox, "verify dist/demo").exits(1, &[]));
    assert!(report.contains("stringData.k") && !report.contains("hunter"));
}

fn a_missing_or_broken_helm_is_named() {
    let sandbox = example_with("");
    sandbox.run_with_only(&[], "verify").exits(3, &["this needs Helm", "--helm"]);
    for (script, words) in [
        ("echo v3.13.3", "has the version `v3.13.3`"),
        ("echo 'its own words' >&2; exit 7", "its own words"),
        ("[ $1 = version ] && echo v3.14+unreleased", "`helm template demo` failed"),
    ] {
        // Written by another process, since a file that this one has open for writing cannot be run.
        let install = "printf '#!/bin/sh\\n%s\\n' \"$0\" >old-helm && chmod +x old-helm";
        crate::support::Run::of(sandbox.command("sh", "-c").args([install, script])).ok();
        sandbox.run("preview --helm ./old-helm").exits(3, &[words]);
    }
}

fn what_is_no_chart_is_refused() {
    let sandbox = example_with("");
    sandbox.run("verify manifests").exits(2, &["has no Chart.yaml"]);
    sandbox.run("verify release.toml").exits(2, &["cannot unpack release.toml", ".tgz"]);
    sandbox.tool("tar", "-czf out.tgz --absolute-names --transform s,^,demo/../, release.toml");
    sandbox.run("verify out.tgz").exits(2, &["not within the chart"]);
}

fn the_cluster_has_the_last_word() {
    let sandbox = example_with("");
    assert_contains(
        &Helm::V4.drive(&sandbox, "verify --cluster").exits(1, &[]).stdout,
        &["FAILED the cluster test", "Certificate"],
    );
    crate::cluster::add_cert_manager_kinds(&sandbox);
    Helm::V3.drive(&sandbox, "verify --cluster").quiet();
    // The chart defines this kind, though its group is in Kubernetes' domain.
    let own_kind =
        case("custom-resource-with-its-crd").replace("mail.example.com", "mail.k8s.io").replacen(
            "metadata:\n",
            "metadata:\n  annotations: {api-approved.kubernetes.io: unapproved}\n",
            1,
        );
    Helm::V4.drive(&Sandbox::with(&own_kind, ""), "verify --cluster").ok();
    sandbox.replace("manifests/metrics.yaml", "port: 8443", "port: 84430");
    assert_contains(
        &Helm::V4.drive(&sandbox, "verify --cluster").exits(1, &[]).stdout,
        &["parcel-metrics", "between 1 and 65535"],
    );
    assert_eq!(sandbox.tool("kubectl", "get services,crds -A -l helm.sh/chart -o name"), "");
}
