//! Tries every value of a chart: each has to do something, in its own fields alone, and soundly.

use std::collections::HashSet;

use serde_json::Value;

use super::Finding;
use super::content::{self, Case};
use super::probes::{self, Probe, ProbeKind};
use super::trial::{ProbeResult, TestedChart, Trial, with_probes};
use super::values::all_on;
use crate::helm::Key;
use crate::support::diagnostic::{Result, listing};
use crate::support::parallel;
use crate::yaml::Node;

/// More hidden marks than these are tried together once more, before each gets fields to itself.
const FEW_MARKS: usize = 8;

#[derive(Default)]
pub struct Outcome {
    pub values: usize,
    /// The values that are dead, break the render, or land in the wrong fields.
    pub astray: Vec<Finding>,
    pub unsound: Vec<Finding>,
    pub wrong_content: Vec<Finding>,
}

pub fn check(tested: &TestedChart, defaults: &Node) -> Outcome {
    let values = all_on(tested.blueprint, |_| true);
    let probes = probes::all(tested.blueprint, defaults, &tested.evaluator(&values).values);
    let open = probes.iter().filter(|probe| !tested.blueprint.settled.contains(&probe.key));
    let open = Vec::from_iter(open);
    let mut outcome = Outcome {
        values: open.iter().map(|probe| &probe.key).collect::<HashSet<_>>().len(),
        ..Outcome::default()
    };
    if open.is_empty() {
        return outcome;
    }

    let cases = content::cases(tested, &values);
    let tried = first_trial(tested, &values, &open, &probes, &cases).map(|trial| {
        let (verdicts, wrong) =
            parallel::join(|| judge(&trial, &open, &probes), || content::findings(&trial, &cases));
        (verdicts, trial.unsound(), wrong)
    });
    let (verdicts, unsound, wrong) =
        tried.unwrap_or_else(|error| (Vec::new(), vec![Finding::of_failure(error)], Vec::new()));

    // What is wrong before any probe would be blamed on each of them.
    let is_sound_at_first = unsound.is_empty();
    outcome.unsound.extend(unsound.into_iter().map(|finding| finding.under("every switch on")));
    let mut reported = HashSet::new();
    for (probe, verdict) in verdicts {
        let set = |problem: String| match probe.kind {
            ProbeKind::Mark(_) => problem,
            _ => format!("set to {}: {problem}", probe.value),
        };
        let (findings, problem) = match verdict {
            ProbeResult::Idle => (&mut outcome.astray, "changes nothing".to_owned()),
            ProbeResult::Astray(problem) => (&mut outcome.astray, set(problem)),
            ProbeResult::Unsound(problem) if is_sound_at_first => {
                (&mut outcome.unsound, set(problem))
            }
            ProbeResult::Unsound(_) | ProbeResult::Works => continue,
        };
        if reported.insert(&probe.key) {
            findings.push(Finding::of_value(&probe.key, problem));
        }
    }
    // One fault of a value is enough to report.
    let is_new =
        |finding: &Finding| outcome.astray.iter().all(|known| known.field != finding.field);
    outcome.wrong_content =
        wrong.into_iter().filter(|it| is_sound_at_first && is_new(it)).collect();
    outcome
}

/// The renders that every chart needs are made at once.
fn first_trial<'a>(
    tested: &'a TestedChart,
    values: &Value,
    open: &[&Probe],
    all: &[Probe],
    cases: &[Case],
) -> Result<Trial<'a>> {
    let (marks, others): (Vec<&Probe>, Vec<&Probe>) =
        open.iter().partition(|probe| probe.is_plain_mark());
    let batches = [Vec::new(), marks, alternatives(all)].into_iter();
    let sets =
        batches.chain(probes::batches(&others, tested)).map(|batch| with_probes(values, &batch));
    tested
        .renders
        .prepare(&Vec::from_iter(sets.chain(cases.iter().map(|case| case.values.clone()))));
    Trial::new(tested, values.clone())
}

fn alternatives<'p, 'b>(all: &'p [Probe<'b>]) -> Vec<&'p Probe<'b>> {
    all.iter().filter(|probe| probe.is_alternative).collect()
}

fn judge<'p, 'b>(
    trial: &Trial,
    open: &[&'p Probe<'b>],
    all: &[Probe],
) -> Vec<(&'p Probe<'b>, ProbeResult)> {
    let (plain, others): (Vec<&Probe>, Vec<&Probe>) =
        open.iter().partition(|probe| probe.is_plain_mark());
    let (of_others, of_plain) =
        parallel::join(|| trial.judge(&others), || judge_marks(trial, &plain, all));
    let mut verdicts = [of_others, of_plain].concat();
    let mut idle = take_idle(&mut verdicts);
    // No two renders agree in a random field, so a value that feeds one works if a template spells it out.
    let is_spelt = |probe: &Probe| trial.tested.readers.contains_key(&probe.key.to_string());
    idle.retain(|probe| !(probe.is_mark() && probe.is_random() && is_spelt(probe)));

    // One probe may hide another, so it takes a round in which none wakes to show that the rest are dead.
    let marks = Vec::from_iter(open.iter().copied().filter(|probe| probe.is_mark()));
    while !idle.is_empty() {
        let waiting = idle.len();
        for companions in companions(trial, &idle, &marks, all) {
            if !idle.is_empty() {
                verdicts.extend(wake(trial, &Vec::from_iter(&companions), &mut idle));
            }
        }
        if idle.len() == waiting {
            break;
        }
    }
    verdicts.extend(idle.into_iter().map(|probe| (probe, ProbeResult::Idle)));
    verdicts
}

