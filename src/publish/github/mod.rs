//! `[publish.github]`: a release `NAME-VERSION` with its assets.
//!
//! A release is a draft until it has all its assets, so nobody sees half of one, and a repository
//! with immutable releases works.

mod address;
mod api;

use semver::Version;
use serde_json::json;

use self::api::{Api, Release};
use super::{Destination, Package, require_same};
use crate::config::{Project, publish};
use crate::helm::archive;
use crate::support::diagnostic::{Error, Result};
use crate::support::digest::sha256;
use crate::system::environment;
use crate::system::git::Repository;
use crate::system::http::{self, Client, retry};

pub use address::web_url;

pub struct Github {
    api: Api,
    repository: String,
    /// What to tag; `None` for the head of the default branch.
    commit: Option<String>,
    marks_latest: bool,
    /// The repository's releases as they were when the release was planned.
    releases: Vec<Release>,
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
            releases: api.releases()?,
            repository,
            api,
        })
    }

    /// The assets that a release is to get.
    fn missing(
        &self,
        release: Option<&Release>,
        package: &Package,
    ) -> Result<Vec<(String, Vec<u8>)>> {
        let mut assets = package.assets();
        let Some(release) = release else { return Ok(assets) };
        if let Some(archive) = release.whole_asset(&package.file_name()) {
            let digest = match &archive.digest {
                Some(digest) => digest.clone(),
                None => sha256(&self.api.download(archive)?),
            };
            require_same(self, package, &digest)?;
            assets.retain(|_| !release.immutable);
        }
        assets.retain(|(name, _)| release.whole_asset(name).is_none());
        Ok(assets)
    }

    /// GitHub takes any number of drafts for one tag, so a repeated request or a second run makes
    /// twins. All agree on the same one, and remove the others.
    fn claim(&self, package: &Package) -> Result<Release> {
        let tag = package.tag();
        if let Some(published) = find(&self.releases, &tag).filter(|release| !release.draft) {
            return self.api.release(published.id);
        }
        let mut fields = json!({
            "tag_name": tag,
            "name": tag,
            "body": package.notes,
            "draft": true,
            "prerelease": !package.version.pre.is_empty(),
        });
        if let Some(commit) = &self.commit {
            fields["target_commitish"] = json!(commit);
        }
        let created =
            find(&self.releases, &tag).is_none().then(|| self.api.create(&fields)).transpose()?;
        // The list may lag behind.
        let mut releases = self.api.releases()?;
        releases.extend(created);
        let chosen = find(&releases, &tag).ok_or_else(|| {
            Error::outside(format!("the draft of the release {tag} has gone"))
                .help("run this again")
        })?;
        let is_twin = |other: &&Release| {
            other.tag_name == tag
                && other.id != chosen.id
                && other.draft
                && other.assets.is_empty()
                && other.body.as_ref() == Some(&package.notes)
        };
        releases.iter().filter(is_twin).try_for_each(|twin| self.api.delete(twin))?;
        Ok(chosen.clone())
    }

    fn fill(&self, mut release: Release, package: &Package) -> Result<Release> {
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

/// The release of a tag: the published one, or else the oldest draft.
fn find<'a>(releases: &'a [Release], tag: &str) -> Option<&'a Release> {
    releases
        .iter()
        .filter(|release| release.tag_name == tag)
        .min_by_key(|release| (release.draft, release.id))
}

impl Destination for Github {
    fn kind(&self) -> &'static str {
        "github"
    }

    fn location(&self) -> String {
        self.repository.clone()
    }

    /// Goes by the assets, since chart-releaser can be told to name its tags otherwise.
    fn versions(&self, chart: &str) -> Result<Vec<Version>> {
        let version = |name: &str| {
            name.strip_prefix(chart)?.strip_prefix('-')?.strip_suffix(".tgz")?.parse().ok()
        };
        let whole = self.releases.iter().flat_map(|release| {
            release.assets.iter().filter_map(|asset| release.whole_asset(&asset.name))
        });
        Ok(whole.filter_map(|asset| version(&asset.name)).collect())
    }

    fn archive(&self, chart: &str, version: &Version) -> Result<Option<Vec<u8>>> {
        let name = archive::file_name(chart, version);
        self.releases
            .iter()
            .find_map(|release| release.whole_asset(&name))
            .map(|asset| self.api.download(asset))
            .transpose()
    }

    fn lacks(&self, package: &Package) -> Result<Vec<String>> {
        let release = find(&self.releases, &package.tag());
        let names = self.missing(release, package)?.into_iter().map(|(name, _)| name);
        Ok(names
            .chain(
                release
                    .is_none_or(|release| release.draft)
                    .then(|| format!("the release {}", package.tag())),
            )
            .collect())
    }

    fn require_ready(&self) -> Result<()> {
        self.api.token.as_ref().map(drop).ok_or_else(|| {
            Error::input("releasing to GitHub needs a token")
                .help("set GITHUB_TOKEN, CR_TOKEN or CH_TOKEN")
        })
    }

    fn publish(&self, package: &mut Package) -> Result<Option<String>> {
        let mut release = self.fill(self.claim(package)?, package)?;
        if release.draft {
            let is_latest =
                self.marks_latest && package.is_latest && package.version.pre.is_empty();
            // Without its tag in an edit, a draft loses it.
            let fields = json!({"tag_name": package.tag(), "draft": false, "make_latest": is_latest.to_string()});
            release = self.api.edit(&release, &fields)?;
        }
        package.hosted_at = release
            .whole_asset(&package.file_name())
            .map(|asset| asset.browser_download_url.clone());
        Ok(package.hosted_at.clone())
    }
}
