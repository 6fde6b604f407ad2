//! `[[chart.expose]]` and `[[chart.toggle]]`.

use serde_json::json;

use crate::bad_input::assert_refused;
use crate::support::{Helm, Sandbox, assert_contains, case, config_map, object, workload};
use crate::values_of_the_example::documented_keys;

tests! {
    []: a_rule_that_misses_or_collides_is_refused;
    [Helm]: scalars_maps_and_lists_become_values, flags_in_either_spelling, what_the_manifests_lack_appears_when_set,
        one_value_feeds_several_fields, a_standard_value_moves_with_its_behaviour, required_and_enum_are_enforced,
        a_secret_is_not_shipped, an_exposed_default_follows_the_namespace, an_exposed_name_is_followed,
        no_standard_value_is_left_dead,
        objects_fields_and_items_are_toggled, a_dangling_reference_warns;
}

const MANAGER: &str = "spec.template.spec.containers.[name=manager]";

/// A rule for the example's Deployment, in which `~` stands for the path of its main container.
fn rule(table: &str, value: &str, path: &str, more: &str) -> String {
    format!(
        "[[chart.{table}]]\nvalue = '{value}'\ntarget = 'Deployment/*'\npath = '{}'\n{more}\n",
        path.replace('~', MANAGER)
    )
}

fn expose(value: &str, path: &str, more: &str) -> String {
    rule("expose", value, path, more)
}

pub fn example_with(settings: &str) -> Sandbox {
    let sandbox = Sandbox::example();
    sandbox.replace("release.toml", "name = \"parcel-operator\"", "name = \"demo\"");
    sandbox.append("release.toml", settings);
    sandbox
}

/// The example with some rules, which may not change what it renders by default.
#[track_caller]
pub fn faithful_example(settings: &str) -> Sandbox {
    let sandbox = example_with(settings);
    sandbox.run("build").quiet();
    Helm::V3.assert_renders_back(&sandbox, "in.yaml", "dist/demo", "parcel-system");
    sandbox
}

fn scalars_maps_and_lists_become_values() {
    let rules = [
        expose(
            "grace",
            "spec.template.spec.terminationGracePeriodSeconds",
            "description = 'Seconds | to stop.'",
        ),
        expose("log.level", "~.env.[name=LOG_LEVEL].value", ""),
        expose("ports", "~.ports", ""),
        expose("certs", "spec.template.spec.volumes.0.secret", ""),
        expose("memory", "~.resources.limits.memory", ""),
    ];
    let sandbox = faithful_example(&rules.concat());
    let values = sandbox.yaml("dist/demo/values.yaml");
    assert_eq!(
        [&values["grace"], &values["log"]["level"], &values["memory"]],
        [&json!(10), &json!("info"), &json!("128Mi")]
    );
    assert_contains(
        &sandbox.read("dist/demo/README.md"),
        &["| `grace` | int | `10` | Seconds \\| to stop. |"],
    );
    assert_contains(&sandbox.refusal_of(json!({"grace": "long"})), &["grace"]);

    let rendered = sandbox.render_with(json!({
        "grace": 0, "log": {"level": "a: \"b\"\n"}, "ports": [{"containerPort": 1}], "certs": {"optional": true}, "memory": "1Gi",
        "controllerManager": {"resources": {"limits": {"cpu": 1}}}, "certificates": {"servingCert": {"secretName": "mine"}},
    }));
    let (pod, manager) =
        (rendered.pod("Deployment/parcel-controller-manager"), rendered.container("manager"));
    assert_eq!(pod["terminationGracePeriodSeconds"], 0);
    assert_eq!(
        pod["volumes"][0]["secret"],
        json!({"defaultMode": 288, "optional": true, "secretName": "mine"})
    );
    assert_eq!(
        [&manager["env"][1]["value"], &manager["ports"]],
        [&json!("a: \"b\"\n"), &json!([{"containerPort": 1}])]
    );
    assert_eq!(manager["resources"]["limits"], json!({"cpu": 1, "memory": "1Gi"}));
}

fn flags_in_either_spelling() {
    let flag = |value: &str, flag: &str| expose(value, "~.args", &format!("flag = '{flag}'"));
    let manifests = workload(
        "Deployment",
        "a",
        "{name: manager, args: [--workers=4, --mode, fast, --workers-max=9, --verbose]}",
    );
    let sandbox = Sandbox::built(
        &manifests,
        &[
            flag("workers", "--workers"),
            flag("mode", "--mode"),
            flag("verbose", "--verbose"),
            flag("zone", "--zone"),
        ]
        .concat(),
    );
    sandbox.assert_renders_back();
    let values = sandbox.yaml("dist/demo/values.yaml");
    assert_eq!(
        json!([values["workers"], values["mode"], values["verbose"], values["zone"]]),
        json!(["4", "fast", true, ""])
    );
    let rendered = sandbox.render_with(json!({"workers": 2000000, "mode": "", "verbose": false, "zone": "a b", "a": {"extraArgs": ["-x"]}}));
    assert_eq!(
        rendered.container("manager")["args"],
        json!(["--workers=2000000", "--mode", "", "--workers-max=9", "--zone=a b", "-x"])
    );
    assert_eq!(
        sandbox.render("--set a.args={-y}").container("manager")["args"],
        json!(["-y", "--verbose"])
    );
}

