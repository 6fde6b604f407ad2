//! Reads and writes the objects of a throw-away API server.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use ureq::tls::{PemItem, RootCerts, TlsConfig};

use super::http::percent;
use super::interrupt;
use crate::kube::Object;
use crate::support::diagnostic::{Error, Result};
use crate::support::limits;

pub struct Api {
    agent: ureq::Agent,
    url: String,
    token: String,
    /// The resource of each kind by its API version, and whether it is namespaced.
    kinds: RefCell<HashMap<(String, String), (String, bool)>>,
}

/// What a write has stored, or why the server has refused it.
pub type Written = std::result::Result<Value, String>;

impl Api {
    /// There is none until the server has written its certificate.
    pub fn new(url: &str, certificate: &Path, token: &str) -> Option<Self> {
        let pem = std::fs::read(certificate).ok()?;
        let roots = ureq::tls::parse_pem(&pem).flatten();
        let roots =
            roots.filter_map(
                |item| if let PemItem::Certificate(root) = item { Some(root) } else { None },
            );
        #[allow(deprecated, reason = "as for the other client")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::from(roots))
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .proxy(None)
            .http_status_as_error(false);
        let agent =
            config.max_redirects(0).timeout_global(Some(Duration::from_secs(90))).build().into();
        Some(Self { agent, url: url.into(), token: token.into(), kinds: RefCell::default() })
    }

    fn send(
        &self,
        method: &str,
        path: &str,
        media_type: &str,
        body: String,
    ) -> Result<(u16, Value)> {
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .header("authorization", format!("Bearer {}", self.token))
            .header("content-type", format!("application/{media_type}"));
        let exchange = || {
            let mut response = self.agent.run(request.body(body)?)?;
            let body =
                response.body_mut().with_config().limit(limits::CHART.0 as u64).read_to_vec()?;
            Ok((response.status().as_u16(), serde_json::from_slice(&body).unwrap_or_default()))
        };
        exchange().map_err(|cause: ureq::Error| {
            interrupt::halt_if_signalled();
            Error::outside(format!("the API server has not answered {method} {path}: {cause}"))
        })
    }

    pub fn get(&self, path: &str) -> Result<Option<Value>> {
        match self.send("GET", path, "json", String::new())? {
            (200, found) => Ok(Some(found)),
            (404, _) => Ok(None),
            (status, answer) => Err(Error::outside(format!(
                "GET {path} has failed with {status}: {}",
                answer["message"]
            ))),
        }
    }

    fn write(&self, method: &str, path: &str, media_type: &str, body: &Value) -> Result<Written> {
        let (status, answer) = self.send(method, path, media_type, body.to_string())?;
        Ok(if status < 300 {
            Ok(answer)
        } else {
            Err(answer["message"].as_str().unwrap_or("it is refused").into())
        })
    }

    pub fn create(&self, collection: &str, object: &Value) -> Result<Written> {
        self.write("POST", collection, "json", object)
    }

    pub fn patch(&self, path: &str, patch: &Value) -> Result<Written> {
        self.write("PATCH", &format!("{path}?fieldManager=rehearsal"), "merge-patch+json", patch)
    }

    /// Applies on the server, which refuses a field that it does not know.
    pub fn apply(&self, path: &str, object: &Value, is_dry_run: bool) -> Result<Written> {
        let query = if is_dry_run { "&force=true&dryRun=All" } else { "" };
        self.write(
            "PATCH",
            &format!("{path}?fieldManager=rehearsal{query}"),
            "apply-patch+yaml",
            object,
        )
    }

    /// Where an object is, unless the server lacks its kind. One without a namespace is in `home`.
    pub fn path_of(&self, object: &Object, home: &str) -> Result<Option<String>> {
        let (version, id) = (object.root["apiVersion"].text(), &object.id);
        let segments = version.split('/').map(percent::encode).collect::<Vec<_>>().join("/");
        let start = format!("/{}/{segments}", if id.group.is_empty() { "api" } else { "apis" });
        let (mut kinds, key) = (self.kinds.borrow_mut(), (version.to_owned(), id.kind.clone()));
        if !kinds.contains_key(&key) {
            let listed = self.get(&start)?.unwrap_or_default();
            for resource in listed["resources"].as_array().into_iter().flatten() {
                if let (Some(kind), Some(name)) =
                    (resource["kind"].as_str(), resource["name"].as_str())
                    && !name.contains('/')
                {
                    kinds.insert(
                        (version.into(), kind.into()),
                        (name.into(), resource["namespaced"] == true),
                    );
                }
            }
        }
        Ok(kinds.get(&key).map(|(resource, is_namespaced)| {
            let namespace = percent::encode(id.namespace.as_deref().unwrap_or(home));
            let scope =
                if *is_namespaced { format!("/namespaces/{namespace}") } else { String::new() };
            format!("{start}{scope}/{resource}/{}", percent::encode(&id.name))
        }))
    }
}
