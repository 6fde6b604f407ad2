//! Holds a project's OLM bundle against the one that a version was published with.

use semver::Version;

use super::Session;

use crate::check::differences::{self, Difference};
use crate::config::{self, Project, Settings};
use crate::helm::header::without_makers;
use crate::olm::{self, Bundle};

use crate::publish::BundleArchive;
use crate::support::diagnostic::Result;

/// How a bundle differs from the archive that its version has been published with.
pub fn differences(chart: &str, archive: &[u8], bundle: &Bundle) -> Result<Vec<Difference>> {
    let name = BundleArchive::file_name(chart, &bundle.version);
    let (old, new) = (BundleArchive::unpack(&name, archive)?, bundle.content());
    if olm::is_same_content(&old, &new) {
        return Ok(Vec::new());
    }
    let folder = config::bundle_name(chart);
    let mut differences =
        differences::of_files(&format!("{folder}/"), &without_makers(&old), &without_makers(&new));
    differences
        .iter_mut()
        .for_each(|difference| difference.file.insert_str(0, &format!("{folder}/")));
    Ok(differences)
}

/// Whether a version has been published with another bundle than the sources now give.
pub fn has_changed(
    project: &Project,
    chart: &Settings,
    since: &Version,
    session: &mut Session,
) -> Result<bool> {
    let Some(settings) = &chart.bundle else { return Ok(false) };
    let Some(archive) = session.destinations(project)?.bundle(&chart.name, since)? else {
        return Ok(false);
    };
    let chart = &session.with_images(project, chart, since)?;
    let bundle = session.quiet_generator().bundle(chart, settings, since.clone(), |_| {})?;
    Ok(!differences(&chart.name, &archive, &bundle)?.is_empty())
}
