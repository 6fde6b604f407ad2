//! Objects that come, go and change, and the changes that an upgrade cannot make.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::Class::{Breaking, Feature, Fix};
use super::details::Details;
use super::services::Services;
use super::{Finding, Findings, Kind, Release, classes, workloads};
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
    let is_fitted = old.chart.as_ref().is_some_and(|chart| chart.is_fitted);
    classes::compare(old, new, findings);
    let details = Details::of([old, new]);
    let arrival = |mut finding: Finding, before, after| {
        finding.detail.changes = details.alarms(before, after);
        finding
    };
    let mut replaced = HashSet::new();
    for (id, successor) in workloads::replaced(old, new) {
        let finding = Finding::new((Breaking, "workload-replaced"), id, format!("by {successor}"));
        let after = new.objects.get(successor);
        findings.0.extend(after.map(|after| arrival(finding, old.objects.get(id), after)));
        replaced.extend([id, successor]);
    }
    for (id, before, after) in old.pairs(new, |id| !replaced.contains(id)) {
        // CRDs, and what roles grant, are compared by what they mean.
        let has_own_rules = id.is(kube::CRD) || id.group == RBAC_GROUP;
        match (before, after) {
            (Some(before), Some(after)) => {
                services.compare(before, after, findings);
                let mut refusals = refusals(before, after);
                refusals
                    .left_over
                    .retain(|field| !(is_fitted && field.to_string().contains("trategy")));
                let mut found = compare_fields(id, [before, after], &refusals, &hashed);
                if !found.is_empty() {
                    let sides = [(before, &hashed[0]), (after, &hashed[1])];
                    let whole = sides.map(|(object, hashed)| Object {
                        root: comparable(object, hashed, Vec::new()),
                        ..object.clone()
                    });
                    details.fill_in(whole, &mut found);
                }
                findings.0.extend(found.into_iter().map(|(_, finding)| finding));
                for field in refusals.left_over {
                    findings.add((Breaking, "default-left-over"), id, field);
                }
            }
            _ if has_own_rules => {}
            (Some(before), None) => findings.add(removal(before, &services), id, ""),
            (None, after) => {
                let finding = Finding::new((Feature, "object-added"), id, "");
                findings.0.extend(after.map(|after| arrival(finding, None, after)));
            }
        }
    }
}

/// Each finding, with its field unless it is about an image. `hashed` has the [`Release::hashed_names`] of each side.
fn compare_fields(
    id: &Id,
    [before, after]: [&Object; 2],
    Refusals { immutable, .. }: &Refusals,
    hashed: &[HashMap<&str, &str>; 2],
) -> Vec<(Option<Path>, Finding)> {
    let mut found = Vec::new();
    for field in immutable {
        found.push((Some(Path::of(field)), Finding::new((Breaking, "immutable-field"), id, field)));
    }
    for (item, old, new) in super::images::changes(before, after) {
        let mut finding = Finding::new((Fix, "image-changed"), id, item);
        (finding.detail.old, finding.detail.new) = (old.map(Into::into), Some(new.into()));
        found.push((None, finding));
    }
    let [before, after] = [(before, &hashed[0]), (after, &hashed[1])]
        .map(|(object, hashed)| comparable(object, hashed, images::occurrences(object)));
    for path in before.differences(&after) {
        let is_reported = immutable.iter().any(|field| path.0.starts_with(&Path::of(field).0));
        if !is_reported && !is_only_respelt(id, &path, [before.at(&path), after.at(&path)]) {
            let finding = Finding::new((Fix, "object-changed"), id, &path);
            found.push((Some(path), finding));
        }
    }
    found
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

/// Whether a field only spells out its default, or is empty in another way.
pub fn is_only_respelt(id: &Id, path: &Path, [old, new]: [&Node; 2]) -> bool {
    let default = kube::default_of(&id.kind, &path.to_string());
    default.is_some() && old.as_str().or(default) == new.as_str().or(default)
        || path.keys().next_back().is_some_and(|field| kube::is_empty_either_way(field, old, new))
}

fn refusals(before: &Object, after: &Object) -> Refusals {
    // Helm deletes a hook before it runs it again, and such a Job is deleted as soon as it ends.
    let is_gone_by_then = after.annotations().get(HOOK).is_some()
        || before.is(kube::JOB) && before.id.name != after.id.name
        || before.id.kind == "Job"
            && matches!(before.root["spec"]["ttlSecondsAfterFinished"].data, Data::Int(0));
    if is_gone_by_then { Refusals::default() } else { kube::refusals(before, after) }
}

/// An object without some of its images, what is reported otherwise, and what makes no difference.
fn comparable(
    object: &Object,
    hashed: &HashMap<&str, &str>,
    images: Vec<(Path, Range<usize>, &str)>,
) -> Node {
    let skipped: &[&str] = match &object.id {
        id if id.is(kube::CRD) => {
            &["apiVersion", "spec.versions", "spec.version", "spec.validation", "spec.scope"]
        }
        Id { group, .. } if group == RBAC_GROUP => &["rules", "subjects"],
        _ => &[],
    };
    let mut root = object.root.clone();
    for field in skipped {
        root.remove_at(&Path::of(field));
    }
    for (path, range, _) in images {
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

pub fn normalise(node: &mut Node, hashed: &HashMap<&str, &str>, may_sort: bool) {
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
