//! `[publish.directory]`: a site in a folder.

use std::io::ErrorKind;
use std::path::PathBuf;

use super::Site;
use super::site::{Additions, Store};
use crate::config::{Project, publish};
use crate::support::diagnostic::{Error, Failure, Result};
use crate::support::limits;
use crate::system::http::Client;
use crate::system::output::Output;
use crate::system::paths::real;
use crate::system::writable;

const CURE: &str = "check the folder's permissions and free space, then run this again";

pub struct Folder(PathBuf);

pub fn open(
    settings: &publish::Directory,
    project: &Project,
    announce: fn(&str),
) -> Result<Site<Folder>> {
    let (path, mut charts) = (real(&settings.path), project.all_names.iter());
    if path == real(&project.out)
        || charts.any(|name| path.starts_with(real(&project.folder(name))))
    {
        return Err(Error::input(format!(
            "{} cannot be a destination: `build` and `package` overwrite what is in it",
            settings.path.display()
        ))
        .help("publish to another folder, such as \"public\""));
    }
    let client = Client::new(settings.plain_http, announce);
    Ok(Site::new(Folder(settings.path.clone()), settings.url.as_deref(), true, client))
}

impl Store for Folder {
    const KIND: &'static str = "directory";
    const SHOWS_DOCS: bool = false;

    fn location(&self) -> String {
        self.0.display().to_string()
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let path = self.0.join(path);
        match limits::CHART.read_file(&path) {
            Ok(content) => Ok(Some(content)),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Error::unreadable(&path, &cause)),
        }
    }

    fn require_room(&self, path: &str) -> Result<()> {
        writable::require_folder(&self.0).map_err(|error| error.help(CURE))?;
        writable::require_file(&self.0, path)
    }

    fn update(&self, _: &str, additions: &dyn Fn() -> Result<Additions>) -> Result<()> {
        let write = || {
            let output = Output::open(&self.0)?;
            additions()?.iter().try_for_each(|(path, content)| output.replace_file(path, content))
        };
        write().map_err(|error| match error.failure {
            Failure::Outside => error.help(CURE),
            _ => error,
        })
    }
}
