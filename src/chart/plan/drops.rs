//! The patterns of `drop`, and which of them have matched a key.

use std::collections::HashSet;

use crate::helm::Key;
use crate::support::source::Located;
use crate::support::wildcard::matches_with_stars;

pub struct Drops<'a> {
    /// These patterns have no star, so they can be looked up.
    exact: HashSet<&'a str>,
    with_stars: Vec<&'a str>,
    matched: HashSet<&'a str>,
}

impl<'a> Drops<'a> {
    pub fn new(patterns: &'a [Located]) -> Self {
        let (with_stars, exact): (Vec<_>, Vec<_>) = patterns
            .iter()
            .map(|pattern| pattern.value.as_str())
            .partition(|text| text.contains('*'));
        Self { exact: exact.into_iter().collect(), with_stars, matched: HashSet::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.exact.is_empty() && self.with_stars.is_empty()
    }

    /// Whether a pattern names a key, or a group that it is in. Each one that does is remembered.
    pub fn match_key(&mut self, key: &Key) -> bool {
        let mut is_named = false;
        for length in 1..=key.parts().len() {
            let start = key.parts()[..length].join(".");
            let globs = self.with_stars.iter().filter(|glob| matches_with_stars(glob, &start));
            for pattern in globs.chain(self.exact.get(start.as_str())) {
                self.matched.insert(pattern);
                is_named = true;
            }
        }
        is_named
    }

    pub fn has_matched(&self, pattern: &str) -> bool {
        self.matched.contains(pattern)
    }
}
