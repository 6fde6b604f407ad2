//! OpenShift assigns the ids itself, so its switch takes them out of every security context that it reaches.

use super::{Finding, InRender};
use crate::check::probe::get;
use crate::check::verify::footprint::field_at;
use crate::helm::Key;
use crate::kube;

const IDS: [&str; 3] = ["fsGroup", "runAsGroup", "runAsUser"];

pub fn check(InRender { blueprint, index, object, given, .. }: InRender) -> Vec<Finding> {
    if kube::workload_kind(&object.id).is_none() {
        return Vec::new();
    }
    let key = Key::of("openshift.enabled");
    let switches = blueprint
        .values
        .iter()
        .filter(|(spec, _)| *spec.standard_key() == key && spec.is_standard());
    let landings = switches
        .filter(|(spec, _)| *get(&given.values, &spec.key) == true)
        .flat_map(|(_, all)| all);
    let contexts = landings.filter(|landing| landing.object == index);
    let with_id = contexts.filter_map(|landing| {
        let context = field_at(&object.root, &landing.path)?;
        let id = IDS.into_iter().find(|id| !context[*id].is_null())?;
        Some(Finding::at(object, landing, format!("keeps its {id} on OpenShift")))
    });
    with_id.collect()
}
