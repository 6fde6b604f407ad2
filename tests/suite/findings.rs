//! Every kind of finding of `diff`, each beside a twin that is harmless.

use crate::support::{Helm, Run, Sandbox, case, config_map, deployment, object, workload};

tests! {
    []: changes_to_a_crd, changes_to_a_schema, permissions_are_a_set, objects_and_images, immutable_fields_break, secret_data_is_never_printed;
    [Helm]: changes_to_values, a_crd_that_moves_breaks;
    [Helm, Cluster]: the_api_server_refuses_the_immutable_changes;
}

/// Each finding as `CLASS KIND`.
#[track_caller]
pub fn kinds(run: Run) -> Vec<String> {
    let describe = |finding: &serde_json::Value| {
        format!("{} {}", finding["class"].as_str().unwrap(), finding["kind"].as_str().unwrap())
    };
    run.ok().json()["findings"].as_array().unwrap().iter().map(describe).collect()
}

pub fn pair(old: &str, new: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("old.yaml", old);
    sandbox.write("new.yaml", new);
    sandbox
}

/// What the step from one to the other gives, and what the step back gives.
#[track_caller]
pub fn assert_findings(old: &str, new: &str, forward: &[&str], back: &[&str]) {
    assert_ne!(old, new);
    let sandbox = pair(old, new);
    assert_eq!(kinds(sandbox.run("diff --json old.yaml new.yaml")), forward, "{new}");
    assert_eq!(kinds(sandbox.run("diff --json new.yaml old.yaml")), back, "back from {new}");
}

fn changes_to_a_crd() {
    let crd = case("crd-conversion-url")
        + "  - {name: v2, served: true, storage: false, subresources: {status: {}}}\n"
        + &config_map("c", "{}");
    let changed = |from: &str, to: &str| crd.replace(from, to);
    assert_findings(
        &crd,
        &config_map("c", "{}"),
        &["breaking crd-removed"],
        &["feature crd-added"],
    );
    assert_findings(
        &crd,
        &changed("v2, served: true", "v2, served: false"),
        &["breaking version-removed"],
        &["feature version-added"],
    );
    assert_findings(
        &changed("  - {name: v2", "  - {name: v0, served: false, storage: false}\n  - {name: v2"),
        &crd,
        &["fix unserved-version-removed"],
        &[],
    );
    assert_findings(
        &crd,
        &changed("Cluster", "Namespaced"),
        &["breaking scope-changed"],
        &["breaking scope-changed"],
    );
    assert_findings(
        &crd,
        &changed("status: {}", ""),
        &["breaking subresource-removed", "fix version-changed"],
        &["fix version-changed"],
    );
    let stored = changed("storage: true", "storage: no").replace("storage: false", "storage: true");
    assert_findings(
        &crd,
        &stored,
        &["breaking storage-version-changed"],
        &["breaking storage-version-changed"],
    );
    assert_findings(
        &crd,
        &changed("kind: Route", "kind: Path"),
        &["breaking kind-changed", "fix object-changed"],
        &["breaking kind-changed", "fix object-changed"],
    );
}

