//! `[[chart.option]]`: the features of a chart that are written in kustomize.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value;

use super::document::{At, Document};
use super::file::{self, OptionDefault};
use super::{Input, by_key, inputs, value_key};
use crate::helm::{Key, key};
use crate::support::diagnostic::{Error, Result, listing};
use crate::support::source::Located;
use crate::yaml;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The order is the one in which kustomize applies them.
    pub list: Vec<ChartOption>,
    pub values: Vec<OptionValue>,
}

/// One way to build the manifests differently.
#[derive(Debug, Clone)]
pub struct ChartOption {
    pub key: Located<Key>,
    /// The member of the enum. A switch has none.
    pub member: Option<String>,
    pub description: String,
    pub add: Vec<Input>,
    /// If there are any, these take the place of the chart's own.
    pub manifests: Vec<Input>,
}

/// The switch of one option, or the enum of several.
#[derive(Debug, Clone)]
pub struct OptionValue {
    pub key: Located<Key>,
    pub description: String,
    pub default: Value,
    /// What the value is for the plain manifests.
    pub off: Value,
    /// A switch has no members.
    pub members: Vec<String>,
}

/// The position of an option in [`Options::list`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct OptionIdx(pub usize);

/// Options that are on together.
pub type OptionSet = BTreeSet<OptionIdx>;

impl ChartOption {
    /// What the value is while the option is on.
    pub fn on(&self) -> Value {
        self.member.as_deref().map_or(true.into(), Value::from)
    }
}

/// An option is spelt as a condition of `when` is.
impl fmt::Display for ChartOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.member {
            Some(member) => write!(f, "{}={member}", self.key.value),
            None => write!(f, "{}", self.key.value),
        }
    }
}

impl std::ops::Index<OptionIdx> for Options {
    type Output = ChartOption;

    fn index(&self, position: OptionIdx) -> &ChartOption {
        &self.list[position.0]
    }
}

impl Options {
    pub(super) fn resolve(tables: &[At<file::ChartOption>], document: &Document) -> Result<Self> {
        let all = tables
            .iter()
            .map(|table| Ok((table, option(table, document)?)))
            .collect::<Result<Vec<Table>>>()?;
        let values = by_key(&all, |(_, option)| &option.key)
            .iter()
            .map(|group| value(group, document))
            .collect::<Result<_>>()?;
        let list =
            all.into_iter().map(|(_, option)| option).filter(|option| !is_plain(option)).collect();
        Ok(Self { list, values })
    }

    pub fn positions(&self) -> impl Iterator<Item = OptionIdx> + use<> {
        (0..self.list.len()).map(OptionIdx)
    }

    /// Names some options for a message, as "`a`, `b` and `c`".
    pub fn describe(&self, set: &OptionSet) -> String {
        let names: Vec<String> = set.iter().map(|&option| format!("`{}`", self[option])).collect();
        match names.split_last() {
            Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
            _ => names.concat(),
        }
    }

    /// The start of a message that holds only with some options on.
    pub fn lead_in(&self, set: &OptionSet) -> String {
        if set.is_empty() { String::new() } else { format!("with {} on, ", self.describe(set)) }
    }

    /// Adds to an error that it only arises with some options on.
    pub fn blame(&self, set: &OptionSet, mut error: Error) -> Error {
        error.diagnostic.message.insert_str(0, &self.lead_in(set));
        set.iter().fold(error, |error, &option| error.at(self[option].key.place.clone()))
    }
}

type Table<'a> = (&'a At<file::ChartOption>, ChartOption);

/// Whether an option builds the plain manifests. One member of an enum may, to give them a name.
fn is_plain(option: &ChartOption) -> bool {
    option.add.is_empty() && option.manifests.is_empty()
}

fn option(table: &file::ChartOption, document: &Document) -> Result<ChartOption> {
    let folders = listing(table.manifests.iter().chain(&table.add).map(|folder| folder.as_str()));
    let description =
        table.description.clone().unwrap_or_else(|| match table.manifests.is_empty() {
            _ if folders.is_empty() => "Change nothing.".to_owned(),
            true => format!("Add {folders}."),
            false => format!("Install {folders}."),
        });
    let option = ChartOption {
        description,
        key: value_key(&table.value, document.place(&table.value))?,
        member: table.is.as_deref().cloned(),
        add: inputs(&table.add, document),
        manifests: inputs(&table.manifests, document),
    };
    match &table.is {
        Some(member) if !key::is_valid(member) || yaml::resolve(member).is_some() => {
            Err(Error::input(format!("`{member}` cannot be a member of an enum"))
                .at(document.place(member))
                .help("write one word that `--set` takes as text, like \"spanner\""))
        }
        None if is_plain(&option) => {
            Err(changes_nothing(&option).help("give it `add` or `manifests`"))
        }
        _ => Ok(option),
    }
}

