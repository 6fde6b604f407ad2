//! Chart.lock, which records the versions that dependencies were resolved to.

use serde_json::json;

use super::Dependency;
use crate::support::digest::sha256;
use crate::yaml::{Node, Writer};

fn locked(entries: &[(Dependency, String)]) -> Vec<Dependency> {
    let lock = |(dependency, version): &(Dependency, String)| Dependency {
        name: dependency.name.clone(),
        version: version.clone(),
        repository: dependency.repository.clone(),
        ..Dependency::default()
    };
    entries.iter().map(lock).collect()
}

/// As Helm computes it, with the escapes of Go's JSON.
pub fn digest(entries: &[(Dependency, String)]) -> String {
    let declared: Vec<_> = entries.iter().map(|(dependency, _)| dependency).collect();
    let text = json!([declared, locked(entries)])
        .to_string()
        .replace('<', "\\u003c")
        .replace('>', "\\u003e")
        .replace('&', "\\u0026");
    format!("sha256:{}", sha256(text.as_bytes()))
}

/// A Chart.lock. Its time is fixed, so that a chart's bytes do not depend on the clock.
pub fn lock(entries: &[(Dependency, String)]) -> String {
    Writer::document(&Node::from(
        &json!({"dependencies": locked(entries), "digest": digest(entries), "generated": "2000-01-01T00:00:00Z"}),
    ))
}
