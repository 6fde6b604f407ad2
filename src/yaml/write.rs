//! Writes YAML that Helm and Kubernetes read back the same.

use std::fmt::Write;

use super::{Data, Node, scalar};

/// Helm deletes this text from whatever it renders, so it has to be spelt with an escape.
const DELETED_BY_HELM: &str = "<no value>";
/// Longer lines are folded; `helm lint` cannot read lines of 64 KiB.
const MAX_LINE: usize = 8000;
/// A longer key needs the explicit `? key` form.
const MAX_SIMPLE_KEY: usize = 1000;

/// Appends block-style YAML to a string.
///
/// A value is written after its `key:` or `-`, whose column is the `indent`, and ends its line.
#[derive(Default)]
pub struct Writer {
    pub out: String,
}

impl Writer {
    /// A map or list as a whole document.
    pub fn document(root: &Node) -> String {
        let mut writer = Self::default();
        writer.children(root, 0, false);
        writer.out
    }

    pub fn indent(&mut self, columns: usize) {
        const SPACES: &str = "                                                                ";
        (0..columns / SPACES.len()).for_each(|_| self.out.push_str(SPACES));
        self.out.push_str(&SPACES[..columns % SPACES.len()]);
    }

    /// Writes any text as comment lines, wrapped between words but not within `code`.
    pub fn comment(&mut self, text: &str, indent: usize) {
        const WIDTH: usize = 100;
        let mut words =
            text.split(|c| c == ' ' || !is_printable(c)).filter(|word| !word.is_empty()).peekable();
        while let Some(first) = words.next() {
            let start = self.out.len();
            self.indent(indent);
            self.out.extend(["# ", first]);
            while let Some(word) = words.next_if(|word| {
                self.out.len() - start + word.len() < WIDTH
                    || self.out[start..].matches('`').count() % 2 == 1
            }) {
                self.out.extend([" ", word]);
            }
            self.out.push('\n');
        }
    }

    /// Writes `key:`, with the cursor already at column `indent`.
    pub fn key(&mut self, key: &str, indent: usize) {
        let start = self.out.len();
        self.inline(key, Traits::of(key), indent, true);
        if self.out.len() - start > MAX_SIMPLE_KEY {
            self.out.insert_str(start, "? ");
            self.out.push('\n');
            self.indent(indent);
        }
        self.out.push(':');
    }

    pub fn value(&mut self, node: &Node, indent: usize) {
        // Writing to a string cannot fail.
        let _ = match &node.data {
            Data::Str(text) => return self.string(text, indent, true),
            _ if node.has_children() => {
                self.out.push('\n');
                return self.children(node, indent + 2, false);
            }
            Data::Null => writeln!(self.out, " null"),
            Data::Bool(value) => writeln!(self.out, " {value}"),
            Data::Int(value) => writeln!(self.out, " {value}"),
            Data::Float(value) => writeln!(self.out, " {value:?}"),
            Data::List(_) => writeln!(self.out, " []"),
            Data::Map(_) => writeln!(self.out, " {{}}"),
        };
    }

    /// Like [`Writer::value`], but a map or list starts on the line of its `-`.
    pub fn item(&mut self, node: &Node, indent: usize) {
        if node.has_children() {
            self.out.push(' ');
            self.children(node, indent + 2, true);
        } else {
            self.value(node, indent);
        }
    }

    /// Writes the entries or items of a node at column `indent`.
    pub fn children(&mut self, node: &Node, indent: usize, mut on_open_line: bool) {
        for (key, value) in node.entries() {
            self.indent(if std::mem::take(&mut on_open_line) { 0 } else { indent });
            self.key(key, indent);
            self.value(value, indent);
        }
        for item in node.items() {
            self.indent(if std::mem::take(&mut on_open_line) { 0 } else { indent });
            self.out.push('-');
            self.item(item, indent);
        }
    }

    pub fn string(&mut self, text: &str, indent: usize, may_be_plain: bool) {
        self.out.push(' ');
        let traits = Traits::of(text);
        if !fits_a_block(text, traits) {
            self.inline(text, traits, indent, may_be_plain);
            self.out.push('\n');
            return;
        }
        self.out.push_str(if text.ends_with('\n') { "|\n" } else { "|-\n" });
        let (body, mut start) = (text.strip_suffix('\n').unwrap_or(text), 0);
        for end in memchr::memchr_iter(b'\n', body.as_bytes()).chain([body.len()]) {
            let line = &body[std::mem::replace(&mut start, end + 1)..end];
            self.indent(if line.is_empty() { 0 } else { indent + 2 });
            self.out.push_str(line);
            self.out.push('\n');
        }
    }

    fn inline(&mut self, text: &str, traits: Traits, indent: usize, may_be_plain: bool) {
        let verbatim = text.len() <= MAX_LINE
            && !traits.has(Traits::NEWLINE | Traits::TAB)
            && !traits.needs_escapes(text);
        if verbatim && may_be_plain && reads_back_unquoted(text, traits) {
            self.out.push_str(text);
        } else if verbatim && text.contains(['"', '\\']) {
            self.out.push('\'');
            self.out.push_str(&text.replace('\'', "''"));
            self.out.push('\'');
        } else {
            self.double_quoted(text, indent);
        }
    }

