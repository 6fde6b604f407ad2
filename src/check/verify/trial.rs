//! Sets values on a chart, and holds each render against the one without them.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::Finding;
use super::evaluate::Evaluator;
use super::footprint::{self, Changed};
use super::probes::{self, Probe, ProbeKind};
use super::render::{ReleaseId, Render};
use super::soundness::Soundness;
use crate::chart::{Blueprint, Landing, Role};
use crate::check::probe::{self, Renders, marks};
use crate::helm::reads::readers;
use crate::support::diagnostic::Result;
use crate::support::parallel;

/// What all trials of one chart share.
pub struct TestedChart<'a> {
    pub blueprint: &'a Blueprint,
    pub soundness: &'a Soundness<'a>,
    pub release: ReleaseId<'a>,
    pub renders: &'a Renders<'a>,
    pub readers: HashMap<String, HashSet<&'a str>>,
}

/// A chart under the values that probes are laid over.
pub struct Trial<'a> {
    pub tested: &'a TestedChart<'a>,
    pub values: Value,
    pub before: Render,
}

#[derive(Clone)]
pub enum ProbeResult {
    Works,
    /// The render is as it was.
    Idle,
    /// The value breaks the render, or does not land where it should.
    Astray(String),
    Unsound(String),
}

impl<'a> TestedChart<'a> {
    pub fn new(
        blueprint: &'a Blueprint,
        soundness: &'a Soundness<'a>,
        release: ReleaseId<'a>,
        renders: &'a Renders<'a>,
    ) -> Self {
        Self { blueprint, soundness, release, renders, readers: readers(renders.files()) }
    }

    pub fn evaluator(&self, values: &Value) -> Evaluator<'_> {
        Evaluator::new(self.blueprint, self.release, values)
    }

    fn random_landings(&self) -> impl Iterator<Item = &'a Landing> + use<'a> {
        let landings = self.blueprint.values.iter().flat_map(|(_, landings)| landings);
        landings.filter(|landing| landing.role == Role::Random)
    }

    fn describe(&self, change: &Changed) -> String {
        let id = self.blueprint.objects.get(&change.object).map(|placed| placed.id.to_string());
        format!("{} {}", id.unwrap_or_default(), change.path).trim_end().to_owned()
    }
}

pub fn with_probes(values: &Value, probes: &[&Probe]) -> Value {
    probe::with(values, probes.iter().map(|probe| (&probe.key, probe.value.clone())))
}

impl<'a> Trial<'a> {
    pub fn new(tested: &'a TestedChart, values: Value) -> Result<Self> {
        let before = Render::of(tested.renders.get(&values)?);
        Ok(Self { tested, values, before })
    }

    /// The trial in which some probes are set already.
    pub fn with(&self, probes: &[&Probe]) -> Result<Self> {
        Self::new(self.tested, with_probes(&self.values, probes))
    }

    fn render(&self, probes: &[&Probe]) -> Result<Render> {
        self.tested.renders.get(&with_probes(&self.values, probes)).map(Render::of)
    }

    /// What is unsound before any probe is set.
    pub fn unsound(&self) -> Vec<Finding> {
        self.tested.soundness.findings(&self.before, &self.tested.evaluator(&self.values))
    }

    /// Whether two renders with the same values differ, since it has an object with random fields that an
    /// `earlier` trial lacks.
    pub fn is_random(&self, earlier: &Self) -> bool {
        let objects = &self.tested.blueprint.objects;
        let mut random = self.tested.random_landings().filter_map(|at| objects.get(&at.object));
        random.any(|placed| {
            self.before.of_file(&placed.file).is_some()
                && earlier.before.of_file(&placed.file).is_none()
        })
    }

    /// Tries probes in as few renders as can tell them apart. One that does not show beside the others is idle.
    pub fn judge<'p, 'b>(&self, probes: &[&'p Probe<'b>]) -> Vec<(&'p Probe<'b>, ProbeResult)> {
        let batches = probes::batches(probes, self.tested);
        let sets = batches.iter().map(|batch| with_probes(&self.values, batch));
        self.tested.renders.prepare(&Vec::from_iter(sets));
        parallel::map(batches, |batch| self.judge_batch(&batch)).concat()
    }

