//! Requires the keys that `drop`, `rename` and `when` name to be those of values.

use std::collections::BTreeSet;

use super::plan::Plan;
use super::values::Values;
use crate::chart::ValueSpec;
use crate::config::Condition;
use crate::helm::Key;
use crate::kube::Shape;
use crate::project::Analysis;
use crate::support::diagnostic::{Error, Result, by_likeness, listing};
use crate::support::source::Located;
use crate::yaml::{self, Node};

/// There is a plan for each variant.
pub fn require_to_match(analysis: &Analysis, plans: &[Plan], values: &Values) -> Result<()> {
    let (rules, all) = (&analysis.settings.rules, values.all());
    for (position, pattern) in rules.drops.iter().enumerate() {
        if !plans.iter().any(|plan| plan.drops[position].1)
            && !analysis.is_for_other_charts(&pattern.place)
        {
            return Err(no_such_value(
                &pattern.value,
                "standard value that can be dropped",
                values,
            )
            .at(pattern.place.clone()));
        }
    }
    for rule in
        rules.renames.0.iter().filter(|rule| !analysis.is_for_other_charts(&rule.from.place))
    {
        require_renamed(&rule.from, rule.to.is_none(), &all, plans)?;
    }
    let is_used = |condition: &&Condition| {
        plans.iter().any(|plan| {
            plan.conditions.iter().flatten().any(|used| used.key.value == condition.key.value)
        })
    };
    (rules.conditionals.iter().flat_map(|rule| &rule.when))
        .chain(rules.sets.fields.iter().flat_map(|rule| &rule.when))
        .filter(is_used)
        .try_for_each(|condition| require_testable(condition, values))
}

pub fn no_such_value(key: &str, what: &str, values: &Values) -> Error {
    let (all, written) = (values.all(), Key::of(key));
    let error = unmatched(key, what, all.iter().map(|value| value.key.to_string()));
    match all
        .iter()
        .find(|spec| spec.renamed_from.is_some() && spec.standard_key().is_within(&written))
    {
        Some(spec) => error.help(format!(
            "use the new keys: `{}` is renamed to `{}`",
            spec.standard_key(),
            spec.key
        )),
        None => error,
    }
}

fn unmatched(key: &str, what: &str, known: impl IntoIterator<Item = String>) -> Error {
    Error::input(format!("`{key}` matches no {what}")).help(format!(
        "mend or remove it; the nearest: {}",
        listing(by_likeness(key, known).iter().take(3))
    ))
}

fn require_renamed(
    Located { value: from, place }: &Located<Key>,
    is_lifted: bool,
    all: &[&ValueSpec],
    plans: &[Plan],
) -> Result<()> {
    let standard: Vec<&Key> =
        all.iter().filter(|spec| spec.is_standard()).map(|spec| spec.standard_key()).collect();
    if is_lifted && standard.contains(&from) {
        return Err(Error::input(format!("`{from}` is one value, so it needs a key"))
            .at(place.clone())
            .help(format!("to lift it to the top level, write \"{}\"", from.last())));
    } else if standard.iter().any(|key| key.is_within(from)) {
        return Ok(());
    } else if plans
        .iter()
        .flat_map(|plan| &plan.values)
        .any(|spec| spec.is_standard() && spec.standard_key().is_within(from))
    {
        return Err(Error::input(format!(
            "`{from}` is a standard value that the chart does not offer"
        ))
        .at(place.clone())
        .help("remove this line, or the `drop` or `expose` that takes its field"));
    }
    let with_groups = standard
        .iter()
        .flat_map(|key| (1..=key.parts().len()).map(|length| key.parts()[..length].join(".")));
    Err(unmatched(
        &from.to_string(),
        "standard value or group",
        with_groups.collect::<BTreeSet<_>>(),
    )
    .at(place.clone()))
}

fn require_testable(
    Condition { key: Located { value: key, place }, equals, .. }: &Condition,
    values: &Values,
) -> Result<()> {
    let all = values.all();
    let has_key = |spec: &&&ValueSpec| {
        key.is_within(&spec.key)
            && key.parts()[spec.key.parts().len()..]
                .iter()
                .try_fold(&spec.default, |map, part| map.get(part))
                .is_some()
    };
    let Some(spec) = all.iter().find(has_key) else {
        // The templates of this chart see a dependency's own defaults too.
        let is_foreign = values
            .open_groups()
            .iter()
            .any(|group| key.is_within(group) && key.parts().len() == group.parts().len() + 1);
        return if is_foreign {
            Ok(())
        } else {
            Err(no_such_value(&key.to_string(), "value", values).at(place.clone()))
        };
    };
    let members: Vec<String> = spec.members().iter().filter_map(Node::scalar_text).collect();
    match equals {
        Some(text) if spec.key == *key && !members.is_empty() && !members.contains(text) => {
            Err(Error::input(format!("`{key}` is never `{text}`"))
                .at(place.clone())
                .help(format!("use one of: {}", listing(members))))
        }
        Some(text) if spec.key == *key && !may_be(spec.shape, text) => {
            Err(Error::input(format!("`{key}` is never `{text}`"))
                .at(place.clone())
                .help(format!("its type is {}", spec.shape.name())))
        }
        _ => Ok(()),
    }
}

fn may_be(shape: Shape, text: &str) -> bool {
    shape.admits(&text.into()) || yaml::resolve(text).is_some_and(|data| shape.admits(&data.into()))
}
