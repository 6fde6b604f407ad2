//! `persistence`: claims and volumes outlive an uninstall, and a claim's size and class are values.

use super::Context;
use super::lifecycle::kept;
use crate::chart::ValueSpec;
use crate::chart::plan::{Content, Operation, Plan, Yields};
use crate::helm::{Key, key};
use crate::kube::{self, FieldRef, Shape};
use crate::project::keys;
use crate::project::workloads::Workload;
use crate::support::diagnostic::Result;

const GROUP: &str = "persistence";

/// Each value of a claim, with its field.
const CLAIM_FIELDS: &[(&str, &str, Shape, &str)] = &[
    (
        "size",
        "spec.resources.requests.storage",
        Shape::IntOrString,
        "How much storage to ask for. Once installed, it can only grow.",
    ),
    (
        "storageClass",
        "spec.storageClassName",
        Shape::Str,
        "The StorageClass. Only a first install can change this.",
    ),
];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    // A claim and a volume of one name belong together, and share a key.
    let mut objects = context.keyed(kube::VOLUME, GROUP, &[], plan)?;
    objects.extend(context.keyed(kube::CLAIM, GROUP, &[], plan)?);
    let templates = claim_templates(context, objects.iter().map(|(_, _, key)| key));
    plan.heading(&Key::top(GROUP), "Storage that outlives the release.");
    for (index, object, key) in &objects {
        plan.heading(key, format!("The {} {}.", object.id.kind, object.id.name));
        let description = "Leave it in place on uninstall. Deleting it may delete its data.";
        let keep = plan.switch(key.child("keep"), true, description);
        kept::keep(*index, keep, plan);
        for &(name, path, shape, description) in CLAIM_FIELDS {
            if object.is(kube::CLAIM) {
                plan.offer(index.field(path), ValueSpec::new(key.child(name), shape, description));
            }
        }
    }
    for (workload, template, key) in &templates {
        offer_template(workload, template, key, plan);
    }
    Ok(())
}

/// The claim templates of StatefulSets, each with a key that no claim or volume has.
fn claim_templates<'c, 'k>(
    context: &'c Context,
    taken: impl Iterator<Item = &'k Key>,
) -> Vec<(&'c Workload<'c>, FieldRef, Key)> {
    let mut wishes: Vec<Vec<String>> = taken.map(|key| vec![key.last().to_owned()]).collect();
    let (start, mut templates) = (wishes.len(), Vec::new());
    for workload in context.workloads.iter().filter(|workload| workload.kind.name == "StatefulSet")
    {
        for (path, template) in workload.object.root.select("spec.volumeClaimTemplates.*") {
            let name = template["metadata"]["name"].text();
            let keys = [name, &format!("{}-{name}", workload.key)].map(key::camel_case);
            if !keys[0].is_empty() {
                wishes.push(keys.into());
                templates.push((workload, workload.index.at(path)));
            }
        }
    }
    let keys =
        keys::distinct(&wishes).into_iter().skip(start).map(|key| Key::top(GROUP).child(&key));
    templates
        .into_iter()
        .zip(keys)
        .map(|((workload, template), key)| (workload, template, key))
        .collect()
}

fn offer_template(workload: &Workload, template: &FieldRef, key: &Key, plan: &mut Plan) {
    let spec =
        |name: &str, shape, description: &str| ValueSpec::new(key.child(name), shape, description);
    plan.heading(
        key,
        format!(
            "The claim that each pod of the StatefulSet {} gets. Only a first \
        install can change its size or class.",
            workload.object.id.name
        ),
    );
    // Kubernetes keeps or deletes all the claims of a StatefulSet, so one of several has no say.
    let policy = workload.index.field("spec.persistentVolumeClaimRetentionPolicy.whenDeleted");
    if workload.object.root["spec"]["volumeClaimTemplates"].items().len() == 1 {
        let is_kept = plan.written(&policy).text() != "Delete";
        let keep = plan.declare(
            spec(
                "keep",
                Shape::Bool,
                "Leave the claims in place on uninstall. Deleting them may delete their data.",
            )
            .with_default(is_kept)
            .never_null(),
        );
        let (when, word) = if is_kept { (keep.negated(), "Delete") } else { (keep, "Retain") };
        plan.edit(policy, Operation::Instead(when, Content::Literal(word.into())))
            .yielding(Yields::ToAnyValue);
    }
    for (&(name, path, shape, _), description) in
        CLAIM_FIELDS.iter().zip(["How much storage to ask for.", "The StorageClass."])
    {
        plan.offer(template.join(path), spec(name, shape, description));
    }
}
