//! What a release adds to a chart: annotations for Artifact Hub, and its address in the README.

use super::notes;
use crate::chart::Chart;
use crate::commands::diff::Changes;
use crate::helm::chart_yaml::FILE_NAME;
use crate::helm::{address, artifact_hub, files};
use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::yaml::{Path, Writer};

/// The chart's files with the annotations of this release. One that the maintainer has set is kept.
pub fn annotate(chart: &Chart, changes: Option<&Changes>, address: &str) -> Result<Files> {
    let mut annotated = chart.files.clone();
    if chart.blueprint.is_some() {
        address::put_in(&mut annotated, address);
    }
    let mut metadata = files::document(&chart.files, FILE_NAME)?;
    let mut additions = vec![(artifact_hub::CHANGES, notes::for_artifact_hub(changes))];
    if is_operator(chart) {
        additions.push((artifact_hub::OPERATOR, "true".into()));
    }
    if !chart.identity.version.pre.is_empty() {
        additions.push((artifact_hub::PRERELEASE, "true".into()));
    }
    additions.retain(|(key, _)| metadata["annotations"][*key].is_null());
    if additions.is_empty() {
        return Ok(annotated);
    }
    if !metadata["annotations"].is_map() {
        metadata.remove("annotations");
    }
    for (key, text) in additions {
        metadata.put(&Path::of("annotations").key(key), text.as_str().into());
    }
    let written = String::from_utf8_lossy(&chart.files[FILE_NAME]);
    let header: String =
        written.split_inclusive('\n').take_while(|line| line.starts_with('#')).collect();
    annotated.insert(FILE_NAME.into(), (header + &Writer::document(&metadata)).into_bytes());
    Ok(annotated)
}

fn is_operator(chart: &Chart) -> bool {
    let notes = chart.blueprint.as_ref().map(|blueprint| &blueprint.notes);
    notes.is_some_and(|notes| notes.has_workloads && !notes.crds.is_empty())
}
