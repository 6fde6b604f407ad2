//! Keeps selectors true to the labels of pods, and Services to the ports of containers.

use super::Context;
use super::ports::protocol;
use crate::chart::plan::{Content, Formula, Operation, Plan};
use crate::chart::template::Quoting;
use crate::kube::{self, FieldRef};
use crate::project::workloads::Workload;
use crate::support::diagnostic::Result;
use crate::yaml::{Node, Path};

/// The maps of labels by which other objects select pods.
const POD_SELECTORS: [(&str, &str); 3] = [
    ("NetworkPolicy", "spec.podSelector.matchLabels"),
    ("PodDisruptionBudget", "spec.selector.matchLabels"),
    ("Service", "spec.selector"),
];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for workload in &context.workloads {
        tie_own_selector(workload, plan);
    }
    for (selector, workloads) in pod_selectors(context) {
        let object = &context.manifests[selector.object];
        for label in object.root.at(&selector.path).keys() {
            plan.follow(selector.key(label), pod_label(workloads[0], label), false);
            for workload in workloads.iter().filter(|_| object.is(kube::SERVICE)) {
                let needed_by = Some(selector.key(label));
                plan.edit(pod_label(workload, label), Operation::Guarantee { needed_by });
            }
        }
    }
    for (port, source) in served_ports(context) {
        follow_port(port, source, plan);
    }
    Ok(())
}

/// The selectors of other objects that pick pods of the manifests, each with the workloads that it picks.
pub fn pod_selectors<'c>(context: &'c Context) -> Vec<(FieldRef, Vec<&'c Workload<'c>>)> {
    let mut found = Vec::new();
    for (kind, path) in POD_SELECTORS.map(|(kind, path)| (kind, Path::of(path))) {
        for (index, object) in context.manifests.of_kind(kind) {
            let labels = object.root.at(&path);
            let picked =
                context.pods.selected_by(object, &Node::map([("matchLabels", labels.clone())]));
            if labels.has_children() && !picked.is_empty() {
                found.push((index.at(path.clone()), picked));
            }
        }
    }
    found
}

pub fn pod_label(workload: &Workload, label: &str) -> FieldRef {
    workload.pod().join("metadata.labels").key(label)
}

/// The API server refuses a workload whose selector misses its own pods.
fn tie_own_selector(workload: &Workload, plan: &mut Plan) {
    let (selector, labels) =
        (&workload.object.root["spec"]["selector"], workload.pod_field("metadata.labels"));
    let field = workload.index.field("spec.selector");
    // A label that the two spell differently is the manifests' own fault, and stays as it is written.
    let is_shared = |label: &&str| labels.get(label) == selector["matchLabels"].get(label);
    for label in selector["matchLabels"].keys().filter(is_shared) {
        let entry = field.key("matchLabels").key(label);
        plan.follow(entry.clone(), pod_label(workload, label), true);
        plan.edit(entry.clone(), Operation::Guarantee { needed_by: None });
        plan.edit(pod_label(workload, label), Operation::Guarantee { needed_by: Some(entry) });
    }
    for (index, expression) in selector["matchExpressions"].items().iter().enumerate() {
        let (label, item) = (expression["key"].text(), field.key("matchExpressions").index(index));
        let Some(written) =
            labels.get(label).filter(|_| ["In", "Exists"].contains(&expression["operator"].text()))
        else {
            continue;
        };
        if let Some(at) =
            expression["values"].items().iter().position(|value| value.text() == written.text())
        {
            plan.follow(item.key("values").index(at), pod_label(workload, label), true);
        }
        plan.edit(pod_label(workload, label), Operation::Guarantee { needed_by: Some(item) });
    }
}

/// Each port of a Service that reaches a container, with the field of the container that it names.
pub fn served_ports(context: &Context) -> Vec<(FieldRef, FieldRef)> {
    let mut served = Vec::new();
    for (selector, workloads) in pod_selectors(context) {
        let service = &context.manifests[selector.object];
        for (path, port) in
            service.root.select("spec.ports.*").into_iter().filter(|_| service.is(kube::SERVICE))
        {
            served.extend(
                container_port(&workloads, port).map(|source| (selector.object.at(path), source)),
            );
        }
    }
    served
}

fn follow_port(port: FieldRef, source: FieldRef, plan: &mut Plan) {
    if !plan.written(&port.key("targetPort")).is_null() {
        plan.follow(port.key("targetPort"), source, false);
        return;
    }
    // Without a targetPort, the Service calls its own port on the pods.
    let text = |field: FieldRef| Formula::field(field).through("text");
    let written = Formula::Constant(plan.written(&source).into()).through("text");
    let has_moved =
        [written, text(port.key("port"))].map(|other| text(source.clone()).equals(other).negated());
    let content = Content::Scalar(Formula::field(source), Quoting::Json);
    plan.edit(port.key("targetPort"), Operation::Instead(Formula::all(has_moved), content));
}

/// The field of a container that a Service's target names: a port's name, or its number.
fn container_port(workloads: &[&Workload], port: &Node) -> Option<FieldRef> {
    let target = port.get("targetPort").unwrap_or(&port["port"]);
    let field = if target.as_str().is_some() { "name" } else { "containerPort" };

    let mut containers = workloads.iter().flat_map(|workload| {
        workload.containers.iter().map(|container| (workload.index, container))
    });
    containers.find_map(|(object, container)| {
        let is_target =
            |declared: &Node| declared[field] == *target && protocol(declared) == protocol(port);
        let position = container.node["ports"]
            .items()
            .iter()
            .position(is_target)
            .filter(|_| !target.is_null())?;
        Some(object.at(container.path.key("ports").index(position).key(field)))
    })
}
