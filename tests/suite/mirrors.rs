//! Mirrors miss nothing in silence.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, config_map, deployment, fault};

tests! {
    [Helm]: images_within_texts_move, official_images_get_their_library,
        a_name_that_is_joined_to_a_registry_stays_whole, pull_secrets_reach_custom_resources,
        an_empty_tag_is_the_manifests_and_an_empty_repository_is_refused;
    []: an_image_that_cannot_move_is_reported;
}

fn images_within_texts_move() {
    let sandbox = Sandbox::verified(&fault("images-in-text"), "");
    let mut expected = sandbox.render("");
    let mut moved = sandbox.render_with(json!({"global": {"imageRegistry": "m.example"}}));
    for rendered in [&mut expected, &mut moved] {
        rendered.0.get_mut("Deployment/demo-manager").unwrap()["spec"]["template"]["metadata"]
            .take();
    }
    let mut text =
        serde_json::to_string(&expected.0).unwrap().replace("busybox", "m.example/busybox");
    for image in ["manager:", "broker", "agent"] {
        text = text.replace(
            &format!("registry.example.com/demo/{image}"),
            &format!("m.example/demo/{image}"),
        );
    }
    assert_eq!(text.matches("m.example/").count(), 5);
    assert_eq!(serde_json::to_string(&moved.0).unwrap(), text);
}

fn official_images_get_their_library() {
    let sandbox = Sandbox::verified(&fault("mirror-library"), "");
    let rendered = sandbox.render_with(json!({"global": {
        "imageMirrors": {"docker.io": "cache.example.com/hub/"}, "imageRegistry": "rest.example.com",
    }}));
    for name in ["short", "host", "full"] {
        assert_eq!(rendered.container(name)["image"], "cache.example.com/hub/library/busybox:1.36");
    }
    assert_eq!(rendered.container("manager")["image"], "rest.example.com/demo/demo-manager:v1.0.0");
}

fn a_name_that_is_joined_to_a_registry_stays_whole() {
    let sandbox = Sandbox::verified(&fault("mirror-split-image"), "");
    for global in [
        json!({"imageRegistry": "m.example"}),
        json!({"imageMirrors": {"registry.example.com": "m.example"}}),
    ] {
        let rendered = sandbox.render_with(json!({"global": global}));
        let variables = &rendered.container("manager")["env"];
        assert_eq!(
            [&variables[1]["value"], &variables[0]["value"]],
            ["m.example/demo", "db-server"]
        );
    }
}

fn an_image_that_cannot_move_is_reported() {
    let sandbox =
        Sandbox::with(&config_map("settings", "{pod: \"name: a\\nimage: busybox\\n\"}"), "");
    sandbox
        .run("build")
        .exits(0, &["warning[image-not-mirrored]", "`busybox` in ConfigMap/settings"]);
    assert_contains(
        &sandbox.read("dist/demo/README.md"),
        &["## Mirrors", "- `busybox`, in ConfigMap/settings"],
    );
}

fn pull_secrets_reach_custom_resources() {
    let list = "{type: array, items: {type: object, properties: {name: {type: string}}}}";
    let schema =
        format!("properties: {{spec: {{type: object, properties: {{imagePullSecrets: {list}}}}}}}");
    let with_field =
        fault("uninstall-finalizer").replace("x-kubernetes-preserve-unknown-fields: true", &schema);
    for (manifests, expected) in
        [(with_field, json!([{"name": "login"}])), (fault("uninstall-finalizer"), Value::Null)]
    {
        let rendered =
            Sandbox::verified(&manifests, "").render("--set global.imagePullSecrets={login}");
        assert_eq!(rendered["Store/demo-default"]["spec"]["imagePullSecrets"], expected);
    }
}

fn an_empty_tag_is_the_manifests_and_an_empty_repository_is_refused() {
    let sandbox = Sandbox::built(&deployment("a", "registry.example.com/a:v1"), "");
    for tag in [json!(""), Value::Null] {
        let rendered = sandbox.render_with(json!({"a": {"image": {"tag": tag}}}));
        assert_eq!(rendered.container("app")["image"], "registry.example.com/a:v1");
    }
    assert_contains(
        &sandbox.refusal_of(json!({"a": {"image": {"repository": ""}}})),
        &["repository"],
    );
}
