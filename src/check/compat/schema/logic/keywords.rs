//! Reads `allOf`, `anyOf`, `oneOf`, `not` and the keywords in them as a statement.

use super::super::lookup::{Descent, is_nullable};
use super::fields::{Fields, Member, literal};
use super::term::{EQUAL, Entry, Loop, Op, Term};
use crate::yaml::Node;

/// The search has a case for each member of an enum, so a longer one is only compared as a whole.
const MAX_MEMBERS: usize = 64;

/// Keywords that say how values are stored or merged, which no statement about a value decides.
const STORAGE: [&str; 2] = ["nullable", "x-kubernetes-"];

/// That a value passes a schema. `depth` counts the loops around it.
pub fn statement(fields: &Fields, value: &Term, schema: &Node, depth: usize) -> Term {
    let part = |keyword: &str| {
        value.in_each_case(&|value| {
            of_keyword(fields, value, schema, keyword, depth).unwrap_or_else(|| {
                let inputs = [value.clone(), literal(&schema[keyword])];
                let defaults = fields.new_defaults.iter().map(|name| literal(&Node::from(*name)));
                Term::Opaque(keyword.into(), inputs.into_iter().chain(defaults).collect())
            })
        })
    };
    Term::op(Op::And, schema.keys().map(part).collect())
}

/// `None` stands for a keyword that cannot be followed into this value.
fn of_keyword(
    fields: &Fields,
    value: &Term,
    schema: &Node,
    keyword: &str,
    depth: usize,
) -> Option<Term> {
    let asked = &schema[keyword];
    let branches = || asked.items().iter().map(|branch| statement(fields, value, branch, depth));
    Some(match keyword {
        _ if STORAGE.iter().any(|start| keyword.starts_with(start)) => return None,
        _ if asked.is_null() => true.into(),
        "allOf" => Term::op(Op::And, branches().collect()),
        "anyOf" => Term::op(Op::Or, branches().collect()),
        "oneOf" => Term::compare(Term::count(branches()), EQUAL, 1.into()),
        "not" => !statement(fields, value, asked, depth),
        // Here a type may only spell out `x-kubernetes-int-or-string`, as an `anyOf` of the two.
        "type" => true.into(),
        "required" => {
            let is_there = |name: &Node| Some(member(fields, value, name.text())?.is_there);
            Term::op(Op::And, asked.items().iter().map(is_there).collect::<Option<_>>()?)
        }
        "properties" => {
            let passes = |name: &str| {
                let Member { is_there, value } = member(fields, value, name)?;
                let passes = statement(fields, &value, &asked[name], depth);
                Some(Term::choice(is_there, passes, true.into()))
            };
            Term::op(Op::And, asked.keys().map(passes).collect::<Option<_>>()?)
        }
        "items" => {
            fields.typed(value, "array")?;
            let entry = Entry::Bound(depth);
            let passes = statement(fields, &fields.item(value, entry), asked, depth + 1);
            Term::each(Loop::All, entry, value.clone(), passes)
        }
        "enum"
            if asked.items().len() <= MAX_MEMBERS
                && ["string", "integer"].iter().any(|it| fields.typed(value, it).is_some()) =>
        {
            fields.is_one_of(value, asked.items().iter().map(literal))
        }
        // A default below an object changes what it equals, and how large it is.
        "enum" | "minProperties" | "maxProperties" if !fields.new_defaults.is_empty() => {
            return None;
        }
        _ => fields.meets(value, schema, keyword),
    })
}

/// To these keywords a field that is null is there, unlike to CEL, so such a field is left out.
fn member(fields: &Fields, parent: &Term, name: &str) -> Option<Member> {
    let field = fields.typed(parent, "object")?.1.descend(Descent::Field(name));
    fields.known_member(parent, name).filter(|_| !field.is_some_and(|it| is_nullable(it.node)))
}
