//! Refuses the edits that cannot compose. Each error shows both owners.

use std::collections::HashSet;

use super::index::{Index, Tie};
use crate::chart::plan::{Edit, Form, Formula, Operation, Owner, Plan, Purpose};
use crate::helm::Key;
use crate::kube::FieldRef;
use crate::support::diagnostic::{Error, Result};
use crate::support::source::Place;

pub fn check(plan: &Plan, index: &Index) -> Result<()> {
    let (mut checked_values, mut checked_fields) = (HashSet::new(), HashSet::new());
    for edit in &plan.edits {
        match &edit.operation {
            Operation::Value(binding)
                if edit.owner.is_maintainer() && checked_values.insert(binding.value) =>
            {
                for field in index.fields_of(binding.value) {
                    if checked_fields.insert(field.clone()) {
                        require_one_value(plan, index, &field)?;
                    }
                }
            }
            Operation::Guarantee { needed_by: Some(needing) } => {
                require_switched_together(plan, index, edit, needing)?
            }
            Operation::Last(_) => require_no_outer_value(plan, index, edit)?,
            Operation::OnlyWhen(never)
                if *never == Formula::NEVER && !edit.field.path.0.is_empty() =>
            {
                if let Some(of_maintainer) =
                    index.on(&edit.field).iter().find(|other| other.owner.is_maintainer())
                {
                    let message = format!("the chart leaves out {}", plan.describe(&edit.field));
                    return Err(
                        between(message, of_maintainer, edit).help("narrow or remove the rule")
                    );
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// The error for two lines of `release.toml` that want the same thing.
pub fn claimed_twice(what: &str, first: Option<Place>, second: Option<Place>) -> Error {
    Error::input(format!("two rules claim {what}"))
        .at(first)
        .at(second)
        .help("narrow or remove one of them")
}

/// The default that the rules for one value give it, each at its place. They may not differ.
pub fn agreed_default<'r, T: PartialEq>(
    key: &Key,
    mut defaults: impl Iterator<Item = (T, &'r Option<Place>)>,
) -> Result<Option<T>> {
    let Some((default, first)) = defaults.next() else { return Ok(None) };
    match defaults.find(|(other, _)| *other != default) {
        Some((_, second)) => Err(claimed_twice(
            &format!("`{key}`, with different defaults"),
            first.clone(),
            second.clone(),
        )),
        None => Ok(Some(default)),
    }
}

/// The error for a line of `release.toml` and an edit of either origin.
fn between(message: String, of_maintainer: &Edit, other: &Edit) -> Error {
    match &other.owner {
        Owner::BuiltIn(rule) => Error::input(format!("{message} (the built-in rule for {rule})"))
            .at(of_maintainer.owner.place()),
        Owner::Maintainer(place) => {
            Error::input(message).at(of_maintainer.owner.place()).at(place.clone())
        }
    }
}

/// An installer could not tell which of two values wins, so the maintainer may put only one on a
/// field. That goes for a field within a value too. A flag is a thing of its own within its list.
fn require_one_value(plan: &Plan, index: &Index, field: &FieldRef) -> Result<()> {
    let refusal = |first: &Tie, second: &Tie| {
        Err(claimed_twice(
            &plan.describe(field),
            first.edit.owner.place(),
            second.edit.owner.place(),
        ))
    };
    let ties = index.values_on(field);
    for (position, tie) in ties.iter().enumerate() {
        let overlaps = |other: &&Tie| match (tie.binding.form.range(), other.binding.form.range()) {
            // Several new keys of a file may start at one place.
            (Some(a), Some(b)) if a.is_empty() && b.is_empty() => {
                a == b && tie.binding.form == other.binding.form
            }
            (Some(a), Some(b)) => a.contains(&b.start) || b.contains(&a.start),
            _ => true,
        };
        if let Some(earlier) = ties[..position].iter().find(overlaps) {
            return refusal(earlier, tie);
        }
        let host = match plan.skeleton(field.object).map(|skeleton| &skeleton.purpose) {
            Some(Purpose::Item(list)) => list.index(0),
            _ => field.clone(),
        };
        let mut outer = host.ancestors().filter_map(|above| index.whole_value_on(&above));
        if let Some(outer) = outer.find(|outer| outer.edit.owner.is_maintainer())
            && !matches!(tie.binding.form, Form::Fragment(_) | Form::InFile(..))
        {
            return refusal(&outer, tie);
        }
    }
    Ok(())
}

/// A list within a value is printed as the installer gives it, so no item can be kept at its end.
fn require_no_outer_value(plan: &Plan, index: &Index, last: &Edit) -> Result<()> {
    let Some(outer) = last.field.ancestors().find_map(|above| index.whole_value_on(&above)) else {
        return Ok(());
    };
    let (list, key) = (plan.describe(&last.field), &plan.values[outer.binding.value.0].key);
    Err(between(
        format!("no item can stay last in {list}, which lies within `{key}`"),
        last,
        outer.edit,
    )
    .help("expose the list by itself in place of that value, or remove the rule"))
}

/// A switch on a guaranteed entry would have to be ignored, unless it takes along what needs the entry.
fn require_switched_together(
    plan: &Plan,
    index: &Index,
    guarantee: &Edit,
    needing: &FieldRef,
) -> Result<()> {
    fn switch(edit: &Edit) -> Option<&Formula> {
        if let Operation::OnlyWhen(condition) = &edit.operation { Some(condition) } else { None }
    }
    let around: Vec<&Edit> =
        needing.ancestors().chain([needing.clone()]).flat_map(|field| index.on(&field)).collect();
    for on_field in index.on(&guarantee.field).into_iter().filter(|edit| edit.owner.is_maintainer())
    {
        if switch(on_field).is_some()
            && !around.iter().any(|other| switch(other) == switch(on_field))
        {
            let message = format!(
                "this would switch off {}, which {} needs",
                plan.describe(&guarantee.field),
                plan.describe(needing)
            );
            return Err(between(message, on_field, guarantee)
                .help("put both behind the same switch, or remove the rule"));
        }
    }
    Ok(())
}
