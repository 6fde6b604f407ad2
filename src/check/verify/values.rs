//! The values to render a chart with.

use serde_json::{Value, json};

use crate::chart::{Blueprint, Origin, Original, ValueSpec};
use crate::check::probe::set;
use crate::yaml::{Data, Node};

fn specs(blueprint: Option<&Blueprint>) -> impl Iterator<Item = &ValueSpec> {
    blueprint.into_iter().flat_map(|blueprint| &blueprint.values).map(|(spec, _)| spec)
}

fn originals<'a>(specs: impl Iterator<Item = &'a ValueSpec>) -> Value {
    let mut values = json!({});
    for spec in specs {
        if let Original::Other(original) | Original::Lost(original) = &spec.original {
            set(&mut values, &spec.key, undoing(&spec.default, original));
        }
    }
    values
}

/// The values under which the chart is to give the manifests back.
pub fn original_values(blueprint: Option<&Blueprint>) -> Value {
    originals(specs(blueprint))
}

/// Something for each value without which the chart does not render.
pub fn required_values(blueprint: Option<&Blueprint>) -> Value {
    originals(specs(blueprint).filter(|spec| spec.must_be_given))
}

pub fn default_values(blueprint: &Blueprint) -> Value {
    let mut values = json!({});
    for spec in specs(Some(blueprint)) {
        set(&mut values, &spec.key, (&spec.default).into());
    }
    values
}

/// The original values with every switch on but the options and the alternatives, so that the chart
/// renders all that it can. Only the values that pass a test are set.
pub fn all_on(blueprint: &Blueprint, test: impl Fn(&ValueSpec) -> bool) -> Value {
    let specs = || specs(Some(blueprint)).filter(|spec| test(spec));
    let mut values = originals(specs());
    for spec in
        specs().filter(|spec| !matches!(spec.origin, Origin::Foreign(_) | Origin::Option(_)))
    {
        if let Data::Bool(_) = spec.default.data
            && !spec.is_alternative
        {
            set(&mut values, &spec.key, json!(true));
        } else if let Some(sample) = spec.sample {
            set(&mut values, &spec.key, json!(sample));
        }
    }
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
