//! `services`: the type, annotations and IP families of each Service.

use super::setting::{Setting, lift, scalar};
use super::{Context, metadata};
use crate::chart::Draft;
use crate::chart::template::Expr;
use crate::helm::Key;
use crate::kube::{self, Object, Shape};
use crate::support::diagnostic::Result;
use crate::yaml::{Node, Path};

const TYPES: Shape = Shape::OneOf(&["ClusterIP", "NodePort", "LoadBalancer"]);

const POLICIES: Shape = Shape::OneOf(&["SingleStack", "PreferDualStack", "RequireDualStack"]);
const FAMILIES: Shape = Shape::List(&Shape::OneOf(&["IPv4", "IPv6"]));

/// Fields that the API server refuses unless the type is LoadBalancer.
const BALANCER_FIELDS: [&str; 5] = [
    "allocateLoadBalancerNodePorts",
    "healthCheckNodePort",
    "loadBalancerClass",
    "loadBalancerIP",
    "loadBalancerSourceRanges",
];
/// Fields that it refuses if the type is ClusterIP.
const NODE_PORT_FIELDS: [&str; 2] = ["externalTrafficPolicy", "ports.*.nodePort"];

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    for (index, service, key) in context.keyed(kube::SERVICE, "services", &[], draft)? {
        draft.values.describe(&key, format!("The Service {}.", service.id.name));
        // An ExternalName is only an alias, with no address of its own.
        if service.root["spec"].is_map() && TYPES.admits(&service.root["spec"]["type"]) {
            offer_type(draft, index, service, &key)?;
            offer_ip_families(draft, index, &key)?;
        }
        let description =
            "Its annotations, such as those that configure a cloud's load balancer.".into();
        metadata::offer_annotations(draft, index, key.child("annotations"), description)?;
    }
    Ok(())
}

fn offer_ip_families(draft: &mut Draft, index: usize, key: &Key) -> Result<()> {
    let site = |field: &str| (index, Path::of("spec").key(field));
    let policy = Setting::new(
        key.child("ipFamilyPolicy"),
        POLICIES,
        "SingleStack, PreferDualStack or RequireDualStack.",
    );
    policy.offer(draft, site("ipFamilyPolicy"))?;
    let has_policy = draft.values.find(&key.child("ipFamilyPolicy")).is_some();
    let to_yaml = |families: Expr, written: &Node| {
        if written.items().len() < 2 || !has_policy {
            return families.yaml();
        }
        let is_single =
            Expr::Value(key.child("ipFamilyPolicy")).pipe("toString").equals("SingleStack");
        let first = Expr::Call(
            "slice",
            vec![families.clone(), Expr::Constant(0.into()), Expr::Constant(1.into())],
        );
        Expr::Call("ternary", vec![first, families, is_single]).yaml()
    };
    let families = Setting::new(
        key.child("ipFamilies"),
        FAMILIES,
        "IPv4, IPv6, or both in order of preference.",
    );
    families.offer_as(draft, &[site("ipFamilies")], to_yaml).map(drop)
}

fn offer_type(draft: &mut Draft, index: usize, service: &Object, key: &Key) -> Result<()> {
    let path = Path::of("spec.type");
    if draft.drops.covers(&key.child("type")) {
        return Ok(());
    }
    let Some(written) = lift(draft, &(index, path.clone())).map(|lifted| lifted.default) else {
        return Ok(());
    };
    let default = written.as_str().unwrap_or("ClusterIP");
    let is_headless = service.root["spec"]["clusterIP"].text() == "None";
    let description = match is_headless {
        true => {
            "ClusterIP, NodePort or LoadBalancer. The Service is headless, so only a first install can change this."
        }
        false => {
            "ClusterIP, NodePort or LoadBalancer. Fields that the type cannot have are dropped."
        }
    };
    let value = Setting::new(key.child("type"), TYPES, description).require(draft, default)?;
    let is_internal = value.clone().equals("ClusterIP");

    let tree = &mut draft.templates[index].tree;
    if let Some(entry) = tree.ensure(&path) {
        entry.conditions.extend(written.is_null().then(|| is_internal.clone().negated()));
        entry.tree = scalar(value.clone(), TYPES);
    }
    let rules = [
        (default == "LoadBalancer", &BALANCER_FIELDS[..], value.equals("LoadBalancer")),
        (default != "ClusterIP", &NODE_PORT_FIELDS[..], is_internal.clone().negated()),
        (default == "ClusterIP" && is_headless, &["clusterIP", "clusterIPs"][..], is_internal),
    ];
    for (_, fields, condition) in rules.iter().filter(|(applies, ..)| *applies) {
        for (path, _) in
            fields.iter().flat_map(|field| service.root.select(&format!("spec.{field}")))
        {
            tree.require(&path, condition);
        }
    }
    Ok(())
}
