//! One module for each command. They do the work and say what happened; `cli` prints it.

pub mod build;
pub mod bundle;

pub mod check;
pub mod diff;
pub mod explain;
mod folder;
mod follower;
#[cfg(test)]
mod fuzz;
mod generate;
pub mod import;
pub mod init;
pub mod install;
mod locks;
pub mod package;
mod page;
pub mod preview;
mod published_bundle;
mod regenerate;
pub mod rehearse;
pub mod release;
mod session;
pub mod sync;
pub mod verify;
pub mod watch;

pub use session::Session;

use crate::support::diagnostic::Error;

/// What a command found or did. It serialises as the output of `--json`.
pub trait Outcome: serde::Serialize {
    /// The same for a person.
    fn text(&self) -> String;

    /// Why a check said no, if it did.
    fn objection(&self) -> Option<Error> {
        None
    }
}
