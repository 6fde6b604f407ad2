//! What we ask git.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::diagnostic::{Error, Result};
use crate::program;

pub struct Repository {
    folder: PathBuf,
}

impl Repository {
    /// The repository that a folder is in.
    pub fn around(folder: &Path) -> Self {
        Self { folder: Path::new(".").join(folder) }
    }

    fn output(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        program::output(Command::new("git").current_dir(&self.folder).args(arguments))?.ok_or_else(
            || Error::outside("git is not on PATH").help("install it, or pass --version"),
        )
    }

    fn run(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.output(arguments)?).trim().to_owned())
    }

    /// The tags that match a glob, on a commit and its ancestors.
    pub fn tags(&self, pattern: &str, commit: &str) -> Result<Vec<String>> {
        let listed =
            self.run(&["tag", "--no-column", "--merged", commit, "--list", "--", pattern])?;
        Ok(listed.lines().map(str::to_owned).collect())
    }

    /// Writes all files of a commit into a folder, and gives the place of our own folder in it.
    /// The checkout is not touched.
    pub fn export(&self, commit: &str, into: &Path) -> Result<PathBuf> {
        let top = Self { folder: self.folder.join(self.run(&["rev-parse", "--show-cdup"])?) };
        let archive = top.output(&["archive", "--format=tar", commit])?;
        tar::Archive::new(archive.as_slice())
            .unpack(into)
            .map_err(|cause| Error::unwritable(into, &cause))?;
        Ok(into.join(self.run(&["rev-parse", "--show-prefix"])?))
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
