//! What has changed behind the switches of a hand-written chart: security and images, which the default render hides.

use std::collections::{BTreeSet, HashSet};

use super::{Class, Finding, Release, differences};
use crate::check::effects::{self, Setting, Survey, ValueKey};
use crate::helm;
use crate::support::parallel;
use crate::yaml::{Data, Node};

/// `keys` are the new chart's. Each finding comes once, with the fewest settings that show it.
pub fn compare(charts: [&Survey; 2], keys: &[ValueKey]) -> Vec<Finding> {
    let mut trials = Vec::from_iter(keys.iter().flat_map(|value| trials(value, keys)));
    trials.sort_by_key(Vec::len);
    let [old, new] = charts;
    parallel::join(|| old.prepare(trials.iter().cloned()), || new.prepare(trials.iter().cloned()));

    let found = parallel::map(&trials, |settings| findings(charts, settings));

    let (mut all, mut seen) = (Vec::new(), HashSet::new());
    // What shows without a switch is for the comparison of the default renders.
    keep_unseen(findings(charts, &[]), &mut seen);
    for (settings, found) in trials.iter().zip(found) {
        let with = Some(Vec::from_iter(settings.iter().map(Setting::to_string)).join(" and "));
        // Whether a switch still works is for the comparison of meanings to say.
        all.extend(keep_unseen(found, &mut seen).into_iter().map(|finding| Finding {
            class: finding.class.max(Class::Feature),
            with: with.clone(),
            ..finding
        }));
    }
    all
}

/// Each other setting of a switch, after those that turn on the features around it.
fn trials(value: &ValueKey, keys: &[ValueKey]) -> Vec<Vec<Setting>> {
    let members = match value.example.data {
        Data::Bool(_) if value.is_plain_field() => Vec::new(),
        Data::Bool(_) => vec![Node::from(!value.default.is_true())],
        _ => value.members.iter().filter(|it| **it != value.default).cloned().collect(),
    };
    let is_around = |other: &&ValueKey| {
        let group = other.key.groups().next_back();
        // Features side by side are not within each other.
        let is_beside = value.is_off_feature() && group == value.key.groups().next_back();
        other.is_off_feature() && !is_beside && group.is_some_and(|it| value.key.is_within(&it))
    };
    let setting = |of: &ValueKey, value: Node| Setting { key: of.key.clone(), value };
    let trial = |member| {
        let around = keys.iter().filter(is_around).map(|other| setting(other, true.into()));
        around.chain([setting(value, member)]).collect()
    };
    members.into_iter().map(trial).collect()
}

/// There are none if the new chart refuses the settings. The old one may refuse a key that it lacks.
fn findings([old, new]: [&Survey; 2], settings: &[Setting]) -> Vec<Finding> {
    let before = release(old, settings).or_else(|| release(old, &[]));
    let both = before.zip(release(new, settings));
    both.map(|(old, new)| differences(&old, &new, &BTreeSet::new())).unwrap_or_default()
}

fn release(chart: &Survey, settings: &[Setting]) -> Option<Release> {
    let mut objects = chart.subject.objects(&chart.values_with(settings)).ok()?;
    helm::tell_hooks_apart(&mut objects);
    Release::of_objects(objects, Some(effects::namespace())).ok()
}

/// The alarms and the changed images that are not in `seen`, which gains them.
fn keep_unseen(mut findings: Vec<Finding>, seen: &mut HashSet<String>) -> Vec<Finding> {
    findings.retain_mut(|finding| {
        if finding.detail.security.is_some() || finding.kind == "image-changed" {
            return seen.insert(finding.id());
        }
        let Finding { object, detail, .. } = finding;
        detail.changes.retain(|it| {
            it.security.is_some() && seen.insert(format!("{object} {} {:?}", it.field, it.new))
        });
        !detail.changes.is_empty()
    });
    findings
}
