//! A copy of some kustomizations with the line endings that git stores.
//!
//! A generator takes its files byte for byte. So a checkout with `core.autocrlf` would give scripts
//! that do not run, under names with other hashes.

use std::fs;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::Tree;
use crate::support::diagnostic::{Error, Result};
use crate::system::git::working_files::{as_stored, has_crlf, with_added_crs};
use crate::system::interrupt::Scratch;
use crate::system::{output, paths};

/// It holds nothing if the files are as git stores them, and then each path stays where it is.
pub struct StoredCopy(Option<Scratch>);

impl StoredCopy {
    pub fn of<'a>(folders: impl IntoIterator<Item = &'a Path>) -> Result<Self> {
        let tree = Tree::of(folders);
        let may_differ = |file: &&Path| fs::read(file).is_ok_and(|content| has_crlf(&content));
        let whole = tree.generator_files.iter().filter(|file| file.key.is_some());
        if with_added_crs(whole.map(|file| file.path.as_path()).filter(may_differ)).is_empty() {
            return Ok(Self(None));
        }
        // Plugins and charts read files that no kustomization names.
        let mut files = tree.files;
        for folder in &tree.folders {
            let entries =
                WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != ".git");
            files.extend(entries.flatten().map(walkdir::DirEntry::into_path));
        }
        files.retain(|file| file.is_file());
        let converted = with_added_crs(files.iter().map(PathBuf::as_path));
        let copy = Self(Some(output::scratch()?));
        for file in &files {
            let to = copy.below(file);
            let write = || {
                fs::create_dir_all(to.parent().unwrap_or(&to))?;
                fs::copy(file, &to)?;
                if converted.contains(file) {
                    fs::write(&to, as_stored(&fs::read(file)?))
                } else {
                    Ok(())
                }
            };
            write().map_err(|cause| Error::unwritable(&to, &cause))?;
        }
        Ok(copy)
    }

    pub fn place_of(&self, folder: &Path) -> PathBuf {
        if self.0.is_some() { self.below(&paths::real(folder)) } else { folder.to_owned() }
    }

    fn below(&self, real: &Path) -> PathBuf {
        let top = self.0.iter().flat_map(|scratch| scratch.path().components());
        top.chain(real.components().filter(|part| matches!(part, Component::Normal(_)))).collect()
    }

    /// Has an error speak of the user's files.
    pub fn unmask(&self, mut error: Error) -> Error {
        if let Some(scratch) = &self.0 {
            error.diagnostic.message =
                error.diagnostic.message.replace(&*scratch.path().to_string_lossy(), "");
        }
        error
    }
}
