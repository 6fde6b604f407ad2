//! The annotations by which Helm treats an object specially.

use crate::kube::Object;

/// With the value `keep`, an uninstall leaves the object in place.
pub const KEEP_POLICY: &str = "helm.sh/resource-policy";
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
