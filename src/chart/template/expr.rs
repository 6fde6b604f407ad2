//! Expressions: what a template computes.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::Tree;
use crate::helm::Key;

/// `V` is what the expression reads. In a template that is a value's key. In a rule's formula it
/// is an input that the resolver has yet to look up.
#[derive(Debug, Clone, PartialEq)]
pub enum Expr<V = Key> {
    /// Helm's top-level context.
    Root,
    /// The map or list that the enclosing [`super::Collection`] prints.
    Bound,
    /// A field of the top-level context, such as `Release.Name`.
    Context(&'static str),
    Value(V),
    /// A list of two: a value as the installer has it, and the default that it is compared with.
    WithDefault(Key),
    /// An item of a list. An object that uses this is rendered once for each item.
    Each(Box<Self>),
    /// A variable that the file has bound.
    Variable(&'static str),
    Constant(Value),
    /// `FUNCTION ARGUMENTS…`
    Call(&'static str, Vec<Self>),
    /// `INPUT | FUNCTION`
    Pipe(Box<Self>, &'static str),
    /// The named arguments of a helper.
    Arguments(Vec<(&'static str, Self)>),
    /// A call of one of the named templates in `templates/helpers/`.
    Helper {
        name: &'static str,
        argument: Box<Self>,
        /// The values that the helper looks up by itself. The call does not spell them out.
        reads: Vec<Self>,
    },
    /// The YAML text of a tree that is printed as a named template.
    Defined(Arc<Definition>),
}

/// A tree that is printed as a named template.
#[derive(Debug, Clone)]
pub struct Definition {
    pub name: String,
    pub about: String,
    pub tree: Tree<'static>,
    /// Whether the tree is a map of several versions of the field that calls it, and not that field itself.
    pub holds_versions: bool,
}

impl Definition {
    pub fn new(name: impl Into<String>, about: impl Into<String>, tree: Tree) -> Self {
        Self {
            name: name.into(),
            about: about.into(),
            tree: tree.into_owned(),
            holds_versions: false,
        }
    }
}

impl PartialEq for Definition {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// Whether a template's `if` takes a value as true.
pub fn is_truthy(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(truth) => *truth,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(map) => !map.is_empty(),
    }
}

/// These constructors work out whatever is known without rendering, so no template tests a constant.
impl<V: Clone + PartialEq> Expr<V> {
    pub const ALWAYS: Self = Self::Constant(Value::Bool(true));
    pub const NEVER: Self = Self::Constant(Value::Bool(false));
    pub const NULL: Self = Self::Constant(Value::Null);

    pub fn str(text: &str) -> Self {
        Self::Constant(text.into())
    }

    pub fn strings<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        Self::Constant(texts.into_iter().collect())
    }

    pub fn call(function: &'static str, mut arguments: Vec<Self>) -> Self {
        match (function, arguments.as_slice()) {
            ("and", _) => Self::all(arguments),
            ("or", _) => Self::any(arguments),
            ("not", [_]) => arguments.remove(0).negated(),
            ("eq", [Self::Constant(a), Self::Constant(b)]) => Self::Constant((a == b).into()),
            ("ne", [Self::Constant(a), Self::Constant(b)]) => Self::Constant((a != b).into()),
            ("kindIs", [kind, Self::Constant(value)]) if *kind == Self::str("invalid") => {
                Self::Constant(value.is_null().into())
            }
            ("ternary", [_, _, Self::Constant(value)]) => {
                arguments.remove(usize::from(!is_truthy(value)))
            }
            ("default", [_, Self::Constant(value)]) => {
                arguments.remove(usize::from(is_truthy(value)))
            }
            _ => Self::Call(function, arguments),
        }
    }

    /// Calls a helper with named arguments.
    pub fn helper(
        name: &'static str,
        arguments: impl IntoIterator<Item = (&'static str, Self)>,
    ) -> Self {
        Self::arguments(arguments).through(name)
    }

    /// A constant that is null, false, zero or an empty map or list is left out.
    pub fn arguments(named: impl IntoIterator<Item = (&'static str, Self)>) -> Self {
        let says_something = |argument: &Self| match argument {
            Self::Constant(value) => value.is_string() || is_truthy(value),
            _ => true,
        };
        let mut named = Vec::from_iter(named);
        named.retain(|(_, value)| says_something(value));
        named.shrink_to_fit();
        Self::Arguments(named)
    }

    /// Calls a helper whose one argument is this expression.
    pub fn through(self, name: &'static str) -> Self {
        match (name, self) {
            ("text", Self::Constant(Value::Null)) => Self::str(""),
            ("text", Self::Constant(Value::String(text))) => Self::str(&text),
            ("text", Self::Constant(other)) => Self::str(&other.to_string()),
            (_, argument) => Self::Helper { name, argument: Box::new(argument), reads: Vec::new() },
        }
    }

    /// Records values that the helper of this call looks up by itself.
    pub fn reading(mut self, values: impl IntoIterator<Item = Self>) -> Self {
        if let Self::Helper { reads, .. } = &mut self {
            reads.extend(values);
            reads.shrink_to_fit();
        }
        self
    }

    pub fn pipe(self, function: &'static str) -> Self {
        Self::Pipe(Box::new(self), function)
    }

    pub fn equals(self, other: Self) -> Self {
        Self::call("eq", vec![self, other])
    }

    pub fn is(self, text: &str) -> Self {
        self.equals(Self::str(text))
    }

    /// Stands for `fallback` while this is empty.
    pub fn or_else(self, fallback: Self) -> Self {
        Self::call("default", vec![fallback, self])
    }

    pub fn or_empty_map(self) -> Self {
        self.or_else(Self::Call("dict", Vec::new()))
    }

    pub fn all(conditions: impl IntoIterator<Item = Self>) -> Self {
        Self::joined("and", true, conditions)
    }

    pub fn any(conditions: impl IntoIterator<Item = Self>) -> Self {
        Self::joined("or", false, conditions)
    }

    /// `neutral` is the truth that an operand can have without deciding anything.
    fn joined(
        function: &'static str,
        neutral: bool,
        conditions: impl IntoIterator<Item = Self>,
    ) -> Self {
        let mut open = Vec::new();
        for condition in conditions {
            let operands = match condition {
                Self::Call(name, operands) if name == function => operands,
                other => vec![other],
            };
            for operand in operands {
                match operand.truth() {
                    Some(truth) if truth != neutral => return Self::Constant(truth.into()),
                    None if !open.contains(&operand) => open.push(operand),
                    _ => {}
                }
            }
        }
        match open.len() {
            0 => Self::Constant(neutral.into()),
            1 => open.remove(0),
            _ => Self::Call(function, open),
        }
    }

    /// Whether the expression counts as true, if that is known without rendering.
    pub fn truth(&self) -> Option<bool> {
        if let Self::Constant(value) = self { Some(is_truthy(value)) } else { None }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant((!is_truthy(&value)).into()),
            Self::Call("eq", operands) => Self::Call("ne", operands),
            Self::Call("ne", operands) => Self::Call("eq", operands),
            Self::Call("not", mut operand) if operand.len() == 1 => operand.remove(0),
            other => Self::Call("not", vec![other]),
        }
    }

    /// Zero, false and the empty string are not null.
    pub fn not_null(self) -> Self {
        Self::call("kindIs", vec![Self::str("invalid"), self]).negated()
    }

    /// Prints a map or list as YAML, whatever it holds.
    pub fn yaml(self) -> Self {
        self.through("yaml")
    }

    /// Replaces everything that the expression reads.
    pub fn bind<W: Clone + PartialEq, E>(
        &self,
        look_up: &mut impl FnMut(&V) -> Result<Expr<W>, E>,
    ) -> Result<Expr<W>, E> {
        let mut each = |exprs: &[Self]| -> Result<Vec<Expr<W>>, E> {
            exprs.iter().map(|expr| expr.bind(look_up)).collect()
        };
        Ok(match self {
            Self::Root => Expr::Root,
            Self::Bound => Expr::Bound,
            Self::Context(field) => Expr::Context(field),
            Self::WithDefault(key) => Expr::WithDefault(key.clone()),
            Self::Each(list) => Expr::Each(Box::new(list.bind(look_up)?)),
            Self::Variable(name) => Expr::Variable(name),
            Self::Constant(value) => Expr::Constant(value.clone()),
            Self::Defined(definition) => Expr::Defined(Arc::clone(definition)),
            Self::Value(input) => look_up(input)?,
            Self::Call(function, arguments) => Expr::call(function, each(arguments)?),
            Self::Pipe(input, function) => input.bind(look_up)?.pipe(function),
            Self::Arguments(named) => {
                let bound = named.iter().map(|(name, value)| Ok((*name, value.bind(look_up)?)));
                Expr::arguments(bound.collect::<Result<Vec<_>, E>>()?)
            }
            Self::Helper { name, argument, reads } => {
                let reads = each(reads)?;
                argument.bind(look_up)?.through(name).reading(reads)
            }
        })
    }

    /// The expressions directly within this one. Those of a definition's tree are not among them.
    pub fn operands(&self) -> Vec<&Self> {
        match self {
            Self::Call(_, arguments) => arguments.iter().collect(),
            Self::Pipe(input, _) | Self::Each(input) => vec![input],
            Self::Arguments(named) => named.iter().map(|(_, value)| value).collect(),
            Self::Helper { argument, reads, .. } => {
                [&**argument].into_iter().chain(reads).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Expr {
    /// Whether this expression, or any that it depends on, passes a test.
    pub fn uses(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || matches!(self, Self::Defined(definition) if definition.tree.uses(test))
            || self.operands().iter().any(|operand| operand.uses(test))
    }

    /// The values that the expression reads.
    pub fn keys(&self) -> BTreeSet<Key> {
        let mut keys = match self {
            Self::Value(key) => BTreeSet::from([key.clone()]),
            Self::Defined(definition) => definition.tree.keys(),
            _ => BTreeSet::new(),
        };
        keys.extend(self.operands().into_iter().flat_map(Self::keys));
        keys
    }

    /// Whether the result changes with the name or the namespace of the release.
    pub fn depends_on_release(&self) -> bool {
        self.uses(&|expr| matches!(expr, Self::Context(_)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(key: &str) -> Expr {
        Expr::Value(Key::of(key))
    }

    #[test]
    fn constants_are_worked_out() {
        assert_eq!(Expr::all([Expr::ALWAYS, value("a"), value("a")]), value("a"));
        assert_eq!(Expr::all([value("a"), Expr::str("x").is("y")]), Expr::NEVER);
        assert_eq!(Expr::any([value("a"), Expr::str("").not_null()]), Expr::ALWAYS);
        assert_eq!(Expr::NULL.or_else(value("a")), value("a"));
    }

    #[test]
    fn binding_works_them_out_again() {
        let condition = Expr::all([value("dropped").negated(), value("kept")]);
        let bound = condition.bind(&mut |key| {
            Ok::<_, ()>(if key.last() == "dropped" { Expr::NEVER } else { value("other") })
        });
        assert_eq!(bound, Ok(value("other")));
    }
}
