//! The updates that the API server of Kubernetes 1.34 refuses.
//!
//! A real API server confirms each row of these tables, through `tests/fixtures/updates.yaml`. Only the change of
//! an IP family is not confirmed, since that takes a dual-stack cluster.

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::stored::Update;
use super::{Id, Object, quantity};
use crate::yaml::{Data, Node, Path};

/// The fields that an object keeps from its creation on.
#[rustfmt::skip]
const IMMUTABLE: &[(&str, &str)] = &[
    ("CSIDriver", "spec.attachRequired spec.volumeLifecycleModes"),
    ("CSIStorageCapacity", "nodeTopology storageClassName"),
    ("ClusterRoleBinding", "roleRef.kind roleRef.name"),
    ("ControllerRevision", "data"),
    ("DaemonSet", "spec.selector"),
    ("Deployment", "spec.selector"),
    ("EndpointSlice", "addressType"),
    ("IngressClass", "spec.controller"),
    ("Job", "spec.backoffLimitPerIndex spec.completionMode spec.completions spec.managedBy"),
    ("Job", "spec.podFailurePolicy spec.selector spec.successPolicy spec.template"),
    ("PersistentVolumeClaim", "spec.accessModes spec.storageClassName"),
    ("PriorityClass", "preemptionPolicy value"),
    ("ReplicaSet", "spec.selector"),
    ("ResourceClaim", "spec"),
    ("ResourceClaimTemplate", "spec"),
    ("ResourceQuota", "spec.scopes"),
    ("ResourceSlice", "spec.driver spec.nodeName spec.pool.name"),
    ("RoleBinding", "roleRef.kind roleRef.name"),
    ("RuntimeClass", "handler"),
    ("Secret", "type"),
    ("Service", "spec.clusterIP"),
    ("ServiceCIDR", "spec.cidrs"),
    ("StatefulSet", "spec.podManagementPolicy spec.selector spec.serviceName spec.volumeClaimTemplates"),
    ("StorageClass", "parameters provisioner reclaimPolicy volumeBindingMode"),
    ("VolumeAttributesClass", "driverName parameters"),
];

/// The kinds whose whole `spec` is immutable, with the keys of it that are free to change.
#[rustfmt::skip]
const MOSTLY_IMMUTABLE: &[(&str, &[&str])] = &[
    ("PersistentVolume", &["accessModes", "capacity", "claimRef", "mountOptions", "persistentVolumeReclaimPolicy", "storageClassName"]),
    ("PersistentVolumeClaim", &[]),
    ("Pod", &[]),
];

/// Whether a change is allowed, given the update and both states of the field.
type Condition = fn(&Update, [&Node; 2]) -> bool;

/// The fields that may change only under a condition. A row here holds over the tables above.
#[rustfmt::skip]
const CONDITIONAL: &[(&str, &str, Condition)] = &[
    ("ConfigMap", "binaryData data immutable", |update, _| !update.old["immutable"].is_true()),
    ("Job", "spec.completions", scales_an_indexed_job),
    ("Job", "spec.template", places_a_suspended_job),
    ("PersistentVolume", "spec.csi", gains_an_expansion_secret),
    ("PersistentVolume", "spec.nodeAffinity", |_, [old, _]| old.is_null()),
    ("PersistentVolume", "spec.volumeAttributesClassName", |_, [_, new]| !new.is_null()),
    ("PersistentVolumeClaim", "spec.resources", grows_a_claim),
    ("PersistentVolumeClaim", "spec.volumeAttributesClassName", |_, [_, new]| !new.is_null()),
    ("Pod", "spec.activeDeadlineSeconds", shortens_a_deadline),
    ("Pod", "spec.containers spec.initContainers", |_, lists| differ_only_in(lists, &["*.image"])),
    ("Pod", "spec.nodeSelector", narrows_a_gated_pod),
    ("Pod", "spec.schedulingGates", |_, [old, new]| includes(old, new)),
    ("Pod", "spec.tolerations", keeps_its_tolerations),
    ("ResourceQuota", "spec.scopes", |_, [old, new]| includes(old, new) && includes(new, old)),
    ("Secret", "data stringData", |update, _| !update.old["immutable"].is_true() || keeps_its_content(update)),
    ("Secret", "immutable", |_, [old, _]| !old.is_true()),
    ("Service", "spec.clusterIP", keeps_its_address),
    ("Service", "spec.healthCheckNodePort", keeps_its_health_check),
    ("Service", "spec.ipFamilies", keeps_its_first_family),
    ("Service", "spec.loadBalancerClass", |update, _| !stays(update, "spec.type", "LoadBalancer")),
    ("ServiceCIDR", "spec.cidrs", |_, [old, new]| new.items().starts_with(old.items())),
];

