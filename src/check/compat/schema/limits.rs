//! What each keyword of a schema asks of a value.

use super::lookup::{Descent, EMBEDDED, Schema, is_nullable, is_within, may_be, type_of};
use super::patterns;
use crate::yaml::{Data, Node};

pub const LIST_TYPE: &str = "x-kubernetes-list-type";
pub const LIST_KEYS: &str = "x-kubernetes-list-map-keys";
const MAP_TYPE: &str = "x-kubernetes-map-type";

/// Keywords that ask nothing.
const NOTES: [&str; 6] = ["$schema", "description", "example", "externalDocs", "id", "title"];

/// The formats of strings that the API server checks, without their dashes. It ignores any other.
const CHECKED_FORMATS: &str = "bsonobjectid byte cidr creditcard date datetime duration email \
    hexcolor hostname ipv4 ipv6 isbn isbn10 isbn13 k8slongname k8sshortname mac rgbcolor ssn uri \
    uuid uuid3 uuid4 uuid5";

/// Each type that has a size, with the keywords for its least and its most.
const SIZES: [(&str, [&str; 2]); 3] = [
    ("string", ["minLength", "maxLength"]),
    ("array", ["minItems", "maxItems"]),
    ("object", ["minProperties", "maxProperties"]),
];

/// An end of a range of numbers.
struct End {
    keyword: &'static str,
    exclusive: &'static str,
    /// The factor after which a greater limit is a stricter one.
    sign: f64,
    of_int32: i32,
}

const ENDS: [End; 2] = [
    End { keyword: "minimum", exclusive: "exclusiveMinimum", sign: 1.0, of_int32: i32::MIN },
    End { keyword: "maximum", exclusive: "exclusiveMaximum", sign: -1.0, of_int32: i32::MAX },
];

/// Whether all that `given` accepts is sure to meet one keyword of `wanted`. A keyword that is
/// not known here is taken to refuse something.
pub fn ensures(given: &Node, wanted: &Node, keyword: &str) -> bool {
    let asked = &wanted[keyword];
    if let Some(end) = ENDS.iter().find(|end| [end.keyword, end.exclusive].contains(&keyword)) {
        return keyword == end.exclusive && !asked.is_true() || end.is_met(given, wanted);
    }
    match keyword {
        "nullable" => !is_nullable(given) || is_nullable(wanted),
        LIST_TYPE => !may_be(given, "array") || list_type(given) == list_type(wanted),
        _ if asked.is_null() || *asked == given[keyword] || NOTES.contains(&keyword) => true,
        // With more keys, fewer entries are duplicates. Another type of list has its own finding.
        LIST_KEYS => given[keyword].items().iter().all(|key| asked.items().contains(key)),
        // Two server-side appliers can share an object, unless it is atomic or has a single field.
        MAP_TYPE => asked.text() != "atomic" || size_range(given, "object")[1] <= 1.0,
        EMBEDDED | "uniqueItems" => !asked.is_true(),
        "enum" => members(given).is_some_and(|allowed| {
            let text = |member: &Node| serde_json::Value::from(member).to_string();
            let known: std::collections::HashSet<String> = asked.items().iter().map(text).collect();
            allowed.iter().all(|it| known.contains(&text(it)) || asked.items().contains(it))
        }),
        "pattern" => matches(given, asked.text()),
        "format" => meets_format(given, asked.text()),
        "multipleOf" => is_multiple(given, asked),
        _ => meets_size(given, keyword, asked),
    }
}

/// A keyword as a schema of its own, with the keyword that qualifies it.
pub fn fragment(schema: &Node, keyword: &str) -> Node {
    let mut ends = ENDS.iter().map(|end| vec![end.keyword, end.exclusive]);
    let keywords = ends.find(|both| both.contains(&keyword)).unwrap_or_else(|| vec![keyword]);
    Node::map(keywords.into_iter().map(|keyword| (keyword, schema[keyword].clone())))
}

/// All the values that a schema accepts, if it lists them.
pub fn members(schema: &Node) -> Option<Vec<Node>> {
    match schema["enum"].items() {
        [] => (type_of(schema) == "boolean").then(|| vec![false.into(), true.into()]),
        members => Some(members.to_vec()),
    }
}

pub fn list_type(schema: &Node) -> &str {
    schema[LIST_TYPE].as_str().unwrap_or("atomic")
}

/// The least and the greatest integer that a schema accepts.
pub fn integer_range(schema: &Node) -> [f64; 2] {
    ENDS.map(|end| end.sign * end.of_values(schema, true).0)
}

