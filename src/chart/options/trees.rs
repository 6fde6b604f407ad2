//! Merges the trees that a field has in the variants into one tree with conditions.

use std::collections::{HashMap, HashSet};

use super::cases::{Cases, Merger, common, each, those_with};
use super::slots::{self, Identity};
use crate::chart::template::{Collection, Entry, Expr, Tree, WhenEmpty};
use crate::kube::args;
use crate::yaml::Node;

#[derive(Clone, Copy, PartialEq)]
enum Container {
    Map,
    List,
}

impl Merger<'_> {
    /// A variant that lacks the field has an absent tree.
    pub fn tree<'t>(&mut self, mut cases: Cases<Tree<'t>>) -> Tree<'t> {
        if common(&cases).is_some() {
            return cases.swap_remove(0).1;
        }
        let is_there = self.presence(&each(&cases, |tree| !tree.is_absent()));
        cases.retain(|(_, tree)| !tree.is_absent());
        let bodies = each(&cases, Tree::unconditional);
        let (conditions, body) = match (common(&bodies), container(&bodies)) {
            (Some(&same), _) => (each(&cases, Tree::outer_condition), same.clone()),
            // A computed map or list that is taken apart no longer leaves its key out by itself.
            (None, Some(container)) => (
                each(&cases, Tree::presence),
                self.children(container, each(&bodies, |&tree| tree.clone().into_entries())),
            ),
            (None, None) => (
                each(&cases, Tree::outer_condition),
                self.computed(&bodies).unwrap_or_else(|| self.choice(&bodies)),
            ),
        };
        body.only_when(Expr::all([is_there, self.condition(&conditions)]))
    }

    fn children<'t>(&mut self, container: Container, mut cases: Cases<Vec<Entry<'t>>>) -> Tree<'t> {
        for (_, entries) in &mut cases {
            entries.retain(|(_, tree)| !tree.is_absent());
        }
        let has_children = self.presence(&each(&cases, |entries| !entries.is_empty()));
        cases.retain(|(_, entries)| !entries.is_empty());
        let unkeyed = self.items(&each(&cases, |entries| {
            entries.iter().filter(|(key, _)| key.is_none()).map(|(_, item)| item).collect()
        }));
        let (empty, merged) = match container {
            Container::List => (Node::empty_list(), Tree::List(unkeyed)),
            Container::Map => {
                let splices = unkeyed.into_iter().map(|splice| (None, splice));
                (
                    Node::empty_map(),
                    Tree::Map(self.entries(&cases).into_iter().chain(splices).collect()),
                )
            }
        };
        Tree::literal(empty).unless(has_children, merged)
    }

    fn entries<'t>(&mut self, cases: &Cases<Vec<Entry<'t>>>) -> Vec<Entry<'t>> {
        let by_key: Cases<HashMap<&String, &Tree>> = each(cases, |entries| {
            entries.iter().filter_map(|(key, tree)| Some((key.as_ref()?, tree))).collect()
        });
        let mut seen = HashSet::new();
        let keys = cases
            .iter()
            .flat_map(|(_, entries)| entries)
            .filter_map(|(key, _)| key.as_ref())
            .filter(|key| seen.insert(*key));
        let merged = |key: &String| {
            (
                Some(key.clone()),
                self.tree(each(&by_key, |trees| {
                    trees.get(key).map(|&tree| tree.clone()).unwrap_or_default()
                })),
            )
        };
        keys.map(merged).collect()
    }

    fn items<'t>(&mut self, cases: &Cases<Vec<&Tree<'t>>>) -> Vec<Tree<'t>> {
        let merged = |slot: HashMap<usize, usize>| {
            let item = |case: usize, items: &[&Tree<'t>]| {
                slot.get(&case).map(|&at| items[at].clone()).unwrap_or_default()
            };
            self.tree(
                cases
                    .iter()
                    .enumerate()
                    .map(|(case, (on, items))| (*on, item(case, items)))
                    .collect(),
            )
        };
        slots::arrange(&identities(cases)).into_iter().map(merged).collect()
    }

    /// One computed map or list for all variants, if each has one.
    fn computed<'t>(&mut self, cases: &Cases<&Tree<'t>>) -> Option<Tree<'t>> {
        let parts = those_with(cases, |tree| {
            if let Tree::Collection(collection) | Tree::Splice(collection) = tree {
                Some(collection)
            } else {
                None
            }
        });
        // A merged expression works out every variant's part, and `required` must only stop its own.
        let may_stop = cases
            .iter()
            .any(|(_, tree)| tree.uses(&|expr| matches!(expr, Expr::Call("required", _))));
        if parts.len() < cases.len() || may_stop {
            return None;
        }
        let is_splice = *common(&each(cases, |tree| tree.is_splice()))?;
        let when_empty = common(&each(&parts, |part| part.when_empty))
            .copied()
            .or(is_splice.then_some(WhenEmpty::LeftOut))?;
        // Contents that are printed differently may be of different types.
        let yaml = (*common(&each(&parts, |part| &part.yaml))?).clone();
        let merged = Collection {
            content: self.expr(&each(&parts, |part| part.content.clone())),
            yaml,
            when_empty,
        };
        Some(if is_splice { Tree::Splice(merged) } else { Tree::Collection(merged) })
    }

    fn choice<'t>(&mut self, cases: &Cases<&Tree<'t>>) -> Tree<'t> {
        let first = cases[0].1;
        self.changes(&first, cases)
            .into_iter()
            .fold(first.clone(), |tree, (when, &other)| tree.unless(when, other.clone()))
    }
}

