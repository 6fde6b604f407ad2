//! `kustochart build`: writes each chart's folder, and that of the OLM bundle.

use semver::Version;
use serde::Serialize;

use super::folder::Folder;
use super::{Outcome, Session, locks};
use crate::chart::{Chart, Identity};
use crate::config::Project;
use crate::olm::Bundle;
use crate::support::diagnostic::{Result, Severity, counted, refuse};
use crate::system::output::Output;

#[derive(Serialize)]
pub struct Built {
    charts: Vec<Written<Identity>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) bundle: Option<Written<BundleIdentity>>,
}

#[derive(Serialize)]
pub(super) struct Written<I> {
    #[serde(flatten)]
    identity: I,
    path: String,
    objects: usize,
    /// Files that were in the folder, and are no part of the new chart or bundle.
    removed: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct BundleIdentity {
    pub package: String,
    pub version: Version,
}

pub fn run(project: &Project, session: &mut Session) -> Result<Built> {
    session.stops_at = Some(Severity::StopsWriting);
    let (charts, bundle) = session.generate_all_with_bundle(project)?;
    write(project, &charts, bundle.as_ref(), session)
}

/// Writes no folder unless each may be written.
pub(super) fn write(
    project: &Project,
    charts: &[Chart],
    bundle: Option<&Bundle>,
    session: &mut Session,
) -> Result<Built> {
    let faults = charts
        .iter()
        .flat_map(|chart| &chart.faults)
        .chain(bundle.iter().flat_map(|bundle| &bundle.faults));
    let refusal = refuse(faults, Severity::StopsWriting);
    let of_charts: Vec<Folder> =
        charts.iter().map(|chart| Folder::of_chart(project, chart)).collect();
    let of_bundle = Folder::of_bundle(project, bundle);
    for folder in of_charts.iter().chain(&of_bundle) {
        folder.inspect(&mut session.warnings)?;
    }
    charts.iter().try_for_each(locks::require_writable)?;
    session.heed_warnings()?;
    refusal?;

    let output = Output::open(&project.out)?;
    let mut built = Built { charts: Vec::new(), bundle: None };
    for (chart, folder) in charts.iter().zip(&of_charts) {
        built.charts.push(write_one(folder, chart.identity.clone(), chart.objects, &output)?);
        locks::save(chart)?;
    }
    if let Some((bundle, folder)) = bundle.zip(of_bundle) {
        let identity =
            BundleIdentity { package: bundle.package.clone(), version: bundle.version.clone() };
        built.bundle = Some(write_one(&folder, identity, bundle.objects(), &output)?);
    }
    Ok(built)
}

fn write_one<I>(
    folder: &Folder,
    identity: I,
    objects: usize,
    output: &Output,
) -> Result<Written<I>> {
    let removed = folder.write(output)?;
    Ok(Written { identity, path: folder.path.display().to_string(), objects, removed })
}

impl<I> Written<I> {
    fn lines(&self, name: &str, version: &Version, contents: &str) -> String {
        let first = format!("{}  {name} {version}, {contents}\n", self.path);
        self.removed.iter().fold(first, |text, file| format!("{text}  removed {file}\n"))
    }
}

impl Written<Identity> {
    fn text(&self) -> String {
        let contents = match self.objects {
            0 => "hand-written".to_owned(),
            count => counted(count, "object"),
        };
        self.lines(&self.identity.name, &self.identity.version, &contents)
    }
}

impl Written<BundleIdentity> {
    pub fn text(&self) -> String {
        self.lines(&self.identity.package, &self.identity.version, &counted(self.objects, "object"))
    }
}

impl Outcome for Built {
    fn text(&self) -> String {
        let charts = self.charts.iter().map(|chart| chart.text());
        charts.chain(self.bundle.iter().map(|bundle| bundle.text())).collect()
    }
}
