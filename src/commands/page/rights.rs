//! Who may do what, as a table for each account.

use std::collections::BTreeSet;

use serde::Serialize;

use super::State;
use crate::kube::rbac::{Permission, Rights};
use crate::kube::{self, Manifests};
use crate::support::diagnostic::listing;

/// From reading to deleting. Any other verb comes after these.
const VERBS: [&str; 8] =
    ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"];

#[derive(Serialize)]
pub struct Holder {
    name: String,
    about: String,
    is_changed: bool,
    is_open: bool,
    rows: Vec<Row>,
}

/// The resources of one API group that have the same verbs in the same place.
#[derive(Serialize)]
struct Row {
    resources: Vec<String>,
    /// The resource, if the row only has the names of some of its objects.
    of_names: String,
    group: String,
    place: String,
    verbs: Vec<Verb>,
}

#[derive(PartialEq, Serialize)]
struct Verb {
    name: String,
    state: State,
}

/// The accounts come first. With the rights of an `old` release, those that differ are marked.
pub fn of(manifests: &Manifests, old: Option<&Rights>, new: &Rights) -> Vec<Holder> {
    let (none, is_compared, old) = (BTreeSet::new(), old.is_some(), old.unwrap_or(new));
    let holders = BTreeSet::from_iter(old.keys().chain(new.keys())).into_iter().map(|name| {
        let [before, after] = [old, new].map(|rights| rights.get(name).unwrap_or(&none));
        let is_a_role = name.split('/').next().is_some_and(|kind| kind.ends_with("Role"));
        let about = match users_of(name, manifests) {
            _ if is_a_role => "which the chart binds to nobody".to_owned(),
            users if users.is_empty() => String::new(),
            users => format!("used by {}", listing(users)),
        };
        let is_changed = before != after;
        let is_open = if is_compared { is_changed } else { !is_a_role };
        Holder { name: name.clone(), about, is_changed, is_open, rows: rows(before, after) }
    });
    let mut holders = Vec::from_iter(holders.filter(|holder| !holder.rows.is_empty()));
    holders.sort_by_key(|holder| !holder.name.starts_with("ServiceAccount/"));
    holders
}

fn users_of(holder: &str, manifests: &Manifests) -> Vec<String> {
    let users = manifests.objects.iter().filter(|object| {
        kube::pod_template(object).is_some_and(|pod| {
            let name = pod["spec"]["serviceAccountName"].as_str().unwrap_or("default").to_owned();
            let account =
                kube::Id { kind: kube::SERVICE_ACCOUNT.name.into(), name, ..object.id.clone() };
            account.to_string() == holder
        })
    });
    users.map(|object| object.id.to_string()).collect()
}

fn rows(before: &BTreeSet<Permission>, after: &BTreeSet<Permission>) -> Vec<Row> {
    let (mut rows, all) = (Vec::<Row>::new(), Vec::from_iter(before.union(after)));
    let target = |it: &Permission| Permission { verb: String::new(), ..it.clone() };
    for of_resource in all.chunk_by(|a, b| target(a) == target(b)) {
        let verb = |right: &&Permission| Verb {
            name: if right.is_single() { &right.verb } else { "all that it grants" }.to_owned(),
            state: match (before.contains(right), after.contains(right)) {
                (false, _) => State::Added,
                (_, false) => State::Removed,
                _ => State::Same,
            },
        };
        let mut verbs = Vec::from_iter(of_resource.iter().map(verb));
        verbs.sort_by_key(|verb| {
            VERBS.iter().position(|known| *known == verb.name).unwrap_or(VERBS.len())
        });
        let Permission { namespace, group, resource, name, .. } = of_resource[0];
        let (resource, of_names) =
            if name == "*" { (resource, "") } else { (name, resource.as_str()) };
        let place = match namespace.as_str() {
            "*" => "whole cluster",
            "" => "release's namespace",
            other => other,
        };
        let mut of_group =
            rows.iter_mut().rev().take_while(|row| row.place == place && row.group == *group);
        match of_group.find(|row| row.verbs == verbs && row.of_names == of_names) {
            Some(row) => row.resources.push(resource.clone()),
            None => rows.push(Row {
                resources: vec![resource.clone()],
                of_names: of_names.into(),
                group: group.clone(),
                place: place.into(),
                verbs,
            }),
        }
    }
    let is_same = |row: &Row| row.verbs.iter().all(|verb| verb.state == State::Same);
    rows.sort_by_key(|row| (is_same(row), row.place != "whole cluster"));
    rows
}