/// The marks that do not show are tried again without the others, and with the alternatives on.
fn judge_marks<'p, 'b>(
    trial: &Trial,
    marks: &[&'p Probe<'b>],
    all: &[Probe],
) -> Vec<(&'p Probe<'b>, ProbeResult)> {
    let mut verdicts = trial.judge_marks(marks);
    let mut hidden = take_idle(&mut verdicts);
    while hidden.len() > FEW_MARKS {
        let (waiting, with_alternatives) = (hidden.len(), trial.with(&alternatives(all)));
        verdicts.extend(with_alternatives.as_ref().unwrap_or(trial).judge_marks(&hidden));
        hidden = take_idle(&mut verdicts);
        if hidden.len() == waiting {
            break;
        }
    }
    verdicts.extend(hidden.into_iter().map(|probe| (probe, ProbeResult::Idle)));
    verdicts
}

/// The sets of other values that idle probes may depend on, the most likely first.
fn companions<'b>(
    trial: &Trial,
    idle: &[&Probe],
    marks: &[&Probe<'b>],
    all: &[Probe<'b>],
) -> Vec<Vec<Probe<'b>>> {
    let tested = trial.tested;
    // Some values only matter along with a switch, a member of an enum, a new name, or other values.
    let may_wake = |other: &&Probe| {
        !other.is_mark() && !other.only_takes_away() && idle.iter().any(|probe| probe.meets(other))
    };
    let (near, far): (Vec<&Probe>, Vec<&Probe>) = all.iter().filter(may_wake).partition(|other| {
        idle.iter().any(|probe| probe.key.first() == other.key.first() && probe.meets(other))
    });
    // A value for the whole chart may only show where a workload's own is unset.
    let hides = |other: &&Probe| {
        other.is_mark()
            && other.value.is_string()
            && idle.iter().any(|probe| probe.key.first() == "global" && probe.meets(other))
    };
    let unset: Vec<Probe> = all
        .iter()
        .filter(hides)
        .map(|other| Probe { value: Value::Null, ..other.clone() })
        .collect();
    let of_conditions =
        probes::of_conditions(tested.blueprint, &tested.evaluator(&trial.values).values);
    // A probe that fulfils one of several conditions only shows while all the others hold.
    let all_but_one = of_conditions.iter().filter(|probes| probes.len() > 2).flat_map(|probes| {
        let waiting =
            probes.iter().filter(|setting| idle.iter().any(|probe| probe.key == setting.key));
        waiting.map(|setting| probes.iter().filter(|other| other.key != setting.key).collect())
    });
    let of_conditions = of_conditions.iter().flat_map(|probes| {
        [probes.iter().collect(), probes.iter().chain(alternatives(all)).collect()]
    });
    let alone = |wakers: Vec<_>| wakers.into_iter().map(|other| vec![other]);
    let sets = alone(near)
        .chain([unset.iter().collect(), Vec::new(), alternatives(all)])
        .chain(of_conditions)
        .chain(alone(far))
        .chain(all_but_one)
        .chain([marks.to_vec()]);
    sets.map(|set| set.into_iter().cloned().collect()).collect()
}

/// Tries idle probes again with some companions set. Those that now do something leave `idle`.
fn wake<'p, 'b>(
    first: &Trial,
    companions: &[&Probe],
    idle: &mut Vec<&'p Probe<'b>>,
) -> Vec<(&'p Probe<'b>, ProbeResult)> {
    // Companions that break the render are reported when they are tried themselves.
    let Some(trial) = first.with(companions).ok().filter(|trial| !trial.is_random(first)) else {
        return Vec::new();
    };
    let mut verdicts = trial.judge(idle);
    *idle = take_idle(&mut verdicts);
    if companions.is_empty() {
        return verdicts;
    }
    // Marks are nonsense, and what the companions break by themselves is not the probe's fault.
    let is_nonsense = |probe: &&Probe| probe.is_mark() && !probe.value.is_null();
    if companions.iter().any(is_nonsense) || !trial.unsound().is_empty() {
        return Vec::new();
    }
    let keys = listing(companions.iter().map(|probe| format!("{} = {}", probe.key, probe.value)));
    for (_, verdict) in &mut verdicts {
        if let ProbeResult::Astray(problem) | ProbeResult::Unsound(problem) = verdict {
            *problem += &format!(" (with {keys})");
        }
    }
    verdicts
}

/// Takes out the probes that are idle, and gives those of them whose value has no other that works.
fn take_idle<'p, 'b>(verdicts: &mut Vec<(&'p Probe<'b>, ProbeResult)>) -> Vec<&'p Probe<'b>> {
    let idle: Vec<_> =
        verdicts.extract_if(.., |(_, verdict)| matches!(verdict, ProbeResult::Idle)).collect();
    let live: HashSet<&Key> = verdicts.iter().map(|(probe, _)| &probe.key).collect();
    idle.into_iter().map(|(probe, _)| probe).filter(|probe| !live.contains(&probe.key)).collect()
}
