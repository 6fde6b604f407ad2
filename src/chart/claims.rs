//! What `release.toml` takes away from the standard values: fields that it exposes, and keys that it drops.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::chart::template::Expr;
use crate::helm::Key;
use crate::support::source::{Located, Place};
use crate::support::wildcard::matches_with_stars;
use crate::yaml::Path;

/// A field that is exposed.
#[derive(Debug)]
pub struct Claim {
    pub template: usize,
    pub path: Path,
    /// If only one flag at that path is exposed, its name.
    pub flag: Option<String>,
    pub key: Key,
    pub place: Option<Place>,
    /// What reads the value, once it is declared.
    pub value: Option<Expr>,
}

impl Claim {
    pub fn overlaps(&self, other: &Self) -> bool {
        let is_nested =
            self.path.0.starts_with(&other.path.0) || other.path.0.starts_with(&self.path.0);
        let are_two_flags = self.flag.is_some() && other.flag.is_some() && self.flag != other.flag;
        self.template == other.template && is_nested && !are_two_flags
    }
}

/// The patterns of `drop`, each with whether it has matched yet.
#[derive(Debug, Default)]
pub struct Drops(Vec<(Located, AtomicBool)>);

impl Drops {
    pub fn new(patterns: &[Located]) -> Self {
        Self(patterns.iter().map(|pattern| (pattern.clone(), false.into())).collect())
    }

    /// Whether a pattern matches the key, or a group that it is in.
    pub fn covers(&self, key: &Key) -> bool {
        let starts = || (1..=key.parts().len()).map(|length| key.parts()[..length].join("."));
        let matching = self.0.iter().filter(|(pattern, _)| {
            starts().any(|start| matches_with_stars(&pattern.value, &start))
        });
        matching.map(|(_, is_used)| is_used.store(true, Relaxed)).count() > 0
    }

    pub fn unused(&self) -> impl Iterator<Item = &Located> {
        self.0.iter().filter(|(_, is_used)| !is_used.load(Relaxed)).map(|(pattern, _)| pattern)
    }
}
