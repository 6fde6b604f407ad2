//! Where the workflow gets kustochart. It runs with a token that may write, so this is never guessed.

use crate::config::publish::is_repository;
use crate::support::diagnostic::{Error, Result};
use crate::system::http::parse_url;

/// The release workflow sets this for scripts/build-archives. It is empty in any other build.
const BUILT_IN: Option<&str> = option_env!("KUSTOCHART_REPOSITORY");

#[derive(Debug, PartialEq)]
pub enum Download {
    /// With the Action of a repository on github.com, as `OWNER/NAME`.
    Action(String),
    /// With the installer of a repository elsewhere, or of a mirror.
    Url(String),
    /// With the installer of the repository that a variable names once the workflow runs.
    FromVariable,
}

impl Download {
    pub fn choose(flag: Option<&str>) -> Result<Self> {
        flag.or(BUILT_IN.filter(|text| !text.is_empty()))
            .map_or(Ok(Self::FromVariable), Self::parse)
    }

    fn parse(text: &str) -> Result<Self> {
        let text = text.trim_end_matches('/').trim_end_matches(".git");
        let short = text.strip_prefix("https://github.com/").unwrap_or(text);
        // No account's name has a dot, so `github.com/OWNER` is a URL that lacks its start.
        if is_repository(short) && short.split('/').next().is_some_and(|owner| !owner.contains('.'))
        {
            return Ok(Self::Action(short.to_owned()));
        }
        let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "-._~:/[]".contains(c));
        let is_web = ["https://", "http://"].iter().any(|start| short.starts_with(start));
        if is_plain && is_web && parse_url(text).is_ok() {
            return Ok(Self::Url(text.to_owned()));
        }
        Err(Error::input("--kustochart-repository is neither OWNER/NAME nor a repository's URL")
            .help("write OWNER/NAME for github.com, or else https://HOST/PATH, with no login and no query"))
    }

    pub fn action(&self) -> Option<&str> {
        if let Self::Action(repository) = self { Some(repository) } else { None }
    }

    pub fn url(&self) -> Option<&str> {
        if let Self::Url(url) = self { Some(url) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn github_s_repositories_have_the_action() {
        for text in ["a/b", "https://github.com/a/b", "https://github.com/a/b.git/"] {
            assert_eq!(Download::parse(text).unwrap(), Download::Action("a/b".into()));
        }
        let mirror = "https://git.example.com/a/b";
        assert_eq!(Download::parse(mirror).unwrap(), Download::Url(mirror.into()));
    }

    #[test]
    fn nothing_else_reaches_the_workflow() {
        let bad = [
            "",
            "a",
            "github.com/a",
            "github.com/a/b",
            "https://github.com/a",
            "https://me:secret@example.com/a",
            "https://example.com/${{ a }}",
            "ssh://example.com/a/b",
        ];
        for text in bad {
            assert!(Download::parse(text).is_err(), "{text}");
        }
    }
}
