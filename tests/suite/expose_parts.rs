//! `expose` of less than a field, or of more: `text`, fields of a file, and `append`.

use serde_json::{Value, json};

use crate::expose::{example_with, faithful_example};
use crate::support::{Helm, Sandbox, config_map, object, workload};

tests! {
    [Helm]: one_port_keeps_its_type_everywhere, text_is_any_part_of_a_string, a_field_of_a_file_changes_and_nothing_else, any_value_is_quoted_rightly_in_a_file, appended_values_join_what_is_there, what_is_appended_to_a_secret_is_encoded, a_number_stays_one_whatever_the_rule_says;
    []: a_bad_rule_is_an_error_at_its_line;
}

fn rule(key: &str, target: &str, rest: &str) -> String {
    format!(
        "[[chart.expose]]\nvalue = '{key}'\ntarget = '{target}'\n{}\n",
        rest.replace('~', "spec.template.spec.containers.0")
    )
}

fn one_port_keeps_its_type_everywhere() {
    let container = |port: u16| {
        json!({
            "name": "app", "image": "app:1", "args": [format!("--bind=:{port}"), "--other=:18081", "--peer=10.8081.0.1", format!("--url=http://web.demo-system.svc:{port}/{port}")],
            "env": [{"name": "PORT", "value": port.to_string()}], "ports": [{"containerPort": port}], "livenessProbe": {"httpGet": {"port": port}},
        })
    };
    let service = object(
        "v1",
        "Service",
        "web",
        "spec: {selector: {app: a}, ports: [{port: 80, targetPort: 8081}]}",
    );
    let sandbox = Sandbox::built(
        &(workload("Deployment", "web", &container(8081).to_string()) + &service),
        &rule("port", "Deployment/*", "text = '8081'"),
    );
    sandbox.assert_renders_back();
    Helm::V4.drive(&sandbox, "verify").quiet();
    assert_eq!(sandbox.yaml("dist/demo/values.yaml")["port"], 8081);

    let rendered =
        sandbox.render_with(json!({"port": 9000, "web": {"livenessProbe": {"periodSeconds": 3}}}));
    let mut expected: Value =
        container(9000).to_string().replace("demo-system", "elsewhere").parse().unwrap();
    expected["livenessProbe"]["periodSeconds"] = json!(3);
    assert_eq!(*rendered.container("app"), expected);
    assert_eq!(rendered["Service/web"]["spec"]["ports"][0]["targetPort"], 9000);
}

fn text_is_any_part_of_a_string() {
    let manifests = config_map(
        "paths",
        "{a: /var/lib/kubelet, b: 'x=/var/lib/kubelet/plugins:/var/lib/kubelet', kept: /var/lib/kubelet}",
    );
    let sandbox = Sandbox::built(
        &manifests,
        &["a", "b"]
            .map(|key| {
                rule(
                    "dir",
                    "ConfigMap/*",
                    &format!("path = 'data.{key}'\ntext = '/var/lib/kubelet'"),
                )
            })
            .concat(),
    );
    sandbox.assert_renders_back();
    let dir = "/a \"b\": {{ c }}";
    assert_eq!(
        sandbox.render_with(json!({"dir": dir}))["ConfigMap/paths"]["data"],
        json!({"a": dir, "b": format!("x={dir}/plugins:{dir}"), "kept": "/var/lib/kubelet"})
    );
}

const YAML: &str = "# head\nclient:\n  qps: 50   # per second\n  mode: 'fast'\nleader:\n  namespace: demo-system\n  ids:\n  - a\nnamespace: demo-system\n";
const JSON: &str = "{\n\t\"log\": {\"level\":\"info\"}, \"retries\": 3\n}";

fn with_files() -> Sandbox {
    let fields = [
        ("qps", "yaml].client.qps'"),
        ("mode", "yaml].client.mode'"),
        ("leader", "yaml].leader'"),
        ("burst", "yaml].client.burst'\ntype = 'integer'"),
        ("zone", "yaml].client.zone'\ntype = 'string'"),
        ("level", "json].log.level'"),
    ];
    let rules =
        fields.map(|(key, path)| rule(key, "ConfigMap/*", &format!("path = 'data.[c.{path}")));
    Sandbox::built(
        &config_map("files", &json!({"c.yaml": YAML, "c.json": JSON}).to_string()),
        &format!("mentions.follow = ['namespace: *']\n{}", rules.concat()),
    )
}