/// The least and the greatest size of a value of some type.
pub fn size_range(schema: &Node, value_type: &str) -> [f64; 2] {
    let keywords = SIZES.iter().find(|(sized, _)| *sized == value_type).map(|(_, both)| both);
    let stated = |end: usize| number(&schema[keywords?[end]]);
    let [least, most] = [stated(0).unwrap_or(0.0), stated(1).unwrap_or(f64::INFINITY)];
    if value_type != "object" || type_of(schema) != "object" {
        return [least, most];
    }
    let is_open =
        schema[EMBEDDED].is_true() || Schema::root(schema).descend(Descent::OtherFields).is_some();
    let fields = if is_open { f64::INFINITY } else { schema["properties"].entries().len() as f64 };
    [least.max(schema["required"].items().len() as f64), most.min(fields)]
}

/// Whether the fields that an object may have, some of them by default, are more than it may hold.
pub fn may_have_too_many_fields(schema: &Node) -> bool {
    let mut unlimited = schema.clone();
    unlimited.remove("maxProperties");
    schema["properties"].entries().iter().any(|(_, field)| !field["default"].is_null())
        && !ensures(&unlimited, schema, "maxProperties")
}

fn number(node: &Node) -> Option<f64> {
    match node.data {
        Data::Int(number) => Some(number as f64),
        Data::Float(number) => Some(number),
        _ => None,
    }
}

impl End {
    /// The limit that a schema states and whether it is exclusive, so that stricter is greater.
    fn stated(&self, schema: &Node, is_for_integers: bool) -> (f64, bool) {
        let limit = number(&schema[self.keyword]).map_or(f64::MIN, |limit| self.sign * limit);
        match (is_for_integers, schema[self.exclusive].is_true()) {
            (true, true) => (limit.floor() + 1.0, false),
            (true, false) => (limit.ceil(), false),
            (false, is_exclusive) => (limit, is_exclusive),
        }
    }

    /// The limit that values really have, which their format and their enum narrow too.
    fn of_values(&self, schema: &Node, is_for_integers: bool) -> (f64, bool) {
        let of_type = match schema["format"].text() {
            "int32" if type_of(schema) == "integer" => self.sign * f64::from(self.of_int32),
            _ if is_for_integers => i64::MIN as f64,
            _ => f64::MIN,
        };
        let members = schema["enum"].items().iter().filter_map(number);
        let of_members = members.map(|member| self.sign * member).reduce(f64::min);
        let implied = (of_members.unwrap_or(of_type), false);
        let stated = self.stated(schema, is_for_integers);
        if stated > implied { stated } else { implied }
    }

    fn is_met(&self, given: &Node, wanted: &Node) -> bool {
        let is_for_integers = !may_be(given, "number");
        !may_be(given, "integer")
            || self.of_values(given, is_for_integers) >= self.stated(wanted, is_for_integers)
    }
}

fn matches(given: &Node, pattern: &str) -> bool {
    let members = given["enum"].items();
    let listed = || patterns::of_texts(members.iter().filter_map(Node::as_str));
    !may_be(given, "string")
        || !members.is_empty() && patterns::is_within(&listed(), pattern)
        || patterns::is_within(given["pattern"].text(), pattern)
}

fn meets_format(given: &Node, format: &str) -> bool {
    let is_within_range = |least: f64, most: f64| {
        let limits = Node::from(&serde_json::json!({"minimum": least, "maximum": most}));
        ENDS.iter().all(|end| end.is_met(given, &limits))
    };
    let [held, asked] = [given["format"].text(), format].map(|format| format.replace('-', ""));
    match format {
        "int32" => is_within_range(i32::MIN.into(), i32::MAX.into()),
        "float" => is_within_range(f32::MIN.into(), f32::MAX.into()),
        _ => held == asked || !CHECKED_FORMATS.split_whitespace().any(|checked| checked == asked),
    }
}

fn is_multiple(given: &Node, asked: &Node) -> bool {
    let step = number(&given["multipleOf"]).or(is_within(type_of(given), "integer").then_some(1.0));
    // The API server does not divide fractions exactly.
    let divides = |(step, factor): (f64, f64)| factor.fract() == 0.0 && step % factor == 0.0;
    !may_be(given, "integer") || step.zip(number(asked)).is_some_and(divides)
}

fn meets_size(given: &Node, keyword: &str, asked: &Node) -> bool {
    let size = SIZES.iter().find(|(_, keywords)| keywords.contains(&keyword));
    let (Some((value_type, [minimum, _])), Some(limit)) = (size, number(asked)) else {
        return false;
    };
    let [least, most] = size_range(given, value_type);
    let (is_met, repeats) = if keyword == *minimum {
        (least >= limit, format!("{limit},"))
    } else {
        (most <= limit, format!("0,{limit}"))
    };
    is_met
        || !may_be(given, value_type)
        || *value_type == "string" && matches(given, &format!("(?s)^.{{{repeats}}}$"))
}
