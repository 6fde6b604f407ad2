//! What the manifests of a project mean. Every output format is made from this.

use super::references::References;
use super::workloads::{self, Workload};
use super::{Overlay, Sources, keys, lints};
use crate::config::Settings;
use crate::kube::Manifests;
use crate::support::diagnostic::{Result, Warning};
use crate::support::source::Place;

pub struct Analysis<'a> {
    pub settings: &'a Settings,
    pub sources: &'a Sources,
    pub manifests: &'a Manifests,
    pub overlay: &'a Overlay,
    /// The main workload comes first.
    pub workloads: Vec<Workload<'a>>,
    pub references: References,
}

impl<'a> Analysis<'a> {
    pub fn of(
        settings: &'a Settings,
        sources: &'a Sources,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let manifests = &*sources.manifests;
        keys::require_pins_to_match(settings, manifests)?;
        let workloads = workloads::find(settings, manifests, warnings)?;
        let references = References::find(manifests);
        warnings.extend(lints::check(&lints::Subject {
            manifests,
            references: &references,
            settings,
        }));
        Ok(Self { settings, sources, manifests, overlay: &sources.overlay, workloads, references })
    }

    /// Whether a setting that finds nothing is meant for objects that only other charts take.
    pub fn is_for_other_charts(&self, place: &Option<Place>) -> bool {
        self.settings.is_for_other_charts(place, self.manifests)
    }
}
