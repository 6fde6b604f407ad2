//! Reads a CEL rule as a statement.

use std::cell::Cell;

use cel::IdedExpr;
use cel::common::ast::operators as cel_op;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue};
use cel::parser::Parser;

use super::fields::{Fields, Member};
use super::term::{EQUAL, Entry, GREATER, LESS, Loop, Op, Term};
use crate::yaml::Node;

/// A loop over a literal list is written out, so a short rule can give a vast statement.
const MAX_PARTS: usize = 200_000;
const MAX_BYTES: usize = 16_384;

/// How a rule spells the characters that a name cannot hold. `__underscores__` has to come last.
const ESCAPES: [(&str, &str); 4] =
    [("__dot__", "."), ("__dash__", "-"), ("__slash__", "/"), ("__underscores__", "__")];

const OPERATORS: [(&str, Op); 5] = [
    (cel_op::LOGICAL_NOT, Op::Not),
    (cel_op::LOGICAL_AND, Op::And),
    (cel_op::LOGICAL_OR, Op::Or),
    (cel_op::CONDITIONAL, Op::If),
    (cel_op::ADD, Op::Sum),
];

pub fn parse(rule: &str) -> Option<IdedExpr> {
    let parser = Parser::new().enable_optional_syntax(true).error_recovery_limit(1);
    (rule.len() <= MAX_BYTES).then(|| parser.parse(rule).ok())?
}

/// That a rule holds. `depth` counts the loops around it.
pub fn statement(
    fields: &Fields,
    rule: &IdedExpr,
    variables: Vec<(&str, Term)>,
    depth: usize,
) -> Option<Term> {
    Scope { fields, variables, depth, parts_left: &Cell::new(MAX_PARTS) }.term(rule)
}

#[derive(Clone)]
struct Scope<'a> {
    fields: &'a Fields<'a>,
    variables: Vec<(&'a str, Term)>,
    depth: usize,
    parts_left: &'a Cell<usize>,
}

impl<'a> Scope<'a> {
    fn term(&self, expression: &IdedExpr) -> Option<Term> {
        let term = match &expression.expr {
            Expr::Literal(value) => literal(value),
            Expr::Ident(name) => match self.variables.iter().rfind(|(known, _)| known == name) {
                Some((_, value)) => value.clone(),
                None => Term::Opaque(name.clone(), Vec::new()),
            },
            Expr::Select(select) => {
                let member = self.member(&self.term(&select.operand)?, &select.field);
                if select.test { member.is_there } else { member.value }
            }
            Expr::Call(call) => self.call(call)?,
            Expr::Comprehension(comprehension) => self.comprehension(comprehension)?,
            Expr::List(list) => {
                Term::Opaque(format!("{:?}", list.optional_indices), self.terms(&list.elements)?)
            }
            Expr::Map(map) => {
                let entry = |entry: &EntryExpr| match entry {
                    EntryExpr::MapEntry(it) if !it.optional => self.terms([&it.key, &it.value]),
                    _ => None,
                };
                let entries = map.entries.iter().map(|it| entry(&it.expr));
                Term::Opaque("{}".into(), entries.collect::<Option<Vec<_>>>()?.concat())
            }
            Expr::Struct(_) | Expr::Unspecified => return None,
        };
        self.spend(term.size())?;
        Some(term)
    }

    fn spend(&self, parts: usize) -> Option<()> {
        self.parts_left.set(self.parts_left.get().checked_sub(parts)?);
        Some(())
    }

