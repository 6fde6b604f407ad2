//! What we ask git.

mod branch;
mod checkout_copy;
mod config;
mod export;
mod remote;
mod remote_url;
pub mod working_files;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

pub use branch::{Branch, Changes};
pub use checkout_copy::CheckoutCopy;
pub use export::{Export, Extent, Submodule};
pub use remote::Remote;

use crate::support::diagnostic::{Error, Result};
use crate::system::program::Call;
use crate::system::{environment, paths};

/// The options for git in a folder of our own. The user's hooks expect the user's checkout, and
/// nothing may go on running, or be left in their repository, once the folder is gone.
const NO_SIDE_EFFECTS: [&str; 10] = [
    "-c",
    "core.hooksPath=/dev/null",
    "-c",
    "core.fsmonitor=",
    "-c",
    "core.splitIndex=false",
    "-c",
    "gc.auto=0",
    "-c",
    "maintenance.auto=false",
];

/// The mode of a submodule in a tree.
const SUBMODULE_MODE: &str = "160000";
const TIME_LIMIT: Duration = Duration::from_secs(600);

/// Runs a git command that works in a scratch folder, and may wait for the network.
fn run(mut command: Command, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
    let call = Call::new(format!("git {}", arguments[0]), command.args(arguments));
    call.input(input).time_limit(TIME_LIMIT).output()?.ok_or_else(missing)
}

/// What git has printed, without the final newline.
fn as_text(printed: Vec<u8>) -> String {
    String::from_utf8_lossy(&printed).trim_end().to_owned()
}

/// The items of what git prints with `-z`.
fn fields(listed: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(listed).split_terminator('\0').map(str::to_owned).collect()
}

fn missing() -> Error {
    Error::outside("git is not on PATH").help("install it; for a version, --version does without")
}

pub struct Repository {
    folder: PathBuf,
}

impl Repository {
    /// The repository that a folder is in.
    pub fn around(folder: &Path) -> Self {
        Self { folder: Path::new(".").join(folder) }
    }

    fn output(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let mut command = Command::new("git");
        command.current_dir(&self.folder).args(arguments).envs(self.given_location());
        Call::new(format!("git {}", arguments.join(" ")), &mut command)
            .output()?
            .ok_or_else(missing)
    }

    /// The variables that say where the repository is, if git needs them to find it. In a hook of a
    /// linked worktree `GIT_DIR` comes alone, and git would take any folder that it runs in for the top.
    fn given_location(&self) -> Vec<(&'static str, PathBuf)> {
        let given = |name| Some((name, std::path::absolute(std::env::var_os(name)?).ok()?));
        let folder = paths::real(&self.folder);
        let nearest = folder.ancestors().find(|top| top.join(".git").exists());
        let work_tree = given("GIT_WORK_TREE").map(|(_, path)| paths::real(&path));
        // A checkout below the given one is a submodule, which has a repository of its own.
        let is_below = |top: &Path, given: PathBuf| top != given && top.starts_with(given);
        if nearest.is_some_and(|top| work_tree.is_none_or(|given| is_below(top, given))) {
            return Vec::new();
        }
        environment::GIT_LOCATIONS.into_iter().filter_map(given).collect()
    }

    fn run(&self, arguments: &[&str]) -> Result<String> {
        self.output(arguments).map(as_text)
    }

    /// Refuses a repository that is there, but that git will not open, as it will not another user's.
    pub fn require_usable(&self) -> Result<()> {
        if self.exists() { self.run(&["rev-parse", "--git-dir"]).map(drop) } else { Ok(()) }
    }

    pub fn exists(&self) -> bool {
        working_files::checkout_of(&paths::real(&self.folder)).is_some()
    }

    /// The tags that match a glob, on a commit and its ancestors.
    pub fn tags(&self, pattern: &str, commit: &str) -> Result<Vec<String>> {
        let listed =
            self.run(&["tag", "--no-column", "--merged", commit, "--list", "--", pattern])?;
        Ok(listed.lines().map(str::to_owned).collect())
    }

    /// The tags of one commit.
    pub fn tags_at(&self, commit: &str) -> Result<Vec<String>> {
        let listed = self.run(&["tag", "--no-column", "--points-at", &self.commit(commit)?])?;
        Ok(listed.lines().map(str::to_owned).collect())
    }

