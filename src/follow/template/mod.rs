//! Reads the text of a hand-written chart well enough to edit it.
//!
//! Nothing here evaluates a template, so every edit is a guess. Whoever makes one has Helm render it.
//!
//! 1. `actions` finds the template actions, and `outline` reads the YAML that is left around them.
//! 2. `sources` finds the blocks, helpers, files and values that may be behind a rendered field.
//! 3. `patch` and `scalars` list the ways to give that field other content, and `emit` writes the text.

mod actions;
mod emit;
mod outline;
mod patch;
mod scalars;
mod sources;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;

pub use self::emit::{Style, reindented};
pub use self::outline::{Block, File, Kind};
pub use self::patch::Patcher;
pub use self::sources::Site;
use crate::support::files::Files;

/// New text for a range of a file. A file that is left blank is deleted.
#[derive(Debug, Clone, PartialEq)]
pub struct Splice {
    pub file: String,
    pub range: Range<usize>,
    pub text: String,
}

/// The splices that together make one change.
pub type Way = Vec<Splice>;

/// The files of a chart, each of which is outlined when it is first needed.
pub struct Templates<'a> {
    pub files: &'a Files,
    outlines: BTreeMap<&'a str, OnceCell<Option<File<'a>>>>,
}

impl<'a> Templates<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self {
            files,
            outlines: files.keys().map(|path| (path.as_str(), OnceCell::new())).collect(),
        }
    }

    pub fn file(&self, path: &str) -> Option<&File<'a>> {
        let (path, outline) = self.outlines.get_key_value(path)?;
        outline
            .get_or_init(|| Some(File::new(path, str::from_utf8(&self.files[*path]).ok()?)))
            .as_ref()
    }

    pub fn paths(&self) -> impl Iterator<Item = &'a str> {
        self.outlines.keys().copied()
    }
}

/// The ways to make several changes at once: the first of each, then the second of each, and so on.
pub fn together(changes: Vec<Vec<Way>>) -> Vec<Way> {
    if changes.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let nth =
        |n: usize| changes.iter().flat_map(|ways| ways[n.min(ways.len() - 1)].clone()).collect();
    (0..changes.iter().map(Vec::len).max().unwrap_or(1)).map(nth).collect()
}

/// The chart after some splices, unless they overlap.
pub fn spliced(chart: &Files, way: &Way) -> Option<Files> {
    let (mut chart, mut by_file) = (chart.clone(), BTreeMap::<&str, Vec<&Splice>>::new());
    for splice in way {
        let known = by_file.entry(&splice.file).or_default();
        known.extend((!known.contains(&splice)).then_some(splice));
    }
    for (path, mut splices) in by_file {
        let old = String::from_utf8(chart.remove(path).unwrap_or_default()).ok()?;
        let line_end = if old.contains("\r\n") { "\r\n" } else { "\n" };
        splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
        let (mut new, mut done) = (String::new(), 0);
        for Splice { range, text, .. } in splices {
            new += old.get(done..range.start)?;
            if range.start == old.len()
                && text.ends_with('\n')
                && !new.is_empty()
                && !new.ends_with('\n')
            {
                new += line_end;
            }
            new += &text.replace("\r\n", "\n").replace('\n', line_end);
            done = range.end;
        }
        new += old.get(done..)?;
        if !new.trim().is_empty() {
            chart.insert(path.to_owned(), new.into_bytes());
        }
    }
    Some(chart)
}
