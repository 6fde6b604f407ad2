//! The variables of each container.
//!
//! They stay in the template: Helm would merge two `valueFrom` maps into nonsense, and a map would
//! lose their order, on which `$(NAME)` depends.

use super::{Context, illustration};
use crate::chart::ValueSpec;
use crate::chart::plan::{Addition, Formula, Operation, Plan};
use crate::helm::Key;
use crate::kube::{FieldRef, Shape, shapes};
use crate::project::withheld::Withheld;
use crate::project::workloads::Container;
use crate::support::diagnostic::Result;
use crate::yaml::Node;

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let withheld = Withheld::of(context.settings, context.manifests);
    for workload in &context.workloads {
        for container in &workload.containers {
            let field = workload.index.at(container.path.clone());
            offer(field.key("env"), container, &withheld, plan);
            let description = "More Secrets and ConfigMaps whose entries become variables.";
            plan.offer_items(
                field.key("envFrom"),
                ValueSpec::new(container.key.child("envFrom"), Shape::OBJECTS, description),
            );
        }
    }
    Ok(())
}

fn offer(field: FieldRef, container: &Container, withheld: &Withheld, plan: &mut Plan) {
    let (key, written) = (container.key.child("env"), &container.node["env"]);
    if !Shape::OBJECTS.admits(written) || plan.is_dropped(&key) {
        return;
    }
    let description =
        "Variables for every container that does not set them itself, such as those for a proxy.";
    // Parent charts often use this key for the name of a stage, which the helper passes over.
    let common = ValueSpec::new(
        Key::of("global.env"),
        Shape::Either(&shapes::ENV, &Shape::Str),
        description,
    );
    let common = plan.declare(common);

    let description = "Variables by name, or as a pod lists them. Each changes one in place or \
        is added; null removes it.";
    let variables = written.items().iter().enumerate().map(|(position, variable)| {
        (
            variable["name"].text(),
            field.index(position),
            variable
                .get("valueFrom")
                .map_or(variable["value"].clone(), |from| Node::map([("valueFrom", from.clone())])),
        )
    });
    let given = plan.declare(ValueSpec {
        illustration: illustration::of_entries(variables, withheld),
        ..ValueSpec::new(key.clone(), shapes::ENV, description)
    });
    let addition = Addition::Overlaid {
        formula: Formula::helper(
            "env",
            [("own", Formula::SUBJECT), ("given", given), ("common", common)],
        ),
        takes_list: false,
        name: key.to_string(),
        about: format!(
            "The variables of the {} container, before those of the values are laid over them.",
            container.name()
        ),
    };
    plan.edit(field, Operation::Add(addition));
}
