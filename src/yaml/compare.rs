//! Where two trees differ.

use std::collections::BTreeMap;

use compact_str::CompactString;

use super::node::NULL;
use super::{Data, Node, Path, Step};

/// Neither the order of keys nor the place in a file is a difference.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.difference(other).is_none()
    }
}

impl Node {
    /// Each key of two maps, with its value in both.
    pub fn paired_with<'a>(&'a self, other: &'a Node) -> BTreeMap<&'a str, [Option<&'a Node>; 2]> {
        let mut pairs: BTreeMap<&str, [Option<&Node>; 2]> = BTreeMap::new();
        for (side, map) in [self, other].into_iter().enumerate() {
            map.entries()
                .iter()
                .for_each(|(key, value)| pairs.entry(key).or_default()[side] = Some(value));
        }
        pairs
    }

    /// The deepest paths at which two trees differ. Labels and annotations are told apart one by
    /// one, even if one side has none.
    pub fn differences(&self, other: &Node) -> Vec<Path> {
        let mut paths = Vec::new();
        self.collect_differences(other, &Path::default(), &mut paths);
        paths
    }

    fn collect_differences(&self, other: &Node, path: &Path, into: &mut Vec<Path>) {
        if self.difference(other).is_none() {
            return;
        }
        let is_metadata =
            matches!(path.keys().collect::<Vec<_>>()[..], ["metadata", "labels" | "annotations"]);
        match (&self.data, &other.data) {
            _ if is_metadata || self.is_map() && other.is_map() => {
                for (key, [ours, theirs]) in self.paired_with(other) {
                    ours.unwrap_or(&NULL).collect_differences(
                        theirs.unwrap_or(&NULL),
                        &path.key(key),
                        into,
                    );
                }
            }
            (Data::List(ours), Data::List(theirs)) if ours.len() == theirs.len() => {
                ours.iter().zip(theirs).enumerate().for_each(|(index, (item, twin))| {
                    item.collect_differences(twin, &path.index(index), into)
                });
            }
            // After an item that is lost or added, all the others differ too.
            (Data::List(ours), Data::List(theirs)) => {
                into.push(
                    path.index(
                        ours.iter()
                            .zip(theirs)
                            .take_while(|(item, twin)| item.difference(twin).is_none())
                            .count(),
                    ),
                );
            }
            _ => into.push(path.clone()),
        }
    }

    /// The first path at which two trees differ. The order of keys is no difference.
    pub fn difference(&self, other: &Node) -> Option<Path> {
        let below = |step: Step, mut path: Path| {
            path.0.insert(0, step);
            path
        };
        let same = match (&self.data, &other.data) {
            // Nearly always the keys are in the same order, which spares looking them up.
            (Data::Map(ours), Data::Map(theirs)) if self.keys().eq(other.keys()) => {
                let differ = |((key, value), (_, twin)): (&(CompactString, Node), &(_, Node))| {
                    Some(below(Step::Key(key.clone()), value.difference(twin)?))
                };
                return ours.iter().zip(theirs.iter()).find_map(differ);
            }
            (Data::Map(ours), Data::Map(theirs)) => {
                for (key, value) in ours.iter() {
                    let twin = theirs.get(key);
                    if let Some(path) =
                        twin.map_or(Some(Path::default()), |twin| value.difference(twin))
                    {
                        return Some(below(Step::Key(key.clone()), path));
                    }
                }
                let unmatched = other.keys().filter(|key| ours.get(key).is_none());
                return unmatched.min().map(|key| Path::default().key(key));
            }
            (Data::List(ours), Data::List(theirs)) if ours.len() == theirs.len() => {
                return ours.iter().zip(theirs).enumerate().find_map(|(index, (item, twin))| {
                    Some(below(Step::Index(index), item.difference(twin)?))
                });
            }
            (Data::Null, Data::Null) => true,
            (Data::Bool(a), Data::Bool(b)) => a == b,
            (Data::Int(a), Data::Int(b)) => a == b,
            (Data::Float(a), Data::Float(b)) => a == b,
            (Data::Str(a), Data::Str(b)) => a == b,
            _ => false,
        };
        (!same).then(Path::default)
    }
}
