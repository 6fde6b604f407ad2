//! Text that the user wrote, and places in it.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::support::diagnostic::{Error, Result};
use crate::support::limits;

/// A file or stream as text, with `\n` line endings and a final newline.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    /// Where each newline is, once a line's number has been asked for.
    newlines: OnceLock<Vec<u32>>,
}

impl Source {
    pub fn new(name: impl Into<String>, mut text: String) -> Arc<Self> {
        if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n");
        }
        // kubectl adds it too, which gives a final block scalar its newline.
        if !text.ends_with('\n') {
            text.push('\n');
        }
        Arc::new(Self { name: name.into(), text, newlines: OnceLock::new() })
    }

    pub fn read(path: &Path) -> Result<Arc<Self>> {
        let bytes =
            limits::TEXT.read_file(path).map_err(|cause| Error::unreadable(path, &cause))?;
        Self::decode(path.display().to_string(), bytes)
    }

    /// Decodes UTF-8, or whichever encoding a byte order mark names.
    pub fn decode(name: String, bytes: Vec<u8>) -> Result<Arc<Self>> {
        let convert = |bytes: &[u8]| {
            let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
            (text.into_owned(), encoding, malformed)
        };
        let (text, encoding, malformed) = match String::from_utf8(bytes) {
            Ok(text) if !text.starts_with('\u{feff}') => (text, encoding_rs::UTF_8, false),
            Ok(marked) => convert(marked.as_bytes()),
            Err(other) => convert(other.as_bytes()),
        };
        let source = Self::new(name, text);
        let suspect = if malformed { "\u{fffd}" } else { "\0" };
        match memchr::memmem::find(source.text.as_bytes(), suspect.as_bytes()) {
            None => Ok(source),
            Some(at) => {
                Err(Error::input(format!("{} is not {} text", source.name, encoding.name()))
                    .at(source.place(at..at + suspect.len()))
                    .help("save it as UTF-8, or as UTF-16 with a byte order mark"))
            }
        }
    }

    pub fn place(self: &Arc<Self>, span: Range<usize>) -> Place {
        let boundary = |at: usize| {
            (0..=at.min(self.text.len())).rfind(|&at| self.text.is_char_boundary(at)).unwrap_or(0)
        };
        let span = boundary(span.start)..boundary(span.end.max(span.start));
        Place { source: Arc::clone(self), span }
    }

    /// The fix for a syntax error, if its line or the one above has a character that is easy to overlook.
    pub fn unseen_cause(&self, at: usize) -> Option<&'static str> {
        const CAUSES: [(&str, &str); 5] = [
            ("```", "remove the ``` lines, which are Markdown"),
            ("\u{a0}", "replace the no-break space (U+00A0) with an ordinary one"),
            ("\u{201c}", "replace the curly quotes with straight ones"),
            ("\r", "save it with LF or CRLF line endings, not with CR alone"),
            ("\n\t", "indent with spaces, not with tabs"),
        ];
        let bytes = self.text.as_bytes();
        let (before, after) = bytes.split_at(at.min(bytes.len()));
        let start = memchr::memrchr_iter(b'\n', before).nth(1).unwrap_or(0);
        let near = &bytes[start..before.len() + memchr::memchr(b'\n', after).unwrap_or(0)];
        CAUSES
            .into_iter()
            .find(|(mark, _)| memchr::memmem::find(near, mark.as_bytes()).is_some())
            .map(|(_, fix)| fix)
    }

    /// The place from a byte offset to the end of its line.
    pub fn rest_of_line(self: &Arc<Self>, at: usize) -> Place {
        let length = self.text.get(at..).and_then(|rest| rest.find('\n')).unwrap_or(0);
        self.place(at..at + length)
    }
}

/// A stretch of a [`Source`].
#[derive(Clone)]
pub struct Place {
    pub source: Arc<Source>,
    pub span: Range<usize>,
}

impl Place {
    /// The comment on the lines just above, without helm-docs' `--`.
    pub fn comment_above(&self) -> Option<String> {
        let before = &self.source.text[..self.span.start];
        let (above, own_line) = before.rsplit_once('\n')?;
        let mut lines: Vec<&str> = above
            .rsplit('\n')
            .map_while(|line| line.trim().strip_prefix('#'))
            .map(str::trim)
            .collect();
        lines.reverse();
        Some(lines.join(" ").trim_start_matches("-- ").to_owned())
            .filter(|comment| !comment.is_empty() && own_line.trim().is_empty())
    }

    pub fn line(&self) -> usize {
        let find = || {
            memchr::memchr_iter(b'\n', self.source.text.as_bytes()).map(|at| at as u32).collect()
        };
        1 + self
            .source
            .newlines
            .get_or_init(find)
            .partition_point(|&at| (at as usize) < self.span.start)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, self.line())
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A setting and the line that it was written on. One that came from a flag has no line.
#[derive(Debug, Clone)]
pub struct Located<T = String> {
    pub value: T,
    pub place: Option<Place>,
}

impl<T> Located<T> {
    pub fn of_flag(value: T) -> Self {
        Self { value, place: None }
    }
}
