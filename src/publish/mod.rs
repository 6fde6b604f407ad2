//! The places that a release goes to, behind one trait.

mod bundle;
mod bundle_archive;
mod directory;
mod front_page;
mod github;
mod oci;
mod package;
mod pages;
pub mod provenance;
mod site;

use semver::Version;

use self::site::Site;
use crate::config::{Project, Publish};
use crate::helm::{Address, archive};
use crate::support::diagnostic::{Error, Failure, Result};
use crate::support::digest::sha256;
use crate::support::files::Files;
use crate::system::environment;
use crate::system::git::{Branch, Remote, Repository};
use crate::system::helm::Helm;

pub use bundle_archive::BundleArchive;
pub use oci::ImageCheck;
pub use package::Package;

/// A place that holds published versions. Nothing that it holds is ever replaced.
pub trait Destination {
    /// The name of its table under `[publish]`.
    fn kind(&self) -> &'static str;

    /// Where it is, for a person.
    fn location(&self) -> String;

    /// Where users will find a version, if release.toml does not say and it can be told.
    fn address(&self, _chart: &str, _version: &Version) -> Option<Address> {
        None
    }

    fn versions(&self, chart: &str) -> Result<Vec<Version>>;

    fn archive(&self, chart: &str, version: &Version) -> Result<Option<Vec<u8>>>;

    /// The archive of the OLM bundle that goes with a version.
    fn bundle(&self, _chart: &str, _version: &Version) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// The project's own files that list a package, such as a catalog, as they will be once it is published.
    fn project_files(&self, _package: &Package) -> Result<Files> {
        Ok(Files::new())
    }

    /// What [`Destination::publish`] would add. Refuses a version that it holds with other bytes.
    fn lacks(&self, package: &Package) -> Result<Vec<String>>;

    /// Refuses, before anything is published anywhere, if publishing these here is bound to fail.
    fn require_ready(&self, _packages: &[&Package]) -> Result<()> {
        Ok(())
    }

    /// Like [`Destination::require_ready`], for a check that may leave a trace: Quay creates a
    /// repository for whoever asks to push to it. A dry run never calls this.
    fn require_write_access(&self, _package: &Package) -> Result<()> {
        Ok(())
    }

    /// The git branch that it pushes to, if any. A commit and a push are tried there beforehand.
    fn branch(&self) -> Option<&Branch> {
        None
    }

    /// Adds what it lacks, and may be cut off at any point. Gives the archive's URL, if it has one.
    fn publish(&self, package: &mut Package) -> Result<Option<String>>;

    /// The digest by which users can pin the package here, once it is published.
    fn digest(&self, _package: &Package) -> Result<Option<String>> {
        Ok(None)
    }
}

#[derive(Default)]
pub struct Destinations {
    /// Where the release goes, in the order of publishing: an index comes after the archives that it names.
    pub targets: Vec<Box<dyn Destination>>,
    /// Those that `--to` has left out are only read, since a version has one archive everywhere.
    left_out: Vec<Box<dyn Destination>>,
}

impl Destinations {
    pub fn open(project: &Project, helm: &Helm, announce: fn(&str)) -> Result<Self> {
        let (chosen, mut left_out) = (&project.publish, Vec::new());
        let targets = Self::open_each(project, helm, announce)?;
        if let Some(rest) = chosen.left_out.as_deref().filter(|_| !chosen.ignores_left_out) {
            // A branch that is left out still needs the settings of a chosen GitHub, for its token.
            let publish = Publish { left_out: Some(Box::new(chosen.clone())), ..rest.clone() };
            left_out = Self::open_each(&Project { publish, ..project.clone() }, helm, announce)
                .map_err(explain_left_out)?;
        }
        Ok(Self { targets, left_out })
    }

    fn open_each(
        project: &Project,
        helm: &Helm,
        announce: fn(&str),
    ) -> Result<Vec<Box<dyn Destination>>> {
        let Publish { github, oci, directory, pages, bundle, .. } = &project.publish;
        let mut all: Vec<Box<dyn Destination>> = Vec::new();
        let mut objection_to_links = None;
        if let Some(settings) = github {
            let github = github::Github::open(settings, project, announce)?;
            if pages.as_ref().is_some_and(|pages| !pages.archives) {
                objection_to_links = github.objection_to_links()?;
            }
            all.push(Box::new(github));
        }
        if let Some(settings) = oci {
            all.push(Box::new(oci::Registry::open(settings, project, helm, announce)?));
        }
        if let Some(settings) = directory {
            all.push(Box::new(directory::open(settings, project, announce)?));
        }
        if let Some(settings) = pages {
            let site = pages::open(settings, project, announce)?;
            all.push(Box::new(site.refusing_entries(objection_to_links)));
        }
        if let Some(settings) = bundle {
            all.push(Box::new(bundle::Bundles::open(settings, project, helm, announce)?));
        }
        Ok(all)
    }

