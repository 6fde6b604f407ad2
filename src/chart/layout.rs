//! Lays a draft out as files, with the CRDs where they fit.

use std::collections::HashMap;

use super::values::{self, Member};
use super::{
    Chart, Definition, Draft, Files, Identity, Overlay, Placement, Template, chart_yaml,
    file_names, frame, schema, size,
};
use crate::config::{CrdMode, Dependency, Settings};
use crate::dependencies::{self, Bundle};
use crate::diagnostic::{Lint, Result, Warning};
use crate::manifest::Id;
use crate::template::{Expr, Printer, Scope, Tree};

/// The subchart is named after the key of its values, so it receives them with no wiring.
const SUBCHART: &str = "crds";
/// `auto` leaves this much of the release Secret to the estimate's error and the installer's values.
const HEADROOM: usize = size::RELEASE_LIMIT / 5;

/// What goes into a chart besides its draft.
pub struct Parts<'a> {
    pub settings: &'a Settings,
    pub identity: Identity,
    pub stamps: Vec<String>,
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
    let layout =
        Layout { parts: &parts, draft, objects: names.into_iter().zip(templates).collect() };

    let mode = parts.settings.crds.value;
    let has_crds = layout.has(Placement::Crd) || layout.has(Placement::InstalledOnce);
    let may_move = has_crds && matches!(mode, CrdMode::Auto | CrdMode::Crds);
    let mut files = layout.files(has_crds && mode == CrdMode::Subchart)?;
    let is_roomy = size::fits(&files, size::RELEASE_LIMIT - HEADROOM);
    if may_move && !is_roomy {
        files = layout.files(true)?;
    }
    size::require_loadable(&files)?;
    if !is_roomy && !size::fits(&files, size::RELEASE_LIMIT) {
        warnings.push(too_large(&layout, &files));
    }
    let homes: HashMap<&Id, &String> =
        layout.objects.iter().map(|(path, template)| (&template.id, path)).collect();
    let file = |template: &Template| {
        let path = homes.get(&template.id)?;
        ["templates/", "charts/crds/templates/", "", "charts/crds/"]
            .map(|folder| format!("{folder}{path}"))
            .into_iter()
            .find(|path| files.contains_key(path))
    };
    let placed: Vec<Option<String>> =
        draft.templates.iter().filter(|template| template.written.is_some()).map(file).collect();
    let objects = placed.iter().flatten().count();
    let Parts { identity, stamps, bundle, .. } = parts;
    Ok((
        Chart { identity, objects, files, blueprint: None, stamps, new_lock: bundle.new_lock },
        placed,
    ))
}

struct Layout<'a> {
    parts: &'a Parts<'a>,
    draft: &'a Draft<'a>,
    /// Each with its path below `templates/`.
    objects: Vec<(String, &'a Template<'a>)>,
}

