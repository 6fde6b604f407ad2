//! What decides which files a chart has, and where they lie.

use super::template::TargetChart;
use super::{Draft, Identity};
use crate::project::Analysis;

/// The subchart is named after the key of its values, so it receives them with no wiring.
pub const SUBCHART: &str = "crds";
pub const SUBCHART_FOLDER: &str = "charts/crds/";
/// This subchart only defines templates, which its parent renders. No value key has a dash, so none is in the way.
pub const LARGE_OBJECTS: &str = "large-objects";
pub const LARGE_OBJECTS_FOLDER: &str = "charts/large-objects/";
/// It fills in the defaults before a hand-written template reads them.
pub const FIRST_FILE: &str = "first/defaults.yaml";

pub struct Layout<'a> {
    pub analysis: &'a Analysis<'a>,
    pub identity: &'a Identity,
    pub draft: &'a Draft<'a>,
    /// The first is the chart itself, and the second its subchart.
    pub charts: [TargetChart<'a>; 2],
    pub has_subchart: bool,
    pub moves_large_objects: bool,
}

impl Layout<'_> {
    /// Whether the overlay has a file in the place of a generated one.
    pub fn is_replaced(&self, path: &str) -> bool {
        self.analysis.settings.replace.iter().any(|replaced| replaced.value == path)
    }
}
