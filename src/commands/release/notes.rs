//! What has changed in a release, for each of its readers.

use serde_json::json;

use crate::chart::markdown;
use crate::commands::diff::{Changes, summary};
use crate::publish::Package;
use crate::support::text_diff::Difference;
use crate::yaml::{Node, Writer};

/// GitHub refuses a release whose text is above 125,000 characters.
const MAX_NOTES: usize = 100_000;
/// The annotation is repeated in every index, and in the release Secret.
const MAX_CHANGES: usize = 30;
const MAX_FILES: usize = 10;

fn verdict(changes: Option<&Changes>) -> String {
    match changes {
        None => "The first release.".to_owned(),
        Some(Changes { since, differences, .. }) if differences.is_empty() => {
            format!("The same as {since}, but for its version.")
        }
        Some(Changes { since, findings, .. }) if findings.is_empty() => format!(
            "Since {since}, the chart's files have changed, but not what it installs by default."
        ),
        Some(Changes { since, bump, .. }) => format!("A {bump} change since {since}."),
    }
}

pub fn text(changes: &Changes) -> String {
    summary::text(&changes.findings, &verdict(Some(changes)))
}

pub fn markdown(package: &Package, changes: Option<&Changes>) -> String {
    let findings =
        summary::markdown(changes.map_or(&[], |changes| &changes.findings), &verdict(changes));
    let description = Some(&package.metadata.description)
        .filter(|text| !text.is_empty())
        .map(|text| format!("{}\n\n", markdown::text(text)));
    let mut notes = description.unwrap_or_default() + &findings;
    if notes.len() > MAX_NOTES {
        notes.truncate(
            notes.as_bytes()[..MAX_NOTES].iter().rposition(|byte| *byte == b'\n').unwrap_or(0),
        );
        notes += "\n\nThe rest is too long for this page; `kustochart diff` shows it.\n";
    }
    notes
}

/// Names the files that differ from the published ones.
pub fn changed_files(differences: &[Difference]) -> String {
    let mut text = "These files differ, and --json has their diffs:\n".to_owned();
    text.extend(differences.iter().take(MAX_FILES).map(|own| format!("  {}\n", own.file)));
    if differences.len() > MAX_FILES {
        text += &format!("  and {} more\n", differences.len() - MAX_FILES);
    }
    text
}

/// The changes as Artifact Hub reads them.
pub fn for_artifact_hub(changes: Option<&Changes>) -> String {
    let mut entries = summary::sentences(changes.map_or(&[], |changes| &changes.findings));
    if entries.is_empty() {
        entries.push((if changes.is_some() { "" } else { "added" }, verdict(changes)));
    } else if entries.len() > MAX_CHANGES {
        let more = entries.split_off(MAX_CHANGES - 1).len();
        entries.push(("", format!("And {more} more; see the release notes")));
    }
    let entry = |(kind, description): (&str, String)| {
        let kind = match kind.rsplit('-').next() {
            Some("added" | "gained") => "added",
            Some("removed" | "lost") => "removed",
            _ => "changed",
        };
        json!({"kind": kind, "description": description})
    };
    Writer::document(&Node::from(&entries.into_iter().map(entry).collect::<serde_json::Value>()))
}
