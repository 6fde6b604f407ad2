//! The values without which a chart does not render.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::helm::{files, required};
use crate::support::files::Files;

/// The keyword with which we mark a schema in memory. No chart has it.
pub const MUST_BE_GIVEN: &str = "kustochart: must be given";

/// The schema of a chart, in which each value that the templates require is marked.
pub fn marked_schema(chart: &Files) -> Value {
    fn mark(schema: &mut Value, path: &str, required: &BTreeSet<String>) {
        for (name, child) in
            schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten()
        {
            let key = format!("{path}{name}");
            if let Some(fields) = child.as_object_mut().filter(|_| required.contains(&key)) {
                fields.insert(MUST_BE_GIVEN.into(), true.into());
            }
            mark(child, &format!("{key}."), required);
        }
    }
    let mut schema = files::values_schema(chart);
    mark(&mut schema, "", &required::keys(chart));
    schema
}

/// Something for each value that a [`marked_schema`] says must be given: what the first of `known`
/// has at that key, or else any value of its type.
pub fn stand_ins(schema: &Value, known: &[&Value]) -> Option<Value> {
    if schema[MUST_BE_GIVEN] == true {
        let sample = match schema["type"][0].as_str() {
            Some("integer" | "number") => json!(1),
            Some("boolean") => json!(true),
            Some("object") => json!({}),
            Some("array") => json!([]),
            _ => json!("sample"),
        };
        return Some(
            known
                .iter()
                .copied()
                .chain([&schema["enum"][0]])
                .find(|value| !value.is_null() && *value != "")
                .cloned()
                .unwrap_or(sample),
        );
    }
    let below = |(name, schema): (&String, &Value)| {
        Some((
            name.clone(),
            stand_ins(schema, &known.iter().map(|values| &values[name]).collect::<Vec<_>>())?,
        ))
    };
    let found: serde_json::Map<_, _> =
        schema["properties"].as_object()?.iter().filter_map(below).collect();
    (!found.is_empty()).then_some(found.into())
}