/// A kind, a field that the server fills in, and the `type` beside that field which forbids it.
const FORBIDDEN_DEFAULTS: [(&str, &str, &str); 2] = [
    ("Deployment", "spec.strategy.rollingUpdate", "Recreate"),
    ("StatefulSet", "spec.updateStrategy.rollingUpdate", "OnDelete"),
];

/// The fields for which the API server refuses an update.
#[derive(Debug, Default)]
pub struct Refusals {
    pub immutable: BTreeSet<String>,
    /// The server has filled these in, and the new object forbids them. Server-side apply does not remove them.
    pub left_over: Vec<&'static str>,
}

/// The fields that are known by name to be immutable in an object.
pub fn immutable_fields(id: &Id) -> impl Iterator<Item = &'static str> {
    let rows = IMMUTABLE.iter().filter(|(kind, _)| is_of(id, kind));
    rows.flat_map(|(_, fields)| fields.split(' '))
}

pub fn refusals(before: &Object, after: &Object) -> Refusals {
    let id = &after.id;
    let conditions: BTreeMap<&str, Condition> = CONDITIONAL
        .iter()
        .filter(|(kind, ..)| is_of(id, kind))
        .flat_map(|(_, fields, condition)| fields.split(' ').map(|field| (field, *condition)))
        .collect();
    let mut fields: BTreeSet<String> =
        immutable_fields(id).chain(conditions.keys().copied()).map(str::to_owned).collect();
    for (_, free) in MOSTLY_IMMUTABLE.iter().filter(|(kind, _)| is_of(id, kind)) {
        let keys = before.root["spec"].keys().chain(after.root["spec"].keys());
        fields.extend(keys.filter(|key| !free.contains(key)).map(|key| format!("spec.{key}")));
    }
    // A name with another hash or version in it makes a new object.
    if fields.is_empty() || before.id.name != id.name {
        return Refusals::default();
    }

    let update = Update::of(before, after);
    fields.retain(|field| {
        let [old, new] = update.at(field);
        let is_allowed = |condition: &Condition| condition(&update, [old, new]);
        old != new && !conditions.get(field.as_str()).is_some_and(is_allowed)
    });
    let is_in_the_way = |(kind, field, forbidding): &(&str, &str, &str)| {
        let field = Path::of(field);
        is_of(id, kind)
            && update.left_over.contains(&field)
            && update.new.at(&field.parent())["type"].text() == *forbidding
    };
    let left_over = FORBIDDEN_DEFAULTS.into_iter().filter(is_in_the_way).map(|row| row.1);
    Refusals { immutable: fields, left_over: left_over.collect() }
}

fn is_of(id: &Id, kind: &str) -> bool {
    id.kind == kind && super::is_built_in(&id.group)
}

fn stays(update: &Update, field: &str, value: &str) -> bool {
    update.at(field).iter().all(|state| state.text() == value)
}

fn includes(list: &Node, part: &Node) -> bool {
    part.items().iter().all(|item| list.items().contains(item))
}

/// Whether two trees are the same without what some patterns reach, and without the maps that this empties.
fn differ_only_in(states: [&Node; 2], patterns: &[&str]) -> bool {
    let [old, new] = states.map(|state| {
        let mut rest = state.clone();
        for (mut path, _) in patterns.iter().flat_map(|pattern| state.select(pattern)) {
            while path.0.len() > 1 && rest.at(&path.parent()).entries().len() == 1 {
                path = path.parent();
            }
            rest.remove_at(&path);
        }
        rest
    });
    old == new
}

