//! Finds each object of the manifests in a chart's render, where it nearly always has another name.

use std::collections::{BTreeMap, BTreeSet};

use super::render::Installed;
use crate::kube::{self, Manifests, Object, rbac};
use crate::project::words::words;
use crate::yaml::{NULL, Node};

/// The likeness of names and that of content each count up to 1.
const MIN_LIKENESS: f32 = 0.7;
/// Words that say what the kind says.
const FILLERS: [&str; 9] = [
    "account",
    "cluster",
    "clusterrole",
    "config",
    "configuration",
    "controller",
    "role",
    "service",
    "svc",
];

pub struct Pairs {
    /// For each object of the manifests, its position in the render.
    pub objects: Vec<Option<usize>>,
    /// For each ServiceAccount of the manifests, the name of the chart's.
    pub accounts: BTreeMap<String, String>,
}

/// The spec of a workload's pods, and null for any other object.
pub fn pod_of(object: &Object) -> &Node {
    kube::pod_template(object).map_or(&NULL, |template| &template["spec"])
}

pub fn pair(manifests: &Manifests, chart: &[Installed], release: &str) -> Pairs {
    let sides: [Vec<&Object>; 2] =
        [manifests.objects.iter().collect(), chart.iter().map(|one| &one.object).collect()];
    let mut common: BTreeSet<String> =
        words(release).into_iter().chain(FILLERS.map(String::from)).collect();
    common.extend(sides.iter().flat_map(|side| prefix_words(side)));
    let [ours, theirs] = sides
        .each_ref()
        .map(|side| Vec::from_iter(side.iter().map(|object| Traits::of(object, &common))));

    let mut scored = Vec::new();
    for (from, wanted) in
        sides[0].iter().enumerate().filter(|(_, object)| !rbac::is_binding(object))
    {
        let is_of_kind = |object: &Object| {
            (&object.id.group, &object.id.kind) == (&wanted.id.group, &wanted.id.kind)
        };
        let is_central = !pod_of(wanted).is_null() || !wanted.root["webhooks"].is_null();
        let is_the_only = is_central
            && sides[0].iter().filter(|object| is_of_kind(object)).count() == 1
            && chart.iter().filter(|one| is_of_kind(&one.object) && !one.is_optional).count() == 1;
        for (to, Installed { object, is_optional, .. }) in
            chart.iter().enumerate().filter(|(_, one)| is_of_kind(&one.object))
        {
            let likeness = match object.id.stable_name() == wanted.id.stable_name() {
                true => 3.0,
                false
                    if wanted.is(kube::CRD)
                        || wanted.is(kube::API_SERVICE)
                        || wanted.is(kube::NAMESPACE) =>
                {
                    0.0
                }
                false if is_the_only && !is_optional => 2.0,
                false => {
                    shared(&ours[from].words, &theirs[to].words, 0.7)
                        + shared(&ours[from].facts, &theirs[to].facts, 0.0)
                }
            };
            let bonus =
                f32::from(!is_optional) + f32::from(object.id.namespace == wanted.id.namespace);
            scored.extend((likeness >= MIN_LIKENESS).then_some((
                likeness + bonus / 10.0,
                from,
                to,
            )));
        }
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut pairs = Pairs { objects: vec![None; sides[0].len()], accounts: BTreeMap::new() };
    let take = |pairs: &mut Pairs, from: usize, to: usize| {
        if pairs.objects[from].is_none() && !pairs.objects.contains(&Some(to)) {
            pairs.objects[from] = Some(to);
        }
    };
    let (of_accounts, others): (Vec<_>, Vec<_>) =
        scored.into_iter().partition(|(_, from, _)| sides[0][*from].is(kube::SERVICE_ACCOUNT));
    others.into_iter().for_each(|(_, from, to)| take(&mut pairs, from, to));
    // Accounts, and so roles, go by the workload that runs as them. Similar rules say little about whose they are.
    for (from, to) in
        pairs.objects.clone().into_iter().enumerate().filter_map(|(from, to)| Some((from, to?)))
    {
        let pods = [pod_of(sides[0][from]), pod_of(sides[1][to])];
        if !pods[0].is_null() {
            let names = pods.map(|pod| {
                pod["serviceAccountName"]
                    .as_str()
                    .or(pod["serviceAccount"].as_str())
                    .unwrap_or("default")
            });
            pairs.accounts.insert(names[0].into(), names[1].into());
            let find = |side: usize| {
                sides[side].iter().position(|object| {
                    object.is(kube::SERVICE_ACCOUNT) && object.id.name == names[side]
                })
            };
            find(0).zip(find(1)).into_iter().for_each(|(from, to)| take(&mut pairs, from, to));
        }
    }
    for (_, from, to) in of_accounts {
        take(&mut pairs, from, to);
        if pairs.objects[from] == Some(to) {
            pairs
                .accounts
                .entry(sides[0][from].id.name.clone())
                .or_insert(sides[1][to].id.name.clone());
        }
    }
    pairs
}

/// The words that most names start with.
fn prefix_words(objects: &[&Object]) -> Vec<String> {
    let names: Vec<_> = objects
        .iter()
        .filter(|object| !object.is(kube::CRD))
        .map(|object| words(&object.id.name))
        .collect();
    let mut prefix: Vec<String> = Vec::new();
    loop {
        let next = || {
            names
                .iter()
                .filter(|name| name.starts_with(&prefix))
                .filter_map(|name| name.get(prefix.len()))
        };
        match next()
            .find(|word| next().filter(|other| other == word).count() * 4 > names.len().max(2) * 3)
        {
            Some(word) => prefix.push(word.clone()),
            None => return prefix,
        }
    }
}

struct Traits {
    words: BTreeSet<String>,
    facts: BTreeSet<String>,
}

impl Traits {
    fn of(object: &Object, common: &BTreeSet<String>) -> Self {
        let rights = rbac::permissions_of(object.root["rules"].items(), "");
        let mut facts: BTreeSet<String> =
            rights.iter().map(|right| format!("{} {}", right.verb, right.target())).collect();
        facts.extend(object.root["data"].keys().map(str::to_owned));
        object.root.walk(&mut |path, node| {
            let top = path.keys().next().unwrap_or_default();
            let is_telling = !["apiVersion", "data", "kind", "metadata", "rules"].contains(&top)
                && !path.keys().any(|key| {
                    kube::LABEL_MAPS.contains(&key) || key == "protocol" || key == "type"
                });
            let keys = || Vec::from_iter(path.keys()).join(".");
            facts.extend(
                node.scalar_text().filter(|_| is_telling).map(|text| format!("{} {text}", keys())),
            );
            is_telling && !object.is(kube::CRD)
        });
        let singular = |word: String| word.strip_suffix('s').map_or(word.clone(), str::to_owned);
        let words =
            words(object.id.stable_name()).into_iter().filter(|word| !common.contains(word));
        Self { words: words.map(singular).collect(), facts }
    }
}

/// The share of what either has that both have.
pub fn shared<T: Ord>(a: &BTreeSet<T>, b: &BTreeSet<T>, if_both_are_empty: f32) -> f32 {
    match a.union(b).count() {
        0 => if_both_are_empty,
        all => a.intersection(b).count() as f32 / all as f32,
    }
}
