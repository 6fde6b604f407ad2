//! `[publish.oci]`: any registry of the OCI distribution specification.
//!
//! Each module builds on the one before: `host` logs in, `repository` speaks the specification, and
//! `releases` reads its tags as the versions of a chart. `bundle_image` does that for an OLM bundle.

mod bundle_image;
mod challenge;
mod connection;
mod cosign;
mod host;
mod image_check;
mod login;
mod manifest;
mod releases;
mod repository;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use semver::Version;

use self::connection::Connection;
use self::host::Host;
use self::releases::Releases;
use super::{Destination, Package, require_same};
use crate::config::{Project, publish};
use crate::support::diagnostic::{Error, Result};
use crate::system::helm::Helm;

pub use bundle_image::BundleImages;
pub use image_check::ImageCheck;

pub struct Registry {
    /// The registry's URL as release.toml spells it, without a final slash.
    location: String,
    /// The path of `location`, below which the charts' repositories are.
    folder: String,
    connection: Connection,
    charts: RefCell<HashMap<String, Rc<Releases>>>,
}

impl Registry {
    pub fn open(
        settings: &publish::Oci,
        project: &Project,
        helm: &Helm,
        announce: fn(&str),
    ) -> Result<Self> {
        let location = settings.url.trim_end_matches('/');
        let address = location.trim_start_matches("oci://");
        let (host, folder) = address.split_once('/').unwrap_or((address, ""));
        let host = Host::new(host, settings.plain_http, helm, announce)?;
        Ok(Self {
            location: location.to_owned(),
            folder: folder.to_owned(),
            connection: Connection::new(host, settings.cosign.as_deref(), &project.root, announce),
            charts: RefCell::default(),
        })
    }

    fn releases(&self, chart: &str) -> Result<Rc<Releases>> {
        if let Some(releases) = self.charts.borrow().get(chart) {
            return Ok(Rc::clone(releases));
        } else if chart.contains(char::is_uppercase) {
            return Err(Error::input(format!("a registry cannot hold a chart named `{chart}`"))
                .help("write its name in lower case"));
        }
        let name = format!("{}/{chart}", self.folder);
        let repository = self.connection.repository(name.trim_start_matches('/'));
        let releases = Rc::new(Releases::list(repository, format!("{}/{chart}", self.location))?);
        if releases.is_presumed_new() {
            (self.connection.announce)(&format!(
                "{} does not exist, or this login may not read it; taking it to be new",
                releases.location
            ));
        }
        self.charts.borrow_mut().insert(chart.to_owned(), Rc::clone(&releases));
        Ok(releases)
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
        self.releases(chart)?.versions()
    }

    fn archive(&self, chart: &str, version: &Version) -> Result<Option<Vec<u8>>> {
        let releases = self.releases(chart)?;
        releases
            .find(version)?
            .map(|release| releases.repository.blob(&release.archive_digest))
            .transpose()
    }

    /// A tag is never pushed again, not even to add a provenance file: users pin the manifest's digest.
    fn lacks(&self, package: &Package) -> Result<Vec<String>> {
        let name = format!("{}:{}", package.name, package.version);
        let releases = self.releases(&package.name)?;
        self.connection.lacks(&releases.repository, name, self.digest(package)?.as_deref())
    }

    fn require_ready(&self, _: &[&Package]) -> Result<()> {
        self.connection.require_ready()
    }

    fn require_write_access(&self, package: &Package) -> Result<()> {
        self.releases(&package.name)?.begin_pushing()
    }

    fn publish(&self, package: &mut Package) -> Result<Option<String>> {
        let releases = self.releases(&package.name)?;
        let release = match releases.find(&package.version)? {
            Some(release) => release,
            None => releases.push(package)?,
        };
        require_same(self, package, &release.archive_digest)?;
        self.connection.sign(&releases.repository, &releases.location, &release.digest)?;
        Ok(Some(format!("{}:{}", releases.location, release.tag.replace('_', "+"))))
    }

    /// Refuses a version that is here with other bytes.
    fn digest(&self, package: &Package) -> Result<Option<String>> {
        let Some(release) = self.releases(&package.name)?.find(&package.version)? else {
            return Ok(None);
        };
        require_same(self, package, &release.archive_digest)?;
        Ok(Some(release.digest))
    }
}
