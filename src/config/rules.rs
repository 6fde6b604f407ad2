//! The rules with which a maintainer shapes a chart, checked as far as can be without the manifests.

use super::document::{At, Document};
use super::file::{self, NamespaceValue, Text, ValueType};
use super::inputs;
use super::naming::Naming;
use crate::config::{Condition, Input, Options, Renames};
use crate::helm::Key;
use crate::helm::key::{self, RESERVED};
use crate::kube::{FieldPath, Selector, Shape};
use crate::support::diagnostic::{Error, Result};
use crate::support::limits;
use crate::support::source::{Located, Place};
use crate::yaml::Node;

const HOW_KEYS_LOOK: &str = "write camelCase words with dots between them, like `metrics.port`";

#[derive(Debug, Clone, Default)]
pub struct Rules {
    pub exposes: Vec<Expose>,
    pub toggles: Vec<Toggle>,
    pub conditionals: Vec<Conditional>,
    pub components: Vec<Component>,
    pub options: Options,
    pub namespaces: Vec<NamespaceRule>,
    pub mentions: Vec<MentionRule>,
    /// New defaults, by top-level key.
    pub values: Vec<(Located, Node)>,
    /// Patterns of the standard values not to offer.
    pub drops: Vec<Located>,
    pub renames: Renames,
    pub naming: Naming,
}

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

#[derive(Debug, Clone)]
pub struct Component {
    pub name: String,
    pub key: Located<Key>,
    pub inputs: Vec<Input>,
    pub description: Option<String>,
    pub default: bool,
}

#[derive(Debug, Clone)]
pub struct NamespaceRule {
    pub namespace: Located,
    pub key: Located<Key>,
    pub create: Option<Located<Key>>,
}

#[derive(Debug, Clone)]
pub struct MentionRule {
    pub form: Located,
    pub follows: bool,
}

impl Rules {
    /// The keys of all values that the rules ask for.
    pub fn keys(&self) -> impl Iterator<Item = &Located<Key>> {
        let namespaces =
            self.namespaces.iter().flat_map(|rule| [&rule.key].into_iter().chain(&rule.create));
        (self.exposes.iter().map(|rule| &rule.key))
            .chain(self.toggles.iter().map(|rule| &rule.key))
            .chain(self.components.iter().map(|component| &component.key))
            .chain(self.options.values.iter().map(|value| &value.key))
            .chain(namespaces)
    }

    pub(super) fn resolve(chart: &file::Chart, document: &Document) -> Result<Self> {
        let mentions = [(&chart.mentions.follow, true), (&chart.mentions.stay, false)];
        let toggles =
            chart.toggle.iter().map(|rule| toggle(rule, document)).collect::<Result<Vec<_>>>()?;
        let (toggles, conditionals): (Vec<_>, Vec<_>) = toggles.into_iter().unzip();
        Ok(Self {
            exposes: chart
                .expose
                .iter()
                .map(|rule| expose(rule, document))
                .collect::<Result<_>>()?,
            toggles: toggles.into_iter().flatten().collect(),
            conditionals: conditionals.into_iter().flatten().collect(),
            components: chart
                .component
                .iter()
                .map(|table| component(table, document))
                .collect::<Result<_>>()?,
            options: Options::resolve(&chart.option, document)?,
            namespaces: chart
                .namespaces
                .iter()
                .map(|(name, value)| namespace(name, value, document))
                .collect::<Result<_>>()?,
            mentions: mentions
                .into_iter()
                .flat_map(|(forms, follows)| {
                    forms
                        .iter()
                        .map(move |form| MentionRule { form: document.setting(form), follows })
                })
                .collect(),
            values: chart
                .values
                .iter()
                .map(|(key, value)| (document.setting(key), value.into()))
                .collect(),
            drops: chart.drop.iter().map(|pattern| document.setting(pattern)).collect(),
            renames: Renames::resolve(&chart.rename, document)?,
            naming: Naming::resolve(chart, document)?,
        })
    }
}

/// A key of the maintainer's choice.
pub fn value_key(text: &str, place: Option<Place>) -> Result<Located<Key>> {
    if RESERVED.contains(&text) {
        return Err(Error::input(format!("`{text}` is a reserved value key"))
            .at(place)
            .help(HOW_KEYS_LOOK));
    }
    any_key(text, place)
}

/// A key that may be a standard one.
pub(super) fn any_key(text: &str, place: Option<Place>) -> Result<Located<Key>> {
    if text.split('.').count() > limits::KEY_PARTS {
        return Err(Error::input(format!(
            "this value key has more than {} parts",
            limits::KEY_PARTS
        ))
        .at(place)
        .help("nest it less deeply"));
    }
    if !text.split('.').all(key::is_valid) {
        return Err(Error::input(format!("`{text}` is not a valid value key"))
            .at(place)
            .help(HOW_KEYS_LOOK));
    }
    Ok(Located { value: Key::of(text), place })
}

fn field_selector(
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

fn expose(rule: &At<file::Expose>, document: &Document) -> Result<Expose> {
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
fn toggle(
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
    let when = rule
        .when
        .iter()
        .map(|text| Condition::parse(document.setting(text)))
        .collect::<Result<Vec<_>>>()?;
    let own = key.map(|key| Toggle {
        key,
        selector: selector.clone(),
        description: rule.description.clone(),
        default: rule.default,
    });
    Ok((own, (!when.is_empty()).then_some(Conditional { selector, when })))
}

fn component(table: &file::Component, document: &Document) -> Result<Component> {
    Ok(Component {
        name: table.name.to_string(),
        key: value_key(
            &format!("components.{}.enabled", key::camel_case(&table.name)),
            document.place(&table.name),
        )?,
        inputs: inputs(&table.manifests, document),
        description: table.description.clone(),
        default: table.default.unwrap_or(true),
    })
}

fn namespace(name: &Text, value: &NamespaceValue, document: &Document) -> Result<NamespaceRule> {
    let (key, create) = match value {
        NamespaceValue::Key(key) => (key, None),
        NamespaceValue::Table { value, create } => (value, create.as_ref()),
    };
    let namespace = document.setting(name);
    super::settings::validate_namespace(&namespace)?;
    Ok(NamespaceRule {
        key: value_key(key, document.place(name))?,
        create: create.map(|key| value_key(key, document.place(name))).transpose()?,
        namespace,
    })
}
