//! The values whose defaults an option changes.
//!
//! values.yaml can hold only one default. The others are in a named template, from which the helper
//! `withOptions` works out the values that are in effect.

use super::cases::{Merger, common, each, those_with};
use crate::chart::ValueSpec;
use crate::chart::key_set::KeySet;
use crate::chart::template::{Definition, Tree};
use crate::chart::values::{Member, Values};
use crate::chart::variant::Variant;
use crate::config::{OptionSet, Options};

use crate::yaml::Node;

/// The default of a value in one variant. `published` is the value as values.yaml has it.
pub fn default_in(variant: &Variant, published: &ValueSpec, variants: &[Variant]) -> Option<Node> {
    let own = variant.spec(&published.key)?;
    let first = variants.iter().find_map(|variant| variant.spec(&published.key))?;
    Some(with_changes(&published.default, first.written(), own.written()))
}

/// Makes the changes from `old` to `new` in a default that the maintainer may have changed too.
fn with_changes(default: &Node, old: &Node, new: &Node) -> Node {
    if old == new {
        return default.clone();
    } else if default == old || !default.is_map() || !new.is_map() {
        return new.clone();
    }
    let keys = default.keys().chain(new.keys().filter(|key| default.get(key).is_none()));
    Node::map(
        keys.map(|key| (key, with_changes(&default[key], &old[key], &new[key])))
            .filter(|(_, node)| !node.is_null()),
    )
}

/// Finds the values whose defaults differ between variants, and says so in their descriptions.
/// The results are their keys, and the table of their defaults.
pub fn merge(
    merger: &mut Merger,
    options: &Options,
    variants: &[Variant],
    values: &mut Values,
) -> (KeySet, Definition) {
    let all = variants.iter().map(|variant| (&variant.analysis.on, variant)).collect();
    let (mut keys, mut rows) = (KeySet::default(), Vec::new());
    for published in values.all().into_iter().cloned().collect::<Vec<_>>() {
        let defaults = those_with(&all, |variant| default_in(variant, &published, variants));
        if defaults.is_empty() || common(&defaults).is_some() {
            continue;
        }
        let changed =
            those_with(&defaults, |own| Some(own).filter(|own| **own != published.default));
        let changing: OptionSet = changed
            .iter()
            .filter(|(on, _)| on.len() == 1)
            .flat_map(|(on, _)| on.iter().copied())
            .collect();
        if !changing.is_empty()
            && let Some(Member::Value(spec)) = values.find(&published.key)
        {
            spec.description +=
                &format!(" The default changes with {}.", options.describe(&changing));
        }
        let current = match common(&changed) {
            Some(&only) => Tree::literal(only.clone()),
            None => merger.tree(each(&defaults, |own| Tree::literal(own.clone()))),
        };
        let key = Node::list(published.key.parts().iter().map(|part| part.as_str().into()));
        let is_changed = merger.presence(&each(&defaults, |own| *own != published.default));
        rows.push(
            Tree::map([
                ("key", Tree::literal(key)),
                ("default", Tree::literal(published.default)),
                ("current", current),
            ])
            .only_when(is_changed),
        );
        keys.insert(published.key);
    }
    let about = "The values whose defaults the options change: as values.yaml has each, and as the options make it.";
    (keys, Definition::new("optionDefaults", about, Tree::List(rows)))
}
