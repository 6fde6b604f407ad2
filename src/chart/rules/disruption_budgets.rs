//! A PodDisruptionBudget for each workload with replicas: the manifests' own, or an optional new one.

use std::collections::HashMap;

use serde_json::json;

use super::companions::{self, Companion};
use super::{Context, workloads};
use crate::chart::ValueSpec;
use crate::chart::plan::{Form, Formula, Plan};
use crate::helm::Key;
use crate::kube::{self, ObjectIdx, Shape};
use crate::project::workloads::Workload;
use crate::support::diagnostic::Result;

/// A budget has one of the two.
const BOUNDS: [(&str, &str); 2] = [
    ("minAvailable", "How many pods, or what share of them, have to stay up."),
    ("maxUnavailable", "How many pods, or what share of them, may be down at once."),
];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    // This has the budgets of each workload, each with whether it is that workload's alone.
    let mut budgets: HashMap<ObjectIdx, Vec<(ObjectIdx, bool)>> = HashMap::new();

    for (index, budget) in context.of_kind(kube::DISRUPTION_BUDGET) {
        let covered = context.pods.selected_by(budget, &budget.root["spec"]["selector"]);
        for workload in &covered {
            budgets.entry(workload.index).or_default().push((index, covered.len() == 1));
        }
    }
    for workload in context.workloads.iter().filter(|workload| workload.kind.has_replicas) {
        let key = workload.key.child("podDisruptionBudget");
        if plan.is_dropped(&key) {
            continue;
        }
        // Eviction refuses a pod that has two budgets, and a shared one is not this workload's to change.
        let found = budgets.get(&workload.index).map(Vec::as_slice);
        let (budget, is_installed, is_written) = match found {
            None => (add(context, workload, plan), Formula::exists(workload.index), false),
            Some([(index, true)]) => (*index, workloads::enabled(workload, plan), true),
            _ => continue,
        };
        plan.heading(&key, "Limits how many of the pods a drain may evict.");
        let enabled =
            plan.switch(key.child("enabled"), is_written, "Create a PodDisruptionBudget.");
        plan.only_when(budget, Formula::all([is_installed, enabled]));
        offer_bounds(budget, &key, plan);
        let (name, policies) =
            ("unhealthyPodEvictionPolicy", Shape::OneOf(&["IfHealthyBudget", "AlwaysAllow"]));
        let description =
            "AlwaysAllow lets a drain evict pods that are not ready, whatever the budget.";
        plan.offer(
            budget.field("spec").key(name),
            ValueSpec::new(key.child(name), policies, description),
        );
    }
    Ok(())
}

fn add(context: &Context, workload: &Workload, plan: &mut Plan) -> ObjectIdx {
    let body = json!({"spec": {"selector": null, "maxUnavailable": 1}});
    let budget = Companion {
        kind: kube::DISRUPTION_BUDGET,
        version: "v1",
        of: workload.index,
        suffix: "",
        body,
    }
    .add(context, plan);
    companions::select_pods(budget.field("spec.selector"), workload, plan);
    budget
}

fn offer_bounds(budget: ObjectIdx, key: &Key, plan: &mut Plan) {
    let field = |name: &str| budget.field("spec").key(name);
    let [min, max] = BOUNDS.map(|(name, _)| plan.written(&field(name)).clone());
    if min.is_null() == max.is_null()
        || !Shape::IntOrString.admits(&min)
        || !Shape::IntOrString.admits(&max)
    {
        return;
    }
    for (written, (name, purpose), (other, _)) in
        [(min, BOUNDS[0], BOUNDS[1]), (max, BOUNDS[1], BOUNDS[0])]
    {
        let mut description = purpose.to_owned();
        if !written.is_null() {
            description +=
                &format!(" Ignored if `{}` is set.", plan.renamed(&key.child(other)).last());
            plan.only_when(field(name), Formula::field(field(other)).not_null().negated());
        }
        let spec =
            ValueSpec::new(key.child(name), Shape::IntOrString, description).with_default(written);
        plan.tie_part(&[field(name)], spec, Form::Field);
    }
}
