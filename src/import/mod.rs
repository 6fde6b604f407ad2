//! Turns an existing chart into rules, so that the chart which they give can take its place.
//!
//! 1. `old_chart` stages it, and `check::effects` learns what each key does.
//! 2. `homes` pairs its objects with the manifests', and finds the others a place.
//! 3. `identity` keeps its names, selectors and labels. What rules cannot say goes into the `layer`.
//! 4. `units` groups the keys, and `ways` lists how each might be said, the plainest first.
//! 5. `rounds` builds the chart, has Helm judge each key, and takes the next way where one falls short.
//! 6. `report` says what an installer will notice.
//!
//! All of it happens in a scratch folder. The caller writes the files.

mod chart_table;
mod conditions;
mod declaration;
mod defaults;
mod defines;
mod dependencies;
mod document;
mod exposes;
mod homes;
mod identity;
mod idle;
mod json_patch;
mod layer;
mod layer_files;
mod marks;
mod names;
mod old_chart;
mod overlay;
mod overlay_values;
mod pairing;
mod pins;
mod preparation;
mod proposal;
mod renames;
mod report;
mod rounds;
mod sites;
mod standard;
mod switches;
mod texts;
mod translation;
mod tree;
mod units;
mod value_tables;
mod ways;
mod workbench;

use std::path::Path;

pub use pins::Pins;
pub use report::Report;

use crate::chart::Chart;
use crate::config::{Overrides, Project};
use crate::project::input::Loader;
use crate::support::diagnostic::{Result, Warning};
use crate::support::files::Files;
use crate::system::helm::Helm;

/// Where the layer and the overlay go, beside release.toml.
pub const FOLDER: &str = "kustochart";

pub struct Request<'a> {
    /// The old chart.
    pub chart: &'a Files,
    /// The way from `root` to its folder or archive.
    pub chart_path: &'a str,
    /// The folder of release.toml.
    pub root: &'a Path,
    pub manifests: &'a [String],
    pub flags: &'a Overrides,
    pub helm_arguments: &'a [String],
    pub helm: &'a Helm,
    pub announce: fn(&str),
    pub generate: Generate,
}

/// Builds the one chart of a project.
pub type Generate = fn(&Project, &mut Loader, &Helm) -> Result<(Chart, Vec<Warning>)>;

pub struct Imported {
    pub release_toml: String,
    /// The files of [`FOLDER`].
    pub files: Files,
    pub report: Report,
    pub warnings: Vec<Warning>,
}

/// `loader` may have read the manifests already.
pub fn run(request: &Request, loader: Loader) -> Result<Imported> {
    let mut workbench = workbench::Workbench::new(request, loader)?;
    let manifests = workbench.manifests()?;
    let old = old_chart::OldChart::study(request)?;
    rounds::settle(&old, &manifests, &mut workbench)
}
