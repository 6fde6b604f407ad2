//! Gives the rules of a role more rights or fewer, with as few changes as it takes.

use std::collections::{BTreeMap, BTreeSet};

use crate::kube::rbac::{Permission, permissions_of};
use crate::yaml::Node;

const LISTS: [&str; 5] = ["verbs", "resourceNames", "resources", "nonResourceURLs", "apiGroups"];

type Rights = BTreeSet<Permission>;

/// The rules of a role that holds in `reach`.
pub fn regrouped(rules: &[Node], reach: &str, added: &Rights, removed: &Rights) -> Vec<Node> {
    let rights = |rules: &[Node]| Rights::from_iter(permissions_of(rules, reach));
    let before = rights(rules);
    let mut rules: Vec<Node> =
        rules.iter().filter_map(|rule| without(rule, reach, removed)).collect();
    let all: Rights = before.difference(removed).chain(added).cloned().collect();

    let mut lacking: BTreeMap<_, BTreeSet<&str>> = BTreeMap::new();
    let left = rights(&rules);
    for right in all.iter().filter(|right| !right.is_among(&left)) {
        lacking
            .entry((&right.group, &right.resource, &right.name))
            .or_default()
            .insert(&right.verb);
    }
    for ((group, resource, name), verbs) in lacking {
        let new = rule(rules.first(), group, resource, name, &verbs);
        let needs = rights(std::slice::from_ref(&new));
        if needs.is_subset(&rights(&rules)) {
            continue;
        }
        let widened = |(at, list): (usize, &str)| {
            let wider = with(&rules[at], list, &new[list])?;
            let granted = rights(std::slice::from_ref(&wider));
            (needs.is_subset(&granted) && granted.is_subset(&all)).then_some((at, wider))
        };
        let places = LISTS[..4].iter().flat_map(|list| (0..rules.len()).map(move |at| (at, *list)));
        match places.into_iter().find_map(widened) {
            Some((at, wider)) => rules[at] = wider,
            None => {
                let order = |rule: &Node| {
                    ["apiGroups", "resources"]
                        .map(|list| rule[list].items().first().map(|first| first.text().to_owned()))
                };
                let is_sorted = rules.is_sorted_by_key(|rule| order(rule)[0].clone());
                let fits = |rule: &Node| {
                    if is_sorted {
                        order(rule) <= order(&new)
                    } else {
                        order(rule)[0] == order(&new)[0]
                    }
                };
                let otherwise = if is_sorted { 0 } else { rules.len() };
                rules.insert(rules.iter().rposition(fits).map_or(otherwise, |at| at + 1), new);
            }
        }
    }
    rules
}

/// A rule that grants none of some rights. It may lose others along with those.
fn without(rule: &Node, reach: &str, removed: &Rights) -> Option<Node> {
    let mut rule = rule.clone();
    // First the words that grant nothing else, and then the resources that still grant any.
    for (list, is_forced) in LISTS
        .map(|list| (list, false))
        .into_iter()
        .chain([("resources", true), ("nonResourceURLs", true)])
    {
        let stays = |word: &&Node| {
            let mut alone = rule.clone();
            alone.set(list, Node::list([(*word).clone()]));
            let mut rights = permissions_of(&[alone], reach).into_iter();
            if is_forced {
                rights.all(|right| !removed.contains(&right))
            } else {
                rights.any(|right| !removed.contains(&right))
            }
        };
        let words: Vec<Node> = rule[list].items().iter().filter(stays).cloned().collect();
        if words.len() < rule[list].items().len() {
            words.first()?;
            rule.set(list, Node::list(words));
        }
    }
    Some(rule)
}

/// A rule with more words in a list that it has. A sorted list stays so.
fn with(rule: &Node, list: &str, more: &Node) -> Option<Node> {
    let mut words = rule.get(list)?.items().to_vec();
    let is_sorted = words.is_sorted_by_key(|word| word.text().to_owned());
    words.extend(Vec::from_iter(more.items().iter().filter(|word| !words.contains(word)).cloned()));
    if is_sorted {
        words.sort_by(|a, b| a.text().cmp(b.text()));
    }
    let mut rule = rule.clone();
    rule.set(list, Node::list(words));
    Some(rule)
}

/// A new rule, with its keys in the order of a model's.
fn rule(
    model: Option<&Node>,
    group: &str,
    resource: &str,
    name: &str,
    verbs: &BTreeSet<&str>,
) -> Node {
    let list = |word: &str| Node::list([word.into()]);
    let mut entries = match resource.starts_with('/') {
        true => vec![("nonResourceURLs", list(resource))],
        false => vec![("apiGroups", list(group)), ("resources", list(resource))],
    };
    entries.extend((name != "*").then(|| ("resourceNames", list(name))));
    entries.push(("verbs", Node::list(verbs.iter().map(|verb| (*verb).into()))));
    if let Some(model) =
        model.filter(|model| entries.iter().all(|(key, _)| model.get(key).is_some()))
    {
        entries.sort_by_key(|(key, _)| model.keys().position(|known| known == *key));
    }
    Node::map(entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_rules_end_with_the_rights_that_are_asked_for() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut draw = || -> Vec<Node> {
            let mut some = |words: [&str; 3]| {
                Node::list(
                    words.into_iter().filter(|_| random.bool()).chain([words[0]]).map(Node::from),
                )
            };
            let mut rule = || {
                Node::map([
                    ("apiGroups", some(["", "apps", "batch"])),
                    ("resources", some(["a", "b", "c"])),
                    ("verbs", some(["get", "list", "watch"])),
                ])
            };
            vec![rule(), rule()]
        };
        for _ in 0..200 {
            let [old, new] = [draw(), draw()];
            let [had, wanted] =
                [&old, &new].map(|rules| Rights::from_iter(permissions_of(rules, "*")));
            let rules = regrouped(&old, "*", &(&wanted - &had), &(&had - &wanted));
            assert_eq!(Rights::from_iter(permissions_of(&rules, "*")), wanted);
        }
    }
}
