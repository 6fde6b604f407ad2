//! `[[chart.set]]`.

use serde_json::json;

use crate::support::{Helm, Sandbox, assert_contains};

tests! {
    [Helm]: a_field_is_set_while_conditions_hold, a_name_in_text_follows_the_release, verify_passes_on_the_rules_for_an_older_chart;
    []: a_bad_set_is_an_error_at_its_line, a_hand_written_chart_refuses_them;
}

const MANIFESTS: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: demo-web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, chart: old}}
    spec:
      containers:
      - name: app
        image: example.com/demo-hook:1
        args: ['--metrics-bind-address=:8443', --lock=demo-hook, --other=demo-hook-2, --level=1]
        env: [{name: PEER, value: 'https://demo-hook:443/demo-hook'}]
        ports: [{name: https, containerPort: 8443}, {name: hook, containerPort: 9443}]
      volumes: [{name: tls, secret: {secretName: demo-tls}}]
---
apiVersion: v1
kind: Service
metadata: {name: demo-hook}
spec:
  selector: {app: web}
  ports: [{name: https, port: 443, targetPort: https}, {name: hook, port: 444, targetPort: 9443}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: demo-settings-a}
data: {file: \"lock: demo-hook\\n\", mode: a}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: demo-settings-b}
data: {mode: a}
";

const FIELDS: &str = "
    [chart.values]
    metrics.secure = false
    size = 'small'
    [[chart.set]]
    when = ['!metrics.secure']
    target = 'Deployment/*'
    path = 'spec.template.spec.containers.[name=app].args.[=--metrics-bind-address=:8443]'
    to = '--metrics-bind-address=localhost:8443'
    [[chart.set]]
    when = ['!metrics.secure']
    target = 'Deployment/*'
    path = 'spec.template.spec.containers.0.ports.0.name'
    to = 'http'
    [[chart.set]]
    when = ['size']
    target = 'Deployment/*'
    path = 'spec.template.spec.containers.0.ports.1.containerPort'
    to = 9444
    [[chart.set]]
    when = ['size=large']
    target = 'Deployment/*'
    path = 'spec.replicas'
    to = 3
    [[chart.set]]
    when = ['metrics.secure']
    target = 'ConfigMap/*-a'
    path = 'data.mode'
    to = 'b'
    [[chart.expose]]
    value = 'mode'
    target = 'ConfigMap/*'
    path = 'data.mode'
    [[chart.toggle]]
    value = 'metrics.enabled'
    target = 'Deployment/*'
    path = 'spec.template.spec.containers.0.args'
    flag = '--metrics-bind-address'
";

const TEXTS: &str = "
    [chart.names]
    '*/*' = '{fullname}-{own}{cut}'
    [[chart.set]]
    target = '*/*-[wa]*'
    text = 'demo-hook'
    to = '{release}-lock'
    [[chart.set]]
    target = 'Deployment/*'
    path = 'spec.template.spec.volumes'
    text = 'demo-tls'
    to = '{fullname}{cut}-tls'
";

fn a_field_is_set_while_conditions_hold() {
    let sandbox = Sandbox::built(MANIFESTS, FIELDS);
    let seen = |flags| {
        let rendered = sandbox.render(flags);
        let ports = &rendered["Service/demo-hook"]["spec"]["ports"];
        json!([
            rendered.container("app")["args"][0],
            [ports[0]["targetPort"], ports[1]["targetPort"]],
            rendered["Deployment/demo-web"]["spec"]["replicas"],
            rendered["ConfigMap/demo-settings-a"]["data"]["mode"],
        ])
    };
    assert_eq!(
        seen("--set web.ports.https=1234,web.replicas=2,mode=c"),
        json!(["--metrics-bind-address=localhost:1234", ["http", 9444], 2, "c"])
    );
    assert_eq!(
        seen("--set metrics.secure=true,size=,mode=c"),
        json!(["--metrics-bind-address=:8443", ["https", 9443], 1, "b"])
    );
    assert_eq!(
        seen("--set metrics.enabled=false,size=large,web.replicas=2"),
        json!(["--lock=demo-hook", ["http", 9444], 3, "a"])
    );
    assert_contains(
        &sandbox.run("explain").ok().stdout,
        &["Changed while a `when` holds: ConfigMap/demo-settings-a, Deployment/demo-web"],
    );
}

fn a_name_in_text_follows_the_release() {
    let sandbox = Sandbox::with(MANIFESTS, TEXTS);
    sandbox.run("build").quiet();
    let rendered = sandbox.render("--set fullnameOverride=x");
    let app = rendered.container("app");
    assert_eq!([&app["args"][1], &app["args"][2]], ["--lock=test-lock", "--other=demo-hook-2"]);
    assert_eq!(app["env"][0]["value"], "https://x-hook:443/test-lock");
    assert_eq!(app["image"], "example.com/demo-hook:1");
    assert_eq!(rendered.pod("Deployment/x-web")["volumes"][0]["secret"]["secretName"], "x-tls");
    assert_eq!(rendered["ConfigMap/x-settings-a"]["data"]["file"], "lock: test-lock\n");
    assert_contains(&sandbox.run("explain").ok().stdout, &["`demo-tls` follows .Release.Name"]);
}

fn verify_passes_on_the_rules_for_an_older_chart() {
    // The values that meet none of the rules are dropped, since each takes time.
    let keys = "
        drop = ['global', 'services', 'patches', 'web.autoscaling', 'web.podDisruptionBudget', 'web.host*', 'web.dns*']
        unused = ['rbac.old']
        frozen = ['legacy']
        labels.chart = '{chart}-{version}'
        [[chart.toggle]]
        when = ['legacy']
        target = 'Deployment/*'
        path = 'spec.template.spec.containers.0.args.3'";
    let sandbox = Sandbox::built(MANIFESTS, &[keys, FIELDS, TEXTS].concat());
    // Under a longer name, the two ConfigMaps would be cut to one.
    assert_contains(&Helm::V4.drive(&sandbox, "verify").quiet().stdout, &["47-character"]);
}

fn a_bad_set_is_an_error_at_its_line() {
    let twice =
        "text = 'demo-tls'\nto = 'a'\n[[chart.set]]\ntarget = '*/*'\ntext = 'demo-tls'\nto = 'b'";
    for (rule, message) in [
        ("path = 'spec.replicas'\nto = 2", "neither `when` nor `text`"),
        ("when = ['web.enabled']\ntext = 'a'\nto = 'b'", "`when` does not go with `text`"),
        ("when = ['web.enabled']\nto = 2", "has no `path`"),
        ("when = ['web.enabled']\npath = 'spec.replicas'\nto = [2]", "`to` is not a scalar"),
        ("when = ['web.enabled']\npath = 'spec.selector'\nto = 2", "and not a scalar"),
        ("when = ['web.enabled']\npath = 'spec.replica'\nto = 2", "has no `replica`"),
        ("when = ['none']\npath = 'spec.replicas'\nto = 2", "`none` matches no value"),
        ("when = ['a', '!a']\npath = 'spec.replicas'\nto = 2", "never hold together"),
        ("text = 'demo-web'\nto = 'a'", "does not occur there"),
        ("text = 'demo-tls'\nto = '{own}'", "is not a scheme"),
        ("text = 'demo-tls'\nto = 1", "`to` is not text"),
        (twice, "two rules claim `demo-tls`"),
    ] {
        Sandbox::with(MANIFESTS, &format!("[[chart.set]]\ntarget = 'Deployment/*'\n{rule}"))
            .run("build")
            .exits(2, &[message, "release.toml:"]);
    }
}

fn a_hand_written_chart_refuses_them() {
    let sandbox = Sandbox::new();
    sandbox.write("own/Chart.yaml", "apiVersion: v2\nname: own\nversion: 1.0.0\n");
    for setting in [
        "set = [{target = '*/*', text = 'a', to = 'b'}]",
        "unused = ['a']",
        "frozen = ['a']",
        "descriptions.a = 'b'",
    ] {
        sandbox.write("release.toml", format!("[[chart]]\noverlay = 'own'\n{setting}"));
        sandbox.run("build").exits(2, &["does nothing in a chart that has no manifests"]);
    }
}
