//! What the manifests' own hooks need before Helm has made anything.

use std::collections::{BTreeSet, HashMap};

use super::managed;
use crate::chart::rules::Context;
use crate::helm::HOOK;
use crate::kube::{self, Kind, Object, ObjectIdx};

/// A pod cannot start, or do its work, without these.
const NEEDED: [Kind; 8] = [
    kube::CLAIM,
    kube::CLUSTER_ROLE,
    kube::CLUSTER_ROLE_BINDING,
    kube::CONFIG_MAP,
    kube::ROLE,
    kube::ROLE_BINDING,
    kube::SECRET,
    kube::SERVICE_ACCOUNT,
];

fn runs_first(object: &Object) -> bool {
    let mut events = object.annotations()[HOOK].text().split(',').map(str::trim);
    events.any(|event| ["pre-install", "pre-upgrade"].contains(&event))
}

/// The objects that such hooks refer to, the bindings of their accounts, and the roles of those.
pub fn needs(context: &Context) -> Vec<ObjectIdx> {
    let mut open: Vec<ObjectIdx> = context.objects(runs_first).map(|(index, _)| index).collect();
    if open.is_empty() {
        return open;
    }
    let mut needed_by: HashMap<ObjectIdx, Vec<ObjectIdx>> = HashMap::new();
    let is_such = |object: &Object| NEEDED.iter().any(|kind| object.is(*kind));
    for (index, object) in context.objects(is_such) {
        for user in context.references_to(object).iter().map(|to| &to.field) {
            match user.path.keys().next() {
                Some("subjects") => needed_by.entry(index).or_default().push(user.object),
                _ => needed_by.entry(user.object).or_default().push(index),
            }
        }
    }
    let mut needed = BTreeSet::new();
    while let Some(user) = open.pop() {
        open.extend(
            needed_by.get(&user).into_iter().flatten().filter(|next| needed.insert(**next)),
        );
    }
    managed(context, is_such).into_iter().filter(|index| needed.contains(index)).collect()
}
