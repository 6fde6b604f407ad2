//! Which version a change takes, and what its release notes say.

use super::{TO_PUBLIC, generated};
use crate::support::{Helm, Sandbox, assert_contains, config_map, object};

tests! {
    [Helm]: a_waiver_holds_for_its_version_and_the_break_is_still_told, needing_a_new_api_is_breaking,
        the_version_of_a_tool_is_no_news, the_install_command_has_the_address, the_index_keeps_the_spelling_of_others;
}

fn service(name: &str) -> String {
    object("v1", "Service", name, "spec: {ports: [{port: 80}]}")
}

fn notes(sandbox: &Sandbox, version: &str) -> String {
    sandbox.read(&format!("public/demo-{version}/NOTES.md"))
}

fn a_waiver_holds_for_its_version_and_the_break_is_still_told() {
    let waiver =
        "[[chart.waive]]\nfinding = '*-removed *'\nversion = '1.0.1'\nreason = 'Nobody calls it'\n";
    let sandbox = generated(
        &["a", "b", "c"].map(service).concat(),
        &format!("breaking-in = 'minor'\n{waiver}{TO_PUBLIC}"),
    );
    sandbox.released("");
    sandbox.write("in.yaml", service("a") + &service("b"));
    assert_eq!(sandbox.released("--version 1.0.1"), "released 1.0.1");
    let notes = notes(&sandbox, "1.0.1");
    assert!(
        notes.starts_with("This release has breaking changes since 1.0.0.\n\n### Breaking"),
        "{notes}"
    );
    assert_contains(&notes, &["Service/c", "Nobody calls it"]);

    sandbox.write("in.yaml", service("a"));
    sandbox.release("--version 1.0.2").exits(1, &["1.1.0", "version = \"1.0.2\""]);
    assert_eq!(sandbox.released("--version 1.1.0"), "released 1.1.0");
}

fn needing_a_new_api_is_breaking() {
    let issuer = |name| object("cert-manager.io/v1", "Issuer", name, "spec: {selfSigned: {}}");
    let sandbox = Sandbox::new();
    for (count, issuers) in
        ["".to_owned(), issuer("a"), issuer("a") + &issuer("b")].iter().enumerate()
    {
        sandbox.write(&format!("{count}.yaml"), service("a") + issuers);
    }
    let compared = |sides: &str| sandbox.run(&format!("diff {sides} --json")).ok().json();
    let first = compared("0.yaml 1.yaml");
    assert_eq!([&first["bump"], &first["findings"][0]["kind"]], ["major", "api-required"]);
    assert_eq!(compared("1.yaml 2.yaml")["bump"], "minor");
}

fn the_version_of_a_tool_is_no_news() {
    let stamped = |tool: &str, data: &str| {
        let annotations =
            format!("annotations: {{controller-gen.kubebuilder.io/version: {tool}}}, namespace:");
        config_map("a", data).replace("namespace:", &annotations)
    };
    let sandbox = generated(&stamped("v0.1.0", "{k: one}"), TO_PUBLIC);
    sandbox.released("");
    sandbox.write("in.yaml", stamped("v0.2.0", "{k: two}"));
    sandbox.released("--version 1.0.1");
    let told = notes(&sandbox, "1.0.1") + &sandbox.read("public/index.yaml");
    assert!(told.contains("data.k") && !told.contains("controller-gen"), "{told}");
}

fn the_install_command_has_the_address() {
    let sandbox =
        generated(&service("a"), &format!("{TO_PUBLIC}url = 'https://charts.example.com'"));
    sandbox.released("");
    let command = "helm install demo demo --repo https://charts.example.com --version 1.0.0 --namespace demo-system";
    let readme = Helm::V4.run(&sandbox, "show readme public/demo-1.0.0.tgz").ok().stdout;
    assert_contains(&readme, &[command]);
    assert_contains(&notes(&sandbox, "1.0.0"), &[command]);
    sandbox.run("check").quiet();
    sandbox.replace("release.toml", "charts.example", "moved.example");
    assert_eq!(sandbox.released(""), "unchanged 1.0.0");
}

fn the_index_keeps_the_spelling_of_others() {
    let sandbox = generated(&service("a"), TO_PUBLIC);
    let entry =
        "{name: other, apiVersion: v2, version: 1.0.0, appVersion: 1.10, urls: [other-1.0.0.tgz]}";
    sandbox
        .write("public/index.yaml", format!("apiVersion: v1\nentries:\n  other:\n  - {entry}\n"));
    sandbox.released("");
    assert_eq!(sandbox.yaml("public/index.yaml")["entries"]["other"][0]["appVersion"], "1.10");
}
