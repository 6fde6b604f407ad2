//! Takes a release through its life on a throw-away API server, with real Helm.
//!
//! No pod runs there. [`cluster`] does what controllers and other charts would, and [`witnesses`]
//! remembers what no step may lose.

mod cluster;
mod samples;
mod witnesses;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use self::cluster::{Cluster, Live};
use self::samples::Samples;
use self::witnesses::Witnesses;
use crate::helm::{self, refusals};
use crate::kube::{self, Id, Object};
use crate::support::diagnostic::Result;
use crate::system::control_plane::ControlPlane;
use crate::system::helm::Helm;

/// A chart with its values, as Helm is given them.
pub struct Side {
    pub chart: String,
    pub values: Vec<String>,
    /// What it renders without a cluster.
    pub objects: Vec<Object>,
}

pub struct Rehearsal<'a> {
    pub helm: &'a Helm,
    pub programs: &'a [PathBuf; 2],
    pub release: &'a str,
    pub namespace: &'a str,
    pub old: &'a Side,
    pub new: &'a Side,
    pub samples: &'a [Object],
    /// What the values ask an uninstall to delete, though it holds data.
    pub given_up: &'a [Id],
    pub announce: &'a dyn Fn(&str),
}

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Install,
    Upgrade,
    RollBack,
    Reuse,
    Uninstall,
    Reinstall,
}

const STEPS: [(Action, &str); 6] = [
    (Action::Install, "install"),
    (Action::Upgrade, "upgrade"),
    (Action::RollBack, "rollback"),
    (Action::Reuse, "upgrade --reuse-values"),
    (Action::Uninstall, "uninstall"),
    (Action::Reinstall, "install again"),
];

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub name: &'static str,
    pub failures: Vec<Failure>,
    /// The workloads whose pods it replaces.
    pub restarts: Vec<String>,
    /// What an installer has to do or to know, where no chart can help it.
    pub notes: Vec<String>,
    pub not_tried: Vec<String>,
}

#[derive(PartialEq, Serialize)]
pub struct Failure {
    /// Helm's own message names the object if it fails.
    pub object: Option<String>,
    pub problem: String,
}

impl Step {
    fn fail(&mut self, object: impl ToString, problem: impl Into<String>) {
        self.failures.push(Failure { object: Some(object.to_string()), problem: problem.into() });
    }
}

