//! Spells the `when` of a rule, from the trials of a switch.

use super::old_chart::OldChart;
use super::units::Unit;
use crate::check::effects::{Address, NONSENSE, Setting, Snapshot, Trial};
use crate::helm::Key;
use crate::yaml::{Data, Node};

/// A text that is no member of the enum stands for all such texts.
fn is_any_other(value: &Node) -> bool {
    value.text().starts_with(NONSENSE)
}

/// The condition that holds for a setting, and not for the key's default.
pub fn holds(Setting { key, value }: &Setting, default: &Node) -> String {
    match &value.data {
        Data::Bool(true) => key.to_string(),
        // With no default, false may mean something else than unset.
        Data::Bool(false) if default.is_null() => format!("{key}=false"),
        Data::Bool(false) => format!("!{key}"),
        _ if is_any_other(value) && default.text().is_empty() => key.to_string(),
        _ if is_any_other(value) => format!("{key}!={}", default.text()),
        _ if value.has_children() => key.to_string(),
        _ => format!("{key}={}", value.scalar_text().unwrap_or_default()),
    }
}

fn negated(condition: &str) -> String {
    match (condition.split_once("!="), condition.split_once('='), condition.strip_prefix('!')) {
        (Some((key, text)), ..) => format!("{key}={text}"),
        (_, Some((key, text)), _) => format!("{key}!={text}"),
        (.., Some(key)) => key.to_owned(),
        _ => format!("!{condition}"),
    }
}

/// The conditions under which a field is there, from all trials of the switch in the context of this one.
pub fn presence(
    old: &OldChart,
    unit: &Unit,
    trial: &Trial,
    object: &str,
    address: &Address,
) -> Vec<String> {
    let is_in = |snapshot: &Snapshot| {
        snapshot
            .0
            .get(object)
            .and_then(|seen| address.find(&seen.fields))
            .is_some_and(|node| !node.is_null())
    };
    let peers = unit.trials().filter(|other| other.context == trial.context);
    let (with, without): (Vec<&Trial>, Vec<&Trial>) = peers.partition(|other| is_in(&other.after));
    let condition = |trial: &Trial| holds(&trial.setting, &unit.default);
    let other_text = without.iter().position(|trial| is_any_other(&trial.setting.value));
    let not_any_of = |trials: &[&Trial]| {
        trials.iter().map(|trial| negated(&condition(trial))).collect::<Vec<_>>()
    };

    let mut when = match (is_in(&trial.before), other_text, with.as_slice()) {
        (true, Some(at), _) => not_any_of(&without[at..=at]),
        (true, None, _) => not_any_of(&without),
        (false, _, [only]) => vec![condition(only)],
        (false, ..) => {
            let members =
                without.iter().copied().filter(|trial| !is_any_other(&trial.setting.value));
            let not_default =
                holds(&Setting { key: unit.key.clone(), value: NONSENSE.into() }, &unit.default);
            [vec![not_default], not_any_of(&members.collect::<Vec<_>>())].concat()
        }
    };
    // Within an object that is always there, nothing else keeps to the switches around this one.
    let is_nested = unit.trials().all(|trial| (1..=2).contains(&trial.context.len()));
    if is_nested && !is_in(&trial.before) && old.plain.0.contains_key(object) {
        let default = |key: &Key| {
            old.behaviours
                .iter()
                .find(|own| own.value.key == *key)
                .map(|own| own.value.default.clone())
        };
        when.extend(
            trial
                .context
                .iter()
                .map(|setting| holds(setting, &default(&setting.key).unwrap_or_default())),
        );
    }
    when
}
