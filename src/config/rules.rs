//! The rules with which a maintainer shapes a chart, checked as far as can be without the manifests.

use super::document::{At, Document};
use super::file::{self, NamespaceValue, Text, ValueType};
use super::inputs;
use crate::config::{Input, Options};
use crate::helm::Key;
use crate::helm::key::{self, RESERVED};
use crate::kube::{FieldPath, Selector, Shape};
use crate::support::diagnostic::{Error, Result};
use crate::support::limits;
use crate::support::source::{Located, Place};
use crate::yaml::Node;

#[derive(Debug, Clone, Default)]
pub struct Rules {
    pub exposes: Vec<Expose>,
    pub toggles: Vec<Toggle>,
    pub components: Vec<Component>,
    pub options: Options,
    pub namespaces: Vec<NamespaceRule>,
    pub mentions: Vec<MentionRule>,
    /// New defaults, by top-level key.
    pub values: Vec<(Located, Node)>,
    /// Patterns of the standard values not to offer.
    pub drops: Vec<Located>,
    pub release_names: bool,
    pub keep_names: Vec<Selector>,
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
}

#[derive(Debug, Clone)]
pub struct Toggle {
    pub key: Located<Key>,
    pub selector: FieldSelector,
    pub description: Option<String>,
    pub default: Option<bool>,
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
        let release_names = chart.release_names.as_deref() == Some(&true);
        let mentions = [(&chart.mentions.follow, true), (&chart.mentions.stay, false)];
        if let Some(keep) = chart.keep_names.first().filter(|_| !release_names) {
            return Err(Error::input("`keep-names` does nothing, since all names are kept")
                .at(document.place(keep))
                .help("add `release-names = true`, or remove it"));
        }
        Ok(Self {
            exposes: chart
                .expose
                .iter()
                .map(|rule| expose(rule, document))
                .collect::<Result<_>>()?,
            toggles: chart
                .toggle
                .iter()
                .map(|rule| toggle(rule, document))
                .collect::<Result<_>>()?,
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
            release_names,
            keep_names: document.selectors(&chart.keep_names)?,
        })
    }
}

/// A key of the maintainer's choice.
pub fn value_key(text: &str, place: Option<Place>) -> Result<Located<Key>> {
    if text.split('.').count() > limits::KEY_PARTS {
        return Err(Error::input(format!(
            "this value key has more than {} parts",
            limits::KEY_PARTS
        ))
        .at(place)
        .help("nest it less deeply"));
    }
    let problem = match text.split('.').all(key::is_valid) {
        false => "is not a valid value key",
        true if RESERVED.contains(&text) => "is a reserved value key",
        true => return Ok(Located { value: Key::of(text), place }),
    };
    Err(Error::input(format!("`{text}` {problem}"))
        .at(place)
        .help("write camelCase words with dots between them, like `metrics.port`"))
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

fn expose(rule: &At<file::Expose>, document: &Document) -> Result<Expose> {
    if let Some(default) = rule.default.as_ref().filter(|_| rule.required) {
        return Err(Error::input("a required value cannot have a default")
            .at(document.place(default))
            .help("remove one of the two"));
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
            Some(&rule.path),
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
    })
}

fn toggle(rule: &At<file::Toggle>, document: &Document) -> Result<Toggle> {
    Ok(Toggle {
        key: value_key(&rule.value, document.place(&rule.value))?,
        selector: field_selector(
            document.place(rule),
            rule.target.iter().chain(&rule.targets).collect(),
            rule.path.as_ref(),
            &rule.flag,
            document,
        )?,
        description: rule.description.clone(),
        default: rule.default,
    })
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
