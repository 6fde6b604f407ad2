//! `kustochart rehearse`: installs, upgrades, rolls back and uninstalls each chart on a throw-away API server.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use super::diff::chart_before;
use super::session::require_one_chart;
use super::{Outcome, Session};
use crate::chart::{Chart, Identity};
use crate::check::rehearse::{Rehearsal, Side, Step};
use crate::check::{compat, verify};
use crate::config::{Project, Settings};
use crate::helm::{self, ChartYaml, KEEP_POLICY, files, trial};
use crate::kube::{Id, Object};
use crate::support::diagnostic::{Error, Failure, Result, counted, listing};
use crate::support::files::Files;
use crate::system::control_plane;
use crate::system::staged_chart::StagedChart;

const DEFAULTS: &str = "the default values";

#[derive(Serialize)]
pub struct Rehearsed {
    charts: Vec<Report>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    #[serde(flatten)]
    identity: Identity,
    /// There is none if the chart is upgraded to itself.
    old_version: Option<String>,
    passed: bool,
    runs: Vec<Run>,
}

#[derive(Serialize)]
struct Run {
    values: String,
    steps: Vec<Step>,
}

pub fn run(
    project: &Project,
    session: &mut Session,
    old: Option<&str>,
    helm_arguments: &[String],
) -> Result<Rehearsed> {
    if old.is_some() {
        require_one_chart(project, "rehearse OLD")?;
    }
    if let Some(flag) =
        helm_arguments.iter().find(|word| word.starts_with('-') && !is_for_values(word))
    {
        return Err(Error::input(format!("`{flag}` sets no value"))
            .help("rehearse has its own cluster, and takes only --values and --set"));
    }
    let programs = control_plane::programs()?;
    session.helm.version()?;
    let mut charts = Vec::new();
    for (settings, chart) in project.charts.iter().zip(session.generate_all(project)?) {
        if ChartYaml::of(&chart.files)?.is_library() {
            continue;
        }
        let old = chart_before(project, settings, old, session)?;
        let samples = samples(settings, &chart, session)?;
        let subject = Subject { session, settings, chart: &chart, helm_arguments };
        let runs = subject.rehearse(old.as_ref().unwrap_or(&chart.files), &samples, &programs)?;
        charts.push(Report {
            old_version: old.map(|old| ChartYaml::of(&old).map(|old| old.version)).transpose()?,
            passed: runs.iter().flat_map(|run| &run.steps).all(|step| step.failures.is_empty()),
            identity: chart.identity,
            runs,
        });
    }
    Ok(Rehearsed { charts })
}

fn is_for_values(flag: &str) -> bool {
    ["--set", "--values", "-f"].iter().any(|start| flag.starts_with(start))
}

/// A sample in the main namespace has none, and so follows the release.
fn samples(settings: &Settings, chart: &Chart, session: &mut Session) -> Result<Vec<Object>> {
    if settings.samples.is_empty() {
        return Ok(Vec::new());
    }
    let mut samples =
        session.loader.load(&settings.samples, &settings.kustomize_flags, &mut Vec::new())?;
    for sample in samples
        .iter_mut()
        .filter(|sample| sample.id.namespace.as_deref() == Some(chart.home_namespace()))
    {
        sample.id.namespace = None;
        sample.root.remove_at(&crate::yaml::Path::of("metadata.namespace"));
    }
    Ok(samples)
}

struct Subject<'a> {
    session: &'a Session,
    settings: &'a Settings,
    chart: &'a Chart,
    helm_arguments: &'a [String],
}

