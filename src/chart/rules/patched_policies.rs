//! A Job that patches the webhooks' CA may set their failure policy too, and would undo the installer's.

use std::ops::Range;

use super::{Context, webhook_switches, webhooks};
use crate::chart::plan::{Content, Formula, Operation, Plan, Yields};
use crate::chart::template::{Escaping, Piece, Quoting};
use crate::helm::Key;
use crate::kube::{FieldRef, ObjectIdx};
use crate::project::words;
use crate::support::diagnostic::Result;

/// Each webhook comes with the key of its kind's values.
type Webhook = (Key, FieldRef);

/// A flag or variable of a Job that has the policy for some webhooks.
struct Setting {
    field: FieldRef,
    range: Range<usize>,
    policy: &'static str,
    hooks: Vec<Webhook>,
    /// Whether the manifests give some of the webhooks another policy, until the Job has run.
    is_a_change: bool,
}

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for Setting { field, range, policy, hooks, is_a_change } in settings(context, plan) {
        let of_job = is_a_change.then_some(policy);
        let each = hooks.iter().map(|(group, hook)| webhooks::policy_of(hook, group, of_job, plan));
        let each = Vec::from_iter(each);
        let agree =
            Formula::all(each[1..].iter().map(|other| each[0].clone().equals(other.clone())));
        // Where they differ the setting is empty, so that the Job leaves each webhook as it is rendered.
        let shared =
            Formula::call("ternary", vec![each[0].clone(), Formula::str(""), agree.clone()]);
        let key = plan.renamed(&hooks[0].0.child("failurePolicy"));
        plan.edit(field, Operation::Part(range, Piece::of_value(&key, shared, Escaping::None)));
        for ((_, hook), policy) in hooks.iter().zip(each).filter(|_| is_a_change && hooks.len() > 1)
        {
            let content = Content::Scalar(policy, Quoting::Quoted);
            plan.edit(
                hook.key("failurePolicy"),
                Operation::Instead(agree.clone().negated(), content),
            )
            .yielding(Yields::ToAnyValue);
        }
    }
    Ok(())
}

/// The policy that a Job gives some of a kind's webhooks, in place of the one that the manifests have.
pub fn changed_to(context: &Context, group: &Key, plan: &Plan) -> Option<&'static str> {
    let mut changes = settings(context, plan).into_iter().filter(|setting| setting.is_a_change);
    changes.find(|setting| setting.hooks.iter().any(|(key, _)| key == group)).map(|it| it.policy)
}

fn settings(context: &Context, plan: &Plan) -> Vec<Setting> {
    let mut found = Vec::new();
    for job in context.workloads.iter().filter(|workload| workload.kind.name == "Job") {
        let hooks = patched_by(context, job.index);
        if hooks.is_empty() {
            continue;
        }
        job.object.root.walk(&mut |path, node| {
            let (name, range) = words::setting(job.object, path, node.text());
            let policy =
                ["Fail", "Ignore"].into_iter().find(|it| *it == &node.text()[range.clone()]);
            if let Some(policy) = policy
                && words::words(name).ends_with(&["failure".into(), "policy".into()])
            {
                let is_a_change = hooks.iter().any(|(_, hook)| {
                    plan.written(&hook.key("failurePolicy")).as_str().unwrap_or("Fail") != policy
                });
                let (field, hooks) = (job.index.at(path.clone()), hooks.clone());
                found.push(Setting { field, range, policy, hooks, is_a_change });
            }
            true
        });
    }
    found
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
