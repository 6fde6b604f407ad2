//! Hand-written files over a generated chart, and charts that are hand-written throughout.

use serde_json::json;

use crate::bad_input::assert_refused;
use crate::support::{Helm, Sandbox, assert_contains, config_map, deployment};

tests! {
    []: a_generated_file_is_replaced_only_by_name, a_link_may_not_leave_the_project;
    [Helm]: templates_helpers_and_values_are_laid_over, readme_and_notes_can_be_overridden, a_hand_written_chart_is_versioned_and_packaged;
}

const EXTRA: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ include \"mine.name\" . }}\n  \
                     labels: {{- include \"demo.labels\" (dict \"root\" $) | nindent 4 }}\ndata: {{ toJson .Values.greeting }}\n";

fn templates_helpers_and_values_are_laid_over() {
    let sandbox = Sandbox::with(&deployment("a", "a"), "overlay = 'chart'");
    sandbox.write("chart/templates/greeting.yaml", EXTRA);
    sandbox.write("chart/templates/_mine.tpl", "{{- define \"mine.name\" }}greeting{{ end }}");
    sandbox.write(
        "chart/values.yaml",
        "a:\n  replicas: 5\ngreeting:\n  # -- What to say.\n  text: hello\n",
    );
    sandbox.write("chart/.helmignore", "*.draft\n");
    sandbox.write("chart/notes.draft", "private");
    for _ in 0..2 {
        sandbox.run("build").quiet();
    }
    sandbox.run("check").quiet();
    let rendered = sandbox.render_with(json!({"greeting": {"more": "too"}}));
    assert_eq!(rendered["ConfigMap/greeting"]["data"], json!({"more": "too", "text": "hello"}));
    assert_eq!(rendered["ConfigMap/greeting"]["metadata"]["labels"]["helm.sh/chart"], "demo-1.0.0");
    assert_eq!(rendered["Deployment/a"]["spec"]["replicas"], 5);
    assert_contains(
        &sandbox.read("dist/demo/README.md"),
        &["| `greeting.text` | string | `\"hello\"` | What to say. |"],
    );
    assert!(!sandbox.path("dist/demo/notes.draft").exists());

    sandbox.replace("chart/values.yaml", "replicas", "replica");
    sandbox.run("build").exits(2, &["`a.replica` matches no value", "chart/values.yaml:2"]);
}

fn readme_and_notes_can_be_overridden() {
    let sandbox = Sandbox::with(&config_map("a", "{}"), "overlay = 'chart'");
    sandbox.write(
        "chart/README.md.tera",
        "# <@ chart.name @>\n<% for value in values %><@ value.key @> <% endfor %>",
    );
    sandbox
        .write("chart/templates/NOTES.txt.tera", "<@ chart.version @> in {{ .Release.Namespace }}");
    sandbox.run("build").quiet();
    assert_eq!(
        sandbox.read("dist/demo/README.md"),
        "# demo\nnamespaceOverride global.commonLabels global.commonAnnotations configMaps.a.data extraObjects patches \n"
    );
    assert_eq!(sandbox.notes(""), "1.0.0 in elsewhere\n");
    sandbox.write("chart/README.md.tera", "one\n<@ chart.nmae @>");
    sandbox.run("build").exits(2, &["chart/README.md.tera:2", "nmae"]);
}

fn a_generated_file_is_replaced_only_by_name() {
    let path = "templates/config/configmap-a.yaml";
    let sandbox = Sandbox::with(&config_map("a", "{}"), "overlay = 'chart'");
    assert_refused(&sandbox, "build", &["cannot read chart", "release.toml:5"]);
    sandbox.write(&format!("chart/{path}"), "# mine\n");
    assert_refused(
        &sandbox,
        "build",
        &["would replace a generated file", &format!("replace = [\"{path}\"]")],
    );
    sandbox.configure(&format!("overlay = 'chart'\nreplace = ['{path}', 'templates/gone.yaml']"));
    assert_refused(&sandbox, "build", &["`templates/gone.yaml` is no generated file"]);
    sandbox.configure(&format!("overlay = 'chart'\nreplace = ['{path}']"));
    sandbox.run("build").quiet();
    assert_eq!(sandbox.read(&format!("dist/demo/{path}")), "# mine\n");
}

fn a_link_may_not_leave_the_project() {
    let (sandbox, outside) =
        (Sandbox::with(&config_map("a", "{}"), "overlay = 'chart'"), Sandbox::new());
    outside.write("private", "text");
    sandbox.write("LICENSE", "terms");
    sandbox.write("chart/.keep", "");
    std::os::unix::fs::symlink("../LICENSE", sandbox.path("chart/LICENSE")).unwrap();
    std::os::unix::fs::symlink(outside.path("private"), sandbox.path("chart/private")).unwrap();
    assert_refused(&sandbox, "build", &["chart/private is a link that leads out"]);
    std::fs::remove_file(sandbox.path("chart/private")).unwrap();
    sandbox.run("build").quiet();
    assert_eq!(sandbox.read("dist/demo/LICENSE"), "terms");
}

fn a_hand_written_chart_is_versioned_and_packaged() {
    let sandbox = Sandbox::new();
    sandbox.write("release.toml", "[[chart]]\noverlay = 'mine'\n");
    sandbox.write(
        "mine/Chart.yaml",
        "apiVersion: v2\nname: mine\nversion: 0.1.0\nappVersion: '1.10'\ndescription: By hand\n",
    );
    sandbox.write(
        "mine/templates/a.yaml",
        config_map("a", "{v: '{{ .Chart.Version }} {{ .Chart.AppVersion }}'}"),
    );
    sandbox.write("mine/.helmignore", "# comment\n*.bak\n/top.txt\nci/\ndocs/*.md\n");
    for path in [
        "a.bak",
        "deep/b.bak",
        "top.txt",
        "deep/top.txt",
        "ci/values.yaml",
        "deep/ci",
        "docs/a.md",
        "docs/deep/b.md",
        "templates/.hidden",
    ] {
        sandbox.write(&format!("mine/{path}"), "x");
    }
    sandbox.run("package --version 0.2.0").quiet();
    assert_eq!(
        Helm::V4.render(&sandbox, "dist/mine-0.2.0.tgz", "")["ConfigMap/a"]["data"]["v"],
        "0.2.0 1.10"
    );

    Helm::V4.run(&sandbox, "package mine").ok();
    let entries = |archive: &str| {
        sandbox
            .tool("tar", &format!("-tzf {archive}"))
            .lines()
            .map(str::to_owned)
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(entries("dist/mine-0.2.0.tgz"), entries("mine-0.1.0.tgz"));
    sandbox.run("build").quiet();
    sandbox.run("check").quiet();
    sandbox.run("build --out .").exits(2, &["not generated by kustochart"]);
    let settings = sandbox.read("release.toml");
    for idle in [
        "values.replicas = 2",
        "images = ['a:1']",
        "main = 'Deployment/a'",
        "crds = 'subchart'",
        "release-names = true",
        "mentions.stay = ['a']",
    ] {
        sandbox.write("release.toml", format!("{settings}{idle}"));
        sandbox
            .run("build")
            .exits(2, &["does nothing in a chart that has no manifests", "release.toml:3"]);
    }
    sandbox
        .write("release.toml", format!("[shared]\nrelease-names = true\n{settings}crds = 'auto'"));
    sandbox.run("build").quiet();
}
