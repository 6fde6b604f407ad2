//! `ports`: each port of a container is one value, and every field that means that port follows it.
//!
//! Flags, probes and annotations lie within other values, so their own rules hand the moves to their helpers.

use std::collections::BTreeSet;

use serde_json::json;

use super::Context;
use crate::chart::ValueSpec;
use crate::chart::plan::{Content, Form, Formula, Operation, Plan, Yields};
use crate::chart::template::{Piece, Quoting};
use crate::chart::value_spec::Listing;
use crate::kube::{self, FieldRef, Shape};
use crate::project::ports::{self, Port};
use crate::project::workloads::Workload;
use crate::support::diagnostic::{Result, listing};
use crate::yaml::{Data, Node, Path};

const SHAPE: Shape = Shape::Int(1, 65535);

/// The fields of monitors that may have the number of a pod's port.
const MONITORED: [&str; 3] = [
    "spec.endpoints.*.targetPort",
    "spec.podMetricsEndpoints.*.targetPort",
    "spec.podMetricsEndpoints.*.portNumber",
];
/// The same for the hooks of a container.
const HOOKS: [&str; 2] = ["lifecycle.postStart.httpGet.port", "lifecycle.preStop.httpGet.port"];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for workload in &context.workloads {
        for port in context.ports_of(workload) {
            let Some(spec) = spec(context, workload, port, plan) else { continue };
            let fields: Vec<_> = port
                .declared
                .iter()
                .map(|item| workload.index.at(item.key("containerPort")))
                .collect();
            plan.tie_part(&fields, spec.clone(), Form::Field);
            let value = plan.declare(spec);
            follow_in_pod(workload, port, &value, plan);
            // The rule for selectors makes Services follow a port that the container declares.
            for service in port.services.iter().filter(|_| port.declared.is_empty()) {
                follow(service.key("targetPort"), port, &value, plan);
            }
        }
    }

    follow_in_policies(context, plan);
    follow_in_monitors(context, plan);
    Ok(())
}

/// A port gets no value if the maintainer has exposed any field that holds it.
fn spec(context: &Context, workload: &Workload, port: &Port, plan: &mut Plan) -> Option<ValueSpec> {
    let group = workload.containers[port.container].key.child("ports");
    let key = group.child(port.name.as_ref().filter(|_| !port.is_shared)?);
    let mut paths = port
        .declared
        .iter()
        .map(|item| item.key("containerPort"))
        .chain(port.settings.iter().map(|setting| setting.path.clone()));
    if plan.is_dropped(&key) || paths.any(|path| context.is_exposed(workload.index, &path)) {
        return None;
    }
    let description = match port.is_told() {
        true => {
            let names: BTreeSet<_> =
                port.settings.iter().map(|setting| format!("`{}`", setting.name)).collect();
            format!("Also sets the port in {}.", listing(names))
        }
        false => "No flag or variable that the chart can see tells the program this port, so \
            tell it too if you move it."
            .to_owned(),
    };
    Some(
        ValueSpec { listing: Listing::Explained, ..ValueSpec::new(key, SHAPE, description) }
            .with_default(Data::Int(port.number))
            .never_null(),
    )
}

/// The value of a port, if it has one.
pub fn value(
    context: &Context,
    workload: &Workload,
    port: &Port,
    plan: &mut Plan,
) -> Option<Formula> {
    spec(context, workload, port, plan).map(|spec| plan.declare(spec))
}

/// What a helper needs to move a port: its old number and its new.
pub fn from_and_to(port: &Port, value: Formula) -> Formula {
    Formula::arguments([("from", Formula::Constant(port.number.into())), ("to", value)])
}

/// The move of the port that an annotation of the pods tells Prometheus, if there is one.
pub fn scraped(context: &Context, workload: &Workload, plan: &mut Plan) -> Option<Formula> {
    let told = workload.pod_field("metadata.annotations")["prometheus.io/port"].text();
    let port = context.ports_of(workload).iter().find(|port| port.number.to_string() == told)?;
    Some(from_and_to(port, value(context, workload, port, plan)?))
}

fn has_moved(port: &Port, value: &Formula) -> Formula {
    value.clone().through("text").is(&port.number.to_string()).negated()
}

/// Makes a field that has a port's number, or means it by being absent, follow the value.
pub fn follow(field: FieldRef, port: &Port, value: &Formula, plan: &mut Plan) {
    let when =
        if plan.written(&field).is_null() { has_moved(port, value) } else { Formula::ALWAYS };
    plan.edit(field, Operation::Instead(when, Content::Scalar(value.clone(), Quoting::Integer)))
        .yielding(Yields::ToAnyValue);
}

