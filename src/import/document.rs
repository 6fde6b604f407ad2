//! Writes release.toml, and remembers what each line is for, so that an error can be traced to its cause.

use std::collections::BTreeSet;
use std::ops::Range;

use super::layer::Layer;
use crate::helm::Key;
use crate::yaml::{Data, Node};

const WIDTH: usize = 100;

/// A glob also takes what the manifests gain later, so a few objects are named one by one.
const FEWEST_FOR_A_GLOB: usize = 5;

/// What to give up if the build refuses a line.
#[derive(Debug, Clone, PartialEq)]
pub enum Owner {
    /// The line itself, by its text.
    Line(String),
    /// The way in which this key is said.
    Key(Key),
    Option(Key),
}

/// A rule, such as a `[[chart.expose]]`.
#[derive(Debug, Clone, PartialEq)]
pub struct Table {
    name: &'static str,
    fields: Vec<(&'static str, toml::Value)>,
}

impl Table {
    pub fn new(name: &'static str) -> Self {
        Self { name, fields: Vec::new() }
    }

    pub fn is(&self, name: &str) -> bool {
        self.name == name
    }

    /// A rule of the same kind, with no fields yet.
    pub fn emptied(&self) -> Self {
        Self::new(self.name)
    }

    /// An empty text is left out.
    pub fn with(self, key: &'static str, value: impl Into<toml::Value>) -> Self {
        self.with_some(key, Some(value.into()).filter(|value| value.as_str() != Some("")))
    }

    pub fn with_some(mut self, key: &'static str, value: Option<impl Into<toml::Value>>) -> Self {
        self.fields.extend(value.map(|value| (key, value.into())));
        self
    }

    /// The fields of `other` follow.
    pub fn and(mut self, other: &Self) -> Self {
        self.fields.extend(other.fields.iter().cloned());
        self
    }

    /// A glob stands for several objects that are all of their kind.
    pub fn targets(self, targets: BTreeSet<String>, layer: &Layer) -> Self {
        let shortened = targets.iter().map(|target| {
            let kind = target.split('/').next().unwrap_or_default();
            let mut peers = layer.members.iter().filter(|member| member.id.kind == kind);
            let is_whole_kind = peers.clone().count() >= FEWEST_FOR_A_GLOB
                && peers.all(|member| targets.contains(&member.target()));
            if is_whole_kind { format!("{kind}/*") } else { target.clone() }
        });
        match Vec::from_iter(shortened.collect::<BTreeSet<_>>()).as_slice() {
            [only] => self.with("target", only.as_str()),
            several => self.with("targets", several.to_vec()),
        }
    }

    fn text(&self) -> String {
        let lines = self.fields.iter().map(|(key, value)| assignment(key, value));
        format!("\n[[chart.{}]]\n{}", self.name, lines.collect::<String>())
    }
}

/// Adds a target to a rule, which is added too if it is new. The rules stay in the order in which they came.
pub fn add_target<R: PartialEq>(rules: &mut Vec<(R, BTreeSet<String>)>, rule: R, target: String) {
    match rules.iter_mut().find(|(known, _)| *known == rule) {
        Some((_, targets)) => _ = targets.insert(target),
        None => rules.push((rule, [target].into())),
    }
}

/// TOML has no null, so entries that hold one are left out.
pub fn to_toml(node: &Node) -> Option<toml::Value> {
    Some(match &node.data {
        Data::Null => return None,
        Data::Bool(value) => (*value).into(),
        Data::Int(value) => (*value).into(),
        Data::Float(value) => (*value).into(),
        Data::Str(text) => text.as_str().into(),
        Data::List(items) => items.iter().filter_map(to_toml).collect::<Vec<_>>().into(),
        Data::Map(entries) => {
            let set =
                entries.iter().filter_map(|(key, value)| Some((key.to_string(), to_toml(value)?)));
            set.collect::<toml::Table>().into()
        }
    })
}

pub fn quoted(text: impl ToString) -> String {
    toml::Value::from(text.to_string()).to_string()
}

/// A list that is too long for one line has one item on each.
pub fn assignment(key: &str, value: &toml::Value) -> String {
    let line = format!("{key} = {value}\n");
    match value.as_array().filter(|_| line.len() > WIDTH) {
        Some(items) => format!(
            "{key} = [\n{}]\n",
            items.iter().map(|item| format!("  {item},\n")).collect::<String>()
        ),
        None => line,
    }
}

pub struct Document<'a> {
    pub text: String,
    owners: Vec<(Range<usize>, Owner)>,
    /// The lines that a build has refused.
    refused: &'a BTreeSet<String>,
    /// A comment and a table's header, which are written before the next line, if one comes.
    heading: String,
}

impl<'a> Document<'a> {
    pub fn new(start: &str, refused: &'a BTreeSet<String>) -> Self {
        Self { text: start.to_owned(), owners: Vec::new(), refused, heading: String::new() }
    }

    /// Comments on the line that follows.
    pub fn comment(&mut self, comment: &str) {
        self.heading = comment.lines().map(|line| format!("# {line}\n")).collect();
    }

    /// Starts a table such as `[chart.names]`, or with no name a run of rules.
    pub fn section(&mut self, comment: &str, table: Option<&str>) {
        self.comment(comment);
        self.heading.insert(0, '\n');
        self.heading.extend(table.map(|table| format!("[chart.{table}]\n")));
    }

    /// Writes a line without which there is no chart.
    pub fn needed(&mut self, key: &str, value: impl Into<toml::Value>) {
        self.text += &std::mem::take(&mut self.heading);
        self.text += &assignment(key, &value.into());
    }

    /// Writes a line. With no owner, it is left out once the build has refused it.
    pub fn line(&mut self, key: &str, value: impl Into<toml::Value>, owner: Option<Owner>) {
        self.push(assignment(key, &value.into()), owner);
    }

    /// Writes a setting under its comment, unless it is empty.
    pub fn setting(&mut self, comment: &str, key: &str, value: impl Into<toml::Value>) {
        let value = value.into();
        if value.as_str() != Some("") && value.as_array().is_none_or(|items| !items.is_empty()) {
            self.comment(comment);
            self.line(key, value, None);
            self.heading.clear();
        }
    }

    /// Writes a list in which each item has a line of its own, and so an owner.
    pub fn list(&mut self, comment: &str, key: &str, items: Vec<(String, Option<Owner>)>) {
        self.comment(comment);
        self.heading += &format!("{key} = [\n");
        for (item, owner) in items {
            self.push(format!("  {},\n", quoted(item)), owner);
        }
        if std::mem::take(&mut self.heading).is_empty() {
            self.text += "]\n";
        }
    }

    pub fn table(&mut self, table: &Table, owner: Option<Owner>) {
        self.push(table.text(), owner);
    }

    pub fn needed_table(&mut self, table: &Table) {
        self.text += &table.text();
    }

    fn push(&mut self, text: String, owner: Option<Owner>) {
        if self.refused.contains(&text) {
            return;
        }
        let heading = std::mem::take(&mut self.heading);
        self.text += &heading;
        let start = self.text.len();
        self.text += if heading.is_empty() { &text } else { text.trim_start_matches('\n') };
        self.owners.push((start..self.text.len(), owner.unwrap_or(Owner::Line(text))));
    }

    pub fn owner_at(&self, offset: usize) -> Option<&Owner> {
        self.owners.iter().find(|(span, _)| span.contains(&offset)).map(|(_, owner)| owner)
    }
}
