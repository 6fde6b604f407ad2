//! The file in which a step of GitHub Actions leaves its outputs.

use std::fs::File;
use std::io::Write;

use crate::support::diagnostic::{Error, Result};
use crate::system::environment;

/// Does nothing outside GitHub Actions.
pub fn append(lines: &str) -> Result<()> {
    let Some(path) = environment::variable("GITHUB_OUTPUT") else { return Ok(()) };
    let file = File::options().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(lines.as_bytes())).map_err(|cause| {
        Error::unwritable(path.as_ref(), &cause).help("fix or unset the variable GITHUB_OUTPUT")
    })
}
