//! HTTP requests and responses. A secret goes only to the host that it is meant for, and into no message.

mod client;
pub mod percent;
mod proxy;
pub mod retry;

use serde::de::DeserializeOwned;
use ureq::http::HeaderMap;
use url::form_urlencoded::byte_serialize;
use url::{Position, Url};

use crate::support::diagnostic::{Error, Result};

pub use client::Client;

const MAX_PAGES: usize = 1000;

pub fn parse_url(text: &str) -> Result<Url> {
    Url::parse(text).map_err(not_a_url)
}

/// The message does not quote the text, which may hold a login.
fn not_a_url(cause: url::ParseError) -> Error {
    Error::outside(format!("an address is not a valid URL: {cause}"))
        .help("check the URLs in release.toml and in the environment, and any proxy")
}

/// Spells a URL for a message: without its login, and without its query, which may grant access.
fn shown(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPath])
}

#[derive(Clone)]
pub struct Request<'a> {
    method: &'static str,
    url: Url,
    headers: Vec<(&'static str, &'a str)>,
    authorization: Option<String>,
    body: Option<&'a [u8]>,
    secret: Option<&'a str>,
}

impl<'a> Request<'a> {
    pub fn new(method: &'static str, url: Url) -> Self {
        Self { method, url, headers: Vec::new(), authorization: None, body: None, secret: None }
    }

    pub fn get(url: Url) -> Self {
        Self::new("GET", url)
    }

    pub fn header(mut self, name: &'static str, value: &'a str) -> Self {
        self.headers.retain(|(other, _)| *other != name);
        self.headers.push((name, value));
        self
    }

    pub fn body(self, content_type: &'a str, body: &'a [u8]) -> Self {
        Self { body: Some(body), ..self.header("content-type", content_type) }
    }

    /// It goes to the origin of the request's URL, and to no other.
    pub fn authorization(self, authorization: Option<String>) -> Self {
        Self { authorization, ..self }
    }

    /// Names a secret that the request carries in another form, so that no error quotes it.
    pub fn hiding(self, secret: &'a str) -> Self {
        Self { secret: Some(secret), ..self }
    }

    /// Each form in which a server may quote a secret back.
    fn secrets(&self) -> Vec<String> {
        let token = self.authorization.as_deref().and_then(|value| value.rsplit(' ').next());
        let in_form = self.secret.map(|secret| byte_serialize(secret.as_bytes()).collect());
        let plain = token.into_iter().chain(self.secret).map(str::to_owned);
        plain.chain(in_form).filter(|secret| !secret.is_empty()).collect()
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    fn shown(&self) -> String {
        format!("{} {}", self.method, shown(&self.url))
    }
}

pub struct Response {
    pub status: u16,
    pub body: Vec<u8>,
    /// Where the redirects have led.
    pub url: Url,
    headers: HeaderMap,
    /// The request, as a message shows it.
    asked: String,
    /// The secrets of the request, which a server may quote back.
    secrets: Vec<String>,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The URL that a link in this response leads to.
    pub fn resolve(&self, link: &str) -> Result<Url> {
        self.url.join(link).map_err(not_a_url)
    }

    /// Turns any status but a success into an error.
    pub fn ok(self) -> Result<Self> {
        if (200..300).contains(&self.status) { Ok(self) } else { Err(self.error()) }
    }

    /// Like [`Response::ok`], but `None` for what does not exist.
    pub fn found(self) -> Result<Option<Self>> {
        (self.status != 404).then(|| self.ok()).transpose()
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body).map_err(|_| {
            Error::outside(format!(
                "{} did not answer with the JSON that its API describes",
                self.asked
            ))
            .help("check the URL in release.toml, and any proxy")
        })
    }

    /// The error for this response, which quotes the start of the server's own words.
    pub fn error(&self) -> Error {
        let mut said = String::from_utf8_lossy(&self.body).into_owned();
        for secret in &self.secrets {
            said = said.replace(secret, "(hidden)");
        }
        let said: String =
            said.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(400).collect();
        Error::outside(format!("{} answered {}\n{said}", self.asked, self.status))
    }

    /// The page that a `Link` header calls the next.
    fn next_page(&self) -> Option<Result<Url>> {
        let links = self.headers.get_all("link").iter().filter_map(|value| value.to_str().ok());
        let (link, _) = links
            .flat_map(|value| value.split('<'))
            .filter_map(|link| link.split_once('>'))
            .find(|(_, rest)| rest.replace('"', "").contains("rel=next"))?;
        Some(self.resolve(link))
    }
}

/// Each page of a list. `get` adds its secret, so a link to another host is refused.
pub fn pages(first: &Url, get: impl Fn(Url) -> Result<Option<Response>>) -> Result<Vec<Response>> {
    let mut pages = Vec::new();
    let mut next = Some(first.to_owned());
    while let Some(url) = next {
        if url.origin() != first.origin() || pages.len() == MAX_PAGES {
            return Err(Error::outside(format!(
                "the pages of {} lead to another host, or never end",
                shown(first)
            ))
            .help("check the URL in release.toml, and any proxy"));
        }
        let page = get(url)?;
        next = page.as_ref().and_then(Response::next_page).transpose()?;
        pages.extend(page);
    }
    Ok(pages)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_secret_is_shown() {
        assert_eq!(
            shown(&parse_url("https://me:p@ss@host/a@b?sig=1").unwrap()),
            "https://host/a@b"
        );
    }
}