    /// The files in our folder that git's index holds as they are, by their paths from it.
    pub fn unmodified_files(&self) -> Result<BTreeSet<String>> {
        let list = |which: &str| -> Result<BTreeSet<String>> {
            Ok(fields(&self.output(&["ls-files", "-z", which])?).into_iter().collect())
        };
        Ok(&list("--cached")? - &list("--modified")?)
    }

    /// The tracked files of the whole checkout and its submodules that are not as its commit has
    /// them, whether that is staged or not. Their paths start at the top.
    pub fn uncommitted_files(&self) -> Result<Vec<PathBuf>> {
        Self::around(&self.top()?).changed_since("HEAD")
    }

    fn changed_since(&self, commit: &str) -> Result<Vec<PathBuf>> {
        let listed = self.output(&[
            "-c",
            "diff.autoRefreshIndex=true",
            "diff",
            "--raw",
            "-z",
            "--no-abbrev",
            "--no-renames",
            "--ignore-submodules=untracked",
            commit,
            "--",
        ])?;
        let mut changed = Vec::new();
        for entry in fields(&listed).chunks_exact(2) {
            let (words, path) = (entry[0].trim_start_matches(':').split(' '), Path::new(&entry[1]));
            match words.collect::<Vec<_>>()[..] {
                [SUBMODULE_MODE, SUBMODULE_MODE, commit, ..] => {
                    let within = Self::around(&self.folder.join(path)).changed_since(commit)?;
                    changed.extend(within.iter().map(|file| path.join(file)));
                }
                _ => changed.push(path.to_owned()),
            }
        }
        Ok(changed)
    }

    pub fn top(&self) -> Result<PathBuf> {
        Ok(self.folder.join(self.run(&["rev-parse", "--show-cdup"])?))
    }

    /// The way from the top to our folder: empty, or with a final slash.
    pub fn prefix(&self) -> Result<String> {
        self.run(&["rev-parse", "--show-prefix"])
    }

    /// Whether git would leave a file out of a commit. The path starts at the current folder.
    pub fn ignores(&self, file: &Path) -> bool {
        working_files::ignored([file], &self.folder).is_ok_and(|ignored| !ignored.is_empty())
    }

    /// That of a remote. A clone has noted it, and else the remote is asked. If it has none yet, or
    /// cannot be reached, `main` or `master` is likelier than the branch that is checked out.
    pub fn default_branch(&self, remote: &str) -> Option<String> {
        let tracking = format!("refs/remotes/{remote}/");
        let noted = self.run(&["symbolic-ref", "--quiet", &format!("{tracking}HEAD")]).ok();
        let usual = |folder: &str| {
            let exists = |name: &&str| self.commit(&format!("{folder}{name}")).is_ok();
            ["main", "master"].into_iter().find(exists).map(str::to_owned)
        };
        noted
            .and_then(|name| Some(name.strip_prefix(&tracking)?.to_owned()))
            .or_else(|| Remote::find(self, Some(remote)).ok()?.default_branch())
            .or_else(|| usual(&tracking))
            .or_else(|| usual("refs/heads/"))
            .or_else(|| self.current_branch())
    }

    /// `None` on a bare commit.
    pub fn current_branch(&self) -> Option<String> {
        self.run(&["symbolic-ref", "--quiet", "--short", "HEAD"]).ok()
    }

    /// Moves the checkout on to a child of its commit, in which only `paths` differ and are as on disk.
    pub fn advance(&self, branch: &Branch, commit: &str, paths: &[String]) -> Result<()> {
        let top = Self { folder: self.top()? };
        let scratch = branch.path().display().to_string();
        top.run(&["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", &scratch, commit])?;
        top.run(&[
            "update-ref",
            "-m",
            "kustochart release",
            "HEAD",
            commit,
            &format!("{commit}^"),
        ])?;
        let reset = ["--literal-pathspecs", "reset", "--quiet", "--"]
            .into_iter()
            .chain(paths.iter().map(String::as_str));
        top.run(&reset.collect::<Vec<_>>()).map(drop)
    }

    pub fn commits_since(&self, tag: &str) -> Result<u64> {
        let count = self.run(&["rev-list", "--count", &format!("refs/tags/{tag}..HEAD")])?;
        count.parse().map_err(|_| Error::outside(format!("git counted `{count}` commits")))
    }

    /// The full hash of a revision.
    pub fn commit(&self, revision: &str) -> Result<String> {
        self.run(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
    }

    pub fn is_shallow(&self) -> Result<bool> {
        Ok(self.run(&["rev-parse", "--is-shallow-repository"])? == "true")
    }
}
