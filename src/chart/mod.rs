//! A chart as files in memory.

mod blueprint;
pub mod chart_yaml;
mod claims;
mod draft;
mod file_names;
mod frame;
mod layout;
pub mod markdown;
mod notes;
mod overlay;
mod schema;
pub mod size;
mod values;

use std::collections::BTreeMap;

use semver::Version;

pub use blueprint::{Blueprint, Edit, Intent, ReleaseName, uses_of_values};
pub use chart_yaml::Header;
pub use claims::Claim;
pub use draft::{Definition, Draft, Placement, Template};
pub use layout::{Parts, assemble};
pub use notes::{CrdNote, Doubt, ForeignApi, NamespaceMark, Notes};
pub use overlay::Overlay;
pub use values::{Declaration, Member, REQUIRED_NOTE};

/// Contents by path, with `/` between folders.
pub type Files = BTreeMap<String, Vec<u8>>;

/// What names one release of a chart.
#[derive(Debug, Clone, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    pub name: String,
    pub version: Version,
    pub app_version: String,
}

#[derive(Debug)]
pub struct Chart {
    pub identity: Identity,
    pub objects: usize,
    pub files: Files,
    /// For a generated chart, if it was asked for.
    pub blueprint: Option<Blueprint>,
    /// The `--image` flags that found an image in it.
    pub stamps: Vec<String>,
    /// The lock file of its dependencies, if that has to be written.
    pub new_lock: Option<(std::path::PathBuf, String)>,
}

impl Chart {
    /// The namespace to render into unless another is asked for: that of the manifests.
    pub fn home_namespace(&self) -> &str {
        self.blueprint
            .as_ref()
            .and_then(|blueprint| blueprint.manifests.namespace.as_deref())
            .unwrap_or("default")
    }
}

/// Whether Helm installs the file at a path as an untemplated CRD, of the chart or of a subchart.
pub fn is_in_crds_folder(path: &str) -> bool {
    match path.strip_prefix("charts/").and_then(|rest| rest.split_once('/')) {
        Some((_, within)) => is_in_crds_folder(within),
        None => {
            path.starts_with("crds/")
                && [".yaml", ".yml", ".json"].iter().any(|extension| path.ends_with(extension))
        }
    }
}
