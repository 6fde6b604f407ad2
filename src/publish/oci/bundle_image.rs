//! An OLM bundle as an image without a base. Its one layer is the bundle's archive, so no Docker is needed.

use std::cell::OnceCell;
use std::io::Read;

use semver::Version;
use serde_json::{Map, json};

use super::connection::Connection;
use super::host::Host;
use super::manifest::{self, Manifest};
use super::repository::Repository;
use crate::config::{Project, publish};
use crate::publish::BundleArchive;
use crate::support::diagnostic::{Error, Failure, Result};
use crate::support::limits;
use crate::system::helm::Helm;

const CONFIG: &str = "application/vnd.oci.image.config.v1+json";
const LAYER: &str = "application/vnd.oci.image.layer.v1.tar+gzip";

pub struct BundleImages {
    /// `HOST/PATH`.
    pub location: String,
    connection: Connection,
    repository: Repository,
    /// Whether the registry shows nothing of the repository, as some do for one that does not exist.
    is_hidden: OnceCell<bool>,
}

/// operator-sdk's Makefile tags bundles like this.
fn tag_of(version: &Version) -> String {
    format!("v{version}")
}

impl BundleImages {
    pub fn open(
        settings: &publish::Bundle,
        project: &Project,
        helm: &Helm,
        announce: fn(&str),
    ) -> Result<Self> {
        let (host, name) = settings.image.split_once('/').unwrap_or_default();
        let host = Host::new(host, settings.plain_http, helm, announce)?;
        let connection = Connection::new(host, settings.cosign.as_deref(), &project.root, announce);
        Ok(Self {
            location: settings.image.clone(),
            repository: connection.repository(name),
            is_hidden: OnceCell::new(),
            connection,
        })
    }

    /// `HOST/PATH:TAG`.
    pub fn reference(&self, version: &Version) -> String {
        format!("{}:{}", self.location, tag_of(version))
    }

    fn find(&self, version: &Version) -> Result<Option<Manifest>> {
        if self.is_hidden.get().is_none() {
            let _ = self.is_hidden.set(self.repository.tags()?.is_none());
        }
        match self.is_hidden.get() == Some(&true) && !self.repository.is_pushing() {
            true => Ok(None),
            false => self.repository.manifest(&tag_of(version)),
        }
    }

    fn refusal(&self, version: &Version) -> Error {
        let message = format!(
            "{} holds another image, and a published version never changes",
            self.reference(version)
        );
        Error::new(Failure::CheckSaidNo, message)
            .help("step the version; if that is the operator's own image, give the bundle a repository of its own")
    }

    /// The archive that a version's image is made of. One that Docker has built has none.
    pub fn archive(&self, version: &Version) -> Result<Option<Vec<u8>>> {
        let found = self.find(version)?;
        found.as_ref().and_then(only_layer).map(|layer| self.repository.blob(layer)).transpose()
    }

    /// The digest of the bundle's image, if it is there. Refuses a tag that holds anything else.
    pub fn published(&self, bundle: &BundleArchive) -> Result<Option<String>> {
        let version = &bundle.content.version;
        match self.find(version)? {
            Some(found) if only_layer(&found) != Some(&manifest::digest(&bundle.bytes)) => {
                Err(self.refusal(version))
            }
            found => Ok(found.map(|manifest| manifest.digest)),
        }
    }

    /// The digest that the image has, or will have.
    pub fn digest(&self, bundle: &BundleArchive) -> Result<String> {
        let planned =
            || image_of(bundle).map(|(manifest, _)| manifest::digest(manifest.as_bytes()));
        self.published(bundle)?.map_or_else(planned, Ok)
    }

    pub fn lacks(&self, bundle: &BundleArchive) -> Result<Vec<String>> {
        let name = self.reference(&bundle.content.version);
        self.connection.lacks(&self.repository, name, self.published(bundle)?.as_deref())
    }

    pub fn require_ready(&self) -> Result<()> {
        self.connection.require_ready()
    }

    pub fn require_write_access(&self, bundle: &BundleArchive) -> Result<()> {
        if self.lacks(bundle)?.is_empty() {
            return Ok(());
        }
        self.repository.begin_pushing()?;
        // A repository that was hidden may show the version now.
        self.published(bundle).map(drop)
    }

    /// Gives the image's digest.
    pub fn publish(&self, bundle: &BundleArchive) -> Result<String> {
        if self.published(bundle)?.is_none() {
            let (manifest, config) = image_of(bundle)?;
            [&bundle.bytes, &config].iter().try_for_each(|blob| self.repository.upload(blob))?;
            // A registry replaces a tag without a word, so look again at the last moment.
            if self.published(bundle)?.is_none() {
                self.repository
                    .put_manifest(&tag_of(&bundle.content.version), manifest.as_bytes())?;
            }
        }
        let digest = self.digest(bundle)?;
        self.connection.sign(&self.repository, &self.location, &digest)?;
        Ok(digest)
    }
}

fn only_layer(manifest: &Manifest) -> Option<&str> {
    match &manifest.fields["layers"].as_array()?[..] {
        [only] if only["mediaType"] == LAYER => only["digest"].as_str(),
        _ => None,
    }
}

/// The manifest and the config. They have no time in them, so that a repeated push is the same.
fn image_of(bundle: &BundleArchive) -> Result<(String, Vec<u8>)> {
    let mut tar = Vec::new();
    let mut unzipped =
        flate2::read::MultiGzDecoder::new(&bundle.bytes[..]).take(limits::CHART.0 as u64);
    unzipped
        .read_to_end(&mut tar)
        .map_err(|cause| Error::unreadable(bundle.file_name.as_ref(), &cause))?;
    let labels: Map<_, _> =
        bundle.content.labels.iter().map(|(key, value)| (key.clone(), json!(value))).collect();
    // Nothing in it runs, but a config has to name a platform.
    let config = json!({
        "architecture": "amd64",
        "os": "linux",
        "config": {"Labels": labels},
        "rootfs": {"type": "layers", "diff_ids": [manifest::digest(&tar)]},
    });
    let config = config.to_string().into_bytes();
    let manifest = json!({
        "schemaVersion": 2,
        "mediaType": manifest::MEDIA_TYPE,
        "config": manifest::descriptor(CONFIG, &config),
        "layers": [manifest::descriptor(LAYER, &bundle.bytes)],
    });
    Ok((manifest.to_string(), config))
}
