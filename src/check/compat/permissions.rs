//! What each account may do, as a set, so that it does not matter how roles and rules are grouped.

use std::collections::{BTreeMap, BTreeSet};

use super::Class::{Breaking, Feature, Fix};
use super::aggregation::{self, Holdings};
use super::{Findings, Release, holders};
use crate::kube::Object;
use crate::kube::rbac::{Grant, Permission};

pub fn compare(old: &Release, new: &Release, findings: &mut Findings) {
    let (mut before, mut after) = (old.rights(), new.rights());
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

pub fn of_cluster_role(release: &Release, role: &Object) -> BTreeSet<Permission> {
    let grants = Grant::by_itself(role, &Vec::from_iter(release.objects.values()));
    grants.into_iter().flat_map(|grant| grant.permissions).collect()
}
