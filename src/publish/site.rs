//! A chart repository as static files: archives beside an index.yaml, in a folder or on a branch.

use std::cell::OnceCell;

use semver::Version;
use url::Url;

use super::{BundleArchive, Destination, Package, front_page, require_same, require_same_bundle};
use crate::helm::index::{self, Index};
use crate::helm::{Address, archive};
use crate::support::diagnostic::{Error, Result};
use crate::support::digest::sha256;
use crate::system::git::Branch;
use crate::system::http::{Client, Request, percent};

/// Files to write, in this order.
pub type Additions = Vec<(String, Vec<u8>)>;

/// Where the files of a site are kept.
pub trait Store {
    const KIND: &'static str;
    const SHOWS_DOCS: bool;

    fn location(&self) -> String;

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>>;

    /// The git branch that holds it, if one does.
    fn branch(&self) -> Option<&Branch> {
        None
    }

    /// Where its host serves it, if that has a usual place.
    fn usual_url(&self) -> Option<String> {
        None
    }

    /// Refuses a path at which [`Store::update`] could put no file.
    fn require_room(&self, path: &str) -> Result<()>;

    /// Writes what `additions` gives. No other release can come between that call and the writing.
    fn update(&self, message: &str, additions: &dyn Fn() -> Result<Additions>) -> Result<()>;
}

pub struct Site<S> {
    store: S,
    /// Where it is served, with a final slash.
    url: Option<String>,
    /// The index of a site without archives points at GitHub.
    holds_archives: bool,
    /// Why its index may not gain an entry, such as that the link would be dead.
    objection_to_entries: Option<Error>,
    client: Client,
    /// The index as it was when the release was planned.
    first_index: OnceCell<Index>,
}

impl<S: Store> Site<S> {
    pub fn new(store: S, url: Option<&str>, holds_archives: bool, client: Client) -> Self {
        let url = url.map(|url| format!("{}/", url.trim_end_matches('/')));
        Self {
            store,
            url,
            holds_archives,
            objection_to_entries: None,
            client,
            first_index: OnceCell::new(),
        }
    }

    pub fn refusing_entries(self, objection: Option<Error>) -> Self {
        Self { objection_to_entries: objection, ..self }
    }

    fn read_index(&self) -> Result<Index> {
        let name = format!("{}/{}", self.store.location(), index::FILE_NAME);
        self.store
            .read(index::FILE_NAME)?
            .map_or(Ok(Index::empty()), |bytes| Index::parse(name, bytes))
    }

    fn first_index(&self) -> Result<&Index> {
        if let Some(index) = self.first_index.get() {
            return Ok(index);
        }
        self.read_index().map(|index| self.first_index.get_or_init(|| index))
    }

    fn archive_url(&self, package: &Package) -> String {
        let by_default =
            || self.url.clone().unwrap_or_default() + &percent::encode(&package.file_name());
        package.hosted_at.clone().filter(|_| !self.holds_archives).unwrap_or_else(by_default)
    }

    /// The index is last, so that it never names what is not there.
    fn additions(&self, index: &Index, package: &Package) -> Result<Additions> {
        let entry = index.entry(&package.name, &package.version);
        if let Some(digest) = entry.and_then(|entry| entry["digest"].as_str()) {
            require_same(self, package, digest)?;
        }
        let mut additions = Additions::new();
        for (path, content) in
            package.in_shared_folder().into_iter().filter(|_| self.holds_archives)
        {
            match self.store.read(&path)? {
                Some(found) if path == package.file_name() => {
                    require_same(self, package, &sha256(&found))?
                }
                Some(found) if path == bundle_path(&package.name, &package.version) => {
                    require_same_bundle(self, package, &sha256(&found))?
                }
                Some(_) if entry.is_none() => self.require_archive_for(&path, package)?,
                Some(_) => {}
                None => additions.push((path, content)),
            }
        }
        if entry.is_some() {
            return Ok(additions);
        }
        if let Some(objection) = &self.objection_to_entries {
            return Err(objection.clone());
        }
        // Asked of this index, since a higher version may have come in since the plan.
        let mut versions = index.versions(&package.name);
        versions.push(package.version.clone());
        versions.sort();
        if S::SHOWS_DOCS && super::last_stable(&versions) == Some(&package.version) {
            additions.extend(
                package
                    .docs
                    .iter()
                    .map(|(name, text)| (format!("charts/{}/{name}", package.name), text.clone())),
            );
        }
        let index = index.with(&package.metadata, &package.sha256, &self.archive_url(package));
        if front_page::has_room(&self.store) {
            let url = self.url.clone().or_else(|| self.store.usual_url());
            additions
                .push((front_page::FILE_NAME.into(), front_page::of(&index, url)?.into_bytes()));
        }
        additions.push((index::FILE_NAME.into(), index.text().into_bytes()));
        Ok(additions)
    }

