//! What we know of Kubernetes, as tables.

mod fields;
mod history;
mod image;
mod kinds;
mod shape;
pub mod shapes;
mod updates;

pub use fields::*;
pub use history::{is_in_every_cluster, removed_in};
pub use image::Image;
pub use kinds::*;
pub use shape::Shape;
pub use updates::*;

/// Namespaces that every cluster has, and that hold other people's objects too.
pub const SHARED_NAMESPACES: [&str; 4] =
    ["default", "kube-system", "kube-public", "kube-node-lease"];

/// The label that the API server gives every namespace, with its name.
pub const NAMESPACE_NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// Whether text is a DNS label, as the name of a namespace must be.
pub fn is_dns_label(text: &str) -> bool {
    (1..=63).contains(&text.len())
        && text.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == b'-')
        && text.trim_matches('-') == text
}
