//! The resolver, which composes the edits of a plan into one tree for each object.
//!
//! The edits on a field apply from the inside out, whichever rule states them first:
//!
//! 1. its content: a copy, the edits on the fields below it, and parts of its text ([`content`]);
//! 2. choices between that and other content;
//! 3. its value, whose default is all of the above ([`value`]), and choices that override it;
//! 4. additions, and the items that stay after them ([`addition`]);
//! 5. conditions.
//!
//! Guaranteed entries are put back after steps 3 and 5 ([`guarantee`]). Edits that cannot compose
//! are refused before any of this ([`conflict`]).

mod addition;
mod changes;
mod conflict;
mod content;
mod guarantee;
mod index;
mod input;
mod text_value;
mod value;
mod within_value;

use std::collections::{HashMap, HashSet};

use self::content::Layer;
use self::index::Index;
use self::input::EditContext;
use super::plan::{Edit, Operation, Plan, Purpose, ValueIdx};
use super::template::{DefaultValue, Definition, Expr, Tree};
use super::{Change, Effect, Offer, Placement, Template, ValueSpec};
use crate::helm::Key;
use crate::kube::{FieldRef, ObjectIdx};
use crate::support::diagnostic::Result;
use crate::yaml::Node;

pub use self::conflict::{agreed_default, claimed_twice};

/// What the edits of a plan come to.
pub struct Resolved<'a> {
    /// There is one for each object of the manifests, in their order, and then those that rules add.
    pub templates: Vec<Template<'a>>,
    /// The named templates that helpers read.
    pub definitions: Vec<Definition>,
    /// The values that some formula reads, with their final defaults.
    pub values: Vec<ValueSpec>,
    /// The standard values whose keys the maintainer has taken for something else.
    pub displaced: Vec<Key>,
    pub effects: Vec<Effect>,
}

struct Resolver<'a> {
    plan: &'a Plan<'a>,
    placements: &'a [Placement],
    index: Index<'a>,
    /// The plan's values. Their defaults and shapes are settled as they are first needed.
    values: Vec<ValueSpec>,
    /// The first value with each key: of those that are offered, and of those that are the maintainer's.
    offered: HashMap<&'a Key, ValueIdx>,
    maintainers: HashMap<&'a Key, ValueIdx>,
    defaults: HashMap<ValueIdx, DefaultValue>,
    read_values: HashSet<ValueIdx>,
    /// The fields that are being resolved. One that comes up again within itself stays as written.
    open_fields: Vec<FieldRef>,
    /// Whether the resolver is looking at a field on behalf of another, and so records no effects.
    is_peeking: bool,
    effects: Vec<Effect>,
}

/// `placements` has one entry for each object of the manifests.
pub fn resolve<'a>(plan: &'a Plan<'a>, placements: &'a [Placement]) -> Result<Resolved<'a>> {
    let index = Index::of(plan);
    conflict::check(plan, &index)?;
    let by_key = |test: fn(&ValueSpec) -> bool| {
        let values = plan.values.iter().enumerate().rev().filter(|(_, spec)| test(spec));
        values.map(|(position, spec)| (&spec.key, ValueIdx(position))).collect()
    };
    let mut resolver = Resolver {
        plan,
        placements,
        index,
        values: plan.values.clone(),
        offered: by_key(|spec| spec.offer == Offer::Offered),
        maintainers: by_key(|spec| !spec.is_standard()),
        defaults: HashMap::new(),
        read_values: HashSet::new(),
        open_fields: Vec::new(),
        is_peeking: false,
        effects: Vec::new(),
    };
    let (mut templates, mut definitions) = (Vec::new(), Vec::new());
    for object in (0..placements.len() + plan.skeletons.len()).map(ObjectIdx) {
        let (id, placement) = match plan.skeleton(object).map(|skeleton| &skeleton.purpose) {
            None => (&plan.manifests[object].id, placements[object.0]),
            Some(Purpose::Object(id, placement)) => (id, *placement),
            Some(Purpose::Definition { name, about }) => {
                let tree = resolver.field(&object.into(), plan.root(object))?;
                definitions.push(Definition::new(*name, *about, tree));
                continue;
            }
            Some(Purpose::Item(_)) => continue,
        };
        let tree = match placement {
            Placement::LeftOut => Tree::Absent,
            _ => resolver.field(&object.into(), plan.root(object))?,
        };
        templates.push(Template { object, id: id.clone(), placement, tree });
    }
    let Resolver { values, read_values, effects, index, .. } = resolver;
    let displaced = plan
        .edits
        .iter()
        .filter_map(|edit| {
            let spec = Some(&plan.values[edit.binding()?.value.0])
                .filter(|spec| spec.offer == Offer::Displaced)?;
            let is_replaced = !index.values_on(&edit.field).is_empty()
                || index.outer_value(&edit.field).is_some();
            (!is_replaced).then(|| spec.key.clone())
        })
        .collect();
    let is_wanted = |(position, spec): &(usize, ValueSpec)| {
        read_values.contains(&ValueIdx(*position))
            || !spec.is_standard()
            || spec.has_own_template && spec.offer == Offer::Offered
    };
    let values = values.into_iter().enumerate().filter(is_wanted).map(|(_, spec)| spec).collect();
    Ok(Resolved { templates, definitions, values, displaced, effects })
}

