//! Holds what a trial did in one chart against what it did in another.

use std::collections::BTreeSet;

use super::survey::Trial;
use super::verdict::{Fate, Verdict};
use crate::kube::Image;

/// An object, a path within it and the scalar there. The object's own presence has an empty path.
type Leaf = (String, String, String);

/// The ways in which a trial's outcome can differ.
#[derive(Clone, Copy, PartialEq)]
enum Miss {
    NotGiven,
    NotRemoved,
    Removed,
    /// The old chart has this object whatever the key says.
    Withheld,
    Extra,
}

impl Miss {
    fn words(self) -> &'static str {
        match self {
            Self::NotGiven => "no longer gives",
            Self::NotRemoved => "no longer removes",
            Self::Removed => "now removes",
            Self::Withheld => "is now needed for",
            Self::Extra => "now also gives",
        }
    }
}

fn misses<'a>(wanted: &'a Outcome, found: &'a Outcome) -> impl Iterator<Item = (Miss, &'a Leaf)> {
    let is_object = |leaf: &Leaf| leaf.1.is_empty();
    // Where one chart lacks the object or the item around a field, the charts have drifted, whatever the key does.
    let not_given = wanted
        .gained
        .difference(&found.after)
        .filter(move |leaf| is_object(leaf) || found.has_place_of(leaf, wanted));
    let extra = found
        .gained
        .difference(&wanted.after)
        .filter(move |leaf| is_object(leaf) || wanted.has_place_of(leaf, found));
    let withheld = found.gained.intersection(&wanted.before).filter(move |leaf| is_object(leaf));
    // Kubernetes refuses a rolling update's bounds beside another strategy, so it is no loss that they go.
    let removed = found
        .dropped
        .intersection(&wanted.after)
        .filter(|leaf| !leaf.1.contains(".rollingUpdate."));
    (not_given.map(|leaf| (Miss::NotGiven, leaf)))
        .chain(wanted.dropped.intersection(&found.after).map(|leaf| (Miss::NotRemoved, leaf)))
        .chain(removed.map(|leaf| (Miss::Removed, leaf)))
        .chain(withheld.map(|leaf| (Miss::Withheld, leaf)))
        .chain(extra.map(|leaf| (Miss::Extra, leaf)))
}

pub fn compare(old: &Trial, new: &Trial) -> Verdict {
    let touched: BTreeSet<&str> =
        old.changes.iter().chain(&new.changes).map(|change| change.object.as_str()).collect();
    let (wanted, mut found) = (Outcome::of(old, &touched), Outcome::of(new, &touched));
    found.take_images_of(&wanted, old.is_a_choice());
    // A key that only spells out a `false` has no outcome in either chart.
    if found.is_empty() && !wanted.is_empty() {
        return Verdict::lost("it does nothing now");
    }
    let misses: Vec<(Miss, &Leaf)> = misses(&wanted, &found).collect();
    let does_its_job =
        !wanted.gained.is_disjoint(&found.after) || !wanted.dropped.is_disjoint(&found.dropped);
    let is_harmful = |(miss, (_, path, _)): &&(Miss, &Leaf)| {
        let is_a_mark = ["metadata.labels.", "metadata.annotations.", ".labelSelector."]
            .iter()
            .any(|map| path.contains(map));
        !does_its_job || *miss != Miss::Extra && !is_a_mark
    };
    let harmful = misses.iter().find(is_harmful);
    let Some((miss, (object, path, content))) = harmful.or(misses.first()) else {
        return Verdict::KEPT;
    };
    let what = match path.as_str() {
        "" => object.clone(),
        _ => format!("`{}` in {path} of {object}", content.lines().next().unwrap_or_default()),
    };
    let with = old.setting.value.scalar_text().filter(|_| old.is_a_choice());
    Verdict {
        fate: if harmful.is_some() { Fate::Lost } else { Fate::Changed },
        misses: misses.len(),
        reason: format!(
            "{}it {} {what}",
            with.map(|text| format!("as `{text}`, ")).unwrap_or_default(),
            miss.words()
        ),
    }
}

