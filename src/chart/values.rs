//! The tree of a chart's values.

use std::collections::HashMap;

use super::ValueSpec;
use crate::helm::Key;
use crate::helm::key::{NEWER_GROUPS, RESERVED};
use crate::support::diagnostic::{Error, Result};
use crate::yaml::Node;

/// A map of values.yaml, with its members in the order in which they were declared.
#[derive(Debug, Default)]
pub struct Values {
    pub description: Option<String>,
    /// Whether it may hold keys that are not declared: those of another chart, or of hand-written templates.
    pub is_open: bool,
    members: Vec<(String, Member)>,
    positions: HashMap<String, usize>,
    /// The keys of the workloads, in the order in which a reader wants them.
    workloads: Vec<Key>,
    /// The key of each standard value that is renamed, by its standard key.
    renamed: HashMap<Key, Key>,
}

#[derive(Debug)]
pub enum Member {
    Value(Box<ValueSpec>),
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

    pub fn specs(&self) -> Vec<&ValueSpec> {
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
        if let Some(old) = &spec.renamed_from {
            self.renamed.insert(old.value.clone(), key.clone());
        }
        if let Some(group) = self.group(&key.parts()[..key.parts().len() - 1]) {
            group.add(key.last(), Member::Value(spec.into()));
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

    pub fn spec(&self, key: &Key) -> Option<&ValueSpec> {
        if let Member::Value(spec) = self.member_at(key.parts())? { Some(spec) } else { None }
    }

    /// The standard value with a dotted key, wherever it has been moved to, if the chart offers it.
    pub fn standard(&self, key: &str) -> Option<&ValueSpec> {
        let key = Key::of(key);
        self.spec(self.renamed.get(&key).unwrap_or(&key))
            .filter(|spec| spec.is_standard() && *spec.standard_key() == key)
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

    /// Every group at any depth, each before those within it.
    fn all_groups(&self, own_key: Option<&Key>) -> Vec<(Key, &Self)> {
        let mut found = Vec::new();
        for (name, member) in self.members() {
            let Member::Group(group) = member else { continue };
            let key = own_key.map_or_else(|| Key::top(name), |above| above.child(name));
            found.push((key.clone(), group));
            found.extend(group.all_groups(Some(&key)));
        }
        found
    }

    /// The groups that may hold any key.
    pub fn open_groups(&self) -> Vec<Key> {
        self.all_groups(None)
            .into_iter()
            .filter(|(_, group)| group.is_open)
            .map(|(key, _)| key)
            .collect()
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

    pub fn put_in_order(&mut self, workloads: Vec<Key>) {
        self.workloads = workloads;
    }

    /// The top-level members: the first workload, the chart-wide switches, the other workloads, and the rest.
    pub fn top_level(&self) -> Vec<(&str, &Member)> {
        let workloads: HashMap<&str, usize> =
            self.workloads.iter().map(Key::first).zip(0..).collect();
        let reserved = |name: &str| RESERVED.iter().position(|reserved| *reserved == name);
        let rank = |(name, member): &(&str, &Member)| {
            let standard = member.specs().into_iter().find(|spec| spec.is_standard());
            let group = standard.map_or(*name, |spec| spec.standard_key().first());
            match (reserved(name), workloads.get(group)) {
                _ if *name == crate::helm::files::IMAGE_DEFAULTS => (Some(usize::MAX), 0),
                (Some(position), _) => (Some(position), 0),
                (None, Some(0)) => (None, 0),
                (None, Some(position)) => (reserved("rbac"), 1 + position),
                (None, None) => match NEWER_GROUPS.iter().find(|(newer, _)| *newer == group) {
                    Some((_, before)) => (reserved(before), 1),
                    None => (reserved("rbac"), 1),
                },
            }
        };
        let mut members: Vec<_> = self.members().collect();
        members.sort_by_cached_key(rank);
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
}

/// The node that some parts of a key lead to.
pub fn node_at<'n>(root: &'n Node, parts: &[String]) -> Option<&'n Node> {
    parts.iter().try_fold(root, |map, part| map.get(part))
}
