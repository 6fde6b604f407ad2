//! `[[chart.expose]]` and `[[chart.toggle]]`, the rules that pick objects and their fields.

use super::document::{At, Document};
use super::file::{self, Text, ValueType};
use super::{Condition, value_key};
use crate::helm::Key;
use crate::kube::{FieldPath, Selector, Shape};
use crate::support::diagnostic::{Error, Result};
use crate::support::source::{Located, Place};
use crate::yaml::Node;

/// What a rule applies to: some objects, a field of them, or one flag in that field.
#[derive(Debug, Clone)]
pub struct FieldSelector {
    pub targets: Vec<Selector>,
    pub path: Option<FieldPath>,
    pub flag: Option<Located>,
}

#[derive(Debug, Clone)]
pub struct Expose {
    pub key: Located<Key>,
    pub selector: FieldSelector,
    pub description: Option<String>,
    pub default: Option<Located<Node>>,
    pub shape: Option<Shape>,
    pub is_required: bool,
    pub choices: Vec<Node>,
    pub text: Option<Located>,
    pub appends: bool,
    pub otherwise: Option<Located>,
}

#[derive(Debug, Clone)]
pub struct Toggle {
    pub key: Located<Key>,
    pub selector: FieldSelector,
    pub description: Option<String>,
    pub default: Option<bool>,
}

/// A toggle that has `when`.
#[derive(Debug, Clone)]
pub struct Conditional {
    pub selector: FieldSelector,
    pub when: Vec<Condition>,
}

pub(super) fn field_selector(
    rule: Option<Place>,
    targets: Vec<&Text>,
    path: Option<&Text>,
    flag: &Option<Text>,
    document: &Document,
) -> Result<FieldSelector> {
    if targets.is_empty() {
        return Err(Error::input("this rule has no target")
            .at(rule)
            .help("add `target = \"KIND/NAME\"`"));
    }
    if let Some(flag) = flag
        .as_ref()
        .filter(|flag| !flag.starts_with('-') || flag.contains(['=', ' ']) || path.is_none())
    {
        return Err(Error::input(format!("`{flag}` is not a flag in a list of arguments"))
            .at(document.place(flag))
            .help(
                "write its name alone, like \"--watch-namespace\", and give the list as `path`",
            ));
    }
    Ok(FieldSelector {
        targets: document.selectors(targets)?,
        path: path.map(|path| FieldPath::parse(path, document.place(path))).transpose()?,
        flag: flag.as_ref().map(|flag| document.setting(flag)),
    })
}

/// Refuses the keys of an `expose` that contradict each other, or that leave its field open.
fn require_consistent(rule: &At<file::Expose>, document: &Document) -> Result<()> {
    if let Some(default) = rule.default.as_ref().filter(|_| rule.required) {
        return Err(Error::input("a required value cannot have a default")
            .at(document.place(default))
            .help("remove one of the two"));
    }
    let keys = [
        ("append", rule.append),
        ("otherwise", rule.otherwise.is_some()),
        ("text", rule.text.is_some()),
        ("flag", rule.flag.is_some()),
        ("required", rule.required),
        ("enum", !rule.r#enum.is_empty()),
    ];
    let given: Vec<&str> =
        keys.iter().filter(|(_, is_given)| *is_given).map(|(key, _)| *key).collect();
    let (problem, help) = match given[..] {
        [first @ ("append" | "otherwise"), second, ..] => {
            (format!("`{first}` does not go with `{second}`"), "remove one of the two")
        }
        ["otherwise"] if rule.default.as_ref().is_some_and(|default| **default != "") => (
            "a name with `otherwise` starts out empty".to_owned(),
            "remove `default`, and name the object in the manifests or under [chart.names]",
        ),
        ["otherwise"] if rule.path.as_ref().is_none_or(|path| path.as_str() != "metadata.name") => {
            (
                "`otherwise` is only for the name of an object".to_owned(),
                "set `path = \"metadata.name\"`, or remove it",
            )
        }
        _ if rule.text.as_ref().is_some_and(|text| text.is_empty()) => {
            ("`text` is empty".to_owned(), "write the part of the string that becomes the value")
        }
        _ if rule.path.is_none() && rule.text.is_none() => (
            "this rule has no `path`".to_owned(),
            "add `path` for a field, or `text` for a part of a string",
        ),
        _ => return Ok(()),
    };
    Err(Error::input(problem).at(document.place(rule)).help(help))
}

pub(super) fn expose(rule: &At<file::Expose>, document: &Document) -> Result<Expose> {
    require_consistent(rule, document)?;
    if let Some(name) =
        rule.otherwise.as_ref().filter(|name| !Shape::Name.admits(&name.as_str().into()))
    {
        return Err(Error::input(format!("`{name}` is not the name of an object"))
            .at(document.place(name))
            .help("use lower-case letters and digits, with dashes or dots between them"));
    }
    let shape = |kind| match kind {
        ValueType::String => Shape::Str,
        ValueType::Integer => Shape::INTEGER,
        ValueType::Number => Shape::Number,
        ValueType::Boolean => Shape::Bool,
        ValueType::Object => Shape::OBJECT,
        ValueType::Array => Shape::List(&Shape::Any),
    };
    Ok(Expose {
        key: value_key(&rule.value, document.place(&rule.value))?,
        selector: field_selector(
            document.place(rule),
            rule.target.iter().chain(&rule.targets).collect(),
            rule.path.as_ref(),
            &rule.flag,
            document,
        )?,
        description: rule.description.clone(),
        default: rule.default.as_ref().map(|default| Located {
            value: Node::from(&**default),
            place: document.place(default),
        }),
        shape: rule.r#type.map(shape),
        is_required: rule.required,
        choices: rule.r#enum.iter().map(Node::from).collect(),
        text: rule.text.as_ref().map(|text| document.setting(text)),
        appends: rule.append,
        otherwise: rule.otherwise.as_ref().map(|name| document.setting(name)),
    })
}

/// A rule may have a switch of its own, conditions, or both.
pub(super) fn toggle(
    rule: &At<file::Toggle>,
    document: &Document,
) -> Result<(Option<Toggle>, Option<Conditional>)> {
    let refusal =
        |problem: &str, help: &str| Err(Error::input(problem).at(document.place(rule)).help(help));
    if rule.value.is_none() && rule.when.is_empty() {
        return refusal(
            "this rule has no switch",
            "add `value` for a new one, or `when` for values that exist",
        );
    } else if rule.value.is_none() && (rule.default.is_some() || rule.description.is_some()) {
        return refusal(
            "this rule has no `value` for its `default` or `description`",
            "remove that; [chart.values] sets the default of a value that exists",
        );
    }
    let key = rule.value.as_ref().map(|key| value_key(key, document.place(key))).transpose()?;
    let targets = rule.target.iter().chain(&rule.targets).collect();
    let selector =
        field_selector(document.place(rule), targets, rule.path.as_ref(), &rule.flag, document)?;
    let when = Condition::parse_all(&rule.when, document)?;
    let switch = key.clone().map(|key| Condition { key, equals: None, is_negated: false });
    if Condition::contradict(when.iter().chain(&switch)) {
        return refusal(
            "these conditions never hold together",
            "all of `when` have to hold, and `value` too; remove one",
        );
    }
    let toggle = key.map(|key| Toggle {
        key,
        selector: selector.clone(),
        description: rule.description.clone(),
        default: rule.default,
    });
    Ok((toggle, (!when.is_empty()).then_some(Conditional { selector, when })))
}
