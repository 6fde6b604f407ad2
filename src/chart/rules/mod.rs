//! The features of a chart. Each rule declares values, and states edits on fields.

mod accounts;
mod autoscaling;
mod certificates;
mod cluster_domain;
mod companions;
mod config_maps;
mod containers;
mod crds;
mod disruption_budgets;
mod exposes;
mod extra_objects;
mod extra_rules;
mod flags;
mod generated_certificates;
mod hooks;
mod illustration;
mod images;
mod last_items;
pub mod lifecycle;
mod metadata;
mod mirrors;
mod name_schemes;
mod namespace_values;
mod namespaced_rights;
mod namespaces;
mod network_policies;
mod options;
mod patched_policies;
pub mod patches;
mod persistence;
mod pods;
mod ports;
mod references;
mod release_labels;
mod release_names;
mod restarts;
mod security_contexts;
mod selectors;
mod service_monitors;
mod services;
mod set_fields;
mod set_texts;
mod switches;
mod targets;
mod toggles;
mod variables;
mod webhook_switches;
mod webhooks;
mod workloads;

use std::collections::HashMap;

use super::Placement;
use super::plan::{Owner, Plan};
use crate::helm::Key;
use crate::kube::{Kind, Object, ObjectIdx, Shape};
use crate::project::keys::Keys;
use crate::project::ports::Port;
use crate::project::references::{Reference, Target};
use crate::project::workloads::{Pods, Workload};
use crate::project::{self, Analysis};
use crate::support::diagnostic::Result;

/// What the rules read.
pub struct Context<'a> {
    analysis: &'a Analysis<'a>,
    /// There is one for each object of the manifests.
    placements: &'a [Placement],
    /// The ports of each workload.
    ports: &'a HashMap<ObjectIdx, Vec<Port>>,
    pods: Pods<'a, 'a>,
    grants: namespaced_rights::Grants,
}

type Rule = fn(&Context, &mut Plan) -> Result<()>;

/// Each rule, with the name by which an error calls it. The order is that of the values in
/// values.yaml, and of new fields within a map. It does not decide how edits compose.
const RULES: &[(&str, Rule)] = &[
    ("namespaces", namespaces::state),
    ("`release-names`", release_names::state),
    ("`[chart.labels]`", release_labels::state),
    ("labels", metadata::state),
    ("references", references::state),
    ("selectors", selectors::state),
    ("CRDs", crds::state),
    ("hooks", hooks::state),
    ("switches", switches::state),
    ("options", options::state),
    ("toggles", toggles::state),
    ("fields that are set", set_fields::state),
    ("text that is set", set_texts::state),
    ("items that stay last", last_items::state),
    ("exposed fields", exposes::state),
    ("accounts", accounts::state),
    ("`rbac.namespaced`", namespaced_rights::state),
    ("certificates", certificates::state),
    ("workloads", workloads::state),
    ("images", images::state),
    ("mirrors", mirrors::state),
    ("the cluster's domain", cluster_domain::state),
    ("flags", flags::state),
    ("variables", variables::state),
    ("ports", ports::state),
    ("containers", containers::state),
    ("security contexts", security_contexts::state),
    ("pods", pods::state),
    ("disruption budgets", disruption_budgets::state),
    ("autoscaling", autoscaling::state),
    ("network policies", network_policies::state),
    ("ConfigMaps", config_maps::state),
    ("hashed names", restarts::state),
    ("claims and volumes", persistence::state),
    ("Services", services::state),
    ("switches of webhooks", webhook_switches::state),
    ("webhooks", webhooks::state),
    ("patched failure policies", patched_policies::state),
    ("ServiceMonitors", service_monitors::state),
    ("the life of a release", lifecycle::state),
    ("annotations", metadata::annotate_all),
    ("extra objects", extra_objects::state),
    ("patches", patches::state),
];

/// Has every rule state its edits.
pub fn plan<'a>(analysis: &'a Analysis<'a>, placements: &[Placement]) -> Result<Plan<'a>> {
    let mut plan = Plan::new(analysis.manifests, analysis.settings);
    let ports = &project::ports::find(analysis.manifests, &analysis.workloads);
    let pods = Pods::of(&analysis.workloads);
    let mut context = Context { analysis, placements, ports, pods, grants: Default::default() };
    context.grants = namespaced_rights::Grants::of(&context);
    for (name, rule) in RULES {
        plan.owner = Owner::BuiltIn(name);
        rule(&context, &mut plan)?;
    }
    plan.settle_keys(analysis);
    plan.edits.shrink_to_fit();
    plan.values.shrink_to_fit();
    Ok(plan)
}

/// Whether text is a name that needs no escaping, wherever it is put.
fn is_name(text: &str) -> bool {
    Shape::Name.admits(&text.into())
}

impl<'a> std::ops::Deref for Context<'a> {
    type Target = Analysis<'a>;

    fn deref(&self) -> &Analysis<'a> {
        self.analysis
    }
}

impl<'a> Context<'a> {
    /// The objects that Helm renders, each with its position.
    fn templated(&self) -> impl Iterator<Item = (ObjectIdx, &'a Object)> {
        self.analysis.manifests.iter().filter(|(index, _)| self.placement(*index).is_templated())
    }

    /// The objects that pass a test, each with its position.
    fn objects(
        &self,
        test: impl Fn(&Object) -> bool,
    ) -> impl Iterator<Item = (ObjectIdx, &'a Object)> {
        self.analysis.manifests.iter().filter(move |(_, object)| test(object))
    }

    /// The objects of a kind, each with its position.
    fn of_kind(&self, kind: Kind) -> impl Iterator<Item = (ObjectIdx, &'a Object)> + use<'a> {
        self.analysis.manifests.of_kind(kind.name).filter(move |(_, object)| object.is(kind))
    }

    fn references_to(&self, object: &Object) -> &'a [Reference] {
        self.analysis.references.to(&Target::of(object))
    }

    fn ports_of(&self, workload: &Workload) -> &'a [Port] {
        self.ports.get(&workload.index).map_or(&[], Vec::as_slice)
    }

    fn placement(&self, object: ObjectIdx) -> Placement {
        self.placements[object.0]
    }

    /// The objects of a kind, each with a key of its own within a group of values.
    fn keyed(
        &self,
        kind: Kind,
        group: &str,
        reserved: &[&str],
        plan: &mut Plan,
    ) -> Result<Vec<(ObjectIdx, &'a Object, Key)>> {
        let (indexes, objects): (Vec<_>, Vec<_>) = self.of_kind(kind).unzip();
        // With options on, the objects of the plain manifests keep the keys that they have there.
        let (settings, plain, mut settled) =
            (self.settings, &*self.sources.manifests, self.lasting_keys.settled());
        if !self.on.is_empty() {
            let earlier: Vec<&Object> =
                plain.objects.iter().filter(|object| object.is(kind)).collect();
            let keys = Keys { settings, manifests: plain, reserved, settled: &settled }
                .assign(&earlier, &mut Vec::new())?;
            settled.extend(earlier.iter().map(|object| &object.id).zip(keys));
        }
        let keys = Keys { settings, manifests: self.manifests, reserved, settled: &settled }
            .assign(&objects, &mut plan.warnings)?;
        let keys = keys.into_iter().map(|key| Key::top(group).child(&key));
        Ok(indexes
            .into_iter()
            .zip(objects)
            .zip(keys)
            .map(|((index, object), key)| (index, object, key))
            .collect())
    }
}
