//! `extraObjects`, which `templates/extra-objects.yaml` renders.

use super::Context;
use crate::chart::ValueSpec;
use crate::chart::plan::Plan;
use crate::helm::Key;
use crate::kube::Shape;
use crate::support::diagnostic::Result;

pub fn state(_: &Context, plan: &mut Plan) -> Result<()> {
    let description = "More objects to install with the release. They get its namespace, and the common labels and annotations.";
    let spec = ValueSpec::new(Key::top("extraObjects"), Shape::OBJECTS, description);
    plan.declare(ValueSpec { has_own_template: true, ..spec });
    Ok(())
}
