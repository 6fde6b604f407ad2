//! Puts trials that cannot hide each other into one render, since starting Helm is most of what a trial costs.

use super::survey::{Behaviour, Trial};
use crate::check::probe::first_fit;

/// One key that is not kept has its whole batch judged one by one.
const LARGEST: usize = 8;

pub fn of(behaviours: &[Behaviour]) -> Vec<Vec<&Trial>> {
    let simple = behaviours.iter().filter_map(|behaviour| match behaviour.trials.as_slice() {
        [trial] if !behaviour.has_fallback() => Some(trial),
        _ => None,
    });
    let mut batches = first_fit(
        simple.filter(|trial| !trial.changes.iter().any(|change| change.is_of_whole_object())),
        |(), batch, trial| {
            batch.len() < LARGEST && batch.iter().all(|other| are_apart(trial, other))
        },
        |_, _| {},
    );
    batches.retain(|batch| batch.len() > 2);
    batches
}

/// With equal samples, two keys that have changed places would go unseen.
fn are_apart(one: &Trial, other: &Trial) -> bool {
    let overlaps = one.changes.iter().any(|a| {
        other.changes.iter().any(|b| {
            a.object == b.object
                && (a.address.is_within(&b.address) || b.address.is_within(&a.address))
        })
    });
    one.context == other.context && one.setting.value != other.setting.value && !overlaps
}
