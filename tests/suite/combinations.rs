//! Seeded combinations of rules and values over the example. Each is refused with both owners
//! shown, or renders soundly under real Helm.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::expose::example_with;
use crate::support::{Helm, Need, Objects, Sandbox, Test, seed};

const DRAWS: u64 = 24;

pub fn tests() -> Vec<Test> {
    let draw = |number| {
        Test::new(
            module_path!(),
            &format!("draw_{number:02}"),
            &[Need::Helm, Need::Kustomize],
            move || one_draw(number),
        )
    };
    (0..DRAWS).map(draw).collect()
}

/// A rule, what an installer may set its value to, and the text that this adds to the render or takes from it.
struct Rule {
    key: String,
    toml: String,
    given: Value,
    trace: &'static str,
}

/// `~` stands for the main container, and `^` for the pod template.
fn rules() -> Vec<Rule> {
    const D: &str = "Deployment/*";
    const CERTIFICATE: &str = "Certificate/*";
    const CRDS: &str = "CustomResourceDefinition/*";
    const HOOKS: &str = "ValidatingWebhookConfiguration/*";
    let off = || json!(false);
    #[rustfmt::skip]
    let table = [
        ("expose", D, "metadata.name", "", json!("trace"), "trace"),
        ("expose", D, "metadata.annotations", "", json!({"a": "trace"}), "trace"),
        ("expose", D, "spec", "", json!({"paused": true, "selector": {"matchLabels": {"control-plane": "other"}}}), "paused"),
        ("expose", D, "spec.selector.matchLabels", "", json!({"tier": "trace"}), "trace"),
        ("expose", D, "spec.selector.matchLabels.control-plane", "", json!("trace"), "trace"),
        ("expose", D, "^", "", json!({"metadata": {"labels": {"control-plane": null, "a": "trace"}}}), "trace"),
        ("expose", D, "^.metadata.labels", "default = {}", json!({"control-plane": "other", "a": "trace"}), "trace"),
        ("expose", D, "^.metadata.labels.control-plane", "", json!("trace"), "trace"),
        ("expose", D, "^.spec", "", json!({"hostname": "trace"}), "trace"),
        ("expose", D, "^.spec.volumes", "", json!([{"name": "webhook-certs", "emptyDir": {"medium": "trace"}}]), "trace"),
        ("expose", D, "^.spec.securityContext.runAsUser", "", json!(4242), "4242"),
        ("expose", D, "~.image", "", json!("example.com/trace:1"), "trace"),
        ("expose", D, "~.args", "", json!(["--leader-elect", "--trace"]), "trace"),
        ("expose", D, "~.args", "flag = '--leader-election-namespace'", json!("trace"), "trace"),
        ("expose", D, "~.args", "flag = '--zone'", json!("trace"), "trace"),
        ("expose", D, "~.env.[name=LOG_LEVEL].value", "", json!("trace"), "trace"),
        ("expose", D, "~.env.[name=NEW].value", "type = 'string'", json!("trace"), "trace"),
        ("expose", D, "~.ports", "", json!([{"name": "trace", "containerPort": 1}]), "trace"),
        ("expose", D, "~.ports.0.name", "", json!("trace"), "trace"),
        ("expose", D, "~.livenessProbe.httpGet.port", "", json!(4242), "4242"),
        ("expose", D, "spec.strategy.type", "", json!("Recreate"), "Recreate"),
        ("expose", D, "^.spec.nodeSelector.zone", "type = 'string'", json!("trace"), "trace"),
        ("expose", D, "~.resources.limits", "", json!({"cpu": "4242m"}), "4242"),
        ("expose", "Service/*-webhook-service", "metadata.name", "", json!("trace"), "trace"),
        ("expose", "Service/*-webhook-service", "metadata", "", json!({"name": "trace"}), "trace"),
        ("expose", "ServiceAccount/*", "metadata.name", "", json!("trace"), "trace"),
        ("expose", "Issuer/*", "metadata.name", "", json!("trace"), "trace"),
        ("expose", CERTIFICATE, "metadata.name", "", json!("trace"), "trace"),
        ("expose", CERTIFICATE, "spec", "", json!({"secretName": "trace"}), "trace"),
        ("expose", CERTIFICATE, "spec.secretName", "", json!("trace"), "trace"),
        ("expose", CRDS, "metadata.annotations.owner", "", json!("trace"), "trace"),
        ("expose", "CustomResourceDefinition/depots*", "metadata", "", json!({"annotations": {"a": "trace", "helm.sh/resource-policy": "no"}}), "trace"),
        ("expose", "CustomResourceDefinition/depots*", "metadata.annotations", "type = 'object'", json!({"a": "trace", "helm.sh/resource-policy": null}), "trace"),
        ("expose", HOOKS, "webhooks.0.clientConfig", "", json!({"service": {"path": "/trace"}}), "trace"),
        ("expose", D, "", "text = '8081'", json!(4242), "4242"),
        ("expose", D, "^.spec.containers", "text = '127.0.0.1'", json!("trace"), "trace"),
        ("expose", D, "~.args", "append = true", json!(["--trace"]), "trace"),
        ("expose", D, "~.env", "append = true", json!([{"name": "MORE", "value": "trace"}]), "trace"),
        ("expose", D, "^.metadata.labels", "append = true", json!({"control-plane": "other", "more": "trace"}), "trace"),
        ("expose", D, "~.resources.limits", "append = true", json!({"more": "trace"}), "trace"),
        ("expose", "Service/*", "metadata.annotations", "append = true", json!({"more": "trace"}), "trace"),
        ("expose", "ServiceAccount/*", "metadata.name", "otherwise = 'default'", json!("trace"), "trace"),
        ("expose", "ConfigMap/*", "data.file.peer", "", json!({"host": "trace"}), "trace"),
        ("expose", "ConfigMap/*", "data.file.level", "", json!("trace"), "trace"),
        ("expose", "ConfigMap/*", "data", "", json!({"more": "trace"}), "trace"),
        ("toggle", D, "~.readinessProbe", "when = ['!openshift.enabled']", off(), "/readyz"),
        ("toggle", "NetworkPolicy/*", "", "when = ['certificates.mode=certManager', 'rbac.create']", off(), "podSelector"),
        ("toggle", D, "^.metadata.labels", "", off(), ""),
        ("toggle", D, "^.metadata.labels.control-plane", "", off(), ""),
        ("toggle", D, "^.spec.volumes", "", off(), "defaultMode"),
        ("toggle", D, "^.spec.securityContext.fsGroup", "", off(), "fsGroup"),
        ("toggle", D, "~.args", "flag = '--leader-elect'", off(), "\"--leader-elect\""),
        ("toggle", D, "~.args", "flag = '--metrics-bind-address'", off(), "--metrics-bind-address"),
        ("toggle", D, "~.args", "", off(), "--leader-elect"),
        ("toggle", D, "~.env.[name=LOG_LEVEL]", "", off(), "LOG_LEVEL"),
        ("toggle", D, "~.livenessProbe", "", off(), "/healthz"),
        ("toggle", D, "~.resources.requests.cpu", "", off(), "10m"),
        ("toggle", "CustomResourceDefinition/depots*", "metadata.annotations", "", off(), ""),
        ("toggle", HOOKS, "webhooks.0.namespaceSelector.matchExpressions.0.values.0", "", off(), "kube-system"),
    ];
    let rule = |(number, (table, target, path, more, given, trace)): (
        usize,
        (&str, &str, &str, &str, Value, &'static str),
    )| {
        let path =
            path.replace('~', "^.spec.containers.[name=manager]").replace('^', "spec.template");
        let path = if path.is_empty() { path } else { format!("path = '{path}'") };
        let toml = format!(
            "[[chart.{table}]]\nvalue = 'v{number}'\ntarget = '{target}'\n{path}\n{more}\n"
        );
        Rule { key: format!("v{number}"), toml, given, trace }
    };
    table.into_iter().enumerate().map(rule).collect()
}

/// Rules that are one line of the chart's own table.
fn renames_and_names() -> Vec<Rule> {
    let rule = |toml: &str, key: &str, given, trace| Rule {
        key: key.into(),
        toml: format!("{toml}\n"),
        given,
        trace,
    };
    vec![
        rule("rename.'global.commonLabels' = 'labels'", "labels", json!({"a": "trace"}), "trace"),
        rule(
            "rename.'controllerManager.podLabels' = 'podLabels'",
            "podLabels",
            json!({"a": "trace"}),
            "trace",
        ),
        rule("rename.'images.sorter.tag' = 'sorterTag'", "sorterTag", json!("trace"), "trace"),
        rule("rename.'controllerManager.extraArgs' = 'args'", "args", json!(["--trace"]), "trace"),
        rule(
            "names.'Service/*-webhook-service' = '{fullname}-hooks'",
            "fullnameOverride",
            json!("trace"),
            "trace",
        ),
        rule("labels.'app.kubernetes.io/name' = '{name}'", "nameOverride", json!("trace"), "trace"),
    ]
}

/// Each Component, with its trace.
const COMPONENTS: [(&str, &str); 4] = [
    (
        "patches: [{target: {kind: Deployment}, patch: '[{\"op\": \"add\", \"path\": \"/spec/template/spec/containers/0/args/0\", \"value\": \"--peer=trace.parcel-system.svc\"}, {\"op\": \"replace\", \"path\": \"/spec/replicas\", \"value\": 2}]'}]",
        "trace",
    ),
    (
        "patches: [{target: {kind: Deployment}, patch: '{kind: Deployment, metadata: {name: any}, spec: {template: {spec: {containers: [{name: manager, env: [{name: LOG_LEVEL, value: trace}, {name: POD_NAME, $patch: delete}], resources: {limits: {cpu: 1}}}, {name: helper, image: \"helper:1\"}]}}}}'}]",
        "trace",
    ),
    ("labels: [{pairs: {edition: trace}, includeSelectors: true}]", "trace"),
    (
        "resources: [secret.yaml]\nimages: [{name: registry.example.com/parcel/metrics-proxy, newTag: v2}]",
        "trace",
    ),
];

fn options() -> Vec<Rule> {
    let rule = |(number, (_, trace))| Rule {
        key: format!("o{number}"),
        toml: format!("[[chart.option]]\nvalue = 'o{number}'\nadd = ['o{number}']\n"),
        given: json!(true),
        trace,
    };
    COMPONENTS.into_iter().enumerate().map(rule).collect()
}

/// The standard values that meet those rules.
fn standard_values() -> Vec<(&'static str, Value)> {
    vec![
        ("/global/commonLabels", json!({"control-plane": "common", "team": "a"})),
        ("/global/commonAnnotations", json!({"helm.sh/resource-policy": "no"})),
        ("/nameOverride", json!("other")),
        ("/certificates/mode", json!("generated")),
        ("/certificates/servingCert/secretName", json!("own-tls")),
        ("/serviceAccounts/controllerManager/name", json!("own-account")),
        ("/services/metrics/type", json!("NodePort")),
        ("/openshift/enabled", json!(true)),
        ("/controllerManager/args", json!(["--own", "--leader-elect"])),
        ("/controllerManager/extraArgs", json!(["--extra"])),
        ("/controllerManager/env", json!({"LOG_LEVEL": "own"})),
        ("/controllerManager/podLabels", json!({"control-plane": "own"})),
        ("/controllerManager/resources", json!({"requests": {"memory": "1Gi"}})),
        ("/controllerManager/podDisruptionBudget/enabled", json!(true)),
    ]
}

/// The example, with what it lacks for some rules: annotations on a CRD, a file, and Components.
fn annotated_example(settings: &str) -> Sandbox {
    let sandbox = example_with(settings);
    for file in ["manifests/crds.yaml", "in.yaml"] {
        sandbox.replace(file, "\n  name: depots.", "\n  annotations: {note: a}\n  name: depots.");
    }
    let file = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: parcel-system}, data: {file: \"level: low\\npeer:\\n  host: parcel-metrics.parcel-system.svc\\n\"}}\n";
    sandbox.write("manifests/settings.yaml", file);
    sandbox.append("in.yaml", &format!("---\n{}", sandbox.read("manifests/settings.yaml")));
    for (number, (body, _)) in COMPONENTS.iter().enumerate() {
        sandbox.write(
            &format!("o{number}/kustomization.yaml"),
            format!("apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n{body}\n"),
        );
    }
    sandbox.write(
        "o3/secret.yaml",
        "{apiVersion: v1, kind: Secret, metadata: {name: trace, namespace: parcel-system}}",
    );
    sandbox
}

fn one_draw(number: u64) {
    let mut random = Rng::with_seed(u64::from(seed()) * DRAWS + number);
    let mut drawn = Vec::new();
    for (mut kind, count) in [(rules(), 2..7), (renames_and_names(), 0..3), (options(), 0..3)] {
        random.shuffle(&mut kind);
        drawn.extend(kind.into_iter().take(random.usize(count)));
    }
    let has_release_names = random.bool();
    let settings = format!(
        "release-names = {has_release_names}\ncrds = '{}'\nallow = ['dangling-reference']\n",
        random.choice(["templates", "subchart"]).unwrap()
    );
    let project = |rules: &mut dyn Iterator<Item = &Rule>| {
        let (tables, lines): (Vec<&Rule>, Vec<&Rule>) =
            rules.partition(|rule| rule.toml.starts_with('['));
        annotated_example(
            &lines.iter().chain(&tables).fold(settings.clone(), |text, rule| text + &rule.toml),
        )
    };
    // Options apply in their order, as Components do.
    let (of_options, others): (Vec<&Rule>, Vec<&Rule>) =
        drawn.iter().partition(|rule| rule.toml.contains("chart.option"));
    let (sandbox, reversed) =
        (project(&mut drawn.iter()), project(&mut others.iter().rev().chain(&of_options).copied()));
    let shown = sandbox.read("release.toml");

    let built = sandbox.run("build --json");
    assert_eq!(reversed.run("build").code, built.code, "the order of rules decides:\n{shown}");
    if built.code != 0 {
        let error = &built.exits(2, &[]).json()["error"];
        let is_against_a_built_in =
            ["the built-in rule for", "is a standard value that the chart does not offer"]
                .iter()
                .any(|words| error["message"].as_str().unwrap().contains(words));
        let owners = error["places"].as_array().unwrap().len() + usize::from(is_against_a_built_in);
        return assert_eq!(owners, 2, "{error}\n{shown}");
    }
    if !has_release_names && !shown.contains("name}") {
        Helm::V3.assert_renders_back(&sandbox, "in.yaml", "dist/demo", "parcel-system");
    }

    let by_default = json!(sound_render(&sandbox, &json!({})).0).to_string();
    for rule in drawn.iter().filter(|rule| !rule.trace.is_empty()) {
        let alone = json!(sound_render(&sandbox, &json!({&rule.key: rule.given})).0).to_string();
        assert_ne!(
            alone.contains(rule.trace),
            by_default.contains(rule.trace),
            "{} does nothing:\n{shown}",
            rule.key
        );
    }
    let mut values = draw_values(&mut random, &sandbox, &drawn);
    sound_render(&sandbox, &values);
    // Generated certificates differ from one render to the next.
    values.as_object_mut().unwrap().remove("certificates");
    assert_eq!(
        sound_render(&sandbox, &values),
        sound_render(&reversed, &values),
        "{values}\n{shown}"
    );
    let verified = Helm::V4.drive(&sandbox, "verify");
    assert_eq!(verified.code, 0, "{}\n{shown}", verified.stdout);
}

fn draw_values(random: &mut Rng, sandbox: &Sandbox, rules: &[Rule]) -> Value {
    let (offered, mut values) = (sandbox.yaml("dist/demo/values.yaml"), json!({}));
    for (pointer, value) in
        standard_values().into_iter().filter(|(pointer, _)| offered.pointer(pointer).is_some())
    {
        if random.bool() {
            *pointer.split('/').skip(1).fold(&mut values, |map, key| &mut map[key]) = value;
        }
    }
    for rule in rules.iter().filter(|_| random.u8(..4) > 0) {
        values[&rule.key] = rule.given.clone();
    }
    values
}

#[track_caller]
fn sound_render(sandbox: &Sandbox, values: &Value) -> Objects {
    sandbox.write("given.json", values.to_string());
    let render = sandbox.render("-f given.json");
    assert_eq!(render.unsound(), [""; 0], "with {values}\n{}", sandbox.read("release.toml"));
    render
}
