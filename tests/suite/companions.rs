//! The objects that a chart offers beside those of the manifests.

use serde_json::{Value, json};

use crate::support::{Helm, Sandbox, object, workload};

tests! {
    [Helm]: the_metrics_service_fits_under_a_long_release_name,
        an_autoscaler_takes_over_the_count, an_overlays_autoscaler_is_the_only_one, a_monitor_and_a_policy_follow_the_ports;
    []: nothing_is_offered_that_the_manifests_have;
}

fn manifests() -> String {
    let container = "{name: app, image: 'a:1', args: ['--debug-listen=127.0.0.1:6060'],
        ports: [{name: metrics, containerPort: 8080}, {name: dns, containerPort: 53, protocol: UDP}]}";
    workload("Deployment", "a", container)
        .replace("spec: {selector", "spec: {replicas: 2, selector")
}

fn an_autoscaler_takes_over_the_count() {
    let sandbox = Sandbox::verified(&manifests(), "");
    let rendered =
        sandbox.render_with(json!({"a": {"autoscaling": {"enabled": true, "maxReplicas": 9}}}));
    let spec = &rendered["HorizontalPodAutoscaler/a"]["spec"];
    assert_eq!(
        spec["scaleTargetRef"],
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "a"})
    );
    assert_eq!(spec["maxReplicas"], 9);
    assert_eq!(rendered["Deployment/a"]["spec"]["replicas"], Value::Null);
    assert_eq!(sandbox.render("--set a.autoscaling.enabled=true,a.enabled=false").names(), [""; 0]);
}

fn an_overlays_autoscaler_is_the_only_one() {
    let sandbox = Sandbox::with(&manifests(), "overlay = 'chart'");
    sandbox.write("chart/values.yaml", "a: {autoscaling: {enabled: false, maxReplicas: 5}}");
    sandbox.run("build").ok();
    let names = || sandbox.render("--set a.autoscaling.enabled=true").names().join(" ");
    assert_eq!(names(), "Deployment/a HorizontalPodAutoscaler/a");

    let spec = "{scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: {{ .maxReplicas }} }";
    let scaler = format!(
        "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {{name: mine}}\nspec: {spec}"
    );
    let template =
        ["{{ with .Values.a.autoscaling }}{{ if .enabled }}", &scaler, "{{ end }}{{ end }}"];
    sandbox.write("chart/templates/hpa.yaml", template.join("\n"));
    sandbox.run("build").ok();
    Helm::V4.drive(&sandbox, "verify").ok();
    assert_eq!(names(), "Deployment/a HorizontalPodAutoscaler/mine");
}

fn a_monitor_and_a_policy_follow_the_ports() {
    let rendered = Sandbox::built(&manifests(), "").render_with(json!({
        "a": {"ports": {"metrics": 9090}, "networkPolicy": {"enabled": true}},
        "monitoring": {"serviceMonitor": {"enabled": true, "labels": {"release": "prometheus"}}},
    }));
    let policy = &rendered["NetworkPolicy/a"]["spec"];
    assert_eq!(policy["podSelector"], rendered["Deployment/a"]["spec"]["selector"]);
    assert_eq!(
        policy["ingress"],
        json!([{"ports": [{"port": 9090, "protocol": "TCP"}, {"port": 53, "protocol": "UDP"}]}])
    );

    let (monitor, service) = (&rendered["ServiceMonitor/a"], &rendered["Service/a-metrics"]);
    assert_eq!(service["spec"]["ports"], json!([{"name": "metrics", "port": 9090}]));
    assert_eq!(monitor["metadata"]["labels"]["release"], "prometheus");
    assert_eq!(monitor["spec"]["endpoints"][0]["port"], "metrics");
    assert_eq!(
        monitor["spec"]["selector"]["matchLabels"],
        json!({"app.kubernetes.io/component": "metrics"})
    );
    assert_eq!(service["metadata"]["labels"]["app.kubernetes.io/component"], "metrics");
}

fn nothing_is_offered_that_the_manifests_have() {
    let own = [
        object(
            "autoscaling/v2",
            "HorizontalPodAutoscaler",
            "own",
            "spec: {scaleTargetRef: {kind: Deployment, name: a}}",
        ),
        object("networking.k8s.io/v1", "NetworkPolicy", "own", "spec: {podSelector: {}}"),
        object("monitoring.coreos.com/v1", "PodMonitor", "own", "spec: {selector: {}}"),
    ];
    let values = Sandbox::built(&(manifests() + &own.concat()), "").read("dist/demo/values.yaml");
    for key in [" autoscaling:", " networkPolicy:", " serviceMonitor:"] {
        assert!(!values.contains(key), "{key}");
    }
}

fn the_metrics_service_fits_under_a_long_release_name() {
    let manifests = manifests().replace("name: 'a'", "name: 'demo-controller-manager'");
    let sandbox = Sandbox::verified(&manifests, "release-names = true");
    let rendered = sandbox.render(&format!(
        "--set monitoring.serviceMonitor.enabled=true,fullnameOverride={}",
        "a".repeat(50)
    ));
    let name = rendered.of_kind("Service")[0]["metadata"]["name"].as_str().unwrap();
    assert!(name.len() == 63 && name.ends_with("-metrics"), "{name}");
    assert_eq!(
        rendered.of_kind("ServiceMonitor")[0]["spec"]["endpoints"][0]["relabelings"][0]["regex"],
        name
    );
}
