//! A bundle while it is being made.

use std::collections::BTreeMap;

use semver::Version;

use super::base;
use super::concerns::{Concerns, STALE_BASE};
use crate::config::BundleSettings;
use crate::kube::{self, Kind, Object, ObjectIdx};
use crate::project::workloads::{Pods, Workload};
use crate::project::{Analysis, BundleSources, ports};
use crate::support::diagnostic::{Error, Result};
use crate::support::source::Place;
use crate::yaml::{Node, Path};

pub struct Draft<'a> {
    pub analysis: &'a Analysis<'a>,
    pub sources: &'a BundleSources,
    pub settings: &'a BundleSettings,
    /// The ClusterServiceVersion.
    pub csv: Node,
    /// The objects that no step has taken. In the end, these are the loose ones.
    pub objects: BTreeMap<ObjectIdx, Object>,
    pub concerns: Concerns,
    pods: Pods<'a, 'a>,
}

/// Where the API server's calls to a Service end up.
pub struct Endpoint<'a> {
    pub deployment: Option<&'a Workload<'a>>,
    /// The Service's port.
    pub port: i64,
    /// The number or name of the container's port, if the manifests tell.
    pub target: Option<Node>,
    /// Whether the only Service of that name is in another namespace than the one that is called.
    pub is_guessed: bool,
}

impl<'a> Draft<'a> {
    pub fn new(
        analysis: &'a Analysis<'a>,
        sources: &'a BundleSources,
        settings: &'a BundleSettings,
        version: &Version,
    ) -> Result<Self> {
        let mut concerns = Concerns::default();
        Ok(Self {
            csv: base::start(
                analysis.settings,
                sources,
                &settings.package.value,
                version,
                &mut concerns,
            )?,
            objects: analysis.manifests.iter().map(|(at, object)| (at, object.clone())).collect(),
            concerns,
            pods: Pods::of(&analysis.workloads),
            analysis,
            sources,
            settings,
        })
    }

    /// The objects of a kind as the manifests have them, whether a step has taken them or not.
    pub fn written(&self, kind: Kind) -> Vec<(ObjectIdx, &'a Object)> {
        self.analysis.manifests.all(kind).collect()
    }

    pub fn deployments(&self) -> Vec<&'a Workload<'a>> {
        let all = self.analysis.workloads.iter();
        let mut found: Vec<_> =
            all.filter(|workload| workload.object.is(kube::DEPLOYMENT)).collect();
        found.sort_by_key(|workload| workload.index);
        found
    }

    /// `service` is that of a `clientConfig` or an APIService.
    pub fn endpoint(&self, service: &Node) -> Endpoint<'a> {
        let manifests = self.analysis.manifests;
        let port = ports::number(&service["port"]).unwrap_or(443);
        let named = manifests.named(kube::SERVICE.name, service["name"].text());
        let is_elsewhere = |object: &Object| {
            let namespace = object.id.namespace.as_ref().or(manifests.namespace.as_ref());
            namespace
                .zip(service["namespace"].as_str())
                .is_some_and(|(lives_in, wanted)| lives_in != wanted)
        };
        let services = named.map(|(_, object)| object).filter(|object| object.is(kube::SERVICE));
        let found = services.min_by_key(|object| is_elsewhere(object));
        let behind = found.iter().flat_map(|object| self.pods.behind(object));
        let mut listed = found.iter().flat_map(|object| object.root["spec"]["ports"].items());
        let service_port = listed.find(|item| ports::number(&item["port"]) == Some(port));
        Endpoint {
            deployment: behind
                .filter(|workload| workload.object.is(kube::DEPLOYMENT))
                .min_by_key(|workload| workload.index),
            port,
            is_guessed: found.is_some_and(is_elsewhere),
            target: service_port.map(|item| ports::target_of(item).clone()),
        }
    }

    /// A field of the ClusterServiceVersion, or null.
    pub fn field(&self, dotted: &str) -> &Node {
        self.csv.at(&Path::of(dotted))
    }

    /// Sets a list of the ClusterServiceVersion. An empty one is left out.
    pub fn set_list(&mut self, dotted: &str, items: Vec<Node>) {
        match items.is_empty() {
            true => self.csv.remove_at(&Path::of(dotted)),
            false => self.csv.put(&Path::of(dotted), Node::list(items)),
        }
    }

    /// Sets a list that is made from the manifests alone. An item of the base gives way to the one with the
    /// same `key`. If there is none, a warning names it.
    pub fn replace_list(&mut self, dotted: &str, key: &str, items: Vec<Node>) {
        for (at, old) in self.field(dotted).items().to_vec().iter().enumerate() {
            if items.iter().all(|new| new[key].text() != old[key].text()) {
                let place = self.place_of(&Path::of(dotted).index(at));
                self.concerns.add(&STALE_BASE, format!("{} in {dotted}", old[key].text()), place);
            }
        }
        self.set_list(dotted, items);
    }

    /// Where a field of the ClusterServiceVersion is written, or would have to be.
    pub fn place_of(&self, path: &Path) -> Option<Place> {
        let in_base = self.sources.base.as_ref().map(|base| base.place_of(path));
        in_base.or(self.settings.place.clone())
    }

    /// An error in a field of the ClusterServiceVersion.
    pub fn refuse(&self, path: &Path, message: impl Into<String>, help: &str) -> Error {
        Error::input(message).at(self.place_of(path)).help(help)
    }
}
