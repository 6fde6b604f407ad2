//! A port moves everywhere at once.

use serde_json::json;

use crate::support::{Sandbox, assert_contains, fault, object, workload};

tests! {
    [Helm]: a_repeated_flag_moves_each_of_its_ports, commands_monitors_and_late_labels_follow_beside_an_exposed_flag,
        a_port_moves_in_flags_probes_services_and_policies, the_hosts_network_keeps_cluster_dns,
        only_settings_that_mean_the_port_follow, a_port_moves_within_changed_arguments_and_probes,
        a_shared_policy_keeps_the_old_port_for_the_others;
}

const MANAGER: &str = "Deployment/demo-manager";

fn policy(selector: &str) -> String {
    let spec = format!("spec: {{podSelector: {selector}, ingress: [{{ports: [{{port: 9443}}]}}]}}");
    object("networking.k8s.io/v1", "NetworkPolicy", "demo-in", &spec)
}

fn a_port_moves_in_flags_probes_services_and_policies() {
    let manifests = fault("host-network-ports") + &policy("{matchLabels: {app: demo-manager}}");
    let sandbox = Sandbox::verified(&manifests, "");
    let rendered =
        sandbox.render_with(json!({"manager": {"ports": {"webhook": 10250, "health": 18081}}}));
    let manager = rendered.container("manager");
    assert_eq!(
        manager["args"],
        json!(["--webhook-port=10250", "--health-probe-bind-address=:18081"])
    );
    assert_eq!(manager["ports"][0]["containerPort"], 10250);
    for probe in ["livenessProbe", "readinessProbe"] {
        assert_eq!(manager[probe]["httpGet"]["port"], 18081);
    }
    assert_eq!(
        rendered["Service/demo-webhook"]["spec"]["ports"],
        json!([{"name": "https", "port": 443, "targetPort": 10250}])
    );
    assert_eq!(rendered["NetworkPolicy/demo-in"]["spec"]["ingress"][0]["ports"][0]["port"], 10250);
    assert_contains(
        &sandbox.refusal_of(json!({"manager": {"ports": {"webhook": 70000}}})),
        &["webhook"],
    );
}

fn the_hosts_network_keeps_cluster_dns() {
    let sandbox = Sandbox::built(&fault("host-network-ports"), "");
    for (values, expected) in [
        (json!({"hostNetwork": true}), json!("ClusterFirstWithHostNet")),
        (json!({"hostNetwork": true, "dnsPolicy": "Default"}), json!("Default")),
        (json!({"hostNetwork": false}), json!(null)),
    ] {
        let rendered = sandbox.render_with(json!({"manager": values}));
        assert_eq!(rendered.pod(MANAGER)["dnsPolicy"], expected);
    }
    let spelt_out = fault("host-network-ports")
        .replace("containers:", "dnsPolicy: ClusterFirst\n      containers:");
    let rendered = Sandbox::verified(&spelt_out, "").render("--set manager.hostNetwork=true");
    assert_eq!(rendered.pod(MANAGER)["dnsPolicy"], "ClusterFirstWithHostNet");
}

fn only_settings_that_mean_the_port_follow() {
    let container = "{name: app, image: 'a:1', args: [--listen, ':8080', '--peer=db:8080', --batch=8080],
        lifecycle: {preStop: {httpGet: {port: 8080}}}, env: [{name: HTTP_PORT, value: '8080'}, {name: DB_PORT, value: '8080'}],
        ports: [{name: http, containerPort: 8080, hostPort: 8080}, {name: untold, containerPort: 9000}]}";
    let service = object("v1", "Service", "a", "spec: {selector: {app: a}, ports: [{port: 8080}]}");
    let sandbox = Sandbox::verified(&(workload("Deployment", "a", container) + &service), "");
    let rendered = sandbox.render_with(json!({"a": {"ports": {"http": 81}}}));
    let app = rendered.container("app");
    assert_eq!(app["args"], json!(["--listen", ":81", "--peer=db:8080", "--batch=8080"]));
    assert_eq!([&app["env"][0]["value"], &app["env"][1]["value"]], ["81", "8080"]);
    assert_eq!(app["ports"][0]["hostPort"], 81);
    assert_eq!(app["lifecycle"]["preStop"]["httpGet"]["port"], 81);
    assert_eq!(rendered["Service/a"]["spec"]["ports"], json!([{"port": 8080, "targetPort": 81}]));
    assert_contains(
        &sandbox.read("dist/demo/values.yaml"),
        &["so tell it too if\n    # you move it.\n    untold: 9000"],
    );
}

