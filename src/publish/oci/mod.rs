//! `[publish.oci]`: any registry of the OCI distribution specification.

mod login;
mod manifest;

use std::cell::RefCell;

use semver::Version;
use serde_json::Value;
use url::Url;

use super::{Destination, Package, require_same};
use crate::config::publish;
use crate::support::diagnostic::{Error, Result};
use crate::system::helm::Helm;
use crate::system::http::{self, Client, Request, Response};

const DOCKER_HUB: &str = "registry-1.docker.io";

pub struct Registry {
    /// The registry's URL as release.toml spells it, without a final slash.
    location: String,
    host: String,
    /// The path of `location`, below which the charts' repositories are.
    folder: String,
    api: Url,
    client: Client,
    helm: Helm,
    /// The answer to the last challenge.
    authorization: RefCell<Option<String>>,
}

impl Registry {
    pub fn open(settings: &publish::Oci, helm: &Helm, announce: fn(&str)) -> Result<Self> {
        let location = settings.url.trim_end_matches('/');
        let address = location.trim_start_matches("oci://");
        let (host, folder) = address.split_once('/').unwrap_or((address, ""));
        let host = if host == "docker.io" { DOCKER_HUB } else { host };
        let scheme = if settings.plain_http { "http" } else { "https" };
        Ok(Self {
            location: location.to_owned(),
            folder: folder.to_owned(),
            api: http::parse_url(&format!("{scheme}://{host}/v2/"))?,
            host: host.to_owned(),
            client: Client::new(settings.plain_http, announce),
            helm: helm.clone(),
            authorization: RefCell::default(),
        })
    }

    fn repository(&self, chart: &str) -> String {
        format!("{}/{chart}", self.folder).trim_start_matches('/').to_owned()
    }

    fn url(&self, chart: &str, path: &str) -> Url {
        let mut url = self.api.clone();
        url.set_path(&format!("{}{}/{path}", self.api.path(), self.repository(chart)));
        url
    }

    /// Logs in when the registry asks for it. An upload may go to another host, which gets no login.
    fn send(&self, chart: &str, request: Request) -> Result<Response> {
        if request.url().origin() != self.api.origin() {
            return self.client.send(&request);
        }
        let attempt = || {
            self.client.send(&request.clone().authorization(self.authorization.borrow().clone()))
        };
        let mut response = attempt()?;
        let is_challenge = response.status == 401 && response.url.origin() == self.api.origin();
        if let Some(challenge) = response.header("www-authenticate").filter(|_| is_challenge) {
            let stored = login::stored(&self.host, &self.helm)?;
            self.authorization.replace(login::answer(
                challenge,
                stored.as_ref(),
                &self.repository(chart),
                &self.client,
            )?);
            response = attempt()?;
        }
        match response.status {
            401 | 403 => Err(response.error().help(format!("log in with `helm registry login {0}` or `docker login {0}`, as someone who may push there", self.host))),
            _ => Ok(response),
        }
    }

    fn manifest_url(&self, chart: &str, version: &Version) -> Url {
        self.url(chart, &format!("manifests/{}", version.to_string().replace('+', "_")))
    }

    /// The digest of the archive that a version's tag holds.
    fn tagged(&self, chart: &str, version: &Version) -> Result<Option<String>> {
        // A registry answers "not found" for an image of a type that was not asked for.
        const ANY_MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json, \
            application/vnd.docker.distribution.manifest.v2+json, application/vnd.docker.distribution.manifest.list.v2+json";
        let request =
            Request::get(self.manifest_url(chart, version)).header("accept", ANY_MANIFEST);
        let Some(response) = self.send(chart, request)?.found()? else { return Ok(None) };
        let digest = manifest::archive_digest(&response.json()?).map(str::to_owned);
        digest.map(Some).ok_or_else(|| {
            Error::input(format!("{}/{chart}:{version} is not a Helm chart", self.location))
                .help("keep charts apart from images: end `url` in /charts")
        })
    }

    fn upload(&self, chart: &str, blob: &[u8]) -> Result<()> {
        let digest = manifest::digest(blob);
        let mut failures = 0;
        while self
            .send(chart, Request::new("HEAD", self.url(chart, &format!("blobs/{digest}"))))?
            .found()?
            .is_none()
        {
            let start = Request::new("POST", self.url(chart, "blobs/uploads/"))
                .body("application/octet-stream", &[]);
            let started = self.send(chart, start)?.ok()?;
            let mut target = started.resolve(started.header("location").unwrap_or_default())?;
            target.query_pairs_mut().append_pair("digest", &digest);
            // An upload whose request has had to be repeated may be spent, so start another.
            match self
                .send(chart, Request::new("PUT", target).body("application/octet-stream", blob))?
                .ok()
            {
                Err(_) if failures < 2 => failures += 1,
                done => return done.map(drop),
            }
        }
        Ok(())
    }
}

impl Destination for Registry {
    fn kind(&self) -> &'static str {
        "oci"
    }

    fn location(&self) -> String {
        self.location.clone()
    }

    fn versions(&self, chart: &str) -> Result<Vec<Version>> {
        if chart.contains(char::is_uppercase) {
            return Err(Error::input(format!("a registry cannot hold a chart named `{chart}`"))
                .help("write its name in lower case"));
        }
        let mut versions = Vec::new();
        for page in http::pages(&self.url(chart, "tags/list"), |url| {
            self.send(chart, Request::get(url))?.found()
        })? {
            let listed: Value = page.json()?;
            let tags = listed["tags"].as_array().into_iter().flatten().filter_map(Value::as_str);
            versions.extend(tags.filter_map(|tag| Version::parse(&tag.replace('_', "+")).ok()));
        }
        Ok(versions)
    }

    fn archive(&self, chart: &str, version: &Version) -> Result<Option<Vec<u8>>> {
        let Some(digest) = self.tagged(chart, version)? else { return Ok(None) };
        let blob =
            self.send(chart, Request::get(self.url(chart, &format!("blobs/{digest}"))))?.ok()?.body;
        if manifest::digest(&blob) != digest {
            return Err(Error::outside(format!(
                "{}/{chart}:{version} does not match its digest",
                self.location
            ))
            .help("check the registry's storage"));
        }
        Ok(Some(blob))
    }

    /// A tag is never pushed again, not even to add a signature: users pin the manifest's digest.
    fn lacks(&self, package: &Package) -> Result<Vec<String>> {
        match self.tagged(&package.name, &package.version)? {
            Some(digest) => require_same(self, package, &digest).map(|()| Vec::new()),
            None => Ok(vec![format!("{}:{}", package.name, package.version)]),
        }
    }

    fn publish(&self, package: &mut Package) -> Result<Option<String>> {
        let (manifest, blobs) = manifest::of(package);
        if !self.lacks(package)?.is_empty() {
            blobs.iter().try_for_each(|blob| self.upload(&package.name, blob))?;
        }
        // A registry replaces a tag without a word, so look again at the last moment.
        if !self.lacks(package)?.is_empty() {
            let request = Request::new("PUT", self.manifest_url(&package.name, &package.version));
            self.send(&package.name, request.body(manifest::MEDIA_TYPE, manifest.as_bytes()))?
                .ok()?;
        }
        Ok(Some(format!("{}/{}:{}", self.location, package.name, package.version)))
    }
}
