//! The accounts that OLM makes, with the rights that bindings give them.

use std::collections::{BTreeMap, BTreeSet};

use super::api_services;
use super::concerns::{Concern, MADE_BY_OLM, MOVED, STALE_BASE};
use super::draft::Draft;
use crate::kube::{self, Kind, Object, ObjectIdx, rbac};
use crate::project::references::Target;
use crate::project::workloads::Workload;
use crate::support::diagnostic::{Error, Lint, Result, Severity, listing};
use crate::yaml::{Node, Path};

/// The kind of a binding decides the list, whatever the kind of its role.
const LISTS: [(Kind, &str); 2] = [
    (kube::ROLE_BINDING, "spec.install.spec.permissions"),
    (kube::CLUSTER_ROLE_BINDING, "spec.install.spec.clusterPermissions"),
];

/// OLM binds these to the account of a Deployment that serves an API.
const BOUND_BY_OLM: [&str; 2] =
    ["system:auth-delegator", "extension-apiserver-authentication-reader"];

const AGGREGATED: Concern = Concern {
    lint: Lint::BundleDropsField,
    severity: Severity::Advice,
    problem: "the operator gets what these roles gather from the manifests, but nothing that others add later",
    fix: "list the rules that it needs in a role of its own",
};

const OTHER_NAMESPACE: Concern = Concern {
    lint: Lint::BundleNamespace,
    severity: Severity::Advice,
    problem: "these bind an account of the operator's name in another namespace, and the operator gets their rights",
    fix: "fix the subject's namespace, or list the binding in `exclude` under [bundle]",
};

/// The rules of each account, by its name.
type Grants<'a> = BTreeMap<&'a str, Vec<Node>>;

pub fn account_of<'a>(workload: &'a Workload) -> &'a str {
    let fields = ["spec.serviceAccountName", "spec.serviceAccount"];
    let mut names = fields.into_iter().map(|field| workload.pod_field(field).text());
    names.find(|name| !name.is_empty()).unwrap_or("default")
}

pub fn take(draft: &mut Draft) -> Result<()> {
    let accounts = take_accounts(draft)?;
    let mut absorbed = BTreeSet::new();
    let mut lists = LISTS.map(|(kind, _)| take_bindings(draft, kind, &accounts, &mut absorbed));
    // OLM makes only the accounts that have an entry.
    for account in accounts.iter().filter(|account| **account != "default") {
        if !lists[1].contains_key(account) {
            lists[0].entry(account).or_default();
        }
    }
    for (grants, (_, list)) in lists.into_iter().zip(LISTS) {
        warn_of_rules_in_base(draft, list, &grants);
        let entry = |(account, rules): (&str, _)| {
            Node::map([("serviceAccountName", account.into()), ("rules", Node::list(rules))])
        };
        draft.replace_list(list, "serviceAccountName", grants.into_iter().map(entry).collect());
    }
    take_roles(draft, absorbed);
    Ok(())
}

/// Warns of the base's rules that the manifests do not grant. An account that is gone has a warning of its own.
fn warn_of_rules_in_base(draft: &mut Draft, list: &str, grants: &Grants) {
    let mut lost = Vec::new();
    for (path, rule) in draft.csv.select(&format!("{list}.*.rules.*")) {
        let granted =
            grants.get(draft.csv.at(&path.parent().parent())["serviceAccountName"].text());
        if granted.is_some_and(|rules| !rules.contains(rule)) {
            lost.push(path);
        }
    }
    for path in lost {
        draft.concerns.add(&STALE_BASE, format!("the rule {path}"), draft.place_of(&path));
    }
}

fn take_accounts<'a>(draft: &mut Draft<'a>) -> Result<BTreeSet<&'a str>> {
    let (deployments, written) = (draft.deployments(), draft.written(kube::SERVICE_ACCOUNT));
    let extra = &draft.settings.extra_accounts;
    let subjects = LISTS.iter().flat_map(|(kind, _)| draft.written(*kind));
    let subjects = subjects.flat_map(|(_, binding)| binding.root["subjects"].items());
    let known: BTreeSet<&str> = (subjects.filter_map(account_in))
        .chain(written.iter().map(|(_, account)| account.id.name.as_str()))
        .collect();
    if let Some(unknown) = extra.iter().find(|name| !known.contains(name.value.as_str())) {
        return Err(Error::input(format!("the manifests have no account `{}`", unknown.value))
            .at(unknown.place.clone())
            .help(format!("remove it, or use one of: {}", listing(known))));
    }
    for (index, account) in written {
        let runs_as_it = |workload: &&Workload| {
            account_of(workload) == account.id.name
                && workload.object.id.namespace == account.id.namespace
        };
        if deployments.iter().any(runs_as_it)
            || extra.iter().any(|name| name.value == account.id.name)
        {
            draft.objects.remove(&index);
            draft.concerns.of_absorbed(account, &[]);
        }
    }
    Ok(deployments
        .into_iter()
        .map(account_of)
        .chain(extra.iter().map(|name| name.value.as_str()))
        .collect())
}

fn account_in(subject: &Node) -> Option<&str> {
    subject["name"].as_str().filter(|_| subject["kind"].text() == kube::SERVICE_ACCOUNT.name)
}

/// The namespace of a subject, if the Deployments that run as such an account are all in another.
fn other_namespace<'s>(draft: &Draft, subject: &'s Node) -> Option<&'s str> {
    let (written, home) =
        (subject["namespace"].as_str()?, draft.analysis.manifests.namespace.as_deref()?);
    let users = draft
        .deployments()
        .into_iter()
        .filter(|workload| account_of(workload) == subject["name"].text());
    let homes: Vec<&str> =
        users.map(|workload| workload.object.id.namespace.as_deref().unwrap_or(home)).collect();
    Some(written).filter(|_| !homes.is_empty() && !homes.contains(&written))
}

