//! Changes each value of the example in turn: the intended fields change, and no others.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Helm, Objects, Sandbox};

tests! {
    [Helm]: each_value_changes_its_fields_and_no_other;
}

const DEPLOYMENT: &str = "Deployment/parcel-controller-manager";
const POD: &str = "Deployment/parcel-controller-manager/spec/template/spec";
const BUDGET: &str = "PodDisruptionBudget/parcel-controller-manager";
const CRDS: [&str; 2] = [
    "CustomResourceDefinition/depots.parcel.example.com",
    "CustomResourceDefinition/routes.parcel.example.com",
];
const MUTATING: &str = "MutatingWebhookConfiguration/parcel-mutating";
const VALIDATING: &str = "ValidatingWebhookConfiguration/parcel-validating";
const CERTIFICATE: &str = "Certificate/parcel-serving-cert";
const ISSUER: &str = "Issuer/parcel-selfsigned";

/// A value, what to set it to, and the objects or fields that change. `under` are values that it
/// only matters with.
struct Row {
    key: String,
    value: Value,
    changes: Vec<String>,
    under: Value,
}

fn row<S: ToString>(key: impl ToString, value: Value, changes: impl IntoIterator<Item = S>) -> Row {
    Row {
        key: key.to_string(),
        value,
        changes: changes.into_iter().map(|path| path.to_string()).collect(),
        under: json!({}),
    }
}

fn image_rows(key: &str, field: &str) -> Vec<Row> {
    let parts = [
        ("registry", "r.example.org".to_owned()),
        ("repository", "other".into()),
        ("tag", "v9".into()),
        ("digest", format!("sha256:{}", "a".repeat(64))),
    ];
    parts
        .into_iter()
        .map(|(part, text)| row(format!("{key}.{part}"), json!(text), [field]))
        .collect()
}

fn container_rows(key: &str, position: usize) -> Vec<Row> {
    let probe = json!({"tcpSocket": {"port": 1}});
    let fields = [
        ("image.pullPolicy", "imagePullPolicy", json!("Always")),
        ("args", "args", json!(["--only"])),
        ("extraArgs", "args", json!(["--more"])),
        ("env", "env", json!({"NEW": "1"})),
        ("resources", "resources", json!({"limits": {"cpu": 1}})),
        ("livenessProbe", "livenessProbe", probe.clone()),
        ("readinessProbe", "readinessProbe", probe.clone()),
        ("startupProbe", "startupProbe", probe),
        ("extraVolumeMounts", "volumeMounts", json!([{"name": "v", "mountPath": "/v"}])),
        ("securityContext", "securityContext", json!({"runAsGroup": 0})),
    ];
    let container = format!("{POD}/containers/{position}");
    let rows = fields.into_iter().map(|(name, field, value)| {
        row(format!("{key}.{name}"), value, [format!("{container}/{field}")])
    });
    rows.chain(image_rows(&format!("{key}.image"), &format!("{container}/image"))).collect()
}

fn workload_rows() -> Vec<Row> {
    let pair = json!({"k": "v"});
    let fields = [
        ("replicas", "/spec/replicas", json!(0)),
        ("strategy", "/spec/strategy", json!({"type": "Recreate"})),
        ("labels", "/metadata/labels", pair.clone()),
        ("annotations", "/metadata/annotations", pair.clone()),
        ("podLabels", "/spec/template/metadata/labels", pair.clone()),
        ("podAnnotations", "/spec/template/metadata/annotations", pair.clone()),
        ("podSecurityContext", "/spec/template/spec/securityContext", json!({"fsGroup": 0})),
        ("extraVolumes", "/spec/template/spec/volumes", json!([{"name": "v"}])),
        ("extraContainers", "/spec/template/spec/containers/2", json!([{"name": "c"}])),
    ];
    let pod_fields = [
        ("nodeSelector", pair),
        ("tolerations", json!([{"operator": "Exists"}])),
        ("affinity", json!({"nodeAffinity": {}})),
        ("topologySpreadConstraints", json!([{"maxSkew": 1}])),
        ("priorityClassName", json!("high")),
        ("hostNetwork", json!(false)),
        ("dnsPolicy", json!("None")),
        ("dnsConfig", json!({"searches": ["a"]})),
    ];
    let mut rows = Vec::from_iter(fields.map(|(name, path, value)| {
        row(format!("controllerManager.{name}"), value, [format!("{DEPLOYMENT}{path}")])
    }));
    rows.extend(pod_fields.map(|(name, value)| {
        row(format!("controllerManager.{name}"), value, [format!("{POD}/{name}")])
    }));
    rows.push(row("controllerManager.enabled", json!(false), [DEPLOYMENT, MUTATING, VALIDATING]));
    rows.push(row("controllerManager.podDisruptionBudget.enabled", json!(true), [BUDGET]));
    for bound in ["minAvailable", "maxUnavailable"] {
        let under = json!({"controllerManager": {"podDisruptionBudget": {"enabled": true}}});
        rows.push(Row {
            under,
            ..row(
                format!("controllerManager.podDisruptionBudget.{bound}"),
                json!("50%"),
                [format!("{BUDGET}/spec")],
            )
        });
    }
    rows.extend(container_rows("controllerManager", 0));
    rows.extend(container_rows("controllerManager.containers.metricsProxy", 1));
    rows
}