fn what_the_manifests_lack_appears_when_set() {
    let rules = [
        expose("history", "spec.revisionHistoryLimit", ""),
        expose("note", "spec.template.metadata.annotations.[example.com/note]", ""),
        expose("hook", "~.lifecycle.preStop.sleep.seconds", "type = 'integer'"),
        expose("region", "~.env.[name=REGION].value", "type = 'string'"),
    ];
    let rendered = faithful_example(&rules.concat())
        .render_with(json!({"history": 0, "note": "n", "hook": 5, "region": ""}));
    let spec = &rendered["Deployment/parcel-controller-manager"]["spec"];
    assert_eq!(
        [
            &spec["revisionHistoryLimit"],
            &spec["template"]["metadata"]["annotations"]["example.com/note"]
        ],
        [&json!(0), &json!("n")]
    );
    assert_eq!(
        rendered.container("manager")["lifecycle"],
        json!({"preStop": {"sleep": {"seconds": 5}}})
    );
    assert_eq!(rendered.container("manager")["env"][3], json!({"name": "REGION", "value": ""}));
}

fn one_value_feeds_several_fields() {
    let manifests =
        workload(
            "Deployment",
            "a",
            "{name: manager, args: [--port=80], ports: [{containerPort: 80}]}",
        ) + &object("v1", "Service", "s", "spec: {ports: [{port: 80, targetPort: 80}]}");
    let rules = [
        expose("port", "~.args", "flag = '--port'"),
        expose("port", "~.ports.*.containerPort", ""),
        expose("port", "spec.ports.0.targetPort", "").replace("Deployment", "Service"),
    ];
    let sandbox = Sandbox::built(&manifests, &rules.concat());
    sandbox.assert_renders_back();
    let rendered = sandbox.render("--set port=9");
    assert_eq!(
        [
            &rendered.container("manager")["args"][0],
            &rendered.container("manager")["ports"][0]["containerPort"]
        ],
        [&json!("--port=9"), &json!(9)]
    );
    assert_eq!(rendered["Service/s"]["spec"]["ports"][0], json!({"port": 80, "targetPort": 9}));
}

fn a_standard_value_moves_with_its_behaviour() {
    let moves = [
        ("replicas", "spec.replicas"),
        ("strategy", "spec.strategy"),
        ("annotations", "metadata.annotations"),
        ("labels", "metadata.labels"),
        ("podAnnotations", "spec.template.metadata.annotations"),
        ("podLabels", "spec.template.metadata.labels"),
        ("nodeSelector", "spec.template.spec.nodeSelector"),
        ("podSecurityContext", "spec.template.spec.securityContext"),
        ("args", "~.args"),
        ("env", "~.env"),
        ("image", "~.image"),
    ];
    let sandbox = faithful_example(
        &(moves.map(|(key, path)| expose(key, path, "")).concat()
            + &expose("volumes", "spec.template.spec.volumes", "")),
    );
    let keys = documented_keys(&sandbox);
    moves.iter().for_each(|(key, _)| {
        assert!(keys.contains(*key) && !keys.contains(&format!("controllerManager.{key}")), "{key}")
    });

    let rendered = sandbox.render_with(json!({
        "replicas": 3, "strategy": {"type": "Recreate"}, "annotations": {"a": 1}, "labels": {"l": "v"}, "podAnnotations": {"p": "v"},
        "podLabels": {"control-plane": "other", "l": "v"}, "nodeSelector": {"n": "v"}, "args": ["-a"], "env": [], "image": "quay.example/op:2", "volumes": [],
        "openshift": {"enabled": true}, "global": {"imageRegistry": "m.example"}, "controllerManager": {"extraArgs": ["-b"], "extraVolumes": [{"name": "v"}]},
    }));
    let object = &rendered["Deployment/parcel-controller-manager"];
    let (pod, manager) = (&object["spec"]["template"], rendered.container("manager"));
    assert_eq!(
        json!([
            object["spec"]["replicas"],
            object["spec"]["strategy"],
            object["metadata"]["annotations"],
            object["metadata"]["labels"]["l"]
        ]),
        json!([3, {"type": "Recreate"}, {"a": "1"}, "v"])
    );
    assert_eq!(
        json!([
            pod["metadata"]["annotations"]["p"],
            pod["metadata"]["labels"]["control-plane"],
            pod["metadata"]["labels"]["l"]
        ]),
        json!(["v", "controller-manager", "v"])
    );
    assert_eq!(
        json!([
            pod["spec"]["nodeSelector"],
            pod["spec"]["volumes"],
            pod["spec"]["securityContext"]["runAsUser"]
        ]),
        json!([{"n": "v"}, [{"name": "v"}], null])
    );
    assert_eq!(
        json!([manager["args"], manager["env"], manager["image"]]),
        json!([["-a", "-b"], [], "m.example/op:2"])
    );
}

