//! Decides whether a short form in free text is a reference.
//!
//! `SERVICE.NAMESPACE` is also how SQL names a table, and `NAMESPACE/NAME` how a registry names an
//! image. So the names alone are not enough: something around the form has to say what it is.

use super::words::{is_name_char, leading, trailing, words};

/// A setting with one of these words in its name holds a network address.
#[rustfmt::skip]
const ADDRESS_WORDS: [&str; 22] = [
    "addr", "address", "addresses", "backend", "broker", "brokers", "commonname", "dns", "endpoint", "endpoints", "fqdn",
    "host", "hostname", "hosts", "peer", "peers", "server", "servers", "service", "svc", "upstream", "url",
];

/// A setting with one of these words in its name holds the name of an object.
#[rustfmt::skip]
const OBJECT_WORDS: [&str; 21] = [
    "account", "ca", "cert", "certificate", "cm", "config", "configmap", "credentials", "deployment", "gateway", "gateways",
    "issuer", "lease", "namespace", "ref", "secret", "secrets", "service", "services", "svc", "tls",
];

const REPOSITORY_WORDS: [&str; 5] = ["image", "images", "repo", "repos", "repository"];

/// How far the text around a form counts. Going through all of a long list from each of its items would
/// take the square of its length.
pub const REACH: usize = 4096;

/// A short form with the text on both sides of it.
pub struct ShortForm<'a> {
    /// The variable, flag or key whose value the whole string is.
    pub holder: &'a str,
    pub before: &'a str,
    pub after: &'a str,
}

impl ShortForm<'_> {
    /// Whether a scheme, a port or the name of the setting makes this a host.
    pub fn is_address(&self) -> bool {
        let port = self.after.strip_prefix(':').map_or("", |rest| leading(rest, is_name_char));
        let url = trailing(self.before, |c| !c.is_whitespace());
        url.trim_end_matches(is_name_char).ends_with("://")
            || url.contains("://") && url.ends_with('@')
            || port.parse::<u16>().is_ok()
            || self.after.starts_with(":$")
            || self.is_set_as(&ADDRESS_WORDS)
    }

    pub fn is_object(&self) -> bool {
        self.is_set_as(&OBJECT_WORDS) && !self.is_repository()
    }

    pub fn is_repository(&self) -> bool {
        self.is_set_as(&REPOSITORY_WORDS)
    }

    fn is_set_as(&self, hints: &[&str]) -> bool {
        let words = words(self.setting());
        words.iter().chain([&words.concat()]).any(|word| hints.contains(&word.as_str()))
    }

    /// The name of the setting whose value the form is, alone or in a list. Prose has none.
    fn setting(&self) -> &str {
        let rest = self.before.trim_end_matches(|c| is_name_char(c) || ",/".contains(c));
        let name_end =
            rest.trim_end_matches(|c: char| c.is_whitespace() || "=:[-\"'\\".contains(c));
        let goes_on = || self.after.trim_end().chars().take(REACH).any(char::is_whitespace);
        match trailing(name_end, is_name_char) {
            _ if rest.is_empty() && !goes_on() => self.holder,
            name if name.starts_with('-') || rest[name_end.len()..].contains(['=', ':']) => name,
            _ => "",
        }
    }
}
