//! Reads the releases before the old side, to learn which versions of a CRD clusters may have stored.

use std::collections::BTreeSet;

use semver::Version;

use super::sides::{Side, Sides};
use crate::check::compat::Release;
use crate::check::compat::stored_versions::{self, CrdVersion};
use crate::commands::Session;
use crate::project::version;
use crate::support::diagnostic::{Error, Lint, Result, Warning};

/// Gives the old release those of its dropped versions that an earlier one stored. Reading a release
/// takes a download or a build, so none is read unless a dropped version is in doubt.
pub fn recall(sides: &Sides, [old, new]: &mut [Release; 2], session: &mut Session) -> Result<()> {
    let mut in_doubt = stored_versions::in_doubt(old, new);
    let (Some((project, settings)), false) = (sides.project, in_doubt.is_empty()) else {
        return Ok(());
    };
    let warn = |what: &str, error: Error, session: &mut Session| {
        let message = format!(
            "a CRD drops a version, and it is unknown whether {what} stored it: {}",
            error.diagnostic.message
        );
        let warning = Warning::new(Lint::NotCompared, message)
            .help("if so, clusters refuse the upgrade while it is in `status.storedVersions`");
        // `version = "auto"` makes a run compare the same releases twice.
        let is_new = |earlier: &Warning| earlier.diagnostic.message != warning.diagnostic.message;
        if !settings.allow.contains(&Lint::NotCompared) && session.warnings.iter().all(is_new) {
            session.warnings.push(warning);
        }
    };

    let destinations = session.destinations(project)?;
    let published = destinations.versions(&settings.name)?;
    let releases: Vec<(Version, Option<String>)> = match published.is_empty() {
        false => published.into_iter().map(|version| (version, None)).collect(),
        true => match version::releases(project, settings) {
            Ok(tags) => tags.into_iter().map(|(version, tag)| (version, Some(tag))).collect(),
            Err(error) => {
                warn("an earlier release", error, session);
                Vec::new()
            }
        },
    };
    // A cluster may have run the prereleases that follow the old release too.
    let is_earlier = |(version, _): &&(Version, _)| {
        !version.pre.is_empty() || old.version.as_ref().is_none_or(|old| version <= old)
    };
    let earlier: Vec<_> = releases.iter().take_while(is_earlier).collect();
    for (version, tag) in earlier.into_iter().rev() {
        let side = match tag {
            Some(tag) => sides.at_revision(tag, Some(version.clone()), session),
            None => Ok(Side::Chart(destinations.files(&settings.name, version)?, None)),
        };
        match side.and_then(|side| stored_by(side, sides, session)) {
            Ok(stored) => old.stored_earlier.extend(stored),
            Err(error) => warn(&version.to_string(), error, session),
        }
        in_doubt.retain(|version| !old.stored_earlier.contains(version));
        if in_doubt.is_empty() {
            break;
        }
    }
    Ok(())
}

fn stored_by(side: Side, sides: &Sides, session: &Session) -> Result<BTreeSet<CrdVersion>> {
    Ok(match side {
        Side::Manifests(objects) => stored_versions::of_objects(objects.iter()),
        Side::Chart(_, Some(blueprint)) if blueprint.hand_written.is_empty() => {
            let variants = [&*blueprint].into_iter().chain(&blueprint.variants);
            stored_versions::of_objects(variants.flat_map(|variant| &variant.manifests.objects))
        }
        Side::Chart(files, _) => stored_versions::of_release(&sides.render_alone(&files, session)?),
    })
}
