//! `persistence`: claims and volumes outlive an uninstall, and a claim's size and class are values.

use super::{Context, metadata};
use crate::chart::ValueSpec;
use crate::chart::plan::{Formula, Plan};
use crate::helm::Key;
use crate::kube::{self, Shape};
use crate::support::diagnostic::Result;

const GROUP: &str = "persistence";

/// Each value of a claim, with its field.
const CLAIM_FIELDS: &[(&str, &str, Shape, &str)] = &[
    (
        "size",
        "spec.resources.requests.storage",
        Shape::IntOrString,
        "How much storage to ask for. Once installed, it can only grow.",
    ),
    (
        "storageClass",
        "spec.storageClassName",
        Shape::Str,
        "The StorageClass. Only a first install can change this.",
    ),
];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    // A claim and a volume of one name belong together, and share a key.
    let mut objects = context.keyed(kube::VOLUME, GROUP, &[], plan)?;
    objects.extend(context.keyed(kube::CLAIM, GROUP, &[], plan)?);
    let keys: Vec<&str> = objects.iter().map(|(_, _, key)| key.last()).collect();
    let is_taken = is_group_taken(context, &keys);
    for (index, object, key) in &objects {
        let is_free = !is_taken || plan.renamed(key).first() != GROUP;
        let mut keep = Formula::ALWAYS;
        if is_free && !plan.is_taken(&key.child("keep")) {
            if !is_taken {
                plan.heading(&Key::top(GROUP), "Storage that outlives the release.");
            }
            plan.heading(key, format!("The {} {}.", object.id.kind, object.id.name));
            keep = plan.switch(
                key.child("keep"),
                true,
                "Leave it in place on uninstall. Deleting it may delete its data.",
            );
        }
        metadata::keep_on_uninstall(*index, keep, plan);
        for &(name, path, shape, description) in CLAIM_FIELDS {
            if is_free && object.is(kube::CLAIM) {
                plan.offer(index.field(path), ValueSpec::new(key.child(name), shape, description));
            }
        }
    }
    Ok(())
}

/// The key is not reserved, so a workload, a dependency or the overlay may have it. These values then step aside.
fn is_group_taken(context: &Context, own_keys: &[&str]) -> bool {
    let in_overlay = context.overlay.values.as_ref().and_then(|(_, values)| values.get(GROUP));
    let is_the_overlays = in_overlay.is_some_and(|values| {
        !values.is_map()
            || values.keys().any(|key| !own_keys.contains(&key))
            || context.overlay.mentions(&format!(".{GROUP}"))
    });
    is_the_overlays
        || context.workloads.iter().any(|workload| workload.key == Key::top(GROUP))
        || context.settings.dependencies.iter().any(|dependency| {
            let mut conditions = dependency.value.condition.iter();
            dependency.value.key() == GROUP || conditions.any(|key| Key::of(key).first() == GROUP)
        })
}