    /// The style that can hold anything. Long text is folded where its own lines end.
    fn double_quoted(&mut self, text: &str, indent: usize) {
        const FOLD_LINES_FROM: usize = 80;
        self.out.push('"');
        let mut line_start = self.out.len();
        for (at, c) in text.char_indices() {
            let after_newline = text.len() >= FOLD_LINES_FROM && text[..at].ends_with('\n');
            if after_newline || self.out.len() - line_start > MAX_LINE {
                self.out.push_str("\\\n");
                line_start = self.out.len();
                self.indent(indent + 2);
                // An unescaped space would count as indentation.
                if c == ' ' {
                    self.out.push('\\');
                }
            }
            match c {
                '"' => self.out.push_str("\\\""),
                '\\' => self.out.push_str("\\\\"),
                '\n' => self.out.push_str("\\n"),
                '\r' => self.out.push_str("\\r"),
                '\t' => self.out.push_str("\\t"),
                '<' if text[at..].starts_with(DELETED_BY_HELM) => self.out.push_str("\\x3c"),
                _ if is_printable(c) => self.out.push(c),
                _ => self.out.push_str(&format!("\\u{:04X}", c as u32)),
            }
        }
        self.out.push('"');
    }
}

/// The kinds of bytes in a text. One quick pass finds them, and spares most text the exact checks.
#[derive(Clone, Copy)]
struct Traits(u8);

impl Traits {
    const NEWLINE: u8 = 1;
    const TAB: u8 = 2;
    const PUNCTUATION: u8 = 4;
    const UNUSUAL: u8 = 8;
    const ANGLE: u8 = 16;

    const OF_BYTE: [u8; 256] = {
        let mut table = [Self::UNUSUAL; 256];
        let mut printable = b' ';
        while printable <= b'~' {
            table[printable as usize] = 0;
            printable += 1;
        }
        table[b'\n' as usize] = Self::NEWLINE;
        table[b'\t' as usize] = Self::TAB;
        table[b':' as usize] = Self::PUNCTUATION;
        table[b'#' as usize] = Self::PUNCTUATION;
        table[b'<' as usize] = Self::ANGLE;
        table
    };

    fn of(text: &str) -> Self {
        Self(text.bytes().fold(0, |found, c| found | Self::OF_BYTE[usize::from(c)]))
    }

    fn has(self, any: u8) -> bool {
        self.0 & any != 0
    }

    /// Whether only double quotes can hold the text, whatever its newlines and tabs.
    fn needs_escapes(self, text: &str) -> bool {
        self.has(Self::UNUSUAL) && !text.chars().all(|c| is_printable(c) || c == '\n' || c == '\t')
            || self.has(Self::ANGLE) && text.contains(DELETED_BY_HELM)
    }
}

pub fn is_printable(c: char) -> bool {
    !matches!(c, '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether a `|` block keeps the text exact. Helm, and `{{-`, trim the white space at the end of
/// what precedes them, and leading white space would be taken for indentation.
fn fits_a_block(text: &str, traits: Traits) -> bool {
    if !traits.has(Traits::NEWLINE) {
        return false;
    }
    let body = text.strip_suffix('\n').unwrap_or(text).trim_start_matches('\n');
    !body.is_empty()
        && body.trim().len() == body.len()
        && (body.len() <= MAX_LINE || body.split('\n').all(|line| line.len() <= MAX_LINE))
        && !traits.needs_escapes(body)
}

fn reads_back_unquoted(text: &str, traits: Traits) -> bool {
    const INDICATORS: &[u8] = b"?:,[]{}#&*!|>'\"%@`";
    // Dates, times and overflowing floats are strings to Kubernetes, but not to every reader.
    let looks_numeric = || {
        scalar::starts_like_a_number(text)
            && text.bytes().all(|byte| b"0123456789+-._: eEtTZ".contains(&byte))
    };
    let starts_well = match text.as_bytes() {
        [first, ..] if first.is_ascii_alphabetic() => true,
        [] | [b'-', b' ', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] | b"=" | b"<<" => {
            false
        }
        [first, ..] => {
            !INDICATORS.contains(first)
                && !text.starts_with(char::is_whitespace)
                && !looks_numeric()
        }
    };
    starts_well
        && !text.ends_with(char::is_whitespace)
        && !(traits.has(Traits::PUNCTUATION)
            && (text.ends_with(':') || text.contains(": ") || text.contains(" #")))
        && scalar::resolve(text).is_none()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_string_gets_the_most_readable_style_that_is_exact() {
        let node = Node::from(&json!({
            "plain": ["--flag=a b", "128Mi"],
            "on": ["yes", "0644", "2031-04-09", "", "a: b", "say: \"hi\"", "<no value>"],
            "blocks": [{"kept": "a\n  b\n", "stripped": "a\nb"}, "end\n\n", " a\nb", "a\nb "],
        }));
        let expected = r#"plain:
  - --flag=a b
  - 128Mi
"on":
  - "yes"
  - "0644"
  - "2031-04-09"
  - ""
  - "a: b"
  - 'say: "hi"'
  - "\x3cno value>"
blocks:
  - kept: |
      a
        b
    stripped: |-
      a
      b
  - "end\n\n"
  - " a\nb"
  - "a\nb "
"#;
        assert_eq!(Writer::document(&node), expected);
    }
}
