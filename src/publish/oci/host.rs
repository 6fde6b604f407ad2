//! A registry's server: sends requests to it, and logs in when it asks for that.

use std::cell::{OnceCell, RefCell};

use url::Url;

use super::challenge::{Answer, Challenge};
use super::login::{self, DOCKER_HUB, Login, Search};
use crate::support::diagnostic::{Error, Result};
use crate::system::helm::Helm;
use crate::system::http::{self, Client, Request, Response};

pub struct Host {
    /// The name has a port if release.toml gives one.
    pub name: String,
    api: Url,
    client: Client,
    helm: Helm,
    search: OnceCell<Search>,
}

/// What a series of requests is for, with the answer to its last challenge. Each purpose needs its
/// own, since a registry may deny a token that is too narrow without saying how to get a better one.
#[derive(Default)]
pub struct Access {
    /// `None` asks for nothing but to be logged in.
    repository: Option<String>,
    is_pushing: bool,
    authorization: RefCell<Option<String>>,
}

impl Access {
    pub fn to_pull(repository: &str) -> Self {
        Self { repository: Some(repository.to_owned()), ..Self::default() }
    }

    pub fn to_push(repository: &str) -> Self {
        Self { is_pushing: true, ..Self::to_pull(repository) }
    }
}

#[derive(PartialEq)]
pub enum LoginState {
    NotAskedFor,
    Missing,
    Accepted,
}

pub fn is_denial(response: &Response) -> bool {
    matches!(response.status, 401 | 403)
}

impl Host {
    pub fn new(name: &str, plain_http: bool, helm: &Helm, announce: fn(&str)) -> Result<Self> {
        let name = if name == "docker.io" { DOCKER_HUB } else { name };
        let scheme = if plain_http { "http" } else { "https" };
        Ok(Self {
            name: name.to_owned(),
            api: http::parse_url(&format!("{scheme}://{name}/v2/"))?,
            client: Client::new(plain_http, announce),
            helm: helm.clone(),
            search: OnceCell::new(),
        })
    }

    /// Refuses a host that gives no answer at all.
    pub fn answering(self) -> Result<Self> {
        self.client.send(&Request::get(self.api.clone())).map(|_| self)
    }

    pub fn is_plain_http(&self) -> bool {
        self.api.scheme() == "http"
    }

    pub fn url(&self, path: &str) -> Url {
        let mut url = self.api.clone();
        url.set_path(&format!("{}{path}", self.api.path()));
        url
    }

    /// Where an upload that has been started goes on.
    pub fn upload_url(&self, started: &Response) -> Result<Url> {
        let location = started.header("location").ok_or_else(|| {
            Error::outside(format!("{} did not say where to upload to", self.name))
                .help("check the registry's `url`, and any proxy")
        })?;
        Ok(with_port_of(&self.api, started.resolve(location)?))
    }

    /// A credential helper may be slow or ask for a touch, so it is run once, and only on demand.
    fn search(&self) -> Result<&Search> {
        if let Some(search) = self.search.get() {
            return Ok(search);
        }
        let search = login::search(&self.name, &self.helm)?;
        Ok(self.search.get_or_init(|| search))
    }

    pub fn login(&self) -> Result<Option<&Login>> {
        Ok(self.search()?.login.as_ref())
    }

    /// A denial is a response too, and may be that of the token service. An upload may go to
    /// another host, which gets no login.
    pub fn send(&self, access: &Access, request: Request) -> Result<Response> {
        if request.url().origin() != self.api.origin() {
            return self.client.send(&request);
        }
        let attempt = || {
            self.client.send(&request.clone().authorization(access.authorization.borrow().clone()))
        };
        let response = attempt()?;
        let is_challenge = response.status == 401 && response.url.origin() == self.api.origin();
        let Some(header) = response.header("www-authenticate").filter(|_| is_challenge) else {
            return Ok(response);
        };
        let challenge = Challenge(header);
        let scopes =
            access.repository.as_ref().map(|name| challenge.scopes(name, access.is_pushing));
        let credential = self.login()?.map(|login| &login.credential);
        match challenge.answer(credential, &scopes.unwrap_or_default(), &self.client)? {
            Answer::Denied(denial) => Ok(*denial),
            Answer::Authorization(None) => Ok(response),
            Answer::Authorization(header) => {
                access.authorization.replace(header);
                attempt()
            }
        }
    }

    /// Tries the stored login as `docker login` does, which changes nothing. Refuses a wrong one.
    pub fn try_login(&self) -> Result<LoginState> {
        let request = Request::get(self.api.clone());
        if self.client.send(&request)?.status != 401 {
            return Ok(LoginState::NotAskedFor);
        } else if self.login()?.is_none() {
            return Ok(LoginState::Missing);
        }
        match self.send(&Access::default(), request)? {
            denial if is_denial(&denial) => Err(self.denied(&denial, &self.how_to_log_in())),
            _ => Ok(LoginState::Accepted),
        }
    }

    pub fn how_to_log_in(&self) -> String {
        format!("log in with `helm registry login {0}` or `docker login {0}`", self.name)
    }

    /// The error for a denial, which says what login was used, or why none was.
    pub fn denied(&self, denial: &Response, help: &str) -> Error {
        let mut error = denial.error().help(help);
        if let Ok(Search { login, complaints }) = self.search() {
            let origin = match login {
                Some(login) => format!("the login is from {}", login.file.display()),
                None => format!("no login for {} was found", self.name),
            };
            let lines = [error.diagnostic.message.trim_end(), &origin];
            let lines: Vec<_> =
                lines.into_iter().chain(complaints.iter().map(String::as_str)).collect();
            error.diagnostic.message = lines.join("\n");
        }
        error
    }
}

/// A registry takes port 443 for granted, and leaves it out. Without TLS that would mean port 80.
fn with_port_of(api: &Url, mut location: Url) -> Url {
    let is_same_host = location.scheme() == api.scheme() && location.host() == api.host();
    if is_same_host && location.port().is_none() && api.port() == Some(443) {
        // Only a URL without a host can refuse a port.
        let _ = location.set_port(api.port());
    }
    location
}

#[cfg(test)]
mod tests {
    use url::Url;

    #[test]
    fn only_a_default_port_may_be_left_out() {
        for (api, location, is_same) in [
            ("https://a:443", "https://a/upload", true),
            ("https://a", "https://a:443/upload", true),
            ("http://a:80", "http://a/upload", true),
            ("http://a:443", "http://a/upload", true),
            ("http://a:443", "http://b/upload", false),
            ("https://a:443", "http://a/upload", false),
            ("https://a:5000", "https://a/upload", false),
        ] {
            let api = Url::parse(api).unwrap();
            let location = super::with_port_of(&api, Url::parse(location).unwrap());
            assert_eq!(location.origin() == api.origin(), is_same, "{api} and {location}");
        }
    }
}
