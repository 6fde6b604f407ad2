//! Runs the outside programs, with arguments as a list and never through a shell.

use std::io::ErrorKind;
use std::process::{Command, Output, Stdio};

use crate::diagnostic::{Error, Result};

/// The standard output of a command, or `None` if the program is not installed.
/// If it fails, the error carries the program's own words.
pub fn output(command: &mut Command) -> Result<Option<Vec<u8>>> {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    output_as(&words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" "), command)
}

/// Like [`output`], but an error calls the command `shown`.
pub fn output_as(shown: &str, command: &mut Command) -> Result<Option<Vec<u8>>> {
    match finish(shown, command)? {
        Some(done) if !done.status.success() => {
            let said = String::from_utf8_lossy(&done.stderr);
            Err(Error::outside(format!("`{shown}` failed ({})\n{}", done.status, said.trim_end())))
        }
        done => Ok(done.map(|done| done.stdout)),
    }
}

/// Runs a command to its end, whatever that is.
pub fn finish(shown: &str, command: &mut Command) -> Result<Option<Output>> {
    match command.stdin(Stdio::null()).output() {
        Ok(done) => Ok(Some(done)),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::outside(format!("cannot run `{shown}`: {cause}"))),
    }
}
