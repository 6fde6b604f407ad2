//! An optional autoscaler for each workload with replicas, and the count of one that the manifests scale.

use serde_json::json;

use super::companions::Companion;
use super::{Context, live};
use crate::chart::ValueSpec;
use crate::chart::plan::{Content, Formula, Operation, Plan, Yields};
use crate::chart::template::Quoting;
use crate::kube::{self, ObjectIdx, Shape};
use crate::project::workloads::Workload;
use crate::support::diagnostic::Result;
use crate::yaml::Path;

/// Each value, with its field in the autoscaler.
const FIELDS: [(&str, &str, &str); 2] = [
    ("minReplicas", "spec.minReplicas", "The fewest pods."),
    ("maxReplicas", "spec.maxReplicas", "The most pods."),
];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for workload in context.workloads.iter().filter(|workload| workload.kind.has_replicas) {
        let references = context.references_to(workload.object).iter();
        let scalers: Vec<ObjectIdx> = references
            .filter(|to| to.field.path == Path::of("spec.scaleTargetRef.name"))
            .map(|to| to.field.object)
            .collect();
        if scalers.is_empty() {
            offer(context, workload, plan)
        } else {
            keep_live_count(context, workload, &scalers, plan)
        }
    }
    Ok(())
}

fn offer(context: &Context, workload: &Workload, plan: &mut Plan) {
    let key = workload.key.child("autoscaling");
    let spec = |name: &str, shape, description: &str| {
        ValueSpec::new(key.child(name), shape, description).stepping_aside_with(&key)
    };
    let body = json!({"spec": {
        "scaleTargetRef": {"apiVersion": workload.object.root["apiVersion"].text(), "kind": workload.kind.name, "name": workload.object.id.name},
        "minReplicas": 1,
        "maxReplicas": 3,
        "metrics": [{"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}}}],
    }});
    let scaler =
        Companion { kind: kube::AUTOSCALER, version: "v2", of: workload.index, suffix: "", body }
            .add(context, plan);
    plan.follow(
        scaler.field("spec.scaleTargetRef.name"),
        workload.index.field("metadata.name"),
        false,
    );
    plan.heading(
        &key,
        "Scales the pods by their use of CPU. Each container needs a request for it.",
    );
    let description = "Create a HorizontalPodAutoscaler, and leave the number of pods to it.";
    let enabled =
        plan.declare(spec("enabled", Shape::Bool, description).with_default(false).alternative());
    plan.only_when(scaler, Formula::all([Formula::exists(workload.index), enabled.clone()]));
    plan.only_when(workload.index.field("spec.replicas"), enabled.negated());
    let positive = Shape::Int(1, i32::MAX.into());
    for (name, path, description) in FIELDS {
        plan.offer(scaler.field(path), spec(name, positive, description).never_null());
    }
    let target = scaler.field("spec.metrics").index(0).join("resource.target.averageUtilization");
    plan.offer(
        target,
        spec(
            "targetCPUUtilizationPercentage",
            positive,
            "The share of their request that the pods should use.",
        )
        .never_null(),
    );
}

/// An upgrade would set the count back, or fail on a conflict. Zero is no count that a
/// HorizontalPodAutoscaler chooses: it is how a person stops the workload.
fn keep_live_count(context: &Context, workload: &Workload, scalers: &[ObjectIdx], plan: &mut Plan) {
    let field = workload.index.field("spec.replicas");
    let count = live::field(workload.object, workload.index, "spec", "replicas");
    let may_reach_zero =
        scalers.iter().any(|scaler| !context.manifests[*scaler].is(kube::AUTOSCALER));
    let is_counted = if may_reach_zero { count.clone() } else { count.clone().pipe("int") };
    let is_scaled = Formula::any(scalers.iter().map(|&scaler| Formula::exists(scaler)));
    let when = Formula::all([Formula::field(field.clone()), is_scaled, is_counted]);
    if !plan.written(&field).is_null() {
        plan.edit(field, Operation::Override(when, Content::Scalar(count, Quoting::Plain)))
            .yielding(Yields::ToOuterValue);
    }
}
