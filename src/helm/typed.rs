//! Turns Helm's own small files into types.
//!
//! Our reader comes first: it holds the limits, and gives `yes` and `0644` the meaning that they have
//! to Helm. A field of the wrong type is left empty, since Helm is the one to judge a chart.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_yaml::Value;

use crate::yaml::Node;

pub fn read<T: DeserializeOwned + Default>(document: &Node) -> T {
    let value = serde_yaml::to_value(serde_json::Value::from(document));
    value.and_then(serde_yaml::from_value).unwrap_or_default()
}

pub fn lenient<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    field: D,
) -> Result<T, D::Error> {
    Value::deserialize(field).map(|value| serde_yaml::from_value(value).unwrap_or_default())
}

/// Helm takes an unquoted number or boolean for text wherever it expects text.
pub fn lenient_text<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    field: D,
) -> Result<T, D::Error> {
    Value::deserialize(field)
        .map(|value| serde_yaml::from_value(as_text(value)).unwrap_or_default())
}

fn as_text(value: Value) -> Value {
    match value {
        Value::Null => "".into(),
        Value::Bool(flag) => flag.to_string().into(),
        Value::Number(number) => number.to_string().into(),
        Value::Sequence(items) => items.into_iter().map(as_text).collect(),
        Value::Mapping(entries) => {
            Value::Mapping(entries.into_iter().map(|(key, value)| (key, as_text(value))).collect())
        }
        other => other,
    }
}
