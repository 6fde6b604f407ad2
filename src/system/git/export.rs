//! The files of a commit in a scratch folder, as a checkout with its submodules would have them.
//!
//! `git archive` will not do: it leaves out submodules, and obeys `export-ignore` and `export-subst`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{NO_SIDE_EFFECTS, Repository, SUBMODULE_MODE, as_text, fields, run};
use crate::support::diagnostic::{Error, Result};
use crate::system::interrupt::Scratch;
use crate::system::{output, paths};

/// The user's checkout is not touched, and no submodule is fetched.
pub struct Export {
    scratch: Scratch,
    /// The submodules that are left empty, since the clone lacks their commits.
    pub absent: Vec<Submodule>,
}

pub struct Submodule {
    /// Its path from the top of the repository.
    pub path: String,
    pub commit: String,
}

/// What to export. Paths start at the top of the repository, and name files or submodules.
pub enum Extent {
    Whole,
    Only(BTreeSet<PathBuf>),
}

impl Extent {
    /// How much is wanted of a file or a submodule, if anything.
    fn within(&self, path: &str) -> Option<Self> {
        match self {
            Self::Only(paths) if !paths.contains(Path::new(path)) => {
                let following = paths.range(PathBuf::from(path)..);
                let below = following.map_while(|later| later.strip_prefix(path).ok());
                let below: BTreeSet<PathBuf> = below.map(Path::to_owned).collect();
                (!below.is_empty()).then_some(Self::Only(below))
            }
            _ => Some(Self::Whole),
        }
    }
}

impl Export {
    pub fn of(repository: &Repository, commit: &str, extent: &Extent) -> Result<Self> {
        let scratch = empty_checkout()?;
        let exporter = Exporter {
            git_dir: repository.run(&["rev-parse", "--absolute-git-dir"])?.into(),
            checkout: repository.top()?,
            into: scratch.path().to_owned(),
        };
        Ok(Self { absent: exporter.write(commit, extent)?, scratch })
    }

    pub fn top(&self) -> &Path {
        self.scratch.path()
    }
}

/// A scratch folder in which links may lead as far as in a repository, since it has a `.git`.
fn empty_checkout() -> Result<Scratch> {
    let scratch = output::scratch()?;
    let marker = scratch.path().join(".git");
    fs::create_dir(&marker).map_err(|cause| Error::unwritable(&marker, &cause))?;
    Ok(scratch)
}

/// Writes the files of one repository, which is the top one or a submodule.
struct Exporter {
    git_dir: PathBuf,
    /// Where the user has it checked out today, if at all.
    checkout: PathBuf,
    into: PathBuf,
}

impl Exporter {
    fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.into).env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", ".");
        command.args(NO_SIDE_EFFECTS).args(["-c", "core.sparseCheckout=false"]);
        // Files get the line endings that git stores, whatever this machine prefers.
        command.args(["-c", "core.autocrlf=false", "-c", "core.eol=lf"]);
        command
    }

    fn output(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        run(self.command(), arguments, b"")
    }

    fn text(&self, arguments: &[&str]) -> Result<String> {
        self.output(arguments).map(as_text)
    }

    /// Gives the submodules that it could not write.
    fn write(&self, commit: &str, extent: &Extent) -> Result<Vec<Submodule>> {
        let (mut paths, mut submodules) = (String::new(), Vec::new());
        for entry in fields(&self.output(&["ls-tree", "-r", "-z", commit])?) {
            let Some((about, path)) = entry.split_once('\t') else { continue };
            let Some(extent) = extent.within(path) else { continue };
            paths.extend([path, "\0"]);
            if let [SUBMODULE_MODE, _, commit] = about.split(' ').collect::<Vec<_>>()[..] {
                submodules.push((Submodule { path: path.into(), commit: commit.into() }, extent));
            }
        }

        let index = output::scratch()?;
        let with_index = |arguments: &[&str], input: &str| {
            let mut command = self.command();
            command.env("GIT_INDEX_FILE", index.path().join("index"));
            run(command, arguments, input.as_bytes())
        };
        match extent {
            // In a partial clone, this fetches the missing files at once and not one by one.
            Extent::Whole => {
                with_index(&["read-tree", "--reset", "-u", "--no-recurse-submodules", commit], "")?
            }
            Extent::Only(_) => {
                with_index(&["read-tree", "--no-recurse-submodules", commit], "")?;
                with_index(&["checkout-index", "-z", "--stdin"], &paths)?
            }
        };

        let mut absent = Vec::new();
        for (submodule, extent) in submodules {
            let Some(exporter) = self.for_submodule(&submodule, commit)? else {
                absent.push(submodule);
                continue;
            };
            for inner in exporter.write(&submodule.commit, &extent)? {
                let path = format!("{}/{}", submodule.path, inner.path);
                absent.push(Submodule { path, ..inner });
            }
        }
        Ok(absent)
    }

    /// Finds the repository that has a submodule's commit. One that has been moved or removed since
    /// the commit `parent` is still kept under its name.
    fn for_submodule(&self, submodule: &Submodule, parent: &str) -> Result<Option<Self>> {
        let Submodule { path, commit } = submodule;
        let checkout = self.checkout.join(path);
        let mut git_dirs = vec![checkout.join(".git")];
        if let Some(name) = self.name_of(path, parent) {
            // A linked worktree has submodules of its own, and can read those of the main one.
            let common = self.into.join(self.text(&["rev-parse", "--git-common-dir"])?);
            git_dirs
                .extend([&self.git_dir, &common].map(|folder| folder.join("modules").join(&name)));
        }
        for git_dir in git_dirs.iter().filter(|git_dir| git_dir.exists()) {
            let (git_dir, into) = (paths::real(git_dir), self.into.join(path));
            let found = Self { git_dir, checkout: checkout.clone(), into };
            if found.output(&["cat-file", "-e", commit]).is_ok() {
                // `.git` may be a file that names the repository.
                let git_dir = found.text(&["rev-parse", "--absolute-git-dir"])?.into();
                return Ok(Some(Self { git_dir, ..found }));
            }
        }
        Ok(None)
    }

    /// The name that a commit's `.gitmodules` gives a submodule, unless that would lead out of `modules`.
    fn name_of(&self, path: &str, commit: &str) -> Option<String> {
        let blob = format!("--blob={commit}:.gitmodules");
        let listed = fields(&self.output(&["config", &blob, "--null", "--list"]).ok()?);
        let name = listed.iter().find_map(|entry| {
            entry.strip_prefix("submodule.")?.strip_suffix(&format!(".path\n{path}"))
        })?;
        name.split(['/', '\\']).all(|part| !["", ".."].contains(&part)).then(|| name.to_owned())
    }
}
