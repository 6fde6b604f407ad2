//! Makes a chart in memory from the analysis of a project. Nothing here reads a file or runs a program.
//!
//! 1. [`placement`] decides where each object goes.
//! 2. The [`rules`] state values and edits into a [`plan`].
//! 3. The resolver ([`resolve`]) composes the edits into one [`template`] tree for each object.
//! 4. Those steps run for each [`variant`] of the manifests, and the [`options`] merge the results.
//! 5. The [`draft`] holds that, with the maintainer's defaults, and the [`assembly`] prints its files.

mod assembly;
mod blueprint;
mod cautions;
mod chart_yaml;
mod defaults;
mod defaults_file;
mod descriptions;
mod draft;
mod effect;
mod examples;
mod file_names;
mod habits;
pub mod hand_written;
mod helpers;
mod inventory;
mod key_set;
mod landing;
mod layout;
mod listed_keys;
pub mod markdown;
mod merged_notes;
mod named_keys;
mod notes;
mod options;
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
mod values_yaml;
mod variant;

use semver::Version;

use self::assembly::Assembly;
use self::draft::Draft;
use self::placement::{Placement, Placements, Template};
use self::release_size::Effort;
use self::variant::Variant;
use crate::kube::Image;
use crate::project::{Analysis, in_variants, workloads};
use crate::support::diagnostic::{Result, Warning};
use crate::support::files::Files;

pub use chart_yaml::default_description;
pub use layout::{FIRST_FILE, LARGE_OBJECTS, SUBCHART, SUBCHART_FOLDER};

pub use blueprint::Blueprint;
pub use effect::{Change, Effect};
pub use helpers::is_helpers_file;
pub use landing::{Landing, Role};
pub use notes::{
    CrdNote, Doubt, FixedImage, ForeignApi, Instance, NamespaceMark, Notes, OptionNote,
};
pub use placement::ChartObject;
pub use plan::Remark;
pub use schema::OPTION_KEYWORD;
pub use value_spec::{Offer, Origin, Original, Usage, ValueSpec};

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
    /// The lock files that have to be written, for its dependencies and those of its siblings.
    pub new_locks: Vec<(std::path::PathBuf, String)>,
    /// The warnings about it and its siblings that some command refuses.
    pub faults: Vec<Warning>,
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
    let Analysis { settings, sources, .. } = analysis;
    let each = || analysis.all().map(|analysis| (&analysis.on, analysis));
    let planned = in_variants(settings, each(), warnings, |analysis, warnings| {
        let placements = Placements::decide(analysis, warnings);
        let mut plan = rules::plan(analysis, &placements.of_objects)?;
        warnings.append(&mut plan.warnings);
        Ok((plan, placements))
    })?;
    settings.misses.require_none()?;
    let (plans, placements): (Vec<_>, Vec<_>) = planned.into_iter().unzip();
    let numbered = each().enumerate().map(|(at, (on, analysis))| (on, (at, analysis)));
    let variants = in_variants(settings, numbered, warnings, |(at, analysis), _| {
        Variant::resolve(analysis, &plans[at], &placements[at])
    })?;
    let draft = Draft::of(variants, &plans, warnings)?;

    let tag = workloads::main_image(&analysis.workloads)
        .map(|image| Image::split(image).tag)
        .filter(|tag| !tag.is_empty());
    let app_version = settings.app_version.clone().or(tag).unwrap_or_else(|| {
        warnings.extend(cautions::of_app_version(analysis, &version));
        version.to_string()
    });
    let identity = Identity { name: settings.name.clone(), version, app_version };
    let Assembly { files, objects, has_subchart } =
        assembly::assemble(analysis, &identity, &draft, warnings)?;

    let blueprint = Blueprint::of(draft, &identity, &objects, has_subchart);
    warnings.extend(cautions::of_secret_defaults(settings, &blueprint));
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
        new_locks: Vec::from_iter(sources.bundle.new_lock.clone()),
        faults: Vec::new(),
    })
}
