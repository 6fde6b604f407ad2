//! Keeps symbolic links from bringing in what is not the project's, such as a CI job's credentials.

use std::path::{Path, PathBuf};

use super::paths;
use crate::support::diagnostic::{Error, Result};

pub struct Bounds {
    /// A path that the user has named, whose own links are not questioned.
    trusted: PathBuf,
    /// Where a link may lead.
    folders: Vec<PathBuf>,
}

impl Bounds {
    /// The project is the git repository around its folder, or else that folder.
    pub fn new(project: &Path, trusted: &Path) -> Self {
        let project = paths::canonical(project).ok();
        let mut around = project.iter().flat_map(|folder| folder.ancestors());
        let repository = around.find(|folder| folder.join(".git").exists()).map(Path::to_owned);
        let folders = repository.or(project).into_iter().chain(paths::canonical(trusted)).collect();
        Self { trusted: trusted.to_owned(), folders }
    }

    pub fn require(&self, path: &Path) -> Result<()> {
        let is_within = |target: PathBuf| {
            let mut below =
                self.folders.iter().filter_map(|folder| target.strip_prefix(folder).ok());
            below.any(|rest| rest.iter().all(|part| part != ".git"))
        };
        let mut links = path
            .ancestors()
            .take_while(|part| *part != self.trusted)
            .filter(|part| part.is_symlink());
        match links.find(|link| !paths::canonical(link).is_ok_and(is_within)) {
            Some(link) => Err(Error::input(format!("{} is a link that leads out of the project", link.display()))
                .help("copy the file in, or leave the link out; a chart's folder can list it in .helmignore")),
            None => Ok(()),
        }
    }
}