    /// A signature or a sum whose archive has been deleted would not fit the new archive.
    fn require_archive_for(&self, companion: &str, package: &Package) -> Result<()> {
        // Another release may have written both since we last looked.
        if self.store.read(&package.file_name())?.is_some() {
            return Ok(());
        }
        let (location, archive, folder) = (self.location(), package.file_name(), package.tag());
        Err(Error::input(format!(
            "{location} has {companion}, but no {archive} that it belongs to"
        ))
        .help(format!("put that archive back, or remove {folder}/ and any {archive}.prov there")))
    }

    /// The archive that an entry's link leads to, from the store if it is there.
    fn follow(&self, link: &str) -> Result<Option<Vec<u8>>> {
        let path = percent::decode(
            self.url.as_deref().and_then(|base| link.strip_prefix(base)).unwrap_or(link),
        );
        let is_within =
            path.split(['/', '\\']).all(|part| !["", ".."].contains(&part) && !part.contains(':'));
        if let Some(found) = is_within.then(|| self.store.read(&path)).transpose()?.flatten() {
            return Ok(Some(found));
        }
        let base = self.url.as_deref().and_then(|base| Url::parse(base).ok());
        let Ok(link) = Url::options().base_url(base.as_ref()).parse(link) else { return Ok(None) };
        Ok(self.client.send(&Request::get(link))?.found()?.map(|response| response.body))
    }
}

fn bundle_path(chart: &str, version: &Version) -> String {
    format!("{chart}-{version}/{}", BundleArchive::file_name(chart, version))
}

impl<S: Store> Destination for Site<S> {
    fn kind(&self) -> &'static str {
        S::KIND
    }

    fn location(&self) -> String {
        self.store.location()
    }

    fn address(&self, _: &str, _: &Version) -> Option<Address> {
        self.store.usual_url().map(Address::Repository)
    }

    fn versions(&self, chart: &str) -> Result<Vec<Version>> {
        Ok(self.first_index()?.versions(chart))
    }

    fn archive(&self, chart: &str, version: &Version) -> Result<Option<Vec<u8>>> {
        // A release that was cut off has left its archive without an entry.
        let mut found = self.store.read(&archive::file_name(chart, version))?;
        let Some(entry) = self.first_index()?.entry(chart, version) else { return Ok(found) };
        for link in entry["urls"].items() {
            if found.is_none() {
                found = self.follow(link.text())?;
            }
        }
        match (found, entry["digest"].as_str()) {
            (Some(found), Some(digest)) if digest.trim_start_matches("sha256:") != sha256(&found) => {
                Err(Error::outside(format!("the archive of {chart} {version} does not have the digest that the index of {} gives", self.location()))
                    .help("one of the two was changed after the release; restore it"))
            }
            (found, _) => Ok(found),
        }
    }

    fn bundle(&self, chart: &str, version: &Version) -> Result<Option<Vec<u8>>> {
        self.store.read(&bundle_path(chart, version))
    }

    fn lacks(&self, package: &Package) -> Result<Vec<String>> {
        let additions = self.additions(self.first_index()?, package)?;
        additions
            .into_iter()
            .map(|(path, _)| self.store.require_room(&path).map(|()| path))
            .collect()
    }

    fn branch(&self) -> Option<&Branch> {
        self.store.branch()
    }

    fn publish(&self, package: &mut Package) -> Result<Option<String>> {
        let message = format!("Publish {} {}", package.name, package.version);
        self.store.update(&message, &|| self.additions(&self.read_index()?, package))?;
        Ok(Some(self.archive_url(package)).filter(|link| Url::parse(link).is_ok()))
    }
}
