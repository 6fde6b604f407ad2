//! With any set of options on, the chart renders what kustomize builds with them.

use serde_json::json;

use super::{assert_every_set_like_kustomize, assert_like_kustomize, project};
use crate::support::{Helm, Sandbox, assert_contains, config_map};

tests! {
    [Helm]: the_example_has_an_option, many_options_that_keep_apart_compose,
        two_among_many_options_may_affect_each_other;
    [Helm, Kustomize]: any_set_renders_what_kustomize_builds, an_option_may_patch_what_another_adds,
        an_enum_picks_one_of_several, another_overlay_is_an_option,
        a_generated_name_follows_its_content, an_overlays_namespace_follows_the_release,
        a_component_patches_plain_manifests;
    [Kustomize]: a_shared_option_is_skipped_where_it_does_nothing;
}

fn the_example_has_an_option() {
    let sandbox = Sandbox::whole_example();
    sandbox.run_with_only(&[], "build --name demo").quiet();
    assert!(!sandbox.render("").names().contains(&"ServiceMonitor/parcel-metrics"));
    let rendered = sandbox.render_with(
        json!({"monitoring": {"serviceMonitor": {"enabled": true, "labels": {"release": "mine"}}}}),
    );
    let monitor = &rendered["ServiceMonitor/parcel-metrics"];
    assert_eq!(
        json!([
            monitor["spec"]["namespaceSelector"]["matchNames"],
            monitor["metadata"]["labels"]["release"]
        ]),
        json!([["elsewhere"], "mine"])
    );
    assert_contains(
        &Helm::V4.drive(&sandbox, "verify").quiet().stdout,
        &["ok     gives what kustomize builds"],
    );
}

/// Twelve options that each add a ConfigMap, and then one for each of some other objects.
fn with_many_options(others: &[&str]) -> Sandbox {
    let sandbox = Sandbox::with(&config_map("plain", ""), "");
    let maps: Vec<String> = (0..12).map(|number| config_map(&format!("map{number}"), "")).collect();
    for (number, object) in
        others.iter().copied().chain(maps.iter().map(String::as_str)).enumerate()
    {
        sandbox.write(&format!("{number}.yaml"), object);
        let option = format!("[[chart.option]]\nvalue = 'with{number}'\nadd = ['{number}.yaml']\n");
        sandbox.append("release.toml", &option);
    }
    sandbox.run("build").ok();
    sandbox
}

fn many_options_that_keep_apart_compose() {
    let rendered = with_many_options(&[]).render("--set with3=true,with7=true");
    let mut names = rendered.names();
    names.sort_unstable();
    assert_eq!(names, ["ConfigMap/map3", "ConfigMap/map7", "ConfigMap/plain"]);
}

fn two_among_many_options_may_affect_each_other() {
    let mut objects = super::MANAGER.split("---");
    let sandbox = with_many_options(&[objects.next().unwrap(), objects.next().unwrap()]);
    let account = |flags: &str| {
        let rendered = sandbox.render(&format!("--set serviceAccounts.robot.name=other,{flags}"));
        rendered["Deployment/manager"]["spec"]["template"]["spec"]["serviceAccountName"].clone()
    };
    assert_eq!(account("with0=true"), "robot");
    assert_eq!(account("with0=true,with1=true"), "other");
}

fn any_set_renders_what_kustomize_builds() {
    let all = ["ha", "debug", "moved", "sidecar"];
    let sandbox = project(&all, "");
    let before = (sandbox.files("base"), sandbox.files("parts"));
    sandbox.run("build").quiet();
    assert_eq!((sandbox.files("base"), sandbox.files("parts")), before);
    assert_every_set_like_kustomize(&sandbox, &all);
    Helm::V4.drive(&sandbox, "verify").quiet();
}

fn an_option_may_patch_what_another_adds() {
    let all = ["worker", "labelled", "private"];
    let sandbox = project(&all, "");
    sandbox.run("build").quiet();
    assert_every_set_like_kustomize(&sandbox, &all);
}