fn network_rows() -> Vec<Row> {
    let mut rows = vec![row(
        "networkPolicies.enabled",
        json!(false),
        ["NetworkPolicy/parcel-controller-manager"],
    )];
    for (key, service) in
        [("metrics", "parcel-metrics"), ("webhookService", "parcel-webhook-service")]
    {
        for (name, parent, value) in [
            ("type", "spec", json!("NodePort")),
            ("ipFamilyPolicy", "spec", json!("PreferDualStack")),
            ("ipFamilies", "spec", json!(["IPv6"])),
            ("annotations", "metadata", json!({"k": "v"})),
        ] {
            rows.push(row(
                format!("services.{key}.{name}"),
                value,
                [format!("Service/{service}/{parent}/{name}")],
            ));
        }
    }
    for (key, object) in [("mutating", MUTATING), ("validating", VALIDATING)] {
        for (name, value) in [
            ("failurePolicy", json!("Ignore")),
            ("timeoutSeconds", json!(9)),
            ("namespaceSelector", json!({"matchLabels": {"k": "v"}})),
        ] {
            rows.push(row(
                format!("admissionWebhooks.{key}.{name}"),
                value,
                [format!("{object}/webhooks/0/{name}")],
            ));
        }
    }
    rows
}

fn certificate_rows() -> Vec<Row> {
    let hook = "webhooks/0/clientConfig/caBundle";
    let bundles = [
        format!("{MUTATING}/{hook}"),
        format!("{VALIDATING}/{hook}"),
        format!("{}/spec/conversion/webhook/clientConfig/caBundle", CRDS[1]),
    ];
    let annotations =
        [MUTATING, VALIDATING, CRDS[1]].map(|object| format!("{object}/metadata/annotations"));
    let objects = [CERTIFICATE, ISSUER, "Secret/parcel-webhook-tls"].map(str::to_owned);
    let restart =
        "Deployment/parcel-controller-manager/spec/template/metadata/annotations".to_owned();
    let existing = json!({"certificates": {"mode": "existingSecret", "servingCert": {"caBundle": "-----BEGIN CERTIFICATE-----old"}}});
    vec![
        row(
            "certificates.mode",
            json!("generated"),
            [&bundles[..], &annotations, &objects, &[restart]].concat(),
        ),
        row(
            "certificates.issuerRef",
            json!({"name": "mine"}),
            [format!("{CERTIFICATE}/spec/issuerRef"), ISSUER.into()],
        ),
        row(
            "certificates.servingCert.secretName",
            json!("mine"),
            [
                format!("{CERTIFICATE}/spec/secretName"),
                format!("{POD}/volumes/0/secret/secretName"),
            ],
        ),
        Row {
            under: existing,
            ..row(
                "certificates.servingCert.caBundle",
                json!("-----BEGIN CERTIFICATE-----new"),
                bundles,
            )
        },
    ]
}

