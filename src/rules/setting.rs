//! Turns a field into a value whose default is what the manifests say.

use crate::chart::{Declaration, Draft};
use crate::diagnostic::Result;
use crate::kubernetes::Shape;
use crate::template::{Expr, Key, Lifted, Tree};
use crate::yaml::{Node, Path};

/// A field of the template at a position.
pub type Site = (usize, Path);

pub struct Setting {
    pub key: Key,
    pub shape: Shape,
    pub description: String,
}

impl Setting {
    pub fn new(key: Key, shape: Shape, description: impl Into<String>) -> Self {
        Self { key, shape, description: description.into() }
    }

    /// Declares a value that starts out empty, and is not yet tied to a field.
    pub fn declare(self, draft: &mut Draft) -> Result<Expr> {
        let default = self.shape.empty();
        self.declare_with(draft, default)
    }

    pub fn declare_with(self, draft: &mut Draft, default: impl Into<Node>) -> Result<Expr> {
        let Self { key, shape, description } = self;
        draft.values.declare(Declaration {
            key,
            default: default.into(),
            description,
            shape,
            is_required: false,
        })
    }

    /// Declares a value that null cannot remove.
    pub fn require(self, draft: &mut Draft, default: impl Into<Node>) -> Result<Expr> {
        let Self { key, shape, description } = self;
        draft.values.declare(Declaration {
            key,
            default: default.into(),
            description,
            shape,
            is_required: true,
        })
    }

    /// Declares a value with a part of a template as its default, and gives the expression that
    /// reads it. `None` if that part has an unexpected shape, and had better stay as it is written.
    pub fn declare_lifted(mut self, draft: &mut Draft, lifted: &Lifted) -> Result<Option<Expr>> {
        let Some(shape) = self.shape.fitted_to(&lifted.default) else { return Ok(None) };
        self.shape = shape;
        let placeholders: Vec<_> =
            lifted.placeholders().map(|placeholder| format!("`{placeholder}`")).collect();
        if !placeholders.is_empty() {
            self.description += &format!(
                " The chart fills in {}, and no other template text.",
                placeholders.join(" and ")
            );
        }
        let default = if lifted.default.is_null() { shape.empty() } else { lifted.default.clone() };
        Ok(Some(lifted.filled(self.declare_with(draft, default)?)))
    }

    /// Ties a field to the value. The field need not exist, and is left out while the value is unset.
    pub fn offer(self, draft: &mut Draft, site: Site) -> Result<bool> {
        self.offer_as(draft, &[site], |value, _| value.yaml())
    }

    /// Like [`Setting::offer`], for fields that all have the same content; false if they do not.
    /// `to_yaml` gets a map or list and its default, and prints it.
    pub fn offer_as(
        self,
        draft: &mut Draft,
        sites: &[Site],
        to_yaml: impl Fn(Expr, &Node) -> Expr,
    ) -> Result<bool> {
        let Some(lifted) = lift_all(draft, sites) else { return Ok(false) };
        let shape = self.shape;
        let Some(value) = self.declare_lifted(draft, &lifted)? else { return Ok(false) };
        let is_collection = !shape.empty().is_null();
        for (template, path) in sites {
            let Some(entry) = draft.templates[*template].tree.ensure(path) else { continue };
            // An empty map that is written out may mean something, so only null removes that.
            if is_collection && (lifted.default.is_null() || lifted.default.has_children()) {
                entry.bind(value.clone(), to_yaml(Expr::Bound, &lifted.default));
            } else {
                entry.conditions.push(value.clone().not_null());
                entry.tree = if is_collection {
                    Tree::block(to_yaml(value.clone(), &lifted.default))
                } else {
                    scalar(value.clone(), shape)
                };
            }
        }
        Ok(true)
    }
}

/// The content of a field as a default: null if it is missing, `None` if it cannot be one.
pub fn lift(draft: &mut Draft, (template, path): &Site) -> Option<Lifted> {
    let tree = &mut draft.templates[*template].tree;
    match tree.entry(path) {
        Some(entry) => Lifted::from(&entry.tree),
        None => tree.can_hold(path).then(Lifted::default),
    }
}

fn lift_all(draft: &mut Draft, sites: &[Site]) -> Option<Lifted> {
    let mut all = sites.iter().map(|site| lift(draft, site)).collect::<Option<Vec<_>>>()?;
    let last = all.pop()?;
    all.iter().all(|other| other.default.difference(&last.default).is_none()).then_some(last)
}

/// Prints a scalar so that it keeps its type, and a large number its digits.
pub fn scalar<'a>(value: Expr, shape: Shape) -> Tree<'a> {
    Tree::inline(match shape {
        Shape::Bool => value,
        Shape::Int(..) => value.pipe("int64"),
        Shape::Name | Shape::OneOf(_) => value.pipe("quote"),
        _ => value.through("json"),
    })
}
