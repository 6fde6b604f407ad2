//! Which object names which: in fields that are made for it ([`field`]), and in text ([`text`]).

mod field;
mod text;

use std::collections::HashMap;
use std::ops::Range;

use super::words;
use crate::kube::{self, FieldRef, Manifests, Object, ObjectIdx, Scope};
use crate::support::parallel;
use crate::yaml::Path;

/// An object that something can refer to. It need not be in the manifests.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Target {
    pub kind: String,
    pub name: String,
    /// `None` for the main namespace and the cluster.
    pub namespace: Option<String>,
}

impl Target {
    pub fn of(object: &Object) -> Self {
        Self {
            kind: object.id.kind.clone(),
            name: object.id.name.clone(),
            namespace: object.id.namespace.clone(),
        }
    }

    /// What exists because an object does: itself, and the Secret of a Certificate.
    pub fn all_of(object: &Object) -> impl Iterator<Item = Self> {
        [Self::of(object)].into_iter().chain(Self::secret_of(object))
    }

    /// The Secret that cert-manager makes for a Certificate.
    pub fn secret_of(certificate: &Object) -> Option<Self> {
        let name = certificate.root["spec"]["secretName"]
            .as_str()
            .filter(|_| certificate.is(kube::CERTIFICATE))?;
        Some(Self {
            kind: kube::SECRET.name.into(),
            name: name.into(),
            namespace: certificate.id.namespace.clone(),
        })
    }
}

#[derive(Debug, Clone)]
pub struct Reference {
    /// The field that refers.
    pub field: FieldRef,
    /// Where the name is in the string.
    pub range: Range<usize>,
    /// Whether the field is free text, and not one that is made to hold a name.
    pub is_in_text: bool,
}

#[derive(Debug, Default)]
pub struct References {
    sure: HashMap<Target, Vec<Reference>>,
    /// For each name, the fields in whose text it occurs without surely being a reference.
    unsure: HashMap<String, Vec<FieldRef>>,
}

impl References {
    pub fn find(manifests: &Manifests) -> Self {
        let mut known: HashMap<String, Vec<Target>> = HashMap::new();
        for target in manifests.objects.iter().flat_map(Target::all_of) {
            let namesakes = known.entry(target.name.clone()).or_default();
            if !namesakes.contains(&target) {
                namesakes.push(target);
            }
        }
        let mut references = Self::default();
        let of_each = parallel::map(manifests.iter(), |(from, object)| {
            View { manifests, object, known: &known }.references(from)
        });
        for (sure, unsure) in of_each {
            for (target, reference) in sure {
                references.sure.entry(target).or_default().push(reference);
            }
            for (name, field) in unsure {
                references.unsure.entry(name).or_default().push(field);
            }
        }
        references
    }

    pub fn all(&self) -> impl Iterator<Item = (&Target, &Vec<Reference>)> {
        self.sure.iter()
    }

    pub fn in_free_text(&self, name: &str) -> &[FieldRef] {
        self.unsure.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn to(&self, target: &Target) -> &[Reference] {
        self.sure.get(target).map_or(&[], Vec::as_slice)
    }
}

/// Whether an object cannot do without what the field at a path names. A permission may name
/// what does not exist, and so may a reference that is marked as optional.
pub fn is_needed(object: &Object, path: &Path) -> bool {
    !object.root.at(&path.parent())["optional"].is_true()
        && path.keys().next_back() != Some("resourceNames")
}

/// A name, and a field in whose text it occurs without surely being a reference.
type Doubt = (String, FieldRef);

/// The manifests, as one object sees them.
struct View<'a> {
    manifests: &'a Manifests,
    object: &'a Object,
    /// The objects that will exist, by name.
    known: &'a HashMap<String, Vec<Target>>,
}

impl View<'_> {
    /// What the object surely names, and the names that only occur in its text.
    fn references(&self, from: ObjectIdx) -> (Vec<(Target, Reference)>, Vec<Doubt>) {
        let (mut sure, mut unsure) = (Vec::new(), Vec::new());
        self.object.root.walk(&mut |path, node| {
            let Some(string) = node.as_str() else { return !words::is_schema(self.object, path) };
            let by_field = field::targets(self, path, string);
            let is_in_text = by_field.is_none();
            let found = match by_field {
                Some(targets) => {
                    targets.into_iter().map(|target| (target, 0..string.len())).collect()
                }
                None => text::targets(self, path, string, |name| {
                    unsure.push((name.to_owned(), from.at(path.clone())))
                }),
            };
            sure.extend(found.into_iter().map(|(target, range)| {
                (target, Reference { field: from.at(path.clone()), range, is_in_text })
            }));
            false
        });
        (sure, unsure)
    }

    fn named(&self, name: &str) -> &[Target] {
        self.known.get(name).map_or(&[], Vec::as_slice)
    }

    /// A namespace as [`Target`] spells it; the object's own if none is written.
    fn namespace(&self, written: Option<&str>) -> Option<String> {
        match written.filter(|name| !name.is_empty()) {
            Some(name) if self.manifests.namespace.as_deref() == Some(name) => None,
            Some(name) => Some(name.to_owned()),
            None => self.object.id.namespace.clone(),
        }
    }

    fn target(&self, kind: &str, name: &str, namespace: Option<&str>) -> Target {
        let is_global = self.manifests.scopes.of_kind(kind) == Some(Scope::Cluster);
        Target {
            kind: kind.to_owned(),
            name: name.to_owned(),
            namespace: self.namespace(namespace).filter(|_| !is_global),
        }
    }
}

#[cfg(test)]
mod tests;
