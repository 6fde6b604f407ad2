//! Compares the current build with a published version.

use semver::Version;

use super::sides::Sides;
use crate::check::compat::{Bump, Finding, Step, content};
use crate::check::differences::Difference;
use crate::check::upgrade;
use crate::commands::Session;
use crate::config::{Project, Settings};
use crate::project::hand_written;
use crate::support::diagnostic::Result;
use crate::support::files::Files;

/// How the current build differs from a published version.
pub struct Changes {
    pub since: Version,
    pub bump: Bump,
    /// The lowest version that would do.
    pub next: Version,
    pub findings: Vec<Finding>,
    pub differences: Vec<Difference>,
}

/// Builds under the old version, so that the version itself is no difference. `version` is the new one,
/// if that is settled.
pub fn since_published(
    project: &Project,
    settings: &Settings,
    since: &Version,
    old: Files,
    version: Option<&Version>,
    session: &mut Session,
) -> Result<Changes> {
    let new = session.generate_like(project, settings, since.clone(), &old)?;
    let differences = content::differences(&old, &new.files)?;
    if differences.is_empty() || upgrade::is_only_older(&session.helm, &old, &new)? {
        return Ok(Changes {
            since: since.clone(),
            bump: Bump::None,
            next: since.clone(),
            findings: Vec::new(),
            differences: Vec::new(),
        });
    }
    let values =
        settings.hand_written().and_then(|folder| hand_written::test_values(&folder.value));
    let helm_arguments = &Vec::from_iter(values.map(|path| format!("--values={}", path.display())));
    let sides = Sides::of(project, settings, helm_arguments);
    let mut releases = sides.published(old, new, session)?;
    releases[0].version = Some(since.clone());
    let (findings, Step { bump, next }) = sides.compare(&mut releases, version, session)?;
    // Files that differ are a change, even if nothing is found in them.
    let least = Bump::Patch.after(since);
    Ok(Changes {
        since: since.clone(),
        bump: bump.max(Bump::Patch),
        next: next.unwrap_or_else(|| least.clone()).max(least),
        findings,
        differences: session.shown(differences),
    })
}
