//! The long name under which a chart is rendered into another namespace.

use std::collections::HashSet;

use serde_json::Value;

use super::evaluate::Evaluator;
use super::render::ReleaseId;
use crate::chart::{Blueprint, Change};
use crate::yaml::Path;

/// Helm allows no longer name.
const LONGEST: &str = "verify-with-a-release-name-that-is-as-long-as-allowed";

/// The longest name under which all objects keep names of their own. A scheme that ends in `{cut}`
/// loses what tells them apart, just as the chart does whose names it keeps.
pub fn name(blueprint: Option<&Blueprint>, release: ReleaseId, values: &Value) -> &'static str {
    let keeps_names_apart = |name: &&str| {
        let mut all =
            blueprint.into_iter().flat_map(|plain| [plain].into_iter().chain(&plain.variants));
        all.all(|blueprint| are_names_distinct(blueprint, ReleaseId { name, ..release }, values))
    };
    let starts = (1..=LONGEST.len()).rev().map(|length| &LONGEST[..length]);
    starts.filter(|name| !name.ends_with('-')).find(keeps_names_apart).unwrap_or(LONGEST)
}

fn are_names_distinct(blueprint: &Blueprint, release: ReleaseId, values: &Value) -> bool {
    let (given, path) = (Evaluator::new(blueprint, release, values), Path::of("metadata.name"));
    let effects = blueprint.effects.iter().filter(|effect| effect.field.path == path);
    let mut names = effects.filter_map(|effect| {
        let Change::Part(range, expr) = &effect.change else { return None };
        let id = &blueprint.manifests.objects.get(effect.field.object.0)?.id;
        let name = given.text(expr).filter(|_| range.len() == id.name.len())?;
        Some((&id.group, &id.kind, &id.namespace, name))
    });
    let mut seen = HashSet::new();
    names.all(|name| seen.insert(name))
}
