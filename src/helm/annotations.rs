//! The annotations by which Helm treats an object specially.

use crate::kube::Object;

/// With the value `keep`, an uninstall leaves the object in place.
pub const KEEP_POLICY: &str = "helm.sh/resource-policy";
/// Argo CD reads a list with commas here, to which charts add the next two.
pub const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";
pub const NO_PRUNE: &str = "Prune=false";
pub const SERVER_SIDE: &str = "ServerSideApply=true";
pub const HOOK: &str = "helm.sh/hook";
const EVENTS: [&str; 10] = [
    "pre-install",
    "post-install",
    "pre-upgrade",
    "post-upgrade",
    "pre-rollback",
    "post-rollback",
    "pre-delete",
    "post-delete",
    "test",
    "test-success",
];

/// The event in an object's hook annotation that Helm does not know, if there is one.
pub fn unknown_hook(object: &Object) -> Option<&str> {
    let mut events = object.annotations()[HOOK].as_str()?.split(',').map(str::trim);
    events.find(|event| !EVENTS.contains(&event.to_lowercase().as_str()))
}

/// The options for Argo CD in an annotation, without those that charts add.
pub fn own_sync_options(annotation: &str) -> Vec<&str> {
    annotation.split(',').filter(|option| !["", NO_PRUNE, SERVER_SIDE].contains(option)).collect()
}
