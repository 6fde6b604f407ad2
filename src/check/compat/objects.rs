//! Objects that come, go and change, and the changes that an upgrade cannot make.

use std::collections::{HashMap, HashSet};

use super::Class::{Breaking, Feature, Fix};
use super::services::Services;
use super::{Findings, Kind, Release, classes, workloads};
use crate::helm::HOOK;
use crate::kube::{self, Id, Object, RBAC_GROUP, Refusals};
use crate::project::{images, words};
use crate::yaml::{Data, Node, Path};

/// Deleting one of these deletes data.
const HOLDS_DATA: [&str; 3] = ["Namespace", "PersistentVolume", "PersistentVolumeClaim"];
/// Lists whose order means nothing, outside custom resources.
const UNORDERED: [&str; 9] = [
    "apiGroups",
    "apiVersions",
    "categories",
    "operations",
    "resources",
    "rules",
    "shortNames",
    "subjects",
    "webhooks",
];

pub fn compare(old: &Release, new: &Release, findings: &mut Findings) {
    let hashed = [old.hashed_names(), new.hashed_names()];
    let services = Services::of(old, new);
    classes::compare(old, new, findings);
    let mut replaced = HashSet::new();
    for (id, successor) in workloads::replaced(old, new) {
        findings.add((Breaking, "workload-replaced"), id, format!("by {successor}"));
        replaced.extend([id, successor]);
    }
    for (id, before, after) in old.pairs(new, |id| !replaced.contains(id)) {
        // CRDs, and what roles grant, are compared by what they mean.
        let has_own_rules = id.is(kube::CRD) || id.group == RBAC_GROUP;
        match (before, after) {
            (Some(before), Some(after)) => {
                let Refusals { immutable, left_over } = refusals(before, after);
                for field in &immutable {
                    findings.add((Breaking, "immutable-field"), id, field);
                }
                for field in left_over {
                    findings.add((Breaking, "default-left-over"), id, field);
                }
                services.compare(before, after, findings);
                let [before, after] = [(before, &hashed[0]), (after, &hashed[1])]
                    .map(|(object, hashed)| (image_set(object), comparable(object, hashed)));
                image_changes(&before.0, &after.0)
                    .into_iter()
                    .for_each(|change| findings.add((Fix, "image-changed"), id, change));
                let is_reported = |path: &Path| {
                    immutable.iter().any(|field| path.0.starts_with(&Path::of(field).0))
                };
                let changed = before.1.differences(&after.1).into_iter().filter(|path| {
                    let (old, new) = (before.1.at(path), after.1.at(path));
                    let default = kube::default_of(&id.kind, &path.to_string());
                    let is_spelt_out =
                        default.is_some() && old.as_str().or(default) == new.as_str().or(default);
                    !is_reported(path) && !is_spelt_out && !is_only_empty(old, new, path)
                });
                changed.for_each(|path| findings.add((Fix, "object-changed"), id, path));
            }
            _ if has_own_rules => {}
            (Some(before), None) => findings.add(removal(before, &services), id, ""),
            (None, _) => findings.add((Feature, "object-added"), id, ""),
        }
    }
}

fn removal(object: &Object, services: &Services) -> Kind {
    let id = &object.id;
    if HOLDS_DATA.contains(&id.kind.as_str()) && id.group.is_empty() {
        (Breaking, "data-removed")
    } else if classes::is_class(id) {
        (Breaking, "class-removed")
    } else if id.is(kube::API_SERVICE) {
        (Breaking, "api-removed")
    } else if services.has_clients(object) {
        (Breaking, "service-removed")
    } else {
        (Feature, "object-removed")
    }
}

fn is_only_empty(before: &Node, after: &Node, path: &Path) -> bool {
    path.keys().next_back().is_some_and(|field| kube::is_empty_either_way(field, before, after))
}

