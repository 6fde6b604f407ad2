//! The values of workloads and containers, where the obvious template would go wrong.

use serde_json::{Value, json};

use crate::round_trip::{samples, text};
use crate::support::{Sandbox, case, config_map, deployment, object, workload};
use crate::values_of_the_example::documented_keys;

tests! {
    [Helm]: variables_are_set_in_place, zero_false_and_large_numbers_are_values, any_string_stays_one_string,
        any_default_survives_values_yaml, each_container_has_its_own_values, an_override_drops_the_default_that_it_excludes,
        added_labels_never_break_a_selector, each_kind_gets_the_values_that_it_has, a_budget_of_the_manifests_is_adopted,
        defaults_follow_the_namespace_without_running_code, odd_fields_stay_as_written, helper_images_are_values,
        a_helper_that_repeats_the_image_follows_it, openshift_drops_the_fixed_ids;
}

fn variables_are_set_in_place() {
    let sandbox = Sandbox::built(&case("env-order-and-sources"), "");
    let written = sandbox.render("").container("manager")["env"].clone();
    let secret = json!({"secretKeyRef": {"name": "s", "key": "k"}});
    let env = json!({"ZONE": {"valueFrom": secret}, "CORES": 25000000, "LEFT_UNSET": null, "queue.depth": "", "A": false});
    let expected = json!([
        {"name": "ZONE", "valueFrom": secret}, written[1], {"name": "CORES", "value": "25000000"},
        {"name": "queue.depth", "value": ""}, {"name": "A", "value": "false"},
    ]);
    assert_eq!(
        sandbox.render_with(json!({"sorter": {"env": env}})).container("manager")["env"],
        expected
    );
}

fn zero_false_and_large_numbers_are_values() {
    let sandbox = Sandbox::built(&case("large-and-zero-numbers"), "");
    let given = json!({
        "replicas": 2000000, "hostNetwork": false, "priorityClassName": "", "podSecurityContext": {"runAsUser": 0, "fsGroup": 2000910000},
        "podLabels": {"build": 3000000}, "nodeSelector": {"gpu": true}, "podDisruptionBudget": {"enabled": true, "minAvailable": 0},
    });
    let rendered = sandbox.render_with(json!({"standby": given}));
    let (spec, pod) =
        (&rendered["Deployment/demo-standby"]["spec"], rendered.pod("Deployment/demo-standby"));
    assert_eq!(
        [&spec["replicas"], &spec["template"]["metadata"]["labels"]["build"]],
        [&json!(2000000), &json!("3000000")]
    );
    assert_eq!(
        [&pod["hostNetwork"], &pod["priorityClassName"], &pod["nodeSelector"]["gpu"]],
        [&json!(false), &json!(""), &json!("true")]
    );
    assert_eq!(pod["securityContext"], json!({"runAsUser": 0, "fsGroup": 2000910000}));
    assert_eq!(
        rendered["PodDisruptionBudget/demo-standby"]["spec"],
        json!({"selector": spec["selector"], "minAvailable": 0})
    );
    assert!(
        !crate::support::Helm::V3
            .run(&sandbox, "template dist/demo -f given.json")
            .ok()
            .stdout
            .contains("e+0")
    );
    assert_eq!(sandbox.render_with(json!({"standby": {"replicas": null}}))["Deployment/demo-standby"]["spec"].get("replicas"), None);
}

/// JSON with every character outside ASCII escaped, which YAML readers need for some.
fn ascii_json(value: &Value) -> String {
    let escape = |c: char| if c < '\x7f' { c.to_string() } else { format!("\\U{:08x}", c as u32) };
    value.to_string().chars().map(escape).collect()
}

/// Helm 4 itself reads U+0085 in any values as a space, and refuses the other control characters above ASCII.
fn texts(count: usize) -> Vec<String> {
    samples(count, text())
        .into_iter()
        .map(|text| text.replace(|c| matches!(c, '\x7f'..='\u{9f}' | '\u{fffe}' | '\u{ffff}'), ""))
        .collect()
}

