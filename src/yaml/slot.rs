//! Where in a YAML or JSON text a field can be changed, so that every other byte stays.

use std::ops::Range;

use granit_parser::{Event, Parser, ScalarStyle};
use serde_json::Value;

use super::{Node, Path, Step};
use crate::support::source::Source;

/// A stretch of text. With `before`, any value as JSON, and `after` in its place, the field has that value.
#[derive(Debug, Clone, PartialEq)]
pub struct Slot {
    pub range: Range<usize>,
    pub before: String,
    pub after: String,
}

/// The one document of a text.
pub fn document(text: &str) -> Option<Node> {
    let [document] = <[Node; 1]>::try_from(
        super::read(&Source::new("", text.to_owned()), &mut Vec::new()).ok()?,
    )
    .ok()?;
    Some(document)
}

/// What an unquoted key is read as.
pub fn key_text(written: &str) -> String {
    super::resolve(written)
        .and_then(|data| Node::from(data).scalar_text())
        .unwrap_or_else(|| written.to_owned())
}

/// The slot of a field, or of a key that its map lacks. There is none where changing the text would
/// change more than that field, as it would behind an alias.
pub fn slot(text: &str, path: &Path) -> Option<Slot> {
    const SAMPLE: &str = "a sample";
    let mut expected = document(text)?;
    let mut events = Events::of(text)?;
    let slot = match expected.find_mut(path) {
        Some(field) => {
            *field = SAMPLE.into();
            events.enter(&path.0)?;
            events.value()?
        }
        None => {
            expected.put(path, SAMPLE.into());
            events.enter(&path.parent().0)?;
            events.new_key(path.keys().next_back()?)?
        }
    };
    let Slot { range, before, after } = &slot;
    let changed = format!(
        "{}{before}\"{SAMPLE}\"{after}{}",
        text.get(..range.start)?,
        text.get(range.end..)?
    );
    (document(&changed)? == expected).then_some(slot)
}

/// What the parser finds in a text, as far as it matters for positions.
enum Token {
    Scalar { text: String, is_block: bool },
    Open,
    Close,
}

struct Events<'a> {
    text: &'a str,
    tokens: Vec<(Token, Range<usize>)>,
    /// The position of the next token.
    at: usize,
}

