//! Reads the plain block style that kustomize and controller-gen write, many times faster than the parser.
//!
//! It decides nothing: at whatever else it meets, from an anchor to a mistake, it gives up, and the
//! parser reads that document. The fuzz tests hold the two to the same tree.

use std::ops::Range;

use compact_str::CompactString;
use memchr::{memchr, memchr2, memchr3};

use super::map::{Entry, Map};
use super::write::is_printable;
use super::{Data, Node, scalar};
use crate::support::limits;

/// The parser looks no further for the colon of a key.
const MAX_KEY: usize = 1000;

/// The document in a range of whole lines: a map, or null if there is nothing in it.
pub fn read(text: &str, range: Range<usize>) -> Option<Node> {
    let part = &text[range.clone()];
    let has_control = part
        .bytes()
        .fold(false, |found, c| found | (c < b' ' && c != b'\n' && c != b'\t') | (c == 0x7f));
    if has_control
        || !part.ends_with('\n')
        || !part.is_ascii() && !wide_characters(part).all(is_printable)
    {
        return None;
    }
    let at = range.start + if part.starts_with("---\n") { 4 } else { 0 };
    let mut reader = Reader {
        text: &text[..range.end],
        at,
        column: None,
        entries: Vec::new(),
        items: Vec::new(),
        folded: String::new(),
    };
    reader.find_content();
    let Some(column) = reader.column else { return Some(Node::default()) };
    let root = Node { at: reader.at as u32, data: reader.map(column, 0)? };
    reader.column.is_none().then_some(root)
}

fn wide_characters(text: &str) -> impl Iterator<Item = char> {
    let stretches =
        text.as_bytes().chunks(256).enumerate().filter(|(_, stretch)| !stretch.is_ascii());
    stretches
        .flat_map(|(number, stretch)| number * 256..number * 256 + stretch.len())
        .filter_map(|at| text.get(at..)?.chars().next().filter(|c| !c.is_ascii()))
}

