//! The keys of values.yaml.

use std::fmt;
use std::sync::Arc;

use crate::support::ascii::is_word;

/// Top-level keys that the chart itself uses or may come to use, in the order of values.yaml.
pub const RESERVED: [&str; 16] = [
    "enabled",
    "nameOverride",
    "fullnameOverride",
    "global",
    "components",
    "crds",
    "rbac",
    "serviceAccounts",
    "images",
    "services",
    "admissionWebhooks",
    "certificates",
    "monitoring",
    "networkPolicies",
    "openshift",
    "extraObjects",
];

/// Standard top-level keys that came too late to be reserved, each with the key that it follows in values.yaml.
pub const NEWER_GROUPS: [(&str, &str); 4] = [
    ("namespaceOverride", "fullnameOverride"),
    ("configMaps", "images"),
    ("persistence", "images"),
    ("patches", "extraObjects"),
];

/// The place of a value in values.yaml. Every expression that reads the value has a clone, so they share the parts.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key(Arc<[String]>);

impl Key {
    pub fn top(name: &str) -> Self {
        Self([name.to_owned()].into())
    }

    pub fn of(dotted: &str) -> Self {
        Self(dotted.split('.').map(str::to_owned).collect())
    }

    /// The key `name` in a group, or at the top if there is no group.
    pub fn below(group: Option<&Self>, name: &str) -> Self {
        group.map_or_else(|| Self::top(name), |group| group.child(name))
    }

    pub fn child(&self, name: &str) -> Self {
        Self(self.0.iter().cloned().chain([name.to_owned()]).collect())
    }

    pub fn parts(&self) -> &[String] {
        &self.0
    }

    /// Whether this is another key, or lies below it.
    pub fn is_within(&self, group: &Self) -> bool {
        self.0.starts_with(&group.0)
    }

    /// Whether values.yaml has no room for a value at each of two keys.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.is_within(other) || other.is_within(self)
    }

    /// The groups that this key lies within, the outermost first.
    pub fn groups(&self) -> impl DoubleEndedIterator<Item = Self> {
        (1..self.0.len()).map(|length| Self(self.0[..length].into()))
    }

    pub fn last(&self) -> &str {
        &self.0[self.0.len() - 1]
    }

    pub fn first(&self) -> &str {
        &self.0[0]
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A dot within a part is spelt as `--set` takes it.
        let parts: Vec<String> = self.0.iter().map(|part| part.replace('.', "\\.")).collect();
        f.write_str(&parts.join("."))
    }
}

/// `kube-rbac-proxy` and `KUBE_RBAC_PROXY` give `kubeRbacProxy`.
pub fn camel_case(name: &str) -> String {
    let mut key = String::new();
    for word in name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        let is_shouted = !word.contains(|c: char| c.is_ascii_lowercase());
        let first = if key.is_empty() {
            word[..1].to_ascii_lowercase()
        } else {
            word[..1].to_ascii_uppercase()
        };
        key += &first;
        key += &if is_shouted { word[1..].to_ascii_lowercase() } else { word[1..].to_owned() };
    }
    key
}

/// In a chart without a schema, a map whose name has one of these endings is taken to hold data, not settings.
const FREE_FORM: [&str; 9] = [
    "affinity",
    "annotations",
    "context",
    "env",
    "labels",
    "probe",
    "resources",
    "selector",
    "strategy",
];

pub fn is_free_form(name: &str) -> bool {
    FREE_FORM.iter().any(|ending| name.to_lowercase().ends_with(ending))
}

/// Whether a maintainer may use this as one part of a key.
pub fn is_valid(key: &str) -> bool {
    key.starts_with(|c: char| c.is_ascii_alphanumeric()) && is_word(key, "-_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_camel_case() {
        for (name, key) in [
            ("kube-rbac-proxy", "kubeRbacProxy"),
            ("AWS-SQS_QUEUE", "awsSqsQueue"),
            ("3scale.api", "3scaleApi"),
            ("--", ""),
        ] {
            assert_eq!(camel_case(name), key);
        }
    }
}
