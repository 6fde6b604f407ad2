//! `rbac.namespaced`: the chart's accounts get their rights in some namespaces, and not in all.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::{Value, json};

use super::companions::Companion;
use super::{Context, lifecycle};
use crate::chart::ValueSpec;
use crate::chart::plan::{Content, Formula, Operation, Plan, Yields};
use crate::chart::template::Quoting;
use crate::helm::Key;
use crate::kube::resources::{ClusterWide, Divided};
use crate::kube::{self, FieldRef, Kind, Object, ObjectIdx, RBAC_GROUP, Shape, rbac};
use crate::support::diagnostic::{Result, listing};
use crate::yaml::Node;

/// Roles of every cluster that grant nothing cluster-wide.
const NAMESPACED_ROLES: [&str; 3] = ["admin", "edit", "view"];
/// Roles of every cluster that grant only cluster-wide rights.
const CLUSTER_WIDE_ROLES: [&str; 2] = ["system:auth-delegator", "system:discovery"];
const WATCH_VARIABLES: [&str; 2] = ["WATCH_NAMESPACE", "WATCH_NAMESPACES"];

/// What the ClusterRoleBindings of the manifests grant to the chart's accounts.
#[derive(Default)]
pub struct Grants {
    pub has_rbac: bool,
    pub cluster_wide_accounts: HashSet<ObjectIdx>,
    pub confinable: Vec<Grant>,
    /// The ClusterRoleBindings that name an account of the chart.
    bindings: HashSet<ObjectIdx>,
    /// The bindings that cannot be confined: their role is not known, or they are for others too.
    unconfined: Vec<String>,
    /// The API groups of which neither we nor the manifests know the kinds.
    unknown_groups: BTreeSet<String>,
}

pub struct Grant {
    binding: ObjectIdx,
    accounts: Vec<ObjectIdx>,
    /// The role, unless it is one of every cluster.
    role: Option<ObjectIdx>,
    /// The rules of the role, or of those that it aggregates.
    rules: Vec<(FieldRef, Divided)>,
}

impl Grants {
    pub fn of(context: &Context) -> Self {
        let resources = ClusterWide::of(&context.manifests.objects);
        let mut grants = Self {
            has_rbac: context.objects(|object| object.id.group == RBAC_GROUP).next().is_some(),
            ..Self::default()
        };
        let mut bound: BTreeMap<ObjectIdx, Vec<ObjectIdx>> = BTreeMap::new();
        for (index, account) in context.of_kind(kube::SERVICE_ACCOUNT) {
            let users = context
                .references_to(account)
                .iter()
                .filter(|to| to.field.path.keys().eq(["subjects", "name"]));
            for binding in users
                .map(|to| to.field.object)
                .filter(|binding| context.manifests[*binding].is(kube::CLUSTER_ROLE_BINDING))
            {
                bound.entry(binding).or_default().push(index);
                grants.cluster_wide_accounts.insert(index);
            }
        }
        for (binding, accounts) in bound {
            grants.bindings.insert(binding);
            let Object { id, root, .. } = &context.manifests[binding];
            let name = root["roleRef"]["name"].text();
            let role = context.manifests.named(kube::CLUSTER_ROLE.name, name).next();
            let rules = role.map_or(Vec::new(), |(_, role)| rules_of(context, role));
            let groups =
                rules.iter().flat_map(|(_, rule)| rule["apiGroups"].items()).map(Node::text);
            grants
                .unknown_groups
                .extend(groups.filter(|group| !resources.knows(group)).map(str::to_owned));
            let rules: Vec<_> =
                rules.into_iter().map(|(field, rule)| (field, resources.divide(rule))).collect();
            let is_aggregated =
                role.is_some_and(|(_, role)| !role.root["aggregationRule"].is_null());
            let is_all_cluster_wide = match role {
                Some(_) => {
                    !is_aggregated && rules.iter().all(|(_, rule)| rule.namespaced.is_empty())
                }
                None => CLUSTER_WIDE_ROLES.contains(&name),
            };
            let is_known = role.is_some() || NAMESPACED_ROLES.contains(&name);
            match (
                is_all_cluster_wide,
                is_known && accounts.len() == root["subjects"].items().len(),
            ) {
                (true, _) => {}
                (false, true) => grants.confinable.push(Grant {
                    binding,
                    accounts,
                    role: role.map(|(index, _)| index),
                    rules,
                }),
                (false, false) => grants.unconfined.push(id.name.clone()),
            }
        }
        grants
    }

    pub fn switch(&self, plan: &mut Plan) -> Formula {
        let mut description = "Grant the accounts their rights through Roles in some namespaces. \
            Only rights over cluster-wide kinds stay in ClusterRoles. The program has to be told \
            to watch no others."
            .to_owned();
        if !self.unconfined.is_empty() {
            description +=
                &format!(" These bindings stay cluster-wide: {}.", listing(&self.unconfined));
        }
        if !self.unknown_groups.is_empty() {
            description += &format!(
                " All kinds of these groups are taken to be namespaced, so grant any that is not yourself: {}.",
                listing(&self.unknown_groups)
            );
        }
        plan.declare(
            ValueSpec::new(Key::of("rbac.namespaced"), Shape::Bool, description)
                .with_default(false)
                .alternative(),
        )
    }
}

