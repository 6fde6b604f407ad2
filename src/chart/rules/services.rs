//! `services`: the type, metadata, IP families and load balancer of each Service.

use super::{Context, metadata};
use crate::chart::ValueSpec;
use crate::chart::plan::{Form, Formula, Operation, Plan};
use crate::helm::Key;
use crate::kube::{self, Object, ObjectIdx, Shape};
use crate::support::diagnostic::Result;

const TYPES: Shape = Shape::OneOf(&["ClusterIP", "NodePort", "LoadBalancer"]);
const POLICIES: Shape = Shape::OneOf(&["SingleStack", "PreferDualStack", "RequireDualStack"]);
const FAMILIES: Shape = Shape::List(&Shape::OneOf(&["IPv4", "IPv6"]));

/// The API server refuses these fields unless the type is LoadBalancer.
const BALANCER_FIELDS: [&str; 5] = [
    "allocateLoadBalancerNodePorts",
    "healthCheckNodePort",
    "loadBalancerClass",
    "loadBalancerIP",
    "loadBalancerSourceRanges",
];
/// It refuses these if the type is ClusterIP.
const NODE_PORT_FIELDS: [&str; 2] = ["externalTrafficPolicy", "ports.*.nodePort"];
const OUTER_FIELDS: [(&str, Shape, &str); 4] = [
    (
        "externalTrafficPolicy",
        Shape::OneOf(&["Cluster", "Local"]),
        "Local keeps the clients' addresses. Not for the type ClusterIP.",
    ),
    ("loadBalancerClass", Shape::Str, "Which implementation makes the load balancer."),
    ("loadBalancerIP", Shape::Str, "The address that the load balancer asks for."),
    ("loadBalancerSourceRanges", Shape::STRINGS, "The networks that the load balancer admits."),
];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for (index, service, key) in context.keyed(kube::SERVICE, "services", &[], plan)? {
        plan.heading(&key, format!("The Service {}.", service.id.name));
        // An ExternalName is only an alias, with no address of its own.
        if service.root["spec"].is_map() && TYPES.admits(&service.root["spec"]["type"]) {
            offer_type(index, service, &key, plan);
            offer_ip_families(index, &key, plan);
            for (name, shape, description) in OUTER_FIELDS {
                let spec = ValueSpec::new(key.child(name), shape, description);
                let form = if shape == Shape::Str { Form::FieldUnless("") } else { Form::Field };
                plan.offer_in(&[index.field("spec").key(name)], spec, form);
            }
        }
        let labels = ValueSpec::new(key.child("labels"), Shape::TEXT_MAP, "More labels for it.");
        plan.tie(&[index.field("metadata.labels")], labels, Form::Field);
        let description = "Its annotations, such as those that configure a cloud's load balancer.";
        metadata::offer_annotations(
            index.field("metadata.annotations"),
            key.child("annotations"),
            description,
            plan,
        );
    }
    Ok(())
}

fn offer_ip_families(service: ObjectIdx, key: &Key, plan: &mut Plan) {
    let (policy, families) =
        (service.field("spec.ipFamilyPolicy"), service.field("spec.ipFamilies"));
    plan.offer(
        policy.clone(),
        ValueSpec::new(
            key.child("ipFamilyPolicy"),
            POLICIES,
            "SingleStack, PreferDualStack or RequireDualStack.",
        ),
    );
    plan.offer(
        families.clone(),
        ValueSpec::new(
            key.child("ipFamilies"),
            FAMILIES,
            "IPv4, IPv6, or both in order of preference.",
        ),
    );
    if plan.written(&families).items().len() > 1 {
        let is_single = Formula::field(policy).through("text").is("SingleStack");
        let [start, end] = [0, 1].map(|index| Formula::Constant(index.into()));
        let first = Formula::Call("slice", vec![Formula::SUBJECT, start, end]);
        let fitting = Formula::Call("ternary", vec![first, Formula::SUBJECT, is_single]);
        plan.edit(families, Operation::Format(fitting.yaml()));
    }
}

fn offer_type(index: ObjectIdx, service: &Object, key: &Key, plan: &mut Plan) {
    let (field, spec) = (index.field("spec.type"), &service.root["spec"]);
    let is_headless = spec["clusterIP"].text() == "None";
    let description = match is_headless {
        true => {
            "ClusterIP, NodePort or LoadBalancer. The Service is headless, so only a first install can change this."
        }
        false => {
            "ClusterIP, NodePort or LoadBalancer. Fields that the type cannot have are dropped."
        }
    };
    let value = ValueSpec::new(key.child("type"), TYPES, description)
        .with_default("ClusterIP")
        .never_null();
    plan.offer_in(std::slice::from_ref(&field), value, Form::FieldUnless("ClusterIP"));

    let (written, current) = match (spec["type"].as_str(), Formula::field(field)) {
        (Some(written), current) => (written, current),
        (None, current) => ("ClusterIP", current.or_else(Formula::str("ClusterIP"))),
    };
    let is_internal = current.clone().is("ClusterIP");
    let limited = [
        (written == "LoadBalancer", &BALANCER_FIELDS[..], current.is("LoadBalancer")),
        (written != "ClusterIP", &NODE_PORT_FIELDS[..], is_internal.clone().negated()),
        (written == "ClusterIP" && is_headless, &["clusterIP", "clusterIPs"][..], is_internal),
    ];
    for (_, fields, condition) in limited.iter().filter(|(applies, ..)| *applies) {
        for (path, _) in
            fields.iter().flat_map(|field| service.root.select(&format!("spec.{field}")))
        {
            plan.only_when(index.at(path), condition.clone());
        }
    }
}
