//! The rights that a release adds to Kubernetes' roles for people: `view`, `edit` and `admin`.

use std::collections::BTreeSet;

use super::Class::{Breaking, Feature};
use super::permissions;
use super::{Findings, Release};
use crate::kube::rbac::Permission;
use crate::kube::rbac::Rights;
use crate::kube::{self, Object};

/// Each of these also has the rights of those before it.
const BUILT_IN_ROLES: [&str; 3] = ["view", "edit", "admin"];
const LABEL_PREFIX: &str = "rbac.authorization.k8s.io/aggregate-to-";

/// A release, and who holds which rights in it.
#[derive(Clone, Copy)]
pub struct Holdings<'a> {
    pub release: &'a Release,
    pub grants: &'a Rights,
}

pub fn compare(old: Holdings, new: Holdings, findings: &mut Findings) {
    for (kind, holdings, other) in
        [((Breaking, "aggregation-lost"), old, new), ((Feature, "aggregation-gained"), new, old)]
    {
        // A right is reported once, for the first role that differs in it.
        let mut reported = BTreeSet::new();
        for (rank, name) in BUILT_IN_ROLES.into_iter().enumerate() {
            let kept: BTreeSet<Permission> =
                contributions(other.release, rank).flat_map(|(_, rights)| rights).collect();
            let mut differing = BTreeSet::new();
            for (role, mut rights) in contributions(holdings.release, rank) {
                // A role that nothing binds has a finding of its own for the rights that it loses or gains.
                let holder = role.id.to_string();
                if holdings.grants.contains_key(&holder) {
                    let still = other.grants.get(&holder);
                    rights.retain(|right| still.is_some_and(|still| right.is_among(still)));
                }
                differing.extend(rights.into_iter().filter(|right| !right.is_among(&kept)));
            }
            for item in permissions::lacking(&differing, &reported) {
                findings.add(kind, format!("ClusterRole/{name}"), item);
            }
            reported.append(&mut differing);
        }
    }
}

/// The roles of a release that one built-in role takes in, with their rights.
fn contributions(
    release: &Release,
    rank: usize,
) -> impl Iterator<Item = (&Object, BTreeSet<Permission>)> {
    let is_taken_in = move |role: &&Object| {
        let has_label = |name| role.labels()[&format!("{LABEL_PREFIX}{name}")].text() == "true";
        role.is(kube::CLUSTER_ROLE) && BUILT_IN_ROLES.iter().take(rank + 1).any(has_label)
    };
    release
        .objects
        .values()
        .filter(is_taken_in)
        .map(|role| (role, permissions::of_cluster_role(release, role)))
}
