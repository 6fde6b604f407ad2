//! The options that two charts have in common, found from their files alone.

use serde_json::{Value, json};

use crate::chart::OPTION_KEYWORD;
use crate::check::probe;
use crate::helm::{Key, files};
use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::yaml::Node;

/// One value of an option, as both charts have it.
struct Shared<'a> {
    key: Key,
    schemas: [&'a Value; 2],
}

/// For each setting of an option that is not the default, its name and the values that give it.
/// All other options are off in those, so that no two conflict.
pub fn settings(old: &Files, new: &Files) -> Result<Vec<(String, Value)>> {
    let (schemas, defaults) =
        ([old, new].map(files::values_schema), Value::from(&files::document(new, "values.yaml")?));
    let mut shared = Vec::new();
    collect(None, [&schemas[0], &schemas[1]], &mut shared);

    let mut all_off = json!({});
    for option in &shared {
        if let Some(off) = option
            .schemas
            .iter()
            .rev()
            .find_map(|schema| schema[OPTION_KEYWORD].get("off"))
            .filter(|off| option.members().contains(off))
        {
            probe::set(&mut all_off, &option.key, off.clone());
        }
    }
    let mut settings = Vec::new();
    for option in &shared {
        let default = probe::get(&defaults, &option.key);
        for member in option.members().into_iter().filter(|member| member != default) {
            let name =
                format!("{}={}", option.key, Node::from(&member).scalar_text().unwrap_or_default());
            let mut values = all_off.clone();
            probe::set(&mut values, &option.key, member);
            settings.push((name, values));
        }
    }
    Ok(settings)
}

/// In one of the two charts, the value may be an ordinary one, such as that of a hand-written chart.
fn collect<'a>(key: Option<Key>, schemas: [&'a Value; 2], found: &mut Vec<Shared<'a>>) {
    if let Some(key) =
        key.clone().filter(|_| schemas.iter().any(|schema| schema.get(OPTION_KEYWORD).is_some()))
    {
        return found.push(Shared { key, schemas });
    }
    for (name, new) in schemas[1]["properties"].as_object().into_iter().flatten() {
        if let Some(old) = schemas[0]["properties"].get(name) {
            collect(Some(Key::below(key.as_ref(), name)), [old, new], found);
        }
    }
}

impl Shared<'_> {
    /// What the value may be in both charts.
    fn members(&self) -> Vec<Value> {
        let [old, new] = self.schemas.map(|schema| match schema["enum"].as_array() {
            Some(members) => members.clone(),
            None if schema["type"] == "boolean" || schema["type"][0] == "boolean" => {
                vec![false.into(), true.into()]
            }
            None => Vec::new(),
        });
        new.into_iter().filter(|member| old.contains(member)).collect()
    }
}
