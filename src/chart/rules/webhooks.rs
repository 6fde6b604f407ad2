//! `admissionWebhooks`: how the API server treats the mutating and the validating webhooks.

use super::Context;
use crate::chart::ValueSpec;
use crate::chart::plan::{Content, Form, Operation, Plan, Yields};
use crate::chart::template::Quoting;
use crate::helm::Key;
use crate::kube::{self, FieldRef, Kind, Shape, shapes};
use crate::support::diagnostic::Result;

/// Each kind has one group of values, and not each webhook, so the keys outlive any renaming or regrouping.
const GROUPS: [(&str, Kind); 2] =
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
        let hooks: Vec<FieldRef> = (context.objects(|object| object.is(kind)))
            .flat_map(|(index, object)| {
                object.root.select("webhooks.*").into_iter().map(move |(path, _)| index.at(path))
            })
            .collect();
        for &(name, shape, description) in FIELDS.iter().filter(|_| !hooks.is_empty()) {
            let fields: Vec<FieldRef> = hooks.iter().map(|hook| hook.key(name)).collect();
            if !plan.offer_in(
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
    }
    Ok(())
}

fn override_each(fields: Vec<FieldRef>, spec: ValueSpec, plan: &mut Plan) {
    let shape = spec.shape;
    let value = plan.declare(spec);
    for field in fields {
        let content = match shape.is_collection() {
            true => Content::Collection(value.clone()),
            false => Content::Scalar(value.clone(), Quoting::of(shape)),
        };
        plan.edit(field, Operation::Instead(value.clone(), content)).yielding(Yields::ToAnyValue);
    }
}
