//! One render, in the form in which it is compared with others.

use std::collections::BTreeSet;

use super::subject::namespace;
use crate::helm::Rendered;
use crate::kube::{self, Address, Id};
use crate::support::pairing::Pairing;
use crate::yaml::{self, Data, Node, Path};

/// Stands for content that is made anew in each render.
const RANDOM: &str = "<random>";

/// How a certificate or a key starts, as text and in base64.
const PEM_STARTS: [&str; 2] = ["-----BEGIN ", "LS0tLS1CRUdJTi"];

/// The objects, in the order of the render.
#[derive(Debug, Default)]
pub struct Snapshot(pub Vec<Seen>);

#[derive(Debug, Clone)]
pub struct Seen {
    /// `KIND/NAME`, or more where that is taken.
    name: String,
    pub id: Id,
    /// The template that it came from.
    pub file: String,
    /// Without schemas, checksums and random content, and with the YAML files of a ConfigMap opened.
    pub fields: Node,
}

impl Snapshot {
    pub(super) fn of(rendered: Vec<Rendered>, random: &[(String, Address)]) -> Self {
        let (mut objects, mut taken) = (Vec::new(), BTreeSet::new());
        for (position, Rendered { object, file, .. }) in rendered.into_iter().enumerate() {
            let names = [format!("{}/{}", object.id.kind, object.id.name), object.id.to_string()];
            let name = names.into_iter().find(|name| taken.insert(name.clone()));
            let name = name.unwrap_or_else(|| format!("{} ({position})", object.id));
            let (id, mut written) = (object.id, object.root);
            if id.is(kube::CRD) {
                written.remove_at(&Path::of("spec.versions"));
                written.remove_at(&Path::of("spec.validation"));
            }
            let of_object = random.iter().filter(|(object, _)| *object == name);
            let fields = comparable(&id, &written, of_object.map(|(_, address)| address));
            objects.push(Seen { name, id, file, fields });
        }
        Self(objects)
    }

    /// Each object with its twin. One that was renamed is known by its kind and its template.
    pub fn paired_with<'a>(&'a self, other: &'a Self) -> Vec<(&'a str, [Option<&'a Seen>; 2])> {
        let pairing = Pairing::new(&self.0, &other.0)
            .by(|seen, twin| seen.name == twin.name)
            .by(|seen, twin| seen.id.kind == twin.id.kind && seen.file == twin.file);
        pairing
            .all()
            .filter_map(|[seen, twin]| Some((seen.or(twin)?.name.as_str(), [seen, twin])))
            .collect()
    }
}

impl Seen {
    /// Each scalar, with a path that does not depend on the order of any list. A `false` that Kubernetes
    /// would assume anyway is none.
    pub fn leaves(&self) -> BTreeSet<(String, String)> {
        let has_known_fields = kube::is_built_in(&self.id.group) && !self.id.is(kube::CONFIG_MAP);
        let leaf = |(address, node): (Address, &Node)| {
            let path = address.pattern();
            let is_assumed = has_known_fields
                && *node == false.into()
                && !kube::TRUE_IF_ABSENT.iter().any(|field| path.ends_with(field));
            Some((path, node.scalar_text().filter(|_| !is_assumed)?.trim_end().to_owned()))
        };
        Address::default().descendants(&self.fields).into_iter().filter_map(leaf).collect()
    }
}

fn comparable<'a>(id: &Id, written: &Node, random: impl Iterator<Item = &'a Address>) -> Node {
    let mut fields = written.clone();
    if id.namespace.is_none() {
        fields.put(&Path::of("metadata.namespace"), namespace().as_str().into());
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
    text.contains('\n').then(|| yaml::document(text))?.filter(Node::is_map)
}
