//! Adds entries to maps, and items to lists.

use std::sync::Arc;

use super::{EditContext, Resolver};
use crate::chart::plan::{Addition, Edit, Operation};
use crate::chart::template::{Collection, Definition, Entry, Expr, Tree, WhenEmpty};
use crate::kube::FieldRef;
use crate::support::diagnostic::Result;
use crate::yaml::Node;

impl<'a> Resolver<'a> {
    pub(super) fn with_additions(
        &mut self,
        field: &FieldRef,
        mut tree: Tree<'a>,
        written: &Node,
    ) -> Result<Tree<'a>> {
        let edits = self.index.on(field).into_iter();
        let mut additions: Vec<(&Edit, &Addition)> = edits
            .filter_map(|edit| {
                if let Operation::Add(addition) = &edit.operation {
                    Some((edit, addition))
                } else {
                    None
                }
            })
            .collect();
        // The chart's own items come before those that the installer adds.
        additions.sort_by_key(|(_, addition)| !matches!(addition, Addition::Item(_)));
        // One step adds the entries of all such edits: the merge if there is one, or else the first of them.
        let mut are_entries_added = self.index.merge_on(field).is_some();
        additions.retain(|(_, addition)| {
            !matches!(addition, Addition::Entries(_))
                || !std::mem::replace(&mut are_entries_added, true)
        });
        for (edit, addition) in additions {
            let is_for_map = matches!(addition, Addition::Merged { .. } | Addition::Entries(_));
            let is_for_both = matches!(addition, Addition::Overlaid { takes_list: false, .. });
            if written.is_null()
                || written.is_map() && (is_for_map || is_for_both)
                || written.is_list() && !is_for_map
            {
                tree = self.with_addition(edit, addition, tree)?;
            }
        }
        Ok(tree)
    }

    /// Passes a finished list through the helper that moves some items to its end. So values still
    /// change those items in place.
    pub(super) fn with_last_items(
        &mut self,
        field: &FieldRef,
        tree: Tree<'a>,
        written: &Node,
    ) -> Result<Tree<'a>> {
        let start = self.index.on(field).into_iter().find_map(|edit| {
            if let Operation::Last(start) = edit.operation { Some(start) } else { None }
        });
        let Some(start) = start else { return Ok(tree) };
        // The items keep their positions, by which landings name them.
        let mut last = vec![Tree::Absent; start];
        for position in start..written.items().len() {
            last.push(self.other_field(&field.index(position))?);
        }
        let name = self.name_of(field);
        let list = |tree, part, about| as_argument(tree, true, &format!("{name} {part}"), about);
        let arguments = [
            ("all", list(tree, "unordered", "The list, before some items are moved to its end.")),
            ("last", list(Tree::List(last), "last", "The items that come after what values add.")),
        ];
        let yaml = Expr::helper("withLast", arguments);
        Ok(Tree::Collection(Collection::of_yaml(yaml, WhenEmpty::LeftOut)))
    }

    /// The map with some entries of its own, and those that the helper of an edit makes from a value.
    pub(super) fn merged(
        &mut self,
        edit: &Edit,
        mut existing: Vec<Entry<'a>>,
        given: Expr,
    ) -> Result<Tree<'a>> {
        existing.retain(|(_, tree)| !tree.is_absent());
        if let Operation::Add(Addition::Merged { formula, when_empty, .. }) = &edit.operation {
            let given = self.with_appended(&edit.field, given)?;
            let keys = existing.iter().filter_map(|(key, _)| key.clone()).collect();
            let yaml =
                self.bind(formula, &EditContext::of(edit).about(given).with_own_keys(keys))?;
            let more = Collection::of_yaml(yaml, *when_empty);
            if existing.is_empty() {
                return Ok(Tree::Collection(more));
            }
            existing.push((None, Tree::Splice(more)));
        }
        let map = Tree::Map(existing);
        // A null in a pod template would show in every comparison with the manifests.
        let is_new_in_pod = self.plan.written(&edit.field).is_null()
            && edit.field.path.keys().any(|key| key == "template");
        Ok(if is_new_in_pod {
            map.clone()
                .only_when(Expr::any(map.into_entries().iter().map(|(_, tree)| tree.presence())))
        } else {
            map
        })
    }

    /// A computed map, with the entries that are appended to its field. Its own entries win.
    pub(super) fn with_appended(&mut self, field: &FieldRef, existing: Expr) -> Result<Expr> {
        let mut maps = Vec::new();
        for edit in self.index.on(field) {
            if let Operation::Add(Addition::Entries(formula)) = &edit.operation {
                maps.push(self.bind(formula, &EditContext::of(edit))?);
            }
        }
        maps.extend(Some(existing).filter(|map| *map != Expr::NULL));
        Ok(match maps.len() {
            0 | 1 => maps.pop().unwrap_or(Expr::NULL),
            _ => {
                let copies = maps.into_iter().map(|map| map.or_empty_map().pipe("deepCopy"));
                Expr::Call("mergeOverwrite", copies.collect())
            }
        })
    }

    fn with_entries(&mut self, field: &FieldRef, tree: Tree<'a>) -> Result<Tree<'a>> {
        let more = self.with_appended(field, Expr::NULL)?;
        if let Tree::Collection(collection) = tree.unconditional() {
            let content = self.with_appended(field, collection.content.clone())?;
            return Ok(Tree::Collection(Collection { content, ..collection.clone() })
                .only_when(Expr::any([tree.outer_condition(), more])));
        }
        let entries = tree.clone().into_entries();
        if entries.is_empty() {
            return Ok(tree
                .unless(more.clone(), Tree::Collection(Collection::of(more, WhenEmpty::Printed))));
        }
        let keys = entries.iter().filter_map(|(key, _)| key.as_deref()).map(Expr::str);
        let new = Expr::Call("omit", [more.or_empty_map()].into_iter().chain(keys).collect());
        let presence = Expr::any([tree.presence(), new.clone()]);
        let splice = (None, Tree::Splice(Collection::of(new, WhenEmpty::LeftOut)));
        Ok(Tree::Map(entries.into_iter().chain([splice]).collect()).only_when(presence))
    }

    fn with_addition(
        &mut self,
        edit: &Edit,
        addition: &Addition,
        tree: Tree<'a>,
    ) -> Result<Tree<'a>> {
        let (field, context) = (&edit.field, EditContext::of(edit));
        Ok(match addition {
            Addition::Item(item) => {
                appended(tree, hoist_conditions(self.field(item, self.plan.written(item))?))
            }
            Addition::Items(formula) => {
                let more = self.bind(formula, &context)?;
                match tree.unconditional() {
                    Tree::Collection(collection) if collection.yaml == Expr::Bound.yaml() => {
                        let all = Expr::Call("list", vec![collection.content.clone(), more])
                            .through("concat");
                        Tree::Collection(Collection::of_yaml(all, WhenEmpty::LeftOut))
                    }
                    _ => appended(tree, Tree::Splice(Collection::of(more, WhenEmpty::LeftOut))),
                }
            }
            Addition::Entries(_) => self.with_entries(field, tree)?,
            Addition::Yaml(formula) => {
                let more = Collection::of_yaml(self.bind(formula, &context)?, WhenEmpty::LeftOut);
                appended(tree, Tree::Splice(more))
            }
            Addition::Merged { .. } => match self.index.whole_value_on(field) {
                Some(tie) => {
                    let (inside, entries) = self.split(field, tree);
                    let given = self.given(field, tie, inside)?;
                    self.merged(edit, entries, given)?
                }
                None => self.merged(edit, tree.into_entries(), Expr::NULL)?,
            },
            Addition::Overlaid { formula, takes_list, name, about } => {
                let argument = as_argument(tree, *takes_list, name, about);
                Tree::Collection(Collection::of_yaml(
                    self.bind(formula, &context.about(argument))?,
                    WhenEmpty::LeftOut,
                ))
            }
        })
    }
}

