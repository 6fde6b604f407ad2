//! Holds the chart with its options on against what kustomize builds with them.

use super::finding::{Check, Finding};
use super::render::ReleaseId;
use super::soundness::Soundness;
use super::trial::TestedChart;
use super::values::original_values;
use super::{liveness, render_and_compare};
use crate::chart::Blueprint;
use crate::check::probe::{Renders, set};
use crate::config::ChartOption;
use crate::support::diagnostic::{Error, counted, listing};
use crate::support::parallel;
use crate::system::staged_chart::StagedChart;
use crate::yaml::Node;

/// `releases` are the one at home, and one that is moved.
pub fn check(
    plain: &Blueprint,
    staged: &StagedChart,
    renders: &Renders,
    releases: [&ReleaseId; 2],
) -> Check {
    let mut findings = Vec::new();
    for (variant, found) in plain.variants.iter().zip(parallel::map(&plain.variants, |variant| {
        check_variant(variant, staged, renders, releases)
    })) {
        // What is wrong with one option is wrong with each pair that has it, and need not be said again.
        if variant.options.len() == 1 || findings.is_empty() {
            findings.extend(
                found.into_iter().map(|finding| finding.under(&variant.options.join(", "))),
            );
        }
    }
    findings.extend(
        parallel::map(&plain.conflicts, |conflict| unrefused(plain, conflict, staged, releases[0]))
            .into_iter()
            .flatten(),
    );

    let singles = plain.singles().count();
    let about = match plain.variants.len() - singles {
        0 if singles == 1 => "gives what kustomize builds with its option".to_owned(),
        0 => format!("gives what kustomize builds with each of {singles} options"),
        sets => format!(
            "gives what kustomize builds with each of {singles} options, and with {} of them",
            counted(sets, "combination")
        ),
    };
    Check { name: "options", about, findings }
}

/// A single option is also moved, and the values that it brings or changes are tried.
fn check_variant(
    variant: &Blueprint,
    staged: &StagedChart,
    renders: &Renders,
    [at_home, moved]: [&ReleaseId; 2],
) -> Vec<Finding> {
    let values = original_values(Some(variant));
    let home = match render_and_compare(staged, Some(variant), at_home, &values) {
        (findings, Some(home)) if findings.is_empty() && variant.options.len() == 1 => home,
        (findings, _) => return findings,
    };
    let (of_moved, _) = render_and_compare(staged, Some(variant), moved, &values);
    let soundness = Soundness::new(variant, &home, at_home.namespace);
    let tested = TestedChart::new(variant, &soundness, *at_home, renders);
    let tried = liveness::check(&tested, &Node::default());
    [
        of_moved,
        soundness.findings(&home, &tested.evaluator(&values)),
        tried.astray,
        tried.unsound,
        tried.wrong_content,
    ]
    .concat()
}

fn unrefused(
    plain: &Blueprint,
    conflict: &[ChartOption],
    staged: &StagedChart,
    release: &ReleaseId,
) -> Option<Finding> {
    let mut values = original_values(Some(plain));
    for option in conflict {
        set(&mut values, &option.key.value, option.on());
    }
    let names: Vec<String> = conflict.iter().map(ChartOption::to_string).collect();
    let names_all = |error: Error| names.iter().all(|name| error.diagnostic.message.contains(name));
    let is_refused = release.render(staged, &values).is_err_and(names_all);
    (!is_refused).then(|| {
        Finding::new(format!(
            "the chart does not refuse {}, which cannot be on together",
            listing(&names)
        ))
    })
}
