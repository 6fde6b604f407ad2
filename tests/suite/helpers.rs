//! The helpers of a chart: the public ones, and the rest by topic.

use serde_json::json;

use crate::support::{Sandbox, assert_contains, config_map, deployment, workload};

tests! {
    []: a_chart_gets_only_the_helpers_that_it_calls, a_helper_that_is_gone_names_its_successor;
    [Helm]: every_public_helper_works_as_documented, an_old_copy_decides_only_the_public_helpers,
        a_switch_is_known_when_the_chart_is_built;
}

const PUBLIC: [&str; 8] =
    ["name", "instance", "labels", "podLabels", "annotations", "image", "mirror", "pullSecrets"];

fn defined(text: &str) -> Vec<&str> {
    text.split("define \"demo.").skip(1).map(|rest| rest.split('"').next().unwrap()).collect()
}

fn a_chart_gets_only_the_helpers_that_it_calls() {
    for manifests in [config_map("c", "{a: b}"), deployment("a", "a:1")] {
        let files = Sandbox::built(&manifests, "").files("dist/demo/templates");
        let all = files.values().cloned().collect::<String>();
        for (path, text) in files.iter().filter(|(path, _)| path.ends_with(".tpl")) {
            for name in defined(text) {
                assert_eq!(PUBLIC.contains(&name), path.ends_with("_helpers.tpl"), "{name}");
                // A step of `onCluster` goes by its bare name.
                let calls = [format!("\"demo.{name}\""), format!("\"{name}\" ")];
                assert!(all.matches(&calls[0]).count() > 1 || all.contains(&calls[1]), "{name}");
            }
        }
        assert_eq!(all.contains("withFlags"), manifests.contains("Deployment"));
    }
}

fn a_helper_that_is_gone_names_its_successor() {
    let sandbox = Sandbox::with(&deployment("a", "a:1"), "overlay = 'own'");
    sandbox.write("own/templates/c.yaml", "{{ include \"demo.withOptions\" $ }}");
    sandbox.run("build").exits(2, &["demo.withOptions", "read `.Values`", "release.toml:"]);
    assert!(!sandbox.path("dist/demo").exists());
    sandbox.write("own/templates/_own.tpl", "{{ define \"demo.withOptions\" }}{{ end }}");
    sandbox.run("build").ok();
    sandbox.write("own/templates/c.yaml", "{{ .Effective.a.replicas }}");
    sandbox.run("build").exits(2, &[".Effective", "read `.Values`"]);
}

fn every_public_helper_works_as_documented() {
    let arguments = [
        r#"(dict "root" $ "suffix" "db")"#,
        "$",
        r#"(dict "root" $ "own" (list "helm.sh/chart" "app.kubernetes.io/version"))"#,
        r#"(dict "root" $ "selector" (dict "app" "a"))"#,
        r#"(dict "root" $ "extra" (dict "a" 1))"#,
        r#"(dict "root" $ "image" (dict "repository" "b" "tag" 2))"#,
        r#"(dict "root" $ "reference" "c.example/c:3")"#,
        r#"(dict "root" $)"#,
    ];
    let mut template = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n".to_owned();
    for (name, argument) in PUBLIC.iter().zip(arguments) {
        template += &format!("  {name}: {{{{ include \"demo.{name}\" {argument} | quote }}}}\n");
    }
    let sandbox = Sandbox::with(&deployment("a", "a:1"), "overlay = 'own'");
    sandbox.write("own/templates/c.yaml", template);
    sandbox.run("build").ok();
    assert_eq!(defined(&sandbox.read("dist/demo/templates/_helpers.tpl")), PUBLIC);
    let global = json!({"imageRegistry": "m.example", "imagePullSecrets": ["s"], "commonLabels": {"team": "t"}});
    assert_eq!(
        sandbox.render_with(json!({"global": global}))["ConfigMap/c"]["data"],
        json!({
            "name": "test-demo-db", "instance": "test", "podLabels": "app: a\nteam: t", "annotations": "a: \"1\"",
            "labels": "app.kubernetes.io/managed-by: Helm\napp.kubernetes.io/instance: test\nteam: t",
            "image": "m.example/b:2", "mirror": "m.example/c:3", "pullSecrets": "- name: s",
        })
    );
}

fn an_old_copy_decides_only_the_public_helpers() {
    let settings = "overlay = 'own'\nreplace = ['templates/_helpers.tpl']";
    let sandbox = Sandbox::with(&deployment("a", "a:1"), settings);
    let copy = r#"{{ define "demo.labels" }}copied: "yes"{{ end }}
        {{ define "demo.restoreGroups" }}{{ fail "stale" }}{{ end }}"#;
    sandbox.write("own/templates/_helpers.tpl", copy);
    sandbox.run("build").ok();
    let rendered = sandbox.render_with(json!({}));
    assert_eq!(rendered["Deployment/a"]["metadata"]["labels"], json!({"copied": "yes"}));
    assert_eq!(rendered.container("app")["image"], "a:1");
}

fn a_switch_is_known_when_the_chart_is_built() {
    let container = "{name: app, image: 'a:1', args: [--debug, serve, --level, high]}";
    let sandbox = Sandbox::built(&workload("Deployment", "a", container), "");
    let rendered = sandbox.render_with(json!({"a": {"flags": {"debug": null, "level": null}}}));
    assert_eq!(rendered.container("app")["args"], json!(["serve"]));
    let template = sandbox.read("dist/demo/templates/workloads/deployment-a.yaml");
    assert_contains(&template, &[r#""switches" (list "debug")"#]);
}
