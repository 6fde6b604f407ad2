//! Looks for an object of which some statements hold and another does not.
//!
//! The search asks one question at a time, such as whether a field is there, and follows each
//! answer until a statement comes out wrong. It may believe in an object that cannot exist, but
//! it rules out none that can.

use super::super::limits;
use super::super::lookup::{Schema, type_of};
use super::fields::{members, schema_at};
use super::term::{Entry, Loop, Op, Term, order};
use crate::yaml::{Data, Node};

/// The bounds of a search: the parts of statements that it goes through, and the entries of lists
/// that it singles out.
const MAX_WORK: usize = 1_000_000;
const MAX_WITNESSES: usize = 6;

/// Whether the premises rule out every object of the schema for which the goal is not true.
pub fn implies(root: Schema, premises: &[Term], goal: &Term) -> bool {
    let premises = premises.iter().map(|premise| (premise.clone(), true));
    let claims = std::iter::once((goal.clone(), false)).chain(premises).collect();
    let mut open = vec![Case { claims, ..Case::default() }];
    let mut work = 0;
    while let Some(mut case) = open.pop() {
        work += case.claims.iter().map(|(claim, _)| claim.size()).sum::<usize>() + case.facts.len();
        if work > MAX_WORK {
            return false;
        }
        if !case.apply_facts() {
            continue;
        }
        let Some((claim, _)) = case.claims.first() else { return false };
        let (question, answers) = first_question(root, claim);
        open.extend(answers.into_iter().filter_map(|answer| case.with(root, question, answer)));
    }
    true
}

/// What is supposed of an object so far.
#[derive(Clone, Default)]
struct Case {
    /// Each statement, and whether it has to be true or must not be. The first is worked on next.
    claims: Vec<(Term, bool)>,
    /// Each question with its answer.
    facts: Vec<(Term, Term)>,
    /// For each witness, the list that it is in.
    witnesses: Vec<Term>,
}

impl Case {
    /// Drops the claims that the facts bear out, and tells whether all others may still hold.
    fn apply_facts(&mut self) -> bool {
        for (claim, wanted) in std::mem::take(&mut self.claims) {
            let claim = self.simplified(&claim);
            if !claim.is_settled() {
                self.claims.push((claim, wanted));
            } else if (claim.truth() == Some(true)) != wanted {
                return false;
            }
        }
        true
    }

    /// Loops and opaque calls are left as they are, since they may bind variables.
    fn simplified(&self, term: &Term) -> Term {
        let term = match term {
            Term::Op(op, parts) => {
                Term::op(*op, parts.iter().map(|it| self.simplified(it)).collect())
            }
            _ => term.clone(),
        };
        let fact = self.facts.iter().find(|(question, _)| *question == term);
        fact.map_or(term, |(_, answer)| answer.clone())
    }

    /// The case with one more answer, unless that contradicts the earlier ones.
    fn with(&self, root: Schema, question: &Term, answer: Term) -> Option<Self> {
        let mut case = self.clone();
        case.facts.push((question.clone(), answer.clone()));
        match question {
            Term::Op(Op::Order, sides) => {
                let reversed = answer.integer().map_or(Term::Error, |order| (-order).into());
                let question = Term::Op(Op::Order, sides.iter().rev().cloned().collect());
                case.facts.push((question, reversed));
                sides.iter().all(|side| case.has_room_for(root, side)).then_some(case)
            }
            Term::Meets(..) => case.keywords_agree().then_some(case),
            Term::Loop(Loop::All, entry, parts) => {
                case.follow_loop(*entry, &parts[0], &parts[1], answer.truth());
                Some(case)
            }
            _ => Some(case),
        }
    }

    /// A loop that holds does so for every witness in its list. One that fails has a witness.
    fn follow_loop(&mut self, entry: Entry, list: &Term, body: &Term, outcome: Option<bool>) {
        let about = |witness: usize, entry: Entry, body: &Term| {
            let mut body = body.clone();
            body.rename(entry, Entry::Witness(witness));
            body
        };
        let witness = self.witnesses.len();
        let of_witness = about(witness, entry, body);
        let failure = match outcome {
            Some(true) => {
                let earlier = (0..witness).filter(|index| self.witnesses[*index] == *list);
                self.claims.splice(0..0, earlier.map(|index| (about(index, entry, body), true)));
                return;
            }
            _ if witness == MAX_WITNESSES => return,
            Some(false) => vec![(!of_witness, true)],
            None if is_always_there(list) => {
                vec![(of_witness.clone(), false), (!of_witness, false)]
            }
            None => return,
        };
        self.witnesses.push(list.clone());
        let holding = self.facts.iter().filter_map(|fact| match fact {
            (Term::Loop(Loop::All, entry, parts), answer)
                if parts[0] == *list && answer.truth() == Some(true) =>
            {
                Some((about(witness, *entry, &parts[1]), true))
            }
            _ => None,
        });
        self.claims.splice(0..0, failure.into_iter().chain(holding));
    }