fn required_and_enum_are_enforced() {
    let sandbox = example_with(
        &(expose("level", "~.env.[name=LOG_LEVEL].value", "enum = ['info', 'debug']")
            + &expose("tenant", "~.args", "flag = '--tenant'\nrequired = true")),
    );
    sandbox.run("build").quiet();
    assert_contains(&sandbox.refusal_of(json!({})), &["the value tenant is required"]);
    assert_contains(&sandbox.refusal_of(json!({"tenant": "a", "level": "loud"})), &["level"]);
    assert_eq!(
        sandbox.render_with(json!({"tenant": "a", "level": "debug"})).container("manager")["args"]
            [3],
        "--tenant=a"
    );
    assert_contains(
        &sandbox.read("dist/demo/README.md"),
        &["--set tenant=", "One of: info, debug."],
    );
}

fn a_secret_is_not_shipped() {
    let secrets = object("v1", "Secret", "a", "data: {password: aHVudGVyMg==, tls.key: /w==}")
        + &object("v1", "Secret", "b", "stringData: {TOKEN: hunter2}");
    let rules =
        [("db", "a", "data"), ("token", "b", "stringData.TOKEN")].map(|(value, name, path)| {
            expose(value, path, "required = true")
                .replace("Deployment/*", &format!("Secret/{name}"))
        });
    let sandbox = Sandbox::built(&secrets, &rules.concat());
    assert!(
        sandbox
            .files("dist")
            .values()
            .all(|text| !text.contains("hunter2") && !text.contains("aHVudGVyMg"))
    );
    assert_contains(
        &sandbox.refusal_of(json!({"db": {"password": "p", "tls.key": "k"}})),
        &["token is required"],
    );
    let rendered =
        sandbox.render_with(json!({"db": {"password": 12345678, "tls.key": "k"}, "token": "t"}));
    assert_eq!(
        [&rendered["Secret/a"]["data"], &rendered["Secret/b"]["stringData"]],
        [&json!({"password": "MTIzNDU2Nzg=", "tls.key": "aw=="}), &json!({"TOKEN": "t"})]
    );
    Helm::V4.run(&sandbox, "lint dist/demo").ok();
}

fn an_exposed_default_follows_the_namespace() {
    let sandbox =
        faithful_example(&expose("lease", "~.args", "flag = '--leader-election-namespace'"));
    assert_eq!(
        sandbox.render("").container("manager")["args"][1],
        "--leader-election-namespace=elsewhere"
    );
    assert_eq!(
        sandbox.render("--set lease=other").container("manager")["args"][1],
        "--leader-election-namespace=other"
    );
}

fn an_exposed_name_is_followed() {
    let sandbox = faithful_example(
        &expose("account", "metadata.name", "").replace("Deployment", "ServiceAccount"),
    );
    let rendered = sandbox.render("--set account=mine");
    assert_eq!(
        rendered.pod("Deployment/parcel-controller-manager")["serviceAccountName"],
        rendered["ServiceAccount/mine"]["metadata"]["name"]
    );
    assert_eq!(rendered["ClusterRoleBinding/parcel-manager"]["subjects"][0]["name"], "mine");
}

fn no_standard_value_is_left_dead() {
    let secret = expose("tls", "spec.secretName", "").replace("Deployment", "Certificate");
    for path in ["spec.template.spec.containers", "spec.template.spec", "~"] {
        let sandbox = example_with(&(expose("whole", path, "") + &secret));
        Helm::V4.drive(&sandbox, "verify").quiet();
        sandbox.run("build").quiet();
        assert_eq!(
            sandbox.render("--set tls=mine").pod("Deployment/parcel-controller-manager")["volumes"]
                [0]["secret"]["secretName"],
            "mine"
        );
    }
}

