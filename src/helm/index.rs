//! A chart repository's index.yaml. It is kept as a tree, so that no entry or field is lost.

use std::collections::BTreeMap;

use semver::Version;

use super::ChartYaml;
use crate::helm::version;
use crate::support::diagnostic::{Error, Result};
use crate::support::source::Source;
use crate::yaml::{self, Data, Node, Path, Step, Writer};

pub const FILE_NAME: &str = "index.yaml";
const CURE: &str = "nothing is published over an index that cannot be read; fix it, or restore it from its history";

pub struct Index(Node);

impl Index {
    pub fn empty() -> Self {
        Self(Node::map([("apiVersion", "v1".into()), ("entries", Node::empty_map())]))
    }

    pub fn parse(name: String, bytes: Vec<u8>) -> Result<Self> {
        let source = Source::decode(name, bytes).map_err(|error| error.help(CURE))?;
        let mut repeats = Vec::new();
        let documents = yaml::read(&source, &mut repeats).map_err(|error| error.help(CURE))?;
        let invalid = |at: usize, problem: &str| {
            Err(Error::input(format!(
                "{} is not a chart repository's index: {problem}",
                source.name
            ))
            .at(source.rest_of_line(at))
            .help(CURE))
        };
        let Ok([mut root]) = <[Node; 1]>::try_from(documents) else {
            return invalid(0, "it is not one document");
        };
        keep_spellings(&mut root, &source.text);
        let is_versions =
            |list: &Node| list.is_null() || list.is_list() && list.items().iter().all(Node::is_map);
        let entries = &root["entries"];
        if let Some(place) = repeats.first().and_then(|repeat| repeat.diagnostic.places.last()) {
            invalid(place.span.start, "a key is set twice")
        } else if root["apiVersion"].text().is_empty() {
            invalid(0, "it has no apiVersion")
        } else if !entries.is_null() && !entries.is_map() {
            invalid(entries.at as usize, "`entries` is not a map")
        } else if let Some((_, list)) =
            entries.entries().iter().find(|(_, list)| !is_versions(list))
        {
            invalid(list.at as usize, "this is not a list of versions")
        } else {
            Ok(Self(root))
        }
    }

    pub fn versions(&self, chart: &str) -> Vec<Version> {
        self.0["entries"][chart].items().iter().filter_map(version_of).collect()
    }

    pub fn entry(&self, chart: &str, version: &Version) -> Option<&Node> {
        self.0["entries"][chart]
            .items()
            .iter()
            .find(|entry| version_of(entry).as_ref() == Some(version))
    }

    /// The index with one more entry, before those of lower versions.
    pub fn with(&self, metadata: &ChartYaml, digest: &str, url: &str) -> Self {
        let (name, version) = (metadata.name.as_str(), version::parse(&metadata.version).ok());
        let now = Node::from(format!("{:.0}", jiff::Timestamp::now()).as_str());
        let mut entry = metadata.to_document();
        entry.set("created", now.clone());
        entry.set("digest", digest.into());
        entry.set("urls", Node::list([url.into()]));

        let mut root = self.0.clone();
        let mut list = root["entries"][name].items().to_vec();
        let is_lower = |other: &Node| version_of(other) < version;
        list.insert(list.iter().position(is_lower).unwrap_or(list.len()), entry);
        if root["entries"].is_null() {
            root.set("entries", Node::empty_map());
        }
        root.put(&Path::of("entries").key(name), Data::List(list).into());
        root.set("generated", now);
        Self(root)
    }

    /// Each chart by its name, with its entries from the highest version down.
    pub fn charts(&self) -> BTreeMap<&str, Vec<(Version, &Node)>> {
        let charts = self.0["entries"].entries().iter().map(|(name, list)| {
            let entries = list.items().iter().filter_map(|entry| Some((version_of(entry)?, entry)));
            let mut entries = Vec::from_iter(entries);
            entries.sort_by(|a, b| b.0.cmp(&a.0));
            (name.as_str(), entries)
        });
        charts.collect()
    }

    pub fn text(&self) -> String {
        Writer::document(&self.0)
    }
}

fn version_of(entry: &Node) -> Option<Version> {
    version::parse(entry["version"].text()).ok()
}

/// Makes text of each scalar that we would write otherwise, as `appVersion: 1.10` and the keyword `on`.
/// The flags of an entry are its only fields that are no text.
fn keep_spellings(root: &mut Node, text: &str) {
    const FLAGS: [&str; 3] = ["deprecated", "enabled", "removed"];
    let mut respelt = Vec::new();
    root.walk(&mut |path, node| {
        let is_flag = path.keys().next_back().is_some_and(|key| FLAGS.contains(&key));
        if matches!(node.data, Data::Bool(_) | Data::Int(_) | Data::Float(_)) && !is_flag {
            // The value of a map has the offset of its key.
            let rest = text.get(node.at as usize..).unwrap_or_default();
            let in_map = matches!(path.0.last(), Some(Step::Key(_)));
            let rest = rest.split_once(':').filter(|_| in_map).map_or(rest, |(_, value)| value);
            let word =
                rest.trim_start().split(|c: char| c.is_whitespace() || ",]}".contains(c)).next();
            let is_respelt = |word: &&str| {
                yaml::resolve(word).map(Node::from).as_ref() == Some(node)
                    && node.scalar_text().as_deref() != Some(word)
            };
            respelt.extend(word.filter(is_respelt).map(|word| (path.clone(), word)));
        }
        true
    });
    for (path, word) in respelt {
        root.put(&path, word.into());
    }
}
