//! An object that the chart adds finds what it is there for.

use super::{Finding, InRender, has_target};
use crate::kube::{self, Object, rbac};
use crate::yaml::Node;

pub fn check(InRender { blueprint, index, object, render, .. }: InRender) -> Vec<Finding> {
    if index.0 < blueprint.manifests.objects.len() {
        return Vec::new();
    }
    let spec = &object.root["spec"];
    let neighbours = || render.objects().filter(|other| other.id.namespace == object.id.namespace);
    let is_named = |reference: &Node, other: &Object| {
        reference["kind"].text() == other.id.kind && reference["name"].text() == other.id.name
    };
    let selects_pods = |selector: &Node| {
        let mut pods = neighbours().filter_map(kube::pod_template);
        selector.has_children()
            && pods.any(|pod| kube::selects(selector, &pod["metadata"]["labels"]))
    };
    let (field, is_found) = if object.is(kube::AUTOSCALER) {
        ("spec.scaleTargetRef", neighbours().any(|other| is_named(&spec["scaleTargetRef"], other)))
    } else if object.is(kube::DISRUPTION_BUDGET) {
        ("spec.selector", selects_pods(&spec["selector"]))
    } else if object.is(kube::NETWORK_POLICY) {
        ("spec.podSelector", selects_pods(&spec["podSelector"]))
    } else if object.is(kube::SERVICE) {
        let workloads =
            Vec::from_iter(render.objects().filter(|other| kube::serves(object, other)));
        let is_served =
            |port: &Node| port["targetPort"].as_str().is_none() || has_target(&workloads, port);
        ("spec.selector", !workloads.is_empty() && spec["ports"].items().iter().all(is_served))
    } else if object.is(kube::SERVICE_MONITOR) {
        let has_port = |service: &Object, name: &Node| {
            service.root["spec"]["ports"].items().iter().any(|port| port["name"] == *name)
        };
        let mut services = neighbours().filter(|other| other.is(kube::SERVICE));
        let is_scraped = |service: &Object| {
            kube::selects(&spec["selector"], service.labels())
                && has_port(service, &spec["endpoints"].items().first().unwrap_or(spec)["port"])
        };
        ("spec.selector", services.any(is_scraped))
    } else if rbac::is_binding(object) {
        let role = &object.root["roleRef"];
        let is_built_in =
            blueprint.manifests.objects.iter().any(|written| written.root["roleRef"] == *role);
        let is_within_reach = |other: &&Object| {
            other.is(kube::CLUSTER_ROLE) || other.id.namespace == object.id.namespace
        };
        (
            "roleRef",
            is_built_in
                || render.objects().filter(is_within_reach).any(|other| is_named(role, other)),
        )
    } else {
        return Vec::new();
    };
    Vec::from_iter(
        (!is_found).then(|| Finding::at(object, field, "matches nothing that the chart renders")),
    )
}
