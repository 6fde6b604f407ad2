//! Chart.yaml, whose first lines also tell a generated folder from any other.

use serde_json::json;

use super::layout::Layout;
use super::{Identity, Notes};
use crate::config::Settings;
use crate::helm::artifact_hub;
use crate::helm::header::header;
use crate::helm::lock::Resolved;
use crate::yaml::{Data, Node, Writer};

/// The entries of `dependencies`. One that is only in `charts/` has no repository.
fn dependencies(entries: &[Resolved]) -> serde_json::Value {
    let mut list = json!(entries.iter().map(|entry| &entry.declared).collect::<Vec<_>>());
    list.as_array_mut()
        .into_iter()
        .flatten()
        .filter_map(serde_json::Value::as_object_mut)
        .for_each(|entry| entry.retain(|_, value| value != ""));
    json!({"dependencies": list})
}

/// Stored data: `diff` tells by these words that a released chart had no description of its own.
pub fn default_description(chart: &str) -> String {
    format!("A Helm chart for {chart}")
}

pub fn main(layout: &Layout, entries: &[Resolved]) -> String {
    let Layout { analysis, identity, draft, .. } = layout;
    let mut metadata = analysis.settings.metadata.clone();
    metadata.description.get_or_insert_with(|| default_description(&identity.name));
    metadata.r#type.get_or_insert_default();
    for (key, list) in
        artifact_hub(&draft.notes).into_iter().filter(|(_, list)| list.has_children())
    {
        metadata.annotations.entry(key.to_owned()).or_insert_with(|| Writer::document(&list));
    }
    header(&analysis.sources.image_flags, analysis.settings.tag.as_deref())
        + &document(Node::empty_map(), &[json!(identity), json!(metadata), dependencies(entries)])
}

/// A hand-written Chart.yaml, with what `release.toml` sets laid over it.
pub fn hand_written(
    written: Node,
    settings: &Settings,
    identity: &Identity,
    entries: &[Resolved],
    image_flags: &[String],
) -> String {
    header(image_flags, settings.tag.as_deref())
        + &document(written, &[json!(identity), json!(settings.metadata), dependencies(entries)])
}

/// The annotations from which Artifact Hub lists a chart's CRDs and scans its images.
fn artifact_hub(notes: &Notes) -> [(&'static str, Node); 2] {
    let crds = notes.crds.iter().map(|crd| {
        let description = if crd.description.is_empty() { &crd.kind } else { &crd.description };
        json!({
            "kind": crd.kind,
            "version": crd.version,
            "name": crd.name,
            "displayName": crd.kind,
            "description": description,
        })
    });
    let images = notes.images.iter().filter_map(|text| artifact_hub::listable_image(text));
    let images = images.map(
        |image| json!({"name": image.repository.rsplit('/').next(), "image": image.to_string()}),
    );
    [
        (artifact_hub::CRDS, Node::from(&crds.collect::<serde_json::Value>())),
        (artifact_hub::IMAGES, Node::from(&images.collect::<serde_json::Value>())),
    ]
}

pub fn subchart(name: &str, contents: &str, parent: &Identity) -> String {
    let identity = Identity { name: name.to_owned(), ..parent.clone() };
    document(
        Node::empty_map(),
        &[json!(identity), json!({"description": format!("The {contents} of {}", parent.name)})],
    )
}

/// Lays the fields of all the parts over a map, but for the unset ones.
fn document(mut chart: Node, parts: &[serde_json::Value]) -> String {
    let is_set =
        |node: &Node| node.has_children() || matches!(node.data, Data::Str(_) | Data::Bool(true));
    if chart["apiVersion"].is_null() {
        chart.set("apiVersion", "v2".into());
    }
    for (key, value) in parts.iter().filter_map(serde_json::Value::as_object).flatten() {
        let node = Node::from(value);
        match chart.get_mut(key).filter(|entry| entry.is_map()) {
            Some(map) => {
                node.entries().iter().for_each(|(name, value)| map.set(name, value.clone()))
            }
            None if is_set(&node) => chart.set(key, node),
            None => {}
        }
    }
    Writer::document(&chart)
}