fn a_field_of_a_file_changes_and_nothing_else() {
    let sandbox = with_files();
    sandbox.assert_renders_back();
    Helm::V4.drive(&sandbox, "verify").quiet();
    assert_eq!(
        sandbox.yaml("dist/demo/values.yaml")["leader"],
        json!({"namespace": "{{ .Release.Namespace }}", "ids": ["a"]})
    );

    let values =
        json!({"qps": 2000000, "leader": {"ids": []}, "burst": 0, "zone": "eu", "level": "debug"});
    let yaml = "# head\nclient:\n  \"burst\": 0\n  \"zone\": \"eu\"\n  qps: 2000000   # per second\n  mode: 'fast'\nleader: {\"ids\":[],\"namespace\":\"elsewhere\"}\nnamespace: elsewhere\n";
    assert_eq!(
        sandbox.render_with(values)["ConfigMap/files"]["data"],
        json!({"c.yaml": yaml, "c.json": JSON.replace("info", "debug")})
    );
}

fn any_value_is_quoted_rightly_in_a_file() {
    let sandbox = with_files();
    for text in
        ["", "yes", "007", "a: b # c", "two\nlines\n", "\"'\\ <é> \t {{ .x }}", "<no value>"]
    {
        let data =
            sandbox.render_with(json!({"mode": text, "level": text}))["ConfigMap/files"]["data"]
                .clone();
        sandbox.write("file.yaml", data["c.yaml"].as_str().unwrap());
        assert_eq!(sandbox.yaml("file.yaml")["client"], json!({"qps": 50, "mode": text}));
        assert_eq!(
            data["c.json"].as_str().unwrap().parse::<Value>().unwrap(),
            json!({"log": {"level": text}, "retries": 3})
        );
    }
}

fn appended_values_join_what_is_there() {
    let paths = [
        ("labels", "Service/*", "metadata.labels"),
        ("notes", "Deployment/*", "spec.template.metadata.annotations"),
        ("flags", "Deployment/*", "~.args"),
        ("variables", "Deployment/*", "~.env"),
        ("sources", "Deployment/*", "~.envFrom"),
        ("limits", "Deployment/*", "~.resources.limits"),
        ("nodes", "Deployment/*", "spec.template.spec.nodeSelector"),
        ("tiers", "Deployment/*", "spec.selector.matchLabels"),
        ("rules", "ClusterRole/*", "rules"),
    ];
    let sandbox = faithful_example(
        &paths
            .map(|(key, target, path)| {
                rule(key, target, &format!("path = '{path}'\nappend = true"))
            })
            .concat(),
    );
    Helm::V4.drive(&sandbox, "verify").quiet();
    assert_eq!(
        json!([
            sandbox.yaml("dist/demo/values.yaml")["labels"],
            sandbox.yaml("dist/demo/values.yaml")["flags"]
        ]),
        json!([{}, []])
    );

    let standard = json!({"args": ["--own"], "extraArgs": ["--extra"], "env": {"NEW": "changed"}, "nodeSelector": {"os": "linux"}, "podAnnotations": {"b": "c"}});
    let rendered = sandbox.render_with(json!({
        "labels": {"size": 3, "app.kubernetes.io/component": "other"}, "notes": {"a": true}, "flags": ["--appended"], "variables": [{"name": "NEW", "value": "x"}],
        "sources": [{"secretRef": {"name": "s"}}], "limits": {"cpu": 1, "memory": "1Mi"}, "nodes": {"zone": 1}, "tiers": {"tier": "gold"}, "rules": [{"verbs": ["get"]}], "controllerManager": standard,
    }));
    assert_eq!(rendered.unsound(), [""; 0]);
    let (manager, pod) = (
        rendered.container("manager"),
        &rendered["Deployment/parcel-controller-manager"]["spec"]["template"],
    );
    let labels = &rendered["Service/parcel-metrics"]["metadata"]["labels"];
    assert_eq!(
        [
            &labels["size"],
            &labels["app.kubernetes.io/component"],
            &pod["metadata"]["labels"]["tier"]
        ],
        ["3", "metrics", "gold"]
    );
    assert_eq!(
        pod["metadata"]["annotations"],
        json!({"a": "true", "b": "c", "kubectl.kubernetes.io/default-container": "manager"})
    );
    assert_eq!(
        json!([manager["args"], manager["env"][3], manager["envFrom"]]),
        json!([["--own", "--appended", "--extra"], {"name": "NEW", "value": "changed"}, [{"secretRef": {"name": "s"}}]])
    );
    assert_eq!(
        json!([manager["resources"]["limits"], pod["spec"]["nodeSelector"]]),
        json!([{"cpu": 1, "memory": "128Mi"}, {"os": "linux", "zone": "1"}])
    );
    assert_eq!(
        rendered["ClusterRole/parcel-manager"]["rules"].as_array().unwrap().last().unwrap(),
        &json!({"verbs": ["get"]})
    );
}

