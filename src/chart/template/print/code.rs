//! Prints an expression as the code of an action.

use std::sync::Arc;

use super::{Printer, TargetChart};
use crate::chart::template::Expr;
use crate::chart::template::escape::{constant, quoted};
use crate::helm::Key;

impl Printer<'_> {
    /// The code of an expression that calls no helper, for the templates that are text.
    pub fn code_of(expr: &Expr) -> String {
        Self::new(TargetChart::default()).argument(expr)
    }

    /// The code of a value whose group may be missing, in a helper that gets the top-level context as `root`.
    pub fn code_of_optional(key: &Key) -> String {
        let step =
            |(code, is_group): (String, bool), part: &String| match (is_identifier(part), is_group)
            {
                (true, false) => (format!("{code}.{part}"), true),
                (true, true) => (format!("({code}).{part}"), true),
                (false, _) => (format!("(index ({code} | default dict) {})", quoted(part)), true),
            };
        key.parts().iter().fold((".root.Values".to_owned(), false), step).0
    }

    pub(super) fn code(&mut self, expr: &Expr) -> String {
        let root = if self.is_within_with { "$" } else { "" };
        match expr {
            Expr::Root => "$".to_owned(),
            Expr::Bound => self.bound.clone().map_or(".".to_owned(), |bound| self.code(&bound)),
            Expr::Context(field) => format!("{root}.{field}"),
            Expr::Value(key) => self.value_code(root, key),
            Expr::Constant(value) => constant(value),
            Expr::Call(function, arguments) => arguments
                .iter()
                .fold(function.to_string(), |code, argument| code + " " + &self.argument(argument)),
            Expr::Pipe(input, function) => format!("{} | {function}", self.code(input)),
            Expr::Arguments(named) => {
                named.iter().fold("dict".to_owned(), |code, (name, value)| {
                    format!("{code} {} {}", quoted(name), self.argument(value))
                })
            }
            Expr::Helper { name, argument, .. } => {
                self.helpers.insert(name);
                format!("include {} {}", self.full_name(name), self.argument(argument))
            }
            Expr::Defined(definition) => {
                let merged =
                    self.chart.merged.and_then(|merged| merged.definitions.get(&definition.name));
                let definition = merged.unwrap_or(definition);
                if !self.definitions.contains(definition) {
                    self.definitions.push(Arc::clone(definition));
                }
                format!("include {} $", self.full_name(&definition.name))
            }
        }
    }

    pub(super) fn full_name(&self, name: &str) -> String {
        quoted(&format!("{}.{name}", self.chart.prefix))
    }

    fn argument(&mut self, expr: &Expr) -> String {
        let code = self.code(expr);
        let is_string = matches!(expr, Expr::Constant(value) if value.is_string());
        if code.contains(' ') && !is_string { format!("({code})") } else { code }
    }

    fn value_code(&mut self, root: &str, key: &Key) -> String {
        let is_changed = self
            .chart
            .merged
            .is_some_and(|merged| merged.keys.iter().any(|changed| changed.overlaps(key)));
        self.reads_effective |= is_changed;
        let values = if is_changed { "Effective" } else { "Values" };
        let parts = &key.parts()[usize::from(self.chart.subchart == Some(key.first()))..];
        match parts.iter().all(|part| is_identifier(part)) {
            true => format!("{root}.{values}.{}", parts.join(".")),
            false => parts
                .iter()
                .fold(format!("index {root}.{values}"), |code, part| code + " " + &quoted(part)),
        }
    }
}

fn is_identifier(part: &str) -> bool {
    part.starts_with(|c: char| c.is_ascii_lowercase())
        && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
