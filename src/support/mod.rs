//! What every other layer uses, and what knows nothing of Kubernetes or Helm.

pub mod ascii;
pub mod diagnostic;
pub mod digest;
pub mod files;
#[cfg(test)]
pub mod fuzz;
pub mod html;
pub mod limits;
pub mod misses;
pub mod pairing;
pub mod parallel;
pub mod shell;
pub mod source;
pub mod text_diff;
pub mod text_template;
pub mod wildcard;
