//! Moves a part of a template into values.yaml, as the default of a value.
//!
//! Such a default may have to follow the release, like `--peer=db.NAMESPACE.svc`. Charts usually
//! pass it through `tpl`, which would run whatever else the string holds as code. Here, a computed
//! part becomes a placeholder, and the template replaces exactly that text and no other.

use super::text::Part;
use super::{Expr, Piece, Tree};
use crate::yaml::Node;

#[derive(Debug, Clone, Default)]
pub struct Lifted {
    pub default: Node,
    pieces: Vec<Piece>,
}

impl Lifted {
    pub fn plain(default: Node) -> Self {
        Self { default, pieces: Vec::new() }
    }

    /// `None` if the tree has conditions or expressions, which a default cannot hold.
    pub fn from(tree: &Tree) -> Option<Self> {
        let mut pieces = Vec::new();
        let default = with_placeholders(tree, &mut pieces)?;
        let text = serde_json::Value::from(&default).to_string();
        // Text that only looks like one of the placeholders would be replaced too.
        let is_ambiguous = |piece: &Piece| {
            text.matches(&piece.placeholder).count()
                != pieces.iter().filter(|other| *other == piece).count()
        };
        if pieces.iter().any(is_ambiguous) {
            return None;
        }
        pieces.sort_by(|a, b| a.placeholder.cmp(&b.placeholder));
        pieces.dedup();
        Some(Self { default, pieces })
    }

    pub fn placeholders(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().map(|piece| piece.placeholder.as_str())
    }

    /// The value, with its placeholders filled in.
    pub fn filled(&self, value: Expr) -> Expr {
        if self.default.as_str().is_some() {
            let fill = |text, piece: &Piece| {
                Expr::Call("replace", vec![Expr::str(&piece.placeholder), piece.expr.clone(), text])
            };
            return self.pieces.iter().fold(value, fill);
        }
        if self.pieces.is_empty() {
            return value;
        }
        let pairs = self
            .pieces
            .iter()
            .flat_map(|piece| [Expr::str(&piece.placeholder), piece.expr.clone()]);
        let json =
            Expr::helper("fill", [("value", value), ("with", Expr::Call("dict", pairs.collect()))]);
        json.pipe(if self.default.is_list() { "fromJsonArray" } else { "fromJson" })
    }
}

fn with_placeholders(tree: &Tree, pieces: &mut Vec<Piece>) -> Option<Node> {
    match tree {
        Tree::Literal(node) => Some(node.as_ref().clone()),
        Tree::Map(entries) | Tree::List(entries)
            if !entries.iter().all(|entry| entry.is_unconditional()) =>
        {
            None
        }
        Tree::Map(entries) => {
            let entries = entries
                .iter()
                .map(|entry| Some((entry.key.clone()?, with_placeholders(&entry.tree, pieces)?)));
            entries.collect::<Option<Vec<_>>>().map(Node::map)
        }
        Tree::List(items) => items
            .iter()
            .map(|item| with_placeholders(&item.tree, pieces))
            .collect::<Option<Vec<_>>>()
            .map(Node::list),
        Tree::Text(text) => {
            pieces.extend(text.pieces().cloned());
            let parts = text.parts().into_iter().map(|part| match part {
                Part::Written(text) => text,
                Part::Computed(piece) => &piece.placeholder,
            });
            Some(parts.collect::<String>().as_str().into())
        }
        Tree::Computed(..) => None,
    }
}