    /// A field that meets a keyword meets every looser one.
    fn keywords_agree(&self) -> bool {
        let answered = |outcome: bool| {
            self.facts.iter().filter_map(move |(question, answer)| match question {
                Term::Meets(place, keyword, schema) if answer.truth() == Some(outcome) => {
                    Some((place, keyword, schema))
                }
                _ => None,
            })
        };
        !answered(false).any(|(place, keyword, wanted)| {
            answered(true).any(|met| met.0 == place && limits::ensures(met.2, wanted, keyword))
        })
    }

    /// Whether some value stands in all the orders that are supposed between a term and constants.
    fn has_room_for(&self, root: Schema, term: &Term) -> bool {
        let Some(range) = Range::of(root, term) else { return true };
        let orders: Vec<(&Node, i64)> = Vec::from_iter(self.facts.iter().filter_map(|fact| {
            let (Term::Op(Op::Order, sides), answer) = fact else { return None };
            let [subject, Term::Value(constant)] = &sides[..] else { return None };
            (subject == term).then_some((constant, answer.integer()?))
        }));
        let fits = |value: &Node| {
            orders.iter().all(|(constant, wanted)| {
                order(value, constant).is_none_or(|order| order as i64 == *wanted)
            })
        };
        range.samples(orders.iter().map(|(constant, _)| *constant)).iter().any(fits)
    }
}

/// Whether what a loop runs over cannot itself be an error.
fn is_always_there(list: &Term) -> bool {
    matches!(list, Term::Field(_))
}

/// The values of a term that cannot fail, and whose order is known.
#[derive(Clone, Copy)]
enum Range {
    Integers(i64, i64),
    Texts,
}

impl Range {
    fn of(root: Schema, term: &Term) -> Option<Self> {
        let schema = |term: &Term| match term {
            Term::Field(place) => Some(schema_at(root, place)?.node),
            _ => None,
        };
        let integers = |[least, most]: [f64; 2]| Self::Integers(least as i64, most as i64);
        // CEL reads a string with a format as bytes, a time or a duration.
        let plain = |schema: &&Node| type_of(schema) != "string" || schema["format"].is_null();
        match term {
            Term::Value(Node { data: Data::Int(value), .. }) => {
                Some(Self::Integers(*value, *value))
            }
            Term::Value(value) => value.as_str().map(|_| Self::Texts),
            Term::Op(Op::Size, of) => {
                let schema = schema(&of[0]).filter(plain)?;
                let sized =
                    ["string", "array", "object"].into_iter().find(|it| *it == type_of(schema));
                Some(integers(limits::size_range(schema, sized?)))
            }
            _ => match schema(term).filter(plain).map(|schema| (type_of(schema), schema))? {
                ("integer", schema) => Some(integers(limits::integer_range(schema))),
                ("string", _) => Some(Self::Texts),
                _ => None,
            },
        }
    }

    /// The least value, and each constant with the value after it: one from every stretch.
    fn samples<'a>(self, constants: impl Iterator<Item = &'a Node>) -> Vec<Node> {
        match self {
            Self::Integers(least, most) => constants
                .filter_map(|it| if let Data::Int(number) = it.data { Some(number) } else { None })
                .flat_map(|number| [number, number.saturating_add(1)])
                .chain([least])
                .filter(|number| (least..=most).contains(number))
                .map(|number| Data::Int(number).into())
                .collect(),
            Self::Texts => constants
                .filter_map(Node::as_str)
                .flat_map(|text| [text.into(), format!("{text}\0").as_str().into()])
                .chain(["".into()])
                .collect(),
        }
    }
}

/// The innermost part of a statement on which the rest waits, with the answers that it may have.
fn first_question<'t>(root: Schema, statement: &'t Term) -> (&'t Term, Vec<Term>) {
    let truths = vec![false.into(), true.into()];
    let or_error = |answers: Vec<Term>| [answers, vec![Term::Error]].concat();
    let inner = match statement {
        Term::Op(Op::Not | Op::And | Op::Or | Op::If, parts) => {
            parts.iter().find(|part| !part.is_settled()).map(|part| first_question(root, part))
        }
        Term::Op(Op::Among(_), order) => question_in_value(root, &order[0]),
        Term::Has(_) | Term::Meets(..) => return (statement, truths),
        Term::Field(_) => question_in_value(root, statement),
        _ => None,
    };
    inner.unwrap_or_else(|| (statement, or_error(truths)))
}

fn question_in_value<'t>(root: Schema, value: &'t Term) -> Option<(&'t Term, Vec<Term>)> {
    let within = |parts: &'t [Term]| parts.iter().find_map(|part| question_in_value(root, part));
    match value {
        Term::Op(Op::Sum | Op::Size, parts) => within(parts),
        Term::Op(Op::Order, sides) => within(sides).or_else(|| {
            let cannot_fail = matches!(
                [Range::of(root, &sides[0]), Range::of(root, &sides[1])],
                [Some(Range::Texts), Some(Range::Texts)]
                    | [Some(Range::Integers(..)), Some(Range::Integers(..))]
            );
            let orders = (-1..=1).map(Term::from);
            Some((value, orders.chain((!cannot_fail).then_some(Term::Error)).collect()))
        }),
        Term::Op(..) | Term::Has(_) | Term::Meets(..) | Term::Loop(Loop::All, ..) => {
            Some(first_question(root, value))
        }
        _ => Some((value, members(root, value)?.into_iter().map(Term::Value).collect())),
    }
}
