//! Names and labels by a scheme, with a chart from `helm create` as the judge.

use serde_json::{Value, json};

use crate::expose::example_with;
use crate::support::{Helm, Objects, Sandbox, config_map, object};

tests! {
    [Helm]: the_identity_of_a_created_chart_is_kept, selectors_may_stay_as_written, references_follow_a_scheme,
        one_glob_names_all_that_can_be_renamed, labels_may_hold_versions, a_label_may_be_named_with_its_value;
    []: a_bad_scheme_is_an_error_at_its_line;
}

/// What an upgrade has to find unchanged.
fn identity(rendered: &Objects) -> Value {
    let of_object = |(name, object): (&String, &Value)| {
        let (pod, labels) = (&object["spec"]["template"], &object["metadata"]["labels"]);
        json!([
            name,
            object["spec"]["selector"],
            pod["spec"]["serviceAccountName"],
            pod["metadata"]["labels"]["app.kubernetes.io/name"],
            labels["app.kubernetes.io/name"],
            labels["app.kubernetes.io/instance"]
        ])
    };
    rendered.0.iter().map(of_object).collect()
}

fn the_identity_of_a_created_chart_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("old/.keep", "");
    Helm::V3.run(&sandbox, "create old/demo").ok();
    sandbox.write(
        "in.yaml",
        Helm::V3.run(&sandbox, "template demo old/demo --skip-tests").ok().stdout,
    );
    sandbox.configure(
        &crate::recipes::rules_of("Keep the names and keys of a chart from `helm create`")
            .replace("operator", "demo"),
    );
    sandbox.run("build").ok();
    Helm::V4.drive(&sandbox, "verify").ok();

    let long = "a-release-name-that-is-as-long-as-it-may-possibly-be1";
    for arguments in [
        "one",
        "my-demo",
        "one --set nameOverride=other",
        &format!("{long} --set nameOverride=longer-than-fits"),
        "one --set fullnameOverride=whole",
        "one --set serviceAccount.create=false",
        "one --set serviceAccount.create=false,serviceAccount.name=mine",
        "one --set serviceAccount.name=mine",
    ] {
        let (release, flags) = arguments.split_once(' ').unwrap_or((arguments, ""));
        let [old, new] = ["old", "dist"].map(|folder| {
            Objects::decode(
                &Helm::V4
                    .run(
                        &sandbox,
                        &format!("template {release} {folder}/demo --skip-tests {flags}"),
                    )
                    .ok()
                    .stdout,
            )
        });
        assert_eq!(identity(&new), identity(&old), "{arguments}");
    }
}

fn selectors_may_stay_as_written() {
    let sandbox = example_with("release-names = true\nrelease-selectors = false");
    sandbox.run("build").quiet();
    let (rendered, written) =
        (sandbox.render("--set nameOverride=x"), Objects::decode(&sandbox.read("in.yaml")));
    for (new, old) in [
        ("Deployment/test-x-controller-manager", "Deployment/parcel-controller-manager"),
        ("Service/test-x-metrics", "Service/parcel-metrics"),
    ] {
        assert_eq!(rendered[new]["spec"]["selector"], written[old]["spec"]["selector"]);
    }
    Helm::V4.drive(&sandbox, "verify").quiet();
}

fn references_follow_a_scheme() {
    let names = "'ClusterRole/*' = 'system:{fullname}'\n'N*/*' = '{release}-policy'\n'Service/*-webhook-service' = '{release}-hooks'\n'Secret/parcel-webhook-tls' = '{chart}-{name}-tls'";
    let sandbox = example_with(&format!(
        "release-names = true\n[chart.labels]\n'app.kubernetes.io/name' = '{{name}}'\n[chart.names]\n{names}"
    ));
    sandbox.run("build").quiet();
    let rendered = sandbox.render("--set nameOverride=x,certificates.mode=generated");
    assert_eq!(rendered.unsound(), [""; 0]);
    assert!(rendered.names().contains(&"NetworkPolicy/test-policy"));
    assert_eq!(
        rendered["ClusterRoleBinding/test-x-manager"]["roleRef"]["name"],
        rendered["ClusterRole/system:test-x"]["metadata"]["name"]
    );
    assert_eq!(
        rendered.pod("Deployment/test-x-controller-manager")["volumes"][0]["secret"]["secretName"],
        rendered["Secret/demo-x-tls"]["metadata"]["name"]
    );
    assert_eq!(rendered["Service/test-hooks"]["spec"]["selector"]["app.kubernetes.io/name"], "x");
    Helm::V4.drive(&sandbox, "verify").quiet();
}

