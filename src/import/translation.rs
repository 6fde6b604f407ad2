//! Says what the old chart rendered in the terms of the manifests: with their names and their namespace.

use super::layer::Layer;
use crate::check::effects::{Address, NAMESPACE, Part};
use crate::kube;
use crate::project::words;
use crate::yaml::{Data, Node};

/// The fields that name an object without saying its kind: the key around them, their own, and that kind.
const NAMING_FIELDS: [(&str, &str, &str); 8] = [
    ("", "serviceAccountName", "ServiceAccount"),
    ("", "secretName", "Secret"),
    ("", "claimName", "PersistentVolumeClaim"),
    ("configMap", "name", "ConfigMap"),
    ("configMapKeyRef", "name", "ConfigMap"),
    ("configMapRef", "name", "ConfigMap"),
    ("secretKeyRef", "name", "Secret"),
    ("secretRef", "name", "Secret"),
];

pub fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-'
}

fn kind_named_by(around: &str, field: &str) -> Option<&'static str> {
    let row =
        NAMING_FIELDS.iter().find(|row| (row.0.is_empty() || row.0 == around) && row.1 == field);
    row.map(|(.., kind)| *kind)
}

impl Layer {
    /// A text of the old chart's render, with the names and the namespace of the manifests.
    pub fn translate_text(&self, text: &str) -> String {
        let translate = |word: &str| match self.name_in_manifests(word, None) {
            _ if word == self.old_namespace || word == NAMESPACE => self.namespace.clone(),
            Some(name) if self.marks.occur_in(word) => name.to_owned(),
            _ => self.marks.plain(word),
        };
        if let Some(name) = self.name_in_manifests(text, None).filter(|_| self.marks.occur_in(text))
        {
            return name.to_owned();
        }
        words::replaced(text, is_in_name, translate)
    }

    /// What the manifests call the object that has this name in the old chart.
    fn name_in_manifests(&self, name: &str, kind: Option<&str>) -> Option<&str> {
        let twins = self
            .old_names
            .iter()
            .filter(|(_, old)| old == name)
            .filter_map(|(old, _)| self.member(old));
        let mut twins = twins.filter(|member| kind.is_none_or(|kind| member.id.kind == kind));
        // Where objects of several kinds share a name, a text most often means the Service.
        let first =
            twins.clone().find(|member| member.id.is(kube::SERVICE)).or_else(|| twins.next());
        first.map(|member| member.id.name.as_str())
    }

    pub fn translate(&self, node: &Node) -> Node {
        self.translate_at("", node)
    }

    /// `field` is the key that holds the node, which tells the kind of a name.
    pub fn translate_at(&self, field: &str, node: &Node) -> Node {
        let entry = |key: &str, child: &Node| {
            let kind =
                node["kind"].as_str().filter(|_| key == "name").or(kind_named_by(field, key));
            let name = kind.and_then(|kind| self.name_in_manifests(child.text(), Some(kind)));
            let translated = match name {
                Some(name) => name.into(),
                None if kube::LABEL_MAPS.contains(&field) && child.as_str().is_some() => {
                    self.marks.plain(child.text()).as_str().into()
                }
                None => self.translate_at(key, child),
            };
            (key.to_owned(), translated)
        };
        match &node.data {
            Data::Str(text) => self.translate_text(text).as_str().into(),
            Data::List(items) => {
                Node::list(items.iter().map(|item| self.translate_at(field, item)))
            }
            Data::Map(entries) => Node::map(entries.iter().map(|(key, child)| entry(key, child))),
            _ => node.clone(),
        }
    }

    pub fn translate_address(&self, address: &Address) -> Address {
        let part = |part: &Part| match part {
            Part::Named(field, name) => Part::Named(field, self.translate_text(name)),
            Part::Word(word) => Part::Word(self.translate_text(word)),
            Part::Equal(item) => Part::Equal(self.translate(item)),
            other => other.clone(),
        };
        Address(address.0.iter().map(part).collect())
    }
}
