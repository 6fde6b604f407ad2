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

    fn run(&self, arguments: &[&str]) -> Result<String> {
        let output =
            program::output(Command::new("git").current_dir(&self.folder).args(arguments))?
                .ok_or_else(|| {
                    Error::outside("git is not on PATH").help("install it, or pass --version")
                })?;
        Ok(String::from_utf8_lossy(&output).trim().to_owned())
    }

    /// The tags that match a glob, on the current commit and its ancestors.
    pub fn tags(&self, pattern: &str) -> Result<Vec<String>> {
        let listed =
            self.run(&["tag", "--no-column", "--merged", "HEAD", "--list", "--", pattern])?;
        Ok(listed.lines().map(str::to_owned).collect())
    }

    pub fn commits_since(&self, tag: &str) -> Result<u64> {
        let count = self.run(&["rev-list", "--count", &format!("refs/tags/{tag}..HEAD")])?;
        count.parse().map_err(|_| Error::outside(format!("git counted `{count}` commits")))
    }

    /// The full hash of the current commit.
    pub fn head(&self) -> Result<String> {
        self.run(&["rev-parse", "HEAD"])
    }

    pub fn is_shallow(&self) -> Result<bool> {
        Ok(self.run(&["rev-parse", "--is-shallow-repository"])? == "true")
    }
}
