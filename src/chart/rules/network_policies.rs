//! An optional NetworkPolicy for each workload that listens, and that neither the manifests nor an option has one for.

use std::collections::HashSet;

use serde_json::json;

use super::companions::{self, Companion};
use super::{Context, ports};
use crate::chart::ValueSpec;
use crate::chart::plan::Content;
use crate::chart::plan::{Formula, Plan};
use crate::kube::{self, Object, ObjectIdx, Shape};
use crate::project::workloads::Workload;
use crate::support::diagnostic::Result;
use crate::yaml::Node;

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let limits_ingress = |policy: &Object| {
        let types = policy.root["spec"]["policyTypes"].items();
        policy.is(kube::NETWORK_POLICY)
            && (types.is_empty() || types.iter().any(|kind| kind.text() == "Ingress"))
    };
    let covered =
        context.sources.all_objects().filter(|object| limits_ingress(object)).flat_map(|policy| {
            context.pods.selected_by(policy, &policy.root["spec"]["podSelector"])
        });
    let covered: HashSet<ObjectIdx> = covered.map(|workload| workload.index).collect();
    for workload in context
        .workloads
        .iter()
        .filter(|workload| workload.keeps_running() && !covered.contains(&workload.index))
    {
        offer(context, workload, plan);
    }
    Ok(())
}

fn offer(context: &Context, workload: &Workload, plan: &mut Plan) {
    // Each has a port, its protocol, and its item among the container's ports if it has one.
    let mut admitted = Vec::new();
    for port in context.ports_of(workload).iter().filter(|port| !port.is_local()) {
        let protocol = |item: &Node| ports::protocol(item).to_owned();
        admitted.extend(
            port.declared
                .iter()
                .map(|item| (port, protocol(workload.object.root.at(item)), Some(item))),
        );
        if port.declared.is_empty() {
            admitted.push((
                port,
                protocol(port.services.first().map_or(&Node::default(), |item| plan.written(item))),
                None,
            ));
        }
    }
    if admitted.is_empty() {
        return;
    }
    let items: Vec<_> = admitted
        .iter()
        .map(|(port, protocol, _)| json!({"port": port.number, "protocol": protocol}))
        .collect();
    let body = json!({"spec": {"podSelector": null, "policyTypes": ["Ingress", "Egress"], "ingress": [{"ports": items}]}});
    let policy = Companion {
        kind: kube::NETWORK_POLICY,
        version: "v1",
        of: workload.index,
        suffix: "",
        body,
    }
    .add(context, plan);
    companions::select_pods(policy.field("spec.podSelector"), workload, plan);
    for (position, (port, _, item)) in admitted.into_iter().enumerate() {
        let field = policy.field("spec.ingress").index(0).key("ports").index(position).key("port");
        ports::repeat(context, workload, port, item, field, plan);
    }
    let key = workload.key.child("networkPolicy");
    let description =
        "Create a NetworkPolicy that admits traffic to the pods' ports, and to no others.";
    let enabled = plan.declare(
        ValueSpec::new(key.child("enabled"), Shape::Bool, description).with_default(false),
    );
    plan.only_when(policy, Formula::all([Formula::exists(workload.index), enabled]));
    let spec = |name, description| ValueSpec::new(key.child(name), Shape::OBJECTS, description);
    let peers = spec("from", "Who may connect. If this is empty, anybody may.");
    plan.offer(policy.field("spec.ingress").index(0).key("from"), peers);
    let egress = plan.declare(spec(
        "egress",
        "Rules for where the pods may connect to. If this is empty, they may anywhere.",
    ));
    plan.set(policy.field("spec.egress"), Content::Collection(egress.clone()));
    plan.only_when(policy.field("spec.egress"), egress.clone());
    plan.only_when(policy.field("spec.policyTypes").index(1), egress);
}