impl<'a> Resolver<'a> {
    /// Composes all edits on a field and below it.
    fn field(&mut self, field: &FieldRef, written: &'a Node) -> Result<Tree<'a>> {
        if !self.index.reaches(field) {
            return Ok(Tree::written(written));
        }
        let content = self.content(field, written)?;
        let tree = self.with_value(field, content, written)?;
        let tree = self.with_choices(field, tree, Layer::AboveValue)?;
        let tree = self.with_additions(field, tree, written)?;
        let tree = self.with_last_items(field, tree, written)?;
        self.with_conditions(field, tree)
    }

    /// Composes the edits on a field that another field depends on.
    fn other_field(&mut self, field: &FieldRef) -> Result<Tree<'a>> {
        let written = self.plan.written(field);
        if self.open_fields.contains(field) {
            return Ok(Tree::written(written));
        }
        self.peek(|resolver| resolver.field(field, written))
    }

    fn peek<T>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        let was_peeking = std::mem::replace(&mut self.is_peeking, true);
        let result = look(self);
        self.is_peeking = was_peeking;
        result
    }

    fn with_conditions(&mut self, field: &FieldRef, tree: Tree<'a>) -> Result<Tree<'a>> {
        let mut conditions = Vec::new();
        for edit in self.index.on(field) {
            if let Operation::OnlyWhen(formula) = &edit.operation {
                let condition = self.bind(formula, &EditContext::of(edit))?;
                self.record(edit, Change::OnlyWhen(condition.clone()));
                conditions.push(condition);
            }
        }
        let condition = Expr::all(conditions);
        if condition.truth() == Some(true) || field.path.0.is_empty() {
            return Ok(tree.only_when(condition));
        }
        let remainder = self.peek(|resolver| resolver.guaranteed_below(field))?;
        Ok(if remainder.is_absent() {
            tree.only_when(condition)
        } else {
            tree.unless(condition.negated(), remainder)
        })
    }

    fn record(&mut self, edit: &Edit, change: Change) {
        if !self.is_peeking {
            self.effects.push(Effect { field: edit.field.clone(), change, remark: edit.remark });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chart::plan::{Content, Formula};
    use crate::chart::template::{Printer, TargetChart};
    use crate::chart::tests::with_analysis;
    use crate::kube::Shape;

    const DATA: &str =
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: one, b: two}}";

    /// The `data` of a ConfigMap's template, once some edits are stated.
    fn data_with(state: impl FnOnce(&mut Plan, FieldRef)) -> Result<String> {
        with_analysis(DATA, "", |analysis| {
            let mut plan = Plan::new(analysis.manifests, analysis.settings);
            state(&mut plan, ObjectIdx(0).field("data"));
            let resolved = resolve(&plan, &[Placement::Template])?;
            let text =
                Printer::new(TargetChart::default()).object(&resolved.templates[0].tree, None);
            Ok(Vec::from_iter(
                text.lines().skip_while(|line| *line != "data:").skip(1).map(str::trim),
            )
            .join("\n"))
        })
    }

    fn text(key: &str) -> ValueSpec {
        ValueSpec::new(Key::top(key), Shape::Name, "").never_null()
    }

    #[test]
    fn what_has_no_edit_is_printed_as_it_is_written() {
        assert_eq!(data_with(|_, _| {}).unwrap(), "a: one\nb: two");
    }

    #[test]
    fn a_condition_covers_a_value_whichever_is_stated_first() {
        for is_first in [true, false] {
            let printed = data_with(|plan, data| {
                for is_condition in [is_first, !is_first] {
                    if is_condition {
                        let on = plan.switch(Key::top("on"), true, "");
                        plan.only_when(data.key("a"), on);
                    } else {
                        plan.offer(data.key("a"), text("a"));
                    }
                }
            });
            assert_eq!(
                printed.unwrap(),
                "{{- if .Values.on }}\na: {{ .Values.a | quote }}\n{{- end }}\nb: two"
            );
        }
    }

    #[test]
    fn a_follower_repeats_its_source_however_that_is_computed() {
        let printed = data_with(|plan, data| {
            plan.follow(data.key("b"), data.key("a"), false);
            plan.offer(data.key("a"), text("a"));
        });
        assert_eq!(printed.unwrap().matches(".Values.a").count(), 2);
    }

    #[test]
    fn other_content_replaces_what_is_written() {
        let printed = data_with(|plan, data| {
            plan.edit(
                data.key("a"),
                Operation::Instead(Formula::ALWAYS, Content::Literal("new".into())),
            );
        });
        assert_eq!(printed.unwrap(), "a: new\nb: two");
    }
}