/// A map or list for a helper, which takes either a list or YAML text. What is not a value becomes a definition.
fn as_argument(tree: Tree, takes_list: bool, name: &str, about: &str) -> Expr {
    match tree.unconditional() {
        Tree::Absent => Expr::NULL,
        Tree::Literal(node) if !node.has_children() => Expr::NULL,
        Tree::Collection(collection) if takes_list && is_always_printed(&tree, collection) => {
            collection.content.clone()
        }
        _ => {
            let text = Expr::Defined(Arc::new(Definition::new(name, about, tree)));
            if takes_list {
                Expr::Call("print", vec![text, Expr::str("\n")]).pipe("fromYamlArray")
            } else {
                text
            }
        }
    }
}

/// Whether a computed list is all that there is to its field.
fn is_always_printed(tree: &Tree, collection: &Collection) -> bool {
    collection.yaml == Expr::Bound.yaml()
        && [Expr::ALWAYS, collection.content.clone().not_null()].contains(&tree.outer_condition())
}

fn appended<'a>(list: Tree<'a>, item: Tree<'a>) -> Tree<'a> {
    if item.presence().truth() == Some(false) {
        return list;
    }
    let mut items = list.into_items();
    items.push(item);
    match <[Tree; 1]>::try_from(items) {
        Ok([Tree::Splice(only)]) => Tree::Collection(only),
        Ok(items) => Tree::List(items.into()),
        Err(items) => Tree::List(items),
    }
}

/// A new item is only there for its optional fields, so it is left out while all of them are.
fn hoist_conditions(item: Tree) -> Tree {
    let Tree::Map(mut entries) = item else { return item };
    let mut optional: Vec<&mut Tree> = entries
        .iter_mut()
        .map(|(_, tree)| tree)
        .filter(|tree| tree.presence().truth().is_none())
        .collect();
    let condition = match optional.as_mut_slice() {
        [] => Expr::ALWAYS,
        [only] => {
            let condition = only.presence();
            **only = only.unconditional().clone();
            condition
        }
        several => Expr::any(several.iter().map(|tree| tree.presence())),
    };
    Tree::Map(entries).only_when(condition)
}
