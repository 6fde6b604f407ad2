//! Reads a project, and finds out what its manifests mean.

mod analysis;
mod assembler;
mod bundle_sources;
pub mod dependencies;
pub mod hand_written;
pub mod helper_images;
mod ignored;
pub mod images;
pub mod images_in_text;
pub mod input;
pub mod keys;
pub mod lasting_keys;
pub mod lints;
pub mod main_namespace;
pub mod mentions;
mod overlay;
pub mod ports;
pub mod references;
mod short_forms;
mod sources;
mod variants;
pub mod version;
pub mod webhooks;
pub mod withheld;
pub mod words;
pub mod workloads;

pub use analysis::{Analysis, in_variants};
pub use bundle_sources::BundleSources;
pub use overlay::Overlay;
pub use sources::{Sources, UnusedImage, read_manifests};
pub use variants::Sets;