/// Each value leaves it at the start of the next content, past blank lines and comments.
struct Reader<'a> {
    /// Ends with a newline.
    text: &'a str,
    at: usize,
    /// The column of that content; `None` at the end, which is less than any column.
    column: Option<usize>,
    /// The children of all open collections, so that each is allocated once, at its exact size.
    entries: Vec<Entry>,
    items: Vec<Node>,
    /// The text of a scalar that is not written in one piece.
    folded: String,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn line_length(&self) -> usize {
        if self.rest().starts_with(b"\n") { 0 } else { memchr(b'\n', self.rest()).unwrap_or(0) }
    }

    /// The result is how many were skipped.
    fn skip_spaces(&mut self) -> usize {
        let start = self.at;
        while self.rest().starts_with(b"        ") {
            self.at += 8;
        }
        self.at += self.rest().iter().take_while(|c| **c == b' ').count();
        self.at - start
    }

    /// From the start of a line, goes to the first character of the next that is not blank. Gives the lines passed.
    fn skip_blank_lines(&mut self) -> usize {
        let mut blank = 0;
        loop {
            let column = self.skip_spaces();
            self.column = self.rest().first().map(|_| column);
            if !self.rest().starts_with(b"\n") {
                return blank;
            }
            self.at += 1;
            blank += 1;
        }
    }

    fn skip_comments(&mut self) {
        while self.rest().starts_with(b"#") {
            self.at += self.line_length() + 1;
            self.skip_blank_lines();
        }
    }

    fn find_content(&mut self) {
        self.skip_blank_lines();
        self.skip_comments();
    }

    /// Passes the rest of the line, if it is no more than a comment.
    fn end_line(&mut self) -> bool {
        self.skip_spaces();
        let is_over = match self.rest() {
            [b'#', ..] => self.text.as_bytes()[self.at - 1] == b' ',
            rest => rest.starts_with(b"\n"),
        };
        self.at += if is_over { self.line_length() + 1 } else { 0 };
        is_over
    }

    fn is_at_item(&self) -> bool {
        matches!(self.rest(), [b'-', b' ' | b'\n', ..])
    }

    fn map(&mut self, column: usize, depth: usize) -> Option<Data> {
        let first = self.entries.len();
        while self.column == Some(column) && depth < limits::DEPTH {
            let at = self.at as u32;
            let key = self.key()?;
            let data = if self.end_line() {
                self.find_content();
                match self.column {
                    Some(below) if below >= column && self.is_at_item() => {
                        self.list(below, depth + 1)?
                    }
                    Some(below) if below > column => {
                        self.map_or_scalar(below, column, depth + 1)?
                    }
                    _ => Data::Null,
                }
            } else {
                self.scalar(column)?
            };
            self.entries.push((key, Node { data, at }));
        }
        let map = Map::from(Vec::from_iter(self.entries.drain(first..)));
        (self.column < Some(column) && !map.repeats_a_key()).then_some(Data::Map(map))
    }

    fn list(&mut self, column: usize, depth: usize) -> Option<Data> {
        let first = self.items.len();
        while self.column == Some(column) && self.is_at_item() {
            self.at += 1;
            let start = column + 1 + self.skip_spaces();
            self.column = Some(start).filter(|_| depth < limits::DEPTH);
            let at = self.at as u32;
            let data = if self.is_at_item() {
                self.list(self.column?, depth + 1)?
            } else {
                self.map_or_scalar(self.column?, column, depth + 1)?
            };
            self.items.push(Node { data, at });
        }
        (self.column <= Some(column)).then(|| Data::List(self.items.drain(first..).collect()))
    }

    fn map_or_scalar(&mut self, column: usize, parent: usize, depth: usize) -> Option<Data> {
        let start = self.at;
        let is_map = self.key().is_some();
        self.at = start;
        if is_map { self.map(column, depth) } else { self.scalar(parent) }
    }

    /// Reads `key:`, if that is a string on one line.
    fn key(&mut self) -> Option<CompactString> {
        let start = self.at;
        let key = match self.rest() {
            [b'"' | b'\'', ..] => self.quoted(usize::MAX)?,
            [b'.' | b'-' | b'<', ..] if !self.rest().get(1)?.is_ascii_alphanumeric() => {
                return None;
            }
            _ if self.starts_plainly() => {
                Some(self.plain_line()).filter(|key| scalar::resolve(key).is_none())?.into()
            }
            _ => return None,
        };
        let is_key = matches!(self.rest(), [b':', b' ' | b'\n', ..]) && self.at - start < MAX_KEY;
        self.at += 1;
        is_key.then_some(key)
    }

    fn starts_plainly(&self) -> bool {
        match self.rest() {
            [b'-' | b'?' | b':', next, ..] => !next.is_ascii_whitespace(),
            [
                b',' | b'[' | b']' | b'{' | b'}' | b'#' | b'&' | b'*' | b'!' | b'|' | b'>' | b'\''
                | b'"' | b'%' | b'@' | b'`',
                ..,
            ] => false,
            rest => rest.first().is_some_and(|first| !first.is_ascii_whitespace()),
        }
    }

    /// Unquoted text up to the end of the line, a comment, the colon of a key, or a tab.
    fn plain_line(&mut self) -> &'a str {
        let (start, rest) = (self.at, self.rest());
        // Most keys and values are one word, for which the searches below take longer to start than this takes.
        let mut length = rest.iter().take_while(|c| c.is_ascii_alphabetic()).count();
        if let [b'\n', ..] | [b':', b' ' | b'\n', ..] = rest[length..] {
            self.at += length;
            return &self.text[start..self.at];
        }
        while let Some(found) = memchr3(b'\n', b':', b'#', &rest[length..]) {
            length += found;
            match rest[length..] {
                [b'\n', ..] | [b':', b' ' | b'\n', ..] => break,
                [b'#', ..] if length > 0 && rest[length - 1] == b' ' => break,
                _ => length += 1,
            }
        }
        let line = self.text[start..start + memchr(b'\t', &rest[..length]).unwrap_or(length)]
            .trim_end_matches(' ');
        self.at += line.len();
        line
    }

    /// A value that is no block collection, within the one at the column `parent`.
    fn scalar(&mut self, parent: usize) -> Option<Data> {
        let data = match self.rest() {
            [b'|', ..] => return self.literal(parent),
            [b'"' | b'\'', ..] => Data::Str(self.quoted(parent)?),
            empty @ ([b'[', b']', ..] | [b'{', b'}', ..]) => {
                self.at += 2;
                if empty[0] == b'[' { Data::List(Vec::new()) } else { Data::Map(Map::default()) }
            }
            _ => return self.starts_plainly().then(|| self.plain(parent))?,
        };
        self.end_line().then(|| self.find_content()).map(|()| data)
    }

    fn plain(&mut self, parent: usize) -> Option<Data> {
        let mut line = self.plain_line();
        self.folded.clear();
        loop {
            self.skip_spaces();
            let has_comment = self.rest().starts_with(b"#");
            let blank = self.end_line().then(|| self.skip_blank_lines())?;
            if has_comment || self.column <= Some(parent) || self.rest().starts_with(b"#") {
                break;
            }
            self.folded.push_str(line);
            self.fold(blank);
            line = self.plain_line();
        }
        self.skip_comments();
        if !self.folded.is_empty() {
            self.folded.push_str(line);
            return Some(Data::Str(self.folded.as_str().into()));
        }
        Some(scalar::resolve(line).unwrap_or_else(|| Data::Str(line.into())))
            .filter(|data| !matches!(data, Data::Float(value) if !value.is_finite()))
    }

    /// A line break within a scalar is a space, unless blank lines follow it.
    fn fold(&mut self, blank_lines: usize) {
        self.folded.extend(std::iter::repeat_n(
            if blank_lines == 0 { ' ' } else { '\n' },
            blank_lines.max(1),
        ));
    }

    fn quoted(&mut self, parent: usize) -> Option<CompactString> {
        let quote = self.rest()[0];
        let column = self.column;
        self.at += 1;
        self.folded.clear();
        loop {
            let length = if quote == b'"' {
                memchr3(quote, b'\n', b'\\', self.rest())
            } else {
                memchr2(quote, b'\n', self.rest())
            }?;
            let piece = Some(&self.text[self.at..self.at + length])
                .filter(|piece| !piece.contains('\t'))?;
            self.at += length;
            self.folded.push_str(if self.rest()[0] == b'\n' {
                piece.trim_end_matches(' ')
            } else {
                piece
            });
            match *self.rest() {
                [first @ b'\n', ..] | [first @ b'\\', b'\n', ..] if parent != usize::MAX => {
                    self.at += if first == b'\n' { 1 } else { 2 };
                    let blank = self.skip_blank_lines();
                    self.column
                        .filter(|column| *column > parent && (first == b'\n' || blank == 0))?;
                    (first == b'\n').then(|| self.fold(blank));
                }
                [b'\n', ..] => return None,
                [b'\'', b'\'', ..] | [b'\\', ..] => self.escape()?,
                _ => {
                    (self.at, self.column) = (self.at + 1, column);
                    return Some(self.folded.as_str().into());
                }
            }
        }
    }

    fn escape(&mut self) -> Option<()> {
        let (character, length) = match *self.rest() {
            [b'\'', ..] => ('\'', 2),
            [_, same @ (b'"' | b'\\' | b' ' | b'/'), ..] => (same.into(), 2),
            [_, b'n', ..] => ('\n', 2),
            [_, b't', ..] => ('\t', 2),
            [_, b'r', ..] => ('\r', 2),
            [_, b'u', ..] => {
                let digits = self
                    .text
                    .get(self.at + 2..self.at + 6)
                    .filter(|digits| !digits.starts_with('+'))?;
                (char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, 6)
            }
            _ => return None,
        };
        self.folded.push(character);
        self.at += length;
        Some(())
    }

    /// A `|` or `|-` block.
    fn literal(&mut self, parent: usize) -> Option<Data> {
        let header = &self.rest()[..self.line_length()];
        let (stated, keeps_newline) = match *header {
            [_] | [_, b'-'] => (None, header.len() == 1),
            [_, digit @ b'1'..=b'9'] | [_, digit @ b'1'..=b'9', b'-'] => {
                (Some(parent + usize::from(digit - b'0')), header.len() == 2)
            }
            _ => return None,
        };
        self.at += header.len() + 1;
        let first = self.rest().iter().take_while(|c| **c == b' ').count();
        let indent = stated.unwrap_or(first);
        if indent <= parent || stated.is_none() && self.rest()[first].is_ascii_whitespace() {
            return None;
        }
        self.folded.clear();
        while self.at < self.text.len() {
            let start = self.at;
            let spaces = self.skip_spaces();
            if spaces < indent && !self.rest().starts_with(b"\n") {
                self.at = start;
                break;
            }
            self.at += self.line_length() + 1;
            self.folded.push_str(&self.text[start + spaces.min(indent)..self.at]);
        }
        let length = self.folded.trim_end_matches('\n').len();
        self.find_content();
        (length > 0).then(|| Data::Str(self.folded[..length + usize::from(keeps_newline)].into()))
    }
}
