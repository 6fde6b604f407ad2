//! The lines of release.toml that keep the old chart's images and version, whatever the manifests come to say.

use serde::Serialize;

use super::defaults;
use super::proposal::Proposal;
use super::units::Unit;
use crate::chart::Chart;
use crate::helm::Key;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pins {
    /// What `images` replaces.
    pub images: Vec<PinnedImage>,
    pub app_version: Option<String>,
    /// The entries of `[chart.values]` that are parts of an image.
    pub values: Vec<String>,
}

#[derive(Clone, Serialize)]
pub struct PinnedImage {
    pub manifests: String,
    pub chart: String,
}

impl Pins {
    pub(super) fn of(proposal: &Proposal, chart: &Chart) -> Self {
        let sets_image =
            |unit: &&Unit| unit.sites.iter().any(|site| site.address.last_key() == "image");
        let parts: Vec<&Key> =
            proposal.units.iter().filter(sets_image).map(|unit| &unit.key).collect();
        let defaults = defaults::entries(proposal, &proposal.renames());
        let keys = defaults.iter().map(|(key, ..)| key).filter(|key| parts.contains(key));
        let has_app_version = !proposal.old.metadata.app_version.is_empty();
        Self {
            images: proposal.images.values().cloned().collect(),
            app_version: has_app_version.then(|| chart.identity.app_version.clone()),
            values: keys.map(Key::to_string).collect(),
        }
    }
}