impl Rehearsal<'_> {
    /// Each step, up to the first in which Helm fails.
    pub fn run(&self) -> Result<Vec<Step>> {
        (self.announce)("starting an API server");
        let plane = ControlPlane::start(self.programs)?;
        let cluster = Cluster { api: &plane.api, namespace: self.namespace };
        cluster.provide_for(self.release, [&self.old.objects, &self.new.objects], self.samples)?;

        cluster.provide_storage([&self.old.objects, &self.new.objects])?;
        let mut samples = Samples::of(self.samples, [&self.old.objects, &self.new.objects]);
        let (mut witnesses, mut pods) = (Witnesses::default(), BTreeMap::new());
        let (mut steps, has_hooks) = (Vec::new(), self.helm.version()?.0 >= 4);
        for (action, name) in STEPS {
            (self.announce)(name);
            let mut step = Step { name, ..Step::default() };
            if let Err(said) = self.perform(action, &plane, &cluster, &mut step)? {
                match said.contains("conversion webhook for") {
                    true => step.not_tried.push(
                        "this step and the rest, since Helm needs a conversion webhook".into(),
                    ),
                    false => {
                        step.failures.push(Failure { object: None, problem: said });
                        step.not_tried.extend(
                            (action != Action::Reinstall)
                                .then(|| "the steps after this one".into()),
                        );
                    }
                }
                steps.push(step);
                break;
            }
            let side = if matches!(action, Action::Install | Action::RollBack) {
                self.old
            } else {
                self.new
            };
            if action == Action::Uninstall {
                witnesses.forget_what_goes(self.given_up);
                pods.clear();
            }
            witnesses.forget_unscaled(&side.objects);
            witnesses.check(&cluster, action == Action::RollBack && !has_hooks, &mut step)?;
            if action != Action::Uninstall {
                let objects = self.objects(side, &plane, &cluster)?;
                cluster.try_pods(&objects, &mut step)?;
                cluster.bind_claims(&objects)?;
                step.restarts = restarts(&mut pods, &objects);
                witnesses.watch(&cluster, &objects, &self.new.objects)?;
                if matches!(action, Action::Install | Action::Upgrade) {
                    samples.store(
                        &cluster,
                        action == Action::Upgrade,
                        &mut witnesses,
                        &mut step,
                    )?;
                }
            }
            // What is wrong with an object is often so in each step.
            step.failures.retain(|failure| {
                !steps.iter().any(|earlier: &Step| earlier.failures.contains(failure))
            });
            steps.push(step);
        }
        Ok(steps)
    }

    fn arguments(&self, action: Action) -> Vec<&str> {
        let (mut words, side) = match action {
            Action::Install => (vec!["install", "--create-namespace"], self.old),
            Action::Upgrade => (vec!["upgrade"], self.new),
            Action::Reuse => (vec!["upgrade", "--reuse-values"], self.new),
            Action::Reinstall => (vec!["install"], self.new),
            Action::RollBack => return vec!["rollback", self.release, "1"],
            Action::Uninstall => return vec!["uninstall", self.release],
        };
        words.extend([self.release, &side.chart]);
        words.extend(side.values.iter().map(String::as_str));
        words
    }

    /// Runs Helm as an installer would, who does what a chart asks for and tries again.
    fn perform(
        &self,
        action: Action,
        plane: &ControlPlane,
        cluster: &Cluster,
        step: &mut Step,
    ) -> Result<Said> {
        let mut arguments = self.arguments(action);
        loop {
            let said = self.helm(&arguments, plane, cluster, step)?;
            let Err(refusal) = &said else { return Ok(said) };
            let note = if let Some((name, labels)) = refusals::missing_labels(refusal) {
                cluster.add_namespace(name, &labels)?;
                format!("the namespace {name} had to be given its labels first")
            } else if refusals::asks_to_reset(refusal) {
                arguments[1] = "--reset-then-reuse-values";
                "the old chart's defaults have its tags, so this took --reset-then-reuse-values"
                    .to_owned()
            } else if refusals::is_of_unknown_keys(refusal) && action == Action::Reuse {
                arguments[1] = "--reset-then-reuse-values";
                "the old chart's defaults have keys that are gone, so this took --reset-then-reuse-values".to_owned()
            } else if refusals::is_over_a_count(refusal) && action == Action::RollBack {
                arguments.push("--force-conflicts");
                "the old chart sets a count that an autoscaler has changed, so this took --force-conflicts".to_owned()
            } else if refusals::is_too_early_for_a_hook(refusal) {
                std::thread::sleep(refusals::CRD_DELAY);
                if arguments[0] == "install" {
                    let _ = self.helm(&self.arguments(Action::Uninstall), plane, cluster, step)?;
                }
                "Helm 3 came to a custom resource before its CRD was served, so this took a second try".to_owned()
            } else if refusals::asks_to_adopt(refusal) && action != Action::Reinstall {
                let mut again = self.arguments(Action::Install);
                again.splice(..2, ["upgrade"]);
                if let failed @ Err(_) = self.helm(&again, plane, cluster, step)? {
                    return Ok(failed);
                }
                "Helm 3 had to upgrade to the old chart first, to adopt a custom resource"
                    .to_owned()
            } else {
                return Ok(said);
            };
            if step.notes.contains(&note) {
                return Ok(said);
            }
            step.notes.push(note);
        }
    }

    /// Runs Helm, and meanwhile finishes the hooks that it waits for.
    fn helm(
        &self,
        arguments: &[&str],
        plane: &ControlPlane,
        cluster: &Cluster,
        step: &mut Step,
    ) -> Result<Said> {
        let helm = plane.start_client(
            self.helm.command(arguments.iter().chain(&["--namespace", self.namespace])),
        )?;
        let has_succeeded = loop {
            if let Some(outcome) = helm.outcome() {
                break outcome;
            }
            std::thread::sleep(Duration::from_millis(100));
            cluster.finish_hooks(step)?;
        };
        let [printed, said] = helm.output();
        let error = said.split_once("Error: ").map_or(said.as_str(), |(_, error)| error);
        Ok(if has_succeeded { Ok(printed) } else { Err(format!("Helm fails: {}", error.trim())) })
    }

    /// The objects of the release. Hooks and `crds/` folders make some that its manifest lacks.
    fn objects(&self, side: &Side, plane: &ControlPlane, cluster: &Cluster) -> Result<Vec<Live>> {
        let manifest =
            self.helm(&["get", "manifest", self.release], plane, cluster, &mut Step::default())?;
        let recorded = helm::objects(&manifest.unwrap_or_default())?;
        let all = side.objects.iter().chain(recorded.iter().map(|rendered| &rendered.object));
        cluster.look_up(all)
    }
}

/// What Helm has printed, or why it has failed.
type Said = std::result::Result<String, String>;

/// The workloads whose pod templates are not what they were.
fn restarts(known: &mut BTreeMap<String, Value>, objects: &[Live]) -> Vec<String> {
    let keeps_running = |live: &&Live| {
        kube::workload_kind(&live.id).is_some_and(|kind| !kind.name.ends_with("Job"))
    };
    let has_changed = |live: &&Live| {
        let template = &live.state["spec"]["template"];
        known.insert(live.path.clone(), template.clone()).is_some_and(|old| old != *template)
    };
    objects
        .iter()
        .filter(keeps_running)
        .filter(has_changed)
        .map(|live| live.id.to_string())
        .collect()
}
