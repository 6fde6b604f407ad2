//! Toggles with `when`, and names that stand in for an object that is off.

use serde_json::json;

use crate::expose::example_with;
use crate::support::{Helm, Sandbox, assert_contains, config_map, deployment};

tests! {
    [Helm]: all_conditions_have_to_hold, verify_proves_what_a_condition_hides, a_name_stands_in_while_its_object_is_off;
    []: a_bad_condition_is_an_error_at_its_line;
}

const RULES: &str = "
    [[chart.expose]]
    value = 'tls.type'
    target = 'ConfigMap/mode'
    path = 'data.type'
    enum = ['manager', 'helm']
    [[chart.toggle]]
    value = 'webhook.enabled'
    target = 'ConfigMap/own'
    [[chart.toggle]]
    when = ['tls.type=helm', '!web.enabled']
    targets = ['ConfigMap/own', 'Deployment/demo-other']
    [[chart.toggle]]
    when = ['tls.type!=helm', 'webhook.enabled']
    target = 'ConfigMap/mode'
    path = 'data.note'
    [[chart.toggle]]
    when = ['tls.type=helm']
    target = 'Deployment/demo-web'
    path = 'spec.template.spec.containers.0.args'
    flag = '--own'";

fn project() -> Sandbox {
    let web = crate::support::workload(
        "Deployment",
        "demo-web",
        "{name: app, image: 'web:1', args: [--own, x, --last]}",
    );
    let manifests = [
        web,
        deployment("demo-other", "other:1"),
        config_map("mode", "{type: manager, note: a}"),
        config_map("own", "{secret: b}"),
    ];
    Sandbox::built(&manifests.concat(), RULES)
}

fn all_conditions_have_to_hold() {
    let sandbox = project();
    let seen = |flags| {
        let rendered = sandbox.render(flags);
        (
            rendered.names().contains(&"ConfigMap/own"),
            rendered["ConfigMap/mode"]["data"].get("note").is_some(),
        )
    };
    assert_eq!(seen(""), (false, true));
    assert_eq!(seen("--set webhook.enabled=false"), (false, false));
    assert_eq!(seen("--set tls.type=helm"), (false, false));
    assert_eq!(seen("--set tls.type=helm,web.enabled=false"), (true, false));
    assert_eq!(seen("--set tls.type=helm,web.enabled=false,webhook.enabled=false"), (false, false));
    assert_eq!(
        ["", "--set tls.type=helm"]
            .map(|flags| sandbox.render(flags).container("app")["args"].clone()),
        [json!(["--last"]), json!(["--own", "x", "--last"])]
    );
    Helm::V4.drive(&sandbox, "verify").quiet();
}

fn verify_proves_what_a_condition_hides() {
    let sandbox = project();
    let file =
        sandbox.files("dist/demo").into_keys().find(|path| path.contains("configmap-own")).unwrap();
    sandbox.replace(&format!("dist/demo/{file}"), "secret: b", "secret: c");
    assert_contains(
        &Helm::V4.drive(&sandbox, "verify dist/demo").exits(1, &[]).stdout,
        &["ConfigMap/own data.secret differs"],
    );
}

fn a_name_stands_in_while_its_object_is_off() {
    let sandbox = example_with(
        "[[chart.toggle]]\nvalue = 'account.enabled'\ntarget = 'ServiceAccount/*'\n[[chart.expose]]\nvalue = 'account.name'\ntarget = 'ServiceAccount/*'\npath = 'metadata.name'\notherwise = 'default'",
    );
    sandbox.run("build").quiet();
    Helm::V4.drive(&sandbox, "verify").quiet();
    for (flags, name) in [
        ("", "parcel-controller-manager"),
        ("--set account.enabled=false", "default"),
        ("--set serviceAccounts.controllerManager.create=false", "default"),
        ("--set account.enabled=false,account.name=mine", "mine"),
    ] {
        let rendered = sandbox.render(flags);
        assert_eq!(
            [
                &rendered.pod("Deployment/parcel-controller-manager")["serviceAccountName"],
                &rendered["ClusterRoleBinding/parcel-manager"]["subjects"][0]["name"]
            ],
            [name; 2]
        );
    }
}

fn a_bad_condition_is_an_error_at_its_line() {
    for (lines, words) in [
        ("when = ['rbac.creat']", &["matches no value", "rbac.create"][..]),
        ("when = ['certificates']", &["matches no value"]),
        ("when = ['certificates.mode=helm']", &["is never `helm`", "generated"]),
        ("when = ['controllerManager.replicas=abc']", &["is never `abc`"]),
        ("value = 'x'\nwhen = ['!x']", &["never hold together"]),
        ("when = ['a == b']", &["is not a condition"]),
        ("when = ['rbac.create']\ndefault = false", &["has no `value` for its `default`"]),
        ("", &["has no switch"]),
    ] {
        example_with(&format!("[[chart.toggle]]\ntarget = 'NetworkPolicy/*'\n{lines}"))
            .run("build")
            .exits(2, words)
            .exits(2, &["release.toml:"]);
    }
}
