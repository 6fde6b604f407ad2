//! The little that keeps JSON from being read as YAML.

use std::ops::Range;
use std::sync::Arc;

use crate::support::source::Source;

/// Where each object lies, if the text is JSON. `kubectl` and `jq` print them with no `---` between.
pub fn objects(text: &str) -> Option<Vec<Range<usize>>> {
    if !text.trim_start().starts_with('{') {
        return None;
    }
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
    let mut parts = Vec::new();
    let mut start = 0;
    while let Some(object) = stream.next() {
        object.ok()?;
        parts.push(start..stream.byte_offset());
        start = stream.byte_offset();
    }
    Some(parts)
}

/// In JSON, escapes the characters that YAML would refuse or take for line breaks.
pub fn escape_json_for_yaml(source: Arc<Source>) -> Arc<Source> {
    let is_odd = |c: char| c >= '\x7f' && !super::write::is_printable(c);
    if objects(&source.text).is_none() || !source.text.contains(is_odd) {
        return source;
    }
    let mut escaped = String::with_capacity(source.text.len());
    for c in source.text.chars() {
        if is_odd(c) { escaped += &format!("\\u{:04x}", c as u32) } else { escaped.push(c) }
    }
    Source::new(&source.name, escaped)
}
