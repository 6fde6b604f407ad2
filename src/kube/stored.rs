//! An object before and after an upgrade, as the API server sees it when it validates the update.

use super::{Object, defaults, quantity};
use crate::yaml::{Data, Node, Path};

/// Maps whose keys are the user's, so that an entry with an empty value still counts.
const FREE_MAPS: [&str; 9] = [
    "annotations",
    "binaryData",
    "data",
    "labels",
    "matchLabels",
    "nodeSelector",
    "parameters",
    "stringData",
    "volumeAttributes",
];
/// Go does not hold these by a pointer, so it cannot tell an empty one from none.
const PLAIN_MAPS: [&str; 4] = ["limits", "metadata", "requests", "resources"];
/// An empty name asks for no class, whereas a missing one asks for the default class.
const EMPTY_TEXT_COUNTS: &str = "storageClassName";
/// Under server-side apply, an object that gains one of these has changed, even if the map is empty.
const COMPARED_STRICTLY: [&str; 3] = ["binaryData", "data", "parameters"];

const AMOUNTS: [&str; 2] = ["divisor", "sizeLimit"];
const MAPS_OF_AMOUNTS: [&str; 3] = ["limits", "overhead", "requests"];

/// Both states of an object of a built-in kind, with their defaults, and with one spelling for each value.
pub(super) struct Update {
    pub old: Node,
    pub new: Node,
    /// The defaults of the old object that the new one still has. Helm does not own them, so it leaves them.
    pub left_over: Vec<Path>,
}

impl Update {
    pub fn of(before: &Object, after: &Object) -> Self {
        let [mut old, mut new] = [before, after].map(|object| object.root.clone());
        drop_empty_fields(&mut old);
        drop_empty_fields(&mut new);
        for key in COMPARED_STRICTLY {
            if before.root[key].is_null() && after.root[key].is_map() {
                new.set(key, after.root[key].clone());
            }
        }
        let mut left_over = Vec::new();
        for field in defaults::fill_in(&before.id.kind, &mut old) {
            if new.find(&field).is_none() && new.at(&field.parent()).is_map() {
                new.put(&field, old.at(&field).clone());
                left_over.push(field);
            }
        }
        defaults::fill_in(&after.id.kind, &mut new);
        respell_amounts(&mut old);
        respell_amounts(&mut new);
        Self { old, new, left_over }
    }

    /// The old and the new state of a field.
    pub fn at(&self, dotted: &str) -> [&Node; 2] {
        [&self.old, &self.new].map(|root| root.at(&Path::of(dotted)))
    }
}

fn drop_empty_fields(node: &mut Node) {
    match &mut node.data {
        Data::List(items) => items.iter_mut().for_each(drop_empty_fields),
        Data::Map(entries) => entries.retain(|key, value| {
            let is_free = FREE_MAPS.contains(&key);
            if !is_free {
                drop_empty_fields(value);
            }
            match &value.data {
                Data::Str(text) => !text.is_empty() || key == EMPTY_TEXT_COUNTS,
                Data::List(items) => !items.is_empty(),
                Data::Map(entries) if is_free || PLAIN_MAPS.contains(&key) => !entries.is_empty(),
                _ => true,
            }
        }),
        _ => {}
    }
}

fn respell_amounts(node: &mut Node) {
    let respell = |amount: &mut Node| {
        if let Some(billionths) = quantity::billionths(amount) {
            *amount = format!("{billionths}n").as_str().into();
        }
    };
    match &mut node.data {
        Data::List(items) => items.iter_mut().for_each(respell_amounts),
        Data::Map(entries) => {
            for (key, value) in entries.iter_mut() {
                match (key, &mut value.data) {
                    (key, _) if FREE_MAPS.contains(&key) => {}
                    (key, _) if AMOUNTS.contains(&key) => respell(value),
                    (key, Data::Map(amounts)) if MAPS_OF_AMOUNTS.contains(&key) => {
                        amounts.iter_mut().for_each(|(_, amount)| respell(amount));
                    }
                    _ => respell_amounts(value),
                }
            }
        }
        _ => {}
    }
}
