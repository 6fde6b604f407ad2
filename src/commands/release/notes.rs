//! What has changed in a release, for each of its readers.

use serde_json::json;

use crate::chart::{Chart, markdown};
use crate::check::compat::{Class, Finding};
use crate::check::differences::Difference;
use crate::commands::diff::sections::Waived;
use crate::commands::diff::{Changes, comment, summary};
use crate::helm;
use crate::publish::Package;
use crate::support::shell;
use crate::yaml::{Node, Writer};

/// GitHub refuses a release whose text is above 125,000 characters.
const MAX_NOTES: usize = 100_000;
/// The annotation is repeated in every index, and in the release Secret.
const MAX_CHANGES: usize = 30;
const MAX_FILES: usize = 10;

/// The labels and annotations in which tools leave their own version, or a hash of something else.
const NOISE: [&str; 5] = [
    "app.kubernetes.io/version]",
    "builder]",
    "checksum/",
    "controller-gen.kubebuilder.io/version]",
    "helm.sh/chart]",
];

/// The findings that mean something to whoever installs the chart.
fn worth_telling(changes: Option<&Changes>) -> Vec<Finding> {
    let is_noise = |Finding { kind, item, detail, .. }: &Finding| {
        let is_metadata = item.contains("annotations.") || item.contains("labels.");
        *kind == "descriptions-changed"
            || *kind == "object-changed"
                && is_metadata
                && detail.changes.iter().all(|change| change.security.is_none())
                && NOISE.iter().any(|mark| item.contains(mark))
    };
    changes
        .iter()
        .flat_map(|changes| &changes.findings)
        .filter(|finding| !is_noise(finding))
        .cloned()
        .collect()
}

fn verdict(changes: Option<&Changes>) -> String {
    match changes {
        None => "The first release.".to_owned(),
        Some(Changes { since, findings, .. })
            if findings.iter().any(|finding| finding.class == Class::Breaking) =>
        {
            format!("This release has breaking changes since {since}.")
        }
        Some(Changes { since, differences, .. }) if differences.is_empty() => {
            format!("The same as {since}, but for its version.")
        }
        Some(Changes { since, .. }) if worth_telling(changes).is_empty() => {
            format!(
                "Since {since}, the chart's files have changed, but not what it does by default."
            )
        }
        Some(Changes { since, bump, .. }) => format!("A {bump} change since {since}."),
    }
}

pub fn text(changes: &Changes) -> String {
    summary::text(&changes.findings, &verdict(Some(changes)))
}

/// `address` is what names the version to Helm.
pub fn markdown(
    chart: &Chart,
    package: &Package,
    changes: Option<&Changes>,
    address: &str,
) -> String {
    let summary = summary::markdown(&worth_telling(changes), &verdict(changes), Waived::InPlace);
    let mut notes = comment::cut(summary, MAX_NOTES);
    notes += "\n### Install\n\n";
    if !package.metadata.description.is_empty() {
        notes += &format!("{}\n\n", markdown::text(&package.metadata.description));
    }
    match package.metadata.r#type.as_str() {
        "library" => {
            notes + "This is a library: list it among the `dependencies` of another chart.\n"
        }
        _ => format!("{notes}```sh\n{}\n```\n", install_command(chart, address)),
    }
}

/// The same as in a generated README.
fn install_command(chart: &Chart, address: &str) -> String {
    let (release, blueprint) = (helm::release_name(&chart.identity.name), chart.blueprint.as_ref());
    let namespace =
        blueprint.and_then(|blueprint| blueprint.notes.namespace.as_ref()).unwrap_or(&release);
    let command =
        format!("helm install {release} {address} --namespace {namespace} --create-namespace");
    let required = blueprint
        .iter()
        .flat_map(|blueprint| &blueprint.values)
        .filter(|(spec, _)| spec.must_be_given);
    required.fold(command, |command, (spec, _)| {
        format!("{command} \\\n  --set {}=…", shell::quote(&spec.key.to_string()))
    })
}

/// Names the files that differ from the published ones.
pub fn changed_files(differences: &[Difference]) -> String {
    let mut text = "These files differ, and --json has their diffs:\n".to_owned();
    text.extend(
        differences.iter().take(MAX_FILES).map(|difference| format!("  {}\n", difference.file)),
    );
    if differences.len() > MAX_FILES {
        text += &format!("  and {} more\n", differences.len() - MAX_FILES);
    }
    text
}

/// The changes as Artifact Hub reads them.
pub fn for_artifact_hub(changes: Option<&Changes>) -> String {
    let mut entries = summary::sentences(&worth_telling(changes));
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