/// Whether a subject is surely somebody else. Any other namespace may be a placeholder that kustomize has missed.
fn is_namesake(draft: &Draft, subject: &Node) -> bool {
    let Some(namespace) = other_namespace(draft, subject) else { return false };
    let mut accounts =
        draft.analysis.manifests.named(kube::SERVICE_ACCOUNT.name, subject["name"].text());
    subject["name"].text() == "default"
        || namespace.starts_with("kube-")
        || accounts.any(|(_, account)| account.id.namespace.as_deref() == Some(namespace))
}

/// A binding loses the subjects that OLM now serves, and stays if it has others.
fn take_bindings<'a>(
    draft: &mut Draft<'a>,
    kind: Kind,
    accounts: &BTreeSet<&'a str>,
    absorbed: &mut BTreeSet<ObjectIdx>,
) -> Grants<'a> {
    let apis = draft.field(api_services::OWNED).items();
    let serves = |name: &str| apis.iter().any(|api| api["deploymentName"].text() == name);
    let served =
        draft.deployments().into_iter().filter(|workload| serves(&workload.object.id.name));
    let served: BTreeSet<&str> = served.map(account_of).collect();
    let mut grants = Grants::new();
    for (index, binding) in draft.written(kind) {
        let role = role_of(draft, binding);
        let takers = match role {
            Some(_) => accounts,
            None if BOUND_BY_OLM.contains(&binding.root["roleRef"]["name"].text()) => &served,
            None => continue,
        };
        let (ours, others): (Vec<&Node>, Vec<&Node>) = (binding.root["subjects"].items().iter())
            .partition(|subject| {
                account_in(subject).is_some_and(|name| takers.contains(name))
                    && !is_namesake(draft, subject)
            });
        if ours.is_empty() {
            continue;
        } else if let Some((role_index, role)) = role {
            absorbed.insert(role_index);
            let mut rules = rules_of(draft, role);
            // A RoleBinding grants no URLs, and the Role that OLM makes may have none.
            rules.retain(|rule| kind != kube::ROLE_BINDING || rule["nonResourceURLs"].is_null());
            for account in
                ours.iter().filter_map(|subject| account_in(subject)).collect::<BTreeSet<_>>()
            {
                grants.entry(account).or_default().extend(rules.iter().cloned());
            }
            if binding.id.namespace.is_some() {
                draft.concerns.of_object(&MOVED, binding);
            }
            if ours.iter().any(|subject| other_namespace(draft, subject).is_some()) {
                draft.concerns.of_object(&OTHER_NAMESPACE, binding);
            }
        } else {
            draft.concerns.of_object(&MADE_BY_OLM, binding);
        }
        if others.is_empty() {
            draft.objects.remove(&index);
            draft.concerns.of_absorbed(binding, &["roleRef", "subjects"]);
        } else if let Some(rest) = draft.objects.get_mut(&index) {
            rest.root.set("subjects", Node::list(others.into_iter().cloned()));
        }
    }
    grants
}

/// The role that a binding refers to, if the manifests have it.
fn role_of<'a>(draft: &Draft<'a>, binding: &Object) -> Option<(ObjectIdx, &'a Object)> {
    let reference = &binding.root["roleRef"];
    let named = draft.analysis.manifests.named(reference["kind"].text(), reference["name"].text());
    named.into_iter().find(|(_, role)| {
        role.is(kube::CLUSTER_ROLE)
            || role.is(kube::ROLE) && role.id.namespace == binding.id.namespace
    })
}

fn rules_of(draft: &mut Draft, role: &Object) -> Vec<Node> {
    if !role.root["aggregationRule"].is_null() {
        draft.concerns.of_field(&AGGREGATED, role, &Path::of("aggregationRule"), "aggregationRule");
    }
    let roles = Vec::from_iter(draft.written(kube::CLUSTER_ROLE).into_iter().map(|(_, role)| role));
    rbac::parts_of(role, &roles).into_iter().flat_map(rbac::own_rules).cloned().collect()
}

/// A role stays while anything else has a use for it: a binding, an aggregate, or a rule that names it.
fn take_roles(draft: &mut Draft, absorbed: BTreeSet<ObjectIdx>) {
    let is_binding = |object: &&Object| LISTS.iter().any(|(kind, _)| object.is(*kind));
    let bindings = draft.objects.values().filter(is_binding);
    let bound: BTreeSet<ObjectIdx> =
        bindings.filter_map(|binding| Some(role_of(draft, binding)?.0)).collect();
    let cluster_roles = draft.written(kube::CLUSTER_ROLE);
    let aggregates: Vec<_> =
        cluster_roles.iter().filter(|(_, role)| role.root["aggregationRule"].is_map()).collect();
    for index in &absorbed - &bound {
        let role = &draft.analysis.manifests[index];
        let is_gathered = role.labels().keys().any(|label| label.contains("aggregate-to"))
            || aggregates.iter().any(|(_, whole)| rbac::aggregates(whole, role));
        let references = draft.analysis.references.to(&Target::of(role));
        let is_named = references.iter().any(|reference| {
            reference.field.path.keys().next() != Some("roleRef") && !reference.is_in_text
        });
        if !is_gathered && !is_named {
            draft.objects.remove(&index);
            draft.concerns.of_absorbed(role, &["rules", "aggregationRule"]);
        }
    }
}
