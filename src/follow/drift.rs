//! One difference between a chart and its manifests, and how it is told.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::kube::rbac::Permission;
use crate::support::digest::sha256;
use crate::yaml::Path;

/// A longer side is cut, and gets a digest.
const MAX_SHOWN: usize = 100;

/// The worst first: without these, the operator fails or loses data.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    Crd,
    Right,
    Webhook,
    Image,
    Object,
    Field,
    /// Only the chart has it.
    Extra,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Subject {
    /// An object of the manifests, by its position, that the chart lacks.
    Missing(usize),
    /// An object of the render that the manifests lack.
    Extra(usize),
    /// A field of an object of the manifests.
    Field(usize),
    /// A right of a holder, which is named as in the chart.
    Right(String, Permission),
}

#[derive(Debug, Clone)]
pub struct Drift {
    pub class: Class,
    /// `KIND/NAME`, by the manifests' name if they have it.
    pub object: String,
    /// It is empty for the object as a whole.
    pub field: String,
    /// What the manifests have, and what the chart has.
    pub sides: [Option<String>; 2],
    pub(super) subject: Subject,
    /// The nearest field of the render, with its object's position there.
    pub(super) near: Option<(usize, Path)>,
}

impl Drift {
    pub fn key(&self) -> (&str, &str) {
        (&self.object, &self.field)
    }
}

/// A drift as the user sees it. The verbs of one resource are joined.
#[derive(Debug, Clone, Serialize)]
pub struct Reported {
    pub class: Class,
    pub object: String,
    pub field: String,
    pub manifests: Option<String>,
    pub chart: Option<String>,
    /// The chart's file, from the folder of `release.toml`.
    pub file: Option<String>,
    pub line: Option<usize>,
    /// What to do by hand, if `sync` has left it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
}

/// The drift with the verbs of each resource in one, as in `get/list pods`.
pub fn joined<'d>(drift: impl IntoIterator<Item = &'d Drift>) -> Vec<Drift> {
    let (mut all, mut positions) = (Vec::<Drift>::new(), BTreeMap::new());
    for one in drift {
        if let Subject::Right(_, right) = &one.subject
            && let at =
                *positions.entry((&one.object, right.target(), &one.sides)).or_insert(all.len())
            && let Some(earlier) = all.get_mut(at)
        {
            earlier.field = earlier.field.replacen(' ', &format!("/{} ", right.verb), 1);
        } else {
            all.push(one.clone());
        }
    }
    all
}

pub fn shortened(text: &str) -> String {
    if text.len() <= MAX_SHOWN && !text.contains(char::is_control) {
        return text.to_owned();
    }
    let start: String =
        text.chars().take(MAX_SHOWN / 2).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("{start}… sha256:{}", &sha256(text.as_bytes())[..12])
}

pub fn describe(drift: &[Reported]) -> String {
    let mut text = String::new();
    for of_object in drift.chunk_by(|a, b| a.object == b.object) {
        text += &format!("{}\n", of_object[0].object);
        for Reported { field, manifests, chart, file, line, help, .. } in of_object {
            let place = file
                .as_ref()
                .map(|file| format!(" ({file}:{})", line.unwrap_or(1)))
                .unwrap_or_default();
            let field = if field.is_empty() { "the object" } else { field };
            text += &match (manifests.as_deref(), chart.as_deref()) {
                (Some(side), None) if side == PRESENT || field == "the object" => {
                    format!("  the chart lacks {field}{place}\n")
                }
                (None, Some(PRESENT)) => format!("  only the chart has {field}{place}\n"),
                (ours, theirs) => {
                    let [ours, theirs] = [ours, theirs].map(|side| side.unwrap_or("(nothing)"));
                    format!("  {field}{place}\n    manifests: {ours}\n    chart:     {theirs}\n")
                }
            };
            text.extend(
                help.iter().flat_map(|help| help.lines()).map(|line| format!("    {line}\n")),
            );
        }
    }
    text
}

/// A side of which nothing matters but that it is there.
pub const PRESENT: &str = "yes";
