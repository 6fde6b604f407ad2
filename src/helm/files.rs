//! The files of any chart, ours or not, and what can be read from them.

use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::support::source::Source;
use crate::yaml::{self, Node};

/// The YAML documents of a file; none if it is missing.
pub fn documents(files: &Files, path: &str) -> Result<Vec<Node>> {
    let bytes = files.get(path).cloned().unwrap_or_default();
    yaml::read(&Source::decode(path.to_owned(), bytes)?, &mut Vec::new())
}

/// A file such as Chart.yaml or values.yaml; null if it is missing or empty.
pub fn document(files: &Files, path: &str) -> Result<Node> {
    Ok(documents(files, path)?.pop().unwrap_or_default())
}

/// Null if there is none, or Helm could not read it either.
pub fn values_schema(files: &Files) -> serde_json::Value {
    files
        .get("values.schema.json")
        .and_then(|bytes| serde_json::from_slice(bytes).ok())
        .unwrap_or_default()
}

/// Whether Helm installs the file at a path as an untemplated CRD, of the chart or of a subchart.
pub fn is_in_crds_folder(path: &str) -> bool {
    match path.strip_prefix("charts/").and_then(|rest| rest.split_once('/')) {
        Some((_, within)) => is_in_crds_folder(within),
        None => {
            path.starts_with("crds/")
                && [".yaml", ".yml", ".json"].iter().any(|extension| path.ends_with(extension))
        }
    }
}

/// Whether a file holds values to test the chart with, by chart-testing's convention.
pub fn is_test_values(path: &str) -> bool {
    path.strip_prefix("ci/")
        .is_some_and(|name| name.ends_with("-values.yaml") && !name.contains('/'))
}
