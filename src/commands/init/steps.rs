//! What is left for the maintainer to do after `init`, in order.

use std::path::Path;

use super::workflow::Workflow;
use crate::config::{Project, VersionSource};
use crate::support::diagnostic::{Lint, Severity, Warning, listing};
use crate::system::git::Repository;
use crate::system::paths;

/// What becomes of the charts' folders.
#[derive(Clone, Copy, PartialEq)]
pub enum Folders {
    Committed,
    ToCommit,
    /// Their version has the commit's hash, on which any two branches would conflict. Or they are only copies.
    ToIgnore,
    /// Git ignores them, or `release` commits them.
    SeenTo,
}

impl Folders {
    pub fn of(project: &Project) -> Self {
        let repository = Repository::around(&project.root);
        let tracked = repository.unmodified_files().unwrap_or_default();
        let files = || project.all_names.iter().map(|name| project.folder(name).join("Chart.yaml"));
        let is_committed = |file: &Path| {
            paths::relative(&project.root, file).is_ok_and(|file| tracked.contains(&file))
        };
        if project.publish.commit || files().any(|file| repository.ignores(&file)) {
            Self::SeenTo
        } else if files().all(|file| is_committed(&file)) {
            Self::Committed
        } else if project.charts.iter().any(|chart| matches!(chart.version, VersionSource::Git))
            || project.charts.iter().all(|chart| !chart.follows.is_empty())
        {
            Self::ToIgnore
        } else {
            Self::ToCommit
        }
    }
}

pub fn all(
    project: &Project,
    config: &Path,
    workflow: Option<&Workflow>,
    warnings: &[Warning],
) -> Vec<String> {
    let config = config.display();
    let mut steps = Vec::new();
    if warnings.iter().any(|warning| warning.lint == Lint::PlaceholderImage) {
        steps.push(format!(
            "set the real image with `images` in {config}: the manifests have only a placeholder"
        ));
    }
    let stopping = warnings.iter().filter(|warning| warning.severity > Severity::Advice);
    let mut lints = Vec::from_iter(stopping.map(|warning| warning.lint.to_string()));
    lints.dedup();
    if !lints.is_empty() {
        steps.push(format!(
            "do as these warnings say, since they stop a release: {}",
            listing(lints)
        ));
    }
    let folders = project.all_names.iter().map(|name| project.folder(name).display().to_string());
    let mut to_ignore = unignored_artifacts(project);
    match Folders::of(project) {
        Folders::ToCommit => steps
            .push(format!("run `kustochart build`, and commit {} with {config}", listing(folders))),
        Folders::ToIgnore => to_ignore.extend(folders.map(|folder| folder + "/")),
        Folders::Committed | Folders::SeenTo => {}
    }
    if !to_ignore.is_empty() {
        steps.push(format!(
            "add {} to .gitignore, since each release makes that anew",
            listing(to_ignore)
        ));
    }
    match workflow {
        Some(workflow) => steps.extend(workflow.steps.iter().cloned()),
        None => steps.push("publish with `kustochart release --to ./public`".into()),
    }
    steps
}

/// One pattern covers a chart's archives, their signatures, and the folder of each version.
fn unignored_artifacts(project: &Project) -> Vec<String> {
    let repository = Repository::around(&project.root);
    (project.all_names.iter())
        .filter(|name| !repository.ignores(&project.out.join(format!("{name}-1.0.0.tgz"))))
        .map(|name| project.out.join(format!("{name}-*.*.*")).display().to_string())
        .collect()
}
