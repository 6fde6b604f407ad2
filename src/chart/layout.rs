//! Lays a draft out as files, with the CRDs where they fit.

use std::collections::{BTreeSet, HashMap};

use super::pieces::{self, Piece, Printed};
use super::size::{self, Estimate};
use super::values::{self, Member};
use super::{Chart, Draft, Identity, Placement, Template, chart_yaml, file_names, frame};
use crate::chart::template::{Printer, Scope};
use crate::config::{CrdMode, Settings};
use crate::helm::Dependency;
use crate::helm::lock::{self, Resolved};
use crate::kube::Id;
use crate::project::Overlay;
use crate::project::dependencies::Bundle;
use crate::support::diagnostic::{Lint, Result, Warning};
use crate::support::files::Files;
use crate::support::parallel;

/// The subchart is named after the key of its values, so it receives them with no wiring.
pub const SUBCHART: &str = "crds";
pub const SUBCHART_FOLDER: &str = "charts/crds/";
/// `auto` leaves this much of the release Secret to the estimate's error and the installer's values.
const HEADROOM: usize = size::RELEASE_LIMIT / 5;

/// What goes into a chart besides its draft.
pub struct Parts<'a> {
    pub settings: &'a Settings,
    pub identity: Identity,
    pub image_flags: Vec<String>,
    pub overlay: &'a Overlay,
    pub bundle: Bundle,
}

/// Gives the chart, and for each object of the manifests the file that renders it.
pub fn assemble(
    parts: Parts,
    draft: &Draft,
    warnings: &mut Vec<Warning>,
) -> Result<(Chart, Vec<Option<String>>)> {
    let is_ever_rendered = |template: &&Template| {
        template.placement != Placement::LeftOut
            && template.conditions.iter().all(|condition| condition.truth() != Some(false))
    };
    let templates: Vec<&Template> = draft.templates.iter().filter(is_ever_rendered).collect();
    let names =
        file_names::assign(&templates.iter().map(|template| &template.id).collect::<Vec<_>>());
    let objects =
        names.iter().zip(&templates).map(|(path, template)| Piece::Object(path, template));
    let pieces: Vec<Piece> =
        [Piece::Documents, Piece::Schema, Piece::Values].into_iter().chain(objects).collect();
    let has = |placement| templates.iter().any(|template| template.placement == placement);
    let has_crds = has(Placement::Crd) || has(Placement::InstalledOnce);

    let mode = parts.settings.crds.value;
    let subchart_prefix = format!("{}.{SUBCHART}", parts.identity.name);
    let scopes = [
        Scope { prefix: &parts.identity.name, subchart: None },
        Scope { prefix: &subchart_prefix, subchart: Some(SUBCHART) },
    ];
    let mut layout = Layout {
        parts: &parts,
        draft,
        scopes,
        has_subchart: has_crds && mode == CrdMode::Subchart,
    };
    let mut printed = layout.print(&pieces)?;
    let own = printed
        .iter()
        .flat_map(|printed| &printed.files)
        .map(|(path, text)| (path.as_str(), text.as_bytes()));
    let mut estimate =
        Estimate::unless_below(size::RELEASE_LIMIT - HEADROOM, own.chain(parts.overlay.files()));
    if let Some(estimate) =
        estimate.as_mut().filter(|_| has_crds && matches!(mode, CrdMode::Auto | CrdMode::Crds))
    {
        estimate.total -= estimate.stored_crds;
        layout.has_subchart = true;
        let (moving, staying): (Vec<_>, Vec<_>) =
            pieces.into_iter().zip(printed).partition(|(piece, _)| piece.depends_on_subchart());
        let moving: Vec<Piece> = moving.into_iter().map(|(piece, _)| piece).collect();
        printed = layout
            .print(&moving)?
            .into_iter()
            .chain(staying.into_iter().map(|(_, printed)| printed))
            .collect();
    }
    let files = layout.files(printed)?;
    size::require_loadable(&files)?;
    if let Some(estimate) = estimate.filter(|estimate| estimate.total > size::RELEASE_LIMIT) {
        warnings.push(too_large(parts.settings, has(Placement::Crd), estimate.total, &files));
    }

    let homes: HashMap<&Id, &String> =
        templates.iter().map(|template| &template.id).zip(&names).collect();
    let file = |template: &Template| {
        let path = homes.get(&template.id)?;
        let folders =
            [("", "templates/"), (SUBCHART_FOLDER, "templates/"), ("", ""), (SUBCHART_FOLDER, "")];
        folders
            .into_iter()
            .map(|(chart, folder)| [chart, folder, path].concat())
            .find(|path| files.contains_key(path))
    };
    let placed: Vec<Option<String>> =
        draft.templates.iter().filter(|template| template.written.is_some()).map(file).collect();
    let objects = placed.iter().flatten().count();
    let Parts { identity, image_flags, bundle, .. } = parts;
    Ok((
        Chart { identity, objects, files, blueprint: None, image_flags, new_lock: bundle.new_lock },
        placed,
    ))
}

