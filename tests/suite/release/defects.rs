//! A version that is known to be broken is refused, and the printed line settles that.

use serde_json::json;

use super::{TO_PUBLIC, generated, hand_written};
use crate::support::{Login, Registry, Sandbox, config_map, deployment, fault, object, workload};

tests! {
    [Helm]: an_image_that_is_no_release_is_refused, a_hand_written_chart_s_image_is_judged_too, a_doubt_has_to_be_decided,
        a_placeholder_is_refused_where_a_pod_uses_it, what_a_cluster_would_refuse_is_refused, a_bundle_that_does_less_is_refused,
        a_published_version_stays_whatever_its_faults;
    [Helm, Registry]: a_missing_image_is_refused_and_a_silent_registry_is_not;
}

const IMAGE: &str = "example.com/demo:v1";

/// The dry run and the release say the same, and write nothing. Gives each indented part of their help.
#[track_caller]
fn refused(sandbox: &Sandbox, words: &[&str]) -> Vec<String> {
    sandbox.release("--to ./public --dry-run").exits(1, words);
    let answer = sandbox.release("--to ./public --json").exits(1, words).json();
    assert!(!sandbox.path("public").exists() && !sandbox.path("dist").exists());
    let lines: Vec<&str> = answer["error"]["help"].as_str().unwrap().lines().collect();
    let parts = lines.split(|line| !line.starts_with("  ")).filter(|part| !part.is_empty());
    parts.map(|part| part.join("\n")).collect()
}

fn an_image_that_is_no_release_is_refused() {
    for image in [
        "controller:latest",
        "ko://example.com/cmd",
        "localhost/demo:v1",
        "example.com/demo",
        "example.com/demo:latest",
    ] {
        let sandbox = generated(&deployment("demo-a", image), "allow = ['placeholder-image']");
        sandbox.configure(&refused(&sandbox, &[image])[0]);
        assert_eq!(sandbox.released("--to ./public"), "released 1.0.0");
    }
    let sidecar =
        format!("{{name: manager, image: '{IMAGE}'}}, {{name: proxy, image: 'example.com/proxy'}}");
    let sandbox = generated(&workload("Deployment", "demo-a", &sidecar), "");
    sandbox.release("--to ./public").exits(0, &["warning[floating-image]"]);
}

fn a_hand_written_chart_s_image_is_judged_too() {
    let sandbox = hand_written("");
    sandbox.write("chart/templates/b.yaml", deployment("b", "example.com/demo:{{ .Values.tag }}"));
    sandbox.write("chart/values.yaml", "tag: latest");
    refused(&sandbox, &["example.com/demo:latest"]);
    sandbox.write("chart/values.yaml", "tag: v1");
    assert_eq!(sandbox.released("--to ./public"), "released 1.0.0");
}

fn a_doubt_has_to_be_decided() {
    let manifests = deployment("demo-a", IMAGE)
        + &config_map("alerts", "{down: 'up{namespace=\"demo-system\"}'}");
    let answers = refused(&generated(&manifests, ""), &["may mean the namespace demo-system"]);
    let rendered = answers.iter().map(|answer| {
        let sandbox = generated(&manifests, answer);
        sandbox.release("--to ./public").ok();
        sandbox.render("-n team-a")["ConfigMap/alerts"]["data"]["down"].clone()
    });
    assert_eq!(
        Vec::from_iter(rendered),
        [json!("up{namespace=\"team-a\"}"), json!("up{namespace=\"demo-system\"}")]
    );
}

fn a_placeholder_is_refused_where_a_pod_uses_it() {
    let certificate = object(
        "cert-manager.io/v1",
        "Certificate",
        "serving",
        "spec: {secretName: tls, dnsNames: [SERVICE_NAME.SERVICE_NAMESPACE.svc], issuerRef: {name: ca, kind: ClusterIssuer}}",
    );
    let manager = deployment("demo-a", IMAGE);
    let mounting = manager
        .replace("containers:", "volumes: [{name: tls, secret: {secretName: tls}}], containers:");
    refused(&generated(&(mounting + &certificate), ""), &["SERVICE_NAME", "Certificate/serving"]);
    generated(&(manager + &certificate), "")
        .release("--to ./public")
        .exits(0, &["warning[unresolved-variable]"]);
}

fn what_a_cluster_would_refuse_is_refused() {
    let broken = deployment("demo-a", IMAGE)
        .replace("containers:", "serviceAccountName: gone, containers:")
        .replace("name: 'demo-a'", "name: demo-a, labels: {shard: 1}");
    refused(&generated(&broken, ""), &["ServiceAccount/gone", "shard is a number"]);
}

fn a_bundle_that_does_less_is_refused() {
    let sandbox = generated(&fault("bundle-drops"), "[bundle]");
    sandbox.run("bundle --out elsewhere").ok();
    refused(
        &sandbox,
        &["DaemonSet/demo-agent", "namespaceSelector", "allow = [\"bundle-drops-field\"]"],
    );
    sandbox.append("release.toml", "allow = ['bundle-drops-object', 'bundle-drops-field']");
    assert_eq!(sandbox.released("--to ./public"), "released 1.0.0");

    let sandbox = generated(&fault("olm-base"), "[bundle]");
    sandbox.run("bundle --out elsewhere").exits(0, &["`Fruit`", "OLM v1's own API group"]);
    refused(&sandbox, &["olm.targetNamespaces", "api-approved.kubernetes.io"]);
}

fn a_published_version_stays_whatever_its_faults() {
    let allowed = format!("allow = ['floating-image']\n{TO_PUBLIC}");
    let sandbox = generated(&deployment("demo-a", "example.com/demo:latest"), &allowed);
    assert_eq!(sandbox.released(""), "released 1.0.0");
    sandbox.configure(TO_PUBLIC);
    assert_eq!(sandbox.released(""), "unchanged 1.0.0");
    sandbox.release("--version 1.0.1").exits(1, &["untagged or `latest`"]);
}

fn a_missing_image_is_refused_and_a_silent_registry_is_not() {
    let [open, locked] = [Login::None, Login::Basic].map(Registry::start);
    // To a registry, a chart is as good as an image.
    hand_written(&Registry::table(&open.host, "team")).released("");
    let with =
        |image: String| generated(&deployment("demo-a", &image), "[publish]\ncheck-images = true");
    for missing in ["team/demo:2.0.0", "team/other:1.0.0"] {
        let sandbox = with(format!("{}/{missing}", open.host));
        refused(&sandbox, &["the registry has no such image", missing]);
        sandbox.release("--dry-run --pull-request").ok();
    }
    let found = with(format!("{}/team/demo:1.0.0", open.host)).release("--to ./public").ok();
    assert!(!found.stderr.contains("will not tell"), "{found:?}");
    with(format!("{}/team/demo:1.0.0", locked.host))
        .release("--to ./public")
        .exits(0, &["will not tell"]);
}
