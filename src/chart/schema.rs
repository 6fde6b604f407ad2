//! values.schema.json. Draft-07 is the newest that every supported Helm treats alike.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::layout::{LARGE_OBJECTS, Layout, SUBCHART};
use super::rules::patches;
use super::value_spec::{Origin, Usage, ValueSpec};
use super::values::{Member, Values};

/// The keyword that marks the value of an option, so that `diff` finds those of a published chart.
pub const OPTION_KEYWORD: &str = "x-kustochart-option";

pub fn to_json(layout: &Layout) -> String {
    let mut builder = Builder::default();
    let values = &layout.draft.values;
    let mut root = json!({"$schema": "http://json-schema.org/draft-07/schema#"});
    builder.fill(&mut root, values, "#");
    root["type"] = json!("object");

    let properties = &mut root["properties"];
    let about_enabled = "For a parent chart's `condition`.";
    put_if_absent(properties, "enabled", json!({"description": about_enabled, "type": "boolean"}));
    put_if_absent(properties, "global", json!({"type": ["object", "null"], "properties": {}}));
    // `global` is shared with every other chart of a release, so it may hold anything.
    if let Some(global) = properties["global"].as_object_mut() {
        global.shift_remove("additionalProperties");
    }
    if layout.moves_large_objects {
        put_if_absent(properties, LARGE_OBJECTS, json!({"type": "object"}));
    }
    if layout.has_subchart {
        put_if_absent(properties, SUBCHART, json!({"type": "object"}));
        // Helm hands a subchart `global` too.
        if let Some(of_subchart) = properties[SUBCHART].get_mut("properties") {
            put_if_absent(of_subchart, "global", json!({"type": "object"}));
        }
    }
    if let Some(spec) = values.standard(patches::KEY) {
        let schema =
            spec.key.parts().iter().fold(&mut root, |group, part| &mut group["properties"][part]);
        let targets = patches::all_targets(&layout.draft.combined.templates, layout.analysis);
        schema["propertyNames"] = json!({"enum": targets});
    }
    // Helm's error for a `const` shows its text.
    let main = layout.analysis.workloads.first().map(|workload| &workload.key);
    let habits = super::habits::unmet(values, main).into_iter().filter(|_| !values.is_open);
    let habits = habits.map(|(habit, key)| {
        (habit.to_owned(), json!({"const": format!("unset: this chart has {key}")}))
    });
    root["allOf"] = json!([{"properties": Map::from_iter(habits)}]);
    root["definitions"] = builder.definitions.into();
    compacted(&serde_json::to_string_pretty(&root).unwrap_or_default())
}

fn put_if_absent(properties: &mut Value, name: &str, schema: Value) {
    if properties.get(name).is_none() {
        properties[name] = schema;
    }
}

/// A schema is spelt out where it first occurs, and its repetitions refer to that. Helm compiles it for each render.
#[derive(Default)]
struct Builder {
    definitions: Map<String, Value>,
    /// The place of each schema, by its text.
    places: HashMap<String, String>,
}

impl Builder {
    /// A group may be null, since the templates restore one that is emptied.
    fn fill(&mut self, schema: &mut Value, group: &Values, at: &str) {
        let mut properties = Map::new();
        for (name, member) in group.members() {
            let (mut described, place) = (json!({}), format!("{at}/properties/{name}"));
            match member {
                Member::Group(group) => self.fill(&mut described, group, &place),
                Member::Value(spec) => described = value(spec, &mut self.definitions),
            }
            let is_special = at == "#" && ["global", SUBCHART].contains(&name);
            let is_ours =
                member.specs().iter().all(|spec| !matches!(spec.origin, Origin::Foreign(_)));
            properties.insert(
                name.to_owned(),
                if is_ours && !is_special { self.shared(place, described) } else { described },
            );
        }
        schema["type"] = json!(["object", "null"]);
        schema["additionalProperties"] = group.is_open.into();
        schema["properties"] = properties.into();
    }

    fn shared(&mut self, place: String, schema: Value) -> Value {
        match self.places.entry(schema.to_string()).or_insert_with(|| place.clone()) {
            first if *first == place => schema,
            first => json!({"$ref": first}),
        }
    }
}

fn value(spec: &ValueSpec, definitions: &mut Map<String, Value>) -> Value {
    let mut schema = spec.shape.schema(definitions);
    if !spec.choices.is_empty() {
        schema["enum"] = spec.choices.iter().map(Value::from).chain([Value::Null]).collect();
    }
    if spec.usage == Usage::Frozen {
        let default = Some(Value::from(&spec.default)).filter(|default| !default.is_null());
        schema["enum"] = default.into_iter().chain([Value::Null]).collect();
    }
    schema["description"] = json!(spec.description);
    if spec.is_option() {
        schema[OPTION_KEYWORD] = json!({"off": Value::from(spec.written())});
    }
    schema
}

/// Puts each list of scalars on one line, and each object with one scalar, such as a `$ref`.
fn compacted(json: &str) -> String {
    let lines: Vec<&str> = json.lines().collect();
    let is_scalar = |line: &&&str| !line.trim_end_matches(',').ends_with(['{', '[', '}', ']']);
    let (mut text, mut rest) = (String::new(), lines.as_slice());
    while let [line, after @ ..] = rest {
        let scalars = after.iter().take_while(is_scalar).count();
        let is_closed =
            after.get(scalars).is_some_and(|next| next.trim_start().starts_with(['}', ']']));
        text += line;
        rest = after;
        if is_closed && (line.ends_with('[') || line.ends_with('{') && scalars == 1) {
            text +=
                &Vec::from_iter(after[..scalars].iter().map(|item| item.trim_start())).join(" ");
            text += after[scalars].trim_start();
            rest = &after[scalars + 1..];
        }
        text.push('\n');
    }
    text
}
