//! Who may do what, however roles and rules are grouped.

use std::collections::{BTreeMap, BTreeSet};

use crate::kube::{self, Object, RBAC_GROUP};
use crate::support::digest::sha256;
use crate::yaml::Node;

/// A rule grants the product of its lists, so a few kilobytes could fill all memory.
const MAX_PER_RULE: usize = 10_000;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Permission {
    /// `*` for the whole cluster, and empty for the release's namespace.
    pub namespace: String,
    pub group: String,
    pub resource: String,
    /// `*` for every object.
    pub name: String,
    pub verb: String,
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

    /// Whether it is one verb on one resource, as a rule can grant it.
    pub fn is_single(&self) -> bool {
        self.verb != "all of"
    }

    fn parts(&self) -> [&str; 5] {
        [&self.namespace, &self.group, &self.resource, &self.name, &self.verb]
    }

    fn covers(&self, other: &Self) -> bool {
        self.parts().into_iter().zip(other.parts()).all(|(held, wanted)| {
            let is_any_resources_part = held.starts_with("*/") && wanted.ends_with(&held[1..]);
            held == "*" || held == wanted || is_any_resources_part
        })
    }

    pub fn is_among(&self, rights: &BTreeSet<Self>) -> bool {
        rights.contains(self) || rights.iter().any(|other| other.covers(self))
    }

    /// All but the verb.
    pub fn target(&self) -> String {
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

/// What one role gives one holder.
pub struct Grant<'a> {
    /// A subject as `KIND/NAME`. A role that nothing binds is for the installer to bind, and stands for itself.
    pub holder: String,
    pub binding: Option<&'a Object>,
    /// The role that has the rules. There is none if the objects lack it.
    pub role: Option<&'a Object>,
    /// Where it holds, as in a [`Permission`].
    pub reach: String,
    pub permissions: BTreeSet<Permission>,
}

pub fn is_role(object: &Object) -> bool {
    object.is(kube::ROLE) || object.is(kube::CLUSTER_ROLE)
}

pub fn is_binding(object: &Object) -> bool {
    object.id.group == RBAC_GROUP && object.id.kind.ends_with("RoleBinding")
}

/// The ids of `objects` lack the main namespace, which subjects spell as `home`.
pub fn grants<'a>(objects: &[&'a Object], home: &str) -> Vec<Grant<'a>> {
    let roles: Vec<&Object> = objects.iter().copied().filter(|object| is_role(object)).collect();
    let (mut grants, mut bound) = (Vec::new(), BTreeSet::new());
    for binding in objects.iter().copied().filter(|object| is_binding(object)) {
        let [kind, name] = ["kind", "name"].map(|field| binding.root["roleRef"][field].text());
        let namespace = binding.id.namespace.as_ref().filter(|_| kind != "ClusterRole");
        let is_named = |role: &&&Object| {
            (role.id.kind.as_str(), role.id.name.as_str(), role.id.namespace.as_ref())
                == (kind, name, namespace)
        };
        let parts =
            roles.iter().find(is_named).map(|role| parts_of(role, &roles)).unwrap_or_default();
        bound.extend(parts.iter().map(|part| &part.id));
        for subject in binding.root["subjects"].items() {
            let holder = holder_of(subject, binding, home);
            grants
                .extend(parts.iter().map(|part| Grant::of(&holder, Some(binding), part, binding)));
            if parts.is_empty() {
                let reach = reach_of(binding);
                let permissions = [Permission::all_of(format!("{kind}/{name}"), &reach)].into();
                grants.push(Grant {
                    holder,
                    binding: Some(binding),
                    role: None,
                    reach,
                    permissions,
                });
            }
        }
    }
    for role in roles.iter().filter(|role| !bound.contains(&role.id)) {
        grants.extend(Grant::by_itself(role, &roles));
    }
    grants
}

/// All that each holder of [`grants`] may do.
pub type Rights = BTreeMap<String, BTreeSet<Permission>>;

pub fn by_holder(objects: &[&Object], home: &str) -> Rights {
    let mut rights = Rights::new();
    for grant in grants(objects, home) {
        rights.entry(grant.holder).or_default().extend(grant.permissions);
    }
    rights
}

impl<'a> Grant<'a> {
    fn of(holder: &str, binding: Option<&'a Object>, role: &'a Object, scope: &Object) -> Self {
        let reach = reach_of(scope);
        let permissions = permissions_of(own_rules(role), &reach).into_iter().collect();
        Self { holder: holder.to_owned(), binding, role: Some(role), reach, permissions }
    }

    /// What a role holds, with the roles that it aggregates.
    pub fn by_itself(role: &'a Object, roles: &[&'a Object]) -> Vec<Self> {
        let holder = role.id.to_string();
        parts_of(role, roles).into_iter().map(|part| Self::of(&holder, None, part, role)).collect()
    }
}

fn reach_of(object: &Object) -> String {
    match object.id.kind.starts_with("Cluster") {
        true => "*".to_owned(),
        false => object.id.namespace.clone().unwrap_or_default(),
    }
}

fn holder_of(subject: &Node, binding: &Object, home: &str) -> String {
    let [kind, name] = ["kind", "name"].map(|field| subject[field].text());
    match subject["namespace"].as_str().or(binding.id.namespace.as_deref()) {
        Some(namespace) if kind == "ServiceAccount" && namespace != home => {
            format!("{kind}/{namespace}/{name}")
        }
        _ => format!("{kind}/{name}"),
    }
}

pub fn aggregates(whole: &Object, part: &Object) -> bool {
    let selectors = whole.root["aggregationRule"]["clusterRoleSelectors"].items();
    part.is(kube::CLUSTER_ROLE)
        && selectors.iter().any(|selector| kube::selects(selector, part.labels()))
}

/// A role, and those that it aggregates at any depth.
pub fn parts_of<'a>(role: &'a Object, roles: &[&'a Object]) -> Vec<&'a Object> {
    let mut parts = vec![role];
    if role.root["aggregationRule"].is_null() {
        return parts;
    }
    while let Some(next) = roles.iter().find(|other| {
        parts.iter().all(|part| part.id != other.id)
            && parts.iter().any(|part| aggregates(part, other))
    }) {
        parts.push(next);
    }
    parts
}

/// A cluster overwrites the rules of a role that aggregates with those of its parts.
pub fn own_rules(role: &Object) -> &[Node] {
    if role.root["aggregationRule"].is_null() { role.root["rules"].items() } else { &[] }
}

pub fn permissions_of(rules: &[Node], namespace: &str) -> Vec<Permission> {
    let texts = |list: &Node, otherwise: &str| match list.items() {
        [] => vec![otherwise.to_owned()],
        items => items.iter().map(|item| item.text().to_owned()).collect(),
    };
    let mut permissions = Vec::new();
    for rule in rules {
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
