//! A chart whose keys are tried. It knows which fields of its renders are random.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value;

use super::changes;
use super::snapshot::Snapshot;
use crate::chart::SUBCHART_FOLDER;
use crate::check::probe::{Renders, marks};
use crate::helm::files;
use crate::kube::{self, Address};
use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::system::helm::Helm;
use crate::system::staged_chart::StagedChart;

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

pub struct Subject<'a> {
    whole: Renders<'a>,
    without_crds: Option<Renders<'a>>,
    /// The fields that differ between two renders of the same values.
    random: Vec<(String, Address)>,
    baselines: Mutex<HashMap<(Scope, Value), Arc<Snapshot>>>,
}

impl<'a> Subject<'a> {
    /// Finds the random fields and the files of CRDs, by renders with `values`. `arguments` go to each
    /// `helm template`, and set no values.
    pub fn new(
        helm: &'a Helm,
        files: &Files,
        [release, namespace]: [&str; 2],
        arguments: &[String],
        values: &Value,
    ) -> Result<Self> {
        let apis = APIS.map(|api| format!("--api-versions={api}"));
        let arguments = [&apis, arguments, &[format!("--namespace={namespace}")]].concat();
        let staged = StagedChart::empty(helm, files)?;
        let renders = |files: Files| Renders::new(&staged, files, release, &arguments);
        let mut subject = Self {
            whole: renders(files.clone())?,
            without_crds: None,
            random: Vec::new(),
            baselines: Mutex::default(),
        };

        let first = subject.snapshot(Scope::Whole, values)?;
        let of_kind = |is_crd: bool| -> BTreeSet<&str> {
            let objects = first.0.iter().filter(|seen| seen.id.is(kube::CRD) == is_crd);
            objects.map(|seen| seen.file.as_str()).collect()
        };
        let (of_crds, of_others) = (of_kind(true), of_kind(false));
        let mut rest = files.clone();
        rest.retain(|path, _| {
            !(of_crds.contains(path.as_str()) && !of_others.contains(path.as_str())
                || files::is_in_crds_folder(path)
                || path.starts_with(&format!("{SUBCHART_FOLDER}templates/")))
        });
        // Another template may need one of those files.
        let lean = renders(rest)?;
        let second = match lean.get(values) {
            Ok(objects) => {
                subject.without_crds = Some(lean);
                objects
            }
            Err(_) => subject.whole.again(release, values)?,
        };
        let differing = changes::between(&first, &Snapshot::of(second, &[])).into_iter();
        let fields = differing.filter(|change| !change.is_of_whole_object());
        subject.random = fields.map(|change| (change.object, change.address)).collect();
        Ok(subject)
    }

    pub fn renders(&self, scope: Scope) -> &Renders<'a> {
        self.without_crds.as_ref().filter(|_| scope == Scope::WithoutCrds).unwrap_or(&self.whole)
    }

    pub fn snapshot(&self, scope: Scope, values: &Value) -> Result<Snapshot> {
        let mut objects = self.renders(scope).get(values)?;
        objects.retain(|rendered| scope == Scope::Whole || !rendered.object.is(kube::CRD));
        Ok(Snapshot::of(objects, &self.random))
    }

    /// A snapshot that many trials start from, and that is therefore kept.
    pub fn baseline(&self, scope: Scope, values: &Value) -> Result<Arc<Snapshot>> {
        let baselines = || self.baselines.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (scope, values.clone());
        if let Some(known) = baselines().get(&key) {
            return Ok(Arc::clone(known));
        }
        let snapshot = Arc::new(self.snapshot(scope, values)?);
        Ok(Arc::clone(baselines().entry(key).or_insert(snapshot)))
    }
}

/// A mark, by which a render shows where it uses the release's namespace.
pub fn namespace() -> String {
    marks::named("space")
}
