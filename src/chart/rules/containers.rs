//! The values of each container, but for its image and security context.

use super::Context;
use super::setting::{Setting, lift};
use crate::chart::template::{Entry, Expr, Tree};
use crate::chart::{Definition, Draft};
use crate::kube::{Shape, shapes};
use crate::project::workloads::Container;
use crate::support::diagnostic::Result;
use crate::yaml::Node;

const PROBES: [(&str, &str); 3] = [
    ("livenessProbe", "Restarts the container when it fails."),
    ("readinessProbe", "Keeps traffic away while it fails."),
    ("startupProbe", "Holds the other probes back until it passes."),
];

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    for workload in context.workloads {
        for container in &workload.containers {
            let index = workload.index;
            let Container { key, path, .. } = container;
            offer_args(draft, index, container)?;
            offer_env(draft, index, container)?;
            let description = format!(
                "CPU and memory requests and limits of the {} container.",
                container.name()
            );
            Setting::new(key.child("resources"), shapes::RESOURCES, description)
                .offer(draft, (index, path.key("resources")))?;
            // Of the init containers, only a sidecar may have probes.
            if path.keys().next_back() == Some("containers")
                || container.node["restartPolicy"].text() == "Always"
            {
                for (field, purpose) in PROBES {
                    let setting = Setting::new(
                        key.child(field),
                        shapes::PROBE,
                        format!("{purpose} A new handler replaces the old."),
                    );
                    setting.offer_as(draft, &[(index, path.key(field))], probe)?;
                }
            }
            let mounts = Setting::new(
                key.child("extraVolumeMounts"),
                shapes::VOLUME_MOUNTS,
                "More volume mounts.",
            )
            .declare(draft)?;
            draft.templates[index].tree.extend(
                &path.key("volumeMounts"),
                mounts,
                Expr::Bound.yaml(),
            );
        }
    }
    Ok(())
}

fn probe(value: Expr, written: &Node) -> Expr {
    match written.keys().filter(|key| shapes::PROBE_HANDLERS.contains(key)).collect::<Vec<_>>()[..]
    {
        [handler] => Expr::helper("probe", [("probe", value), ("default", Expr::str(handler))]),
        _ => value.yaml(),
    }
}

fn offer_args(draft: &mut Draft, index: usize, container: &Container) -> Result<()> {
    let path = container.path.key("args");
    let setting = Setting::new(
        container.key.child("args"),
        Shape::STRINGS,
        "Arguments of the container. To add to them, use `extraArgs`.",
    );
    let site = (index, path.clone());
    // Flags that come and go stay in the template, if they are at the end.
    let optional =
        match draft.templates[index].tree.entry(&path).and_then(|entry| entry.tree.entries()) {
            Some(items) => items.split_off(
                items.iter().rposition(Entry::is_unconditional).map_or(0, |last| last + 1),
            ),
            None => Vec::new(),
        };
    let args = match setting.moved(draft, &site) {
        Some(moved) => Some(moved),
        None => {
            lift(draft, &site).map_or(Ok(None), |lifted| setting.declare_lifted(draft, &lifted))?
        }
    };
    let extra = Setting::new(
        container.key.child("extraArgs"),
        Shape::STRINGS,
        "More arguments, after the others.",
    )
    .declare(draft)?;
    let tree = &mut draft.templates[index].tree;
    if let Some(args) = args
        && let Some(entry) = tree.ensure(&path)
    {
        entry.conditions.retain(|condition| *condition != args.clone().not_null());
        if optional.is_empty() {
            entry.bind(Expr::Call("list", vec![args, extra]).through("concat"), Expr::Bound);
            return Ok(());
        }
        entry.tree = Tree::List(vec![Entry::splice(args, Expr::Bound.yaml())]);
    }
    optional.into_iter().for_each(|item| tree.push(&path, item));
    tree.extend(&path, extra, Expr::Bound.yaml());
    Ok(())
}

/// The variables stay in the template: Helm would merge two `valueFrom` maps into nonsense, and a
/// map would lose their order, on which `$(VAR)` depends.
fn offer_env<'a>(draft: &mut Draft<'a>, index: usize, container: &Container) -> Result<()> {
    let written = &container.node["env"];
    let (key, path) = (container.key.child("env"), container.path.key("env"));
    let own = draft.templates[index].tree.copy(&path);
    if !Shape::OBJECTS.admits(written)
        || matches!(own, Some(Tree::Computed(..)))
        || draft.drops.covers(&key)
    {
        return Ok(());
    }
    let mut description =
        "Variables by name: each is text or `{valueFrom: …}`, and null removes one.".to_owned();
    if written.has_children() {
        let names: Vec<_> =
            written.items().iter().map(|variable| variable["name"].text()).collect();
        description +=
            &format!(" Those that the chart sets keep their place: {}.", names.join(", "));
    }
    let value = Setting::new(key.clone(), shapes::ENV, description).declare(draft)?;

    let template = &mut draft.templates[index];
    let Some(entry) = template.tree.ensure(&path) else { return Ok(()) };
    let mut arguments = vec![("given", value)];
    if let Some(tree) =
        own.filter(|own| !matches!(own, Tree::Literal(node) if !node.has_children()))
    {
        let name = key.to_string();
        let about = format!(
            "The variables of the {} container, before those of the values are laid over them.",
            container.name()
        );
        arguments.push(("own", Expr::Defined(name.clone())));
        template.definitions.push(Definition { name, about, tree });
    }
    entry.bind(Expr::helper("env", arguments), Expr::Bound);
    Ok(())
}
