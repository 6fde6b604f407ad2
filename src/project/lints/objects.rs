//! Objects that a cluster will refuse, or that lack what they refer to.

use std::collections::HashSet;

use super::{Hit, Subject};

use crate::kube::{self, FieldRef, Object};
use crate::project::references::Target;
use crate::yaml::Path;

pub fn removed_apis<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    let hit = |object: &'a Object| {
        let api = object.root["apiVersion"].text();
        let label = format!(
            "{api} {} (removed in {})",
            object.id.kind,
            kube::removed_in(api, &object.id.kind)?
        );
        Some(Hit { object, path: Path::of("apiVersion"), label })
    };
    subject.manifests.objects.iter().filter_map(hit).collect()
}

/// A cluster may have such a role already, and a binding does no harm without its subject.
pub fn missing_roles_and_subjects<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    missing_references(subject).into_iter().filter(|hit| !is_vital(hit)).collect()
}

pub fn missing_accounts_and_services<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    missing_references(subject).into_iter().filter(is_vital).collect()
}

fn is_vital(hit: &Hit) -> bool {
    kube::workload_kind(&hit.object.id).is_some() || hit.label.starts_with("Service/")
}

fn missing_references<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    let manifests = subject.manifests;
    let existing: HashSet<Target> = manifests.objects.iter().map(Target::of).collect();
    let of_other_charts: HashSet<_> =
        manifests.left_out.iter().map(|id| (&id.kind, &id.name)).collect();
    let client_configs: HashSet<FieldRef> = manifests
        .iter()
        .flat_map(|(index, object)| {
            kube::client_configs(&object.id, &object.root)
                .into_iter()
                .map(move |path| index.at(path))
        })
        .collect();
    let mut missing: Vec<_> = (subject.references.all())
        .filter(|(target, _)| {
            !existing.contains(target)
                && !kube::is_in_every_cluster(&target.kind, &target.name)
                && !of_other_charts.contains(&(&target.kind, &target.name))
        })
        // What is in another namespace is another application's.
        .filter(|(target, _)| target.namespace.is_none())
        .collect();
    missing.sort_by_key(|(target, _)| *target);
    let mut hits = Vec::new();
    for (target, references) in missing {
        for reference in references {
            let object = &manifests[reference.field.object];
            let is_called = client_configs.contains(&reference.field.parent().parent());
            if is_called
                || ["ClusterRole", "Role", "ServiceAccount"].contains(&target.kind.as_str())
            {
                hits.push(Hit {
                    object,
                    path: reference.field.path.clone(),
                    label: format!("{}/{}", target.kind, target.name),
                });
            }
        }
    }
    hits
}

pub fn unquoted<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    let mut hits = Vec::new();
    for object in &subject.manifests.objects {
        let pod = kube::workload_kind(&object.id).map(|kind| kind.pod_template);
        for owner in [""].into_iter().chain(pod) {
            for path in
                ["labels", "annotations"].map(|field| Path::of(owner).key("metadata").key(field))
            {
                let unquoted = object
                    .root
                    .at(&path)
                    .entries()
                    .iter()
                    .filter(|(_, value)| value.as_str().is_none());
                hits.extend(unquoted.map(|(key, value)| {
                    Hit::at(object, path.key(key))
                        .because(format!("{key} is {}", value.type_name()))
                }));
            }
        }
    }
    hits
}