    /// If anything is amiss, the halves are tried apart, until one probe is to blame.
    fn judge_batch<'p, 'b>(&self, batch: &[&'p Probe<'b>]) -> Vec<(&'p Probe<'b>, ProbeResult)> {
        let all = |probes: &[&'p Probe<'b>], verdict: ProbeResult| -> Vec<_> {
            probes.iter().map(|probe| (*probe, verdict.clone())).collect()
        };
        let halves = || {
            parallel::map(batch.chunks(batch.len().div_ceil(2)), |half| self.judge_batch(half))
                .concat()
        };
        let after = match (self.render(batch), batch) {
            (Ok(after), _) if self.is_unmoved(batch, &after) => {
                return all(batch, ProbeResult::Idle);
            }
            (Ok(after), _) => after,
            // A mark is no valid value, and one that the chart trips over is at least read.
            (Err(_), [only]) if only.is_mark() => return all(batch, ProbeResult::Works),
            (Err(error), [_]) => {
                let problem = format!("breaks the render: {}", error.diagnostic.message);
                return all(batch, ProbeResult::Astray(problem));
            }
            (Err(_), _) => return halves(),
        };
        let changes = footprint::changes(self.tested.blueprint, &self.before, &after);
        let (shown, hidden): (Vec<&Probe>, Vec<&Probe>) = batch.iter().partition(|probe| {
            let has_checksum = probe.direct_landings().count() < probe.landings.len();
            batch.len() == 1 && !has_checksum
                || probe
                    .direct_landings()
                    .any(|landing| changes.iter().any(|change| change.shows(landing)))
        });
        let verdict = match shown.is_empty() {
            true => ProbeResult::Idle,
            false => self.examine(&shown, batch, &changes, &after),
        };
        match verdict {
            ProbeResult::Works => [all(&shown, verdict), all(&hidden, ProbeResult::Idle)].concat(),
            _ if batch.len() == 1 => all(batch, verdict),
            _ => halves(),
        }
    }

    /// Choosing the member of an enum that a field has already may only put quotes around it.
    fn is_unmoved(&self, batch: &[&Probe], after: &Render) -> bool {
        let is_member = |probe: &&Probe| probe.kind == ProbeKind::Choice && probe.value.is_string();
        let [old, new] =
            [&self.before, after].map(|render| render.objects().map(|object| &object.root));
        after.is_same_as(&self.before) || batch.iter().all(is_member) && old.eq(new)
    }

    /// Whether the probes that have `shown`, of those in a `batch`, account for a render's changes.
    fn examine(
        &self,
        shown: &[&Probe],
        batch: &[&Probe],
        changes: &[Changed],
        after: &Render,
    ) -> ProbeResult {
        let soundness = self.tested.soundness;
        let random = self.tested.random_landings();
        let landings: Vec<&Landing> =
            shown.iter().flat_map(|probe| probe.landings).chain(random).collect();
        if let Some(stray) =
            changes.iter().find(|change| !landings.iter().any(|landing| change.is_at(landing)))
        {
            return ProbeResult::Astray(format!(
                "changes {}, which it is not meant to",
                self.tested.describe(stray)
            ));
        }
        let given = self.tested.evaluator(&with_probes(&self.values, batch));
        if let Some(missed) =
            shown.iter().find_map(|probe| self.missed_landing(probe, changes, after, &given))
        {
            return ProbeResult::Astray(format!("does not reach {missed}"));
        }
        if batch.iter().any(|probe| probe.is_mark()) {
            return ProbeResult::Works;
        }
        soundness
            .findings(after, &given)
            .first()
            .map_or(ProbeResult::Works, |finding: &Finding| ProbeResult::Unsound(finding.summary()))
    }

