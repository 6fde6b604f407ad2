//! Switches for the kinds of object that not every cluster wants or can take.

use std::collections::HashSet;

use super::{Context, metadata};
use crate::chart::plan::{Formula, Plan};
use crate::helm::Key;
use crate::kube::{Id, MONITORING_GROUP, Object, RBAC_GROUP};
use crate::project::Sources;
use crate::support::diagnostic::Result;

struct Switch {
    key: &'static str,
    groups: &'static [&'static str],
    /// Without a kind, the switch is for every kind of those groups.
    kind: Option<&'static str>,
    description: &'static str,
    /// Prometheus picks these objects by their labels, so the installer may have to add some.
    labels: Option<&'static str>,
}

const SWITCHES: [Switch; 5] = [
    Switch {
        key: "rbac.create",
        groups: &[RBAC_GROUP],
        kind: None,
        description: "Create the roles and their bindings. Turn off to grant the permissions yourself.",
        labels: None,
    },
    Switch {
        key: "monitoring.serviceMonitor.enabled",
        groups: &[MONITORING_GROUP],
        kind: Some("ServiceMonitor"),
        description: "Create the ServiceMonitors, which need the Prometheus Operator.",
        labels: Some("monitoring.serviceMonitor.labels"),
    },
    Switch {
        key: "monitoring.podMonitor.enabled",
        groups: &[MONITORING_GROUP],
        kind: Some("PodMonitor"),
        description: "Create the PodMonitors, which need the Prometheus Operator.",
        labels: Some("monitoring.podMonitor.labels"),
    },
    Switch {
        key: "monitoring.prometheusRule.enabled",
        groups: &[MONITORING_GROUP],
        kind: Some("PrometheusRule"),
        description: "Create the PrometheusRules, which need the Prometheus Operator.",
        labels: Some("monitoring.prometheusRule.labels"),
    },
    Switch {
        key: "networkPolicies.enabled",
        groups: &["networking.k8s.io", "extensions"],
        kind: Some("NetworkPolicy"),
        description: "Create the NetworkPolicies.",
        labels: None,
    },
];

impl Switch {
    fn covers(&self, object: &Object) -> bool {
        self.groups.contains(&object.id.group.as_str())
            && self.kind.is_none_or(|kind| kind == object.id.kind)
    }

    /// Whether these objects come only with options that bring no others, and so have their switch.
    fn is_an_option(&self, sources: &Sources) -> bool {
        let plain: HashSet<Id> =
            sources.manifests.objects.iter().map(|object| object.id.stable()).collect();
        let is_a_switch = |objects: &[Object]| {
            let mut new = objects.iter().filter(|object| !plain.contains(&object.id.stable()));
            !objects.iter().any(|object| self.covers(object))
                || new.all(|object| self.covers(object))
        };
        let mut singles = sources.variants.iter().filter(|variant| variant.on.len() == 1);
        self.kind.is_some()
            && !sources.manifests.objects.iter().any(|object| self.covers(object))
            && singles.all(|variant| is_a_switch(&variant.manifests.objects))
    }
}

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for switch in &SWITCHES {
        let objects = context.objects(|object| switch.covers(object));
        let objects: Vec<_> = objects.map(|(index, _)| index).collect();
        let is_needed = !objects.is_empty() && !switch.is_an_option(context.sources);
        for &object in objects.iter().filter(|_| is_needed) {
            let enabled = plan.switch(Key::of(switch.key), true, switch.description);
            plan.only_when(object, enabled);
        }
        if let Some(key) = switch.labels.filter(|_| !objects.is_empty()) {
            metadata::offer_labels(
                &objects,
                Key::of(key),
                "them, such as the one that your Prometheus selects by",
                plan,
            );
        }
    }
    Ok(())
}

/// The switch for roles and bindings, which those that the chart adds obey too.
pub fn create_rbac(plan: &mut Plan) -> Formula {
    let [rbac, ..] = &SWITCHES;
    plan.switch(Key::of(rbac.key), true, rbac.description)
}
