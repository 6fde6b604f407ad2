//! What CRDs define, in the same form for both of their APIs.

use super::Object;
use crate::yaml::{Data, Node};

pub struct ApiVersion<'a> {
    pub name: &'a str,
    pub is_served: bool,
    pub is_stored: bool,
    pub schema: &'a Node,
    pub node: &'a Node,
}

/// The `spec` of each CRD among some objects.
pub fn specs(objects: &[Object]) -> impl Iterator<Item = &Node> {
    objects.iter().filter(|object| object.is(super::CRD)).map(|crd| &crd.root["spec"])
}

/// The old API may have a single `version`, and one schema for all.
pub fn versions(crd: &Object) -> Vec<ApiVersion<'_>> {
    let spec = &crd.root["spec"];
    let listed = spec["versions"].items().iter().map(|node| (node["name"].text(), node));
    let single = Some((spec["version"].text(), &spec["versions"]))
        .filter(|_| !spec["versions"].has_children());
    let unless_false = |node: &Node| !matches!(node.data, Data::Bool(false));
    listed
        .chain(single)
        .map(|(name, node)| ApiVersion {
            name,
            is_served: unless_false(&node["served"]),
            is_stored: unless_false(&node["storage"]),
            schema: &node.get("schema").unwrap_or(&spec["validation"])["openAPIV3Schema"],
            node,
        })
        .collect()
}
