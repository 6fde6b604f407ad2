//! What the installers of the old chart will notice of the new one.

use std::collections::BTreeSet;

use semver::Version;
use serde::Serialize;
use serde_json::Value;

use super::layer::Member;
use super::marks::Marks;
use super::pins::Pins;
use super::proposal::Proposal;
use super::units::{Unit, Way};
use crate::chart::Chart;
use crate::check::compat::{self, Bump, Finding, Release};
use crate::check::effects::{Behaviour, Fate, NAMESPACE, Subject, Verdict};
use crate::check::verify;
use crate::helm::{self, artifact_hub};
use crate::kube::{self, Object};
use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::support::parallel;
use crate::yaml::{Node, Path};

/// A release that is not named like the chart has other object names.
const OTHER_RELEASE: &str = "other";

const NO_RULE: &str = "no rule can say what it does";

/// The findings that make `helm upgrade` fail, or lose something.
const OBSTACLES: [&str; 5] =
    ["crd-moved", "data-removed", "default-left-over", "immutable-field", "workload-replaced"];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub name: String,
    pub old_version: Version,
    pub version: Version,
    pub keys: Vec<KeyReport>,
    /// Where the manifests differ from the old chart's default render.
    pub drift: Vec<Finding>,
    /// Where release.toml overrules the manifests, so that no drift shows.
    pub pins: Pins,
    pub upgrade: Upgrade,
    /// The old templates that are in the overlay.
    pub templates: Vec<String>,
    /// What is left for the maintainer to look into.
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct KeyReport {
    pub key: String,
    pub status: Fate,
    pub reason: String,
    pub unused: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Upgrade {
    pub succeeds: bool,
    pub obstacles: BTreeSet<String>,
    pub pods_restart: bool,
    /// Each workload whose pod template changes, with the fields.
    pub restarts: Vec<Restart>,
}

#[derive(Serialize)]
pub struct Restart {
    pub workload: String,
    pub fields: Vec<String>,
}

impl Report {
    /// The new chart adds values, and a lost one is a break.
    pub(super) fn next_version(proposal: &Proposal) -> Version {
        let has_loss = proposal.units.iter().any(|unit| *unit.way() == Way::Frozen);
        if has_loss { Bump::Major } else { Bump::Minor }.after(&proposal.old.version)
    }

    pub(super) fn of(proposal: &Proposal, chart: &Chart, new: &Subject) -> Result<Self> {
        let old = proposal.old;
        let whole = verify::merged(&(&old.defaults).into(), &old.required);
        let whole = if whole.is_object() { whole } else { old.required.clone() };
        let own_release = helm::release_name(&old.metadata.name);
        let cases = [(own_release.as_str(), &old.required), (OTHER_RELEASE, &whole)];
        let renders = parallel::map(cases, |(release, values): (&str, &Value)| {
            [&old.subject, new].map(|subject| {
                let rendered = subject.objects(release, values)?;
                Ok(rendered.into_iter().map(|rendered| rendered.object).collect::<Vec<_>>())
            })
        });

        let (mut upgrade, mut drift) = (Upgrade::default(), None);
        for [before, after] in renders {
            let (before, after): (Vec<Object>, Result<Vec<Object>>) = (before?, after);
            let after = match after {
                Ok(after) => with_schemas(after, proposal),
                Err(error) => {
                    upgrade.obstacles.insert(format!(
                        "the new chart refuses the old values: {}",
                        error.diagnostic.message
                    ));
                    continue;
                }
            };
            if drift.is_none() {
                upgrade.restarts = restarts(&before, &after);
            }
            let findings = compare([(before, old.files), (after, &chart.files)])?;
            upgrade.obstacles.extend(
                findings.iter().filter(|own| OBSTACLES.contains(&own.kind)).map(Finding::id),
            );
            drift.get_or_insert(findings);
        }
        upgrade.succeeds = upgrade.obstacles.is_empty();
        upgrade.pods_restart = !upgrade.restarts.is_empty();

        Ok(Self {
            name: chart.identity.name.clone(),
            old_version: old.version.clone(),
            version: chart.identity.version.clone(),
            keys: proposal.units.iter().flat_map(|unit| keys_of(unit, &old.marks)).collect(),
            drift: drift.unwrap_or_default(),
            pins: Pins::of(proposal, chart),
            upgrade,
            templates: proposal.overlay.origins.values().cloned().collect(),
            notes: notes(proposal),
        })
    }
}

/// A chart that was built from outlines lacks the schemas of its CRDs.
fn with_schemas(mut objects: Vec<Object>, proposal: &Proposal) -> Vec<Object> {
    for member in proposal.homes.layer.members.iter().filter(|member| {
        member.id.is(kube::CRD) && !proposal.homes.excluded.contains(&member.target())
    }) {
        let Some(crd) = objects.iter_mut().find(|object| object.id == member.id) else { continue };
        for path in ["spec.versions", "spec.validation"].map(Path::of) {
            if let Some(written) = member.root.find(&path) {
                crd.root.put(&path, written.clone());
            }
        }
    }
    objects
}

fn compare(sides: [(Vec<Object>, &Files); 2]) -> Result<Vec<Finding>> {
    let [before, after] = sides.map(|(objects, files)| {
        Release::of_objects(objects, Some(NAMESPACE.into()))?.with_chart(files)
    });
    let mut findings = compat::compare(&before?, &after?);
    findings.retain(|finding| !finding.kind.starts_with("value-"));
    Ok(findings)
}

fn restarts(before: &[Object], after: &[Object]) -> Vec<Restart> {
    let restart = |object: &Object| {
        let template = Path::of(kube::workload_kind(&object.id)?.pod_template);
        let twin = after
            .iter()
            .find(|twin| (&twin.id.kind, &twin.id.name) == (&object.id.kind, &object.id.name))?;
        let [one, other] = [object, twin].map(|side| side.root.at(&template));
        let is_real = |path: &Path| !is_empty(one.at(path)) || !is_empty(other.at(path));
        let fields: Vec<String> = one
            .differences(other)
            .into_iter()
            .filter(is_real)
            .map(|path| path.to_string())
            .collect();
        (!fields.is_empty())
            .then(|| Restart { workload: format!("{}/{}", object.id.kind, object.id.name), fields })
    };
    before.iter().filter_map(restart).collect()
}

fn is_empty(node: &Node) -> bool {
    !node.has_children() && node.scalar_text().is_none_or(|text| text.is_empty())
}

fn keys_of(unit: &Unit, marks: &Marks) -> Vec<KeyReport> {
    let verdicts = unit.best.as_ref().map(|(_, verdicts)| verdicts.as_slice()).unwrap_or_default();
    let worst = verdicts.iter().max().cloned().unwrap_or_else(|| Verdict::lost(NO_RULE));
    let report = |(at, member): (usize, &&Behaviour)| {
        let own = verdicts.get(at).filter(|_| worst.fate != Fate::Lost).unwrap_or(&worst);
        let reason = match unit.way() {
            _ if own.reason == Verdict::DOES_NOTHING => NO_RULE.into(),
            _ if own.fate != Fate::Kept => marks.scheme(&own.reason),
            Way::Standard(key) => format!("it is the standard value {key}"),
            Way::Exposed(_) | Way::Namespace => "a rule sets the same fields".into(),
            Way::Declared if unit.switched.is_empty() => "the overlay or an option reads it".into(),
            Way::Declared => "rules switch the same things".into(),
            Way::Unused | Way::Frozen => "it did nothing, and is marked as unused".into(),
        };
        let reason = match unit.way() {
            Way::Frozen => format!("{reason}; Helm now refuses any setting but the default"),
            _ => reason,
        };
        let unused = own.fate == Fate::Kept && *unit.way() == Way::Unused;
        KeyReport { key: member.value.key.to_string(), status: own.fate, reason, unused }
    };
    unit.members.iter().enumerate().map(report).collect()
}

fn notes(proposal: &Proposal) -> Vec<String> {
    let (old, homes) = (proposal.old, &proposal.homes);
    let homeless = homes.homeless.iter().map(|name| {
        format!(
            "{} is left out: it shares {} with other objects, and its content is computed.",
            old.marks.scheme(name),
            old.objects[name].file
        )
    });
    let replaced = homes.replaced.iter().map(|name| {
        let restarts = if old.objects[name].id.is(kube::CONFIG_MAP) {
            " No change to it restarts a pod."
        } else {
            ""
        };
        format!(
            "{} keeps its old template, so the manifests do not reach it.{restarts}",
            old.marks.scheme(name)
        )
    });
    let is_unconverted = |member: &&Member| {
        member.root["spec"]["conversion"] != member.original["spec"]["conversion"]
    };
    let unconverted = homes.layer.members.iter().filter(is_unconverted).map(|member| {
        format!(
            "The CRD {} has no conversion webhook, as in the old chart, since Helm does not \
         template crds/.",
            member.id.name
        )
    });
    let excluded = homes
        .excluded
        .iter()
        .map(|name| format!("{name} is the old chart's file, so the manifests do not reach it."));
    let has_notes = old.files.contains_key("templates/NOTES.txt");
    let own_notes =
        has_notes.then(|| "NOTES.txt is generated now. An overlay can replace it.".to_owned());
    let annotations = (old.metadata.annotations.keys())
        .filter(|name| artifact_hub::OF_ONE_VERSION.contains(&name.as_str()))
        .map(|name| {
            format!("The annotation {name} is left out: it describes {} alone.", old.version)
        });
    let of_objects = homeless.chain(replaced).chain(unconverted).chain(excluded);
    of_objects.chain(annotations).chain(own_notes).collect()
}
