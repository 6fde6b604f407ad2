//! Spares Helm the renders that it has made before, and has it make many at once.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde_json::Value;

use super::nested;
use crate::helm::{self, ChartYaml, Rendered, archive};
use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::support::parallel;
use crate::system::staged_chart::StagedChart;

/// Fewer renders than this are as quick side by side.
const MIN_TOGETHER: usize = 3;
/// One Helm holds all its copies in memory, and a larger chart gains nothing from company.
const MAX_BYTES_TOGETHER: usize = 4 << 20;

/// A chart that refuses many of its trials is quicker to render one by one.
const MAX_RETRIES: usize = 3;

/// If two threads want the same render, one waits here for the other.
type Printed = OnceLock<Result<String>>;

/// A chart that is rendered for one release, and keeps what Helm has printed for each set of values.
pub struct Renders<'a> {
    staged: StagedChart<'a>,
    files: Files,
    release: String,
    arguments: Vec<String>,
    printed: Mutex<HashMap<Value, Arc<Printed>>>,
    /// Whether the chart has rendered as a subchart what it renders alone.
    is_nestable: OnceLock<bool>,
}

impl<'a> Renders<'a> {
    /// `like` is some form of the same chart. `arguments` go to each `helm template`, and set no values.
    pub fn new(
        like: &StagedChart<'a>,
        files: Files,
        release: &str,
        arguments: &[String],
    ) -> Result<Self> {
        Ok(Self {
            staged: like.with_files(&files)?,
            files,
            release: release.to_owned(),
            arguments: arguments.to_vec(),
            printed: Mutex::default(),
            is_nestable: OnceLock::new(),
        })
    }

    /// Some form of the same chart, for the same release. It makes its own renders.
    pub fn with_files(&self, files: Files) -> Result<Self> {
        Self::new(&self.staged, files, &self.release, &self.arguments)
    }

    pub fn files(&self) -> &Files {
        &self.files
    }

    pub fn get(&self, values: &Value) -> Result<Vec<Rendered>> {
        let slot = self.slot(values);
        let printed = slot.get_or_init(|| self.staged.text(&self.release, values, &self.arguments));
        helm::objects(printed.as_ref().map_err(Clone::clone)?)
    }

    fn slot(&self, values: &Value) -> Arc<Printed> {
        let mut all = self.printed.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(all.entry(values.clone()).or_default())
    }

    /// Makes renders that will be asked for, with as few starts of Helm as will do. The first time, the first
    /// is also made alone, to show that this changes nothing. What cannot be made so is left for later.
    pub fn prepare(&self, sets: &[Value]) {
        let size: usize = self.files.values().map(Vec::len).sum();
        let (mut open, mut seen) = (Vec::from_iter(sets), HashSet::new());
        // Helm treats a null in a subchart's values differently, and reads `tags` only at the top.
        open.retain(|set| {
            !has_null(set)
                && set.get("tags").is_none()
                && self.slot(set).get().is_none()
                && seen.insert(*set)
        });
        let room = MAX_BYTES_TOGETHER / size.max(1);
        if open.len().min(room) < MIN_TOGETHER || self.is_nestable.get() == Some(&false) {
            return;
        }
        let control = Some(open[0]).filter(|_| self.is_nestable.get().is_none());
        let helms = if open.len() >= 4 * MIN_TOGETHER { 2 } else { 1 };
        let batches = open.chunks(open.len().div_ceil(helms).min(room));
        let (_, made) = parallel::join(
            || control.map(|control| self.get(control).is_ok()),
            || parallel::map(batches, |batch| self.together(batch, MAX_RETRIES)).concat(),
        );
        if let Some(control) = control {
            let nested =
                made.iter().find(|(set, _)| *set == control).map(|(_, text)| text.trim_end());
            let alone = self.slot(control);
            let alone = alone.get().and_then(|alone| alone.as_deref().ok()).map(str::trim_end);
            self.is_nestable.get_or_init(|| nested.is_some() && nested == alone);
        }
        for (set, text) in made.into_iter().filter(|_| self.is_nestable.get() == Some(&true)) {
            self.slot(set).get_or_init(|| Ok(text));
        }
    }

    /// One failure fails all. So the set that Helm blames is left out, or else the halves are tried apart.
    fn together<'v>(&self, sets: &[&'v Value], retries: usize) -> Vec<(&'v Value, String)> {
        if sets.len() < MIN_TOGETHER {
            return Vec::new();
        }
        let render = || {
            let inner = ChartYaml::of(&self.files)?;
            let (files, values) =
                nested::chart(&inner, &archive::pack(&inner.name, &self.files, 0)?, sets);
            self.staged.with_files(&files)?.text(&self.release, &values, &self.arguments)
        };
        let error = match render() {
            Ok(printed) => {
                return sets.iter().copied().zip(nested::split(&printed, sets.len())).collect();
            }
            Err(_) if retries == 0 => return Vec::new(),
            Err(error) => error,
        };
        match nested::copy_in(&error.diagnostic.message).filter(|&blamed| blamed < sets.len()) {
            Some(blamed) => {
                self.together(&[&sets[..blamed], &sets[blamed + 1..]].concat(), retries - 1)
            }
            None => sets
                .chunks(sets.len().div_ceil(2))
                .flat_map(|half| self.together(half, retries / 2))
                .collect(),
        }
    }
}

fn has_null(value: &Value) -> bool {
    value.is_null() || value.as_object().is_some_and(|map| map.values().any(has_null))
}