pub fn changes_nothing(option: &ChartOption) -> Error {
    Error::input(format!("the option `{option}` changes nothing")).at(option.key.place.clone())
}

fn value(group: &[&Table], document: &Document) -> Result<OptionValue> {
    let key = group[0].1.key.clone();
    let refusal = |first: &ChartOption, second: &ChartOption, problem: &str, help: &str| {
        Err(Error::input(format!("two options of `{}` {problem}", key.value))
            .at(first.key.place.clone())
            .at(second.key.place.clone())
            .help(help))
    };
    for (position, (_, option)) in group.iter().enumerate() {
        for (_, earlier) in &group[..position] {
            if option.member.is_none()
                || earlier.member.is_none()
                || option.member == earlier.member
            {
                return refusal(
                    earlier,
                    option,
                    "cannot be told apart",
                    "give each an `is` of its own, or list all the folders in one `add`",
                );
            } else if is_plain(earlier) && is_plain(option) {
                return refusal(
                    earlier,
                    option,
                    "change nothing",
                    "give one of them `add` or `manifests`",
                );
            }
        }
    }
    if group.iter().all(|(_, option)| is_plain(option)) {
        return Err(changes_nothing(&group[0].1).help("give it `add` or `manifests`"));
    }

    let mut stated: Option<(&ChartOption, Value)> = None;
    for (table, option) in group {
        match (&stated, stated_default(table, option, document)?) {
            (Some((earlier, first)), Some(second)) if *first != second => {
                return refusal(earlier, option, "have different defaults", "remove one `default`");
            }
            (_, Some(default)) => stated = Some((option, default)),
            (_, None) => {}
        }
    }
    let stated = stated.map(|(_, default)| default);
    let mut members: Vec<String> =
        group.iter().filter_map(|(_, option)| option.member.clone()).collect();
    let plain = group.iter().find(|(_, option)| is_plain(option)).map(|(_, option)| option.on());
    let unlisted =
        stated.clone().filter(|default| group.iter().all(|(_, option)| option.on() != *default));
    let off = match (plain, unlisted) {
        _ if members.is_empty() => false.into(),
        (Some(_), Some(default)) => {
            return Err(Error::input(format!(
                "the default {default} is no member of `{}`",
                key.value
            ))
            .at(key.place)
            .help(format!("use one of: {}", listing(members))));
        }
        (Some(plain), None) => plain,
        (None, unlisted) => {
            let off = unlisted.unwrap_or("".into());
            members.insert(0, off.as_str().unwrap_or_default().to_owned());
            off
        }
    };
    Ok(OptionValue {
        key,
        description: description(group, &members),
        default: stated.unwrap_or(off.clone()),
        off,
        members,
    })
}

fn stated_default(
    table: &file::ChartOption,
    option: &ChartOption,
    document: &Document,
) -> Result<Option<Value>> {
    let Some(default) = &table.default else { return Ok(None) };
    match &**default {
        OptionDefault::On(is_on) => Ok(is_on.then(|| option.on())),
        OptionDefault::Member(member) if option.member.is_some() => {
            Ok(Some(member.as_str().into()))
        }
        OptionDefault::Member(_) => Err(Error::input("the default of a switch is true or false")
            .at(document.place(default))
            .help("remove the quotes, or make it an enum with `is`")),
    }
}

fn description(group: &[&Table], members: &[String]) -> String {
    let of_member = |member: &String| match group
        .iter()
        .find(|(_, option)| option.member.as_ref() == Some(member))
    {
        Some((_, option)) => format!("`{member}`: {}", option.description),
        None if member.is_empty() => "Empty: None of these.".to_owned(),
        None => format!("`{member}`: None of the others."),
    };
    let (empty, named): (Vec<_>, Vec<_>) = members.iter().partition(|member| member.is_empty());
    match members {
        [] => group[0].1.description.clone(),
        _ => named.into_iter().chain(empty).map(of_member).collect::<Vec<_>>().join(" "),
    }
}
