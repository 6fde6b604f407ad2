//! What happens where two rules meet on a field. The inputs in `tests/faults` say the right result in their first comment.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::bad_input::assert_refused;
use crate::expose::{example_with, faithful_example};
use crate::support::{Helm, Sandbox, assert_contains, object, repository};

tests! {
    []: no_error_advises_what_does_not_work;
    [Helm]: a_toggle_composes_with_a_value, two_toggles_both_have_to_hold, an_old_and_a_new_variable_are_values,
        exposed_pod_labels_keep_what_selectors_need, an_exposed_name_starts_with_the_releases, references_follow_an_exposed_name,
        a_toggled_flag_leaves_args_in_place, a_value_within_a_standard_value_leaves_it_in_place,
        exposed_annotations_keep_the_policy, generated_certificates_get_exposed_names, a_port_is_shared_with_an_address,
        a_service_follows_an_exposed_port, an_exposed_namespace_takes_its_objects_along,
        aliases_get_names_and_selectors_of_their_own, a_mutating_policy_binding_follows_its_policy,
        a_new_field_joins_the_standard_value_around_it, a_placeholder_may_stand_for_a_member_of_an_enum, a_toggled_flag_takes_its_value_along,
        an_exposed_name_keeps_its_placeholder, a_default_that_hides_an_exposed_value_warns;
}

const WEB: &str = "spec.template.spec.containers.[name=web]";

/// One of the projects in `tests/faults`, built and verified.
pub fn fault(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let path = repository(&format!("tests/faults/{config}.toml"));
    sandbox.copy(path.parent().unwrap(), ".");
    sandbox.write("release.toml", std::fs::read(path).unwrap());
    sandbox.run("build").ok();
    Helm::V4.drive(&sandbox, "verify").ok();
    sandbox
}

fn rule(table: &str, value: &str, target: &str, path: &str, more: &str) -> String {
    format!("[[chart.{table}]]\nvalue = '{value}'\ntarget = '{target}'\npath = '{path}'\n{more}\n")
}

fn app() -> String {
    std::fs::read_to_string(repository("tests/faults/rules/app.yaml")).unwrap()
}

fn a_toggle_composes_with_a_value() {
    let sandbox = fault("rules/exposed-and-toggled");
    let volumes = |is_on: bool| {
        let values = json!({"withVolumes": is_on, "volumes": [{"name": "own"}], "web": {"extraVolumes": [{"name": "extra"}]}});
        sandbox.render_with(values).pod("Deployment/demo-web")["volumes"].clone()
    };
    assert_eq!(
        [volumes(true), volumes(false)],
        [json!([{"name": "own"}, {"name": "extra"}]), Value::Null]
    );
}

fn two_toggles_both_have_to_hold() {
    let toggle = |value| rule("toggle", value, "Deployment/*", &format!("{WEB}.env"), "");
    let sandbox = Sandbox::built(&app(), &(toggle("a") + &toggle("b")));
    let has_env = |flags| sandbox.render(flags).container("web").get("env").is_some();
    assert_eq!(["", "--set a=false", "--set b=false"].map(has_env), [true, false, false]);
}

fn an_old_and_a_new_variable_are_values() {
    let rendered = fault("rules/old-and-new-variable")
        .render_with(json!({"a": "x", "b": "y", "web": {"env": {"C": 1}}}));
    let expected = json!([{"name": "A", "value": "x"}, {"name": "B", "value": "y"}, {"name": "C", "value": "1"}]);
    assert_eq!(rendered.container("web")["env"], expected);
}

fn exposed_pod_labels_keep_what_selectors_need() {
    let rendered =
        fault("rules/pod-labels").render_with(json!({"podLabels": {"app": "other", "team": "a"}}));
    assert_eq!(
        rendered["Deployment/test-demo-web"]["spec"]["template"]["metadata"]["labels"],
        json!({"app": "web", "app.kubernetes.io/instance": "test", "team": "a"})
    );
    assert_eq!(rendered.unsound(), [""; 0]);
}

fn an_exposed_name_starts_with_the_releases() {
    let sandbox = fault("rules/renamed-account");
    for (flags, name) in [("", "test-demo-web"), ("--set serviceAccount.name=mine", "mine")] {
        let rendered = sandbox.render(flags);
        assert_eq!(rendered.pod("Deployment/test-demo-web")["serviceAccountName"], name);
        assert_eq!(rendered.unsound(), [""; 0]);
    }
}

