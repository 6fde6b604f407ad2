//! What differs between two renders of one chart.

use super::snapshot::Snapshot;
use crate::kube::{Address, Part};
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
    pub fn is_of_whole_object(&self) -> bool {
        self.address.0.is_empty()
    }
}

pub fn between(before: &Snapshot, after: &Snapshot) -> Vec<Change> {
    let mut changes = Vec::new();
    for (object, [one, other]) in before.paired_with(after) {
        let sides = [one, other].map(|seen| seen.map(|seen| &seen.fields));
        Walker { object, changes: &mut changes }.compare(Address::default(), sides);
    }
    changes
}

struct Walker<'a> {
    object: &'a str,
    changes: &'a mut Vec<Change>,
}

impl Walker<'_> {
    fn compare(&mut self, address: Address, sides: [Option<&Node>; 2]) {
        let [before, after] = sides.map(|side| side.filter(|node| !node.is_null()));
        match (before, after) {
            _ if before == after => {}
            (Some(one), Some(other)) if one.is_map() && other.is_map() => {
                for (key, sides) in one.paired_with(other) {
                    self.compare(address.key(key), sides);
                }
            }
            (Some(one), Some(other)) if one.is_list() && other.is_list() => {
                for (part, sides) in align(one.items(), other.items()) {
                    self.compare(address.join(part), sides);
                }
            }
            _ => self.changes.push(Change {
                object: self.object.to_owned(),
                address,
                before: before.cloned(),
                after: after.cloned(),
            }),
        }
    }
}

/// Pairs the items of two lists: by name or content, and the rest in order if as many are left on each side.
fn align<'n>(before: &'n [Node], after: &'n [Node]) -> Vec<(Part, [Option<&'n Node>; 2])> {
    let named =
        |items: &'n [Node]| Part::of_items(items).into_iter().zip(items).collect::<Vec<_>>();
    let (mut pairs, mut removed, mut added) = (Vec::new(), Vec::new(), named(after));
    for (part, item) in named(before) {
        let is_twin = |(other, twin): &(Part, &Node)| {
            *twin == item || *other == part && !matches!(part, Part::Index(_))
        };
        match added.iter().position(is_twin) {
            Some(at) => pairs.push((part, [Some(item), Some(added.remove(at).1)])),
            None => removed.push((part, item)),
        }
    }

    let is_nameless = |part: &Part| !part.is_flag() && !matches!(part, Part::Named(..));
    let is_successor = |((part, one), (other_part, other)): (&(Part, &Node), &(Part, &Node))| {
        let is_renamed = one.entries().len() > 2 && one.differences(other) == [Path::of("name")];
        is_renamed || is_nameless(part) && is_nameless(other_part)
    };
    if removed.len() == added.len() && removed.iter().zip(&added).all(is_successor) {
        let in_order = removed.into_iter().zip(added);
        pairs.extend(in_order.map(|((part, one), (_, other))| (part, [Some(one), Some(other)])));
        return pairs;
    }
    let by_content = |part: Part, item: &Node| match part {
        Part::Index(_) => Part::Equal(item.clone()),
        part => part,
    };
    pairs.extend(
        removed.into_iter().map(|(part, item)| (by_content(part, item), [Some(item), None])),
    );
    pairs
        .extend(added.into_iter().map(|(part, item)| (by_content(part, item), [None, Some(item)])));
    pairs
}
