//! Which resources of RBAC rules are cluster-wide, and rules divided by that.

use std::collections::{BTreeMap, BTreeSet};

use super::{Object, Scope};
use crate::yaml::Node;

/// What a rule may name, though no object is of it. All are cluster-wide.
const VIRTUAL: [(&str, &str); 5] = [
    ("", "groups"),
    ("", "users"),
    ("authentication.k8s.io", "uids"),
    ("authentication.k8s.io", "userextras"),
    ("certificates.k8s.io", "signers"),
];

/// The cluster-wide resources of each API group. One that is not known counts as namespaced.
pub struct ClusterWide<'a>(BTreeMap<&'a str, BTreeSet<&'a str>>);

/// A rule, divided by the scope of its resources. A rule that has only one scope stays as it is.
#[derive(Default)]
pub struct Divided {
    pub namespaced: Vec<Node>,
    pub cluster_wide: Vec<Node>,
}

impl<'a> ClusterWide<'a> {
    /// Those that we know, and those that CRDs among some objects define.
    pub fn of(objects: &'a [Object]) -> Self {
        let mut all: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        // A RoleBinding can grant the use of a PodSecurityPolicy, which is all that rules ask of one.
        let of_kinds = super::known_kinds()
            .filter(|(_, kind, _, scope)| *scope == Scope::Cluster && *kind != "PodSecurityPolicy")
            .map(|&(group, _, plural, _)| (group, plural));
        for (group, plural) in of_kinds.chain(VIRTUAL) {
            all.entry(group).or_default().insert(plural);
        }
        for spec in super::crd::specs(objects) {
            let plurals = all.entry(spec["group"].text()).or_default();
            if spec["scope"].text() == "Cluster" {
                plurals.insert(spec["names"]["plural"].text());
            }
        }
        Self(all)
    }

    /// Whether the scope of a group's resources is more than a guess.
    pub fn knows(&self, group: &str) -> bool {
        self.0.contains_key(group) || super::is_built_in(group)
    }

    pub fn divide(&self, rule: &Node) -> Divided {
        // Each of the two lists the resources by their API group.
        let [mut namespaced, mut cluster_wide] =
            [(); 2].map(|()| BTreeMap::<&str, Vec<String>>::new());
        for group in rule["apiGroups"].items().iter().map(Node::text) {
            for resource in rule["resources"].items().iter().map(Node::text) {
                let found = self.matching(group, resource);
                if found.is_empty() || group == "*" || resource.starts_with('*') {
                    namespaced.entry(group).or_default().push(resource.to_owned());
                }
                for (group, resource) in found {
                    cluster_wide.entry(group).or_default().push(resource);
                }
            }
        }
        let narrowed = |(group, resources): (&str, Vec<String>)| {
            let mut rule = rule.clone();
            rule.set("apiGroups", Node::list([group.into()]));
            rule.set(
                "resources",
                Node::list(resources.iter().map(|resource| resource.as_str().into())),
            );
            rule
        };
        match (namespaced.is_empty(), cluster_wide.is_empty()) {
            // A rule for URLs has no resources.
            (true, _) => Divided { cluster_wide: vec![rule.clone()], ..Divided::default() },
            (false, true) => Divided { namespaced: vec![rule.clone()], ..Divided::default() },
            (false, false) => Divided {
                namespaced: namespaced.into_iter().map(narrowed).collect(),
                cluster_wide: cluster_wide.into_iter().map(narrowed).collect(),
            },
        }
    }

    /// The cluster-wide resources that a group and a resource of a rule mean, each with its group.
    fn matching(&self, group: &str, resource: &str) -> Vec<(&'a str, String)> {
        let (plural, part) = resource.find('/').map_or((resource, ""), |at| resource.split_at(at));
        // RBAC has no wildcard for the parts of one resource, so the usual ones are spelt out.
        let parts = if resource == "*" { &["", "/status", "/finalizers"][..] } else { &[part][..] };
        let mut found = Vec::new();
        for (known_group, plurals) in
            self.0.iter().filter(|(known_group, _)| group == "*" || group == **known_group)
        {
            // A wildcard grants what is stored, and not the right to impersonate.
            let is_meant = |known: &&&str| {
                plural == **known
                    || plural == "*" && !["groups", "uids", "userextras", "users"].contains(known)
            };
            for known in plurals.iter().filter(is_meant) {
                found.extend(parts.iter().map(|part| (*known_group, format!("{known}{part}"))));
            }
        }
        found
    }
}
