//! The values of a chart. Each is declared once, by the rule that reads it.

use std::collections::HashMap;

use serde_json::json;

use crate::analysis::keys::RESERVED;
use crate::diagnostic::{Error, Result};
use crate::template::{Expr, Key};
use crate::yaml::{Node, Writer};

#[derive(Debug, Clone)]
pub struct Declaration {
    pub key: Key,
    pub default: Node,
    pub description: String,
    pub schema: serde_json::Value,
}

/// A map of values.yaml, in the order of declaration.
#[derive(Debug, Default)]
pub struct Values {
    description: Option<String>,
    members: Vec<(String, Member)>,
    positions: HashMap<String, usize>,
}

#[derive(Debug)]
pub enum Member {
    Value(Declaration),
    Group(Values),
}

impl Values {
    /// Declares a value, and gives the expression that reads it.
    pub fn declare(&mut self, declaration: Declaration) -> Result<Expr> {
        let key = declaration.key.clone();
        let free = key.parts().split_last().and_then(|(name, above)| {
            Some((self.group(above).filter(|group| !group.positions.contains_key(name))?, name))
        });
        let (group, name) = free.ok_or_else(|| {
            Error::input(format!("the value key `{key}` is taken")).help("choose another")
        })?;
        group.add(name, Member::Value(declaration));
        Ok(Expr::Value(key))
    }

    pub fn switch(&mut self, key: Key, default: bool, description: &str) -> Result<Expr> {
        self.declare(Declaration {
            key,
            default: default.into(),
            description: description.into(),
            schema: json!({"type": "boolean"}),
        })
    }

    /// Gives a group of values its heading.
    pub fn describe(&mut self, key: &Key, description: String) {
        if let Some(group) = self.group(key.parts()) {
            group.description = Some(description);
        }
    }

    fn add(&mut self, name: &str, member: Member) {
        self.positions.insert(name.to_owned(), self.members.len());
        self.members.push((name.to_owned(), member));
    }

    /// The group at a path, made if need be; `None` if a value is in the way.
    fn group(&mut self, path: &[String]) -> Option<&mut Self> {
        let Some((name, rest)) = path.split_first() else { return Some(self) };
        if !self.positions.contains_key(name) {
            self.add(name, Member::Group(Self::default()));
        }
        match &mut self.members[self.positions[name]].1 {
            Member::Group(group) => group.group(rest),
            Member::Value(_) => None,
        }
    }

    pub fn member(&self, name: &str) -> Option<&Member> {
        self.positions.get(name).map(|&position| &self.members[position].1)
    }

    /// The members that hold a value, with the chart-wide switches above the workloads.
    fn top_level(&self) -> Vec<(&str, &Member)> {
        let rank = |name: &str| RESERVED.iter().position(|reserved| *reserved == name);
        let mut members: Vec<_> = self.members().collect();
        members.sort_by_key(|(name, _)| (rank(name).or(rank("rbac")), rank(name).is_none()));
        members
    }

    pub fn members(&self) -> impl Iterator<Item = (&str, &Member)> {
        let members = self.members.iter().map(|(name, member)| (name.as_str(), member));
        members.filter(|(_, member)| !matches!(member, Member::Group(group) if group.members().next().is_none()))
    }

    pub fn to_yaml(&self) -> String {
        to_yaml(self.top_level())
    }
}

/// values.yaml, with comments in the form that helm-docs reads.
pub fn to_yaml<'a>(members: impl IntoIterator<Item = (&'a str, &'a Member)>) -> String {
    let mut writer = Writer::default();
    for (name, member) in members {
        if !writer.out.is_empty() {
            writer.out.push('\n');
        }
        write_member(&mut writer, name, member, 0);
    }
    if writer.out.is_empty() { "{}\n".to_owned() } else { writer.out }
}

fn write_member(writer: &mut Writer, name: &str, member: &Member, indent: usize) {
    match member {
        Member::Value(value) => {
            writer.comment(&format!("-- {}", value.description), indent);
            writer.indent(indent);
            writer.key(name, indent);
            writer.value(&value.default, indent);
        }
        Member::Group(group) => {
            if let Some(description) = &group.description {
                writer.comment(description, indent);
            }
            writer.indent(indent);
            writer.key(name, indent);
            writer.out.push('\n');
            group
                .members()
                .for_each(|(name, member)| write_member(writer, name, member, indent + 2));
        }
    }
}
