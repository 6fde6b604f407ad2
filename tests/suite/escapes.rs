//! No name, link or text gets out of its place: into other folders, template code, a table or a CI log.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::bad_input::assert_refused;
use crate::support::{Helm, Run, Sandbox, config_map};

tests! {
    []: no_link_brings_in_what_is_not_the_project_s, no_archive_entry_climbs_out, no_text_is_a_command_to_github,
        an_unseen_character_is_named;
    [Helm]: no_text_becomes_code_or_leaves_its_cell, a_link_in_a_destination_is_not_written_through;
}

/// Would end a Go comment, string or action, a Markdown cell, a YAML line and a line of a log.
const HOSTILE: &str = "x*/}}`\"{{ fail 1 }}|<b>\n::error::ran\n##[error]ran\n../../y";

fn no_link_brings_in_what_is_not_the_project_s() {
    let outside = Sandbox::with(&config_map("private", "{}"), "");
    let linked = |link: &str, target: &str, settings: &str| {
        let sandbox = Sandbox::with(&config_map("a", "{}"), "");
        ["deploy/a.yaml", ".git/config", "chart/a.txt"]
            .iter()
            .for_each(|path| sandbox.write(path, config_map("a", "{}")));
        symlink(outside.path("").join(target), sandbox.path(link)).unwrap();
        symlink("../.git/config", sandbox.path("chart/config")).unwrap();
        sandbox.replace("release.toml", "manifests = [\"in.yaml\"]", settings);
        sandbox
    };
    for (link, target, settings, culprit) in [
        ("deploy/b.yaml", "in.yaml", "manifests = ['deploy']", "deploy/b.yaml"),
        ("deploy/more", "", "manifests = ['deploy/*/*.yaml']", "deploy/more"),
        ("b.yaml", "in.yaml", "manifests = ['b.yaml']", "b.yaml"),
        ("files", "", "manifests = ['in.yaml']\noverlay = 'files'", "files"),
        ("unused", "", "manifests = ['in.yaml']\noverlay = 'chart'", "chart/config"),
    ] {
        assert_refused(
            &linked(link, target, settings),
            "package",
            &[&format!("{culprit} is a link that leads out of the project")],
        );
    }
    // What the user names is their choice, and a link within the repository is fine.
    linked("b.yaml", "in.yaml", "").run("package -f b.yaml").quiet();
    let monorepo = linked("unused", "", "manifests = ['own']");
    monorepo.write("packaging/release.toml", monorepo.read("release.toml"));
    symlink("../deploy", monorepo.path("packaging/own")).unwrap();
    monorepo.run("package --config packaging/release.toml").quiet();
}

fn no_archive_entry_climbs_out() {
    let sandbox = Sandbox::with(&config_map("a", "{}"), "");
    for name in ["demo/../../escaped", "demo//escaped", "demo/..\\escaped", "demo/C:escaped"] {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(0);
        header.set_cksum();
        sandbox.write("chart.tar", header.as_bytes());
        sandbox.tool("gzip", "--force chart.tar");
        sandbox.run("verify chart.tar.gz").exits(2, &["is not within the chart"]);
    }
}

fn a_link_in_a_destination_is_not_written_through() {
    let (sandbox, outside) = (Sandbox::with(&config_map("a", "{}"), ""), Sandbox::new());
    sandbox.write("public/.keep", "");
    symlink(outside.path(""), sandbox.path("public/demo-1.0.0")).unwrap();
    Helm::V4.drive(&sandbox, "release --to ./public").exits(3, &["is a symbolic link"]);
    assert!(outside.files(".").is_empty());
}

fn hostile_project() -> Sandbox {
    let metadata = |name: &str| json!({"name": name, "namespace": "demo-system"});
    let containers = json!([{"name": HOSTILE, "image": HOSTILE, "env": [{"name": HOSTILE, "value": "demo-system"}]}]);
    let names = json!({"kind": HOSTILE, "plural": "a"});
    let objects = [
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "demo-system", "annotations": {HOSTILE: HOSTILE}}}),
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata(HOSTILE), "spec": {"template": {"spec": {"containers": containers}}}}),
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata("a"), "data": {"k": HOSTILE, "namespace": format!("{HOSTILE} demo-system")}}),
        json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": HOSTILE}, "spec": {"group": "a.b", "names": names}}),
        json!({"apiVersion": format!("{}.c/v1", HOSTILE.replace('/', "")), "kind": "Foreign", "metadata": metadata("b")}),
    ];
    let text = json!(HOSTILE);
    let settings = format!(
        "description = {text}\nkeywords = [{text}]\ncrds = 'subchart'\n[[chart.expose]]\nvalue = 'k'\ntarget = 'ConfigMap/a'\npath = 'data.k'\ndescription = {text}"
    );
    Sandbox::with(&objects.map(|object| format!("---\n{object}\n")).concat(), &settings)
}

fn no_text_becomes_code_or_leaves_its_cell() {
    let sandbox = hostile_project();
    sandbox.run("build").ok();
    assert_eq!(
        sandbox
            .files(".")
            .keys()
            .filter(|path| !path.starts_with("dist/demo/") && !path.starts_with("dist/.kustochart/"))
            .collect::<Vec<_>>(),
        ["in.yaml", "release.toml"]
    );
    let rendered = sandbox.render_with(json!({}));
    assert_eq!(
        [&rendered["ConfigMap/a"]["data"]["k"], &rendered.container(HOSTILE)["image"]],
        [HOSTILE; 2]
    );
    assert!(sandbox.notes("").contains("{{ fail 1 }}"));

    let readme = sandbox.read("dist/demo/README.md");
    assert!(
        readme.contains("fail 1")
            && !readme.lines().any(|line| line.starts_with("::") || line.starts_with("##["))
    );
    let cells = |row: &str| row.replace("\\|", "").matches('|').count();
    for table in readme.split("\n\n").filter(|block| block.starts_with('|')) {
        assert!(
            table.lines().all(|row| cells(row) == cells(table.lines().next().unwrap())),
            "{table}"
        );
    }
}

fn no_text_is_a_command_to_github() {
    let sandbox = hostile_project();
    sandbox.write("old.yaml", config_map("a", "{}"));
    sandbox.write(
        "twice.yaml",
        sandbox.read("in.yaml").replace("\"k\":", "\"l\":").replace("\"env\"", "\"envs\""),
    );
    for command in ["explain", "explain --json", "diff old.yaml", "build -f in.yaml -f twice.yaml"]
    {
        let run = Run::of(sandbox.kustochart(command).env("GITHUB_ACTIONS", "true"));
        let log = run.stdout + &run.stderr;
        let lines: Vec<&str> = log.lines().filter(|line| !line.starts_with("::warning ")).collect();
        assert!(lines.iter().any(|line| line.contains("ran")), "{command}: {log}");
        assert!(
            !lines.iter().any(|line| line.trim_start().starts_with("::") || line.contains("##[")),
            "{command}: {log}"
        );
    }
}

fn an_unseen_character_is_named() {
    for (file, old, new, fix) in [
        ("in.yaml", "kind: ", "kind:\u{a0}", "no-break space"),
        ("in.yaml", "apiVersion", "```yaml\napiVersion", "Markdown"),
        ("in.yaml", "  name", "\tname", "not with tabs"),
        ("release.toml", "\"demo\"", "\u{201c}demo\u{201d}", "curly quotes"),
        ("release.toml", "\n", "\r", "not with CR alone"),
    ] {
        let sandbox = Sandbox::with("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n", "");
        sandbox.replace(file, old, new);
        assert_refused(&sandbox, "build", &[fix]);
    }
}