fn an_enum_picks_one_of_several() {
    let sandbox = project(&["ha", "debug"], "");
    sandbox.replace("release.toml", "'ha.on'", "'mode'\nis = 'big'\ndefault = true");
    sandbox.replace("release.toml", "'debug.on'", "'mode'\nis = 'loud'");
    sandbox.append("release.toml", "[[chart.option]]\nvalue = 'mode'\nis = 'plain'\n");
    sandbox.run("build").quiet();
    Helm::V3.drive(&sandbox, "verify").quiet();
    let seen = |flags| {
        let rendered = sandbox.render(flags);
        json!([
            rendered["Deployment/demo-manager"]["spec"]["replicas"],
            rendered.container("app")["args"][1]
        ])
    };
    assert_eq!(
        ["", "--set mode=loud", "--set mode=plain"].map(seen),
        [json!([3, "--level=1"]), json!([1, "--level=9"]), json!([1, "--level=1"])]
    );
    assert_contains(&sandbox.refusal_of(json!({"mode": "other"})), &["mode"]);
}

fn another_overlay_is_an_option() {
    let sandbox = project(&["worker"], "[[chart.option]]\nvalue = 'small'\nmanifests = ['small']");
    sandbox.write(
        "small/kustomization.yaml",
        "resources: [../base]\nreplicas: [{name: manager, count: 0}]\nnamespace: demo-system\n",
    );
    sandbox.run("build").quiet();
    assert_like_kustomize(&sandbox, Helm::V3, "small", &[], "--set small=true");
    assert_like_kustomize(&sandbox, Helm::V4, "small", &["worker"], "--set small=true");
    assert_like_kustomize(&sandbox, Helm::V4, "base", &["worker"], "");

    sandbox.write(
        "large/kustomization.yaml",
        "resources: [../base]\nreplicas: [{name: manager, count: 9}]\n",
    );
    sandbox.append("release.toml", "[[chart.option]]\nvalue = 'large'\nmanifests = ['large']\n");
    sandbox
        .run("build")
        .exits(0, &["`small` and `large` cannot be on together: each is a whole other build"]);
}

fn a_generated_name_follows_its_content() {
    let sandbox = project(&["tuned", "ha"], "");
    sandbox.write("base/own/settings.env", "speed=low\n");
    sandbox
        .write("shared/kustomization.yaml", "configMapGenerator: [{name: other, literals: [a=b]}]");
    sandbox.replace("base/kustomization.yaml", "own/manager.yaml]", "own/manager.yaml, ../shared]\nconfigMapGenerator: [{name: settings, envs: [own/settings.env], files: [all=own/settings.env]}]");
    sandbox.replace(
        "base/own/manager.yaml",
        "        args:",
        "        envFrom: [{configMapRef: {name: settings}}]\n        args:",
    );
    sandbox.run("build").quiet();
    assert_every_set_like_kustomize(&sandbox, &["tuned", "ha"]);
    assert_eq!(
        sandbox
            .files("dist/demo/templates")
            .keys()
            .filter(|path| path.contains("settings"))
            .count(),
        1
    );
}

fn an_overlays_namespace_follows_the_release() {
    let sandbox = project(
        &["worker"],
        "namespaces.demo-system = 'home'\n[[chart.option]]\nvalue = 'prod'\nmanifests = ['prod']",
    );
    sandbox.write(
        "prod/kustomization.yaml",
        "resources: [../base]\nnamespace: production\nreplicas: [{name: manager, count: 5}]\n",
    );
    sandbox.run("build").quiet();
    Helm::V4.drive(&sandbox, "verify").quiet();
    for (flags, namespace) in [("", "elsewhere"), (",worker.on=true,home=own", "own")] {
        let rendered = sandbox.render(&format!("--set prod=true{flags}"));
        assert!(rendered.0.values().all(|object| object["metadata"]["namespace"] == namespace));
        assert_eq!(rendered["Deployment/demo-manager"]["spec"]["replicas"], 5);
    }
}

fn a_component_patches_plain_manifests() {
    let sandbox = project(&["debug"], "");
    sandbox.replace("release.toml", "['base']", "['base/own']");
    sandbox.run("build").quiet();
    assert_eq!(
        sandbox.render("--set debug.on=true").container("app")["args"],
        json!(["--quiet", "--level=9", "--debug"])
    );
}

fn a_shared_option_is_skipped_where_it_does_nothing() {
    let sandbox = project(&["ha"], "");
    let charts = "[[chart]]\nname = 'app'\nexclude = ['Service/*']\n[[chart]]\nname = 'web'\ninclude = ['Service/*']\n";
    sandbox.write(
        "release.toml",
        sandbox
            .read("release.toml")
            .replace("[[chart]]\nname = 'demo'", "[shared]")
            .replace("chart.option", "shared.option")
            + charts,
    );
    sandbox.run("build").quiet();
    assert_eq!(
        ["app", "web"]
            .map(|chart| sandbox.read(&format!("dist/{chart}/README.md")).contains("ha.on")),
        [true, false]
    );
}
