//! What an update may not change, and what it makes no difference to.

use crate::kube::Id;
use crate::yaml::Node;

/// The labels that a chart adds to an object that lacks them.
pub const HELM_LABELS: [&str; 3] =
    ["app.kubernetes.io/instance", "app.kubernetes.io/version", "helm.sh/chart"];

const IMMUTABLE: [(&str, &[&str]); 11] = [
    ("ClusterRoleBinding", &["roleRef.kind", "roleRef.name"]),
    ("DaemonSet", &["spec.selector"]),
    ("Deployment", &["spec.selector"]),
    ("Job", &["spec.selector", "spec.template"]),
    ("PersistentVolumeClaim", &["spec.accessModes", "spec.storageClassName"]),
    ("PriorityClass", &["value"]),
    ("RoleBinding", &["roleRef.kind", "roleRef.name"]),
    ("Secret", &["type"]),
    ("Service", &["spec.clusterIP"]),
    (
        "StatefulSet",
        &[
            "spec.podManagementPolicy",
            "spec.selector",
            "spec.serviceName",
            "spec.volumeClaimTemplates",
        ],
    ),
    ("StorageClass", &["parameters", "provisioner", "reclaimPolicy", "volumeBindingMode"]),
];

const DEFAULTS: [(&str, &str, &str); 5] = [
    ("Secret", "type", "Opaque"),
    ("Service", "spec.type", "ClusterIP"),
    ("StatefulSet", "spec.podManagementPolicy", "OrderedReady"),
    ("StorageClass", "reclaimPolicy", "Delete"),
    ("StorageClass", "volumeBindingMode", "Immediate"),
];

/// Fields in which an empty map or list means the same as none.
const EMPTY_IS_ABSENT: [&str; 10] = [
    "annotations",
    "args",
    "env",
    "imagePullSecrets",
    "labels",
    "nodeSelector",
    "resources",
    "securityContext",
    "volumeMounts",
    "volumes",
];

pub fn immutable_fields(id: &Id) -> impl Iterator<Item = &'static str> {
    let row =
        IMMUTABLE.into_iter().find(|(kind, _)| *kind == id.kind && super::is_built_in(&id.group));
    row.into_iter().flat_map(|(_, fields)| fields.iter().copied())
}

/// What the API server fills an immutable field in with.
pub fn default_of(kind: &str, field: &str) -> Option<&'static str> {
    DEFAULTS.into_iter().find(|row| (row.0, row.1) == (kind, field)).map(|(.., default)| default)
}

/// Whether two states of a field differ only in that one is empty and the other absent.
pub fn is_empty_either_way(field: &str, one: &Node, other: &Node) -> bool {
    let is_empty =
        |node: &Node| node.is_null() || (node.is_map() || node.is_list()) && !node.has_children();
    EMPTY_IS_ABSENT.contains(&field) && is_empty(one) && is_empty(other)
}
