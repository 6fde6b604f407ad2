//! Checks all that can fail, before a release does anything that others can see. A dry run does
//! only those checks that leave no trace.

use super::commit_back::CommitBack;
use super::plan::ReleasePlan;
use super::{Options, step_outputs};
use crate::commands::{Session, locks};
use crate::config::Project;
use crate::publish::{Destinations, provenance};
use crate::support::diagnostic::{Error, Result};
use crate::system::{environment, hand_edits, writable};

/// Refuses a release that is bound to fail, and signs the packages of any other.
pub fn run(
    project: &Project,
    destinations: &Destinations,
    plans: &mut [ReleasePlan],
    commit: Option<&CommitBack>,
    options: &Options,
    session: &mut Session,
) -> Result<()> {
    // Every run adds to that file in the end, a dry one too.
    step_outputs::append("")?;
    for plan in plans.iter().filter(|plan| plan.has_work() || commit.is_some()) {
        require_local_room(project, plan, session)?;
    }
    session.heed_warnings()?;

    let mut branches = Vec::new();
    for (position, destination) in destinations.targets.iter().enumerate() {
        let lacking = plans.iter().filter(|plan| plan.steps[position].has_work());
        let packages: Vec<_> = lacking.filter_map(|plan| plan.package.as_ref()).collect();
        if !packages.is_empty() {
            match destination.require_ready(&packages) {
                Err(refusal) if destination.kind() == "github" => {
                    excuse(refusal, options, session)?
                }
                answer => answer?,
            }
            branches.extend(destination.branch());
        }
    }
    branches.extend(commit.map(|commit| &commit.branch));
    // A signature may take a touch of the key, and all branches have the same one.
    if let Some(branch) = branches.first() {
        branch.require_committable()?;
    }
    for branch in branches {
        match branch.require_pushable() {
            Err(refusal) if branch.is_pushed_over_http() => excuse(refusal, options, session)?,
            answer => answer?,
        }
    }
    // Only a signature shows that the key is there, is valid, and opens with the passphrase.
    for plan in plans.iter_mut().filter(|plan| plan.has_work()) {
        if let (Some(key), Some(package)) = (&project.publish.sign, &mut plan.package) {
            (session.announce)(&format!("Signing {}", package.file_name()));
            package.provenance = Some(provenance::sign(package, key)?);
        }
    }
    if options.dry_run { Ok(()) } else { require_write_access(destinations, plans) }
}

fn require_write_access(destinations: &Destinations, plans: &[ReleasePlan]) -> Result<()> {
    for plan in plans {
        for (destination, step) in destinations.targets.iter().zip(&plan.steps) {
            if let Some(package) = plan.package.as_ref().filter(|_| step.has_work()) {
                destination.require_write_access(package)?;
            }
        }
    }
    Ok(())
}

/// A pull request from a fork has no token, and can still have a dry run of a public repository.
fn excuse(refusal: Error, options: &Options, session: &Session) -> Result<()> {
    if !options.dry_run || environment::token().is_some() {
        return Err(refusal);
    }
    (session.announce)(&format!(
        "This dry run has no token, and goes on where a release would stop: {}",
        refusal.diagnostic.message
    ));
    Ok(())
}

fn require_local_room(project: &Project, plan: &ReleasePlan, session: &mut Session) -> Result<()> {
    for folder in plan.folders(project) {
        folder.inspect(&mut session.warnings)?;
        writable::require_folder(&project.out)?;
        writable::require_file(&project.out, &hand_edits::record_name(&folder.path))?;
    }
    locks::require_writable(&plan.chart)?;
    plan.artifacts().iter().try_for_each(|(path, _)| writable::require_file(&project.out, path))
}
