//! Labels and annotations: Helm's conventional ones, those that the installer adds, and those for Argo CD.

use super::Context;
use crate::chart::plan::{Addition, Content, Form, Formula, Input, Operation, Plan, Yields};
use crate::chart::template::WhenEmpty;
use crate::chart::{Placement, ValueSpec};
use crate::helm::{Key, NO_PRUNE, SERVER_SIDE, SYNC_OPTIONS};
use crate::kube::{FieldRef, ObjectIdx, Shape};
use crate::support::diagnostic::Result;
use crate::yaml::Node;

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
    let formula = merging("labels", []).reading([common_labels(plan)]);
    let addition =
        Addition::Merged { formula, when_empty: WhenEmpty::Printed, keeps_written: true };
    plan.edit(labels, Operation::Add(addition));

    common_annotations(plan);
    plan.annotated.push(object);
}

fn common_annotations(plan: &mut Plan) -> Formula {
    let description = "Annotations for every object.";
    plan.declare(ValueSpec::new(Key::of("global.commonAnnotations"), Shape::TEXT_MAP, description))
}

/// Adds those annotations, once it is known which objects are kept.
pub fn annotate_all(context: &Context, plan: &mut Plan) -> Result<()> {
    for object in std::mem::take(&mut plan.annotated) {
        let (field, mut options) =
            (object.field("metadata.annotations"), sync_options(context, object, plan));
        let written = plan.written(&field.key(SYNC_OPTIONS)).as_str().map(Formula::str);
        if let Some(written) = written.filter(|_| {
            !options.is_empty() && !context.is_exposed(object, &field.key(SYNC_OPTIONS).path)
        }) {
            plan.only_when(field.key(SYNC_OPTIONS), Formula::NEVER);
            options.insert(0, written);
        }
        let sync = if options.is_empty() { Formula::NULL } else { Formula::Call("list", options) };
        let formula = merging("annotations", [("sync", sync)]).reading([common_annotations(plan)]);
        let addition =
            Addition::Merged { formula, when_empty: WhenEmpty::LeftOut, keeps_written: false };
        plan.edit(field, Operation::Add(addition));
    }
    for (index, _) in context
        .manifests
        .iter()
        .filter(|(index, _)| context.placement(*index) == Placement::InstalledOnce)
    {
        let field = index.field("metadata.annotations").key(SYNC_OPTIONS);
        let written = plan.written(&field).as_str().map(Formula::str);
        let options: Vec<Formula> =
            written.into_iter().chain(sync_options(context, index, plan)).collect();
        let texts = options.iter().filter_map(|option| {
            if let Formula::Constant(text) = option { text.as_str() } else { None }
        });
        plan.set(field, Content::Literal(Vec::from_iter(texts).join(",").as_str().into()));
    }
    Ok(())
}

/// Argo CD prunes what Helm keeps. And it applies on the client, which puts a copy of the object into an annotation.
fn sync_options(context: &Context, object: ObjectIdx, plan: &Plan) -> Vec<Formula> {
    /// Annotations may take 256 KiB, and values may add to an object.
    const MAX_COPY: usize = 200 << 10;
    let kept = plan.kept.get(&object).map(|is_kept| {
        Formula::call("ternary", vec![Formula::str(NO_PRUNE), Formula::str(""), is_kept.clone()])
    });
    let is_large = context
        .manifests
        .objects
        .get(object.0)
        .is_some_and(|object| json_size(&object.root) > MAX_COPY);
    kept.into_iter().chain(is_large.then(|| Formula::str(SERVER_SIDE))).collect()
}

fn json_size(node: &Node) -> usize {
    let entries = node.entries().iter().map(|(key, child)| key.len() + 2 + json_size(child));
    node.text().len() + 4 + entries.chain(node.items().iter().map(json_size)).sum::<usize>()
}

fn merging<const N: usize>(helper: &'static str, more: [(&'static str, Formula); N]) -> Formula {
    let own_keys = Input::OwnKeys(Vec::new()).into();
    Formula::helper(
        helper,
        [("root", Formula::Root), ("extra", Formula::SUBJECT), ("own", own_keys)]
            .into_iter()
            .chain(more),
    )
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
