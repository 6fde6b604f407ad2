//! Says once what many fields have in common. A type that a CRD embeds in many places, such as a
//! container, changes in all of them.

use std::collections::{BTreeMap, BTreeSet};

use super::sections::Entry;
use crate::check::compat::Finding;

/// The kinds whose item is a path in a schema, perhaps with a detail after a colon.
const ABOUT_FIELDS: [&str; 4] = ["default-", "field-", "rule-", "schema-"];
const MIN_SHARING: usize = 3;
/// The parts in which paths differ are spelled out if they take no more room than this.
const MAX_SPELLED: usize = 48;

/// The findings that share the end of their path, the largest group first, and then the others.
pub fn split<'a>(entries: &[Entry<'a>]) -> (Vec<Vec<Entry<'a>>>, Vec<Entry<'a>>) {
    let mut by_end: BTreeMap<_, Vec<Entry>> = BTreeMap::new();
    let mut others = Vec::new();
    for &entry @ Entry { finding, .. } in entries {
        let (path, detail) = path_and_detail(finding);
        let last_field = path.trim_end_matches(".*").rfind('.').map(|at| &path[at..]);
        match last_field.filter(|_| ABOUT_FIELDS.iter().any(|it| finding.kind.starts_with(it))) {
            Some(end) => {
                let values =
                    entry.values().map(|sides| sides.map(|side| side.map(ToString::to_string)));
                by_end.entry((end, detail, values, &finding.waived)).or_default().push(entry);
            }
            None => others.push(entry),
        }
    }
    let (mut shared, few): (Vec<_>, Vec<_>) =
        by_end.into_values().partition(|group| group.len() >= MIN_SHARING);
    shared.sort_by_key(|group| std::cmp::Reverse(group.len()));
    others.extend(few.into_iter().flatten());
    others.sort_by_key(|entry| entry.finding);
    (shared, others)
}

/// One item for a group of [`split`], as `v1.spec.{a,b}.name` or `v1.spec.….name`.
pub fn item(group: &[Entry]) -> String {
    let paths: BTreeSet<Vec<&str>> =
        group.iter().map(|it| path_and_detail(it.finding).0.split('.').collect()).collect();
    let Some(first) = paths.first().filter(|_| paths.len() > 1) else {
        return group[0].finding.item.clone();
    };
    // Each path keeps at least one part between the start and the end that they share.
    let room = paths.iter().map(Vec::len).min().unwrap_or(1) - 1;
    let same_end = |at: &usize| paths.iter().all(|it| it[it.len() - at] == first[first.len() - at]);
    let end = (1..=room).take_while(same_end).count();
    let start =
        (0..room - end).take_while(|at| paths.iter().all(|it| it[*at] == first[*at])).count();
    let middles: Vec<String> = paths.iter().map(|it| it[start..it.len() - end].join(".")).collect();
    let spelled = format!("{{{}}}", middles.join(","));
    let middle = if spelled.len() <= MAX_SPELLED { &spelled } else { "…" };
    let path = [&first[..start], &[middle], &first[first.len() - end..]].concat().join(".");
    path + path_and_detail(group[0].finding).1
}

fn path_and_detail(finding: &Finding) -> (&str, &str) {
    finding.item.split_at(finding.item.find(": ").unwrap_or(finding.item.len()))
}
