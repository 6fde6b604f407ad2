//! What a template computes.

use std::fmt;

/// The place of a value in values.yaml.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key(Vec<String>);

impl Key {
    pub fn top(name: &str) -> Self {
        Self(vec![name.to_owned()])
    }

    pub fn of(dotted: &str) -> Self {
        Self(dotted.split('.').map(str::to_owned).collect())
    }

    pub fn child(&self, name: &str) -> Self {
        Self(self.0.iter().cloned().chain([name.to_owned()]).collect())
    }

    pub fn parts(&self) -> &[String] {
        &self.0
    }

    pub fn first(&self) -> &str {
        &self.0[0]
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("."))
    }
}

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
    /// `FUNCTION ARGUMENTS…`
    Call(&'static str, Vec<Expr>),
    /// `INPUT | FUNCTION`
    Pipe(Box<Expr>, &'static str),
    /// One of the chart's named templates. It gets a single argument as it is, and several as a list.
    Helper(&'static str, Vec<Expr>),
}

impl Expr {
    pub const RELEASE_NAMESPACE: Self = Self::Context("Release.Namespace");

    pub fn str(text: &str) -> Self {
        Self::Str(text.to_owned())
    }

    pub fn pipe(self, function: &'static str) -> Self {
        Self::Pipe(Box::new(self), function)
    }

    /// True for anything but null, so also for zero, false and the empty string.
    pub fn is_set(self) -> Self {
        Self::Call("not", vec![Self::Call("kindIs", vec![Self::str("invalid"), self])])
    }

    /// The value as YAML, whatever it holds.
    pub fn yaml(self) -> Self {
        Self::Helper("yaml", vec![self])
    }
}
