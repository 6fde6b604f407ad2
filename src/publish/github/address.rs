//! Which GitHub, and which repository there.

use crate::config::publish::{Github, is_repository};
use crate::support::diagnostic::{Error, Result};
use crate::system::environment::variable;
use crate::system::git::Remote;
use crate::system::http::url;

const PUBLIC_API: &str = "https://api.github.com";

pub fn api_url(settings: Option<&Github>) -> String {
    let given = settings
        .and_then(|settings| settings.api_url.clone())
        .or_else(|| variable("GITHUB_API_URL"));
    given.as_deref().unwrap_or(PUBLIC_API).trim_end_matches('/').to_owned()
}

/// Where that GitHub serves git, if a token may be sent there.
pub fn web_origin(settings: Option<&Github>) -> Option<String> {
    let api = api_url(settings);
    let origin = url::origin(&api);
    // An Enterprise server has its API below a path; the others have it on a host of its own.
    let origin =
        if origin == api { origin.replacen("://api.", "://", 1) } else { origin.to_owned() };
    Some(origin).filter(|origin| {
        origin.starts_with("https://") || settings.is_some_and(|settings| settings.plain_http)
    })
}

/// `OWNER/NAME`.
pub fn repository(settings: &Github, remote: Option<&Remote>) -> Result<String> {
    let of_the_script =
        || Some(format!("{}/{}", variable("GIT_USERNAME")?, variable("GIT_REPOSITORY_NAME")?));
    // A remote on another host says nothing about who owns that name on this GitHub.
    let of_the_remote = || {
        let (host, path) = remote?.host_and_path()?;
        let origin = web_origin(Some(settings))?;
        (origin.split("://").nth(1)?.split(':').next() == Some(host)).then(|| path.to_owned())
    };
    let found = settings
        .repository
        .clone()
        .or_else(of_the_script)
        .or_else(|| variable("GITHUB_REPOSITORY"))
        .or_else(of_the_remote);
    found.filter(|name| is_repository(name)).ok_or_else(|| {
        Error::input("cannot tell which GitHub repository to release to")
            .help("under [publish.github], set `repository = \"OWNER/NAME\"`, and for GitHub Enterprise `api-url`")
    })
}
