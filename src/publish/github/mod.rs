//! `[publish.github]`: a release `NAME-VERSION` with its assets.
//!
//! A release is a draft until it has all its assets, so nobody sees half of one, and a repository
//! with immutable releases works.

mod address;
mod api;
mod catalog;
mod readiness;

use semver::Version;
use serde_json::json;
use url::Url;

use self::api::{About, Api, Asset, Release, Target};
use self::catalog::Catalog;
use super::{BundleArchive, Destination, Package, require_same, require_same_bundle};
use crate::config::{Project, publish};
use crate::helm::Address;
use crate::support::diagnostic::{Error, Result};
use crate::support::digest::sha256;
use crate::system::environment;
use crate::system::git::Repository;
use crate::system::http::percent;
use crate::system::http::{self, Client, retry};

pub use address::web_url;

pub struct Github {
    api: Api,
    repository: String,
    /// Where its pages are, with a final slash.
    web: Option<Url>,
    /// What to tag; `None` for the head of the default branch.
    commit: Option<String>,
    marks_latest: bool,
    about: About,
    /// The repository's releases as they were when the release was planned.
    catalog: Catalog,
    is_enterprise: bool,
    announce: fn(&str),
}

impl Github {
    pub fn open(settings: &publish::Github, project: &Project, announce: fn(&str)) -> Result<Self> {
        let remote = super::remote(project, None).ok();
        let repository = address::repository(settings, remote.as_ref())?;
        // A repository that only collects charts does not have the project's commits.
        let is_foreign = settings.repository.is_some()
            && remote
                .as_ref()
                .and_then(|remote| remote.host_and_path())
                .is_some_and(|(_, path)| !path.eq_ignore_ascii_case(&repository));
        let api = Api {
            client: Client::new(settings.plain_http, announce),
            base: http::parse_url(&format!(
                "{}/repos/{repository}",
                address::api_url(Some(settings))
            ))?,
            token: environment::token(),
        };
        Ok(Self {
            commit: Repository::around(&project.root).commit("HEAD").ok().filter(|_| !is_foreign),
            marks_latest: settings.latest.unwrap_or(true),
            about: api.about()?,
            catalog: Catalog(api.releases()?),
            is_enterprise: address::is_enterprise(settings),
            web: address::web_url(Some(settings)),
            repository,
            api,
            announce,
        })
    }

    /// The refusal for an index that would link to assets behind a login, which Helm cannot pass.
    ///
    /// The archives do not go onto the branch unasked, since even the site of a private repository
    /// may be public.
    pub fn objection_to_links(&self) -> Result<Option<Error>> {
        let is_closed = self.about.private || (self.is_enterprise && self.api.needs_a_login()?);
        Ok(is_closed.then(|| {
            Error::input(format!(
                "{} needs a login, so Helm cannot download the release assets that the index would link to",
                self.repository
            ))
            .help("in release.toml, keep [publish.github] and set `archives = true` under [publish.pages], which gives the charts to all who can read that branch or its site; or use [publish.oci] in place of the pages")
        }))
    }

    fn sha256_of(&self, asset: &Asset) -> Result<String> {
        match &asset.digest {
            Some(digest) => Ok(digest.trim_start_matches("sha256:").to_owned()),
            None => Ok(sha256(&self.api.download(asset)?)),
        }
    }

    /// The digest of the OLM bundle that a release has for a package.
    fn bundle_digest(&self, release: &Release, package: &Package) -> Result<Option<String>> {
        let asset =
            package.bundle.as_ref().and_then(|bundle| release.whole_asset(&bundle.file_name));
        asset.map(|asset| self.sha256_of(asset)).transpose()
    }

    /// The assets that a release is to get.
    fn missing(
        &self,
        release: Option<&Release>,
        package: &Package,
    ) -> Result<Vec<(String, Vec<u8>)>> {
        let mut assets = package.assets();
        let Some(release) = release else { return Ok(assets) };
        if let Some(archive) = catalog::archive(release, &package.name, &package.version) {
            require_same(self, package, &self.sha256_of(archive)?)?;
            if let Some(found) = self.bundle_digest(release, package)? {
                require_same_bundle(self, package, &found)?;
            }
            // A release under another tag may be that of the program or of several charts, so it
            // gets only what is named after the archive.
            let is_own = release.tag_name == package.tag() && archive.name == package.file_name();
            assets.retain(|(name, _)| {
                !release.immutable && (is_own || name.starts_with(&archive.name))
            });
        }
        assets.retain(|(name, _)| release.whole_asset(name).is_none());
        Ok(assets)
    }

    /// The release that is to hold a package: the published one, or else the oldest draft that fits.
    ///
    /// A draft with other content is never changed, since another run may be about to publish it.
    /// GitHub lets only one of the two have the tag.
    fn release_for(&self, catalog: &Catalog, package: &Package) -> Result<Option<Release>> {
        if let Some(home) = catalog.home(&self.api, &package.name, &package.version)? {
            return Ok(Some(home));
        }
        for draft in catalog.drafts(&package.tag()) {
            let fits = match catalog::archive(draft, &package.name, &package.version) {
                Some(archive) => {
                    let digest = package.bundle.as_ref().map(|bundle| sha256(&bundle.bytes));
                    self.sha256_of(archive)? == package.sha256
                        && self
                            .bundle_digest(draft, package)?
                            .is_none_or(|found| Some(found) == digest)
                }
                // The archive is uploaded first, so any companion is that of another archive.
                None => package.assets().iter().all(|(name, _)| draft.whole_asset(name).is_none()),
            };
            if fits {
                return Ok(Some(draft.clone()));
            }
        }
        Ok(None)
    }

