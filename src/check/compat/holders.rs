//! Roles and accounts that come back under another name with their rights.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::{Release, successors};
use crate::kube::rbac::Rights;
use crate::kube::{self, Id, Object};

/// Each role that nothing binds and that is gone, with the one that grants the same in its place.
pub fn renamed_roles<'a>(
    releases: [&'a Release; 2],
    grants: [&Rights; 2],
) -> Vec<(&'a Id, &'a Id)> {
    let selected: BTreeSet<&str> = releases.into_iter().flat_map(selected_labels).collect();
    // Whoever has a role that aggregates this one loses its rights along with such a label.
    let aggregation_labels = |role: &'a Object| -> BTreeMap<&str, &str> {
        let labels =
            role.labels().entries().iter().map(|(key, value)| (key.as_str(), value.text()));
        labels.filter(|(key, _)| key.contains("aggregate") || selected.contains(key)).collect()
    };
    successors::find(
        releases,
        |side, role| {
            let is_role = role.is(kube::ROLE) || role.is(kube::CLUSTER_ROLE);
            let rights = grants[side].get(&role.id.to_string()).filter(|_| is_role)?;
            Some(((rights, aggregation_labels(role)), &role.root["aggregationRule"]))
        },
        |(before, old_rule), (after, new_rule)| {
            (before == after && old_rule.difference(new_rule).is_none()).then_some(())
        },
    )
}

/// The keys of the labels by which the roles of a release aggregate others.
fn selected_labels(release: &Release) -> impl Iterator<Item = &str> {
    let roles = release.objects.values().filter(|object| object.is(kube::CLUSTER_ROLE));
    roles.flat_map(|role| role.root["aggregationRule"]["clusterRoleSelectors"].items()).flat_map(
        |selector| {
            let expressions = selector["matchExpressions"].items().iter();
            selector["matchLabels"].keys().chain(expressions.map(|term| term["key"].text()))
        },
    )
}

/// Each account that is gone, with the new one that has most of its rights.
pub fn renamed_accounts<'a>(
    releases: [&'a Release; 2],
    grants: [&Rights; 2],
) -> Vec<(&'a Id, &'a Id)> {
    successors::find(
        releases,
        |side, account| {
            grants[side].get(&account.id.to_string()).filter(|_| account.is(kube::SERVICE_ACCOUNT))
        },
        |had, has| {
            let kept = had.intersection(has).count();
            (kept * 2 > had.len()).then_some(Reverse(had.len() + has.len() - kept * 2))
        },
    )
}
