//! What a release is to do for one chart.

use semver::Version;
use serde::Serialize;

use super::notes;
use crate::chart::Chart;
use crate::commands::diff::Changes;
use crate::commands::folder::Folder;
use crate::config::Project;
use crate::publish::Package;
use crate::support::diagnostic::Error;

pub struct ReleasePlan {
    pub chart: Chart,
    /// `None` if the release is refused.
    pub package: Option<Package>,
    pub changes: Option<Changes>,
    /// There is one step for each destination.
    pub steps: Vec<Step>,
    pub refusal: Option<Refusal>,
}

#[derive(Serialize)]
pub struct Step {
    pub kind: &'static str,
    pub location: String,
    pub adds: Vec<String>,
    /// The URL of the archive, once it is published.
    pub url: Option<String>,
    /// The digest of the manifest in a registry, once it is published.
    pub digest: Option<String>,
}

pub struct Refusal {
    pub error: Error,
    /// The lowest version that would be taken.
    pub next: Option<Version>,
    /// What is wrong, at length.
    pub evidence: String,
}

impl ReleasePlan {
    pub fn accepted(
        chart: Chart,
        mut package: Package,
        changes: Option<Changes>,
        steps: Vec<Step>,
        address: &str,
    ) -> Self {
        package.notes = notes::markdown(&chart, &package, changes.as_ref(), address);
        Self { chart, package: Some(package), changes, steps, refusal: None }
    }

    pub fn refused(chart: Chart, changes: Option<Changes>, refusal: Refusal) -> Self {
        Self { chart, package: None, changes, steps: Vec::new(), refusal: Some(refusal) }
    }

    pub fn has_work(&self) -> bool {
        self.steps.iter().any(Step::has_work)
    }

    /// What `build` would write for it.
    pub fn folders<'a>(&'a self, project: &'a Project) -> Vec<Folder<'a>> {
        let bundle =
            self.package.as_ref().and_then(|package| Some(&package.bundle.as_ref()?.content));
        [Folder::of_chart(project, &self.chart)]
            .into_iter()
            .chain(Folder::of_bundle(project, bundle))
            .collect()
    }

    /// The archive and its companions, by their paths in the output folder. There are none if nothing is published.
    pub fn artifacts(&self) -> Vec<(String, Vec<u8>)> {
        let package = self.package.as_ref().filter(|_| self.has_work());
        package.map(Package::in_shared_folder).unwrap_or_default()
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { error, next: None, evidence: String::new() }
    }
}

impl Step {
    pub fn has_work(&self) -> bool {
        !self.adds.is_empty()
    }
}