fn changes_to_a_schema() {
    let crd = |part: &str, schema: &str| {
        let root = format!("{{type: object, properties: {{{part}: {{type: object, {schema}}}}}}}");
        case("crd-conversion-url")
            .replace("{type: object, x-kubernetes-preserve-unknown-fields: true}", &root)
    };
    let field = |schema: &str| format!("properties: {{a: {{{schema}}}}}");
    let with = |more: &str| format!("{}, {more}", field("type: string"));
    let rule = |rule: &str| format!("x-kubernetes-validations: [{{rule: '{rule}'}}]");
    let (tighter, looser) = (&["breaking field-tightened"][..], &["feature field-loosened"][..]);
    for (old, new, forward, back) in [
        (
            field(""),
            "properties: {}".into(),
            &["breaking field-removed"][..],
            &["feature field-added"][..],
        ),
        (field("type: number"), field("type: integer"), &["breaking field-retyped"], looser),
        (
            field("x-kubernetes-int-or-string: true"),
            field("type: string"),
            &["breaking field-retyped"],
            looser,
        ),
        (
            with(""),
            with("required: [a]"),
            &["breaking field-required"],
            &["feature field-optional"],
        ),
        (
            field("default: 1"),
            field("default: 1") + ", required: [a]",
            &["fix field-required"],
            &["feature field-optional"],
        ),
        (
            "properties: {}".into(),
            field("type: object, required: [b], properties: {b: {}}"),
            &["feature field-added"],
            &["breaking field-removed"],
        ),
        (field("enum: [x, z]"), field("enum: [z]"), tighter, looser),
        (field("enum: [x, z]"), field("enum: [z, x]"), &[], &[]),
        (field("maximum: 9"), field("maximum: 8"), tighter, looser),
        (field("items: {}"), field("items: {minLength: 1}"), tighter, looser),
        (field(""), field("pattern: x"), tighter, looser),
        (field("nullable: true"), field(""), tighter, looser),
        (
            with(""),
            with(&rule("self.a != \"\"")),
            &["breaking rule-added"],
            &["feature rule-removed"],
        ),
        (
            with(&rule("has(self.a)")),
            with(&rule("has(self.a) || true")),
            &["feature rule-removed", "fix rule-added"],
            &["breaking rule-added", "feature rule-removed"],
        ),
        (
            "properties: {}".into(),
            with(&rule("!has(self.a) || false")),
            &["feature field-added", "fix rule-added"],
            &["breaking field-removed", "feature rule-removed"],
        ),
        (
            field("default: 1"),
            field("default: 2"),
            &["breaking default-changed"],
            &["breaking default-changed"],
        ),
        (field(""), field("default: 1"), &["feature default-added"], &["breaking default-changed"]),
        (
            field("description: a"),
            field("description: b"),
            &["fix descriptions-changed"],
            &["fix descriptions-changed"],
        ),
        (field("title: a"), field("title: b"), &["fix schema-changed"], &["fix schema-changed"]),
    ] {
        assert_findings(&crd("spec", &old), &crd("spec", &new), forward, back);
    }
    assert_findings(
        &crd("status", &with("")),
        &crd("status", &with("required: [a]")),
        &["fix field-required"],
        &["feature field-optional"],
    );
}

fn permissions_are_a_set() {
    let api = "rbac.authorization.k8s.io/v1";
    let role =
        |name: &str, rules: &str| object(api, "ClusterRole", name, &format!("rules: [{rules}]"));
    let bound = |name: &str, rules: &str| {
        let subjects = "subjects: [{kind: ServiceAccount, name: robot, namespace: demo-system}]";
        role(name, rules)
            + &object(
                api,
                "ClusterRoleBinding",
                name,
                &format!("roleRef: {{kind: ClusterRole, name: {name}}}, {subjects}"),
            )
    };
    let both = bound("r", "{resources: [pods, secrets], verbs: [get, list]}");
    let regrouped = bound("a", "{resources: [secrets], verbs: [list, get]}")
        + &bound("b", "{resources: [pods], verbs: [get]}, {resources: [pods], verbs: [list]}");
    assert_findings(&both, &regrouped, &[], &[]);
    assert_findings(
        &both,
        &both.replace("pods, secrets", "pods"),
        &["fix permission-lost"],
        &["feature permission-gained"],
    );
    assert_findings(
        &bound("r", "{resources: [pods], verbs: [get]}"),
        &bound("r", "{resources: [pods], verbs: ['*']}"),
        &["feature permission-gained"],
        &["fix permission-lost"],
    );
    assert_findings(
        &role("editor", "{resources: [pods], verbs: [get]}"),
        &role("editor", ""),
        &["breaking permission-lost"],
        &["feature permission-gained"],
    );

    let aggregated = case("aggregated-cluster-role")
        + &object(
            api,
            "RoleBinding",
            "b",
            "roleRef: {kind: ClusterRole, name: demo-everything}, subjects: [{kind: ServiceAccount, name: robot}]",
        );
    let text = pair(&aggregated, &aggregated.replace("watch]", "watch, create, delete]"))
        .run("diff old.yaml new.yaml")
        .ok()
        .stdout;
    assert!(
        text.contains(
            "ServiceAccount/robot: create/delete postcards.mail.example.com in its namespace"
        ),
        "{text}"
    );
}

