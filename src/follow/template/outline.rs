//! The block structure of YAML that has template actions in it, by indentation alone.

use std::cell::OnceCell;
use std::ops::Range;

use super::actions::{self, Actions, Branch, OUTPUT};
use crate::support::limits;
use crate::yaml::{self, Node};

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    /// A YAML document, or the body of a `define`.
    Document,
    Key(String),
    Item,
    /// A line that only prints, such as `{{- toYaml . | nindent 8 }}`.
    Action,
}

#[derive(Debug)]
pub struct Block {
    pub kind: Kind,
    /// Where its key or its dash is.
    pub start: usize,
    pub column: usize,
    /// The scalar or flow collection after that, without a comment. It is empty if there are children.
    pub value: Range<usize>,
    /// The end of its last line.
    pub end: usize,
    children: Vec<Block>,
    /// The outline of the file that a block scalar holds.
    within: OnceCell<Vec<Block>>,
}

pub struct File<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub is_template: bool,
    pub actions: Actions,
    pub documents: Vec<Block>,
}

impl<'a> File<'a> {
    pub fn new(path: &'a str, text: &'a str) -> Self {
        let is_template = path.split('/').any(|folder| folder == "templates");
        let actions = match is_template {
            true => Actions::of(text),
            false => Actions { masked: text.to_owned(), ..Actions::default() },
        };
        let mut file = Self { path, text, is_template, actions, documents: Vec::new() };
        file.documents =
            file.read(text.len() - text.trim_start_matches('\u{feff}').len()..text.len());
        file
    }

    pub fn code(&self, action: &Range<usize>) -> &'a str {
        actions::code(&self.text[action.clone()])
    }

    pub fn value(&self, block: &Block) -> &'a str {
        &self.text[block.value.clone()]
    }

    pub fn is_block_scalar(&self, block: &Block) -> bool {
        self.value(block).starts_with(['|', '>'])
    }

    /// The entries or items of a block, or of the file that it holds as text.
    pub fn children<'b>(&self, block: &'b Block) -> &'b [Block] {
        if !self.is_block_scalar(block) {
            return &block.children;
        }
        block.within.get_or_init(|| {
            let first = self
                .read(self.line_end(block.value.start).min(block.end)..block.end)
                .into_iter()
                .next();
            first.map(|document| document.children).unwrap_or_default()
        })
    }

    pub fn child<'b>(&self, block: &'b Block, key: &str) -> Option<&'b Block> {
        self.children(block).iter().find(|child| child.is_key(key))
    }

    /// What a block's value means, if no action has a part in it.
    pub fn literal(&self, block: &Block) -> Option<Node> {
        if !block.children.is_empty() || !self.actions.within(block.value.clone()).is_empty() {
            return None;
        }
        let entry = format!("{}k: {}\n", " ".repeat(block.column), self.value(block));
        yaml::document(&entry)?.remove("k")
    }

    pub fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |end| end + 1)
    }

    pub fn line_end(&self, at: usize) -> usize {
        self.text[at..].find('\n').map_or(self.text.len(), |length| at + length + 1)
    }

    /// The branches around a place that are not around another, the outermost first.
    pub fn branches_between(&self, outer: usize, inner: usize) -> impl Iterator<Item = &Branch> {
        self.actions.around(inner).filter(move |branch| !branch.body.contains(&outer))
    }

    /// The first line start from `at` on that is in no more branches than `anchor`.
    pub fn balanced(&self, anchor: usize, mut at: usize) -> usize {
        while let Some(branch) =
            self.branches_between(anchor, at).next().filter(|_| at < self.text.len())
        {
            at = self.line_end(branch.close.end);
        }
        at
    }

    /// The lines of a block, with those of the branches that hold nothing else.
    pub fn extent(&self, block: &Block) -> Range<usize> {
        let mut range = self.line_start(block.start)..self.balanced(block.start, block.end);
        for branch in self.actions.around(block.start).rev() {
            if !self.holds_only(branch, &range) || self.code(&branch.open).starts_with("define") {
                break;
            }
            range = self.line_start(branch.open.start)..self.line_end(branch.close.end);
        }
        range
    }

    pub fn holds_only(&self, branch: &Branch, range: &Range<usize>) -> bool {
        let rest = [branch.body.start..range.start, range.end..branch.body.end];
        let is_blank = |rest: Range<usize>| {
            self.text.get(rest).is_some_and(|text| ["", "---"].contains(&text.trim()))
        };
        !branch.has_alternative && rest.into_iter().all(is_blank)
    }

    fn read(&self, range: Range<usize>) -> Vec<Block> {
        let definitions = self
            .actions
            .branches
            .iter()
            .filter(|branch| self.code(&branch.open).starts_with("define"));
        let mut breaks: Vec<usize> =
            definitions.flat_map(|branch| [branch.body.start, branch.body.end]).collect();
        breaks.retain(|at| range.contains(at));
        let (mut reader, mut start) =
            (Reader { file: self, documents: Vec::new(), open: Vec::new() }, range.start);
        for line in self.actions.masked[range].split_inclusive('\n') {
            let (end, content) = (start + line.len(), line.trim());
            let from = start + line.len() - line.trim_start().len();
            if breaks.iter().any(|at| *at <= from) || line.starts_with("---") {
                breaks.retain(|at| *at > from);
                reader.close_from(0);
            }
            if !content.is_empty() && !line.starts_with("---") {
                reader.line(start, from..from + content.len(), end);
            }
            start = end;
        }
        reader.close_from(0);
        reader.documents
    }
}

