//! The entries of ConfigMaps are values, and pods restart when what they read changes.

use serde_json::{Value, json};

use crate::support::{
    Helm, Objects, Sandbox, assert_contains, config_map, deployment, fault, object, workload,
};

tests! {
    [Helm]: a_merge_that_would_respell_other_fields_is_refused,
        entries_are_replaced_removed_and_merged, a_changed_config_map_rolls_its_readers_alone,
        a_changed_secret_rolls_its_readers, a_hashed_name_changes_with_its_content;
}

fn pod_annotations<'a>(rendered: &'a Objects, name: &str) -> &'a Value {
    &rendered[&format!("Deployment/{name}")]["spec"]["template"]["metadata"]["annotations"]
}

fn entries_are_replaced_removed_and_merged() {
    let dashboard = "panel ".repeat(2000);
    let data = json!({
        "level": "info", "old": "1", "dashboard": dashboard, "script": "echo {{ a }}\n\n",
        "app.yaml": "log:\n  level: info\n  format: json\n", "app.json": "{\"a\": 1, \"b\": 2}",
    });
    let sandbox = Sandbox::verified(&config_map("demo-settings", &data.to_string()), "");
    assert!(!sandbox.read("dist/demo/values.yaml").contains("panel panel"));
    let given = |data: Value| json!({"configMaps": {"settings": {"data": data}}});
    let rendered = sandbox.render_with(given(json!({
        "level": "debug", "old": null, "size": 10_000_000,
        "app.yaml": {"log": {"level": "debug"}}, "app.json": {"a": null, "c": 20_000_000},
    })));
    assert_eq!(
        rendered["ConfigMap/demo-settings"]["data"],
        json!({
            "level": "debug", "size": "10000000", "dashboard": dashboard, "script": "echo {{ a }}\n\n",
            "app.yaml": "log:\n  format: json\n  level: debug\n", "app.json": "{\n  \"b\": 2,\n  \"c\": 20000000\n}\n",
        })
    );
    assert_contains(
        &sandbox.refusal_of(given(json!({"level": {"a": 1}}))),
        &["entry level is not one YAML or JSON map"],
    );
}

fn a_changed_config_map_rolls_its_readers_alone() {
    let expose = "[[chart.expose]]\nvalue = 'logLevel'\ntarget = 'ConfigMap/demo-settings'\npath = 'data.LOG_LEVEL'";
    let sandbox =
        Sandbox::verified(&(fault("config-restart") + &deployment("other", "a:1")), expose);
    assert_eq!(*pod_annotations(&sandbox.render(""), "demo-manager"), Value::Null);
    let mut checksums = Vec::new();
    for values in [
        json!({"logLevel": "debug"}),
        json!({"logLevel": "warn"}),
        json!({"configMaps": {"settings": {"data": {"NEW": "1"}}}}),
        json!({"global": {"imageRegistry": "mirror.example.com"}}),
        json!({"patches": {"ConfigMap/*": {"data": {"NEW": "2"}}}}),
    ] {
        let rendered = sandbox.render_with(values);
        let checksum = pod_annotations(&rendered, "demo-manager")["checksum/values"].clone();
        assert!(checksum.is_string() && !checksums.contains(&checksum), "{checksum}");
        assert_eq!(*pod_annotations(&rendered, "other"), Value::Null);
        checksums.push(checksum);
    }
}

fn a_changed_secret_rolls_its_readers() {
    let reader = workload(
        "Deployment",
        "a",
        "{name: app, image: 'a:1', envFrom: [{secretRef: {name: login}}]}",
    );
    let secret = object("v1", "Secret", "login", "stringData: {user: admin}");
    let expose = "public-secrets = ['Secret/login']\n[[chart.expose]]\nvalue = 'user'\ntarget = 'Secret/login'\npath = 'stringData.user'";
    let sandbox = Sandbox::built(&(reader + &secret), expose);
    assert_eq!(*pod_annotations(&sandbox.render(""), "a"), Value::Null);
    assert!(
        pod_annotations(&sandbox.render("--set user=root"), "a")["checksum/values"].is_string()
    );
}

fn a_hashed_name_changes_with_its_content() {
    let hashed = "demo-settings-7g2hk4m9bt";
    let sandbox = Sandbox::verified(&fault("config-restart").replace("demo-settings", hashed), "");
    let names = ["", "--set configMaps.settings.data.A=1", "--set configMaps.settings.data.A=2"]
        .map(|flags| {
            let rendered = sandbox.render(flags);
            let name = rendered.of_kind("ConfigMap")[0]["metadata"]["name"].clone();
            assert_eq!(rendered.container("manager")["envFrom"][0]["configMapRef"]["name"], name);
            name
        });
    assert!(names[0] == hashed && names[1] != hashed && names[1] != names[2], "{names:?}");

    // An entry that release.toml changes counts too, or a release that changes it would roll nothing.
    sandbox.configure("values.configMaps.settings.data.A = '3'");
    sandbox.run("build").ok();
    Helm::V4.drive(&sandbox, "verify").ok();
    assert_ne!(sandbox.render("").of_kind("ConfigMap")[0]["metadata"]["name"], hashed);
}

fn a_merge_that_would_respell_other_fields_is_refused() {
    let data = json!({
        "word": "a: 1\ncountry: no\n", "version": "v: [1.10]\n", "id.json": "{\"id\":9007199254740993}",
        "safe": "# debug: on\na: 'no'\nb: 1.5\nc: turn it on\n",
    });
    let sandbox = Sandbox::built(&config_map("a", &data.to_string()), "");
    let merge = |name: &str| json!({"configMaps": {"a": {"data": {name: {"x": 1}}}}});
    for name in ["word", "version", "id.json"] {
        assert_contains(&sandbox.refusal_of(merge(name)), &[name, "so give it as text"]);
    }
    assert_eq!(
        sandbox.render_with(merge("safe"))["ConfigMap/a"]["data"]["safe"],
        "a: \"no\"\nb: 1.5\nc: turn it on\nx: 1\n"
    );
}
