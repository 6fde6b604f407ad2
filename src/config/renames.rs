//! `[chart.rename]`: standard values under keys of the maintainer's choice.

use std::collections::BTreeMap;

use super::document::Document;
use super::file::Text;
use super::rules::any_key;
use crate::helm::Key;
use crate::support::diagnostic::{Error, Result};
use crate::support::source::Located;

/// The rules are sorted by the key that they rename.
#[derive(Debug, Clone, Default)]
pub struct Renames(pub Vec<Rename>);

#[derive(Debug, Clone)]
pub struct Rename {
    /// A standard value, or a group of them.
    pub from: Located<Key>,
    /// `None` stands for the top level.
    pub to: Option<Key>,
}

impl Renames {
    pub(super) fn resolve(table: &BTreeMap<Text, Text>, document: &Document) -> Result<Self> {
        let rename = |(from, to): (&Text, &Text)| {
            if to.as_str() == "global" && from.as_str() != "global" {
                return Err(Error::input("`global` is a reserved value key")
                    .at(document.place(to))
                    .help("choose a key within it"));
            }
            let to = (!to.is_empty()).then(|| any_key(to, document.place(to))).transpose()?;
            Ok(Rename { from: any_key(from, document.place(from))?, to: to.map(|to| to.value) })
        };
        let mut rules = table.iter().map(rename).collect::<Result<Vec<_>>>()?;
        rules.sort_by(|a, b| a.from.value.cmp(&b.from.value));
        Ok(Self(rules))
    }

    fn rule_at(&self, parts: &[String]) -> Option<&Rename> {
        let position = self.0.binary_search_by(|rule| rule.from.value.parts().cmp(parts));
        Some(&self.0[position.ok()?])
    }

    /// The rule that decides a standard key: the one that names most of it.
    pub fn rule_for(&self, key: &Key) -> Option<&Rename> {
        (1..=key.parts().len()).rev().find_map(|length| self.rule_at(&key.parts()[..length]))
    }

    /// The new key of a group, unless it is lifted to the top level.
    pub fn of_group(&self, key: &Key) -> Option<Key> {
        let Some(rule) = self.rule_for(key) else { return Some(key.clone()) };
        let rest = &key.parts()[rule.from.value.parts().len()..];
        rest.iter().fold(rule.to.clone(), |above, part| {
            Some(above.map_or(Key::top(part), |above| above.child(part)))
        })
    }

    /// The new key of a value.
    pub fn of_value(&self, key: &Key) -> Key {
        self.of_group(key).unwrap_or_else(|| key.clone())
    }

    /// Whether a rule names exactly this key.
    pub fn names(&self, key: &Key) -> bool {
        self.rule_at(key.parts()).is_some()
    }
}
