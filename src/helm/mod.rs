//! Helm's formats: the files of a chart, its archive, a repository's index, and what Helm prints.

pub mod archive;
mod arguments;
mod dependency;
pub mod files;
pub mod header;
pub mod index;
pub mod key;
pub mod lock;
mod render;
pub mod version;

pub use arguments::{flag_value, namespace_in, release_name};
pub use dependency::Dependency;
pub use header::Header;
pub use key::Key;
pub use render::{Rendered, documents, objects};
