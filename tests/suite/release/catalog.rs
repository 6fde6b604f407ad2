//! The entries that a release merges into a file-based catalog.

use serde_json::{Value, json};

use super::TO_PUBLIC;
use super::bundle::{to_registry, with_bundle};
use crate::bundle::documents;
use crate::support::{Login, Registry, assert_contains};

tests! {
    [Helm, Registry]: each_release_replaces_the_last_of_its_channel, a_catalog_that_others_made_keeps_its_text,
        a_graph_that_would_break_stops_the_release, a_lost_catalog_still_leads_up_from_the_last_release, a_folder_is_read_as_opm_reads_it;
    []: a_package_that_opm_would_refuse_is_refused;
    [Helm, Git, Registry]: the_catalog_is_committed_with_the_bundle;
}

const FILE: &str = "catalog/demo/catalog.yaml";

fn blob(blobs: &[Value], schema: &str, name: &str) -> Value {
    blobs.iter().find(|blob| blob["schema"] == schema && blob["name"] == name).unwrap().clone()
}

fn each_release_replaces_the_last_of_its_channel() {
    let registry = Registry::start(Login::None);
    let table = "channels = ['stable']\nprerelease-channels = ['candidate']\ndependencies = [{package = 'a', version = '>=1.0.0'}]";
    let sandbox = with_bundle(table, &to_registry(&registry.host, "demo-bundle"));
    let read = |schema: &str, name: &str| blob(&documents(&sandbox.read(FILE)), schema, name);
    sandbox.release("--version 1.0.0-rc.1").ok();
    assert_eq!(read("olm.package", "demo")["defaultChannel"], "candidate");
    for version in ["1.0.0", "1.1.0", "1.0.1", "1.2.0-rc.1"] {
        sandbox.release(&format!("--version {version}")).ok();
    }
    assert_eq!(read("olm.package", "demo")["defaultChannel"], "stable");
    assert_eq!(
        read("olm.channel", "stable")["entries"],
        json!([
            {"name": "demo.v1.0.0"},
            {"name": "demo.v1.1.0", "replaces": "demo.v1.0.0", "skips": ["demo.v1.0.1"]},
            {"name": "demo.v1.0.1", "replaces": "demo.v1.0.0"},
        ])
    );
    assert_eq!(
        read("olm.channel", "candidate")["entries"][1],
        json!({"name": "demo.v1.2.0-rc.1", "replaces": "demo.v1.0.0-rc.1"})
    );

    let entry = read("olm.bundle", "demo.v1.1.0");
    let properties = entry["properties"].as_array().unwrap();
    assert_eq!(
        properties[..3],
        [
            json!({"type": "olm.package", "value": {"packageName": "demo", "version": "1.1.0"}}),
            json!({"type": "olm.gvk", "value": {"group": "example.com", "kind": "Thing", "version": "v1"}}),
            json!({"type": "olm.package.required", "value": {"packageName": "a", "versionRange": ">=1.0.0"}}),
        ]
    );
    assert_eq!(
        [&properties[3]["type"], &properties[3]["value"]["displayName"]],
        ["olm.csv.metadata", "Demo"]
    );
    let images: Vec<&Value> =
        entry["relatedImages"].as_array().unwrap().iter().map(|own| &own["image"]).collect();
    assert_eq!(
        images,
        [&json!("example.com/db:1"), &entry["image"], &json!("example.com/demo:1.0.0")]
    );
    let before = sandbox.read(FILE);
    assert_eq!(
        (sandbox.released("--version 1.1.0"), sandbox.read(FILE)),
        ("unchanged 1.1.0".to_owned(), before)
    );
}

fn old_bundle(version: &str) -> Value {
    let package =
        json!({"type": "olm.package", "value": {"packageName": "demo", "version": version}});
    json!({"schema": "olm.bundle", "package": "demo", "name": format!("demo.v{version}"), "image": "example.com/old", "properties": [package]})
}

const PACKAGE: &str = "# Ours.\nschema: olm.package\nname: demo\ndefaultChannel:   alpha\n";

