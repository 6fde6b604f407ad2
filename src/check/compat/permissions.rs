//! What each account may do, as a set, so that it does not matter how roles and rules are grouped.

use std::collections::{BTreeMap, BTreeSet};

use super::Class::{Breaking, Feature, Fix};
use super::aggregation::{self, Holdings};
use super::{Findings, Release, holders};
use crate::kube::{self, Id, Object, RBAC_GROUP};
use crate::support::digest::sha256;
use crate::yaml::Node;

/// A rule grants the product of its lists, so a few kilobytes could fill all memory.
const MAX_PER_RULE: usize = 10_000;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Permission {
    /// `*` for the whole cluster, and empty for the release's namespace.
    namespace: String,
    group: String,
    resource: String,
    /// `*` for every object.
    name: String,
    verb: String,
}

impl Permission {
    /// This stands for a permission that is not taken apart.
    fn all_of(what: String, namespace: &str) -> Self {
        Self {
            namespace: namespace.to_owned(),
            group: String::new(),
            resource: what,
            name: "*".into(),
            verb: "all of".into(),
        }
    }

    fn parts(&self) -> [&str; 5] {
        [&self.namespace, &self.group, &self.resource, &self.name, &self.verb]
    }

    fn covers(&self, other: &Self) -> bool {
        self.parts().into_iter().zip(other.parts()).all(|(own, wanted)| own == "*" || own == wanted)
    }

    pub fn is_among(&self, rights: &BTreeSet<Self>) -> bool {
        rights.contains(self) || rights.iter().any(|other| other.covers(self))
    }

    /// All but the verb.
    fn target(&self) -> String {
        let group = if self.group.is_empty() { String::new() } else { format!(".{}", self.group) };
        let name = if self.name == "*" { String::new() } else { format!(" {}", self.name) };
        let namespace = match self.namespace.as_str() {
            "*" => String::new(),
            "" => " in its namespace".to_owned(),
            other => format!(" in {other}"),
        };
        format!("{}{group}{name}{namespace}", self.resource)
    }
}

pub type Grants = BTreeMap<String, BTreeSet<Permission>>;

pub fn compare(old: &Release, new: &Release, findings: &mut Findings) {
    let (mut before, mut after) = (grants(old), grants(new));
    aggregation::compare(
        Holdings { release: old, grants: &before },
        Holdings { release: new, grants: &after },
        findings,
    );
    let roles = holders::renamed_roles([old, new], [&before, &after]);
    let accounts = holders::renamed_accounts([old, new], [&before, &after]);
    for (role, successor) in &roles {
        findings.add((Fix, "role-renamed"), role, format!("to {successor}"));
    }
    let renamed =
        roles.into_iter().chain(accounts).map(|(old, new)| [old.to_string(), new.to_string()]);
    let all: BTreeSet<String> = before.keys().chain(after.keys()).cloned().collect();
    // The rights of a renamed holder are taken out first, so that none is left under either name.
    for [old, new] in renamed.chain(all.into_iter().map(|holder| [holder.clone(), holder])) {
        let had = before.remove(&old).unwrap_or_default();
        let has = after.remove(&new).unwrap_or_default();
        // An account's needs are the application's affair. People rely on what they were given.
        let loss = if old.starts_with("ServiceAccount/") { Fix } else { Breaking };
        for item in lacking(&had, &has) {
            findings.add((loss, "permission-lost"), &old, item);
        }
        for item in lacking(&has, &had) {
            findings.add((Feature, "permission-gained"), &new, item);
        }
    }
}

/// What one set allows and another does not, with all the verbs of a target in one line.
pub fn lacking(from: &BTreeSet<Permission>, unless: &BTreeSet<Permission>) -> Vec<String> {
    let mut verbs: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for permission in from.iter().filter(|permission| !permission.is_among(unless)) {
        verbs.entry(permission.target()).or_default().push(&permission.verb);
    }
    verbs.into_iter().map(|(target, verbs)| format!("{} {target}", verbs.join("/"))).collect()
}

