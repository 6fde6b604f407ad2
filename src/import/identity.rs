//! Takes over from the old chart what an upgrade, and whoever uses the objects, knows them by.

use std::collections::BTreeMap;

use super::homes::Homes;
use super::layer::{Layer, Origin};
use super::old_chart::OldChart;
use crate::check::effects::{Address, NAMESPACE, Part, Seen};
use crate::helm::files;
use crate::kube::{self, Image};
use crate::yaml::{Node, Path};

const SELECTORS: [&str; 2] = ["spec.selector", "spec.podSelector"];
const DEFAULT_CONTAINER: &str = "kubectl.kubernetes.io/default-container";
const NAME_LABEL: &str = "app.kubernetes.io/name";

/// The entries of `[chart.labels]`: a label and its value in the layer, and its scheme.
pub type Labels = BTreeMap<(String, String), String>;

pub fn keep(old: &OldChart, homes: &mut Homes) -> Labels {
    let pairs = homes
        .layer
        .members
        .iter()
        .filter_map(|member| Some((member.old_name.clone()?, member.origin)));
    let mut pairs: Vec<(String, Origin)> = pairs.filter(|(name, _)| homes.is_ruled(name)).collect();
    let layer = &mut homes.layer;
    for (name, _) in
        pairs.extract_if(.., |(name, _)| files::is_in_crds_folder(&old.objects[name].file))
    {
        keep_untemplated(layer, &name, &old.objects[&name]);
    }
    for (name, origin) in &pairs {
        let seen = &old.objects[name];
        keep_container_names(layer, name, seen);
        let fixed = SELECTORS.into_iter().chain(kube::immutable_fields(&seen.id));
        for field in fixed.filter(|field| *field != "spec.template" && !seen.id.is(kube::CRD)) {
            layer.adopt(name, &seen.written, &Address::of(field));
        }
        let namespace = seen
            .id
            .namespace
            .as_ref()
            .filter(|own| ![NAMESPACE, &layer.old_namespace].contains(&own.as_str()));
        if namespace.is_some() && matches!(origin, Origin::Manifests(_)) {
            layer.adopt(name, &seen.written, &Address::of("metadata.namespace"));
        }
        keep_own_labels(old, layer, name, seen);
        keep_release_names(old, layer, name, seen);
    }
    for (name, _) in &pairs {
        keep_pod_labels(layer, name, &old.objects[name]);
    }
    label_schemes(old, layer)
}

/// A CRD in crds/ cannot name the release's namespace, so it gets no conversion webhook that the old one lacked.
fn keep_untemplated(layer: &mut Layer, name: &str, seen: &Seen) {
    let fields = [
        Path::of("spec.conversion"),
        Path::of("metadata.annotations").key("cert-manager.io/inject-ca-from"),
    ];
    if let Some(root) = layer.root_mut(name) {
        fields
            .iter()
            .filter(|field| seen.written.at(field).is_null())
            .for_each(|field| root.remove_at(field));
    }
}

fn pod_template(seen: &Seen) -> Option<Path> {
    kube::workload_kind(&seen.id).map(|kind| Path::of(kind.pod_template))
}

/// Logs, metrics and the patches of others name a container.
fn keep_container_names(layer: &mut Layer, name: &str, seen: &Seen) {
    let (Some(template), plain) = (pod_template(seen), layer.translate(&seen.written)) else {
        return;
    };
    let Some(root) = layer.root_mut(name) else { return };
    for list in kube::CONTAINER_LISTS.map(|list| template.join("spec").key(list)) {
        let only_in = |own: &Node, other: &Node| -> Vec<(usize, Node)> {
            let is_shared = |item: &Node| {
                other.at(&list).items().iter().any(|twin| twin["name"] == item["name"])
            };
            own.at(&list)
                .items()
                .iter()
                .cloned()
                .enumerate()
                .filter(|(_, item)| !is_shared(item))
                .collect()
        };
        let (olds, news) = (only_in(&plain, root), only_in(root, &plain));
        let program = |item: &Node| {
            Image::split(item["image"].text()).repository.rsplit('/').next().map(str::to_owned)
        };
        for (at, container) in &news {
            let is_twin = |(_, other): &&(usize, Node)| {
                program(other) == program(container) || olds.len() == 1 && news.len() == 1
            };
            let Some((_, twin)) = olds.iter().find(is_twin) else { continue };
            root.put(&list.index(*at).key("name"), twin["name"].clone());
            let annotation = template.join("metadata.annotations").key(DEFAULT_CONTAINER);
            if *root.at(&annotation) == container["name"] {
                root.put(&annotation, twin["name"].clone());
            }
        }
    }
}

