//! The files of any chart, ours or not, and what can be read from them.

use serde_json::{Map, Value};

use crate::support::diagnostic::Result;
use crate::support::files::{Files, is_yaml_or_json};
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

/// The defaults that a generated chart's templates fill in.
pub const DEFAULTS_FILE: &str = "files/generated-defaults.yaml";
/// The key under which a generated chart records the names of its images. No installer sets it.
pub const IMAGE_DEFAULTS: &str = "imageDefaults";

/// The values in force while nobody sets any.
pub fn defaults(files: &Files) -> Result<Node> {
    let mut values = document(files, "values.yaml")?;
    let filled = document(files, DEFAULTS_FILE)?;
    for (group, sections) in filled.entries() {
        let parts = group.split('/').filter(|part| !part.is_empty());
        let group = parts.fold(yaml::Path::default(), |path, part| path.key(part));
        let sections = ["ifNull", "ifUnset", "ifPlain"].map(|section| &sections[section]);
        for (name, default) in sections.iter().flat_map(|section| section.entries()) {
            let listed = values.at(&group.key(name));
            if listed.is_null() || listed.as_str() == Some("") {
                values.put(&group.key(name), default.clone());
            }
        }
    }
    if filled.is_map() {
        values.remove(IMAGE_DEFAULTS);
    }
    Ok(values)
}

/// The files of a chart that is unpacked in `charts/`; none if there is no such chart.
pub fn subchart(files: &Files, name: &str) -> Files {
    let folder = format!("charts/{name}/");
    let within = |(path, content): (&String, &Vec<u8>)| {
        Some((path.strip_prefix(&folder)?.to_owned(), content.clone()))
    };
    files.iter().filter_map(within).collect()
}

/// Stored data: in a generated schema, a value that is like another refers to a place with one of these starts.
const SHARED: [&str; 2] = ["#/properties/", "#/definitions/shared."];
const MAX_SPELT_OUT: usize = 16 << 20;
const MAX_DEPTH: usize = 32;

/// The chart's schema, with what its values share spelt out. It is null if there is none, or if it is not JSON.
pub fn values_schema(files: &Files) -> Value {
    let json = files.get("values.schema.json");
    let written: Value =
        json.and_then(|bytes| serde_json::from_slice(bytes).ok()).unwrap_or_default();
    let mut schema = written.clone();
    if let Some(definitions) = schema.get_mut("definitions").and_then(Value::as_object_mut) {
        definitions.retain(|name, _| !name.starts_with("shared."));
    }
    spell_out(&mut schema, &written, &[], 0, &mut { MAX_SPELT_OUT });
    schema
}

/// Replaces the references to what is shared, other than those within the places `around` them.
/// The limits are for a damaged schema, in which references may multiply each other.
fn spell_out(
    schema: &mut Value,
    written: &Value,
    around: &[String],
    depth: usize,
    budget: &mut usize,
) {
    let mut around = around.to_vec();
    if let Some(place) = schema.get("$ref").and_then(Value::as_str).map(str::to_owned)
        && SHARED.iter().any(|start| place.starts_with(start))
        && let Some(shared) = written.pointer(&place[1..])
    {
        if around.contains(&place) || depth >= MAX_DEPTH || *budget == 0 {
            return;
        }
        *budget = budget.saturating_sub(shared.to_string().len());
        *schema = shared.clone();
        around.push(place);
    }
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for property in properties.into_iter().flat_map(Map::values_mut) {
        spell_out(property, written, &around, depth + 1, budget);
    }
}

/// Whether Helm installs the file at a path as an untemplated CRD, of the chart or of a subchart.
pub fn is_in_crds_folder(mut path: &str) -> bool {
    while let Some((_, within)) = path.strip_prefix("charts/").and_then(|rest| rest.split_once('/'))
    {
        path = within;
    }
    path.starts_with("crds/") && is_yaml_or_json(path)
}

/// Whether a file holds values to test the chart with, by chart-testing's convention.
pub fn is_test_values(path: &str) -> bool {
    path.strip_prefix("ci/")
        .is_some_and(|name| name.ends_with("-values.yaml") && !name.contains('/'))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_definition_is_not_spelt_out_within_itself() {
        let group = json!({"properties": {"a": {"$ref": "#/definitions/shared.a"}}});
        let schema = json!({"properties": group["properties"], "definitions": {"shared.a": group}});
        let files = Files::from([("values.schema.json".into(), schema.to_string().into())]);
        assert_eq!(values_schema(&files)["properties"]["a"], group);
    }
}
