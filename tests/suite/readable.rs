//! A generated chart reads like a hand-written one, and forgives what one would.

use serde_json::{Value, json};

use crate::support::{Helm, Sandbox, assert_contains, deployment, fault, repository};

tests! {
    []: the_examples_deployment_has_short_lines_and_starts_with_names,
        values_open_with_the_main_workload_and_explain_a_key_once;
    [Helm]: an_emptied_group_keeps_its_defaults, a_job_is_offered_only_what_it_can_use,
        a_thousand_workloads_fit;
}

fn the_examples_deployment_has_short_lines_and_starts_with_names() {
    let path = "dist/parcel-operator/templates/workloads/deployment-parcel-controller-manager.yaml";
    let template = std::fs::read_to_string(repository(path)).unwrap();
    assert!(template.lines().all(|line| line.len() <= 140));
    assert_contains(&template, &["containers:\n        - name: manager\n          image: "]);
}

fn values_open_with_the_main_workload_and_explain_a_key_once() {
    let manifests = deployment("a", "a:1") + &fault("job-upgrade").replacen("# Right", "---\n#", 1);
    let values = Sandbox::built(&manifests, "main = 'Deployment/demo-manager'")
        .read("dist/demo/values.yaml");
    assert_eq!(values.lines().find(|line| !line.starts_with('#')), Some("manager:"));
    assert_eq!(values.matches("\n  tolerations: []").count(), 4);
    assert_eq!(values.matches("Node taints that the pods tolerate").count(), 1);
    assert_eq!(values.matches("effect: NoSchedule").count(), 1);
}

fn an_emptied_group_keeps_its_defaults() {
    let sandbox = Sandbox::built_example();
    let plain = sandbox.render("");
    let defaults = sandbox.yaml("dist/demo/values.yaml");
    let groups = defaults.as_object().unwrap().iter().filter(|(_, value)| value.is_object());
    assert_eq!(sandbox.render_with(groups.map(|(key, _)| (key, Value::Null)).collect()), plain);
    let inner = json!({"controllerManager": {"image": null, "ports": null, "containers": {"metricsProxy": null}}});
    assert_eq!(sandbox.render_with(inner), plain);
}

fn a_job_is_offered_only_what_it_can_use() {
    let sandbox = Sandbox::built(&fault("job-upgrade"), "");
    let job = &sandbox.yaml("dist/demo/values.yaml")["migrate"];
    assert!(job.get("resources").is_some());
    for key in ["readinessProbe", "topologySpreadConstraints", "autoscaling", "networkPolicy"] {
        assert!(job.get(key).is_none(), "{key}");
    }
    let probe = json!({"migrate": {"readinessProbe": {"exec": {"command": ["true"]}}}});
    assert_contains(&sandbox.refusal_of(probe), &["readinessProbe"]);
}

fn a_thousand_workloads_fit() {
    let manifests: String = (0..1000).map(|at| deployment(&format!("w{at}"), "a:1")).collect();
    let sandbox = Sandbox::built(&manifests, "");
    // Helm refuses to load a chart with a file over 5 MiB.
    Helm::V4.run(&sandbox, "show chart dist/demo").ok();
}
