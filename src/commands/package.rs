//! `kustochart package`: writes each chart's archive, straight from the manifests.

use serde::Serialize;

use super::{Outcome, Session, locks};
use crate::chart::Identity;
use crate::config::Project;
use crate::helm::archive;
use crate::support::diagnostic::{Result, Severity, refuse};
use crate::support::digest::sha256;
use crate::support::parallel;
use crate::system::output::Output;

#[derive(Serialize)]
pub struct Packaged {
    charts: Vec<Archive>,
}

#[derive(Serialize)]
struct Archive {
    #[serde(flatten)]
    identity: Identity,
    path: String,
    objects: usize,
    bytes: usize,
    sha256: String,
}

pub fn run(project: &Project, session: &mut Session) -> Result<Packaged> {
    let time = archive::timestamp()?;
    session.stops_at = Some(Severity::StopsWriting);
    session.require_no_drift(project)?;
    let charts = session.generate_all(project)?;
    refuse(charts.iter().flat_map(|chart| &chart.faults), Severity::StopsWriting)?;
    let output = Output::open(&project.out)?;
    let mut archives = Vec::new();
    for mut chart in charts {
        let name = archive::file_name(&chart.identity.name, &chart.identity.version);
        // Freeing large manifests takes a while, so it happens while the tar is put together.
        let blueprint = chart.blueprint.take();
        let bytes = parallel::join(
            || archive::pack(&chart.identity.name, &chart.files, time),
            || drop(blueprint),
        )
        .0?;
        output.replace_file(&name, &bytes)?;
        locks::save(&chart)?;
        archives.push(Archive {
            identity: chart.identity,
            path: project.out.join(name).display().to_string(),
            objects: chart.objects,
            bytes: bytes.len(),
            sha256: sha256(&bytes),
        });
    }
    Ok(Packaged { charts: archives })
}

impl Outcome for Packaged {
    fn text(&self) -> String {
        self.charts
            .iter()
            .map(|archive| format!("{}  sha256:{}\n", archive.path, archive.sha256))
            .collect()
    }
}
