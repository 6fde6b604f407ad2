//! One module for each command. They do the work and say what happened; `cli` prints it.

pub mod build;
pub mod check;
pub mod init;
pub mod package;

use crate::chart::Chart;
use crate::config::Project;
use crate::diagnostic::{Error, Failure, Result, Warning, counted};
use crate::generate::generate;
use crate::input::Loader;
use crate::version;

/// What a command found or did. It serialises as the output of `--json`.
pub trait Outcome: serde::Serialize {
    /// The same for a person.
    fn text(&self) -> String;

    /// Why a check said no, if it did.
    fn objection(&self) -> Option<Error> {
        None
    }
}

/// What the steps of one run share.
#[derive(Default)]
pub struct Session {
    pub deny_warnings: bool,
    pub warnings: Vec<Warning>,
    loader: Loader,
}

impl Session {
    pub fn new(deny_warnings: bool) -> Self {
        Self { deny_warnings, ..Self::default() }
    }

    /// Every chart, in memory, so that a fault in the last leaves even the first unwritten.
    fn generate_all(&mut self, project: &Project) -> Result<Vec<Chart>> {
        let mut charts = Vec::new();
        for settings in &project.charts {
            let version = version::resolve(project, settings)?;
            charts.push(generate(settings, version, &mut self.loader, &mut self.warnings)?);
        }
        self.heed_warnings()?;
        Ok(charts)
    }

    fn heed_warnings(&self) -> Result<()> {
        if !self.deny_warnings || self.warnings.is_empty() {
            return Ok(());
        }
        Err(Error::new(
            Failure::CheckSaidNo,
            format!("--deny-warnings stops at {}", counted(self.warnings.len(), "warning")),
        )
        .help("mend each, or list its name under `allow` in release.toml"))
    }
}
