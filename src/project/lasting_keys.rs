//! Keys that last, for the objects whose names end in the version of a release.
//!
//! The Job `certgen-v1-0-1` gets the key `certgen`, and not `certgenV101`.

use std::collections::{BTreeSet, HashMap};

use super::{Overlay, Sources, keys};
use crate::config::Settings;
use crate::helm::Key;
use crate::helm::key::{NEWER_GROUPS, RESERVED};
use crate::kube::{Id, Object};
use crate::support::wildcard::matches_with_stars;
use crate::yaml::Node;

/// An object that is not among these has the key of its whole name, like any other.
#[derive(Debug, Default)]
pub struct LastingKeys(HashMap<Id, String>);

impl LastingKeys {
    /// All variants count, so that no option can bring a rival for a key.
    pub fn find(settings: &Settings, sources: &Sources) -> Self {
        let objects: HashMap<Id, &Object> = sources
            .all_objects()
            .filter(|object| object.plain_name.is_none())
            .map(|object| (object.id.clone(), object))
            .collect();
        if objects.keys().all(|id| id.unversioned_name().is_none()) {
            return Self::default();
        }
        let namespace = sources.manifests.namespace.as_deref();
        let claimant = |object: &&Object| {
            let pin = settings.keys.iter().find(|(target, _)| target.picks(object, namespace));
            Claimant::of(&object.id, pin.map(|(_, pin)| pin.value.clone()), settings)
        };
        let claimants: Vec<Claimant> = objects.values().filter_map(claimant).collect();
        let uses = KeyUses::of(settings, &sources.overlay);
        let lasting =
            |claimant: &Claimant| Some((claimant.id.clone(), claimant.lasting(&claimants, &uses)?));
        Self(claimants.iter().filter_map(lasting).collect())
    }

    pub fn has(&self, id: &Id) -> bool {
        self.0.contains_key(id)
    }

    /// The last part of each object's key.
    pub fn settled(&self) -> HashMap<&Id, String> {
        self.0.iter().map(|(id, key)| (id, key.clone())).collect()
    }
}

/// An object that has a key.
struct Claimant {
    id: Id,
    /// The group of values.yaml that holds its key. `None` is the top level.
    group: Option<&'static str>,
    pin: Option<String>,
    /// The key of the whole name.
    whole: String,
    stem: Option<String>,
}

impl Claimant {
    fn of(id: &Id, pin: Option<String>, settings: &Settings) -> Option<Self> {
        let key = |name: &str| keys::of_name(name, &id.kind, settings);
        let (whole, stem) = (key(id.stable_name()), id.unversioned_name().map(key));
        Some(Self { id: id.clone(), group: keys::group_of(id)?, pin, whole, stem })
    }

    fn key(&self, name: &str) -> Key {
        self.group.map_or(Key::top(name), |group| Key::top(group).child(name))
    }

    fn lasting(&self, all: &[Self], uses: &KeyUses) -> Option<String> {
        let stem = self.stem.as_ref()?;
        let others = || all.iter().filter(|other| other.group == self.group && other.id != self.id);
        let wanted = || others().map(|other| other.pin.as_ref().unwrap_or(&other.whole));
        if self.pin.as_ref().is_some_and(|pin| pin != stem)
            || others().any(|other| other.pin.is_none() && other.stem.as_ref() == Some(stem))
        {
            return None;
        }
        let is_reserved = self.group.is_none()
            && (RESERVED.contains(&stem.as_str())
                || NEWER_GROUPS.iter().any(|(key, _)| key == stem));
        let stays_whole = self.pin.is_none()
            && (is_reserved
                || wanted().any(|key| key == stem)
                || uses.own_keys.iter().any(|key| key.overlaps(&self.key(stem)))
                || uses.spells(&self.whole, stem));
        Some(if stays_whole { &self.whole } else { stem }.clone())
    }
}

/// What `release.toml` and the overlay say of keys.
struct KeyUses<'a> {
    overlay: &'a Overlay,
    /// The keys that the maintainer has given a meaning.
    own_keys: Vec<Key>,
    /// Each text that may name a key.
    texts: Vec<String>,
}

impl<'a> KeyUses<'a> {
    fn of(settings: &Settings, overlay: &'a Overlay) -> Self {
        let rules = &settings.rules;
        let declared = rules.keys().chain(&rules.unused).chain(&rules.frozen);
        let mut own_keys: Vec<Key> = declared.map(|key| key.value.clone()).collect();
        own_keys.extend(rules.renames.0.iter().filter_map(|rule| rule.to.clone()));
        own_keys.extend(
            settings.dependencies.iter().map(|dependency| Key::top(dependency.value.key())),
        );

        let conditions = (rules.conditionals.iter().flat_map(|rule| &rule.when))
            .chain(rules.sets.fields.iter().flat_map(|rule| &rule.when));
        let named = (conditions.map(|condition| &condition.key.value))
            .chain(rules.renames.0.iter().map(|rule| &rule.from.value))
            .chain(&own_keys);
        let mut texts: Vec<String> = named.map(Key::to_string).collect();
        let patterns = rules.drops.iter().chain(rules.descriptions.iter().map(|(key, _)| key));
        texts.extend(patterns.map(|text| text.value.clone()));
        texts.extend(
            settings
                .dependencies
                .iter()
                .filter_map(|dependency| dependency.value.condition.clone()),
        );

        let mut defaults = BTreeSet::new();
        let of_overlay = overlay.values.iter().flat_map(|(_, root)| root.entries());
        let layers = (of_overlay.map(|(name, node)| (name.as_str(), node)))
            .chain(rules.values.iter().map(|(name, node)| (name.value.as_str(), node)));
        for (name, node) in layers {
            defaults.insert(Key::top(name));
            defaults.extend(node.keys().map(|inner| Key::top(name).child(inner)));
            texts.extend(placeholders(node));
        }
        texts.extend(defaults.iter().map(Key::to_string));
        Self { overlay, own_keys, texts }
    }

    /// Whether something names the key of the whole name, and would miss that of the stem.
    fn spells(&self, whole: &str, stem: &str) -> bool {
        let mut parts = self.texts.iter().flat_map(|text| text.split(['.', ',', ' ']));
        self.overlay.mentions(whole)
            || parts.any(|part| matches_with_stars(part, whole) && !matches_with_stars(part, stem))
    }
}

/// The strings within a default that stand for other values.
fn placeholders(default: &Node) -> Vec<String> {
    let mut found = Vec::new();
    default.walk(&mut |_, node| {
        found.extend(node.as_str().filter(|text| text.contains(".Values.")).map(str::to_owned));
        true
    });
    found
}
