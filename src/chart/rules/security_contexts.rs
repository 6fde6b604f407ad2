//! Security contexts, and the switch that fits them to OpenShift.

use super::Context;
use super::setting::Setting;
use crate::chart::Draft;
use crate::chart::template::Expr;
use crate::helm::Key;
use crate::kube::shapes;
use crate::support::diagnostic::Result;
use crate::yaml::Node;

/// OpenShift's restricted policy assigns these itself, from a range that each namespace has.
const FIXED_IDS: [&str; 3] = ["fsGroup", "runAsGroup", "runAsUser"];

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    let mut contexts = Vec::new();
    for workload in context.workloads {
        for container in &workload.containers {
            let description = format!("Security context of the {} container.", container.name());
            let setting = Setting::new(
                container.key.child("securityContext"),
                shapes::SECURITY_CONTEXT,
                description,
            );
            contexts.push((workload, container.path.key("securityContext"), setting));
        }
        let setting = Setting::new(
            workload.key.child("podSecurityContext"),
            shapes::POD_SECURITY_CONTEXT,
            "Security context of the pods.",
        );
        contexts.push((workload, workload.pod().join("spec.securityContext"), setting));
    }
    let has_ids = contexts.iter().any(|(workload, path, _)| {
        workload.object.root.at(path).keys().any(|key| FIXED_IDS.contains(&key))
    });
    let description = "Leave out runAsUser, runAsGroup and fsGroup, which OpenShift's restricted policy assigns itself.";
    let openshift = has_ids
        .then(|| draft.switch(Key::of("openshift.enabled"), false, description))
        .transpose()?;

    for (workload, path, setting) in contexts {
        let to_yaml = |value: Expr, _: &Node| {
            Expr::helper(
                "securityContext",
                [("context", value)]
                    .into_iter()
                    .chain(openshift.clone().map(|on| ("openshift", on))),
            )
        };
        if !setting.offer_as(draft, &[(workload.index, path.clone())], to_yaml)?
            && let Some(openshift) = &openshift
        {
            FIXED_IDS.iter().for_each(|id| {
                draft.templates[workload.index]
                    .tree
                    .require(&path.key(id), &openshift.clone().negated())
            });
        }
    }
    Ok(())
}
