//! The values of each workload itself.

use super::{Context, lifecycle};
use crate::chart::ValueSpec;
use crate::chart::plan::{Form, Formula, Operation, Plan};
use crate::kube::{FieldRef, Shape, shapes};
use crate::project::workloads::Workload;
use crate::support::diagnostic::Result;
use crate::yaml::Path;

/// Fields of a workload's `spec`, with the kinds that have them. Each value is named like its field.
const SPEC_FIELDS: &[(&str, &[&str], Shape, &str)] = &[
    (
        "replicas",
        &["Deployment", "StatefulSet"],
        Shape::COUNT,
        "Number of pods. Null leaves that to an autoscaler.",
    ),
    (
        "strategy",
        &["Deployment"],
        shapes::STRATEGY,
        "How pods are replaced. The type Recreate drops `rollingUpdate`.",
    ),
    (
        "updateStrategy",
        &["DaemonSet", "StatefulSet"],
        shapes::UPDATE_STRATEGY,
        "How pods are replaced. The type OnDelete drops `rollingUpdate`.",
    ),
    ("schedule", &["CronJob"], Shape::Str, "When to run, in cron format."),
    ("suspend", &["CronJob", "Job"], Shape::Bool, "Start no new pods."),
];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for workload in &context.workloads {
        let kind = workload.kind.name;
        plan.heading(&workload.key, format!("The {kind} {}.", workload.object.id.name));
        let references = context.references_to(workload.object).iter();
        let is_its_target = |path: &Path| {
            ["spec.scaleTargetRef.name", "spec.targetRef.name"].map(Path::of).contains(path)
        };
        let autoscalers = references
            .filter(|reference| is_its_target(&reference.field.path))
            .map(|reference| reference.field.object);
        let enabled = enabled(workload, plan);
        for object in autoscalers.chain([workload.index]) {
            plan.only_when(object, enabled.clone());
        }
        for &(name, _, shape, description) in
            SPEC_FIELDS.iter().filter(|(_, kinds, ..)| kinds.contains(&kind))
        {
            let field = workload.index.field("spec").key(name);
            let spec = ValueSpec::new(workload.key.child(name), shape, description);
            if name == "replicas" && !lifecycle::autoscalers(context, workload.object).is_empty() {
                plan.tie(std::slice::from_ref(&field), spec, Form::Field);
            } else {
                plan.offer(field.clone(), spec);
            }
            if [shapes::STRATEGY, shapes::UPDATE_STRATEGY].contains(&shape) {
                drop_unfit_rolling_update(field, plan);
            }
        }
        if workload.keeps_running() {
            let spec = ValueSpec::new(
                workload.key.child("revisionHistoryLimit"),
                Shape::COUNT,
                "How many old revisions to keep for a rollback.",
            );
            plan.offer(workload.index.field("spec.revisionHistoryLimit"), spec);
        }
    }
    Ok(())
}

/// The switch of a workload, which also takes along the objects that serve only it.
pub fn enabled(workload: &Workload, plan: &mut Plan) -> Formula {
    plan.switch(
        workload.key.child("enabled"),
        true,
        &format!("Install this {}.", workload.kind.name),
    )
}

fn drop_unfit_rolling_update(strategy: FieldRef, plan: &mut Plan) {
    let written = plan.written(&strategy);
    // What the manifests combine has to come back, even if it makes no sense.
    let is_contradictory = !written["rollingUpdate"].is_null()
        && !["", "RollingUpdate"].contains(&written["type"].text());
    if !is_contradictory {
        plan.edit(strategy, Operation::Format(Formula::SUBJECT.through("strategy")));
    }
}
