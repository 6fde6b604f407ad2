//! The order and the forms of a container's variables.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, fault};

tests! {
    [Helm]: a_variable_comes_before_those_that_use_it, variables_may_be_listed_as_in_a_pod,
        global_variables_are_below_a_containers_own, ten_thousand_variables_may_each_use_the_next;
}

fn names(variables: &Value) -> Vec<&str> {
    variables
        .as_array()
        .unwrap()
        .iter()
        .map(|variable| variable["name"].as_str().unwrap())
        .collect()
}

fn a_variable_comes_before_those_that_use_it() {
    let sandbox = Sandbox::built(&fault("env-dependency"), "");
    assert_contains(&sandbox.read("dist/demo/values.yaml"), &["#   JAVA_OPTS: -Xmx256m"]);
    sandbox.write("given.yaml", fault("env-dependency.values"));
    let rendered = sandbox.render_with(sandbox.yaml("given.yaml"));
    assert_eq!(
        names(&rendered.container("manager")["env"]),
        ["POD_NAME", "JAVA_OPTS", "PROXY_LOGIN", "HTTPS_PROXY"]
    );
    let circle = json!({"A": "$(B)", "B": "$(A)", "C": "$$(D)", "D": "", "JAVA_OPTS": null});
    let rendered = sandbox.render_with(json!({"manager": {"env": circle}}));
    assert_eq!(names(&rendered.container("manager")["env"]), ["B", "A", "C", "D"]);
}

fn variables_may_be_listed_as_in_a_pod() {
    let sandbox = Sandbox::built(&fault("env-dependency"), "");
    let [z, java, a] = [
        json!({"name": "Z", "value": "1"}),
        json!({"name": "JAVA_OPTS", "value": "-Xmx1g"}),
        json!({"name": "A", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}}),
    ];
    let rendered = sandbox.render_with(json!({"manager": {"env": [z, java, a]}}));
    assert_eq!(rendered.container("manager")["env"], json!([java, z, a]));
    assert_contains(&sandbox.refusal_of(json!({"manager": {"env": [{"value": "1"}]}})), &["name"]);
}

fn global_variables_are_below_a_containers_own() {
    let rendered = Sandbox::built(&fault("env-dependency"), "").render_with(json!({
        "global": {"env": {"JAVA_OPTS": "global", "NO_PROXY": "global", "PROXY": "global", "TZ": "UTC"}},
        "manager": {"env": {"PROXY": "own", "TZ": null}},
    }));
    assert_eq!(
        rendered.container("manager")["env"],
        json!([
            {"name": "JAVA_OPTS", "value": "-Xmx256m"},
            {"name": "NO_PROXY", "value": "global"},
            {"name": "PROXY", "value": "own"},
        ])
    );
}

fn ten_thousand_variables_may_each_use_the_next() {
    let sandbox = Sandbox::built(&fault("env-dependency"), "");
    let variables: Value =
        (0..10_000).map(|at| (format!("V{at:05}"), format!("$(V{:05})", at + 1))).collect();
    sandbox.write("many.json", json!({"manager": {"env": variables}}).to_string());
    let rendered = sandbox.render("-f many.json");
    let names = names(&rendered.container("manager")["env"]);
    assert_eq!((names.len(), names[1], names[10_000]), (10_001, "V09999", "V00000"));
}
