//! The differences between two states of an object that mean nothing.

use crate::yaml::Node;

/// The labels that a chart adds to an object that lacks them.
pub const HELM_LABELS: [&str; 3] =
    ["app.kubernetes.io/instance", "app.kubernetes.io/version", "helm.sh/chart"];

/// Fields in which an empty map or list means the same as none.
const EMPTY_IS_ABSENT: [&str; 12] = [
    "annotations",
    "args",
    "data",
    "stringData",
    "env",
    "imagePullSecrets",
    "labels",
    "nodeSelector",
    "resources",
    "securityContext",
    "volumeMounts",
    "volumes",
];

/// Whether two states of a field differ only in that one is empty and the other absent.
pub fn is_empty_either_way(field: &str, one: &Node, other: &Node) -> bool {
    let is_empty =
        |node: &Node| node.is_null() || (node.is_map() || node.is_list()) && !node.has_children();
    EMPTY_IS_ABSENT.contains(&field) && is_empty(one) && is_empty(other)
}
