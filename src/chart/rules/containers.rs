//! The values of each container, but for its image and security context.

use super::Context;
use crate::chart::ValueSpec;
use crate::chart::plan::{Addition, Formula, Input, Operation, Plan};
use crate::kube::{FieldRef, Shape, shapes};
use crate::project::workloads::Container;
use crate::support::diagnostic::Result;

/// Fields of a container. Each value is named like its field, and `{name}` stands for the container's.
const CONTAINER_FIELDS: &[(&str, Shape, &str)] = &[(
    "resources",
    shapes::RESOURCES,
    "CPU and memory requests and limits of the {name} container.",
)];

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

            let extra = plan.renamed(&container.key.child("extraArgs"));
            let description =
                format!("Arguments of the container. To add to them, use `{}`.", extra.last());
            plan.offer(field.key("args"), spec("args", Shape::STRINGS, &description));
            plan.offer_items(
                field.key("args"),
                spec("extraArgs", Shape::STRINGS, "More arguments, after the others."),
            );
            offer_env(field.key("env"), container, plan);
            for &(name, shape, description) in CONTAINER_FIELDS {
                plan.offer(
                    field.key(name),
                    spec(name, shape, &description.replace("{name}", container.name())),
                );
            }
            for (name, purpose) in PROBES.into_iter().filter(|_| may_have_probes(container)) {
                let description = format!("{purpose} A new handler replaces the old.");
                plan.offer(field.key(name), spec(name, shapes::PROBE, &description));
                drop_old_handler(field.key(name), plan);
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
fn drop_old_handler(probe: FieldRef, plan: &mut Plan) {
    let handlers: Vec<_> =
        plan.written(&probe).keys().filter(|key| shapes::PROBE_HANDLERS.contains(key)).collect();
    if let [handler] = handlers[..] {
        let arguments = [("probe", Input::Subject.into()), ("default", Formula::str(handler))];
        plan.edit(probe, Operation::Format(Formula::helper("probe", arguments)));
    }
}

/// The variables stay in the template: Helm would merge two `valueFrom` maps into nonsense, and a
/// map would lose their order, on which `$(VAR)` depends.
fn offer_env(field: FieldRef, container: &Container, plan: &mut Plan) {
    let (key, written) = (container.key.child("env"), &container.node["env"]);
    if !Shape::OBJECTS.admits(written) || plan.is_dropped(&key) {
        return;
    }
    let mut description =
        "Variables by name: each is text or `{valueFrom: …}`, and null removes one.".to_owned();
    if written.has_children() {
        let names: Vec<_> =
            written.items().iter().map(|variable| variable["name"].text()).collect();
        description +=
            &format!(" Those that the chart sets keep their place: {}.", names.join(", "));
    }
    let given = plan.declare(ValueSpec::new(key.clone(), shapes::ENV, description));
    let addition = Addition::Overlaid {
        formula: Formula::helper("env", [("given", given), ("own", Input::Subject.into())]),
        name: key.to_string(),
        about: format!(
            "The variables of the {} container, before those of the values are laid over them.",
            container.name()
        ),
    };
    plan.edit(field, Operation::Add(addition));
}
