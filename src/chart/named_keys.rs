//! Requires the keys that `drop`, `rename` and `when` name to be those of values.

use std::collections::{BTreeSet, HashSet};

use super::key_set::KeySet;
use super::plan::Plan;
use super::values::{Values, node_at};
use crate::config::Condition;
use crate::helm::Key;
use crate::kube::Shape;
use crate::project::Analysis;
use crate::support::diagnostic::{Error, Result, by_likeness, listing};
use crate::support::source::Located;
use crate::yaml::{self, Node};

/// There is a plan for each variant.
pub fn require_to_match(analysis: &Analysis, plans: &[Plan], values: &Values) -> Result<()> {
    let rules = &analysis.settings.rules;
    for pattern in &rules.drops {
        if !plans.iter().any(|plan| plan.drops.has_matched(&pattern.value))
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
    let standard: KeySet = standard_keys(values).cloned().collect();
    for rule in
        rules.renames.0.iter().filter(|rule| !analysis.is_for_other_charts(&rule.from.place))
    {
        require_renamed(&rule.from, rule.to.is_none(), &standard, values, plans)?;
    }
    let conditions = plans.iter().flat_map(|plan| &plan.conditions).flatten();
    let used: HashSet<&Key> = conditions.map(|condition| &condition.key.value).collect();
    (rules.conditionals.iter().flat_map(|rule| &rule.when))
        .chain(rules.sets.fields.iter().flat_map(|rule| &rule.when))
        .filter(|condition| used.contains(&condition.key.value))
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
        "fix or remove it; the nearest: {}",
        listing(by_likeness(key, known).iter().take(3))
    ))
}

fn standard_keys(values: &Values) -> impl Iterator<Item = &Key> {
    values.all().into_iter().filter(|spec| spec.is_standard()).map(|spec| spec.standard_key())
}

fn require_renamed(
    Located { value: from, place }: &Located<Key>,
    is_lifted: bool,
    standard: &KeySet,
    values: &Values,
    plans: &[Plan],
) -> Result<()> {
    if is_lifted && standard.contains(from) {
        return Err(Error::input(format!("`{from}` is one value, so it needs a key"))
            .at(place.clone())
            .help(format!("to lift it to the top level, write \"{}\"", from.last())));
    } else if standard.has_within(from) {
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
    let with_groups = standard_keys(values)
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
    // The key may also name a field within the default of a value.
    let holder = key.groups().chain([key.clone()]).find_map(|start| values.spec(&start));
    let Some(spec) = holder
        .filter(|spec| node_at(&spec.default, &key.parts()[spec.key.parts().len()..]).is_some())
    else {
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
    let Some(text) = equals.as_ref().filter(|_| spec.key == *key) else { return Ok(()) };
    let members: Vec<String> = spec.members().iter().filter_map(Node::scalar_text).collect();
    let help = if !members.is_empty() && !members.contains(text) {
        format!("use one of: {}", listing(members))
    } else if !may_be(spec.shape, text) {
        format!("its type is {}", spec.shape.name())
    } else {
        return Ok(());
    };
    Err(Error::input(format!("`{key}` is never `{text}`")).at(place.clone()).help(help))
}

fn may_be(shape: Shape, text: &str) -> bool {
    shape.admits(&text.into()) || yaml::resolve(text).is_some_and(|data| shape.admits(&data.into()))
}
