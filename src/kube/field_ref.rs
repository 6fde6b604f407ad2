//! Positions: of an object among the manifests, and of a field within it.

use crate::yaml::{Path, Step};

/// The position of an object in [`super::Manifests`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectIdx(pub usize);

/// One field of one object. The field need not exist, and the empty path means the whole object.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldRef {
    pub object: ObjectIdx,
    pub path: Path,
}

impl ObjectIdx {
    pub fn at(self, path: Path) -> FieldRef {
        FieldRef { object: self, path }
    }

    /// The field that `dotted` spells, such as `metadata.name`.
    pub fn field(self, dotted: &str) -> FieldRef {
        self.at(Path::of(dotted))
    }
}

impl From<ObjectIdx> for FieldRef {
    fn from(object: ObjectIdx) -> Self {
        object.at(Path::default())
    }
}

impl FieldRef {
    pub fn join(&self, dotted: &str) -> Self {
        self.object.at(self.path.join(dotted))
    }

    /// The field one key further. Unlike in [`FieldRef::join`], the key may contain dots.
    pub fn key(&self, key: &str) -> Self {
        self.object.at(self.path.key(key))
    }

    pub fn index(&self, index: usize) -> Self {
        self.object.at(self.path.index(index))
    }

    pub fn step(&self, step: Step) -> Self {
        self.object.at(self.path.step(step))
    }

    pub fn parent(&self) -> Self {
        self.object.at(self.path.parent())
    }

    /// The fields above this one, from the whole object down.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        (0..self.path.0.len()).map(|length| self.object.at(Path(self.path.0[..length].to_vec())))
    }
}
