//! A repository that we fetch from and push to, as the checkout's settings describe it.

use std::fmt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use url::Origin;

use super::Repository;
use super::config::{ConfigEntry, GitConfig};
use super::remote_url::RemoteUrl;
use crate::support::diagnostic::{Error, Result};
use crate::system::environment;
use crate::system::program::Call;

/// What a scratch repository calls the remote.
pub(super) const NAME: &str = "kustochart";
/// The keys of a remote, beside its URLs, that say how to reach it.
const CONNECTION_KEYS: [&str; 4] = ["proxy", "proxyauthmethod", "receivepack", "uploadpack"];
/// Nothing fails for lack of a default branch, so nobody should wait long for one.
const ASKING_LIMIT: Duration = Duration::from_secs(15);

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Fetch,
    Push,
}

#[derive(Clone)]
pub struct Remote {
    fetch: RemoteUrl,
    /// The remote's `pushurl`, if it has one.
    push: Option<RemoteUrl>,
    /// Its values of [`CONNECTION_KEYS`].
    connection: Vec<ConfigEntry>,
    settings: GitConfig,
    /// The top of the checkout, where the relative paths in its settings start.
    pub(super) top: PathBuf,
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.fetch.url)
    }
}

impl Remote {
    /// `written` is a remote's name, a URL or a path.
    pub fn find(checkout: &Repository, written: Option<&str>) -> Result<Self> {
        let from_variable = environment::variable("GIT_REPOSITORY_URL");
        let written = written.or(from_variable.as_deref()).unwrap_or("origin");
        let settings = GitConfig::of(checkout);
        let setting = |key: &str| settings.values(&format!("remote.{written}.{key}"));
        let url = match setting("url").first() {
            Some(url) => *url,
            None if written.contains([':', '/']) || checkout.folder.join(written).exists() => {
                written
            }
            None => {
                checkout.require_usable()?;
                return Err(Error::input(format!("there is no git remote named `{written}`"))
                    .help("add it with `git remote add`, or set `remote` under [publish] in release.toml"));
            }
        };
        // Further push URLs are mirrors. A release is planned for one place, and goes there alone.
        let push_urls = setting("pushurl");
        let push_url = push_urls.iter().find(|push_url| **push_url == url).or(push_urls.first());
        let connection = CONNECTION_KEYS.iter().filter_map(|key| {
            Some((format!("remote.{NAME}.{key}"), setting(key).pop()?.to_owned()))
        });
        let top = checkout.top().unwrap_or_else(|_| checkout.folder.clone());
        Ok(Self {
            fetch: RemoteUrl::new(url, &top),
            push: push_url.map(|url| RemoteUrl::new(url, &top)),
            connection: connection.collect(),
            settings,
            top,
        })
    }

    /// The remote's host, and its path there without `.git`. An SSH address has these too.
    pub fn host_and_path(&self) -> Option<(&str, &str)> {
        let (authority, path) = match self.fetch.url.split_once("://") {
            Some((_, rest)) => rest.split_once('/')?,
            None => self.fetch.url.split_once(':')?,
        };
        let host = authority.rsplit('@').next()?.split(':').next()?;
        Some((host, path.trim_matches('/').trim_end_matches(".git")))
    }

    /// Where github.com serves the repository's site. A domain of its own redirects from there.
    pub fn github_pages_url(&self) -> Option<String> {
        let (_, path) =
            self.host_and_path().filter(|(host, _)| host.eq_ignore_ascii_case("github.com"))?;
        let (owner, name) = path.split_once('/')?;
        let site = format!("{}.github.io", owner.to_lowercase());
        Some(if name.eq_ignore_ascii_case(&site) {
            format!("https://{site}")
        } else {
            format!("https://{site}/{name}")
        })
    }

    /// Asks it for the branch that its `HEAD` names.
    pub(super) fn default_branch(&self) -> Option<String> {
        let mut command = self.git(Direction::Fetch);
        let call =
            Call::new("git ls-remote", command.args(["ls-remote", "--symref", NAME, "HEAD"]));
        let listed = String::from_utf8(call.time_limit(ASKING_LIMIT).output().ok()??).ok()?;
        let branch = |line: &str| {
            Some(line.strip_prefix("ref: refs/heads/")?.strip_suffix("\tHEAD")?.to_owned())
        };
        listed.lines().find_map(branch)
    }

    fn url(&self, direction: Direction) -> &RemoteUrl {
        match (direction, &self.push) {
            (Direction::Push, Some(push)) => push,
            _ => &self.fetch,
        }
    }

    /// Whether the checkout has a header that logs its pushes in.
    pub fn has_stored_login(&self) -> bool {
        self.url(Direction::Push).has_stored_login(&self.settings)
    }

    /// Logs in with a token at those of its URLs that have the origin that the token is for.
    pub fn offer_token(&mut self, origin: &Origin, token: &str) {
        for url in [&mut self.fetch].into_iter().chain(&mut self.push) {
            url.offer_token(origin, token);
        }
    }

    /// A git command that knows the remote as [`NAME`]. It gets the settings and the login through its environment.
    pub(super) fn git(&self, direction: Direction) -> Command {
        let mut command = Command::new("git");
        let mut settings = self.settings.for_scratch();
        settings.extend(self.connection.clone());
        settings.extend(self.url(direction).log_in(&mut command, &self.settings));
        let mut set = |key: &str, value: &str| settings.push((key.into(), value.into()));
        set(&format!("remote.{NAME}.url"), &self.fetch.url);
        if let Some(push) = &self.push {
            set(&format!("remote.{NAME}.pushurl"), &push.url);
        }
        set("http.lowSpeedLimit", "1");
        set("http.lowSpeedTime", "60");
        for (key, variable) in [("user.name", "GIT_USERNAME"), ("user.email", "GIT_EMAIL")] {
            if let Some(value) = environment::variable(variable) {
                set(key, &value);
            }
        }
        let inherited: usize = environment::variable("GIT_CONFIG_COUNT")
            .and_then(|count| count.parse().ok())
            .unwrap_or(0);
        for (position, (key, value)) in (inherited..).zip(&settings) {
            command
                .env(format!("GIT_CONFIG_KEY_{position}"), key)
                .env(format!("GIT_CONFIG_VALUE_{position}"), value);
        }
        command
            .env("GIT_CONFIG_COUNT", (inherited + settings.len()).to_string())
            .env("GIT_TERMINAL_PROMPT", "0")
            .current_dir(&self.top);
        command
    }
}
