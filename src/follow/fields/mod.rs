//! Compares what the code decides of one object, and gives the chart's object with some differences settled.

mod arguments;

use serde_json::Value;

use super::drift::{Class, shortened};
use super::local_names;
use super::names::Names;
use super::pairing::pod_of;
use super::render::GIVEN;
use crate::kube::{self, Address, Image, Object, Part, quantity, rbac, secrets};
use crate::support::digest::sha256;
use crate::yaml::{Data, NULL, Node, Path};

/// Of these fields of a container or a pod, what only the chart has is a difference too.
const DECIDED: [&str; 12] = [
    "args",
    "command",
    "containers",
    "env",
    "initContainers",
    "livenessProbe",
    "ports",
    "readinessProbe",
    "resources",
    "startupProbe",
    "volumeMounts",
    "volumes",
];
/// An empty map elsewhere means something, as `emptyDir: {}` does.
const EMPTY_IS_ABSENT: [&str; 12] = [
    "affinity",
    "annotations",
    "data",
    "limits",
    "livenessProbe",
    "metadata",
    "nodeSelector",
    "readinessProbe",
    "requests",
    "resources",
    "securityContext",
    "startupProbe",
];
/// The chart's own affair.
const SELECTORS: [&str; 5] = ["labelSelector", "labels", "matchLabels", "podSelector", "selector"];

pub struct Difference {
    pub class: Class,
    pub field: String,
    pub sides: [Option<String>; 2],
    /// The nearest field of the chart's object.
    pub near: Path,
    /// The manifests' side, with the key that it has.
    pub wanted: Node,
}

#[derive(Clone, Default)]
struct At {
    address: Address,
    near: Path,
}

impl At {
    fn key(&self, key: &str, exists: bool) -> Self {
        let near = if exists { self.near.key(key) } else { self.near.clone() };
        Self { address: self.address.key(key), near }
    }

    fn item(&self, part: &Part, index: Option<usize>) -> Self {
        let near = index.map_or(self.near.clone(), |index| self.near.index(index));
        Self { address: self.address.join(part.clone()), near }
    }

    fn last(&self) -> &str {
        self.address.keys().next_back().unwrap_or_default()
    }

    fn has(&self, key: &str) -> bool {
        self.address.keys().any(|known| known == key)
    }
}

pub struct Fields<'a> {
    pub names: &'a Names,
    /// The chart's object.
    pub object: &'a Object,
    pub is_secret: bool,
    /// Hears of each difference, and says whether to settle it.
    pub settles: &'a mut dyn FnMut(Difference) -> bool,
}

