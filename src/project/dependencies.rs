//! Bundles the charts that a chart depends on: local ones directly, remote ones through Helm.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::config::Sibling;
use crate::helm::lock::{self, Lock, Resolved};
use crate::helm::subcharts::find_archive;
use crate::helm::{ChartYaml, Dependency, VersionRange};
use crate::support::diagnostic::{Error, Failure, Result, Warning};
use crate::support::files::Files;
use crate::support::source::{Located, Source};
use crate::system::chart_folder;
use crate::system::helm::Helm;
use crate::yaml;

/// Where the archives of remote charts come from.
#[derive(Debug, Clone, Copy)]
pub enum Supply<'a> {
    Helm(&'a Helm),
    /// An earlier build, so that `check` needs neither Helm nor a network.
    Built(&'a Path),
}

#[derive(Debug, Default)]
pub struct Bundle {
    /// The entries for Chart.yaml, each with the version that was bundled.
    pub entries: Vec<Resolved>,
    /// The files below `charts/`.
    pub files: Files,
    /// The lock file, if it has to be written.
    pub new_lock: Option<(PathBuf, String)>,
}

/// Another chart of the project, which stands in for its output folder.
pub struct BuiltSibling {
    /// As the dependency spells it.
    pub repository: String,
    pub name: String,
    pub files: Files,
    /// It has the version of an earlier build, which today's `version` range need not allow.
    pub is_backdated: bool,
}

impl BuiltSibling {
    pub fn new(sibling: &Sibling, files: Files, is_backdated: bool) -> Self {
        let (repository, name) = (sibling.repository.clone(), sibling.settings.name.clone());
        Self { repository, name, files, is_backdated }
    }
}

pub struct Request<'a> {
    pub dependencies: &'a [Located<Dependency>],
    /// The folder that `file://` is relative to.
    pub base: &'a Path,
    pub project: &'a Path,
    pub lock: PathBuf,
    /// The files that the chart has already, among which some dependencies may be.
    pub present: &'a Files,
    pub siblings: &'a [BuiltSibling],
}

pub fn bundle(request: &Request, supply: Supply, warnings: &mut Vec<Warning>) -> Result<Bundle> {
    let declared: Vec<&Dependency> =
        request.dependencies.iter().map(|setting| &setting.value).collect();
    let locked = read_lock(&request.lock, &declared)?;
    let mut bundle = Bundle::default();
    let mut remote = Vec::new();
    for (position, Located { value: dependency, place }) in request.dependencies.iter().enumerate()
    {
        let pinned = locked
            .as_ref()
            .and_then(|versions| versions.get(position))
            .unwrap_or(&dependency.version);
        let (name, mut entry, mut version) = (&dependency.name, dependency.clone(), pinned.clone());
        let is_present = request.present.contains_key(&format!("charts/{name}/Chart.yaml"))
            || find_archive(request.present, name, Some(pinned)).is_some();
        if let Some(folder) = dependency.repository.strip_prefix("file://").filter(|_| !is_present)
        {
            version = add_local(dependency, folder, request, &mut bundle.files, warnings)
                .map_err(|error| error.at(place.clone()))?;
            entry = Dependency { repository: String::new(), version: version.clone(), ..entry };
        } else if !is_present && !dependency.repository.is_empty() {
            remote.push((position, Dependency { version: version.clone(), ..dependency.clone() }));
        } else if !is_present
            && !request.present.keys().any(|path| path.starts_with(&format!("charts/{name}-")))
            && find_archive(request.present, name, None).is_none()
        {
            return Err(Error::input(format!(
                "the dependency `{name}` has no repository, and is not in charts/"
            ))
            .at(place.clone())
            .help("add a `repository`: an https:// or oci:// URL, or file:// and a folder"));
        }
        bundle.entries.push(Resolved { declared: entry, version });
    }
    if remote.is_empty() {
        return Ok(bundle);
    }
    match supply {
        Supply::Helm(helm) => fetch(helm, &remote, &mut bundle)?,
        Supply::Built(_) if locked.is_none() => {
            let message = format!(
                "{} is missing, or does not match the dependencies",
                request.lock.display()
            );
            return Err(Error::new(Failure::CheckSaidNo, message)
                .help("run `kustochart build` and commit the result"));
        }
        Supply::Built(folder) => {
            let built = in_charts_folder(&folder.join("charts"))?;
            for (_, Dependency { name, version, .. }) in &remote {
                let (path, content) = match find_archive(&built, name, Some(version)) {
                    Some(path) => (path.clone(), built[path].clone()),
                    None => (
                        format!("charts/{name}-{version}.tgz"),
                        b"(the archive of a dependency)\n".to_vec(),
                    ),
                };
                bundle.files.insert(path, content);
            }
        }
    }
    if locked.is_none() {
        let versions = bundle.entries.iter().map(|entry| entry.version.clone());
        bundle.new_lock =
            Some((request.lock.clone(), lock::text(&lock::resolved(&declared, versions))));
    }
    Ok(bundle)
}

