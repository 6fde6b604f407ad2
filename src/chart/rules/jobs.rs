//! `recreate`: a Job cannot be changed, so it may get a new name whenever it would.

use super::{Context, is_name};
use crate::chart::plan::{Changes, Formula, Input, Operation, Plan};
use crate::chart::template::Piece;
use crate::chart::{ValueSpec, file_names};
use crate::helm::HOOK;
use crate::kube::{Id, Shape};
use crate::project::workloads::Workload;
use crate::support::diagnostic::Result;

pub const RECREATE: &str = "recreate";

/// Whether Helm tries to change a workload that is a Job. It makes a hook anew each time.
pub fn is_upgraded(workload: &Workload) -> bool {
    workload.kind.name == "Job" && workload.object.annotations().get(HOOK).is_none()
}

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let jobs: Vec<&Workload> =
        context.workloads.iter().filter(|workload| is_upgraded(workload)).collect();
    let ids: Vec<Id> = jobs.iter().map(|job| job.object.plain_id()).collect();
    for (job, file) in jobs.into_iter().zip(file_names::assign(&ids.iter().collect::<Vec<_>>())) {
        let (key, name) = (job.key.child(RECREATE), &job.object.id.name);
        if plan.is_dropped(&key) || !is_name(name) {
            continue;
        }
        let description = "End the Job's name in a hash of its spec, so that an upgrade which \
            changes it runs a new one. Otherwise such an upgrade fails.";
        let recreate = plan.declare(
            ValueSpec::new(key, Shape::Bool, description)
                .with_default(false)
                .alternative()
                .stepping_aside(),
        );
        let changes = Changes {
            fields: vec![job.index.field("spec")],
            more: Vec::new(),
            name: format!("{} changes", job.key),
            about: String::new(),
        };
        let arguments = [
            ("root", Formula::Root),
            ("name", Formula::SUBJECT),
            ("file", Formula::str(&file)),
            ("recreate", recreate),
        ];
        let formula =
            Formula::helper("recreatedName", arguments).reading([Input::Changes(changes).into()]);
        plan.edit(
            job.index.field("metadata.name"),
            Operation::Wrap(Piece::verbatim(name, formula)),
        );
    }
    Ok(())
}
