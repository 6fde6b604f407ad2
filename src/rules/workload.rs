//! The values of each workload and its containers.

use super::setting::{Shape, offer};
use super::{Context, image};
use crate::chart::Draft;
use crate::diagnostic::Result;
use crate::yaml::Path;

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    for workload in context.workloads {
        draft.values.describe(
            &workload.key,
            format!("The {} {}.", workload.kind.name, workload.object.id.name),
        );
        if workload.kind.has_replicas {
            let description = "Number of pods. Set to null to leave that to an autoscaler.".into();
            offer(
                draft,
                workload.index,
                &Path::of("spec.replicas"),
                workload.key.child("replicas"),
                Shape::Count,
                description,
            )?;
        }
        for container in &workload.containers {
            image::offer(draft, workload.index, container)?;
            let description = format!(
                "CPU and memory requests and limits of the {} container.",
                container.name()
            );
            offer(
                draft,
                workload.index,
                &container.path.key("resources"),
                container.key.child("resources"),
                Shape::Map,
                description,
            )?;
        }
    }
    Ok(())
}
