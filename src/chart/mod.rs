//! A chart as files in memory.

mod blueprint;
pub mod chart_yaml;
mod claims;
mod draft;
mod file_names;
mod frame;
pub mod hand_written;
mod layout;
pub mod markdown;
mod notes;
pub mod rules;
pub mod template;

mod pieces;
mod schema;
pub mod size;
mod uses;
mod values;

use semver::Version;

use crate::support::files::Files;

pub use blueprint::{Blueprint, Edit, Intent, ReleaseName};

pub use claims::Claim;
pub use draft::{Definition, Draft, Placement, Template};

pub use layout::{Parts, SUBCHART_FOLDER, assemble};
pub use notes::{CrdNote, Doubt, ForeignApi, NamespaceMark, Notes};

pub use uses::uses_of_values;
pub use values::{Declaration, Member, REQUIRED_NOTE};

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
    pub image_flags: Vec<String>,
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
