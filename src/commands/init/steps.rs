//! What is left for the maintainer to do after `init`, in order.

use std::path::Path;

use super::workflow::Workflow;
use crate::config::Project;
use crate::support::diagnostic::{Lint, Warning, listing};
use crate::system::git::Repository;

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
    match workflow {
        Some(workflow) => steps.extend(workflow.steps.iter().cloned()),
        None => {
            let folders =
                project.all_names.iter().map(|name| project.folder(name).display().to_string());
            steps.push(format!(
                "run `kustochart build`, and commit {} with {config}",
                listing(folders)
            ));
            steps.push("publish with `kustochart release --to ./public`".into());
        }
    }
    steps.extend(ignore_artifacts(project));
    steps
}

/// One pattern covers a chart's archives, their signatures, and the folder of each version.
fn ignore_artifacts(project: &Project) -> Option<String> {
    let repository = Repository::around(&project.root);
    let is_ignored =
        |name: &str| repository.ignores(&project.out.join(format!("{name}-1.0.0.tgz")));
    let patterns: Vec<String> = (project.all_names.iter())
        .filter(|name| !is_ignored(name))
        .map(|name| project.out.join(format!("{name}-*.*.*")).display().to_string())
        .collect();
    (!patterns.is_empty()).then(|| {
        format!("add {} to .gitignore, for each release's archive and folder", listing(patterns))
    })
}
