//! A chart whose keys are tried. It keeps its renders, and knows which of their fields are random.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value;

use super::changes;
use super::snapshot::Snapshot;
use crate::chart::SUBCHART_FOLDER;
use crate::helm::files;
use crate::kube;
use crate::kube::Address;
use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::system::helm::Helm;
use crate::system::staged_chart::StagedChart;

/// Nonsense words, by which a render shows where it uses the release's name and namespace.
pub const RELEASE: &str = "zqrel";
pub const NAMESPACE: &str = "zqspace";

/// Hand-written charts ask the cluster for these, and leave objects out without them.
const APIS: [&str; 9] = [
    "autoscaling/v2",
    "cert-manager.io/v1",
    "monitoring.coreos.com/v1",
    "monitoring.coreos.com/v1/PodMonitor",
    "monitoring.coreos.com/v1/PrometheusRule",
    "monitoring.coreos.com/v1/ServiceMonitor",
    "networking.k8s.io/v1/Ingress",
    "policy/v1",
    "policy/v1/PodDisruptionBudget",
];

/// CRDs are most of a chart's bytes and of the time that it takes to render, and few values touch them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scope {
    Whole,
    WithoutCrds,
}

/// By scope and values.
type Renders = HashMap<(Scope, String), Result<Arc<Snapshot>>>;

pub struct Subject<'a> {
    release: &'a str,
    whole: StagedChart<'a>,
    without_crds: Option<StagedChart<'a>>,
    arguments: Vec<String>,
    /// The fields that differ between two renders of the same values.
    random: Vec<(String, Address)>,
    renders: Mutex<Renders>,
}

impl<'a> Subject<'a> {
    /// `arguments` go to each `helm template`, and set no values.
    pub fn new(helm: &'a Helm, files: &Files, arguments: &[String]) -> Result<Self> {
        let apis = APIS.map(|api| format!("--api-versions={api}"));
        Ok(Self {
            release: RELEASE,
            whole: StagedChart::new(helm, files)?,
            without_crds: None,
            arguments: [&apis, arguments, &[format!("--namespace={NAMESPACE}")]].concat(),
            random: Vec::new(),
            renders: Mutex::default(),
        })
    }

    pub fn released_as(self, release: &'a str) -> Self {
        Self { release, ..self }
    }

    /// Finds the random fields and the files of CRDs, by renders with `values`.
    pub fn prepare(&mut self, files: &Files, values: &Value) -> Result<()> {
        let first = self.snapshot(Scope::Whole, values)?;
        let of_kind = |is_crd: bool| -> BTreeSet<&str> {
            let objects = first.0.values().filter(|seen| seen.id.is(kube::CRD) == is_crd);
            objects.map(|seen| seen.file.as_str()).collect()
        };
        let (of_crds, of_others) = (of_kind(true), of_kind(false));
        let is_for_crds = |path: &str| {
            of_crds.contains(path) && !of_others.contains(path)
                || files::is_in_crds_folder(path)
                || path.starts_with(&format!("{SUBCHART_FOLDER}templates/"))
        };
        let rest = files.iter().filter(|(path, _)| !is_for_crds(path));
        let rest: Files = rest.map(|(path, content)| (path.clone(), content.clone())).collect();
        self.without_crds = Some(self.whole.with_files(&rest)?);

        let second = self.snapshot(Scope::WithoutCrds, values).or_else(|_| {
            // Another template needs one of those files.
            self.without_crds = None;
            self.renders = Mutex::default();
            self.snapshot(Scope::WithoutCrds, values)
        })?;
        let differing = changes::between(&first, &second).into_iter();
        let fields = differing.filter(|change| !change.is_of_whole_object());
        self.random = fields.map(|change| (change.object, change.address)).collect();
        if !self.random.is_empty() {
            self.renders = Mutex::default();
        }
        Ok(())
    }

    pub fn snapshot_as(&self, release: &str, scope: Scope, values: &Value) -> Result<Snapshot> {
        let lean = self.without_crds.as_ref().filter(|_| scope == Scope::WithoutCrds);
        let mut objects = lean.unwrap_or(&self.whole).objects(release, values, &self.arguments)?;
        objects.retain(|rendered| scope == Scope::Whole || !rendered.object.is(kube::CRD));
        Ok(Snapshot::of(objects, &self.random))
    }

    /// Each render is made once.
    pub fn snapshot(&self, scope: Scope, values: &Value) -> Result<Arc<Snapshot>> {
        let renders = || self.renders.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (scope, values.to_string());
        if let Some(known) = renders().get(&key) {
            return known.clone();
        }
        let snapshot = self.snapshot_as(self.release, scope, values).map(Arc::new);
        renders().insert(key, snapshot.clone());
        snapshot
    }
}
