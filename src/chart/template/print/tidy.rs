//! Rearranges the tree of an object for its readers. What it renders stays the same.

use serde_json::Value;

use crate::chart::template::{Collection, Entry, Expr, Tree, WhenEmpty};
use crate::helm::Key;

/// The variable that holds the labels by which a workload selects its pods.
pub const SELECTOR_LABELS: &str = "$selectorLabels";

/// It takes this many optional fields to make one call for all of them worth while.
const MIN_TO_FOLD: usize = 2;

/// A workload's selector, and then the maps that may repeat its labels.
const LABEL_MAPS: [&[&str]; 3] = [
    &["spec", "selector", "matchLabels"],
    &["spec", "template", "metadata", "labels"],
    &["metadata", "labels"],
];

/// Puts names first, and folds the fields that are only there once a value is set.
pub fn tidied<'a>(tree: Tree<'a>, is_unset: &impl Fn(&Key) -> bool) -> Tree<'a> {
    let boxed = |tree: Box<Tree<'a>>| Box::new(tidied(*tree, is_unset));
    match tree {
        Tree::Map(entries) => {
            let mut entries: Vec<Entry> =
                entries.into_iter().map(|(key, tree)| (key, tidied(tree, is_unset))).collect();
            put_name_first(&mut entries);
            fold_optional_fields(&mut entries, is_unset);
            Tree::Map(entries)
        }
        Tree::List(items) => {
            Tree::List(items.into_iter().map(|item| tidied(item, is_unset)).collect())
        }
        Tree::OnlyWhen(condition, tree) => Tree::OnlyWhen(condition, boxed(tree)),
        Tree::Choice { when, then, otherwise } => {
            Tree::Choice { when, then: boxed(then), otherwise: boxed(otherwise) }
        }
        other => other,
    }
}

fn put_name_first(entries: &mut [Entry]) {
    let rank = |key: Option<&str>| {
        ["name", "namespace", "image"].iter().position(|first| key == Some(first))
    };
    if entries.iter().any(|(key, _)| key.as_deref() == Some("name")) {
        entries.sort_by_key(|(key, _)| rank(key.as_deref()).unwrap_or(usize::MAX));
    }
}

fn fold_optional_fields(entries: &mut Vec<Entry>, is_unset: &impl Fn(&Key) -> bool) {
    let group_of = |(name, tree): &Entry| {
        let key =
            plain_value(tree).filter(|key| name.as_deref() == Some(key.last()) && is_unset(key))?;
        key.groups().next_back()
    };
    let Some(group) = entries.iter().rev().find_map(group_of) else { return };
    let is_folded = |entry: &Entry| group_of(entry).as_ref() == Some(&group);
    if entries.iter().filter(|entry| is_folded(entry)).count() < MIN_TO_FOLD {
        return;
    }
    let names = entries
        .extract_if(.., |entry| is_folded(entry))
        .filter_map(|(name, _)| Some(Expr::str(&name?)));
    let picked =
        Expr::Call("pick", [Expr::Value(group.clone())].into_iter().chain(names).collect());
    entries.push((
        None,
        Tree::Splice(Collection::of_yaml(picked.through("setFields"), WhenEmpty::LeftOut)),
    ));
}

/// The value that a field is, if the field is left out exactly while that is null or an empty map or list.
fn plain_value<'t>(tree: &'t Tree) -> Option<&'t Key> {
    match (tree.unconditional(), tree.outer_condition()) {
        (
            Tree::Collection(collection @ Collection { content: Expr::Value(key), .. }),
            condition,
        ) => (condition == Expr::ALWAYS
            && *collection == Collection::of(collection.content.clone(), WhenEmpty::LeftOut))
        .then_some(key),
        (Tree::Scalar(value @ Expr::Value(key), _), condition) => {
            (condition == value.clone().not_null()).then_some(key)
        }
        _ => None,
    }
}

/// Makes the maps that have all of a selector's labels read them from [`SELECTOR_LABELS`], and
/// gives those labels.
pub fn take_out_selector_labels(tree: &mut Tree) -> Option<Vec<(String, String)>> {
    let selector = entries_at(tree, LABEL_MAPS[0])?;
    let labels: Vec<_> = selector.iter().map(plain_label).collect::<Option<_>>()?;
    if labels.len() < 2 {
        return None;
    }
    let is_shared = |entry: &Entry| plain_label(entry).is_some_and(|label| labels.contains(&label));
    for path in LABEL_MAPS {
        let Some(entries) = entries_at(tree, path) else { continue };
        if entries.iter().filter(|entry| is_shared(entry)).count() < labels.len() {
            continue;
        }
        entries.retain(|entry| !is_shared(entry));
        for (_, tree) in entries.iter_mut() {
            shorten_own_keys(tree, &labels);
        }
        let yaml = Expr::Call("toYaml", vec![Expr::Variable(SELECTOR_LABELS)]);
        entries.insert(0, (None, Tree::Splice(Collection::of_yaml(yaml, WhenEmpty::Printed))));
    }
    Some(labels)
}

fn plain_label((key, tree): &Entry) -> Option<(String, String)> {
    let Tree::Literal(node) = tree else { return None };
    let is_plain =
        |text: &&str| text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
    Some((key.as_deref().filter(is_plain)?.to_owned(), node.as_str().filter(is_plain)?.to_owned()))
}

/// A helper that adds labels is told the keys that are there already.
fn shorten_own_keys(tree: &mut Tree, labels: &[(String, String)]) {
    let Tree::Splice(Collection { content: Expr::Helper { argument, .. }, .. }) = tree else {
        return;
    };
    let Expr::Arguments(named) = &mut **argument else { return };
    for (_, argument) in named.iter_mut().filter(|(name, _)| *name == "own") {
        let Expr::Constant(Value::Array(keys)) = argument else { continue };
        keys.retain(|key| labels.iter().all(|(shared, _)| key != shared));
        let shared = Expr::Call("keys", vec![Expr::Variable(SELECTOR_LABELS)]);
        *argument = if keys.is_empty() {
            shared
        } else {
            Expr::Call("concat", vec![shared, argument.clone()])
        };
    }
}

/// The entries of the map at a path, if no condition is on the way.
fn entries_at<'t, 'a>(tree: &'t mut Tree<'a>, path: &[&str]) -> Option<&'t mut Vec<Entry<'a>>> {
    if matches!(tree, Tree::Literal(node) if node.is_map()) {
        *tree = Tree::Map(std::mem::take(tree).into_entries());
    }
    let Tree::Map(entries) = tree else { return None };
    let Some((first, rest)) = path.split_first() else { return Some(entries) };
    entries_at(&mut entries.iter_mut().find(|(key, _)| key.as_deref() == Some(first))?.1, rest)
}
