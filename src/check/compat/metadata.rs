//! What one Chart.yaml says and the next does not.

use std::collections::BTreeSet;

use super::Class::{Breaking, Fix};
use super::{Findings, Release};
use crate::chart::{LARGE_OBJECTS, SUBCHART, default_description};
use crate::helm::chart_yaml::FILE_NAME;
use crate::helm::{Header, artifact_hub, files};
use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::yaml::Node;

const FIELDS: [&str; 7] =
    ["description", "home", "icon", "keywords", "kubeVersion", "maintainers", "sources"];

/// The fields that a chart's maintainers have filled in, as findings name them.
pub fn stated(chart: &Files) -> Result<BTreeSet<String>> {
    let mut metadata = files::document(chart, FILE_NAME)?;
    artifact_hub::drop_unlistable_images(&mut metadata);
    let is_generated = Header::of(chart).is_some();

    // A build fills the description in where nobody has given one.
    let filler = default_description(metadata["name"].text());
    let is_set = |node: &Node| {
        node.has_children()
            || node.scalar_text().is_some_and(|text| {
                !(node.is_null() || text.is_empty() || is_generated && text == filler)
            })
    };
    let fields = FIELDS.into_iter().filter(|field| is_set(&metadata[*field])).map(str::to_owned);

    // A release adds its notes and marks, which the next build never has.
    let is_added = |key: &str| key == artifact_hub::CHANGES || artifact_hub::MARKS.contains(&key);
    let annotations = metadata["annotations"].keys().filter(|key| !is_added(key));

    // A build moves large objects into a subchart and out of it, as their size demands.
    let is_for_size = |entry: &Node| {
        is_generated
            && [SUBCHART, LARGE_OBJECTS].contains(&entry["name"].text())
            && entry["repository"].is_null()
    };
    let dependencies = metadata["dependencies"].items().iter().filter(|entry| !is_for_size(entry));
    let key = |entry: &Node| {
        format!("dependencies.{}", entry["alias"].as_str().unwrap_or(entry["name"].text()))
    };

    Ok(fields
        .chain(annotations.map(|key| format!("annotations.{key}")))
        .chain(dependencies.map(key))
        .collect())
}

pub fn compare(old: &Release, new: &Release, findings: &mut Findings) {
    if let (Some(old), Some(new)) = (&old.chart, &new.chart) {
        if new.is_library && !old.is_library {
            findings.add((Breaking, "became-library"), FILE_NAME, "type");
        }
        for field in old.metadata.difference(&new.metadata) {
            findings.add((Fix, "metadata-lost"), FILE_NAME, field);
        }
    }
}
