//! The versions of charts, which are strict SemVer.

use semver::Version;

/// A leading `v` is dropped, as Helm drops it.
pub fn parse(text: &str) -> Result<Version, semver::Error> {
    text.strip_prefix('v').unwrap_or(text).parse()
}

/// The versions that a range names, and their neighbours, from the highest down. If any version is
/// within the range, one of these is.
pub fn near_bounds(range: &str) -> Vec<Version> {
    let mut versions = Vec::new();
    for word in
        range.split(|c: char| !c.is_ascii_digit() && c != '.').filter(|word| word.contains('.'))
    {
        let mut numbers = word.split('.').map(|number| number.parse().unwrap_or(0));
        let [major, minor, patch]: [u64; 3] = std::array::from_fn(|_| numbers.next().unwrap_or(0));
        let near = [
            (minor.saturating_sub(1), 0),
            (minor, patch.saturating_sub(1)),
            (minor, patch),
            (minor, patch.saturating_add(1)),
            (minor.saturating_add(1), 0),
        ];
        versions.extend(near.map(|(minor, patch)| Version::new(major, minor, patch)));
    }
    versions.sort_by(|a, b| b.cmp(a));
    versions.dedup();
    versions
}
