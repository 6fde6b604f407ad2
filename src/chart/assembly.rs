//! Lays a draft out as files, with the CRDs and other large objects where they fit.

use std::collections::BTreeMap;

use super::layout::{FIRST_FILE, LARGE_OBJECTS, Layout, SUBCHART, SUBCHART_FOLDER};
use super::release_size::{Effort, File, RELEASE_LIMIT, Renders};
use super::sections::{Printed, Section};
use super::template::{Definition, Printer, TargetChart};
use super::values::Member;
use super::{
    ChartObject, Draft, Identity, Placement, Template, chart_yaml, defaults_file, file_names,
    helpers, options, release_size, size, text_files, values_yaml,
};
use crate::config::{CrdMode, Settings};
use crate::helm::files::DEFAULTS_FILE;
use crate::helm::lock::Resolved;
use crate::helm::{Dependency, lock};
use crate::kube::ObjectIdx;
use crate::project::Analysis;
use crate::support::diagnostic::{Result, Warning};
use crate::support::files::Files;
use crate::support::parallel;

/// `auto` leaves this much of the release Secret to the estimate's error and the installer's values.
const HEADROOM: usize = RELEASE_LIMIT / 5;

pub struct Assembly {
    pub files: Files,
    pub objects: BTreeMap<ObjectIdx, ChartObject>,
    pub has_subchart: bool,
}

pub fn assemble(
    analysis: &Analysis,
    identity: &Identity,
    draft: &Draft,
    warnings: &mut Vec<Warning>,
) -> Result<Assembly> {
    let templates: Vec<&Template> =
        draft.combined.templates.iter().filter(|template| !template.tree.is_absent()).collect();
    let has = |placement| templates.iter().any(|template| template.placement == placement);
    let has_crds = has(Placement::Crd) || has(Placement::InstalledOnce);
    let mode = analysis.settings.crds.value;
    let subchart_prefix = format!("{}.{SUBCHART}", identity.name);
    let main = TargetChart {
        prefix: &identity.name,
        subchart: None,
        merged: Some(&draft.combined.merged),
        values: Some(&draft.values),
    };
    let charts = [main, TargetChart { prefix: &subchart_prefix, subchart: Some(SUBCHART), ..main }];
    let mut layout = Layout {
        analysis,
        identity,
        draft,
        charts,
        has_subchart: has_crds && mode == CrdMode::Subchart,
        moves_large_objects: false,
    };
    let names =
        file_names::assign(&templates.iter().map(|template| &template.id).collect::<Vec<_>>());
    let of_objects =
        names.iter().zip(&templates).map(|(name, template)| Section::Object(name, template));
    let sections: Vec<Section> = [Section::Documents, Section::Schema, Section::Values]
        .into_iter()
        .chain(of_objects)
        .collect();
    let mut printed = layout.print(&sections)?;

    let mut may_not_fit = false;
    let files = layout.measured(&sections, &printed);
    if !release_size::is_surely_below(RELEASE_LIMIT - HEADROOM, &files) {
        let rendered = release_size::rendered(&files, Effort::Sample);
        let room = (RELEASE_LIMIT - HEADROOM).saturating_sub(rendered);
        may_not_fit = release_size::stored_fills(room, &files);
        if may_not_fit && has_crds && mode.is_automatic() {
            layout.has_subchart = true;
            layout.print_again(&sections, &mut printed, |template| {
                template.placement != Placement::Template
            })?;
            may_not_fit = release_size::stored_fills(room, &layout.measured(&sections, &printed));
        }
        if may_not_fit && sections.iter().any(|section| section.is_large(&layout)) {
            layout.moves_large_objects = true;
            layout.print_again(&sections, &mut printed, |template| {
                template.placement == Placement::Template
            })?;
        }
    }

    let assembly = layout.assemble(&sections, printed)?;
    size::require_loadable(&assembly.files)?;
    let mut plain = assembly.objects.clone();
    plain.retain(|&object, _| !layout.is_of_an_option(object));
    let files = File::all_of(&assembly.files, Some((analysis.manifests, &plain)));
    let exceeding =
        |effort| Some(release_size::total(&files, effort)).filter(|bytes| *bytes > RELEASE_LIMIT);
    if may_not_fit
        && let Some(bytes) = exceeding(Effort::Quick).and_then(|_| exceeding(Effort::Exact))
    {
        warnings.push(too_large(analysis.settings, has(Placement::Crd), bytes, &assembly.files));
    }
    Ok(assembly)
}

