//! A copy of the checkout in a scratch folder, in which uncommitted edits can be taken back.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::export::{Export, Extent};
use super::working_files::checkout_of;
use super::{Repository, fields};
use crate::support::diagnostic::{Error, Result};
use crate::support::limits;
use crate::system::interrupt::{self, Scratch};
use crate::system::{output, paths};

/// Unlike an [`Export`], it has the untracked files.
pub struct CheckoutCopy {
    /// The top of the user's checkout.
    original: PathBuf,
    /// The edited files as the commit has them.
    committed: Export,
    /// The top of the copy, without links in its path.
    top: PathBuf,
    _scratch: Scratch,
}

impl CheckoutCopy {
    /// Leaves out what git ignores, which is often large and seldom an input.
    pub fn of(repository: &Repository, edited: &[PathBuf]) -> Result<Self> {
        let scratch = output::scratch()?;
        let extent = Extent::Only(edited.iter().cloned().collect());
        let copy = Self {
            original: paths::real(&repository.top()?),
            committed: Export::of(repository, "HEAD", &extent)?,
            top: paths::real(scratch.path()),
            _scratch: scratch,
        };
        copy.share_repository(Path::new(""))?;
        copy.add_listed("--cached")?;
        Ok(copy)
    }

    /// Has git say the same of a folder of the copy as of the checkout or submodule that it is a copy of.
    fn share_repository(&self, folder: &Path) -> Result<()> {
        let repository = Repository::around(&self.original.join(folder));
        let git_dir = repository.run(&["rev-parse", "--absolute-git-dir"])?;
        let pointer = self.top.join(folder).join(".git");
        self.replace(&pointer, || fs::write(&pointer, format!("gitdir: {git_dir}\n")))
    }

    pub fn add_ignored(&self) -> Result<()> {
        self.add_listed("--ignored")
    }

    fn add_listed(&self, which: &str) -> Result<()> {
        let arguments = ["ls-files", "-z", "--others", "--exclude-standard", which];
        let listed = Repository::around(&self.original).output(&arguments)?;
        fields(&listed).iter().try_for_each(|path| self.add(&self.original, Path::new(path)))
    }

    /// Copies a file or a whole submodule of `source`. What cannot be read, or is too large, is no input.
    fn add(&self, source: &Path, path: &Path) -> Result<()> {
        let start = source.join(path);
        if obstacle(source, &start).is_some() {
            return Ok(());
        }
        let entries = WalkDir::new(start).follow_root_links(false).into_iter();
        let is_wanted = |entry: &walkdir::DirEntry| {
            entry.file_name() != ".git" && !entry.path().starts_with(&self.top)
        };
        for entry in entries.filter_entry(is_wanted).flatten() {
            let from = entry.path();
            let within = from.strip_prefix(source).unwrap_or(path);
            let to = self.top.join(within);
            let is_readable = || {
                let size = fs::File::open(from).and_then(|file| file.metadata());
                size.is_ok_and(|found| found.len() <= limits::CHART.0 as u64)
            };
            if entry.path_is_symlink() {
                self.replace(&to, || link(&fs::read_link(from)?, &to))?;
            } else if entry.file_type().is_file() && is_readable() {
                self.replace(&to, || fs::copy(from, &to).map(drop))?;
            } else if checkout_of(from) == Some(from) {
                self.share_repository(within)?;
            }
        }
        Ok(())
    }

    /// Where a path of the checkout is in the copy. Any other path stays as it is.
    pub fn place_of(&self, path: &Path) -> PathBuf {
        match paths::real(path).strip_prefix(&self.original) {
            Ok(within) => self.top.join(within),
            Err(_) => path.to_owned(),
        }
    }

    pub fn take_back(&self, edited: &Path) -> Result<()> {
        self.remove(&self.top.join(edited))?;
        self.add(self.committed.top(), edited)
    }

    pub fn apply(&self, edited: &Path) -> Result<()> {
        self.remove(&self.top.join(edited))?;
        self.add(&self.original, edited)
    }

    fn remove(&self, path: &Path) -> Result<()> {
        let removed = match path.symlink_metadata() {
            Ok(_) if obstacle(&self.top, path).is_some() => Ok(()),
            Ok(found) if found.is_dir() => fs::remove_dir_all(path),
            Ok(_) => fs::remove_file(path),
            Err(_) => Ok(()),
        };
        removed.map_err(|cause| no_copy(path, &cause))
    }

    fn replace(&self, path: &Path, make: impl FnOnce() -> io::Result<()>) -> Result<()> {
        let _step = interrupt::hold_off();
        self.remove(obstacle(&self.top, path).unwrap_or(path))?;
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder).and_then(|()| make()).map_err(|cause| no_copy(path, &cause))
    }
}

/// An edit may have put a link in place of a folder below `top`, and nothing may be read or changed through that.
fn obstacle<'a>(top: &Path, path: &'a Path) -> Option<&'a Path> {
    let above = path.ancestors().skip(1).take_while(|folder| *folder != top);
    above.filter(|folder| folder.is_symlink() || folder.is_file()).last()
}

fn no_copy(path: &Path, cause: &io::Error) -> Error {
    Error::unwritable(path, cause).help("check TMPDIR and its free space, or commit the edits")
}

#[cfg(unix)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

/// Where there are no links, git also writes the target as text.
#[cfg(not(unix))]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    fs::write(path, target.as_os_str().as_encoded_bytes())
}