fn what_is_appended_to_a_secret_is_encoded() {
    let sandbox = Sandbox::built(
        &object("v1", "Secret", "key", "data: {own: eA==}"),
        &format!(
            "public-secrets = ['Secret/key']\n{}",
            rule("more", "Secret/*", "path = 'data'\nappend = true")
        ),
    );
    Helm::V4.drive(&sandbox, "verify").quiet();
    assert_eq!(
        sandbox.render_with(json!({"more": {"a": "hello", "b": 1}}))["Secret/key"]["data"],
        json!({"own": "eA==", "a": "aGVsbG8=", "b": "MQ=="})
    );
}

fn a_number_stays_one_whatever_the_rule_says() {
    let web = workload(
        "Deployment",
        "web",
        "{name: app, image: 'app:1', args: ['--bind=:80'], ports: [{containerPort: 80}]}",
    );
    let manifests = web + &config_map("files", "{c: \"on: ':80'\\nother: 80\"}");
    for more in ["required = true", "default = '90'", ""] {
        let rules = rule("port", "Deployment/*", &format!("text = '80'\n{more}"))
            + &rule("port", "ConfigMap/*", "path = 'data.c.on'\ntext = '80'");
        let sandbox = Sandbox::built(&manifests, &rules);
        Helm::V4.drive(&sandbox, "verify").quiet();
        let rendered = sandbox.render("--set port=7");
        assert_eq!(
            json!([rendered.container("app")["ports"], rendered["ConfigMap/files"]["data"]["c"]]),
            json!([[{"containerPort": 7}], "on: ':7'\nother: 80"])
        );
        match more {
            "required = true" => drop(sandbox.refusal_of(json!({"port": null}))),
            _ => assert_eq!(sandbox.render("--set port=null"), sandbox.render("")),
        }
    }
}

fn a_bad_rule_is_an_error_at_its_line() {
    for (rest, message) in [
        ("text = '808'", "`808` does not occur"),
        ("text = 'system'", "would be a part of `parcel-system`"),
        ("text = 'v0.1.0'", "is a part of the image"),
        ("", "has no `path`"),
        ("path = 'spec.replicas'\nappend = true", "which is a number"),
        ("path = 'spec.other'\nappend = true", "say `type = \"array\"`"),
        ("path = '~.args'\nappend = true\nflag = '--a'", "`append` does not go with `flag`"),
        ("path = 'spec.replicas'\notherwise = 'a'", "only for the name"),
    ] {
        example_with(&rule("x", "Deployment/*", rest))
            .run("build")
            .exits(2, &[message, "release.toml:"]);
    }
    let manifests = config_map("files", &json!({"c": "a: &a {qps: 1}\nb: *a\nd: x\n"}).to_string());
    let prose = Sandbox::with(
        &config_map("files", "{c: two words}"),
        &rule("x", "ConfigMap/*", "path = 'data.c.a'"),
    );
    prose.run("build").exits(2, &["holds no YAML or JSON"]);
    for (path, message) in [
        ("a.qsp", "the nearest: qps"),
        ("b.qps", "cannot be changed alone"),
        ("d'\ntext = 'x", "only a number"),
    ] {
        Sandbox::with(&manifests, &rule("x", "ConfigMap/*", &format!("path = 'data.c.{path}'")))
            .run("build")
            .exits(2, &[message]);
    }
}
