//! The objects that one chart is made from.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::sync::OnceLock;

use crate::kube::{self, Id, Kind, Object, ObjectIdx, Scope, Selector, crd};
use crate::support::diagnostic::{Error, Result};
use crate::yaml::Path;

/// Tells which kinds are namespaced. It holds what the CRDs of the manifests say, by kind and then by group.
#[derive(Debug, Clone, Default)]
pub struct Scopes(HashMap<String, BTreeMap<String, Scope>>);

impl Scopes {
    pub fn of(objects: &[Object]) -> Self {
        let mut scopes = Self::default();
        for spec in crd::specs(objects) {
            let scope =
                if spec["scope"].text() == "Cluster" { Scope::Cluster } else { Scope::Namespaced };
            scopes
                .0
                .entry(spec["names"]["kind"].text().to_owned())
                .or_default()
                .insert(spec["group"].text().to_owned(), scope);
        }
        scopes
    }

    /// The scope of a kind in any group, since a reference seldom names one.
    pub fn of_kind(&self, kind: &str) -> Option<Scope> {
        kube::scope_in_any_group(kind).or_else(|| self.0.get(kind)?.values().next().copied())
    }

    pub fn get(&self, id: &Id) -> Option<Scope> {
        let defined = self.0.get(&id.kind).and_then(|groups| groups.get(&id.group)).copied();
        defined.or_else(|| kube::scope(&id.group, &id.kind))
    }
}

/// Distinct objects, in an order that does not depend on the order of the input.
#[derive(Debug)]
pub struct Manifests {
    pub objects: Vec<Object>,
    /// The namespace that they are written for, if they name one.
    pub namespace: Option<String>,
    pub scopes: Scopes,
    /// The objects of the input that `include` and `exclude` kept out.
    pub left_out: Vec<Id>,
    /// The objects by each name that a selector may know them by. It is made when a selector first asks.
    by_name: OnceLock<HashMap<String, BTreeSet<ObjectIdx>>>,
}

impl Manifests {
    /// Merges identical duplicates, and refuses differing ones.
    pub fn new(objects: Vec<Object>, namespace: Option<String>, scopes: Scopes) -> Result<Self> {
        let (left_out, by_name) = Default::default();
        let empty = Self { objects: Vec::new(), namespace, scopes, left_out, by_name };
        let mut objects: Vec<Object> = objects.into_iter().map(|it| empty.placed(it)).collect();
        objects.sort_by(|a, b| a.id.cmp(&b.id));
        for pair in objects.windows(2).filter(|pair| pair[0].id == pair[1].id) {
            require_identical(&pair[0], &pair[1])?;
        }
        objects.dedup_by(|later, earlier| {
            if later.id != earlier.id {
                return false;
            }
            // If the chart always has one of the two, no component can switch the object off.
            if later.components.is_empty() || earlier.components.is_empty() {
                earlier.components.clear();
            } else {
                earlier.components.append(&mut later.components);
                earlier.components.dedup();
            }
            true
        });
        Ok(Self { objects, ..empty })
    }

    /// An object under the id that it would have among these.
    pub fn placed(&self, mut object: Object) -> Object {
        let Id { namespace, .. } = &object.id;
        if *namespace == self.namespace || self.scopes.get(&object.id) == Some(Scope::Cluster) {
            object.id.namespace = None;
        }
        object
    }

    /// The positions of the objects that a selector picks, in order.
    pub fn picked_by(&self, selector: &Selector) -> Vec<ObjectIdx> {
        let picks = |at: &ObjectIdx| selector.picks(&self[*at], self.namespace.as_deref());
        match selector.exact_name() {
            Some(name) => {
                self.by_name().get(name).into_iter().flatten().copied().filter(picks).collect()
            }
            None => self.iter().map(|(at, _)| at).filter(picks).collect(),
        }
    }

    fn by_name(&self) -> &HashMap<String, BTreeSet<ObjectIdx>> {
        self.by_name.get_or_init(|| {
            let mut by_name: HashMap<String, BTreeSet<ObjectIdx>> = HashMap::new();
            for (at, object) in self.iter() {
                let plain = object.plain_name.is_some().then(|| object.plain_id());
                for id in plain.iter().chain([&object.id]) {
                    for name in [&id.name, id.stable_name()] {
                        by_name.entry(name.to_owned()).or_default().insert(at);
                    }
                }
            }
            by_name
        })
    }

    /// The objects of a kind in its own group, each with its position.
    pub fn all(&self, kind: Kind) -> impl Iterator<Item = (ObjectIdx, &Object)> {
        self.of_kind(kind.name).filter(move |(_, object)| object.is(kind))
    }

    /// The objects of a kind, in any group, each with its position.
    pub fn of_kind<'a>(
        &'a self,
        kind: &str,
    ) -> impl Iterator<Item = (ObjectIdx, &'a Object)> + use<'a> {
        self.at(self.within(|id| id.kind.as_str().cmp(kind)))
    }

    /// The objects of a kind, in any group, that have one name.
    pub fn named<'a>(
        &'a self,
        kind: &str,
        name: &str,
    ) -> impl Iterator<Item = (ObjectIdx, &'a Object)> + use<'a> {
        self.at(self.within(|id| (id.kind.as_str(), id.name.as_str()).cmp(&(kind, name))))
    }

    /// The objects are sorted, so a search need not look at each.
    fn within(&self, order: impl Fn(&Id) -> Ordering) -> Range<usize> {
        let start = self.objects.partition_point(|object| order(&object.id).is_lt());
        let end = self.objects.partition_point(|object| order(&object.id).is_le());
        start..end
    }

    fn at(&self, positions: Range<usize>) -> impl Iterator<Item = (ObjectIdx, &Object)> {
        positions.map(|at| (ObjectIdx(at), &self.objects[at]))
    }

    /// Every object, with its position.
    pub fn iter(&self) -> impl Iterator<Item = (ObjectIdx, &Object)> {
        self.at(0..self.objects.len())
    }

    /// Whether an object is, or will be installed, in the main namespace.
    pub fn is_in_main_namespace(&self, object: &Object) -> bool {
        object.id.namespace.is_none() && self.scopes.get(&object.id) != Some(Scope::Cluster)
    }

    pub fn is_main_namespace_object(&self, object: &Object) -> bool {
        object.is(kube::NAMESPACE) && Some(&object.id.name) == self.namespace.as_ref()
    }
}

impl std::ops::Index<ObjectIdx> for Manifests {
    type Output = Object;

    fn index(&self, position: ObjectIdx) -> &Object {
        &self.objects[position.0]
    }
}

fn require_identical(first: &Object, second: &Object) -> Result<()> {
    // Their identities agree, so leaving the namespace out is only another way to spell it.
    let comparable = |object: &Object| {
        let mut root = object.root.clone();
        root.get_mut("metadata").and_then(|metadata| metadata.remove("namespace"));
        root
    };
    let Some(path) = comparable(first).difference(&comparable(second)) else { return Ok(()) };
    // An error quotes the lines that it points at, and those of a Secret do not belong in a log.
    let shown = if first.is(kube::SECRET) { Path::of("metadata.name") } else { path.clone() };
    Err(Error::input(format!("{} is defined twice, and the two differ at {path}", first.id))
        .at(first.place_of(&shown))
        .at(second.place_of(&shown))
        .help("leave one of them out of the input, or make them the same"))
}
