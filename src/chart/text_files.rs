//! The files of a chart that are not objects, made from the Tera templates in `templates/`.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::layout::Layout;
use super::values::Member;
use super::{Usage, ValueSpec, markdown};
use crate::chart::template::{self, Expr, Printer};
use crate::chart::values::Values;
use crate::helm::Key;
use crate::helm::key;
use crate::project::Analysis;
use crate::support::diagnostic::Result;
use crate::support::shell;
use crate::support::text_template::{Filter, render};

pub const HELMIGNORE: &str = include_str!("../../templates/helmignore");
const NOTES: &str = include_str!("../../templates/NOTES.txt");
const README: &str = include_str!("../../templates/README.md");
const EXTRA_OBJECTS: &str = include_str!("../../templates/extra-objects.yaml");

/// The standard values that these files spell out themselves.
const NAMED_VALUES: [&str; 17] = [
    "crds.forwardOnly",
    "imageDefaults",
    "namespaceLabels.required",
    "certificates.issuerRef",
    "certificates.mode",
    "certificates.validityDays",
    "crds.keep",
    "extraObjects",
    "fullnameOverride",
    "global.commonAnnotations",
    "global.commonLabels",
    "global.imageMirrors",
    "global.imagePullSecrets",
    "global.imageRegistry",
    "nameOverride",
    "namespaceOverride",
    "patches",
];

const FILTERS: [Filter; 5] = [
    ("literal", template::escape),
    ("shell", shell::quote),
    ("markdown", markdown::text),
    ("prose", markdown::prose),
    ("code", markdown::code),
];

/// How a file names a value, which may have been renamed.
#[derive(Serialize)]
struct NamedValue {
    key: String,
    /// This code reads it where the dot is the top-level context.
    code: String,
    /// This code reads it in a helper that gets that context as `root`, even if the chart lacks it.
    of_root: String,
    /// This code does the same anywhere in a file.
    of_top: String,
    /// Whether the chart has the value.
    is_offered: bool,
}

/// The variables that every template gets. A value goes by the last part of its standard key.
pub fn context(layout: &Layout) -> tera::Context {
    let named = |key: Key| {
        let new = layout.analysis.settings.rules.renames.of_value(&key);
        let is_offered = layout.draft.values.standard(&key.to_string()).is_some();
        // A key that is displaced, or dropped and then kept for older values files, has to stay without effect.
        let usage = layout.draft.values.spec(&new).map(|spec| spec.usage);
        let is_another = layout.draft.notes.displaced.contains(&new) && !is_offered
            || matches!(usage, Some(Usage::Unused | Usage::Frozen));
        let [code, of_root] = match is_another {
            true => ["(first list)"; 2].map(str::to_owned),
            false => [Printer::code_of(&Expr::Value(new.clone())), Printer::code_of_optional(&new)],
        };
        let of_top = of_root.replacen(".root.", "$.", 1);
        (
            key.last().to_owned(),
            NamedValue { key: new.to_string(), code, of_root, of_top, is_offered },
        )
    };
    let of_certificate = |key: &Key| {
        (
            key.last().to_owned(),
            BTreeMap::from(["caBundle", "secretName"].map(|name| named(key.child(name)))),
        )
    };
    let mut context = tera::Context::new();
    if let Some(Member::Group(global)) = layout.draft.values.member("global") {
        let names = global.members().map(|(name, _)| name).filter(|name| key::is_valid(name));
        context.insert(
            "global_keys",
            &Vec::from_iter(names.map(|name| format!("\"{name}\""))).join(" "),
        );
    }
    context.insert("standard", &BTreeMap::from(NAMED_VALUES.map(Key::of).map(named)));
    context.insert(
        "certificates",
        &layout.draft.notes.certificates.iter().map(of_certificate).collect::<BTreeMap<_, _>>(),
    );
    context
}

pub fn extra_objects(layout: &Layout) -> Result<String> {
    let mut context = context(layout);
    context.insert("prefix", &layout.identity.name);
    render("extra-objects.yaml", EXTRA_OBJECTS, &context, &[])
}

/// A value, for the README's table. A default that is too long for it is left out.
#[derive(Serialize)]
struct Row<'a> {
    key: String,
    r#type: &'static str,
    default: Option<String>,
    description: &'a str,
    required: bool,
    /// Whether the built-in README has a row for it.
    is_shown: bool,
}

fn row(value: &ValueSpec) -> Row<'_> {
    const MAX_DEFAULT: usize = 80;
    Row {
        key: value.key.to_string(),
        r#type: if value.default.as_str().is_some() { "string" } else { value.shape.name() },
        default: Some(serde_json::Value::from(&value.default).to_string())
            .filter(|default| default.len() <= MAX_DEFAULT),
        description: &value.description,
        required: value.must_be_given,
        is_shown: true,
    }
}

/// Helm refuses a large file, so a long table leaves out the rows that repeat. The second result
/// says if it does.
fn rows(values: &Values) -> (Vec<Row<'_>>, bool) {
    const MAX_ROWS: usize = 2000;
    let mut rows: Vec<Row> = values.all().into_iter().map(row).collect();
    let (is_abridged, mut seen) = (rows.len() > MAX_ROWS, HashSet::new());
    for row in rows.iter_mut().filter(|_| is_abridged) {
        row.is_shown &= seen.insert((row.description, row.default.clone()));
    }
    (rows, is_abridged)
}

/// README.md and NOTES.txt, by their paths in the chart.
pub fn documents(layout: &Layout) -> Result<Vec<(String, String)>> {
    let Layout { analysis: Analysis { settings, overlay, .. }, identity, draft, .. } = layout;
    let release = crate::helm::release_name(&identity.name);
    let mut context = context(layout);
    context.insert("chart", identity);
    context.insert("metadata", &settings.metadata);
    context.insert("notes", &draft.notes);
    context.insert("namespace", draft.notes.namespace.as_ref().unwrap_or(&release));
    context.insert("release", &release);
    let (rows, is_abridged) = rows(&draft.values);
    context.insert("values", &rows);
    context.insert("is_abridged", &is_abridged);
    let make = |(path, built_in): (&str, &str)| {
        let (name, text) = overlay
            .template_for(path)
            .map_or((path, built_in), |template| (template.name.as_str(), template.text.as_str()));
        Ok((path.to_owned(), render(name, text, &context, &FILTERS)?))
    };
    [("README.md", README), ("templates/NOTES.txt", NOTES)].into_iter().map(make).collect()
}
