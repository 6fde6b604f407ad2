//! `preview` and `explain`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::expose::example_with;
use crate::support::{Helm, Objects, Run, Sandbox, assert_contains, case, config_map, object};

tests! {
    []: explain_maps_values_to_fields, explain_lists_what_was_changed_and_left_alone;
    [Helm]: preview_renders_filters_and_writes_nothing, preview_shows_only_the_changes, secrets_are_masked_unless_asked_for,
        colour_is_for_terminals, watching_renders_again;
}

fn preview_renders_filters_and_writes_nothing() {
    let sandbox = example_with("");
    let all = Objects::decode(&Helm::V3.drive(&sandbox, "preview").quiet().stdout);
    assert_eq!(
        (all.names().len(), &all["Service/parcel-metrics"]["metadata"]["namespace"]),
        (15, &json!("parcel-system"))
    );
    sandbox.write("mine.yaml", "controllerManager: {replicas: 4}");
    let some = Objects::decode(
        &Helm::V4
            .drive(&sandbox, "preview deployment/* Service/*-metrics -- -n other -f mine.yaml")
            .quiet()
            .stdout,
    );
    assert_eq!(some.names(), ["Deployment/parcel-controller-manager", "Service/parcel-metrics"]);
    assert_eq!(
        [
            &some[some.names()[0]]["spec"]["replicas"],
            &some[some.names()[1]]["metadata"]["namespace"]
        ],
        [&json!(4), &json!("other")]
    );
    assert!(!sandbox.path("dist").exists());

    Helm::V4
        .drive(&sandbox, "preview Service/parcel-metric")
        .exits(2, &["the nearest: Service/parcel-metrics"]);
    let failure = Helm::V4
        .drive(&sandbox, "preview -- --set typo=$(hunter2);x")
        .exits(3, &["`helm template", "typo"]);
    assert!(!failure.stderr.contains("hunter2"));
}

fn preview_shows_only_the_changes() {
    let sandbox = example_with("");
    let diff = Helm::V4.drive(&sandbox, "preview --changes -- -n other --set controllerManager.replicas=2,networkPolicies.enabled=false").quiet().stdout;
    assert_contains(
        &diff,
        &[
            "+++ Deployment/parcel-controller-manager\n",
            "-  replicas: 1\n+  replicas: 2\n",
            "--- NetworkPolicy/parcel-controller-manager\n+++ /dev/null",
        ],
    );
    assert_eq!(diff.matches("\n+++ ").count(), 2);
    assert_eq!(Helm::V4.drive(&sandbox, "preview --changes").quiet().stdout, "");
}

fn secrets_are_masked_unless_asked_for() {
    let rule = "[[chart.expose]]\nvalue = 'token'\ntarget = 'Secret/s'\npath = 'stringData.k'\nrequired = true";
    let sandbox = Sandbox::with(&object("v1", "Secret", "s", "stringData: {k: hunter1}"), rule);
    for (flags, shown) in
        [("", "k: (hidden)"), ("--json", "(hidden)"), ("--changes", "+  k: (hidden, changed)")]
    {
        let printed = Helm::V4
            .drive(&sandbox, &format!("preview {flags} -- --set token=hunter2"))
            .quiet()
            .stdout;
        assert!(printed.contains(shown) && !printed.contains("hunter"), "{printed}");
    }
    assert_contains(
        &Helm::V4.drive(&sandbox, "preview --show-secrets -- --set token=hunter2").quiet().stdout,
        &["hunter2"],
    );
}

fn colour_is_for_terminals() {
    let sandbox = Sandbox::with(&config_map("a", "{}"), "");
    assert!(!Helm::V4.drive(&sandbox, "preview").quiet().stdout.contains('\x1b'));
    let line = format!(
        "'{}' preview --helm '{}'",
        env!("CARGO_BIN_EXE_kustochart"),
        Helm::V4.program().display()
    );
    let on_a_terminal = Run::of(
        sandbox
            .command("script", "--quiet --return /dev/null --command")
            .arg(line)
            .env("TERM", "xterm"),
    )
    .ok()
    .stdout;
    assert_contains(&on_a_terminal, &["\x1b[34mkind\x1b[0m: ConfigMap"]);
}

fn watching_renders_again() {
    let sandbox = Sandbox::with(&config_map("a", "{k: first}"), "");
    // `timeout` ends the output, and so the test, if no second render comes.
    let mut watch = sandbox.command("timeout", "60");
    watch
        .args([env!("CARGO_BIN_EXE_kustochart"), "preview", "--watch", "--helm"])
        .arg(Helm::V4.program());
    let mut child = watch.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let [mut output, mut errors]: [Box<dyn Iterator<Item = String>>; 2] = [
        Box::new(BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok)),
        Box::new(BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok)),
    ];
    assert!(output.any(|line| line == "  k: first"));
    sandbox.write("in.yaml", "broken");
    assert!(errors.any(|line| line.contains("not a Kubernetes manifest")));
    sandbox.write("in.yaml", config_map("a", "{k: second}"));
    assert!(output.any(|line| line == "  k: second"));
    Run::of(sandbox.command("sh", "-c").arg(format!("kill {}", child.id()))).ok();
    child.wait().unwrap();
}

fn explain_maps_values_to_fields() {
    let sandbox = example_with("");
    let chart = &sandbox.run_with_only(&[], "explain --json").quiet().json()["charts"][0];
    let values = chart["values"].as_array().unwrap();
    let fields =
        |key: &str| values.iter().find(|value| value["key"] == key).unwrap()["fields"].clone();
    let container =
        "Deployment/parcel-controller-manager spec.template.spec.containers.[name=manager]";
    assert_eq!(fields("controllerManager.image.tag"), json!([format!("{container}.image")]));
    assert_eq!(
        fields("images.sorter.tag"),
        json!([format!("{container}.env.[name=RELATED_IMAGE_SORTER].value")])
    );
    assert_eq!(
        fields("networkPolicies.enabled"),
        json!(["NetworkPolicy/parcel-controller-manager"])
    );
    assert_eq!(
        values
            .iter()
            .filter(|value| value["fields"] == json!([]))
            .map(|value| &value["key"])
            .collect::<Vec<_>>(),
        ["extraObjects", "patches", "imageDefaults"]
    );
    assert_contains(
        &sandbox.run("explain").quiet().stdout,
        &["templates/crds/depots", "has room for it", "parcel/sorter:v2.4.0", "KiB of 1024 KiB"],
    );
}

fn explain_lists_what_was_changed_and_left_alone() {
    let manifests = ["namespace-object", "placeholder-ca-bundle", "custom-resource-with-its-crd"]
        .map(case)
        .join("---\n")
        + &config_map("rules", "{q: 'up{namespace=\"demo-system\"}'}")
        + &config_map("debug", "{}");
    let text =
        Sandbox::with(&manifests, "exclude = ['*/debug']\nvalues.scanner.hostNetwork = false")
            .run("explain")
            .ok()
            .stdout;
    assert_contains(
        &text,
        &[
            "Helm owns it: Namespace/demo-system",
            "`exclude`: ConfigMap/demo-system/debug",
            "demo-defaults webhooks.1.clientConfig.caBundle",
            "sets: scanner.hostNetwork",
            "(ConfigMap/rules data.q)",
            "follow = ['namespace=\"demo-system\"']",
            "templates/crds/depots.mail.example.com.yaml",
        ],
    );
}
