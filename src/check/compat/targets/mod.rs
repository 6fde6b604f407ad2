//! Finds the keys that set one field in a generated chart, and another in the next.
//!
//! Such a key may be described alike in both, as when another container has become the main one. A chart
//! that has just been generated has its targets in its blueprint. In any other, marks show them.

mod of_blueprint;
mod of_marks;

use std::collections::{BTreeMap, HashMap};

use super::meanings::MEANING_CHANGED;
use super::{Finding, values};
use crate::helm::Key;
use crate::kube::{CONTAINER_LISTS, Image, Object, Reach, Segment};
use crate::project::words;
use crate::yaml::{Node, Path, Step};

pub use of_blueprint::between_blueprints;
pub use of_marks::{Render, between_charts};

/// These set whichever fields of some sort a chart has, so they have no one target.
const CHART_WIDE: [&str; 9] = [
    "crds",
    "fullnameOverride",
    "global",
    "monitoring",
    "nameOverride",
    "namespaceOverride",
    "networkPolicies",
    "openshift",
    "rbac",
];

/// A field that a key sets.
#[derive(Debug, Clone, PartialEq)]
struct Target {
    /// The template of the object. Values may change an object's name, but not that.
    file: String,
    /// An item goes by its name. One without is `*`, since positions shift.
    path: Vec<Segment>,
    /// The word before the value, if that is a part of a text. It is a flag, or a key of a file.
    lead: Option<String>,
}

type Targets = BTreeMap<Key, Vec<Target>>;
/// The objects of a chart, by their templates.
type Objects<'a> = HashMap<&'a str, &'a Object>;

/// The keys whose targets are all others than before.
fn moved([old, new]: &[Targets; 2]) -> Vec<(&Key, &[Target], &[Target])> {
    let particular = old.iter().filter(|(key, _)| !CHART_WIDE.contains(&key.first()));
    particular
        .filter_map(|(key, before)| Some((key, &before[..], &new.get(key)?[..])))
        .filter(|(_, before, after)| !any_meet(before, after))
        .collect()
}

fn any_meet(these: &[Target], those: &[Target]) -> bool {
    these.iter().any(|target| those.iter().any(|other| target.meets(other)))
}

/// A key may follow what it sets to a new name. It breaks if it leaves that behind.
fn findings(targets: &[Targets; 2], objects: &[Objects; 2]) -> BTreeMap<Key, Finding> {
    let mut findings = BTreeMap::new();
    for (key, before, after) in moved(targets) {
        let left: Vec<Target> =
            before.iter().filter_map(|target| target.remaining(objects)).collect();
        if let ([old, ..], [new, ..], false) = (&left[..], after, any_meet(&left, after)) {
            let [old, new] = [old, new].map(|target| target.describe(&objects[1]));
            let item = format!("{key}: it now sets {new}, and not {old}");
            findings.insert(key.clone(), Finding::new(MEANING_CHANGED, values::OBJECT, item));
        }
    }
    findings
}

impl Target {
    /// An item without a name counts as its list.
    fn new(file: &str, mut path: Vec<Segment>, lead: Option<String>) -> Self {
        while path.pop_if(|last| *last == Segment::Every).is_some() {}
        Self { file: file.to_owned(), path, lead }
    }

    /// `start` is where the value begins within the field's text.
    fn at(file: &str, object: &Object, path: &Path, start: usize) -> Self {
        let (mut node, mut segments) = (&object.root, Vec::new());
        for step in &path.0 {
            node = node.at_step(step);
            segments.push(match step {
                Step::Key(key) => Segment::Key(key.to_string()),
                Step::Index(_) => node["name"].as_str().map_or(Segment::Every, named),
            });
        }
        let before = match path.0.last() {
            Some(Step::Index(at @ 1..)) if start == 0 => {
                crate::kube::args::flag_before(object.root.at(&path.parent()).items(), *at)
                    .unwrap_or_default()
            }
            _ => node.text().get(..start).unwrap_or_default(),
        };
        let lead = words_of(before).next_back().map(str::to_owned);
        Self::new(file, segments, lead)
    }

    /// Whether two are one field, or one lies within the other. A whole object only meets itself.
    fn meets(&self, other: &Self) -> bool {
        self.file == other.file
            && self.path.is_empty() == other.path.is_empty()
            && self.path.iter().zip(&other.path).all(|(a, b)| a == b)
            && self.lead.iter().zip(&other.lead).all(|(a, b)| a == b)
    }

    /// This old target as the new release has it, unless it is gone from there.
    fn remaining(&self, objects: &[Objects; 2]) -> Option<Self> {
        let [old, new] = objects.each_ref().map(|all| all.get(self.file.as_str()));
        let (old, new) = (&old?.root, &new?.root);
        let path = self.with_successor(old, new).unwrap_or_else(|| self.path.clone());
        // A field that neither release spells out is there as long as what is around it.
        let is_written = |length: &usize| !nodes_at(old, &self.path[..*length]).is_empty();
        let nodes = nodes_at(new, &path[..(0..=path.len()).rfind(is_written)?]);
        let has_lead = |node: &Node| {
            self.lead.as_ref().is_none_or(|lead| words_of(node.text()).any(|word| word == lead))
        };
        nodes.iter().any(|node| node.any(&has_lead)).then(|| Self { path, ..self.clone() })
    }

    /// The path through the container that runs the same image, if this target's container is gone.
    fn with_successor(&self, old: &Node, new: &Node) -> Option<Vec<Segment>> {
        let is_list = |segment: &Segment| matches!(segment, Segment::Key(key) if CONTAINER_LISTS.contains(&key.as_str()));
        let at = self.path.iter().position(is_list)? + 1;
        let gone = self.path.get(..=at).filter(|start| nodes_at(new, start).is_empty())?;
        let image = |container: &Node| Image::split(container["image"].text()).name();
        let wanted = image(nodes_at(old, gone).first()?);
        let containers = nodes_at(new, &gone[..at]).into_iter().flat_map(Node::items);
        let mut path = self.path.clone();
        let earlier = nodes_at(old, &gone[..at]).first()?.items();
        let is_new = |container: &&Node| earlier.iter().all(|old| old["name"] != container["name"]);
        path[at] = named(
            containers.filter(is_new).find(|container| image(container) == wanted)?["name"].text(),
        );
        Some(path)
    }

    fn describe(&self, objects: &Objects) -> String {
        // What leads to a container is the same in every workload.
        let is_item = |segment: &Segment| matches!(segment, Segment::Item { .. });
        let start = self.path.iter().position(is_item).map_or(0, |at| at.saturating_sub(1));
        let shown = self.path[start..].iter().filter(|segment| **segment != Segment::Every);
        let path: Vec<String> = shown.map(Segment::to_string).collect();
        let object = objects.get(self.file.as_str());
        let object = object.map_or(self.file.clone(), |object| object.id.to_string());
        let lead = self.lead.as_ref().map(|lead| format!("{lead} in ")).unwrap_or_default();
        if path.is_empty() { object } else { format!("{lead}{} of {object}", path.join(".")) }
    }
}

fn named(name: &str) -> Segment {
    Segment::Item { key: "name".into(), value: name.into() }
}

fn words_of(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c| !words::is_name_char(c)).filter(|word| !word.is_empty())
}

fn nodes_at<'a>(root: &'a Node, path: &'a [Segment]) -> Vec<&'a Node> {
    let reached = Reach::all(root, path).into_iter().filter(|reach| reach.missing.is_empty());
    reached.map(|reach| reach.node).collect()
}
