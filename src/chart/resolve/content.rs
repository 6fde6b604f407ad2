//! The content of a field: the fields below it, the computed parts of its text, and choices.

use std::ops::Range;

use foldhash::HashMap;

use super::conflict::claimed_twice;
use super::{EditContext, Resolver};
use crate::chart::plan::{Content, Edit, Link, Operation, Yields};
use crate::chart::template::{Collection, Entry, Expr, Piece, Quoting, Text, Tree, WhenEmpty};
use crate::chart::{Change, Placement};
use crate::kube::FieldRef;
use crate::support::diagnostic::Result;
use crate::yaml::{Node, Step};

/// A piece that an edit wants to put into a string.
struct Candidate<'a> {
    edit: &'a Edit,
    range: Range<usize>,
    piece: Piece,
    /// What the piece comes to while no outer value of its source is changed.
    expected: Option<Expr>,
}

/// Where two pieces want the same text, the one that comes first here gets it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    MaintainersValue,
    OwnPart,
    Reference,
    MaintainersText,
    StandardValue,
    Verbatim,
}

/// Where a choice stands to the value of its field.
#[derive(Clone, Copy)]
pub enum Layer {
    WithinValue,
    AboveValue,
    /// The maintainer's choices above the value. Their conditions read no field.
    SetByMaintainer,
}