fn one_glob_names_all_that_can_be_renamed() {
    let sandbox = example_with(
        "[chart.names]
        '*/*' = '{fullname}{cut}-{own}'
        'Service/parcel-metrics' = 'parcel-metrics'
        'Service/parcel-webhook-service' = '{fullname}-hooks{cut}'",
    );
    let more = config_map("parcel-more-2456789bcd", "{a: b}")
        + &object("v1", "ServiceAccount", "default", "");
    sandbox.write("manifests/more.yaml", more);
    sandbox.run("build").ok();
    let long = "a".repeat(62);
    let rendered = sandbox.render(&format!("--set fullnameOverride={long}"));
    assert_eq!(rendered.unsound(), [""; 0]);
    for name in [
        &format!("ConfigMap/{}-more", &long[..58]),
        &format!("Service/{long}"),
        "Service/parcel-metrics",
        "ServiceAccount/default",
    ] {
        assert!(rendered.names().contains(&name), "{name} in {:?}", rendered.names());
    }
    let pod = rendered.pod(&format!("Deployment/{}-controller-manager", &long[..44]));
    assert_eq!(pod["volumes"][0]["secret"]["secretName"], "parcel-webhook-tls");
}

fn labels_may_hold_versions() {
    let manifests = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: demo-web, labels: {helm.sh/chart: old-1}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, helm.sh/chart: old-1, version: old}}
    spec: {containers: [{name: app, image: 'web:1.10'}]}
";
    let labels = "[chart.labels]\n'helm.sh/chart' = '{chart}-{version}'\nversion = '{appVersion}'";
    let sandbox = Sandbox::with(manifests, labels);
    sandbox.run("build --version 1.2.3+b4").ok();
    let web = &sandbox.render("")["Deployment/demo-web"];
    assert_eq!(web["metadata"]["labels"]["helm.sh/chart"], "demo-1.2.3_b4");
    assert_eq!(
        web["spec"]["template"]["metadata"]["labels"],
        json!({"app": "web", "helm.sh/chart": "demo-1.2.3_b4", "version": "1.10"})
    );
}

fn a_label_may_be_named_with_its_value() {
    let label = "app.kubernetes.io/instance";
    let service =
        object("v1", "Service", "web", &format!("spec: {{selector: {{{label}: release}}}}"));
    let selector =
        format!("{{matchExpressions: [{{key: {label}, operator: In, values: [other]}}]}}");
    let policy = format!("spec: {{podSelector: {selector}}}");
    let policy = object("networking.k8s.io/v1", "NetworkPolicy", "peers", &policy);
    let rendered = [service.clone(), service + &policy].map(|manifests| {
        Sandbox::built(&manifests, &format!("labels.'{label}=release' = '{{release}}'")).render("")
    });
    for objects in &rendered {
        assert_eq!(objects["Service/web"]["spec"]["selector"][label], "test");
    }
    let selector = &rendered[1]["NetworkPolicy/peers"]["spec"]["podSelector"];
    assert_eq!(selector["matchExpressions"][0]["values"], json!(["other"]));
}

fn a_bad_scheme_is_an_error_at_its_line() {
    for (table, message) in [
        ("names]\n'Role/*' = '{relase}-x'", "is not a scheme for a name"),
        ("names]\n'Role/none' = 'x'", "matches no object"),
        ("names]\n'Service/*' = '{fullname}'", "would have one name"),
        ("names]\n'Role/*' = 'a'\n'Role/parcel-*' = 'b'", "two rules claim the name of Role/"),
        ("names]\n'CustomResourceDefinition/depots*' = 'x'", "has to keep its name"),
        ("names]\n'Service/*-metrics' = 'a.{release}'", "is no name for a Service"),
        ("names]\n'Role/*' = '{name}{cut}-a{cut}'", "write {cut} once"),
        ("names]\n'Role/*' = '{version}'", "is not a scheme for a name"),
        (&format!("names]\n'Role/*' = 'a{{cut}}{}-{{own}}'", "b".repeat(55)), "leaves no room"),
        ("labels]\n'app.kubernetes.io/name' = '{own}'", "is not a scheme for a name"),
        ("labels]\nnone = '{name}'", "no object has the label `none`"),
    ] {
        example_with(&format!("[chart.{table}")).run("build").exits(2, &[message, "release.toml:"]);
    }
    let sandbox = example_with("[chart.labels]\n'app.kubernetes.io/name' = '{name}'");
    sandbox.replace("manifests/metrics.yaml", "name: parcel-operator", "name: other");
    sandbox.run("build").exits(2, &["has several values", "app.kubernetes.io/name=other"]);
}
