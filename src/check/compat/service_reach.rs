//! The ways to reach a Service from outside the cluster, and which of them an upgrade closes.

use std::net::IpAddr;

use super::services::address;
use crate::yaml::Node;

/// Each of these types has the addresses of those before it, and one more.
const TYPES: [&str; 3] = ["ClusterIP", "NodePort", "LoadBalancer"];

/// How far outside the cluster a type of Service reaches.
pub fn rank(name: &str) -> usize {
    TYPES.iter().position(|known| *known == name).unwrap_or_default()
}

/// Each field of a Service's `spec` that shuts out some client, with what it loses.
pub fn losses(old: &Node, new: &Node) -> Vec<String> {
    let [before, after] = [old, new].map(|spec| spec["type"].as_str().unwrap_or(TYPES[0]));
    let mut losses = Vec::new();
    for ip in old["externalIPs"].items() {
        if !new["externalIPs"].items().contains(ip) {
            losses.push(format!("spec.externalIPs {}", ip.text()));
        }
    }
    if is_dual_stack(old) && new["ipFamilyPolicy"].text() == "SingleStack" {
        losses.push("spec.ipFamilyPolicy".into());
    }
    if rank(after) < rank(before) {
        losses.push(format!("spec.type {before} to {after}"));
    } else if before == "LoadBalancer" {
        losses.extend(of_load_balancer(old, new).map(str::to_owned));
        losses.extend(moved_node_ports(old, new, |port| !port["nodePort"].is_null()));
    } else if before == "NodePort" {
        losses.extend(moved_node_ports(old, new, |_| true));
        // Only the nodes that run a pod still answer.
        if [old, new].map(|spec| spec["externalTrafficPolicy"].text() == "Local") == [false, true] {
            losses.push("spec.externalTrafficPolicy".into());
        }
    }
    losses
}

fn is_dual_stack(spec: &Node) -> bool {
    spec["ipFamilyPolicy"].text().ends_with("DualStack")
}

/// Whether some source ranges let in every client that others do. An empty list lets everyone in.
pub fn lets_all_in(allowed: &[Node], still_allowed: &[Node]) -> bool {
    let is_let_in = |range: &str| still_allowed.iter().any(|other| covers(other.text(), range));
    match (allowed, still_allowed) {
        (_, []) => true,
        ([], _) => is_let_in("0.0.0.0/0"),
        _ => allowed.iter().all(|range| is_let_in(range.text())),
    }
}

fn of_load_balancer(old: &Node, new: &Node) -> impl Iterator<Item = &'static str> {
    let [allowed, still_allowed] = [old, new].map(|spec| spec["loadBalancerSourceRanges"].items());
    let is_moved = old["loadBalancerIP"].text() != new["loadBalancerIP"].text();
    [
        ("spec.loadBalancerIP", is_moved),
        ("spec.loadBalancerSourceRanges", !lets_all_in(allowed, still_allowed)),
    ]
    .into_iter()
    .filter_map(|(field, is_lost)| is_lost.then_some(field))
}

/// The API server keeps a node port that an update leaves out, so only one that is named can move.
fn moved_node_ports(old: &Node, new: &Node, is_dialled: fn(&Node) -> bool) -> Vec<String> {
    let is_moved = |port: &&Node| {
        let successor = new["ports"].items().iter().find(|other| address(other) == address(port));
        let named = successor.and_then(|successor| successor.get("nodePort"));
        is_dialled(port) && named.is_some_and(|number| *number != port["nodePort"])
    };
    let moved = old["ports"].items().iter().filter(is_moved);
    moved.map(|port| format!("nodePort of {}", address(port))).collect()
}

/// Whether one CIDR range holds all of another.
pub fn covers(outer: &str, inner: &str) -> bool {
    let bits = |range: &str| {
        let (ip, length) = range.trim().split_once('/')?;
        let all = match ip.parse().ok()? {
            IpAddr::V4(ip) => format!("4:{:032b}", ip.to_bits()),
            IpAddr::V6(ip) => format!("6:{:0128b}", ip.to_bits()),
        };
        all.get(..usize::from(length.parse::<u8>().ok()?) + "4:".len()).map(str::to_owned)
    };
    match (bits(outer), bits(inner)) {
        (Some(outer), Some(inner)) => inner.starts_with(&outer),
        _ => outer == inner,
    }
}
