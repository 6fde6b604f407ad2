//! What the lines of values.yaml say and a YAML reader does not.

use std::collections::HashMap;

use crate::helm::{Key, key};
use crate::support::limits;
use crate::yaml::{self, Node};

#[derive(Default)]
pub struct Outline {
    pub descriptions: HashMap<Key, String>,
    /// The keys that are commented out, each with its example.
    pub commented: Vec<(Key, Node)>,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let mut outline = Self::default();
        let (mut open, mut prose): (Vec<(usize, Key)>, Vec<&str>) = Default::default();
        let mut list_indent = None;
        for line in text.lines() {
            let (indent, content, is_comment) = uncommented(line);
            if list_indent.is_some_and(|list| indent > list) && !content.is_empty() {
                continue;
            }
            list_indent = None;
            if let Some((name, rest)) = entry(content, is_comment) {
                open.retain(|(above, _)| *above < indent);
                if open.len() >= limits::KEY_PARTS {
                    continue;
                }
                let key = Key::below(open.last().map(|(_, group)| group), name);
                outline.describe(&key, &std::mem::take(&mut prose));
                if is_comment {
                    outline.commented.push((key.clone(), yaml::document(rest).unwrap_or_default()));
                }
                open.push((indent, key));
            } else if content.starts_with("- ") && prose.is_empty() {
                list_indent = Some(indent);
                if let Some((_, example)) = outline.commented.last_mut().filter(|(key, example)| {
                    example.is_null() && open.last().is_some_and(|(_, last)| last == key)
                }) {
                    *example = Node::empty_list();
                }
            } else if is_comment {
                prose.extend(Some(content).filter(|text| !text.is_empty()));
            } else {
                prose.clear();
            }
        }
        outline
    }

    fn describe(&mut self, key: &Key, prose: &[&str]) {
        // helm-docs starts a description with `--`, and takes lines with `@` as instructions.
        let start = prose.iter().rposition(|line| line.starts_with("-- ")).unwrap_or(0);
        let lines = prose[start..].iter().filter(|line| !line.starts_with('@'));
        let words = lines.flat_map(|line| line.trim_start_matches("-- ").split_whitespace());
        let description = words.collect::<Vec<_>>().join(" ");
        if description.contains(char::is_alphanumeric) {
            self.descriptions.insert(key.clone(), description);
        }
    }
}

/// A line's indent and content as if it were not commented out, and whether it is.
fn uncommented(line: &str) -> (usize, &str, bool) {
    let spaces = |text: &str| text.len() - text.trim_start().len();
    match line.trim_start().strip_prefix('#').map(|rest| rest.trim_start_matches('#')) {
        Some(rest) => (spaces(line) + spaces(rest) / 2 * 2, rest.trim(), true),
        None => (spaces(line), line.trim(), false),
    }
}

/// The key and the rest of a line such as `key: rest`. In a comment, `Note: …` and `ref: https://…` are prose.
fn entry(content: &str, is_comment: bool) -> Option<(&str, &str)> {
    let (name, rest) =
        content.split_once(": ").or(content.strip_suffix(':').map(|name| (name, "")))?;
    let is_prose = !name.starts_with(|c: char| c.is_ascii_lowercase())
        || rest.trim().starts_with("http")
        || rest.split_whitespace().count() > 3 && !rest.contains(['#', '"', '[', '{']);
    (key::is_valid(name) && !(is_comment && is_prose)).then_some((name, rest))
}
