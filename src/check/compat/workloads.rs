//! Workloads that come back under another name. An upgrade deletes their pods, with no rollout.

use std::collections::BTreeSet;

use super::{Release, successors};
use crate::helm::HOOK;
use crate::kube::{self, Id, Image, Object, WorkloadKind};
use crate::yaml::Path;

/// What a workload is known by, other than its name.
struct Traits<'a> {
    images: BTreeSet<String>,
    containers: BTreeSet<&'a str>,
    is_only_one_of_its_kind: bool,
}

/// Each workload that is gone, with its successor.
pub fn replaced<'a>(old: &'a Release, new: &'a Release) -> Vec<(&'a Id, &'a Id)> {
    let releases = [old, new];
    successors::find(
        releases,
        |side, object| traits(object, releases[side]),
        |before, after| {
            let images = before.images.intersection(&after.images).count();
            let containers = before.containers.intersection(&after.containers).count();
            let are_alone = before.is_only_one_of_its_kind && after.is_only_one_of_its_kind;
            (images > 0 || containers > 0 || are_alone).then_some((images, containers))
        },
    )
}

/// Jobs and hooks run once, and a new name is the usual way to run them again.
fn lasting_kind(object: &Object) -> Option<&'static WorkloadKind> {
    kube::workload_kind(&object.id)
        .filter(|kind| kind.name != "Job" && object.annotations().get(HOOK).is_none())
}

fn traits<'a>(object: &'a Object, release: &Release) -> Option<Traits<'a>> {
    let kind = lasting_kind(object)?;
    let containers = object.root.at(&Path::of(kind.pod_template))["spec"]["containers"].items();
    let each = |field: &'static str| containers.iter().filter_map(move |item| item[field].as_str());
    let is_rival = |other: &Object| {
        other.id.kind == kind.name && other.id != object.id && lasting_kind(other).is_some()
    };
    Some(Traits {
        images: each("image").map(|image| Image::split(image).name()).collect(),
        containers: each("name").collect(),
        is_only_one_of_its_kind: !release.objects.values().any(is_rival),
    })
}
