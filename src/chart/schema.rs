//! values.schema.json. Draft-07 is the newest that every supported Helm treats alike.

use std::cell::RefCell;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Map, Value, json};

use super::ValueSpec;
use super::values::{Member, Values};

/// The keyword that marks the value of an option, so that `diff` finds those of a published chart.
pub const OPTION_KEYWORD: &str = "x-kustochart-option";

/// `subchart` is the key below which Helm keeps the values of the embedded chart.
pub fn to_json(values: &Values, subchart: Option<&str>) -> String {
    let definitions = RefCell::default();
    let root = Schema { of: Subject::Root(values, subchart), definitions: &definitions };
    serde_json::to_string_pretty(&root).unwrap_or_default() + "\n"
}

/// It is written as it is made, since the whole would take many times the memory of the values.
#[derive(Clone, Copy)]
struct Schema<'a> {
    of: Subject<'a>,
    definitions: &'a RefCell<Map<String, Value>>,
}

#[derive(Clone, Copy)]
enum Subject<'a> {
    Root(&'a Values, Option<&'a str>),
    Group(&'a Values),
    /// Helm hands it `global` too.
    Subchart(&'a Values),
    /// It is shared with every other chart of a release, so it may hold anything.
    Global(&'a Values),
}

/// The `properties` of a schema.
struct Properties<'a>(Schema<'a>);

impl<'a> Subject<'a> {
    fn values(self) -> &'a Values {
        let (Self::Root(values, _)
        | Self::Group(values)
        | Self::Subchart(values)
        | Self::Global(values)) = self;
        values
    }
}

impl Serialize for Schema<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let values = self.of.values();
        let (is_root, is_global) =
            (matches!(self.of, Subject::Root(..)), matches!(self.of, Subject::Global(_)));
        let is_required = |(_, member): &(&str, &Member)| match member {
            Member::Value(spec) => spec.is_never_null,
            Member::Group(group) => !group.is_open,
        };
        let required: Vec<&str> =
            values.members().filter(is_required).map(|(name, _)| name).collect();

        let mut schema = serializer.serialize_map(None)?;
        if is_root {
            schema.serialize_entry("$schema", "http://json-schema.org/draft-07/schema#")?;
        }
        schema.serialize_entry("type", "object")?;
        if !is_global {
            schema.serialize_entry("additionalProperties", &values.is_open)?;
        }
        schema.serialize_entry("properties", &Properties(*self))?;
        if !required.is_empty() && !is_global {
            schema.serialize_entry("required", &required)?;
        }
        if is_root {
            schema.serialize_entry("definitions", &*self.definitions.borrow())?;
        }
        schema.end()
    }
}

impl Serialize for Properties<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Schema { of, definitions } = self.0;
        let mut properties = serializer.serialize_map(None)?;
        for (name, member) in of.values().members() {
            let of = match (member, of) {
                (Member::Value(spec), _) => {
                    properties
                        .serialize_entry(name, &value(spec, &mut definitions.borrow_mut()))?;
                    continue;
                }
                (Member::Group(group), Subject::Root(..)) if name == "global" => {
                    Subject::Global(group)
                }
                (Member::Group(group), Subject::Root(_, subchart)) if subchart == Some(name) => {
                    Subject::Subchart(group)
                }
                (Member::Group(group), _) => Subject::Group(group),
            };
            properties.serialize_entry(name, &Schema { of, definitions })?;
        }
        let from_helm = match of {
            Subject::Root(_, subchart) => vec![
                Some((
                    "enabled",
                    json!({"description": "For a parent chart's `condition`.", "type": "boolean"}),
                )),
                Some(("global", json!({"type": "object", "properties": {}}))),
                subchart.map(|name| (name, json!({"type": "object"}))),
            ],
            Subject::Subchart(_) => vec![Some(("global", json!({"type": "object"})))],
            _ => Vec::new(),
        };
        for (name, schema) in
            from_helm.into_iter().flatten().filter(|(name, _)| of.values().member(name).is_none())
        {
            properties.serialize_entry(name, &schema)?;
        }
        properties.end()
    }
}

fn value(spec: &ValueSpec, definitions: &mut Map<String, Value>) -> Value {
    let mut schema = spec.shape.schema(definitions);
    if spec.is_never_null {
        for (keyword, null) in [("type", json!("null")), ("enum", Value::Null)] {
            if let Some(choices) = schema.get_mut(keyword).and_then(Value::as_array_mut) {
                choices.retain(|choice| *choice != null);
            }
        }
    }
    if !spec.choices.is_empty() {
        schema["enum"] = spec
            .choices
            .iter()
            .map(Value::from)
            .chain((!spec.is_option()).then_some(Value::Null))
            .collect();
    }
    schema["description"] = json!(spec.description);
    if spec.is_option() {
        schema[OPTION_KEYWORD] = json!({"off": Value::from(spec.written())});
    }
    schema
}
