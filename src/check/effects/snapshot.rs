//! One render, in the form in which it is compared with others.

use std::collections::{BTreeMap, BTreeSet};

use super::subject::NAMESPACE;
use crate::helm::Rendered;
use crate::kube::{self, Id};
use crate::kube::{Address, Part};
use crate::support::source::Source;
use crate::yaml::{self, Data, Node, Path};

/// Stands for content that is made anew in each render.
pub const RANDOM: &str = "<random>";

/// How a certificate or a key starts, as text and in base64.
const PEM_STARTS: [&str; 2] = ["-----BEGIN ", "LS0tLS1CRUdJTi"];

/// The objects by `KIND/NAME`.
#[derive(Debug, Default)]
pub struct Snapshot(pub BTreeMap<String, Seen>);

#[derive(Debug, Clone)]
pub struct Seen {
    pub id: Id,
    /// The template that it came from.
    pub file: String,
    /// Its place in the whole render.
    position: usize,
    /// Without schemas, checksums and random content, and with the YAML files of a ConfigMap opened.
    pub fields: Node,
}

impl Snapshot {
    pub(super) fn of(rendered: Vec<Rendered>, random: &[(String, Address)]) -> Self {
        let mut objects = BTreeMap::new();
        for (position, Rendered { object, file, .. }) in rendered.into_iter().enumerate() {
            let names = [format!("{}/{}", object.id.kind, object.id.name), object.id.to_string()];
            let name = names.into_iter().find(|name| !objects.contains_key(name));
            let name = name.unwrap_or_else(|| format!("{} ({position})", object.id));
            let (id, mut written) = (object.id, object.root);
            if id.is(kube::CRD) {
                written.remove_at(&Path::of("spec.versions"));
                written.remove_at(&Path::of("spec.validation"));
            }
            let of_object = random.iter().filter(|(object, _)| *object == name);
            let fields = comparable(&id, &written, of_object.map(|(_, address)| address));
            objects.insert(name, Seen { id, file, position, fields });
        }
        Self(objects)
    }

    /// Each object with its twin. One that was renamed is known by its kind and its template.
    pub fn paired_with<'a>(&'a self, other: &'a Self) -> Vec<(&'a str, [Option<&'a Seen>; 2])> {
        let in_order = |snapshot: &'a Self| {
            let mut objects: Vec<_> = snapshot.0.iter().collect();
            objects.sort_by_key(|(_, seen)| seen.position);
            objects
        };
        let mut added = in_order(other);
        added.retain(|(name, _)| !self.0.contains_key(*name));
        let mut pairs = Vec::new();
        for (name, seen) in in_order(self) {
            let is_renamed = |twin: &Seen| twin.id.kind == seen.id.kind && twin.file == seen.file;
            let twin = other.0.get(name).or_else(|| {
                let at = added.iter().position(|(_, twin)| is_renamed(twin))?;
                Some(added.remove(at).1)
            });
            pairs.push((name.as_str(), [Some(seen), twin]));
        }
        pairs.extend(added.into_iter().map(|(name, seen)| (name.as_str(), [None, Some(seen)])));
        pairs
    }
}

impl Seen {
    /// Each scalar, with a path that does not depend on the order of any list.
    pub fn leaves(&self) -> BTreeSet<(String, String)> {
        let spell = |part: &Part| match part {
            Part::Key(key) => Path::default().key(key).to_string(),
            Part::Named(field, name) => format!("[{field}={name}]"),
            Part::Word(_) | Part::Equal(_) | Part::Index(_) => "*".to_owned(),
        };
        let leaf = |(address, node): (Address, &Node)| {
            let path: Vec<String> = address.0.iter().map(spell).collect();
            Some((path.join("."), node.scalar_text()?.trim_end().to_owned()))
        };
        Address::default().descendants(&self.fields).into_iter().filter_map(leaf).collect()
    }
}

fn comparable<'a>(id: &Id, written: &Node, random: impl Iterator<Item = &'a Address>) -> Node {
    let mut fields = written.clone();
    if id.namespace.is_none() {
        fields.put(&Path::of("metadata.namespace"), NAMESPACE.into());
    }
    if id.is(kube::CONFIG_MAP)
        && let Some(Node { data: Data::Map(entries), .. }) = fields.get_mut("data")
    {
        for (_, entry) in entries.iter_mut() {
            *entry = opened(entry.text()).unwrap_or_else(|| entry.clone());
        }
    }

    let mut masked: Vec<Path> = random.filter_map(|address| address.path_in(&fields)).collect();
    let mut checksums = Vec::new();
    fields.walk(&mut |path, node| {
        let is_digest =
            node.text().len() >= 40 && node.text().bytes().all(|c| c.is_ascii_hexdigit());
        if is_digest && path.keys().any(|key| key == "annotations") {
            checksums.push(path.clone());
        } else if PEM_STARTS.iter().any(|start| node.text().starts_with(start)) {
            masked.push(path.clone());
        }
        true
    });
    for path in masked {
        if let Some(node) = fields.find_mut(&path) {
            *node = RANDOM.into();
        }
    }
    checksums.iter().for_each(|path| fields.remove_at(path));
    fields
}

/// The map that a text of several lines holds.
pub(super) fn opened(text: &str) -> Option<Node> {
    let source = text.contains('\n').then(|| Source::new("", text.to_owned()))?;
    let [root] = yaml::read(&source, &mut Vec::new()).ok()?.try_into().ok()?;
    Some(root).filter(Node::is_map)
}
