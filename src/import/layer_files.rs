//! Writes the layer as kustomizations.

use std::collections::BTreeMap;

use super::homes::{Homes, TreeOption};
use super::layer::{Layer, Member, Origin};
use super::workbench::{Loaded, Reading};
use super::{FOLDER, json_patch};
use crate::support::files::Files;
use crate::system::kustomize;
use crate::yaml::{Node, Writer};

/// kustomize reads a plain file outside the layer's folder only with this flag.
pub const ANY_FILE: &str = "--load-restrictor=LoadRestrictionsNone";

const OWN_OBJECTS: &str = "objects.yaml";

pub struct LayerFiles {
    pub files: Files,
    /// The chart's `manifests`.
    pub inputs: Vec<String>,
    pub reads_plain_files: bool,
}

impl LayerFiles {
    /// `project` leads from the folder of release.toml to the user's files. It is empty, or ends in a slash.
    pub fn of(
        homes: &Homes,
        manifests: &[Loaded],
        root: &std::path::Path,
        project: &str,
        reading: Reading,
    ) -> Self {
        let layer = &homes.layer;
        let of =
            |origin: Origin| layer.members.iter().filter(move |member| member.origin == origin);
        let is_changed = |input: usize| of(Origin::Manifests(input)).any(Member::is_changed);
        let own_objects: Vec<String> =
            of(Origin::OldChart).map(|member| Writer::document(&member.root)).collect();
        let is_needed = !own_objects.is_empty()
            || !homes.options.is_empty()
            || (0..manifests.len()).any(is_changed);

        let mut written =
            Self { files: Files::new(), inputs: Vec::new(), reads_plain_files: false };
        let mut resources = Vec::new();
        for (input, Loaded { pattern, files, outline, .. }) in manifests.iter().enumerate() {
            let is_base = is_needed && kustomize::is_kustomization(&root.join(pattern));
            if is_base && reading == Reading::Outlines {
                resources.push(format!("input-{input}.yaml"));
                written.files.insert(format!("layer/input-{input}.yaml"), outline.clone().into());
            } else if is_base {
                resources.push(format!("../../{project}{pattern}"));
            } else if is_changed(input) {
                resources.extend(files.iter().map(|file| format!("../../{project}{file}")));
                written.reads_plain_files = true;
            } else {
                written.inputs.push(format!("{project}{pattern}"));
            }
        }
        if !own_objects.is_empty() {
            resources.push(OWN_OBJECTS.into());
            let text = format!(
                "# Objects that only the imported chart had. They belong in the manifests.\n{}",
                own_objects.join("---\n")
            );
            written.files.insert(format!("layer/{OWN_OBJECTS}"), text.into());
        }
        if !resources.is_empty() {
            let patched =
                layer.members.iter().filter(|member| matches!(member.origin, Origin::Manifests(_)));
            let about = "What the chart keeps from the one that was imported: selectors, labels, \
             names of containers, and the fields that its values and switches act on. Delete what the manifests come to have themselves.";
            let fields = vec![("resources", texts(&resources)), ("patches", patches(patched, ""))];
            written.files.insert("layer/kustomization.yaml".into(), kustomization(about, fields));
            written.inputs.insert(0, format!("{FOLDER}/layer"));
        }
        for (at, option) in homes.options.iter().enumerate() {
            let file = format!("options/{}/kustomization.yaml", option.key);
            written
                .files
                .insert(file, of_option(layer, option, of(Origin::Option(at)), root, project));
        }
        written
    }
}

fn of_option<'a>(
    layer: &Layer,
    option: &TreeOption,
    members: impl Iterator<Item = &'a Member> + Clone,
    root: &std::path::Path,
    project: &str,
) -> Vec<u8> {
    let listed = |is_component: bool| {
        let own = option
            .folders
            .iter()
            .filter(|folder| kustomize::is_component(&root.join(folder)) == is_component);
        texts(&own.map(|folder| format!("../../../{project}{folder}")).collect::<Vec<_>>())
    };
    let prefix = layer.name_prefix.as_deref().unwrap_or_default();
    let fields = vec![
        ("namespace", layer.namespace.as_str().into()),
        ("namePrefix", prefix.into()),
        ("resources", listed(false)),
        ("components", listed(true)),
        ("patches", patches(members, prefix)),
    ];
    kustomization(&format!("What `{}` adds to the chart.", option.key), fields)
}

fn texts(items: &[String]) -> Node {
    Node::list(items.iter().map(|item| item.as_str().into()))
}

fn kustomization(about: &str, mut fields: Vec<(&str, Node)>) -> Vec<u8> {
    fields.retain(|(_, node)| node.has_children() || !node.text().is_empty());
    let head = [
        ("apiVersion", "kustomize.config.k8s.io/v1beta1".into()),
        ("kind", "Kustomization".into()),
    ];
    let mut writer = Writer::default();
    writer.comment(about, 0);
    writer.children(&Node::map(head.into_iter().chain(fields)), 0, false);
    writer.out.into()
}

/// One entry for the objects of a kind that get the same patch. Many share that of their labels.
fn patches<'a>(members: impl Iterator<Item = &'a Member> + Clone, prefix: &str) -> Node {
    let mut targets: BTreeMap<(&str, String), Vec<&str>> = BTreeMap::new();
    for member in members.clone() {
        let is_for_labels = |step: &Node| step["path"].text().starts_with("/metadata/labels");
        let (labels, rest): (Vec<_>, Vec<_>) = json_patch::between(&member.original, &member.root)
            .into_iter()
            .partition(is_for_labels);
        for patch in [labels, rest].into_iter().filter(|patch| !patch.is_empty()) {
            let name = member.id.name.strip_prefix(prefix).unwrap_or(&member.id.name);
            targets.entry((&member.id.kind, spelt(&patch))).or_default().push(name);
        }
    }
    let entry = |((kind, patch), names): ((&str, String), Vec<&str>)| {
        let is_whole_kind = names.len() > 1
            && names.len() == members.clone().filter(|member| member.id.kind == kind).count();
        let name = (!is_whole_kind).then(|| ("name", names.join("|").as_str().into()));
        let target = Node::map([("kind", kind.into())].into_iter().chain(name));
        Node::map([("target", target), ("patch", patch.as_str().into())])
    };
    Node::list(targets.into_iter().map(entry))
}

/// An operation on a scalar takes one line.
fn spelt(patch: &[Node]) -> String {
    let spell = |step: &Node| {
        let (verb, path) = (step["op"].text(), step["path"].text());
        match step.get("value") {
            Some(value) if value.has_children() || value.text().contains('\n') => {
                Writer::document(&Node::list([step.clone()]))
            }
            Some(value) => format!(
                "- {{op: {verb}, path: {path}, value: {}}}\n",
                serde_json::Value::from(value)
            ),
            None => format!("- {{op: {verb}, path: {path}}}\n"),
        }
    };
    patch.iter().map(spell).collect()
}
