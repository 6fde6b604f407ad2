//! The value keys of a chart: those in values.yaml, in its comments, and in its schema.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::outline::Outline;
use crate::helm::key::{self, is_free_form};
use crate::helm::{Key, files};
use crate::support::diagnostic::{Error, Result};
use crate::support::files::Files;
use crate::support::limits;
use crate::support::source::Source;
use crate::yaml::{self, Node};

/// Nearly every chart reads these, whether or not it says so.
const USUAL_KEYS: [&str; 2] = ["nameOverride", "fullnameOverride"];

/// A key with such a name may choose among the groups beside it.
const CHOOSING_NAMES: [&str; 5] = ["kind", "mode", "name", "provider", "type"];

/// A switch that is named with one of these turns a feature on.
const FEATURE_WORDS: [&str; 3] = ["enable", "create", "install"];

/// A schema may describe a whole pod.
const DEEPEST_IN_SCHEMA: usize = 6;

#[derive(Debug, Clone)]
pub struct ValueKey {
    pub key: Key,
    /// Null if it has none.
    pub default: Node,
    /// What a comment shows in it, or an empty value of the type that the schema gives it.
    pub example: Node,
    pub description: String,
    /// The schema's enum.
    pub members: Vec<Node>,
    /// The groups beside a key such as `provider.name`. Their names are likely members of its enum.
    pub hints: Vec<Node>,
    /// A guessed key, such as one from a comment, counts only if it does something.
    pub is_guessed: bool,
    /// The keys that comments show within an empty map. They count if the map as a whole does nothing.
    pub inner: Vec<ValueKey>,
}

impl ValueKey {
    /// Whether it turns on a feature that starts out off.
    pub fn is_off_feature(&self) -> bool {
        self.default == false.into() && self.has_feature_name()
    }

    /// A boolean within a map such as a security context is a field like any other, and no switch.
    pub fn is_plain_field(&self) -> bool {
        self.key.groups().any(|group| is_free_form(group.last())) && !self.has_feature_name()
    }

    fn has_feature_name(&self) -> bool {
        FEATURE_WORDS.iter().any(|word| self.key.last().to_lowercase().contains(word))
    }
}

/// The keys that have none below them, in the order of values.yaml.
pub fn value_keys(chart: &Files) -> Result<Vec<ValueKey>> {
    let source = Source::decode(
        "values.yaml".into(),
        chart.get("values.yaml").cloned().unwrap_or_default(),
    )?;
    let outline = Outline::of(&source.text);
    let mut keys = Keys { found: Vec::new(), descriptions: outline.descriptions };
    for (name, node) in files::defaults(chart)?.entries() {
        keys.add_defaults(Key::top(name), node);
    }
    let schema = files::values_schema(chart);
    let mut described = Vec::new();
    list_described(None, &schema, &[&schema], &mut described)?;
    for (key, schema, is_leaf) in described {
        keys.add_schema(key, schema, is_leaf);
    }
    for (key, example) in &outline.commented {
        let has_children = |(other, _): &(Key, Node)| other != key && other.is_within(key);
        match key.groups().find(|group| is_free_form(group.last())) {
            Some(map) => keys.add(map, Node::empty_map(), true),
            None if outline.commented.iter().any(has_children) => {}
            None => keys.add(key.clone(), example.clone(), true),
        }
    }
    USUAL_KEYS.iter().for_each(|name| keys.add(Key::top(name), "".into(), true));

    let Keys { mut found, descriptions } = keys;
    let describe = |value: &mut ValueKey| {
        value.description = descriptions.get(&value.key).cloned().unwrap_or_default()
    };
    let groups: BTreeSet<Key> = found.iter().flat_map(|value| value.key.groups()).collect();
    for value in &mut found {
        if CHOOSING_NAMES.contains(&value.key.last())
            && value.key.parts().len() > 1
            && value.default.as_str().is_some()
        {
            let siblings = groups.iter().filter(|group| group.groups().eq(value.key.groups()));
            value.hints = siblings.map(|group| group.last().into()).collect();
        }
        describe(value);
        value.inner.iter_mut().for_each(describe);
    }
    Ok(found)
}

struct Keys {
    found: Vec<ValueKey>,
    descriptions: HashMap<Key, String>,
}

impl Keys {
    fn add_defaults(&mut self, key: Key, node: &Node) {
        // A map with a key such as `example.com/name` holds data, and no values.
        if node.is_map() && node.has_children() && node.keys().all(key::is_valid) {
            node.entries()
                .iter()
                .for_each(|(name, child)| self.add_defaults(key.child(name), child));
        } else {
            self.found.push(ValueKey { default: node.clone(), ..bare(key, node.clone(), false) });
        }
    }

    fn add_schema(&mut self, key: Key, schema: &Value, is_leaf: bool) {
        if let Some(description) = schema["description"].as_str() {
            self.descriptions.entry(key.clone()).or_insert_with(|| description.to_owned());
        }
        if is_leaf {
            self.add(key.clone(), empty_of(schema), false);
        }
        if let Some(known) = self.found.iter_mut().find(|known| known.key == key) {
            let members = schema["enum"].as_array().into_iter().flatten();
            known.members = members.map(Node::from).filter(|node| !node.is_null()).collect();
            if known.example.is_null() {
                known.example = empty_of(schema);
            }
        }
    }

