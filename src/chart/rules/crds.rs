//! Gives the CRDs that the release manages `crds.enabled`, labels and annotations.

use super::{Context, metadata};
use crate::chart::plan::Plan;
use crate::chart::{Placement, ValueSpec};
use crate::helm::Key;
use crate::kube::{self, Shape};
use crate::support::diagnostic::Result;

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let (managed, installed_once): (Vec<_>, Vec<_>) = context
        .of_kind(kube::CRD)
        .partition(|(index, _)| context.placement(*index) == Placement::Crd);
    let about_enabled = match installed_once.is_empty() {
        true => "Install the CRDs, and upgrade them with the release.",
        false => {
            "Install the CRDs, and upgrade them with the release. Those in a `crds/` folder obey `--skip-crds` instead."
        }
    };
    for (index, _) in managed {
        let enabled = plan.switch(Key::of("crds.enabled"), true, about_enabled);
        plan.only_when(index, enabled);
        for map in ["annotations", "labels"] {
            let spec = ValueSpec::new(
                Key::top("crds").child(map),
                Shape::TEXT_MAP,
                format!("More {map} for the CRDs."),
            );
            metadata::offer_entries(index.field("metadata").key(map), spec, plan);
        }
    }
    Ok(())
}
