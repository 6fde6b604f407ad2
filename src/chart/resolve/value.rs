//! Puts values into fields, and settles their defaults.

use super::{EditContext, Resolver};
use crate::chart::plan::{Addition, Form, Operation, ValueIdx};
use crate::chart::template::{
    Collection, DefaultValue, Entry, Escaping, Expr, Piece, Quoting, Tree, WhenEmpty,
    extract_default,
};
use crate::chart::value_spec::NAME_OR_EMPTY;
use crate::kube::{FieldRef, Shape};
use crate::support::diagnostic::Result;
use crate::yaml::Node;

impl<'a> Resolver<'a> {
    /// Puts in the value that is the whole field. A map that merges its value gets it as an addition.
    pub(super) fn with_value(
        &mut self,
        field: &FieldRef,
        content: Tree<'a>,
        written: &'a Node,
    ) -> Result<Tree<'a>> {
        let Some(tie) =
            self.index.whole_value_on(field).filter(|_| self.index.merge_on(field).is_none())
        else {
            return Ok(content);
        };
        let value = tie.binding.value;
        match &tie.binding.form {
            Form::Name => return Ok(self.name(value, &content)),
            Form::NameOr(stand_in) => return self.name_or(field, value, &content, stand_in),
            _ => {}
        }
        let (inside, outside) = self.split(field, content);
        let given = self.given(field, tie, inside)?;
        let is_set = match &tie.binding.form {
            _ if self.values[value.0].is_never_null => Expr::ALWAYS,
            _ if written.is_null() => self.is_set(value)?,
            Form::Base64 => Expr::ALWAYS,
            _ => self.read(value).not_null(),
        };
        let spec = self.values[value.0].clone();
        Ok(match tie.binding.form {
            Form::Base64 => Tree::Scalar(given.through("text").pipe("b64enc"), Quoting::Quoted)
                .only_when(is_set),
            Form::FieldUnless("") => Tree::Scalar(given.clone(), Quoting::Quoted).only_when(given),
            Form::FieldUnless(unset) if written.is_null() => {
                Tree::Scalar(given.clone(), Quoting::Quoted).only_when(given.is(unset).negated())
            }
            _ if spec.shape.is_collection() && tie.binding.form != Form::Stringified => {
                self.collection(field, given, is_set, outside)?
            }
            _ if spec.shape == Shape::Text || tie.binding.form == Form::Stringified => {
                Tree::piece(Piece::of_value(&spec.key, given.through("text"), Escaping::Json))
                    .only_when(is_set)
            }
            _ => Tree::Scalar(given, Quoting::of(spec.shape)).only_when(is_set),
        })
    }

    /// `outside` are the items that follow the value's own.
    fn collection(
        &mut self,
        field: &FieldRef,
        given: Expr,
        is_set: Expr,
        outside: Vec<Entry<'a>>,
    ) -> Result<Tree<'a>> {
        let written = self.plan.written(field);
        let (content, has_guarantees) = self.with_guarantees(field, given)?;
        let mut yaml = Expr::Bound.yaml();
        for edit in self.index.on(field) {
            if let Operation::Format(formula) = &edit.operation {
                yaml = self.bind(formula, &EditContext::of(edit).about(Expr::Bound))?;
            }
        }
        // An empty map that is written out may mean something, so only null removes that. A
        // field that has no standard value is one of which we cannot tell.
        let means_nothing_when_empty = self.index.standard_value_on(field).is_some()
            && (written.is_null() || written.has_children());
        let when_empty = if means_nothing_when_empty || has_guarantees {
            WhenEmpty::LeftOut
        } else {
            WhenEmpty::Printed
        };
        let tree = Tree::Collection(Collection { content, yaml, when_empty });
        Ok(match when_empty {
            _ if !outside.is_empty() => Tree::List(
                tree.into_entries().into_iter().chain(outside).map(|(_, item)| item).collect(),
            ),
            WhenEmpty::LeftOut => tree,
            WhenEmpty::Printed => tree.only_when(is_set),
        })
    }

    fn name(&mut self, value: ValueIdx, content: &Tree) -> Tree<'a> {
        let mut piece =
            Piece::of_value(&self.values[value.0].key.clone(), self.read(value), Escaping::None);
        if let Tree::Text(computed) = content {
            let (stated, spec) = (&self.plan.values[value.0], &mut self.values[value.0]);
            spec.shape = NAME_OR_EMPTY;
            spec.description =
                format!("{} Empty makes one from the release's name.", stated.description);
            (spec.default, spec.is_never_null) = ("".into(), false);
            piece.expr = piece.expr.or_else(computed.to_expr());
        }
        Tree::piece(piece)
    }

    fn name_or(
        &mut self,
        field: &FieldRef,
        value: ValueIdx,
        content: &Tree,
        stand_in: &str,
    ) -> Result<Tree<'a>> {
        let is_off = Expr::Call("empty", vec![self.conditions_on(&field.object.into(), None)?]);
        let fallback = Expr::Call(
            "ternary",
            vec![Expr::str(stand_in), content.to_expr().unwrap_or(Expr::NULL), is_off],
        );
        let name = self.read(value).or_else(fallback);
        let escaping = if Shape::Name.admits(self.plan.written(field)) {
            Escaping::None
        } else {
            Escaping::Json
        };
        Ok(Tree::piece(Piece::of_value(&self.values[value.0].key, name, escaping)))
    }

    /// Divides a field's content into what its value replaces, and what stays in the template.
    pub(super) fn split(&self, field: &FieldRef, content: Tree<'a>) -> (Tree<'a>, Vec<Entry<'a>>) {
        match (self.index.merge_on(field).map(|edit| &edit.operation), content) {
            (Some(Operation::Add(Addition::Merged { keeps_written, .. })), content) => {
                let entries = content.into_entries();
                let is_plain = |(key, tree): &Entry| {
                    matches!(tree, Tree::Literal(_) | Tree::Text(_))
                        && (*keeps_written
                            || !self
                                .index
                                .is_guaranteed(&field.key(key.as_deref().unwrap_or_default())))
                };
                let (plain, rest): (Vec<_>, Vec<_>) = entries.iter().cloned().partition(is_plain);
                (Tree::Map(plain), if *keeps_written { entries } else { rest })
            }
            // Conditional items at the end of a list need no place in a standard value's default.
            (_, Tree::List(mut items))
                if self
                    .index
                    .whole_value_on(field)
                    .is_some_and(|tie| !tie.edit.owner.is_maintainer()) =>
            {
                let is_optional = |item: &Tree| matches!(item, Tree::OnlyWhen(..));
                let end =
                    items.iter().rposition(|item| !is_optional(item)).map_or(0, |last| last + 1);
                let optional = items.split_off(end).into_iter().map(|item| (None, item)).collect();
                (Tree::List(items), optional)
            }
            (_, content) => (content, Vec::new()),
        }
    }

    /// The default of a value, with the placeholders that all of its fields agree on.
    pub(super) fn default_of(&mut self, value: ValueIdx) -> Result<DefaultValue> {
        if let Some(known) = self.defaults.get(&value) {
            return Ok(known.clone());
        }
        self.inherit_shape(value);
        let mut default = DefaultValue::plain(self.values[value.0].default.clone());
        // A field of this value may come up again below, and then sees the plain default.
        self.defaults.insert(value, default.clone());
        let has_edits_within = |field: &FieldRef| {
            !self.index.on(field).is_empty() || !self.index.steps_below(field).is_empty()
        };
        if self.values[value.0].is_from_fields
            && self.index.fields_of(value).iter().any(has_edits_within)
            && let Some(found) = self.peek(|resolver| resolver.default_in_fields(value))?
            // A placeholder may stand where the schema allows only certain words.
            && let Some(shape) = self.values[value.0].shape.fitted_to(&found.node)
&& let choices = &self.values[value.0].choices
&& (choices.is_empty() || choices.contains(&found.node))
        {
            self.values[value.0].shape = shape;
            self.values[value.0].set_default(found.node.clone(), found.visible_placeholders());
            default = found;
            self.defaults.insert(value, default.clone());
        }
        Ok(default)
    }

    /// The default that a value's fields have in common, if edits have made it differ from what is written.
    fn default_in_fields(&mut self, value: ValueIdx) -> Result<Option<DefaultValue>> {
        let mut found: Vec<DefaultValue> = Vec::new();
        let mut differs = false;
        for field in self.index.fields_of(value) {
            let written = self.plan.written(&field);
            let tie =
                self.index.values_on(&field).iter().find(|tie| tie.binding.value == value).copied();
            let form = tie.map(|tie| &tie.binding.form);
            let (default, written) = match (form, form.and_then(Form::range), written.as_str()) {
                (Some(form), Some(range), Some(string)) => {
                    let text = self.with_parts(&field, string)?.0.slice(range);
                    let written = if let Form::InFile(_, node) = form {
                        node.clone()
                    } else {
                        text.written().into()
                    };
                    (self.range_default(form, text), written)
                }
                _ => {
                    let content = self.content(&field, written)?;
                    (extract_default(&self.split(&field, content).0, written), written.clone())
                }
            };
            let is_nothing = written.is_null()
                && !default.node.has_children()
                && default.node.scalar_text().is_none();
            if !is_nothing {
                differs |= default.node != written || default.has_placeholders();
                found.push(default);
            }
        }
        let is_shared = found.iter().all(|other| other.is_same_as(&found[0]));
        Ok(found.pop().filter(|_| differs && is_shared))
    }

    /// A maintainer's value with no known type gets that of the standard value which it replaces.
    fn inherit_shape(&mut self, value: ValueIdx) {
        let fields = self.index.fields_of(value);
        let replaced = fields.iter().find_map(|field| self.index.standard_value_on(field));
        let merged =
            fields.iter().find_map(|field| self.index.merge_on(field)).map(|_| Shape::TEXT_MAP);
        let spec = &mut self.values[value.0];
        if let Some(shape) =
            replaced.map(|standard| self.plan.values[standard.value.0].shape).or(merged)
            && spec.shape == Shape::Any
            && spec.default.is_null()
            && !spec.must_be_given
        {
            (spec.shape, spec.default) = (shape, shape.empty());
        }
    }
}
