//! Turns a field into a value whose default is what the manifests say.

use crate::chart::template::{Expr, Lifted, Piece, Tree};
use crate::chart::{Declaration, Draft, Member};
use crate::helm::Key;
use crate::kube::Shape;
use crate::project::references::Target;
use crate::support::diagnostic::Result;
use crate::support::source::Place;
use crate::yaml::{Node, Path};

/// A field of the template at a position.
pub type Site = (usize, Path);

pub struct Setting {
    pub key: Key,
    pub shape: Shape,
    pub description: String,
    /// The line that asks for it; none for a standard value.
    pub place: Option<Place>,
}

impl Setting {
    pub fn new(key: Key, shape: Shape, description: impl Into<String>) -> Self {
        Self { key, shape, description: description.into(), place: None }
    }

    /// One that `release.toml` asks for.
    pub fn own(
        key: &crate::support::source::Located<Key>,
        shape: Shape,
        description: String,
    ) -> Self {
        Self { key: key.value.clone(), shape, description, place: key.place.clone() }
    }

    pub fn into_declaration(self, default: Node) -> Declaration {
        Declaration {
            place: self.place,
            ..Declaration::new(self.key, self.shape, default, self.description)
        }
    }

    /// Declares a value that starts out empty, and is not yet tied to a field.
    pub fn declare(self, draft: &mut Draft) -> Result<Expr> {
        let default = self.shape.empty();
        self.declare_with(draft, default)
    }

    pub fn declare_with(self, draft: &mut Draft, default: impl Into<Node>) -> Result<Expr> {
        draft.declare(self.into_declaration(default.into()))
    }

    /// Declares a value that a helper reads along with its neighbours, so it cannot be dropped alone.
    pub fn declare_part(self, draft: &mut Draft, default: impl Into<Node>) -> Result<Expr> {
        draft.values.declare(self.into_declaration(default.into()))
    }

    /// Like [`Setting::declare_part`], for one that null cannot remove either.
    pub fn require(self, draft: &mut Draft, default: impl Into<Node>) -> Result<Expr> {
        draft
            .values
            .declare(Declaration { is_required: true, ..self.into_declaration(default.into()) })
    }

    /// Declares the value that names an object, and gives the name that results.
    pub fn declare_name(mut self, draft: &mut Draft, target: &Target) -> Result<Option<Piece>> {
        let (piece, generated) = (Piece::name(&self.key), draft.release_names.get(target).cloned());
        if draft.drops.covers(&self.key) || !Shape::Name.admits(&target.name.as_str().into()) {
            return Ok(generated);
        }
        let Some(generated) = generated else {
            return self.require(draft, target.name.as_str()).map(|_| Some(piece));
        };
        self.shape = Shape::Either(&Shape::OneOf(&[""]), &Shape::Name);
        self.description += " Empty makes one from the release's name.";
        let expr = Expr::Call("default", vec![generated.expr, self.declare_part(draft, "")?]);
        Ok(Some(Piece { expr, ..piece }))
    }

    pub fn noting_placeholders(mut self, lifted: &Lifted) -> Self {
        let placeholders: Vec<_> =
            lifted.placeholders().map(|placeholder| format!("`{placeholder}`")).collect();
        if !placeholders.is_empty() {
            self.description += &format!(
                " The chart fills in {}, and no other template text.",
                placeholders.join(" and ")
            );
        }
        self
    }

    /// Declares a value with a part of a template as its default, and gives the expression that
    /// reads it. `None` if that part had better stay as it is: its shape is unexpected, or the
    /// value is dropped.
    pub fn declare_lifted(self, draft: &mut Draft, lifted: &Lifted) -> Result<Option<Expr>> {
        let Some(shape) =
            self.shape.fitted_to(&lifted.default).filter(|_| !draft.drops.covers(&self.key))
        else {
            return Ok(None);
        };
        let default = if lifted.default.is_null() { shape.empty() } else { lifted.default.clone() };
        Ok(Some(lifted.filled(
            Self { shape, ..self }.noting_placeholders(lifted).declare_with(draft, default)?,
        )))
    }

    /// The value that `release.toml` has moved this one to, by exposing its field. If that rule
    /// could not tell a type, it gets this one's.
    pub fn moved(&self, draft: &mut Draft, (template, path): &Site) -> Option<Expr> {
        let claim = draft.claim_on(*template, path)?;
        let (key, value) = (claim.key.clone(), claim.value.clone());
        if let Some(Member::Value(declaration)) = draft.values.find(&key)
            && declaration.shape == Shape::Any
            && declaration.default.is_null()
        {
            declaration.shape = self.shape;
            declaration.default = self.shape.empty();
        }
        value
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
        let shape = self.shape;
        let is_collection = !shape.empty().is_null();
        let mut own = Vec::new();
        for site @ (template, path) in sites {
            match self.moved(draft, site) {
                None => own.push(site.clone()),
                Some(value) if is_collection => {
                    let written = draft.templates[*template]
                        .written
                        .map(|root| root.at(path).clone())
                        .unwrap_or_default();
                    tie(draft, site, value, shape, &written, &to_yaml);
                }
                Some(_) => {}
            }
        }
        if own.is_empty() {
            return Ok(true);
        }
        let Some(lifted) = lift_all(draft, &own) else { return Ok(false) };
        let Some(value) = self.declare_lifted(draft, &lifted)? else { return Ok(false) };
        own.iter()
            .for_each(|site| tie(draft, site, value.clone(), shape, &lifted.default, &to_yaml));
        Ok(true)
    }
}

fn tie(
    draft: &mut Draft,
    (template, path): &Site,
    value: Expr,
    shape: Shape,
    written: &Node,
    to_yaml: &impl Fn(Expr, &Node) -> Expr,
) {
    let Some(entry) = draft.templates[*template].tree.ensure(path) else { return };
    let is_collection = !shape.empty().is_null();
    let is_set = value.clone().not_null();
    entry.conditions.retain(|condition| *condition != is_set);
    // An empty map that is written out may mean something, so only null removes that.
    if is_collection && (written.is_null() || written.has_children()) {
        entry.bind(value, to_yaml(Expr::Bound, written));
    } else {
        entry.conditions.push(is_set);
        entry.tree =
            if is_collection { Tree::block(to_yaml(value, written)) } else { scalar(value, shape) };
    }
}

/// The content of a field as a default: null if it is missing, `None` if it cannot be one.
pub fn lift(draft: &mut Draft, (template, path): &Site) -> Option<Lifted> {
    if draft.claim_on(*template, path).is_some() {
        return None;
    }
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
