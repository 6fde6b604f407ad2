//! `unused`, `frozen`, the values that only a `when` reads, and `[chart.descriptions]`.

use serde_json::json;

use crate::support::{Sandbox, assert_contains, config_map, deployment, workload};

tests! {
    [Helm]: an_old_values_file_still_works, a_condition_is_declared_by_its_default;
    []: descriptions_are_replaced_and_notes_stay, a_bad_key_is_an_error_at_its_line;
}

fn manifests() -> String {
    let web = "{name: app, image: 'web:1', args: [--namespace=demo-system]}";
    workload("Deployment", "demo-web", web)
        + &deployment("demo-other", "other:1")
        + &config_map("more", "{a: b}")
}

fn an_old_values_file_still_works() {
    let sandbox = Sandbox::built(
        &manifests(),
        "drop = ['global.commonLabels']
        unused = ['web.old', 'gone', 'global.commonLabels']
        frozen = ['fixed.text', 'fixed.map', 'fixed.list', 'fixed.none']
        [chart.values]
        fixed = {text = 'a', map = {}, list = [1]}",
    );
    let old = json!({
        "web": {"old": {"any": ["thing"]}},
        "gone": 3,
        "global": {"commonLabels": {"a": "b"}},
        "fixed": {"text": "a", "map": {}, "list": [1], "none": null},
    });
    assert_eq!(sandbox.render_with(old).0, sandbox.render("").0);
    let changed = json!({"fixed": {"text": "b", "map": {"a": 1}, "list": [], "none": false}});
    assert_contains(&sandbox.refusal_of(changed), &["text", "map", "list", "none"]);
}

fn a_condition_is_declared_by_its_default() {
    let sandbox = Sandbox::built(
        &manifests(),
        "[chart.values]
        more = {enabled = true, mode = 'a'}
        [[chart.toggle]]
        when = ['more.enabled', 'more.mode=b']
        target = 'ConfigMap/more'",
    );
    let has_it = |flags| sandbox.render(flags).names().contains(&"ConfigMap/more");
    assert_eq!(["", "--set more.mode=b"].map(has_it), [false, true]);
    assert_contains(&sandbox.refusal_of(json!({"more": {"enabled": "yes"}})), &["boolean"]);
    assert_contains(&sandbox.read("dist/demo/values.yaml"), &["# -- A condition"]);
}

fn descriptions_are_replaced_and_notes_stay() {
    let sandbox = Sandbox::built(
        &manifests(),
        "namespace = 'demo-system'
        unused = ['gone']
        frozen = ['fixed']
        [chart.descriptions]
        gone = 'Was a switch'
        fixed = 'Was a choice.'
        web = 'The front.'
        'web.args' = 'Its words.'
        'web.replicas' = 'How many.'
        'other.replicas' = 'How many.'",
    );
    let texts = ["Was a switch. Unused:", "Was a choice. Frozen:", "Its words. The chart fills in"];
    for file in ["values.yaml", "values.schema.json", "README.md"] {
        assert_contains(&sandbox.read(&format!("dist/demo/{file}")), &texts);
    }
    let values = sandbox.read("dist/demo/values.yaml");
    assert_contains(&values, &["# The front.\nweb:"]);
    assert_eq!(values.matches("How many.").count(), 2);
}

fn a_bad_key_is_an_error_at_its_line() {
    let toggle = "[[chart.toggle]]\nwhen = ['new']\ntarget = 'ConfigMap/more'";
    for (settings, message) in [
        ("unused = ['web.replicas']", "`rename` or `drop`"),
        ("frozen = ['web']", "`rename` or `drop`"),
        ("unused = ['a']\nfrozen = ['a']", "two values claim the key `a`"),
        ("unused = ['a b']", "is not a valid value key"),
        ("[chart.descriptions]\n'web.replica' = 'x'", "the nearest: web.replicas"),
        (&format!("values.new = [1]\n{toggle}"), "`new` matches no value"),
    ] {
        Sandbox::with(&manifests(), settings).run("build").exits(2, &[message, "release.toml:"]);
    }
}
