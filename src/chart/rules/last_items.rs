//! `[[chart.set]]` with `last`: the items that end a list stay after whatever values add to it.

use std::collections::{HashMap, HashSet};

use super::Context;
use super::targets::{existing, place_of_path};
use crate::chart::plan::{Operation, Owner, Plan};
use crate::config::FieldSelector;
use crate::kube::FieldRef;
use crate::kube::args;
use crate::support::diagnostic::{Error, Result};
use crate::support::source::Place;
use crate::yaml::{Node, Step};

/// An item that a rule names.
struct Item {
    list: FieldRef,
    position: usize,
    place: Option<Place>,
}

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let mut items = Vec::new();
    for selector in &context.settings.rules.sets.last {
        items.extend(locate(context, selector)?);
    }
    items.sort_by_key(|item| item.position);
    let mut positions: HashMap<FieldRef, HashSet<usize>> = HashMap::new();
    for item in &items {
        positions.entry(item.list.clone()).or_default().insert(item.position);
    }
    // The first item of each list stands for all of them.
    for Item { list, position: start, place } in items {
        let Some(chosen) = positions.remove(&list) else { continue };
        let written = plan.written(&list).items();
        let refusal = |at: usize, problem: &str, help: &str| {
            let item = plan.describe(&list.index(at));
            Err(Error::input(format!("{item} {problem}")).at(place.clone()).help(help))
        };
        if let Some(at) = (start..written.len()).find(|at| !chosen.contains(at)) {
            return refusal(
                at,
                "follows an item that is to be last",
                "move that item to the end of the list in the manifests, or make this one last too",
            );
        }
        if let Some(at) = earlier_twin(written, start) {
            return refusal(
                at,
                "cannot be told from an equal item that is to be last",
                "remove one of them, or make all items from this one on last",
            );
        }
        plan.owner = Owner::Maintainer(place);
        plan.edit(list, Operation::Last(start));
    }
    Ok(())
}

fn locate(context: &Context, selector: &FieldSelector) -> Result<Vec<Item>> {
    let place = place_of_path(selector);
    context.in_each_target(selector, |index, object| {
        let items = existing(selector, object)?.into_iter().map(|path| match path.0.last() {
            Some(&Step::Index(position)) => {
                Ok(Item { list: index.at(path.parent()), position, place: place.clone() })
            }
            _ => Err(Error::input(format!("`{path}` of {} is no item of a list", object.id))
                .at(place.clone())
                .help("end the path in an item, such as `[name=certs]` or `[=--verbose]`")),
        });
        items.collect()
    })
}

/// An item before `start` that the helper would take for a later one. It finds a flag's value by the flag.
fn earlier_twin(items: &[Node], start: usize) -> Option<usize> {
    let arguments = args::read(&items[start..]).into_iter();
    arguments
        .map(|argument| start + argument.items.start)
        .find_map(|at| items[..start].iter().position(|item| *item == items[at]))
}
