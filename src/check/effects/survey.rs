//! Tries each key of a chart, in a context in which it does something.

use std::fmt;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::changes::{self, Change};
use super::keys::ValueKey;
use super::samples;
use super::snapshot::Snapshot;
use super::subject::Subject;
use crate::check::probe::{self, marks};
use crate::helm::Key;
use crate::support::diagnostic::Result;
use crate::support::parallel;
use crate::yaml::{Data, Node};

/// A key that does nothing is tried under so many settings of other switches, the nearest first.
const MAX_CONTEXTS: usize = 8;

/// A value that changes so many fields is likely meant for every object.
const WIDE: usize = 6;

#[derive(Debug, Clone, PartialEq)]
pub struct Setting {
    pub key: Key,
    pub value: Node,
}

#[derive(Debug, Clone)]
pub struct Trial {
    /// What else was set.
    pub context: Vec<Setting>,
    pub setting: Setting,
    pub before: Arc<Snapshot>,
    pub after: Arc<Snapshot>,
    pub changes: Vec<Change>,
}

#[derive(Debug, Clone)]
pub struct Behaviour {
    pub value: ValueKey,
    /// The trials that changed something.
    pub trials: Vec<Trial>,
    /// Whether Helm refused every trial, so that nothing is known.
    pub is_refused: bool,
}

pub struct Survey<'a> {
    pub subject: &'a Subject<'a>,
    /// The values of every render.
    pub base: &'a Value,
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}={}", self.key, self.value.scalar_text().unwrap_or_default())
    }
}

impl Trial {
    /// Whether the setting chooses between contents, and is none itself.
    pub fn is_a_choice(&self) -> bool {
        let text = match &self.setting.value.data {
            Data::Bool(_) => return true,
            Data::Str(text) if !text.contains('\n') => text.as_str(),
            _ => return false,
        };
        let encoded = BASE64_STANDARD.encode(text);
        let is_copy = |node: &Node| {
            [text, &encoded].contains(&node.text()) || node.text().ends_with(&format!("={text}"))
        };
        let mut contents = self.changes.iter().map(|change| change.after.as_ref());
        if text.contains(marks::WORD_START) || text.contains(char::is_numeric) {
            let shows = |node: &Node| is_copy(node) || node.text().contains(text);
            !contents.flatten().any(|node| node.any(&shows))
        } else {
            // A real word, such as the member `helm` of an enum, also occurs by chance in what it chooses.
            !contents.any(|node| node.is_some_and(is_copy))
        }
    }

    /// Whether a text that is copied also brings an object or an item along, as a provider's name may bring
    /// its sidecar.
    fn adds_more_than_itself(&self) -> bool {
        let is_much = |change: &Change| {
            change.before.is_none()
                && change.after.as_ref().is_some_and(|node| node.entries().len() > 2)
        };
        self.setting.value.as_str().is_some() && self.changes.iter().any(is_much)
    }

    pub(super) fn all_settings(&self) -> Vec<Setting> {
        self.context.iter().chain([&self.setting]).cloned().collect()
    }
}

impl Behaviour {
    /// Whether its default is empty, and the fields that it sets have content all the same.
    pub fn has_fallback(&self) -> bool {
        let ValueKey { default, is_guessed, .. } = &self.value;
        let replaces = |change: &Change| {
            [&change.before, &change.after]
                .iter()
                .all(|side| side.as_ref().and_then(Node::scalar_text).is_some())
        };
        let is_empty = default.is_null() && !is_guessed || default.as_str() == Some("");
        is_empty
            && !self.is_switch()
            && self.trials.iter().flat_map(|trial| &trial.changes).any(replaces)
    }

    pub fn is_switch(&self) -> bool {
        self.trials.iter().any(Trial::is_a_choice)
    }
}

