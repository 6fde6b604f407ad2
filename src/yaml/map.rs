//! The entries of a map, in the order in which they were written.

use std::ops::Deref;

use compact_str::CompactString;
use foldhash::HashMap;

use super::Node;

/// Up to this many keys, going through them is quicker than hashing. Nearly all maps are that small.
const FEW: usize = 24;

pub type Entry = (CompactString, Node);

/// It reads as a slice of entries.
#[derive(Debug, Clone, Default)]
pub struct Map {
    entries: Vec<Entry>,
    /// Where each key is, once there are more than a few. The box keeps every `Node` small.
    positions: Option<Box<HashMap<CompactString, usize>>>,
}

impl Map {
    fn position(&self, key: &str) -> Option<usize> {
        match &self.positions {
            Some(positions) => positions.get(key).copied(),
            None => self.entries.iter().position(|(name, _)| name == key),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.position(key).map(|position| &self.entries[position].1)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        self.position(key).map(|position| &mut self.entries[position].1)
    }

    /// Replaces an entry, or appends it.
    pub fn set(&mut self, key: &str, value: Node) {
        if let Some(old) = self.get_mut(key) {
            *old = value;
            return;
        }
        self.entries.push((key.into(), value));
        match &mut self.positions {
            Some(positions) => drop(positions.insert(key.into(), self.entries.len() - 1)),
            None => self.index(),
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Node> {
        let position = self.position(key)?;
        if let Some(positions) = &mut self.positions {
            positions.remove(key);
            positions.values_mut().for_each(|other| *other -= usize::from(*other > position));
        }
        Some(self.entries.remove(position).1)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&str, &mut Node)> {
        self.entries.iter_mut().map(|(key, value)| (key.as_str(), value))
    }

    pub fn retain(&mut self, mut test: impl FnMut(&str, &mut Node) -> bool) {
        self.entries.retain_mut(|(key, value)| test(key, value));
        self.index();
    }

    pub fn sort_keys(&mut self) {
        self.entries.sort_by(|a, b| a.0.cmp(&b.0));
        self.index();
    }

    /// Only the readers make such a map, and they hand none on.
    pub(super) fn repeats_a_key(&self) -> bool {
        match &self.positions {
            Some(positions) => positions.len() < self.entries.len(),
            None => self.iter().enumerate().any(|(at, (key, _))| self.position(key) != Some(at)),
        }
    }

    fn index(&mut self) {
        let keys = self.entries.iter().map(|(key, _)| key.clone());
        self.positions = (self.entries.len() > FEW).then(|| Box::new(keys.zip(0..).collect()));
    }
}

impl Deref for Map {
    type Target = [Entry];

    fn deref(&self) -> &[Entry] {
        &self.entries
    }
}

impl From<Vec<Entry>> for Map {
    fn from(entries: Vec<Entry>) -> Self {
        let mut map = Self { entries, positions: None };
        map.index();
        map
    }
}

impl From<Map> for Vec<Entry> {
    fn from(map: Map) -> Self {
        map.entries
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn keys_are_found_after_any_changes_at_any_size() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut map, mut model) = (Map::default(), BTreeMap::new());
        for step in 0..3000 {
            let key = random.usize(..3 * FEW).to_string();
            match random.u8(..100) {
                0 => map.sort_keys(),
                1 => {
                    map.retain(|other, _| other < key.as_str());
                    model.retain(|other, _| *other < key);
                }
                2..30 => assert_eq!(map.remove(&key), model.remove(&key)),
                _ => {
                    let value = Node::from(step.to_string().as_str());
                    map.set(&key, value.clone());
                    model.insert(key, value);
                }
            }
            assert_eq!(map.len(), model.len());
            assert!(model.iter().all(|(key, value)| map.get(key) == Some(value)));
        }
    }
}
