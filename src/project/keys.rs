//! Gives objects their keys in values.yaml.
//!
//! Keys are the chart's public interface, so a key depends on its own object's name alone.
//! Only where two names give the same key does a fixed order decide.

use std::collections::{HashMap, HashSet};

use crate::config::Settings;
use crate::helm::key::{camel_case, is_valid};
use crate::kube::{self, Id, Manifests, Object};
use crate::support::diagnostic::{Error, Lint, Result, Warning};
use crate::support::source::Located;

pub const CONFIG_MAPS: &str = "configMaps";
pub const SERVICE_ACCOUNTS: &str = "serviceAccounts";

/// Gives each claimant the first free key of its wishes, or failing that a numbered one.
/// Nobody's second wish takes another's first.
pub fn distinct(wishes: &[Vec<String>]) -> Vec<String> {
    let mut taken = HashSet::new();
    let granted: Vec<bool> = wishes.iter().map(|keys| taken.insert(keys[0].clone())).collect();
    let mut last_numbers: HashMap<&str, usize> = HashMap::new();
    let mut chosen = Vec::new();
    for (keys, is_granted) in wishes.iter().zip(granted) {
        let mut key = keys[0].clone();
        let mut others = keys[1..].iter().cloned();
        while !is_granted && !taken.insert(key.clone()) {
            key = others.next().unwrap_or_else(|| {
                let number = last_numbers.entry(&keys[0]).or_insert(1);
                *number += 1;
                format!("{}{number}", keys[0])
            });
        }
        chosen.push(key);
    }
    chosen
}

fn has_key(id: &Id) -> bool {
    let kinds = [
        kube::CERTIFICATE,
        kube::CLAIM,
        kube::CONFIG_MAP,
        kube::SERVICE,
        kube::SERVICE_ACCOUNT,
        kube::VOLUME,
    ];
    kube::workload_kind(id).is_some() || kinds.into_iter().any(|kind| id.is(kind))
}

/// The group of values.yaml that holds the key of a workload, a ConfigMap or an account. `Some(None)` is the top level.
pub fn group_of(id: &Id) -> Option<Option<&'static str>> {
    let groups = [(kube::CONFIG_MAP, CONFIG_MAPS), (kube::SERVICE_ACCOUNT, SERVICE_ACCOUNTS)];
    let group = groups.into_iter().find(|(kind, _)| id.is(*kind)).map(|(_, group)| group);
    (group.is_some() || kube::workload_kind(id).is_some()).then_some(group)
}

/// The key that a name asks for. Another object may have it already.
pub fn of_name(name: &str, kind: &str, settings: &Settings) -> String {
    let short = name.strip_prefix(&settings.name_prefix).unwrap_or(name);
    [short, name, kind].into_iter().map(camel_case).find(|key| !key.is_empty()).unwrap_or_default()
}

/// Refuses an entry of `[chart.keys]` that names nothing with a key.
pub fn require_pins_to_match(settings: &Settings, manifests: &Manifests) -> Result<()> {
    settings.keys.iter().try_for_each(|(target, _)| {
        settings.pick(target, manifests, "object that has values", has_key).map(drop)
    })
}

/// Gives keys to objects that share one map of values.yaml.
pub struct Keys<'a> {
    pub settings: &'a Settings,
    pub manifests: &'a Manifests,
    /// The keys that are taken in that map.
    pub reserved: &'a [&'a str],
    /// The lasting keys, and those that objects have in the plain manifests. No option takes these from them.
    pub settled: &'a HashMap<&'a Id, String>,
}