fn a_port_moves_within_changed_arguments_and_probes() {
    let sandbox = Sandbox::built(&fault("host-network-ports"), "");
    let rendered = sandbox.render_with(json!({"manager": {
        "ports": {"webhook": 1443, "health": 1081},
        "args": ["-v=2", "--webhook-port", "9443"],
        "livenessProbe": {"periodSeconds": 5},
        "readinessProbe": {"httpGet": {"port": 7000}},
    }}));
    let manager = rendered.container("manager");
    assert_eq!(manager["args"], json!(["-v=2", "--webhook-port", "1443"]));
    assert_eq!(manager["livenessProbe"]["httpGet"]["port"], 1081);
    assert_eq!(manager["readinessProbe"]["httpGet"]["port"], 7000);
}

fn a_shared_policy_keeps_the_old_port_for_the_others() {
    let other = workload(
        "Deployment",
        "other",
        "{name: other, image: 'a:1', ports: [{name: https, containerPort: 9443}]}",
    );
    let sandbox = Sandbox::verified(&(fault("host-network-ports") + &other + &policy("{}")), "");
    let rendered = sandbox.render_with(json!({"manager": {"ports": {"webhook": 10250}}}));
    assert_eq!(
        rendered["NetworkPolicy/demo-in"]["spec"]["ingress"][0]["ports"],
        json!([{"port": 9443}, {"port": 10250, "protocol": "TCP"}])
    );
}

fn commands_monitors_and_late_labels_follow_beside_an_exposed_flag() {
    let probe = "exec: {command: [check, 'localhost:8081/ready', 'localhost:80810', 'db:8081']}";
    let monitor = "spec: {selector: {matchLabels: {app: demo-manager}}, podMetricsEndpoints: [{portNumber: 8081}]}";
    let manifests = fault("host-network-ports")
        .replace("httpGet: {path: /readyz, port: 8081}", probe)
        + &policy("{matchLabels: {set-at-run-time: 'true'}}")
        + &object("monitoring.coreos.com/v1", "PodMonitor", "demo", monitor);
    let expose = "[[chart.expose]]\nvalue = 'level'\ntarget = 'Deployment/*'\npath = 'spec.template.spec.containers.0.args'\nflag = '--level'";
    let rendered = Sandbox::verified(&manifests, expose)
        .render_with(json!({"manager": {"ports": {"webhook": 1443, "health": 1081}}}));
    assert_eq!(
        rendered.container("manager")["readinessProbe"]["exec"]["command"],
        json!(["check", "localhost:1081/ready", "localhost:80810", "db:8081"])
    );
    assert_eq!(rendered["PodMonitor/demo"]["spec"]["podMetricsEndpoints"][0]["portNumber"], 1081);
    assert_eq!(rendered["NetworkPolicy/demo-in"]["spec"]["ingress"][0]["ports"][1]["port"], 1443);
}

fn a_repeated_flag_moves_each_of_its_ports() {
    let container = "{name: app, image: 'a:1', args: ['--listen=:81', '--listen=:82'],
        ports: [{name: one, containerPort: 81}, {name: two, containerPort: 82}]}";
    let sandbox = Sandbox::verified(&crate::support::workload("Deployment", "a", container), "");
    let rendered = sandbox.render_with(json!({"a": {"ports": {"one": 82, "two": 83}}}));
    assert_eq!(rendered.container("app")["args"], json!(["--listen=:82", "--listen=:83"]));
}
