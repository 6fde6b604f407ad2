//! The chart that one variant of the manifests would give by itself. Without options, there is only one.

use std::collections::HashMap;

use super::landing::{self, Landing};
use super::placement::Placements;
use super::placement::Template;
use super::plan::Plan;
use super::resolve::{self, Resolved};
use super::template::{Definition, Expr};
use super::{Change, Effect, Notes, ValueSpec, inventory};
use crate::config::Condition;
use crate::helm::Key;
use crate::kube::FieldRef;
use crate::project::Analysis;
use crate::support::diagnostic::Result;

pub struct Variant<'a> {
    pub analysis: &'a Analysis<'a>,
    /// There is one for each object of the manifests, in their order, and then those that rules add.
    pub templates: Vec<Template<'a>>,
    /// The named templates that helpers read.
    pub definitions: Vec<Definition>,
    /// The live values, with the defaults that these manifests give them.
    pub specs: Vec<ValueSpec>,
    positions: HashMap<Key, usize>,
    /// The fields that each value reaches.
    pub landings: HashMap<Key, Vec<Landing>>,
    pub text_parts: Vec<(Key, FieldRef, usize)>,
    pub effects: Vec<Effect>,
    /// The `when` of each rule.
    pub conditions: &'a [Vec<Condition>],
    pub notes: Notes,
}

impl<'a> Variant<'a> {
    pub fn resolve(
        analysis: &'a Analysis<'a>,
        plan: &'a Plan,
        placements: &'a Placements,
    ) -> Result<Self> {
        let Resolved { templates, definitions, values: mut specs, displaced, effects } =
            resolve::resolve(plan, &placements.of_objects)?;
        placements.require_untemplated(analysis, &templates)?;
        let landings = landing::find(&templates);
        // Every value is live: a standard one that reaches no field is not offered.
        specs.retain(|spec| {
            landings.contains_key(&spec.key) || !spec.is_standard() || spec.has_own_template
        });
        let positions =
            specs.iter().enumerate().map(|(position, spec)| (spec.key.clone(), position)).collect();

        let mut notes = plan.notes.clone();
        notes.displaced.extend(displaced);
        inventory::take(analysis, &templates, &mut notes);
        Ok(Self {
            analysis,
            templates,
            definitions,
            specs,
            positions,
            landings,
            text_parts: text_parts(plan, &effects),
            effects,
            conditions: &plan.conditions,
            notes,
        })
    }

    pub fn spec(&self, key: &Key) -> Option<&ValueSpec> {
        self.positions.get(key).map(|&position| &self.specs[position])
    }
}

/// Each value that is a part of a string, with that field and the start of the part.
fn text_parts(plan: &Plan, effects: &[Effect]) -> Vec<(Key, FieldRef, usize)> {
    let mut parts = Vec::new();
    for edit in &plan.edits {
        if let Some(binding) = edit.binding()
            && let Some(range) = binding.form.range()
        {
            parts.push((plan.values[binding.value.0].key.clone(), edit.field.clone(), range.start));
        }
    }
    for Effect { field, change, .. } in effects {
        let Change::Part(range, expr) = change else { continue };
        let mut open = vec![expr];
        while let Some(expr) = open.pop() {
            if let Expr::Value(key) = expr {
                parts.push((key.clone(), field.clone(), range.start));
            }
            open.extend(expr.operands());
        }
    }
    parts
}
