//! `admissionWebhooks`: how the API server treats the mutating and the validating webhooks.

use super::{Context, is_name, patched_policies};
use crate::chart::ValueSpec;
use crate::chart::plan::{Content, Form, Formula, Input, Operation, Plan, Yields};
use crate::chart::template::Quoting;
use crate::helm::Key;
use crate::kube::{self, FieldRef, Kind, Shape, shapes};
use crate::support::diagnostic::Result;
use crate::yaml::Node;

/// Each kind has one group of values, with each webhook's own below it. No key names a configuration,
/// so the keys outlive any regrouping.
pub const GROUPS: [(&str, Kind); 2] =
    [("mutating", kube::MUTATING_WEBHOOKS), ("validating", kube::VALIDATING_WEBHOOKS)];

const FIELDS: &[(&str, Shape, &str)] = &[
    (
        "failurePolicy",
        Shape::OneOf(&["Fail", "Ignore"]),
        "Fail refuses a request when the webhook cannot be reached; Ignore lets it through.",
    ),
    (
        "timeoutSeconds",
        Shape::Int(1, 30),
        "How long the API server waits for the webhook, from 1 to 30.",
    ),
    ("namespaceSelector", shapes::LABEL_SELECTOR, "The namespaces whose objects the webhook sees."),
];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for (group, kind) in GROUPS {
        let key = Key::top("admissionWebhooks").child(group);
        plan.heading(&key, format!("All {group} webhooks."));
        let hooks: Vec<FieldRef> = context
            .of_kind(kind)
            .flat_map(|(index, object)| {
                object.root.select("webhooks.*").into_iter().map(move |(path, _)| index.at(path))
            })
            .collect();
        for &(name, shape, description) in FIELDS.iter().filter(|_| !hooks.is_empty()) {
            let fields: Vec<FieldRef> = hooks.iter().map(|hook| hook.key(name)).collect();
            if name == "failurePolicy"
                && let Some(policy) = patched_policies::changed_to(context, &key, plan)
            {
                let description = format!("{description} If unset, a Job makes it {policy}.");
                let spec = ValueSpec::new(key.child(name), shape, description);
                override_each(fields, spec.starting_as(Node::default()), plan);
            } else if !plan.offer_in(
                &fields,
                ValueSpec::new(key.child(name), shape, description),
                Form::Field,
            ) && !plan.is_taken(&key.child(name))
            {
                let description = format!(
                    "{description} The webhooks differ in this; if set, it replaces each one's own."
                );
                override_each(fields, ValueSpec::new(key.child(name), shape, description), plan);
            }
        }
        for hook in &hooks {
            offer_for_one(hook, &key.child("webhooks"), plan);
        }
    }
    Ok(())
}

fn key_of(hook: &FieldRef, group: &Key, plan: &Plan) -> Option<Key> {
    plan.written(&hook.key("name"))
        .as_str()
        .filter(|name| is_name(name))
        .map(|name| group.child(name))
}

/// The failure policy that a webhook ends up with. `group` has the values of its kind, and `of_job` is what
/// a Job changes the manifests' policy to.
pub fn policy_of(hook: &FieldRef, group: &Key, of_job: Option<&str>, plan: &mut Plan) -> Formula {
    let (name, shape, description) = FIELDS[0];
    let given = match of_job {
        Some(_) => plan.declare(ValueSpec::new(group.child(name), shape, description)),
        None => Input::Field(hook.key(name)).into(),
    };
    let shared = given.or_else(Formula::str(of_job.unwrap_or("Fail")));
    match key_of(hook, &group.child("webhooks"), plan) {
        Some(key) => {
            plan.declare(ValueSpec::new(key.child(name), shape, description)).or_else(shared)
        }
        None => shared,
    }
}

/// The values of one webhook. Null leaves a field to the shared value, so `{}` can clear a selector.
fn offer_for_one(hook: &FieldRef, group: &Key, plan: &mut Plan) {
    let Some(key) = key_of(hook, group, plan) else { return };
    plan.heading(
        group,
        "Each by its name. What is set here wins over the values above. With \
        --set, write each dot of a name as `\\.`.",
    );
    let spec =
        |name: &str, shape, description: &str| ValueSpec::new(key.child(name), shape, description);
    let enabled =
        plan.declare(spec("enabled", Shape::Bool, "Register this webhook.").with_default(true));
    plan.only_when(hook.clone(), enabled).yielding(Yields::ToOuterValue);
    let of_objects = (
        "objectSelector",
        shapes::LABEL_SELECTOR,
        "The labels of the objects that the webhook sees.",
    );
    for &(name, shape, description) in FIELDS.iter().chain([&of_objects]) {
        let value = plan.declare(spec(name, shape, description).with_default(Node::default()));
        plan.edit(
            hook.key(name),
            Operation::Override(value.clone().not_null(), content(value, shape)),
        )
        .yielding(Yields::ToOuterValue);
    }
}

fn content(value: Formula, shape: Shape) -> Content {
    if shape.is_collection() {
        Content::Collection(value)
    } else {
        Content::Scalar(value, Quoting::of(shape))
    }
}

fn override_each(fields: Vec<FieldRef>, spec: ValueSpec, plan: &mut Plan) {
    let shape = spec.shape;
    let value = plan.declare(spec);
    for field in fields {
        plan.edit(field, Operation::Instead(value.clone(), content(value.clone(), shape)))
            .yielding(Yields::ToAnyValue);
    }
}