fn any_string_stays_one_string() {
    let texts = texts(60);
    let sandbox = Sandbox::built(
        &(0..texts.len()).map(|at| deployment(&format!("w{at}"), "a")).collect::<String>(),
        "",
    );
    let given = |text: &String| json!({"extraArgs": [text], "env": {"V": text}, "podAnnotations": {"a": text}, "priorityClassName": text, "extraVolumes": [{"name": text}]});
    let values: Value =
        texts.iter().enumerate().map(|(at, text)| (format!("w{at}"), given(text))).collect();
    sandbox.write("given.yaml", format!("# YAML\n{}", ascii_json(&values)));
    for helm in crate::support::Helm::BOTH {
        let rendered = helm.render(&sandbox, "dist/demo", "-f given.yaml");
        for (at, text) in texts.iter().enumerate() {
            let text = text
                .replace("{{ .Release.Namespace }}", "elsewhere")
                .replace("{{ .Release.Name }}", "test");
            let pod = &rendered[&format!("Deployment/w{at}")]["spec"]["template"];
            let pointers = [
                "/spec/containers/0/args/0",
                "/spec/containers/0/env/0/value",
                "/metadata/annotations/a",
                "/spec/priorityClassName",
                "/spec/volumes/0/name",
            ];
            pointers.iter().for_each(|pointer| {
                assert_eq!(pod.pointer(pointer), Some(&json!(text)), "{helm:?} {pointer}")
            });
        }
    }
}

fn any_default_survives_values_yaml() {
    let texts = samples(80, text());
    let pod = |text: &String| json!({"metadata": {"annotations": {"a": text}}, "spec": {"containers": [{"name": "c", "args": [text], "env": [{"name": "V", "value": text}]}]}});
    let job = |(at, text)| json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": format!("j{at}")}, "spec": {"template": pod(text)}});
    let sandbox = Sandbox::built(
        &json!({"kind": "List", "items": texts.iter().enumerate().map(job).collect::<Vec<_>>()})
            .to_string(),
        "",
    );
    let rendered = sandbox.render_with(json!({}));
    for (at, text) in texts.iter().enumerate() {
        let job = rendered.0.iter().find(|(name, _)| name.starts_with(&format!("Job/j{at}-")));
        assert_eq!(job.unwrap().1["spec"]["template"], pod(text));
    }
}

fn each_container_has_its_own_values() {
    let sandbox = Sandbox::built(&case("sidecar-before-manager"), "");
    let default = sandbox.render("");
    let rendered = sandbox.render_with(
        json!({"sorter": {"image": {"tag": "v2"}, "args": ["--new"], "extraArgs": ["--more"]}}),
    );
    assert_eq!(rendered.container("demo-manager")["args"], json!(["--new", "--more"]));
    assert_eq!(rendered.container("demo-manager")["image"], "registry.example.com/demo/sorter:v2");
    ["relay", "journal"]
        .iter()
        .for_each(|name| assert_eq!(rendered.container(name), default.container(name)));
}

fn an_override_drops_the_default_that_it_excludes() {
    let rendered = Sandbox::built_example().render_with(json!({"controllerManager": {
        "strategy": {"type": "Recreate"}, "livenessProbe": {"exec": {"command": ["true"]}}, "readinessProbe": {"httpGet": {"port": 1}},
    }}));
    assert_eq!(
        rendered["Deployment/parcel-controller-manager"]["spec"]["strategy"],
        json!({"type": "Recreate"})
    );
    assert_eq!(
        rendered.container("manager")["livenessProbe"],
        json!({"exec": {"command": ["true"]}, "periodSeconds": 20})
    );
    assert_eq!(
        rendered.container("manager")["readinessProbe"],
        json!({"httpGet": {"path": "/readyz", "port": 1}})
    );

    let profile = "securityContext: {seccompProfile: {type: Localhost, localhostProfile: p.json}}";
    let sandbox = Sandbox::built(
        &workload(
            "Deployment",
            "a",
            &format!("{{name: app, image: 'a:1@sha256:{}', {profile}}}", "1".repeat(64)),
        ),
        "",
    );
    let rendered = sandbox.render_with(json!({"a": {"image": {"tag": "2"}, "securityContext": {"seccompProfile": {"type": "RuntimeDefault"}}}}));
    assert_eq!(rendered.container("app")["image"], "a:2");
    assert_eq!(
        rendered.container("app")["securityContext"],
        json!({"seccompProfile": {"type": "RuntimeDefault"}})
    );
}

