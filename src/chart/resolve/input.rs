//! Looks up what formulas read, and what one field takes from another.

use serde_json::{Value, json};

use super::Resolver;
use super::content::Layer;
use crate::chart::plan::{Edit, Formula, Input, Link, Operation, Owner, ValueIdx};
use crate::chart::template::{DefaultValue, Escaping, Expr, Piece, Quoting, Tree, extract_default};
use crate::chart::{Offer, ValueSpec};
use crate::helm::required;
use crate::kube::{FieldRef, Shape};
use crate::support::diagnostic::Result;
use crate::yaml::Step;

/// What a formula can know of the edit that it belongs to.
pub struct EditContext<'a> {
    owner: &'a Owner,
    subject: Expr,
    own_keys: Vec<String>,
}

impl<'a> EditContext<'a> {
    pub fn of(edit: &'a Edit) -> Self {
        Self { owner: &edit.owner, subject: Expr::NULL, own_keys: Vec::new() }
    }

    pub fn about(self, subject: Expr) -> Self {
        Self { subject, ..self }
    }

    pub fn with_own_keys(self, own_keys: Vec<String>) -> Self {
        Self { own_keys, ..self }
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn bind(&mut self, formula: &Formula, context: &EditContext) -> Result<Expr> {
        formula.bind(&mut |input| {
            Ok(match input {
                Input::Value(value) => self.read(*value),
                Input::IsSet(value) => self.is_set(*value)?,
                Input::Key(key) => match self.offered.get(key) {
                    Some(&value) => self.read(value),
                    None => Expr::Value(key.clone()),
                },
                Input::Field(field) => self.scalar_in(field)?,
                Input::Given(field) => {
                    let given = self.given_to(field)?.unwrap_or(Expr::NULL);
                    self.with_appended(field, given)?
                }
                Input::Exists(field) => self.conditions_on(field, Some(context.owner))?,
                Input::Changes(changes) => self.changes(changes, context)?,
                Input::Subject => context.subject.clone(),
                Input::OwnKeys(more) => {
                    Expr::strings(context.own_keys.iter().chain(more).map(String::as_str))
                }
            })
        })
    }

    pub(super) fn bind_piece(
        &mut self,
        piece: &Piece<Input>,
        context: &EditContext,
    ) -> Result<Piece> {
        let Piece { expr, escaping, placeholder } = piece;
        Ok(Piece {
            expr: self.bind(expr, context)?,
            escaping: *escaping,
            placeholder: placeholder.clone(),
        })
    }

    /// Reads a value as the installer gives it, with no placeholder filled in.
    pub(super) fn read(&mut self, value: ValueIdx) -> Expr {
        if self.values[value.0].offer != Offer::Offered {
            return Expr::Constant((&self.values[value.0].default).into());
        }
        self.read_values.insert(value);
        let ValueSpec { key, must_be_given, .. } = &self.values[value.0];
        let expr = Expr::Value(key.clone());
        match must_be_given {
            true => Expr::Call("required", vec![Expr::str(&required::message(key)), expr]),
            false => expr,
        }
    }

    /// Whether a value is set. A value that starts out empty is unset while it is empty.
    pub(super) fn is_set(&mut self, value: ValueIdx) -> Result<Expr> {
        self.default_of(value)?;
        let expr = self.read(value);
        let ValueSpec { shape, default, is_from_fields, .. } = &self.values[value.0];
        Ok(match is_from_fields {
            true if *shape == Shape::Text && default.as_str() == Some("") => expr.through("text"),
            true if shape.is_collection() && !default.has_children() => expr,
            _ => expr.not_null(),
        })
    }

    /// The first value of the maintainer's that an expression reads.
    pub(super) fn maintainers_value_in(&self, expr: &Expr) -> Option<&ValueSpec> {
        let first = expr.keys().iter().filter_map(|key| self.maintainers.get(key)).min()?.0;
        Some(&self.values[first])
    }

    /// Whether an expression gives what the manifests say until a standard value is changed.
    pub(super) fn is_as_written_by_default(&self, expr: &Expr) -> bool {
        !expr.depends_on_release() && self.maintainers_value_in(expr).is_none()
    }

    /// The conditions on exactly this field, less those of one built-in rule.
    pub(super) fn conditions_on(
        &mut self,
        field: &FieldRef,
        except: Option<&Owner>,
    ) -> Result<Expr> {
        let mut conditions = Vec::new();
        for edit in self.index.on(field) {
            let is_excepted = matches!((&edit.owner, except), (Owner::BuiltIn(a), Some(Owner::BuiltIn(b))) if a == b);
            if !is_excepted && let Operation::OnlyWhen(formula) = &edit.operation {
                conditions.push(self.bind(formula, &EditContext::of(edit))?);
            }
        }
        Ok(Expr::all(conditions))
    }

    fn scalar_in(&mut self, field: &FieldRef) -> Result<Expr> {
        let written = self.plan.written(field);
        if let Some(dug) = self.read_from_outer_value(field)? {
            return Ok(dug);
        }
        // The conditions of two fields may each depend on the other's content, so they are left aside.
        let tree = match self.open_fields.contains(field) {
            true => Tree::written(written),
            false => self.peek(|resolver| {
                let content = resolver.content(field, written)?;
                let tree = resolver.with_value(field, content, written)?;
                resolver.with_choices(field, tree, Layer::SetByMaintainer)
            })?,
        };
        Ok(tree.to_expr().unwrap_or_else(|| Expr::Constant(written.into())))
    }

    fn given_to(&mut self, field: &FieldRef) -> Result<Option<Expr>> {
        match self.index.whole_value_on(field) {
            Some(_) if self.open_fields.contains(field) => Ok(None),
            Some(tie) => self.peek(|resolver| {
                let written = resolver.plan.written(field);
                let content = resolver.content(field, written)?;
                let (inside, _) = resolver.split(field, content);
                resolver.given(field, tie, inside).map(Some)
            }),
            None => self.read_from_outer_value(field),
        }
    }

    /// Finds a field within the value that the maintainer has put around it, if there is one.
    fn read_from_outer_value(&mut self, field: &FieldRef) -> Result<Option<Expr>> {
        let Some(outer) =
            self.index.outer_value(field).filter(|_| !self.index.is_guaranteed(field))
        else {
            return Ok(None);
        };
        let Some(tie) =
            self.index.whole_value_on(&outer).filter(|_| !self.open_fields.contains(&outer))
        else {
            return Ok(None);
        };
        // Only the field's own placeholders are filled in, so that it depends on no more than it has to.
        let written = self.plan.written(field);
        let of_field = extract_default(&self.other_field(field)?, written);
        let is_filled = self.default_of(tie.binding.value)?.has_placeholders();
        let (value, default) = match of_field.is_complete {
            // The outer default has placeholders, and this field's are among them.
            true if is_filled => (self.read(tie.binding.value), of_field),
            // The outer default is plain text.
            true => (self.read(tie.binding.value), DefaultValue::plain(written.clone())),
            // The field has conditions within it, which only the merged value has applied.
            false => {
                (self.given_to(&outer)?.unwrap_or(Expr::NULL), DefaultValue::plain(written.clone()))
            }
        };
        let mut node = self.plan.written(&outer);
        let mut path = Vec::new();
        for (position, step) in field.path.0.iter().enumerate().skip(outer.path.0.len()) {
            node = node.at_step(step);
            path.push(match step {
                Step::Key(key) => json!(key.as_str()),
                Step::Index(index) => {
                    let key = match &field.path.0[position + 1..] {
                        [Step::Key(key)] => key.as_str(),
                        _ => "",
                    };
                    json!({"name": node["name"].text(), "key": key, "index": index})
                }
            });
        }
        let arguments = [
            ("value", value),
            ("path", Expr::Constant(Value::Array(path))),
            ("fallback", Expr::Constant((&default.node).into())),
        ];
        Ok(Some(
            default.filled(Expr::helper("field", arguments).pipe("fromJsonArray").pipe("first")),
        ))
    }

    /// The source of a link, unless that stays as it is written.
    pub(super) fn followed(
        &mut self,
        follower: &FieldRef,
        link: &Link,
    ) -> Result<Option<Tree<'a>>> {
        let [of_follower, of_source] =
            [follower, &link.source].map(|field| self.index.values_on(field));
        if of_follower.iter().any(|a| of_source.iter().any(|b| a.binding.value == b.binding.value))
        {
            return Ok(None);
        }
        if let Some(dug) = self.read_from_outer_value(&link.source)? {
            return Ok(Some(Tree::Scalar(dug, Quoting::Json)));
        }
        if !self.index.reaches(&link.source) {
            return Ok(None);
        }
        let tree = self.other_field(&link.source)?.unconditional().clone();
        Ok((!matches!(tree, Tree::Literal(_) | Tree::Absent)).then_some(tree))
    }

    /// Turns the tree of a scalar into a part of a string.
    pub(super) fn piece_of(&self, tree: &Tree, source: &FieldRef) -> Piece {
        if let Tree::Text(text) = tree
            && let Some(piece) = text.only_piece()
        {
            return piece.clone();
        }
        let expr = tree.to_expr().unwrap_or(Expr::NULL);
        let expr = if matches!(tree, Tree::Text(_)) { expr } else { expr.through("text") };
        let placeholder = format!("{{{{ {} }}}}", self.name_of(source));
        Piece { expr, escaping: Escaping::Json, placeholder }
    }

    pub(super) fn copy_of(&mut self, source: &FieldRef) -> Result<Tree<'a>> {
        let mut tree = match self.read_from_outer_value(source)? {
            Some(dug) => Tree::Scalar(dug.clone(), Quoting::Json).only_when(dug.not_null()),
            None => self.other_field(source)?,
        };
        for above in source.ancestors().filter(|above| !above.path.0.is_empty()) {
            tree = tree.only_when(self.conditions_on(&above, None)?);
        }
        Ok(tree)
    }
}