impl Layout<'_> {
    fn print(&self, sections: &[Section]) -> Result<Vec<Printed>> {
        parallel::map(sections, |section| section.print(self)).into_iter().collect()
    }

    /// Prints anew the objects that may move to a new subchart, and the schema, which has to admit its key.
    fn print_again(
        &self,
        sections: &[Section],
        printed: &mut [Printed],
        may_move: fn(&Template) -> bool,
    ) -> Result<()> {
        let stale = sections.iter().zip(printed).filter(|(section, _)| match section {
            Section::Object(_, template) => may_move(template),
            other => matches!(other, Section::Schema),
        });
        parallel::map(stale, |(section, old)| section.print(self).map(|new| *old = new))
            .into_iter()
            .collect()
    }

    /// A release has to fit with its options on, so their objects count as rendered.
    fn is_of_an_option(&self, object: ObjectIdx) -> bool {
        object.0 >= self.draft.variants[0].templates.len()
    }

    /// The files that decide the size of the release.
    fn measured<'p>(&'p self, sections: &[Section], printed: &'p [Printed]) -> Vec<File<'p>> {
        let of_overlay = self.analysis.overlay.files().map(|(path, content)| File {
            path,
            content,
            renders: Renders::Unknown,
        });
        let mut files: Vec<File> = of_overlay.collect();
        for (section, printed) in sections.iter().zip(printed) {
            let renders = match section {
                Section::Object(_, template) if !self.is_of_an_option(template.object) => {
                    Renders::of(template.object, self.analysis.manifests)
                }
                _ => Renders::Unknown,
            };
            files.extend(printed.files.iter().map(|(path, text)| File {
                path,
                content: text.as_bytes(),
                renders,
            }));
        }
        files
    }

    fn assemble(&self, sections: &[Section], printed: Vec<Printed>) -> Result<Assembly> {
        let files = self.files(printed)?;
        let mut objects = BTreeMap::new();
        for section in sections {
            let Section::Object(name, template) = section else { continue };
            let folders = [
                ("", "templates/"),
                (SUBCHART_FOLDER, "templates/"),
                ("", ""),
                (SUBCHART_FOLDER, ""),
            ];
            let mut paths =
                folders.into_iter().map(|(chart, folder)| [chart, folder, name].concat());
            if let Some(file) = paths.find(|path| files.contains_key(path)) {
                objects.insert(template.object, ChartObject { id: template.id.clone(), file });
            }
        }
        Ok(Assembly { files, objects, has_subchart: self.has_subchart })
    }

    /// Adds what depends on all the sections, and what is not generated.
    fn files(&self, printed: Vec<Printed>) -> Result<Files> {
        let (Analysis { settings, overlay, sources, .. }, identity) =
            (self.analysis, self.identity);
        let bundle = &sources.bundle;
        let [mut main, subchart] = self.charts.map(Printer::new);
        let (mut files, mut helpers_of_subchart) = (Files::new(), subchart.helpers);
        let mut add = |path: String, text: String| _ = files.insert(path, text.into_bytes());
        for Printed { files, helpers: [of_main, of_subchart] } in printed {
            for (path, text) in files {
                add(path, text);
            }
            main.helpers.extend(of_main);
            helpers_of_subchart.extend(of_subchart);
        }
        let mut shared = String::new();
        for Definition { name, about, tree, .. } in &self.draft.combined.definitions {
            shared += &format!("\n{}", main.definition_file(name, about, tree));
        }
        add(DEFAULTS_FILE.into(), defaults_file::text(&self.draft.values));
        // NOTES.txt calls this.
        main.helpers.extend(["restoreGroups".to_owned()]);
        add(options::FILE.into(), self.draft.combined.print(&mut main));
        if self.draft.values.standard("extraObjects").is_some() {
            main.helpers.extend(["strings".into(), "yaml".into()]);
            add("templates/extra-objects.yaml".into(), text_files::extra_objects(self)?);
        }

        let mut entries = bundle.entries.clone();
        let subcharts = [
            (self.has_subchart, SUBCHART, "CRDs"),
            (self.moves_large_objects, LARGE_OBJECTS, "large objects"),
        ];
        for (_, name, contents) in subcharts.into_iter().filter(|(exists, ..)| *exists) {
            let version = identity.version.to_string();
            let declared =
                Dependency { name: name.into(), version: version.clone(), ..Dependency::default() };
            entries.push(Resolved { declared, version });
            add(
                format!("charts/{name}/Chart.yaml"),
                chart_yaml::subchart(name, contents, identity),
            );
        }
        if self.has_subchart {
            add(format!("{SUBCHART_FOLDER}values.yaml"), self.subchart_values());
            for (path, text) in helpers::files(self, self.charts[1].prefix, &helpers_of_subchart)? {
                add(format!("{SUBCHART_FOLDER}{path}"), text);
            }
        }
        if !bundle.entries.is_empty() {
            add("Chart.lock".into(), lock::text(&entries));
        }
        add("Chart.yaml".into(), chart_yaml::main(self, &entries));
        add(".helmignore".into(), text_files::HELMIGNORE.into());
        // The rule for certificates is the only one with definitions of its own.
        for (path, text) in helpers::files(self, self.charts[0].prefix, &main.helpers)? {
            let more = if path == helpers::topic_file("certificates") { &shared } else { "" };
            add(path, text + more);
        }
        files.retain(|_, content| !content.is_empty());
        files.extend(bundle.files.clone());
        overlay.lay_over(&mut files, settings)?;
        // Helm renders the deepest file first, and of those the last by name.
        let templates =
            files.keys().filter(|path| path.starts_with("templates/") && !path.contains("/_"));
        if let Some(first) = templates.max_by_key(|path| (path.matches('/').count(), *path))
            && let Some((folder, _)) = first.rsplit_once('/')
            && overlay.files().any(|(path, _)| path == first)
        {
            let text = format!(
                "{{{{- /* This comes before the templates around it. */}}}}\n{{{{- include \"{}.restoreGroups\" $ }}}}\n",
                identity.name
            );
            files.insert(format!("{folder}/{FIRST_FILE}"), text.into_bytes());
        }
        Ok(files)
    }

    /// The subchart has defaults of its own so that it can be linted alone; the parent's take precedence.
    fn subchart_values(&self) -> String {
        let of_crds = match self.draft.values.member(SUBCHART) {
            Some(Member::Group(group)) => Some(group.members()),
            _ => None,
        };
        let global = self.draft.values.member("global").map(|member| ("global", member));
        values_yaml::text(global.into_iter().chain(of_crds.into_iter().flatten()))
    }
}

fn too_large(settings: &Settings, has_managed_crds: bool, bytes: usize, files: &Files) -> Warning {
    let counted = files
        .iter()
        .filter(|(path, _)| path.contains("templates/") || !path.starts_with("charts/"));
    let largest = counted
        .max_by_key(|(_, content)| content.len())
        .map(|(path, _)| path.as_str())
        .unwrap_or_default();
    let fix = match settings.crds.value {
        CrdMode::Templates if has_managed_crds => {
            "set `crds = \"auto\"`, which moves the CRDs where they count a third as much"
        }
        _ if has_managed_crds => {
            "set `crd-descriptions = false`; or `crds = \"crds\"`, where CRDs do not count but are never \
             upgraded; or split the chart with `include` and `exclude`"
        }
        _ => "split the chart with `include` and `exclude`",
    };
    size::too_large(bytes)
        .at(settings.crds.place.clone())
        .help(format!("{fix}; the largest file that counts is {largest}"))
}