fn references_follow_an_exposed_name() {
    let rendered = fault("rules/renamed-service").render_with(json!({"serviceName": "mine"}));
    assert!(rendered.names().contains(&"Service/mine"));
    assert_eq!(rendered.container("web")["args"][2], "--peer=mine.elsewhere.svc");
    assert_eq!(rendered.unsound(), [""; 0]);
}

fn a_toggled_flag_leaves_args_in_place() {
    let sandbox = fault("rules/toggled-flag");
    let peer = "--peer=demo-hooks.elsewhere.svc";
    for (values, expected) in [
        (json!({}), json!(["--listen=:8081", "--verbose", peer])),
        (json!({"verbose": false}), json!(["--listen=:8081", peer])),
        (json!({"web": {"args": ["--verbose", "-a"]}}), json!(["--verbose", "-a"])),
        (
            json!({"verbose": false, "web": {"args": ["--verbose", "-a"], "extraArgs": ["-b"]}}),
            json!(["-a", "-b"]),
        ),
        (json!({"web": {"args": []}}), Value::Null),
    ] {
        assert_eq!(
            sandbox.render_with(values.clone()).container("web")["args"],
            expected,
            "{values}"
        );
    }
}

fn a_value_within_a_standard_value_leaves_it_in_place() {
    let probe = "spec.template.spec.containers.[name=manager].livenessProbe";
    let sandbox = faithful_example(
        &(rule("expose", "port", "Deployment/*", &format!("{probe}.httpGet.port"), "")
            + &rule("toggle", "slow", "Deployment/*", &format!("{probe}.periodSeconds"), "")),
    );
    let probe = |own: Value| {
        let values =
            json!({"port": 2000000, "slow": false, "controllerManager": {"livenessProbe": own}});
        sandbox.render_with(values).container("manager")["livenessProbe"].clone()
    };
    assert_eq!(
        probe(json!({"timeoutSeconds": 3})),
        json!({"httpGet": {"path": "/healthz", "port": 2000000}, "timeoutSeconds": 3})
    );
    assert_eq!(
        probe(json!({"httpGet": {"port": 1}, "periodSeconds": 5})),
        json!({"httpGet": {"path": "/healthz", "port": 1}})
    );
    assert_eq!(probe(json!({"grpc": {"port": 1}})), json!({"grpc": {"port": 1}}));
}

fn exposed_annotations_keep_the_policy() {
    let sandbox = fault("crd-annotations");
    for mode in ["templates", "subchart"] {
        sandbox.replace("release.toml", "manifests =", &format!("crds = '{mode}'\nmanifests ="));
        sandbox.run("build").quiet();
        let annotations = |values: Value| {
            sandbox.render_with(values)["CustomResourceDefinition/stores.demo.example.com"]["metadata"]["annotations"].clone()
        };
        assert_eq!(
            annotations(json!({})),
            json!({"helm.sh/resource-policy": "keep", "argocd.argoproj.io/sync-options": "Prune=false"})
        );
        assert_eq!(
            annotations(json!({"crdAnnotations": {"a": "b", "helm.sh/resource-policy": "no"}})),
            json!({"a": "b", "helm.sh/resource-policy": "keep", "argocd.argoproj.io/sync-options": "Prune=false"})
        );
        assert_eq!(
            annotations(json!({"crdAnnotations": {"a": "b"}, "crds": {"keep": false}})),
            json!({"a": "b"})
        );
        sandbox.replace("release.toml", &format!("crds = '{mode}'\n"), "");
    }
}

fn generated_certificates_get_exposed_names() {
    for (path, value) in [
        ("spec.dnsNames", json!(["own.example.com"])),
        ("spec", json!({"dnsNames": ["own.example.com"]})),
    ] {
        let sandbox = faithful_example(&rule("expose", "own", "Certificate/*", path, ""));
        sandbox.write(
            "given.json",
            json!({"own": value, "certificates": {"mode": "generated"}}).to_string(),
        );
        let encoded =
            &sandbox.render("-f given.json")["Secret/parcel-webhook-tls"]["data"]["tls.crt"];
        sandbox.write("tls.crt", BASE64_STANDARD.decode(encoded.as_str().unwrap()).unwrap());
        let names = sandbox.tool("openssl", "x509 -in tls.crt -noout -ext subjectAltName");
        assert!(
            names.contains("DNS:own.example.com") && !names.contains("parcel-webhook-service"),
            "{names}"
        );
    }
}

