//! A Job that patches the webhooks' CA may set their failure policy too, and would undo the installer's.

use super::{Context, webhook_switches, webhooks};
use crate::chart::plan::{Formula, Operation, Plan};
use crate::chart::template::{Escaping, Piece};
use crate::helm::Key;
use crate::kube::{FieldRef, ObjectIdx};
use crate::project::words;
use crate::support::diagnostic::Result;

/// Each webhook comes with the key of its kind's values.
type Webhook = (Key, FieldRef);

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for job in context.workloads.iter().filter(|workload| workload.kind.name == "Job") {
        let hooks = patched_by(context, job.index);
        let keys = Vec::from_iter(hooks.iter().map(|(group, _)| group.child("failurePolicy")));
        let Some(key) = keys.first() else { continue };
        job.object.root.walk(&mut |path, node| {
            let (name, range) = words::setting(job.object, path, node.text());
            let policy = &node.text()[range.clone()];
            if !["Fail", "Ignore"].contains(&policy)
                || !words::words(name).ends_with(&["failure".into(), "policy".into()])
            {
                return true;
            }
            let has_it = |(_, hook): &Webhook| {
                plan.written(&hook.key("failurePolicy")).as_str().unwrap_or("Fail") == policy
            };
            if hooks.iter().all(has_it) {
                let piece =
                    Piece::of_value(&plan.renamed(key), shared(&hooks, plan), Escaping::None);
                plan.edit(job.index.at(path.clone()), Operation::Part(range, piece));
            } else {
                let job = &job.object.id.name;
                let note =
                    format!("The Job {job} then sets it to {policy}; change its `{name}` too.");
                keys.iter().for_each(|key| plan.add_note(key, &note));
            }
            true
        });
    }
    Ok(())
}

fn patched_by(context: &Context, job: ObjectIdx) -> Vec<Webhook> {
    let mut hooks = Vec::new();
    for (group, kind) in webhooks::GROUPS {
        let key = Key::top("admissionWebhooks").child(group);
        for (index, configuration) in context.of_kind(kind) {
            if webhook_switches::users_of(context, configuration).contains(&job) {
                let paths = configuration.root.select("webhooks.*").into_iter();
                hooks.extend(paths.map(|(path, _)| (key.clone(), index.at(path))));
            }
        }
    }
    hooks
}

/// The policy of one or more webhooks. It is empty where they differ, so that the Job leaves each its own.
fn shared(hooks: &[Webhook], plan: &mut Plan) -> Formula {
    let mut each =
        Vec::from_iter(hooks.iter().map(|(group, hook)| webhooks::policy_of(hook, group, plan)));
    let first = each.remove(0);
    match Formula::all(
        each.into_iter().map(|other| Formula::Call("eq", vec![first.clone(), other])),
    ) {
        agree if agree == Formula::ALWAYS => first,
        agree => Formula::Call("ternary", vec![first, Formula::str(""), agree]),
    }
}
