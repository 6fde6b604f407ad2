//! `[[chart.set]]`: other content for a field while conditions hold, or for some text always.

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
            let (to, place) = (Node::from(&*rule.to), document.place(&rule.to));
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
    let (whole, to) = (document.place(rule), document.place(&rule.to));
    let (problem, place, help) = match (&rule.text, rule.when.is_empty()) {
        (None, true) => (
            "this rule has neither `when` nor `text`",
            whole,
            "add one of them; to change a field for good, patch it in kustomize",
        ),
        (Some(_), false) => (
            "`when` does not go with `text`",
            whole,
            "keep `when` to set a whole field under conditions, or `text` to replace a name",
        ),
        (None, _) if rule.path.is_none() => {
            ("this rule has no `path`", whole, "add the path of the field that it sets")
        }
        (None, _) if rule.to.is_array() || rule.to.is_object() => (
            "`to` is not a scalar",
            to,
            "write text, a number or a boolean, and give each field a rule of its own",
        ),
        (Some(text), _) if text.is_empty() => {
            ("`text` is empty", document.place(text), "write the name that is to be replaced")
        }
        (Some(_), _) if !rule.to.is_string() => {
            ("`to` is not text", to, "write it in quotes, like \"{fullname}-webhook\"")
        }
        _ => return Ok(()),
    };
    Err(Error::input(problem).at(place).help(help))
}

fn conditions(rule: &At<file::Set>, document: &Document) -> Result<Vec<Condition>> {
    let parsed = rule.when.iter().map(|text| Condition::parse(document.setting(text)));
    let when = parsed.collect::<Result<Vec<_>>>()?;
    if when.iter().any(|one| when.iter().any(|other| one.excludes(other))) {
        return Err(Error::input("these conditions never hold together")
            .at(document.place(rule))
            .help("all of `when` have to hold; remove one"));
    }
    Ok(when)
}
