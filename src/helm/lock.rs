//! Chart.lock, which records the versions that dependencies were resolved to.

use serde::Deserialize;
use serde_json::json;

use super::Dependency;
use super::chart_yaml::ListedDependency;
use super::typed::{self, lenient, lenient_text};
use crate::support::digest::sha256;
use crate::yaml::{Node, Writer};

pub const FILE_NAME: &str = "Chart.lock";

/// A dependency as it was declared, and the version that it has been resolved to.
#[derive(Debug, Clone)]
pub struct Resolved {
    pub declared: Dependency,
    pub version: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Lock {
    #[serde(deserialize_with = "lenient")]
    dependencies: Vec<ListedDependency>,
    #[serde(deserialize_with = "lenient_text")]
    digest: String,
}

impl Lock {
    pub fn from_document(document: &Node) -> Self {
        typed::read(document)
    }

    pub fn versions(&self) -> impl Iterator<Item = String> {
        self.dependencies.iter().map(|dependency| dependency.version.clone())
    }

    pub fn was_made_for(&self, declared: &[&Dependency]) -> bool {
        self.dependencies.len() == declared.len()
            && self.digest == digest(&resolved(declared, self.versions()))
    }
}

pub fn resolved(declared: &[&Dependency], versions: impl Iterator<Item = String>) -> Vec<Resolved> {
    let pairs = declared.iter().zip(versions);
    pairs.map(|(declared, version)| Resolved { declared: (*declared).clone(), version }).collect()
}

/// The text of a lock. Its time is fixed, so that a chart's bytes do not depend on the clock.
pub fn text(entries: &[Resolved]) -> String {
    Writer::document(&Node::from(
        &json!({"dependencies": locked(entries), "digest": digest(entries), "generated": "2000-01-01T00:00:00Z"}),
    ))
}

fn locked(entries: &[Resolved]) -> Vec<Dependency> {
    let lock = |Resolved { declared, version }: &Resolved| Dependency {
        name: declared.name.clone(),
        version: version.clone(),
        repository: declared.repository.clone(),
        ..Dependency::default()
    };
    entries.iter().map(lock).collect()
}

/// Helm computes it so, with the escapes of Go's JSON.
fn digest(entries: &[Resolved]) -> String {
    let declared: Vec<_> = entries.iter().map(|entry| &entry.declared).collect();
    let text = json!([declared, locked(entries)])
        .to_string()
        .replace('<', "\\u003c")
        .replace('>', "\\u003e")
        .replace('&', "\\u0026");
    format!("sha256:{}", sha256(text.as_bytes()))
}
