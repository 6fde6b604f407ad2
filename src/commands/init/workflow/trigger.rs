//! The pushes that start a release.

use std::collections::BTreeSet;
use std::fmt;

use crate::config::{Project, VersionSource};
use crate::support::diagnostic::listing;
use crate::system::git::Repository;

pub enum Trigger {
    Branch(String),
    /// A chart whose version is a tag's is released for tags alone, not for each commit between.
    Tags(BTreeSet<String>),
}

impl Trigger {
    pub fn of(project: &Project, repository: &Repository) -> Self {
        let patterns: BTreeSet<String> = (project.charts.iter())
            .filter(|chart| matches!(chart.version, VersionSource::Git))
            .map(|chart| chart.tag_pattern.clone())
            .collect();
        if !patterns.is_empty() {
            return Self::Tags(patterns);
        }
        let remote = project.publish.remote.as_deref().unwrap_or("origin");
        Self::Branch(repository.default_branch(remote).unwrap_or_else(|| "main".into()))
    }

    pub fn to_yaml(&self) -> String {
        let (key, filters): (_, Vec<_>) = match self {
            Self::Branch(name) => ("branches", vec![escaped(name)]),
            Self::Tags(patterns) => ("tags", patterns.iter().map(|glob| filter(glob)).collect()),
        };
        format!("{key}: {}", serde_json::json!(filters))
    }
}

/// A glob of git's as a filter of GitHub's, which has no sign for one character.
fn filter(glob: &str) -> String {
    escaped(&glob.replace('?', "*"))
}

/// In a filter, `+` repeats the character before it and `!` negates. No ref has the other signs.
fn escaped(name: &str) -> String {
    name.replace('+', r"\+").replace('!', r"\!")
}

impl fmt::Display for Trigger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Branch(name) => write!(f, "on each push to {name}"),
            Self::Tags(patterns) => write!(f, "for each tag {}", listing(patterns)),
        }
    }
}
