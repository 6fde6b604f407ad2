//! Upgrades succeed, and bring what nobody has set.

use serde_json::json;

use super::{Release, each_helm, input, versions};
use crate::support::{Helm, Sandbox, config_map, deployment, object};

tests! {
    [Helm, Cluster]: a_changed_job_is_made_anew, a_strategy_can_change, reused_values_are_only_those_that_were_set,
        certificates_are_renewed_and_restart_their_pods;
    [Helm]: a_missing_switch_means_its_default, an_overlay_reads_the_charts_own_tag, no_certificate_is_generated_that_would_lack_something,
        without_checksums_a_value_restarts_no_pod;
    []: only_the_maintainer_knows_whether_a_job_needs_its_name, a_chart_without_an_app_version_is_reported;
}

fn a_changed_job_is_made_anew() {
    let old = input("job-upgrade");
    each_helm(&versions(&[&old, &old.replace("v1.0.0", "v2.0.0")]), |release| {
        let jobs = || release.kubectl("get jobs -o jsonpath={.items[*].metadata.uid},{..image}");
        release.go_to(1, "").ok();
        let first = jobs();
        release.go_to(1, "--set global.commonLabels.team=a,manager.replicas=2").ok();
        assert_eq!(jobs(), first);
        release.go_to(2, "").ok();
        assert!(jobs().ends_with(",example.com/demo:v2.0.0"), "{}", jobs());
        release.go_to(2, "--set patches.Job/*.spec.template.spec.hostname=a").ok();
        release.helm("rollback demo 1").ok();
        assert!(jobs().ends_with(",example.com/demo:v1.0.0"), "{}", jobs());
    });
}

fn only_the_maintainer_knows_whether_a_job_needs_its_name() {
    let manifests = input("job-upgrade")
        + &config_map("wait", "{run: kubectl wait job/demo-migrate --for condition=complete}");
    let main = "main = 'Deployment/demo-manager'\n";
    Sandbox::with(&manifests, main)
        .run("build")
        .exits(0, &["job-upgrade", "migrate.recreate = false", "`release` refuses"]);
    Sandbox::with(&manifests, &format!("{main}values = {{migrate.recreate = false}}"))
        .run("build")
        .quiet();
}

fn a_strategy_can_change() {
    let old = format!("{}---\n{}", input("strategy-recreate"), input("statefulset-on-delete"));
    let partial = old.replace("  replicas: 1", "  strategy: {rollingUpdate: {maxUnavailable: 0}}");
    let sandbox =
        versions(&[&old, &old.replace("  replicas: 1", "  strategy: {type: Recreate}"), &partial]);
    each_helm(&sandbox, |release| {
        for start in [1, 3] {
            release.go_to(start, "--reset-values").ok();
            release.go_to(2, "--set db.updateStrategy.type=OnDelete").ok();
            assert_eq!(
                release.get("deployment demo-manager")["spec"]["strategy"],
                json!({"type": "Recreate"})
            );
            release.helm("rollback demo").ok();
        }
    });
    let found =
        Helm::V4.drive(&sandbox, "diff dist/demo-1.0.0.tgz dist/demo-2.0.0.tgz --json").ok();
    assert_eq!(found.json()["bump"], "patch");
}

