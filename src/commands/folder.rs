//! The folder of a chart or of a bundle, as `build` and `release` are about to write it.

use std::path::PathBuf;

use crate::chart::Chart;
use crate::config::Project;
use crate::olm::Bundle;
use crate::support::diagnostic::{Lint, Result, Warning, listing};
use crate::support::files::Files;
use crate::system::hand_edits;
use crate::system::output::{self, Output};

pub struct Folder<'a> {
    pub path: PathBuf,
    pub files: &'a Files,
    /// The `allow` of the chart or the bundle.
    allowed: &'a [Lint],
}

impl<'a> Folder<'a> {
    pub fn of_chart(project: &'a Project, chart: &'a Chart) -> Self {
        let name = &chart.identity.name;
        let settings = project.charts.iter().find(|settings| settings.name == *name);
        let allowed = settings.map_or(&[][..], |settings| &settings.allow);
        Self { path: project.folder(name), files: &chart.files, allowed }
    }

    pub fn of_bundle(project: &'a Project, bundle: Option<&'a Bundle>) -> Option<Self> {
        let (chart, settings) = project.bundled()?;
        let path = project.bundle_folder(&chart.name);
        Some(Self { path, files: &bundle?.files, allowed: &settings.allow })
    }

    /// Refuses a folder that may not be replaced. It warns of edits by hand while `--deny-warnings` can still save them.
    pub fn inspect(&self, warnings: &mut Vec<Warning>) -> Result<()> {
        output::require_replaceable(&self.path)?;
        if !self.allowed.contains(&Lint::EditedByHand) {
            warnings.extend(self.warning_of_hand_edits());
        }
        Ok(())
    }

    fn warning_of_hand_edits(&self) -> Option<Warning> {
        output::header(&self.path)?;
        // Another run may be replacing the folder. A lasting fault is reported when we write.
        let found = output::read(&self.path).ok()?;
        let edits = hand_edits::find(&self.path, found, self.files)?;
        let message = format!(
            "{} is generated, so its edits by hand are replaced: {}",
            self.path.display(),
            listing(edits.files.keys())
        );
        Some(Warning::new(Lint::EditedByHand, message).help(format!(
            "make them in the manifests, release.toml or the overlay; the run that replaces the files saves them in {}",
            self.path.with_file_name(edits.saved_in).display()
        )))
    }

    /// The result is the files that were in the folder, and are gone now.
    pub fn write(&self, output: &Output) -> Result<Vec<String>> {
        output.replace_folder(&self.path, self.files)
    }
}