impl Layout<'_> {
    fn has(&self, placement: Placement) -> bool {
        self.objects.iter().any(|(_, template)| template.placement == placement)
    }

    fn files(&self, with_subchart: bool) -> Result<Files> {
        let Parts { settings, identity, overlay, bundle, .. } = self.parts;
        let name = &identity.name;
        let subchart_prefix = format!("{name}.{SUBCHART}");
        let mut main = Printer::new(Scope { prefix: name, subchart: None });
        let mut subchart =
            Printer::new(Scope { prefix: &subchart_prefix, subchart: Some(SUBCHART) });
        let home = if with_subchart { format!("charts/{SUBCHART}/") } else { String::new() };

        let mut files = Files::new();
        let mut add = |path: String, text: String| files.insert(path, text.into_bytes());
        for (path, template) in &self.objects {
            let Template { conditions, tree, .. } = template;
            match template.placement {
                Placement::InstalledOnce => {
                    add(format!("{home}{path}"), Printer::untemplated(tree))
                }
                Placement::Crd if with_subchart && !needs_parent_values(template) => {
                    add(format!("{home}templates/{path}"), subchart.object(conditions, tree))
                }
                // A subchart cannot see its parent's values, but the parent can render what it defines.
                Placement::Crd if with_subchart => {
                    let defined = format!("crd.{}", template.id.name);
                    let about = format!(
                        "Rendered by templates/{path} of the parent chart. Here, it takes less of the release Secret."
                    );
                    add(
                        format!("{home}templates/{}", path.replacen('/', "/_", 1)),
                        main.definition(&defined, &about, tree),
                    );
                    add(
                        format!("templates/{path}"),
                        main.object(conditions, &Tree::block(Expr::Defined(defined))),
                    )
                }
                _ => add(
                    format!("templates/{path}"),
                    main.object(conditions, tree) + &definitions(&mut main, &template.definitions),
                ),
            };
        }
        let shared = definitions(&mut main, &self.draft.definitions);
        if self.draft.values.member("extraObjects").is_some() {
            main.helpers.insert("yaml");
            add("templates/extra-objects.yaml".into(), frame::extra_objects(name)?);
        }

        let mut entries = bundle.entries.clone();
        if with_subchart {
            let version = identity.version.to_string();
            entries.push((
                Dependency {
                    name: SUBCHART.into(),
                    version: version.clone(),
                    ..Dependency::default()
                },
                version,
            ));
            add(format!("{home}Chart.yaml"), chart_yaml::subchart(SUBCHART, identity));
            add(format!("{home}values.yaml"), self.subchart_values());
            add(
                format!("{home}templates/_helpers.tpl"),
                frame::helpers(self.parts, &subchart_prefix, &subchart.helpers)?,
            );
        }
        if !bundle.entries.is_empty() {
            add("Chart.lock".into(), dependencies::lock(&entries));
        }
        add("Chart.yaml".into(), chart_yaml::main(self.parts, &self.draft.notes, &entries));
        add("values.yaml".into(), self.draft.values.to_yaml());
        add(
            "values.schema.json".into(),
            schema::to_json(&self.draft.values, if with_subchart { &[SUBCHART] } else { &[] }),
        );
        add(".helmignore".into(), frame::HELMIGNORE.into());
        add(
            "templates/_helpers.tpl".into(),
            frame::helpers(self.parts, name, &main.helpers)? + &shared,
        );
        for (path, text) in frame::documents(self.parts, self.draft)? {
            add(path.into(), text);
        }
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

fn needs_parent_values(template: &Template) -> bool {
    let is_foreign = |expr: &Expr| {
        matches!(expr, Expr::Helper("name", _))
            || matches!(expr, Expr::Value(key) if ![SUBCHART, "global"].contains(&key.first()))
    };
    template.tree.uses(&is_foreign)
        || template.conditions.iter().any(|condition| condition.uses(&is_foreign))
}

fn definitions(printer: &mut Printer, definitions: &[Definition]) -> String {
    definitions
        .iter()
        .map(|Definition { name, about, tree }| {
            format!("\n{}", printer.definition(name, about, tree))
        })
        .collect()
}

fn too_large(layout: &Layout, files: &Files) -> Warning {
    let counted = files
        .iter()
        .filter(|(path, _)| path.contains("templates/") || !path.starts_with("charts/"));
    let largest = counted
        .max_by_key(|(_, content)| content.len())
        .map(|(path, _)| path.as_str())
        .unwrap_or_default();
    let cure = match layout.parts.settings.crds.value {
        CrdMode::Templates if layout.has(Placement::Crd) => {
            "set `crds = \"auto\"`, which moves the CRDs where they count a third as much"
        }
        _ if layout.has(Placement::Crd) => {
            "set `crd-descriptions = false`; or `crds = \"crds\"`, where CRDs do not count but are never \
             upgraded; or split the chart with `include` and `exclude`"
        }
        _ => "split the chart with `include` and `exclude`",
    };
    let message = format!(
        "`helm install` will fail: the release needs about {}, and Helm's release Secret holds {}",
        size::in_kib(size::release(files)),
        size::in_kib(size::RELEASE_LIMIT)
    );
    Warning::new(Lint::ReleaseTooLarge, message)
        .at(layout.parts.settings.crds.place.clone())
        .help(format!("{cure}; the largest file that counts is {largest}"))
}
