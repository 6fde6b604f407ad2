//! `version = "auto"`: the last released version, plus the step that the changes since need.

use semver::Version;

use super::sides::Sides;
use super::since_published;
use crate::check::compat::Bump;
use crate::commands::{Session, published_bundle};
use crate::config::{Project, Settings};
use crate::project::version;
use crate::publish;
use crate::support::diagnostic::Result;

const FIRST: Version = Version::new(0, 1, 0);
const NO_HISTORY: &str = "version = \"auto\" needs a git repository, or a destination under [publish]; else pass --version with a number";

pub fn auto_version(
    project: &Project,
    settings: &Settings,
    session: &mut Session,
) -> Result<Version> {
    let destinations = session.destinations(project)?;
    let listed = destinations.versions(&settings.name)?;
    let mut version = after_last_release(project, settings, session)?;
    // A release that was cut off has left an archive that no index lists. Somebody may have it
    // already, so unless it is this very chart, its version is spent.
    while !listed.contains(&version) && destinations.archive(&settings.name, &version)?.is_some() {
        let left = destinations.files(&settings.name, &version)?;
        let next = since_published(project, settings, &version, left, None, session)?.next;
        if next == version {
            break;
        }
        (session.announce)(&format!(
            "{} {version} has an archive with other content that no index lists, so it is passed over",
            settings.name
        ));
        version = next;
    }
    Ok(version)
}

fn after_last_release(
    project: &Project,
    settings: &Settings,
    session: &mut Session,
) -> Result<Version> {
    let destinations = session.destinations(project)?;
    if let Some(last) = publish::last_stable(&destinations.versions(&settings.name)?) {
        let old = destinations.files(&settings.name, last)?;
        let next = since_published(project, settings, last, old, None, session)?.next;
        let is_for_bundle =
            next == *last && published_bundle::has_changed(project, settings, last, session)?;
        return Ok(if is_for_bundle { Bump::Patch.after(last) } else { next });
    }
    let tagged = version::last_release(project, settings).map_err(|mut error| {
        error.diagnostic.help.get_or_insert_with(|| NO_HISTORY.into());
        error
    })?;
    let Some((last, tag)) = tagged else { return Ok(FIRST) };
    let sides = Sides::of(project, settings, &[]);
    let mut releases = sides.since(&tag, &last, session)?;
    Ok(sides.compare(&mut releases, None, session)?.1.next.unwrap_or(last))
}