    fn add(&mut self, key: Key, example: Node, is_guessed: bool) {
        if let Some(known) = self.found.iter_mut().find(|known| known.key.overlaps(&key)) {
            let is_new = known.inner.iter().all(|inner| !inner.key.overlaps(&key));
            if is_new
                && key.parts().len() > known.key.parts().len()
                && !known.default.has_children()
            {
                known.inner.push(bare(key, example, true));
            }
        } else {
            let last_in =
                |group: Key| self.found.iter().rposition(|known| known.key.is_within(&group));
            let after = key.groups().rev().find_map(last_in).map_or(self.found.len(), |at| at + 1);
            self.found.insert(after, bare(key, example, is_guessed));
        }
    }
}

/// Lists a key and those below it, each with its schema and whether it is a leaf.
/// `around` has the schemas on the way there, the root first.
fn list_described<'a>(
    key: Option<Key>,
    schema: &'a Value,

    around: &[&'a Value],
    listed: &mut Vec<(Key, &'a Value, bool)>,
) -> Result<()> {
    let target = schema["$ref"].as_str().and_then(|to| around[0].pointer(to.strip_prefix('#')?));
    let schema = target.unwrap_or(schema);
    // Each round through a schema that refers to itself would multiply the keys.
    let is_recursive = key.is_some() && around.iter().any(|outer| std::ptr::eq(*outer, schema));
    let depth = key.as_ref().map_or(0, |key| key.parts().len());
    let properties = schema["properties"]
        .as_object()
        .filter(|map| !map.is_empty() && !is_recursive && depth < DEEPEST_IN_SCHEMA);
    listed.extend(key.clone().map(|key| (key, schema, properties.is_none())));
    if listed.len() > limits::SCHEMA_KEYS {
        let message = format!(
            "values.schema.json describes more than the limit of {} keys",
            limits::SCHEMA_KEYS
        );
        return Err(Error::input(message).help("work on a copy of the chart without that file"));
    }
    let around = [around, &[schema]].concat();
    for (name, child) in properties.into_iter().flatten().filter(|(name, _)| key::is_valid(name)) {
        list_described(Some(Key::below(key.as_ref(), name)), child, &around, listed)?;
    }
    Ok(())
}

fn bare(key: Key, example: Node, is_guessed: bool) -> ValueKey {
    let (default, description, members, hints, inner) = Default::default();
    ValueKey { key, default, example, description, members, hints, is_guessed, inner }
}

fn empty_of(schema: &Value) -> Node {
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        Some("object") => Node::empty_map(),
        Some("array") => Node::empty_list(),
        Some("boolean") => false.into(),
        Some("integer" | "number") => yaml::Data::Int(0).into(),
        Some("string") => "".into(),
        _ => Node::default(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_schema_that_refers_to_itself_is_read_once() {
        let schema = r##"{
            "properties": {"tree": {"$ref": "#/$defs/node"}},
            "$defs": {"node": {"properties": {"left": {"$ref": "#/$defs/node"}, "top": {"$ref": "#"}}}}
        }"##;
        let keys =
            value_keys(&Files::from([("values.schema.json".into(), schema.into())])).unwrap();
        let names: Vec<_> = keys.iter().map(|value| value.key.to_string()).collect();
        assert_eq!(names, ["tree.left", "tree.top", "nameOverride", "fullnameOverride"]);
    }

    #[test]
    fn keys_without_end_are_cut_short_or_refused() {
        let keys_of =
            |path: &str, text: String| value_keys(&Files::from([(path.into(), text.into())]));
        let referring = |to: &str| {
            let properties = (0..12).map(|number| (format!("p{number}"), json!({"$ref": to})));
            json!({"properties": Value::from_iter(properties)})
        };

        let mut wide = referring("#/levels/0");
        wide["levels"] = (1..6).map(|level| referring(&format!("#/levels/{level}"))).collect();
        let refusal = keys_of("values.schema.json", wide.to_string()).unwrap_err();
        assert!(refusal.diagnostic.message.contains("limit of 50000 keys"));

        let stairs = (0..200).map(|depth| format!("# {}a:\n", "  ".repeat(depth))).collect();
        assert_eq!(keys_of("values.yaml", stairs).unwrap()[0].key.parts().len(), limits::KEY_PARTS);
    }

    #[test]
    fn finds_keys_in_comments_and_in_the_schema() {
        let values = "\
# Note: this is prose.
manager:
  # -- How many.
  replicas: 1
  ## The pod.
  # pod:
  #   labels: {}
  # secrets:
  #   - name: one
  resources: {}
    # limits:
    #   cpu: 1
";
        let schema = r#"{"properties": {"mode": {"enum": ["a", "b"], "description": "Which."}}}"#;
        let chart = Files::from([
            ("values.yaml".into(), values.into()),
            ("values.schema.json".into(), schema.into()),
        ]);
        let keys = value_keys(&chart).unwrap();
        let names: Vec<_> = keys.iter().map(|value| value.key.to_string()).collect();
        assert_eq!(
            names.join(" "),
            "manager.replicas manager.resources manager.pod.labels manager.secrets mode \
             nameOverride fullnameOverride"
        );
        assert_eq!(keys[0].description, "How many.");
        assert!(keys[3].example.is_list());
        assert_eq!((keys[4].members.len(), keys[4].description.as_str()), (2, "Which."));
    }
}
