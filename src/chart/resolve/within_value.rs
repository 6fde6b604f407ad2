//! Edits on fields that lie within a value.
//!
//! A computed part of a string becomes a placeholder in the value's default. A condition, a choice
//! or another value cannot be spelt there. For those, the template holds the field twice: as the
//! default has it, and as the edits make it. The helper `merge` then takes the second wherever the
//! installer has left the first unchanged.

use std::sync::Arc;

use super::Resolver;
use super::index::Tie;
use crate::chart::plan::{Addition, Form, Operation};
use crate::chart::template::{DefaultValue, Definition, Expr, Tree, extract_default};
use crate::kube::FieldRef;
use crate::support::diagnostic::Result;
use crate::yaml::Node;

impl<'a> Resolver<'a> {
    /// What the value on a field puts there. `inside` is the content that the value replaces.
    pub(super) fn given(&mut self, field: &FieldRef, tie: Tie, inside: Tree<'a>) -> Result<Expr> {
        let value = tie.binding.value;
        let default = self.default_of(value)?;
        let given = default.filled(self.read(value));
        let written = self.plan.written(field);
        let Some(base) = self.base_for_merging(field, tie, &inside, &default) else {
            return Ok(given);
        };
        let definition = Definition {
            name: self.name_of(field),
            about: format!(
                "The default of `{}`, and what other values make of it. The installer's changes to the first are laid over the second.",
                self.values[value.0].key
            ),
            tree: Tree::map([("default", base.to_tree()), ("current", aligned(inside, written))])
                .into_owned(),
            holds_versions: true,
        };
        let arguments = [("given", given), ("own", Expr::Defined(Arc::new(definition)))];
        Ok(Expr::helper("merge", arguments).pipe("fromJsonArray").pipe("first"))
    }

    /// The default to hold the installer's value against, if the field has edits that the value's default cannot spell.
    fn base_for_merging(
        &mut self,
        field: &FieldRef,
        tie: Tie,
        inside: &Tree,
        default: &DefaultValue,
    ) -> Option<DefaultValue> {
        let merge = self.index.merge_on(field).map(|edit| &edit.operation);
        // A value of labels only adds to the written ones, whose edits stay in the template.
        let only_adds =
            matches!(merge, Some(Operation::Add(Addition::Merged { keeps_written: true, .. })));
        if only_adds
            || tie.binding.form == Form::Base64
            || matches!(inside, Tree::Literal(_) | Tree::Absent)
        {
            return None;
        }
        let (written, spec) = (self.plan.written(field), &mut self.values[tie.binding.value.0]);
        let of_field = extract_default(inside, written);
        let is_the_default = spec.is_from_fields && of_field.is_same_as(default);
        if of_field.is_complete {
            // Placeholders say it all, as for a namespace within `args`.
            if is_the_default || !of_field.has_placeholders() {
                return None;
            }
            // A default that the maintainer has spelt out is meant as it is spelt.
            if !spec.is_from_fields && !self.index.has_maintainers_edits_below(field) {
                spec.lose_original();
                return None;
            }
        }
        Some(if is_the_default { of_field } else { DefaultValue::plain(written.clone()) })
    }

    /// A name for a field that no other field of the chart has.
    pub(super) fn name_of(&self, field: &FieldRef) -> String {
        format!("{} {}", self.plan.describe(&field.object.into()), field.path)
    }
}

/// Lets null stand for each item that is switched off, so that the others keep the default's positions.
fn aligned<'a>(tree: Tree<'a>, written: &Node) -> Tree<'a> {
    let null = || Tree::literal(Node::default());
    match tree {
        Tree::Map(entries) => Tree::Map(
            entries
                .into_iter()
                .map(|(key, tree)| {
                    let tree = aligned(tree, &written[key.as_deref().unwrap_or_default()]);
                    (key, tree)
                })
                .collect(),
        ),
        Tree::List(items) if !items.iter().any(Tree::is_splice) => {
            let item = |(index, item): (usize, Tree<'a>)| match (written.items().get(index), item) {
                (Some(written), Tree::OnlyWhen(condition, item)) => {
                    null().unless(condition, aligned(*item, written))
                }
                (Some(_), Tree::Absent) => null(),
                (Some(written), item) => aligned(item, written),
                (None, item) => item,
            };
            Tree::List(items.into_iter().enumerate().map(item).collect())
        }
        Tree::OnlyWhen(condition, tree) => aligned(*tree, written).only_when(condition),
        Tree::Choice { when, then, otherwise } => aligned(*otherwise, written).unless(when, *then),
        other => other,
    }
}
