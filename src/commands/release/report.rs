//! What a release has done or would do: for a person, as JSON, and as the outputs of a GitHub step.

use semver::Version;
use serde::Serialize;
use serde_json::json;

use super::commit_back;
use super::plan::{ReleasePlan, Step};
use crate::chart::Identity;
use crate::check::compat::{Bump, Class, Finding};
use crate::check::differences::Difference;
use crate::commands::Outcome;
use crate::config::Project;
use crate::support::diagnostic::Error;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Released {
    dry_run: bool,
    /// Whether anything was published.
    released: bool,
    charts: Vec<Entry>,
    commit: Option<commit_back::Report>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Released,
    Planned,
    Unchanged,
    Refused,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    #[serde(flatten)]
    identity: Identity,
    status: Status,
    /// The archive, if it was written.
    path: Option<String>,
    sha256: Option<String>,
    signed: bool,
    destinations: Vec<Step>,
    old_version: Option<Version>,
    next_version: Option<Version>,
    bump: Option<Bump>,
    findings: Vec<Finding>,
    differences: Vec<Difference>,
    #[serde(skip)]
    evidence: String,
    #[serde(skip)]
    error: Option<Error>,
}

impl Entry {
    fn step(&self, kind: &str) -> Option<&Step> {
        self.destinations.iter().find(|step| step.kind == kind)
    }

    fn digest(&self) -> Option<&str> {
        self.step("oci")?.digest.as_deref()
    }

    /// The image of its bundle, by digest.
    fn bundle_image(&self) -> Option<String> {
        let step = self.step("bundle")?;
        Some(format!("{}@{}", step.location, step.digest.as_ref()?))
    }
}

impl Released {
    pub(super) fn new(
        project: &Project,
        plans: Vec<ReleasePlan>,
        commit: Option<commit_back::Report>,
        dry_run: bool,
        has_acted: bool,
    ) -> Self {
        let entry = |plan: ReleasePlan| {
            let status = match (&plan.refusal, plan.has_work()) {
                (Some(_), _) => Status::Refused,
                (None, false) => Status::Unchanged,
                (None, true) if has_acted => Status::Released,
                (None, true) => Status::Planned,
            };
            let ReleasePlan { chart, package, changes, steps, refusal } = plan;
            let written = package.as_ref().filter(|_| status == Status::Released);
            let (old_version, bump) =
                changes.as_ref().map(|changes| (changes.since.clone(), changes.bump)).unzip();
            let (findings, differences) =
                changes.map(|changes| (changes.findings, changes.differences)).unwrap_or_default();
            Entry {
                identity: chart.identity,
                path: written
                    .map(|package| project.out.join(package.file_name()).display().to_string()),
                signed: written.is_some_and(|package| package.provenance.is_some()),
                sha256: package.map(|package| package.sha256),
                destinations: steps,
                next_version: refusal.as_ref().and_then(|refusal| refusal.next.clone()),
                differences: if status == Status::Refused { differences } else { Vec::new() },
                evidence: refusal
                    .as_ref()
                    .map(|refusal| refusal.evidence.clone())
                    .unwrap_or_default(),
                error: refusal.map(|refusal| refusal.error),
                status,
                old_version,
                bump,
                findings,
            }
        };
        let charts: Vec<Entry> = plans.into_iter().map(entry).collect();
        Self {
            dry_run,
            released: charts.iter().any(|chart| chart.status == Status::Released),
            charts,
            commit,
        }
    }

    pub(super) fn step_outputs(&self) -> String {
        let released: Vec<&Entry> =
            self.charts.iter().filter(|chart| chart.status == Status::Released).collect();
        let brief = |chart: &&Entry| {
            json!({
                "name": chart.identity.name,
                "version": chart.identity.version,
                "path": chart.path,
                "sha256": chart.sha256,
                "digest": chart.digest(),
            })
        };
        let mut lines = format!(
            "released={}\ncharts={}\n",
            self.released,
            released.iter().map(brief).collect::<serde_json::Value>()
        );
        if let Some(first) = released.first().copied().or(self.charts.first()) {
            let Identity { name, version, .. } = &first.identity;
            let digest = first.digest().unwrap_or_default();
            lines += &format!("name={name}\nversion={version}\ndigest={digest}\n");
        }
        lines.extend(
            self.charts
                .iter()
                .find_map(Entry::bundle_image)
                .map(|image| format!("bundle-image={image}\n")),
        );
        lines
    }
}

impl Outcome for Released {
    fn text(&self) -> String {
        let mut text = String::new();
        for chart in &self.charts {
            let Identity { name, version, .. } = &chart.identity;
            let step = match (&chart.old_version, chart.bump) {
                (Some(old), Some(Bump::None)) => format!(", the same as {old}"),
                (Some(old), _)
                    if chart.findings.iter().any(|finding| finding.class == Class::Breaking) =>
                {
                    format!(", with breaking changes since {old}")
                }
                (Some(old), Some(bump)) => format!(", a {bump} change since {old}"),
                _ => String::new(),
            };
            text += &match chart.status {
                Status::Released => format!("Released {name} {version}{step}\n"),
                Status::Planned => format!("Would release {name} {version}{step}\n"),
                Status::Unchanged => {
                    format!("{name} {version} is published already: nothing to do\n")
                }
                Status::Refused => format!("Cannot release {name} {version}\n{}", chart.evidence),
            };
            for Step { kind, location, adds, url, digest } in
                chart.destinations.iter().filter(|step| step.has_work())
            {
                text += &format!("  {kind} {location}\n    {}\n", adds.join("\n    "));
                text.extend(url.iter().map(|url| format!("    now at {url}\n")));
                text.extend(digest.iter().map(|digest| format!("    with digest {digest}\n")));
            }
        }
        if let Some(report) = self
            .commit
            .as_ref()
            .filter(|report| !report.paths.is_empty() && (self.dry_run || report.commit.is_some()))
        {
            let verb = if self.dry_run { "Would commit" } else { "Committed" };
            text += &format!("{verb} {} to {}\n", report.paths.join(", "), report.branch);
        }
        text
    }

    fn objection(&self) -> Option<Error> {
        let errors = self.charts.iter().filter_map(|chart| chart.error.as_ref());
        Error::of_all(
            errors.flat_map(|error| [&error.diagnostic].into_iter().chain(&error.others)).cloned(),
        )
    }
}
