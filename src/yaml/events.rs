//! Builds trees from a parser's events. It takes any YAML, and has the last word on what is wrong with it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use base64::Engine;
use compact_str::{CompactString, ToCompactString};
use granit_parser::{Event, Parser, ScalarStyle, StrInput, Tag};

use super::map::Map;
use super::{Data, Node, scalar};
use crate::support::diagnostic::{Error, Lint, Result, Severity, Warning};
use crate::support::limits;
use crate::support::source::Source;

/// Line breaks in YAML 1.1, but ordinary characters to the parser.
const OLD_LINE_BREAKS: [char; 3] = ['\u{85}', '\u{2028}', '\u{2029}'];

/// The documents in a part of a source. Their aliases may take what is left of a budget of bytes.
pub fn read(
    source: &Arc<Source>,
    part: Range<usize>,
    alias_budget: &mut usize,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Node>> {
    let text = &source.text[part.clone()];
    let has_old_line_breaks = !text.is_ascii() && text.contains(OLD_LINE_BREAKS);
    Reader {
        source,
        start: part.start,
        parser: Parser::new_from_str(text),
        anchors: HashMap::new(),
        alias_budget,
        has_old_line_breaks,
        warnings,
    }
    .stream()
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    /// Where in the source the parser's text starts.
    start: usize,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Node>,
    alias_budget: &'a mut usize,
    has_old_line_breaks: bool,
    warnings: &'a mut Vec<Warning>,
}

type Spanned<'a> = (Event<'a>, Range<usize>);