impl Fields<'_> {
    /// The chart's object with the chosen differences settled, unless that changes nothing.
    pub fn merge(&mut self, wanted: &Node) -> Option<Node> {
        let (mut wanted, mut have) = (wanted.clone(), None);
        if let Some(kind) = kube::workload_kind(&self.object.id)
            && let Some(pod) = wanted.find_mut(&Path::of(kind.pod_template).key("spec"))
        {
            local_names::take_from_pod(pod, pod_of(self.object));
        } else if wanted["webhooks"].is_list() {
            local_names::take_from_webhooks(&mut wanted, &self.object.root);
        } else if self.object.is(kube::SECRET) {
            wanted = decoded(&Object { root: wanted, ..self.object.clone() });
            have = Some(decoded(self.object));
        }
        self.node(&At::default(), &wanted, have.as_ref().unwrap_or(&self.object.root))
    }

    fn is_compared(&self, at: &At, key: &str) -> bool {
        let keys: Vec<&str> = at.address.keys().collect();
        let is_role = rbac::is_role(self.object);
        match (&keys[..], key) {
            ([], "apiVersion") => true,
            ([], "metadata") => !self.object.is(kube::CRD),
            ([], "rules") => !is_role,
            // That is one more way to group rights, and a cluster would overwrite the rules of a role that gained it.
            ([], "aggregationRule") => self.object.root[key].is_map(),
            (["metadata"], "labels") => is_role,
            (["metadata", "labels"], _) => key.contains("aggregate"),
            (["spec", "conversion", ..], "clientConfig" | "webhookClientConfig") => false,
            _ if self.object.is(kube::CRD)
                || at.has("data")
                || at.has("aggregationRule")
                || at.has("namespaceSelector") =>
            {
                true
            }
            ([.., "metadata"], _) => key == "annotations",
            ([.., "ports"], "name") | (_, "caBundle" | "serviceAccount" | "serviceAccountName") => {
                false
            }
            _ => !SELECTORS.contains(&key),
        }
    }

    /// Whether it matters that only the chart has a field.
    fn is_decided(&self, at: &At) -> bool {
        let is_in_container = kube::CONTAINER_LISTS.iter().any(|list| at.has(list));
        let is_in_pod = !pod_of(self.object).is_null() && at.has("template");
        let below_container =
            at.address.keys().skip_while(|key| !kube::CONTAINER_LISTS.contains(key)).nth(1);
        self.object.is(kube::CRD)
            || at.address.keys().next().is_some_and(|key| key == "data" || key == "aggregationRule")
            || at.has("webhooks")
                && ["rules", "admissionReviewVersions", "path", "url"].iter().any(|key| at.has(key))
            || is_in_pod
                && is_in_container
                && below_container
                    .is_none_or(|key| DECIDED.contains(&key) || key == "securityContext")
            || is_in_pod && at.has("volumes")
    }

    fn is_absent(&self, at: &At, node: &Node) -> bool {
        let is_crd = self.object.is(kube::CRD);
        let parent = at.address.keys().nth_back(1).unwrap_or_default();
        match &node.data {
            Data::Null => true,
            Data::List(items) => items.is_empty() && !(is_crd && at.last() == "default"),
            Data::Map(_) => {
                !is_crd
                    && EMPTY_IS_ABSENT.contains(&at.last())
                    && node.entries().iter().all(|(key, child)| {
                        !self.is_compared(at, key) || self.is_absent(&at.key(key, false), child)
                    })
            }
            _ if is_crd => at.last() == "preserveUnknownFields" && !node.is_true(),
            _ => {
                kube::is_default_in_pod(parent, at.last(), node)
                    || kube::default_of(
                        &self.object.id.kind,
                        &Vec::from_iter(at.address.keys()).join("."),
                    )
                    .is_some_and(|default| default == node.text())
            }
        }
    }

    fn is_same(&self, at: &At, wanted: &Node, have: &Node) -> bool {
        let Some((ours, theirs)) = wanted.scalar_text().zip(have.scalar_text()) else {
            return wanted == have;
        };
        let is_amount = || {
            at.has("resources")
                && quantity::billionths(wanted)
                    .is_some_and(|amount| Some(amount) == quantity::billionths(have))
        };
        match at.last() {
            _ if self.object.is(kube::CRD) => wanted == have,
            // Such a tag says nothing about a release, and the chart has to name one.
            "image" if Image::is_placeholder(&ours) => true,
            "image" if Image::split(&ours).is_moving() => {
                Image::split(&ours).name() == Image::split(&theirs).name()
            }
            _ => {
                self.names.plain(&ours) == theirs
                    || self.names.original(&ours) == theirs
                    || theirs.contains(GIVEN)
                    || is_amount()
            }
        }
    }

    /// The new content of a field, if it changes. Null stands for none.
    fn node(&mut self, at: &At, wanted: &Node, have: &Node) -> Option<Node> {
        let [is_unwanted, is_lacking] = [wanted, have].map(|node| self.is_absent(at, node));
        let is_map = |node: &Node| {
            node.is_map()
                || node.is_null()
                    && ["metadata", "annotations", "labels", "data"].contains(&at.last())
        };
        let is_list =
            |node: &Node| node.is_list() || node.is_null() && DECIDED.contains(&at.last());
        // A volume's source, a probe's handler and the like exclude each other, so they change together or not at all.
        let lacks_some = |one: &Node, other: &Node| {
            one.keys().any(|key| {
                other.get(key).is_none() && (one[key].is_map() || ["url", "value"].contains(&key))
            })
        };
        let is_one_of =
            ["clientConfig", "env", "volumes"].contains(&at.last()) || at.last().ends_with("Probe");
        let is_swapped = is_one_of
            && !self.object.is(kube::CRD)
            && lacks_some(wanted, have)
            && lacks_some(have, wanted);
        if is_swapped {
            self.differs(at, wanted, have).then(|| wanted.clone())
        } else if self.is_same(at, wanted, have)
            || is_unwanted && (is_lacking || !self.is_decided(at))
        {
            None
        } else if is_map(wanted) && is_map(have) && (!is_unwanted && !is_lacking || is_map(&NULL)) {
            self.map(at, wanted, have)
        } else if is_list(wanted) && is_list(have) {
            self.list(at, wanted, have)
        } else {
            let mut wanted = if is_unwanted { NULL.clone() } else { wanted.clone() };
            if at.last() == "image"
                && Image::split(wanted.text()).is_moving()
                && !is_lacking
                && !is_unwanted
            {
                let Image { tag, digest, .. } = Image::split(have.text());
                let moved = Image { tag, digest, ..Image::split(wanted.text()) };
                let names = [&moved, &Image::split(have.text())]
                    .map(|image| Node::from(image.name().as_str()));
                wanted = moved.to_string().as_str().into();
                return self.differs(at, &names[0], &names[1]).then_some(wanted);
            }
            self.differs(at, &wanted, if is_lacking { &NULL } else { have }).then_some(wanted)
        }
    }

    fn differs(&mut self, at: &At, wanted: &Node, have: &Node) -> bool {
        let top = at.address.keys().next().unwrap_or_default();
        let is_hidden = self.is_secret && top.to_lowercase().ends_with("data") && top != "metadata";
        let show = |node: &Node| {
            let text = node.scalar_text().unwrap_or_else(|| Value::from(node).to_string());
            // Enough to notice a change, and too little to confirm a guess.
            let hidden = || format!("(secret, {})", &sha256(text.as_bytes())[..4]);
            (!node.is_null())
                .then(|| if is_hidden { hidden() } else { shortened(&self.names.plain(&text)) })
        };
        let class = match at.last() {
            _ if self.object.is(kube::CRD) => Class::Crd,
            _ if wanted.is_null() => Class::Extra,
            _ if at.has("webhooks") => Class::Webhook,
            "image" => Class::Image,
            _ => Class::Field,
        };
        let label = String::from_iter(at.address.0.iter().map(Part::to_string));
        let label = label.trim_start_matches('.');
        let field = label
            .split_once("template.spec.")
            .filter(|_| !pod_of(self.object).is_null())
            .map_or(label, |(_, rest)| rest);
        let wanted_here =
            if label.ends_with(']') { Node::list([wanted.clone()]) } else { wanted.clone() };
        (self.settles)(Difference {
            class,
            field: self.names.plain(field).into_owned(),
            sides: [show(wanted), show(have)],
            near: at.near.clone(),
            wanted: if is_hidden || wanted.is_null() {
                NULL.clone()
            } else {
                Node::map([(at.last(), wanted_here)])
            },
        }) && !is_hidden
    }

    fn map(&mut self, at: &At, wanted: &Node, have: &Node) -> Option<Node> {
        let is_container = kube::CONTAINER_LISTS.contains(&at.last()) && !self.object.is(kube::CRD);
        let mut changed: Vec<(&str, Node)> =
            if is_container { self.arguments(at, wanted, have) } else { Vec::new() };
        for (key, sides) in wanted.paired_with(have) {
            let [ours, theirs] = sides.map(|side| side.unwrap_or(&NULL));
            if ours != theirs
                && self.is_compared(at, key)
                && !(is_container && ["args", "command"].contains(&key))
            {
                changed.extend(
                    self.node(&at.key(key, sides[1].is_some()), ours, theirs).map(|new| (key, new)),
                );
            }
        }
        changed.first()?;
        let mut entries: Vec<(&str, Node)> =
            have.entries().iter().map(|(key, child)| (key.as_str(), child.clone())).collect();
        changed.sort_by_key(|(key, _)| wanted.keys().position(|known| known == *key));
        for (key, new) in changed {
            let is_gone =
                new.is_null() || new.is_list() && !new.has_children() && wanted.get(key).is_none();
            let position = |key: &str| entries.iter().position(|(known, _)| *known == key);
            let after = wanted.keys().take_while(|known| *known != key).filter_map(position).last();
            match position(key) {
                Some(at) if is_gone => drop(entries.remove(at)),
                Some(at) => entries[at].1 = new,
                None => entries.insert(after.map_or(0, |at| at + 1), (key, new)),
            }
        }
        Some(Node::map(entries))
    }

    fn list(&mut self, at: &At, wanted: &Node, have: &Node) -> Option<Node> {
        let [ours, theirs] = [wanted, have].map(Node::items);
        let parts = [ours, theirs].map(Part::of_items);
        let (mut items, mut has_changed) = (Vec::new(), false);
        for [from, to] in kube::align(theirs, ours, |have, wanted| self.is_same(at, wanted, have)) {
            let part = to.map(|to| &parts[0][to]).or(from.map(|from| &parts[1][from]))?;
            let part = match (part, to) {
                (Part::Index(_), None) => Part::Word(format!("in the chart, {}", from?)),
                _ => part.clone(),
            };
            let (at, old, new) = (
                at.item(&part, from),
                from.map_or(&NULL, |from| &theirs[from]),
                to.map_or(&NULL, |to| &ours[to]),
            );
            let changed = match from.and(to) {
                Some(_) => self.node(&at, new, old),
                None => self.differs(&at, new, old).then(|| new.clone()),
            };
            has_changed |= changed.is_some();
            let position =
                from.unwrap_or_else(|| items.last().map_or(0, |(position, _)| *position));
            items.extend(
                Some(changed.unwrap_or_else(|| old.clone()))
                    .filter(|item| !item.is_null())
                    .map(|item| (position, item)),
            );
        }
        // The chart keeps its order.
        items.sort_by_key(|(position, _)| *position);
        has_changed.then(|| Node::list(items.into_iter().map(|(_, item)| item)))
    }
}

/// A Secret with all its data as text under `data`.
fn decoded(secret: &Object) -> Node {
    let mut root = secret.root.clone();
    secrets::DATA_FIELDS.iter().for_each(|field| drop(root.remove(field)));
    for path in secrets::filled_entries(secret) {
        let text = secrets::decoded(secret, &path)
            .map_or(secret.root.at(&path).clone(), |text| text.as_str().into());
        root.put(&Path::of("data").key(path.keys().next_back().unwrap_or_default()), text);
    }
    root
}
