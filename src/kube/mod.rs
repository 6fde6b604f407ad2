//! Kubernetes: its objects, ways to pick objects and fields, and what we know of its kinds, as tables.

mod address;
pub mod api;
pub mod args;
pub mod crd;
mod defaults;
mod descriptions;
mod field_path;
mod field_ref;
mod fields;
#[cfg(test)]
mod fuzz;
mod history;
mod image;
mod immutable;
mod kinds;
mod object;
mod origin;
pub mod quantity;
pub mod rbac;
pub mod resources;
pub mod secrets;
mod selector;
mod set;
mod shape;
pub mod shapes;
mod stored;
mod tidy;
mod updates;
mod versioned_name;

pub use address::{Address, Part, align, pair_items};
pub use defaults::{TRUE_IF_ABSENT, default_of, is_default_in_pod};
pub use descriptions::strip_descriptions;
pub use field_path::{FieldPath, Reach, Segment};
pub use field_ref::{FieldRef, ObjectIdx};
pub use fields::*;
pub use history::{is_in_every_cluster, removed_in};
pub use image::Image;
pub use immutable::{Refusals, refusals};
pub use kinds::*;
pub use object::{Id, Object};
pub use origin::OriginFile;
pub use selector::Selector;
pub use set::{Manifests, Scopes};
pub use shape::Shape;
pub use updates::*;

/// Namespaces that every cluster has, and that hold other people's objects too.
pub const SHARED_NAMESPACES: [&str; 4] =
    ["default", "kube-system", "kube-public", "kube-node-lease"];

/// The label that the API server gives every namespace, with its name.
pub const NAMESPACE_NAME_LABEL: &str = "kubernetes.io/metadata.name";
/// The label of a namespace that sets its level of Pod Security.
pub const POD_SECURITY: &str = "pod-security.kubernetes.io/enforce";

pub fn namespace(name: &str, labels: &[(&str, &str)]) -> serde_json::Value {
    let labels = serde_json::Value::from_iter(labels.iter().copied());
    serde_json::json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}})
}

/// Whether text is a DNS label, as the name of a namespace must be.
pub fn is_dns_label(text: &str) -> bool {
    (1..=63).contains(&text.len())
        && text.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == b'-')
        && text.trim_matches('-') == text
}

/// Whether text is DNS labels with dots between them.
pub fn is_dns_name(text: &str) -> bool {
    text.split('.').all(is_dns_label)
}

/// Objects from inline YAML, for tests.
#[cfg(test)]
pub fn parse(text: &str) -> Vec<Object> {
    let source = crate::support::source::Source::new("test", text.into());
    let mut objects = Vec::new();
    for document in crate::yaml::read(&source, &mut Vec::new()).unwrap() {
        Object::collect(document, &source, &mut objects).unwrap();
    }
    objects
}
