//! Objects that a cluster will refuse, that lack what they refer to, or that give a secret away.

use std::collections::HashSet;

use super::{Hit, Subject};

use crate::kube::{self, CONTAINER_LISTS, FieldRef, Object};
use crate::project::references::Target;
use crate::yaml::Path;

pub fn secret_data<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
    let (withheld, mut hits) = (withheld_fields(subject), Vec::new());
    for (index, secret) in subject.manifests.all(kube::SECRET) {
        let is_shipped = |path: &Path| {
            let field = index.at(path.clone());
            !withheld.contains(&field) && !field.ancestors().any(|above| withheld.contains(&above))
        };
        for field in ["data", "stringData"] {
            let filled =
                secret.root[field].entries().iter().filter(|(_, value)| !value.text().is_empty());
            let shipped = filled.map(|(key, _)| Path::of(field).key(key)).find(is_shipped);
            hits.extend(shipped.map(|path| Hit::at(secret, path)));
        }
    }
    hits
}

/// The fields of Secrets whose content an `expose` rule keeps out of the chart.
fn withheld_fields(subject: &Subject) -> HashSet<FieldRef> {
    let (manifests, exposes) = (subject.manifests, &subject.settings.rules.exposes);
    let replacing = exposes.iter().filter(|rule| rule.is_required || rule.default.is_some());
    let replaced: HashSet<_> = replacing.map(|rule| &rule.key.value).collect();
    let mut fields = HashSet::new();
    for rule in exposes
        .iter()
        .filter(|rule| replaced.contains(&rule.key.value) && !rule.appends && rule.text.is_none())
    {
        let Some(path) = &rule.selector.path else { continue };
        let picked = rule.selector.targets.iter().flat_map(|target| manifests.picked_by(target));
        for index in picked.filter(|&index| manifests[index].is(kube::SECRET)) {
            let reached = path.reach(&manifests[index].root).into_iter();
            fields.extend(
                reached.filter(|reach| reach.missing.is_empty()).map(|reach| index.at(reach.path)),
            );
        }
    }
    fields
}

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

pub fn missing_references<'a>(subject: &Subject<'a>) -> Vec<Hit<'a>> {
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