impl Subject<'_> {
    fn rehearse(
        &self,
        old: &Files,
        samples: &[Object],
        programs: &[std::path::PathBuf; 2],
    ) -> Result<Vec<Run>> {
        let (helm, new) = (&self.session.helm, &self.chart.files);
        let [old_chart, new_chart] = [StagedChart::new(helm, old)?, StagedChart::new(helm, new)?];
        let sets = self.sets_of_values()?;
        let (mut runs, mut kept_by_default) = (Vec::new(), Vec::new());
        for (name, values) in &sets {
            let announce = |step: &str| {
                (self.session.announce)(&format!("{} with {name}: {step}", self.settings.name))
            };
            let new = match self.side(&new_chart, new, values) {
                // Such files are there for a chart that does not render without.
                Err(_) if name == DEFAULTS && sets.len() > 1 && self.chart.blueprint.is_none() => {
                    continue;
                }
                side => side.map_err(|error| {
                    error.help(format!(
                        "fix {name}, or give the values that the chart needs after `--`"
                    ))
                })?,
            };
            // The values may be for keys that only the new chart has.
            let mut choices = [values.clone(), (&files::document(old, name)?).into(), json!({})]
                .into_iter()
                .map(|values| self.side(&old_chart, old, &values));
            let old = choices
                .find(Result::is_ok)
                .unwrap_or_else(|| self.side(&old_chart, old, values))?;

            let is_kept = |object: &&Object| object.annotations()[KEEP_POLICY].text() == "keep";
            let kept: Vec<Id> =
                new.objects.iter().filter(is_kept).map(|object| object.id.clone()).collect();
            let given_up: Vec<Id> =
                kept_by_default.iter().filter(|id| !kept.contains(id)).cloned().collect();
            if name == DEFAULTS {
                kept_by_default = kept;
            }
            let (release, namespace) = (&self.release(), &self.namespace());
            let rehearsal = Rehearsal {
                helm,
                programs,
                release,
                namespace,
                old: &old,
                new: &new,
                samples,
                given_up: &given_up,
                announce: &announce,
            };
            runs.push(Run { values: name.clone(), steps: rehearsal.run()? });
        }
        Ok(runs)
    }

    /// The defaults, and each `ci/*-values.yaml`. Those are often kept out of the chart itself.
    fn sets_of_values(&self) -> Result<Vec<(String, Value)>> {
        let mut sets = vec![(DEFAULTS.to_owned(), json!({}))];
        let Some(folder) = &self.settings.overlay else { return Ok(sets) };
        for path in crate::project::hand_written::all_test_values(&folder.value) {
            let name =
                Path::new("ci").join(path.file_name().unwrap_or_default()).display().to_string();
            let documents =
                crate::yaml::read(&crate::support::source::Source::read(&path)?, &mut Vec::new())?;
            sets.push((name, documents.last().map_or(json!({}), Value::from)));
        }
        Ok(sets)
    }

    fn side(&self, staged: &StagedChart, files: &Files, values: &Value) -> Result<Side> {
        let known = verify::required_values(self.chart.blueprint.as_ref());
        let required =
            compat::stand_ins(&compat::marked_schema(files), &[&known]).unwrap_or_default();
        let values = trial::merged([&required, &self.settings.follow_values, values]);
        let arguments =
            [&[format!("--namespace={}", self.namespace())], self.helm_arguments].concat();
        let objects = staged.objects(&self.release(), &values, &arguments)?;
        let file = format!("--values={}", staged.folder().attach_values(&values)?);
        Ok(Side {
            chart: staged.folder().path().display().to_string(),
            values: [&[file], self.helm_arguments].concat(),
            objects: objects.into_iter().map(|rendered| rendered.object).collect(),
        })
    }

    fn release(&self) -> String {
        helm::release_name(&self.chart.identity.name)
    }

    fn namespace(&self) -> String {
        self.chart.home_namespace().to_owned()
    }
}

fn describe(Step { name, failures, restarts, notes, not_tried }: &Step) -> String {
    let mut text =
        format!("    {} {name}\n", if failures.is_empty() { "ok    " } else { "FAILED" });
    let failures = failures.iter().map(|failure| match &failure.object {
        Some(object) => format!("{object}: {}", failure.problem),
        None => failure.problem.clone(),
    });
    let restarts =
        (!restarts.is_empty()).then(|| format!("restarts the pods of {}", listing(restarts)));
    let not_tried = not_tried.iter().map(|what| format!("not tried: {what}"));
    for line in failures.chain(restarts).chain(notes.iter().cloned()).chain(not_tried) {
        text += &format!("           {}\n", line.replace('\n', "\n             "));
    }
    text
}

impl Outcome for Rehearsed {
    fn text(&self) -> String {
        let mut text = String::new();
        for Report { identity, old_version, runs, .. } in &self.charts {
            let old = old_version.as_deref().unwrap_or("itself");
            text += &format!("{} {}, from {old}\n", identity.name, identity.version);
            for Run { values, steps } in runs {
                text +=
                    &format!("  with {values}\n{}", String::from_iter(steps.iter().map(describe)));
            }
        }
        text + "No pod has run.\n"
    }

    fn objection(&self) -> Option<Error> {
        let steps = self.charts.iter().flat_map(|chart| &chart.runs).flat_map(|run| &run.steps);
        let count = steps.filter(|step| !step.failures.is_empty()).count();
        (count > 0).then(|| {
            Error::new(
                Failure::CheckSaidNo,
                format!("the rehearsal has failed in {}", counted(count, "step")),
            )
            .help(match self.charts.iter().any(|chart| chart.old_version.is_some()) {
true => "fix what each names; `kustochart diff` shows what has changed since the old chart",
false => "fix what each names, in the manifests, the samples or the values",
})
        })
    }
}
