//! `[[chart.option]]`: with options on, the chart renders what kustomize builds with them.

use serde_json::{Value, json};

use crate::support::{Helm, Objects, Sandbox, assert_contains};

tests! {
[Helm]: the_example_has_an_option;
[Helm, Kustomize]: any_set_renders_what_kustomize_builds, an_option_may_patch_what_another_adds, a_changed_value_wins_over_an_option,
    rules_reach_what_options_bring, an_enum_picks_one_of_several, another_overlay_is_an_option, options_that_conflict_are_named_and_refused,
    a_generated_name_follows_its_content, keys_stay_with_their_objects, values_and_rules_follow_a_renamed_object, an_overlays_namespace_follows_the_release, a_handler_that_the_installer_changes_stays_whole, a_component_patches_plain_manifests;
[Kustomize]: a_bad_option_is_an_error_at_its_line, a_shared_option_is_skipped_where_it_does_nothing; }

const MANAGER: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: manager}
spec:
  replicas: 1
  selector: {matchLabels: {app: manager}}
  template:
    metadata: {labels: {app: manager}}
    spec:
      serviceAccountName: robot
      containers:
      - name: app
        image: registry.example.com/app:v1
        args: [--quiet, --level=1]
        env: [{name: A, value: a}, {name: B, value: b}, {name: C, value: c}]
        resources: {requests: {cpu: 10m, memory: 1Mi}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: manager}, ports: [{port: 80}]}}
";

fn pod_patch(spec: &str) -> String {
    format!(
        "patches: [{{patch: '{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: manager}}, spec: {{template: {{spec: {spec}}}}}}}'}}]"
    )
}

fn json_patch(operations: &str) -> String {
    let operations = operations
        .replace('~', "/spec/template/spec/containers/0")
        .replace("{op", "\n- {op")
        .replace(", \n", "\n");
    format!(
        "patches: [{{target: {{kind: Deployment, name: manager}}, patch: {}}}]",
        json!(operations)
    )
}

fn component(name: &str) -> String {
    match name {
        "ha" => json_patch("{op: replace, path: /spec/replicas, value: 3}, {op: add, path: ~/args/-, value: --namespace=demo-system}, {op: replace, path: ~/resources/requests/cpu, value: 1}"),
        "debug" => json_patch("{op: replace, path: ~/args/1, value: --level=9}, {op: add, path: ~/args/-, value: --debug}, {op: add, path: ~/env/-, value: {name: DEBUG, value: \"1\"}}"),
        "moved" => pod_patch("{containers: [{name: app, env: [{name: C, value: new}, {name: D, value: d}, {name: A, $patch: delete}]}]}"),
        "sidecar" => pod_patch("{volumes: [{name: tmp, emptyDir: {}}], containers: [{name: proxy, image: \"registry.example.com/proxy:v2\"}]}"),
        "labelled" => "labels: [{pairs: {tier: gold}, includeSelectors: true}]".into(),
        "renamed" => "namePrefix: x-\nnameSuffix: -y".into(),
"beside" => component("sidecar").replace("name: manager", "name: any").replace("[{patch", "[{target: {kind: Deployment}, patch"),
"tcp" => json_patch("{op: replace, path: ~/livenessProbe, value: {tcpSocket: {port: 2}}}"),
"worker" => "resources: [worker.yaml]".into(),
        "private" | "headless" => "patches: [{patch: '{apiVersion: v1, kind: Service, metadata: {name: web}, $patch: delete}'}]".into(),
        "tuned" => "configMapGenerator: [{name: settings, behavior: merge, literals: [speed=high]}]".into(),
        other => panic!("{other}"),
    }
}

pub fn write_component(sandbox: &Sandbox, name: &str, body: &str) {
    sandbox.write(
        &format!("parts/{name}/kustomization.yaml"),
        format!("apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n{body}\n"),
    );
}

