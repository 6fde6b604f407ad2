//! An object, or a part of one, in which some fields are computed or conditional.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;

use super::{Expr, Piece, Text};
use crate::helm::Key;
use crate::kube::Shape;
use crate::yaml::Node;

/// No object has this field. It holds the steps of the helper `onCluster`, each with its setting.
pub const ON_CLUSTER: &str = "on-a-cluster";

/// A tree borrows whatever no edit touches from the manifests, so no field can be lost.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Tree<'a> {
    /// The field or item is not there.
    #[default]
    Absent,
    Literal(Cow<'a, Node>),
    Map(Vec<Entry<'a>>),
    List(Vec<Tree<'a>>),
    /// A string with computed parts.
    Text(Text),
    /// A computed value that is printed on the line of its key.
    Scalar(Expr, Quoting),
    /// A computed map or list.
    Collection(Collection),
    /// Computed entries or items, which join those of the enclosing map or list.
    Splice(Collection),
    /// The field or item is there only while a condition holds.
    OnlyWhen(Expr, Box<Tree<'a>>),
    Choice {
        when: Expr,
        then: Box<Tree<'a>>,
        /// This alternative is the one that the manifests have.
        otherwise: Box<Tree<'a>>,
    },
}

/// An entry of a map. Only a splice has no key.
pub type Entry<'a> = (Option<String>, Tree<'a>);

#[derive(Debug, Clone, PartialEq)]
pub struct Collection {
    pub content: Expr,
    /// This turns the content, which it calls [`Expr::Bound`], into YAML text.
    pub yaml: Expr,
    pub when_empty: WhenEmpty,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WhenEmpty {
    LeftOut,
    Printed,
}

/// How a scalar is printed so that it keeps its type, and a large number its digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    Plain,
    Integer,
    Quoted,
    Json,
}

impl Quoting {
    pub fn of(shape: Shape) -> Self {
        match shape {
            Shape::Bool => Self::Plain,
            Shape::Int(..) => Self::Integer,
            Shape::Name | Shape::OneOf(_) => Self::Quoted,
            _ => Self::Json,
        }
    }
}

impl Collection {
    /// Any map or list.
    pub fn of(content: Expr, when_empty: WhenEmpty) -> Self {
        Self { content, yaml: Expr::Bound.yaml(), when_empty }
    }

    /// Entries or items that a helper has turned into YAML already.
    pub fn of_yaml(text: Expr, when_empty: WhenEmpty) -> Self {
        Self { content: text, yaml: Expr::Bound, when_empty }
    }
}

impl<'a> Tree<'a> {
    pub fn literal(node: impl Into<Node>) -> Self {
        Self::Literal(Cow::Owned(node.into()))
    }

    /// The tree of what is written. Null means that nothing is.
    pub fn written(node: &'a Node) -> Self {
        if node.is_null() { Self::Absent } else { Self::Literal(Cow::Borrowed(node)) }
    }

    pub fn piece(piece: Piece) -> Self {
        Self::Text(Text::of(piece))
    }

    pub fn map<'k>(entries: impl IntoIterator<Item = (&'k str, Self)>) -> Self {
        Self::Map(entries.into_iter().map(|(key, tree)| (Some(key.to_owned()), tree)).collect())
    }

    pub fn only_when(self, condition: Expr) -> Self {
        match (condition.truth(), self) {
            (Some(false), _) | (_, Self::Absent) => Self::Absent,
            (Some(true), tree) => tree,
            (None, Self::OnlyWhen(inner, tree)) => {
                Self::OnlyWhen(Expr::all([condition, inner]), tree)
            }
            (None, tree) => Self::OnlyWhen(condition, Box::new(tree)),
        }
    }

    /// Puts another tree in this one's place while a condition holds.
    pub fn unless(self, when: Expr, then: Self) -> Self {
        match (when.truth(), self, then) {
            (Some(true), _, tree) | (Some(false), tree, _) => tree,
            (None, Self::Absent, then) => then.only_when(when),
            (None, otherwise, Self::Absent) => otherwise.only_when(when.negated()),
            (None, otherwise, then) => {
                Self::Choice { when, then: Box::new(then), otherwise: Box::new(otherwise) }
            }
        }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    pub fn is_splice(&self) -> bool {
        matches!(self.unconditional(), Self::Splice(_))
    }

    /// The condition under which anything is printed for this tree.
    pub fn presence(&self) -> Expr {
        match self {
            Self::Absent => Expr::NEVER,
            Self::OnlyWhen(condition, tree) => Expr::all([condition.clone(), tree.presence()]),
            Self::Collection(computed) | Self::Splice(computed)
                if computed.when_empty == WhenEmpty::LeftOut =>
            {
                computed.content.clone()
            }
            Self::Choice { when, then, otherwise } => match [then.presence(), otherwise.presence()]
            {
                [then, otherwise] if then == otherwise => then,
                [then, otherwise] => Expr::any([
                    Expr::all([when.clone(), then]),
                    Expr::all([when.clone().negated(), otherwise]),
                ]),
            },
            _ => Expr::ALWAYS,
        }
    }

    /// The condition that [`Tree::unconditional`] takes off.
    pub fn outer_condition(&self) -> Expr {
        match self {
            Self::OnlyWhen(condition, tree) => {
                Expr::all([condition.clone(), tree.outer_condition()])
            }
            _ => Expr::ALWAYS,
        }
    }

    /// The tree as it is while it is there.
    pub fn unconditional(&self) -> &Self {
        if let Self::OnlyWhen(_, tree) = self { tree.unconditional() } else { self }
    }

    /// The tree of a scalar as one expression.
    pub fn to_expr(&self) -> Option<Expr> {
        match self.unconditional() {
            Self::Absent => Some(Expr::NULL),
            Self::Literal(node) => Some(Expr::Constant(node.as_ref().into())),
            Self::Text(text) => Some(text.to_expr()),
            Self::Scalar(expr, _) => Some(expr.clone()),
            Self::Choice { when, then, otherwise } => Some(Expr::Call(
                "ternary",
                vec![then.to_expr()?, otherwise.to_expr()?, when.clone()],
            )),
            _ => None,
        }
    }

    /// Takes a map apart, so that more entries can join it. A list's items come without keys.
    pub fn into_entries(self) -> Vec<Entry<'a>> {
        let spliced = |computed| {
            vec![(None, Self::Splice(Collection { when_empty: WhenEmpty::LeftOut, ..computed }))]
        };
        let conditional = |tree: Self, condition: &Expr| -> Vec<Entry<'a>> {
            let entries = tree.into_entries().into_iter();
            entries.map(|(key, tree)| (key, tree.only_when(condition.clone()))).collect()
        };
        match self {
            Self::Literal(Cow::Borrowed(node)) => opened(node),
            Self::Literal(Cow::Owned(node)) => {
                opened(&node).into_iter().map(|(key, tree)| (key, tree.into_owned())).collect()
            }
            Self::Map(entries) => entries,
            Self::List(items) => items.into_iter().map(|item| (None, item)).collect(),
            Self::Collection(computed) | Self::Splice(computed) => spliced(computed),
            Self::Scalar(content, _) => spliced(Collection::of(content, WhenEmpty::LeftOut)),
            Self::OnlyWhen(condition, tree) => conditional(*tree, &condition),
            Self::Choice { when, then, otherwise } => {
                [conditional(*then, &when), conditional(*otherwise, &when.negated())].concat()
            }
            Self::Absent | Self::Text(_) => Vec::new(),
        }
    }

    pub fn into_items(self) -> Vec<Self> {
        match self {
            Self::List(items) => items,
            other => other.into_entries().into_iter().map(|(_, item)| item).collect(),
        }
    }

    pub fn into_owned(self) -> Tree<'static> {
        let boxed = |tree: Box<Self>| Box::new(tree.into_owned());
        match self {
            Self::Absent => Tree::Absent,
            Self::Literal(node) => Tree::literal(node.into_owned()),
            Self::Map(entries) => {
                Tree::Map(entries.into_iter().map(|(key, tree)| (key, tree.into_owned())).collect())
            }
            Self::List(items) => Tree::List(items.into_iter().map(Self::into_owned).collect()),
            Self::Text(text) => Tree::Text(text),
            Self::Scalar(expr, quoting) => Tree::Scalar(expr, quoting),
            Self::Collection(computed) => Tree::Collection(computed),
            Self::Splice(computed) => Tree::Splice(computed),
            Self::OnlyWhen(condition, tree) => Tree::OnlyWhen(condition, boxed(tree)),
            Self::Choice { when, then, otherwise } => {
                Tree::Choice { when, then: boxed(then), otherwise: boxed(otherwise) }
            }
        }
    }

    /// Visits each expression that the tree depends on.
    pub fn visit(&self, visit: impl FnMut(&Expr)) {
        let visit = RefCell::new(visit);
        self.uses(&|expr| {
            visit.borrow_mut()(expr);
            false
        });
    }

    /// The values that the tree reads.
    pub fn keys(&self) -> BTreeSet<Key> {
        let mut keys = BTreeSet::new();
        self.visit(|expr| {
            if let Expr::Value(key) = expr {
                keys.insert(key.clone());
            }
        });
        keys
    }

    /// Whether any expression in the tree passes a test.
    pub fn uses(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        match self {
            Self::Absent | Self::Literal(_) => false,
            Self::Map(entries) => entries.iter().any(|(_, tree)| tree.uses(test)),
            Self::List(items) => items.iter().any(|item| item.uses(test)),
            Self::Text(text) => text.pieces().any(|piece| piece.expr.uses(test)),
            Self::Scalar(expr, _) => expr.uses(test),
            Self::Collection(computed) | Self::Splice(computed) => {
                computed.content.uses(test) || computed.yaml.uses(test)
            }
            Self::OnlyWhen(condition, tree) => condition.uses(test) || tree.uses(test),
            Self::Choice { when, then, otherwise } => {
                when.uses(test) || then.uses(test) || otherwise.uses(test)
            }
        }
    }
}

fn opened(node: &Node) -> Vec<Entry<'_>> {
    let entries =
        node.entries().iter().map(|(key, child)| (Some(key.to_string()), Tree::written(child)));
    let items = node.items().iter().map(|item| (None, Tree::Literal(Cow::Borrowed(item))));
    entries.chain(items).collect()
}
