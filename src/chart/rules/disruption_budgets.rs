//! A PodDisruptionBudget for each workload with replicas: the manifests' own, or an optional new one.

use std::collections::{HashMap, HashSet};

use super::Context;
use super::setting::{Setting, lift, scalar};
use crate::chart::Draft;
use crate::chart::template::{Expr, Tree};
use crate::kube::{self, Id, Shape};
use crate::project::workloads::{Pods, Workload};
use crate::support::diagnostic::Result;
use crate::yaml::{Data, Node, Path};

/// A budget has one of the two.
const BOUNDS: [(&str, &str); 2] = [
    ("minAvailable", "How many pods, or what share of them, have to stay up."),
    ("maxUnavailable", "How many pods, or what share of them, may be down at once."),
];

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    let pods = Pods::of(context.workloads);
    // For each workload, its budgets, and whether each is its alone.
    let mut budgets: HashMap<usize, Vec<(usize, bool)>> = HashMap::new();
    let mut taken = HashSet::new();
    for (index, budget) in context.objects(|object| object.is(kube::DISRUPTION_BUDGET)) {
        let covered = pods.selected_by(budget, &budget.root["spec"]["selector"]);
        covered.iter().for_each(|workload| {
            budgets.entry(workload.index).or_default().push((index, covered.len() == 1))
        });
        taken.insert(budget.id.clone());
    }
    for workload in context.workloads.iter().filter(|workload| workload.kind.has_replicas) {
        if draft.drops.covers(&workload.key.child("podDisruptionBudget")) {
            continue;
        }
        // Eviction refuses a pod that has two budgets, and a shared one is not this workload's to change.
        let (index, is_new) = match budgets.get(&workload.index).map(Vec::as_slice) {
            None => (add(workload, &mut taken, draft), true),
            Some([(index, true)]) => (*index, false),
            _ => continue,
        };
        offer(workload, index, is_new, draft)?;
    }
    Ok(())
}

/// `taken` are the budgets that exist.
fn add(workload: &Workload, taken: &mut HashSet<Id>, draft: &mut Draft) -> usize {
    let kind = kube::DISRUPTION_BUDGET;
    let mut id =
        Id { kind: kind.name.into(), group: kind.group.into(), ..workload.object.id.clone() };
    let source = &mut draft.templates[workload.index];
    let [name, namespace, selector] = ["metadata.name", "metadata.namespace", "spec.selector"]
        .map(|path| source.tree.copy(&Path::of(path)));
    let selector = selector.unwrap_or_else(|| {
        Tree::literal(Node::map([("matchLabels", workload.pod_field("metadata.labels").clone())]))
    });
    let conditions = source.conditions.clone();

    let mut name = name.unwrap_or_else(|| Tree::literal(id.name.as_str()));
    if taken.contains(&id) {
        let suffix = format!("-{}", workload.kind.name.to_lowercase());
        name.append_text(&suffix);
        id.name += &suffix;
    }
    let tree = Tree::map([
        ("apiVersion", Tree::literal("policy/v1")),
        ("kind", Tree::literal(kind.name)),
        (
            "metadata",
            Tree::map(
                [("name", name)]
                    .into_iter()
                    .chain(namespace.map(|namespace| ("namespace", namespace))),
            ),
        ),
        (
            "spec",
            Tree::map([("selector", selector), ("maxUnavailable", Tree::literal(Data::Int(1)))]),
        ),
    ]);
    taken.insert(id.clone());
    draft.add(id, tree, conditions)
}

fn offer(workload: &Workload, index: usize, is_new: bool, draft: &mut Draft) -> Result<()> {
    let key = workload.key.child("podDisruptionBudget");
    draft.values.describe(&key, "Limits how many of the pods a drain may evict.".into());
    let enabled = draft.switch(key.child("enabled"), !is_new, "Create a PodDisruptionBudget.")?;
    let is_installed = draft.templates[workload.index].conditions.last().cloned();
    let conditions = &mut draft.templates[index].conditions;
    conditions.extend(is_installed.filter(|_| !is_new));
    conditions.push(enabled);

    let written = BOUNDS.map(|(field, _)| {
        lift(draft, &(index, Path::of("spec").key(field))).map(|lifted| lifted.default)
    });
    let [Some(min), Some(max)] = written else { return Ok(()) };
    if min.is_null() == max.is_null()
        || !Shape::IntOrString.admits(&min)
        || !Shape::IntOrString.admits(&max)
    {
        return Ok(());
    }
    for (default, (field, description), (other, _)) in
        [(min, BOUNDS[0], BOUNDS[1]), (max, BOUNDS[1], BOUNDS[0])]
    {
        let is_default = !default.is_null();
        let description = if is_default {
            format!("{description} Ignored if `{other}` is set.")
        } else {
            description.to_owned()
        };
        let value = Setting::new(key.child(field), Shape::IntOrString, description)
            .declare_part(draft, default)?;
        if let Some(entry) = draft.templates[index].tree.ensure(&Path::of("spec").key(field)) {
            entry.conditions.push(if is_default {
                Expr::Value(key.child(other)).not_null().negated()
            } else {
                value.clone().not_null()
            });
            entry.tree = scalar(value, Shape::IntOrString);
        }
    }
    Ok(())
}
