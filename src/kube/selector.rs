//! `KIND/NAME` globs, which pick objects.

use glob::{MatchOptions, Pattern};

use super::{Id, Object};
use crate::support::diagnostic::{Error, Result, by_likeness, listing};
use crate::support::source::Place;

/// `KIND/NAME`, or `KIND/NAMESPACE/NAME` to tell twins in different namespaces apart.
#[derive(Debug, Clone)]
pub struct Selector {
    text: String,
    kind: Pattern,
    namespace: Option<Pattern>,
    name: Pattern,
    pub place: Option<Place>,
}

impl Selector {
    pub fn parse(text: &str, place: Option<Place>) -> Result<Self> {
        let invalid = || {
            Error::input(format!("`{text}` is not a KIND/NAME pattern"))
                .at(place.clone())
                .help("write it like \"Deployment/*-manager\"; `*` matches any text")
        };
        let parts: Option<Vec<_>> = text
            .split('/')
            .map(|part| Pattern::new(part).ok().filter(|_| !part.is_empty()))
            .collect();
        let (kind, namespace, name) = match parts.as_deref() {
            Some([kind, name]) => (kind.clone(), None, name.clone()),
            Some([kind, namespace, name]) => (kind.clone(), Some(namespace.clone()), name.clone()),
            _ => return Err(invalid()),
        };
        Ok(Self { text: text.to_owned(), kind, namespace, name, place })
    }

    /// Whether it has no wildcard.
    pub fn is_exact(&self) -> bool {
        !has_wildcard(&self.text)
    }

    /// The name that it picks, unless that has a wildcard.
    pub(super) fn exact_name(&self) -> Option<&str> {
        Some(self.name.as_str()).filter(|name| !has_wildcard(name))
    }

    /// Whether it spells out neither the kind nor the name.
    pub fn is_broad(&self) -> bool {
        has_wildcard(self.kind.as_str()) && has_wildcard(self.name.as_str())
    }

    /// `main_namespace` stands in for the namespace of an object that names none.
    pub fn matches(&self, id: &Id, main_namespace: Option<&str>) -> bool {
        let any_case = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
        let namespace = id.namespace.as_deref().or(main_namespace).unwrap_or_default();
        self.kind.matches_with(&id.kind, any_case)
            && (self.name.matches(&id.name) || self.name.matches(id.stable_name()))
            && self.namespace.as_ref().is_none_or(|pattern| pattern.matches(namespace))
    }

    /// An object that an option has renamed is still picked by its plain name.
    pub fn picks(&self, object: &Object, main_namespace: Option<&str>) -> bool {
        self.matches(&object.id, main_namespace)
            || object.plain_name.is_some() && self.matches(&object.plain_id(), main_namespace)
    }

    /// The error for a selector that matches none of `candidates`, each of which is a `what`.
    pub fn unmatched<'a>(&self, what: &str, candidates: impl Iterator<Item = &'a Id>) -> Error {
        let names = candidates.map(|id| format!("{}/{}", id.kind, id.name));
        let nearest = by_likeness(&self.text, names);
        let help = match nearest.is_empty() {
            true => "remove it: the chart has none".to_owned(),
            false => format!("fix or remove it; the nearest: {}", listing(nearest.iter().take(3))),
        };
        Error::input(format!("`{}` matches no {what}", self.text)).at(self.place.clone()).help(help)
    }
}

fn has_wildcard(pattern: &str) -> bool {
    pattern.contains(['*', '?', '['])
}

impl std::fmt::Display for Selector {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}
