//! What the tests share.

pub mod browser;
pub mod drawn_schemas;
pub mod dry_runs;
mod github;
mod gpg;
mod harness;
mod helm;
mod registry;
mod routes;
mod sandbox;
pub mod server;
mod soundness;
mod token_service;

use std::path::PathBuf;

pub use github::{Github, TOKEN};
pub use gpg::Gpg;

pub use harness::{Need, Test, corpus, run, which};
pub use helm::{Helm, Objects};
pub use registry::{Login, Registry};
pub use routes::{findings_on_every_route, pair_file};
pub use sandbox::{Run, Sandbox, command};

/// Lists a module's tests, in groups by what they need. Clippy finds a test that is not listed.
macro_rules! tests {
    ($([$($need:ident),*]: $($test:ident),+;)+) => {
        pub fn tests() -> Vec<$crate::support::Test> {
            let mut tests = Vec::new();
            $(
                let needs = [$($crate::support::Need::$need),*];
                $(tests.push($crate::support::Test::new(module_path!(), stringify!($test), &needs, $test));)+
            )+
            tests
        }
    };
}

/// A path in this repository.
pub fn repository(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// `KUSTOCHART_SEED` makes the property tests draw other inputs.
pub fn seed() -> u8 {
    std::env::var("KUSTOCHART_SEED").map_or(1, |seed| seed.parse().unwrap())
}

pub fn case(name: &str) -> String {
    std::fs::read_to_string(repository(&format!("tests/cases/{name}.yaml"))).unwrap()
}

/// The manifests of `tests/faults`, which say the right result in their first comment.
pub fn fault(name: &str) -> String {
    std::fs::read_to_string(repository(&format!("tests/faults/{name}.yaml"))).unwrap()
}

/// A document in the namespace demo-system, with the rest of its fields as flow YAML.
pub fn object(api_version: &str, kind: &str, name: &str, rest: &str) -> String {
    format!(
        "---\n{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: '{name}', namespace: demo-system}}, {rest}}}\n"
    )
}

pub fn config_map(name: &str, data: &str) -> String {
    object("v1", "ConfigMap", name, &format!("data: {data}"))
}

/// A workload of the apps group with the given containers.
pub fn workload(kind: &str, name: &str, containers: &str) -> String {
    let template =
        format!("{{metadata: {{labels: {{app: a}}}}, spec: {{containers: [{containers}]}}}}");
    object(
        "apps/v1",
        kind,
        name,
        &format!("spec: {{selector: {{matchLabels: {{app: a}}}}, template: {template}}}"),
    )
}

pub fn deployment(name: &str, image: &str) -> String {
    workload("Deployment", name, &format!("{{name: app, image: '{image}'}}"))
}

#[track_caller]
pub fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}
