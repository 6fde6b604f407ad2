//! Chart versions: strict SemVer, written down or derived from git tags.

use semver::{Prerelease, Version};

use crate::config::{Project, Settings};
use crate::helm::version::parse;
use crate::support::diagnostic::{Error, Result};
use crate::system::git::Repository;

const FETCH_EVERYTHING: &str = "run `git fetch --unshallow --tags` (in GitHub Actions, set `fetch-depth: 0`), or pass --version";

/// The highest version that has been tagged, with its tag.
pub fn last_release(project: &Project, settings: &Settings) -> Result<Option<(Version, String)>> {
    Ok(releases(project, settings)?.pop())
}

/// The versions that have been tagged, lowest first, each with its tag.
pub fn releases(project: &Project, settings: &Settings) -> Result<Vec<(Version, String)>> {
    let repository = Repository::around(&project.root);
    repository.require_usable()?;
    // A repository may have no commit yet. With a destination to remember its releases, a project needs none at all.
    if repository.commit("HEAD").is_err()
        && (project.publish.has_destinations() || repository.top().is_ok())
    {
        return Ok(Vec::new());
    } else if repository.is_shallow()? {
        return Err(Error::input("this shallow clone may lack the tag of the last release")
            .help(FETCH_EVERYTHING));
    }
    released_by(&repository, "HEAD", project, settings)
}

/// The version that had been released by a commit.
pub fn at_commit(
    repository: &Repository,
    commit: &str,
    project: &Project,
    settings: &Settings,
) -> Result<Option<Version>> {
    Ok(released_by(repository, commit, project, settings)?.pop().map(|(version, _)| version))
}

/// The chart's own `NAME-VERSION` tags count if it has any, and else those of the application.
fn released_by(
    repository: &Repository,
    commit: &str,
    project: &Project,
    settings: &Settings,
) -> Result<Vec<(Version, String)>> {
    let prefix = format!("{}-", settings.name);
    let of_chart = repository
        .tags(&format!("{prefix}*"), commit)?
        .into_iter()
        .filter_map(|tag| Some((tag.strip_prefix(&prefix)?.parse().ok()?, tag)));
    let mut releases: Vec<_> = of_chart.collect();
    if releases.is_empty() {
        releases = tagged(repository, commit, &settings.tag_pattern, &project.all_names)?;
    }
    releases.sort();
    Ok(releases)
}

pub fn from_git(repository: &Repository, pattern: &str, charts: &[String]) -> Result<Version> {
    let explain = |error: Error| match error.diagnostic.help {
        Some(_) => error,
        None => {
            error.help("version = \"git\" needs a repository with a commit; else pass --version")
        }
    };
    let shallow = repository.is_shallow().map_err(explain)?;
    let latest = current(repository, "HEAD", pattern, charts).map_err(explain)?;
    let distance = latest.as_ref().map(|(_, tag)| repository.commits_since(tag)).transpose()?;
    match (latest, distance) {
        (Some((version, _)), Some(0)) => Ok(version),
        // A later tag, and some of the commits, may be missing.
        _ if shallow => Err(Error::input("this shallow clone lacks the tags that the version comes from").help(FETCH_EVERYTHING)),
        (Some((version, _)), Some(distance)) => after(version, distance, &repository.commit("HEAD")?),
        _ => Err(Error::input(format!("no git tag that matches `{pattern}` holds a SemVer version"))
            .help("tag a release (`git tag v0.1.0`), fetch the tags, set `tag-pattern`, or pass --version")),
    }
}

/// The application's versions at a commit or before it, lowest first, each with its tag.
pub fn tagged(
    repository: &Repository,
    commit: &str,
    pattern: &str,
    charts: &[String],
) -> Result<Vec<(Version, String)>> {
    let tags = repository.tags(pattern, commit)?.into_iter();
    let mut versions: Vec<_> =
        tags.filter_map(|tag| Some((version_of_tag(&tag, pattern, charts)?, tag))).collect();
    versions.sort();
    Ok(versions)
}

