//! Finds the `{{ … }}` of a template, and the branches that they open.

use std::ops::Range;

/// Stands for each byte of an action that prints something.
pub const OUTPUT: char = '\u{1}';

/// The text that an `if`, `else`, `with`, `range` or `define` governs.
#[derive(Debug, Clone)]
pub struct Branch {
    /// The action that opens it.
    pub open: Range<usize>,
    pub body: Range<usize>,
    /// The `end` of it and of its alternatives.
    pub close: Range<usize>,
    pub has_alternative: bool,
}

#[derive(Default)]
pub struct Actions {
    /// The text with [`OUTPUT`] in place of what prints, and spaces in place of the other actions.
    pub masked: String,
    pub all: Vec<Range<usize>>,
    /// In the order in which they open.
    pub branches: Vec<Branch>,
}

/// An action without its braces and dashes.
pub fn code(action: &str) -> &str {
    action.trim_start_matches(['{', '-']).trim_end_matches(['}', '-']).trim()
}

impl Actions {
    pub fn of(text: &str) -> Self {
        let (mut found, mut open) = (Self::default(), Vec::<Vec<usize>>::new());
        while let Some(offset) = text[found.masked.len()..].find("{{") {
            let start = found.masked.len() + offset;
            let range = start..start + length(&text[start..]);
            let code = code(&text[range.clone()]);
            let mut words = code.split(|c: char| c.is_whitespace() || c == '(');
            let (first, second) =
                (words.next().unwrap_or_default(), words.next().unwrap_or_default());
            let is_silent = match first {
                "if" | "with" | "range" | "define" | "block" => {
                    open.push(Vec::new());
                    found.open(&mut open, &range, text.len())
                }
                "else" => {
                    found.end_body(open.last(), start);
                    found.open(&mut open, &range, text.len())
                }
                "end" => {
                    let chain = open.pop();
                    found.end_body(chain.as_ref(), start);
                    let chain = chain.unwrap_or_default();
                    for &at in &chain {
                        found.branches[at].close = range.clone();
                        found.branches[at].has_alternative = chain.len() > 1;
                    }
                    true
                }
                _ => {
                    code.starts_with("/*")
                        || first.starts_with('$') && [":=", "="].contains(&second)
                }
            };
            found.masked += &text[found.masked.len()..start];
            found.masked.extend(text[range.clone()].bytes().map(|byte| match byte {
                _ if !is_silent => OUTPUT,
                b'\n' => '\n',
                _ => ' ',
            }));
            found.all.push(range);
        }
        found.masked += &text[found.masked.len()..];
        found
    }

    fn open(&mut self, open: &mut [Vec<usize>], action: &Range<usize>, end: usize) -> bool {
        open.last_mut().into_iter().for_each(|chain| chain.push(self.branches.len()));
        let (body, close) = (action.end..end, end..end);
        self.branches.push(Branch { open: action.clone(), body, close, has_alternative: false });
        true
    }

    fn end_body(&mut self, chain: Option<&Vec<usize>>, at: usize) {
        if let Some(&last) = chain.and_then(|chain| chain.last()) {
            self.branches[last].body.end = at;
        }
    }

    /// The branches around a place, the outermost first.
    pub fn around(&self, at: usize) -> impl DoubleEndedIterator<Item = &Branch> {
        self.branches.iter().filter(move |branch| branch.body.start <= at && at <= branch.body.end)
    }

    pub fn within(&self, range: Range<usize>) -> &[Range<usize>] {
        let [first, last] =
            [range.start, range.end].map(|at| self.all.partition_point(|action| action.start < at));
        &self.all[first..last.max(first)]
    }
}

/// The length of the action that a text starts with. Its strings and comments may hold `}}`.
fn length(text: &str) -> usize {
    let is_comment = text[2..].trim_start_matches(['-', ' ']).starts_with("/*");
    let from = if is_comment { text.find("*/").unwrap_or(2) } else { 2 };
    let (mut quote, mut is_escaped) = (None, false);
    for (at, c) in text[from..].char_indices() {
        match (quote, c) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some('"'), '\\') => is_escaped = true,
            (Some(open), _) => quote = Some(open).filter(|open| *open != c),
            (None, '"' | '`') => quote = Some(c),
            (None, _) if text[from + at..].starts_with("}}") => return from + at + 2,
            _ => {}
        }
    }
    text.len()
}
