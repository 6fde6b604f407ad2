//! The manifests and one render, side by side.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::drift::{self, Class, Drift, PRESENT, Reported, Subject};
use super::fields::{Difference, Fields};
use super::names::Names;
use super::pairing::{self, Pairs};
use super::render::{self, Installed, Renderer};
use super::rights::Holders;
use super::template::Templates;
use crate::helm;
use crate::kube::{self, Id, Manifests, Object, rbac, secrets};
use crate::project::mentions::{self, Mention};
use crate::project::references::References;
use crate::support::diagnostic::Result;
use crate::support::digest::sha256;
use crate::support::files::Files;
use crate::yaml::Node;

/// How the functions start with which a template makes a certificate, or finds data in the cluster.
const MADE_UP: [&str; 3] = ["genCA", "genS", "lookup "];

/// The manifests that a chart follows.
pub struct Followed {
    pub manifests: Manifests,
    pub(super) references: References,
    pub(super) mentions: Vec<Mention>,
    /// The objects other than Secrets whose data may be neither shown nor copied.
    withheld: BTreeSet<Id>,
}

impl Followed {
    pub fn new(manifests: Manifests, withheld: BTreeSet<Id>) -> Self {
        let mut mentions = manifests
            .namespace
            .as_ref()
            .map(|home| mentions::find(&manifests, home))
            .unwrap_or_default();
        mentions.retain(|mention| mention.follows() && !mention.is_encoded);
        Self { references: References::find(&manifests), mentions, manifests, withheld }
    }

    pub fn namespace(&self) -> &str {
        self.manifests.namespace.as_deref().unwrap_or("default")
    }

    pub(super) fn is_secret(&self, object: &Object) -> bool {
        !secrets::filled_entries(object).is_empty() || self.withheld.contains(&object.id)
    }
}

pub struct Comparison<'a> {
    pub(super) followed: &'a Followed,
    pub files: Files,
    pub(super) chart: Vec<Installed>,
    pub(super) pairs: Pairs,
    pub(super) names: Names,
    /// Each object of the manifests, with tokens for names, and with the files of a ConfigMap opened if it has a twin.
    pub(super) wanted: Vec<Node>,
    pub(super) holders: Holders,
    /// The worst first.
    pub drift: Vec<Drift>,
}

impl<'a> Comparison<'a> {
    /// `chart` is the default render.
    pub fn new(
        followed: &'a Followed,
        renderer: &mut Renderer,
        files: Files,
        mut chart: Vec<Installed>,
    ) -> Result<Self> {
        renderer.add_optional(&files, &mut chart);
        Self::of(followed, files, chart)
    }

    pub(super) fn of(followed: &'a Followed, files: Files, chart: Vec<Installed>) -> Result<Self> {
        let pairs = pairing::pair(&followed.manifests, &chart, &helm::ChartYaml::of(&files)?.name);
        let (names, mut wanted) = Names::of(followed, &chart, &pairs, &Templates::new(&files));
        let paired = wanted.iter_mut().zip(&pairs.objects).filter(|(_, twin)| twin.is_some());
        paired.for_each(|(root, _)| render::open_files(root));
        let mut comparison = Self {
            followed,
            files,
            chart,
            pairs,
            names,
            wanted,
            holders: Holders::new(),
            drift: Vec::new(),
        };
        comparison.holders = comparison.find_holders();
        let mut drift = [comparison.drift_of_objects(), comparison.drift_of_rights()].concat();
        let mut worst: BTreeMap<String, Class> = BTreeMap::new();
        for Drift { object, class, .. } in &drift {
            worst
                .entry(object.clone())
                .and_modify(|known| *known = (*known).min(*class))
                .or_insert(*class);
        }
        drift.sort_by_cached_key(|one| (worst[&one.object], one.object.clone(), one.class));
        Ok(Self { drift, ..comparison })
    }

    /// Whether an object of the render is a hook's or a packed dependency's, which no manifests account for.
    pub(super) fn is_foreign(&self, at: usize) -> bool {
        let Installed { object, file, .. } = &self.chart[at];
        object.annotations().get(helm::HOOK).is_some()
            || file.starts_with("charts/") && !self.pairs.objects.contains(&Some(at))
    }