/// A kustomization with a prefix and a namespace, and each of some components as a switch.
pub fn project(components: &[&str], settings: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("base/own/manager.yaml", MANAGER);
    sandbox.write(
        "base/kustomization.yaml",
        "namePrefix: demo-\nnamespace: demo-system\nresources: [own/manager.yaml]\n",
    );
    sandbox.write(
        "parts/worker/worker.yaml",
        MANAGER
            .split("---")
            .next()
            .unwrap()
            .replace("manager", "worker")
            .replace("app:v1", "worker:v3"),
    );
    sandbox.write(
        "release.toml",
        format!("[[chart]]\nname = 'demo'\nversion = '1.0.0'\nmanifests = ['base']\n{settings}\n"),
    );
    for name in components {
        write_component(&sandbox, name, &component(name));
        sandbox.append(
            "release.toml",
            &format!("[[chart.option]]\nvalue = '{name}.on'\nadd = ['parts/{name}']\n"),
        );
    }
    sandbox
}

#[track_caller]
fn assert_like_kustomize(sandbox: &Sandbox, helm: Helm, folder: &str, on: &[&str], flags: &str) {
    let file = format!("{folder}/kustomization.yaml");
    let written = sandbox.read(&file);
    sandbox.append(
        &file,
        &format!(
            "components: {:?}\n",
            on.iter().map(|name| format!("../parts/{name}")).collect::<Vec<_>>()
        ),
    );
    sandbox.write("in.yaml", sandbox.tool("kustomize", &format!("build {folder}")));
    sandbox.write(&file, written);
    let switches: String = on.iter().map(|name| format!(" --set {name}.on=true")).collect();
    helm.assert_renders_back_with(
        sandbox,
        "in.yaml",
        "dist/demo",
        "demo-system",
        &(flags.to_owned() + &switches),
    );
}