/// What one trial did to some objects.
#[derive(Default)]
struct Outcome {
    before: BTreeSet<Leaf>,
    after: BTreeSet<Leaf>,
    gained: BTreeSet<Leaf>,
    dropped: BTreeSet<Leaf>,
}

impl Outcome {
    fn of(trial: &Trial, objects: &BTreeSet<&str>) -> Self {
        let mut outcome = Self::default();
        let pairs = trial.before.paired_with(&trial.after).into_iter();
        for (object, sides) in pairs.filter(|(object, _)| objects.contains(object)) {
            let presence = (object.to_owned(), String::new(), String::new());
            let [before, after] = sides.map(|side| {
                let leaves = side.into_iter().flat_map(|seen| seen.leaves());
                let of_object = leaves.map(|(path, content)| (object.to_owned(), path, content));
                of_object.chain(side.map(|_| presence.clone())).collect::<BTreeSet<Leaf>>()
            });
            match sides {
                [None, _] => _ = outcome.gained.insert(presence),
                [_, None] => _ = outcome.dropped.insert(presence),
                _ => {
                    outcome.gained.extend(after.difference(&before).cloned());
                    outcome.dropped.extend(before.difference(&after).cloned());
                }
            }
            outcome.before.extend(before);
            outcome.after.extend(after);
        }
        outcome
    }

    fn is_empty(&self) -> bool {
        self.gained.is_empty() && self.dropped.is_empty()
    }

    /// Images move on with each release. So one counts as the `other` chart's if they agree in the parts that
    /// the key has set. A choice sets no part of an image that it brings.
    fn take_images_of(&mut self, other: &Self, is_a_choice: bool) {
        let parts_set = |outcome: &Self, leaf: &Leaf| {
            let (lead, image) = image_in(&leaf.2)?;
            let mut before = at_place_of(&outcome.before, leaf).filter_map(|it| image_in(&it.2));
            let set = match before.find(|(other, _)| *other == lead) {
                Some((_, before)) => [
                    if image.name() == before.name() { String::new() } else { image.name() },
                    image.tag.replacen(&before.tag, "", 1),
                    // A digest that stays overrides whatever the key has set.
                    if before.digest.is_empty() {
                        image.digest
                    } else {
                        image.digest.replacen(&before.digest, "stays", 1)
                    },
                ],
                None if is_a_choice => [image.name(), String::new(), String::new()],
                None => return None,
            };
            Some((lead.to_owned(), set))
        };
        for leaf in Vec::from_iter(self.gained.difference(&other.gained).cloned()) {
            let set = parts_set(self, &leaf);
            let is_twin = |twin: &&Leaf| set.is_some() && parts_set(other, twin) == set;
            if let Some(twin) = at_place_of(&other.gained, &leaf).find(is_twin) {
                for leaves in [&mut self.gained, &mut self.after] {
                    leaves.remove(&leaf);
                    leaves.insert(twin.clone());
                }
            }
        }
    }

    /// Whether this has the object, and the named item, in which `other` has the leaf. A new item needs none.
    fn has_place_of(&self, (object, path, _): &Leaf, other: &Self) -> bool {
        let has = |leaves: &BTreeSet<Leaf>, item: &str| {
            let next = leaves.range((object.clone(), item.to_owned(), String::new())..).next();
            next.is_some_and(|leaf| leaf.0 == *object && leaf.1.starts_with(item))
        };
        let items = path
            .match_indices("].")
            .map(|(at, _)| &path[..=at])
            .filter(|item| has(&other.before, item));
        [""].into_iter().chain(items).all(|item| has(&self.before, item) || has(&self.after, item))
    }
}

fn at_place_of<'a>(
    leaves: &'a BTreeSet<Leaf>,
    (object, path, _): &Leaf,
) -> impl Iterator<Item = &'a Leaf> {
    let from = leaves.range((object.clone(), path.clone(), String::new())..);
    from.take_while(move |leaf| (&leaf.0, &leaf.1) == (object, path))
}

/// The image that a text ends in, and the flag before it.
fn image_in(text: &str) -> Option<(&str, Image)> {
    let (lead, reference) = text.split_once('=').unwrap_or(("", text));
    Some((lead, Image::parse(reference).filter(Image::has_version)?))
}
