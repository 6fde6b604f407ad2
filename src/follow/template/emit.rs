//! Writes new YAML in the style of its neighbours.

use super::{Block, File, Kind, Site};
use crate::support::ascii::is_word;
use crate::yaml::{self, Node, Writer};

#[derive(Clone, Default)]
pub struct Style<'a> {
    /// Whether a list's dashes stand in the column of its key.
    pub is_compact: bool,
    /// A block that is like the new one.
    model: Option<Site<'a>>,
}

impl<'a> Style<'a> {
    pub fn of(file: &File, model: Option<Site<'a>>) -> Self {
        /// Counts the compact lists up, and the others down.
        fn balance(file: &File, block: &Block) -> isize {
            let children = file.children(block).iter().filter(|_| !file.is_block_scalar(block));
            let first = children.clone().next().filter(|first| first.kind == Kind::Item);
            let here = first.map_or(0, |first| if first.column == block.column { 1 } else { -1 });
            here + children.map(|child| balance(file, child)).sum::<isize>()
        }
        let of_model = model.as_ref().map_or(0, |model| balance(model.file, model.block));
        let of_file =
            || file.documents.iter().map(|document| balance(file, document)).sum::<isize>();
        Self { is_compact: if of_model == 0 { of_file() > 0 } else { of_model > 0 }, model }
    }

    fn below(&self, key: Option<&str>) -> Self {
        let fits = |child: &Site| {
            key.map_or(child.block.kind == Kind::Item, |key| child.block.is_key(key))
        };
        Self { model: self.model.as_ref().and_then(|model| model.children().find(fits)), ..*self }
    }

    fn model_text(&self) -> &str {
        self.model.as_ref().map_or("", |model| model.file.value(model.block))
    }

    /// The lines of an entry, or of an item if there is no key.
    pub fn child(&self, key: Option<&str>, node: &Node, column: usize) -> String {
        let mut writer = Writer::default();
        writer.indent(column);
        match key {
            Some(key) => writer.key(key, column),
            None => writer.out.push('-'),
        }
        let value = self.value(node, column, key.is_some());
        match key.is_none() && value.starts_with('\n') {
            true => format!("{} {}", writer.out, value.trim_start()),
            false => writer.out + &value,
        }
    }

    /// The lines of all entries or items of a node.
    pub fn children(&self, node: &Node, column: usize) -> String {
        let entries = node.entries().iter().map(|(key, entry)| (Some(key.as_str()), entry));
        let all = entries.chain(node.items().iter().map(|item| (None, item)));
        all.map(|(key, child)| self.below(key).child(key, child, column)).collect()
    }

    /// What follows a key or a dash in a column, to the end of its last line.
    pub fn value(&self, node: &Node, column: usize, has_key: bool) -> String {
        let model = self.model_text();
        let is_flow = model.starts_with(['[', '{']) && !model.starts_with("{{") && model.len() > 2;
        if node.has_children() && is_flow {
            return format!(" {}\n", flow(node, model));
        } else if node.has_children() {
            let indent = if has_key && node.is_list() && self.is_compact { 0 } else { 2 };
            return format!("\n{}", self.children(node, column + indent));
        }
        let mut writer = Writer::default();
        match node.as_str() {
            Some(text)
                if model.starts_with('\'')
                    && !text.contains(|c: char| c == '\'' || c.is_control()) =>
            {
                return format!(" '{text}'\n");
            }
            Some(text) if model.starts_with(char::is_alphanumeric) && is_plain(text) => {
                return format!(" {text}\n");
            }
            Some(text) => {
                writer.string(text, column, !model.starts_with('"') || model.starts_with("\"\""))
            }
            None => writer.value(node, column),
        }
        writer.out
    }
}

fn is_plain(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric)
        && is_word(text, "-_./")
        && yaml::resolve(text).is_none()
}

/// A node on one line. Its words have quotes if those of the model have.
fn flow(node: &Node, model: &str) -> String {
    let padding = if model.get(1..2) == Some(" ") { " " } else { "" };
    let quoted = |quote: char| {
        model.split(quote).skip(1).step_by(2).any(|text| text.starts_with(char::is_alphabetic))
    };
    let word = |text: &str, is_key: bool| match is_plain(text) {
        true if quoted('\'') && !is_key => format!("'{text}'"),
        true if !quoted('"') || is_key && !model.contains("\":") => text.to_owned(),
        _ => serde_json::Value::from(text).to_string(),
    };
    let entries = node
        .entries()
        .iter()
        .map(|(key, entry)| format!("{}: {}", word(key, true), flow(entry, model)));
    let inner =
        Vec::from_iter(entries.chain(node.items().iter().map(|item| flow(item, model)))).join(", ");
    match node.as_str() {
        Some(text) => word(text, false),
        None if !node.has_children() => serde_json::Value::from(node).to_string(),
        None if node.is_map() => format!("{{{padding}{inner}{padding}}}"),
        None => format!("[{padding}{inner}{padding}]"),
    }
}

/// Lines that were in one column, in another. What they print with `indent` or `nindent` moves too.
pub fn reindented(text: &str, from: usize, to: usize) -> String {
    let moved = |columns: usize| (columns + to).saturating_sub(from);
    let line = |line: &str| {
        let rest = line.trim_start_matches(' ');
        let indent = if rest.trim().is_empty() { 0 } else { moved(line.len() - rest.len()) };
        let counted = rest
            .rsplit_once("indent ")
            .filter(|(start, _)| start.contains("{{"))
            .and_then(|(start, end)| {
                let tail = end.trim_start_matches(|c: char| c.is_ascii_digit());
                Some(format!(
                    "{start}indent {}{tail}",
                    moved(end.strip_suffix(tail)?.parse().ok()?)
                ))
            });
        " ".repeat(indent) + counted.as_deref().unwrap_or(rest)
    };
    text.split_inclusive('\n').map(line).collect()
}
