//! Works out what a simple expression is meant to give, with no help from Helm or the chart.
//!
//! This is the expectation that a render is held against. It knows names and conditions, and has
//! no opinion on anything else.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::render::ReleaseId;
use super::values::default_values;
use crate::chart::template::{Expr, is_truthy};
use crate::chart::{Blueprint, Change, Identity};
use crate::check::probe::get;
use crate::config::Scheme;
use crate::helm::Key;
use crate::helm::trial;
use crate::kube::FieldRef;
use crate::support::digest::sha256;

const LONGEST_NAME: usize = 253;

pub struct Evaluator<'a> {
    pub release: ReleaseId<'a>,
    /// The values in force, with the defaults merged in.
    pub values: Value,
    /// The values `nameOverride` and `fullnameOverride`, if they are set.
    overrides: [Option<String>; 2],
    /// The versions of the chart and of its application.
    versions: [String; 2],
}

impl<'a> Evaluator<'a> {
    pub fn new(blueprint: &Blueprint, release: ReleaseId<'a>, given: &Value) -> Self {
        let values = trial::merged([&default_values(blueprint), given]);
        let overrides = ["nameOverride", "fullnameOverride"].map(Key::top).map(|key| {
            let (spec, _) =
                blueprint.values.iter().find(|(spec, _)| *spec.standard_key() == key)?;
            get(&values, &spec.key).as_str().filter(|text| !text.is_empty()).map(str::to_owned)
        });
        let Identity { version, app_version, .. } = &blueprint.identity;
        Self { release, values, overrides, versions: [version.to_string(), app_version.clone()] }
    }

    pub fn holds(&self, condition: &Expr) -> Option<bool> {
        self.value(condition).as_ref().map(is_truthy)
    }

    pub fn text(&self, expr: &Expr) -> Option<String> {
        Some(match self.value(expr)? {
            Value::String(text) => text,
            Value::Null => String::new(),
            other => other.to_string(),
        })
    }

    /// Whether all the conditions on exactly this field hold.
    pub fn is_there(&self, conditions: &Conditions, field: &FieldRef) -> Option<bool> {
        self.holds(&Expr::all(
            conditions.0.get(field).into_iter().flatten().map(|&expr| expr.clone()),
        ))
    }

    pub fn value(&self, expr: &Expr) -> Option<Value> {
        Some(match expr {
            Expr::Constant(value) => value.clone(),
            Expr::Value(key) => get(&self.values, key).clone(),
            Expr::Context("Release.Namespace") => self.release.namespace.into(),
            Expr::Context("Release.Name") | Expr::Helper { name: "instance", .. } => {
                self.release.name.into()
            }
            Expr::Helper { name: "hasCluster", .. } => false.into(),
            Expr::Helper { name: "text", argument, .. } => self.text(argument)?.into(),
            // These names only differ from the one that they are given once a value is changed.
            Expr::Helper { name: "hashedName" | "recreatedName", argument, .. } => {
                self.argument(argument, "name")?
            }
            Expr::Helper { name: "name", argument, .. } => self.name(argument)?.into(),
            Expr::Helper { name: "scheme", argument, .. } => {
                self.scheme(&self.text(argument.operands().last()?)?).into()
            }
            Expr::Pipe(text, "b64enc") => BASE64_STANDARD.encode(self.text(text)?).into(),
            Expr::Call(function, arguments) => self.call(function, arguments)?,
            _ => return None,
        })
    }

