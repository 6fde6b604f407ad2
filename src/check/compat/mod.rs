//! Compares two releases, and names the version step between them.

mod aggregation;
mod apis;
mod bump;
mod changed_objects;
mod changes;
mod classes;
pub mod content;
mod crds;
mod details;
mod holders;
mod images;
mod kube_version;
mod mask;
pub mod meanings;
mod metadata;
mod objects;
pub mod options;
mod permissions;
mod release;
pub mod release_names;
mod required_values;
mod restarts;
mod schema;
mod security;
mod service_reach;
mod services;
pub mod stored_versions;
mod successors;
mod suspects;
mod switches;
pub mod targets;
mod traffic;
mod values;
pub mod versioned;
mod waivers;
mod webhook_ports;
mod workloads;

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashSet};

use serde::Serialize;
use serde_json::Value;

use self::release_names::Echoes;
use self::stored_versions::CrdVersion;
use crate::yaml::Node;

pub use bump::{Bump, Step};
pub use changed_objects::{ChangedObject, changed_objects};
pub use changes::Change;
pub use mask::{Mask, may_compute_secrets};
pub use release::Release;
pub use required_values::{marked_schema, stand_ins};
pub use security::{CONCERNS, of_main_namespace};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    Breaking,
    Feature,
    Fix,
}

/// A kind of change: its class, and its stable name.
pub type Kind = (Class, &'static str);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    pub class: Class,
    pub kind: &'static str,
    pub object: String,
    /// The version, field, permission or value within it; empty for all of it.
    pub item: String,
    /// The removed group of values that the item is in, which has a finding of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// What it takes for it to show, if anything: an option as `KEY=VALUE`, `release name NAME`, or both.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub with: Option<String>,
    /// The reason for which `release.toml` waives it.
    pub waived: Option<String>,
    #[serde(flatten)]
    pub detail: Detail,
}

/// What a reviewer wants to know of a finding. It holds no Secret's data, and has no say in the version.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Detail {
    /// The item's value on each side that has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new: Option<Value>,
    /// Why the finding, or the first of its changes that does, matters to security.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub security: Option<&'static str>,
    /// The fields of an object, or of a default, that it stands for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    /// The workloads that get new pods along with it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub restarts: Vec<String>,
}

/// Findings that differ only in their details are the same finding.
impl Ord for Detail {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl PartialOrd for Detail {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Detail {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Detail {}

impl Finding {
    fn new((class, kind): Kind, object: impl ToString, item: impl ToString) -> Self {
        let (object, item) = (object.to_string(), item.to_string());
        let detail = Detail { security: security::of_finding(kind, &object), ..Detail::default() };
        Self { class, kind, object, item, group: None, with: None, waived: None, detail }
    }

    fn set_values(&mut self, values: [&Node; 2]) {
        [self.detail.old, self.detail.new] = values.map(changes::value_of);
    }

    pub fn breaks(&self) -> bool {
        self.class == Class::Breaking && self.waived.is_none()
    }

    /// What a waiver has to match.
    pub fn id(&self) -> String {
        format!("{} {} {}", self.kind, self.object, self.item).trim_end().to_owned()
    }
}

#[derive(Debug, Default)]
struct Findings(Vec<Finding>);

impl Findings {
    fn add(&mut self, kind: Kind, object: impl ToString, item: impl ToString) {
        self.0.push(Finding::new(kind, object, item));
    }

    fn add_values(
        &mut self,
        kind: Kind,
        object: impl ToString,
        item: impl ToString,
        values: [&Node; 2],
    ) {
        let mut finding = Finding::new(kind, object, item);
        finding.set_values(values);
        self.0.push(finding);
    }

    /// A finding whose item is the step from one word to another.
    fn add_step(&mut self, kind: Kind, object: impl ToString, [old, new]: [&str; 2]) {
        self.add_values(kind, object, format!("{old} to {new}"), [&old.into(), &new.into()]);
    }