fn a_port_is_shared_with_an_address() {
    for default in ["", "default = 8081"] {
        let rules =
            rule("expose", "port", "Deployment/*", &format!("{WEB}.args"), "flag = '--listen'")
                + &rule(
                    "expose",
                    "port",
                    "Deployment/*",
                    &format!("{WEB}.ports.0.containerPort"),
                    default,
                );
        let sandbox = Sandbox::built(&app(), &rules);
        sandbox.assert_renders_back();
        let rendered = sandbox.render_with(json!({"port": 9000}));
        let web = rendered.container("web");
        assert_eq!(
            [&web["args"][0], &web["ports"][0]["containerPort"]],
            [&json!("--listen=:9000"), &json!(9000)]
        );
        assert_eq!(rendered.unsound(), [""; 0]);
    }
}

fn no_error_advises_what_does_not_work() {
    let expose =
        |path: &str, more| rule("expose", "a", "Deployment/*", &format!("{WEB}.{path}"), more);
    for (rules, words) in [
        (
            expose("args", "flag = '--peer'") + &expose("ports.0.containerPort", ""),
            "give each a value of its own",
        ),
        (expose("image.tag", ""), "has no `tag`"),
        (expose("ports.7.name", "").replace("ports.7", "ports.[name=x].a"), "has no `[name=x]`"),
    ] {
        let refusal = Sandbox::with(&app(), &rules).run("build").exits(2, &[words]).stderr;
        assert!(!refusal.contains("`default`"), "{refusal}");
    }
    assert_refused(
        &Sandbox::with(&app(), &(expose("name", "") + &expose("ports.0.name", ""))),
        "build",
        &["set `default`"],
    );
}

fn a_service_follows_an_exposed_port() {
    let ports = rule("expose", "own", "Deployment/*", &format!("{WEB}.ports"), "");
    let still_there = Sandbox::built(&app(), &ports)
        .render_with(json!({"own": [{"containerPort": 1}, {"containerPort": 8081}]}));
    assert_eq!(still_there["Service/demo-hooks"]["spec"]["ports"][0]["targetPort"], 8081);
    for service in ["port: 443, targetPort: 8081", "port: 8081"] {
        for (path, value) in [
            ("ports.0.containerPort", json!(9000)),
            ("ports", json!([{"containerPort": 1}, {"name": "http", "containerPort": 9000}])),
            ("ports", json!([{"name": "renamed", "containerPort": 9000}])),
        ] {
            let manifests = app().replace("port: 443, targetPort: 8081", service);
            let sandbox = Sandbox::built(
                &manifests,
                &rule("expose", "own", "Deployment/*", &format!("{WEB}.{path}"), ""),
            );
            sandbox.assert_renders_back();
            assert_eq!(
                sandbox.render_with(json!({"own": value}))["Service/demo-hooks"]["spec"]["ports"]
                    [0]["targetPort"],
                9000
            );
        }
    }
}

fn a_new_field_joins_the_standard_value_around_it() {
    let sandbox = Sandbox::built(
        &app(),
        &rule(
            "expose",
            "cpu",
            "Deployment/*",
            &format!("{WEB}.resources.requests.cpu"),
            "default = '1m'",
        ),
    );
    Helm::V4.drive(&sandbox, "verify").ok();
    for (values, expected) in [
        (json!({}), json!({"requests": {"cpu": "1m"}})),
        (json!({"cpu": null}), Value::Null),
        (
            json!({"web": {"resources": {"requests": {"memory": 1}}}}),
            json!({"requests": {"cpu": "1m", "memory": 1}}),
        ),
    ] {
        assert_eq!(sandbox.render_with(values).container("web")["resources"], expected);
    }
}

fn a_placeholder_may_stand_for_a_member_of_an_enum() {
    let sandbox =
        faithful_example(&rule("expose", "kind", "Deployment/*", "spec.strategy.type", ""));
    assert_eq!(
        sandbox.render_with(json!({"kind": "Recreate"}))["Deployment/parcel-controller-manager"]["spec"]
            ["strategy"],
        json!({"type": "Recreate"})
    );
}

