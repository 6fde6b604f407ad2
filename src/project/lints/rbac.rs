//! Permissions that are wider than an operator should need.

use super::{Hit, Subject};
use crate::kube::{self, Object, RBAC_GROUP};
use crate::project::references::Target;
use crate::yaml::{Node, Path};

const ESCALATING_VERBS: [&str; 3] = ["bind", "escalate", "impersonate"];

fn objects<'a>(subject: &Subject<'a>) -> impl Iterator<Item = &'a Object> {
    subject.manifests.objects.iter().filter(|object| object.id.group == RBAC_GROUP)
}

fn rules<'a>(subject: &Subject<'a>) -> impl Iterator<Item = (&'a Object, Path, &'a Node)> {
    objects(subject).flat_map(|role| {
        role.root.select("rules.*").into_iter().map(move |(path, rule)| (role, path, rule))
    })
}

pub fn cluster_admin<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    let bindings = objects(subject).filter(|binding| {
        binding.root["roleRef"]["name"].text() == "cluster-admin"
            && binding.root["roleRef"]["kind"].text() == "ClusterRole"
    });
    bindings.map(|binding| Hit::at(binding, Path::of("roleRef.name"))).collect()
}

pub fn default_account<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    let account =
        Target { kind: kube::SERVICE_ACCOUNT.name.into(), name: "default".into(), namespace: None };
    let uses = subject.references.to(&account).iter().map(|reference| &reference.field);
    let hits = uses.map(|field| Hit::at(&subject.manifests[field.object], field.path.clone()));
    hits.filter(|hit| {
        hit.object.id.group == RBAC_GROUP && hit.path.keys().next() == Some("subjects")
    })
    .collect()
}

pub fn wildcards<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    let has_star = |rule: &Node| {
        ["apiGroups", "resources", "verbs"]
            .iter()
            .any(|field| rule[field].items().iter().any(|item| item.text() == "*"))
    };
    rules(subject)
        .filter(|(role, _, rule)| has_star(rule) && !is_admin_helper(subject, role, rule))
        .map(|(role, path, _)| Hit::at(role, path))
        .collect()
}

/// Whether a rule gives all verbs on a project's own kinds, in an admin role that the chart grants to nobody.
/// kubebuilder scaffolds such roles for a cluster's admin to hand out.
fn is_admin_helper(subject: &Subject, role: &Object, rule: &Node) -> bool {
    let is_own_group = |group: &Node| group.text() != "*" && !kube::is_built_in(group.text());
    role.id.name.contains("admin")
        && rule["apiGroups"].items().iter().all(is_own_group)
        && rule["resources"].items().iter().all(|resource| resource.text() != "*")
        && role.labels().keys().all(|label| !label.contains("aggregate-to"))
        && subject.references.to(&Target::of(role)).is_empty()
}

pub fn escalation<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    let unlimited = rules(subject).filter(|(_, _, rule)| !rule["resourceNames"].has_children());
    let hit = |(role, path, rule): (&'a Object, Path, &Node)| {
        let verb = rule["verbs"]
            .items()
            .iter()
            .map(Node::text)
            .find(|verb| ESCALATING_VERBS.contains(verb))?;
        Some(Hit::at(role, path).because(verb))
    };
    unlimited.filter_map(hit).collect()
}
