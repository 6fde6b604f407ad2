//! Judges charts: against their manifests, and against the release before them.

pub mod compat;
pub mod differences;
pub mod effects;
pub mod probe;
pub mod rehearse;
pub mod upgrade;
pub mod verify;
