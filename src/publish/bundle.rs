//! `[publish.bundle]`: the OLM bundle as an image, and then its entries in a file-based catalog.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use semver::Version;

use super::oci::BundleImages;
use super::{BundleArchive, Destination, Package};
use crate::config::{Project, publish};
use crate::olm::catalog::{self, Listing};
use crate::support::diagnostic::{Error, Result};
use crate::support::files::{Files, is_yaml_or_json};
use crate::support::limits;
use crate::system::helm::Helm;
use crate::system::output::Output;
use crate::system::{paths, writable};

pub struct Bundles {
    images: BundleImages,
    /// The chart that the bundle goes with, if that is among those to work on.
    chart: Option<String>,
    catalog: Option<PathBuf>,
}

impl Bundles {
    pub fn open(
        settings: &publish::Bundle,
        project: &Project,
        helm: &Helm,
        announce: fn(&str),
    ) -> Result<Self> {
        Ok(Self {
            images: BundleImages::open(settings, project, helm, announce)?,
            chart: project.bundled().map(|(chart, _)| chart.name.clone()),
            catalog: settings.catalog.clone(),
        })
    }

    /// The catalog's files that lack the bundle, by their paths, each as it is to be.
    fn catalog_changes(&self, bundle: &BundleArchive) -> Result<Files> {
        let Some(path) = &self.catalog else { return Ok(Files::new()) };
        let image = &format!("{}@{}", self.images.location, self.images.digest(bundle)?);
        let new_file =
            match path.is_file() || !path.is_dir() && is_yaml_or_json(&path.to_string_lossy()) {
                true => path.clone(),
                false => path.join(&bundle.content.package).join("catalog.yaml"),
            };
        let listing =
            Listing { bundle: &bundle.content, image, previous: bundle.previous.as_ref() };
        let files = read_catalog(path)?;
        let changes = catalog::merge(&files, &new_file.display().to_string(), &listing)?;
        if let Some(unread) =
            changes.keys().find(|path| !files.contains_key(*path) && Path::new(path).exists())
        {
            return Err(Error::input(format!(
                "{unread} is in the way, and no part of the catalog"
            ))
            .help("move it away, or take it out of .indexignore"));
        }
        Ok(changes)
    }
}

/// The files that opm would read.
fn read_catalog(path: &Path) -> Result<Files> {
    let mut walk = WalkBuilder::new(path);
    walk.standard_filters(false)
        .hidden(true)
        .follow_links(true)
        .add_custom_ignore_filename(".indexignore");
    let mut files = Files::new();
    for entry in walk.build().filter(|_| path.exists()) {
        let file = entry
            .map_err(|cause| Error::unreadable(path, &std::io::Error::other(cause)))?
            .into_path();
        if file.is_file() {
            let content =
                limits::TEXT.read_file(&file).map_err(|cause| Error::unreadable(&file, &cause))?;
            files.insert(file.display().to_string(), content);
        }
    }
    Ok(files)
}

/// A file's folder and name. A link is followed, so that the change goes into the file that was read.
fn split(path: &str) -> (PathBuf, String) {
    let real = paths::real(Path::new(path));
    (real.with_file_name(""), real.file_name().unwrap_or_default().to_string_lossy().into_owned())
}

impl Destination for Bundles {
    fn kind(&self) -> &'static str {
        "bundle"
    }

    fn location(&self) -> String {
        self.images.location.clone()
    }

    /// It holds no charts, so it has no version that a new one could be compared with.
    fn versions(&self, _chart: &str) -> Result<Vec<Version>> {
        Ok(Vec::new())
    }

    fn archive(&self, _chart: &str, _version: &Version) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    fn bundle(&self, chart: &str, version: &Version) -> Result<Option<Vec<u8>>> {
        if self.chart.as_deref() == Some(chart) { self.images.archive(version) } else { Ok(None) }
    }

    fn lacks(&self, package: &Package) -> Result<Vec<String>> {
        let Some(bundle) = &package.bundle else { return Ok(Vec::new()) };
        let mut lacking = self.images.lacks(bundle)?;
        for path in self.catalog_changes(bundle)?.into_keys() {
            let (folder, name) = split(&path);
            writable::require_file(&folder, &name)?;
            lacking.push(path);
        }
        Ok(lacking)
    }

    fn project_files(&self, package: &Package) -> Result<Files> {
        let (Some(bundle), Some(path)) = (&package.bundle, &self.catalog) else {
            return Ok(Files::new());
        };
        let mut files = read_catalog(path)?;
        files.retain(|_, content| bundle.content.is_named_in(content));
        files.extend(self.catalog_changes(bundle)?);
        Ok(files)
    }

    fn require_ready(&self, _: &[&Package]) -> Result<()> {
        self.images.require_ready()
    }

    fn require_write_access(&self, package: &Package) -> Result<()> {
        package.bundle.iter().try_for_each(|bundle| self.images.require_write_access(bundle))
    }

    fn publish(&self, package: &mut Package) -> Result<Option<String>> {
        let Some(bundle) = &package.bundle else { return Ok(None) };
        let digest = self.images.publish(bundle)?;
        let mut changes = Vec::from_iter(self.catalog_changes(bundle)?);
        // The bundle's own entry marks the release as listed, so its file is written last.
        changes
            .sort_by_key(|(_, content)| memchr::memmem::find(content, digest.as_bytes()).is_some());
        for (path, content) in changes {
            let (folder, name) = split(&path);
            Output::open(&folder)?.replace_file(&name, &content)?;
        }
        Ok(Some(self.images.reference(&bundle.content.version)))
    }

    fn digest(&self, package: &Package) -> Result<Option<String>> {
        package.bundle.as_ref().map_or(Ok(None), |bundle| self.images.published(bundle))
    }
}
