//! `kustochart check`: fails if the folder of a chart or of the bundle is not what `build` would write.

use serde::Serialize;

use super::build::BundleIdentity;
use super::follower::{self, Drifted};
use super::{Outcome, Session};
use crate::chart::Identity;
use crate::check::differences::{self, Difference};
use crate::check::upgrade;
use crate::config::Project;
use crate::follow;
use crate::helm::header;
use crate::support::diagnostic::{Error, Failure, Result, Severity, listing, refuse};
use crate::support::files::Files;
use crate::system::output;

const ONLY_OLDER: &str =
    "an older kustochart made it, and building it again would refresh its templates";

#[derive(Serialize)]
pub struct Checked {
    charts: Vec<Verdict<Identity>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bundle: Option<Verdict<BundleIdentity>>,
    /// The charts that follow manifests.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    follows: Vec<Drifted>,
    /// The command that brings the folders up to date.
    fix: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Verdict<I> {
    #[serde(flatten)]
    identity: I,
    path: String,
    up_to_date: bool,
    differences: Vec<Difference>,
    /// What an upgrade of kustochart has to do with the verdict, if anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

pub fn run(project: &Project, session: &mut Session, fix: String) -> Result<Checked> {
    let mut charts = Vec::new();
    // A chart that follows manifests is its own source, and its folder in `dist/` only a copy.
    for settings in project.charts.iter().filter(|settings| settings.follows.is_empty()) {
        let folder = project.folder(&settings.name);
        let found = with_unix_lines(&output::read(&folder)?);
        let mut chart = session.regenerate(project, settings, &found, Some(&folder))?;
        chart.files = with_unix_lines(&chart.files);
        let path = folder.display().to_string();
        let mut differences = differences(&path, &found, &chart.files, session);
        let is_only_older =
            !differences.is_empty() && upgrade::is_only_older(&session.helm, &found, &chart)?;
        let note = if is_only_older {
            differences.clear();
            Some(ONLY_OLDER.to_owned())
        } else {
            upgrade::possible_cause(&found, &chart).filter(|_| !differences.is_empty())
        };
        // `build` could not bring it up to date, and the diff would show what must not leak.
        if !differences.is_empty() {
            refuse(&chart.faults, Severity::StopsWriting)?;
        }
        charts.push(Verdict {
            note,
            identity: chart.identity,
            path,
            up_to_date: differences.is_empty(),
            differences,
        });
    }
    let bundle = check_bundle(project, session)?;
    let follows = session.drift(project)?;
    session.heed_warnings()?;
    Ok(Checked { charts, bundle, follows, fix })
}

fn check_bundle(
    project: &Project,
    session: &mut Session,
) -> Result<Option<Verdict<BundleIdentity>>> {
    let Some((chart, settings)) = project.bundled() else { return Ok(None) };
    let folder = project.bundle_folder(&chart.name);
    let found = with_unix_lines(&output::read(&folder)?);
    let bundle = session.regenerate_bundle(project, chart, settings, &found)?;
    let path = folder.display().to_string();
    let differences = differences(&path, &found, &with_unix_lines(&bundle.files), session);
    if !differences.is_empty() {
        refuse(&bundle.faults, Severity::StopsWriting)?;
    }
    let identity = BundleIdentity { package: bundle.package, version: bundle.version };
    Ok(Some(Verdict {
        identity,
        path,
        up_to_date: differences.is_empty(),
        differences,
        note: None,
    }))
}

/// A checkout on Windows may have changed the line endings of a committed chart.
fn with_unix_lines(files: &Files) -> Files {
    let convert = |content: &Vec<u8>| {
        str::from_utf8(content)
            .map_or(content.clone(), |text| text.replace("\r\n", "\n").into_bytes())
    };
    files.iter().map(|(path, content)| (path.clone(), convert(content))).collect()
}

fn differences(
    folder: &str,
    found: &Files,
    expected: &Files,
    session: &Session,
) -> Vec<Difference> {
    if found.is_empty() {
        return vec![Difference::new("", format!("{folder} does not exist\n"))];
    }
    let [found, expected] = [found, expected].map(header::without_makers);
    session.shown(differences::of_files(&format!("{folder}/"), &found, &expected))
}

impl<I> Verdict<I> {
    fn text(&self) -> String {
        let note = self.note.as_ref().map(|note| format!("; {note}")).unwrap_or_default();
        match self.up_to_date {
            true => format!("{} is up to date{note}\n", self.path),
            false => self.differences.iter().map(|difference| difference.diff.as_str()).collect(),
        }
    }

    fn objection(&self) -> Option<String> {
        let note = self.note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default();
        (!self.up_to_date).then(|| format!("{}{note}", self.path))
    }
}

impl Outcome for Checked {
    fn text(&self) -> String {
        let of_drift = self.follows.iter().map(|Drifted { name, drift }| match drift.is_empty() {
            true => format!("{name} follows its manifests\n"),
            false => follow::describe(drift),
        });
        let of_folders =
            self.charts.iter().map(Verdict::text).chain(self.bundle.iter().map(Verdict::text));
        of_folders.chain(of_drift).collect()
    }

    fn objection(&self) -> Option<Error> {
        let mut stale: Vec<_> = self.charts.iter().filter_map(Verdict::objection).collect();
        stale.extend(self.bundle.as_ref().and_then(Verdict::objection));
        let stale = (!stale.is_empty()).then(|| {
            Error::new(Failure::CheckSaidNo, format!("out of date: {}", listing(stale)))
                .help(format!("run `{}` and commit the result", self.fix))
        });
        follower::objection(&self.follows).or(stale)
    }
}