pub struct Layout<'a> {
    pub parts: &'a Parts<'a>,
    pub draft: &'a Draft<'a>,
    /// That of the chart, and that of its subchart.
    pub scopes: [Scope<'a>; 2],
    pub has_subchart: bool,
}

impl Layout<'_> {
    fn print(&self, pieces: &[Piece]) -> Result<Vec<Printed>> {
        parallel::map(pieces, |piece| piece.print(self)).into_iter().collect()
    }

    /// Adds what depends on all the pieces, and what is not generated.
    fn files(&self, printed: Vec<Printed>) -> Result<Files> {
        let Parts { settings, identity, overlay, bundle, .. } = self.parts;
        let [mut main, subchart] = self.scopes.map(Printer::new);
        let (mut files, mut helpers_of_subchart) = (Files::new(), subchart.helpers);
        let mut add = |path: String, text: String| _ = files.insert(path, text.into_bytes());
        for Printed { files, helpers: [of_main, of_subchart] } in printed {
            files.into_iter().for_each(|(path, text)| add(path, text));
            main.helpers.extend(of_main);
            helpers_of_subchart.extend(of_subchart);
        }
        let shared = pieces::definitions(&mut main, &self.draft.definitions);
        if self.draft.values.member("extraObjects").is_some() {
            main.helpers.insert("yaml");
            add("templates/extra-objects.yaml".into(), frame::extra_objects(&identity.name)?);
        }
        let helpers = |scope: Scope, called: &BTreeSet<&str>| {
            frame::helpers(self.parts, scope.prefix, called)
        };

        let mut entries = bundle.entries.clone();
        if self.has_subchart {
            let version = identity.version.to_string();
            let declared = Dependency {
                name: SUBCHART.into(),
                version: version.clone(),
                ..Dependency::default()
            };
            entries.push(Resolved { declared, version });
            add(format!("{SUBCHART_FOLDER}Chart.yaml"), chart_yaml::subchart(SUBCHART, identity));
            add(format!("{SUBCHART_FOLDER}values.yaml"), self.subchart_values());
            add(
                format!("{SUBCHART_FOLDER}templates/_helpers.tpl"),
                helpers(self.scopes[1], &helpers_of_subchart)?,
            );
        }
        if !bundle.entries.is_empty() {
            add("Chart.lock".into(), lock::text(&entries));
        }
        add("Chart.yaml".into(), chart_yaml::main(self.parts, &self.draft.notes, &entries));
        add(".helmignore".into(), frame::HELMIGNORE.into());
        add("templates/_helpers.tpl".into(), helpers(self.scopes[0], &main.helpers)? + &shared);
        files.retain(|_, content| !content.is_empty());
        files.extend(bundle.files.clone());
        overlay.lay_over(&mut files, settings)?;
        Ok(files)
    }

    /// Its own defaults let the subchart be linted alone; the parent's take precedence.
    fn subchart_values(&self) -> String {
        let own = match self.draft.values.member(SUBCHART) {
            Some(Member::Group(group)) => Some(group.members()),
            _ => None,
        };
        let global = self.draft.values.member("global").map(|member| ("global", member));
        values::to_yaml(global.into_iter().chain(own.into_iter().flatten()))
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
    let cure = match settings.crds.value {
        CrdMode::Templates if has_managed_crds => {
            "set `crds = \"auto\"`, which moves the CRDs where they count a third as much"
        }
        _ if has_managed_crds => {
            "set `crd-descriptions = false`; or `crds = \"crds\"`, where CRDs do not count but are never \
             upgraded; or split the chart with `include` and `exclude`"
        }
        _ => "split the chart with `include` and `exclude`",
    };
    let message = format!(
        "`helm install` will fail: the release needs about {}, and Helm's release Secret holds {}",
        size::in_kib(bytes),
        size::in_kib(size::RELEASE_LIMIT)
    );
    Warning::new(Lint::ReleaseTooLarge, message)
        .at(settings.crds.place.clone())
        .help(format!("{cure}; the largest file that counts is {largest}"))
}
