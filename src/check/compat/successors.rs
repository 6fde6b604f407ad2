//! Pairs the objects that a release removes with those that it adds in their place.

use super::Release;
use crate::kube::{Id, Object};
use crate::support::pairing::Pairing;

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
    let pairing = Pairing::new(&removed, &added).by_likeness(|(old, before), (new, after)| {
        // An object that only moves to another API group keeps its name.
        let is_renamed = (&old.name, &old.namespace) != (&new.name, &new.namespace);
        (new.kind == old.kind && is_renamed).then_some(())?;
        Some((likeness(before, after)?, shared_ending(old, new)))
    });
    pairing.pairs().map(|((old, _), (new, _))| (*old, *new)).collect()
}

/// This settles a tie, since most renames change a prefix.
fn shared_ending(old: &Id, new: &Id) -> usize {
    old.name.bytes().rev().zip(new.name.bytes().rev()).take_while(|(a, b)| a == b).count()
}