fn objects_and_images() {
    let app = deployment("a", "app:1");
    assert_findings(
        &app,
        &deployment("a", "app:2"),
        &["fix image-changed"],
        &["fix image-changed"],
    );
    assert_findings(
        &app,
        &(app.clone() + &config_map("c", "{}")),
        &["feature object-added"],
        &["feature object-removed"],
    );
    for kind in ["PersistentVolumeClaim", "Namespace"] {
        let [one, renamed] =
            ["data", "other"].map(|name| app.clone() + &object("v1", kind, name, ""));
        assert_findings(
            &one,
            &renamed,
            &["breaking data-removed", "feature object-added"],
            &["breaking data-removed", "feature object-added"],
        );
    }
    let hashed = case("references-to-config");
    assert_findings(&hashed, &hashed.replace("7hk2m9c4tb", "g556t8d2f4"), &[], &[]);
    assert_findings(
        &hashed,
        &hashed.replace("7hk2m9c4tb", "g556t8d2f4").replace("\"4\"", "\"5\""),
        &["fix object-changed"],
        &["fix object-changed"],
    );
    assert_findings(
        &case("webhook-certificate-chain"),
        &case("webhook-certificate-chain")
            .replace("demo-system", "moved")
            .replace("moved-gate", "demo-system-gate"),
        &[],
        &[],
    );
}

/// An object; a change to it that the API server refuses; and one beside that which it accepts.
fn immutable_rows() -> Vec<(String, [&'static str; 2], [&'static str; 2])> {
    let pods = |kind| workload(kind, "a", "{name: c, image: 'a:1'}");
    let claims = "spec: {volumeClaimTemplates: [{metadata: {name: v}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}], selector";
    let job = "spec: {parallelism: 1, template: {spec: {restartPolicy: Never, containers: [{name: c, image: 'a:1', args: [one]}]}}}";
    let binding = "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}, subjects: [{kind: ServiceAccount, name: u}]";
    let more_labels = ["{labels: {app: a}}", "{labels: {app: a, more: m}}"];
    vec![
        (pods("Deployment"), ["app: a", "app: b"], more_labels),
        (pods("DaemonSet"), ["app: a", "app: b"], more_labels),
        (pods("StatefulSet").replace("spec: {selector", claims), ["1Gi", "2Gi"], more_labels),
        (
            object("batch/v1", "Job", "a", job),
            ["[one]", "[two]"],
            ["parallelism: 1", "parallelism: 2"],
        ),
        (
            object("rbac.authorization.k8s.io/v1", "RoleBinding", "a", binding),
            ["name: view", "name: edit"],
            ["name: u", "name: u}, {kind: User, name: v"],
        ),
        (
            object("v1", "Service", "a", "spec: {ports: [{port: 80}]}"),
            ["spec: {", "spec: {clusterIP: None, "],
            ["80", "81"],
        ),
        (
            object("v1", "Secret", "a", "stringData: {k: v}"),
            ["stringData", "type: example.com/other, stringData"],
            ["stringData", "type: Opaque, stringData"],
        ),
        (
            object("v1", "ConfigMap", "a", "immutable: true, data: {k: v}"),
            ["k: v", "k: w"],
            ["name: 'a'", "name: 'a', labels: {l: v}"],
        ),
    ]
}

