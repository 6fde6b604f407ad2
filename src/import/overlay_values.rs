//! Writes the overlay's values.yaml.

use super::declaration::Declaration;
use super::proposal::Proposal;
use crate::check::verify;
use crate::helm::Key;
use crate::yaml::{Node, Writer};

/// The values that only the overlay's templates read, with their descriptions.
pub fn text(proposal: &Proposal) -> Option<String> {
    let units = proposal
        .said_units()
        .iter()
        .filter(|unit| proposal.is_declared_in(unit, Declaration::Overlay));
    let mut values = serde_json::json!({});
    units.for_each(|unit| verify::set(&mut values, &unit.key, (&unit.default).into()));
    let mut writer = Writer::default();
    write_values(proposal, None, &Node::from(&values), &mut writer);
    Some(writer.out).filter(|text| !text.is_empty())
}

fn write_values(proposal: &Proposal, group: Option<&Key>, values: &Node, out: &mut Writer) {
    let indent = group.map_or(0, |group| group.parts().len() * 2);
    for (name, node) in values.entries() {
        let key = Key::below(group, name);
        out.comment(proposal.old.descriptions.get(&key).map_or("", String::as_str), indent);
        out.indent(indent);
        out.key(name, indent);
        if proposal.units.iter().any(|unit| unit.key == key) {
            out.value(node, indent);
        } else {
            out.out.push('\n');
            write_values(proposal, Some(&key), node, out);
        }
    }
}
