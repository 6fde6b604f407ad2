//! Which release holds which version.
//!
//! A version is published when a release that is no draft has its archive. The tag says nothing,
//! since chart-releaser can be told to name its tags in any way.

use semver::Version;

use super::api::{Api, Asset, Release};
use crate::helm::version;
use crate::support::diagnostic::Result;

/// A list of this length may lack the oldest releases. GitHub's limit has been this, and ten times this.
const SHORTEST_CUT_LIST: usize = 1000;
const SYSTEMS: [&str; 5] = ["darwin", "freebsd", "linux", "macos", "windows"];

/// The repository's releases at one moment.
pub struct Catalog(pub Vec<Release>);

impl Catalog {
    pub fn versions(&self, chart: &str) -> Vec<Version> {
        let archives = self.published().flat_map(|release| archives(release, chart));
        archives.map(|(version, _)| version).collect()
    }

    /// The published release that has a version's archive, or else the one that has its tag.
    pub fn home(&self, api: &Api, chart: &str, version: &Version) -> Result<Option<Release>> {
        let tag = format!("{chart}-{version}");
        let lacks_archive = |release| archive(release, chart, version).is_none();
        let listed = self
            .published()
            .filter(|release| release.tag_name == tag || !lacks_archive(release))
            .min_by_key(|release| (lacks_archive(release), release.tag_name != tag, release.id));
        match listed {
            None if self.0.len() >= SHORTEST_CUT_LIST => api.release_of_tag(&tag),
            listed => Ok(listed.cloned()),
        }
    }

    /// The drafts for a tag, oldest first.
    pub fn drafts(&self, tag: &str) -> Vec<&Release> {
        let mut drafts: Vec<_> =
            self.0.iter().filter(|release| release.draft && release.tag_name == tag).collect();
        drafts.sort_by_key(|draft| draft.id);
        drafts.dedup_by_key(|draft| draft.id);
        drafts
    }

    fn published(&self) -> impl Iterator<Item = &Release> {
        self.0.iter().filter(|release| !release.draft)
    }
}

pub fn archive<'a>(release: &'a Release, chart: &str, version: &Version) -> Option<&'a Asset> {
    archives(release, chart).find(|(found, _)| found == version).map(|(_, asset)| asset)
}

fn archives<'a>(release: &'a Release, chart: &str) -> impl Iterator<Item = (Version, &'a Asset)> {
    release.whole_assets().filter_map(move |asset| {
        let version = asset.name.strip_prefix(chart)?.strip_prefix('-')?.strip_suffix(".tgz")?;
        let version = version::parse(version).ok()?;
        (!is_a_program(release, &version)).then_some((version, asset))
    })
}

/// A program of the chart's name may be released as `NAME-v1.2.3-linux-amd64.tgz`, which reads as
/// a prerelease of the chart. A chart with such a version has it in its tag too.
fn is_a_program(release: &Release, version: &Version) -> bool {
    let suffix = version.pre.as_str();
    let names_a_system = SYSTEMS.iter().any(|system| suffix.to_lowercase().contains(system));
    names_a_system && !release.tag_name.contains(suffix)
}
