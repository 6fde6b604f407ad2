//! The versions of charts, which are strict SemVer.

use semver::Version;

/// A leading `v` is dropped, as Helm drops it.
pub fn parse(text: &str) -> Result<Version, semver::Error> {
    text.strip_prefix('v').unwrap_or(text).parse()
}
