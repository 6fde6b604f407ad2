//! Reports what a plain `helm uninstall` would leave in a state that is hard to get out of.

use std::collections::BTreeSet;

use super::{Context, webhook_switches};
use crate::chart::Instance;
use crate::chart::plan::Plan;
use crate::helm::KEEP_POLICY;
use crate::kube::{self, Object, ObjectIdx};
use crate::project::workloads::Workload;
use crate::support::diagnostic::{Lint, Result, Warning, listing};

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    report_instances(context, plan);
    report_conversions(context, plan);
    Ok(())
}

/// Helm deletes an operator along with its objects, and only the operator can take their finalizers off.
fn report_instances(context: &Context, plan: &mut Plan) {
    if !context.workloads.iter().any(Workload::keeps_running) {
        return;
    }
    let mut stranded = Vec::new();
    for (_, crd) in context.of_kind(kube::CRD) {
        let spec = &crd.root["spec"];
        let instances =
            context.manifests.of_kind(spec["names"]["kind"].text()).map(|(_, object)| object);
        for object in instances.filter(|object| {
            object.id.group == spec["group"].text()
                && object.annotations()[KEEP_POLICY].text() != "keep"
        }) {
            plan.notes.instances.push(Instance {
                resource: crd.id.name.clone(),
                name: object.id.name.clone(),
                is_namespaced: spec["scope"].text() != "Cluster",
                namespace: object.id.namespace.clone(),
            });
            stranded.push(object);
        }
    }
    let problem =
        "an uninstall stops the operator at once, so a finalizer on these would never be taken off";
    warn(problem, &stranded, plan);
}

fn report_conversions(context: &Context, plan: &mut Plan) {
    let callers: BTreeSet<ObjectIdx> =
        webhook_switches::servers(context).keys().map(|caller| caller.object).collect();
    let crds: Vec<&Object> = callers
        .into_iter()
        .map(|index| &context.manifests[index])
        .filter(|object| object.is(kube::CRD))
        .collect();
    plan.notes.converted_crds.extend(crds.iter().map(|crd| crd.id.name.clone()));
    warn(
        "an uninstall keeps these CRDs, but deletes the Service that converts their versions",
        &crds,
        plan,
    );
}

fn warn(problem: &str, objects: &[&Object], plan: &mut Plan) {
    let Some(first) = objects.first() else { return };
    let message =
        format!("{problem}: {}", listing(objects.iter().map(|object| object.id.to_string())));
    let help = "the chart's README gives installers the order to follow; once you have read it, add \"uninstall-order\" to `allow`";
    plan.warnings.push(Warning::new(Lint::UninstallOrder, message).at(first.place()).help(help));
}
