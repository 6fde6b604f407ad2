//! Values and rules reach what an option adds, changes or renames.

use serde_json::{Value, json};

use super::{assert_every_set_like_kustomize, project};
use crate::support::{Helm, Objects, Sandbox, assert_contains, repository};

tests! {
    [Helm, Kustomize]: a_changed_value_wins_over_an_option, rules_reach_what_options_bring,
        keys_stay_with_their_objects, values_and_rules_follow_a_renamed_object,
        a_handler_that_the_installer_changes_stays_whole, the_plain_default_undoes_an_option,
        null_removes_what_an_option_sets, every_set_gives_a_generated_name_its_hash,
        an_option_is_the_only_switch_of_its_objects;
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
    let own = json!({"httpGet": {"path": "/own", "port": 3}});
    assert_eq!(probe("httpGet.path=/own,manager.livenessProbe.httpGet.port=3"), own);
}

fn fault_project(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&repository(&format!("tests/faults/chart/{name}")), ".");
    sandbox
}

fn the_plain_default_undoes_an_option() {
    let sandbox = fault_project("option-undo");
    sandbox.run("build").ok();
    let replicas = |is_on: bool, manager: Value| {
        let rendered = sandbox.render_with(json!({"ha": {"enabled": is_on}, "manager": manager}));
        rendered["Deployment/demo-manager"]["spec"]["replicas"].clone()
    };
    assert_eq!([replicas(false, json!({})), replicas(true, json!({}))], [1, 3]);
    for count in [0, 1, 3] {
        assert_eq!(
            [false, true].map(|is_on| replicas(is_on, json!({"replicas": count}))),
            [count; 2]
        );
    }

    sandbox.append(
        "ha/kustomization.yaml",
        "images: [{name: example.com/demo, newName: b.example/other}]",
    );
    sandbox.run("build").ok();
    let image = |image: Value| {
        let rendered =
            sandbox.render_with(json!({"ha": {"enabled": true}, "manager": {"image": image}}));
        rendered.container("manager")["image"]
            .as_str()
            .unwrap()
            .split(':')
            .next()
            .unwrap()
            .to_owned()
    };
    assert_eq!(image(json!({})), "b.example/other");
    assert_eq!(image(json!({"registry": "example.com", "repository": "demo"})), "example.com/demo");
}

fn null_removes_what_an_option_sets() {
    let sandbox = project(&["ha"], "");
    sandbox.run("build").quiet();
    let plain = json!(["--quiet", "--level=1"]);
    for nothing in [Value::Null, json!("")] {
        let manager =
            json!({"replicas": null, "args": plain, "resources": {"requests": {"cpu": nothing}}});
        let rendered = sandbox.render_with(json!({"ha": {"on": true}, "manager": manager}));
        assert!(rendered["Deployment/demo-manager"]["spec"].get("replicas").is_none());
        assert_eq!(rendered.container("app")["args"], plain);
        assert_eq!(rendered.container("app")["resources"], json!({"requests": {"memory": "1Mi"}}));
    }
}

fn every_set_gives_a_generated_name_its_hash() {
    let sandbox = fault_project("options-interact");
    assert!(!sandbox.run("build").ok().stderr.contains("options-interact"));
    for set in 0..16 {
        let on: Vec<&str> = ["a", "b", "c", "d"]
            .into_iter()
            .zip(0..)
            .filter(|(_, bit)| set >> bit & 1 == 1)
            .map(|(name, _)| name)
            .collect();
        let components: Vec<String> = on.iter().map(|name| format!("../{name}")).collect();
        sandbox.write(
            "all/kustomization.yaml",
            json!({"resources": ["../base"], "components": components}).to_string(),
        );
        let built = Objects::decode(&sandbox.tool("kustomize", "build all"));
        let rendered =
            sandbox.render_with(on.iter().map(|&name| (name, json!({"enabled": true}))).collect());
        assert_eq!(rendered.names(), built.names(), "{on:?}");
        assert_eq!(rendered.pod("Deployment/demo-manager"), built.pod("Deployment/demo-manager"));
    }

    for name in ["e", "f", "g"] {
        let component = sandbox.read("a/kustomization.yaml").replace("A=1", &format!("{name}=1"));
        sandbox.write(&format!("{name}/kustomization.yaml"), component);
        sandbox.append(
            "release.toml",
            &format!("[[chart.option]]\nvalue = '{name}.enabled'\nadd = ['{name}']\n"),
        );
    }
    sandbox.append("release.toml", "[publish.directory]\npath = 'public'\n");
    Helm::V4.drive(&sandbox, "release").exits(1, &["too many combinations"]);
    assert!(!sandbox.path("public").exists());
}

fn an_option_is_the_only_switch_of_its_objects() {
    let ports = "{name: app, image: 'a:1', ports: [{name: web, containerPort: 80}]}";
    let option = "[[chart.option]]\nvalue = 'policy.enabled'\nadd = ['policy.yaml']";
    let sandbox = Sandbox::with(&crate::support::workload("Deployment", "a", ports), option);
    let policy = crate::support::object(
        "networking.k8s.io/v1",
        "NetworkPolicy",
        "p",
        "spec: {podSelector: {}}",
    );
    sandbox.write("policy.yaml", policy);
    sandbox.run("build").ok();
    assert!(!sandbox.read("dist/demo/values.yaml").contains("networkPolic"));
    let rendered = sandbox.render_with(json!({"policy": {"enabled": true}}));
    assert_eq!(
        [&rendered, &sandbox.render("")].map(|all| all.of_kind("NetworkPolicy").len()),
        [1, 0]
    );
}
