//! An object in which some parts are computed or conditional.

use std::borrow::Cow;
use std::ops::Range;

use super::{Expr, Text};
use crate::yaml::{Node, Path, Step};

/// Starts as one literal, and is taken apart only along the paths that rules ask for. Items of
/// lists are never removed or reordered, so a path into the manifests stays valid.
#[derive(Debug, Clone)]
pub enum Tree<'a> {
    Literal(Cow<'a, Node>),
    Map(Vec<Entry<'a>>),
    List(Vec<Entry<'a>>),
    /// A string with computed parts.
    Text(Text),
    /// An expression that gives YAML text.
    Computed(Expr, Layout),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// A scalar, on the line of its key.
    Inline,
    /// A map or list, on the lines below.
    Block,
    /// Entries that join those of the enclosing map or list.
    Splice,
}

#[derive(Debug, Clone)]
pub struct Entry<'a> {
    /// `None` for an item of a list, and for a splice.
    pub key: Option<String>,
    /// The entry is there if all of these hold…
    pub conditions: Vec<Expr>,
    /// …and this is not empty. Within the entry, it is [`Expr::Bound`].
    pub binding: Option<Expr>,
    pub tree: Tree<'a>,
}

impl<'a> Entry<'a> {
    pub fn new(key: Option<&str>, tree: Tree<'a>) -> Self {
        Self { key: key.map(str::to_owned), conditions: Vec::new(), binding: None, tree }
    }

    /// Entries that join their neighbours, if `binding` is not empty.
    pub fn splice(binding: Expr, yaml: Expr) -> Self {
        Self { binding: Some(binding), ..Self::new(None, Tree::Computed(yaml, Layout::Splice)) }
    }

    pub fn when(mut self, condition: Expr) -> Self {
        self.conditions.push(condition);
        self
    }

    pub fn is_unconditional(&self) -> bool {
        self.conditions.is_empty() && self.binding.is_none()
    }

    /// Makes this a map or list that is there only if `binding` is not empty.
    pub fn bind(&mut self, binding: Expr, yaml: Expr) {
        self.binding = Some(binding);
        self.tree = Tree::block(yaml);
    }
}

impl<'a> Tree<'a> {
    pub fn literal(node: impl Into<Node>) -> Self {
        Self::Literal(Cow::Owned(node.into()))
    }

    pub fn inline(expr: Expr) -> Self {
        Self::Computed(expr, Layout::Inline)
    }

    pub fn block(expr: Expr) -> Self {
        Self::Computed(expr, Layout::Block)
    }

    pub fn map<'k>(entries: impl IntoIterator<Item = (&'k str, Self)>) -> Self {
        Self::Map(entries.into_iter().map(|(key, tree)| Entry::new(Some(key), tree)).collect())
    }

    /// The entries of a map or list, or `None` for anything else.
    pub fn entries(&mut self) -> Option<&mut Vec<Entry<'a>>> {
        if let Self::Literal(node) = self {
            *self = match node {
                Cow::Borrowed(node) => Self::opened(node, Cow::Borrowed)?,
                Cow::Owned(node) => Self::opened(node, |child| Cow::Owned(child.clone()))?,
            };
        }
        match self {
            Self::Map(entries) | Self::List(entries) => Some(entries),
            _ => None,
        }
    }

    fn opened<'n>(node: &'n Node, hold: impl Fn(&'n Node) -> Cow<'a, Node>) -> Option<Self> {
        let entry = |key, child| Entry::new(key, Self::Literal(hold(child)));
        if node.is_map() {
            Some(Self::Map(
                node.entries()
                    .iter()
                    .map(|(key, child)| entry(Some(key.as_str()), child))
                    .collect(),
            ))
        } else {
            node.is_list()
                .then(|| Self::List(node.items().iter().map(|child| entry(None, child)).collect()))
        }
    }

    fn child(&mut self, step: &Step, create: bool) -> Option<&mut Entry<'a>> {
        self.entries()?;
        match (self, step) {
            (Self::List(entries), Step::Index(index)) => entries.get_mut(*index),
            (Self::Map(entries), Step::Key(key)) => {
                let position = entries.iter().position(|entry| entry.key.as_deref() == Some(key));
                if position.is_none() && create {
                    entries.push(Entry::new(Some(key), Self::Map(Vec::new())));
                    return entries.last_mut();
                }
                entries.get_mut(position?)
            }
            _ => None,
        }
    }

    fn descend(&mut self, path: &Path, create: bool) -> Option<&mut Entry<'a>> {
        let (first, rest) = path.0.split_first()?;
        rest.iter()
            .try_fold(self.child(first, create)?, |entry, step| entry.tree.child(step, create))
    }

    /// The entry at a path, unless it is missing or within something computed.
    pub fn entry(&mut self, path: &Path) -> Option<&mut Entry<'a>> {
        self.descend(path, false)
    }

    /// Like [`Tree::entry`], but missing keys are added, as empty maps.
    pub fn ensure(&mut self, path: &Path) -> Option<&mut Entry<'a>> {
        self.descend(path, true)
    }

    /// Whether [`Tree::ensure`] would find or add an entry at a path.
    pub fn can_hold(&mut self, path: &Path) -> bool {
        let (Some(Step::Key(_)), parent) = (path.0.last(), path.parent()) else {
            return self.entry(path).is_some();
        };
        let is_map = |tree: &mut Self| tree.entries().is_some() && matches!(tree, Self::Map(_));
        match self.entry(&parent) {
            Some(entry) => is_map(&mut entry.tree),
            None if parent.0.is_empty() => is_map(self),
            None => self.can_hold(&parent),
        }
    }

    /// A copy of what is at a path.
    pub fn copy(&mut self, path: &Path) -> Option<Self> {
        self.entry(path).map(|entry| entry.tree.clone())
    }

    /// Puts a condition on the entry at a path, if there is one.
    pub fn require(&mut self, path: &Path, condition: &Expr) {
        if let Some(entry) = self.entry(path) {
            entry.conditions.push(condition.clone());
        }
    }

    /// Gives a field another value under a condition. Otherwise it is as it was, or missing.
    pub fn replace_when(&mut self, path: &Path, condition: Expr, other: Self) {
        self.require(path, &condition.clone().negated());
        let key = path.keys().next_back();
        if let Some(entries) = self.ensure(&path.parent()).and_then(|parent| parent.tree.entries())
        {
            let after = entries
                .iter()
                .rposition(|entry| entry.key.as_deref() == key)
                .map_or(entries.len(), |at| at + 1);
            entries.insert(after, Entry::new(key, other).when(condition));
        }
    }

    /// Adds entries to the map or list at a path, which need not exist, if `binding` is not empty.
    pub fn extend(&mut self, path: &Path, binding: Expr, yaml: Expr) {
        let Some(entry) = self.ensure(path) else { return };
        if let Self::Computed(Expr::Helper("yaml", own), Layout::Block) = &entry.tree {
            entry.tree = Self::List(vec![Entry::splice(*own.clone(), Expr::Bound.yaml())]);
            entry.conditions.clear();
        }
        match entry.tree.entries() {
            Some(entries) if entries.is_empty() => entry.bind(binding, yaml),
            Some(entries) => entries.push(Entry::splice(binding, yaml)),
            None => {}
        }
    }

    /// Appends an item to the list at a path, which need not exist.
    pub fn push(&mut self, path: &Path, item: Entry<'a>) {
        let Some(Entry { tree, .. }) = self.ensure(path) else { return };
        match tree.entries() {
            Some(items) if !items.is_empty() => items.push(item),
            _ => *tree = Self::List(vec![item]),
        }
    }

    /// Puts a condition on a new field, and on the maps below `existing` that are only there for it.
    pub fn require_new(&mut self, existing: &Path, path: &Path, condition: &Expr) {
        self.require(path, condition);
        for length in existing.0.len() + 1..path.0.len() {
            // Other rules add to these, and an empty one does no harm.
            let above = Path(path.0[..length].to_vec());
            if let Some(entry) = self.entry(&above).filter(|entry| {
                !matches!(entry.key.as_deref(), Some("annotations" | "labels" | "metadata"))
            }) {
                let either = entry.conditions.pop().map_or_else(
                    || condition.clone(),
                    |other| Expr::Call("or", vec![other, condition.clone()]),
                );
                entry.conditions.push(either);
            }
        }
    }

    fn text(&mut self, path: &Path) -> Option<&mut Text> {
        let tree = &mut self.entry(path)?.tree;
        if let Self::Literal(node) = tree {
            *tree = Self::Text(Text::new(node.as_str()?));
        }
        if let Self::Text(text) = tree { Some(text) } else { None }
    }

    /// Computes a range of the string at a path, counted in the string as it was written.
    /// False if that string is gone, or some of that range is computed already.
    pub fn compute(&mut self, path: &Path, range: Range<usize>, piece: super::Piece) -> bool {
        self.text(path).is_some_and(|text| text.compute(range, piece))
    }

    /// A range of the string at a path, with its marks, which leave that string.
    pub fn take_text(&mut self, path: &Path, range: Range<usize>) -> Option<Text> {
        self.text(path)?.take(range)
    }

    /// Whether [`Tree::compute`] would succeed.
    pub fn is_written(&mut self, path: &Path, range: &Range<usize>) -> bool {
        match self.entry(path).map(|entry| &entry.tree) {
            Some(Self::Text(text)) => text.is_written(range),
            Some(Self::Literal(node)) => node.as_str().is_some(),
            _ => false,
        }
    }

    /// Adds to the end of a string.
    pub fn append_text(&mut self, suffix: &str) {
        match self {
            Self::Literal(node) => {
                *self = Self::literal(format!("{}{suffix}", node.text()).as_str())
            }
            Self::Text(text) => text.append(suffix),
            _ => {}
        }
    }

    /// Whether any expression in the tree passes a test.
    pub fn uses(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        match self {
            Self::Literal(_) => false,
            Self::Map(entries) | Self::List(entries) => entries.iter().any(|entry| {
                entry.conditions.iter().chain(&entry.binding).any(|expr| expr.uses(test))
                    || entry.tree.uses(test)
            }),
            Self::Text(text) => text.pieces().any(|piece| piece.expr.uses(test)),
            Self::Computed(expr, _) => expr.uses(test),
        }
    }
}
