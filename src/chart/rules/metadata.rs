//! Labels and annotations: Helm's conventional ones, those that the installer adds, and the keep policy.

use super::Context;
use crate::chart::ValueSpec;
use crate::chart::plan::{
    Addition, Content, Form, Formula, Input, Operation, Plan, Remark, Yields,
};
use crate::chart::template::WhenEmpty;
use crate::helm::{KEEP_POLICY, Key};
use crate::kube::{FieldRef, ObjectIdx, Shape};
use crate::support::diagnostic::Result;

pub const MANAGED_BY: &str = "app.kubernetes.io/managed-by";

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for (index, _) in context.templated() {
        add_common(index, plan);
    }
    Ok(())
}

pub fn common_labels(plan: &mut Plan) -> Formula {
    let description =
        "Labels for every object and pod. A label that an object sets itself keeps its value.";
    plan.declare(ValueSpec::new(Key::of("global.commonLabels"), Shape::TEXT_MAP, description))
}

/// Gives an object the labels and annotations that every object gets. A rule that adds an object calls this.
pub fn add_common(object: ObjectIdx, plan: &mut Plan) {
    let labels = object.field("metadata.labels");
    if !plan.written(&labels.key(MANAGED_BY)).is_null() {
        plan.only_when(labels.key(MANAGED_BY), Formula::NEVER).yielding(Yields::ToOuterValue);
    }
    let formula = merging("labels").reading([common_labels(plan)]);
    let addition =
        Addition::Merged { formula, when_empty: WhenEmpty::Printed, keeps_written: true };
    plan.edit(labels, Operation::Add(addition));

    let common = ValueSpec::new(
        Key::of("global.commonAnnotations"),
        Shape::TEXT_MAP,
        "Annotations for every object.",
    );
    let formula = merging("annotations").reading([plan.declare(common)]);
    let addition =
        Addition::Merged { formula, when_empty: WhenEmpty::LeftOut, keeps_written: false };
    plan.edit(object.field("metadata.annotations"), Operation::Add(addition));
}

fn merging(helper: &'static str) -> Formula {
    let own = Input::OwnKeys(Vec::new()).into();
    Formula::helper(helper, [("root", Formula::Root), ("extra", Formula::SUBJECT), ("own", own)])
}

/// Lets the installer add labels to objects.
pub fn offer_labels(objects: &[ObjectIdx], key: Key, of_what: &str, plan: &mut Plan) {
    let fields: Vec<FieldRef> =
        objects.iter().map(|object| object.field("metadata.labels")).collect();
    plan.tie(
        &fields,
        ValueSpec::new(key, Shape::TEXT_MAP, format!("More labels for {of_what}.")),
        Form::Field,
    );
}

/// Lets the installer add entries to a map, besides those that any other value gives it.
pub fn offer_entries(map: FieldRef, spec: ValueSpec, plan: &mut Plan) {
    let entries = plan.declare(spec);
    plan.edit(map, Operation::Add(Addition::Entries(entries)));
}

/// Lets the installer change the annotations in a field.
pub fn offer_annotations(field: FieldRef, key: Key, description: &str, plan: &mut Plan) {
    plan.offer(field, ValueSpec::new(key, Shape::TEXT_MAP, description));
}

/// Tells Helm to leave an object in place on uninstall, while a condition holds.
pub fn keep_on_uninstall(object: ObjectIdx, condition: Formula, plan: &mut Plan) {
    let policy = object.field("metadata.annotations").key(KEEP_POLICY);
    plan.set(policy.clone(), Content::Literal("keep".into()))
        .remarked(Remark::Difference("Kept on uninstall"));
    plan.only_when(policy.clone(), condition);
    plan.edit(policy, Operation::Guarantee { needed_by: None });
}
