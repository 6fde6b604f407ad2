//! Tries values on a chart, as many in one render as can be told apart.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::{Bench, Finding, Release, set};
use crate::helm::{self, Key};
use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::support::parallel;

/// How the two forms of a mark start, and the length that they share.
const MARK_STARTS: [&str; 2] = ["mrk", "730"];
const MARK_LENGTH: usize = 10;

pub struct Probe {
    pub key: Key,
    /// What to set the value to.
    pub value: Value,
    /// What that leaves in the render; `None` for a switch.
    pub mark: Option<String>,
}

impl Probe {
    /// A word and a number that stand for one value.
    pub fn marks(number: usize) -> (String, u64) {
        (format!("mrk{number:07}"), 7_300_000_000 + number as u64)
    }
}

pub fn about(key: &Key, problem: String) -> Finding {
    Finding {
        object: Some("values.yaml".into()),
        field: Some(key.to_string()),
        ..Finding::new(problem)
    }
}

pub struct Prober<'a> {
    bench: Bench<'a>,
    release: &'a Release<'a>,
    /// For each key, the templates that spell it out.
    readers: HashMap<&'a str, BTreeSet<&'a str>>,
}

impl<'a> Prober<'a> {
    pub fn new(bench: Bench<'a>, release: &'a Release<'a>, files: &'a Files) -> Self {
        let mut readers: HashMap<&str, BTreeSet<&str>> = HashMap::new();
        for (path, content) in files
            .iter()
            .filter(|(path, _)| path.contains("templates/") && !path.ends_with("NOTES.txt"))
        {
            for rest in str::from_utf8(content).unwrap_or_default().split(".Values.").skip(1) {
                let key = crate::project::words::leading(rest, crate::project::words::is_name_char);
                readers.entry(key).or_default().insert(path);
            }
        }
        Self { bench, release, readers }
    }

    fn render(&self, context: &Value, probes: &[&Probe]) -> Result<String> {
        let mut values = context.clone();
        probes.iter().for_each(|probe| set(&mut values, &probe.key, probe.value.clone()));
        self.bench.text(self.release, &values)
    }

    /// The probes whose marks do not show. One value may hide another, so those are tried again without the rest.
    pub fn unseen<'p>(&self, context: &Value, mut probes: Vec<&'p Probe>) -> Vec<&'p Probe> {
        let Ok(text) = self.render(context, &probes) else {
            let second = probes.split_off(probes.len() / 2);
            return if probes.is_empty() {
                second
            } else {
                [self.unseen(context, probes), self.unseen(context, second)].concat()
            };
        };
        let starts = MARK_STARTS.iter().flat_map(|start| text.match_indices(start));
        let shown: HashSet<&str> =
            starts.filter_map(|(at, _)| text.get(at..at + MARK_LENGTH)).collect();
        let before = probes.len();
        probes.retain(|probe| !probe.mark.as_deref().is_some_and(|mark| shown.contains(mark)));
        if probes.is_empty() || probes.len() == before {
            probes
        } else {
            self.unseen(context, probes)
        }
    }

    /// The probes that leave the render as it is. A switch that breaks the render is a finding.
    pub fn without_effect<'p>(
        &self,
        context: &Value,
        probes: Vec<&'p Probe>,
        findings: &mut Vec<Finding>,
    ) -> Vec<&'p Probe> {
        let Some(Ok(unchanged)) = (!probes.is_empty()).then(|| self.render(context, &[])) else {
            return probes;
        };
        let before = by_template(&unchanged);
        let try_batch = |batch: Vec<&'p Probe>| -> Vec<(&'p Probe, Result<bool>)> {
            // Several that fail, or seem idle, may only be in each other's way, so each gets a render of its own.
            let together =
                (batch.len() > 1).then(|| self.try_together(context, &batch).ok()).flatten();
            let after = together.as_deref().map(by_template);
            let shows = |probe: &Probe| {
                after.as_ref().is_some_and(|after| {
                    self.templates(probe).any(|path| before.get(path) != after.get(path))
                })
            };
            let try_alone =
                |probe| (probe, self.try_together(context, &[probe]).map(|text| text == unchanged));
            batch.into_iter().filter(|probe| !shows(probe)).map(try_alone).collect()
        };
        let mut idle = Vec::new();
        for (probe, outcome) in parallel::map(self.batches(probes), try_batch).into_iter().flatten()
        {
            match outcome {
                Ok(true) => idle.push(probe),
                Err(error) if probe.mark.is_none() => findings.push(about(
                    &probe.key,
                    format!("cannot be set to {}: {}", probe.value, error.diagnostic.message),
                )),
                _ => {}
            }
        }
        idle
    }

    /// Marks are no valid values, but switches have to give valid objects.
    fn try_together(&self, context: &Value, probes: &[&Probe]) -> Result<String> {
        let text = self.render(context, probes)?;
        if probes.iter().any(|probe| probe.mark.is_none()) {
            helm::objects(&text)?;
        }
        Ok(text)
    }

    fn templates(&self, probe: &Probe) -> impl Iterator<Item = &'a str> {
        self.readers.get(probe.key.to_string().as_str()).into_iter().flatten().copied()
    }

    /// Groups probes so that no template reads two of one group. One that a helper reads could show anywhere, and stays alone.
    fn batches<'p>(&self, probes: Vec<&'p Probe>) -> Vec<Vec<&'p Probe>> {
        let mut shared: Vec<(HashSet<&str>, Vec<&Probe>)> = Vec::new();
        let mut alone = Vec::new();
        for probe in probes {
            let templates: HashSet<&str> = self.templates(probe).collect();
            if templates.is_empty()
                || templates.iter().any(|path| path.contains("/_") || path.starts_with("charts/"))
            {
                alone.push(vec![probe]);
            } else if let Some((taken, batch)) =
                shared.iter_mut().find(|(taken, _)| taken.is_disjoint(&templates))
            {
                taken.extend(templates);
                batch.push(probe);
            } else {
                shared.push((templates, vec![probe]));
            }
        }
        shared.into_iter().map(|(_, batch)| batch).chain(alone).collect()
    }
}

fn by_template(render: &str) -> HashMap<&str, Vec<&str>> {
    let mut texts: HashMap<&str, Vec<&str>> = HashMap::new();
    helm::documents(render)
        .for_each(|(template, text)| texts.entry(template).or_default().push(text.trim_end()));
    texts
}
