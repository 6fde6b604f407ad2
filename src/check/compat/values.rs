//! Whether the values that worked with one chart still work with the next.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Class::{Breaking, Feature, Fix};
use super::changes::Field;
use super::mask::Mask;
use super::required_values::MUST_BE_GIVEN;
use super::{Finding, Findings, Release};
use crate::chart::LARGE_OBJECTS;
use crate::helm::key;

use crate::yaml::{Data, Node};

pub(super) const OBJECT: &str = "values";
/// One key on one side.
#[derive(Clone, Copy)]
struct Side<'a> {
    default: Option<&'a Node>,
    schema: &'a Value,
    is_listed_as_required: bool,
}

impl<'a> Side<'a> {
    const ABSENT: Self = Self { default: None, schema: &Value::Null, is_listed_as_required: false };

    fn children(self) -> BTreeMap<&'a str, Self> {
        let mut children: BTreeMap<&str, Self> = BTreeMap::new();
        for (name, default) in self.default.into_iter().flat_map(Node::entries) {
            children.entry(name).or_insert(Self::ABSENT).default = Some(default);
        }
        for (name, schema) in self.schema["properties"].as_object().into_iter().flatten() {
            children.entry(name).or_insert(Self::ABSENT).schema = schema;
        }
        for name in
            self.schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
        {
            children.entry(name).and_modify(|child| child.is_listed_as_required = true);
        }
        children
    }

    fn exists(self) -> bool {
        self.default.is_some() || !self.schema.is_null()
    }

    fn is_group(self, name: &str) -> bool {
        match self.schema {
            Value::Null => {
                self.default.is_some_and(|map| map.is_map() && map.has_children())
                    && !key::is_free_form(name)
            }
            schema => schema.get("properties").is_some(),
        }
    }

    /// Helm hands `global` to a subchart by itself.
    fn is_handed_down(self, name: &str) -> bool {
        name == "global" && self.default.is_none()
    }

    /// The keys within a group that are no groups themselves, at any depth.
    fn leaves(self, key: &str) -> Vec<String> {
        let below = |(name, child): (&str, Self)| match format!("{key}.{name}") {
            key if child.is_group(name) => child.leaves(&key),
            key => vec![key],
        };
        let children = self.children().into_iter();
        children.filter(|(name, child)| !child.is_handed_down(name)).flat_map(below).collect()
    }

    fn must_be_given(self) -> bool {
        self.default.is_none_or(Node::is_null)
            && (self.schema[MUST_BE_GIVEN] == true || self.is_listed_as_required)
    }

    fn has_required(self) -> bool {
        self.must_be_given()
            || self.default.is_some() && self.children().into_values().any(Self::has_required)
    }
}

pub fn compare(old: &Release, new: &Release, findings: &mut Findings) {
    let mask = Mask::of([old, new]);
    if let (Some(old), Some(new)) = (&old.chart, &new.chart) {
        let [old, new] = [old, new].map(|chart| Side {
            default: Some(&chart.defaults),
            schema: &chart.schema,
            is_listed_as_required: false,
        });
        compare_group("", old, new, &mask, findings);
    }
}

fn compare_group<'a>(
    path: &str,
    old: Side<'a>,
    new: Side<'a>,
    mask: &Mask,
    findings: &mut Findings,
) {
    let (mut olds, mut news) = (old.children(), new.children());
    for name in olds.keys().chain(news.keys()).copied().collect::<BTreeSet<_>>() {
        let key = format!("{path}{name}");
        let [before, after] =
            [olds.remove(name), news.remove(name)].map(|side| side.unwrap_or(Side::ABSENT));
        // No installer sets these keys.
        let is_handed_down = before.is_handed_down(name) && after.is_handed_down(name);
        if [LARGE_OBJECTS, crate::helm::files::IMAGE_DEFAULTS].contains(&key.as_str())
            || !path.is_empty() && is_handed_down
        {
            continue;
        }
        if before.is_group(name) && after.is_group(name) {
            compare_group(&format!("{key}."), before, after, mask, findings);
        } else if after.has_required() && !before.has_required() {
            findings.add((Breaking, "value-required"), OBJECT, key);
        } else if !after.exists() && before.is_group(name) {
            findings.add_group((Breaking, "value-removed"), OBJECT, &key, before.leaves(&key));
        } else if !after.exists() {
            findings.add_values(
                (Breaking, "value-removed"),
                OBJECT,
                key,
                defaults([before, after], mask).each_ref(),
            );
        } else if !before.exists() {
            findings.add_values(
                (Feature, "value-added"),
                OBJECT,
                key,
                defaults([before, after], mask).each_ref(),
            );
        } else {
            compare_value(&key, before, after, mask, findings);
        }
    }
}

fn defaults(sides: [Side; 2], mask: &Mask) -> [Node; 2] {
    let nothing = Node::default();
    mask.defaults(sides.map(|side| side.default.unwrap_or(&nothing)))
}

fn compare_value(key: &str, old: Side, new: Side, mask: &Mask, findings: &mut Findings) {
    let is_narrowed = match [old, new].map(|side| side.schema["enum"].as_array()) {
        [Some(then), Some(now)] => then.iter().any(|choice| !now.contains(choice)),
        [None, Some(_)] => !old.schema.is_null(),
        [_, None] => false,
    };
    if is_narrowed {
        let choices = [old, new].map(|side| Node::from(&side.schema["enum"]));
        findings.add_values((Breaking, "value-narrowed"), OBJECT, key, choices.each_ref());
    }
    let (Some(before), Some(after)) = (old.default, new.default) else { return };
    let still_admits = new.schema["type"]
        .as_array()
        .is_some_and(|types| types.contains(&json_type(before).into()));
    if !before.is_null()
        && !after.is_null()
        && before.type_name() != after.type_name()
        && !still_admits
    {
        findings.add_values(
            (Breaking, "value-retyped"),
            OBJECT,
            format!("{key}: {} to {}", before.type_name(), after.type_name()),
            defaults([old, new], mask).each_ref(),
        );
    } else if before.difference(after).is_some()
        && !key.split('.').any(|part| ["image", "images"].contains(&part))
    {
        let change = if let Data::Bool(now) = after.data {
            format!("{key}: now {now}")
        } else {
            key.to_owned()
        };
        let mut finding = Finding::new((Fix, "value-default-changed"), OBJECT, change);
        let [before, after] = defaults([old, new], mask);
        finding.set_values([&before, &after]);
        if before.has_children() && after.has_children() {
            let whole = Field { name: key.into(), ..Field::root(&before, &after) };
            finding.detail.changes =
                whole.differences(&|_| false).iter().map(Field::change).collect();
        }
        findings.0.push(finding);
    }
}

/// The name of a node's type in a JSON schema.
pub fn json_type(node: &Node) -> &'static str {
    match node.data {
        Data::Null => "null",
        Data::Bool(_) => "boolean",
        Data::Int(_) => "integer",
        Data::Float(_) => "number",
        Data::Str(_) => "string",
        Data::List(_) => "array",
        Data::Map(_) => "object",
    }
}
