//! Lists the ways in which release.toml might say an old value, the plainest first.

use super::exposes;
use super::homes::Homes;
use super::old_chart::OldChart;
use super::sites::Site;
use super::standard::{self, Standard};
use super::units::{Unit, Way};
use crate::check::effects::NONSENSE;
use crate::kube;

const NAME_OVERRIDES: [&str; 2] = ["nameOverride", "fullnameOverride"];

pub fn is_name_override(unit: &Unit) -> bool {
    NAME_OVERRIDES.contains(&unit.key.to_string().as_str())
}

pub fn of(
    old: &OldChart,
    unit: &Unit,
    units: &[Unit],
    homes: &Homes,
    standard: &[Standard],
) -> Vec<Way> {
    if is_name_override(unit) {
        let is_offered = standard.iter().any(|own| own.spec.key == unit.key);
        return vec![if is_offered { Way::Standard(unit.key.clone()) } else { Way::Declared }];
    }
    if unit.trials().next().is_none() {
        return Vec::new();
    }
    let layer = &homes.layer;
    let is_option = homes.options.iter().any(|option| option.key == unit.key);
    let mut ways = Vec::new();
    if !is_option && !unit.switched.iter().any(|own| own.is_extra) {
        ways.extend(standard::candidates(unit, layer, standard).into_iter().map(Way::Standard));
    }

    if unit.sites.is_empty() {
        ways.push(Way::Declared);
    } else if unit.sites[0].is_at("metadata.name")
        && let Some(kind) = unit.sites[0].object.split('/').next()
        && kind != kube::NAMESPACE.name
    {
        let stand_in = stand_in(&unit.sites[0], units);
        let rule = exposes::rules(old, unit, layer)
            .into_iter()
            .map(|table| table.with_some("otherwise", stand_in.clone()));
        ways.insert(if stand_in.is_some() { 0 } else { ways.len() }, Way::Exposed(rule.collect()));
    } else if unit.sites[0].is_at("metadata.name") {
        ways = vec![Way::Namespace];
    } else if let Some(rules) = exposes::existing_object(unit, layer) {
        ways.insert(0, Way::Exposed(rules));
    } else if !unit.sites[0].is_at("metadata.namespace") {
        ways.extend(
            Some(exposes::rules(old, unit, layer))
                .filter(|rules| !rules.is_empty())
                .map(Way::Exposed),
        );
    }
    ways
}

/// What references name while a switch has the object off, such as the account `default`.
fn stand_in(site: &Site, units: &[Unit]) -> Option<String> {
    let name = site.object.split_once('/')?.1;
    let mut trials = units.iter().flat_map(Unit::trials);
    let off = trials.find(|trial| {
        trial.changes.iter().any(|own| own.object == site.object && own.is_of_whole_object())
    })?;
    let reference = off.changes.iter().find(|change| change.before == Some(name.into()))?;
    reference.after.as_ref()?.as_str().filter(|name| !name.starts_with(NONSENSE)).map(str::to_owned)
}
