//! An optional autoscaler for each workload with replicas that the manifests do not scale.

use serde_json::json;

use super::companions::Companion;
use super::{Context, lifecycle};
use crate::chart::ValueSpec;
use crate::chart::plan::{Formula, Plan};
use crate::kube::{self, Shape};
use crate::project::workloads::Workload;
use crate::support::diagnostic::Result;

/// Each value, with its field in the autoscaler.
const FIELDS: [(&str, &str, &str); 2] = [
    ("minReplicas", "spec.minReplicas", "The fewest pods."),
    ("maxReplicas", "spec.maxReplicas", "The most pods."),
];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for workload in context.workloads.iter().filter(|workload| workload.kind.has_replicas) {
        if lifecycle::autoscalers(context, workload.object).is_empty() {
            offer(context, workload, plan);
        }
    }
    Ok(())
}

fn offer(context: &Context, workload: &Workload, plan: &mut Plan) {
    let key = workload.key.child("autoscaling");
    let spec =
        |name: &str, shape, description: &str| ValueSpec::new(key.child(name), shape, description);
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
    let enabled = switch(workload, plan);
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

pub fn switch(workload: &Workload, plan: &mut Plan) -> Formula {
    let key = workload.key.child("autoscaling");
    let description = "Create a HorizontalPodAutoscaler, and leave the number of pods to it.";
    let spec = ValueSpec::new(key.child("enabled"), Shape::Bool, description);
    plan.declare(spec.with_default(false).alternative())
}
