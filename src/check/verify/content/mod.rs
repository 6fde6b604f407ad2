//! Checks what a value puts where it lands. Each check sets some values, and judges that render.

mod arrival;
mod images;
mod rights;

use serde_json::Value;

use super::Finding;
use super::footprint;
use super::render::Render;
use super::trial::{TestedChart, Trial};
use crate::chart::{Blueprint, Landing, ValueSpec};
use crate::support::parallel;
use crate::yaml::Node;

/// A check gets the values with every switch on, and gives its cases.
type Check = for<'a> fn(&'a Blueprint, &Value) -> Vec<Case<'a>>;

const CHECKS: &[Check] = &[arrival::cases, images::cases, rights::cases];

/// Compares the render with every switch on, and the one with a case's values.
type Judge<'a> = Box<dyn Fn(&Render, &Render) -> Vec<Finding> + Send + Sync + 'a>;

pub struct Case<'a> {
    pub values: Value,
    judge: Judge<'a>,
}

pub fn cases<'a>(tested: &TestedChart<'a>, values: &Value) -> Vec<Case<'a>> {
    CHECKS.iter().flat_map(|check| check(tested.blueprint, values)).collect()
}

/// Whatever a case sets, the render also has to be sound.
pub fn findings(trial: &Trial, cases: &[Case]) -> Vec<Finding> {
    let of_case =
        |Case { values, judge }: &Case| match trial.tested.renders.get(values).map(Render::of) {
            Ok(after) => {
                let unsound =
                    trial.tested.soundness.findings(&after, &trial.tested.evaluator(values));
                [judge(&trial.before, &after), unsound].concat()
            }
            Err(error) => vec![Finding::of_failure(error)],
        };
    let mut findings = parallel::map(cases, of_case).concat();
    findings.dedup_by_key(|finding| finding.summary());
    findings
}

/// The standard values that are to be tried, each with its fields.
fn standard_values(blueprint: &Blueprint) -> impl Iterator<Item = (&ValueSpec, &[Landing])> {
    let all = blueprint.values.iter().map(|(spec, landings)| (spec, landings.as_slice()));
    all.filter(|(spec, _)| spec.is_standard() && !blueprint.settled.contains(&spec.key))
}

/// The root of a landing's object, if a generated template has rendered that.
fn root_of<'r>(blueprint: &Blueprint, render: &'r Render, landing: &Landing) -> Option<&'r Node> {
    let placed = blueprint
        .objects
        .get(&landing.object)
        .filter(|placed| !blueprint.is_hand_written(&placed.file))?;
    Some(&render.of_file(&placed.file)?.object.root)
}

fn field_of<'r>(blueprint: &Blueprint, render: &'r Render, landing: &Landing) -> Option<&'r Node> {
    footprint::field_at(root_of(blueprint, render, landing)?, &landing.path)
}

/// A finding about what a value does to one of its fields.
fn fault(blueprint: &Blueprint, spec: &ValueSpec, landing: &Landing, problem: &str) -> Finding {
    let field = blueprint.describe(std::slice::from_ref(landing)).pop_first().unwrap_or_default();
    Finding::of_value(&spec.key, format!("{problem} {field}"))
}
