//! Commits the regenerated charts, their bundle and its catalog, and nothing else, to the branch that they were released from.

use std::path::Path;

use serde::Serialize;

use super::plan::ReleasePlan;
use crate::commands::folder::Folder;
use crate::config::Project;
use crate::publish::{self, Destinations, Package};
use crate::support::diagnostic::{Error, Result};
use crate::support::files::Files;
use crate::system::git::{Branch, Changes, Repository};
use crate::system::{environment, paths};

/// How far the branch may have moved on since the commit that is released.
const DEPTH: u32 = 100;

pub struct CommitBack {
    checkout: Repository,
    head: String,
    pub branch: Branch,
    /// Each chart or bundle, by the path of its folder in the repository.
    folders: Vec<(String, Files)>,
    /// The files of a catalog, by their paths there.
    files: Files,
    message: String,
    report: Report,
}

#[derive(Serialize)]
pub struct Report {
    pub branch: String,
    /// The folders and files that it changes.
    pub paths: Vec<String>,
    pub commit: Option<String>,
}

impl CommitBack {
    pub fn plan(
        project: &Project,
        destinations: &Destinations,
        plans: &[ReleasePlan],
    ) -> Result<Self> {
        let checkout = Repository::around(&project.root);
        let head = checkout
            .commit("HEAD")
            .map_err(|error| error.help("`commit` needs a git repository with a commit"))?;
        let name = project
            .publish
            .branch
            .clone()
            .or_else(|| checkout.current_branch())
            .or_else(environment::branch)
            .ok_or_else(|| {
                Error::input("the checkout is on no branch, so the chart cannot be committed back")
                    .help("set `branch` under [publish] in release.toml")
            })?;
        let branch = Branch::fetch(publish::remote(project, None)?, &name, DEPTH)?;
        if !branch.has_commit(&head) {
            return Err(Error::input(format!(
                "this commit is not among the last {DEPTH} of the branch {name} at {}",
                branch.remote
            ))
            .help("push it first: a chart is committed only on top of its sources"));
        }
        let top = checkout.top()?;
        let folder = |folder: Folder| Ok((path_within(&top, &folder.path)?, folder.files.clone()));
        let mut files = Files::new();
        for package in plans.iter().filter_map(|plan| plan.package.as_ref()) {
            for destination in &destinations.targets {
                for (path, content) in destination.project_files(package)? {
                    let path = path_within(&top, path.as_ref()).map_err(|error| {
                        error.help("move the catalog into it, or do without `commit`")
                    })?;
                    require_listable(&branch, &head, &path, package)?;
                    files.insert(path, content);
                }
            }
        }
        let charts = plans
            .iter()
            .map(|plan| format!("{} {}", plan.chart.identity.name, plan.chart.identity.version));
        let mut planned = Self {
            folders: plans
                .iter()
                .flat_map(|plan| plan.folders(project))
                .map(folder)
                .collect::<Result<_>>()?,
            files,
            message: format!("Regenerate the chart for {}", charts.collect::<Vec<_>>().join(", ")),
            report: Report { branch: name, paths: Vec::new(), commit: None },
            checkout,
            head,
            branch,
        };
        planned.report.paths = planned.stale_paths()?;
        Ok(planned)
    }

    /// A folder that a later commit has changed is newer than ours, and is left alone.
    fn changes(&self) -> Result<Changes> {
        let mut changes = Changes::new();
        for (folder, files) in &self.folders {
            if self.branch.is_unchanged_since(&self.head, folder)? {
                changes.insert(folder.clone(), None);
                changes.extend(
                    files
                        .iter()
                        .map(|(path, content)| (format!("{folder}/{path}"), Some(content.clone()))),
                );
            }
        }
        for (path, content) in &self.files {
            if self.branch.is_unchanged_since(&self.head, path)? {
                changes.insert(path.clone(), Some(content.clone()));
            }
        }
        Ok(changes)
    }

    fn stale_paths(&self) -> Result<Vec<String>> {
        let tip = self.branch.tip().unwrap_or_default();
        let tree = self.branch.tree_with(&self.changes()?)?;
        let mut stale = Vec::new();
        for path in self.folders.iter().map(|(folder, _)| folder).chain(self.files.keys()) {
            if self.branch.hash(&tree, path)? != self.branch.hash(&tip, path)? {
                stale.push(path.clone());
            }
        }
        Ok(stale)
    }

    pub fn has_work(&self) -> bool {
        !self.report.paths.is_empty()
    }

    pub fn carry_out(&mut self, announce: fn(&str)) -> Result<()> {
        if !self.has_work() {
            return Ok(());
        }
        announce(&format!("Committing {} to {}", self.report.paths.join(", "), self.branch.name));
        self.report.commit = self.branch.update(&self.message, &|| self.changes())?;
        let is_on_it = self.checkout.current_branch().as_ref() == Some(&self.branch.name);
        if let Some(commit) = self.report.commit.as_ref().filter(|_| is_on_it)
            && self.checkout.advance(&self.branch, commit, &self.report.paths).is_err()
        {
            announce("The checkout is now behind its branch; `git pull` brings it up to date");
        }
        Ok(())
    }

    pub fn into_report(self) -> Report {
        self.report
    }
}

/// A catalog that a later commit has changed is left alone too, so it has to list the bundle already.
fn require_listable(branch: &Branch, head: &str, path: &str, package: &Package) -> Result<()> {
    let is_listed =
        |file: Vec<u8>| package.bundle.iter().all(|bundle| bundle.content.is_named_in(&file));
    if branch.is_unchanged_since(head, path)? || branch.read(path)?.is_some_and(is_listed) {
        return Ok(());
    }
    Err(Error::input(format!("{path} has changed on the branch {} since this commit", branch.name))
        .help("release from the newest commit of that branch, or do without `commit`"))
}

/// The way from the top of the repository to a path, which need not exist yet.
fn path_within(top: &Path, path: &Path) -> Result<String> {
    paths::within(&paths::real(top), &paths::real(path)).ok_or_else(|| {
        Error::input(format!(
            "{} is outside the repository, so it cannot be committed",
            path.display()
        ))
        .help("choose another --out")
    })
}
