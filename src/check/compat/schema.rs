//! Whether what one version of a CRD's schema accepts, the next still does.

use std::collections::BTreeSet;

use super::Class::{Breaking, Feature, Fix};
use super::Kind;
use crate::yaml::Node;

const LOWER_BOUNDS: [&str; 4] = ["minimum", "minItems", "minLength", "minProperties"];
const UPPER_BOUNDS: [&str; 4] = ["maximum", "maxItems", "maxLength", "maxProperties"];
/// Keywords of which any new value may refuse something.
const CONSTRAINTS: [&str; 3] = ["pattern", "multipleOf", "not"];
/// Switches, each with the state in which it refuses more.
const SWITCHES: [(&str, bool); 5] = [
    ("exclusiveMaximum", true),
    ("exclusiveMinimum", true),
    ("uniqueItems", true),
    ("nullable", false),
    ("x-kubernetes-preserve-unknown-fields", false),
];
/// Keywords that are looked at one by one below.
const OWN_RULES: [&str; 10] = [
    "additionalProperties",
    "default",
    "description",
    "enum",
    "items",
    "properties",
    "required",
    "type",
    "x-kubernetes-int-or-string",
    "x-kubernetes-validations",
];

/// Reports each change with its field, and gives the number of changed descriptions.
pub fn compare(old: &Node, new: &Node, path: &str, report: &mut dyn FnMut(Kind, String)) -> usize {
    if old.difference(new).is_none() {
        return 0;
    }
    let (old_type, new_type) = (type_of(old), type_of(new));
    if old_type != new_type {
        let is_wider = matches!(
            (old_type, new_type),
            (_, "any") | ("integer", "number") | ("integer" | "string", "integer or string")
        );
        report(
            if is_wider { (Feature, "field-loosened") } else { (Breaking, "field-retyped") },
            format!("{path}: {old_type} to {new_type}"),
        );
        return 0;
    }
    // Only the operator writes the status, and it is released along with the schema.
    let tightening = if path.split('.').nth(1) == Some("status") { Fix } else { Breaking };
    let mut limits = |keyword: &str, is_tighter: bool| {
        report(
            if is_tighter { (tightening, "field-tightened") } else { (Feature, "field-loosened") },
            format!("{path}: {keyword}"),
        );
    };
    let changed: BTreeSet<&str> = old
        .keys()
        .chain(new.keys())
        .filter(|keyword| old[keyword].difference(&new[keyword]).is_some())
        .collect();
    let mut others = Vec::new();
    for &keyword in &changed {
        match is_tighter(keyword, &old[keyword], &new[keyword]) {
            Some(is_tighter) => limits(keyword, is_tighter),
            None if !OWN_RULES.contains(&keyword) => others.push(keyword),
            None => {}
        }
    }
    others
        .into_iter()
        .for_each(|keyword| report((Fix, "schema-changed"), format!("{path}: {keyword}")));
    if changed.contains("default") {
        // A default where there was none mostly writes down what the operator did anyway.
        report(
            if old["default"].is_null() {
                (Feature, "default-added")
            } else {
                (tightening, "default-changed")
            },
            path.to_owned(),
        );
    }
    requirements(old, new, path, tightening, report);
    usize::from(changed.contains("description")) + children(old, new, path, report)
}

fn type_of(schema: &Node) -> &str {
    if schema["x-kubernetes-int-or-string"].is_true() {
        "integer or string"
    } else {
        schema["type"].as_str().unwrap_or("any")
    }
}

fn set_of(list: &Node) -> BTreeSet<String> {
    list.items()
        .iter()
        .map(|item| item.scalar_text().unwrap_or_else(|| serde_json::Value::from(item).to_string()))
        .collect()
}

/// Whether a changed keyword refuses more or less; `None` if it does neither, or is not a limit.
fn is_tighter(keyword: &str, old: &Node, new: &Node) -> Option<bool> {
    let number =
        |node: &Node, absent: f64| serde_json::Value::from(node).as_f64().unwrap_or(absent);
    if LOWER_BOUNDS.contains(&keyword) {
        let absent = if keyword == "minimum" { f64::MIN } else { 0.0 };
        return Some(number(new, absent) > number(old, absent));
    }
    if let Some((_, strict)) = SWITCHES.iter().find(|(name, _)| *name == keyword) {
        return (old.is_true() != new.is_true()).then(|| new.is_true() == *strict);
    }
    match keyword {
        _ if UPPER_BOUNDS.contains(&keyword) => Some(number(new, f64::MAX) < number(old, f64::MAX)),
        _ if CONSTRAINTS.contains(&keyword) => Some(!new.is_null()),
        // The API server checks no format of an integer.
        "format" if !["int32", "int64"].contains(&new.text()) => Some(!new.is_null()),
        "x-kubernetes-list-type" if ["map", "set"].contains(&new.text()) => Some(true),
        "enum" if set_of(old) != set_of(new) => {
            Some(!new.is_null() && (old.is_null() || !set_of(old).is_subset(&set_of(new))))
        }
        _ => None,
    }
}

