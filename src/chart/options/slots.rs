//! Finds one order for the items of a list that holds in every variant.
//!
//! A patch may put its items first or last, and a strategic merge also moves the ones that it
//! changes. The template has a slot for each place that an item may take, and shows those that
//! the options call for.

use std::collections::{BTreeSet, HashMap, HashSet};

use similar::{Algorithm, DiffOp};

use super::cases::Cases;
use crate::config::OptionSet;

/// What makes two items the same one, whatever options have changed in them.
pub type Identity = usize;

struct Slot<'v> {
    identity: Identity,
    /// The options that first put the item here. No variant without them uses the slot.
    owner: &'v OptionSet,
    /// The variants with those options that do not use it.
    unused_in: Vec<&'v OptionSet>,
    /// The slots that some variant has right after this one.
    followers: BTreeSet<usize>,
    /// The position of its item in each variant that uses it, by the variant's position.
    items: HashMap<usize, usize>,
}

/// The slots in their order. Each has the position of its item in each variant that uses it.
pub fn arrange(cases: &Cases<Vec<Identity>>) -> Vec<HashMap<usize, usize>> {
    let mut slots: Vec<Slot> = Vec::new();
    let Some((least, plain)) = cases.first() else { return Vec::new() };
    for (case, (on, items)) in cases.iter().enumerate() {
        let is_one_more = least.is_subset(on) && on.len() == least.len() + 1;
        let unmoved = is_one_more.then(|| unmoved(plain, items));
        let mut previous = None;
        for (position, &identity) in items.iter().enumerate() {
            // The first slots are those of the first variant, in its order.
            let found = match &unmoved {
                Some(unmoved) => unmoved.get(&position).copied(),
                None => free_slot(&slots, case, on, &items[position..], previous),
            };
            let slot = found.unwrap_or(slots.len());
            if found.is_none() {
                slots.push(Slot {
                    identity,
                    owner: on,
                    unused_in: Vec::new(),
                    followers: BTreeSet::new(),
                    items: HashMap::new(),
                });
            }
            slots[slot].items.insert(case, position);
            if let Some(previous) = previous.replace(slot) {
                slots[previous].followers.insert(slot);
            }
        }
        for slot in slots
            .iter_mut()
            .filter(|slot| slot.owner.is_subset(on) && !slot.items.contains_key(&case))
        {
            slot.unused_in.push(on);
        }
    }
    in_order(slots)
}

/// The longest run of items that have kept their order: the old position of each, by its new one.
fn unmoved(old: &[Identity], new: &[Identity]) -> HashMap<usize, usize> {
    let mut positions = HashMap::new();
    for step in similar::capture_diff_slices(Algorithm::Myers, old, new) {
        if let DiffOp::Equal { old_index, new_index, len } = step {
            positions.extend((0..len).map(|offset| (new_index + offset, old_index + offset)));
        }
    }
    positions
}

/// The slot for the first of the `remaining` items of a variant, if one can come after the previous item's.
fn free_slot(
    slots: &[Slot],
    case: usize,
    on: &OptionSet,
    remaining: &[Identity],
    previous: Option<usize>,
) -> Option<usize> {
    let is_free = |slot: &Slot| {
        slot.identity == remaining[0] && slot.owner.is_subset(on) && !slot.items.contains_key(&case)
    };
    let is_expected =
        |at: &usize| slots[*at].unused_in.iter().all(|without| !without.is_subset(on));
    let (mut expected, others): (Vec<usize>, Vec<usize>) =
        (0..slots.len()).filter(|&at| is_free(&slots[at])).partition(is_expected);
    // If several options move or add one item, the last of them decides where it is.
    if expected.len() > remaining.iter().filter(|identity| **identity == remaining[0]).count() {
        expected.reverse();
    }
    expected
        .into_iter()
        .chain(others)
        .find(|&slot| previous.is_none_or(|previous| !precedes(slots, slot, previous)))
}

fn precedes(slots: &[Slot], first: usize, second: usize) -> bool {
    let (mut open, mut seen) = (vec![first], HashSet::new());
    while let Some(slot) = open.pop() {
        open.extend(slots[slot].followers.iter().filter(|&&follower| seen.insert(follower)));
    }
    seen.contains(&second)
}

/// Puts each slot before its followers, and otherwise the older first.
fn in_order(mut slots: Vec<Slot>) -> Vec<HashMap<usize, usize>> {
    let mut waits_for = vec![0; slots.len()];
    for &follower in slots.iter().flat_map(|slot| &slot.followers) {
        waits_for[follower] += 1;
    }
    let mut ready: BTreeSet<usize> =
        (0..slots.len()).filter(|&slot| waits_for[slot] == 0).collect();
    let mut ordered = Vec::new();
    while let Some(slot) = ready.pop_first() {
        for &follower in &slots[slot].followers {
            waits_for[follower] -= 1;
            if waits_for[follower] == 0 {
                ready.insert(follower);
            }
        }
        ordered.push(std::mem::take(&mut slots[slot].items));
    }
    ordered
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_variant_comes_back_in_its_own_order() {
        let sets: Vec<OptionSet> =
            [&[][..], &[0], &[1], &[2], &[0, 1], &[0, 2], &[1, 2], &[0, 1, 2]]
                .iter()
                .map(|set| set.iter().copied().map(crate::config::OptionIdx).collect())
                .collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let cases: Cases<Vec<Identity>> = sets
                .iter()
                .map(|on| (on, (0..random.usize(..7)).map(|_| random.usize(..5)).collect()))
                .collect();
            let slots = arrange(&cases);
            for (case, (_, items)) in cases.iter().enumerate() {
                let shown: Vec<usize> =
                    slots.iter().filter_map(|slot| slot.get(&case).copied()).collect();
                assert_eq!(shown, Vec::from_iter(0..items.len()), "{cases:?}");
            }
        }
    }
}
