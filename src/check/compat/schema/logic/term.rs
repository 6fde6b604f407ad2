//! Statements about an object. As in CEL, one is true, false, or an error. The constructors work
//! out what is known already, so that statements that differ only in that are equal.

use std::cmp::Ordering;

use crate::yaml::{Data, Node};

/// A name for any one entry of a list or a map.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Entry {
    /// The variable of the loop that lies in so many others.
    Bound(usize),
    /// The entry for which a loop is supposed to fail.
    Witness(usize),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    Field(String),
    Item(Entry),
    MapValue(Entry),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Origin {
    Object,
    /// The object before an update.
    Previous,
    /// A value that no schema describes.
    Computed,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    pub origin: Origin,
    pub steps: Vec<Step>,
}

impl Place {
    pub fn then(&self, step: Step) -> Self {
        Self { origin: self.origin, steps: [&self.steps[..], &[step]].concat() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Op {
    Not,
    And,
    Or,
    If,
    /// Gives -1, 0 or 1. Values without an order are unequal either way.
    Order,
    /// Tells whether an order is among those marked: less, equal, greater.
    Among([bool; 3]),
    Sum,
    Size,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Loop {
    All,
    Count,
    /// A loop that builds a list.
    Other,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Term {
    Error,
    /// A scalar.
    Value(Node),
    /// Whether a field is there. A term asks this only where the field's parent is there.
    Has(Place),
    /// The value of a field. A term reads it only where it is there.
    Field(Place),
    /// Whether a field meets one keyword, which the schema holds.
    Meets(Place, String, Node),
    Op(Op, Vec<Term>),
    /// The terms are what it runs over, and its body.
    Loop(Loop, Entry, Vec<Term>),
    /// A function of which all we know is that equal arguments give equal results.
    Opaque(String, Vec<Term>),
}

pub const LESS: [bool; 3] = [true, false, false];
pub const EQUAL: [bool; 3] = [false, true, false];
pub const GREATER: [bool; 3] = [false, false, true];

impl From<bool> for Term {
    fn from(value: bool) -> Self {
        Self::Value(value.into())
    }
}

impl From<i64> for Term {
    fn from(value: i64) -> Self {
        Self::Value(Data::Int(value).into())
    }
}

impl std::ops::Not for Term {
    type Output = Self;

    fn not(self) -> Self {
        Self::op(Op::Not, vec![self])
    }
}

/// The order of two scalars of one type.
pub fn order(left: &Node, right: &Node) -> Option<Ordering> {
    match (&left.data, &right.data) {
        (Data::Bool(left), Data::Bool(right)) => Some(left.cmp(right)),
        (Data::Int(left), Data::Int(right)) => Some(left.cmp(right)),
        (Data::Str(left), Data::Str(right)) => Some(left.cmp(right)),
        _ => None,
    }
}

impl Term {
    pub fn choice(condition: Self, then: Self, otherwise: Self) -> Self {
        Self::op(Op::If, vec![condition, then, otherwise])
    }

    pub fn compare(left: Self, accepted: [bool; 3], right: Self) -> Self {
        Self::op(Op::Among(accepted), vec![Self::op(Op::Order, vec![left, right])])
    }

    /// How many of the statements are true.
    pub fn count(statements: impl IntoIterator<Item = Self>) -> Self {
        let one_if = |statement| Self::choice(statement, 1.into(), 0.into());
        Self::op(Op::Sum, statements.into_iter().map(one_if).collect())
    }

    pub fn each(kind: Loop, entry: Entry, range: Self, body: Self) -> Self {
        match (kind, &range, body.truth()) {
            (_, Self::Error, _) => Self::Error,
            (Loop::All, Self::Field(_), Some(true)) => true.into(),
            (Loop::Count, Self::Field(_), Some(false)) => 0.into(),
            _ => Self::Loop(kind, entry, vec![range, body]),
        }
    }

    pub fn op(op: Op, mut operands: Vec<Self>) -> Self {
        match (op, &operands[..]) {
            (Op::And | Op::Or, _) => Self::junction(op, operands),
            (Op::If, [condition, _, _]) => match condition.truth() {
                Some(holds) => operands.swap_remove(if holds { 1 } else { 2 }),
                None if condition.is_settled() => Self::Error,
                // The question whether a field is there cannot fail.
                None if matches!(condition, Self::Has(_)) && operands[1] == operands[2] => {
                    operands.swap_remove(1)
                }
                None => Self::Op(op, operands),
            },
            _ if operands.contains(&Self::Error) => Self::Error,
            (Op::Sum, _) => Self::sum(operands),
            (Op::Not, [Self::Op(Op::Not, inner)]) => inner[0].clone(),
            _ => Self::computed(op, &operands).unwrap_or(Self::Op(op, operands)),
        }
    }

    fn computed(op: Op, operands: &[Self]) -> Option<Self> {
        Some(match (op, operands) {
            (Op::Not, [operand]) => (!operand.truth()?).into(),
            (Op::Order, [Self::Value(left), Self::Value(right)]) => {
                (order(left, right)? as i64).into()
            }
            (Op::Among(accepted), [order]) => {
                (*accepted.get(usize::try_from(order.integer()? + 1).ok()?)?).into()
            }
            (Op::Size, [Self::Value(text)]) => (text.as_str()?.chars().count() as i64).into(),
            _ => return None,
        })
    }

    /// One deciding operand settles it, even if another is an error.
    fn junction(op: Op, operands: Vec<Self>) -> Self {
        let deciding = op == Op::Or;
        let mut open = Self::flattened(op, operands);
        if open.contains(&deciding.into()) {
            return deciding.into();
        }
        open.retain(|operand| operand.truth().is_none());
        match &open[..] {
            [] => (!deciding).into(),
            _ if open.iter().all(Self::is_settled) => Self::Error,
            [_] => open.remove(0),
            _ => Self::Op(op, open),
        }
    }

    fn sum(operands: Vec<Self>) -> Self {
        let (numbers, mut open): (Vec<_>, Vec<_>) =
            Self::flattened(Op::Sum, operands).into_iter().partition(|it| it.integer().is_some());
        match numbers.iter().filter_map(Self::integer).try_fold(0, i64::checked_add) {
            None => return Self::Error,
            Some(0) if !open.is_empty() => {}
            Some(total) => open.push(total.into()),
        }
        if open.len() == 1 { open.remove(0) } else { Self::Op(Op::Sum, open) }
    }

    fn flattened(op: Op, operands: Vec<Self>) -> Vec<Self> {
        let parts = |operand| match operand {
            Self::Op(inner, parts) if inner == op => parts,
            whole => vec![whole],
        };
        operands.into_iter().flat_map(parts).collect()
    }

    pub fn is_settled(&self) -> bool {
        matches!(self, Self::Error | Self::Value(_))
    }

    pub fn truth(&self) -> Option<bool> {
        if let Self::Value(Node { data: Data::Bool(it), .. }) = self { Some(*it) } else { None }
    }

    pub fn integer(&self) -> Option<i64> {
        if let Self::Value(Node { data: Data::Int(it), .. }) = self { Some(*it) } else { None }
    }

    /// Applies a function to each value that a term may choose.
    pub fn in_each_case(&self, apply: &impl Fn(&Self) -> Self) -> Self {
        match self {
            Self::Error => Self::Error,
            Self::Op(Op::If, parts) => Self::choice(
                parts[0].clone(),
                parts[1].in_each_case(apply),
                parts[2].in_each_case(apply),
            ),
            value => apply(value),
        }
    }

    fn parts(&self) -> &[Self] {
        match self {
            Self::Op(_, parts) | Self::Loop(_, _, parts) | Self::Opaque(_, parts) => parts,
            _ => &[],
        }
    }

    pub fn size(&self) -> usize {
        1 + self.parts().iter().map(Self::size).sum::<usize>()
    }

    pub fn places(&self) -> Vec<&Place> {
        match self {
            Self::Has(place) | Self::Field(place) | Self::Meets(place, ..) => vec![place],
            _ => self.parts().iter().flat_map(Self::places).collect(),
        }
    }

    /// Says of one entry what the term says of another.
    pub fn rename(&mut self, from: Entry, to: Entry) {
        match self {
            Self::Has(place) | Self::Field(place) | Self::Meets(place, ..) => {
                for step in &mut place.steps {
                    if let Step::Item(entry) | Step::MapValue(entry) = step
                        && *entry == from
                    {
                        *entry = to;
                    }
                }
            }
            Self::Loop(_, variable, parts) if *variable == from => parts[0].rename(from, to),
            Self::Op(_, parts) | Self::Loop(_, _, parts) | Self::Opaque(_, parts) => {
                parts.iter_mut().for_each(|part| part.rename(from, to));
            }
            Self::Error | Self::Value(_) => {}
        }
    }
}