/// The highest version of a commit, or else before it. A release branch may lie behind the tag that
/// opens the next line, such as `v0.11.0-devel`, and its own tags still have to go out.
fn current(
    repository: &Repository,
    commit: &str,
    pattern: &str,
    charts: &[String],
) -> Result<Option<(Version, String)>> {
    let (versions, here) =
        (tagged(repository, commit, pattern, charts)?, repository.tags_at(commit)?);
    Ok(versions.into_iter().max_by_key(|(_, tag)| here.contains(tag)))
}

/// What `{tag}` stands for in a chart's images, unless none has it.
pub fn image_tag(project: &Project, settings: &Settings) -> Result<Option<String>> {
    let Some(image) = settings.images_in_force().find(|image| image.uses_tag()) else {
        return Ok(None);
    };
    let (repository, pattern) = (Repository::around(&project.root), &settings.tag_pattern);
    repository.require_usable()?;
    let commit = settings.revision.as_deref().unwrap_or("HEAD");
    let latest = current(&repository, commit, pattern, &project.all_names).unwrap_or_default();
    if latest.is_some() || settings.revision.is_some() {
        return Ok(latest.map(|(_, tag)| tag));
    }
    Err(Error::input(format!("`{{tag}}` stands for a git tag, and none that matches `{pattern}` holds a SemVer version"))
        .at(image.written.place.clone())
        .help("tag a release (`git tag v0.1.0`), fetch the tags, write {version} in its place, or pass --image"))
}

/// The version in a tag, unless it is the `NAME-VERSION` tag of a chart's own release.
fn version_of_tag(tag: &str, pattern: &str, charts: &[String]) -> Option<Version> {
    let is_release_of = |chart: &String| {
        let version = tag.strip_prefix(chart.as_str()).and_then(|rest| rest.strip_prefix('-'));
        version.is_some_and(|version| Version::parse(version).is_ok())
    };
    if charts.iter().any(is_release_of) {
        return None;
    }
    // The version starts within the pattern's literal start (`v1.*`), or right after it.
    let literal = pattern.find(['*', '?', '[']).unwrap_or(pattern.len());
    (0..=literal).find_map(|start| parse(tag.get(start..)?).ok())
}

/// Whether [`from_git`] has made a version up, for a commit that has no tag.
pub fn is_between_tags(version: &Version) -> bool {
    let mut parts = version.pre.rsplit('.');
    parts.next().is_some_and(|commit| commit.starts_with('g')) && parts.nth(1) == Some("dev")
}

/// A prerelease that sorts after `version`, and before any version that could be tagged next.
fn after(version: Version, distance: u64, commit: &str) -> Result<Version> {
    let suffix = format!("dev.{distance}.g{}", commit.get(..7).unwrap_or(commit));
    let (patch, pre) = match version.pre.is_empty() {
        true => (version.patch.saturating_add(1), format!("0.{suffix}")),
        false => (version.patch, format!("{}.{suffix}", version.pre)),
    };
    let pre = Prerelease::new(&pre)
        .map_err(|_| Error::outside(format!("git named the commit `{commit}`")))?;
    Ok(Version { pre, ..Version::new(version.major, version.minor, patch) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_between_tags_sorts_between_them() {
        for (tag, next) in
            [("1.2.3", "1.2.4-alpha"), ("1.2.3", "1.2.4-1"), ("2.0.0-rc.1", "2.0.0-rc.2")]
        {
            let at = |distance| after(parse(tag).unwrap(), distance, "0123456789").unwrap();
            assert!(parse(tag).unwrap() < at(9) && at(9) < at(10) && at(10) < parse(next).unwrap());
        }
    }

    #[test]
    fn tags_give_their_version() {
        let charts = ["vault".to_owned()];
        for (tag, pattern, version) in [
            ("v1.2.3", "v*", Some("1.2.3")),
            ("v11.2.3", "v11.*", Some("11.2.3")),
            ("operator/v1.2.3-rc.1", "operator/*", Some("1.2.3-rc.1")),
            ("vault-9.0.0", "vault-*", None),
            ("very-9.0.0", "v*", None),
            ("v1.2", "v*", None),
        ] {
            let found = version_of_tag(tag, pattern, &charts).map(|version| version.to_string());
            assert_eq!(found.as_deref(), version, "{tag}");
        }
    }
}
