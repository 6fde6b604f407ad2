//! The versions that a CRD drops although clusters may have stored objects in them.
//!
//! The API server lists each version that was ever the storage version in `status.storedVersions`, and
//! refuses a CRD that lacks one of those, served or not.

use std::collections::BTreeSet;

use super::Class::Breaking;
use super::{Findings, Release};
use crate::kube::{self, Object, crd};

const MIGRATION: &str = "rewrite the stored objects, then remove it from status.storedVersions";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct CrdVersion {
    pub crd: String,
    pub version: String,
}

/// The storage version of each CRD among some objects.
pub fn of_objects<'a>(objects: impl Iterator<Item = &'a Object>) -> BTreeSet<CrdVersion> {
    let stored = |object: &Object| {
        let version = crd::versions(object).into_iter().find(|version| version.is_stored)?;
        Some(CrdVersion { crd: object.id.name.clone(), version: version.name.to_owned() })
    };
    objects.filter(|object| object.is(kube::CRD)).filter_map(stored).collect()
}

/// The storage versions of a release, whichever options are on.
pub fn of_release(release: &Release) -> BTreeSet<CrdVersion> {
    let renders = [release].into_iter().chain(release.with_options.values());
    of_objects(renders.flat_map(|render| render.objects.values()))
}

/// The dropped versions of which only earlier releases can tell whether they were stored.
pub fn in_doubt(old: &Release, new: &Release) -> BTreeSet<CrdVersion> {
    let renders = old.shared_options(new).map(|(_, pair)| pair).chain([[old, new]]);
    let dropped: BTreeSet<_> = renders.flat_map(|[old, new]| dropped(old, new)).collect();
    &dropped - &of_release(old)
}

fn dropped(old: &Release, new: &Release) -> Vec<CrdVersion> {
    let mut dropped = Vec::new();
    for (id, before, after) in old.pairs(new, |id| id.is(kube::CRD)) {
        let (Some(before), Some(after)) = (before, after) else { continue };
        let kept = crd::versions(after);
        for version in crd::versions(before) {
            if kept.iter().all(|known| known.name != version.name) {
                dropped.push(CrdVersion { crd: id.name.clone(), version: version.name.into() });
            }
        }
    }
    dropped
}

/// `stored` has the storage versions of the old release, and of those before it.
pub(super) fn compare(
    old: &Release,
    new: &Release,
    stored: &BTreeSet<CrdVersion>,
    findings: &mut Findings,
) {
    for CrdVersion { crd, version } in
        dropped(old, new).iter().filter(|dropped| stored.contains(dropped))
    {
        findings.add((Breaking, "stored-version-removed"), crd, format!("{version}: {MIGRATION}"));
    }
}
