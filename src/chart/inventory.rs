//! Lists what the chart brings and what it needs, for its README and for Artifact Hub.

use std::collections::{BTreeMap, BTreeSet};

use super::template::Expr;
use super::{CrdNote, ForeignApi, Notes, Placement, Template};
use crate::helm::Key;
use crate::kube::{self, Object};
use crate::project::Analysis;
use crate::support::diagnostic::listing;

/// Chart.yaml counts toward the release Secret, wherever the CRD itself is.
const MAX_DESCRIPTION: usize = 300;

pub fn take(analysis: &Analysis, templates: &[Template], notes: &mut Notes) {
    notes.has_workloads = !analysis.workloads.is_empty();
    notes.workloads = analysis.workloads.iter().map(|workload| workload.key.clone()).collect();
    let written = || analysis.manifests.objects.iter().zip(templates);
    let mut defined = BTreeSet::new();
    for (crd, template) in written().filter(|(object, _)| object.is(kube::CRD)) {
        defined.insert(crd.root["spec"]["group"].text());
        notes.crds.push(describe(crd, template.placement == Placement::Crd));
    }

    let mode = Expr::Value(analysis.settings.rules.renames.of_value(&Key::of("certificates.mode")));
    let mut foreign: BTreeMap<&str, Vec<&Template>> = BTreeMap::new();
    for (object, template) in written() {
        let group = object.id.group.as_str();
        // The README has a section for those that `certificates.mode` switches.
        let has_section = template.tree.presence().uses(&|expr| *expr == mode);
        if !kube::is_built_in(group) && !defined.contains(group) && !has_section {
            foreign.entry(group).or_default().push(template);
        }
    }
    for (group, users) in foreign {
        let switches: Option<BTreeSet<String>> =
            users.iter().map(|template| switch_in(&template.tree.presence())).collect();
        let kinds =
            listing(users.iter().map(|template| &template.id.kind).collect::<BTreeSet<_>>());
        notes.foreign_apis.push(ForeignApi {
            group: group.to_owned(),
            kinds,
            switches: switches.map(listing),
            options: None,
        });
    }
}

/// The key of a switch that makes a condition false when it is off.
fn switch_in(condition: &Expr) -> Option<String> {
    match condition {
        Expr::Value(key) => Some(key.to_string()),
        Expr::Call("and", operands) => operands.iter().find_map(switch_in),
        _ => None,
    }
}

fn describe(crd: &Object, is_managed: bool) -> CrdNote {
    let spec = &crd.root["spec"];
    let stored = spec["versions"].items().iter().find(|version| version["storage"].is_true());
    let schema = stored.and_then(|version| version.get("schema")).unwrap_or(&spec["validation"]);
    let description =
        schema["openAPIV3Schema"]["description"].text().split("\n\n").next().unwrap_or_default();
    CrdNote {
        name: crd.id.name.clone(),
        kind: spec["names"]["kind"].text().to_owned(),
        version: stored.map_or(&spec["version"], |version| &version["name"]).text().to_owned(),
        description: description
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .chars()
            .take(MAX_DESCRIPTION)
            .collect(),
        is_managed,
    }
}
