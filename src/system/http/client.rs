//! Sends requests: with time limits, through the right proxy, and again after a failure that may pass.

use std::sync::Arc;
use std::time::Duration;

use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use super::{Request, Response, proxy, retry, shown};
use crate::support::diagnostic::{Error, Result};
use crate::support::limits;

const CONNECT_LIMIT: Duration = Duration::from_secs(15);
const SILENCE_LIMIT: Duration = Duration::from_secs(60);
const TOTAL_LIMIT: Duration = Duration::from_secs(600);
const REDIRECTS: usize = 8;

pub struct Client {
    agent: Agent,
    allows_plain_http: bool,
    announce: fn(&str),
}

impl Client {
    pub fn new(allows_plain_http: bool, announce: fn(&str)) -> Self {
        #[allow(
            deprecated,
            reason = "the other provider adds minutes of C to every `cargo install`"
        )]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .user_agent(concat!("kustochart/", env!("CARGO_PKG_VERSION")))
            .tls_config(tls.build())
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(CONNECT_LIMIT))
            .timeout_per_read(Some(SILENCE_LIMIT))
            .timeout_per_write(Some(SILENCE_LIMIT))
            .timeout_global(Some(TOTAL_LIMIT));
        Self { agent: config.build().into(), allows_plain_http, announce }
    }

    /// Follows redirects, and tries again after a failure that may pass. Any other status is an answer.
    pub fn send(&self, request: &Request) -> Result<Response> {
        let mut hop = request.clone();
        for _ in 0..REDIRECTS {
            let response = self.send_with_retries(&hop)?;
            let keeps_method = matches!(response.status, 307 | 308)
                || matches!((response.status, hop.method), (301..=303, "GET" | "HEAD"));
            let Some(location) = response.header("location").filter(|_| keeps_method) else {
                return Ok(response);
            };
            hop.url = response.resolve(location)?;
            if hop.url.origin() != request.url.origin() {
                hop.authorization = None;
            }
        }
        Err(Error::outside(format!("{} is redirected without end", request.shown())))
    }

    fn send_with_retries(&self, request: &Request) -> Result<Response> {
        if request.url.scheme() != "https" && !self.allows_plain_http {
            return Err(Error::input(format!("{} is not HTTPS", shown(&request.url)))
                .help("if the network can be trusted, add `plain-http = true` to that destination in release.toml"));
        }
        let mut failures = 0;
        loop {
            failures += 1;
            let (error, wait) = match self.send_once(request) {
                Ok(response) => match retry::wait_after(&response, failures) {
                    Some(wait) => (response.error(), wait),
                    None => return Ok(response),
                },
                Err(cause) => {
                    let error = Error::outside(format!("{} failed: {cause}", request.shown()));
                    match fix(&cause) {
                        Some(help) => return Err(error.help(help)),
                        None => (error, retry::pause(failures)),
                    }
                }
            };
            if wait > retry::LONGEST_WAIT {
                return Err(error.help(format!(
                    "it asks for a wait of {} s; run this again then",
                    wait.as_secs()
                )));
            } else if failures == retry::ATTEMPTS {
                return Err(error.help(format!(
                    "that was attempt {failures}; it is safe to run this again later"
                )));
            }
            let what = error.diagnostic.message.lines().next().unwrap_or_default();
            (self.announce)(&format!("{what}; trying again in {:.1} s", wait.as_secs_f32()));
            std::thread::sleep(wait);
        }
    }

    fn send_once(&self, request: &Request) -> std::result::Result<Response, ureq::Error> {
        let headers = request
            .headers
            .iter()
            .copied()
            .chain(request.authorization.as_deref().map(|value| ("authorization", value)));
        let start = ureq::http::Request::builder().method(request.method).uri(request.url.as_str());
        let head = headers.fold(start, |head, (name, value)| head.header(name, value));
        let (head, mut body) = match request.body {
            Some(body) => self.run(head.body(body)?),
            None => self.run(head.body(())?),
        }?
        .into_parts();
        Ok(Response {
            status: head.status.as_u16(),
            body: body.with_config().limit(limits::CHART.0 as u64).read_to_vec()?,
            url: request.url.clone(),
            headers: head.headers,
            asked: request.shown(),
            secrets: request.secrets(),
        })
    }

    fn run(
        &self,
        request: ureq::http::Request<impl ureq::AsSendBody>,
    ) -> std::result::Result<ureq::http::Response<ureq::Body>, ureq::Error> {
        let proxy = proxy::for_uri(request.uri())?;
        self.agent.run(self.agent.configure_request(request).proxy(proxy).build())
    }
}

/// What to do about a failure that trying again will not fix.
fn fix(cause: &ureq::Error) -> Option<String> {
    use ureq::Error::{BadUri, BodyExceedsLimit, Http, InvalidProxyUrl, Io, Rustls};
    let tls = "trust the server's certificate, in the system or through SSL_CERT_FILE; \
        a server without TLS needs `plain-http = true` in its table of release.toml, \
        which for `--to oci://…` is [publish.oci] with the same `url`";
    Some(match cause {
        Rustls(_) => tls.into(),
        Io(cause) if cause.get_ref().is_some_and(|inner| inner.is::<rustls::Error>()) => tls.into(),
        BodyExceedsLimit(_) => format!("the limit for a download is {}", limits::CHART),
        InvalidProxyUrl => "fix HTTPS_PROXY, HTTP_PROXY or ALL_PROXY".into(),
        BadUri(_) | Http(_) => "check the URL, and that the token is one line of plain text".into(),
        _ => return None,
    })
}
