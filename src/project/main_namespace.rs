//! Finds the namespace that the manifests are written for.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::kube::{self, Object, Scope, Scopes};
use crate::support::diagnostic::{Error, Result, counted, listing};
use crate::yaml::{Node, Path};

/// The one namespace that the manifests make plain, or `None` if they name none.
pub fn find(objects: &[Object], scopes: &Scopes) -> Result<Option<String>> {
    match candidates(objects, scopes).as_slice() {
        [] => Ok(None),
        [only] => Ok(Some(only.to_string())),
        several => {
            let population =
                counts(objects.iter().filter_map(|object| object.id.namespace.as_deref()));
            let described = several.iter().map(|name| {
                format!("{name} ({})", counted(*population.get(name).unwrap_or(&0), "object"))
            });
            Err(Error::input(format!("cannot tell which namespace is the main one: {}", listing(described))).help(format!(
                "pass --source-namespace {0}, or set `namespace = \"{0}\"` in release.toml, or choose another; \
                 the main one follows the release and the others stay as written",
                several[0]
            )))
        }
    }
}

/// The namespaces that the best evidence points to, the likeliest first.
pub fn candidates<'a>(objects: &'a [Object], scopes: &Scopes) -> Vec<&'a str> {
    let namespaced: Vec<&Object> = objects
        .iter()
        .filter(|object| scopes.get(&object.id) != Some(Scope::Cluster))
        .filter(|object| !kube::binds_kube_system_role(&object.id, &object.root))
        .collect();
    let homeless: HashSet<(&str, &str)> = namespaced
        .iter()
        .filter(|object| object.id.namespace.is_none())
        .map(|object| (object.id.kind.as_str(), object.id.name.as_str()))
        .collect();
    let (workloads, others): (Vec<&Object>, Vec<&Object>) =
        namespaced.iter().partition(|object| kube::workload_kind(&object.id).is_some());
    let homes = |objects: &[&'a Object]| {
        objects.iter().filter_map(|object| object.id.namespace.as_deref()).collect::<Vec<_>>()
    };
    let references: Vec<_> = objects.iter().flat_map(references).collect();

    // An object without a namespace goes wherever the references to it expect it, or its account is.
    let expected = references.iter().filter(|(kind, name, _)| homeless.contains(&(*kind, *name)));
    let account_homes = account_homes(&others);
    let accounts = workloads
        .iter()
        .filter_map(|workload| *account_homes.get(account_of_homeless(workload)?)?);
    let strongest: Vec<&str> = expected
        .map(|(_, _, namespace)| *namespace)
        .chain(accounts)
        .chain(homes(&workloads))
        .collect();
    // `kubectl apply -n` decides where such workloads go, so the rest says little about them.
    let is_undecided = strongest.is_empty() && !workloads.is_empty();
    let is_own = |name: &&str| !kube::SHARED_NAMESPACES.contains(name);
    let populated =
        homes(&others).into_iter().filter(|name| !is_undecided || is_own(name)).collect();
    let declared = objects
        .iter()
        .filter(|object| object.is(kube::NAMESPACE))
        .map(|object| object.id.name.as_str());
    let called = references
        .iter()
        .filter(|(kind, ..)| *kind == "Service")
        .map(|(_, _, namespace)| *namespace);
    let evidence: [Vec<&str>; 4] = [strongest, populated, declared.collect(), called.collect()];

    let votes = counts(evidence.into_iter().find(|names| !names.is_empty()).unwrap_or_default());
    let mut ranked: Vec<&str> = votes.keys().copied().collect();
    if ranked.iter().any(is_own) {
        ranked.retain(is_own);
    }
    ranked.sort_by_key(|name| std::cmp::Reverse(votes[name]));
    ranked
}

fn counts<'a>(names: impl IntoIterator<Item = &'a str>) -> BTreeMap<&'a str, usize> {
    let mut counts = BTreeMap::new();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
    counts
}

/// The namespace of each account by its name. A name that several accounts have tells nothing.
fn account_homes<'a>(objects: &[&'a Object]) -> HashMap<&'a str, Option<&'a str>> {
    let mut homes = HashMap::new();
    for Object { id, .. } in objects.iter().filter(|object| object.is(kube::SERVICE_ACCOUNT)) {
        homes
            .entry(id.name.as_str())
            .and_modify(|home| *home = None)
            .or_insert(id.namespace.as_deref());
    }
    homes
}

/// The account that a workload runs as, if the workload has no namespace.
fn account_of_homeless(workload: &Object) -> Option<&str> {
    let kind = kube::workload_kind(&workload.id).filter(|_| workload.id.namespace.is_none())?;
    workload.root.find(&Path::of(kind.pod_template).join("spec.serviceAccountName"))?.as_str()
}

/// The kind, name and namespace of each account and Service that an object refers to.
fn references(object: &Object) -> Vec<(&str, &str, &str)> {
    let subjects =
        object.root["subjects"].items().iter().map(|subject| (subject["kind"].text(), subject));
    let configs = kube::client_configs(&object.id, &object.root);
    let services = configs
        .iter()
        .filter_map(|path| object.root.find(path))
        .map(|config| ("Service", &config["service"]));
    subjects
        .chain(services)
        .filter_map(|(kind, target): (&str, &Node)| {
            Some((kind, target["name"].as_str()?, target["namespace"].as_str()?))
        })
        .filter(|(_, _, namespace)| kube::is_dns_label(namespace))
        .collect()
}
