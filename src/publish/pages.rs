//! `[publish.pages]`: a site on a git branch.

use super::Site;
use super::site::{Additions, Store};
use crate::config::{Project, publish};
use crate::support::diagnostic::{Error, Result};
use crate::system::git::{Branch, Changes};
use crate::system::http::Client;

pub struct Pages {
    branch: Branch,
    /// Empty, or with a final slash.
    folder: String,
}

pub fn open(
    settings: &publish::Pages,
    project: &Project,
    announce: fn(&str),
) -> Result<Site<Pages>> {
    let remote = super::remote(project, settings.remote.as_deref())?;
    let branch = Branch::fetch(remote, settings.branch.as_deref().unwrap_or("gh-pages"), 1)?;
    let parts = settings.path.split(['/', '\\']).filter(|part| !["", "."].contains(part));
    let pages = Pages { branch, folder: parts.map(|part| format!("{part}/")).collect() };
    let holds_archives = settings.archives || project.publish.github.is_none();
    Ok(Site::new(
        pages,
        settings.url.as_deref(),
        holds_archives,
        Client::new(settings.plain_http, announce),
    ))
}

impl Store for Pages {
    const KIND: &'static str = "pages";
    const SHOWS_DOCS: bool = true;

    fn location(&self) -> String {
        format!("{}#{}/{}", self.branch.remote, self.branch.name, self.folder)
            .trim_end_matches('/')
            .to_owned()
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.branch.read(&format!("{}{path}", self.folder))
    }

    fn branch(&self) -> Option<&Branch> {
        Some(&self.branch)
    }

    fn usual_url(&self) -> Option<String> {
        let site =
            self.branch.remote.github_pages_url().filter(|_| self.branch.name == "gh-pages")?;
        Some(format!("{site}/{}", self.folder).trim_end_matches('/').to_owned())
    }

    fn require_room(&self, path: &str) -> Result<()> {
        let path = format!("{}{path}", self.folder);
        let Some(obstacle) = self.branch.obstacle(&path)? else { return Ok(()) };
        Err(Error::outside(format!(
            "cannot write {path} to the branch {}, since {obstacle} is no folder there",
            self.branch.name
        ))
        .help("move it away, or set another `path` under [publish.pages]"))
    }

    fn update(&self, message: &str, additions: &dyn Fn() -> Result<Additions>) -> Result<()> {
        let changes = || {
            let within = |(path, content)| (format!("{}{path}", self.folder), Some(content));
            let mut changes: Changes = additions()?.into_iter().map(within).collect();
            // Jekyll would take the `{{` in a chart's docs for its own, and fail the whole site.
            if self.branch.tip().is_none() {
                changes.insert(".nojekyll".to_owned(), Some(Vec::new()));
            }
            Ok(changes)
        };
        self.branch.update(message, &changes).map(drop)
    }
}