    /// The twin of an object with the differences settled that `settles` chooses, unless that changes nothing.
    pub(super) fn merge(
        &self,
        from: usize,
        settles: &mut dyn FnMut(Difference) -> bool,
    ) -> Option<Node> {
        let Installed { object, file, .. } = &self.chart[self.pairs.objects[from]?];
        let is_secret = object.is(kube::SECRET)
            || self.followed.is_secret(&self.followed.manifests.objects[from]);
        // What a template makes up, or finds in the cluster, is not the code's to decide.
        let template = self
            .files
            .get(file)
            .filter(|_| is_secret)
            .map(|content| String::from_utf8_lossy(content));
        if template.is_some_and(|text| {
            helm::has_random_call(&text) || MADE_UP.iter().any(|call| text.contains(call))
        }) {
            return None;
        }
        Fields { names: &self.names, object, is_secret, settles }.merge(&self.wanted[from])
    }

    fn drift_of_objects(&self) -> Vec<Drift> {
        let is_bound = |side: usize, at: usize| {
            let mut grants =
                self.holders.values().flat_map(|holder| [&holder.wanted, &holder.granted][side]);
            grants.any(|grant| grant.role == Some(at) && grant.binding.is_some())
        };
        let mut drift = Vec::new();
        for (from, object) in self.followed.manifests.objects.iter().enumerate() {
            let label = object.id.stable().to_string();
            if let Some(to) = self.pairs.objects[from].filter(|_| !object.is(kube::NAMESPACE)) {
                self.merge(from, &mut |Difference { class, field, sides, near, .. }| {
                    let (subject, near) = (Subject::Field(from), Some((to, near)));
                    drift.push(Drift { class, object: label.clone(), field, sides, subject, near });
                    false
                });
            } else if !(object.is(kube::NAMESPACE) || rbac::is_binding(object) || is_bound(0, from))
            {
                let class = if object.is(kube::CRD) {
                    Class::Crd
                } else if object.root["webhooks"].is_null() {
                    Class::Object
                } else {
                    Class::Webhook
                };
                let sides = [Some(self.digest(object)), None];
                drift.push(Drift {
                    class,
                    object: label,
                    field: String::new(),
                    sides,
                    subject: Subject::Missing(from),
                    near: None,
                });
            }
        }
        for (at, Installed { object, is_optional, .. }) in self.chart.iter().enumerate() {
            let is_accounted_for = self.pairs.objects.contains(&Some(at))
                || rbac::is_binding(object)
                || is_bound(1, at);
            // The chart may offer more than the manifests have, but no API or webhook that the code does not serve.
            let is_on_offer =
                *is_optional && !object.is(kube::CRD) && object.root["webhooks"].is_null();
            if !(is_accounted_for
                || is_on_offer
                || self.is_foreign(at)
                || object.is(kube::NAMESPACE))
            {
                let (sides, near) =
                    ([None, Some(PRESENT.to_owned())], Some((at, Default::default())));
                drift.push(Drift {
                    class: Class::Extra,
                    object: object.id.to_string(),
                    field: String::new(),
                    sides,
                    subject: Subject::Extra(at),
                    near,
                });
            }
        }
        drift
    }

    fn digest(&self, object: &Object) -> String {
        let mut content = object.root.clone();
        content.remove("metadata");
        let digest = sha256(Value::from(&content).to_string().as_bytes());
        format!("sha256:{}", &digest[..if self.followed.is_secret(object) { 4 } else { 12 }])
    }

    /// Some drift with its places. `folder` is the chart's, as the user knows it.
    pub fn report<'d>(
        &self,
        drift: impl IntoIterator<Item = &'d Drift>,
        folder: &str,
    ) -> Vec<Reported> {
        let templates = Templates::new(&self.files);
        let report = |Drift { class, object, field, sides: [manifests, chart], near, .. }| {
            let place = near.map(|(at, path): (usize, _)| {
                let Installed { object, file, .. } = &self.chart[at];
                templates
                    .locate(file, object, &path)
                    .map_or((file.as_str(), 1), |(site, _)| (site.file.path, site.line()))
            });
            let (file, line) = place
                .map(|(file, line)| (crate::system::paths::joined(folder, file), line))
                .unzip();
            Reported { class, object, field, manifests, chart, file, line, help: None }
        };
        drift::joined(drift).into_iter().map(report).collect()
    }
}
