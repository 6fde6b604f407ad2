//! values.schema.json. Draft-07 is the newest that every supported Helm treats alike.

use serde_json::{Map, Value, json};

use super::values::{Declaration, Member, Values};

/// `subcharts` are the keys below which Helm keeps the values of other charts.
pub fn to_json(values: &Values, subcharts: &[&str]) -> String {
    let mut definitions = Map::new();
    let mut root = group(values, &mut definitions);
    // `global` is shared with every other chart of a release, and a parent chart may switch this one.
    root["properties"]["enabled"] =
        json!({"description": "For a parent chart's `condition`.", "type": "boolean"});
    let global = &mut root["properties"]["global"];
    *global = json!({"type": "object", "properties": global.get("properties").cloned().unwrap_or(json!({}))});
    for name in subcharts {
        match root["properties"].get_mut(name) {
            Some(own) => own["properties"]["global"] = json!({"type": "object"}),
            None => root["properties"][name] = json!({"type": "object"}),
        }
    }
    let mut schema = json!({"$schema": "http://json-schema.org/draft-07/schema#"});
    root.as_object().into_iter().flatten().for_each(|(key, value)| schema[key] = value.clone());
    schema["definitions"] = definitions.into();
    format!("{schema:#}\n")
}

fn group(values: &Values, definitions: &mut Map<String, Value>) -> Value {
    let mut properties = Map::new();
    let mut required = Vec::new();
    for (name, member) in values.members() {
        let (schema, is_required) = match member {
            Member::Value(declaration) => {
                (value(declaration, definitions), declaration.is_required)
            }
            Member::Group(members) => (group(members, definitions), !members.is_open),
        };
        properties.insert(name.to_owned(), schema);
        required.extend(is_required.then_some(name));
    }
    let mut schema =
        json!({"type": "object", "additionalProperties": values.is_open, "properties": properties});
    if !required.is_empty() {
        schema["required"] = json!(required);
    }
    schema
}

fn value(declaration: &Declaration, definitions: &mut Map<String, Value>) -> Value {
    let mut schema = declaration.shape.schema(definitions);
    if declaration.is_required {
        for (keyword, null) in [("type", json!("null")), ("enum", Value::Null)] {
            if let Some(choices) = schema.get_mut(keyword).and_then(Value::as_array_mut) {
                choices.retain(|choice| *choice != null);
            }
        }
    }
    if !declaration.choices.is_empty() {
        schema["enum"] = declaration.choices.iter().map(Value::from).chain([Value::Null]).collect();
    }
    schema["description"] = json!(declaration.description);
    schema
}
