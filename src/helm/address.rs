//! Where Helm finds a published chart, and how a generated README says so.
//!
//! A version is the same chart wherever it is published, so its address is no part of its content.

use semver::Version;

use super::archive;
use crate::support::files::Files;
use crate::support::shell::quote;

pub const README: &str = "README.md";
/// Stored data: a generated README has one of these two sentences.
const UNPLACED: &str = "`CHART` is this chart's folder, its archive, or its name in a repository.";
const PLACED: &str =
    "These commands name this version where it is published. Its folder or archive works too.";

#[derive(Debug, Clone)]
pub enum Address {
    Registry {
        url: String,
        plain_http: bool,
    },
    /// The URL of the folder that has index.yaml.
    Repository(String),
    /// The URL or the path of the folder that has the archive.
    Folder(String),
}

impl Address {
    /// What names one version to `helm install`.
    pub fn arguments(&self, chart: &str, version: &Version) -> String {
        let below = |url: &str, name: &str| quote(&format!("{}/{name}", url.trim_end_matches('/')));
        match self {
            Self::Registry { url, plain_http } => {
                let flag = if *plain_http { " --plain-http" } else { "" };
                format!("{} --version {version}{flag}", below(url, chart))
            }
            Self::Repository(url) => format!("{chart} --repo {} --version {version}", quote(url)),
            Self::Folder(url) => below(url, &archive::file_name(chart, version)),
        }
    }
}

/// Puts the arguments into the commands of a generated README. Any other README stays as it is.
pub fn put_in(chart: &mut Files, arguments: &str) {
    let Some(content) = chart.get_mut(README) else { return };
    take_out(content);
    if let Some(text) = str::from_utf8(content).ok().filter(|text| text.contains(UNPLACED)) {
        *content = in_commands(&text.replace(UNPLACED, PLACED), "CHART", arguments).into_bytes();
    }
}

/// Undoes [`put_in`].
pub fn take_out(readme: &mut Vec<u8>) {
    let undone = || {
        let text = str::from_utf8(readme).ok()?;
        let (_, command) = text.split_once(PLACED)?.1.split_once("\nhelm install ")?;
        let (arguments, _) = command.split_once(' ')?.1.split_once(" --namespace ")?;
        Some(in_commands(&text.replace(PLACED, UNPLACED), arguments, "CHART"))
    };
    if let Some(text) = undone() {
        *readme = text.into_bytes();
    }
}

fn in_commands(text: &str, old: &str, new: &str) -> String {
    let line = |line: &str| match line.starts_with("helm ") {
        true => line.replacen(&format!(" {old} "), &format!(" {new} "), 1),
        false => line.to_owned(),
    };
    text.split_inclusive('\n').map(line).collect()
}