impl Block {
    pub fn is_key(&self, name: &str) -> bool {
        matches!(&self.kind, Kind::Key(key) if key == name)
    }

    fn new(kind: Kind, start: usize, column: usize, value: Range<usize>, end: usize) -> Self {
        Self { kind, start, column, value, end, children: Vec::new(), within: OnceCell::new() }
    }
}

struct Reader<'f> {
    file: &'f File<'f>,
    documents: Vec<Block>,
    /// The current document, and the blocks down to the last that was read.
    open: Vec<Block>,
}

impl Reader<'_> {
    fn close_from(&mut self, depth: usize) {
        while self.open.len() > depth {
            let Some(block) = self.open.pop() else { break };
            match self.open.last_mut() {
                Some(parent) => {
                    parent.end = block.end;
                    parent.children.push(block);
                }
                None => self.documents.push(block),
            }
        }
    }

    fn line(&mut self, line: usize, content: Range<usize>, end: usize) {
        let masked = self.file.actions.masked.as_str();
        let text = &masked[content.clone()];
        let is_action = text.chars().all(|c| c == OUTPUT || c == ' ');
        let printed_at = || {
            let (_, rest) = self.file.text[content.clone()].rsplit_once("indent ")?;
            rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u8>().ok().map(usize::from)
        };
        let column = is_action.then(printed_at).flatten().unwrap_or(content.start - line);
        if let Some(last) =
            self.open.last_mut().filter(|last| !last.value.is_empty() && last.kind != Kind::Action)
            && (column > last.column || text.starts_with([']', '}']))
            && (!text.starts_with('#') || masked[last.value.clone()].starts_with(['|', '>']))
        {
            (last.value.end, last.end) = (content.end, end);
            return;
        } else if text.starts_with('#') || self.open.len() > limits::DEPTH {
            return;
        } else if self.open.is_empty() {
            self.open.push(Block::new(Kind::Document, content.start, 0, line..line, end));
        }
        // The items of a list may stand in the column of its key.
        let may_be_item = is_action || is_item(text);
        let holds = |block: &Block| match block.kind {
            Kind::Document => true,
            Kind::Action => false,
            Kind::Key(_) if block.column == column => may_be_item && block.value.is_empty(),
            _ => block.column < column,
        };
        self.close_from(self.open.iter().rposition(holds).map_or(1, |depth| depth + 1));
        if is_action {
            return self.open.push(Block::new(Kind::Action, content.start, column, content, end));
        }
        let mut at = content.start;
        let after_spaces = |at: usize| content.end - masked[at..content.end].trim_start().len();
        while is_item(&masked[at..content.end]) && self.open.len() <= limits::DEPTH {
            self.open.push(Block::new(Kind::Item, at, at - line, at + 1..at + 1, end));
            at = after_spaces(at + 1);
        }
        if let Some(length) = key_length(&masked[at..content.end]) {
            let key = self.file.text[at..at + length].trim_end().trim_matches(['"', '\'']);
            let colon = at + length + 1;
            self.open.push(Block::new(Kind::Key(key.to_owned()), at, at - line, colon..colon, end));
            at = after_spaces(colon);
        }
        let value = without_comment(&masked[at..content.end]);
        let is_anchor = value.starts_with('&') && !value.contains(' ');
        if let Some(last) = self
            .open
            .last_mut()
            .filter(|last| last.children.is_empty() && !value.is_empty() && !is_anchor)
        {
            (last.value, last.end) = (at..at + value.len(), end);
        }
    }
}

fn is_item(text: &str) -> bool {
    text == "-" || text.starts_with("- ")
}

/// Where the quotes that a text starts with end, or 0 if it has none.
fn quoted_length(text: &str) -> usize {
    let Some(quote) = text.chars().next().filter(|c| ['"', '\''].contains(c)) else { return 0 };
    let is_closing = |&(at, _): &(usize, &str)| quote == '\'' || !text[..at].ends_with('\\');
    text.match_indices(quote).skip(1).find(is_closing).map_or(text.len(), |(at, _)| at + 1)
}

fn key_length(text: &str) -> Option<usize> {
    let text = without_comment(text).trim_start();
    let from = quoted_length(text);
    let colon =
        text[from..].find(": ").map(|at| from + at).or(text.strip_suffix(':').map(str::len))?;
    (!text.starts_with(['{', '[', '|', '>']) && colon >= from).then_some(colon)
}

fn without_comment(text: &str) -> &str {
    let from = quoted_length(text);
    let end = text[from..].find(" #").map_or(text.len(), |at| from + at);
    if text.starts_with('#') { "" } else { text[..end].trim_end() }
}