impl Survey<'_> {
    /// What each wanted key does. Those that do nothing are left out.
    pub fn run(&self, keys: &[ValueKey], is_wanted: &dyn Fn(&ValueKey) -> bool) -> Vec<Behaviour> {
        let features = self.features(keys);
        let first_tries = keys.iter().filter(|value| is_wanted(value)).filter_map(|value| {
            let others = features.iter().filter(|on| on.key != value.key).cloned();
            let setting =
                Setting { key: value.key.clone(), value: samples::of(value).into_iter().next()? };
            Some(others.chain([setting]).collect())
        });
        self.prepare(first_tries);
        let explore = |value: &ValueKey| {
            let mut behaviour =
                Behaviour { value: value.clone(), trials: Vec::new(), is_refused: true };
            self.explore(&mut behaviour, keys, &features);
            behaviour
        };
        let with_inner = parallel::map(keys.iter().filter(|value| is_wanted(value)), |value| {
            let of_key = explore(value);
            let untried = value.inner.iter().filter(|_| of_key.trials.is_empty());
            let inner: Vec<_> =
                untried.map(explore).filter(|inner| !inner.trials.is_empty()).collect();
            if inner.is_empty() { vec![of_key] } else { inner }
        });
        let mut all: Vec<Behaviour> = with_inner.into_iter().flatten().collect();

        // A switch may lie behind another, which lies behind a third.
        for _ in 0..2 {
            let trials = all.iter().flat_map(|behaviour| &behaviour.trials);
            let contexts: Vec<_> = trials
                .filter(|trial| trial.is_a_choice() || trial.adds_more_than_itself())
                .map(Trial::all_settings)
                .collect();
            all = parallel::map(all, |mut behaviour| {
                for context in nearest(&contexts, &behaviour.value, &features) {
                    if behaviour.trials.is_empty() {
                        self.try_in(&mut behaviour, context);
                    }
                }
                behaviour
            });
        }
        all.retain(|behaviour| !behaviour.trials.is_empty());
        all
    }

    /// The features that start out off, and that the chart can have on together.
    fn features(&self, keys: &[ValueKey]) -> Vec<Setting> {
        let on = |value: &ValueKey| Setting { key: value.key.clone(), value: true.into() };
        let wanted: Vec<Setting> =
            keys.iter().filter(|value| value.is_off_feature()).map(on).collect();
        if self.render(&wanted).is_ok() {
            return wanted;
        }
        let mut features = Vec::new();
        for setting in wanted {
            features.push(setting);
            if self.render(&features).is_err() {
                features.pop();
            }
        }
        features
    }

    fn explore(&self, behaviour: &mut Behaviour, keys: &[ValueKey], features: &[Setting]) {
        let tried = behaviour.value.key.clone();
        let others: Vec<Setting> = features.iter().filter(|on| on.key != tried).cloned().collect();
        let is_boolean = matches!(behaviour.value.example.data, Data::Bool(_));
        if is_boolean && behaviour.value.is_plain_field() {
            return self.try_in(behaviour, &others);
        }
        // With the features on, a value shows in all the objects that it can reach.
        if !is_boolean {
            self.try_in(behaviour, &others);
            // A feature may also take an object away, which matters for a value that reaches many.
            let is_narrow = |trial: &Trial| trial.changes.len() < WIDE || others.is_empty();
            if behaviour.trials.first().is_some_and(is_narrow) && !behaviour.is_switch() {
                return;
            }
        }

        // A switch is tried alone first, which shows what it does by itself.
        let among_others = std::mem::take(&mut behaviour.trials);
        self.try_in(behaviour, &[]);
        if is_boolean && !others.is_empty() {
            self.try_in(behaviour, &others);
        } else if !others.is_empty() {
            behaviour.trials.extend(among_others);
        }

        // A chart may demand a value beside it, such as the name of the account that it is not to create.
        let is_empty_sibling = |other: &&ValueKey| {
            other.key != tried
                && other.key.groups().eq(tried.groups())
                && other.example == "".into()
        };
        for sibling in keys.iter().filter(is_empty_sibling).take(MAX_CONTEXTS) {
            if behaviour.is_refused {
                let given = Setting {
                    key: sibling.key.clone(),
                    value: marks::named("given").as_str().into(),
                };
                self.try_in(behaviour, &[given]);
            }
        }
    }

    /// Tries samples until one has an effect. If the key chooses between contents, it tries each member too.
    fn try_in(&self, behaviour: &mut Behaviour, context: &[Setting]) {
        let value = &behaviour.value;
        let mut attempt = |sample: Node| {
            let trial =
                self.trial(context, Setting { key: value.key.clone(), value: sample }).ok()?;
            behaviour.is_refused = false;
            Some(trial).filter(|trial| !trial.changes.is_empty())
        };
        let mut samples = samples::of(value).into_iter();
        let first = samples.by_ref().find_map(&mut attempt);
        let mut members = match &first {
            _ if value.default.text().is_empty() && value.members.is_empty() => Vec::new(),
            Some(trial) if !trial.is_a_choice() && value.members.is_empty() => Vec::new(),
            _ if value.members.is_empty() => samples::described_members(value),
            _ => samples.collect(),
        };
        let hints = value.hints.iter().filter(|hint| {
            value.members.is_empty() && **hint != value.default && !members.contains(hint)
        });
        members.extend(hints.cloned().collect::<Vec<_>>());
        let trials: Vec<Trial> =
            first.into_iter().chain(members.into_iter().filter_map(attempt)).collect();
        behaviour.trials.extend(trials);
    }

    pub fn trial(&self, context: &[Setting], setting: Setting) -> Result<Trial> {
        self.trial_of_several(context, &[setting])
    }

    /// The trial goes by the first of the settings.
    pub(super) fn trial_of_several(
        &self,
        context: &[Setting],
        settings: &[Setting],
    ) -> Result<Trial> {
        let before = self.subject.baseline(&self.values_with(context))?;
        let after = Arc::new(self.render(&[context, settings].concat())?);
        let changes = changes::between(&before, &after);
        Ok(Trial {
            context: context.to_vec(),
            setting: settings[0].clone(),
            before,
            after,
            changes,
        })
    }

    fn render(&self, settings: &[Setting]) -> Result<Snapshot> {
        self.subject.snapshot(&self.values_with(settings))
    }

    /// Has Helm make some renders at once.
    pub fn prepare(&self, each: impl Iterator<Item = Vec<Setting>>) {
        self.subject.prepare(&Vec::from_iter(each.map(|settings| self.values_with(&settings))));
    }

    pub fn values_with(&self, settings: &[Setting]) -> Value {
        probe::with(self.base, settings.iter().map(|Setting { key, value }| (key, value.into())))
    }
}

/// The contexts whose last switch shares a group with `value`, and that the features have not covered.
fn nearest<'a>(
    contexts: &'a [Vec<Setting>],
    value: &ValueKey,
    features: &[Setting],
) -> Vec<&'a [Setting]> {
    let shared = |context: &[Setting]| {
        let parts = context.last().map(|last| last.key.parts()).unwrap_or_default();
        parts.iter().zip(value.key.parts()).take_while(|(one, other)| one == other).count()
    };
    let is_new = |context: &&[Setting]| {
        context.last().is_some_and(|last| last.key != value.key && !features.contains(last))
            && (shared(context) > 0 || !value.is_guessed && context.len() == 1)
    };
    let mut near: Vec<&[Setting]> = contexts.iter().map(Vec::as_slice).filter(is_new).collect();
    near.sort_by_key(|context| (std::cmp::Reverse(shared(context)), context.len()));
    near.truncate(MAX_CONTEXTS);
    near
}
