//! The old defaults that release.toml has to state, since the manifests do not give them.

use super::declaration::Declaration;
use super::document::Owner;
use super::exposes;
use super::proposal::Proposal;
use super::renames::Renames;
use super::units::{Unit, Way};
use crate::check::effects::NAMESPACE;
use crate::helm::{Key, key};
use crate::kube;
use crate::yaml::Node;

pub const CREATES_NAMESPACE: &str = "createNamespace";

/// The old chart may create the namespace that it installs into. A chart without it would delete it.
pub fn own_namespace(proposal: &Proposal) -> Option<Key> {
    let layer = &proposal.homes.layer;
    let name = format!("{}/{}", kube::NAMESPACE.name, layer.old_namespace);
    let unit = proposal.said_units().iter().find(|unit| *unit.way() == Way::Namespace);
    let is_generated = proposal.standard.is_some()
        && layer.old_namespace != NAMESPACE
        && layer.member(&name).is_some();
    is_generated.then(|| unit.map_or(Key::top("namespace"), |unit| unit.key.clone()))
}

/// The entries of `[chart.values]`.
pub fn entries(proposal: &Proposal, renames: &Renames) -> Vec<(Key, Node, Option<Owner>)> {
    let (old, layer, standard) = (proposal.old, &proposal.homes.layer, proposal.standard_values());
    let mut defaults = Vec::new();
    for unit in proposal.said_units() {
        let owner = Some(Owner::Key(unit.key.clone()));
        match unit.way() {
            Way::Standard(key) => {
                let written = standard
                    .iter()
                    .find(|own| own.spec.key == *key)
                    .map(|own| own.spec.default.clone())
                    .unwrap_or_default();
                let is_unset = written.is_null()
                    && unit.default == false.into()
                    && unit.sites.iter().all(|site| exposes::is_unset_by_default(unit, site));
                let news =
                    news_in(&unit.default, &written).filter(|_| unit.has_default() && !is_unset);
                defaults.extend(news.map(|news| (unit.key.clone(), news, owner)));
                defaults.extend(registry_within(unit, key, proposal).map(|registry| {
                    (Key::of(&renames.apply(&registry).join(".")), "".into(), None)
                }));
            }
            Way::Declared if proposal.is_declared_in(unit, Declaration::Values) => {
                defaults.push((
                    unit.key.clone(),
                    if unit.default.is_null() { "".into() } else { unit.default.clone() },
                    None,
                ));
            }
            Way::Unused | Way::Frozen => {
                defaults.push((unit.key.clone(), unit.default.clone(), None))
            }
            _ => {}
        }
    }

    let is_said = |unit: &Unit| matches!(unit.way(), Way::Standard(key) if key.first() == "namespaceOverride");
    if let Some(key) = own_namespace(proposal) {
        defaults.push((key, layer.old_namespace.as_str().into(), None));
        defaults.push((Key::top(CREATES_NAMESPACE), true.into(), None));
    } else if layer.old_namespace != NAMESPACE
        && proposal.standard.is_some()
        && !proposal.units.iter().any(is_said)
    {
        defaults.push((Key::top("namespaceOverride"), layer.old_namespace.as_str().into(), None));
    }

    for dependency in &old.dependencies {
        let own =
            old.defaults[dependency.key()].entries().iter().filter(|(name, _)| key::is_valid(name));
        for (name, node) in own {
            let key = Key::top(dependency.key()).child(name);
            defaults.retain(|(known, ..)| !known.is_within(&key));
            defaults.push((key, node.clone(), None));
        }
    }
    defaults
}

/// What of `default` has to be laid over `written`.
fn news_in(default: &Node, written: &Node) -> Option<Node> {
    if !default.is_map() || !written.is_map() {
        return (default != written).then(|| default.clone());
    }
    let entries = default
        .entries()
        .iter()
        .filter_map(|(key, own)| Some((key.clone(), news_in(own, &written[key.as_str()])?)));
    Some(Node::map(entries)).filter(Node::has_children)
}

/// The key of an image's registry, if the old `repository` held that too. Ours would put it before any other.
fn registry_within(unit: &Unit, key: &Key, proposal: &Proposal) -> Option<Key> {
    let registry =
        key.groups().next_back().filter(|_| key.last() == "repository")?.child("registry");
    let written =
        &proposal.standard_values().iter().find(|own| own.spec.key == registry)?.spec.default;
    (!written.text().is_empty() && unit.default.text().starts_with(written.text()))
        .then_some(registry)
}
