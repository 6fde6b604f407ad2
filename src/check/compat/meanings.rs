//! Compares what each value key does, for the keys that both charts have.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Class::{Breaking, Fix};
use super::suspects::Suspects;
use super::targets::{self, Render};
use super::{Finding, Kind, switches, values};
use crate::check::effects::{self, Fate, Subject, Survey, ValueKey};
use crate::helm::files::DEFAULTS_FILE;
use crate::helm::trial;
use crate::helm::{Header, Key};
use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::support::parallel;
use crate::system::helm::Helm;

pub(super) const MEANING_CHANGED: Kind = (Breaking, "value-meaning-changed");

/// `required` has the values that each chart needs. `arguments` are the user's, for `helm template`.
/// `render` heeds both.
pub fn compare(
    helm: &Helm,
    release: &str,
    charts: [&Files; 2],
    required: &[Value; 2],
    arguments: &[String],
    render: Render,
) -> Result<Vec<Finding>> {
    let [old, new] = charts;
    let is_template =
        |(path, _): &(&String, _)| path.starts_with("templates/") || *path == DEFAULTS_FILE;
    let have_same_templates = old.iter().filter(is_template).eq(new.iter().filter(is_template));
    // The switches of a generated chart are its options, with which it is compared in full.
    let has_switches = old != new && charts.iter().all(|chart| Header::of(chart).is_none());
    if have_same_templates && !has_switches {
        return Ok(Vec::new());
    }
    let (keys, new_keys) = (effects::value_keys(old)?, effects::value_keys(new)?);
    let is_shared =
        |value: &ValueKey| new_keys.iter().any(|new_key| new_key.key.overlaps(&value.key));
    let removed: BTreeSet<Key> =
        keys.iter().filter(|value| !is_shared(value)).map(|value| value.key.clone()).collect();
    let (suspects, moved) = match charts.iter().all(|chart| Header::of(chart).is_some()) {
        true => (Some(Suspects::of(charts)), targets::between_charts(helm, charts, render)?),
        false => (None, BTreeMap::new()),
    };
    let is_tried = |value: &ValueKey| {
        !have_same_templates
            && is_shared(value)
            && !moved.keys().any(|key| key.overlaps(&value.key))
            && suspects.as_ref().is_none_or(|suspects| suspects.has(value))
    };
    let mut findings: Vec<Finding> = moved.values().cloned().collect();
    if !has_switches && !keys.iter().any(is_tried) {
        return Ok(findings);
    }

    let (given, arguments) = effects::split_arguments(helm, arguments)?;
    let bases = required.each_ref().map(|values| trial::merged([values, &given]));
    let namespace = effects::namespace();
    let stage = |files, base| Subject::new(helm, files, [release, &namespace], &arguments, base);
    // A chart that does not render here has no trials.
    let (Ok(before), Ok(after)) =
        parallel::join(|| stage(old, &bases[0]), || stage(new, &bases[1]))
    else {
        return Ok(findings);
    };
    let (before, after) =
        (Survey { subject: &before, base: &bases[0] }, Survey { subject: &after, base: &bases[1] });
    if has_switches {
        findings.extend(switches::compare([&before, &after], &new_keys));
    }
    let behaviours = before.run(&keys, &is_tried);
    for (behaviour, verdict) in before.judge_all(&behaviours, &after, removed) {
        let kind = match verdict.fate {
            Fate::Kept => continue,
            Fate::Changed => (Fix, "value-reach-changed"),
            Fate::Lost => MEANING_CHANGED,
        };
        findings.push(Finding::new(
            kind,
            values::OBJECT,
            format!("{}: {}", behaviour.value.key, verdict.reason),
        ));
    }
    Ok(findings)
}