impl<'a> Events<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let mut tokens = Vec::new();
        for event in Parser::new_from_str(text) {
            let (event, span) = event.ok()?;
            let token = match event {
                Event::Scalar { value, style, .. } => Token::Scalar {
                    text: value.into(),
                    is_block: matches!(
                        style,
                        ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. }
                    ),
                },
                Event::Alias { .. } => Token::Scalar { text: String::new(), is_block: false },
                Event::SequenceStart { .. } | Event::MappingStart { .. } => Token::Open,
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => Token::Close,
                _ => continue,
            };
            tokens.push((token, span.byte_range()?));
        }
        Some(Self { text, tokens, at: 0 })
    }

    /// Goes to the first token of the node at a path.
    fn enter(&mut self, path: &[Step]) -> Option<()> {
        for step in path {
            self.at += 1;
            match step {
                Step::Index(index) => (0..*index).try_for_each(|_| self.skip().map(drop))?,
                Step::Key(key) => {
                    while !matches!(&self.tokens.get(self.at)?.0, Token::Scalar { text, .. } if text == key || key_text(text) == *key)
                    {
                        self.skip()?;
                        self.skip()?;
                    }
                    self.at += 1;
                }
            }
        }
        Some(())
    }

    /// Goes past a node, and gives the end of its text. A block has no closing bracket, so it ends with its last scalar.
    fn skip(&mut self) -> Option<usize> {
        let (token, span) = self.tokens.get(self.at)?;
        let (is_open, is_flow, mut end) =
            (matches!(token, Token::Open), self.is_flow(self.at), span.end);
        if matches!(token, Token::Close) {
            return None;
        } else if span.is_empty() && !is_open {
            end = self.after_colon()?;
        }
        self.at += 1;
        if is_open {
            while !matches!(self.tokens.get(self.at)?.0, Token::Close) {
                end = self.skip()?;
            }
            end = if is_flow { self.tokens[self.at].1.start + 1 } else { end };
            self.at += 1;
        }
        Some(end)
    }

    fn is_flow(&self, token: usize) -> bool {
        self.text.get(self.tokens[token].1.clone()).is_some_and(|text| text.starts_with(['{', '[']))
    }

    /// Where the text of the next node starts if it is taken to start right after its key.
    fn after_colon(&self) -> Option<usize> {
        let key_end = self.tokens.get(self.at.checked_sub(1)?)?.1.end;
        let rest = self.text.get(key_end..)?;
        Some(if rest.trim_start().starts_with(':') {
            key_end + rest.find(':')? + 1
        } else {
            self.tokens[self.at].1.start
        })
    }

    fn value(&mut self) -> Option<Slot> {
        let (token, span) = self.tokens.get(self.at)?;
        let (start, before) = match token {
            Token::Scalar { is_block: false, .. } if !span.is_empty() => (span.start, ""),
            Token::Open if self.is_flow(self.at) => (span.start, ""),
            _ => (self.after_colon()?, " "),
        };
        let end = self.skip()?;
        let length = self.text.get(start..end)?.trim_end().len();
        Some(Slot { range: start..start + length, before: before.into(), after: String::new() })
    }

    /// A new key goes before the first one.
    fn new_key(&self, key: &str) -> Option<Slot> {
        let (Token::Scalar { .. }, first) = self.tokens.get(self.at + 1)? else { return None };
        let line = self.text.get(..first.start)?.rsplit('\n').next()?;
        let line_break = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let after = if self.is_flow(self.at) {
            ", ".to_owned()
        } else {
            format!("{line_break}{}", " ".repeat(line.chars().count()))
        };
        Some(Slot {
            range: first.start..first.start,
            before: format!("{}: ", Value::from(key)),
            after,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed(text: &str, path: &str) -> Option<String> {
        let step = |part: &str| part.parse().map_or(Step::Key(part.into()), Step::Index);
        let Slot { range, before, after } = slot(text, &Path(path.split('.').map(step).collect()))?;
        Some(format!("{}{before}X{after}{}", &text[..range.start], &text[range.end..]))
    }

    #[test]
    fn only_the_field_changes() {
        for (text, path, expected) in [
            ("é: 1 # one\nb: 'x' # two\n", "b", "é: 1 # one\nb: X # two\n"),
            ("a:\r\n  b: \"x\"\r\nc: 1\r\n", "a.b", "a:\r\n  b: X\r\nc: 1\r\n"),
            ("a:\n  b: 1\n  c:\n# stays\nd: 2\n", "a", "a: X\n# stays\nd: 2\n"),
            ("a:\n- 1\n- [2, 3]\nb: 2", "a", "a: X\nb: 2"),
            ("a:\n- 1\n- [2, 3] # stays\n", "a.1", "a:\n- 1\n- X # stays\n"),
            ("a:\n- b: 1\n  c: 2\n- 3\n", "a.0", "a:\n-  X\n- 3\n"),
            ("a: |\n  one\n  two\n\nb: 1\n", "a", "a: X\n\nb: 1\n"),
            ("on: 1\n", "true", "on: X\n"),
            ("a:\nb: 1\n", "a", "a: X\nb: 1\n"),
            ("a: one\n  two\nb: 1\n", "a", "a: X\nb: 1\n"),
            ("{\n\t\"a\": {\"b\": [1]},\n\t\"c\":2\n}", "a", "{\n\t\"a\": X,\n\t\"c\":2\n}"),
            ("{\"a\":1}", "new", "{\"new\": X, \"a\":1}"),
            ("a:\n- b: 1\n", "a.0.new", "a:\n- \"new\": X\n  b: 1\n"),
        ] {
            assert_eq!(changed(text, path).as_deref(), Some(expected), "{text}");
        }
    }

    #[test]
    fn a_field_that_others_share_has_no_slot() {
        assert_eq!(changed("a: &a {b: 1}\nc: *a\n", "a.b"), None);
        assert_eq!(changed("a: &a {b: 1}\nc: *a\n", "c.b"), None);
        assert_eq!(changed("a: 1\n---\na: 2\n", "a"), None);
    }
}
