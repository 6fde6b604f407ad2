//! The files of a catalog as text, so that a change leaves every other blob byte for byte as it was.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use crate::support::diagnostic::{Error, Result};
use crate::support::files::{Files, is_yaml_or_json};
use crate::support::source::{Place, Source};
use crate::yaml::{self, Node, Writer};

/// One document of a catalog.
#[derive(Clone)]
pub struct Blob {
    pub file: String,
    pub node: Node,
    source: Arc<Source>,
    range: Range<usize>,
}

impl Blob {
    pub fn name(&self) -> &str {
        self.node["name"].text()
    }

    pub fn place(&self) -> Place {
        self.source.rest_of_line(self.node["name"].at as usize)
    }
}

/// The blobs of one package, and the changes to their files.
pub struct Catalog {
    files: BTreeMap<String, File>,
    blobs: Vec<Blob>,
}

#[derive(Default)]
struct File {
    text: String,
    has_crlf: bool,
    is_json: bool,
    replaced: Vec<(Range<usize>, String)>,
    appended: Vec<Node>,
}

impl Catalog {
    pub fn read(files: &Files, package: &str) -> Result<Self> {
        let mut catalog = Self { files: BTreeMap::new(), blobs: Vec::new() };
        for (path, content) in files {
            // A folder may have notes or a Dockerfile beside its blobs.
            let is_other_text =
                !is_yaml_or_json(path) && memchr::memmem::find(content, b"olm.").is_none();
            if is_other_text {
                continue;
            }
            let source = Source::decode(path.clone(), content.clone())?;
            let objects = yaml::json_objects(&source.text);
            let file = File {
                text: source.text.clone(),
                has_crlf: content.ends_with(b"\r\n"),
                is_json: objects.is_some()
                    || path.ends_with(".json") && source.text.trim().is_empty(),
                ..File::default()
            };
            catalog.files.insert(path.clone(), file);
            if !source.text.contains(package) {
                continue;
            }
            let ranges = objects.unwrap_or_else(|| yaml_documents(&source.text));
            for node in yaml::read(&source, &mut Vec::new())? {
                if node["schema"].text().starts_with("olm.template.")
                    || node["Schema"].text() == "olm.semver"
                {
                    return Err(Error::input(format!("{path} is a template for opm, and no catalog"))
                        .at(source.rest_of_line(node.at as usize))
                        .help("set `catalog` to what opm renders from it, or remove `catalog` and add the step output bundle-image to the template"));
                }
                let owner = if node["schema"].text() == "olm.package" { "name" } else { "package" };
                let at = node[owner].at as usize;
                let range = ranges.get(ranges.partition_point(|range| range.end <= at)).cloned();
                if let Some(range) = range.filter(|_| node[owner].text() == package) {
                    catalog.blobs.push(Blob {
                        file: path.clone(),
                        node,
                        source: Arc::clone(&source),
                        range,
                    });
                }
            }
        }
        Ok(catalog)
    }

    pub fn blobs(&self, schema: &str) -> impl Iterator<Item = &Blob> {
        self.blobs.iter().filter(move |blob| blob.node["schema"].text() == schema)
    }

    pub fn channel(&self, name: &str) -> Option<&Blob> {
        self.blobs("olm.channel").find(|blob| blob.name() == name)
    }

    pub fn append(&mut self, path: &str, blob: Node) {
        let new = || File { is_json: path.ends_with(".json"), ..File::default() };
        self.files.entry(path.to_owned()).or_insert_with(new).appended.push(blob);
    }

    pub fn replace(&mut self, blob: &Blob, new: Node) {
        let Some(file) = self.files.get_mut(&blob.file) else { return };
        let old = &file.text[blob.range.clone()];
        let text = match file.is_json {
            true => {
                format!("{}{:#}", &old[..old.len() - old.trim_start().len()], Value::from(&new))
            }
            false => with_last_entry(blob, &new).unwrap_or_else(|| printed_anew(old, &new)),
        };
        file.replaced.push((blob.range.clone(), text));
    }

    pub fn into_changed_files(self) -> Files {
        let changed = self
            .files
            .into_iter()
            .filter(|(_, change)| !change.replaced.is_empty() || !change.appended.is_empty());
        changed.map(|(path, file)| (path, file.into_text().into_bytes())).collect()
    }
}

impl File {
    fn into_text(mut self) -> String {
        self.replaced.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        for (range, text) in self.replaced {
            self.text.replace_range(range, &text);
        }
        for blob in &self.appended {
            self.text += &match self.is_json {
                true => format!("{:#}\n", Value::from(blob)),
                false => format!("---\n{}", Writer::document(blob)),
            };
        }
        if self.has_crlf { self.text.replace('\n', "\r\n") } else { self.text }
    }
}

/// Each document, from its `---` line to the next.
fn yaml_documents(text: &str) -> Vec<Range<usize>> {
    let starts = text.match_indices("\n---").map(|(at, _)| at + 1);
    let mut start = 0;
    starts.chain([text.len()]).map(|end| std::mem::replace(&mut start, end)..end).collect()
}

/// A channel's text with its new entry put in, if that is the whole change and the list is in block style.
fn with_last_entry(blob: &Blob, new: &Node) -> Option<String> {
    let text = &blob.source.text;
    let line_start = |at: u32| text[..at as usize].rfind('\n').map_or(0, |end| end + 1);
    let last_line = &text[line_start(blob.node["entries"].items().last()?.at)..];
    let mut later_keys = blob.node.entries().iter().skip_while(|(key, _)| key != "entries").skip(1);
    let end = later_keys.next().map_or(blob.range.end, |(_, value)| line_start(value.at));
    let mut entry = Writer::default();
    let added = Node::list(new["entries"].items().last().cloned());
    entry.children(&added, last_line.len() - last_line.trim_start().len(), false);
    let changed =
        [text.get(blob.range.start..end)?, &entry.out, text.get(end..blob.range.end)?].concat();
    (yaml::document(&changed)? == *new).then_some(changed)
}

/// The blob's comments move to its top.
fn printed_anew(old: &str, new: &Node) -> String {
    let printed = Writer::document(new);
    let comments = old.lines().filter_map(|line| {
        let start = if line.starts_with('#') { 0 } else { line.find(" #")? + 1 };
        // What the new text has too is part of a string.
        Some(&line[start..]).filter(|comment| !printed.contains(comment))
    });
    comments.fold("---\n".to_owned(), |text, comment| text + comment + "\n") + &printed
}