/// Makes a field of a new object repeat a port: its item among the container's if it has one, or else its value.
pub fn repeat(
    context: &Context,
    workload: &Workload,
    port: &Port,
    item: Option<&Path>,
    field: FieldRef,
    plan: &mut Plan,
) {
    if let Some(item) = item {
        plan.follow(field, workload.index.at(item.key("containerPort")), false);
    } else if let Some(value) = value(context, workload, port, plan) {
        follow(field, port, &value, plan);
    }
}

/// The protocol of an item in any list of ports.
pub fn protocol(item: &Node) -> &str {
    item["protocol"].as_str().unwrap_or("TCP")
}

fn follow_in_pod(workload: &Workload, port: &Port, value: &Formula, plan: &mut Plan) {
    let container = &workload.containers[port.container];
    let hooks = HOOKS.map(|hook| container.path.join(hook));
    for path in port.declared.iter().map(|item| item.key("hostPort")).chain(hooks) {
        if ports::number(workload.object.root.at(&path)) == Some(port.number) {
            follow(workload.index.at(path), port, value, plan);
        }
    }
    let (written, text) = (port.number.to_string(), value.clone().through("text"));
    for setting in port.settings.iter().filter(|setting| !setting.name.starts_with('-')) {
        let piece = Piece::verbatim(&written, text.clone());
        plan.edit(
            workload.index.at(setting.path.clone()),
            Operation::Part(setting.range.clone(), piece),
        );
    }
}

/// A monitor may call a port of the pods by its number.
fn follow_in_monitors(context: &Context, plan: &mut Plan) {
    for (index, monitor) in context.objects(|object| object.id.group == kube::MONITORING_GROUP) {
        let selector = &monitor.root["spec"]["selector"];
        let workloads = match monitor.id.kind.as_str() {
            "PodMonitor" => context.pods.selected_by(monitor, selector),
            "ServiceMonitor" => context
                .of_kind(kube::SERVICE)
                .filter(|(_, service)| kube::selects(selector, service.labels()))
                .flat_map(|(_, service)| context.pods.behind(service))
                .collect(),
            _ => continue,
        };
        let Some(workload) = workloads
            .first()
            .filter(|first| workloads.iter().all(|other| other.index == first.index))
        else {
            continue;
        };
        for (path, node) in MONITORED.into_iter().flat_map(|pattern| monitor.root.select(pattern)) {
            if let Some((port, value)) = numbered(context, workload, node, plan) {
                follow(index.at(path), port, &value, plan);
            }
        }
    }
}

/// The port of a workload whose number a node has, with its value.
fn numbered<'c>(
    context: &'c Context,
    workload: &Workload,
    node: &Node,
    plan: &mut Plan,
) -> Option<(&'c Port, Formula)> {
    let port =
        context.ports_of(workload).iter().find(|port| ports::number(node) == Some(port.number))?;
    Some((port, value(context, workload, port, plan)?))
}

/// A policy for several workloads keeps the old port for the others, and gains the new. So does
/// one that selects no pod of the manifests, since a program may label its pods while it runs.
fn follow_in_policies(context: &Context, plan: &mut Plan) {
    for (index, policy) in context.of_kind(kube::NETWORK_POLICY) {
        let mut workloads = context.pods.selected_by(policy, &policy.root["spec"]["podSelector"]);
        let is_for_one = workloads.len() == 1;
        if workloads.is_empty() {
            workloads.extend(
                context
                    .workloads
                    .iter()
                    .filter(|workload| workload.object.id.namespace == policy.id.namespace),
            );
        }
        for (path, item) in policy.root.select("spec.ingress.*.ports.*") {
            for workload in &workloads {
                let Some((port, value)) = numbered(context, workload, &item["port"], plan) else {
                    continue;
                };
                if is_for_one && item["endPort"].is_null() {
                    follow(index.at(path.key("port")), port, &value, plan);
                    continue;
                }

                // The stand-in for the number tells this item from those of other ports.
                let stand_in = format!("{}/{}", workload.key, port.number);
                let new = plan.add_item(
                    index.at(path.parent()),
                    Node::from(&json!({"port": stand_in, "protocol": protocol(item)})),
                );
                follow(new.key("port"), port, &value, plan);
                plan.only_when(
                    new,
                    Formula::all([
                        has_moved(port, &value),
                        Formula::exists(index.at(path.clone())),
                    ]),
                );
            }
        }
    }
}