fn requirements(
    old: &Node,
    new: &Node,
    path: &str,
    tightening: super::Class,
    report: &mut dyn FnMut(Kind, String),
) {
    let (before, after) = (set_of(&old["required"]), set_of(&new["required"]));
    for field in after.difference(&before) {
        let has_default = !new["properties"][field.as_str()]["default"].is_null();
        report(
            (if has_default { Fix } else { tightening }, "field-required"),
            format!("{path}.{field}"),
        );
    }
    for field in before.difference(&after).filter(|field| new["properties"].get(field).is_some()) {
        report((Feature, "field-optional"), format!("{path}.{field}"));
    }

    let rules = |schema: &Node| {
        schema["x-kubernetes-validations"]
            .items()
            .iter()
            .map(|rule| rule["rule"].text().split_whitespace().collect::<Vec<_>>().join(" "))
            .collect::<BTreeSet<_>>()
    };
    let (before, after) = (rules(old), rules(new));
    for rule in after.difference(&before) {
        let class = if spares_old_objects(rule, old, &before) { Fix } else { tightening };
        report((class, "rule-added"), format!("{path}: {rule}"));
    }
    before
        .difference(&after)
        .for_each(|rule| report((Feature, "rule-removed"), format!("{path}: {rule}")));
}

/// Whether a rule holds for whatever passed before: one of its alternatives is an old rule, or
/// asks for the absence of a field that did not exist.
fn spares_old_objects(rule: &str, old: &Node, old_rules: &BTreeSet<String>) -> bool {
    let is_new_field = |test: &str| {
        let field = test.trim().strip_prefix("has(self.").and_then(|rest| rest.strip_suffix(')'));
        field.is_some_and(|field| {
            field.split('.').try_fold(old, |schema, name| schema["properties"].get(name)).is_none()
                && !field.contains(')')
        })
    };
    let is_true = |alternative: &str| match alternative.strip_prefix('!') {
        Some(both) if both.starts_with('(') && both.ends_with(')') => {
            split_outside_brackets(&both[1..both.len() - 1], "&&").into_iter().any(is_new_field)
                && !both.contains("||")
        }
        Some(test) => is_new_field(test),
        None => false,
    };
    let alternatives = split_outside_brackets(rule, "||");
    !rule.contains('?')
        && (alternatives.iter().any(|alternative| is_true(alternative))
            || old_rules.iter().any(|old| {
                split_outside_brackets(old, "||").iter().all(|part| alternatives.contains(part))
            }))
}

fn split_outside_brackets<'a>(text: &'a str, operator: &str) -> Vec<&'a str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, _) in text
        .match_indices(operator)
        .filter(|(at, _)| text[..*at].matches('(').count() == text[..*at].matches(')').count())
    {
        parts.push(text[start..at].trim());
        start = at + operator.len();
    }
    parts.push(text[start..].trim());
    parts
}

/// A new field is not looked into: what it requires, no old object has to have.
fn children(old: &Node, new: &Node, path: &str, report: &mut dyn FnMut(Kind, String)) -> usize {
    let mut descriptions = 0;
    for (name, sides) in old["properties"].paired_with(&new["properties"]) {
        let path = format!("{path}.{name}");
        match sides {
            [Some(before), Some(after)] => descriptions += compare(before, after, &path, report),
            [None, _] => report((Feature, "field-added"), path),
            _ if new["x-kubernetes-preserve-unknown-fields"].is_true() => {
                report((Feature, "field-loosened"), path)
            }
            _ => report((Breaking, "field-removed"), path),
        }
    }
    for keyword in ["items", "additionalProperties"] {
        descriptions += compare(&old[keyword], &new[keyword], &format!("{path}.*"), report);
    }
    descriptions
}
