//! What differs between two renders of one chart.

use super::snapshot::Snapshot;
use crate::kube::{self, Address, Part};
use crate::yaml::{Node, Path};

/// A field that differs, or an object: then the address is empty.
#[derive(Debug, Clone)]
pub struct Change {
    /// The object and the address are those of the first render, unless only the second has them.
    pub object: String,
    pub address: Address,
    pub before: Option<Node>,
    pub after: Option<Node>,
}

impl Change {
    /// The object, and the path within it.
    pub fn field(&self) -> String {
        format!("{} {}", self.object, self.address.pattern()).trim_end().to_owned()
    }

    pub fn is_of_whole_object(&self) -> bool {
        self.address.0.is_empty()
    }
}

pub fn between(before: &Snapshot, after: &Snapshot) -> Vec<Change> {
    let mut changes = Vec::new();
    for (object, sides) in before.paired_with(after) {
        collect(object, Address::default(), sides.map(|seen| Some(&seen?.fields)), &mut changes);
    }
    changes
}

fn collect(object: &str, address: Address, sides: [Option<&Node>; 2], changes: &mut Vec<Change>) {
    let [before, after] = sides.map(|side| side.filter(|node| !node.is_null()));
    match (before, after) {
        _ if before == after => {}
        (Some(one), Some(other)) if one.is_map() && other.is_map() => {
            for (key, sides) in one.paired_with(other) {
                collect(object, address.key(key), sides, changes);
            }
        }
        (Some(one), Some(other)) if one.is_list() && other.is_list() => {
            for (part, sides) in align(one.items(), other.items()) {
                collect(object, address.join(part), sides, changes);
            }
        }
        _ => {
            let (object, before, after) = (object.to_owned(), before.cloned(), after.cloned());
            changes.push(Change { object, address, before, after });
        }
    }
}

/// A value may replace an item that has no name, or rename one. So if as many items are left over on each side,
/// they are paired in order.
fn align<'n>(before: &'n [Node], after: &'n [Node]) -> Vec<(Part, [Option<&'n Node>; 2])> {
    let mut pairing = kube::pair_items(before, after, Node::eq);
    let ([old, new], [removed, added]) = ([before, after].map(Part::of_items), pairing.unpaired());
    let is_nameless = |part: &Part| !part.is_flag() && !matches!(part, Part::Named(..));
    let is_successor = |(&from, &to): (&usize, &usize)| {
        let is_renamed = before[from].entries().len() > 2
            && before[from].differences(&after[to]) == [Path::of("name")];
        is_renamed || is_nameless(&old[from]) && is_nameless(&new[to])
    };
    if removed.len() == added.len() && removed.iter().zip(&added).all(is_successor) {
        removed.into_iter().zip(added).for_each(|(from, to)| pairing.join(from, to));
    }
    let [_, added] = pairing.unpaired();
    old.into_iter().chain(added.into_iter().map(|to| new[to].clone())).zip(pairing.all()).collect()
}
