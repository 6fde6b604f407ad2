//! A version from git names a commit, so the chart has to be that commit's.
//!
//! Images are exempt, since kubebuilder's Makefile writes the image into the kustomization. The
//! chart is built again in a copy of the checkout, with the edits taken back, and the two are compared.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::imageless;
use super::plan::Refusal;
use crate::commands::Session;
use crate::commands::generate::Generator;
use crate::config::{Overrides, Project, Settings, VersionSource};
use crate::support::diagnostic::{Error, Failure, Result, listing};
use crate::support::files::Files;
use crate::system::git::{CheckoutCopy, Repository};

/// The refusal of each chart that uncommitted edits change, by its name.
pub fn refusals(
    project: &Project,
    overrides: &Overrides,
    session: &mut Session,
) -> Result<HashMap<String, Refusal>> {
    let is_from_git = |settings: &&Settings| matches!(settings.version, VersionSource::Git);
    let charts: Vec<&Settings> = project.charts.iter().filter(is_from_git).collect();
    let repository = Repository::around(&project.root);
    let edits = if charts.is_empty() { Vec::new() } else { repository.uncommitted_files()? };
    let mut refusals = HashMap::new();
    if edits.is_empty() {
        return Ok(refusals);
    }
    let copy = CheckoutCopy::of(&repository, &edits)?;
    let overrides = &for_copy(overrides, project, &copy);
    for settings in charts {
        if settings.all_inputs().any(|input| input.pattern == "-") {
            let paths = listing(edits.iter().map(|edit| edit.to_string_lossy()));
            (session.announce)(&format!(
                "{} reads standard input, which may hold the uncommitted edits of {paths}",
                settings.name
            ));
        }
        let edited = imageless::files(&mut session.quiet_generator(), settings)?;
        let trials =
            Trials { chart: &settings.name, overrides, session, copy: &copy, edits: &edits };
        if let Some(refusal) = trials.judge(&edited)? {
            refusals.insert(settings.name.clone(), refusal);
        }
    }
    Ok(refusals)
}

fn for_copy(overrides: &Overrides, project: &Project, copy: &CheckoutCopy) -> Overrides {
    let move_input = |pattern: &String| match pattern.as_str() {
        "-" => pattern.clone(),
        path => copy.place_of(Path::new(path)).display().to_string(),
    };
    // The file itself may be a link, and its paths are relative to where that is.
    let move_config = |file: &Path| Some(copy.place_of(&project.root).join(file.file_name()?));
    Overrides {
        config: project.file.as_deref().and_then(move_config),
        out: Some(copy.place_of(&project.out)),
        files: overrides.files.iter().map(move_input).collect(),
        ..overrides.clone()
    }
}

/// Builds of one chart in the copy.
struct Trials<'a> {
    chart: &'a str,
    overrides: &'a Overrides,
    session: &'a Session,
    copy: &'a CheckoutCopy,
    edits: &'a [PathBuf],
}

impl Trials<'_> {
    fn judge(&self, edited: &Files) -> Result<Option<Refusal>> {
        let chart = self.chart;
        let is_edited = |built: &Option<Files>| built.as_ref() == Some(edited);
        let mut committed = self.build(CheckoutCopy::take_back)?;
        if !is_edited(&committed) && !is_edited(&self.build(CheckoutCopy::apply)?) {
            self.copy.add_ignored()?;
            if !is_edited(&self.build(CheckoutCopy::apply)?) {
                let doubt = format!(
                    "{chart} cannot be built in a copy of the checkout, so uncommitted edits may change it"
                );
                return Ok(Some(refusal(doubt, self.edits)));
            }
            committed = self.build(CheckoutCopy::take_back)?;
        }
        if is_edited(&committed) {
            return Ok(None);
        }
        let message = format!(
            "{chart} takes its version from git, but some of these uncommitted edits change more than its images"
        );
        Ok(Some(refusal(message, self.edits)))
    }

    /// The chart once `prepare` has applied or taken back each edit; `None` if there is no such chart, or it does not build.
    fn build(&self, prepare: fn(&CheckoutCopy, &Path) -> Result<()>) -> Result<Option<Files>> {
        self.edits.iter().try_for_each(|edit| prepare(self.copy, edit))?;
        let mut loader = self.session.loader.afresh();
        let mut generator = Generator::quiet(&mut loader, &self.session.helm);
        let charts =
            Project::load(self.overrides).map(|project| project.charts).unwrap_or_default();
        let settings = charts.iter().find(|settings| settings.name == self.chart);
        Ok(settings.and_then(|settings| imageless::files(&mut generator, settings).ok()))
    }
}

fn refusal(message: String, edits: &[PathBuf]) -> Refusal {
    let paths: Vec<String> = edits.iter().map(|edit| edit.display().to_string()).collect();
    Refusal {
        error: Error::new(Failure::CheckSaidNo, format!("{message}: {}", listing(&paths)))
            .help("commit or stash them; --allow-dirty publishes them under the commit's version"),
        next: None,
        evidence: paths.iter().map(|path| format!("  not committed: {path}\n")).collect(),
    }
}
