//! Makes a chart in memory from the analysis of a project. Nothing here reads a file or runs a program.
//!
//! 1. [`placement`] decides where each object goes.
//! 2. The [`rules`] state values and edits into a [`plan`].
//! 3. The resolver ([`resolve`]) composes the edits into one [`template`] tree for each object.
//! 4. The [`draft`] adds the maintainer's defaults, and finds the fields that each value reaches.
//! 5. The [`layout`] prints the files.

mod blueprint;
mod chart_yaml;
mod defaults;
mod draft;
mod file_names;
pub mod hand_written;
mod inventory;
mod landing;
mod layout;
pub mod markdown;
mod notes;
mod placement;
mod plan;
pub mod release_size;
mod resolve;
mod rules;
mod schema;
mod sections;
pub mod size;
pub mod template;
#[cfg(test)]
mod tests;
mod text_files;
mod value_spec;
mod values;

use std::sync::Arc;

use draft::{Draft, Template};
use layout::Assembly;
use placement::{Placement, Placements};
use release_size::Effort;
use semver::Version;

use crate::kube::Image;
use crate::project::{Analysis, workloads};
use crate::support::diagnostic::{Lint, Result, Warning};
use crate::support::files::Files;

pub use layout::{SUBCHART, SUBCHART_FOLDER};

pub use blueprint::{Blueprint, Change, ChartObject, Effect};
pub use landing::{Landing, Role};
pub use notes::{CrdNote, Doubt, ForeignApi, NamespaceMark, Notes};
pub use plan::Remark;
pub use value_spec::{Offer, Origin, Original, ValueSpec};

/// What names one release of a chart.
#[derive(Debug, Clone, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    pub name: String,
    pub version: Version,
    pub app_version: String,
}

#[derive(Debug)]
pub struct Chart {
    pub identity: Identity,
    /// How many objects of the manifests the chart holds.
    pub objects: usize,
    pub files: Files,
    /// A hand-written chart has no blueprint.
    pub blueprint: Option<Blueprint>,
    /// The `--image` flags that found an image in the chart.
    pub image_flags: Vec<String>,
    /// The lock file of the chart's dependencies, if that has to be written.
    pub new_lock: Option<(std::path::PathBuf, String)>,
}

impl Chart {
    /// How much of Helm's release Secret the chart takes with its default values.
    pub fn release_bytes(&self) -> usize {
        let generated =
            self.blueprint.as_ref().map(|blueprint| (&*blueprint.manifests, &blueprint.objects));
        release_size::total(&release_size::File::all_of(&self.files, generated), Effort::Exact)
    }

    /// The namespace to render into unless another is asked for: that of the manifests.
    pub fn home_namespace(&self) -> &str {
        self.blueprint
            .as_ref()
            .and_then(|blueprint| blueprint.manifests.namespace.as_deref())
            .unwrap_or("default")
    }
}

pub fn generate(
    analysis: &Analysis,
    version: Version,
    warnings: &mut Vec<Warning>,
) -> Result<Chart> {
    let placements = Placements::decide(analysis, warnings);
    let mut plan = rules::plan(analysis, &placements.of_objects)?;
    let of_rules = std::mem::take(&mut plan.warnings);
    let mut draft = Draft::of(analysis, &plan, &placements)?;
    warnings.extend(of_rules);
    warnings.extend(defaults::warn_of_hidden_values(&draft.values, &draft.landings));

    let Analysis { settings, sources, .. } = analysis;
    let tag = workloads::main_image(&analysis.workloads)
        .map(|image| Image::split(image).tag)
        .filter(|tag| !tag.is_empty());
    let app_version = settings.app_version.clone().or(tag).unwrap_or_else(|| version.to_string());
    let identity = Identity { name: settings.name.clone(), version, app_version };
    let Assembly { files, objects, has_subchart } =
        layout::assemble(analysis, &identity, &draft, warnings)?;

    let own_files = analysis.overlay.files().map(|(path, _)| path.to_owned());
    let other_charts = settings
        .dependencies
        .iter()
        .map(|dependency| format!("charts/{}/", dependency.value.key()));
    let with_landings =
        |spec: &ValueSpec| (spec.clone(), draft.landings.remove(&spec.key).unwrap_or_default());
    let blueprint = Blueprint {
        manifests: Arc::clone(&sources.manifests),
        values: draft.values.all().into_iter().map(with_landings).collect(),
        foreign_groups: draft.values.open_groups(),
        hand_written: own_files.chain(other_charts).collect(),
        effects: draft.effects,
        notes: draft.notes,
        objects,
        has_subchart,
        may_move_crds: settings.crds.value.is_automatic(),
        allows_dangling: settings.allow.contains(&Lint::DanglingReference),
    };
    Ok(Chart {
        identity,
        objects: blueprint
            .objects
            .keys()
            .filter(|object| object.0 < analysis.manifests.objects.len())
            .count(),
        files,
        blueprint: Some(blueprint),
        image_flags: sources.image_flags.clone(),
        new_lock: sources.bundle.new_lock.clone(),
    })
}