    /// One finding for a group as a whole, and one for each key in it.
    fn add_group(&mut self, kind: Kind, object: &str, group: &str, keys: Vec<String>) {
        self.add(kind, object, group);
        self.0.extend(
            keys.into_iter().map(|key| Finding {
                group: Some(group.into()),
                ..Finding::new(kind, object, key)
            }),
        );
    }
}

/// The findings, breaks first.
pub fn compare(old: &Release, new: &Release) -> Vec<Finding> {
    let stored = &stored_versions::of_release(old) | &old.stored_earlier;
    let mut findings = with_each_option(old, new, &stored);
    findings.extend(under_second_name(old, new, &findings));
    findings.extend(alarms_of_new_options(new));
    findings.extend(new.meanings.iter().cloned());
    for Finding { detail, .. } in &mut findings {
        detail.security = detail.security.or(detail.changes.iter().find_map(|it| it.security));
    }
    findings.sort();
    findings
}

fn with_each_option(old: &Release, new: &Release, stored: &BTreeSet<CrdVersion>) -> Vec<Finding> {
    let mut findings = differences(old, new, stored);
    for (name, [old, new]) in old.shared_options(new) {
        let mut found = differences(old, new, stored);
        found.retain(|finding| {
            let known = findings.iter_mut().find(|known| known.id() == finding.id());
            // The same finding may stand for more with the option on.
            let Some(Finding { detail, .. }) = known else { return true };
            for alarm in finding.detail.changes.iter().filter(|it| it.security.is_some()) {
                if !detail.changes.iter().any(|it| it.field == alarm.field && it.security.is_some())
                {
                    detail.changes.push(Change { with: Some(name.into()), ..alarm.clone() });
                }
            }
            false
        });
        findings.extend(
            found.into_iter().map(|finding| Finding { with: Some(name.into()), ..finding }),
        );
    }
    findings
}

/// A new option is a feature, whatever it does. A reviewer still has to see the power that it gives.
fn alarms_of_new_options(new: &Release) -> Vec<Finding> {
    let of_option = |(name, with_it): (&String, &Release)| {
        let mut found = differences(new, with_it, &BTreeSet::new());
        found.retain(|Finding { detail, .. }| {
            detail.security.is_some() || detail.changes.iter().any(|it| it.security.is_some())
        });
        let with = Some(name.clone());
        found.into_iter().map(move |it| Finding { class: Class::Feature, with: with.clone(), ..it })
    };
    new.with_new_options.iter().flat_map(of_option).collect()
}

/// The findings that show only under the second release name.
fn under_second_name(old: &Release, new: &Release, known: &[Finding]) -> Vec<Finding> {
    let (Some(before), Some(after)) = (&old.second_name, &new.second_name) else {
        return Vec::new();
    };
    let renders = [[old, &before.release], [new, &after.release]].into_iter().flat_map(|plain| {
        plain[0].shared_options(plain[1]).map(|(_, with_option)| with_option).chain([plain])
    });
    let echoes = Echoes::new(&after.names, renders);
    let known: HashSet<String> = known.iter().map(|finding| echoes.id(finding)).collect();
    let name = format!("release name {}", after.names.second);
    let mut findings = with_each_option(&before.release, &after.release, &BTreeSet::new());
    findings.retain(|finding| !known.contains(&echoes.id(finding)));
    for Finding { with, .. } in &mut findings {
        *with = Some(with.take().map_or(name.clone(), |option| format!("{option} and {name}")));
    }
    findings
}

fn differences(old: &Release, new: &Release, stored: &BTreeSet<CrdVersion>) -> Vec<Finding> {
    let mut findings = Findings::default();
    crds::compare(old, new, &mut findings);
    permissions::compare(old, new, &mut findings);
    objects::compare(old, new, &mut findings);
    apis::compare(old, new, &mut findings);
    versioned::compare(old, new, &mut findings);
    values::compare(old, new, &mut findings);
    metadata::compare(old, new, &mut findings);
    kube_version::compare(old, new, &mut findings);
    stored_versions::compare(old, new, stored, &mut findings);
    restarts::mark(old, new, &mut findings);
    let Findings(mut findings) = findings;
    findings.sort();
    findings.dedup();
    findings
}
