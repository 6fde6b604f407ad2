//! Tries every value of a chart: each has to do something, in its own fields alone, and soundly.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use super::Finding;
use super::content::{self, Case};
use super::probes::{self, Probe, ProbeKind};
use super::trial::{ProbeResult, TestedChart, Trial, with_probes};
use super::values::all_on;
use crate::check::probe::Renders;
use crate::helm::{Key, files};
use crate::kube;
use crate::support::diagnostic::{Result, listing};
use crate::support::files::Files;
use crate::support::parallel;
use crate::system::staged_chart::StagedChart;
use crate::yaml::Node;

/// Helm renders this many bytes of CRDs in a fraction of the time that it takes to start.
const SMALL_CRDS: usize = 100 << 10;

#[derive(Default)]
pub struct Outcome {
    pub values: usize,
    /// The values that are dead, break the render, or land in the wrong fields.
    pub astray: Vec<Finding>,
    pub unsound: Vec<Finding>,
    pub wrong_content: Vec<Finding>,
}

pub fn check(
    tested: &TestedChart,
    whole: &StagedChart,
    files: &Files,
    defaults: &Node,
) -> Result<Outcome> {
    let values = all_on(tested.blueprint, |_| true);
    let probes = probes::all(tested.blueprint, defaults, &tested.evaluator(&values).values);
    let open = || probes.iter().filter(|probe| !tested.blueprint.settled.contains(&probe.key));
    let mut outcome = Outcome {
        values: open().map(|probe| &probe.key).collect::<HashSet<_>>().len(),
        ..Outcome::default()
    };

    let mut reported = HashSet::new();
    let groups = groups(tested, whole, files, open().collect())?;
    // The last group has the least of the chart that is not a CRD.
    let (cases, last) = (content::cases(tested, &values), groups.len().saturating_sub(1));
    for tried in parallel::map(groups.into_iter().enumerate(), |(position, (staged, group))| {
        let cases = if position == last { &cases[..] } else { &[] };
        let trial = first_trial(tested, &staged, &values, &group, cases)?;
        let (verdicts, wrong) =
            parallel::join(|| judge(&trial, &group, &probes), || content::findings(&trial, cases));
        Result::Ok((verdicts, trial.unsound(), wrong))
    }) {
        let (verdicts, unsound, wrong) = tried
            .unwrap_or_else(|error| (Vec::new(), vec![Finding::of_failure(error)], Vec::new()));
        outcome.wrong_content.extend(wrong.into_iter().filter(|_| unsound.is_empty()));
        // What is wrong before any probe would be blamed on each of them.
        let is_sound_at_first = unsound.is_empty();
        if outcome.unsound.is_empty() {
            outcome
                .unsound
                .extend(unsound.into_iter().map(|finding| finding.under("every switch on")));
        }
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
    }
    // One fault of a value is enough to report.
    let is_new =
        |finding: &Finding| outcome.astray.iter().all(|known| known.field != finding.field);
    outcome.wrong_content.retain(is_new);
    Ok(outcome)
}

/// The probes in groups, each with the least of the chart that they need.
fn groups<'a, 'p, 'b>(
    tested: &TestedChart<'a>,
    whole: &StagedChart<'a>,
    files: &Files,
    probes: Vec<&'p Probe<'b>>,
) -> Result<Vec<(Renders<'a>, Vec<&'p Probe<'b>>)>> {
    // Marks are not valid values, and CRDs that are not templated only slow Helm down.
    let mut files = files.clone();
    files
        .retain(|path, _| !path.ends_with("values.schema.json") && !files::is_in_crds_folder(path));
    let crds: BTreeMap<_, _> =
        tested.blueprint.objects.iter().filter(|(_, placed)| placed.id.is(kube::CRD)).collect();
    let crd_files: HashSet<&str> = crds.values().map(|placed| placed.file.as_str()).collect();
    let templated = crds.iter().filter(|(_, placed)| files.contains_key(&placed.file));
    let objects = templated.filter_map(|(crd, _)| tested.blueprint.manifests.objects.get(crd.0));
    let size: usize = objects.map(|crd| crd.root.extent()).sum();
    // Large CRDs are most of the time of a render, so the values that do not reach them are tried without.
    let (with_crds, without): (Vec<&Probe>, Vec<&Probe>) = probes.into_iter().partition(|probe| {
        let mut readers = tested.readers.get(&probe.key.to_string()).into_iter().flatten();
        size <= SMALL_CRDS
            || probe.landings.iter().any(|landing| crds.contains_key(&landing.object))
            || probe.lands_anywhere && crds.len() == tested.blueprint.objects.len()
            || readers.any(|file| crd_files.contains(file))
    });
    let mut groups = Vec::new();
    for (group, left_out) in [(with_crds, HashSet::new()), (without, crd_files)] {
        files.retain(|path, _| !left_out.contains(path.as_str()));
        if !group.is_empty() {
            let release = tested.release;
            groups.push((
                Renders::new(whole, files.clone(), release.name, &release.arguments())?,
                group,
            ));
        }
    }
    Ok(groups)
}