    /// A field that a probe has to change, or an object that a switch has to, and that is as it was.
    fn missed_landing(
        &self,
        probe: &Probe,
        changes: &[Changed],
        after: &Render,
        given: &Evaluator,
    ) -> Option<String> {
        let TestedChart { blueprint, soundness, .. } = self.tested;
        // The value may only be in what a field holds while such a switch is on, or a `when` fails.
        let has_an_alternative = |landing: &Landing| {
            let switches = blueprint
                .values
                .iter()
                .filter(|(spec, _)| spec.is_alternative || blueprint.is_condition(&spec.key));
            switches
                .flat_map(|(_, landings)| landings)
                .any(|switch| switch.role == Role::Condition && switch.meets(landing))
        };
        let is_missed = |landing: &&Landing| {
            let Some(placed) = blueprint
                .objects
                .get(&landing.object)
                .filter(|placed| !blueprint.is_hand_written(&placed.file))
            else {
                return false;
            };
            match (self.before.of_file(&placed.file), after.of_file(&placed.file)) {
                (_, now) if landing.path.is_empty() => {
                    given.is_there(&soundness.conditions, &landing.object.into())
                        == Some(now.is_none())
                }
                (Some(before), Some(_))
                    if probe.must_reach_every_field() && landing.role == Role::Content =>
                {
                    footprint::field_at(&before.object.root, &landing.path).is_some()
                        && !changes.iter().any(|change| change.is_at(landing))
                        && !has_an_alternative(landing)
                }
                _ => false,
            }
        };
        let missed = probe.landings.iter().find(is_missed)?;
        blueprint.describe(std::slice::from_ref(missed)).pop_first()
    }

    /// Sets all marks at once, and looks where each turns up. Those that do not show are idle.
    pub fn judge_marks<'p, 'b>(
        &self,
        probes: &[&'p Probe<'b>],
    ) -> Vec<(&'p Probe<'b>, ProbeResult)> {
        let Some(Ok(render)) = (!probes.is_empty()).then(|| self.render(probes)) else {
            return match probes {
                [] | [_] => probes.iter().map(|probe| (*probe, ProbeResult::Idle)).collect(),
                _ => probes
                    .chunks(probes.len().div_ceil(2))
                    .flat_map(|half| self.judge_marks(half))
                    .collect(),
            };
        };
        let mut seen = self.find_marks(probes, &render);
        let verdict = |(at, probe)| (probe, seen.remove(&at).unwrap_or(ProbeResult::Idle));
        probes.iter().copied().enumerate().map(verdict).collect()
    }

    /// The verdict on each probe whose mark is in a render, by the probe's position.
    fn find_marks(&self, probes: &[&Probe], render: &Render) -> HashMap<usize, ProbeResult> {
        let blueprint = self.tested.blueprint;
        let numbered = probes.iter().enumerate().filter_map(|(position, probe)| match probe.kind {
            ProbeKind::Mark(mark) => Some((mark, position)),
            _ => None,
        });
        let positions: HashMap<usize, usize> = numbered.collect();
        let mut seen = HashMap::new();
        // A mark in a generated object counts only once it is parsed, since a key that is there twice loses one.
        let generated: HashSet<&str> = blueprint
            .objects
            .values()
            .map(|placed| placed.file.as_str())
            .filter(|file| !blueprint.is_hand_written(file))
            .collect();
        let others = render.0.iter().filter(|rendered| !generated.contains(rendered.file.as_str()));
        for (_, mark) in others.flat_map(|rendered| marks::find(&rendered.text)) {
            seen.extend(positions.get(&mark).map(|position| (*position, ProbeResult::Works)));
        }
        for (&object, placed) in
            blueprint.objects.iter().filter(|(_, placed)| !blueprint.is_hand_written(&placed.file))
        {
            let Some(rendered) = render.of_file(&placed.file) else { continue };
            let root = &rendered.object.root;
            root.walk(&mut |path, node| {
                let text = node.scalar_text().unwrap_or_default();
                for &position in marks::find(&text).filter_map(|(_, mark)| positions.get(&mark)) {
                    let is_meant = |landing: &Landing| {
                        landing.object == object
                            && !landing.path.is_empty()
                            && footprint::runs_along(landing, root, path)
                    };
                    if probes[position].lands_anywhere
                        || probes[position].landings.iter().any(is_meant)
                    {
                        seen.entry(position).or_insert(ProbeResult::Works);
                    } else {
                        seen.insert(
                            position,
                            ProbeResult::Astray(format!(
                                "lands in {} {path}, which it is not meant to",
                                placed.id
                            )),
                        );
                    }
                }
                true
            });
        }
        seen
    }
}
