//! Pairs the objects that a release removes with those that it adds in their place.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::Release;
use crate::kube::{Id, Object};

/// Each removed object with the added one of its kind that is most like it, and none twice.
/// `describe` gets 0 with an old object and 1 with a new one. It passes over an object by giving
/// `None`, as `likeness` does over a pair.
pub fn find<'a, T, L: Ord>(
    releases: [&'a Release; 2],
    describe: impl Fn(usize, &'a Object) -> Option<T>,
    likeness: impl Fn(&T, &T) -> Option<L>,
) -> Vec<(&'a Id, &'a Id)> {
    let [removed, added] = [0, 1].map(|side| {
        let objects = releases[side].objects.iter();
        objects
            .filter(|(id, _)| !releases[1 - side].objects.contains_key(id))
            .filter_map(|(id, object)| Some((id, describe(side, object)?)))
            .collect::<Vec<_>>()
    });
    let mut candidates = Vec::new();
    for (old, before) in &removed {
        // An object that only moves to another API group keeps its name.
        let is_renamed = |new: &Id| (&old.name, &old.namespace) != (&new.name, &new.namespace);
        for (new, after) in added.iter().filter(|(new, _)| new.kind == old.kind && is_renamed(new))
        {
            candidates.extend(
                likeness(before, after)
                    .map(|alike| (Reverse((alike, shared_ending(old, new))), *old, *new)),
            );
        }
    }
    candidates.sort();
    let (mut taken, mut pairs) = (BTreeSet::new(), Vec::new());
    for (_, old, new) in candidates {
        if !taken.contains(old) && !taken.contains(new) {
            taken.extend([old, new]);
            pairs.push((old, new));
        }
    }
    pairs
}

/// This settles a tie, since most renames change a prefix.
fn shared_ending(old: &Id, new: &Id) -> usize {
    old.name.bytes().rev().zip(new.name.bytes().rev()).take_while(|(a, b)| a == b).count()
}
