//! A chart whose keys are tried. It tells what is random in a render from what the values do.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value;

use super::changes;
use super::snapshot::Snapshot;
use crate::check::probe::{Renders, marks};
use crate::helm::{self, Rendered, trial};
use crate::kube::{Address, Object};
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
    /// The form in which keys are tried.
    pub lean: Renders<'a>,
    /// The same once more, if two renders of the same values may differ.
    twin: Option<Renders<'a>>,
    /// The fields in which the first two did. A time may be the same in two later ones.
    random: Vec<(String, Address)>,
    baselines: Mutex<HashMap<Value, Arc<Snapshot>>>,
}

impl<'a> Subject<'a> {
    /// The chart has to render with `values`. `arguments` go to each `helm template`, and set no values.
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
        let mut lean =
            Renders::new(&staged, trial::without_crd_schemas(files), release, &arguments)?;
        let first = lean.get(values).or_else(|_| {
            // A template may read such a schema.
            lean = lean.with_files(files.clone())?;
            lean.get(values)
        });
        let twin = lean.with_files(lean.files().clone())?;
        let random = random_fields([first?, twin.get(values)?]);
        let twin = (!random.is_empty() || may_be_random(files)).then_some(twin);
        Ok(Self { lean, twin, random, baselines: Mutex::default() })
    }

    /// Has Helm make some renders at once.
    pub fn prepare(&self, sets: &[Value]) {
        self.twin.iter().chain([&self.lean]).for_each(|renders| renders.prepare(sets));
    }

    /// With a fixed word in each random field.
    pub fn objects(&self, values: &Value) -> Result<Vec<Object>> {
        let second = self.twin.as_ref().map(|twin| twin.get(values)).transpose()?;
        Ok(helm::without_chance(self.lean.get(values)?, &second.unwrap_or_default()))
    }

    pub fn snapshot(&self, values: &Value) -> Result<Snapshot> {
        let first = self.lean.get(values)?;
        let Some(twin) = &self.twin else { return Ok(Snapshot::of(first, &[])) };
        let [first, second] = without_random_names([first, twin.get(values)?]);
        let random = random_fields([first.clone(), second]);
        Ok(Snapshot::of(first, &[random, self.random.clone()].concat()))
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

/// In two renders of the same values, an object with a random name goes by its template.
fn without_random_names([mut first, mut second]: [Vec<Rendered>; 2]) -> [Vec<Rendered>; 2] {
    for (one, other) in first.iter_mut().zip(&mut second) {
        if one.file == other.file && one.object.id.name != other.object.id.name {
            one.object.id.name = format!("(random) in {}", one.file);
            other.object.id.name.clone_from(&one.object.id.name);
        }
    }
    [first, second]
}

/// The fields that differ between two renders of the same values, each with its object.
fn random_fields(renders: [Vec<Rendered>; 2]) -> Vec<(String, Address)> {
    let [first, second] = renders.map(|render| Snapshot::of(render, &[]));
    let differing = changes::between(&first, &second).into_iter();
    let fields = differing.filter(|change| !change.is_of_whole_object());
    fields.map(|change| (change.object, change.address)).collect()
}

/// A packed subchart may call anything. Certificates need no second render, since their form gives them away.
fn may_be_random(chart: &Files) -> bool {
    chart.iter().any(|(path, content)| {
        path.ends_with(".tgz")
            || path.contains("templates/")
                && helm::has_random_call(&String::from_utf8_lossy(content))
    })
}

/// A mark, by which a render shows where it uses the release's namespace.
pub fn namespace() -> String {
    marks::named("space")
}
