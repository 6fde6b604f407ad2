//! Turns what each variant has into conditions on the options.

use std::collections::HashSet;

use crate::chart::template::Expr;
use crate::config::{ChartOption, OptionIdx, OptionSet, Options};

/// One thing as each variant has it, with the smaller sets of options first. A variant is left out
/// if it lacks the object or the map that would hold the thing.
pub type Cases<'v, T> = Vec<(&'v OptionSet, T)>;

pub fn each<'c, 'v, T, U>(cases: &'c Cases<'v, T>, part: impl Fn(&'c T) -> U) -> Cases<'v, U> {
    cases.iter().map(|(on, thing)| (*on, part(thing))).collect()
}

/// The same, for a part that some variants lack.
pub fn those_with<'c, 'v, T, U>(
    cases: &'c Cases<'v, T>,
    part: impl Fn(&'c T) -> Option<U>,
) -> Cases<'v, U> {
    cases.iter().filter_map(|(on, thing)| Some((*on, part(thing)?))).collect()
}

/// What all variants have, if they have the same.
pub fn common<'c, T: PartialEq>(cases: &'c Cases<T>) -> Option<&'c T> {
    let ((_, first), rest) = cases.split_first()?;
    rest.iter().all(|(_, other)| other == first).then_some(first)
}

pub struct Merger<'a> {
    options: &'a Options,
    /// The sets of options that have changed something which their subsets do not explain.
    pub deciding: HashSet<OptionSet>,
}

impl<'a> Merger<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, deciding: HashSet::new() }
    }

    /// The condition that some options are all on.
    pub fn all_on<'o>(&self, set: impl IntoIterator<Item = &'o OptionIdx>) -> Expr {
        Expr::all(set.into_iter().map(|&option| {
            let ChartOption { key, member, .. } = &self.options[option];
            let value = Expr::Value(key.value.clone());
            member.as_ref().map_or(value.clone(), |member| value.is(member))
        }))
    }

    /// The changes to `start` that give each variant its own, each with its condition. A later one wins.
    /// A set of options only gets one if the changes of its subsets do not come to the right thing.
    pub fn changes<'c, T: PartialEq>(
        &mut self,
        start: &T,
        cases: &'c Cases<T>,
    ) -> Vec<(Expr, &'c T)> {
        let mut found: Vec<(&OptionSet, &T)> = Vec::new();
        for (on, thing) in cases {
            let so_far = found.iter().rfind(|(earlier, _)| earlier.is_subset(on));
            if so_far.map_or(start, |(_, earlier)| earlier) != thing {
                found.push((on, thing));
                self.deciding.insert((*on).clone());
            }
        }
        // An option that all the cases have is on wherever the condition is tested, so it is left out.
        let is_open = |option: &&OptionIdx| !cases.iter().all(|(on, _)| on.contains(option));
        let condition = |alike: &[(&OptionSet, &T)]| {
            Expr::any(alike.iter().map(|(on, _)| self.all_on(on.iter().filter(is_open))))
        };
        found.chunk_by(|a, b| a.1 == b.1).map(|alike| (condition(alike), alike[0].1)).collect()
    }

    /// The condition under which something is there.
    pub fn presence(&mut self, cases: &Cases<bool>) -> Expr {
        let Some((least, is_there)) = cases.first() else { return Expr::NEVER };
        // What only some options bring is not there until one of them is on.
        let start =
            *is_there && cases.iter().all(|(on, is_there)| *is_there || least.is_subset(on));
        self.condition_from(
            &Expr::Constant(start.into()),
            &each(cases, |is_there| Expr::Constant((*is_there).into())),
        )
    }

    /// The condition that is each variant's own while its options are on.
    pub fn condition(&mut self, cases: &Cases<Expr>) -> Expr {
        cases.first().map_or(Expr::NEVER, |(_, first)| self.condition_from(first, cases))
    }

    fn condition_from(&mut self, start: &Expr, cases: &Cases<Expr>) -> Expr {
        let changed = |otherwise: Expr, (when, then): (Expr, &Expr)| match then.truth() {
            Some(true) => Expr::any([otherwise, when]),
            Some(false) => Expr::all([otherwise.clone(), given(when, &otherwise).negated()]),
            None => Expr::any([
                Expr::all([when.clone(), then.clone()]),
                Expr::all([when.negated(), otherwise]),
            ]),
        };
        self.changes(start, cases).into_iter().fold(start.clone(), changed)
    }
}

/// A condition without the parts that another one makes true.
fn given(condition: Expr, known: &Expr) -> Expr {
    match condition {
        _ if condition == *known
            || matches!(known, Expr::Call("and", parts) if parts.contains(&condition)) =>
        {
            Expr::ALWAYS
        }
        Expr::Call(function @ ("and" | "or"), parts) => {
            Expr::call(function, parts.into_iter().map(|part| given(part, known)).collect())
        }
        other => other,
    }
}
