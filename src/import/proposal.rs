//! One attempt at the files that replace the old chart.

use std::collections::{BTreeMap, BTreeSet};

use super::document::{Document, Table};
use super::homes::Homes;
use super::identity::{self, Labels};
use super::layer_files::LayerFiles;
use super::old_chart::OldChart;
use super::overlay::Overlay;
use super::pins::PinnedImage;
use super::standard::Standard;
use super::units::{self, Unit};
use super::workbench::{Loaded, Reading};
use super::{
    Request, chart_table, names, overlay_values, preparation, switches, value_tables, ways,
};
use crate::support::diagnostic::Lint;
use crate::support::files::Files;

pub struct Proposal<'a> {
    pub old: &'a OldChart<'a>,
    pub manifests: &'a [Loaded],
    pub homes: Homes,
    pub overlay: Overlay,
    pub names: Vec<(String, String)>,
    pub labels: Labels,
    /// The old chart's images, by the name of the manifests' image.
    pub images: BTreeMap<String, PinnedImage>,
    pub texts: Vec<Table>,
    pub units: Vec<Unit<'a>>,
    /// The standard values are known after a first build, which has no rules for values.
    pub standard: Option<Vec<Standard>>,
    pub version: String,
    pub has_checksums: bool,
    pub allow: Vec<Lint>,
    /// The lines that a build has refused.
    pub refused: BTreeSet<String>,
}

impl<'a> Proposal<'a> {
    pub fn new(old: &'a OldChart<'a>, manifests: &'a [Loaded], mut homes: Homes) -> Self {
        let labels = identity::keep(old, &mut homes);
        let (mut units, mut images) = (units::of(old, &homes), BTreeMap::new());
        for unit in units.iter_mut().filter(|unit| !ways::is_name_override(unit)) {
            if switches::may_switch(unit) {
                unit.switched = switches::find(old, unit, &mut homes);
            }
        }
        for unit in units.iter_mut().filter(|unit| !ways::is_name_override(unit)) {
            preparation::prepare(unit, &mut homes.layer, &mut images);
        }
        Self {
            old,
            manifests,
            overlay: Overlay::default(),
            names: names::entries(old, &homes.layer),
            homes,
            labels,
            images,
            texts: Vec::new(),
            units,
            standard: None,
            version: old.version.to_string(),
            has_checksums: true,
            allow: Vec::new(),
            refused: BTreeSet::new(),
        }
    }

    /// release.toml, and the files of the folder beside it. `project` leads from there to the user's files.
    pub fn write(
        &self,
        request: &Request,
        project: &str,
        reading: Reading,
    ) -> (Document<'_>, Files) {
        let layer = LayerFiles::of(&self.homes, self.manifests, request.root, project, reading);
        let mut overlay = self.overlay.files.clone();
        overlay
            .extend(overlay_values::text(self).map(|text| ("values.yaml".to_owned(), text.into())));

        let start = format!(
            "# How kustochart makes this project's Helm chart. Run `kustochart build` after a change.\n\
             # The rules keep the names and values of {} {}.\n\n[[chart]]\n",
            self.old.metadata.name, self.old.metadata.version
        );
        let mut document = Document::new(&start, &self.refused);
        chart_table::settings(self, request, &layer, !overlay.is_empty(), &mut document);
        value_tables::lists(self, &mut document);
        chart_table::tables(self, project, &mut document);
        value_tables::tables(self, &mut document);

        let mut files = layer.files;
        files.extend(self.old.copied_dependencies.clone());
        files.extend(
            overlay.into_iter().map(|(path, content)| (format!("overlay/{path}"), content)),
        );
        (document, files)
    }
}
