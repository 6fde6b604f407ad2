//! A chart while the rules work on it.

use std::borrow::Cow;
use std::ops::Range;

use super::Notes;
use super::values::Values;
use crate::diagnostic::Warning;
use crate::manifest::{Id, Manifests};
use crate::template::{Expr, Key, Piece, Tree};
use crate::yaml::Path;

pub struct Draft<'a> {
    /// One for each object of the manifests, in their order, and then those that rules add.
    pub templates: Vec<Template<'a>>,
    /// Those that belong to no single object.
    pub definitions: Vec<Definition<'a>>,
    pub values: Values,
    pub notes: Notes,
    pub warnings: Vec<Warning>,
}

pub struct Template<'a> {
    pub id: Id,
    pub tree: Tree<'a>,
    /// The object is rendered if all of these hold.
    pub conditions: Vec<Expr>,
    pub placement: Placement,
    /// Whether a rule made it up; else it is from the manifests.
    pub is_added: bool,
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
    pub fn of(manifests: &'a Manifests) -> Self {
        let templates = manifests.objects.iter().map(|object| {
            Template::new(object.id.clone(), Tree::Literal(Cow::Borrowed(&object.root)))
        });
        Self {
            templates: templates.collect(),
            definitions: Vec::new(),
            values: Values::default(),
            notes: Notes { namespace: manifests.namespace.clone(), ..Notes::default() },
            warnings: Vec::new(),
        }
    }

    /// Adds an object that the manifests lack, and gives its position.
    pub fn add(&mut self, id: Id, tree: Tree<'a>, conditions: Vec<Expr>) -> usize {
        self.templates.push(Template { conditions, is_added: true, ..Template::new(id, tree) });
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
            is_added: false,
            definitions: Vec::new(),
            key: None,
            extra_labels: None,
            extra_annotations: None,
        }
    }
}
