//! `[[chart.set]]`.

use serde_json::{Value, json};

use crate::support::{Helm, Sandbox, assert_contains};

tests! {
    [Helm]: a_field_is_set_while_conditions_hold, a_name_in_text_follows_the_release, verify_passes_on_the_rules_for_an_older_chart,
        last_items_follow_what_values_add;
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

const LISTS: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: demo-web, namespace: demo-system}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: app
        image: example.com/demo:1
        args: [--a, one, --certs=/certs, --port=9443, --namespace=demo-system, --b, one]
        env: [{name: A, value: a}, {name: Z, value: z}]
        ports: [{name: hook, containerPort: 9443}]
        volumeMounts: [{name: tls, mountPath: /ca}, {name: tls, mountPath: /certs}]
      volumes: [{name: tls, secret: {secretName: tls}}]
";

fn last_items_follow_what_values_add() {
    let rule = |kind: &str, path: &str, rest: &str| {
        format!("[[chart.{kind}]]\ntarget = '*/*'\npath = 'spec.template.spec.{path}'\n{rest}\n")
    };
    let last = [
        "args.6",
        "args.5",
        "args.4",
        "args.3",
        "args.[=--certs=/certs]",
        "env.[name=Z]",
        "volumeMounts.1",
    ];
    let rules = [
        // The values that meet none of the lists are dropped, since each takes time.
        "drop = ['global', 'patches', 'extraObjects', 'web.autoscaling', 'web.pod*', 'web.host*', 'web.dns*',
            'web.image*', 'web.*Probe', 'web.*Containers', 'web.*Name', 'web.*Seconds', 'web.re*', 'web.s*', 'web.t*']
        rename.'web.extraArgs' = 'manager.args'
        values.manager.args = ['--elect']\n".to_owned(),
        last.map(|item| rule("set", &format!("containers.0.{item}"), "last = true")).concat(),
        rule("set", "volumes.*", "last = true"),
        rule("toggle", "containers.0.args", "flag = '--certs'\nvalue = 'certs.enabled'"),
        rule("expose", "containers.0.args", "flag = '--certs'\nvalue = 'certs.path'"),
        rule("expose", "containers.0.env", "append = true\nvalue = 'moreEnv'"),
        rule("expose", "volumes.0.secret.secretName", "value = 'secret'"),
    ];
    let sandbox = Sandbox::verified(LISTS, &rules.concat());
    let args = |values| {
        let args = sandbox.render_with(values).container("app")["args"].clone();
        serde_json::from_value::<Vec<String>>(args).unwrap().join(" ")
    };
    assert_eq!(
        args(json!({"namespaceOverride": "x"})),
        "--a one --elect --certs=/certs --port=9443 --namespace=x --b one"
    );
    assert_eq!(
        args(json!({
            "namespaceOverride": "x",
            "certs": {"path": "/new"},
            "manager": {"args": ["--certs=/own", "--port=1"]},
            "web": {"ports": {"hook": 1234}, "flags": {"b": "two", "c": 3}},
        })),
        "--a one --c=3 --certs=/own --port=1 --certs=/new --port=1234 --namespace=x --b two"
    );
    assert_eq!(
        args(json!({
            "certs": {"enabled": false},
            "manager": {"args": ["--certs=/certs", "--d"]},
            "web": {"args": ["--port=2", "--a", "one"]},
        })),
        "--a one --certs=/certs --d --port=2"
    );

    let rendered = sandbox.render_with(json!({
        "secret": "other",
        "moreEnv": [{"name": "B", "value": "b"}],
        "web": {
            "env": {"C": "c", "Z": "new"},
            "extraVolumes": [{"name": "more", "emptyDir": {}}],
            "extraVolumeMounts": [{"name": "more", "mountPath": "/more"}],
        },
    }));
    let each = |list: &Value, key: &str| -> Vec<Value> {
        list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
    };
    let app = rendered.container("app");
    assert_eq!(each(&app["env"], "value"), ["a", "b", "c", "new"]);
    assert_eq!(each(&app["volumeMounts"], "mountPath"), ["/ca", "/more", "/certs"]);
    assert_eq!(each(&rendered.pod("Deployment/demo-web")["volumes"], "name"), ["more", "tls"]);

    Sandbox::with(LISTS, &rule("set", "containers.0.args.6", "last = true"))
        .run("build")
        .exits(2, &["cannot be told from an equal item", "release.toml:"]);
}

fn a_bad_set_is_an_error_at_its_line() {
    let twice =
        "text = 'demo-tls'\nto = 'a'\n[[chart.set]]\ntarget = '*/*'\ntext = 'demo-tls'\nto = 'b'";
    let within = "last = true\npath = 'spec.template.spec.volumes.0'
        [[chart.expose]]\nvalue = 'pod'\ntarget = 'Deployment/*'\npath = 'spec.template.spec'";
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
        ("when = ['web.enabled']\npath = 'spec.replicas'", "neither `to` nor `last = true`"),
        ("last = true", "has no `path`"),
        ("last = true\npath = 'spec.replicas'\nto = 2", "`last` does not go with"),
        ("last = true\npath = 'spec.replicas'", "is no item of a list"),
        ("last = true\npath = 'spec.template.spec.containers.0.args.2'", "follows an item that"),
        (within, "lies within `pod`"),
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
        "checksums = false",
        "unused = ['a']",
        "frozen = ['a']",
        "descriptions.a = 'b'",
    ] {
        sandbox.write("release.toml", format!("[[chart]]\noverlay = 'own'\n{setting}"));
        sandbox.run("build").exits(2, &["does nothing in a chart that has no manifests"]);
    }
}