fn reused_values_are_only_those_that_were_set() {
    let old = input("reuse-values") + "          ports: [{name: http, containerPort: 8080}]\n";
    let new = old
        .replace("example.com/demo:v1.0.0", "example.org/moved:v2.0.0")
        .replace("--old-flag", "--new-flag");
    let new = new.replace("8080}", "8080}, {name: grpc, containerPort: 9090}")
        + &deployment("demo-worker", "worker:v2");
    each_helm(&versions(&[&old, &new]), |release| {
        let state = || {
            release.kubectl(
                "get deployments -o jsonpath={..replicas};{..image};{..args};{..containerPort}",
            )
        };
        release.go_to(1, "--set manager.replicas=3").ok();
        release.go_to(2, "--reuse-values").ok();
        assert_eq!(state(), r#"3 1;example.org/moved:v2.0.0 worker:v2;["--new-flag"];8080 9090"#);
        release.go_to(1, "--set manager.image.tag=v1.0.0").ok();
        release.go_to(2, "--reuse-values").ok();
        assert!(state().contains("example.com/demo:v1.0.0"), "{}", state());
    });
}

fn a_missing_switch_means_its_default() {
    let sandbox = Sandbox::built(&input("new-port.new"), "");
    let nulls = json!({"manager": {"enabled": null, "ports": {"grpc": null}, "image": {"repository": null}}});
    assert_eq!(sandbox.render_with(nulls), sandbox.render(""));
}

fn an_overlay_reads_the_charts_own_tag() {
    let sandbox = Sandbox::with(&input("reuse-values"), "overlay = 'chart'");
    sandbox.write(
        "chart/templates/zz/own.yaml",
        config_map("own", "{tag: '{{ .Values.manager.image.tag }}'}"),
    );
    sandbox.run("build").ok();
    assert_eq!(sandbox.render_with(json!({}))["ConfigMap/own"]["data"]["tag"], "v1.0.0");
}

fn certificates_are_renewed_and_restart_their_pods() {
    each_helm(&versions(&[&input("cert-restart")]), |release: &Release| {
        let with = |days: u16| {
            release
                .go_to(
                    1,
                    &format!("--set certificates.mode=generated,certificates.validityDays={days}"),
                )
                .ok();
            let data = release.get("secret demo-tls")["data"].clone();
            assert_eq!(
                release.get("validatingwebhookconfiguration demo-hooks")["webhooks"][0]["clientConfig"]
                    ["caBundle"],
                data["ca.crt"]
            );
            [
                data["tls.crt"].clone(),
                release.get("deployment demo-manager")["spec"]["template"].clone(),
            ]
        };
        let (short, long) = (with(1), with(365));
        assert!(short[0] != long[0] && short[1] != long[1]);
        assert_eq!(with(365), long);
    });
}

fn no_certificate_is_generated_that_would_lack_something() {
    let sandbox = Sandbox::verified(&input("generated-certificate-fields"), "");
    assert!(
        sandbox
            .refusal_of(json!({"certificates": {"mode": "generated"}}))
            .contains("existingSecret")
    );
    assert!(!sandbox.read("dist/demo/README.md").contains("`generated`"));
}

fn without_checksums_a_value_restarts_no_pod() {
    let manifests = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: demo-web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: app
        image: example.com/demo:1
        envFrom: [{configMapRef: {name: plain}}, {configMapRef: {name: hashed-g8k4m2t7bf}}]
"
    .to_owned()
        + &object("v1", "ConfigMap", "plain", "data: {mode: a}")
        + &object("v1", "ConfigMap", "hashed-g8k4m2t7bf", "data: {mode: a}");
    let settings = "
        checksums = false
        drop = ['global', 'web']
        expose = [{value = 'mode', target = 'ConfigMap/*', path = 'data.mode'}]";
    let sandbox = Sandbox::verified(&manifests, settings);
    let changed = sandbox.render("--set mode=b");
    assert_eq!(changed["ConfigMap/hashed-g8k4m2t7bf"]["data"]["mode"], "b");
    assert_eq!(changed["Deployment/demo-web"], sandbox.render("")["Deployment/demo-web"]);
}

fn a_chart_without_an_app_version_is_reported() {
    let sandbox = Sandbox::with(&(deployment("a", "a:v2") + &deployment("b", "b:v3")), "");
    sandbox.run("build").exits(
        0,
        &["warning[app-version]", "the chart's own version 1.0.0", "main = \"Deployment/a\""],
    );
    sandbox.configure("main = \"Deployment/a\"");
    sandbox.run("build --deny-warnings").ok();
}
