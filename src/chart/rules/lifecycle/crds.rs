//! CRDs, and their instances in the chart.

use super::kept::keep;
use super::{managed, step};
use crate::chart::plan::{Formula, Plan};
use crate::chart::rules::{Context, webhook_switches};
use crate::chart::{Instance, Placement, ValueSpec};
use crate::helm::{KEEP_POLICY, Key};
use crate::kube::{self, Id, Object, ObjectIdx, Scope, Shape};

/// The API groups whose CRDs come with many charts, and with some clusters.
const SHARED_GROUPS: [&str; 9] = [
    "externaldns.k8s.io",
    "gateway.networking.k8s.io",
    "gateway.networking.x-k8s.io",
    "groupsnapshot.storage.k8s.io",
    "k8s.cni.cncf.io",
    "multicluster.x-k8s.io",
    "snapshot.storage.k8s.io",
    "topology.node.k8s.io",
    "wgpolicyk8s.io",
];

pub fn definitions(context: &Context) -> Vec<ObjectIdx> {
    context.of_kind(kube::CRD).map(|(index, _)| index).collect()
}

pub fn shipped_by_many(context: &Context) -> Vec<ObjectIdx> {
    managed(context, |crd| {
        crd.is(kube::CRD) && SHARED_GROUPS.contains(&crd.root["spec"]["group"].text())
    })
}

pub fn instances(context: &Context) -> Vec<ObjectIdx> {
    managed(context, |object| definition_of(context, object).is_some())
}

/// The CRD of an object, and its position unless another chart of the project has it.
fn definition_of<'a>(
    context: &Context<'a>,
    object: &Object,
) -> Option<(&'a Id, Option<ObjectIdx>)> {
    let Id { group, kind, .. } = &object.id;
    if kube::is_built_in(group) {
        return None;
    }
    let defining = context.of_kind(kube::CRD).find(|(_, crd)| {
        let spec = &crd.root["spec"];
        spec["group"].text() == group && spec["names"]["kind"].text() == kind
    });
    let of_another_chart = || {
        context.analysis.manifests.left_out.iter().find(|crd| {
            let (plural, crd_group) = crd.name.split_once('.').unwrap_or_default();
            crd.is(kube::CRD) && crd_group == group && kube::is_resource_of(plural, kind)
        })
    };
    defining
        .map(|(index, crd)| (&crd.id, Some(index)))
        .or_else(|| Some((of_another_chart()?, None)))
}

fn keep_switch(plan: &mut Plan) -> Formula {
    let description = "Leave the CRDs, and the chart's own objects of their kinds, in place on uninstall. \
        Deleting a CRD deletes every object of its kind.";
    plan.switch(Key::of("crds.keep"), true, description)
}

pub fn keep_and_move_forward(context: &Context, index: ObjectIdx, plan: &mut Plan) {
    let crd = &context.manifests[index];
    let mut callers = kube::client_configs(&crd.id, &crd.root).into_iter();
    if callers.any(|path| webhook_switches::servers(context).contains_key(&index.at(path))) {
        plan.notes.converted_crds.push(crd.id.name.clone());
    }
    if context.placement(index) != Placement::Crd {
        plan.notes.crds_installed_once.push(crd.id.name.clone());
        return keep(index, Formula::ALWAYS, plan);
    }
    let is_kept = keep_switch(plan);
    keep(index, is_kept, plan);
    if crd.annotations().get(crate::helm::HOOK).is_none() {
        let description = "Under Helm 4, apply the CRDs as hooks, so that no rollback or older chart takes a \
            field away. Turn off for `--no-hooks` or `--server-side=false`.";
        let spec = ValueSpec::new(Key::of("crds.forwardOnly"), Shape::Bool, description);
        let is_on = plan.declare(spec.with_default(true));
        step(index, "crd", Formula::ALWAYS, plan);
        step(index, "forwardOnly", is_on, plan);
    }
}

/// Helm would delete an instance along with the operator, which alone can take its finalizers off.
pub fn keep_instance(context: &Context, index: ObjectIdx, plan: &mut Plan) {
    let object = &context.manifests[index];
    let Some((crd, position)) = definition_of(context, object) else { return };
    let is_managed = position.is_some_and(|crd| context.placement(crd) == Placement::Crd);
    if is_managed {
        step(index, "instanceOf", Formula::str(&crd.name), plan);
    }
    let is_kept = match object.annotations()[KEEP_POLICY].text() {
        "keep" => Formula::ALWAYS,
        _ if position.is_some_and(|_| !is_managed) => Formula::ALWAYS,
        _ => keep_switch(plan),
    };
    keep(index, is_kept, plan);
    plan.notes.instances.push(Instance {
        resource: crd.name.clone(),
        name: object.id.name.clone(),
        is_namespaced: context.manifests.scopes.get(&object.id) != Some(Scope::Cluster),
        namespace: object.id.namespace.clone(),
    });
}
