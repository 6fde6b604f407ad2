//! A chart once its edits are resolved, and before it is laid out as files.

use std::collections::HashMap;

use super::landing::{self, Landing};
use super::placement::Placements;
use super::plan::Plan;
use super::resolve::{self, Resolved};
use super::template::{Definition, Tree};
use super::values::Values;
use super::{Effect, Notes, Placement, defaults, inventory};
use crate::helm::Key;
use crate::kube::{Id, ObjectIdx};
use crate::project::Analysis;
use crate::support::diagnostic::Result;

pub struct Draft<'a> {
    /// There is one for each object of the manifests, in their order, and then those that rules add.
    pub templates: Vec<Template<'a>>,
    /// The named templates that helpers read.
    pub definitions: Vec<Definition>,
    pub values: Values,
    /// The fields that each value reaches.
    pub landings: HashMap<Key, Vec<Landing>>,
    pub effects: Vec<Effect>,
    pub notes: Notes,
}

pub struct Template<'a> {
    pub object: ObjectIdx,
    pub id: Id,
    pub placement: Placement,
    /// The tree is absent if the object is never rendered.
    pub tree: Tree<'a>,
}

impl<'a> Draft<'a> {
    pub fn of(analysis: &Analysis, plan: &'a Plan, placements: &'a Placements) -> Result<Self> {
        let Resolved { templates, definitions, values: specs, displaced, effects } =
            resolve::resolve(plan, &placements.of_objects)?;
        placements.require_untemplated(analysis, &templates)?;
        let landings = landing::find(&templates);

        let mut values = Values::default();
        // Every value is live: a standard one that reaches no field is not offered.
        for spec in specs {
            if landings.contains_key(&spec.key) || !spec.is_standard() || spec.has_own_template {
                values.declare(spec)?;
            }
        }
        for (key, heading) in &plan.headings {
            values.describe(key, heading.clone());
        }
        let mut notes = Notes { displaced, ..plan.notes.clone() };
        inventory::take(analysis, &templates, &mut notes);
        defaults::lay_over(analysis, &mut values, !notes.crds.is_empty())?;
        defaults::require_drops_to_match(analysis, &plan.drops, &values)?;
        Ok(Self { templates, definitions, values, landings, effects, notes })
    }
}
