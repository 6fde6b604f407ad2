//! `[[chart.set]]` with `when`: a field has other content while some conditions hold.

use super::targets::{existing, place_of_path};
use super::{Context, toggles};
use crate::chart::plan::{Content, Formula, Operation, Owner, Plan, Remark};
use crate::config::{Condition, SetField};
use crate::kube::FieldRef;
use crate::support::diagnostic::{Error, Result};

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for rule in &context.settings.rules.sets.fields {
        let fields = locate(context, rule)?;
        if !fields.is_empty() {
            plan.conditions.push(rule.when.clone());
        }
        plan.owner = Owner::Maintainer(rule.to.place.clone());
        let when = Formula::all(rule.when.iter().map(boolean));
        for field in fields {
            plan.edit(
                field,
                Operation::Override(when.clone(), Content::Literal(rule.to.value.clone())),
            )
            .remarked(Remark::Difference("Changed while a `when` holds"));
        }
    }
    Ok(())
}

/// A field that follows this one chooses with `ternary`, which takes nothing but a boolean.
fn boolean(condition: &Condition) -> Formula {
    match (toggles::formula(condition), condition) {
        (value, Condition { equals: None, is_negated: false, .. }) => {
            Formula::call("empty", vec![value]).negated()
        }
        (test, _) => test,
    }
}

fn locate(context: &Context, SetField { selector, .. }: &SetField) -> Result<Vec<FieldRef>> {
    context.in_each_target(selector, |index, object| {
        let paths = existing(selector, object)?;
        match paths.iter().find(|path| object.root.at(path).scalar_text().is_none()) {
            Some(path) => Err(Error::input(format!(
                "`{path}` of {} is {}, and not a scalar",
                object.id,
                object.root.at(path).type_name()
            ))
            .at(place_of_path(selector))
            .help("name one field or item within it")),
            None => Ok(paths.into_iter().map(|path| index.at(path)).collect()),
        }
    })
}