fn a_catalog_that_others_made_keeps_its_text() {
    let registry = Registry::start(Login::None);
    let sandbox = with_bundle("", &to_registry(&registry.host, "demo-bundle"));
    let entries =
        json!([{"name": "demo.v0.9.0"}, {"name": "demo.v1.0.0", "replaces": "demo.v0.9.0"}]);
    let foreign =
        "schema: olm.channel\npackage: other\nname: alpha\nentries: [{name: demo.v9.0.0}]\n";
    let (start, end) = (
        "---\nentries:\n- name: demo.v0.9.0 # The first.\n",
        "name: alpha\npackage: demo\nschema: olm.channel\n",
    );
    let added = "- name: demo.v1.0.0\n  replaces: demo.v0.9.0\n";
    let package = format!("{PACKAGE}---\n{}\n", old_bundle("0.9.0"));
    sandbox.write("catalog/a/package.yaml", &package);
    sandbox.write("catalog/b/channels.yml", format!("{foreign}{start}{end}").replace('\n', "\r\n"));
    sandbox.write("catalog/README.md", "Not: [a catalog");
    sandbox.release("").ok();
    assert_eq!(
        sandbox.read("catalog/b/channels.yml"),
        format!("{foreign}{start}{added}{end}").replace('\n', "\r\n")
    );
    assert_eq!(
        documents(sandbox.read("catalog/a/package.yaml").strip_prefix(&package).unwrap())[0]["name"],
        "demo.v1.0.0"
    );

    // A list in flow style is printed anew, and JSON stays JSON.
    std::fs::remove_dir_all(sandbox.path("catalog")).unwrap();
    let channel = json!({"schema": "olm.channel", "package": "demo", "name": "alpha", "entries": [entries[0]]});
    sandbox.write(FILE, format!("{package}---\n# Kept.\n{channel} # So is this.\n"));
    sandbox.release("").ok();
    assert_contains(&sandbox.read(FILE), &[&package, "# Kept.\n# So is this.\n"]);
    assert_eq!(blob(&documents(&sandbox.read(FILE)), "olm.channel", "alpha")["entries"], entries);

    sandbox.replace("release.toml", "'catalog'", "'index.json'");
    sandbox.write(
        "index.json",
        format!("{}\n{channel}\n{}", documents(PACKAGE)[0], old_bundle("0.9.0")),
    );
    sandbox.release("").ok();
    let text = sandbox.read("index.json");
    let blobs: Vec<Value> =
        serde_json::Deserializer::from_str(&text).into_iter().map(Result::unwrap).collect();
    assert_eq!((blobs.len(), &blobs[1]["entries"]), (4, &entries));
}

fn a_graph_that_would_break_stops_the_release() {
    let registry = Registry::start(Login::None);
    let sandbox = with_bundle("", &(to_registry(&registry.host, "demo-bundle") + TO_PUBLIC));
    let write = |entries: Value, versions: &[&str]| {
        let channel = json!({"schema": "olm.channel", "package": "demo", "name": "alpha", "entries": entries});
        let bundles: String =
            versions.iter().map(|own| format!("---\n{}\n", old_bundle(own))).collect();
        sandbox.write(FILE, format!("{PACKAGE}---\n{channel}\n{bundles}"));
    };
    let refused = |code: i32, words: &str| {
        sandbox.release("").exits(code, &[words, FILE]);
        assert!(!sandbox.path("public").exists());
    };
    let entry = |version: &str, replaces: &str| json!({"name": format!("demo.v{version}"), "replaces": format!("demo.v{replaces}")});
    let all = ["0.7.0", "0.8.0", "0.9.0"];
    write(json!([entry("1.0.0", "0.9.0")]), &["1.0.0"]);
    refused(1, "another image for demo 1.0.0");
    write(json!([entry("0.9.0", "0.8.0"), entry("0.8.0", "0.9.0")]), &all);
    refused(2, "a cycle");
    write(json!([entry("0.9.0", "0.1.0"), entry("0.8.0", "0.7.0"), entry("0.7.0", "0.8.0")]), &all);
    refused(2, "no way up from demo.v0.8.0, demo.v0.7.0");
    sandbox.write(FILE, "schema: [demo");
    refused(2, "");

    write(json!("demo.v0.9.0"), &all);
    refused(2, "are malformed");
    sandbox.write(FILE, format!("{PACKAGE}---\n{PACKAGE}"));
    refused(2, "the package demo twice");
    sandbox.write(FILE, "schema: olm.template.basic\nentries: [{schema: olm.package, name: demo}]");
    refused(2, "is a template");

    write(json!([entry("0.9.0", "0.8.0"), entry("0.8.0", "0.7.0")]), &all);
    sandbox.append("olm.yaml", "  replaces: demo.v0.8.0\n");
    refused(2, "several heads: demo.v0.9.0, demo.v1.0.0");
    sandbox.replace("olm.yaml", "replaces: demo.v0.8.0", "skips: [demo.v0.9.0]");
    sandbox.replace("olm.yaml", "    capabilities", "    olm.skipRange: <1.0.0\n    capabilities");
    sandbox.release("").ok();
    assert_eq!(
        blob(&documents(&sandbox.read(FILE)), "olm.channel", "alpha")["entries"][2],
        json!({"name": "demo.v1.0.0", "replaces": "demo.v0.8.0", "skips": ["demo.v0.9.0"], "skipRange": "<1.0.0"})
    );
}

