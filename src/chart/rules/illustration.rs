//! Shows in values.yaml what the chart has by itself, where a value only holds the changes to that.

use serde_json::Value;

use crate::kube::FieldRef;
use crate::project::withheld::Withheld;
use crate::support::diagnostic::counted;
use crate::yaml::{self, Node, Writer};

const MAX_ENTRIES: usize = 60;
const LONGEST: usize = 120;

/// The lines of a comment. Each entry has its name, its field and its content.
pub fn of_entries<'a>(
    entries: impl ExactSizeIterator<Item = (&'a str, FieldRef, Node)>,
    withheld: &Withheld,
) -> Vec<String> {
    let count = entries.len();
    let shown = entries.take(MAX_ENTRIES).map(|(name, field, node)| {
        let text = match node.as_str() {
            _ if withheld.has_part_of(&field) => "… (from a value)".to_owned(),
            Some(text) if text.len() > LONGEST || text.trim_end().contains('\n') => {
                format!("… ({})", counted(text.lines().count(), "line"))
            }
            _ => in_flow_style(&node),
        };
        format!("{name}: {text}").replace(|c| !yaml::is_printable(c), " ")
    });
    let mut lines: Vec<String> = shown.collect();
    if count > 0 {
        lines.insert(0, "The chart sets:".into());
    }
    if count > MAX_ENTRIES {
        lines.push(format!("… and {} more", count - MAX_ENTRIES));
    }
    lines
}

fn in_flow_style(node: &Node) -> String {
    if node.is_map() {
        let entries: Vec<_> = node
            .entries()
            .iter()
            .map(|(key, child)| format!("{key}: {}", in_flow_style(child)))
            .collect();
        return format!("{{{}}}", entries.join(", "));
    }
    let mut writer = Writer::default();
    writer.value(node, 0);
    match writer.out.trim() {
        "null" => "\"\"".to_owned(),
        line if !line.contains('\n') => line.to_owned(),
        _ => Value::from(node).to_string(),
    }
}
