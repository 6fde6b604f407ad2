//! The main workload and container, `--image`, and the image values.

use serde_json::json;

use crate::support::{Sandbox, case, deployment, object, workload};

tests! {
    []: app_version_is_the_main_tag, a_bare_image_needs_a_main_workload;
    [Helm]: a_bare_image_replaces_the_main_one, a_named_image_is_replaced_as_kustomize_does, each_part_of_an_image_is_a_value;
}

fn app_version_is_the_main_tag() {
    let pod = |containers| workload("Deployment", "demo-app", containers);
    let labelled = deployment("x", "a:labelled")
        .replace("namespace:", "labels: {control-plane: controller-manager}, namespace:");
    for (manifests, settings, expected) in [
        (case("sidecar-before-manager").replace("sorter:v1.0.0", "sorter:v7"), "", "v7"),
        (pod("{name: app, image: 'a:1'}, {name: manager, image: 'a:2'}"), "", "2"),
        (pod("{name: proxy, image: 'a:1'}, {name: app, image: 'a:2'}"), "", "2"),
        (pod("{name: proxy, image: 'a:1'}, {name: demo, image: 'a:2'}"), "", "2"),
        (pod("{name: one, image: 'a:1'}, {name: two, image: 'a:2'}"), "", "1"),
        (deployment("a", "host:5000/a"), "", "1.0.0"),
        (deployment("a", "a:1") + &deployment("b", "a:2"), "", "1.0.0"),
        (deployment("a", "a:1") + &deployment("b", "a:2"), "main = 'Deployment/b'", "2"),
        (deployment("a", "a:1") + &deployment("b-controller-manager", "a:2"), "", "2"),
        (deployment("a", "a:1") + &labelled, "", "labelled"),
    ] {
        let built = Sandbox::with(&manifests, settings).run("build --json").quiet().json();
        assert_eq!(built["charts"][0]["appVersion"], expected, "{manifests}");
    }
}

fn a_bare_image_needs_a_main_workload() {
    let sandbox = Sandbox::with(&(deployment("a", "one:1") + &deployment("b", "two:1")), "");
    sandbox
        .run("build --image new:2")
        .exits(2, &["no main workload", "NAME=new:2 with one of one, two"]);
}

fn a_bare_image_replaces_the_main_one() {
    let sandbox = Sandbox::with(&case("sidecar-before-manager"), "");
    let image = format!("host:5000/new:v9@sha256:{}", "a".repeat(64));
    assert_eq!(
        sandbox.run(&format!("build --json --image {image}")).quiet().json()["charts"][0]["appVersion"],
        "v9"
    );
    let rendered = sandbox.render("");
    assert_eq!(rendered.container("demo-manager")["image"], image);
    assert_eq!(rendered.container("relay")["image"], "registry.example.com/demo/relay:v1.0.0");
}

fn a_named_image_is_replaced_as_kustomize_does() {
    let custom = object(
        "example.com/v1",
        "Thing",
        "t",
        "spec: {pod: {containers: [{image: 'team/old:1'}]}}",
    );
    let sandbox = Sandbox::with(&(deployment("a", "team/old:1") + &custom), "");
    let digest = format!("sha256:{}", "b".repeat(64));
    for (new, expected) in [
        ("new:2".to_owned(), "new:2".to_owned()),
        ("host/new".into(), "host/new:1".into()),
        ("new:*".into(), "new:1".into()),
        ("*:2".into(), "team/old:2".into()),
        (format!("new@{digest}"), format!("new@{digest}")),
    ] {
        sandbox.run(&format!("build --image team/old={new}")).quiet();
        let rendered = sandbox.render("");
        assert_eq!(rendered.container("app")["image"], expected);
        assert_eq!(rendered["Thing/t"]["spec"]["pod"]["containers"][0]["image"], expected);
    }
}

fn each_part_of_an_image_is_a_value() {
    let sandbox = Sandbox::built(&case("image-reference-forms"), "");
    let digest = format!("sha256:{}", "c".repeat(64));
    let rendered = sandbox.render_with(json!({"sorter": {
        "image": {"registry": "mirror.example.com", "tag": 20250101, "pullPolicy": "Always"},
        "containers": {"numericTag": {"image": {"repository": "other", "digest": digest}}, "tagAndDigest": {"image": {"digest": ""}}, "portWithoutTag": {"image": {"repository": "own.example/me"}}},
    }}));
    assert_eq!(
        rendered.container("port-and-tag")["image"],
        "mirror.example.com/demo/sorter:20250101"
    );
    assert_eq!(rendered.container("port-and-tag")["imagePullPolicy"], "Always");
    assert_eq!(rendered.container("port-without-tag")["image"], "own.example/me");
    assert_eq!(rendered.container("numeric-tag")["image"], format!("other:1.10@{digest}"));
    assert_eq!(
        rendered.container("tag-and-digest")["image"],
        "registry.example.com:5443/demo/belt:v4"
    );
}
