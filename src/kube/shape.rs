//! The types of fields, precise enough to catch a misspelt key in a chart's values.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::yaml::{Data, Node};

/// Every shape also admits null, which is how Helm's users remove a default.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    Any,
    Bool,
    /// An integer within bounds.
    Int(i64, i64),
    Number,
    Str,
    /// A string that is safe within any other: the name of an object.
    Name,
    /// The same without dots: the name of a namespace.
    Label,
    /// A string in which the schema looks for a pattern. Defaults are trusted to have it.
    Matching(&'static str),
    OneOf(&'static [&'static str]),
    IntOrString,
    /// A string, or an integer or boolean that the chart turns into one. A fraction has to be
    /// quoted, since 1.10 would become 1.1.
    Text,
    Map(&'static Shape),
    List(&'static Shape),
    /// A map with known keys, and perhaps later ones. The name is that of its definition in the schema.
    Struct(&'static str, &'static [(&'static str, Shape)]),
    /// One of two shapes, of which the first is the usual one.
    Either(&'static Shape, &'static Shape),
}

const LABEL_PATTERN: &str = "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$";
const NAME_PATTERN: &str = "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$";
/// A name may hold the placeholders that a chart fills in.
const WITH_PLACEHOLDERS: &str =
    "^[-a-z0-9]*([{]{2} *[.]Release[.]Name(space)? *[}]{2}[-a-z0-9]*)+$";
/// The structs that are kustochart's. A later Kubernetes may add a field to any other.
const CLOSED: [&str; 3] = ["variable", "namedVariable", "pullSecret"];
/// The structs in which a slip would go unnoticed, each with the fields that people bring from its neighbours.
const SLIPPERY: [(&str, &[&str]); 5] = [
    ("affinity", &[]),
    ("probe", &["path", "port"]),
    ("resources", &["cpu", "memory"]),
    ("securityContext", &["fsGroup", "supplementalGroups"]),
    (
        "podSecurityContext",
        &["allowPrivilegeEscalation", "capabilities", "privileged", "readOnlyRootFilesystem"],
    ),
];
/// Helm holds numbers as floats, and loses the digits beyond this.
const EXACT: i64 = 1 << 53;

impl Shape {
    pub const COUNT: Self = Self::Int(0, EXACT);
    pub const INTEGER: Self = Self::Int(-EXACT, EXACT);
    pub const OBJECT: Self = Self::Map(&Self::Any);
    pub const OBJECTS: Self = Self::List(&Self::OBJECT);
    pub const STRINGS: Self = Self::List(&Self::Str);
    pub const TEXT_MAP: Self = Self::Map(&Self::Text);

    /// The value that means "none".
    pub fn empty(self) -> Node {
        match self {
            Self::Map(_) | Self::Struct(..) => Node::empty_map(),
            Self::List(_) => Node::empty_list(),
            Self::Either(usual, _) => usual.empty(),
            _ => Node::default(),
        }
    }

    pub fn is_collection(self) -> bool {
        !self.empty().is_null()
    }

    /// Whether a node has this shape, and would come through values.yaml unchanged.
    pub fn admits(self, node: &Node) -> bool {
        match (self, &node.data) {
            (_, Data::Null) => true,
            (_, Data::Int(value)) if value.unsigned_abs() > EXACT.unsigned_abs() => false,
            (Self::Either(one, other), _) => one.admits(node) || other.admits(node),
            (Self::Any, Data::Map(_)) => Self::OBJECT.admits(node),
            (Self::Any, Data::List(_)) => Self::List(&Self::Any).admits(node),
            (Self::Int(min, max), Data::Int(value)) => (min..=max).contains(value),
            (Self::Name, Data::Str(text)) => super::is_dns_name(text),
            (Self::Label, Data::Str(text)) => super::is_dns_label(text),
            (Self::OneOf(choices), Data::Str(text)) => choices.contains(&text.as_str()),
            (Self::Map(shape), Data::Map(entries)) => {
                entries.iter().all(|(_, value)| shape.admits(value))
            }
            (Self::List(shape), Data::List(items)) => items.iter().all(|item| shape.admits(item)),
            (Self::Struct(name, fields), Data::Map(entries)) => {
                entries.iter().all(|(key, value)| {
                    match fields.iter().find(|(field, _)| field == key) {
                        Some((_, shape)) => shape.admits(value),
                        None => {
                            !CLOSED.contains(&name)
                                && !slips(name, fields).contains(key.as_str())
                                && Self::Any.admits(value)
                        }
                    }
                })
            }
            (Self::Any, _)
            | (Self::Bool | Self::Text, Data::Bool(_))
            | (Self::Number, Data::Int(_) | Data::Float(_))
            | (Self::IntOrString | Self::Text, Data::Int(_))
            | (Self::Str | Self::Matching(_) | Self::IntOrString | Self::Text, Data::Str(_)) => {
                true
            }
            _ => false,
        }
    }

    /// A shape that admits a node: this one, or else this one with any keys allowed in its struct.
    pub fn fitted_to(self, node: &Node) -> Option<Self> {
        let loose = match self {
            Self::Struct(..) => Self::OBJECT,
            Self::List(Self::Struct(..)) => Self::OBJECTS,
            _ => self,
        };
        [self, loose].into_iter().find(|shape| shape.admits(node))
    }

    /// The JSON Schema (draft-07). It refers to what it adds to `definitions`.
    pub fn schema(self, definitions: &mut Map<String, Value>) -> Value {
        match self {
            Self::Any => json!({}),
            Self::Bool => json!({"type": ["boolean", "null"]}),
            Self::Int(min, max) => {
                let bounds = [("minimum", min), ("maximum", max)]
                    .into_iter()
                    .filter(|(_, bound)| bound.abs() < EXACT);
                [("type", json!(["integer", "null"]))]
                    .into_iter()
                    .chain(bounds.map(|(key, bound)| (key, bound.into())))
                    .collect()
            }
            Self::Number => json!({"type": ["number", "null"]}),
            Self::Str => json!({"type": ["string", "null"]}),
            Self::Name => {
                json!({"type": ["string", "null"], "pattern": format!("{NAME_PATTERN}|{WITH_PLACEHOLDERS}")})
            }
            Self::Label => {
                json!({"type": ["string", "null"], "pattern": format!("{LABEL_PATTERN}|{WITH_PLACEHOLDERS}")})
            }
            Self::OneOf(choices) => {
                json!({"enum": choices.iter().map(Some).chain([None]).collect::<Vec<_>>()})
            }
            Self::Matching(pattern) => json!({"type": ["string", "null"], "pattern": pattern}),
            Self::IntOrString => json!({"type": ["integer", "string", "null"]}),
            Self::Text => json!({"type": ["string", "integer", "boolean", "null"]}),
            Self::Map(Self::Any) => json!({"type": ["object", "null"]}),
            Self::Map(shape) => {
                json!({"type": ["object", "null"], "additionalProperties": shape.schema(definitions)})
            }
            Self::List(shape) => {
                json!({"type": ["array", "null"], "items": shape.schema(definitions)})
            }
            Self::Either(one, other) => {
                json!({"anyOf": [one.schema(definitions), other.schema(definitions)]})
            }
            Self::Struct(name, fields) => {
                if !definitions.contains_key(name) {
                    let properties: Value = fields
                        .iter()
                        .map(|(key, shape)| (*key, shape.schema(definitions)))
                        .collect();
                    let mut definition =
                        json!({"type": ["object", "null"], "properties": properties});
                    let slips = Vec::from_iter(slips(name, fields)).join("|");
                    if CLOSED.contains(&name) {
                        definition["additionalProperties"] = false.into();
                    } else if !slips.is_empty() {
                        definition["patternProperties"][format!("^({slips})$")] = false.into();
                    }
                    definitions.insert(name.to_owned(), definition);
                }
                json!({"$ref": format!("#/definitions/{name}")})
            }
        }
    }

    /// The type, as helm-docs names it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int(..) | Self::IntOrString => "int",
            Self::Number => "float",
            Self::Map(_) | Self::Struct(..) => "object",
            Self::List(_) => "list",
            Self::Either(usual, _) if usual.is_collection() => usual.name(),
            Self::Any
            | Self::Str
            | Self::Name
            | Self::Label
            | Self::Matching(_)
            | Self::OneOf(_)
            | Self::Text
            | Self::Either(..) => "string",
        }
    }
}

/// The names that are mistakes in a struct, and no later field: its own in the other number or another case.
fn slips(name: &str, fields: &[(&str, Shape)]) -> BTreeSet<String> {
    let Some((_, misplaced)) = SLIPPERY.iter().find(|(known, _)| *known == name) else {
        return BTreeSet::new();
    };
    let spellings = fields.iter().flat_map(|(field, _)| {
        [
            field.strip_suffix('s').map_or(format!("{field}s"), str::to_owned),
            field.to_lowercase(),
            field[..1].to_uppercase() + &field[1..],
        ]
    });
    let all = spellings.chain(misplaced.iter().map(|field| field.to_string()));
    all.filter(|slip| fields.iter().all(|(field, _)| field != slip)).collect()
}