    fn terms<'e>(&self, all: impl IntoIterator<Item = &'e IdedExpr>) -> Option<Vec<Term>> {
        all.into_iter().map(|expression| self.term(expression)).collect()
    }

    /// A name that is a keyword of CEL is spelled `__NAME__`.
    fn member(&self, parent: &Term, name: &str) -> Member {
        let keyword = name.strip_prefix("__").and_then(|name| name.strip_suffix("__"));
        let unescaped =
            ESCAPES.iter().fold(name.to_owned(), |name, (from, to)| name.replace(from, to));
        self.fields.member(parent, keyword.filter(|_| unescaped == name).unwrap_or(&unescaped))
    }

    fn call(&self, call: &CallExpr) -> Option<Term> {
        let function = call.func_name.as_str();
        let inputs: Vec<&IdedExpr> = call.target.as_deref().into_iter().chain(&call.args).collect();
        match (function, &inputs[..]) {
            ("hasValue", [chain]) if is_optional(chain) => {
                return Some(self.optional(chain)?.is_there);
            }
            ("orValue", [chain, otherwise]) if is_optional(chain) => {
                let Member { is_there, value } = self.optional(chain)?;
                return Some(Term::choice(is_there, value, self.term(otherwise)?));
            }
            (cel_op::OPT_SELECT, [parent, name]) => {
                let member = self.member(&self.term(parent)?, text(name)?);
                return Some(Term::Opaque(function.into(), vec![member.is_there, member.value]));
            }
            ("size", [list]) if as_filter(list).is_some() => {
                let (filter, condition) = as_filter(list)?;
                return self.each(Loop::Count, filter, condition, false);
            }
            (cel_op::IN, [value, list]) if listed(list).is_some() => {
                let (value, wanted) = (self.term(value)?, self.terms(listed(list)?)?);
                if wanted.iter().all(Term::is_settled) {
                    self.spend(value.size() * wanted.len())?;
                    return Some(self.fields.is_one_of(&value, wanted.into_iter()));
                }
            }
            _ => {}
        }
        Some(self.apply(function, self.terms(inputs)?))
    }

    fn apply(&self, function: &str, inputs: Vec<Term>) -> Term {
        if let Some((_, op)) = OPERATORS.iter().find(|(name, _)| *name == function) {
            return Term::op(*op, inputs);
        }
        let compare =
            |left: &Term, order, right: &Term| Term::compare(left.clone(), order, right.clone());
        match (function, &inputs[..]) {
            (cel_op::EQUALS, [left, right]) => self.fields.equals(left, right),
            (cel_op::NOT_EQUALS, [left, right]) => !self.fields.equals(left, right),
            (cel_op::LESS, [left, right]) => compare(left, LESS, right),
            (cel_op::LESS_EQUALS, [left, right]) => !compare(left, GREATER, right),
            (cel_op::GREATER, [left, right]) => compare(left, GREATER, right),
            (cel_op::GREATER_EQUALS, [left, right]) => !compare(left, LESS, right),
            ("size", [_]) => Term::op(Op::Size, inputs),
            ("matches", [value, Term::Value(pattern)]) => {
                value.in_each_case(&|value| match self.fields.typed(value, "string") {
                    Some(_) => {
                        let schema = Node::map([("pattern", pattern.clone())]);
                        self.fields.meets(value, &schema, "pattern")
                    }
                    None => Term::Opaque(function.into(), vec![value.clone(), inputs[1].clone()]),
                })
            }
            _ => Term::Opaque(function.into(), inputs),
        }
    }

    /// Reads a chain such as `self.?a.b`, in which no step after the `?` fails.
    fn optional(&self, chain: &IdedExpr) -> Option<Member> {
        let Some((parent, name)) = selection(chain).filter(|_| is_optional(chain)) else {
            return Some(Member { is_there: true.into(), value: self.term(chain)? });
        };
        let parent = self.optional(parent)?;
        let Member { is_there, value } = self.member(&parent.value, name);
        Some(Member { is_there: Term::choice(parent.is_there, is_there, false.into()), value })
    }

    /// The parser has expanded the macros, so each is known by the step of its loop.
    fn comprehension(&self, it: &ComprehensionExpr) -> Option<Term> {
        let Expr::Call(step) = &it.loop_step.expr else { return None };
        match (step.func_name.as_str(), &step.args[..], &it.accu_init.expr) {
            (cel_op::LOGICAL_AND, [_, body], _) => self.each(Loop::All, it, body, false),
            (cel_op::LOGICAL_OR, [_, body], _) => Some(!self.each(Loop::All, it, body, true)?),
            (cel_op::CONDITIONAL, [body, ..], Expr::Literal(_)) => {
                Some(Term::compare(self.each(Loop::Count, it, body, false)?, EQUAL, 1.into()))
            }
            _ => self.each(Loop::Other, it, &it.loop_step, false),
        }
    }

    fn each(
        &self,
        kind: Loop,
        it: &ComprehensionExpr,
        body: &IdedExpr,
        is_negated: bool,
    ) -> Option<Term> {
        let body_for = |item: Term| {
            let mut inner: Scope = self.clone();
            inner.depth += 1;
            inner.variables.push((&it.iter_var, item));
            inner.term(body).map(|body| if is_negated { !body } else { body })
        };
        if let Some(items) = listed(&it.iter_range).filter(|_| kind != Loop::Other) {
            let items = self.terms(items)?;
            // A list with an item that fails is an error as a whole.
            let failures = items.iter().map(|item| item.in_each_case(&|_| 0.into()));
            let is_sound = Term::compare(Term::op(Op::Sum, failures.collect()), EQUAL, 0.into());
            let bodies = items.into_iter().map(body_for).collect::<Option<Vec<_>>>()?;
            let result =
                if kind == Loop::All { Term::op(Op::And, bodies) } else { Term::count(bodies) };
            return Some(Term::choice(is_sound, result, Term::Error));
        }
        let (entry, is_whole) = (Entry::Bound(self.depth), Cell::new(true));
        let term = self.term(&it.iter_range)?.in_each_case(&|range| {
            let body = body_for(self.fields.item(range, entry));
            is_whole.set(is_whole.get() && body.is_some());
            Term::each(kind, entry, range.clone(), body.unwrap_or(Term::Error))
        });
        is_whole.get().then_some(term)
    }
}

