//! An object in which some parts are computed or conditional.

use std::borrow::Cow;
use std::ops::Range;

use super::Expr;
use crate::yaml::{Node, Path, Step};

/// Starts as one literal, and is taken apart only along the paths that rules ask for. Items
/// of lists are never removed or reordered, so a path into the manifests stays valid.
#[derive(Debug, Clone)]
pub enum Tree<'a> {
    Literal(Cow<'a, Node>),
    Map(Vec<Entry<'a>>),
    List(Vec<Entry<'a>>),
    /// A string with computed parts.
    Text(Vec<Piece>),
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

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Piece {
    Literal(String),
    /// Gives a Kubernetes name, which needs no escaping within a YAML string.
    Name(Expr),
}

impl<'a> Entry<'a> {
    pub fn new(key: Option<&str>, tree: Tree<'a>) -> Self {
        Self { key: key.map(str::to_owned), conditions: Vec::new(), binding: None, tree }
    }

    /// Entries, given as YAML text, that join their neighbours.
    pub fn splice(yaml: Expr) -> Self {
        Self::new(None, Tree::Computed(yaml, Layout::Splice))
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

    /// Replaces ranges of the string as it was written, which must be in order.
    pub fn replace_in_text(&mut self, written: &str, replacements: &[(Range<usize>, Piece)]) {
        let mut pieces = Vec::new();
        let mut done = 0;
        for (range, piece) in replacements {
            pieces.extend([Piece::Literal(written[done..range.start].to_owned()), piece.clone()]);
            done = range.end;
        }
        pieces.push(Piece::Literal(written[done..].to_owned()));
        pieces.retain(|piece| !matches!(piece, Piece::Literal(text) if text.is_empty()));
        *self = Self::Text(pieces);
    }
}
