//! The defaults of each group of values, for the helper `restoreGroups`.
//!
//! An installer who comments out all that is below a group has set it to null. Helm then deletes the
//! group with its defaults, and no template can read values.yaml. So the chart has them once more.

use super::template::{Printer, Tree};
use super::value_spec::{Listing, Origin};
use super::values::{Member, Values};
use crate::yaml::Node;

const ABOUT: &str = "What each group of values is restored to if it is emptied. Values that \
    start out empty are left out.";

pub fn print(values: &Values, printer: &mut Printer) -> String {
    let mut rows = Vec::new();
    collect(values, "", &mut rows);
    printer.definition_file("groupDefaults", ABOUT, &Tree::literal(Node::map(rows)))
}

/// A group is named by its keys, with slashes between them.
fn collect(values: &Values, start: &str, rows: &mut Vec<(String, Node)>) {
    for (name, member) in values.members() {
        let Member::Group(group) = member else { continue };
        // Null may mean something to the templates of others.
        if group.is_open
            && member.specs().iter().all(|spec| matches!(spec.origin, Origin::Foreign(_)))
        {
            continue;
        }
        let path = format!("{start}{name}");
        let own = group.members().filter_map(|(name, member)| match member {
            Member::Value(spec)
                if !spec.default.is_null()
                    && spec.listing != Listing::Unset
                    && (!spec.is_standard() || spec.default != spec.shape.empty()) =>
            {
                Some((name, spec.default.clone()))
            }
            _ => None,
        });
        rows.push((path.clone(), Node::map(own)));
        collect(group, &format!("{path}/"), rows);
    }
}
