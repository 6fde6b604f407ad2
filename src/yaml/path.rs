//! Paths to the nodes of a tree, and ways to find them.

use std::fmt;

use compact_str::CompactString;

use super::node::NULL;
use super::{Data, Node};

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    Key(CompactString),
    Index(usize),
}

/// The way from a root to one node.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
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

    pub fn step(&self, step: Step) -> Self {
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

    /// The child at one step, or null.
    pub fn at_step(&self, step: &Step) -> &Node {
        self.follow(std::slice::from_ref(step)).unwrap_or(&NULL)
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

    /// Sets the node at a path, adding the maps on the way. An item of a list has to exist.
    pub fn put(&mut self, path: &Path, node: Node) {
        let parent = path.parent();
        if self.find(&parent).is_none() {
            self.put(&parent, Node::empty_map());
        }
        if let (Some(map), Some(Step::Key(key))) = (self.find_mut(&parent), path.0.last()) {
            map.set(key, node);
        } else if let (Some(item), Some(Step::Index(_))) = (self.find_mut(path), path.0.last()) {
            *item = node;
        }
    }

    /// Takes out the entry or item at a path. The empty path leaves null.
    pub fn remove_at(&mut self, path: &Path) {
        match (self.find_mut(&path.parent()), path.0.last()) {
            (Some(map), Some(Step::Key(key))) => drop(map.remove(key)),
            (Some(Node { data: Data::List(items), .. }), Some(&Step::Index(index)))
                if index < items.len() =>
            {
                drop(items.remove(index))
            }
            (Some(root), None) => *root = Node::default(),
            _ => {}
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
}
