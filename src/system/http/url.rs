//! The little that we need of URLs.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Any text as one part of a path, or as one value of a query.
pub fn encode(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

pub fn decode(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// The scheme, host and port: who a secret is entrusted to.
pub fn origin(url: &str) -> &str {
    let start = url.find("://").map_or(0, |at| at + 3);
    &url[..url[start..].find(['/', '?', '#']).map_or(url.len(), |at| start + at)]
}

pub fn is_absolute(url: &str) -> bool {
    url.split_once("://").is_some_and(|(scheme, _)| scheme.bytes().all(|c| c.is_ascii_alphabetic()))
}

/// Where a link on the page at `base` leads.
pub fn resolve(base: &str, link: &str) -> String {
    let page = base.split(['?', '#']).next().unwrap_or(base);
    let (origin, path) = page.split_at(origin(page).len());
    match link.as_bytes() {
        _ if is_absolute(link) => link.to_owned(),
        [b'/', b'/', ..] => format!("{}:{link}", base.split(':').next().unwrap_or_default()),
        [b'/', ..] => format!("{origin}{link}"),
        [b'?', ..] => format!("{page}{link}"),
        _ => format!("{origin}{}/{link}", path.rsplit_once('/').map_or("", |(folder, _)| folder)),
    }
}

/// The URL without its `user:password@`, and that.
pub fn split_login(url: &str) -> (String, Option<&str>) {
    match origin(url)
        .split_once("://")
        .and_then(|(scheme, rest)| Some((scheme, rest.rsplit_once('@')?)))
    {
        Some((scheme, (login, host))) => {
            (format!("{scheme}://{host}{}", &url[origin(url).len()..]), Some(login))
        }
        None => (url.to_owned(), None),
    }
}

/// For a message. A query may be a signed grant of access.
pub fn shown(url: &str) -> String {
    split_login(url.split('?').next().unwrap_or(url)).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_resolve_as_in_a_browser() {
        for (link, expected) in [
            ("http://b/c", "http://b/c"),
            ("//b/c", "https://b/c"),
            ("/c?u=http://d", "https://a:1/c?u=http://d"),
            ("?n=2", "https://a:1/x/y?n=2"),
            ("z", "https://a:1/x/z"),
        ] {
            assert_eq!(resolve("https://a:1/x/y?n=1/2", link), expected);
        }
    }

    #[test]
    fn no_secret_is_shown() {
        assert_eq!(shown("https://me:p@ss@host/a@b?sig=1"), "https://host/a@b");
    }
}