fn immutable_fields_break() {
    for (old, [from, to], [twin_from, twin_to]) in immutable_rows() {
        let breaks = |new: String| {
            kinds(pair(&old, &new).run("diff --json old.yaml new.yaml"))
                .into_iter()
                .filter(|kind| kind.starts_with("breaking"))
                .collect::<Vec<_>>()
        };
        assert_eq!(breaks(old.replace(from, to)), ["breaking immutable-field"], "{old}");
        assert_eq!(breaks(old.replace(twin_from, twin_to)), [""; 0], "{old}");
    }
}

fn the_api_server_refuses_the_immutable_changes() {
    for (number, (old, [from, to], [twin_from, twin_to])) in
        immutable_rows().into_iter().enumerate()
    {
        let upgrade = |manifests: String| {
            Helm::V4.run(
                &Sandbox::built(&manifests, ""),
                &format!("upgrade --install r{number} dist/demo"),
            )
        };
        upgrade(old.clone()).ok();
        upgrade(old.replace(twin_from, twin_to)).ok();
        upgrade(old.replace(from, to)).exits(1, &["is invalid"]);
    }
}

fn secret_data_is_never_printed() {
    let secret = |value: &str| {
        object(
            "v1",
            "Secret",
            "s",
            &format!("stringData: {{image: 'example.com/{value}:1.0', k: {value}}}"),
        )
    };
    let sandbox = pair(&secret("hunter1"), &secret("hunter2"));
    for flags in ["", "--json", "--markdown"] {
        let printed = sandbox.run(&format!("diff old.yaml new.yaml {flags}")).quiet().stdout;
        assert!(printed.contains("stringData.k") && !printed.contains("hunter"), "{printed}");
    }
}

/// What changes between a chart that is built with one setting and the current build with another.
fn between(manifests: &str, old: &str, new: &str) -> Vec<String> {
    let sandbox = Sandbox::built(manifests, old);
    sandbox.configure(new);
    kinds(Helm::V4.drive(&sandbox, "diff --json dist/demo"))
}

fn changes_to_values() {
    let manifests = config_map("c", "{k: '1'}");
    let expose = |more: &str| {
        format!("[[chart.expose]]\nvalue = 'v'\ntarget = '*/c'\npath = 'data.k'\n{more}")
    };
    for (old, new, expected) in [
        (expose(""), String::new(), &["breaking value-removed"][..]),
        (String::new(), expose(""), &["feature value-added"]),
        (expose(""), expose("required = true"), &["breaking value-required"]),
        (
            expose(""),
            expose("required = true\ndescription = 'Say what you like.'"),
            &["breaking value-required"],
        ),
        (
            expose("").replace("data.k", "data.new"),
            expose("description = 'Not Required.'").replace("data.k", "data.new"),
            &[],
        ),
        (expose("required = true"), expose(""), &["fix value-default-changed"]),
        (expose(""), expose("type = 'integer'"), &["breaking value-retyped"]),
        (expose("type = 'integer'"), expose(""), &["fix value-default-changed"]),
        (expose("enum = ['1', '2']"), expose("enum = ['1']"), &["breaking value-narrowed"]),
        (expose("enum = ['1']"), expose("enum = ['1', '2']"), &[]),
        (expose(""), expose("default = '2'"), &["fix object-changed", "fix value-default-changed"]),
    ] {
        assert_eq!(between(&manifests, &old, &new), expected, "{old} to {new}");
    }
}

fn a_crd_that_moves_breaks() {
    let crd = case("crd-conversion-url");
    for (old, new, breaks) in
        [("templates", "crds", true), ("crds", "subchart", true), ("templates", "subchart", false)]
    {
        let found = between(&crd, &format!("crds = '{old}'"), &format!("crds = '{new}'"));
        assert_eq!(
            found.contains(&"breaking crd-moved".to_owned()),
            breaks,
            "{old} to {new}: {found:?}"
        );
        assert_eq!(found.is_empty(), !breaks, "{found:?}");
    }
}