fn added_labels_never_break_a_selector() {
    let selector = "selector: {matchExpressions: [{key: canary, operator: DoesNotExist}], ";
    let sandbox = Sandbox::built(
        &deployment("a", "a")
            .replace("selector: {", selector)
            .replace("namespace:", "labels: {app: a}, namespace:"),
        "",
    );
    let labels = json!({"app": "other", "canary": "yes", "team": "pod", "app.kubernetes.io/managed-by": "me"});
    let rendered = sandbox.render_with(json!({"global": {"commonLabels": {"app": "other", "team": "all"}}, "a": {"labels": labels, "podLabels": labels}}));
    let object = &rendered["Deployment/a"];
    assert_eq!(
        object["spec"]["template"]["metadata"]["labels"],
        json!({"app": "a", "team": "pod", "app.kubernetes.io/managed-by": "me"})
    );
    assert_eq!(
        ["app", "team", "app.kubernetes.io/managed-by"]
            .map(|key| &object["metadata"]["labels"][key]),
        ["a", "pod", "Helm"]
    );
    let text = crate::support::Helm::V4.run(&sandbox, "template dist/demo -f given.json").stdout;
    assert_eq!(["other", "team:", "managed-by:"].map(|word| text.matches(word).count()), [0, 2, 2]);
}

fn each_kind_gets_the_values_that_it_has() {
    let pod = "template: {spec: {containers: [{name: c}], initContainers: [{name: init}]}}";
    let manifests = [
        workload("StatefulSet", "set", "{name: c}"),
        workload("DaemonSet", "daemon", "{name: c}"),
        object("batch/v1", "Job", "job", &format!("spec: {{{pod}}}")),
        object(
            "batch/v1",
            "CronJob",
            "cron",
            &format!("spec: {{schedule: '@daily', jobTemplate: {{spec: {{{pod}}}}}}}"),
        ),
    ];
    let sandbox = Sandbox::built(&manifests.concat(), "");
    sandbox.assert_renders_back();
    let keys = documented_keys(&sandbox);
    let having = |name: &str| {
        ["set", "daemon", "job", "cron"]
            .into_iter()
            .filter(|workload| keys.contains(&format!("{workload}.{name}")))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [having("replicas"), having("podDisruptionBudget.enabled"), having("schedule")],
        [["set"], ["set"], ["cron"]]
    );
    assert_eq!(
        [having("updateStrategy"), having("suspend"), having("containers.init.env")],
        [["set", "daemon"], ["job", "cron"], ["job", "cron"]]
    );
    assert_eq!([having("strategy"), having("containers.init.livenessProbe")], [[""; 0]; 2]);

    let rendered = sandbox.render_with(json!({"cron": {"schedule": "* * * * *", "suspend": true, "podLabels": {"k": "v"}, "tolerations": [{"key": "k"}]}}));
    let spec = &rendered["CronJob/cron"]["spec"];
    assert_eq!([&spec["schedule"], &spec["suspend"]], [&json!("* * * * *"), &json!(true)]);
    assert_eq!(spec["jobTemplate"]["spec"]["template"]["metadata"]["labels"], json!({"k": "v"}));
    assert_eq!(rendered.pod("CronJob/cron")["tolerations"], json!([{"key": "k"}]));
}

fn a_budget_of_the_manifests_is_adopted() {
    let budget = object(
        "policy/v1",
        "PodDisruptionBudget",
        "own",
        "spec: {minAvailable: 1, selector: {matchLabels: {app: a}}}",
    );
    let scaler = object(
        "autoscaling/v2",
        "HorizontalPodAutoscaler",
        "h",
        "spec: {scaleTargetRef: {kind: Deployment, name: a}}",
    );
    let sandbox =
        Sandbox::built(&[deployment("a", "a"), budget, scaler, config_map("c", "{}")].concat(), "");
    sandbox.assert_renders_back();
    let rendered =
        sandbox.render_with(json!({"a": {"podDisruptionBudget": {"maxUnavailable": "10%"}}}));
    assert_eq!(
        rendered["PodDisruptionBudget/own"]["spec"],
        json!({"maxUnavailable": "10%", "selector": {"matchLabels": {"app": "a"}}})
    );
    assert_eq!(sandbox.render("--set a.enabled=false").names(), ["ConfigMap/c"]);
}

fn defaults_follow_the_namespace_without_running_code() {
    let sandbox = Sandbox::built(
        &workload(
            "Deployment",
            "a",
            "{name: app, args: [--watch-namespace=demo-system, '{{ fail `ran` }}']}",
        ),
        "",
    );
    let rendered = sandbox.render_with(json!({"a": {"extraArgs": ["{{ .Release.Namespace }}"]}}));
    assert_eq!(
        rendered.container("app")["args"],
        json!(["--watch-namespace=elsewhere", "{{ fail `ran` }}", "elsewhere"])
    );

    sandbox.replace("in.yaml", "fail `ran`", ".Release.Namespace");
    sandbox.run("build").quiet();
    assert_eq!(
        sandbox.render("").container("app")["args"],
        json!(["--watch-namespace=elsewhere", "{{ .Release.Namespace }}"])
    );
}

