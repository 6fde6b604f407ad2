//! Paths to the nodes of a tree, and ways to find them.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use compact_str::CompactString;

use super::node::NULL;
use super::{Data, Node};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Step {
    Key(CompactString),
    Index(usize),
}

/// The way from a root to one node.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Path(pub Vec<Step>);

impl Path {
    /// The path of keys that `dotted` spells, such as `spec.template`.
    pub fn of(dotted: &str) -> Self {
        Self::default().join(dotted)
    }

    pub fn join(&self, dotted: &str) -> Self {
        let keys = dotted.split('.').filter(|key| !key.is_empty()).map(|key| Step::Key(key.into()));
        Self(self.0.iter().cloned().chain(keys).collect())
    }

    /// One key further; unlike in [`Path::join`], it may contain dots.
    pub fn key(&self, key: &str) -> Self {
        self.step(Step::Key(key.into()))
    }

    pub fn index(&self, index: usize) -> Self {
        self.step(Step::Index(index))
    }

    fn step(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }

    pub fn parent(&self) -> Self {
        Self(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    /// The keys on the way, without the list indexes between them.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().filter_map(|step| match step {
            Step::Key(key) => Some(key.as_str()),
            Step::Index(_) => None,
        })
    }
}

/// Spelt as kustomize spells a `fieldPath`.
impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            if position > 0 {
                f.write_str(".")?;
            }
            match step {
                Step::Key(key) if key.contains('.') => write!(f, "[{key}]")?,
                Step::Key(key) => f.write_str(key)?,
                Step::Index(index) => write!(f, "{index}")?,
            }
        }
        Ok(())
    }
}

impl Node {
    pub fn find(&self, path: &Path) -> Option<&Node> {
        self.follow(&path.0)
    }

    pub fn follow(&self, steps: &[Step]) -> Option<&Node> {
        steps.iter().try_fold(self, |node, step| match step {
            Step::Key(key) => node.get(key),
            Step::Index(index) => node.items().get(*index),
        })
    }

    /// Like [`Node::find`], but null where nothing is.
    pub fn at(&self, path: &Path) -> &Node {
        self.find(path).unwrap_or(&NULL)
    }

    pub fn find_mut(&mut self, path: &Path) -> Option<&mut Node> {
        path.0.iter().try_fold(self, |node, step| match step {
            Step::Key(key) => node.get_mut(key),
            Step::Index(index) => match &mut node.data {
                Data::List(items) => items.get_mut(*index),
                _ => None,
            },
        })
    }

    /// Sets the node at a path, adding the maps on the way.
    pub fn put(&mut self, path: &Path, node: Node) {
        let parent = path.parent();
        if self.find(&parent).is_none() {
            self.put(&parent, Node::empty_map());
        }
        if let (Some(map), Some(Step::Key(key))) = (self.find_mut(&parent), path.0.last()) {
            map.set(key, node);
        }
    }

    /// The nodes that a dotted pattern reaches, in which `*` stands for each item of a list.
    pub fn select(&self, pattern: &str) -> Vec<(Path, &Node)> {
        let mut found = vec![(Path::default(), self)];
        for part in pattern.split('.') {
            let mut below = Vec::new();
            for (path, node) in found {
                if part == "*" {
                    let items = node.items().iter().enumerate();
                    below.extend(items.map(|(index, item)| (path.index(index), item)));
                } else {
                    below.extend(node.get(part).map(|child| (path.key(part), child)));
                }
            }
            found = below;
        }
        found
    }

    /// Visits this node and those below it, but goes no deeper where `visit` returns false.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&Path, &'a Node) -> bool) {
        self.walk_from(&mut Path::default(), visit);
    }

    fn walk_from<'a>(&'a self, path: &mut Path, visit: &mut impl FnMut(&Path, &'a Node) -> bool) {
        if !visit(path, self) {
            return;
        }
        let items = self.items().iter().enumerate().map(|(index, item)| (Step::Index(index), item));
        let entries = self.entries().iter().map(|(key, value)| (Step::Key(key.clone()), value));
        for (step, child) in items.chain(entries) {
            path.0.push(step);
            child.walk_from(path, visit);
            path.0.pop();
        }
    }

    /// Each key of two maps, with its value in both. Looking each up would take the square of their size.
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
            // Nearly always the keys are in the same order, which spares the table.
            (Data::Map(ours), Data::Map(theirs)) if self.keys().eq(other.keys()) => {
                let differ = |((key, value), (_, twin)): (&(CompactString, Node), &(_, Node))| {
                    Some(below(Step::Key(key.clone()), value.difference(twin)?))
                };
                return ours.iter().zip(theirs).find_map(differ);
            }
            (Data::Map(ours), Data::Map(theirs)) => {
                let mut unmatched: HashMap<_, _> =
                    theirs.iter().map(|(key, value)| (key, value)).collect();
                for (key, value) in ours {
                    let found = unmatched
                        .remove(key)
                        .map_or(Some(Path::default()), |twin| value.difference(twin));
                    if let Some(path) = found {
                        return Some(below(Step::Key(key.clone()), path));
                    }
                }
                return unmatched.keys().min().map(|key| Path::default().key(key));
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
