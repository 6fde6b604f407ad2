//! The edits of a plan by their field, without those that give way.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use crate::chart::Offer;
use crate::chart::plan::{Addition, Binding, Edit, Form, Link, Operation, Plan, ValueIdx, Yields};
use crate::kube::{FieldRef, ObjectIdx};
use crate::yaml::Step;

#[derive(Default)]
pub struct Index<'a> {
    /// Every field with an edit has a node, and so has every field above it.
    nodes: HashMap<FieldRef, Node<'a>>,
    /// The fields that each value is tied to.
    fields: HashMap<ValueIdx, Vec<FieldRef>>,
    /// The objects on which the maintainer has put a value.
    exposed_objects: HashSet<ObjectIdx>,
}

#[derive(Default)]
struct Node<'a> {
    edits: Vec<&'a Edit>,
    /// The steps to the nodes below, in the order in which rules first named them.
    steps: Vec<Step>,
    /// The values on the field. The maintainer's replace the standard one.
    values: Vec<Tie<'a>>,
    /// The standard value of the field, even if it is dropped or replaced.
    standard: Option<&'a Binding>,
}

/// A value on a field, with the edit that asks for it. That edit may be on a twin of the field.
#[derive(Clone, Copy)]
pub struct Tie<'a> {
    pub edit: &'a Edit,
    pub binding: &'a Binding,
}

impl<'a> Index<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let maintainers_values = maintainers_values(plan);
        let taken_over: HashSet<&FieldRef> =
            maintainers_values.iter().map(|(field, _)| *field).collect();
        let exposed_objects: HashSet<ObjectIdx> =
            taken_over.iter().map(|field| field.object).collect();
        let gives_way = |edit: &Edit| {
            edit.yields != Yields::Never
                && exposed_objects.contains(&edit.field.object)
                && (edit.field.ancestors().any(|above| taken_over.contains(&above))
                    || edit.yields == Yields::ToAnyValue && taken_over.contains(&edit.field))
        };
        let mut index = Self { exposed_objects: exposed_objects.clone(), ..Self::default() };
        // Built-in rules state edits without looking at what is written. Where that is malformed, it stays as it is.
        for edit in plan.edits.iter().filter(|edit| plan.can_hold(&edit.field)) {
            match edit.binding() {
                Some(binding) if !edit.owner.is_maintainer() => {
                    // A name is followed from elsewhere, so it stays a value within an outer one.
                    let stays = binding.form == Form::Name && !taken_over.contains(&edit.field);
                    index.node(&edit.field).standard = Some(binding);
                    if plan.values[binding.value.0].offer == Offer::Offered
                        && (stays || !gives_way(edit))
                    {
                        index.tie(&edit.field, Tie { edit, binding });
                    }
                }
                _ if gives_way(edit) => {}
                _ => index.node(&edit.field).edits.push(edit),
            }
        }
        for (field, tie) in maintainers_values {
            index.tie(field, tie);
        }
        index
    }

    fn node(&mut self, field: &FieldRef) -> &mut Node<'a> {
        if let Some(step) = field.path.0.last().filter(|_| !self.nodes.contains_key(field)) {
            self.node(&field.parent()).steps.push(step.clone());
        }
        self.nodes.entry(field.clone()).or_default()
    }

    fn tie(&mut self, field: &FieldRef, tie: Tie<'a>) {
        self.node(field).values.push(tie);
        self.fields.entry(tie.binding.value).or_default().push(field.clone());
    }

    /// Whether any edit is on a field or below it.
    pub fn reaches(&self, field: &FieldRef) -> bool {
        self.nodes.contains_key(field)
    }

    pub fn on(&self, field: &FieldRef) -> Vec<&'a Edit> {
        self.nodes.get(field).map_or(Vec::new(), |node| node.edits.clone())
    }

    pub fn steps_below(&self, field: &FieldRef) -> Vec<Step> {
        self.nodes.get(field).map_or(Vec::new(), |node| node.steps.clone())
    }

    pub fn values_on(&self, field: &FieldRef) -> &[Tie<'a>] {
        self.nodes.get(field).map_or(&[], |node| &node.values)
    }

    /// The value that is the whole of a field, and not a range of its text.
    pub fn whole_value_on(&self, field: &FieldRef) -> Option<Tie<'a>> {
        self.values_on(field).iter().find(|tie| tie.binding.form.range().is_none()).copied()
    }

    pub fn standard_value_on(&self, field: &FieldRef) -> Option<&'a Binding> {
        self.nodes.get(field)?.standard
    }

    pub fn fields_of(&self, value: ValueIdx) -> Vec<FieldRef> {
        self.fields.get(&value).cloned().unwrap_or_default()
    }

    /// The field above this one that a value of the maintainer's replaces, if there is one.
    pub fn outer_value(&self, field: &FieldRef) -> Option<FieldRef> {
        self.exposed_objects.get(&field.object)?;
        field.ancestors().find(|above| {
            self.whole_value_on(above).is_some_and(|tie| tie.edit.owner.is_maintainer())
                && self.merge_on(above).is_none()
        })
    }

    /// The addition that takes the value of a map, if the map has one.
    pub fn merge_on(&self, field: &FieldRef) -> Option<&'a Edit> {
        let is_merge =
            |edit: &&Edit| matches!(edit.operation, Operation::Add(Addition::Merged { .. }));
        self.nodes.get(field)?.edits.iter().copied().find(is_merge)
    }

    pub fn is_guaranteed(&self, field: &FieldRef) -> bool {
        self.on(field).iter().any(|edit| matches!(edit.operation, Operation::Guarantee { .. }))
    }

    /// Whether the maintainer edits anything below a field.
    pub fn has_maintainers_edits_below(&self, field: &FieldRef) -> bool {
        self.steps_below(field).into_iter().map(|step| field.step(step)).any(|child| {
            self.on(&child).iter().any(|edit| edit.owner.is_maintainer())
                || self.has_maintainers_edits_below(&child)
        })
    }
}

/// The maintainer's values by field. One on a field that is the twin of another is on both.
fn maintainers_values<'a>(plan: &'a Plan) -> Vec<(&'a FieldRef, Tie<'a>)> {
    let mut twins: HashMap<&FieldRef, &FieldRef> = HashMap::new();
    for edit in &plan.edits {
        if let Operation::Follows(Link { source, is_mutual: true, .. }) = &edit.operation {
            twins.insert(&edit.field, source);
        }
    }
    let (mut ties, mut seen) = (Vec::new(), HashSet::new());
    for edit in plan.edits.iter().filter(|edit| edit.owner.is_maintainer()) {
        let Some(binding) = edit.binding() else { continue };
        for field in [&edit.field].into_iter().chain(twins.get(&edit.field).copied()) {
            if seen.insert((field, binding.value, binding.form.range())) {
                ties.push((field, Tie { edit, binding }));
            }
        }
    }
    ties
}
