//! What each option changes in the manifests.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::chart::Blueprint;
use crate::config::ChartOption;
use crate::kube::{Id, Object, Segment};
use crate::support::pairing::Pairing;
use crate::yaml::{NULL, Node, Path};

#[derive(Serialize)]
pub struct OptionChanges {
    /// The option's key, with `=MEMBER` for a member of an enum.
    option: String,
    adds: Vec<String>,
    removes: Vec<String>,
    /// Each is an object and a field.
    changes: Vec<String>,
    /// The options that it cannot be on with.
    conflicts: Vec<String>,
}

pub fn of_chart(plain: &Blueprint) -> Vec<OptionChanges> {
    let before = by_stable_name(plain);
    let describe = |variant: &Blueprint| {
        let (option, after) = (variant.options.concat(), by_stable_name(variant));
        let only_in = |one: &BTreeMap<Id, &Object>, other: &BTreeMap<Id, &Object>| {
            one.keys().filter(|id| !other.contains_key(id)).map(Id::to_string).collect()
        };
        let mut changes = Vec::new();
        for (id, old, new) in before.iter().filter_map(|(id, old)| Some((id, old, after.get(id)?)))
        {
            collect_changes(&old.root, &new.root, &format!("{id} "), &mut changes);
        }
        let conflicts = plain
            .conflicts
            .iter()
            .filter(|conflict| conflict.iter().any(|member| member.to_string() == option));
        let others = |conflict: &Vec<ChartOption>| {
            conflict
                .iter()
                .map(ChartOption::to_string)
                .filter(|other| *other != option)
                .collect::<Vec<_>>()
                .join(" and ")
        };
        OptionChanges {
            adds: only_in(&after, &before),
            removes: only_in(&before, &after),
            changes,
            conflicts: conflicts.map(others).collect(),
            option,
        }
    };
    plain.singles().map(describe).collect()
}

fn by_stable_name(blueprint: &Blueprint) -> BTreeMap<Id, &Object> {
    blueprint.manifests.objects.iter().map(|object| (object.plain_id().stable(), object)).collect()
}

/// `at` is how the fields below start. Contents are left out, since they may be a Secret's.
fn collect_changes(old: &Node, new: &Node, at: &str, changes: &mut Vec<String>) {
    let (is_list, before) = (old.is_list() && new.is_list(), changes.len());
    let children: Vec<(String, &Node, &Node)> = match is_list {
        _ if old == new => return,
        true => paired_items(old, new),
        false if old.is_map() && new.is_map() => old
            .paired_with(new)
            .into_keys()
            .map(|key| (Path::default().key(key).to_string(), &old[key], &new[key]))
            .collect(),
        false => Vec::new(),
    };
    for (step, old, new) in children {
        collect_changes(old, new, &format!("{at}{step}."), changes);
    }
    if changes.len() == before {
        let how = match (old.is_null(), new.is_null()) {
            (true, _) => "added",
            (_, true) => "removed",
            _ if is_list => "reordered",
            _ => "changed",
        };
        changes.push(format!("{} ({how})", at.trim_end_matches('.')));
    }
}

/// The items of two lists, by how a rule would name them. Null stands for one that a list lacks.
fn paired_items<'a>(old: &'a Node, new: &'a Node) -> Vec<(String, &'a Node, &'a Node)> {
    let [old, new] =
        [old, new].map(|list| Vec::from_iter(Segment::of_items(list, "name").zip(list.items())));
    let item = |side: Option<&(Segment, &'a Node)>| side.map_or(&NULL, |(_, item)| *item);
    let pairing = Pairing::new(&old, &new).by(|(step, _), (other, _)| step == other);
    pairing
        .all()
        .filter_map(|[old, new]| Some((old.or(new)?.0.to_string(), item(old), item(new))))
        .collect()
}

impl fmt::Display for OptionChanges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.option)?;
        for (verb, lines) in [
            ("adds", &self.adds),
            ("removes", &self.removes),
            ("changes", &self.changes),
            ("not with", &self.conflicts),
        ] {
            for line in lines {
                write!(f, "\n    {verb} {line}")?;
            }
        }
        Ok(())
    }
}
