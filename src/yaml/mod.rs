//! YAML as Kubernetes and Helm understand it.
//!
//! Both follow YAML 1.1, where `0644` is 420 and `yes` is true. The serde crates follow 1.2 and
//! would silently change such manifests, so we take only a parser's events and give them their
//! meaning here.

mod block;
mod compare;
mod events;
#[cfg(test)]
mod fuzz;
mod json;
mod map;
mod node;
mod path;
mod read;
mod scalar;
mod slot;
mod write;

pub use json::{escape_json_for_yaml, objects as json_objects};
pub use node::{Data, NULL, Node};
pub use path::{Path, Step};
pub use read::{Extent, read, read_one};
pub use scalar::resolve;
pub use slot::{Slot, document, key_text, slot};
pub use write::{Writer, is_printable};