/// Monitors select a Service by its labels. Of other objects, only labels with the release's name in them matter.
fn keep_own_labels(old: &OldChart, layer: &mut Layer, name: &str, seen: &Seen) {
    for (label, value) in seen.written["metadata"]["labels"].entries() {
        let is_helms = kube::HELM_LABELS.contains(&label.as_str()) || value.text() == "Helm";
        let is_selected = seen.id.is(kube::SERVICE)
            && old.objects.values().any(|other| {
                other.written["spec"]["selector"]["matchLabels"].get(label) == Some(value)
                    && other.id.is(kube::SERVICE_MONITOR)
            });
        if is_selected || !is_helms && old.marks.occur_in(value.text()) {
            layer.adopt(name, &seen.written, &Address::of("metadata.labels").key(label));
        }
    }
}

/// A program that is told the name of its Service or Secret has to be told so still.
fn keep_release_names(old: &OldChart, layer: &mut Layer, name: &str, seen: &Seen) {
    for (address, node) in Address::default().descendants(&seen.written) {
        let is_label = address.keys().any(|key| kube::LABEL_MAPS.contains(&key));
        if !old.marks.occur_in(node.text()) || is_label || address == Address::of("metadata.name") {
            continue;
        }
        let is_setting = address.keys().any(|key| ["args", "command", "env"].contains(&key));
        let is_in_option =
            layer.member(name).is_some_and(|member| matches!(member.origin, Origin::Option(_)));
        let is_entry = matches!(address.0.last(), Some(Part::Key(_)));
        let has_room = layer.has(name, &address) || is_entry && layer.has(name, &address.parent());
        if address.last_key() == "dnsNames" {
            layer.adopt(name, &seen.written, &address.parent());
        } else if is_setting
            || has_room && (is_in_option || !is_a_known_name(layer, name, &address))
        {
            layer.adopt(name, &seen.written, &address);
        }
    }
}

/// Where the manifests name another of their objects there, that is drift, and they decide.
fn is_a_known_name(layer: &Layer, name: &str, address: &Address) -> bool {
    let written =
        layer.member(name).and_then(|member| layer.translate_address(address).find(&member.root));
    written.is_some_and(|name| {
        layer.members.iter().any(|member| member.original["metadata"]["name"] == *name)
    })
}

/// A pod keeps its labels. It loses those that were only there for a selector that is gone.
fn keep_pod_labels(layer: &mut Layer, name: &str, seen: &Seen) {
    let Some(labels) = pod_template(seen).map(|template| template.join("metadata.labels")) else {
        return;
    };
    let Some(member) = layer.member(name) else { return };
    let is_selected = |root: &Node, label: &str, value: &Node| {
        let has = |map: &Node| map.get(label) == Some(value);
        root.any(&|node| has(&node["selector"]) || has(&node["matchLabels"]))
    };
    let mut own = member.root.at(&labels).entries().to_vec();
    own.retain(|(label, value)| {
        !is_selected(&member.original, label, value)
            || layer.members.iter().any(|other| is_selected(&other.root, label, value))
    });
    let mut kept = Node::map(own);
    for (label, value) in layer.translate_at("labels", seen.written.at(&labels)).entries() {
        kept.set(label, value.clone());
    }
    if let Some(root) = layer.root_mut(name).filter(|_| kept.has_children()) {
        root.put(&labels, kept);
    }
}

fn label_schemes(old: &OldChart, layer: &Layer) -> Labels {
    let metadata = &old.metadata;
    let of_version = [
        (
            "helm.sh/chart",
            format!("{}-{}", metadata.name, metadata.version.replace('+', "_")),
            "{chart}-{version}",
        ),
        ("app.kubernetes.io/version", metadata.app_version.clone(), "{appVersion}"),
        ("app.kubernetes.io/version", metadata.version.clone(), "{version}"),
    ];
    let mut found = Vec::new();
    for (name, member) in
        layer.members.iter().filter_map(|member| Some((member.old_name.as_ref()?, member)))
    {
        for (address, node) in Address::default().descendants(&old.objects[name].written) {
            let (label, text, plain) =
                (address.last_key(), node.text(), old.marks.plain(node.text()));
            let is_kept =
                address.find(&member.root).is_some_and(|own| own.as_str() == Some(&plain));
            if !is_kept || !kube::LABEL_MAPS.contains(&address.parent().last_key()) {
                continue;
            }
            let is_selector = address.parent().last_key() != "labels";
            let versioned = of_version.iter().find(|row| row.0 == label && row.1 == text);
            // The name label follows `nameOverride` unless it is listed, and a selector must not start to.
            let is_pinned = is_selector
                && label == NAME_LABEL
                && text == metadata.name
                && old.marks.has_name_override();
            if let Some(scheme) =
                versioned
                    .map(|row| row.2.to_owned())
                    .or((old.marks.occur_in(text) || is_pinned).then(|| old.marks.scheme(text)))
            {
                found.push((is_selector, (label.to_owned(), plain), scheme));
            }
        }
    }
    // Where one label has two schemes, that of a selector comes last, and so counts.
    found.sort_by_key(|(is_selector, ..)| *is_selector);
    found.into_iter().map(|(_, label, scheme)| (label, scheme)).collect()
}
