//! What the cluster fills in: empty entries, an autoscaler's count, and the defaults of a strategy.

use super::{managed, step};
use crate::chart::plan::{Content, Formula, Operation, Plan, Remark, Yields};
use crate::chart::rules::{Context, autoscaling};
use crate::kube::secrets::DATA_FIELDS;
use crate::kube::{self, Object, ObjectIdx};
use crate::yaml::{Node, Path};

const LEFT_OUT: Remark = Remark::Difference("Left to the cluster");

fn entries(object: &Object) -> impl Iterator<Item = (&'static str, &str, &Node)> {
    DATA_FIELDS.into_iter().flat_map(|map| {
        object.root[map].entries().iter().map(move |(name, entry)| (map, name.as_str(), entry))
    })
}

/// Whether a Secret or ConfigMap is shipped empty, for a program to fill.
pub fn is_placeholder(object: &Object) -> bool {
    (object.is(kube::SECRET) || object.is(kube::CONFIG_MAP))
        && object.id.stable_name() == object.id.name
        && !object.root["immutable"].is_true()
        && entries(object).next().is_some()
        && entries(object).all(|(.., entry)| entry.as_str() == Some(""))
}

pub fn placeholders(context: &Context) -> Vec<ObjectIdx> {
    managed(context, is_placeholder)
}

/// Whether the API server or a pod would miss the entries if they were not there from the start.
fn are_needed(context: &Context, object: &Object) -> bool {
    let is_named = |node: &Node| entries(object).any(|(_, name, _)| node.text().contains(name));
    !["", "Opaque"].contains(&object.root["type"].text())
        || context.references_to(object).iter().any(|to| {
            let user = &context.manifests[to.field.object];
            let is_mounted =
                object.is(kube::CONFIG_MAP) && to.field.path.keys().any(|key| key == "volumes");
            kube::workload_kind(&user.id).is_some() && (is_mounted || user.root.any(&is_named))
        })
}

pub fn leave_entries_out(context: &Context, index: ObjectIdx, plan: &mut Plan) {
    let object = &context.manifests[index];
    let is_open =
        |(map, name, _): &(&str, &str, &Node)| !context.is_exposed(index, &Path::of(map).key(name));
    let open: Vec<_> = entries(object).filter(is_open).collect();
    step(index, "filled", Formula::strings(open.iter().map(|(_, name, _)| *name)), plan);
    if open.len() == entries(object).count() && !are_needed(context, object) {
        for (map, name, _) in open {
            plan.only_when(index.field(map).key(name), Formula::NEVER).remarked(LEFT_OUT);
        }
    }
}

pub fn replicated(context: &Context) -> Vec<ObjectIdx> {
    managed(context, |object| {
        kube::workload_kind(&object.id).is_some_and(|kind| kind.has_replicas)
            && object.root["spec"].is_map()
    })
}

/// The objects of the manifests that scale a workload.
pub fn autoscalers(context: &Context, workload: &Object) -> Vec<ObjectIdx> {
    let references = context.references_to(workload).iter().map(|to| &to.field);
    let targets = references.filter(|field| field.path == Path::of("spec.scaleTargetRef.name"));
    targets.map(|field| field.object).collect()
}

pub fn leave_count_and_strategy(context: &Context, index: ObjectIdx, plan: &mut Plan) {
    let Some(workload) = context.workloads.iter().find(|workload| workload.index == index) else {
        return;
    };
    let (field, scalers) = (index.field("spec.replicas"), autoscalers(context, workload.object));
    step(index, "rolling", Formula::ALWAYS, plan);
    if scalers.is_empty() {
        let is_on = autoscaling::switch(workload, plan);
        return step(index, "autoscaled", is_on, plan);
    }
    let is_scaled = Formula::any(scalers.into_iter().map(Formula::exists));
    step(index, "autoscaled", is_scaled.clone(), plan);
    // The value starts out null here. The written count is for when the autoscaler is switched off.
    let written = plan.written(&field).clone();
    if !written.is_null() && !context.is_exposed(index, &field.path) {
        let is_given = Formula::from(crate::chart::plan::Input::Given(field.clone())).not_null();
        let is_open = Formula::all([is_scaled.clone().negated(), is_given.clone().negated()]);
        plan.edit(field.clone(), Operation::Override(is_open, Content::Literal(written)))
            .yielding(Yields::ToAnyValue);
        plan.only_when(field, Formula::any([is_given, is_scaled.negated()])).remarked(LEFT_OUT);
    }
}