/// Whether the trees are all maps or all lists. A computed one counts as either.
fn container(cases: &Cases<&Tree>) -> Option<Container> {
    let of_tree = |tree: &&Tree| match tree {
        Tree::Collection(_) => None,
        Tree::Map(_) => Some(Some(Container::Map)),
        Tree::List(_) => Some(Some(Container::List)),
        Tree::Literal(node) if node.is_map() => Some(Some(Container::Map)),
        Tree::Literal(node) if node.is_list() => Some(Some(Container::List)),
        _ => Some(None),
    };
    *common(&those_with(cases, of_tree))?
}

/// An item is known by its name or its flag, or else by its content.
#[derive(PartialEq)]
enum Mark<'i, 't> {
    Splice,
    Name(&'i str),
    Content(&'i Tree<'t>),
}

impl<'i, 't> Mark<'i, 't> {
    fn of(item: &'i Tree<'t>) -> Self {
        let name = match item.unconditional() {
            Tree::Splice(_) => return Self::Splice,
            Tree::Map(entries) => entries
                .iter()
                .find(|(key, _)| key.as_deref() == Some("name"))
                .and_then(|(_, name)| written_text(name)),
            Tree::Literal(node) if node.is_map() => node["name"].as_str(),
            word => written_text(word).map(|word| args::flag_of(word).unwrap_or(word)),
        };
        name.map_or(Self::Content(item.unconditional()), Self::Name)
    }
}

fn written_text<'i>(tree: &'i Tree) -> Option<&'i str> {
    match tree {
        Tree::Literal(node) => node.as_str(),
        Tree::Text(text) => Some(text.written()),
        _ => None,
    }
}

fn identities<'v>(cases: &Cases<'v, Vec<&Tree>>) -> Cases<'v, Vec<Identity>> {
    let mut marks: Vec<Mark> = Vec::new();
    let mut identify = |mark| {
        marks.iter().position(|known| *known == mark).unwrap_or_else(|| {
            marks.push(mark);
            marks.len() - 1
        })
    };
    let mut found: Cases<Vec<Identity>> = cases
        .iter()
        .map(|(on, items)| (*on, items.iter().map(|item| identify(Mark::of(item))).collect()))
        .collect();

    // A nameless item that takes the position of one that is gone is that item, changed.
    let plain = found.first().map(|(_, items)| items.clone()).unwrap_or_default();
    for (_, items) in &mut found {
        let present = items.clone();
        for (new, old) in items.iter_mut().zip(&plain) {
            let are_nameless =
                [*new, *old].iter().all(|&identity| matches!(marks[identity], Mark::Content(_)));
            if are_nameless && !plain.contains(new) && !present.contains(old) {
                *new = *old;
            }
        }
    }
    found
}
