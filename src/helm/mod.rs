//! Helm's formats: the files of a chart, its archive, a repository's index, and what Helm prints.

pub mod address;
mod annotations;
pub mod archive;
mod arguments;
pub mod artifact_hub;
pub mod chart_yaml;
mod dependency;
pub mod files;
#[cfg(test)]
mod fuzz;
pub mod header;
pub mod index;
pub mod key;
pub mod lock;
pub mod reads;
pub mod refusals;
mod render;
pub mod required;
pub mod subcharts;
pub mod trial;
mod typed;
pub mod version;
mod version_range;

pub use address::Address;
pub use annotations::{
    HOOK, KEEP_POLICY, NO_PRUNE, SERVER_SIDE, SYNC_OPTIONS, own_sync_options, unknown_hook,
};
pub use arguments::{boolean, flag_value, flag_values, namespace_in, release_name, switch};
pub use chart_yaml::ChartYaml;
pub use dependency::Dependency;
pub use header::Header;
pub use key::Key;
pub use render::{Rendered, documents, has_random_call, objects, tell_hooks_apart, without_chance};
pub use version_range::VersionRange;
