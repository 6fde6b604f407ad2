//! Makes an OLM bundle in memory from the analysis of a project. Nothing here reads a file or runs a program.
//!
//! 1. The ClusterServiceVersion starts as its [`base`].
//! 2. Each of the [`STEPS`] takes the objects that it knows out of the [`Draft`], and writes their part of it.
//! 3. What is left is shipped [`loose`] or named in a warning, so that no object can go missing.
//! 4. The [`checks`] judge the result, and [`files`] prints it.
//!
//! The [`catalog`] has the entries by which OLM finds a published bundle.

mod api_services;
mod base;
pub mod catalog;
mod certificates;
mod checks;
mod concerns;
mod crds;
mod deployments;
mod draft;
mod files;
mod loose;
mod permissions;
mod related_images;
mod schema;
mod webhooks;

use std::collections::BTreeSet;

use semver::Version;

use self::draft::Draft;
use crate::config::BundleSettings;
use crate::kube;
use crate::project::{Analysis, BundleSources, images, workloads};
use crate::support::diagnostic::{Result, Warning};
use crate::support::files::Files;
use crate::yaml::Node;

pub use files::{is_same_content, version_of};

/// Certificates come after all that OLM makes one for, and before the Deployments that mount them.
const STEPS: [fn(&mut Draft) -> Result<()>; 8] = [
    crds::describe,
    webhooks::take,
    api_services::take,
    certificates::take,
    permissions::take,
    related_images::describe,
    deployments::take,
    loose::sort_out,
];

#[derive(Debug, Clone)]
pub struct Bundle {
    pub package: String,
    pub version: Version,
    /// The folder, with its Dockerfile.
    pub files: Files,
    /// The labels of its image, which repeat its annotations.
    pub labels: Vec<(String, String)>,
    /// The images of its Deployments.
    pub images: BTreeSet<String>,
    pub main_image: Option<String>,
    /// The warnings about it that some command refuses.
    pub faults: Vec<Warning>,
    csv: Node,
    settings: BundleSettings,
}

impl Bundle {
    /// The files of its image and its archive.
    pub fn content(&self) -> Files {
        let mut content = self.files.clone();
        content.remove(files::DOCKERFILE);
        content
    }

    /// Whether a file of a catalog has its name.
    pub fn is_named_in(&self, file: &[u8]) -> bool {
        let name = name_of(&self.package, &self.version);
        let mut words = file.split(|c| !c.is_ascii_alphanumeric() && !b"-.".contains(c));
        words.any(|word| word == name.as_bytes())
    }

    /// How many objects it has, its ClusterServiceVersion among them.
    pub fn objects(&self) -> usize {
        self.files.keys().filter(|path| path.starts_with(files::MANIFESTS)).count()
    }
}

pub fn generate(
    analysis: &Analysis,
    sources: &BundleSources,
    settings: &BundleSettings,
    version: Version,
    warnings: &mut Vec<Warning>,
) -> Result<Bundle> {
    let mut draft = Draft::new(analysis, sources, settings, &version)?;
    STEPS.iter().try_for_each(|step| step(&mut draft))?;
    let labels = files::annotations(&draft, &version);
    let files = files::print(&draft, &labels)?;
    checks::run(&mut draft, &files)?;
    warnings.extend(draft.concerns.into_warnings());
    let package = settings.package.value.clone();
    let deployments = analysis
        .manifests
        .all(kube::DEPLOYMENT)
        .flat_map(|(_, object)| images::occurrences(object));
    Ok(Bundle {
        package,
        version,
        files,
        labels,
        images: deployments.map(|(_, _, image)| image.to_owned()).collect(),
        main_image: workloads::main_image(&analysis.workloads).map(str::to_owned),
        faults: Vec::new(),
        csv: draft.csv,
        settings: settings.clone(),
    })
}

/// The name of a version's ClusterServiceVersion, by which catalogs know it too.
fn name_of(package: &str, version: &Version) -> String {
    format!("{package}.v{version}")
}

fn channels_of<'a>(settings: &'a BundleSettings, version: &Version) -> &'a [String] {
    match version.pre.is_empty() || settings.prerelease_channels.is_empty() {
        true => &settings.channels,
        false => &settings.prerelease_channels,
    }
}
