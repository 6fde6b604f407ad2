//! Reads what the cluster has, so that an upgrade can leave it as it is.

use crate::chart::plan::Formula;
use crate::kube::{Object, ObjectIdx};

/// A field within a top-level map of an object, as text. It is empty where there is no cluster or no object.
pub fn field(object: &Object, index: ObjectIdx, map: &str, field: &str) -> Formula {
    let arguments = [
        ("apiVersion", Formula::str(object.root["apiVersion"].text())),
        ("kind", Formula::str(&object.id.kind)),
        ("namespace", Formula::field(index.field("metadata.namespace"))),
        ("name", Formula::field(index.field("metadata.name"))),
        ("in", Formula::str(map)),
        ("field", Formula::str(field)),
    ];
    Formula::helper("liveField", arguments)
}
