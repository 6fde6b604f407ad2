//! Runs the user's Helm.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use crate::diagnostic::{Error, Result};
use crate::program;

#[derive(Debug, Clone)]
pub struct Helm {
    program: PathBuf,
}

impl Helm {
    /// The one that `--helm` names, or the one on PATH.
    pub fn new(program: Option<PathBuf>) -> Self {
        Self { program: program.unwrap_or_else(|| "helm".into()) }
    }

    /// Its standard output.
    pub fn run<A: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = A>) -> Result<Vec<u8>> {
        program::output(Command::new(&self.program).args(arguments))?.ok_or_else(|| {
            Error::outside(format!(
                "this needs Helm, and `{}` was not found",
                self.program.display()
            ))
            .help("install Helm 3.14 or later, or name it with --helm")
        })
    }
}
