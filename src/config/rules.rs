//! The rules with which a maintainer shapes a chart, checked as far as can be without the manifests.

use super::document::Document;
use super::field_rules::{Conditional, Expose, Toggle, expose, toggle};
use super::file::{self, NamespaceValue, Text};

use super::naming::Naming;
use super::sets::Sets;
use super::{Input, Options, Renames, inputs};
use crate::helm::Key;
use crate::helm::key::{self, RESERVED};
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
    pub sets: Sets,
    pub components: Vec<Component>,
    pub options: Options,
    pub namespaces: Vec<NamespaceRule>,
    pub mentions: Vec<MentionRule>,
    /// New defaults, by top-level key.
    pub values: Vec<(Located, Node)>,
    /// Patterns of the standard values not to offer.
    pub drops: Vec<Located>,
    pub unused: Vec<Located<Key>>,
    pub frozen: Vec<Located<Key>>,
    /// Texts by the dotted key of a value or a group.
    pub descriptions: Vec<(Located, String)>,
    pub renames: Renames,
    pub naming: Naming,
    /// Whether pods are left running when a value changes what they read.
    pub omits_checksums: bool,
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
        let keys = |list: &[Text]| {
            list.iter().map(|key| any_key(key, document.place(key))).collect::<Result<_>>()
        };
        Ok(Self {
            exposes: chart
                .expose
                .iter()
                .map(|rule| expose(rule, document))
                .collect::<Result<_>>()?,
            toggles: toggles.into_iter().flatten().collect(),
            conditionals: conditionals.into_iter().flatten().collect(),
            sets: Sets::resolve(&chart.set, document)?,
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
            unused: keys(&chart.unused)?,
            frozen: keys(&chart.frozen)?,
            descriptions: chart
                .descriptions
                .iter()
                .map(|(key, text)| (document.setting(key), text.trim().to_owned()))
                .collect(),
            renames: Renames::resolve(&chart.rename, document)?,
            naming: Naming::resolve(chart, document)?,
            omits_checksums: chart.checksums.as_deref() == Some(&false),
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