fn objects_fields_and_items_are_toggled() {
    let rules = [
        "[[chart.toggle]]\nvalue = 'metrics.enabled'\ntargets = ['Service/*-metrics']\n".to_owned(),
        rule("toggle", "metrics.enabled", "spec.template.spec.containers.[name=metrics-proxy]", ""),
        rule("toggle", "probes", "~.livenessProbe", ""),
        rule("toggle", "leaderElection", "~.args", "flag = '--leader-elect'"),
    ];
    let sandbox = faithful_example(&rules.concat());
    let rendered = sandbox.render_with(
        json!({"metrics": {"enabled": false}, "probes": false, "leaderElection": false}),
    );
    assert!(!rendered.names().contains(&"Service/parcel-metrics"));
    assert_eq!(
        rendered.pod("Deployment/parcel-controller-manager")["containers"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(rendered.container("manager").get("livenessProbe"), None);
    assert_eq!(
        rendered.container("manager")["args"],
        json!(["--leader-election-namespace=elsewhere", "--metrics-bind-address=127.0.0.1:8080"])
    );

    let off = Sandbox::built(
        &config_map("a", "{}"),
        "[[chart.toggle]]\nvalue = 'debug'\ntarget = '*/a'\ndefault = false",
    );
    assert_eq!(
        [off.render("").names().len(), off.render("--set debug=true").names().len()],
        [0, 1]
    );
}

fn a_dangling_reference_warns() {
    let toggle = "public-secrets = ['Secret/*']\n[[chart.toggle]]\nvalue = 'settings'\ntarget = 'ConfigMap/demo-settings'\n";
    let sandbox = Sandbox::with(&case("references-to-config"), toggle);
    sandbox.run("build").exits(
        0,
        &[
            "warning[dangling-reference]",
            "Deployment/demo-sorter needs ConfigMap/demo-settings-7hk2m9c4tb",
            "release.toml:7",
        ],
    );
    let volume = rule("toggle", "settings", "spec.template.spec.volumes.0", "")
        + &rule("toggle", "settings", "~.envFrom.0", "");
    sandbox.configure(&format!("{toggle}{volume}"));
    sandbox.run("build").exits(0, &["needs spec.template.spec.volumes.0"]);
    sandbox.append("release.toml", &rule("toggle", "settings", "~.volumeMounts.0", ""));
    sandbox.run("build").quiet();
    assert_eq!(
        sandbox.render("--set settings=false").container("manager")["envFrom"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

fn a_rule_that_misses_or_collides_is_refused() {
    let replicas = |value: &str, more: &str| expose(value, "spec.replicas", more);
    for (rules, words) in [
        (
            replicas("a", "").replace("Deployment/*", "Deployment/parcel-manager"),
            &["matches no object", "Deployment/parcel-controller-manager", "release.toml:15"][..],
        ),
        (
            expose("a", "spec.template.spec.containers.[name=managr].image", "type = 'string'"),
            &["has no `[name=managr]`", "nearest: [name=manager]", "release.toml:16"],
        ),
        (expose("a", "spec.replica", ""), &["has no `replica`", "nearest: replicas"]),
        (expose("a", "spec.pod.spec.x", ""), &["has no `pod`", "give the rule a `type`"]),
        (expose("a", "~.env.[name=GONE].value", ""), &["has no `[name=GONE]`", "[name=LOG_LEVEL]"]),
        (
            expose("a", "~.args", "flag = '--leader-elct'"),
            &["has no flag", "nearest: --leader-elect"],
        ),
        (expose("a", "spec..replicas", ""), &["not a field path"]),
        (
            replicas("a", "") + &replicas("b", ""),
            &["two rules claim `spec.replicas`", "release.toml:14", "19 |"],
        ),
        (
            expose("a", "spec.strategy", "") + &expose("b", "spec.strategy.type", ""),
            &["two rules claim"],
        ),
        (replicas("a", "") + &expose("a", "~.image", ""), &["would feed fields that differ"]),
        (
            replicas("a", "") + &rule("toggle", "a", "~.ports", ""),
            &["two values claim the key `a`"],
        ),
        (replicas("controllerManager", ""), &["two values claim"]),
        (replicas("global", ""), &["reserved"]),
        (replicas("a b", ""), &["not a valid value key"]),
        (replicas("a", "enum = [2, 3]"), &["the default of `a` is not valid", "2, 3"]),
        (replicas("a", "type = 'integer'\ndefault = 'many'"), &["the default of `a` is not valid"]),
        (replicas("a", "default = 2\nrequired = true"), &["cannot have a default"]),
        (rule("toggle", "a", "~.startupProbe", ""), &["has no `startupProbe`"]),
        (
            rule("toggle", "a", "spec.template.metadata.labels.control-plane", ""),
            &[
                "would switch off",
                "spec.selector.matchLabels.control-plane",
                "rule for selectors",
                "release.toml:14",
            ],
        ),
        ("[[chart.toggle]]\nvalue = 'a'".into(), &["has no target"]),
        ("[[chart.toggle]]\nvalue = 'a'\ntarget = 'Namespace/*'".into(), &["is left out"]),
    ] {
        assert_refused(&example_with(&rules), "build", words);
    }
}
