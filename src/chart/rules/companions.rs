//! Objects that the chart adds beside those of the manifests, and names after them.

use serde_json::{Value, json};

use super::{Context, metadata};
use crate::chart::plan::{Link, Operation, Plan, Purpose};
use crate::chart::{Placement, file_names};
use crate::kube::{self, FieldRef, Id, Kind, ObjectIdx, Scope};
use crate::project::workloads::Workload;
use crate::yaml::Node;

pub struct Companion<'a> {
    pub kind: Kind,
    pub version: &'a str,
    /// The new object has the name and the namespace of this one, however those are computed.
    pub of: ObjectIdx,
    /// This follows the name.
    pub suffix: &'a str,
    /// The top-level fields besides its type and its metadata.
    pub body: Value,
}

impl Companion<'_> {
    pub fn add(self, context: &Context, plan: &mut Plan) -> ObjectIdx {
        let Self { kind, version, of, suffix, body } = self;
        let owner = &context.manifests[of].id;
        let is_namespaced = kube::scope(kind.group, kind.name) == Some(Scope::Namespaced);
        let namespace = owner.namespace.clone().filter(|_| is_namespaced);
        let mut id = Id {
            kind: kind.name.into(),
            group: kind.group.into(),
            name: format!("{}{suffix}", owner.name),
            namespace,
        };
        while plan.has_object(&id) || is_in_overlay(context, &id) {
            id.name += &format!("-{}", owner.kind.to_lowercase());
        }
        let api_version = if kind.group.is_empty() {
            version.to_owned()
        } else {
            format!("{}/{version}", kind.group)
        };
        let mut root = Node::from(
            &json!({"apiVersion": api_version, "kind": kind.name, "metadata": {"name": id.name}}),
        );
        for (field, content) in body.as_object().into_iter().flatten() {
            root.set(field, content.into());
        }
        let object = plan.add(root, Purpose::Object(id, Placement::Template));
        let link = Link::to_range(of.field("metadata.name"), 0..owner.name.len());
        plan.edit(object.field("metadata.name"), Operation::Follows(link));
        if is_namespaced {
            plan.edit(
                object.field("metadata.namespace"),
                Operation::Copy(of.field("metadata.namespace")),
            );
        }
        metadata::add_common(object, plan);
        object
    }
}

/// Whether a hand-written file, which is not meant to replace it, has the path that an object would get.
fn is_in_overlay(context: &Context, id: &Id) -> bool {
    let path = format!("templates/{}", file_names::assign(&[id]).concat());
    context.overlay.files().any(|(written, _)| written == path)
        && context.settings.replace.iter().all(|replaced| replaced.value != path)
}

/// Makes a field a selector of exactly the pods of a workload.
pub fn select_pods(field: FieldRef, workload: &Workload, plan: &mut Plan) {
    let (field, source) = match workload.object.root["spec"]["selector"].is_null() {
        true => (field.key("matchLabels"), workload.pod().join("metadata.labels")),
        false => (field, workload.index.field("spec.selector")),
    };
    plan.edit(field, Operation::Copy(source));
}
