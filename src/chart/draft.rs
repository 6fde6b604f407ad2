//! A chart while the rules work on it.

use std::borrow::Cow;

use serde::Serialize;

use super::values::Values;
use crate::diagnostic::Warning;
use crate::manifest::{Id, Manifests};
use crate::template::{Expr, Tree};

pub struct Draft<'a> {
    /// One for each object of the manifests, in their order, and then those that rules add.
    pub templates: Vec<Template<'a>>,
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

/// What whoever installs the chart has to be told.
#[derive(Debug, Default, Serialize)]
pub struct Notes {
    /// The namespace that the manifests are written for.
    pub namespace: Option<String>,
    pub namespace_marks: Vec<NamespaceMark>,
    pub doubts: Vec<Doubt>,
    pub crds_installed_once: Vec<String>,
}

/// A label or annotation of the main Namespace, which the chart leaves out.
#[derive(Debug, Serialize)]
pub struct NamespaceMark {
    /// The kubectl command that sets it.
    pub verb: &'static str,
    pub key: String,
    pub value: String,
    /// Whether the value is the namespace's own name.
    pub follows: bool,
}

/// Mentions of one form that may mean the main namespace, and were left alone.
#[derive(Debug, Serialize)]
pub struct Doubt {
    pub form: String,
    pub objects: String,
}

impl<'a> Draft<'a> {
    /// The chart that renders the manifests as they are written.
    pub fn of(manifests: &'a Manifests) -> Self {
        let templates = manifests.objects.iter().map(|object| {
            Template::new(object.id.clone(), Tree::Literal(Cow::Borrowed(&object.root)))
        });
        Self {
            templates: templates.collect(),
            values: Values::default(),
            notes: Notes { namespace: manifests.namespace.clone(), ..Notes::default() },
            warnings: Vec::new(),
        }
    }
}

impl<'a> Template<'a> {
    pub fn new(id: Id, tree: Tree<'a>) -> Self {
        Self { id, tree, conditions: Vec::new(), placement: Placement::Template }
    }
}