fn scales_an_indexed_job(update: &Update, [_, new]: [&Node; 2]) -> bool {
    stays(update, "spec.completionMode", "Indexed") && *new == update.new["spec"]["parallelism"]
}

/// A suspended Job has never run, so it may still be told on which nodes to run.
fn places_a_suspended_job(update: &Update, templates: [&Node; 2]) -> bool {
    const PLACEMENT: [&str; 6] = [
        "metadata.annotations",
        "metadata.labels",
        "spec.affinity.nodeAffinity",
        "spec.nodeSelector",
        "spec.schedulingGates",
        "spec.tolerations",
    ];
    update.old["spec"]["suspend"].is_true() && differ_only_in(templates, &PLACEMENT)
}

fn gains_an_expansion_secret(_: &Update, sources: [&Node; 2]) -> bool {
    const SECRET: &str = "controllerExpandSecretRef";
    sources[0][SECRET].is_null() && differ_only_in(sources, &[SECRET])
}

/// Whether the claim's class can expand a volume is up to the cluster, unless it asks for none.
fn grows_a_claim(update: &Update, resources: [&Node; 2]) -> bool {
    let sizes = resources.map(|state| quantity::billionths(&state["requests"]["storage"]));
    matches!(sizes, [Some(old), Some(new)] if old < new)
        && differ_only_in(resources, &["requests.storage"])
        && update.old["spec"]["storageClassName"].as_str() != Some("")
}

fn shortens_a_deadline(_: &Update, [old, new]: [&Node; 2]) -> bool {
    old.is_null() || matches!((&old.data, &new.data), (Data::Int(old), Data::Int(new)) if new < old)
}

fn narrows_a_gated_pod(update: &Update, [old, new]: [&Node; 2]) -> bool {
    update.old["spec"]["schedulingGates"].has_children()
        && old.entries().iter().all(|(label, value)| new.get(label) == Some(value))
}

fn keeps_its_tolerations(_: &Update, [old, new]: [&Node; 2]) -> bool {
    old.items().iter().all(|before| {
        new.items().iter().any(|after| differ_only_in([before, after], &["tolerationSeconds"]))
    })
}

/// The server moves `stringData` into `data` before it compares.
fn keeps_its_content(update: &Update) -> bool {
    let [old, new] = [&update.old, &update.new].map(|secret| {
        let encoded = secret["data"].entries().iter();
        let plain = secret["stringData"].entries().iter();
        encoded
            .map(|(key, value)| (key, value.text().replace('\n', "")))
            .chain(plain.map(|(key, value)| (key, BASE64_STANDARD.encode(value.text()))))
            .collect::<BTreeMap<_, _>>()
    });
    old == new
}

/// An address that the chart stops naming is simply kept, unless it is `None` and the new type needs a real one.
fn keeps_its_address(update: &Update, [old, new]: [&Node; 2]) -> bool {
    let fits = old.text() != "None" || update.new["spec"]["type"].text() == "ClusterIP";
    new.is_null() && fits || is_or_was_an_alias(update)
}

/// The server picks a family where the manifest names none, so only two that are named can be told apart.
fn keeps_its_first_family(update: &Update, families: [&Node; 2]) -> bool {
    let firsts = families.map(|list| list.items().first());
    !matches!(firsts, [Some(old), Some(new)] if old != new)
        || update.old["spec"]["clusterIP"].text() == "None"
        || is_or_was_an_alias(update)
}

/// An ExternalName has no address, so a Service may start anew by way of it.
fn is_or_was_an_alias(update: &Update) -> bool {
    update.at("spec.type").iter().any(|state| state.text() == "ExternalName")
}

fn keeps_its_health_check(update: &Update, [_, new]: [&Node; 2]) -> bool {
    let needs_one = stays(update, "spec.type", "LoadBalancer")
        && stays(update, "spec.externalTrafficPolicy", "Local");
    new.is_null() || !needs_one
}
