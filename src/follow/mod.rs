//! Keeps a hand-written chart in step with the manifests that it follows.
//!
//! 1. `render` has Helm render the chart, and `pairing` finds each object of the manifests there.
//! 2. `names` spells the manifests' references as the chart does. `fields` and `rights` then list the `drift`.
//! 3. `accepted` is the file of the differences that the maintainer wants.
//! 4. `sync` carries the others over: `template` guesses at edits, and a render judges each.
//!
//! All of it happens in memory. The caller writes the files.

mod accepted;
mod comparison;
mod drift;
mod fields;
pub mod images;
mod local_names;
mod names;
mod objects;
mod pairing;
mod regroup;
mod render;
mod rights;
mod sync;
mod template;

pub use accepted::{Accepted, FILE_NAME};
pub use comparison::{Comparison, Followed};
pub use drift::{Reported, describe};
pub use render::Renderer;
pub use sync::{Synced, sync};
