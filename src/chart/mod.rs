//! A chart as files in memory.

mod chart_yaml;
mod draft;
mod file_names;
mod frame;
mod layout;
mod markdown;
mod notes;
mod schema;
mod size;
mod values;

use std::collections::BTreeMap;

use semver::Version;

pub use chart_yaml::Header;
pub use draft::{Definition, Draft, Placement, Template};
pub use layout::assemble;
pub use notes::{CrdNote, Doubt, ForeignApi, NamespaceMark, Notes};
pub use values::Declaration;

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
}
