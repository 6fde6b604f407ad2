//! The values that no field asks for: those of `unused` and `frozen`, and those that only a `when` reads.

use std::collections::{HashMap, HashSet};

use super::plan::Plan;
use super::values::{Values, node_at};
use super::{Origin, Usage, ValueSpec};
use crate::config::Rules;

use crate::kube::Shape;
use crate::support::diagnostic::Result;
use crate::yaml::Data;

const UNUSED: &str = "Unused: it has no effect, and is kept so that older values files still work.";
const FROZEN: &str = "Frozen: it can only have its default, and is kept so that older values \
    files still work.";
const CONDITION: &str = "A condition: it decides what the chart renders.";

/// Declares the keys that are kept for older values files. Their defaults are laid over them later.
pub fn declare_kept(rules: &Rules, values: &mut Values) -> Result<()> {
    let lists = [(&rules.unused, Usage::Unused, UNUSED), (&rules.frozen, Usage::Frozen, FROZEN)];
    for (keys, usage, note) in lists {
        for key in keys {
            // A chart may repeat a key of `[shared]`.
            if values.spec(&key.value).is_some_and(|spec| spec.usage == usage) {
                continue;
            }
            let mut spec = ValueSpec {
                origin: Origin::Foreign(key.place.clone()),
                usage,
                ..ValueSpec::new(key.value.clone(), Shape::Any, "")
            };
            spec.add_note(note);
            values.declare(spec)?;
        }
    }
    Ok(())
}

/// Declares each key of a `when` that nothing else does, if `[chart.values]` gives it a scalar.
pub fn declare_conditions(rules: &Rules, plans: &[Plan], values: &mut Values) -> Result<()> {
    let open: HashSet<_> = values.open_groups().into_iter().collect();
    // Of two defaults with one name, the first counts.
    let defaults: HashMap<_, _> =
        rules.values.iter().rev().map(|(name, node)| (name.value.as_str(), node)).collect();
    for condition in plans.iter().flat_map(|plan| &plan.conditions).flatten() {
        let key = &condition.key.value;
        let is_taken = values.find(key).is_some()
            || values.is_open_at(key)
            || key.groups().any(|group| values.spec(&group).is_some() || open.contains(&group));
        let default = defaults.get(key.first()).and_then(|top| node_at(top, &key.parts()[1..]));
        let Some(default) = default.filter(|_| !is_taken) else { continue };
        let shape = match default.data {
            Data::Bool(_) => Shape::Bool,
            Data::Str(_) | Data::Int(_) => Shape::Text,
            Data::Float(_) => Shape::Either(&Shape::Text, &Shape::Number),
            _ => continue,
        };
        let spec = ValueSpec::of_rule(&condition.key, shape, CONDITION);
        values.declare(ValueSpec { usage: Usage::Condition, ..spec })?;
    }
    Ok(())
}