impl Keys<'_> {
    /// The key of each object. Where two want one key, the main namespace wins, and then the earlier.
    pub fn assign(&self, objects: &[&Object], warnings: &mut Vec<Warning>) -> Result<Vec<String>> {
        let pins = objects.iter().map(|object| self.pin(object)).collect::<Result<Vec<_>>>()?;
        let mut order: Vec<usize> = (0..objects.len()).collect();
        let settled = |at: usize| self.settled.get(&objects[at].plain_id()).cloned();
        order.sort_by_cached_key(|&at| {
            (pins[at].is_none(), settled(at).is_none(), objects[at].id.namespace.is_some())
        });
        let wishes: Vec<Vec<String>> = order
            .iter()
            .map(|&at| {
                let fixed = pins[at].map(|pin| pin.value.clone()).or_else(|| settled(at));
                fixed.map_or_else(|| self.wishes(objects[at]), |key| vec![key])
            })
            .collect();

        let mut keys = vec![String::new(); objects.len()];
        let mut owners: HashMap<&str, usize> = HashMap::new();
        for ((&at, wishes), key) in order.iter().zip(&wishes).zip(distinct(&wishes)) {
            let wanted = wishes[0].as_str();
            let owner = *owners.entry(wanted).or_insert(at);
            if owner != at {
                let (first, second) = (&objects[owner].id, &objects[at].id);
                let message = format!("{first} and {second} both have the value key `{wanted}`");
                if let Some(pin) = pins[at] {
                    return Err(Error::input(message)
                        .at(pin.place.clone())
                        .help("give each a key of its own"));
                }
                warnings.push(
                    Warning::new(Lint::KeyCollision, format!("{message}, so the second gets `{key}`"))
                        .at(objects[at].place())
                        .help(format!(
                            "pin them in release.toml, so that they never change:\n[chart.keys]\n\"{}\" = \"{wanted}\"\n\"{}\" = \"{key}\"",
                            self.exact_selector(objects[owner]),
                            self.exact_selector(objects[at]),
                        )),
                );
            }
            keys[at] = key;
        }
        Ok(keys)
    }

    fn exact_selector(&self, object: &Object) -> String {
        let id = &object.id;
        let has_twin = self.manifests.named(&id.kind, &id.name).any(|(_, other)| other.id != *id);
        match (&id.namespace, &self.manifests.namespace) {
            (None, Some(main)) if has_twin => format!("{}/{main}/{}", id.kind, id.name),
            _ => id.to_string(),
        }
    }

    fn pin(&self, object: &Object) -> Result<Option<&Located>> {
        let namespace = self.manifests.namespace.as_deref();
        let mut pins =
            self.settings.keys.iter().filter(|(target, _)| target.picks(object, namespace));
        let Some((_, pin)) = pins.next() else { return Ok(None) };
        if let Some((_, rival)) = pins.next() {
            return Err(Error::input(format!("{} is given two keys", object.id))
                .at(pin.place.clone())
                .at(rival.place.clone())
                .help("narrow or remove one of them"));
        }
        let key = pin.value.as_str();
        let problem = match is_valid(key) {
            false => "is not a valid value key",
            true if self.reserved.contains(&key) => "is a reserved value key",
            true => return Ok(Some(pin)),
        };
        Err(Error::input(format!("`{key}` {problem}"))
            .at(pin.place.clone())
            .help("choose one camelCase word, like `controller`"))
    }

    fn wishes(&self, object: &Object) -> Vec<String> {
        let id = &object.id;
        let key = of_name(id.stable_name(), &id.kind, self.settings);
        let with_kind = format!("{key}{}", id.kind);
        let with_namespace =
            id.namespace.as_ref().map(|namespace| camel_case(&format!("{key}-{namespace}")));
        let mut wishes: Vec<String> =
            [Some(key), with_namespace, Some(with_kind.clone())].into_iter().flatten().collect();
        if self.reserved.contains(&wishes[0].as_str()) {
            wishes[0] = with_kind;
        }
        wishes.retain(|key| !self.reserved.contains(&key.as_str()));
        wishes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_wish_never_takes_a_first() {
        let wishes = [
            vec!["a".to_owned()],
            vec!["a".to_owned(), "aJob".to_owned()],
            vec!["aJob".to_owned()],
        ];
        assert_eq!(distinct(&wishes), ["a", "a2", "aJob"]);
    }
}