fn chart_wide_rows(objects: &Objects) -> Vec<Row> {
    let on_each = |field: &str| {
        objects
            .names()
            .into_iter()
            .map(|name| format!("{name}/metadata/{field}"))
            .collect::<Vec<_>>()
    };
    let bindings = ["ClusterRoleBinding/parcel-manager", "RoleBinding/parcel-leader-election"];
    let account = "ServiceAccount/parcel-controller-manager";
    let sorter = format!("{POD}/containers/0/env/2/value");
    let followers =
        [format!("{POD}/serviceAccountName"), account.into(), "ServiceAccount/mine".into()];
    let mut rows = vec![
        row(
            "global.imageRegistry",
            json!("m.example.org"),
            [
                format!("{POD}/containers/0/image"),
                format!("{POD}/containers/1/image"),
                sorter.clone(),
            ],
        ),
        row("global.imagePullSecrets", json!(["s"]), [format!("{POD}/imagePullSecrets")]),
        row(
            "global.commonLabels",
            json!({"k": "v"}),
            [on_each("labels"), vec![format!("{DEPLOYMENT}/spec/template/metadata/labels")]]
                .concat(),
        ),
        row("global.commonAnnotations", json!({"k": "v"}), on_each("annotations")),
        row("crds.enabled", json!(false), CRDS),
        row("crds.keep", json!(false), CRDS.map(|crd| format!("{crd}/metadata/annotations"))),
        row(
            "rbac.create",
            json!(false),
            [bindings, ["ClusterRole/parcel-manager", "Role/parcel-leader-election"]].concat(),
        ),
        row("serviceAccounts.controllerManager.create", json!(false), [account]),
        row(
            "serviceAccounts.controllerManager.name",
            json!("mine"),
            bindings
                .map(|binding| format!("{binding}/subjects/0/name"))
                .into_iter()
                .chain(followers),
        ),
        row(
            "serviceAccounts.controllerManager.annotations",
            json!({"k": "v"}),
            [format!("{account}/metadata/annotations")],
        ),
        row(
            "openshift.enabled",
            json!(true),
            [format!("{POD}/securityContext"), format!("{POD}/containers/1/securityContext")],
        ),
        row(
            "extraObjects",
            json!([{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "x"}}]),
            ["ConfigMap/x"],
        ),
    ];
    rows.extend(image_rows("images.sorter", &sorter));
    rows
}

/// The deepest paths at which two values differ.
pub fn differences(path: &str, old: &Value, new: &Value) -> Vec<String> {
    match (old, new) {
        (Value::Object(a), Value::Object(b)) => {
            let keys: BTreeSet<_> = a.keys().chain(b.keys()).collect();
            keys.into_iter()
                .flat_map(|key| differences(&format!("{path}/{key}"), &old[key], &new[key]))
                .collect()
        }
        (Value::Array(a), Value::Array(b)) => (0..a.len().max(b.len()))
            .flat_map(|at| differences(&format!("{path}/{at}"), &old[at], &new[at]))
            .collect(),
        _ => Vec::from_iter((old != new).then(|| path.trim_start_matches('/').to_owned())),
    }
}

/// The keys of the README's table.
pub fn documented_keys(sandbox: &Sandbox) -> BTreeSet<String> {
    let readme = sandbox.read("dist/demo/README.md");
    let rows = readme
        .split("## Values")
        .nth(1)
        .unwrap()
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    rows.map(str::to_owned).collect()
}

fn each_value_changes_its_fields_and_no_other() {
    let sandbox = Sandbox::built_example();
    let render = |values: &Value| {
        sandbox.write("given.json", values.to_string());
        json!(Helm::V4.render(&sandbox, "dist/demo", "-f given.json").0)
    };
    let rows =
        [chart_wide_rows(&sandbox.render("")), workload_rows(), network_rows(), certificate_rows()];
    let rows: Vec<Row> = rows.into_iter().flatten().collect();
    // The rows are a second opinion. A value that has none is still tried by `verify`.
    Helm::V4.drive(&sandbox, "verify").quiet();

    let default = render(&json!({}));
    for Row { key, value, changes, under } in rows {
        let before = if under == json!({}) { default.clone() } else { render(&under) };
        let mut given = under;
        *key.split('.').fold(&mut given, |map, part| &mut map[part]) = value;
        let found = differences("", &before, &render(&given));
        let is_within = |path: &String, expected: &String| {
            format!("{path}/").starts_with(&format!("{expected}/"))
        };
        assert!(
            found.iter().all(|path| changes.iter().any(|expected| is_within(path, expected))),
            "{key} changed {found:#?}"
        );
        assert!(
            changes.iter().all(|expected| found.iter().any(|path| is_within(path, expected))),
            "{key} changed only {found:#?}"
        );
    }
}
