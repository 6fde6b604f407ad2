//! `release.drift.toml`: the differences that the maintainer has accepted, each with both its sides.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use super::drift::{self, Class, Drift, Subject};
use crate::support::diagnostic::{Error, Result, counted};
use crate::support::digest::sha256;
use crate::support::source::Source;

pub const FILE_NAME: &str = "release.drift.toml";
const HEADER: &str = "\
# Where each chart differs from its manifests, and may. An entry lapses when either side changes.
# To have the chart follow the manifests there, delete the entry and run `kustochart sync`.
";
/// The entry of an object as a whole.
const WHOLE: &str = "object";
/// More differences than this in the schemas of one CRD share an entry, so that the file can be read.
const MAX_IN_SCHEMAS: usize = 10;
const SCHEMAS: &str = "schemas";

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Sides {
    manifests: Option<String>,
    chart: Option<String>,
}

/// By object and by field.
type Entries = BTreeMap<String, BTreeMap<String, Sides>>;

/// The entries of each chart, by its name.
#[derive(Debug, Default, Clone)]
pub struct Accepted(BTreeMap<String, Entries>);

impl Accepted {
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        toml::from_str(&source.text).map(Self).map_err(|cause| {
            Error::input(format!("{} cannot be read: {}", source.name, cause.message()))
                .at(cause.span().map(|span| source.place(span)))
                .help("correct it; or delete the file, and accept today's drift with `kustochart sync --accept`")
        })
    }

    fn entry(&self, chart: &str, drift: &Drift) -> Option<&Sides> {
        let entries = self.0.get(chart)?.get(&drift.object)?;
        let Subject::Right(_, right) = &drift.subject else { return entries.get(field_of(drift)) };
        let target = right.target();
        let has_verb = |(field, _): &(&String, &Sides)| {
            field
                .strip_suffix(&target)
                .and_then(|verbs| verbs.strip_suffix(' '))
                .is_some_and(|verbs| verbs.split('/').any(|verb| verb == right.verb))
        };
        entries.iter().find(has_verb).map(|(_, sides)| sides)
    }

    /// The drift that is not accepted.
    pub fn lacking<'d>(&self, chart: &str, drift: &'d [Drift]) -> Vec<&'d Drift> {
        let mut open: Vec<&Drift> =
            drift.iter().filter(|one| self.entry(chart, one) != Some(&sides_of(one))).collect();
        for (object, entries) in self.0.get(chart).into_iter().flatten() {
            let is_covered = |one: &&Drift| one.object == *object && is_in_schema(one);
            if entries.get(SCHEMAS)
                == Some(&summary(&Vec::from_iter(open.iter().copied().filter(is_covered))))
            {
                open.retain(|one| !is_covered(one));
            }
        }
        open
    }

    /// Whether an entry has lapsed only because somebody has edited the chart, which `sync` must not undo.
    pub fn is_edited_in_chart(&self, chart: &str, drift: &Drift) -> bool {
        self.entry(chart, drift).is_some_and(|sides| sides.manifests == drift.sides[0])
    }

    /// Makes this drift all that is accepted of a chart.
    pub fn set(&mut self, chart: &str, drift: &[&Drift]) {
        let mut entries = Entries::new();
        for of_object in drift::joined(drift.iter().copied()).chunk_by(|a, b| a.object == b.object)
        {
            let (mut in_schemas, mut others): (Vec<_>, Vec<_>) =
                of_object.iter().partition(|one| is_in_schema(one));
            let fields = entries.entry(of_object[0].object.clone()).or_default();
            match in_schemas.len() > MAX_IN_SCHEMAS {
                true => drop(fields.insert(SCHEMAS.into(), summary(&in_schemas))),
                false => others.append(&mut in_schemas),
            }
            fields.extend(others.into_iter().map(|one| (field_of(one).to_owned(), sides_of(one))));
        }
        self.0.insert(chart.to_owned(), entries);
    }

    pub fn text(&self) -> String {
        let quoted =
            |text: &str| serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007F");
        let mut text = HEADER.to_owned();
        for (chart, entries) in &self.0 {
            for (object, fields) in entries {
                text += &format!("\n[{}.{}]\n", quoted(chart), quoted(object));
                for (field, Sides { manifests, chart }) in fields {
                    let sides = [("manifests", manifests), ("chart", chart)].into_iter();
                    let sides = sides.filter_map(|(name, side)| {
                        Some(format!("{name} = {}", quoted(side.as_ref()?)))
                    });
                    text += &format!(
                        "{} = {{ {} }}\n",
                        quoted(field),
                        Vec::from_iter(sides).join(", ")
                    );
                }
            }
        }
        text
    }
}

fn field_of(drift: &Drift) -> &str {
    if drift.field.is_empty() { WHOLE } else { &drift.field }
}

fn sides_of(drift: &Drift) -> Sides {
    let [manifests, chart] = drift.sides.clone();
    Sides { manifests, chart }
}

fn is_in_schema(drift: &Drift) -> bool {
    drift.class == Class::Crd && drift.field.contains("openAPIV3Schema")
}

fn summary(drift: &[&Drift]) -> Sides {
    let side = |side: usize| {
        let text = serde_json::json!(Vec::from_iter(
            drift.iter().map(|one| (&one.field, &one.sides[side]))
        ))
        .to_string();
        Some(format!(
            "{}, sha256:{}",
            counted(drift.len(), "field"),
            &sha256(text.as_bytes())[..12]
        ))
    };
    Sides { manifests: side(0), chart: side(1) }
}
