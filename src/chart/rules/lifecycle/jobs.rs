//! A Job cannot be changed, so it gets a new name whenever it would.

use super::managed;
use crate::chart::plan::{Changes, Formula, Input, Operation, Plan};
use crate::chart::rules::{Context, is_name};
use crate::chart::template::Piece;
use crate::chart::{Original, ValueSpec, file_names};
use crate::helm::HOOK;
use crate::kube::{self, Id, Object, ObjectIdx, Shape};
use crate::support::diagnostic::{Lint, Severity, Warning};

pub const RECREATE: &str = "recreate";

/// Whether Helm tries to change an object that is a Job. It makes a hook anew each time.
pub fn is_upgraded(object: &Object) -> bool {
    object.is(kube::JOB) && object.annotations().get(HOOK).is_none()
}

pub fn upgraded(context: &Context) -> Vec<ObjectIdx> {
    managed(context, is_upgraded)
}

pub fn name_by_content(context: &Context, index: ObjectIdx, plan: &mut Plan) {
    let Some(job) = context.workloads.iter().find(|job| job.index == index) else { return };
    let (key, name) = (job.key.child(RECREATE), &job.object.id.name);
    if plan.is_dropped(&key) || !is_name(name) {
        return;
    }
    warn_of_mentions(context, job.object, &plan.renamed(&key), plan);
    let description = "End the Job's name in a hash of its spec, so that an upgrade which changes it runs \
        a new one. Otherwise such an upgrade fails.";
    let spec = ValueSpec::new(key, Shape::Bool, description).with_default(true).alternative();
    let recreate = plan.declare(ValueSpec {
        original: Original::Other(false.into()),
        names_a_job: true,
        ..spec
    });
    let changes = Changes {
        fields: vec![index.field("spec")],
        more: Vec::new(),
        name: format!("{} changes", job.key),
        about: String::new(),
    };
    let arguments = [
        ("root", Formula::Root),
        ("name", Formula::SUBJECT),
        ("file", Formula::str(&file_of(context, job.object))),
        ("recreate", recreate),
    ];
    let formula =
        Formula::helper("recreatedName", arguments).reading([Input::Changes(changes).into()]);
    plan.edit(index.field("metadata.name"), Operation::Wrap(Piece::verbatim(name, formula)));
}

fn file_of(context: &Context, job: &Object) -> String {
    let ids: Vec<Id> = context.of_kind(kube::JOB).map(|(_, job)| job.plain_id()).collect();
    let files = ids.iter().zip(file_names::assign(&Vec::from_iter(&ids)));
    files.filter(|(id, _)| **id == job.plain_id()).map(|(_, file)| file).collect()
}

/// Only the maintainer knows whether a script that waits for `job/NAME` can do without that name.
fn warn_of_mentions(context: &Context, job: &Object, key: &crate::helm::Key, plan: &mut Plan) {
    let is_decided = context.settings.rules.values.iter().any(|(top, node)| {
        top.value == key.first() && crate::chart::values::node_at(node, &key.parts()[1..]).is_some()
    });
    let mentions = context.references.in_free_text(&job.id.name).iter();
    let mut others = mentions.map(|field| (&context.manifests[field.object], &field.path));
    let Some((user, path)) = others.find(|(user, path)| {
        !is_decided && user.id != job.id && user.root.at(path).text().to_lowercase().contains("job")
    }) else {
        return;
    };
    let message = format!(
        "{} gets a new name whenever it changes, and {} names it in its text",
        job.id, user.id
    );
    let help = format!(
        "if that text means the Job, keep its name, and an upgrade that changes it fails:\n  [chart.values]\n  {key} = false\nif not, write `true` there"
    );
    let warning = Warning::new(Lint::JobUpgrade, message).severity(Severity::StopsRelease);
    plan.warnings.push(warning.at(user.place_of(path)).help(help));
}