/// The rights of each account. A role that nothing here binds is for the installer to bind, and stands for itself.
fn grants(release: &Release) -> Grants {
    let rbac = |kinds: [&'static str; 2]| {
        release.objects.values().filter(move |object| {
            object.id.group == RBAC_GROUP && kinds.contains(&object.id.kind.as_str())
        })
    };
    let roles: Vec<&Object> = rbac(["Role", "ClusterRole"]).collect();
    let reach = |object: &Object| {
        if object.id.kind.starts_with("Cluster") {
            "*".to_owned()
        } else {
            object.id.namespace.clone().unwrap_or_default()
        }
    };
    let mut grants = Grants::new();
    let mut bound = BTreeSet::new();
    for binding in rbac(["RoleBinding", "ClusterRoleBinding"]) {
        let [kind, name] = ["kind", "name"].map(|field| binding.root["roleRef"][field].text());
        let namespace = binding.id.namespace.clone().filter(|_| kind != "ClusterRole");
        let role = release.objects.get(&Id {
            kind: kind.into(),
            name: name.into(),
            group: RBAC_GROUP.into(),
            namespace,
        });
        let parts = role.map(|role| parts_of(role, &roles)).unwrap_or_default();
        let mut permissions: Vec<Permission> =
            parts.iter().flat_map(|part| permissions_of(part, &reach(binding))).collect();
        if role.is_none() {
            permissions.push(Permission::all_of(format!("{kind}/{name}"), &reach(binding)));
        }
        bound.extend(parts.iter().map(|part| &part.id));
        for subject in binding.root["subjects"].items() {
            let home = subject["namespace"]
                .as_str()
                .filter(|home| kube::is_dns_label(home))
                .or(binding.id.namespace.as_deref().filter(|_| subject["namespace"].is_null()));
            let home = home
                .filter(|_| subject["kind"].text() == "ServiceAccount")
                .map(|home| format!("{home}/"))
                .unwrap_or_default();
            grants
                .entry(format!("{}/{home}{}", subject["kind"].text(), subject["name"].text()))
                .or_default()
                .extend(permissions.iter().cloned());
        }
    }
    for role in roles.iter().filter(|role| !bound.contains(&role.id)) {
        grants.insert(
            role.id.to_string(),
            parts_of(role, &roles)
                .iter()
                .flat_map(|part| permissions_of(part, &reach(role)))
                .collect(),
        );
    }
    grants
}

pub fn of_cluster_role(release: &Release, role: &Object) -> BTreeSet<Permission> {
    let roles: Vec<&Object> =
        release.objects.values().filter(|object| object.is(kube::CLUSTER_ROLE)).collect();
    parts_of(role, &roles).iter().flat_map(|part| permissions_of(part, "*")).collect()
}

/// A role, and those that it aggregates.
fn parts_of<'a>(role: &'a Object, roles: &[&'a Object]) -> Vec<&'a Object> {
    let mut parts = vec![role];
    if role.root["aggregationRule"].is_null() {
        return parts;
    }
    let is_aggregated_by = |whole: &Object, part: &Object| {
        whole.root["aggregationRule"]["clusterRoleSelectors"]
            .items()
            .iter()
            .any(|selector| part.is(kube::CLUSTER_ROLE) && kube::selects(selector, part.labels()))
    };
    while let Some(next) = roles.iter().find(|other| {
        parts.iter().all(|part| part.id != other.id)
            && parts.iter().any(|part| is_aggregated_by(part, other))
    }) {
        parts.push(next);
    }
    parts
}

fn permissions_of(role: &Object, namespace: &str) -> Vec<Permission> {
    let texts = |list: &Node, otherwise: &str| match list.items() {
        [] => vec![otherwise.to_owned()],
        items => items.iter().map(|item| item.text().to_owned()).collect(),
    };
    let mut permissions = Vec::new();
    for rule in role.root["rules"].items() {
        let count = rule
            .entries()
            .iter()
            .fold(1usize, |count, (_, list)| count.saturating_mul(list.items().len().max(1)));
        if count > MAX_PER_RULE {
            let digest = sha256(serde_json::Value::from(rule).to_string().as_bytes());
            permissions
                .push(Permission::all_of(format!("a long rule ({})", &digest[..8]), namespace));
            continue;
        }
        for group in texts(&rule["apiGroups"], "") {
            for resource in texts(rule.get("nonResourceURLs").unwrap_or(&rule["resources"]), "") {
                for name in texts(&rule["resourceNames"], "*") {
                    let of = |verb| Permission {
                        namespace: namespace.to_owned(),
                        group: group.clone(),
                        resource: resource.clone(),
                        name: name.clone(),
                        verb,
                    };
                    permissions.extend(texts(&rule["verbs"], "").into_iter().map(of));
                }
            }
        }
    }
    permissions
}
