//! Objects that a cluster will refuse, that lack what they refer to, or that give a secret away.

use std::collections::HashSet;

use super::{Hit, Subject};
use crate::config::Expose;
use crate::kube::{self, CONTAINER_LISTS, Object};
use crate::project::references::Target;
use crate::yaml::Path;

pub fn secret_data<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    let mut hits = Vec::new();
    for secret in subject.manifests.objects.iter().filter(|object| object.is(kube::SECRET)) {
        for field in ["data", "stringData"] {
            let filled =
                secret.root[field].entries().iter().filter(|(_, value)| !value.text().is_empty());
            let mut shipped = filled
                .map(|(key, _)| Path::of(field).key(key))
                .filter(|path| !is_withheld(subject, secret, path));
            hits.extend(shipped.next().map(|path| Hit::at(secret, path)));
        }
    }
    hits
}

/// Whether an `expose` rule keeps what the manifests say at a path out of the chart.
fn is_withheld(subject: &Subject, secret: &Object, path: &Path) -> bool {
    let exposes = &subject.settings.rules.exposes;
    let replaces_content = |rule: &&Expose| {
        let mut sharing = exposes.iter().filter(|other| other.key.value == rule.key.value);
        sharing.any(|other| other.is_required || other.default.is_some())
    };
    let namespace = subject.manifests.namespace.as_deref();
    exposes
        .iter()
        .filter(|rule| rule.selector.targets.iter().any(|target| target.picks(secret, namespace)))
        .filter(|rule| replaces_content(rule) && !rule.appends && rule.text.is_none())
        .flat_map(|rule| rule.selector.path.iter().flat_map(|field| field.reach(&secret.root)))
        .any(|reach| reach.missing.is_empty() && path.0.starts_with(&reach.path.0))
}

pub fn removed_apis<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    let hit = |object: &'a crate::kube::Object| {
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

pub fn missing_references<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    let manifests = subject.manifests;
    let existing: HashSet<Target> = manifests.objects.iter().map(Target::of).collect();
    let is_in_another_chart = |target: &Target| {
        manifests.left_out.iter().any(|id| id.kind == target.kind && id.name == target.name)
    };
    let mut missing: Vec<_> = (subject.references.all())
        .filter(|(target, _)| {
            !existing.contains(target)
                && !kube::is_in_every_cluster(&target.kind, &target.name)
                && !is_in_another_chart(target)
        })
        // What is in another namespace is another application's.
        .filter(|(target, _)| target.namespace.is_none())
        .collect();
    missing.sort_by_key(|(target, _)| *target);
    let mut hits = Vec::new();
    for (target, references) in missing {
        for reference in references {
            let object = &manifests[reference.field.object];
            let is_called = kube::client_configs(&object.id, &object.root)
                .contains(&reference.field.path.parent().parent());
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

pub fn invalid<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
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
        for (path, env) in pod
            .iter()
            .flat_map(|pod| {
                CONTAINER_LISTS.map(|list| object.root.select(&format!("{pod}.spec.{list}.*.env")))
            })
            .flatten()
        {
            let mut seen = HashSet::new();
            let repeated = env
                .items()
                .iter()
                .enumerate()
                .filter(|(_, variable)| !seen.insert(variable["name"].text()));
            hits.extend(repeated.map(|(index, variable)| {
                Hit::at(object, path.index(index))
                    .because(format!("{} is set twice", variable["name"].text()))
            }));
        }
    }
    hits
}
