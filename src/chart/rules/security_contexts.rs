//! Security contexts, and the switch that fits them to OpenShift.

use super::Context;
use crate::chart::ValueSpec;
use crate::chart::plan::{Formula, Operation, Plan, Yields};
use crate::helm::Key;
use crate::kube::shapes;
use crate::support::diagnostic::Result;

/// OpenShift's restricted policy assigns these itself, from a range that each namespace has.
const FIXED_IDS: [&str; 3] = ["fsGroup", "runAsGroup", "runAsUser"];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let mut contexts = Vec::new();
    for workload in &context.workloads {
        for container in &workload.containers {
            let description = "Security context of the container.";
            let spec = ValueSpec::new(
                container.key.child("securityContext"),
                shapes::SECURITY_CONTEXT,
                description,
            );
            contexts.push((workload.index.at(container.path.key("securityContext")), spec));
        }
        let spec = ValueSpec::new(
            workload.key.child("podSecurityContext"),
            shapes::POD_SECURITY_CONTEXT,
            "Security context of the pods.",
        );
        contexts.push((workload.pod().join("spec.securityContext"), spec));
    }
    let has_ids = contexts
        .iter()
        .any(|(field, _)| plan.written(field).keys().any(|key| FIXED_IDS.contains(&key)));
    let description = "Leave out runAsUser, runAsGroup and fsGroup, which OpenShift's restricted policy assigns itself.";
    let openshift = if has_ids {
        plan.switch(Key::of("openshift.enabled"), false, description)
    } else {
        Formula::NEVER
    };

    for (field, spec) in contexts {
        let arguments = [("context", Formula::SUBJECT), ("openshift", openshift.clone())];
        plan.edit(field.clone(), Operation::Format(Formula::helper("securityContext", arguments)));
        if !plan.offer(field.clone(), spec) {
            for id in FIXED_IDS {
                plan.only_when(field.key(id), openshift.clone().negated())
                    .yielding(Yields::ToOuterValue);
            }
        }
    }
    Ok(())
}
