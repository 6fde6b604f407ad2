//! Runs the outside programs, with arguments as a list and never through a shell.

use std::io::ErrorKind;
use std::process::{Command, Stdio};

use crate::diagnostic::{Error, Result};

/// The standard output of a command, or `None` if the program is not installed.
/// If it fails, the error carries the program's own words.
pub fn output(command: &mut Command) -> Result<Option<Vec<u8>>> {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let shown = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    match command.stdin(Stdio::null()).output() {
        Ok(done) if done.status.success() => Ok(Some(done.stdout)),
        Ok(done) => {
            let said = String::from_utf8_lossy(&done.stderr);
            Err(Error::outside(format!("`{shown}` failed ({})\n{}", done.status, said.trim_end())))
        }
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::outside(format!("cannot run `{shown}`: {cause}"))),
    }
}
