//! `kustochart sync`: carries the manifests' changes into the charts that follow them.

use std::path::PathBuf;

use serde::Serialize;

use super::follower::{self, Drifted, Follower};
use super::{Outcome, Session};
use crate::check::differences::{self, Difference};
use crate::config::Project;
use crate::follow::{self, Synced};
use crate::support::diagnostic::{Error, Failure, Result, counted};
use crate::support::digest::sha256;
use crate::support::text_diff;
use crate::system::git::Repository;
use crate::system::output;

/// Within the output folder.
const COPIES: &str = ".kustochart/before-sync";

pub struct Options {
    /// Whether the charts stay as they are, and their drift is accepted.
    pub accept: bool,
    pub dry_run: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Done {
    dry_run: bool,
    differences: Vec<Difference>,
    /// The drift that is left in each chart.
    follows: Vec<Drifted>,
}

pub fn run(project: &Project, session: &mut Session, options: &Options) -> Result<Done> {
    let followers = session.followers(project)?;
    if followers.is_empty() {
        return Err(Error::input("no chart here follows manifests")
            .help("a generated chart needs `kustochart build`; for a hand-written one, run `kustochart import CHART`"));
    }
    let before = follower::read_accepted(project)?;
    let (mut accepted, mut done) = (
        before.clone(),
        Done { dry_run: options.dry_run, differences: Vec::new(), follows: Vec::new() },
    );
    let mut writes: Vec<(PathBuf, Option<Vec<u8>>)> = Vec::new();
    let mut copies = Vec::new();
    for follower in &followers {
        let ((comparison, renderer), name, folder) =
            (follower.compare(&session.helm)?, &follower.name, follower.shown_folder());
        if options.accept {
            accepted.set(name, &Vec::from_iter(&comparison.drift));
            continue;
        }
        let Synced { comparison, left } =
            follow::sync(comparison, &renderer, &before, name, &folder);
        // Entries that have lapsed go, once nothing is left that they could explain.
        if left.is_empty() {
            accepted.set(name, &Vec::from_iter(&comparison.drift));
        }
        let differences =
            differences::of_files(&format!("{folder}/"), &follower.files, &comparison.files);
        writes.extend(differences.iter().map(|Difference { file, .. }| {
            (follower.folder.join(file), comparison.files.get(file).cloned())
        }));
        copies.extend(unsaved(project, follower, &differences));
        done.differences.extend(session.shown(differences));
        done.follows.push(Drifted { name: name.clone(), drift: left });
    }
    let path = follower::accepted_path(project);
    if let Some(diff) =
        text_diff::unified(&path.display().to_string(), Some(before.text()), Some(accepted.text()))
    {
        done.differences.push(Difference::new(follow::FILE_NAME, diff));
        writes.push((path, Some(accepted.text().into_bytes())));
    }
    if !options.dry_run {
        if !copies.is_empty() {
            let folder = project.out.join(COPIES);
            (session.announce)(&format!(
                "Saving what git lacks of the changed files in {}",
                folder.display()
            ));
            copies.insert(0, (folder.join(".gitignore"), Some(b"*\n".to_vec())));
        }
        output::replace_files(&project.root, &[copies, writes].concat())?;
    }
    Ok(done)
}

/// Copies of the changed files that git could not bring back. A template that was only just written looks dropped.
fn unsaved(
    project: &Project,
    follower: &Follower,
    changed: &[Difference],
) -> Vec<(PathBuf, Option<Vec<u8>>)> {
    let in_git = Repository::around(follower.folder).unmodified_files().unwrap_or_default();
    let copy = |Difference { file, .. }: &Difference| {
        let content = follower.files.get(file).filter(|_| !in_git.contains(file))?;
        let folder = project.out.join(COPIES).join(&sha256(content)[..8]);
        Some((folder.join(file), Some(content.clone())))
    };
    changed.iter().filter_map(copy).collect()
}

impl Outcome for Done {
    fn text(&self) -> String {
        let diffs: String =
            self.differences.iter().map(|difference| difference.diff.as_str()).collect();
        let left: String = self.follows.iter().map(|one| follow::describe(&one.drift)).collect();
        let verdict = match (self.differences.len(), self.dry_run) {
            (0, _) if left.is_empty() => "Nothing has drifted.\n".to_owned(),
            (0, _) => String::new(),
            (count, true) => format!("Would change {}.\n", counted(count, "file")),
            (count, false) => format!("Changed {}.\n", counted(count, "file")),
        };
        diffs + &verdict + if left.is_empty() { "" } else { "Left to do by hand:\n" } + &left
    }

    fn objection(&self) -> Option<Error> {
        let count: usize = self.follows.iter().map(|one| one.drift.len()).sum();
        (count > 0).then(|| {
            Error::new(
                Failure::CheckSaidNo,
                format!("sync has left {}", counted(count, "difference")),
            )
            .help("edit the chart as shown, or keep it as it is with `kustochart sync --accept`")
        })
    }
}