/// Bundles the chart in a folder, or the sibling that is built into it, and returns its version.
fn add_local(
    dependency: &Dependency,
    folder: &str,
    request: &Request,
    into: &mut Files,
    warnings: &mut Vec<Warning>,
) -> Result<String> {
    let folder = request.base.join(folder);
    let sibling = request.siblings.iter().find(|built| built.repository == dependency.repository);
    let (files, chart) = match sibling {
        Some(built) => (chart_folder::without_ignored(&built.files)?, ChartYaml::of(&built.files)?),
        None => (
            super::ignored::read_chart_folder(&folder, request.project, &[], warnings)?,
            ChartYaml::from_document(&yaml::read_one(&folder.join("Chart.yaml"))?.1),
        ),
    };
    let (name, version) = (chart.name.as_str(), chart.version.as_str());
    let invalid = |problem: String, help: &str| {
        Err(Error::input(format!("the chart in {} {problem}", folder.display())).help(help))
    };
    if name != dependency.name {
        return invalid(
            format!("is named `{name}`, not `{}`", dependency.name),
            "fix the name; `alias` gives it another",
        );
    }

    // No plain range holds a prerelease, and a version from git is one between any two tags.
    let admits_sibling = |range: &VersionRange, found: &semver::Version| {
        let release = semver::Version::new(found.major, found.minor, found.patch);
        sibling.is_some_and(|built| built.is_backdated || range.admits(&release))
    };
    if let (Some(range), Ok(found)) =
        (VersionRange::parse(&dependency.version), crate::helm::version::parse(version))
        && !range.admits(&found)
        && !admits_sibling(&range, &found)
    {
        return invalid(
            format!("has the version {version}, not {}", dependency.version),
            "fix or remove `version`",
        );
    }
    let is_bundled = |inner: &str| {
        files.keys().any(|path| path.starts_with(&format!("charts/{inner}")))
            || find_archive(&files, inner, None).is_some()
    };
    if let Some(lacking) = chart.dependencies.iter().find(|inner| !is_bundled(&inner.name)) {
        return invalid(
            format!("lacks its own dependency `{}`", lacking.name),
            "run `helm dependency build` in that folder",
        );
    }
    into.extend(
        files.into_iter().map(|(path, content)| (format!("charts/{name}/{path}"), content)),
    );
    Ok(version.to_owned())
}

fn fetch(helm: &Helm, remote: &[(usize, Dependency)], bundle: &mut Bundle) -> Result<()> {
    let dependencies: Vec<_> = remote.iter().map(|(_, dependency)| dependency).collect();
    let (lock, mut archives) = download(helm, &dependencies)?;
    for ((position, dependency), version) in remote.iter().zip(lock.versions()) {
        // Of two archives whose URLs end alike, Helm keeps only the last.
        if find_archive(&archives, &dependency.name, Some(&version)).is_none() {
            let alone = Dependency { version: version.clone(), ..dependency.clone() };
            for content in download(helm, &[&alone])?.1.into_values() {
                if !archives.values().any(|kept| *kept == content) {
                    archives.insert(format!("charts/{}-{version}.tgz", alone.name), content);
                }
            }
        }
        bundle.entries[*position].version = version;
    }
    bundle.files.extend(archives);
    Ok(())
}

/// Has Helm download the charts for a scratch chart. It gets the locked versions as exact ones
/// rather than the lock file, with which it would insist on a `helm repo add` for each repository.
fn download(helm: &Helm, dependencies: &[&Dependency]) -> Result<(Lock, Files)> {
    let scratch = crate::system::output::scratch()?;
    let chart = json!({"apiVersion": "v2", "name": "scratch", "version": "0.1.0", "dependencies": dependencies});
    let path = scratch.path().join("Chart.yaml");
    fs::write(&path, chart.to_string()).map_err(|cause| Error::unwritable(&path, &cause))?;
    helm.run(["dependency".as_ref(), "build".as_ref(), scratch.path().as_os_str()])?;

    let lock = Lock::from_document(&yaml::read_one(&scratch.path().join(lock::FILE_NAME))?.1);
    // Helm keeps whatever ending the URL has, and then loads only this one.
    let loadable = |path: String| if path.ends_with(".tgz") { path } else { path + ".tgz" };
    let archives = in_charts_folder(&scratch.path().join("charts"))?.into_iter();
    Ok((lock, archives.map(|(path, content)| (loadable(path), content)).collect()))
}

fn in_charts_folder(folder: &Path) -> Result<Files> {
    let files = crate::system::output::read(folder)?;
    Ok(files.into_iter().map(|(name, content)| (format!("charts/{name}"), content)).collect())
}

/// The locked versions, if there is a lock file and it was made for these dependencies.
fn read_lock(path: &Path, declared: &[&Dependency]) -> Result<Option<Vec<String>>> {
    if declared.is_empty() || !path.exists() {
        return Ok(None);
    }
    let documents = yaml::read(&Source::read(path)?, &mut Vec::new())?;
    let lock = documents.first().map(Lock::from_document).unwrap_or_default();
    Ok(lock.was_made_for(declared).then(|| lock.versions().collect()))
}
