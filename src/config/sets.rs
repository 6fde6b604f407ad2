//! `[[chart.set]]`: other content for a field while conditions hold, or for some text always; or items that stay last.

use super::document::{At, Document};
use super::field_rules::{FieldSelector, field_selector};
use super::scheme::{Grammar, Scheme};
use super::{Condition, file};
use crate::support::diagnostic::{Error, Result};
use crate::support::source::Located;
use crate::yaml::Node;

#[derive(Debug, Clone, Default)]
pub struct Sets {
    pub fields: Vec<SetField>,
    pub texts: Vec<SetText>,
    /// The items of the rules that have `last`.
    pub last: Vec<FieldSelector>,
}

/// A rule that has `when`.
#[derive(Debug, Clone)]
pub struct SetField {
    pub selector: FieldSelector,
    pub when: Vec<Condition>,
    pub to: Located<Node>,
}

/// A rule that has `text`.
#[derive(Debug, Clone)]
pub struct SetText {
    pub selector: FieldSelector,
    pub text: Located,
    pub to: Scheme,
}

impl Sets {
    pub(super) fn resolve(rules: &[At<file::Set>], document: &Document) -> Result<Self> {
        let mut sets = Self::default();
        for rule in rules {
            require_consistent(rule, document)?;
            let targets = rule.target.iter().chain(&rule.targets).collect();
            let selector =
                field_selector(document.place(rule), targets, rule.path.as_ref(), &None, document)?;
            let Some(to) = &rule.to else {
                sets.last.push(selector);
                continue;
            };
            let (to, place) = (Node::from(&**to), document.place(to));
            match &rule.text {
                Some(text) => sets.texts.push(SetText {
                    selector,
                    text: document.setting(text),
                    to: Scheme::parse(
                        Located { value: to.text().to_owned(), place },
                        &Grammar::TEXT,
                    )?,
                }),
                None => sets.fields.push(SetField {
                    selector,
                    when: conditions(rule, document)?,
                    to: Located { value: to, place },
                }),
            }
        }
        Ok(sets)
    }
}

fn require_consistent(rule: &At<file::Set>, document: &Document) -> Result<()> {
    let whole = document.place(rule);
    let (problem, place, help) = match (&rule.text, rule.when.is_empty(), &rule.to) {
        (None, true, None) if rule.last && rule.path.is_some() => return Ok(()),
        (None, true, None) if rule.last => {
            ("this rule has no `path`", whole, "add the path of the items that stay last")
        }
        _ if rule.last => (
            "`last` does not go with `to`, `when` or `text`",
            whole,
            "give `last` a rule of its own",
        ),
        (_, _, None) => ("this rule has neither `to` nor `last = true`", whole, "add one of them"),
        (None, true, _) => (
            "this rule has neither `when` nor `text`",
            whole,
            "add one of them; to change a field for good, patch it in kustomize",
        ),
        (Some(_), false, _) => (
            "`when` does not go with `text`",
            whole,
            "keep `when` to set a whole field under conditions, or `text` to replace a name",
        ),
        (None, ..) if rule.path.is_none() => {
            ("this rule has no `path`", whole, "add the path of the field that it sets")
        }
        (None, _, Some(to)) if to.is_array() || to.is_object() => (
            "`to` is not a scalar",
            document.place(to),
            "write text, a number or a boolean, and give each field a rule of its own",
        ),
        (Some(text), ..) if text.is_empty() => {
            ("`text` is empty", document.place(text), "write the name that is to be replaced")
        }
        (Some(_), _, Some(to)) if !to.is_string() => (
            "`to` is not text",
            document.place(to),
            "write it in quotes, like \"{fullname}-webhook\"",
        ),
        _ => return Ok(()),
    };
    Err(Error::input(problem).at(place).help(help))
}

fn conditions(rule: &At<file::Set>, document: &Document) -> Result<Vec<Condition>> {
    let when = Condition::parse_all(&rule.when, document)?;
    if Condition::contradict(&when) {
        return Err(Error::input("these conditions never hold together")
            .at(document.place(rule))
            .help("all of `when` have to hold; remove one"));
    }
    Ok(when)
}