impl<'a> Resolver<'a> {
    pub(super) fn content(&mut self, field: &FieldRef, written: &'a Node) -> Result<Tree<'a>> {
        self.open_fields.push(field.clone());
        let tree = self
            .edited_content(field, written)
            .and_then(|tree| self.with_choices(field, tree, Layer::WithinValue));
        self.open_fields.pop();
        tree
    }

    fn edited_content(&mut self, field: &FieldRef, written: &'a Node) -> Result<Tree<'a>> {
        if let Some(string) = written.as_str() {
            let (text, skips_wrap) = self.with_parts(field, string)?;
            let text = self.with_text_values(field, text)?;
            let text = if skips_wrap { text } else { self.wrapped(field, text)? };
            return Ok(if text.pieces().next().is_some() {
                Tree::Text(text)
            } else {
                Tree::written(written)
            });
        }
        let mut tree = Tree::written(written);
        for edit in self.index.on(field) {
            match &edit.operation {
                Operation::Copy(source) => tree = self.copy_of(source)?,
                Operation::Follows(link) => {
                    let Some(source) = self.followed(field, link)? else { continue };
                    if let Some(expr) = source.to_expr() {
                        // A choice may differ from what is written even with the defaults.
                        if let Tree::Choice { .. } = source {
                            let content = Some(expr.clone());
                            self.record(edit, Change::Instead { when: Expr::ALWAYS, content });
                        }
                        tree = Tree::Scalar(expr, Quoting::Json);
                    }
                }
                _ => {}
            }
        }
        self.with_children(field, tree, written)
    }

    fn with_children(
        &mut self,
        field: &FieldRef,
        tree: Tree<'a>,
        written: &'a Node,
    ) -> Result<Tree<'a>> {
        let steps = self.index.steps_below(field);
        if steps.is_empty() {
            return Ok(tree);
        }
        // A copy differs from what is written, and so does a skeleton once its nulls are left out.
        let is_copy = !matches!(tree, Tree::Absent) && written.is_null();
        let mut is_changed = is_copy || written.entries().iter().any(|(_, child)| child.is_null());
        let mut entries = tree.into_entries();
        let positions = positions_in(&entries, &steps);
        for (step, position) in steps.into_iter().zip(positions) {
            let child = field.step(step.clone());
            let written = written.at_step(&step);
            let tree = self.field(&child, written)?;
            // A guaranteed entry that comes and goes is no part of an outer value, and is laid over that.
            let is_added = written.is_null() && matches!(tree, Tree::OnlyWhen(..));
            if is_added
                && self.index.is_guaranteed(&child)
                && self.index.outer_value(&child).is_some()
            {
                continue;
            }
            let is_untouched = match &tree {
                Tree::Literal(node) => std::ptr::eq(node.as_ref(), written),
                other => other.is_absent() && written.is_null(),
            };
            if !is_untouched {
                is_changed = true;
                match (position.and_then(|position| entries.get_mut(position)), step) {
                    (Some(entry), _) => entry.1 = tree,
                    (None, Step::Key(key)) => entries.push((Some(key.into()), tree)),
                    (None, Step::Index(_)) => entries.push((None, tree)),
                }
            }
        }
        Ok(match written {
            _ if !is_changed => Tree::written(written),
            _ if written.is_list() => {
                Tree::List(entries.into_iter().map(|(_, item)| item).collect())
            }
            _ if self.index.merge_on(field).is_some() => Tree::Map(entries),
            // A map that is only there for its optional entries would be null without them.
            _ if !written.has_children() || !written.any(&|node| !node.is_map()) => {
                let has_entries = Expr::any(entries.iter().map(|(_, tree)| tree.presence()));
                Tree::written(written).unless(has_entries, Tree::Map(entries))
            }
            _ => Tree::Map(entries),
        })
    }

    /// The second result is true if a standard value computes the whole string, which then needs no `Wrap`.
    pub(super) fn with_parts(&mut self, field: &FieldRef, string: &str) -> Result<(Text, bool)> {
        let mut candidates = Vec::new();
        for edit in self.index.on(field) {
            candidates.extend(self.candidate(edit)?);
        }
        candidates.sort_by_cached_key(|candidate| self.precedence(candidate));
        let (mut text, mut skips_wrap) = (Text::new(string), false);
        for Candidate { edit, range, piece, expected } in candidates {
            if let Some(rival) = text.piece_in(&range) {
                let [first, second] =
                    [rival, &piece].map(|piece| self.maintainers_value_in(&piece.expr));
                if let (Some(first), Some(second)) = (first, second)
                    && first.key != second.key
                    && edit.yields == Yields::Never
                {
                    return Err(claimed_twice(
                        &self.plan.describe(field),
                        first.place(),
                        second.place(),
                    ));
                }
                continue;
            }
            if let Some(expr) = expected {
                self.record(edit, Change::Part(range.clone(), expr));
            }
            skips_wrap |= edit.yields != Yields::Never && range.len() == string.len();
            text.compute(range, piece);
        }
        Ok((text, skips_wrap))
    }

    fn precedence(&self, Candidate { edit, piece, .. }: &Candidate) -> Precedence {
        match edit.operation {
            Operation::Part(..) if piece.is_verbatim() => Precedence::Verbatim,
            _ if edit.yields != Yields::Never => Precedence::StandardValue,
            _ if self.maintainers_value_in(&piece.expr).is_some() => Precedence::MaintainersValue,
            Operation::Follows(_) => Precedence::Reference,
            _ if edit.owner.is_maintainer() => Precedence::MaintainersText,
            _ => Precedence::OwnPart,
        }
    }

    fn candidate(&mut self, edit: &'a Edit) -> Result<Option<Candidate<'a>>> {
        let (range, piece, expected) = match &edit.operation {
            Operation::Part(range, piece) => {
                let piece = self.bind_piece(piece, &EditContext::of(edit))?;
                (range, piece.clone(), Some(piece.expr))
            }
            Operation::Follows(link @ Link { range: Some(range), source, .. }) => {
                let Some(tree) = self.followed(&edit.field, link)? else { return Ok(None) };
                let mut expected = self.other_field(source)?.to_expr();
                let mut piece = self.piece_of(&tree, source);
                if let Some(text) = &link.preferred_text {
                    let preferred = self.bind(text, &EditContext::of(edit))?;
                    expected = expected.map(|followed| preferred.clone().or_else(followed));
                    piece.expr = preferred.or_else(piece.expr);
                }
                (range, piece, expected)
            }
            _ => return Ok(None),
        };
        // Helm does not render a crds/ folder. An object there can do without a standard value.
        let is_untemplated =
            self.placements.get(edit.field.object.0) == Some(&Placement::InstalledOnce);
        let is_constant = piece.expr == Expr::str(&piece.placeholder);
        let is_needless =
            is_constant || is_untemplated && self.is_as_written_by_default(&piece.expr);
        Ok((!is_needless).then(|| Candidate { edit, range: range.clone(), piece, expected }))
    }

    fn wrapped(&mut self, field: &FieldRef, mut text: Text) -> Result<Text> {
        for edit in self.index.on(field) {
            if let Operation::Wrap(wrapper) = &edit.operation {
                let mut piece =
                    self.bind_piece(wrapper, &EditContext::of(edit).about(text.to_expr()))?;
                if let Some(inner) = text.only_piece() {
                    piece.placeholder = inner.placeholder.clone();
                }
                text = Text::of(piece);
            }
        }
        Ok(text)
    }

    pub(super) fn with_choices(
        &mut self,
        field: &FieldRef,
        mut tree: Tree<'a>,
        layer: Layer,
    ) -> Result<Tree<'a>> {
        for edit in self.index.on(field) {
            let (when, content) = match (&edit.operation, layer) {
                (Operation::Instead(when, content), Layer::WithinValue)
                | (Operation::Override(when, content), Layer::AboveValue) => (when, content),
                (Operation::Override(when, content), Layer::SetByMaintainer)
                    if edit.owner.is_maintainer() =>
                {
                    (when, content)
                }
                _ => continue,
            };
            let context = EditContext::of(edit);
            let when = self.bind(when, &context)?;
            let other = match content {
                Content::Literal(node) => Tree::written(node),
                Content::Text(piece) => Tree::piece(self.bind_piece(piece, &context)?),
                Content::Scalar(formula, quoting) => {
                    Tree::Scalar(self.bind(formula, &context)?, *quoting)
                }
                Content::Collection(formula) => Tree::Collection(Collection::of(
                    self.bind(formula, &context)?,
                    WhenEmpty::Printed,
                )),
                Content::Yaml(formula) => Tree::Collection(Collection::of_yaml(
                    self.bind(formula, &context)?,
                    WhenEmpty::LeftOut,
                )),
            };
            if when.truth() != Some(false) {
                self.record(edit, Change::Instead { when: when.clone(), content: other.to_expr() });
            }
            tree = tree.unless(when, other);
        }
        Ok(tree)
    }
}

/// The position of the entry or item at each step. A key that occurs twice is at its first.
fn positions_in(entries: &[Entry], steps: &[Step]) -> Vec<Option<usize>> {
    let keyed = entries.iter().enumerate().rev();
    let by_key: HashMap<&str, usize> =
        keyed.filter_map(|(position, (key, _))| Some((key.as_deref()?, position))).collect();
    let position = |step: &Step| match step {
        Step::Index(index) => Some(*index),
        Step::Key(key) => by_key.get(key.as_str()).copied(),
    };
    steps.iter().map(position).collect()
}
