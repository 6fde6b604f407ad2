//! The resources, probes and mounts of each container.

use super::{Context, ports};
use crate::chart::ValueSpec;
use crate::chart::plan::{Formula, Operation, Plan};
use crate::kube::{FieldRef, shapes};
use crate::project;
use crate::project::ports::Port;
use crate::project::workloads::{Container, Workload};
use crate::support::diagnostic::Result;

const PROBES: [(&str, &str); 3] = [
    ("livenessProbe", "Restarts the container when it fails."),
    ("readinessProbe", "Keeps traffic away while it fails."),
    ("startupProbe", "Holds the other probes back until it passes."),
];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for workload in &context.workloads {
        for container in &workload.containers {
            let field = workload.index.at(container.path.clone());
            let spec = |name: &str, shape, description: &str| {
                ValueSpec::new(container.key.child(name), shape, description)
            };
            plan.offer(
                field.key("resources"),
                spec(
                    "resources",
                    shapes::RESOURCES,
                    "CPU and memory requests and limits of the container.",
                ),
            );
            for (name, purpose) in PROBES.into_iter().filter(|_| may_have_probes(container)) {
                let spec = spec(
                    name,
                    shapes::PROBE,
                    &format!("{purpose} A new handler replaces the old."),
                );
                if workload.keeps_running() || !container.node[name].is_null() {
                    offer_probe(context, workload, field.key(name), spec, plan);
                }
            }
            plan.offer_items(
                field.key("volumeMounts"),
                spec("extraVolumeMounts", shapes::VOLUME_MOUNTS, "More volume mounts."),
            );
        }
    }
    Ok(())
}

/// Of the init containers, only a sidecar may have probes.
fn may_have_probes(container: &Container) -> bool {
    container.path.keys().next_back() == Some("containers")
        || container.node["restartPolicy"].text() == "Always"
}

/// Helm merges a new handler with the default one, and a probe may have only one.
fn offer_probe(
    context: &Context,
    workload: &Workload,
    probe: FieldRef,
    spec: ValueSpec,
    plan: &mut Plan,
) {
    let is_offered = plan.offer(probe.clone(), spec);
    let written = workload.object.root.at(&probe.path);
    let handlers: Vec<_> =
        written.keys().filter(|key| shapes::PROBE_HANDLERS.contains(key)).collect();
    let [handler] = handlers[..] else { return };
    let called = project::ports::called_by(&written[handler]);
    let is_probed = |port: &&Port| called == Some(port.number);
    let mut moved = Formula::NULL;
    if let Some(port) = context.ports_of(workload).iter().find(is_probed)
        && let Some(value) = ports::value(context, workload, port, plan)
    {
        if !is_offered && handler != "exec" {
            ports::follow(probe.key(handler).key("port"), port, &value, plan);
        }
        moved = ports::from_and_to(port, value);
    }
    let arguments =
        [("probe", Formula::SUBJECT), ("default", Formula::str(handler)), ("port", moved)];
    plan.edit(probe, Operation::Format(Formula::helper("probe", arguments)));
}
