//! `kustochart diff`: what a release changes, and which version it deserves.

mod auto_version;
mod brief;
pub(super) mod comment;
mod history;
mod pod_security;
mod published;
mod releases;
mod render;
mod revision;
pub(super) mod sections;
mod shared_ends;
mod sides;
pub(super) mod summary;

use std::path::Path;

use semver::Version;
use serde::Serialize;

use self::sides::Sides;
use super::session::require_one_chart;
use super::{Outcome, Session, page};
use crate::check::compat::{self, Bump, ChangedObject, Finding, Step};
use crate::config::{self, Overrides, Project};
use crate::helm;
use crate::support::diagnostic::{Error, Failure, Result};

pub(super) use auto_version::auto_version;
pub(super) use published::{Changes, since_published};
pub(super) use sides::chart_before;

pub struct Options<'a> {
    pub old: Option<&'a str>,
    pub new: Option<&'a str>,
    pub check: bool,
    pub markdown: bool,
    pub html: Option<&'a Path>,
    pub helm_arguments: &'a [String],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Compared {
    bump: Bump,
    old_version: Option<Version>,
    new_version: Option<Version>,
    /// The smallest version that covers the findings.
    next_version: Option<Version>,
    findings: Vec<Finding>,
    #[serde(skip)]
    is_checked: bool,
    #[serde(skip)]
    is_markdown: bool,
    #[serde(skip)]
    objects: Vec<ChangedObject>,
    /// How many charts the project has.
    #[serde(skip)]
    charts: usize,
}

pub fn run(overrides: &Overrides, session: &mut Session, options: &Options) -> Result<Compared> {
    options.html.map(page::require_replaceable).transpose()?;
    // Two files need no project, but take its waivers if there is one.
    let are_files = [options.old, options.new]
        .iter()
        .all(|side| side.is_some_and(|side| Path::new(side).exists()));
    let has_config = overrides.config.is_some() || Path::new(config::FILE_NAME).exists();
    let project = (has_config || !are_files).then(|| Project::load(overrides)).transpose()?;
    let only = project
        .as_ref()
        .filter(|project| project.charts.len() == 1)
        .map(|project| (project, &project.charts[0]));
    if let Some(project) = project.as_ref().filter(|_| !are_files) {
        require_one_chart(project, "diff")?;
    }

    let sides = Sides {
        project: only,
        source_namespace: overrides.source_namespace.as_deref(),
        kustomize_flags: only
            .map_or(&overrides.kustomize_flags, |(_, settings)| &settings.kustomize_flags),
        helm_arguments: options.helm_arguments,
        has_history: !are_files,
    };
    let both = sides.read(options.old, options.new, session)?;
    let page = options.html.map(|_| sides.page(&both, session)).transpose()?;
    let mut releases = sides.releases(both, session)?;
    let new_version = releases[1]
        .version
        .clone()
        .or_else(|| helm::version::parse(overrides.version.as_ref()?).ok());
    let (findings, Step { bump, next }) =
        sides.compare(&mut releases, new_version.as_ref(), session)?;
    let [old, new] = releases;
    let shows_objects = options.markdown || page.is_some();
    let objects = if shows_objects { compat::changed_objects(&old, &new) } else { Vec::new() };
    if options.check && (old.version.is_none() || new_version.is_none()) {
        return Err(Error::input(
            "--check needs the version of both releases, and manifests have none",
        )
        .help("compare charts, or git revisions"));
    }
    session.heed_warnings()?;
    let compared = Compared {
        bump,
        old_version: old.version.clone(),
        new_version,
        next_version: next,
        findings,
        is_checked: options.check,
        is_markdown: options.markdown,
        objects,
        charts: project.as_ref().map_or(1, |project| project.all_names.len()),
    };
    if let Some((mut page, path)) = page.zip(options.html) {
        let Compared { findings, objects, .. } = &compared;
        page.mark(
            summary::outline(findings, &compared.verdict()),
            findings,
            objects,
            [&old, &new],
        )?;
        page.write(path)?;
    }
    Ok(compared)
}

impl Compared {
    fn verdict(&self) -> String {
        // A revision that no version is known for is built as 0.0.0.
        let old_version = self.old_version.as_ref().filter(|old| **old != Version::new(0, 0, 0));
        match (self.bump, old_version, &self.next_version) {
            (Bump::None, ..) => "No changes.".to_owned(),
            (Bump::Major, Some(old), Some(next)) if old.major == 0 => format!(
                "This is a breaking change, which before 1.0.0 takes only a minor step: after {old}, it needs {next}."
            ),
            (Bump::Minor, Some(old), Some(next)) if self.findings.iter().any(Finding::breaks) => {
                format!(
                    "This is a breaking change, which takes a minor step here: after {old}, it needs {next}."
                )
            }
            (bump, Some(old), Some(next)) => {
                format!("This is a {bump} change: after {old}, it needs {next}.")
            }
            (bump, ..) => format!("This is a {bump} change."),
        }
    }
}

impl Outcome for Compared {
    fn text(&self) -> String {
        let verdict = self.verdict();
        if self.is_markdown {
            let summary = summary::markdown(&self.findings, &verdict, sections::Waived::Apart);
            comment::markdown(summary, &self.objects, self.charts)
        } else {
            summary::text(&self.findings, &verdict)
        }
    }

    fn objection(&self) -> Option<Error> {
        let (old, new, next) =
            (self.old_version.as_ref()?, self.new_version.as_ref()?, self.next_version.as_ref()?);
        (self.is_checked && !self.bump.is_covered(old, new)).then(|| {
            Error::new(
                Failure::CheckSaidNo,
                format!("{old} to {new} is too small a step for a {} change", self.bump),
            )
            .help(format!(
                "make it {next} or later, or waive a finding with [[chart.waive]] in release.toml"
            ))
        })
    }
}
