//! `kustochart release`: plans what each destination lacks, and then adds that.
//!
//! The plan comes from what is published, never from a record of our own, so a run that was cut
//! off anywhere is finished by the next.

mod annotations;
mod commit_back;
mod defects;
mod imageless;
mod notes;
mod plain;
mod plan;
mod planner;
mod preflight;
mod report;
mod setup;
mod step_outputs;
mod uncommitted;

pub use report::Released;

use std::collections::HashMap;

use self::commit_back::CommitBack;
use self::plan::ReleasePlan;
use self::planner::Planner;
use super::{Session, locks};
use crate::config::{Overrides, Project};
use crate::publish::Destinations;
use crate::support::diagnostic::{Result, Severity};
use crate::system::output::Output;

pub struct Options<'a> {
    pub dry_run: bool,
    /// Whether the dry run leaves aside what only the release's own job can know.
    pub pull_request: bool,
    /// The destinations to use in place of those of `release.toml`.
    pub to: &'a [String],
    /// Whether the destinations that `to` leaves out go unread.
    pub ignore_others: bool,
    pub sign: Option<&'a str>,
    pub commit: bool,
    /// Whether uncommitted edits may go out under a version from git.
    pub allow_dirty: bool,
}

pub fn run(overrides: &Overrides, session: &mut Session, options: &Options) -> Result<Released> {
    session.helm.version()?;
    let project = &setup::project(overrides, options, session)?;
    session.require_no_drift(project)?;
    session.stops_at = Some(Severity::StopsRelease);
    if options.pull_request {
        session.do_without_unreadable_destinations(project)?;
    }
    let destinations = session.destinations(project)?;
    let mut planner = Planner {
        project,
        destinations: &destinations,
        session,
        is_pull_request: options.pull_request,
    };
    let (charts, bundle) = planner.generate()?;
    let refusals = match options.allow_dirty {
        true => HashMap::new(),
        false => uncommitted::refusals(project, overrides, planner.session)?,
    };
    let mut plans = planner.plans(charts, bundle, refusals)?;
    session.heed_warnings()?;

    let is_refused = plans.iter().any(|plan| plan.refusal.is_some());
    let goes_on = !is_refused && !options.pull_request;
    let mut commit = (project.publish.commit && goes_on)
        .then(|| CommitBack::plan(project, &destinations, &plans))
        .transpose()?;
    if goes_on {
        let commit = commit.as_ref().filter(|commit| commit.has_work());
        preflight::run(project, &destinations, &mut plans, commit, options, session)?;
    }
    let is_acting = !options.dry_run && !is_refused;
    if is_acting {
        act(project, &destinations, &mut plans, commit.as_mut(), session)?;
    }
    let released = Released::new(
        project,
        plans,
        commit.map(CommitBack::into_report),
        options.dry_run,
        is_acting,
    );
    step_outputs::append(&released.step_outputs())
        .map_err(|error| error.help("check GITHUB_OUTPUT; the release itself is done"))?;
    Ok(released)
}

fn act(
    project: &Project,
    destinations: &Destinations,
    plans: &mut [ReleasePlan],
    commit: Option<&mut CommitBack>,
    session: &Session,
) -> Result<()> {
    let is_committing = commit.as_ref().is_some_and(|commit| commit.has_work());
    write_locally(
        project,
        &plans.iter().filter(|plan| plan.has_work() || is_committing).collect::<Vec<_>>(),
    )?;

    for (position, destination) in destinations.targets.iter().enumerate() {
        for plan in plans.iter_mut().filter(|plan| plan.has_work()) {
            let (Some(package), step) = (&mut plan.package, &mut plan.steps[position]) else {
                continue;
            };
            if step.has_work() {
                (session.announce)(&format!(
                    "Publishing {} {} to {}",
                    package.name, package.version, step.location
                ));
            }
            step.url = destination.publish(package)?;
            step.digest = destination.digest(package)?;
        }
    }
    commit.map_or(Ok(()), |commit| commit.carry_out(session.announce))
}

/// Writes what `build` and `package` would, and the other artifacts beside that.
fn write_locally(project: &Project, plans: &[&ReleasePlan]) -> Result<()> {
    if plans.is_empty() {
        return Ok(());
    }

    let output = Output::open(&project.out)?;
    for plan in plans {
        for folder in plan.folders(project) {
            folder.write(&output)?;
        }
        locks::save(&plan.chart)?;
        for (path, content) in plan.artifacts() {
            output.replace_file(&path, &content)?;
        }
    }
    Ok(())
}
