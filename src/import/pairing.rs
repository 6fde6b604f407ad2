//! Says which object of the manifests an object of the old chart is.

use std::collections::BTreeSet;

use super::old_chart::OldChart;
use crate::check::effects::{Address, NONSENSE};
use crate::kube::{self, Object};
use crate::project::words;
use crate::yaml::Node;

/// What an object is compared by. The words of the project's own name say nothing, and are left out.
struct Likeness {
    name: Vec<String>,
    content: BTreeSet<String>,
}

const SAME_NAME: f64 = 1.0;
/// Below this, two objects are a pair only if each is the last of its kind.
const PLAUSIBLE: f64 = 0.7;

/// The pairs of a name in the old chart and an index into `objects`.
pub fn pair(old: &OldChart, names: &[&str], objects: &[&Object]) -> Vec<(String, usize)> {
    let common = common_words(old, objects);
    let olds: Vec<_> = names.iter().filter_map(|name| old.objects.get_key_value(*name)).collect();
    let of_old: Vec<Likeness> = olds
        .iter()
        .map(|(_, seen)| Likeness::of(&old.marks.stem(&seen.id.name), &seen.written, &common))
        .collect();
    let of_new: Vec<Likeness> = objects
        .iter()
        .map(|object| Likeness::of(object.id.stable_name(), &object.root, &common))
        .collect();

    let mut scores = Vec::new();
    for (one, (_, seen)) in olds.iter().enumerate() {
        for (other, object) in objects.iter().enumerate() {
            let is_named_by_kubernetes = object.is(kube::CRD) || object.is(kube::API_SERVICE);
            if seen.id.kind == object.id.kind
                && (!is_named_by_kubernetes || seen.id.name == object.id.name)
            {
                scores.push((of_old[one].score(&of_new[other]), one, other));
            }
        }
    }
    scores.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut pairs: Vec<(usize, usize)> = Vec::new();
    for &(score, one, other) in &scores {
        let is_open = |&&(_, a, b): &&(f64, usize, usize)| {
            pairs.iter().all(|pair| pair.0 != a && pair.1 != b)
        };
        let is_last = || {
            let is_rival = |(_, a, b): &&(f64, usize, usize)| {
                (*a == one) != (*b == other) && old.plain.0.contains_key(olds[*a].0)
            };
            let mut rivals = scores.iter().filter(is_rival).filter(is_open);
            let (object, kind) = (objects[other], &objects[other].id.kind);
            let of_kind = olds
                .iter()
                .filter(|(name, seen)| seen.id.kind == *kind && old.plain.0.contains_key(*name));
            let is_only = of_kind.count() == 1
                && objects.iter().filter(|own| own.id.kind == *kind).count() == 1;
            let may_pair = is_singular(object) || is_only && object.id.group == kube::RBAC_GROUP;
            may_pair && old.plain.0.contains_key(olds[one].0) && rivals.next().is_none()
        };
        if is_open(&&(score, one, other)) && (score >= PLAUSIBLE || is_last()) {
            pairs.push((one, other));
        }
    }
    // What a pair refers to in the same field is a pair too, such as the ConfigMap that a pod mounts.
    for &(_, one, other) in &scores {
        let names = [olds[one].1.id.name.as_str(), &objects[other].id.name];
        let is_named_by =
            |&(a, b): &(usize, usize)| refer_alike([&olds[a].1.written, &objects[b].root], names);
        if pairs.iter().all(|pair| pair.0 != one && pair.1 != other)
            && pairs.iter().any(is_named_by)
        {
            pairs.push((one, other));
        }
    }
    pairs.into_iter().map(|(one, other)| (olds[one].0.clone(), other)).collect()
}

fn refer_alike(roots: [&Node; 2], names: [&str; 2]) -> bool {
    let [one, other] = [0, 1].map(|side| {
        let mut fields = BTreeSet::new();
        roots[side].walk(&mut |path, node| {
            if node.text() == names[side] {
                fields.insert(path.keys().collect::<Vec<_>>().join("."));
            }
            !path.keys().any(|key| ["metadata", "versions"].contains(&key))
        });
        fields
    });
    !one.is_disjoint(&other)
}

/// A project has many roles and settings, so the last two of those need have nothing to do with each other.
fn is_singular(object: &Object) -> bool {
    object.id.group != kube::RBAC_GROUP && !object.is(kube::CONFIG_MAP) && !object.is(kube::SECRET)
}

/// The words of the chart's name, and of the prefix that the manifests give their names.
fn common_words(old: &OldChart, objects: &[&Object]) -> BTreeSet<String> {
    let prefix = name_prefix(objects.iter().copied(), &old.metadata.name).unwrap_or_default();
    words::words(&old.metadata.name).into_iter().chain(words::words(&prefix)).collect()
}

/// The start, up to a dash, that most names have: the chart's name if that is one, and else the longest.
pub fn name_prefix<'a>(objects: impl Iterator<Item = &'a Object>, chart: &str) -> Option<String> {
    let names: Vec<&str> = objects
        .filter(|object| !object.is(kube::CRD))
        .map(|object| object.id.name.as_str())
        .collect();
    let starts = names.iter().flat_map(|name| name.match_indices('-').map(|(at, _)| &name[..=at]));
    let is_usual = |start: &&str| {
        let count = names.iter().filter(|name| name.starts_with(*start)).count();
        count > 1 && count * 4 > names.len() * 3
    };
    let own = format!("{chart}-");
    if names.contains(&chart) || is_usual(&own.as_str()) {
        return Some(own);
    }
    starts.filter(is_usual).max_by_key(|start| start.len()).map(str::to_owned)
}

impl Likeness {
    fn of(name: &str, root: &Node, common: &BTreeSet<String>) -> Self {
        let own_words = |text: &str| {
            let mut own = words::words(text);
            own.retain(|word| !common.contains(word) && !word.starts_with(NONSENSE));
            own
        };
        let mut content = BTreeSet::new();
        let has_content = |key: &str| {
            !["apiVersion", "kind", "metadata"].contains(&key)
                && root["kind"].text() != kube::CRD.name
        };
        for (key, node) in root.entries().iter().filter(|(key, _)| has_content(key)) {
            for (address, leaf) in Address::default().key(key).descendants(node) {
                let text = leaf.scalar_text().filter(|_| address.last_key() != "namespace");
                content.extend(
                    text.map(|text| {
                        format!("{}={}", address.last_key(), own_words(&text).concat())
                    }),
                );
            }
        }
        Self { name: own_words(name), content }
    }

    fn score(&self, other: &Self) -> f64 {
        let by_name = match self.name.concat() == other.name.concat() {
            true => SAME_NAME,
            false => share(&self.name.iter().collect(), &other.name.iter().collect()) * PLAUSIBLE,
        };
        by_name + share(&self.content, &other.content) * PLAUSIBLE
    }
}

/// How much of two sets is in both.
fn share<T: Ord>(one: &BTreeSet<T>, other: &BTreeSet<T>) -> f64 {
    one.intersection(other).count() as f64 / one.union(other).count().max(1) as f64
}
