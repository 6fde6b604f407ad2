//! One module for each command. They do the work and say what happened; `cli` prints it.

pub mod build;
pub mod check;
pub mod init;
pub mod package;

use crate::chart::Chart;
use crate::config::Project;
use crate::dependencies::Supply;
use crate::diagnostic::{Error, Failure, Result, Warning, counted};
use crate::generate::Generator;
use crate::helm::Helm;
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
pub struct Session {
    pub warnings: Vec<Warning>,
    deny_warnings: bool,
    helm: Helm,
    loader: Loader,
}

impl Session {
    pub fn new(deny_warnings: bool, helm: Helm) -> Self {
        Self { warnings: Vec::new(), deny_warnings, helm, loader: Loader::default() }
    }

    fn generator(&mut self, project: &Project) -> Generator<'_> {
        let supply = Supply::Helm(&self.helm);
        Generator {
            loader: &mut self.loader,
            supply,
            warnings: &mut self.warnings,
            stamps_may_miss: project.charts.len() > 1,
        }
    }

    /// Every chart, in memory, so that a fault in the last leaves even the first unwritten.
    fn generate_all(&mut self, project: &Project) -> Result<Vec<Chart>> {
        let mut charts = Vec::new();
        for settings in &project.charts {
            charts.push(
                self.generator(project).chart(settings, version::resolve(project, settings)?)?,
            );
        }
        let mut stamps = project
            .charts
            .iter()
            .flat_map(|settings| &settings.stamps)
            .map(|stamp| &stamp.written.value);
        if let Some(unused) =
            stamps.find(|stamp| !charts.iter().any(|chart| chart.stamps.contains(stamp)))
        {
            return Err(Error::input(format!("`--image {unused}` finds no image to replace in any chart"))
                .help("write NAME=REF with the name of an image of the manifests, or set `main` in release.toml"));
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

/// Records the versions that a chart's dependencies have been resolved to.
fn save_lock(chart: &Chart) -> Result<()> {
    chart.new_lock.iter().try_for_each(|(path, text)| {
        std::fs::write(path, text).map_err(|cause| Error::unwritable(path, &cause))
    })
}
