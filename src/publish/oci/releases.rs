//! The versions of one chart, as the tags of its repository.

use std::cell::RefCell;
use std::collections::HashMap;

use semver::Version;

use super::manifest;
use super::repository::Repository;
use crate::helm::version;
use crate::publish::Package;
use crate::support::diagnostic::{Error, Result};

/// A version that the registry holds.
#[derive(Clone)]
pub struct Release {
    pub tag: String,
    /// The digest of its manifest, which users pin and cosign signs.
    pub digest: String,
    pub archive_digest: String,
}

/// What a tag holds.
enum Tagged {
    Chart(Release),
    Other,
    Nothing,
}

pub struct Releases {
    pub repository: Repository,
    /// `oci://HOST/PATH/CHART`.
    pub location: String,
    /// The tags at the start of this run, or `None` if the registry shows nothing of the repository.
    tags: Option<Vec<String>>,
    /// A tag does not change, and some registries count each look at one as a pull.
    known: RefCell<HashMap<String, Release>>,
}

fn tag_of(version: &Version) -> String {
    version.to_string().replace('+', "_")
}

fn version_of(tag: &str) -> Option<Version> {
    version::parse(&tag.replace('_', "+")).ok()
}

impl Releases {
    pub fn list(repository: Repository, location: String) -> Result<Self> {
        Ok(Self { tags: repository.tags()?, repository, location, known: RefCell::default() })
    }

    /// Whether the repository is taken to be new, only because the registry shows nothing of it.
    pub fn is_presumed_new(&self) -> bool {
        self.tags.is_none() && !self.repository.is_pushing()
    }

    /// `helm push` keeps the `v` of a version in its tag. But such tags may also be the operator's
    /// images, in a repository that they share with its chart.
    pub fn versions(&self) -> Result<Vec<Version>> {
        let tagged = self.tags.iter().flatten().filter_map(|tag| Some((version_of(tag)?, tag)));
        let (mut with_v, plain): (Vec<_>, Vec<_>) =
            tagged.partition(|(_, tag)| tag.starts_with('v'));
        with_v.retain(|(version, _)| plain.iter().all(|(other, _)| other != version));
        with_v.sort();
        let is_chart = |(_, tag): &(Version, &String)| self.chart_at(tag).map(|at| at.is_some());
        // There may be hundreds, so the lowest and the highest speak for all if they agree.
        let lowest = with_v.first().map(is_chart).transpose()?;
        let highest = with_v.last().map(is_chart).transpose()?;
        let verdict_on_all = highest.filter(|_| lowest == highest);
        let mut versions: Vec<Version> = plain.into_iter().map(|(version, _)| version).collect();
        for entry in &with_v {
            if verdict_on_all.map_or_else(|| is_chart(entry), Ok)? {
                versions.push(entry.0.clone());
            }
        }
        Ok(versions)
    }

    fn look_at(&self, tag: &str) -> Result<Tagged> {
        if let Some(release) = self.known.borrow().get(tag) {
            return Ok(Tagged::Chart(release.clone()));
        }
        let Some(manifest) = self.repository.manifest(tag)? else { return Ok(Tagged::Nothing) };
        Ok(match manifest.archive_digest() {
            Some(archive) => Tagged::Chart(self.note(tag, &manifest.digest, archive)),
            None => Tagged::Other,
        })
    }

    fn chart_at(&self, tag: &str) -> Result<Option<Release>> {
        match self.look_at(tag)? {
            Tagged::Chart(release) => Ok(Some(release)),
            Tagged::Other | Tagged::Nothing => Ok(None),
        }
    }

    fn note(&self, tag: &str, digest: &str, archive_digest: &str) -> Release {
        let release = Release {
            tag: tag.into(),
            digest: digest.into(),
            archive_digest: archive_digest.into(),
        };
        self.known.borrow_mut().insert(tag.into(), release.clone());
        release
    }

    pub fn find(&self, version: &Version) -> Result<Option<Release>> {
        if self.is_presumed_new() {
            return Ok(None);
        }
        let (tag, with_v) = (tag_of(version), format!("v{}", tag_of(version)));
        match self.look_at(&tag)? {
            Tagged::Chart(release) => Ok(Some(release)),
            Tagged::Other => {
                Err(Error::input(format!("{}:{tag} is not a Helm chart", self.location))
                    .help("keep charts apart from images: end `url` in /charts"))
            }
            Tagged::Nothing if self.tags.iter().flatten().any(|tag| *tag == with_v) => {
                self.chart_at(&with_v)
            }
            Tagged::Nothing => Ok(None),
        }
    }

    /// Refuses a login that may not push, and a repository that was wrongly taken to be new.
    pub fn begin_pushing(&self) -> Result<()> {
        if self.repository.is_pushing() {
            return Ok(());
        }
        self.repository.begin_pushing()?;
        if self.tags.is_none()
            && self.repository.tags()?.iter().flatten().any(|tag| version_of(tag).is_some())
        {
            let message = format!("{} has versions that it did not show before", self.location);
            return Err(Error::outside(message).help(
                "if another release has just created it, run this again; else let the login pull from it",
            ));
        }
        Ok(())
    }

    /// Gives what the version's tag holds afterwards, which a rival may have put there.
    pub fn push(&self, package: &Package) -> Result<Release> {
        self.begin_pushing()?;
        let (manifest, blobs) = manifest::of(package);
        blobs.iter().try_for_each(|blob| self.repository.upload(blob))?;
        // A registry replaces a tag without a word, so look again at the last moment.
        if let Some(release) = self.find(&package.version)? {
            return Ok(release);
        }
        let tag = tag_of(&package.version);
        self.repository.put_manifest(&tag, manifest.as_bytes())?;
        let digests = [manifest.as_bytes(), &package.archive].map(manifest::digest);
        Ok(self.note(&tag, &digests[0], &digests[1]))
    }
}