    /// Where the tag exists, GitHub makes no use of the commit, but may still refuse it for its workflows.
    fn commit_to_tag(&self, tag: &str) -> Result<Option<&str>> {
        match self.commit.as_deref() {
            Some(commit) if !self.api.has_tag(tag)? => Ok(Some(commit)),
            _ => Ok(None),
        }
    }

    fn target(&self, tag: &str) -> Result<Target<'_>> {
        let by_default = Target::DefaultBranch(&self.about.default_branch);
        Ok(self.commit_to_tag(tag)?.map_or(by_default, Target::Commit))
    }

    /// GitHub takes any number of drafts for one tag, so a repeated request or a second run makes
    /// twins. All agree on the same one, and remove the others.
    fn claim_release(&self, package: &Package) -> Result<Release> {
        let tag = package.tag();
        let created = match self.release_for(&self.catalog, package)? {
            Some(published) if !published.draft => return self.api.release(published.id),
            Some(_) => None,
            None => {
                let fields = json!({
                    "name": tag,
                    "body": package.notes,
                    "draft": true,
                    "prerelease": !package.version.pre.is_empty(),
                });
                Some(self.api.save(None, &tag, self.target(&tag)?, fields)?)
            }
        };
        // The list may lag behind.
        let catalog = Catalog(self.api.releases()?.into_iter().chain(created).collect());
        let chosen = self.release_for(&catalog, package)?.ok_or_else(|| {
            Error::outside(format!(
                "the draft of the release {tag} has gone, or another run has taken it"
            ))
            .help("run this again")
        })?;
        for other in catalog.drafts(&tag).into_iter().filter(|other| other.id != chosen.id) {
            if other.assets.is_empty() && other.body.as_ref() == Some(&package.notes) {
                self.api.delete(other)?;
            } else {
                (self.announce)(&format!(
                    "{} has another draft of {tag}, which is left for you to delete",
                    self.repository
                ));
            }
        }
        Ok(chosen)
    }

    fn upload_assets(&self, mut release: Release, package: &Package) -> Result<Release> {
        let mut refusal = None;
        for round in 0..retry::ATTEMPTS {
            let missing = self.missing(Some(&release), package)?;
            if missing.is_empty() {
                return Ok(release);
            } else if round > 0 {
                std::thread::sleep(retry::pause(round));
            }
            for (name, content) in missing {
                refusal = self.api.upload(&release, &name, &content)?;
                // Another archive may have taken the name, and then ours must not get companions.
                if refusal.is_some() {
                    break;
                }
            }
            release = self.api.release(release.id)?;
        }
        let error = refusal.unwrap_or_else(|| {
            Error::outside(format!("the release {} does not keep its assets", package.tag()))
        });
        Err(error.help("look at the release on GitHub; if it is immutable, step the version"))
    }
}

impl Destination for Github {
    fn kind(&self) -> &'static str {
        "github"
    }

    fn location(&self) -> String {
        self.repository.clone()
    }

    fn address(&self, chart: &str, version: &Version) -> Option<Address> {
        let tag = percent::encode(&format!("{chart}-{version}"));
        Some(Address::Folder(format!(
            "{}{}/releases/download/{tag}",
            self.web.as_ref()?,
            self.repository
        )))
    }

    fn versions(&self, chart: &str) -> Result<Vec<Version>> {
        Ok(self.catalog.versions(chart))
    }

    fn archive(&self, chart: &str, version: &Version) -> Result<Option<Vec<u8>>> {
        let home = self.catalog.home(&self.api, chart, version)?;
        let archive = home.as_ref().and_then(|home| catalog::archive(home, chart, version));
        archive.map(|asset| self.api.download(asset)).transpose()
    }

    fn bundle(&self, chart: &str, version: &Version) -> Result<Option<Vec<u8>>> {
        let home = self.catalog.home(&self.api, chart, version)?;
        let name = BundleArchive::file_name(chart, version);
        let asset = home.as_ref().and_then(|home| home.whole_asset(&name));
        asset.map(|asset| self.api.download(asset)).transpose()
    }

    fn lacks(&self, package: &Package) -> Result<Vec<String>> {
        let release = self.release_for(&self.catalog, package)?;
        let mut names: Vec<_> =
            self.missing(release.as_ref(), package)?.into_iter().map(|(name, _)| name).collect();
        if release.is_none_or(|release| release.draft) {
            names.push(format!("the release {}", package.tag()));
        }
        Ok(names)
    }

    fn require_ready(&self, packages: &[&Package]) -> Result<()> {
        self.require_open_for_releases()?;
        packages.iter().try_for_each(|package| self.require_place_for(package))
    }

    fn publish(&self, package: &mut Package) -> Result<Option<String>> {
        let mut release = self.upload_assets(self.claim_release(package)?, package)?;
        if release.draft {
            let tag = package.tag();
            let is_latest =
                self.marks_latest && package.is_latest && package.version.pre.is_empty();
            let fields = json!({"draft": false, "make_latest": is_latest.to_string()});
            // The draft may be that of an earlier commit.
            release = self.api.save(Some(&release), &tag, self.target(&tag)?, fields)?;
        }
        package.hosted_at = catalog::archive(&release, &package.name, &package.version)
            .map(|asset| asset.browser_download_url.clone());
        Ok(package.hosted_at.clone())
    }
}