fn odd_fields_stay_as_written() {
    let container = "{name: app, image: '$(IMAGE)', imagePullPolicy: '$(POLICY)', args: [1], env: none, resources: {future: 9007199254740993}, \
                     livenessProbe: {}, securityContext: {future: true}}";
    let odd = workload("Deployment", "a", container).replace(
        "spec: {selector",
        "spec: {replicas: '$(N)', strategy: {type: Recreate, rollingUpdate: {}}, selector",
    );
    let bare = object("apps/v1", "Deployment", "bare", "spec: {}")
        + &object(
            "batch/v1",
            "Job",
            "j",
            "spec: {template: {metadata: {creationTimestamp: null}, spec: {containers: [{name: c}]}}}",
        );
    Sandbox::built(&(odd + &bare + &object("v1", "Service", "s", "")), "").assert_renders_back();
}

fn helper_images_are_values() {
    let container = "{name: app, image: 'app:1', args: [--proxy-image=example.com/proxy:v1, --init-image, busybox, --class=k8s.io/thing, '--peer=db:5432'], env: [\
        {name: RELATED_IMAGE_DB, value: 'team/db:15'}, {name: FETCHER_IMAGE, value: 'fetcher:1'}, {name: FETCHER_IMAGE_PULL_POLICY, value: Never}, \
        {name: EXPORTER, value: 'example.com/exporter:v2'}, {name: PULL_IMAGE, value: always}, {name: LOGO_IMAGE, value: static/a.png}]}";
    let others = config_map("c", "{CSI_IMAGE: 'example.com/csi:v3'}")
        + &object(
            "example.com/v1",
            "Thing",
            "demo-thing",
            "spec: {image: 'example.com/thing:v4', machine: {image: ubuntu}, volumes: [{name: d, image: {reference: data}}]}",
        );
    let sandbox = Sandbox::built(&(workload("Deployment", "a", container) + &others), "");
    sandbox.assert_renders_back();
    let rendered = sandbox.render_with(json!({"global": {"imageRegistry": "m.example"}, "images": {"fetcher": {"tag": "2", "pullPolicy": "Always"}, "thing": {"tag": "v5"}}}));
    let app = rendered.container("app");
    assert_eq!(
        app["args"],
        json!([
            "--proxy-image=m.example/proxy:v1",
            "--init-image",
            "m.example/busybox",
            "--class=k8s.io/thing",
            "--peer=db:5432"
        ])
    );
    let values: Vec<_> =
        app["env"].as_array().unwrap().iter().map(|variable| &variable["value"]).collect();
    assert_eq!(
        values,
        [
            "m.example/team/db:15",
            "m.example/fetcher:2",
            "Always",
            "m.example/exporter:v2",
            "always",
            "static/a.png"
        ]
    );
    assert_eq!(
        [
            &rendered["ConfigMap/c"]["data"]["CSI_IMAGE"],
            &rendered["Thing/demo-thing"]["spec"]["image"]
        ],
        ["m.example/csi:v3", "m.example/thing:v5"]
    );
    let thing = &rendered["Thing/demo-thing"]["spec"];
    assert_eq!(
        [&thing["machine"]["image"], &thing["volumes"][0]["image"]["reference"]],
        ["ubuntu", "m.example/data"]
    );
}

fn a_helper_that_repeats_the_image_follows_it() {
    let sandbox = Sandbox::with(
        &workload(
            "Deployment",
            "a",
            "{name: app, image: 'app:1', env: [{name: OPERATOR_IMAGE_NAME, value: 'app:1'}]}",
        ),
        "",
    );
    sandbox.replace("in.yaml", "env:", "envFrom: [{configMapRef: {name: c}}], env:");
    sandbox.append("in.yaml", &config_map("c", "{OWN_IMAGE: 'app:1'}"));
    sandbox.run("build --image team/app:2").quiet();
    assert_eq!(
        sandbox.render("--set a.image.tag=3").container("app")["env"][0]["value"],
        "team/app:3"
    );
}

fn openshift_drops_the_fixed_ids() {
    let rendered =
        Sandbox::built(&case("large-and-zero-numbers"), "").render("--set openshift.enabled=true");
    assert_eq!(rendered.pod("Deployment/demo-standby")["securityContext"], json!({}));
    assert_eq!(
        rendered.container("manager")["securityContext"],
        json!({"allowPrivilegeEscalation": false})
    );
}
