//! Values that are ranges of a string.

use std::ops::Range;

use serde_json::{Value, json};

use super::Resolver;
use super::index::Tie;
use crate::chart::plan::Form;
use crate::chart::template::{DefaultValue, Escaping, Expr, Piece, Text, Tree, extract_default};
use crate::kube::{self, FieldRef, Shape};
use crate::support::diagnostic::{Error, Result};
use crate::yaml::{Node, Path, Slot};

impl Resolver<'_> {
    /// Puts in the values that are ranges of a string.
    pub(super) fn with_text_values(&mut self, field: &FieldRef, mut text: Text) -> Result<Text> {
        for tie in self.index.values_on(field).to_vec() {
            let Some(range) = tie.binding.form.range() else { continue };
            text.make_room_for(range);
            self.require_whole_pieces(field, tie, &text, range)?;
            let (value, current) = (tie.binding.value, text.slice(range));
            if let Form::InFile(slot, written) = &tie.binding.form {
                // The new keys that start at one place follow each other.
                let (earlier, current) = if range.is_empty() {
                    (current.only_piece().cloned(), Text::new(""))
                } else {
                    (None, current)
                };
                let in_file = self.in_file(tie, slot, written, &current)?;
                let expr = earlier.map_or(in_file.clone(), |earlier| {
                    Expr::Call("print", vec![earlier.expr, in_file])
                });
                text.compute(
                    range.clone(),
                    Piece::of_value(&self.values[value.0].key, expr, Escaping::Json),
                );
                continue;
            }
            let (default, of_field) = (self.default_of(value)?, self.text_default(current.clone()));
            let given = self.read(value).through("text");
            let spec = &mut self.values[value.0];
            let mut expr = default.filled(given.clone());
            if !spec.is_from_fields {
                if of_field.has_placeholders() {
                    spec.lose_original();
                }
            } else if current.pieces().count() > default.placeholders().count()
                || !of_field.is_same_as(&default) && current.pieces().next().is_some()
            {
                // The default cannot spell all of the pieces, so they hold while the value is unchanged.
                let unchanged = given.is(&spec.default.scalar_text().unwrap_or_default());
                expr = Expr::Call("ternary", vec![current.to_expr(), expr, unchanged]);
            }
            let mut piece = Piece::of_value(&spec.key, expr, Escaping::Json);
            // Installers have copied defaults with the placeholder of an object's name in them, so exposing the name keeps that.
            if let Some(name) = current.only_piece()
                && name.expr.depends_on_release()
                && field.path == Path::of("metadata.name")
                && self.index.standard_value_on(field).is_none()
            {
                piece.placeholder.clone_from(&name.placeholder);
            }
            text.compute(range.clone(), piece);
        }
        Ok(text)
    }

    /// A string's default reads better without a placeholder for what is the same by default anyway.
    fn text_default(&self, mut text: Text) -> DefaultValue {
        let mut written = text.clone();
        written.retain(|_| false);
        text.retain(|piece| !self.is_as_written_by_default(&piece.expr));
        let written = extract_default(&Tree::Text(written), &Node::default()).node;
        extract_default(&Tree::Text(text), &written)
    }

    /// The default that a range of a string gives its value.
    pub(super) fn range_default(&self, form: &Form, text: Text) -> DefaultValue {
        let spelt = self.text_default(text);
        match form {
            Form::InFile(_, written) => spelt
                .parsed()
                .filter(|_| spelt.has_placeholders())
                .unwrap_or_else(|| DefaultValue::plain(written.clone())),
            _ => spelt,
        }
    }

    /// The text for a field of a file. It is as the manifests have it while the value is.
    fn in_file(&mut self, tie: Tie, slot: &Slot, written: &Node, current: &Text) -> Result<Expr> {
        let value = tie.binding.value;
        let (default, of_field) =
            (self.default_of(value)?, self.range_default(&tie.binding.form, current.clone()));
        let given = self.read(value);
        let object = self.plan.manifests.objects.get(tie.edit.field.object.0);
        let is_secret = object.is_some_and(|object| object.is(kube::SECRET));
        let spec = &mut self.values[value.0];
        if !spec.is_from_fields && of_field.has_placeholders() {
            spec.lose_original();
        }
        let stays_text = written.as_str().is_some() || spec.shape == Shape::Text;
        let new = match stays_text {
            true => Expr::Call(
                "ternary",
                vec![
                    default.filled(given.clone().through("text")),
                    Expr::NULL,
                    given.clone().not_null(),
                ],
            ),
            false => default.filled(given.clone()),
        };
        let new = vec![Expr::str(&slot.before), new.through("json"), Expr::str(&slot.after)];
        // What the manifests have there has to stay out of the chart.
        if !written.is_null() && (spec.must_be_given || !spec.is_from_fields && is_secret) {
            spec.lose_original();
            return Ok(Expr::Call("print", new));
        }
        let unchanged =
            if written.is_null() && spec.is_from_fields { &default.node } else { &of_field.node };
        Ok(Expr::helper(
            "inFile",
            [
                ("value", given),
                ("own", Expr::str(&json!([Value::from(unchanged)]).to_string())),
                ("isNew", Expr::Constant(written.is_null().into())),
                ("written", current.to_expr()),
                ("new", Expr::Call("list", new)),
            ],
        ))
    }

    /// A value may hold a computed part of its string, but cannot cut one in two.
    fn require_whole_pieces(
        &self,
        field: &FieldRef,
        tie: Tie,
        text: &Text,
        range: &Range<usize>,
    ) -> Result<()> {
        match text.piece_across(range) {
            Some(cut) => Err(Error::input(format!(
                "in {}, this value would be a part of `{cut}`, which follows a name or a namespace",
                self.plan.describe(field)
            ))
            .at(tie.edit.owner.place())
            .help("narrow the rule with `path`, or make `text` longer")),
            None => Ok(()),
        }
    }
}
