//! `admissionWebhooks`: how the API server treats the mutating and the validating webhooks.

use super::Context;
use super::setting::{Setting, Site, scalar};
use crate::chart::Draft;
use crate::chart::template::{Expr, Tree};
use crate::helm::Key;
use crate::kube::{self, Kind, Shape, shapes};
use crate::support::diagnostic::Result;

/// One group for each kind, not for each webhook: these keys outlive any renaming or regrouping.
const GROUPS: [(&str, Kind); 2] =
    [("mutating", kube::MUTATING_WEBHOOKS), ("validating", kube::VALIDATING_WEBHOOKS)];

const FIELDS: [(&str, Shape, &str); 3] = [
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

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    for (group, kind) in GROUPS {
        let key = Key::top("admissionWebhooks").child(group);
        draft.values.describe(&key, format!("All {group} webhooks."));
        let hooks: Vec<Site> = (context.objects(|object| object.is(kind)))
            .flat_map(|(index, object)| {
                object.root.select("webhooks.*").into_iter().map(move |(path, _)| (index, path))
            })
            .collect();
        for (field, shape, description) in FIELDS.into_iter().filter(|_| !hooks.is_empty()) {
            let sites: Vec<Site> =
                hooks.iter().map(|(index, hook)| (*index, hook.key(field))).collect();
            if !Setting::new(key.child(field), shape, description).offer_as(
                draft,
                &sites,
                |value, _| value.yaml(),
            )? {
                let description = format!(
                    "{description} The webhooks differ in this; if set, it replaces each one's own."
                );
                override_each(draft, &sites, Setting::new(key.child(field), shape, description))?;
            }
        }
    }
    Ok(())
}

fn override_each(draft: &mut Draft, sites: &[Site], setting: Setting) -> Result<()> {
    // A field that `release.toml` has made a value is not ours to override.
    let sites: Vec<_> =
        sites.iter().filter(|site| super::setting::lift(draft, site).is_some()).collect();
    if sites.is_empty() {
        return Ok(());
    }
    let shape = setting.shape;
    let value: Expr = setting.declare(draft)?;
    for (index, path) in sites {
        let given = if shape.empty().is_null() {
            scalar(value.clone(), shape)
        } else {
            Tree::block(value.clone().yaml())
        };
        draft.templates[*index].tree.replace_when(path, value.clone(), given);
    }
    Ok(())
}
