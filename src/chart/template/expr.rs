//! What a template computes.

use serde_json::json;

use crate::helm::Key;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Expr {
    /// Helm's top-level context.
    Root,
    /// What the enclosing `with` has bound.
    Bound,
    /// A field of the top-level context, such as `Release.Service`.
    Context(&'static str),
    Value(Key),
    Str(String),
    /// The default of a value that the chart does not offer.
    Constant(serde_json::Value),
    /// `FUNCTION ARGUMENTS…`
    Call(&'static str, Vec<Expr>),
    /// `INPUT | FUNCTION`
    Pipe(Box<Expr>, &'static str),
    /// One of the named templates in `templates/helpers/`, with its argument.
    Helper(&'static str, Box<Expr>),
    /// The text of a tree that is printed as a named template of its own.
    Defined(String),
}

impl Expr {
    pub fn str(text: &str) -> Self {
        Self::Str(text.to_owned())
    }

    pub fn strings<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        Self::Call("list", texts.into_iter().map(Self::str).collect())
    }

    /// A helper with named arguments. Those that are known to be empty are left out.
    pub fn helper(
        name: &'static str,
        arguments: impl IntoIterator<Item = (&'static str, Self)>,
    ) -> Self {
        let given = arguments.into_iter().filter(|(_, argument)| {
            *argument != Self::strings([]) && argument.truth() != Some(false)
        });
        Self::Call("dict", given.flat_map(|(name, argument)| [Self::str(name), argument]).collect())
            .through(name)
    }

    /// A helper whose one argument this is.
    pub fn through(self, helper: &'static str) -> Self {
        Self::Helper(helper, Box::new(self))
    }

    pub fn pipe(self, function: &'static str) -> Self {
        Self::Pipe(Box::new(self), function)
    }

    pub fn equals(self, text: &str) -> Self {
        Self::Call("eq", vec![self, Self::str(text)])
    }

    /// Whether it counts as true, if that is known without rendering.
    pub fn truth(&self) -> Option<bool> {
        let Self::Constant(value) = self else { return None };
        let empties = [json!(null), json!(false), json!(0), json!(""), json!([]), json!({})];
        Some(!empties.contains(value))
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Constant(_) => Self::Constant(json!(self.truth() == Some(false))),
            Self::Call("eq", operands) => Self::Call("ne", operands),
            Self::Call("ne", operands) => Self::Call("eq", operands),
            Self::Call("not", mut operand) if operand.len() == 1 => operand.remove(0),
            other => Self::Call("not", vec![other]),
        }
    }

    /// True for anything but null, so also for zero, false and the empty string.
    pub fn not_null(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(json!(!value.is_null())),
            other => Self::Call("kindIs", vec![Self::str("invalid"), other]).negated(),
        }
    }

    /// A map or list as YAML, whatever it holds.
    pub fn yaml(self) -> Self {
        self.through("yaml")
    }

    /// Whether this expression, or any within it, passes a test.
    pub fn uses(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Call(_, arguments) => arguments.iter().any(|argument| argument.uses(test)),
                Self::Pipe(input, _) | Self::Helper(_, input) => input.uses(test),
                _ => false,
            }
    }
}
