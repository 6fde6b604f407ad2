//! `extraRules`: more rights for an account, in a role of their own that reaches as far as its others.

use serde_json::json;

use super::companions::Companion;
use super::namespaced_rights::{self, Grants};
use super::{Context, switches};
use crate::chart::ValueSpec;
use crate::chart::plan::Input;
use crate::chart::plan::{Content, Formula, Operation, Plan};
use crate::chart::template::Quoting;
use crate::helm::Key;
use crate::kube::{self, ObjectIdx, RBAC_GROUP, shapes};

pub fn offer(context: &Context, account: ObjectIdx, key: &Key, grants: &Grants, plan: &mut Plan) {
    let is_cluster_wide = grants.cluster_wide_accounts.contains(&account);
    let reach = if is_cluster_wide { "wherever its other rights hold" } else { "in its namespace" };
    let spec = ValueSpec::new(
        key.child("extraRules"),
        shapes::POLICY_RULES,
        format!("More rights for it, {reach}."),
    );
    let rules = plan.declare(spec);
    let is_wanted = if grants.has_rbac { switches::create_rbac(plan) } else { Formula::ALWAYS };
    let add = |kinds, condition: Formula, plan: &mut Plan| {
        let objects = add_role_and_binding(context, account, kinds, &rules, plan);
        for object in objects {
            plan.only_when(
                object,
                Formula::all([is_wanted.clone(), rules.clone(), condition.clone()]),
            );
            keep_apart(context, account, key, object, plan);
        }
        objects
    };
    let (cluster_wide, namespaced) =
        ([kube::CLUSTER_ROLE, kube::CLUSTER_ROLE_BINDING], [kube::ROLE, kube::ROLE_BINDING]);
    if !is_cluster_wide || grants.confinable.is_empty() {
        add(if is_cluster_wide { cluster_wide } else { namespaced }, Formula::ALWAYS, plan);
        return;
    }
    let is_confined = grants.switch(plan);
    add(cluster_wide, is_confined.clone().negated(), plan);
    let each = Formula::Each(Box::new(namespaced_rights::namespaces(account, plan)));
    for object in add(namespaced, is_confined, plan) {
        let namespace = Content::Scalar(each.clone(), Quoting::Quoted);
        plan.edit(
            object.field("metadata.namespace"),
            Operation::Instead(Formula::ALWAYS, namespace),
        );
    }
}

fn add_role_and_binding(
    context: &Context,
    account: ObjectIdx,
    [role_kind, binding_kind]: [kube::Kind; 2],
    rules: &Formula,
    plan: &mut Plan,
) -> [ObjectIdx; 2] {
    let add = |kind, body, plan: &mut Plan| {
        Companion { kind, version: "v1", of: account, suffix: "-extra", body }.add(context, plan)
    };
    let role = add(role_kind, json!({}), plan);
    plan.set(role.field("rules"), Content::Collection(rules.clone()));

    let body = json!({
        "roleRef": {"apiGroup": RBAC_GROUP, "kind": role_kind.name, "name": plan.written(&role.field("metadata.name")).text()},
        "subjects": [{"kind": "ServiceAccount", "name": context.manifests[account].id.name}],
    });
    let binding = add(binding_kind, body, plan);
    let subject = binding.field("subjects").index(0);
    plan.follow(binding.field("roleRef.name"), role.field("metadata.name"), false);
    plan.follow(subject.key("name"), account.field("metadata.name"), false);
    plan.edit(subject.key("namespace"), Operation::Copy(account.field("metadata.namespace")));

    [role, binding]
}

/// Two accounts may be given one name, and then their keys tell their roles apart.
fn keep_apart(
    context: &Context,
    account: ObjectIdx,
    key: &Key,
    object: ObjectIdx,
    plan: &mut Plan,
) {
    if context.of_kind(kube::SERVICE_ACCOUNT).nth(1).is_none() {
        return;
    }
    let given = Formula::from(Input::Given(account.field("metadata.name"))).through("text");
    let usual = Formula::strings(["", &context.manifests[account].id.name]);
    let end = Formula::str(&format!("-{}", key.last().to_lowercase()));
    let end = Formula::call(
        "ternary",
        vec![Formula::str(""), end, Formula::Call("has", vec![given, usual])],
    );
    plan.append_to_name(object, end);
}
