//! The checkout's git settings that a scratch repository needs, to reach a remote and to commit as the user does.

use url::Url;

use super::{Repository, fields};

/// CI systems log in through these, and people name themselves and their keys.
const CARRIED: &str = concat!(
    r"^(http|credential|url|ssh|protocol|remote|user|author|committer|gpg)\.",
    r"|^core\.(sshcommand|askpass)$|^commit\.gpgsign$"
);
/// Each value of these adds to a list, so one that git reads twice takes effect twice.
const LISTS: [&str; 2] = [".extraheader", ".helper"];

/// A key and its value.
pub type ConfigEntry = (String, String);

#[derive(Clone, Default)]
pub struct GitConfig {
    /// All that apply in the checkout, whichever file or conditional include they come from.
    all: Vec<ConfigEntry>,
    /// Those that apply in any repository.
    global: Vec<ConfigEntry>,
}

impl GitConfig {
    pub fn of(checkout: &Repository) -> Self {
        let list = |options: &[&str]| {
            let arguments = [options, &["config", "--null", "--get-regexp", CARRIED]].concat();
            // git fails when no key matches.
            let listed = checkout.output(&arguments).unwrap_or_default();
            fields(&listed)
                .iter()
                .map(|entry| entry.split_once('\n').unwrap_or((entry, "true")))
                .map(|(key, value)| (key.to_owned(), value.to_owned()))
                .collect()
        };
        Self { all: list(&[]), global: list(&["--git-dir=/dev/null"]) }
    }

    /// The values of a key that is a list. An empty value clears those before it.
    pub fn values(&self, key: &str) -> Vec<&str> {
        self.list(|known| known == key)
    }

    fn list(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<&str> {
        let wanted = self.all.iter().filter(|(key, _)| is_wanted(key));
        let values: Vec<&str> = wanted.map(|(_, value)| value.as_str()).collect();
        values.rsplit(|value| value.is_empty()).next().unwrap_or_default().to_vec()
    }

    /// The extra headers that git sends to a URL.
    pub fn headers(&self, url: &Url) -> Vec<&str> {
        let folder = |url: &Url| format!("{}/", url.path().trim_end_matches('/'));
        let covers =
            |scope: Url| scope.origin() == url.origin() && folder(url).starts_with(&folder(&scope));
        self.list(|key| {
            let scope = key.strip_prefix("http.").and_then(|key| key.strip_suffix(".extraheader"));
            key == "http.extraheader"
                || scope.is_some_and(|scope| Url::parse(scope).is_ok_and(covers))
        })
    }

    /// What to lay over the settings that git finds by itself in another repository.
    pub fn for_scratch(&self) -> Vec<ConfigEntry> {
        let is_list = |(key, _): &&ConfigEntry| LISTS.iter().any(|end| key.ends_with(end));
        let mut settings = self.all.clone();
        for known in self.global.iter().filter(is_list) {
            if let Some(position) = settings.iter().position(|setting| setting == known) {
                settings.remove(position);
            }
        }
        settings.retain(|(key, _)| !key.starts_with("remote."));
        settings
    }
}