    fn call(&self, function: &str, arguments: &[Expr]) -> Option<Value> {
        let truths =
            || arguments.iter().map(|argument| self.holds(argument)).collect::<Option<Vec<_>>>();
        Some(match (function, arguments) {
            ("and", _) if arguments.iter().any(|one| self.holds(one) == Some(false)) => {
                false.into()
            }
            ("and", _) => truths().map(|_| true)?.into(),
            ("or", _) => truths()?.contains(&true).into(),
            ("not", [operand]) => (!self.holds(operand)?).into(),
            ("eq", [a, b]) => (self.value(a)? == self.value(b)?).into(),
            ("ne", [a, b]) => (self.value(a)? != self.value(b)?).into(),
            ("empty", [operand]) => (!self.holds(operand)?).into(),
            ("kindIs", [_, value]) => self.value(value)?.is_null().into(),
            ("required", [_, value]) => self.value(value)?,
            ("default", [fallback, value]) => {
                self.value(if self.holds(value)? { value } else { fallback })?
            }
            ("ternary", [then, otherwise, when]) => {
                self.value(if self.holds(when)? { then } else { otherwise })?
            }
            ("replace", [old, new, text]) => {
                self.text(text)?.replace(&self.text(old)?, &self.text(new)?).into()
            }
            ("print", parts) => {
                parts.iter().map(|part| self.text(part)).collect::<Option<String>>()?.into()
            }
            _ => return None,
        })
    }

    fn scheme(&self, scheme: &str) -> String {
        let (ReleaseId { name: release, chart, .. }, [name, fullname]) =
            (self.release, &self.overrides);
        let name = name.as_deref().unwrap_or(chart);
        let joined =
            if release.contains(name) { release.to_owned() } else { format!("{release}-{name}") };
        let cut = |text: &str, length: usize| {
            let start = text.get(..length).unwrap_or(text);
            start.strip_suffix('-').unwrap_or(start).to_owned()
        };
        let [version, app_version] = self.versions.each_ref().map(|text| text.replace('+', "_"));
        let text = (scheme.replace("{release}", release).replace("{chart}", chart))
            .replace("{version}", &version)
            .replace("{appVersion}", &app_version)
            .replace("{name}", &cut(name, Scheme::LIMIT))
            .replace("{fullname}", &cut(fullname.as_ref().unwrap_or(&joined), Scheme::LIMIT));
        match text.split_once("{cut}") {
            Some((start, end)) => cut(start, Scheme::LIMIT.saturating_sub(end.len()).max(1)) + end,
            None => text,
        }
    }

    fn argument(&self, arguments: &Expr, wanted: &str) -> Option<Value> {
        let Expr::Arguments(named) = arguments else { return None };
        self.value(&named.iter().find(|(name, _)| *name == wanted)?.1)
    }

    /// What the `name` helper is to give, for a release whose name has only letters and dashes.
    fn name(&self, arguments: &Expr) -> Option<String> {
        let argument = |wanted| self.argument(arguments, wanted);
        let [name, fullname] = self.overrides.each_ref().map(Option::as_deref);
        let (release, chart) = (self.release.name, name.unwrap_or(self.release.chart));
        let chart = chart.to_lowercase().replace('_', "-");
        let start = match fullname {
            Some(start) => start.to_owned(),
            None if release.contains(&chart) => release.to_owned(),
            None => format!("{release}-{}", chart.replace('.', "-")),
        };
        let name = match argument("suffix")?.as_str()? {
            "" => start,
            suffix => format!("{start}-{suffix}"),
        };
        let limit = argument("limit")
            .and_then(|limit| limit.as_u64())
            .map_or(LONGEST_NAME, |limit| limit as usize);
        Some(match name.get(..limit - 9).filter(|_| name.len() > limit) {
            Some(cut) => {
                format!("{}-{}", cut.trim_matches(['-', '.']), &sha256(name.as_bytes())[..8])
            }
            None => name,
        })
    }
}

/// The conditions of a blueprint, by the field that they are on.
pub struct Conditions<'a>(std::collections::HashMap<&'a FieldRef, Vec<&'a Expr>>);

impl<'a> Conditions<'a> {
    pub fn of(blueprint: &'a Blueprint) -> Self {
        let mut conditions = Self(Default::default());
        for effect in &blueprint.effects {
            if let Change::OnlyWhen(condition) = &effect.change {
                conditions.0.entry(&effect.field).or_default().push(condition);
            }
        }
        conditions
    }
}
