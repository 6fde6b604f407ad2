//! `kustochart verify`: proves the promise for a fresh chart, or for a folder or archive.

use std::path::Path;

use serde::Serialize;

use super::{Outcome, Session};
use crate::chart::Identity;
use crate::check::verify::{self, Check, Finding};
use crate::config::Project;
use crate::helm::ChartYaml;
use crate::support::diagnostic::{Error, Failure, Result, counted, listing};
use crate::support::files::Files;
use crate::system::chart_folder;

/// A broken chart can differ in thousands of fields; `--json` has them all.
const SHOWN: usize = 20;

#[derive(Serialize)]
pub struct Verified {
    charts: Vec<Verdict>,
}

#[derive(Serialize)]
struct Verdict {
    #[serde(flatten)]
    identity: Identity,
    passed: bool,
    checks: Vec<Check>,
}

pub fn run(
    project: &Project,
    session: &mut Session,
    given: Option<&Path>,
    cluster: Option<&[String]>,
) -> Result<Verified> {
    session.require_no_drift(project)?;
    let pairs = match given {
        None => session
            .generate_all(project)?
            .into_iter()
            .map(|chart| (chart.files.clone(), chart))
            .collect(),
        Some(path) => {
            let files = chart_folder::read_chart(path)?;
            let expected =
                session.regenerate(project, settings_for(project, &files)?, &files, None)?;
            session.heed_warnings()?;
            vec![(files, expected)]
        }
    };
    let mut charts = Vec::new();
    for (files, expected) in pairs {
        let checks = verify::verify(&session.helm, &expected, &files, cluster, session.announce)?;
        charts.push(Verdict {
            identity: expected.identity,
            passed: checks.iter().all(|check| check.findings.is_empty()),
            checks,
        });
    }
    Ok(Verified { charts })
}

/// The one chart of the project, or else the one with the given chart's name.
fn settings_for<'a>(project: &'a Project, files: &Files) -> Result<&'a crate::config::Settings> {
    let name = ChartYaml::of(files)?.name;
    project
        .charts
        .iter()
        .find(|settings| settings.name == name || project.charts.len() == 1)
        .ok_or_else(|| {
            Error::input(format!("release.toml has no chart named `{name}`"))
                .help(format!("pick one with --chart: {}", listing(&project.all_names)))
        })
}

/// Each check, with what it has found.
pub(super) fn describe(checks: &[Check]) -> String {
    let mut text = String::new();
    for Check { about, findings, .. } in checks {
        text += &format!("  {} {about}\n", if findings.is_empty() { "ok    " } else { "FAILED" });
        text.extend(findings.iter().take(SHOWN).map(describe_finding));
        text.extend(
            (findings.len() > SHOWN).then(|| format!("    and {} more\n", findings.len() - SHOWN)),
        );
    }
    text
}

fn describe_finding(finding: &Finding) -> String {
    const WIDTH: usize = 200;
    let mut text = format!("    {}\n", finding.summary().replace('\n', "\n      "));
    for (label, value) in [("expected", &finding.expected), ("found   ", &finding.found)] {
        let shown = value
            .as_ref()
            .map(|value| if value.is_null() { "nothing".to_owned() } else { value.to_string() });
        text.extend(shown.map(|shown| {
            format!("      {label} {}\n", shown.chars().take(WIDTH).collect::<String>())
        }));
    }
    text + &finding
        .source
        .as_ref()
        .map(|source| format!("      source   {source}\n"))
        .unwrap_or_default()
}

impl Outcome for Verified {
    fn text(&self) -> String {
        let verdict = |Verdict { identity, checks, .. }: &Verdict| {
            format!("{} {}\n{}", identity.name, identity.version, describe(checks))
        };
        self.charts.iter().map(verdict).collect()
    }

    fn objection(&self) -> Option<Error> {
        let count: usize = self
            .charts
            .iter()
            .flat_map(|chart| &chart.checks)
            .map(|check| check.findings.len())
            .sum();
        (count > 0).then(|| {
            Error::new(Failure::CheckSaidNo, format!("verify found {}", counted(count, "fault")))
                .help("if the chart is stale or was edited, build it again; `kustochart explain` shows what is meant to differ")
        })
    }
}
