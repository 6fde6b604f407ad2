//! A set of value keys that tells, without a scan, whether any lies within or around another key.

use std::collections::BTreeSet;

use crate::helm::Key;

#[derive(Debug, Clone, Default)]
pub struct KeySet(BTreeSet<Key>);

impl KeySet {
    pub fn insert(&mut self, key: Key) {
        self.0.insert(key);
    }

    pub fn contains(&self, key: &Key) -> bool {
        self.0.contains(key)
    }

    /// Whether the set has a key, or one below it. Those below it come right after it in the order.
    pub fn has_within(&self, group: &Key) -> bool {
        self.0.range(group..).next().is_some_and(|next| next.is_within(group))
    }

    /// Whether [`Key::overlaps`] holds for any key of the set.
    pub fn overlaps(&self, key: &Key) -> bool {
        self.has_within(key) || key.groups().any(|group| self.contains(&group))
    }
}

impl FromIterator<Key> for KeySet {
    fn from_iter<I: IntoIterator<Item = Key>>(keys: I) -> Self {
        Self(keys.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_answers_as_a_scan_would() {
        let keys = ["a.b", "a.b.c", "a.bb.c", "b"].map(Key::of);
        let set: KeySet = keys.iter().cloned().collect();
        for key in ["a", "a.a", "a.b", "a.b.d", "a.ba", "a.bb", "ab", "b.c.d", "c"].map(Key::of) {
            assert_eq!(
                set.has_within(&key),
                keys.iter().any(|member| member.is_within(&key)),
                "{key}"
            );
            assert_eq!(
                set.overlaps(&key),
                keys.iter().any(|member| member.overlaps(&key)),
                "{key}"
            );
        }
    }
}
