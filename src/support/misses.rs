//! The settings that match nothing.
//!
//! A chart with options is planned once for each variant of its manifests. A setting may be about
//! an object that only an option adds, or that one removes. So it is only wrong if it misses in all.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::support::diagnostic::{Error, Result};
use crate::support::source::Place;

#[derive(Debug, Clone, Default)]
pub struct Misses {
    /// If this is `None`, a miss is an error at once.
    deferred: Option<Arc<Mutex<Outcomes>>>,
}

/// The first miss of each setting by its position in the file, or `None` once it has matched.
type Outcomes = BTreeMap<usize, Option<Error>>;

impl Misses {
    pub fn deferred() -> Self {
        Self { deferred: Some(Arc::default()) }
    }

    /// Takes note of whether the setting at a place has matched. A deferred miss gives `None`.
    pub fn note<T>(&self, place: &Option<Place>, outcome: Result<T>) -> Result<Option<T>> {
        let (Some(deferred), Some(place)) = (&self.deferred, place) else {
            return outcome.map(Some);
        };
        let mut outcomes = deferred.lock().unwrap_or_else(PoisonError::into_inner);
        match &outcome {
            Ok(_) => _ = outcomes.insert(place.span.start, None),
            Err(miss) => _ = outcomes.entry(place.span.start).or_insert_with(|| Some(miss.clone())),
        }
        Ok(outcome.ok())
    }

    /// Refuses the first setting that has never matched.
    pub fn require_none(&self) -> Result<()> {
        let Some(deferred) = &self.deferred else { return Ok(()) };
        let outcomes = deferred.lock().unwrap_or_else(PoisonError::into_inner);
        outcomes.values().flatten().next().cloned().map_or(Ok(()), Err)
    }
}
