//! The APIs that something else has to install. An upgrade fails on a cluster that lacks one.

use std::collections::BTreeSet;

use super::Class::Breaking;
use super::{Findings, Release};
use crate::kube::{self, Object};

pub fn compare(old: &Release, new: &Release, findings: &mut Findings) {
    let mut known: BTreeSet<&str> = foreign(old).map(api).collect();
    for object in foreign(new).filter(|object| known.insert(api(object))) {
        findings.add((Breaking, "api-required"), api(object), &object.id.kind);
    }
}

fn api(object: &Object) -> &str {
    object.root["apiVersion"].text()
}

/// The objects of groups that neither Kubernetes nor the release serves.
fn foreign(release: &Release) -> impl Iterator<Item = &Object> {
    let definitions = release
        .objects
        .values()
        .filter(|object| object.is(kube::CRD) || object.is(kube::API_SERVICE));
    let served: BTreeSet<&str> =
        definitions.map(|object| object.root["spec"]["group"].text()).collect();
    let is_foreign = move |group: &str| !kube::is_built_in(group) && !served.contains(group);
    release.objects.values().filter(move |object| is_foreign(&object.id.group))
}
