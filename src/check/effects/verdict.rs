//! Whether a key does the same in two charts.
//!
//! The charts may differ in any way. Only the fields that the key changes in one of them are compared.

use std::collections::BTreeSet;

use serde_json::Value;

use super::batches;
use super::outcome::compare;
use super::samples;
use super::survey::{Behaviour, Setting, Survey, Trial};
use crate::check::probe;
use crate::helm::Key;
use crate::support::diagnostic::Error;
use crate::support::parallel;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Kept,
    /// It has the same meaning, but does more as well, or reaches other labels.
    Changed,
    /// It would mean something else, or nothing.
    Lost,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Verdict {
    pub fate: Fate,
    /// How many fields differ.
    pub misses: usize,
    pub reason: String,
}

impl Verdict {
    pub const KEPT: Self = Self { fate: Fate::Kept, misses: 0, reason: String::new() };

    pub fn lost(reason: impl Into<String>) -> Self {
        Self { fate: Fate::Lost, misses: usize::MAX, reason: reason.into() }
    }
}

impl Survey<'_> {
    /// Repeats the trials on `successor`, which cannot set the keys in `lost`. The verdicts are in the order given.
    pub fn judge_all<'b>(
        &self,
        behaviours: &'b [Behaviour],
        successor: &Survey,
        mut lost: BTreeSet<Key>,
    ) -> Vec<(&'b Behaviour, Verdict)> {
        // A switch that is on in the trials of others is first judged alone, so that its faults are not laid on them.
        let trials = behaviours.iter().flat_map(|behaviour| &behaviour.trials);
        let switches: BTreeSet<Key> =
            trials.flat_map(|trial| &trial.context).map(|on| on.key.clone()).collect();
        let works_alone = |behaviour: &&Behaviour| {
            switches.contains(&behaviour.value.key)
                && behaviour.trials.iter().any(|trial| trial.context.is_empty())
        };
        let alone = parallel::map(behaviours.iter().filter(works_alone), |behaviour| {
            (behaviour, self.judge(behaviour, successor, &switches))
        });
        lost.extend(
            alone
                .into_iter()
                .filter(|(_, verdict)| verdict.fate == Fate::Lost)
                .map(|(behaviour, _)| behaviour.value.key.clone()),
        );

        let kept = parallel::map(batches::of(behaviours), |batch| {
            Some(batch).filter(|batch| self.keeps_all(batch, successor, &lost))
        });
        let kept: BTreeSet<&Key> =
            kept.iter().flatten().flatten().map(|trial| &trial.setting.key).collect();
        let open = behaviours.iter().filter(|behaviour| !kept.contains(&behaviour.value.key));
        successor.prepare(open.flat_map(|behaviour| &behaviour.trials).map(Trial::all_settings));
        parallel::map(behaviours, |behaviour| match kept.contains(&behaviour.value.key) {
            true => (behaviour, Verdict::KEPT),
            false => (behaviour, self.judge(behaviour, successor, &lost)),
        })
    }

    fn keeps_all(&self, batch: &[&Trial], successor: &Survey, lost: &BTreeSet<Key>) -> bool {
        let context = without(&batch[0].context, lost);
        let settings: Vec<Setting> = batch.iter().map(|trial| trial.setting.clone()).collect();
        let trials = [self, successor].map(|survey| survey.trial_of_several(&context, &settings));
        let [Ok(old), Ok(new)] = trials else { return false };
        // A key that shows in neither render has not been judged.
        let is_whole =
            old.changes.len() == batch.iter().map(|trial| trial.changes.len()).sum::<usize>();
        is_whole && old.changes.len() == new.changes.len() && compare(&old, &new) == Verdict::KEPT
    }

    fn judge(&self, behaviour: &Behaviour, successor: &Survey, lost: &BTreeSet<Key>) -> Verdict {
        let judge = |Trial { context, setting, .. }: &Trial| {
            let context = without(context, lost);
            let old =
                self.trial(&context, setting.clone()).ok().filter(|old| !old.changes.is_empty())?;
            Some(match successor.trial(&context, setting.clone()) {
                Ok(new) => compare(&old, &new),
                Err(error) => Verdict::lost(format!("Helm refuses it: {}", gist(&error))),
            })
        };
        let worst = behaviour.trials.iter().filter_map(judge).max();
        let worst = worst
            .unwrap_or_else(|| Verdict::lost("it only mattered along with a key that is lost"));
        let more = [
            self.wider_reach(behaviour, successor),
            self.unread_file(behaviour, successor, lost),
            lost_fallback(behaviour, self.base, successor, lost),
        ];
        more.into_iter().flatten().fold(worst, Verdict::max)
    }

    /// A chart may read the file that a key holds, and let its entries decide other fields. A file without them shows it.
    fn unread_file(
        &self,
        behaviour: &Behaviour,
        successor: &Survey,
        lost: &BTreeSet<Key>,
    ) -> Option<Verdict> {
        let trial =
            behaviour.trials.first().filter(|trial| trial.setting.value.text().contains('\n'))?;
        let setting = Setting {
            key: trial.setting.key.clone(),
            value: (samples::entry() + "\n").as_str().into(),
        };
        let context = without(&trial.context, lost);
        let [old, new] = [self, successor].map(|survey| survey.trial(&context, setting.clone()));
        let verdict = compare(&old.ok()?, &new.ok()?);
        let reason = format!("with a file that lacks its entries, {}", verdict.reason);
        (verdict.fate != Fate::Kept).then_some(Verdict { fate: Fate::Changed, reason, ..verdict })
    }

    /// A key that only counted while a switch was off may count always now, as the name of an account does.
    fn wider_reach(&self, behaviour: &Behaviour, successor: &Survey) -> Option<Verdict> {
        let Trial { context, setting, .. } = behaviour.trials.first()?;
        let switch = context.iter().find(|other| other.value == false.into())?;
        let alone = successor.trial(&[], setting.clone()).ok()?;
        let reason = format!("it now also counts while `{}` is on", switch.key);
        (!alone.changes.is_empty()).then_some(Verdict { fate: Fate::Changed, misses: 1, reason })
    }
}

/// A chart may put something in the place of an empty default. Given that default, its successor has to as well.
fn lost_fallback(
    behaviour: &Behaviour,
    given: &Value,
    successor: &Survey,
    lost: &BTreeSet<Key>,
) -> Option<Verdict> {
    let trial = behaviour.trials.first().filter(|trial| {
        behaviour.has_fallback() && probe::get(given, &trial.setting.key).is_null()
    })?;
    let setting =
        Setting { key: trial.setting.key.clone(), value: behaviour.value.default.clone() };
    let given = successor.trial(&without(&trial.context, lost), setting);
    let is_same =
        given.is_ok_and(|given| given.changes.iter().all(|change| change.before.is_none()));
    (!is_same).then(|| Verdict::lost("left empty, it no longer stands for a default"))
}

fn without(context: &[Setting], keys: &BTreeSet<Key>) -> Vec<Setting> {
    context.iter().filter(|setting| !keys.contains(&setting.key)).cloned().collect()
}

/// Helm's complaint on one line, without the words that it always starts with.
fn gist(error: &Error) -> String {
    let message = &error.diagnostic.message;
    let start = message.find("at '").or(message.find("Error: ")).unwrap_or(0);
    message[start..].split_whitespace().collect::<Vec<_>>().join(" ")
}
