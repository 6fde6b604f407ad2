//! A chart whose keys are tried. It knows which fields of its renders are random.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value;

use super::changes;
use super::snapshot::Snapshot;
use crate::check::probe::{Renders, marks};
use crate::helm::trial;
use crate::kube::Address;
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

pub struct Subject<'a> {
    pub whole: Renders<'a>,
    /// The form in which keys are tried.
    pub lean: Renders<'a>,
    /// The fields that differ between two renders of the same values.
    random: Vec<(String, Address)>,
    baselines: Mutex<HashMap<Value, Arc<Snapshot>>>,
}

impl<'a> Subject<'a> {
    /// Finds the random fields by renders with `values`. `arguments` go to each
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
        let mut lean = renders(trial::without_crd_schemas(files))?;
        let first = lean.get(values).or_else(|_| {
            // A template may read such a schema.
            lean = renders(files.clone())?;
            lean.get(values)
        });
        let [first, second] = [first?, lean.again(values)?].map(|it| Snapshot::of(it, &[]));
        let differing = changes::between(&first, &second).into_iter();
        let fields = differing.filter(|change| !change.is_of_whole_object());
        let random = fields.map(|change| (change.object, change.address)).collect();
        Ok(Self { whole: renders(files.clone())?, lean, random, baselines: Mutex::default() })
    }

    pub fn snapshot(&self, values: &Value) -> Result<Snapshot> {
        Ok(Snapshot::of(self.lean.get(values)?, &self.random))
    }

    /// A snapshot that many trials start from, and that is therefore kept.
    pub fn baseline(&self, values: &Value) -> Result<Arc<Snapshot>> {
        let baselines = || self.baselines.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = baselines().get(values) {
            return Ok(Arc::clone(known));
        }
        let snapshot = Arc::new(self.snapshot(values)?);
        Ok(Arc::clone(baselines().entry(values.clone()).or_insert(snapshot)))
    }
}

/// A mark, by which a render shows where it uses the release's namespace.
pub fn namespace() -> String {
    marks::named("space")
}
