//! What the manifests mean: their namespace, their workloads, and where these are referred to.

pub mod helper_images;
pub mod images;
pub mod keys;
pub mod main_namespace;
pub mod mentions;
pub mod references;
pub mod words;
pub mod workloads;