fn literal(value: &LiteralValue) -> Term {
    match value {
        LiteralValue::Boolean(value) => (**value).into(),
        LiteralValue::Int(value) => (**value).into(),
        LiteralValue::String(value) => Term::Value(value.inner().into()),
        other => Term::Opaque(format!("{other:?}"), Vec::new()),
    }
}

fn text(expression: &IdedExpr) -> Option<&str> {
    match &expression.expr {
        Expr::Literal(LiteralValue::String(text)) => Some(text.inner()),
        _ => None,
    }
}

/// The items of a list that is written out, if it has any.
fn listed(expression: &IdedExpr) -> Option<&[IdedExpr]> {
    let Expr::List(list) = &expression.expr else { return None };
    (!list.elements.is_empty() && list.optional_indices.is_empty()).then_some(&list.elements)
}

/// The loop and the condition of a `filter`.
fn as_filter(expression: &IdedExpr) -> Option<(&ComprehensionExpr, &IdedExpr)> {
    let Expr::Comprehension(it) = &expression.expr else { return None };
    let Expr::Call(step) = &it.loop_step.expr else { return None };
    let [condition, IdedExpr { expr: Expr::Call(append), .. }, _] = &step.args[..] else {
        return None;
    };
    let keeps_item = matches!(&listed(append.args.last()?)?[0].expr, Expr::Ident(_));
    keeps_item.then_some((it, condition))
}

/// The parent and the name in `a.b` or `a.?b`.
fn selection(expression: &IdedExpr) -> Option<(&IdedExpr, &str)> {
    match &expression.expr {
        Expr::Select(select) if !select.test => Some((&select.operand, &select.field)),
        Expr::Call(call) if call.func_name == cel_op::OPT_SELECT => {
            Some((call.args.first()?, text(call.args.last()?)?))
        }
        _ => None,
    }
}

fn is_optional(chain: &IdedExpr) -> bool {
    selection(chain)
        .is_some_and(|(parent, _)| matches!(chain.expr, Expr::Call(_)) || is_optional(parent))
}