fn a_toggled_flag_takes_its_value_along() {
    for written in ["--level, info", "--level=info"] {
        let toggle =
            rule("toggle", "level", "Deployment/*", &format!("{WEB}.args"), "flag = '--level'");
        let sandbox = Sandbox::built(&app().replace("--verbose", written), &toggle);
        sandbox.assert_renders_back();
        for given in
            [json!(["--level", "debug", "--x", "info"]), json!(["--x", "info", "--level=debug"])]
        {
            let args = |is_on: bool| {
                sandbox
                    .render_with(json!({"level": is_on, "web": {"args": given}}))
                    .container("web")["args"]
                    .clone()
            };
            assert_eq!(
                [args(true), args(false)],
                [given.clone(), json!(["--x", "info"])],
                "{written}"
            );
        }
    }
}

fn an_exposed_name_keeps_its_placeholder() {
    let rendered = fault("rules/renamed-service").render_with(
        json!({"serviceName": "mine", "web": {"args": ["{{ name of Service demo-hooks }}"]}}),
    );
    assert_eq!(rendered.container("web")["args"], json!(["mine"]));
}

fn a_default_that_hides_an_exposed_value_warns() {
    for (path, set) in [
        ("resources.limits.memory", "resources.limits.memory = '5Gi'"),
        ("livenessProbe.httpGet.port", "livenessProbe.httpGet.port = 1"),
    ] {
        let expose = rule(
            "expose",
            "inner",
            "Deployment/*",
            &format!("spec.template.spec.containers.0.{path}"),
            "",
        );
        example_with(&format!("values.controllerManager.{set}\n{expose}"))
            .run("build")
            .exits(0, &["warning[value-hidden]", "hides the value `inner`"]);
        let beside = "values.controllerManager = {resources.limits.cpu = 1, livenessProbe.periodSeconds = 1}";
        example_with(&format!("{beside}\n{expose}")).run("build").quiet();
    }
}

fn an_exposed_namespace_takes_its_objects_along() {
    let other = "---\n{apiVersion: v1, kind: Namespace, metadata: {name: jobs}}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: jobs}}\n";
    let sandbox = Sandbox::built(
        &(app() + other),
        &rule("expose", "jobs", "Namespace/jobs", "metadata.name", ""),
    );
    let rendered = sandbox.render_with(json!({"jobs": "mine"}));
    assert_eq!(
        [
            &rendered["Namespace/mine"]["metadata"]["name"],
            &rendered["ConfigMap/a"]["metadata"]["namespace"]
        ],
        ["mine"; 2]
    );
}

fn aliases_get_names_and_selectors_of_their_own() {
    let sandbox = example_with("release-names = true");
    sandbox.run("build --out umbrella/charts").quiet();
    let dependencies =
        ["test", "es"].map(|alias| json!({"name": "demo", "version": "0.1.0", "alias": alias}));
    sandbox.write("umbrella/Chart.yaml", json!({"apiVersion": "v2", "name": "all", "version": "1.0.0", "dependencies": dependencies}).to_string());
    for helm in Helm::BOTH {
        // Both aliases occur in the release's name. Decoding refuses two objects of one name.
        let rendered = helm.render(&sandbox, "umbrella", "--set es.crds.enabled=false");
        let selectors: Vec<_> = rendered
            .of_kind("Deployment")
            .iter()
            .map(|workload| &workload["spec"]["selector"])
            .collect();
        assert_ne!(selectors[0], selectors[1]);
        assert_eq!(rendered.unsound(), [""; 0]);
    }
    // An installation of one alias keeps its names and selectors by taking the chart's own name.
    let kept = Helm::V4.render(
        &sandbox,
        "umbrella",
        "--set es.crds.enabled=false --set test.nameOverride=demo",
    );
    assert_eq!(
        kept["Deployment/test-demo-controller-manager"]["spec"]["selector"]["matchLabels"]["app.kubernetes.io/instance"],
        "test"
    );
}

fn a_mutating_policy_binding_follows_its_policy() {
    let of_kind = |kind: &str, rest: &str| {
        object("admissionregistration.k8s.io/v1beta1", kind, "demo-policy", rest)
    };
    let manifests = of_kind("MutatingAdmissionPolicy", "")
        + &of_kind("MutatingAdmissionPolicyBinding", "spec: {policyName: demo-policy}");
    let rendered = Sandbox::built(&manifests, "release-names = true").render("");
    assert_contains(
        &rendered["MutatingAdmissionPolicyBinding/test-demo-policy"]["spec"].to_string(),
        &["\"test-demo-policy\""],
    );
}