fn refusals(before: &Object, after: &Object) -> Refusals {
    // Helm deletes a hook before it runs it again, and such a Job is deleted as soon as it ends.
    let is_gone_by_then = after.annotations().get(HOOK).is_some()
        || before.id.kind == "Job"
            && matches!(before.root["spec"]["ttlSecondsAfterFinished"].data, Data::Int(0));
    if is_gone_by_then { Refusals::default() } else { kube::refusals(before, after) }
}

fn image_set(object: &Object) -> Vec<String> {
    images::occurrences(object).into_iter().map(|(_, _, image)| image.to_owned()).collect()
}

fn image_changes(before: &[String], after: &[String]) -> Vec<String> {
    let [old, new] = [before, after].map(|images| {
        let mut sorted = images.to_vec();
        sorted.sort();
        sorted
    });
    // One place may have taken the image of another, so that no image is new.
    if old != new && old.len() == new.len() && new.iter().all(|image| old.contains(image)) {
        let changed = before.iter().zip(after).filter(|(old, new)| old != new);
        return changed.map(|(old, new)| format!("{old} to {new}")).collect();
    }
    let [before, after] = [old, new].map(|mut images| {
        images.dedup();
        images
    });
    let gone: Vec<_> = before.iter().filter(|image| !after.contains(image)).collect();
    let new: Vec<_> = after.iter().filter(|image| !before.contains(image)).collect();
    let name = |image: &str| kube::Image::split(image).name();
    let describe = |image: &String| match gone
        .iter()
        .find(|old| name(old) == name(image) || gone.len() == 1 && new.len() == 1)
    {
        Some(old) => {
            format!("{old} to {}", image.strip_prefix(&format!("{}:", name(old))).unwrap_or(image))
        }
        None => image.clone(),
    };
    new.iter().map(|image| describe(image)).collect()
}

/// An object without what is reported otherwise, and what makes no difference.
fn comparable(object: &Object, hashed: &HashMap<&str, &str>) -> Node {
    let skipped: &[&str] = match &object.id {
        id if id.is(kube::CRD) => {
            &["apiVersion", "spec.versions", "spec.version", "spec.validation", "spec.scope"]
        }
        Id { group, .. } if group == RBAC_GROUP => &["rules", "subjects"],
        _ => &[],
    };
    let mut root = object.root.clone();
    for path in skipped.iter().map(|field| Path::of(field)) {
        root.find_mut(&path.parent()).and_then(|parent| parent.remove(path.keys().next_back()?));
    }
    for (path, range, _) in images::occurrences(object) {
        if let Some(Node { data: Data::Str(text), .. }) = root.find_mut(&path) {
            text.replace_range(range, "");
        }
    }
    normalise(
        &mut root,
        hashed,
        kube::is_built_in(&object.id.group) && object.id.kind != "Ingress",
    );
    root
}

fn normalise(node: &mut Node, hashed: &HashMap<&str, &str>, may_sort: bool) {
    match &mut node.data {
        Data::Str(text) if !hashed.is_empty() => {
            let words =
                text.split(|c| !words::is_name_char(c)).map(|word| word.trim_end_matches('.'));
            for (name, stable) in words
                .filter_map(|word| hashed.get_key_value(word))
                .map(|(name, stable)| (*name, *stable))
                .collect::<Vec<_>>()
            {
                *text = text.replace(name, stable).into();
            }
        }
        Data::List(items) => items.iter_mut().for_each(|item| normalise(item, hashed, may_sort)),
        Data::Map(entries) => {
            entries.sort_keys();
            for (key, value) in entries.iter_mut() {
                normalise(value, hashed, may_sort);
                if let Data::List(items) = &mut value.data
                    && may_sort
                    && UNORDERED.contains(&key)
                {
                    items.sort_by_cached_key(|item| {
                        (item["name"].text().to_owned(), serde_json::Value::from(item).to_string())
                    });
                }
            }
        }
        _ => {}
    }
}
