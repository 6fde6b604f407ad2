//! The files of a chart that are not objects, made from the Tera templates in `templates/`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::layout::Layout;
use super::{ValueSpec, markdown};
use crate::chart::template::{self, Expr, Printer};
use crate::helm::Key;
use crate::project::Analysis;
use crate::support::diagnostic::Result;
use crate::support::shell;
use crate::support::text_template::{Filter, render};

pub const HELMIGNORE: &str = include_str!("../../templates/helmignore");
const NOTES: &str = include_str!("../../templates/NOTES.txt");
const README: &str = include_str!("../../templates/README.md");
const EXTRA_OBJECTS: &str = include_str!("../../templates/extra-objects.yaml");

macro_rules! helpers {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../templates/helpers/", $name, ".tpl")))),*]
    };
}

/// Each helper comes before those that it calls.
const HELPERS: &[(&str, &str)] = helpers![
    "withOptions",
    "labels",
    "podLabels",
    "annotations",
    "strings",
    "name",
    "scheme",
    "instance",
    "image",
    "mirror",
    "pullSecrets",
    "env",
    "concat",
    "probe",
    "strategy",
    "securityContext",
    "certificate",
    "generateCertificates",
    "encoded",
    "inFile",
    "merge",
    "field",
    "fill",
    "text",
    "yaml",
    "json"
];

/// The standard values that these files spell out themselves.
const NAMED_VALUES: [&str; 11] = [
    "certificates.issuerRef",
    "certificates.mode",
    "certificates.validityDays",
    "crds.keep",
    "extraObjects",
    "fullnameOverride",
    "global.commonAnnotations",
    "global.commonLabels",
    "global.imagePullSecrets",
    "global.imageRegistry",
    "nameOverride",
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
}

/// What all the files know. A value is there under the last part of its standard key.
fn context(layout: &Layout) -> tera::Context {
    let named = |key: Key| {
        let new = layout.analysis.settings.rules.renames.of_value(&key);
        let (code, of_root) =
            (Printer::code_of(&Expr::Value(new.clone())), Printer::code_of_optional(&new));
        (key.last().to_owned(), NamedValue { key: new.to_string(), code, of_root })
    };
    let of_certificate = |key: &Key| {
        (
            key.last().to_owned(),
            BTreeMap::from(["caBundle", "secretName"].map(|name| named(key.child(name)))),
        )
    };
    let mut context = tera::Context::new();
    context.insert("standard", &BTreeMap::from(NAMED_VALUES.map(Key::of).map(named)));
    context.insert(
        "certificates",
        &layout.draft.notes.certificates.iter().map(of_certificate).collect::<BTreeMap<_, _>>(),
    );
    context
}

/// `_helpers.tpl`, with the helpers that are called and those that they call in turn.
pub fn helpers(layout: &Layout, prefix: &str, called: &BTreeSet<&str>) -> Result<String> {
    let mut needed: Vec<&str> = Vec::new();
    for (name, text) in HELPERS {
        let call = format!("include \"<@ prefix @>.{name}\"");
        if called.contains(name)
            || layout.analysis.overlay.mentions(&format!("\"{prefix}.{name}\""))
            || needed.iter().any(|caller| caller.contains(&call))
        {
            needed.push(text);
        }
    }
    let mut context = context(layout);
    context.insert("prefix", prefix);
    context.insert("name", &layout.identity.name);
    render("_helpers.tpl", &needed.join("\n"), &context, &[])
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
    }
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
    context.insert("values", &draft.values.all().into_iter().map(row).collect::<Vec<_>>());
    let make = |(path, built_in): (&str, &str)| {
        let (name, text) = overlay
            .template_for(path)
            .map_or((path, built_in), |own| (own.name.as_str(), own.text.as_str()));
        Ok((path.to_owned(), render(name, text, &context, &FILTERS)?))
    };
    [("README.md", README), ("templates/NOTES.txt", NOTES)].into_iter().map(make).collect()
}
