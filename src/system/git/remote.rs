//! A repository that we fetch from and push to, and how git logs in to it.

use std::fmt;
use std::process::Command;

use url::{Origin, Position, Url};

use super::Repository;
use crate::support::diagnostic::{Error, Result};
use crate::system::environment;
use crate::system::http::percent;

/// Answers git from the environment, so that the password is on no command line and in no file.
const HELPER: &str = r#"!f() { printf 'username=%s\npassword=%s\n' "$KUSTOCHART_GIT_USER" "$KUSTOCHART_GIT_PASSWORD"; }; f"#;
/// The settings of the checkout that say how to reach a remote. CI systems log in through these.
const CONNECTION_SETTINGS: &str = r"^(http|credential|url|user|ssh)\.|^core\.(sshcommand|askpass)$";

#[derive(Clone)]
pub struct Remote {
    /// The remote's URL, without any login.
    pub url: String,
    login: Option<(String, String)>,
    settings: Vec<(String, String)>,
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.url)
    }
}

impl Remote {
    /// `written` is a remote's name, a URL or a path.
    pub fn find(checkout: &Repository, written: Option<&str>) -> Result<Self> {
        let from_variable = environment::variable("GIT_REPOSITORY_URL");
        let written = written.or(from_variable.as_deref()).unwrap_or("origin");
        let named = || checkout.run(&["config", "--get", &format!("remote.{written}.url")]).ok();
        let given = match (!written.contains([':', '@'])).then(named).flatten() {
            Some(url) => url,
            None if written.contains([':', '/']) || checkout.folder.join(written).exists() => {
                written.to_owned()
            }
            None => {
                return Err(Error::input(format!("there is no git remote named `{written}`"))
                    .help("add it with `git remote add`, or set `remote` under [publish] in release.toml"));
            }
        };
        let (url, login) = match split_login(&given) {
            Some((url, login)) => (url, Some(login)),
            _ if given.contains(':') => (given, None),
            // git will run in another folder.
            _ => {
                let top = checkout.top().unwrap_or_else(|_| checkout.folder.clone());
                let path = top.join(&given);
                (path.canonicalize().unwrap_or(path).display().to_string(), None)
            }
        };
        let listed = checkout.output(&[
            "config",
            "--local",
            "--includes",
            "--null",
            "--get-regexp",
            CONNECTION_SETTINGS,
        ]);
        let listed = String::from_utf8_lossy(&listed.unwrap_or_default()).into_owned();
        let settings = listed
            .split_terminator('\0')
            .map(|entry| entry.split_once('\n').unwrap_or((entry, "true")));
        Ok(Self {
            url,
            login,
            settings: settings.map(|(key, value)| (key.into(), value.into())).collect(),
        })
    }

    /// The remote's host, and its path there without `.git`. An SSH address has these too.
    pub fn host_and_path(&self) -> Option<(&str, &str)> {
        let (authority, path) = match self.url.split_once("://") {
            Some((_, rest)) => rest.split_once('/')?,
            None => self.url.split_once(':')?,
        };
        let host = authority.rsplit('@').next()?.split(':').next()?;
        Some((host, path.trim_matches('/').trim_end_matches(".git")))
    }

    /// The scheme, host and port of an HTTP remote. Git and URL parsers disagree on where the host
    /// ends if a backslash is near, so such a remote has none and is given no secret.
    fn origin(&self) -> Option<Origin> {
        let url = Url::parse(&self.url).ok().filter(|_| !self.url.contains('\\'))?;
        Some(url.origin())
    }

    /// Logs in with a token, if this is at the origin that the token is for.
    pub fn offer_token(&mut self, origin: &Origin, token: String) {
        if self.origin().as_ref() == Some(origin)
            && self.login.as_ref().is_none_or(|(_, password)| password.is_empty())
        {
            self.login = Some(("x-access-token".into(), token));
        }
    }

    /// Gives a git command the settings and the login, all through its environment.
    pub(super) fn equip(&self, command: &mut Command) {
        let mut settings = self.settings.clone();
        let mut set = |key: &str, value: &str| settings.push((key.into(), value.into()));
        set("http.lowSpeedLimit", "1");
        set("http.lowSpeedTime", "60");
        for (key, variable) in [("user.name", "GIT_USERNAME"), ("user.email", "GIT_EMAIL")] {
            if let Some(value) = environment::variable(variable) {
                set(key, &value);
            }
        }
        if let (Some((user, password)), Some(origin)) = (&self.login, self.origin()) {
            let scope = format!("credential.{}", origin.ascii_serialization());
            // A bare user name may have its password with the user's helpers. Else one of those could store ours.
            if !password.is_empty() {
                set(&format!("{scope}.helper"), "");
            }
            set(&format!("{scope}.username"), user);
            set(&format!("{scope}.helper"), HELPER);
            command.env("KUSTOCHART_GIT_USER", user).env("KUSTOCHART_GIT_PASSWORD", password);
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
            .env("GIT_TERMINAL_PROMPT", "0");
    }
}

/// Takes the user and the password out of an HTTP URL that has them.
fn split_login(given: &str) -> Option<(String, (String, String))> {
    let url = Url::parse(given).ok().filter(|url| url.scheme().starts_with("http"))?;
    let login =
        (percent::decode(url.username()), percent::decode(url.password().unwrap_or_default()));
    let bare = format!("{}://{}", url.scheme(), &url[Position::BeforeHost..]);
    (login != Default::default()).then_some((bare, login))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_goes_to_its_own_origin_however_that_is_spelt() {
        let origin = Url::parse("https://git.example.com").unwrap().origin();
        for (url, is_given) in [
            ("https://git.example.com/a/b.git", true),
            ("https://GIT.example.com:443/a/b", true),
            ("http://git.example.com/a/b", false),
            ("https://git.example.com:8443/a/b", false),
            ("https://git.example.com.example.org/a/b", false),
            ("https://git.example.com\\@example.org/a/b", false),
            ("git@git.example.com:a/b.git", false),
        ] {
            let mut remote = Remote { url: url.into(), login: None, settings: Vec::new() };
            remote.offer_token(&origin, "token".into());
            assert_eq!(remote.login.is_some(), is_given, "{url}");
        }
    }
}
