//! `extraRules`: more rights for an account, in a role of their own that reaches as far as its others.

use serde_json::json;

use super::companions::Companion;
use super::namespaced_rights::{self, Grants};
use super::{Context, switches};
use crate::chart::ValueSpec;
use crate::chart::plan::{Content, Formula, Operation, Plan};
use crate::chart::template::Quoting;
use crate::helm::Key;
use crate::kube::{self, ObjectIdx, RBAC_GROUP, shapes};

pub fn offer(context: &Context, account: ObjectIdx, key: &Key, grants: &Grants, plan: &mut Plan) {
    let is_cluster_wide = grants.cluster_wide_accounts.contains(&account);
    let (role_kind, binding_kind, reach) = match is_cluster_wide {
        true => (kube::CLUSTER_ROLE, kube::CLUSTER_ROLE_BINDING, "wherever its other rights hold"),
        false => (kube::ROLE, kube::ROLE_BINDING, "in its namespace"),
    };
    let spec = ValueSpec::new(
        key.child("extraRules"),
        shapes::POLICY_RULES,
        format!("More rights for it, {reach}."),
    );
    let rules = plan.declare(spec.stepping_aside());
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

    let is_wanted = if grants.has_rbac { switches::create_rbac(plan) } else { Formula::ALWAYS };
    for object in [role, binding] {
        plan.only_when(object, Formula::all([is_wanted.clone(), rules.clone()]));
    }
    if is_cluster_wide && !grants.confinable.is_empty() {
        confine([role, binding], account, grants, plan);
    }
}

/// With `rbac.namespaced`, the two become a Role and a RoleBinding in each namespace.
fn confine([role, binding]: [ObjectIdx; 2], account: ObjectIdx, grants: &Grants, plan: &mut Plan) {
    let is_on = grants.switch(plan);
    let once = Formula::strings([""]);
    let each = Formula::Each(Box::new(Formula::call(
        "ternary",
        vec![namespaced_rights::namespaces(account, plan), once, is_on.clone()],
    )));
    for (field, kind) in [
        (role.field("kind"), kube::ROLE),
        (binding.field("roleRef.kind"), kube::ROLE),
        (binding.field("kind"), kube::ROLE_BINDING),
    ] {
        plan.edit(field, Operation::Instead(is_on.clone(), Content::Literal(kind.name.into())));
    }
    for object in [role, binding] {
        plan.edit(
            object.field("metadata.namespace"),
            Operation::Instead(is_on.clone(), Content::Scalar(each.clone(), Quoting::Quoted)),
        );
    }
}
