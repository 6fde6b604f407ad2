//! Finds each object of the manifests in a chart's render, where it nearly always has another name.

use std::collections::{BTreeMap, BTreeSet};

use super::render::Installed;
use crate::kube::{self, Manifests, Object, rbac};
use crate::project::words::words;
use crate::support::pairing::Pairing;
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
    let ours = Vec::from_iter(sides[0].iter().map(|object| Traits::of(object, false, &common)));
    let theirs =
        Vec::from_iter(chart.iter().map(|one| Traits::of(&one.object, one.is_optional, &common)));
    let likeness = |wanted: &Traits, twin: &Traits| {
        let Traits { object, .. } = wanted;
        (wanted.is_of_kind(twin) && !rbac::is_binding(object)).then_some(())?;
        let is_central = !pod_of(object).is_null() || !object.root["webhooks"].is_null();
        let has_one = |side: &[Traits]| {
            side.iter().filter(|one| one.is_of_kind(wanted) && !one.is_optional).count() == 1
        };
        wanted.likeness(twin, is_central && !twin.is_optional && has_one(&ours) && has_one(&theirs))
    };

    // Accounts, and so roles, go by the workload that runs as them. Similar rules say little about whose they are.
    let is_account = |one: &Traits| one.object.is(kube::SERVICE_ACCOUNT);
    let mut pairing = Pairing::new(&ours, &theirs)
        .by_likeness(|wanted, twin| (!is_account(wanted)).then(|| likeness(wanted, twin))?);
    let mut accounts = BTreeMap::new();
    for (wanted, twin) in Vec::from_iter(pairing.pairs()) {
        let pods = [wanted.object, twin.object].map(pod_of);
        if !pods[0].is_null() {
            let names = pods.map(|pod| {
                pod["serviceAccountName"]
                    .as_str()
                    .or(pod["serviceAccount"].as_str())
                    .unwrap_or("default")
            });
            accounts.insert(names[0].into(), names[1].into());
            let find = |side: &[Traits], name: &str| {
                side.iter().position(|one| is_account(one) && one.object.id.name == name)
            };
            if let Some((from, to)) = find(&ours, names[0]).zip(find(&theirs, names[1])) {
                pairing.join(from, to);
            }
        }
    }
    let pairing =
        pairing.by_likeness(|wanted, twin| is_account(wanted).then(|| likeness(wanted, twin))?);
    for (wanted, twin) in pairing.pairs().filter(|(wanted, _)| is_account(wanted)) {
        accounts.entry(wanted.object.id.name.clone()).or_insert(twin.object.id.name.clone());
    }
    Pairs { objects: pairing.twins, accounts }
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

struct Traits<'a> {
    object: &'a Object,
    is_optional: bool,
    words: BTreeSet<String>,
    facts: BTreeSet<String>,
}

impl<'a> Traits<'a> {
    fn of(object: &'a Object, is_optional: bool, common: &BTreeSet<String>) -> Self {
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
        Self { object, is_optional, words: words.map(singular).collect(), facts }
    }

    fn is_of_kind(&self, other: &Self) -> bool {
        let [id, other] = [&self.object.id, &other.object.id];
        id.kind == other.kind && id.group == other.group
    }

    /// How well an object of the chart fits this one. `is_the_only` says whether neither has a rival of its kind.
    fn likeness(&self, twin: &Self, is_the_only: bool) -> Option<u32> {
        let Self { object, .. } = self;
        let has_fixed_name =
            [kube::CRD, kube::API_SERVICE, kube::NAMESPACE].iter().any(|kind| object.is(*kind));
        let likeness = match object.id.stable_name() {
            name if name == twin.object.id.stable_name() => 3.0,
            _ if has_fixed_name => 0.0,
            _ if is_the_only => 2.0,
            _ => shared(&self.words, &twin.words, 0.7) + shared(&self.facts, &twin.facts, 0.0),
        };
        let bonus = f32::from(!twin.is_optional)
            + f32::from(object.id.namespace == twin.object.id.namespace);
        // The bits of positive numbers sort as the numbers do.
        (likeness >= MIN_LIKENESS).then_some((likeness + bonus / 10.0).to_bits())
    }
}

/// The share of what either has that both have.
pub fn shared<T: Ord>(a: &BTreeSet<T>, b: &BTreeSet<T>, if_both_are_empty: f32) -> f32 {
    match a.union(b).count() {
        0 => if_both_are_empty,
        all => a.intersection(b).count() as f32 / all as f32,
    }
}
