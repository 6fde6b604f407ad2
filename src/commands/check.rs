//! `kustochart check`: fails if a chart's folder is not what `build` would write.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Outcome, Session};
use crate::chart::Identity;
use crate::config::Project;
use crate::support::diagnostic::{Error, Failure, Result, listing};
use crate::support::files::Files;
use crate::support::text_diff::{self, Difference};
use crate::system::output;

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

pub fn run(project: &Project, session: &mut Session, mend: String) -> Result<Checked> {
    let mut charts = Vec::new();
    for settings in &project.charts {
        let folder = project.folder(&settings.name);
        let chart =
            session.regenerate(project, settings, output::header(&folder), Some(&folder))?;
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

fn differences(folder: &str, found: &Files, expected: &Files) -> Vec<Difference> {
    let text = |files: &Files, path: &str| {
        files.get(path).map(|content| String::from_utf8_lossy(content).replace("\r\n", "\n"))
    };
    let paths: BTreeSet<&String> = found.keys().chain(expected.keys()).collect();
    let compare = |path: &String| {
        let diff = text_diff::unified(
            &format!("{folder}/{path}"),
            text(found, path),
            text(expected, path),
        )?;
        Some(Difference { file: path.clone(), diff })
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