    /// The answer of each destination, the targets first. Each is asked only when its answer is needed.
    fn ask<T>(
        &self,
        question: impl Fn(&dyn Destination) -> Result<T> + Copy,
    ) -> impl Iterator<Item = Result<T>> {
        let of_targets = self.targets.iter().map(move |target| question(&**target));
        of_targets.chain(
            self.left_out.iter().map(move |other| question(&**other).map_err(explain_left_out)),
        )
    }

    /// The versions of a chart that any destination has, lowest first.
    pub fn versions(&self, chart: &str) -> Result<Vec<Version>> {
        let mut versions = Vec::new();
        for listed in self.ask(|destination| destination.versions(chart)) {
            versions.extend(listed?);
        }
        versions.sort();
        versions.dedup();
        Ok(versions)
    }

    /// From the first destination that has it.
    pub fn archive(&self, chart: &str, version: &Version) -> Result<Option<Vec<u8>>> {
        self.ask(|destination| destination.archive(chart, version))
            .find_map(Result::transpose)
            .transpose()
    }

    /// The same for the archive of its OLM bundle.
    pub fn bundle(&self, chart: &str, version: &Version) -> Result<Option<Vec<u8>>> {
        self.ask(|destination| destination.bundle(chart, version))
            .find_map(Result::transpose)
            .transpose()
    }

    /// The files of one of [`Destinations::versions`].
    pub fn files(&self, chart: &str, version: &Version) -> Result<Files> {
        let name = archive::file_name(chart, version);
        let archive = self.archive(chart, version)?.ok_or_else(|| {
            Error::outside(format!(
                "{chart} {version} is published, but {name} is nowhere to be found"
            ))
            .help("put it back beside index.yaml, or set the destination's `url` in release.toml")
        })?;
        archive::unpack(&format!("the published {name}"), archive.as_slice())
    }
}

fn explain_left_out(mut error: Error) -> Error {
    let fix = error.diagnostic.help.take().map(|help| help + "\n").unwrap_or_default();
    error.help(format!(
        "{fix}--to also reads the other destinations of release.toml, so that a version has one archive everywhere; --ignore-others does without them"
    ))
}

/// The release that users have: the highest version that is no prerelease, or else the highest.
pub fn last_stable(versions: &[Version]) -> Option<&Version> {
    versions.iter().rfind(|version| version.pre.is_empty()).or(versions.last())
}

/// A git remote of the project, with the GitHub token if it is on that GitHub.
pub fn remote(project: &Project, written: Option<&str>) -> Result<Remote> {
    let (remote, github) = (&project.publish.remote, project.publish.known_github());
    let mut remote =
        Remote::find(&Repository::around(&project.root), written.or(remote.as_deref()))?;
    // A checkout is often given a token that may push where the job's own may not.
    let token =
        if remote.has_stored_login() { environment::chart_token() } else { environment::token() };
    if let (Some(token), Some(web)) = (token, github::web_url(github)) {
        remote.offer_token(&web.origin(), &token);
    }
    Ok(remote)
}

/// Refuses an archive that a destination holds under the package's version, unless it is the package's.
fn require_same(destination: &dyn Destination, package: &Package, sha256: &str) -> Result<()> {
    require_digest(destination, package, &package.sha256, sha256)
}

/// The same for the archive of its OLM bundle.
fn require_same_bundle(
    destination: &dyn Destination,
    package: &Package,
    found: &str,
) -> Result<()> {
    let expected = package.bundle.as_ref().map(|bundle| sha256(&bundle.bytes));
    expected.map_or(Ok(()), |digest| require_digest(destination, package, &digest, found))
}

fn require_digest(
    destination: &dyn Destination,
    package: &Package,
    expected: &str,
    found: &str,
) -> Result<()> {
    if found.trim_start_matches("sha256:") == expected {
        return Ok(());
    }
    let message = format!(
        "{} holds another archive as {} {}, and a published version never changes",
        destination.location(),
        package.name,
        package.version
    );
    Err(Error::new(Failure::CheckSaidNo, message).help(
        "if another release has just taken this version, run this again; else step the version",
    ))
}
