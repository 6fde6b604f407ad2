//! A chart while the rules work on it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::claims::{Claim, Drops};
use super::values::Values;
use super::{Declaration, Intent, Notes};
use crate::chart::template::{Expr, Piece, Tree};
use crate::helm::Key;
use crate::kube::{Id, Manifests, Shape};
use crate::project::references::Target;
use crate::support::diagnostic::{Result, Warning};
use crate::support::source::Located;
use crate::yaml::{Node, Path};

pub struct Draft<'a> {
    /// One for each object of the manifests, in their order, and then those that rules add.
    pub templates: Vec<Template<'a>>,
    /// Those that belong to no single object.
    pub definitions: Vec<Definition<'a>>,
    pub values: Values,
    pub claims: Vec<Claim>,
    pub drops: Drops,
    /// The names that start with the release's.
    pub release_names: HashMap<Target, Piece>,
    pub intent: Intent,
    pub notes: Notes,
    pub warnings: Vec<Warning>,
}

pub struct Template<'a> {
    pub id: Id,
    pub tree: Tree<'a>,
    /// The object is rendered if all of these hold.
    pub conditions: Vec<Expr>,
    pub placement: Placement,
    /// The object as the manifests have it; none if a rule made it up.
    pub written: Option<&'a Node>,
    pub definitions: Vec<Definition<'a>>,
    /// The group of values that is about this object.
    pub key: Option<Key>,
    /// The values that add to its labels and annotations.
    pub extra_labels: Option<Expr>,
    pub extra_annotations: Option<Expr>,
}

/// A tree that is printed as a named template, for [`Expr::Defined`].
pub struct Definition<'a> {
    pub name: String,
    pub about: String,
    pub tree: Tree<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Template,
    /// A CRD that the release manages, from `templates/` or from the subchart.
    Crd,
    /// A CRD in a `crds/` folder, which is not templated.
    InstalledOnce,
    LeftOut,
}

impl<'a> Draft<'a> {
    /// The chart that renders the manifests as they are written.
    pub fn of(manifests: &'a Manifests, drops: &[Located]) -> Self {
        let templates = manifests.objects.iter().map(|object| Template {
            written: Some(&object.root),
            ..Template::new(object.id.clone(), Tree::Literal(Cow::Borrowed(&object.root)))
        });
        Self {
            templates: templates.collect(),
            definitions: Vec::new(),
            values: Values::default(),
            claims: Vec::new(),
            intent: Intent::default(),
            drops: Drops::new(drops),
            release_names: HashMap::new(),
            notes: Notes { namespace: manifests.namespace.clone(), ..Notes::default() },
            warnings: Vec::new(),
        }
    }

    /// Declares a value and gives what reads it: for a standard one that is dropped, its default.
    pub fn declare(&mut self, declaration: Declaration) -> Result<Expr> {
        if declaration.place.is_none() && self.drops.covers(&declaration.key) {
            return Ok(Expr::Constant((&declaration.default).into()));
        }
        self.values.declare(declaration)
    }

    pub fn switch(&mut self, key: Key, default: bool, description: &str) -> Result<Expr> {
        self.declare(Declaration::new(key, Shape::Bool, default.into(), description.into()))
    }

    /// The claim of the rule that exposes exactly this field.
    pub fn claim_on(&self, template: usize, path: &Path) -> Option<&Claim> {
        self.claims
            .iter()
            .find(|claim| claim.template == template && claim.path == *path && claim.flag.is_none())
    }

    /// Adds an object that the manifests lack, and gives its position.
    pub fn add(&mut self, id: Id, tree: Tree<'a>, conditions: Vec<Expr>) -> usize {
        self.templates.push(Template { conditions, ..Template::new(id, tree) });
        self.templates.len() - 1
    }

    /// Computes part of a string of a template. False if that is taken, or Helm will not render it.
    pub fn compute(
        &mut self,
        template: usize,
        path: &Path,
        range: Range<usize>,
        piece: Piece,
    ) -> bool {
        let template = &mut self.templates[template];
        template.placement != Placement::InstalledOnce && template.tree.compute(path, range, piece)
    }
}

impl<'a> Template<'a> {
    fn new(id: Id, tree: Tree<'a>) -> Self {
        Self {
            id,
            tree,
            conditions: Vec::new(),
            placement: Placement::Template,
            written: None,
            definitions: Vec::new(),
            key: None,
            extra_labels: None,
            extra_annotations: None,
        }
    }
}
