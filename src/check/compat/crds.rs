//! What changes about a CRD as a whole, and about its versions.

use std::collections::BTreeSet;

use super::Class::{Breaking, Feature, Fix};
use super::{Findings, Kind, Release, schema};
use crate::kube::crd::{ApiVersion, versions};
use crate::kube::{self, Object};
use crate::yaml::Node;

type Trait = fn(&Object) -> &str;

/// What stored objects and their clients depend on, each with the finding for its change.
const IDENTITY: [(&str, Trait); 2] = [
    ("scope-changed", |crd| crd.root["spec"]["scope"].as_str().unwrap_or("Namespaced")),
    ("kind-changed", |crd| crd.root["spec"]["names"]["kind"].text()),
];

pub fn compare(old: &Release, new: &Release, findings: &mut Findings) {
    for (id, before, after) in old.pairs(new, |id| id.is(kube::CRD)) {
        let name = &id.name;
        let (Some(before), Some(after)) = (before, after) else {
            findings.add(
                if after.is_some() { (Feature, "crd-added") } else { (Breaking, "crd-removed") },
                name,
                "",
            );
            continue;
        };
        let is_once = |release: &Release| {
            release.chart.as_ref().map(|chart| chart.installed_once.contains(name))
        };
        match (is_once(old), is_once(new)) {
            (Some(false), Some(true)) => {
                findings.add((Breaking, "crd-moved"), name, "into a crds/ folder")
            }
            (Some(true), Some(false)) => {
                findings.add((Breaking, "crd-moved"), name, "out of a crds/ folder")
            }
            _ => {}
        }
        for (what, of) in IDENTITY.into_iter().filter(|(_, of)| of(before) != of(after)) {
            findings.add_step((Breaking, what), name, [of(before), of(after)]);
        }
        let names = [
            ((Breaking, "name-removed"), other_names(before)),
            ((Feature, "name-added"), other_names(after)),
        ];
        compare_sets(name, names, findings);
        compare_storage(before, after, findings);
        compare_versions(name, &versions(before), &versions(after), findings);
    }
}

/// What `kubectl get` takes for the resource, beside its plural and its kind.
fn other_names(crd: &Object) -> BTreeSet<String> {
    let names = &crd.root["spec"]["names"];
    let listed = [("shortNames", "short name"), ("categories", "category")].into_iter().flat_map(
        |(list, what)| names[list].items().iter().map(move |it| format!("{what} {}", it.text())),
    );
    let singular = names["singular"]
        .as_str()
        .filter(|singular| !singular.eq_ignore_ascii_case(names["kind"].text()));
    listed.chain(singular.map(|singular| format!("singular {singular}"))).collect()
}

/// Each side comes with the kind of finding for what only it has.
fn compare_sets(crd: &str, sides: [(Kind, BTreeSet<String>); 2], findings: &mut Findings) {
    for (side, other) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
        side.1.difference(&other.1).for_each(|item| findings.add(side.0, crd, item));
    }
}

/// Compares the version that objects are stored as, and how they get there from the others.
fn compare_storage(old: &Object, new: &Object, findings: &mut Findings) {
    let crd = &new.id.name;
    let (before, after) = (versions(old), versions(new));
    let converts = |crd: &Object| crd.root["spec"]["conversion"]["strategy"].text() == "Webhook";
    let changes = |from: &ApiVersion, to: &ApiVersion| schema::compare(from.schema, to.schema, "");
    // Without a webhook, only `apiVersion` is rewritten, which does for versions that are alike.
    let differ = |pair: &[ApiVersion]| !changes(&pair[0], &pair[1]).findings.is_empty();
    if converts(old) && !converts(new) && after.windows(2).any(differ) {
        findings.add((Breaking, "conversion-removed"), crd, "");
    }

    let [from, to] = [&before, &after].map(|side| side.iter().find(|version| version.is_stored));
    let [from_name, to_name] = [from, to].map(|version| version.map_or("", |it| it.name));
    if from_name != to_name {
        let both_served = [&before, &after].iter().all(|side| {
            let is_served = |name| side.iter().any(|it| it.name == name && it.is_served);
            is_served(from_name) && is_served(to_name)
        });
        let is_pruned = || from.zip(to).is_some_and(|(from, to)| changes(from, to).prunes);
        let class = if both_served && (converts(new) || !is_pruned()) { Feature } else { Breaking };
        findings.add_step((class, "storage-version-changed"), crd, [from_name, to_name]);
    }

    if prunes(new) && !prunes(old) {
        let closed =
            |it: &&ApiVersion| !it.schema["x-kubernetes-preserve-unknown-fields"].is_true();
        for ApiVersion { name, .. } in after.iter().filter(closed) {
            findings.add(
                (Breaking, "field-tightened"),
                crd,
                format!("{name}: preserveUnknownFields"),
            );
        }
    }
}

/// The old API keeps unknown fields, unless it is told not to.
fn prunes(crd: &Object) -> bool {
    match &crd.root["spec"]["preserveUnknownFields"] {
        unset if unset.is_null() => !crd.root["apiVersion"].text().ends_with("/v1beta1"),
        stated => !stated.is_true(),
    }
}

fn selectable_fields(version: &ApiVersion) -> BTreeSet<String> {
    let fields = version.node["selectableFields"].items().iter();
    fields.map(|field| format!("{}{}", version.name, field["jsonPath"].text())).collect()
}

fn compare_versions(crd: &str, old: &[ApiVersion], new: &[ApiVersion], findings: &mut Findings) {
    let is_served_in = |versions: &[ApiVersion], name: &str| {
        versions.iter().any(|known| known.is_served && known.name == name)
    };
    for version in
        new.iter().filter(|version| version.is_served && !is_served_in(old, version.name))
    {
        findings.add((Feature, "version-added"), crd, version.name);
    }
    let mut descriptions = 0;
    for before in old {
        let mut namesakes = new.iter().filter(|version| version.name == before.name);
        if !before.is_served {
            if namesakes.next().is_none() {
                findings.add((Fix, "unserved-version-removed"), crd, before.name);
            }
            continue;
        }
        let Some(after) = namesakes.find(|version| version.is_served) else {
            findings.add((Breaking, "version-removed"), crd, before.name);
            continue;
        };
        let changes = schema::compare(before.schema, after.schema, before.name);
        descriptions += changes.descriptions;
        for (kind, item, values) in changes.findings {
            findings.add_values(kind, crd, item, values.each_ref());
        }
        let selectable = [
            ((Breaking, "selectable-field-removed"), selectable_fields(before)),
            ((Feature, "selectable-field-added"), selectable_fields(after)),
        ];
        compare_sets(crd, selectable, findings);
        for subresource in before.node["subresources"]
            .keys()
            .filter(|name| after.node["subresources"].get(name).is_none())
        {
            findings.add(
                (Breaking, "subresource-removed"),
                crd,
                format!("{}/{subresource}", before.name),
            );
        }
        let rest = |version: &ApiVersion| {
            let is_compared = |key: &str| ["schema", "selectableFields", "storage"].contains(&key);
            Node::map(version.node.entries().iter().filter(|(key, _)| !is_compared(key)).cloned())
        };
        if let Some(path) = rest(before).difference(&rest(after)) {
            let (item, values) =
                (format!("{} {path}", before.name), [before, after].map(|it| it.node.at(&path)));
            findings.add_values((Fix, "version-changed"), crd, item, values);
        }
    }
    if descriptions > 0 {
        findings.add((Fix, "descriptions-changed"), crd, descriptions);
    }
}
