//! One repository of a registry, in the terms of the distribution specification.

use std::cell::Cell;
use std::rc::Rc;

use serde_json::Value;
use url::Url;

use super::host::{Access, Host, LoginState, is_denial};
use super::manifest::{self, Manifest};
use crate::support::diagnostic::{Error, Result};
use crate::system::http::{self, Request, Response};

/// A registry answers "not found" for a manifest of a type that was not asked for.
const ANY_MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json, \
    application/vnd.docker.distribution.manifest.v2+json, application/vnd.docker.distribution.manifest.list.v2+json";
const BYTES: &str = "application/octet-stream";

pub struct Repository {
    host: Rc<Host>,
    name: String,
    pull: Access,
    push: Access,
    is_pushing: Cell<bool>,
}

impl Repository {
    pub fn new(host: Rc<Host>, name: String) -> Self {
        let (pull, push) = (Access::to_pull(&name), Access::to_push(&name));
        Self { host, name, pull, push, is_pushing: Cell::new(false) }
    }

    pub fn is_pushing(&self) -> bool {
        self.is_pushing.get()
    }

    fn url(&self, path: &str) -> Url {
        self.host.url(&format!("{}/{path}", self.name))
    }

    fn try_send(&self, request: Request) -> Result<Response> {
        self.host.send(if self.is_pushing() { &self.push } else { &self.pull }, request)
    }

    fn send(&self, request: Request) -> Result<Response> {
        let response = self.try_send(request)?;
        if is_denial(&response) { Err(self.denied(&response)) } else { Ok(response) }
    }

    fn denied(&self, denial: &Response) -> Error {
        let (log_in, name) = (self.host.how_to_log_in(), &self.name);
        let help = match self.is_pushing() {
            true => format!(
                "{log_in}, as someone who may pull and push {name}; if that repository or its project does not exist yet, you may have to create it first"
            ),
            false => format!("{log_in}, as someone who may pull {name}"),
        };
        self.host.denied(denial, &help)
    }

    /// Gives `None` if the registry takes our login and yet shows nothing of this repository. Quay
    /// and Docker Hub answer like that for one that does not exist, as for one that is not ours.
    pub fn tags(&self) -> Result<Option<Vec<String>>> {
        let is_hidden = Cell::new(false);
        let pages = http::pages(&self.url("tags/list"), |url| {
            let is_first = url.query().is_none();
            let page = self.try_send(Request::get(url))?;
            if !is_denial(&page) {
                return page.found();
            } else if !is_denial(&self.try_send(self.manifest_request("latest"))?) {
                let help = format!(
                    "listing the tags of {} is forbidden, and only they tell the last version; give the login that right, which is metadata/read on Azure and ecr:ListImages on AWS",
                    self.name
                );
                return Err(self.host.denied(&page, &help));
            } else if !is_first
                || self.is_pushing()
                || self.host.try_login()? != LoginState::Accepted
            {
                return Err(self.denied(&page));
            }
            is_hidden.set(true);
            Ok(None)
        })?;
        Ok(Some(strings_in(&pages, "tags", |tag| tag)?).filter(|_| !is_hidden.get()))
    }

    fn manifest_request(&self, reference: &str) -> Request<'static> {
        Request::get(self.url(&format!("manifests/{reference}"))).header("accept", ANY_MANIFEST)
    }

    /// The manifest of a tag or a digest.
    pub fn manifest(&self, reference: &str) -> Result<Option<Manifest>> {
        let Some(found) = self.send(self.manifest_request(reference))?.found()? else {
            return Ok(None);
        };
        Ok(Some(Manifest { digest: manifest::digest(&found.body), fields: found.json()? }))
    }

    pub fn blob(&self, digest: &str) -> Result<Vec<u8>> {
        let blob = self.send(Request::get(self.url(&format!("blobs/{digest}"))))?.ok()?.body;
        if manifest::digest(&blob) != digest {
            let message =
                format!("{}/{}@{digest} does not match its digest", self.host.name, self.name);
            return Err(Error::outside(message).help("check the registry's storage"));
        }
        Ok(blob)
    }

    /// The digests of the manifests that have this one as their subject. For a registry that has no
    /// API for them, their authors keep an index under a tag.
    pub fn referrers(&self, digest: &str) -> Result<Vec<String>> {
        // Registries have many ways of saying that they lack this API.
        let mut indexes = http::pages(&self.url(&format!("referrers/{digest}")), |url| {
            Ok(Some(self.try_send(Request::get(url))?).filter(|page| page.status == 200))
        })?;
        indexes.extend(self.send(self.manifest_request(&digest.replace(':', "-")))?.found()?);
        strings_in(&indexes, "manifests", |entry| &entry["digest"])
    }

    /// Asks for the right to push from here on, and proves it by starting an upload: a token
    /// service may grant less than it is asked for without a word.
    pub fn begin_pushing(&self) -> Result<()> {
        self.is_pushing.set(true);
        let upload = self.start_upload()?;
        // Not every registry lets an upload be cancelled, but each forgets one that is left alone.
        let _ = self.try_send(Request::new("DELETE", upload));
        Ok(())
    }

    fn start_upload(&self) -> Result<Url> {
        let started =
            self.send(Request::new("POST", self.url("blobs/uploads/")).body(BYTES, &[]))?;
        match started.status {
            200..300 => self.host.upload_url(&started),
            404 => Err(started.error().help(format!(
                "{} does not create a repository on a push; create {} there first",
                self.host.name, self.name
            ))),
            _ => Err(started
                .error()
                .help("check the registry's `url`, and that it is not read-only")),
        }
    }

    pub fn upload(&self, blob: &[u8]) -> Result<()> {
        let digest = manifest::digest(blob);
        let probe = Request::new("HEAD", self.url(&format!("blobs/{digest}")));
        let mut failures = 0;
        while self.send(probe.clone())?.found()?.is_none() {
            let mut target = self.start_upload()?;
            target.query_pairs_mut().append_pair("digest", &digest);
            // An upload whose request has had to be repeated may be spent, so start another.
            match self.send(Request::new("PUT", target).body(BYTES, blob))?.ok() {
                Err(_) if failures < 2 => failures += 1,
                done => return done.map(drop),
            }
        }
        Ok(())
    }

    pub fn put_manifest(&self, tag: &str, manifest: &[u8]) -> Result<()> {
        let request = Request::new("PUT", self.url(&format!("manifests/{tag}")));
        self.send(request.body(manifest::MEDIA_TYPE, manifest))?.ok().map(drop)
    }
}

/// The string that `pick` finds in each item of a list that runs over several pages.
fn strings_in(pages: &[Response], list: &str, pick: fn(&Value) -> &Value) -> Result<Vec<String>> {
    let mut strings = Vec::new();
    for page in pages {
        let page: Value = page.json()?;
        let items = page[list].as_array().into_iter().flatten();
        strings.extend(items.filter_map(|item| pick(item).as_str()).map(str::to_owned));
    }
    Ok(strings)
}
