//! Turns a part of a template into the default of a value.
//!
//! A default may have to follow the release, like `--peer=db.NAMESPACE.svc`. Charts usually pass
//! it through `tpl`, which would run whatever else the string holds as code. Here, a computed part
//! becomes a placeholder, and the template replaces exactly that text and no other.

use serde_json::Value;

use super::text::Part;
use super::{Expr, Piece, Text, Tree};
use crate::yaml::{self, Node};

#[derive(Debug, Clone)]
pub struct DefaultValue {
    /// What values.yaml says.
    pub node: Node,
    /// The pieces whose placeholders are in `node`.
    pieces: Vec<Piece>,
    /// Whether filling in the placeholders gives the whole tree back. It does not if the tree has
    /// conditions, choices or other values in it, which no default can spell.
    pub is_complete: bool,
}

/// `written` is what the manifests have in the tree's place. It stands in for whatever the tree computes.
pub fn extract_default(tree: &Tree, written: &Node) -> DefaultValue {
    let mut default = DefaultValue::plain(Node::default());
    default.node = default.spell(tree, written);
    let text = serde_json::Value::from(&default.node).to_string();
    // Text that only looks like one of the placeholders would be replaced too.
    let is_ambiguous = |piece: &Piece| {
        let expected = default.pieces.iter().filter(|other| *other == piece).count();
        text.matches(&piece.placeholder).count() != expected
    };
    let mut distinct = default.pieces.clone();
    distinct.sort_by(|a, b| a.placeholder.cmp(&b.placeholder));
    distinct.dedup();
    if distinct.iter().any(is_ambiguous) {
        return DefaultValue { is_complete: false, ..DefaultValue::plain(written.clone()) };
    }
    DefaultValue { pieces: distinct, ..default }
}

impl DefaultValue {
    pub fn plain(node: Node) -> Self {
        Self { node, pieces: Vec::new(), is_complete: true }
    }

    /// Reads a default that is the text of some YAML.
    pub fn parsed(&self) -> Option<Self> {
        // A placeholder has braces, so a plain word stands in for it while the text is parsed.
        let words = || {
            self.placeholders()
                .enumerate()
                .map(|(number, placeholder)| (placeholder, format!("kustochartpiece{number}x")))
        };
        let text = words().fold(self.node.text().to_owned(), |text, (placeholder, word)| {
            text.replace(placeholder, &word)
        });
        let json = Value::from(&yaml::document(&text)?).to_string();
        let json = words().fold(json, |json, (placeholder, word)| json.replace(&word, placeholder));
        Some(Self { node: (&serde_json::from_str::<Value>(&json).ok()?).into(), ..self.clone() })
    }

    /// Whether two fields can share this default.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.node == other.node && self.pieces == other.pieces
    }

    pub fn has_placeholders(&self) -> bool {
        !self.pieces.is_empty()
    }

    pub fn placeholders(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().map(|piece| piece.placeholder.as_str())
    }

    /// The placeholders that are not simply what the manifests say.
    pub fn visible_placeholders(&self) -> impl Iterator<Item = &str> {
        self.pieces
            .iter()
            .filter(|piece| !piece.is_verbatim())
            .map(|piece| piece.placeholder.as_str())
    }

    /// Fills in the placeholders of a value that has this default.
    pub fn filled(&self, value: Expr) -> Expr {
        let pairs =
            self.pieces.iter().map(|piece| [Expr::str(&piece.placeholder), piece.expr.clone()]);
        if self.pieces.is_empty() || self.node.as_str().is_some() {
            return pairs
                .fold(value, |text, [old, new]| Expr::Call("replace", vec![old, new, text]));
        }
        let parser = if self.node.is_list() { "fromJsonArray" } else { "fromJson" };
        Filling { value, pairs: pairs.collect(), parser }.into_expr()
    }

    /// The default with its placeholders filled in, as a part of a template.
    pub fn to_tree(&self) -> Tree<'static> {
        self.unspell(&self.node)
    }

    fn unspell(&self, node: &Node) -> Tree<'static> {
        let mut text = Text::new(node.text());
        for piece in &self.pieces {
            for (start, found) in node.text().match_indices(&piece.placeholder) {
                text.compute(start..start + found.len(), piece.clone());
            }
        }
        match node {
            _ if text.pieces().next().is_some() => Tree::Text(text),
            map if map.is_map() => Tree::map(
                map.entries().iter().map(|(key, child)| (key.as_str(), self.unspell(child))),
            ),
            list if list.is_list() => {
                Tree::List(list.items().iter().map(|item| self.unspell(item)).collect())
            }
            scalar => Tree::literal(scalar.clone()),
        }
    }

    fn spell(&mut self, tree: &Tree, written: &Node) -> Node {
        match tree {
            Tree::Literal(node) => node.as_ref().clone(),
            Tree::Absent if written.is_null() => Node::default(),
            Tree::Text(text) => {
                self.pieces.extend(text.pieces().cloned());
                let parts = text.parts().into_iter().map(|part| match part {
                    Part::Written(text) => text,
                    Part::Computed(piece) => &piece.placeholder,
                });
                parts.collect::<String>().as_str().into()
            }
            Tree::Map(entries) if !entries.iter().any(|(_, tree)| tree.is_splice()) => {
                let mut spelt = Vec::new();
                for (key, tree) in entries {
                    let key = key.as_deref().unwrap_or_default();
                    spelt.push((key, self.spell(tree, &written[key])));
                }
                Node::map(spelt.into_iter().filter(|(_, node)| !node.is_null()))
            }
            Tree::List(items) if !items.iter().any(Tree::is_splice) => {
                self.is_complete &= items.len() <= written.items().len();
                let pairs = items.iter().zip(written.items());
                Node::list(
                    pairs.map(|(item, written)| self.spell(item, written)).collect::<Vec<_>>(),
                )
            }
            Tree::OnlyWhen(_, inner) | Tree::Choice { otherwise: inner, .. }
                if !written.is_null() =>
            {
                self.is_complete = false;
                self.spell(inner, written)
            }
            _ => {
                self.is_complete = false;
                written.clone()
            }
        }
    }
}

/// A map or list whose placeholders are filled in.
pub struct Filling {
    pub value: Expr,
    /// Each placeholder, with its text.
    pub pairs: Vec<[Expr; 2]>,
    /// The function that turns the filled JSON back into a map or list.
    pub parser: &'static str,
}

impl Filling {
    pub fn into_expr(self) -> Expr {
        let with = Expr::Call("dict", self.pairs.into_iter().flatten().collect());
        Expr::helper("fill", [("value", self.value), ("with", with)]).pipe(self.parser)
    }

    pub fn from_expr(expr: &Expr) -> Option<Self> {
        let Expr::Pipe(call, parser) = expr else { return None };
        let Expr::Helper { name: "fill", argument, .. } = &**call else { return None };
        let [value, Expr::Call("dict", pairs)] = argument.operands()[..] else { return None };
        Some(Self { value: value.clone(), pairs: pairs.as_chunks().0.to_vec(), parser })
    }
}
