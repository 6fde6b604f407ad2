//! The values whose defaults an option changes.
//!
//! A template cannot tell a default of values.yaml from what an installer has set. So values.yaml leaves these
//! unset, and the helper `withOptionDefaults` fills them in from a named template.

use super::cases::{Merger, common, each, those_with};
use crate::chart::ValueSpec;
use crate::chart::defaults_file::is_never_empty;
use crate::chart::template::{Definition, Tree};
use crate::chart::value_spec::Listing;
use crate::chart::values::{Member, Values};
use crate::chart::variant::Variant;
use crate::config::{OptionSet, Options};
use crate::kube::Shape;
use serde_json::json;

use crate::yaml::Node;

/// The default of a value in one variant. `published` is the value as the chart declares it.
pub fn default_in(variant: &Variant, published: &ValueSpec, variants: &[Variant]) -> Option<Node> {
    let in_variant = variant.spec(&published.key)?;
    let first = variants.iter().find_map(|variant| variant.spec(&published.key))?;
    Some(with_changes(&published.default, first.written(), in_variant.written()))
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

/// Marks the values whose defaults differ between variants, and gives the table of those defaults.
pub fn merge(
    merger: &mut Merger,
    options: &Options,
    variants: &[Variant],
    values: &mut Values,
) -> Option<Definition> {
    let all = variants.iter().map(|variant| (&variant.analysis.on, variant)).collect();
    let mut rows = Vec::new();
    for key in Vec::from_iter(values.all().into_iter().map(|spec| spec.key.clone())) {
        let Some(Member::Value(spec)) = values.find(&key) else { continue };
        let defaults = those_with(&all, |variant| default_in(variant, spec, variants));
        if defaults.is_empty() || common(&defaults).is_some() {
            continue;
        }
        let changing =
            defaults.iter().filter(|(on, default)| on.len() == 1 && *default != spec.default);
        let changing: OptionSet = changing.flat_map(|(on, _)| on.iter().copied()).collect();
        if !changing.is_empty() {
            spec.description +=
                &format!(" The default changes with {}.", options.describe(&changing));
        }
        spec.varies_with_options = true;
        if spec.unset.is_none() {
            spec.listing = Listing::CommentedOut;
        }
        let as_if_unset = match &spec.unset {
            Some(_) if spec.shape != Shape::Str => json!([null, ""]),
            Some(_) => json!([null]),
            None if spec.is_null_the_default() => json!([null]),
            None => json!([]),
        };
        let as_if_unset = Some(Node::from(&as_if_unset)).filter(Node::has_children);
        let default = merger.tree(each(&defaults, |default| Tree::literal(default.clone())));
        rows.push(Tree::map([
            ("key", Tree::literal(key.parts().join("/").as_str())),
            ("asIfUnset", as_if_unset.map_or(Tree::Absent, Tree::literal)),
            ("neverEmpty", if is_never_empty(spec) { Tree::literal(true) } else { Tree::Absent }),
            ("default", default),
        ]));
    }
    let about =
        "The defaults that depend on options. Each applies unless an installer sets its key.";
    (!rows.is_empty()).then(|| Definition::new("optionDefaults", about, Tree::List(rows)))
}
