//! The values to render a chart with.

use serde_json::{Value, json};

use crate::chart::{Blueprint, Declaration};
use crate::helm::Key;
use crate::yaml::Node;

pub fn set(values: &mut Value, key: &Key, value: Value) {
    *key.parts().iter().fold(values, |map, part| &mut map[part]) = value;
}

/// The values under which the chart is to give the manifests back, of those that pass a test.
pub fn original_values(
    blueprint: Option<&Blueprint>,
    test: impl Fn(&Declaration) -> bool,
) -> Value {
    let mut values = json!({});
    let Some(Blueprint { values: declared, intent, .. }) = blueprint else { return values };
    for (declaration, _) in declared.iter().filter(|(declaration, _)| test(declaration)) {
        if let Some((key, original)) =
            intent.originals.iter().find(|(key, _)| *key == declaration.key)
        {
            set(&mut values, key, undoing(&declaration.default, original));
        }
    }
    values
}

/// Something for each value without which the chart does not render.
pub fn required_values(blueprint: Option<&Blueprint>) -> Value {
    original_values(blueprint, |value| value.must_be_given)
}

pub fn default_values(blueprint: &Blueprint) -> Value {
    let mut values = json!({});
    blueprint
        .values
        .iter()
        .for_each(|(value, _)| set(&mut values, &value.key, (&value.default).into()));
    values
}

/// What turns a default into `original` when Helm merges the two.
fn undoing(default: &Node, original: &Node) -> Value {
    if !default.is_map() || !original.is_map() {
        return original.into();
    }
    default
        .keys()
        .chain(original.keys())
        .map(|key| (key, undoing(&default[key], &original[key])))
        .collect()
}
