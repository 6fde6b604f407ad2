//! `kustochart check`: fails if a chart's folder is not what `build` would write.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Serialize;

use super::{Outcome, Session};
use crate::chart::{Chart, Files, Identity};
use crate::config::{ImageOverride, Project, Settings, VersionSource};
use crate::dependencies::Supply;
use crate::diagnostic::{Error, Failure, Result, listing};
use crate::generate::Generator;
use crate::{output, version};

#[derive(Serialize)]
pub struct Checked {
    charts: Vec<Folder>,
    /// The command that brings the folders up to date.
    mend: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Folder {
    #[serde(flatten)]
    identity: Identity,
    path: String,
    up_to_date: bool,
    differences: Vec<Difference>,
}

#[derive(Serialize)]
struct Difference {
    file: String,
    diff: String,
}

pub fn run(project: &Project, session: &mut Session, mend: String) -> Result<Checked> {
    let mut charts = Vec::new();
    for settings in &project.charts {
        let chart = expected(project, settings, session)?;
        let folder = project.folder(&settings.name);
        let path = folder.display().to_string();
        let found = output::read(&folder)?;
        let differences = match found.is_empty() {
            true => {
                vec![Difference { file: String::new(), diff: format!("{path} does not exist\n") }]
            }
            false => differences(&path, &found, &chart.files),
        };
        charts.push(Folder {
            identity: chart.identity,
            path,
            up_to_date: differences.is_empty(),
            differences,
        });
    }
    session.heed_warnings()?;
    Ok(Checked { charts, mend })
}

/// What `build` would write, but with the derived version and the images that the folder was
/// built with: every commit moves the one, and a release stamps the others.
fn expected(project: &Project, settings: &Settings, session: &mut Session) -> Result<Chart> {
    let (built_version, stamps) = output::header(&project.folder(&settings.name))
        .map_or((None, Vec::new()), |header| (header.version, header.stamps));
    let version = match (&settings.version, built_version) {
        (VersionSource::Git { .. }, Some(version)) => version,
        _ => version::resolve(project, settings)?,
    };
    let folder = project.folder(&settings.name);
    let mut generator = Generator { supply: Supply::Built(&folder), ..session.generator(project) };
    // A stamp that no longer applies is skipped, and shows up as a difference.
    match ImageOverride::from_flags(&stamps) {
        Ok(stamps) if settings.stamps.is_empty() => {
            generator.stamps_may_miss = true;
            generator.chart(&Settings { stamps, ..settings.clone() }, version)
        }
        _ => generator.chart(settings, version),
    }
}

fn differences(folder: &str, found: &Files, expected: &Files) -> Vec<Difference> {
    let text = |files: &Files, path: &str| {
        files.get(path).map(|content| String::from_utf8_lossy(content).replace("\r\n", "\n"))
    };
    let paths: BTreeSet<&String> = found.keys().chain(expected.keys()).collect();
    let compare = |path: &String| {
        let (old, new) = (text(found, path), text(expected, path));
        if old == new {
            return None;
        }
        let name = |side: &Option<String>| {
            side.as_ref().map_or("/dev/null".to_owned(), |_| format!("{folder}/{path}"))
        };
        let diff = similar::TextDiff::configure()
            .timeout(Duration::from_secs(2))
            .diff_lines(old.as_deref().unwrap_or_default(), new.as_deref().unwrap_or_default())
            .unified_diff()
            .to_string();
        Some(Difference {
            file: path.clone(),
            diff: format!("--- {}\n+++ {}\n{diff}", name(&old), name(&new)),
        })
    };
    paths.into_iter().filter_map(compare).collect()
}

impl Outcome for Checked {
    fn text(&self) -> String {
        let describe = |folder: &Folder| match folder.up_to_date {
            true => format!("{} is up to date\n", folder.path),
            false => folder.differences.iter().map(|difference| difference.diff.as_str()).collect(),
        };
        self.charts.iter().map(describe).collect()
    }

    fn objection(&self) -> Option<Error> {
        let stale: Vec<_> = self
            .charts
            .iter()
            .filter(|folder| !folder.up_to_date)
            .map(|folder| &folder.path)
            .collect();
        (!stale.is_empty()).then(|| {
            Error::new(Failure::CheckSaidNo, format!("out of date: {}", listing(stale)))
                .help(format!("run `{}` and commit the result", self.mend))
        })
    }
}
