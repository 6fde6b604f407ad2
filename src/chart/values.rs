//! The tree of a chart's values, and values.yaml.

use std::collections::HashMap;

use super::ValueSpec;
use crate::helm::Key;
use crate::helm::key::RESERVED;
use crate::support::diagnostic::{Error, Result};
use crate::yaml::Writer;

/// A map of values.yaml, in the order of spec.
#[derive(Debug, Default)]
pub struct Values {
    description: Option<String>,
    /// Whether it may hold keys that are not declared: those of another chart, or of hand-written templates.
    pub is_open: bool,
    members: Vec<(String, Member)>,
    positions: HashMap<String, usize>,
}

#[derive(Debug)]
pub enum Member {
    Value(ValueSpec),
    Group(Values),
}

impl Member {
    fn holds_a_value(&self) -> bool {
        match self {
            Self::Value(_) => true,
            Self::Group(group) => {
                group.is_open || group.members.iter().any(|(_, member)| member.holds_a_value())
            }
        }
    }

    fn specs(&self) -> Vec<&ValueSpec> {
        match self {
            Self::Value(spec) => vec![spec],
            Self::Group(group) => group.members().flat_map(|(_, member)| member.specs()).collect(),
        }
    }
}

impl Values {
    pub fn declare(&mut self, spec: ValueSpec) -> Result<()> {
        let key = spec.key.clone();
        let mut on_the_way = (1..=key.parts().len()).filter_map(|length| {
            self.member_at(&key.parts()[..length]).map(|member| (length, member))
        });
        let taken = on_the_way.find(|(length, member)| {
            matches!(member, Member::Value(_))
                || *length == key.parts().len() && member.holds_a_value()
        });
        if let Some((_, member)) = taken {
            let rival = member.specs().into_iter().max_by_key(|rival| rival.place().is_some());
            return Err(Error::input(format!("two values claim the key `{key}`"))
                .at(rival.and_then(|rival| rival.place()))
                .at(spec.place())
                .help(
                    "choose another key; to free the key of a standard value, `rename` or `drop` it or the group that it is in",
                ));
        }
        if let Some(group) = self.group(&key.parts()[..key.parts().len() - 1]) {
            group.add(key.last(), Member::Value(spec));
        }
        Ok(())
    }

    fn member_at(&self, path: &[String]) -> Option<&Member> {
        let (name, rest) = path.split_first()?;
        match self.member(name)? {
            member if rest.is_empty() => Some(member),
            Member::Group(group) => group.member_at(rest),
            Member::Value(_) => None,
        }
    }

    pub fn find(&mut self, key: &Key) -> Option<&mut Member> {
        self.member_at(key.parts()).filter(|member| member.holds_a_value())?;
        let group = self.group(&key.parts()[..key.parts().len() - 1])?;
        Some(&mut group.members[group.positions[key.last()]].1)
    }

    /// Makes a group that may hold any key.
    pub fn open(&mut self, key: &Key, description: String) {
        if let Some(group) = self.group(key.parts()) {
            group.is_open = true;
            group.description = Some(description).filter(|description| !description.is_empty());
        }
    }

    /// The groups that may hold any key.
    pub fn open_groups(&self) -> Vec<Key> {
        let mut keys = Vec::new();
        for (name, member) in self.members() {
            if let Member::Group(group) = member {
                if group.is_open {
                    keys.push(Key::top(name));
                }
                keys.extend(group.open_groups().iter().map(|key| {
                    key.parts().iter().fold(Key::top(name), |key, part| key.child(part))
                }));
            }
        }
        keys
    }

    /// Whether a key would be within a group that may hold any.
    pub fn is_open_at(&self, key: &Key) -> bool {
        let above = &key.parts()[..key.parts().len() - 1];
        above == ["global"]
            || matches!(self.member_at(above), Some(Member::Group(group)) if group.is_open)
    }

    /// Gives a group of values its heading.
    pub fn describe(&mut self, key: &Key, description: String) {
        if let Some(Member::Group(group)) = self.find(key) {
            group.description = Some(description);
        }
    }

    fn add(&mut self, name: &str, member: Member) {
        match self.positions.get(name) {
            Some(&position) => self.members[position].1 = member,
            None => {
                self.positions.insert(name.to_owned(), self.members.len());
                self.members.push((name.to_owned(), member));
            }
        }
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
        self.positions
            .get(name)
            .map(|&position| &self.members[position].1)
            .filter(|member| member.holds_a_value())
    }

    /// The top-level members, with the chart-wide switches above the workloads.
    fn top_level(&self) -> Vec<(&str, &Member)> {
        let rank = |name: &str| RESERVED.iter().position(|reserved| *reserved == name);
        let mut members: Vec<_> = self.members().collect();
        members.sort_by_key(|(name, _)| (rank(name).or(rank("rbac")), rank(name).is_none()));
        members
    }

    /// Every value, in the order of values.yaml.
    pub fn all(&self) -> Vec<&ValueSpec> {
        self.top_level().into_iter().flat_map(|(_, member)| member.specs()).collect()
    }

    /// The members that hold a value. A workload's other containers come after its own values.
    pub fn members(&self) -> impl Iterator<Item = (&str, &Member)> {
        let mut members: Vec<_> =
            self.members.iter().map(|(name, member)| (name.as_str(), member)).collect();
        members.sort_by_key(|(name, _)| *name == "containers");
        members.into_iter().filter(|(_, member)| member.holds_a_value())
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
            // helm-docs cannot tell the type of a null.
            let hint = if value.default.is_null() {
                format!("({}) ", value.shape.name())
            } else {
                String::new()
            };
            writer.comment(&format!("-- {hint}{}", value.description), indent);
            writer.indent(indent);
            writer.key(name, indent);
            writer.value(&value.default, indent);
        }
        Member::Group(group) => {
            if let Some(description) =
                group.description.as_deref().or_else(|| heading(name, indent))
            {
                writer.comment(description, indent);
            }
            writer.indent(indent);
            writer.key(name, indent);
            writer.out.push_str(if group.members().next().is_some() { "\n" } else { " {}\n" });
            group
                .members()
                .for_each(|(name, member)| write_member(writer, name, member, indent + 2));
        }
    }
}

/// The heading of a group that every chart spells the same.
fn heading(name: &str, indent: usize) -> Option<&'static str> {
    Some(match (name, indent) {
        ("global", 0) => {
            "Settings for the whole release, shared with a parent chart and its other charts."
        }
        ("components", 0) => "The parts of the chart.",
        ("crds", 0) => "The custom resource definitions.",
        ("rbac", 0) => "The permissions of the application.",
        ("serviceAccounts", 0) => "The identities that the pods run as.",
        ("images", 0) => "Images that the application starts by itself.",
        ("services", 0) => "How the application is reached.",
        ("admissionWebhooks", 0) => "How the API server calls the application.",
        ("certificates", 0) => "The TLS certificates.",
        ("monitoring", 0) => "Objects for the Prometheus Operator.",
        ("networkPolicies", 0) => "Limits on the pods' traffic.",

        ("openshift", 0) => "Settings for OpenShift.",
        ("serviceMonitor", 2) => "Scraping through Services.",
        ("podMonitor", 2) => "Scraping of pods.",
        ("prometheusRule", 2) => "Alerts and recording rules.",
        ("containers", 2) => "Its other containers, init containers too.",
        _ => return None,
    })
}
