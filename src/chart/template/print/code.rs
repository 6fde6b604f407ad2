//! Prints an expression as the code of an action.

use std::sync::Arc;

use serde_json::Value;

use super::object::EACH;
use super::wrap::{self, BREAK, DEEPER, SHALLOWER};
use super::{Printer, TargetChart};
use crate::chart::template::Expr;
use crate::chart::template::escape::{constant, quoted};
use crate::helm::Key;

impl Printer<'_> {
    /// The code of an expression that calls no helper, for the templates that are text.
    pub fn code_of(expr: &Expr) -> String {
        wrap::on_one_line(&Self::new(TargetChart::default()).argument(expr))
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
        let root = if self.is_within_with || self.is_within_range { "$" } else { "" };
        match expr {
            Expr::Root => "$".to_owned(),
            Expr::Bound => self.bound.clone().map_or(".".to_owned(), |bound| self.code(&bound)),
            Expr::Context(field) => format!("{root}.{field}"),
            Expr::Value(key) => self.value_code(root, key),
            Expr::WithDefault(key) => {
                let spec = self.chart.values.and_then(|values| values.spec(key));
                let unchanged = match spec {
                    Some(spec) if spec.varies_with_options => {
                        format!("(get {root}.optionDefaults {})", quoted(&key.parts().join("/")))
                    }
                    _ => {
                        // The default of a rule's value is the maintainer's word on the manifests, and no change to them.
                        let written = spec.map(|spec| {
                            if spec.is_standard() { spec.written() } else { &spec.default }
                        });
                        let written = written.map_or(Value::Null, Value::from);
                        quoted(&Value::from_iter([written]).to_string())
                    }
                };
                let value = parenthesised(path_code(&format!("{root}.Values"), key.parts()));
                format!("list {value} {unchanged}")
            }
            Expr::Each(_) => EACH.to_owned(),
            Expr::Variable(name) => (*name).to_owned(),
            Expr::Constant(value) => constant(value),
            // A key stays on the line of its value.
            Expr::Call("dict", arguments) => {
                arguments.chunks(2).fold("dict".to_owned(), |code, pair| {
                    let pair: Vec<String> = pair.iter().map(|half| self.argument(half)).collect();
                    format!("{code}{BREAK}{}", pair.join(" "))
                })
            }
            Expr::Call("default", arguments) if arguments.len() == 2 => {
                format!(
                    "{}{BREAK}| default {}",
                    self.code(&arguments[1]),
                    self.argument(&arguments[0])
                )
            }
            Expr::Call(function, arguments) => {
                arguments.iter().fold(function.to_string(), |code, argument| {
                    format!("{code}{BREAK}{}", self.argument(argument))
                })
            }
            Expr::Pipe(input, function) => format!("{} | {function}", self.code(input)),
            Expr::Arguments(named) => {
                named.iter().fold("dict".to_owned(), |code, (name, value)| {
                    format!("{code}{BREAK}{} {}", quoted(name), self.argument(value))
                })
            }
            Expr::Helper { name, argument, .. } => {
                self.helpers.insert(name.to_string());
                if let Expr::Arguments(named) = &**argument {
                    self.helpers.extend(named.iter().map(|(key, _)| format!("{name}.{key}")));
                }
                format!("include {} {}", self.full_name(name), self.argument(argument))
            }
            Expr::Defined(definition) => {
                let merged = self.chart.merged.and_then(|merged| merged.get(&definition.name));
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
        if matches!(expr, Expr::Constant(value) if value.is_string()) {
            code
        } else {
            parenthesised(code)
        }
    }

    fn value_code(&self, root: &str, key: &Key) -> String {
        let parts = &key.parts()[usize::from(self.chart.subchart == Some(key.first()))..];
        self.through_variable(key).unwrap_or_else(|| path_code(&format!("{root}.Values"), parts))
    }

    pub(super) fn group_code(&self, group: &Key) -> String {
        self.through_variable(group).unwrap_or_else(|| path_code(".Values", group.parts()))
    }

    /// The code of a key within a group that the template has bound to a variable.
    fn through_variable(&self, key: &Key) -> Option<String> {
        let (group, variable) = self.bindings.iter().rfind(|(group, _)| key.is_within(group))?;
        Some(path_code(variable, &key.parts()[group.parts().len()..]))
    }
}

fn path_code(start: &str, parts: &[String]) -> String {
    match parts.iter().all(|part| is_identifier(part)) {
        true => parts.iter().fold(start.to_owned(), |code, part| code + "." + part),
        false => {
            parts.iter().fold(format!("index {start}"), |code, part| code + " " + &quoted(part))
        }
    }
}

fn parenthesised(code: String) -> String {
    if code.contains([' ', BREAK]) { format!("({DEEPER}{code}{SHALLOWER})") } else { code }
}

pub(super) fn is_identifier(part: &str) -> bool {
    part.starts_with(|c: char| c.is_ascii_lowercase())
        && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
