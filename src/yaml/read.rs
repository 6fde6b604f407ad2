//! Reads a stream of documents: in parallel and directly where they are plain, else through the parser.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::{Node, block, events, json};
use crate::support::diagnostic::{Error, Result, Warning};
use crate::support::source::Source;
use crate::support::{limits, parallel};

/// Reads every document of a YAML stream, or of a stream of JSON objects. Empty ones are skipped.
pub fn read(source: &Arc<Source>, warnings: &mut Vec<Warning>) -> Result<Vec<Node>> {
    Extent::default().add(&source.text, &source.name)?;
    let parts = json::objects(&source.text).unwrap_or_else(|| documents(&source.text));
    let plain = parallel::map(&parts, |part| block::read(&source.text, part.clone()));
    let mut documents = Vec::new();
    let mut alias_budget = limits::ALIASES.0;
    for (part, plain) in parts.into_iter().zip(plain) {
        match plain {
            Some(root) => documents.push(root),
            None => documents.extend(events::read(source, part, &mut alias_budget, warnings)?),
        }
    }
    documents.retain(|root| !root.is_null());
    Ok(documents)
}

/// Reads a file that is one map, such as a Chart.yaml.
pub fn read_one(path: &Path) -> Result<(Arc<Source>, Node)> {
    let source = Source::read(path)?;
    match read(&source, &mut Vec::new())?.into_iter().next().filter(Node::is_map) {
        Some(root) => Ok((source, root)),
        None => Err(Error::input(format!("{} has to be a map", source.name))
            .at(source.rest_of_line(0))
            .help("write `key: value` lines")),
    }
}

/// How much some texts would take to hold. It goes by the text alone, since building the trees to find out
/// would take the memory that is to be spared.
#[derive(Default)]
pub struct Extent {
    bytes: usize,
    items: usize,
}

impl Extent {
    /// Adds a text, which `name` stands for along with the earlier ones.
    pub fn add(&mut self, text: &str, name: &str) -> Result<()> {
        let bytes = text.as_bytes();
        let of = |[a, b, c]: [u8; 3]| {
            memchr::memchr3_iter(a, b, c, bytes).take(limits::ITEMS + 1).count()
        };
        self.bytes += bytes.len();
        // Counting takes time, and a short text cannot have too many.
        self.items += match self.bytes > limits::ITEMS {
            true => {
                of(*b"\n\r,")
                    + of(*b"[{?")
                    + memchr::memmem::find_iter(bytes, "- ").take(limits::ITEMS + 1).count()
            }
            false => 0,
        };
        let limit = if self.bytes > limits::TEXT.0 {
            limits::TEXT.to_string()
        } else if self.items > limits::ITEMS {
            format!("{} million lines and items", limits::ITEMS / 1_000_000)
        } else {
            return Ok(());
        };
        Err(Error::input(format!("{name} is larger than the limit of {limit}"))
            .help("split it, or leave out what does not belong in a chart"))
    }
}

/// Cuts before each `---` line, which ends a document wherever it stands.
fn documents(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    // A directive belongs to the document after it.
    let has_directives = text.starts_with('%') || memchr::memmem::find(bytes, b"\n%").is_some();
    let cuts =
        memchr::memmem::find_iter(bytes, "\n---\n").map(|at| at + 1).filter(|_| !has_directives);
    let mut start = 0;
    cuts.chain([text.len()]).map(|end| std::mem::replace(&mut start, end)..end).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn parse(text: &str) -> Result<Vec<Value>> {
        let documents = read(&Source::new("test", text.into()), &mut Vec::new())?;
        Ok(documents.iter().map(Value::from).collect())
    }

    #[test]
    fn scalars_follow_yaml_1_1() {
        let text = "[y, on, No, 0644, 0o17, 0x1F, 0b11, 1_000, 1e3, 089, -.5, ~, \
                    =, 12:30:45, 2031-04-09, 12e345, 0x, +, -inf, 'on', !!str 5, !!int '5']";
        let expected = json!([
            true,
            true,
            false,
            420,
            15,
            31,
            3,
            1000,
            1000,
            89,
            -0.5,
            null,
            "=",
            "12:30:45",
            "2031-04-09",
            "12e345",
            "0x",
            "+",
            "-inf",
            "on",
            "5",
            5
        ]);
        assert_eq!(parse(text).unwrap(), [expected]);
    }

    #[test]
    fn keys_become_text() {
        assert_eq!(
            parse("{on: a, 0x10: b, 1.5: c}").unwrap(),
            [json!({"true": "a", "16": "b", "1.5": "c"})]
        );
    }

    #[test]
    fn merges_apply_in_order() {
        let text =
            "a: &a {k: 1, m: 1}\nb: &b {k: 2, z: 2}\nc: {<<: [*a, *b], m: 3}\nd: {k: 4, <<: *a}";
        let document = &parse(text).unwrap()[0];
        assert_eq!(document["c"], json!({"k": 1, "z": 2, "m": 3}));
        assert_eq!(document["d"], json!({"k": 1, "m": 1}));
    }

    #[test]
    fn empty_documents_are_skipped_and_json_may_be_concatenated() {
        assert_eq!(parse("---\n# none\n---\na: 1\n---\n").unwrap(), [json!({"a": 1})]);
        assert_eq!(
            parse("{\"a\":1}\n{\n\t\"b\": \"\\/\"}").unwrap(),
            [json!({"a": 1}), json!({"b": "/"})]
        );
    }

    #[test]
    fn a_repeated_key_warns_only_when_a_value_is_lost() {
        let mut warnings = Vec::new();
        let source = Source::new("test", "a: 1\na: 1\nb: 1\nb: 2\n".into());
        let documents = read(&source, &mut warnings).unwrap();
        assert_eq!(Value::from(&documents[0]), json!({"a": 1, "b": 2}));
        let lines: Vec<_> =
            warnings.iter().flat_map(|w| &w.diagnostic.places).map(|p| p.line()).collect();
        assert_eq!(lines, [3, 4]);
    }

    #[test]
    fn what_cannot_be_read_faithfully_is_refused() {
        let bomb: String =
            (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
        let tower: String = (1..200).map(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1)).collect();
        for (text, message) in [
            (format!("a0: &a0 x\n{bomb}"), "aliases expand past"),
            (format!("a0: &a0 x\n{tower}"), "nested deeper"),
            ("[".repeat(200) + &"]".repeat(200), "nested deeper"),
            ("a: &a [*a]".into(), "inside its own anchor"),
            ("a: .inf".into(), "cannot store"),
            ("a: {{ b }}".into(), "a key must be text"),
            ("a: {<<: 1}".into(), "merges a map"),
            ("a: !!int x".into(), "not a valid !!int"),
            ("a: |\n  x\u{2028}  y\n".into(), "Unicode line break"),
        ] {
            let error = parse(&text).unwrap_err();
            assert!(error.diagnostic.message.contains(message), "{message}: {error:?}");
        }
    }
}
