//! What a chart was made from and what was done to it, for `explain` and `verify`.

use std::ops::Range;

use super::{Declaration, Notes};
use crate::helm::Key;
use crate::kube::Manifests;
use crate::support::digest::sha256;
use crate::yaml::{Node, Path};

/// The differences from the manifests that the rules have made on purpose.
#[derive(Debug, Default)]
pub struct Intent {
    /// The parts of strings that depend on the release.
    pub edits: Vec<Edit>,
    /// The labels that are added to pods and their selectors, and hold the release's name.
    pub release_labels: Vec<(usize, Path)>,
    /// For each default that `release.toml` has changed, the value that brings the manifests back.
    pub originals: Vec<(Key, Node)>,
    /// Fields that no value brings back.
    pub excused: Vec<(usize, Path)>,
    /// Fields that the installer has to give, and that are not shipped.
    pub withheld: Vec<(usize, Path)>,
    /// Values that only hand-written templates or other charts read.
    pub foreign_values: Vec<Key>,
}

#[derive(Debug, Clone)]
pub struct Edit {
    pub object: usize,
    pub path: Path,
    pub range: Range<usize>,
    /// `None` for the release's namespace.
    pub name: Option<ReleaseName>,
}

/// A name that starts with the release's.
#[derive(Debug, Clone)]
pub struct ReleaseName {
    pub suffix: String,
    pub limit: usize,
}

impl ReleaseName {
    /// What the `name` helper is to give, for a release whose name has only letters and dashes.
    pub fn under(&self, release: &str, chart: &str) -> String {
        let chart = chart.to_lowercase().replace('_', "-");
        let start = if release.contains(&chart) {
            release.to_owned()
        } else {
            format!("{release}-{}", chart.replace('.', "-"))
        };
        let name = if self.suffix.is_empty() { start } else { format!("{start}-{}", self.suffix) };
        match name.get(..self.limit - 9).filter(|_| name.len() > self.limit) {
            Some(cut) => {
                format!("{}-{}", cut.trim_matches(['-', '.']), &sha256(name.as_bytes())[..8])
            }
            None => name,
        }
    }
}

#[derive(Debug)]
pub struct Blueprint {
    pub manifests: Manifests,
    pub intent: Intent,
    pub notes: Notes,
    /// Each value, with the objects and fields that it sets.
    pub values: Vec<(Declaration, Vec<String>)>,
    /// For each object of the manifests, its file in the chart; `None` if it is left out.
    pub files: Vec<Option<String>>,
    /// The files that are the overlay's, and the folders of other charts.
    pub hand_written: Vec<String>,
    pub has_subchart: bool,
}

impl Blueprint {
    /// Whether the default render is the manifests, with nothing changed or added on purpose.
    pub fn renders_its_manifests(&self) -> bool {
        self.hand_written.is_empty()
            && self.intent.originals.is_empty()
            && self.intent.edits.iter().all(|edit| edit.name.is_none())
    }
}
