//! Writes `[chart.rename]` in few lines, and finds the standard values that would get in the way of old keys.

use std::collections::{BTreeMap, BTreeSet};

use super::document::{Owner, assignment, quoted};
use super::standard::Standard;
use super::units::{Unit, Way};
use crate::helm::Key;

/// The parts of these can only be dropped together.
const WHOLES: [&str; 3] = ["certificates", "image", "podDisruptionBudget"];

/// By standard key: the new one, which is empty for the top level, and the old key that the line is for.
pub struct Renames(BTreeMap<Key, (Vec<String>, Option<Key>)>);

impl Renames {
    pub fn of(units: &[Unit], standard: &[Standard], refused: &BTreeSet<String>) -> Self {
        let pairs: Vec<(&Key, &Key)> = units
            .iter()
            .filter_map(|unit| match unit.way() {
                Way::Standard(key) => Some((key, &unit.key)),
                _ => None,
            })
            .collect();
        let mut renames = Self(BTreeMap::new());

        // A group moves whole, so that its other values stand beside those that installers know.
        for group in pairs.iter().flat_map(|(from, _)| from.groups()).collect::<BTreeSet<_>>() {
            let members = || pairs.iter().filter(|(from, _)| from.is_within(&group));
            let places = members().filter_map(|(from, to)| {
                to.parts().strip_suffix(&from.parts()[group.parts().len()..])
            });
            let count = |place: &&[String]| places.clone().filter(|other| other == place).count();
            let Some(place) = places.clone().max_by_key(count) else { continue };
            let has_image =
                standard.iter().any(|own| own.spec.key.is_within(&group.child("image")));
            let is_of_one_object = has_image || group.parts().len() > 1;
            let is_worth_it = count(&place) > 1
                || !place.is_empty() && members().count() == 1 && group.parts().len() > 1;
            let is_refused =
                refused.contains(&assignment(&quoted(&group), &place.join(".").into()));
            if is_worth_it
                && (is_of_one_object || group.first() == "crds")
                && (has_image || !place.is_empty())
                && !is_refused
                && !place.starts_with(group.parts())
                && renames.apply(&group) != place
            {
                renames.0.insert(group.clone(), (place.to_vec(), None));
            }
        }
        for (from, to) in &pairs {
            // Only a value that is renamed by its own line takes the place of another.
            let has_rival = standard
                .iter()
                .any(|own| own.spec.key != **from && renames.apply(&own.spec.key) == to.parts());
            if renames.apply(from) != to.parts() || has_rival {
                renames.0.insert((*from).clone(), (to.parts().to_vec(), Some((*to).clone())));
            }
        }
        renames
    }

    pub fn apply(&self, key: &Key) -> Vec<String> {
        match self.0.iter().rfind(|(from, _)| key.is_within(from)) {
            Some((from, (to, _))) => [to, &key.parts()[from.parts().len()..]].concat(),
            None => key.parts().to_vec(),
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = (String, String, Option<Owner>)> {
        self.0
            .iter()
            .map(|(from, (to, owner))| (quoted(from), to.join("."), owner.clone().map(Owner::Key)))
    }

    /// The standard values that would sit on an old key of another meaning.
    pub fn in_the_way(&self, units: &[Unit], standard: &[Standard]) -> BTreeSet<Key> {
        let is_used = |key: &Key| {
            units.iter().any(|unit| matches!(unit.way(), Way::Standard(own) if own.is_within(key)))
        };
        let mut drops = BTreeSet::new();
        for Standard { spec, .. } in standard.iter().filter(|own| !is_used(&own.spec.key)) {
            let new = Key::of(&self.apply(&spec.key).join("."));
            let is_in_the_way = |unit: &Unit| match unit.way() {
                Way::Standard(_) => false,
                Way::Exposed(_) if spec.is_from_fields => false,
                _ => unit.key.overlaps(&new),
            };
            if units.iter().any(is_in_the_way) {
                let whole = spec
                    .key
                    .groups()
                    .find(|group| WHOLES.contains(&group.last()) && !is_used(group));
                drops.insert(whole.unwrap_or(spec.key.clone()));
            }
        }
        drops
    }
}