fn rules_of<'a>(context: &Context<'a>, role: &'a Object) -> Vec<(FieldRef, &'a Node)> {
    let roles: Vec<_> = context.of_kind(kube::CLUSTER_ROLE).collect();
    let parts = rbac::parts_of(role, &Vec::from_iter(roles.iter().map(|(_, role)| *role)));
    let sources =
        roles.into_iter().filter(|(_, other)| parts.iter().any(|part| part.id == other.id));
    let of_one = |(index, role): (ObjectIdx, &'a Object)| {
        let rules = rbac::own_rules(role).iter().enumerate();
        rules.map(move |(position, rule)| (index.field("rules").index(position), rule))
    };
    sources.flat_map(of_one).collect()
}

/// The namespaces in which the rights hold. By default, that is the one which an object is in.
pub fn namespaces(home: ObjectIdx, plan: &mut Plan) -> Formula {
    let description = "Those namespaces, which have to exist. Empty means the release's alone; \
        otherwise list it too if the program keeps anything there.";
    let given = plan.declare(ValueSpec::new(
        Key::of("rbac.namespaces"),
        Shape::List(&Shape::Label),
        description,
    ));
    given
        .or_else(Formula::Call("list", vec![Formula::field(home.field("metadata.namespace"))]))
        .pipe("uniq")
}

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let grants = &context.grants;
    if grants.confinable.is_empty() {
        return Ok(());
    }
    let is_on = grants.switch(plan);
    for grant in &grants.confinable {
        replace(context, grant, &is_on, plan);
    }
    for role in grants.confinable.iter().filter_map(|grant| grant.role) {
        if is_only_copied(context, role) {
            plan.only_when(role, is_on.clone().negated());
        }
    }
    tell_programs(context, grants, &is_on, plan);
    Ok(())
}

/// Lets two such releases share a cluster. What grants rights to the accounts of one is named after
/// its namespace, and anything else that is cluster-wide is left to the release that has it.
pub fn share(context: &Context, index: ObjectIdx, plan: &mut Plan) {
    let grants = &context.grants;
    let (object, is_on) = (&context.manifests[index], grants.switch(plan));
    let is_replaced =
        |binding: ObjectIdx| grants.confinable.iter().any(|grant| grant.binding == binding);
    let is_own = |binding: ObjectIdx| grants.bindings.contains(&binding);
    let mut users = context.references_to(object).iter().map(|to| to.field.object);
    let is_own_role = object.is(kube::CLUSTER_ROLE)
        && users.clone().all(is_own)
        && users.any(|user| !is_replaced(user));
    if is_own_role || is_own(index) && !is_replaced(index) {
        name_after_namespace(context, index, is_on, plan);
    } else if !is_replaced(index) && !is_only_copied(context, index) {
        lifecycle::step(index, "sharedByReleases", is_on, plan);
    }
}

fn name_after_namespace(context: &Context, object: ObjectIdx, when: Formula, plan: &mut Plan) {
    let Some(account) = context.grants.confinable.iter().flat_map(|grant| &grant.accounts).next()
    else {
        return;
    };
    let namespace = Formula::field(account.field("metadata.namespace"));
    let end = Formula::Call("print", vec![Formula::str("-"), namespace]);
    plan.append_to_name(object, Formula::call("ternary", vec![end, Formula::str(""), when]));
}

/// Whether Roles take the place of a ClusterRole, and nothing else needs it.
fn is_only_copied(context: &Context, role: ObjectIdx) -> bool {
    let (object, grants) = (&context.manifests[role], &context.grants.confinable);
    let mut users = context.references_to(object).iter();
    grants.iter().any(|grant| grant.role == Some(role))
        && can_be_copied(context, role)
        && !object.labels().keys().any(|label| label.contains("aggregate"))
        && users.all(|to| grants.iter().any(|grant| grant.binding == to.field.object))
}

/// The rules of an aggregated or exposed role are only known in the cluster or at install time.
/// RoleBindings then name the ClusterRole itself.
fn can_be_copied(context: &Context, role: ObjectIdx) -> bool {
    let (object, home) = (&context.manifests[role], context.manifests.namespace.as_deref());
    let mut targets = context.settings.rules.exposes.iter().flat_map(|rule| &rule.selector.targets);
    object.root["aggregationRule"].is_null() && !targets.any(|target| target.picks(object, home))
}