fn a_lost_catalog_still_leads_up_from_the_last_release() {
    let registry = Registry::start(Login::None);
    let sandbox = with_bundle("", &(to_registry(&registry.host, "demo-bundle") + TO_PUBLIC));
    sandbox.release("").ok();
    std::fs::remove_dir_all(sandbox.path("catalog")).unwrap();
    sandbox.release("--version 1.1.0").ok();
    let entries = &blob(&documents(&sandbox.read(FILE)), "olm.channel", "alpha")["entries"];
    assert_eq!(*entries, json!([{"name": "demo.v1.1.0", "replaces": "demo.v1.0.0"}]));
}

fn the_catalog_is_committed_with_the_bundle() {
    let registry = Registry::start(Login::None);
    let sandbox = with_bundle("", &(to_registry(&registry.host, "demo-bundle") + TO_PUBLIC));
    sandbox.append_to(".gitignore", "/dist/demo-1*\n");
    sandbox.push_to_new_origin();
    // As after a run that was cut off before its commit.
    sandbox.release("").ok();
    let paths = &sandbox.release("--commit --json").ok().json()["commit"]["paths"];
    assert_eq!(*paths, json!(["dist/demo", "dist/demo-bundle", FILE]));
    assert_eq!(
        (sandbox.origin(&format!("show main:{FILE}")), sandbox.git("status --short")),
        (sandbox.read(FILE), String::new())
    );
    sandbox.run("check").ok();

    // The job of the first commit runs again on a fresh checkout, and then one for a new version does.
    sandbox.git("reset -q --hard HEAD~");
    sandbox.release("--commit").ok();
    assert_eq!(sandbox.origin("rev-list --count main"), "2\n");
    sandbox
        .release("--commit --version 1.1.0")
        .exits(2, &["has changed on the branch main", "newest commit"]);
    assert_eq!(sandbox.indexed(), ["demo-1.0.0"]);
}

fn a_folder_is_read_as_opm_reads_it() {
    let registry = Registry::start(Login::None);
    let sandbox = with_bundle("channels = ['new']", &to_registry(&registry.host, "demo-bundle"));
    let channel = json!({"schema": "olm.channel", "package": "demo", "name": "alpha", "entries": [{"name": "demo.v0.9.0"}]});
    let old = format!("{PACKAGE}---\n{channel}\n---\n{}\n", old_bundle("0.9.0"));
    for path in ["real/index", "catalog/copy/catalog.yaml"] {
        sandbox.write(path, &old);
    }
    sandbox.write("catalog/.indexignore", "copy/\n");
    std::os::unix::fs::symlink("../real", sandbox.path("catalog/demo")).unwrap();
    sandbox.release("").ok();
    let added = documents(sandbox.read("real/index").strip_prefix(&old).unwrap());
    assert_eq!(added[0]["entries"], json!([{"name": "demo.v1.0.0", "replaces": "demo.v0.9.0"}]));
    assert_eq!(sandbox.read("catalog/copy/catalog.yaml"), old);

    sandbox.write("catalog/.indexignore", "copy/\nindex\ncatalog.yaml\n");
    sandbox.write(FILE, &old);
    sandbox.release("").exits(2, &["is in the way"]);
}

fn a_package_that_opm_would_refuse_is_refused() {
    let sandbox =
        with_bundle("package = 'demo.operator'", &to_registry("127.0.0.1:1", "demo-bundle"));
    sandbox.run("bundle").exits(2, &["demo.operator", "release.toml:"]);
}