#[track_caller]
fn assert_every_set_like_kustomize(sandbox: &Sandbox, all: &[&str]) {
    for set in 0..1usize << all.len() {
        let on: Vec<&str> =
            (0..all.len()).filter(|at| set >> at & 1 == 1).map(|at| all[at]).collect();
        assert_like_kustomize(sandbox, Helm::BOTH[on.len() % 2], "base", &on, "");
    }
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

fn a_changed_value_wins_over_an_option() {
    let sandbox = project(
        &["ha", "moved", "worker"],
        "[chart.values]\nmanager.replicas = 2\nmanager.resources.limits.cpu = '4'",
    );
    sandbox.run("build").quiet();
    Helm::V4.drive(&sandbox, "verify").quiet();
    let seen = |rendered: Objects| {
        let container = &rendered.pod("Deployment/demo-manager")["containers"][0];
        json!([
            rendered["Deployment/demo-manager"]["spec"]["replicas"],
            container["args"],
            container["resources"]
        ])
    };
    let resources = |cpu: Value, memory| json!({"limits": {"cpu": "4"}, "requests": {"cpu": cpu, "memory": memory}});
    assert_eq!(
        seen(sandbox.render("")),
        json!([2, ["--quiet", "--level=1"], resources(json!("10m"), "1Mi")])
    );
    assert_eq!(
        seen(
            sandbox.render_with(json!({"ha": {"on": true}, "manager": {"extraArgs": ["--more"]}}))
        ),
        json!([
            3,
            ["--quiet", "--level=1", "--namespace=elsewhere", "--more"],
            resources(json!(1), "1Mi")
        ])
    );
    let changed =
        json!({"replicas": 5, "args": ["--own"], "resources": {"requests": {"memory": "9Mi"}}});
    assert_eq!(
        seen(sandbox.render_with(json!({"ha": {"on": true}, "manager": changed}))),
        json!([5, ["--own"], resources(json!(1), "9Mi")])
    );

    let values = json!({"moved": {"on": true}, "manager": {"env": {"D": "own"}}, "worker": {"on": true, "image": {"tag": "v4"}}, "serviceAccounts": {"robot": {"name": "mine"}}});
    let rendered = sandbox.render_with(values);
    assert_eq!(
        rendered.pod("Deployment/demo-manager")["containers"][0]["env"],
        json!([{"name": "C", "value": "new"}, {"name": "D", "value": "own"}, {"name": "B", "value": "b"}])
    );
    let worker = rendered.pod("Deployment/demo-worker");
    assert_eq!(
        [&worker["containers"][0]["image"], &worker["serviceAccountName"]],
        ["registry.example.com/worker:v4", "mine"]
    );
    assert_contains(
        &sandbox.read("dist/demo/values.yaml"),
        &["The default changes with `ha.on`.", "Only with `worker.on`."],
    );
}

fn rules_reach_what_options_bring() {
    let rules = "
        release-names = true
        images = ['registry.example.com/proxy=*:v7']
        drop = ['worker.hostNetwork']
        [chart.rename]
        'manager.containers.proxy.image' = 'proxyImage'
        [[chart.expose]]
        value = 'level'
        target = 'Deployment/*-manager'
        path = 'spec.template.spec.containers.[name=app].args'
        flag = '--level'
        [[chart.expose]]
        value = 'workers'
        target = 'Deployment/*-worker'
        path = 'spec.replicas'
        [[chart.toggle]]
        value = 'loud'
        target = 'Deployment/*-manager'
        path = 'spec.template.spec.containers.[name=app].args'
        flag = '--debug'";
    let sandbox = project(&["debug", "sidecar", "worker"], rules);
    sandbox.run("build").quiet();
    Helm::V4.drive(&sandbox, "verify").quiet();
    let args = |values| sandbox.render_with(values).container("app")["args"].clone();
    assert_eq!(args(json!({"debug": {"on": true}})), json!(["--quiet", "--level=9", "--debug"]));
    assert_eq!(
        args(json!({"debug": {"on": true}, "sidecar": {"on": true}, "level": 4, "loud": false})),
        json!(["--quiet", "--level=4"])
    );

    let rendered = sandbox.render_with(json!({"sidecar": {"on": true}, "worker": {"on": true}, "workers": 6, "proxyImage": {"registry": "own.example.com"}}));
    assert_eq!(rendered["Deployment/test-demo-worker"]["spec"]["replicas"], 6);
    assert_eq!(rendered.container("proxy")["image"], "own.example.com/proxy:v7");

    sandbox.replace("release.toml", "path = 'spec.replicas'", "path = 'spec.replcas'");
    sandbox.run("build").exits(2, &["Deployment/demo-worker has no `replcas`"]);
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

fn options_that_conflict_are_named_and_refused() {
    let sandbox = project(&["private", "ha", "headless"], "");
    let message = "`private.on` and `headless.on` cannot be on together";
    sandbox
        .run("build")
        .exits(0, &["warning[option-conflict]", message, "no matches for Id Service"]);
    assert_eq!(
        sandbox
            .refusal_of(json!({"private": {"on": true}, "headless": {"on": true}}))
            .matches(message)
            .count(),
        2
    );
    assert_like_kustomize(&sandbox, Helm::V4, "base", &["ha", "headless"], "");
    assert_contains(&sandbox.read("dist/demo/README.md"), &["Not with `headless.on`."]);

    sandbox.replace("release.toml", "add = ", "default = true\nadd = ");
    sandbox.run("build").exits(2, &["but they are by default"]);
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

fn keys_stay_with_their_objects() {
    // The sidecar comes first among the containers, and a Deployment has the better claim to a key.
    let sandbox = project(&["sidecar", "worker"], "");
    let stateful = sandbox
        .read("parts/worker/worker.yaml")
        .replace("kind: Deployment", "kind: StatefulSet")
        .replace("app: worker", "app: set");
    sandbox.append("base/own/manager.yaml", &format!("---{stateful}"));
    sandbox.run("build").exits(0, &["warning[key-collision]"]);
    let rendered = sandbox.render_with(json!({"sidecar": {"on": true}, "worker": {"on": true, "replicas": 7}, "manager": {"image": {"tag": "v8"}}}));
    assert_eq!(
        ["StatefulSet/demo-worker", "Deployment/demo-worker"]
            .map(|name| &rendered[name]["spec"]["replicas"]),
        [7, 1]
    );
    let containers = &rendered.pod("Deployment/demo-manager")["containers"];
    assert_eq!(
        [&containers[0]["image"], &containers[1]["image"]],
        ["registry.example.com/proxy:v2", "registry.example.com/app:v8"]
    );
}

fn values_and_rules_follow_a_renamed_object() {
    let rule = "[[chart.expose]]\nvalue = 'count'\ntarget = 'Deployment/demo-manager'\npath = 'spec.replicas'";
    let all = ["worker", "beside", "renamed"];
    let sandbox = project(&all, rule);
    sandbox.run("build").quiet();
    assert_every_set_like_kustomize(&sandbox, &all);
    let on = json!({"on": true});
    let rendered = sandbox
        .render_with(json!({"renamed": on, "count": 4, "manager": {"image": {"tag": "v8"}}}));
    assert_eq!(
        json!([
            rendered["Deployment/demo-x-manager-y"]["spec"]["replicas"],
            rendered.container("app")["image"]
        ]),
        json!([4, "registry.example.com/app:v8"])
    );

    // What one option adds keeps its main container when another puts a sidecar first.
    let rendered =
        sandbox.render_with(json!({"beside": on, "worker": {"on": true, "image": {"tag": "v9"}}}));
    assert_eq!(
        rendered.pod("Deployment/demo-worker")["containers"][1]["image"],
        "registry.example.com/worker:v9"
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

fn a_handler_that_the_installer_changes_stays_whole() {
    let sandbox = project(&["tcp"], "");
    sandbox.replace(
        "base/own/manager.yaml",
        "        args:",
        "        livenessProbe: {httpGet: {path: /, port: 1}}\n        args:",
    );
    sandbox.run("build").quiet();
    let probe = |flags: &str| {
        sandbox.render(&format!("--set tcp.on=true,manager.livenessProbe.{flags}")).container("app")
            ["livenessProbe"]
            .clone()
    };
    assert_eq!(probe("periodSeconds=3"), json!({"tcpSocket": {"port": 2}, "periodSeconds": 3}));
    assert_eq!(probe("httpGet.path=/own"), json!({"httpGet": {"path": "/own", "port": 1}}));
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

fn a_component_patches_plain_manifests() {
    let sandbox = project(&["debug"], "");
    sandbox.replace("release.toml", "['base']", "['base/own']");
    sandbox.run("build").quiet();
    assert_eq!(
        sandbox.render("--set debug.on=true").container("app")["args"],
        json!(["--quiet", "--level=9", "--debug"])
    );
}

fn a_bad_option_is_an_error_at_its_line() {
    let crd = "---\n{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.example.com}, spec: {group: example.com, names: {kind: Thing}}}\n";
    for (settings, body, code, message) in [
        (
            "",
            json_patch("{op: replace, path: /spec/replicas, value: 1}"),
            2,
            "the option `ha.on` changes nothing",
        ),
        (
            "crds = 'crds'",
            "commonAnnotations: {a: b}".into(),
            2,
            "with `ha.on` on, the CRD things.example.com would change",
        ),
        (
            "",
            "resources: [gone.yaml]".into(),
            3,
            "with `ha.on` on, `kustomize build ./base` failed",
        ),
    ] {
        let sandbox = project(&["ha"], settings);
        sandbox.append("base/own/manager.yaml", crd);
        write_component(&sandbox, "ha", &body);
        let run = sandbox.run("build").exits(code, &[message, "release.toml:7"]);
        assert!(
            !run.stderr.contains("kustochart-") && !sandbox.path("dist").exists(),
            "{}",
            run.stderr
        );
    }
    for (table, message) in [
        ("value = 'x'", "changes nothing"),
        ("value = 'x'\nadd = ['parts/none']", "matches no file or folder"),
        ("value = 'ha.on'\nadd = ['parts/ha']", "cannot be told apart"),
        ("value = 'x'\nis = 'true'\nadd = ['parts/ha']", "cannot be a member"),
        (
            "value = 'x'\ndefault = 'on'\nadd = ['parts/ha']",
            "the default of a switch is true or false",
        ),
    ] {
        project(&["ha"], &format!("[[chart.option]]\n{table}"))
            .run("build")
            .exits(2, &[message, "release.toml:"]);
    }
}