impl<'a> Reader<'a> {
    fn stream(&mut self) -> Result<Vec<Node>> {
        let mut documents = Vec::new();
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => return Ok(documents),
                event if event.0.is_node() => {
                    documents.push(self.node(event, 0)?);
                    self.anchors.clear();
                }
                _ => {}
            }
        }
    }

    fn next(&mut self) -> Result<Spanned<'a>> {
        match self.parser.next() {
            Some(Ok((event, span))) => {
                let span = span.byte_range().unwrap_or_default();
                Ok((event, self.start + span.start..self.start + span.end))
            }
            Some(Err(cause)) => {
                let at = self.start + cause.marker().byte_offset().unwrap_or_default();
                let help = "fix the syntax here or just above: indent with spaces, \
                            and quote text that contains `: ` or starts with a symbol";
                let help = self.source.unseen_cause(at).unwrap_or(help);
                // The parser has limits of its own, beyond ours.
                let is_too_deep =
                    cause.info().contains("recursion limit") || cause.info().contains("nesting");
                self.check_depth(if is_too_deep { usize::MAX } else { 0 }, at)?;
                Err(self.error(at, format!("invalid YAML: {}", cause.info()), help))
            }
            None => Err(self.error(self.source.text.len(), "the YAML ends early", "complete it")),
        }
    }

    fn error(&self, at: usize, message: impl Into<String>, help: &str) -> Error {
        Error::input(message).at(self.source.rest_of_line(at)).help(help)
    }

    fn node(&mut self, (event, span): Spanned<'a>, depth: usize) -> Result<Node> {
        let at = span.start;
        self.check_depth(depth, at)?;
        let anchor = event.anchor_id();
        let data = match event {
            Event::Scalar { value, style, tag, .. } => {
                self.check_line_breaks(&span, &style)?;
                self.scalar(&value, matches!(style, ScalarStyle::Plain { .. }), tag.as_deref(), at)?
            }
            Event::SequenceStart { .. } => self.list(depth)?,
            Event::MappingStart { .. } => self.map(depth)?,
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, depth, at)?,
            _ => return Err(self.error(at, "invalid YAML: expected a value", "fix the syntax")),
        };
        let node = Node { data, at: at as u32 };
        if let Some(anchor) = anchor {
            self.spend(measure(&node).0, at)?;
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    fn check_depth(&self, depth: usize, at: usize) -> Result<()> {
        if depth <= limits::DEPTH {
            return Ok(());
        }
        Err(self.error(
            at,
            format!("nested deeper than the limit of {} levels", limits::DEPTH),
            "flatten it",
        ))
    }

    fn check_line_breaks(&self, span: &Range<usize>, style: &ScalarStyle) -> Result<()> {
        if !self.has_old_line_breaks {
            return Ok(());
        }
        let written = self.source.text.get(span.clone()).unwrap_or_default();
        let quoted =
            matches!(style, ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. });
        for (at, found) in written.match_indices(OLD_LINE_BREAKS) {
            let blank = [' ', '\t', '\n'];
            let beside_blank =
                written[..at].ends_with(blank) || written[at + found.len()..].starts_with(blank);
            if !quoted || beside_blank || found == "\u{85}" {
                let escape =
                    found.chars().map(|c| format!("\\u{:04X}", c as u32)).collect::<String>();
                let message =
                    "an invisible Unicode line break, which YAML versions read differently";
                let help = format!("remove it, or write it as {escape} in a double-quoted string");
                return Err(self.error(span.start + at, message, &help));
            }
        }
        Ok(())
    }

    fn scalar(&self, text: &str, plain: bool, tag: Option<&Tag>, at: usize) -> Result<Data> {
        let string = || Data::Str(text.into());
        let data = match tag.map(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:")) {
            None if plain => scalar::resolve(text).unwrap_or_else(string),
            Some(Some(name)) if name != "str" => tagged(text, &name).ok_or_else(|| {
                self.error(
                    at,
                    format!("this is not a valid !!{name}"),
                    "remove the tag or fix the value",
                )
            })?,
            _ => string(),
        };
        if matches!(data, Data::Float(value) if !value.is_finite()) {
            let message = format!("`{text}` is a number that Kubernetes cannot store");
            return Err(self.error(at, message, "quote it, if you mean the text"));
        }
        Ok(data)
    }

    fn alias(&mut self, anchor: usize, depth: usize, at: usize) -> Result<Data> {
        let Some((bytes, height)) = self.anchors.get(&anchor).map(measure) else {
            return Err(self.error(
                at,
                "this alias is inside its own anchor",
                "write the value out",
            ));
        };
        self.check_depth(depth + height, at)?;
        self.spend(bytes, at)?;
        Ok(self.anchors[&anchor].data.clone())
    }

    fn spend(&mut self, bytes: usize, at: usize) -> Result<()> {
        *self.alias_budget = self.alias_budget.checked_sub(bytes).ok_or_else(|| {
            let message = format!("aliases expand past the limit of {}", limits::ALIASES);
            self.error(at, message, "use fewer aliases of aliases")
        })?;
        Ok(())
    }

    fn list(&mut self, depth: usize) -> Result<Data> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, _) => break,
                event => items.push(self.node(event, depth + 1)?),
            }
        }
        items.shrink_to_fit();
        Ok(Data::List(items))
    }

    fn map(&mut self, depth: usize) -> Result<Data> {
        let mut entries = Vec::new();
        let mut merged = false;
        loop {
            let event = self.next()?;
            let is_merge = match &event.0 {
                Event::MappingEnd { .. } => break,
                Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. } => value == "<<",
                _ => false,
            };
            let key = self.node(event, depth + 1)?;
            let event = self.next()?;
            let value = Node { at: key.at, ..self.node(event, depth + 1)? };
            if is_merge {
                merged = true;
                self.merge(value, &mut entries)?;
            } else {
                entries.push((self.key(key)?, value));
            }
        }
        entries.shrink_to_fit();
        let mut map = Map::from(entries);
        if map.repeats_a_key() {
            map = self.last_of_each_key(map.into(), merged).into();
        }
        Ok(Data::Map(map))
    }

    fn key(&self, key: Node) -> Result<CompactString> {
        match key.data {
            Data::Str(text) => Ok(text),
            Data::Bool(value) => Ok(value.to_compact_string()),
            Data::Int(value) => Ok(value.to_compact_string()),
            Data::Float(value) => Ok((value as f32).to_string().into()),
            _ => Err(self.error(
                key.at as usize,
                format!("a key must be text, but this is {}", key.type_name()),
                "quote it; if this is `{{ … }}` for a template engine, render the file first",
            )),
        }
    }

    /// Applies `<<`. As in Kubernetes, it also overrides keys that are written above it.
    fn merge(&self, value: Node, entries: &mut Vec<(CompactString, Node)>) -> Result<()> {
        let maps = if value.is_list() { value.items() } else { std::slice::from_ref(&value) };
        if !maps.iter().all(Node::is_map) {
            let message = "`<<` merges a map or a list of maps";
            return Err(self.error(
                value.at as usize,
                message,
                "point it at a map, or quote the key",
            ));
        }
        entries.extend(maps.iter().rev().flat_map(Node::entries).cloned());
        Ok(())
    }

    fn last_of_each_key(
        &mut self,
        entries: Vec<(CompactString, Node)>,
        merged: bool,
    ) -> Vec<(CompactString, Node)> {
        let mut positions = HashMap::with_capacity(entries.len());
        let mut kept: Vec<(CompactString, Node)> = Vec::with_capacity(entries.len());
        for (key, value) in entries {
            let position = *positions.entry(key.clone()).or_insert(kept.len());
            let Some((_, earlier)) = kept.get_mut(position) else {
                kept.push((key, value));
                continue;
            };
            if !merged && earlier.difference(&value).is_some() {
                let message =
                    format!("`{key}` is set twice; as in Kubernetes, the later one counts");
                // Two objects have run together, and the first one is lost.
                let (severity, help) = match key == "metadata" {
                    true => (
                        Severity::StopsRelease,
                        "put a `---` line between the two objects, or remove one of the keys",
                    ),
                    false => (Severity::Advice, "remove one of them"),
                };
                self.warnings.push(
                    Warning::new(Lint::DuplicateKey, message)
                        .severity(severity)
                        .at(self.source.rest_of_line(earlier.at as usize))
                        .at(self.source.rest_of_line(value.at as usize))
                        .help(help),
                );
            }
            *earlier = value;
        }
        kept
    }
}

/// The meaning of a scalar with a standard tag such as `!!int`, if the two agree.
fn tagged(text: &str, tag: &str) -> Option<Data> {
    match (tag, scalar::resolve(text)) {
        ("binary", _) => {
            let encoded: String = text.split_whitespace().collect();
            let bytes = base64::prelude::BASE64_STANDARD.decode(encoded).ok()?;
            CompactString::from_utf8(bytes).ok().map(Data::Str)
        }
        ("null", data @ Some(Data::Null))
        | ("bool", data @ Some(Data::Bool(_)))
        | ("int", data @ Some(Data::Int(_)))
        | ("float", data @ Some(Data::Int(_) | Data::Float(_))) => data,
        ("null" | "bool" | "int" | "float", _) => None,
        _ => Some(Data::Str(text.into())),
    }
}

/// The memory that a copy of the node takes, and its height.
fn measure(node: &Node) -> (usize, usize) {
    let size = size_of::<(CompactString, Node)>() + node.text().len();
    let items = node.items().iter().map(|item| (0, item));
    let entries = node.entries().iter().map(|(key, value)| (key.len(), value));
    items.chain(entries).fold((size, 0), |(bytes, height), (key_bytes, child)| {
        let (child_bytes, child_height) = measure(child);
        (bytes + key_bytes + child_bytes, height.max(child_height + 1))
    })
}