fn replace(context: &Context, grant: &Grant, is_on: &Formula, plan: &mut Plan) {
    plan.only_when(grant.binding, is_on.clone().negated());
    let each = Formula::Each(Box::new(namespaces(grant.accounts[0], plan)));
    let name = &context.manifests[grant.binding].id.name;
    let is_taken = [kube::ROLE, kube::ROLE_BINDING]
        .iter()
        .any(|kind| context.manifests.named(kind.name, name).next().is_some());
    let suffix = if is_taken { "-watched" } else { "" };

    let is_copied = grant.role.is_some_and(|role| can_be_copied(context, role));
    let role = is_copied.then(|| add_role(context, grant, kube::ROLE, suffix, plan));
    let mut added = Vec::from_iter(role);
    added.push(add_binding(context, grant, kube::ROLE_BINDING, suffix, role, plan));
    for object in &added {
        plan.set(
            object.field("metadata.namespace"),
            Content::Scalar(each.clone(), Quoting::Quoted),
        );
    }
    if grant.rules.iter().any(|(_, rule)| !rule.cluster_wide.is_empty()) {
        let role = add_role(context, grant, kube::CLUSTER_ROLE, "-cluster-wide", plan);
        added.extend([
            role,
            add_binding(
                context,
                grant,
                kube::CLUSTER_ROLE_BINDING,
                "-cluster-wide",
                Some(role),
                plan,
            ),
        ]);
        for &object in &added[added.len() - 2..] {
            name_after_namespace(context, object, Formula::ALWAYS, plan);
        }
    }
    let are_there = [grant.binding].into_iter().chain(grant.role).map(Formula::exists);
    let condition = Formula::all(are_there.chain([is_on.clone()]));
    for object in added {
        plan.only_when(object, condition.clone());
    }
}

/// A role is named after the binding, so that two bindings of one ClusterRole do not share it.
fn add_role(
    context: &Context,
    grant: &Grant,
    kind: Kind,
    suffix: &str,
    plan: &mut Plan,
) -> ObjectIdx {
    let side = |rule: &Divided| {
        if kind == kube::ROLE { rule.namespaced.clone() } else { rule.cluster_wide.clone() }
    };
    let rules: Vec<(&FieldRef, Node)> = grant
        .rules
        .iter()
        .flat_map(|(source, rule)| side(rule).into_iter().map(move |rule| (source, rule)))
        .collect();
    let body = json!({"rules": rules.iter().map(|(_, rule)| Value::from(rule)).collect::<Value>()});
    let role =
        Companion { kind, version: "v1", of: grant.binding, suffix, body }.add(context, plan);
    for (position, (source, rule)) in rules.into_iter().enumerate() {
        let field = role.field("rules").index(position);
        if *plan.written(source) == rule {
            plan.edit(field.clone(), Operation::Copy(source.clone()));
        } else {
            for list in
                ["resourceNames", "verbs"].into_iter().filter(|list| rule.get(list).is_some())
            {
                plan.edit(field.key(list), Operation::Copy(source.key(list)));
            }
            plan.only_when(field.clone(), Formula::exists(source.clone()));
        }
        if grant.role != Some(source.object) {
            plan.only_when(field, Formula::exists(source.object));
        }
    }
    role
}

/// Without a role of its own, the new binding names that of the old.
fn add_binding(
    context: &Context,
    grant: &Grant,
    kind: Kind,
    suffix: &str,
    role: Option<ObjectIdx>,
    plan: &mut Plan,
) -> ObjectIdx {
    let text = |role: ObjectIdx, path| plan.written(&role.field(path)).text().to_owned();
    let role_ref = role.map(|role| json!({"apiGroup": RBAC_GROUP, "kind": text(role, "kind"), "name": text(role, "metadata.name")}));
    let body = json!({"roleRef": role_ref, "subjects": null});
    let binding =
        Companion { kind, version: "v1", of: grant.binding, suffix, body }.add(context, plan);
    match role {
        Some(role) => {
            plan.follow(binding.field("roleRef.name"), role.field("metadata.name"), false)
        }
        None => {
            plan.edit(binding.field("roleRef"), Operation::Copy(grant.binding.field("roleRef")))
        }
    };
    plan.edit(binding.field("subjects"), Operation::Copy(grant.binding.field("subjects")));
    binding
}

fn tell_programs(context: &Context, grants: &Grants, is_on: &Formula, plan: &mut Plan) {
    let accounts = grants.confinable.iter().flat_map(|grant| &grant.accounts);
    let users = accounts.flat_map(|account| context.references_to(&context.manifests[*account]));
    let users: HashSet<ObjectIdx> = users.map(|to| to.field.object).collect();
    for workload in context.workloads.iter().filter(|workload| users.contains(&workload.index)) {
        for container in &workload.containers {
            let variables = container.node["env"].items().iter().enumerate();
            for (position, _) in
                variables.filter(|(_, variable)| WATCH_VARIABLES.contains(&variable["name"].text()))
            {
                let variable = workload.index.at(container.path.key("env").index(position));
                let list = Formula::Call(
                    "join",
                    vec![Formula::str(","), namespaces(workload.index, plan)],
                );
                plan.edit(
                    variable.key("value"),
                    Operation::Instead(is_on.clone(), Content::Scalar(list, Quoting::Quoted)),
                )
                .yielding(Yields::ToAnyValue);
                plan.only_when(variable.key("valueFrom"), is_on.clone().negated())
                    .yielding(Yields::ToAnyValue);
            }
        }
    }
}
