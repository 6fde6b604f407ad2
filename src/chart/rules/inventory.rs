//! Lists what the chart brings and what it needs, for its README and for Artifact Hub.

use std::collections::{BTreeMap, BTreeSet};

use super::Context;
use crate::chart::template::Expr;
use crate::chart::{CrdNote, Draft, ForeignApi, Placement};
use crate::helm::Key;
use crate::kube::{self, Object};
use crate::support::diagnostic::{Result, listing};

/// Chart.yaml counts toward the release Secret, wherever the CRD itself is.
const MAX_DESCRIPTION: usize = 300;

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    draft.notes.has_workloads = !context.workloads.is_empty();
    let mut defined = BTreeSet::new();
    for (index, crd) in context.objects(|object| object.is(kube::CRD)) {
        defined.insert(crd.root["spec"]["group"].text());
        draft.notes.crds.push(describe(crd, draft.templates[index].placement == Placement::Crd));
    }

    let mut foreign: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, object) in context.objects(|object| {
        !kube::is_built_in(&object.id.group) && !defined.contains(object.id.group.as_str())
    }) {
        // The README has a section for those that `certificates.mode` switches.
        let is_mode = |expr: &Expr| *expr == Expr::Value(Key::of("certificates.mode"));
        if !draft.templates[index].conditions.iter().any(|condition| condition.uses(&is_mode)) {
            foreign.entry(&object.id.group).or_default().push(index);
        }
    }
    for (group, users) in foreign {
        let templates = || users.iter().map(|&index| &draft.templates[index]);
        let switch = |conditions: &[Expr]| {
            conditions.iter().find_map(|condition| {
                if let Expr::Value(key) = condition { Some(key.to_string()) } else { None }
            })
        };
        let switches: Option<BTreeSet<String>> =
            templates().map(|template| switch(&template.conditions)).collect();
        let kinds = listing(templates().map(|template| &template.id.kind).collect::<BTreeSet<_>>());
        draft.notes.foreign_apis.push(ForeignApi {
            group: group.to_owned(),
            kinds,
            switches: switches.map(listing),
        });
    }
    Ok(())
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