/// The renders that every chart needs are made at once.
fn first_trial<'a>(
    tested: &'a TestedChart,
    staged: &'a Renders,
    values: &Value,
    group: &[&Probe],
    cases: &[Case],
) -> Result<Trial<'a>> {
    let (marks, others): (Vec<&Probe>, Vec<&Probe>) =
        group.iter().partition(|probe| probe.is_plain_mark());
    let batches = [Vec::new(), marks].into_iter().chain(probes::batches(&others, tested));
    let sets = batches.map(|batch| with_probes(values, &batch));
    staged.prepare(&Vec::from_iter(sets.chain(cases.iter().map(|case| case.values.clone()))));
    Trial::new(tested, staged, values.clone())
}

fn judge<'p, 'b>(
    trial: &Trial,
    group: &[&'p Probe<'b>],
    all: &[Probe],
) -> Vec<(&'p Probe<'b>, ProbeResult)> {
    let marks: Vec<&Probe> = group.iter().copied().filter(|probe| probe.is_mark()).collect();
    let (plain, others): (Vec<&Probe>, Vec<&Probe>) =
        group.iter().partition(|probe| probe.is_plain_mark());
    let of_plain = || {
        let mut verdicts = trial.judge_marks(&plain);
        // A mark that is encoded does not show, though it changes the render.
        let is_hidden = |(probe, verdict): &mut (&Probe, ProbeResult)| {
            matches!(verdict, ProbeResult::Idle) && !probe.is_random()
        };
        let hidden: Vec<&Probe> =
            verdicts.extract_if(.., is_hidden).map(|(probe, _)| probe).collect();
        verdicts.extend(trial.judge(&hidden));
        with_companions(trial, verdicts, &marks, all)
    };
    // Each render of the marks depends on the last, so the other probes keep the other cores busy.
    let (of_plain, of_others) =
        parallel::join(of_plain, || with_companions(trial, trial.judge(&others), &marks, all));
    [of_others, of_plain].concat()
}

/// Tries the idle probes again under other values. A value stays idle only if none of its probes
/// changes anything, under any values that it may depend on.
fn with_companions<'p, 'b>(
    trial: &Trial,
    mut verdicts: Vec<(&'p Probe<'b>, ProbeResult)>,
    marks: &[&Probe],
    all: &[Probe],
) -> Vec<(&'p Probe<'b>, ProbeResult)> {
    let (tested, mut idle) = (trial.tested, take_idle(&mut verdicts));
    // Some values only matter along with a switch, a member of an enum, a new name, or other values.
    let may_wake = |other: &&Probe| {
        !other.is_mark() && !other.only_takes_away() && idle.iter().any(|probe| probe.meets(other))
    };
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
    let alternatives: Vec<&Probe> = all.iter().filter(|probe| probe.is_alternative).collect();
    // A probe that fulfils one of several conditions only shows while all the others hold.
    let all_but_one = of_conditions.iter().filter(|probes| probes.len() > 2).flat_map(|probes| {
        let waiting =
            probes.iter().filter(|setting| idle.iter().any(|probe| probe.key == setting.key));
        waiting.map(|setting| probes.iter().filter(|other| other.key != setting.key).collect())
    });
    let of_conditions = of_conditions.iter().flat_map(|probes| {
        [probes.iter().collect(), probes.iter().chain(alternatives.iter().copied()).collect()]
    });
    // A value is most often woken by one of its own group, so those are tried first.
    let mut wakers: Vec<&Probe> = all.iter().filter(may_wake).collect();
    wakers.sort_by_cached_key(|other| {
        idle.iter().all(|probe| probe.key.first() != other.key.first())
    });
    let companions: Vec<Vec<&Probe>> = of_conditions
        .chain(
            [alternatives.clone(), unset.iter().collect()]
                .into_iter()
                .filter(|some| !some.is_empty()),
        )
        .chain(wakers.into_iter().map(|other| vec![other]))
        .chain(all_but_one)
        .chain([marks.to_vec()])
        .collect();
    for companions in companions {
        if idle.is_empty() {
            break;
        }
        let batches = [Vec::new()].into_iter().chain(probes::batches(&idle, tested));
        let sets =
            batches.map(|batch| with_probes(&trial.values, &[&companions[..], &batch].concat()));
        trial.staged.prepare(&Vec::from_iter(sets));
        // Companions that break the render are reported when they are tried themselves.
        if let Ok(other) = trial.with(&companions) {
            verdicts.extend(wake(trial, &other, &companions, &mut idle));
        }
    }
    verdicts.extend(idle.into_iter().map(|probe| (probe, ProbeResult::Idle)));
    verdicts
}

/// Tries idle probes again in a trial that has some companions set. Those that now do something leave `idle`.
fn wake<'p, 'b>(
    first: &Trial,
    trial: &Trial,
    companions: &[&Probe],
    idle: &mut Vec<&'p Probe<'b>>,
) -> Vec<(&'p Probe<'b>, ProbeResult)> {
    if idle.iter().any(|probe| probe.is_random()) && trial.is_random(first) {
        // Every render differs here, so no probe can be judged. A value that feeds the random fields
        // is taken to work if a template spells it out, and the others wait for other companions.
        idle.retain(|probe| {
            !probe.is_random() || !trial.tested.readers.contains_key(&probe.key.to_string())
        });
        return Vec::new();
    }
    let mut verdicts = trial.judge(idle);
    *idle = take_idle(&mut verdicts);
    // Marks are nonsense, and what the companions break by themselves is not the probe's fault.
    if companions.iter().any(|probe| probe.is_mark()) || !trial.unsound().is_empty() {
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
