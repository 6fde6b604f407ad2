//! Where a chart's version comes from, and which version a change takes.

use semver::Version;

use super::BreakingIn;
use super::document::Document;
use super::file::{self, Chart};
use crate::helm::version;
use crate::support::diagnostic::{Error, Result};
use crate::support::source::Located;

#[derive(Debug, Clone)]
pub enum VersionSource {
    Fixed(Version),
    Git,
    /// The last release, plus the step that the changes since need.
    Auto,
}

impl VersionSource {
    pub(super) fn parse(written: &Located) -> Result<Self> {
        match written.value.as_str() {
            "git" => Ok(Self::Git),
            "auto" => Ok(Self::Auto),
            _ => parse(written, ", or `git` to use the latest tag").map(Self::Fixed),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Versioning {
    pub breaking_in: BreakingIn,
    pub waivers: Vec<Waiver>,
}

impl Versioning {
    pub(super) fn resolve(chart: &Chart, document: &Document) -> Result<Self> {
        let waiver = |file::Waiver { finding, reason, version }: &file::Waiver| {
            if reason.trim().is_empty() {
                return Err(Error::input("a waiver needs a reason")
                    .at(document.place(reason))
                    .help("say why this breaks nobody"));
            }
            let version = version.as_ref().map(|text| parse(&document.setting(text), ""));
            Ok(Waiver {
                finding: finding.clone(),
                reason: reason.to_string(),
                version: version.transpose()?,
            })
        };
        let waivers = chart.waive.iter().map(waiver).collect::<Result<_>>()?;
        Ok(Self { breaking_in: chart.breaking_in, waivers })
    }
}

#[derive(Debug, Clone)]
pub struct Waiver {
    pub finding: String,
    pub reason: String,
    pub version: Option<Version>,
}

impl Waiver {
    /// A waiver for a release holds for its prereleases too.
    pub fn holds_for(&self, release: Option<&Version>) -> bool {
        let Some(waived) = &self.version else { return true };
        release.is_some_and(|release| {
            waived.cmp_precedence(release).is_eq()
                || *waived == Version::new(release.major, release.minor, release.patch)
        })
    }
}

fn parse(written: &Located, or_else: &str) -> Result<Version> {
    version::parse(&written.value).map_err(|cause| {
        Error::input(format!("`{}` is not a SemVer version: {cause}", written.value))
            .at(written.place.clone())
            .help(format!("write MAJOR.MINOR.PATCH, like 1.2.0 or 1.2.0-rc.1{or_else}"))
    })
}
