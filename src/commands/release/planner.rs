//! Makes the plan for each chart from what is published. Nothing here changes anything.

use std::collections::HashMap;

use semver::Version;

use super::defects::Defects;
use super::plan::{Refusal, ReleasePlan, Step};
use super::{annotations, notes, plain};
use crate::chart::Chart;
use crate::check::compat::Bump;
use crate::check::differences::Difference;
use crate::check::{upgrade, verify};
use crate::commands::Session;
use crate::commands::diff::{self, Changes};
use crate::commands::published_bundle;
use crate::config::{BreakingIn, Project, Settings, VersionSource};
use crate::helm::{Address, archive};
use crate::olm::Bundle;
use crate::project::version;
use crate::publish::{self, BundleArchive, Destinations, Package};
use crate::support::diagnostic::{Error, Failure, Result, Severity, Warning, refuse};
use crate::support::files::Files;

pub struct Planner<'a> {
    pub project: &'a Project,
    pub destinations: &'a Destinations,
    pub session: &'a mut Session,
    pub is_pull_request: bool,
}

/// A chart under the version that it is to have.
struct Candidate<'a> {
    settings: &'a Settings,
    chart: Chart,
    /// The versions that any destination has, lowest first.
    published: Vec<Version>,
    bundle: Option<BundleArchive>,
    /// How its bundle differs from one that this version has been published with.
    bundle_changes: Vec<Difference>,
    /// The faults of a bundle that is not published yet.
    new_bundle_faults: Vec<Warning>,
}

/// What a refusal shows of the changes.
enum Evidence {
    Files,
    Findings,
}

impl Candidate<'_> {
    /// A release follows the last release below it, whatever prereleases there were between.
    fn predecessor(&self) -> Option<Version> {
        let version = &self.chart.identity.version;
        let is_below =
            |other: &&Version| *other != version && other.cmp_precedence(version).is_le();
        let below: Vec<Version> = self.published.iter().filter(is_below).cloned().collect();
        if version.pre.is_empty() { publish::last_stable(&below) } else { below.last() }.cloned()
    }
}

impl Planner<'_> {
    /// Every chart and the bundle, each under the version that it is to have.
    pub fn generate(&mut self) -> Result<(Vec<Chart>, Option<Bundle>)> {
        for settings in self.project.in_build_order() {
            self.keep_published_version(settings)?;
        }
        self.session.generate_all_with_bundle(self.project)
    }

    /// `refusals` has the charts that are refused already, by name.
    pub fn plans(
        &mut self,
        charts: Vec<Chart>,
        mut bundle: Option<Bundle>,
        mut refusals: HashMap<String, Refusal>,
    ) -> Result<Vec<ReleasePlan>> {
        let project = self.project;
        let plan = |(settings, chart): (&Settings, Chart)| {
            if let Some(refusal) = refusals.remove(&settings.name) {
                return Ok(ReleasePlan::refused(chart, None, refusal));
            }
            let published = self.destinations.versions(&settings.name)?;
            let mut candidate = Candidate {
                settings,
                chart,
                published,
                bundle: None,
                bundle_changes: Vec::new(),
                new_bundle_faults: Vec::new(),
            };
            if let Some(content) = bundle.take_if(|_| settings.bundle.is_some()) {
                self.add_bundle(&mut candidate, content)?;
            }
            let version = &candidate.chart.identity.version;
            let Some(archive) = self.destinations.archive(&settings.name, version)? else {
                return self.release_anew(candidate);
            };
            // What is out stays out, whatever its faults. But a leak goes no further, not even into a diff.
            let leak = refuse(&candidate.chart.faults, Severity::StopsWriting);
            let new_faults = refuse(&candidate.new_bundle_faults, Severity::StopsRelease);
            let plan = self.finish_published(candidate, archive)?;
            Ok(match leak.and(new_faults) {
                Err(error) if plan.has_work() || plan.refusal.is_some() => {
                    ReleasePlan::refused(plan.chart, None, error.into())
                }
                _ => plan,
            })
        };
        project.charts.iter().zip(charts).map(plan).collect()
    }

    /// As for a chart, the bytes that are out are the ones that every other destination gets.
    fn add_bundle(&self, candidate: &mut Candidate, content: Bundle) -> Result<()> {
        let (chart, version) = (candidate.settings, &candidate.chart.identity.version);
        let bytes = match self.destinations.bundle(&chart.name, version)? {
            Some(bytes) => {
                let changes = published_bundle::differences(&chart.name, &bytes, &content)?;
                candidate.bundle_changes = self.session.shown(changes);
                candidate.chart.faults.extend(content.faults.iter().cloned());
                bytes
            }
            None => {
                candidate.new_bundle_faults.clone_from(&content.faults);
                BundleArchive::pack(&content)?
            }
        };
        // Only a catalog needs the version before, and asking for its bundle takes a download.
        let has_catalog =
            self.project.publish.bundle.as_ref().is_some_and(|bundle| bundle.catalog.is_some());
        let previous = match candidate.predecessor().filter(|_| has_catalog) {
            Some(last) => self.destinations.bundle(&chart.name, &last)?.map(|_| last),
            None => None,
        };
        let file_name = BundleArchive::file_name(&chart.name, version);
        candidate.bundle = Some(BundleArchive { file_name, bytes, content, previous });
        Ok(())
    }

    /// Refuses a chart that would pass, because its version is out with another bundle.
    fn refuse_for_bundle(&self, mut candidate: Candidate) -> Result<ReleasePlan> {
        let (name, since) = (&candidate.settings.name, candidate.chart.identity.version.clone());
        let message = format!(
            "{name} {since} is published with another bundle, and a published version never changes"
        );
        let differences = std::mem::take(&mut candidate.bundle_changes);
        let next = Bump::Patch.after(&since);
        let changes = Changes { since, bump: Bump::Patch, next, findings: Vec::new(), differences };
        self.refuse(candidate, message, Evidence::Files, changes)
    }

    /// Every commit moves a version that comes from git, so that alone is no reason for a release.
    fn keep_published_version(&mut self, settings: &Settings) -> Result<()> {
        let VersionSource::Git = settings.version else { return Ok(()) };
        let published = self.destinations.versions(&settings.name)?;
        let derived = self.session.version(self.project, settings)?;
        // But a tag on what has only been a prerelease promotes it.
        let stands_for_it = |last: &&Version| {
            **last != derived && (last.pre.is_empty() || version::is_between_tags(&derived))
        };
        let Some(last) =
            published.iter().rfind(|version| **version <= derived).filter(stands_for_it)
        else {
            return Ok(());
        };
        let old = self.destinations.files(&settings.name, last)?;
        let same = self.session.generate_like(self.project, settings, last.clone(), &old)?;
        if upgrade::is_same_chart(&self.session.helm, &old, &same)?
            && !published_bundle::has_changed(self.project, settings, last, self.session)?
            // A tag asks for a release. With a placeholder or `latest`, its chart only seems the same.
            && (version::is_between_tags(&derived) || !Defects::of(&same, settings, &self.session.helm)?.has_bad_image())
        {
            (self.session.announce)(&format!(
                "{} is the same as {last}, so {derived} is not released; --version would force that",
                settings.name
            ));
            self.session.derived_versions.insert(settings.name.clone(), last.clone());
        }
        Ok(())
    }

    /// The bytes that are out are the ones that every other destination gets.
    fn finish_published(
        &mut self,
        mut candidate: Candidate,
        archive: Vec<u8>,
    ) -> Result<ReleasePlan> {
        let (name, version) = (&candidate.settings.name, &candidate.chart.identity.version.clone());
        let old = archive::unpack(
            &format!("the published {}", archive::file_name(name, version)),
            archive.as_slice(),
        )?;
        if !candidate.settings.siblings.is_empty() {
            let like = self.session.generate_like(
                self.project,
                candidate.settings,
                version.clone(),
                &old,
            )?;
            candidate.chart = Chart { new_locks: candidate.chart.new_locks, ..like };
        }
        if !upgrade::is_same_chart(&self.session.helm, &old, &candidate.chart)? {
            let cause = upgrade::possible_cause(&old, &candidate.chart)
                .map(|cause| format!("; {cause}"))
                .unwrap_or_default();
            let changes = self.changes(&candidate, version, old)?;
            let message = format!(
                "{name} {version} is published with other content, and a published version never changes{cause}"
            );
            return self.refuse(candidate, message, Evidence::Files, changes);
        } else if !candidate.bundle_changes.is_empty() {
            return self.refuse_for_bundle(candidate);
        }
        let (package, steps) = self.package(&mut candidate, archive)?;
        let has_work = steps.iter().any(Step::has_work);
        let changes = if has_work { self.changes_since_last(&candidate)? } else { None };
        let address = self.address(&candidate);
        Ok(ReleasePlan::accepted(candidate.chart, package, changes, steps, &address))
    }

    /// What is known to leak or to be broken.
    fn objection(&self, candidate: &Candidate) -> Result<Option<Error>> {
        let Candidate { settings, chart, bundle, new_bundle_faults, .. } = candidate;
        let Session { helm, announce, .. } = &*self.session;
        let mut defects = Defects::of(chart, settings, helm)?;
        defects.add_bundle(bundle.as_ref().map(|bundle| &bundle.content), new_bundle_faults);
        // A pull request's image is built later, or for its tag.
        if defects.found.is_empty() && !self.is_pull_request {
            defects.require_images(self.project, helm, *announce);
        }
        Ok(Error::of_all(defects.found))
    }

    /// What names the version to Helm. release.toml goes first, since a build has to say the same.
    fn address(&self, Candidate { settings, chart, .. }: &Candidate) -> String {
        let (name, version) = (&settings.name, &chart.identity.version);
        let known = || {
            self.destinations.targets.iter().rev().find_map(|target| target.address(name, version))
        };
        let address =
            settings.address.clone().or_else(|| self.project.publish.address()).or_else(known);
        address.unwrap_or(Address::Folder(".".into())).arguments(name, version)
    }

    fn release_anew(&mut self, mut candidate: Candidate) -> Result<ReleasePlan> {
        if let Some(error) = self.objection(&candidate)? {
            return Ok(ReleasePlan::refused(candidate.chart, None, error.into()));
        } else if !candidate.bundle_changes.is_empty() {
            return self.refuse_for_bundle(candidate);
        }
        let (name, version) = (&candidate.settings.name, &candidate.chart.identity.version);
        (self.session.announce)(&format!("Verifying {name} {version}"));
        let checks = verify::for_release(&self.session.helm, &candidate.chart, candidate.settings)?;
        if checks.iter().any(|check| !check.findings.is_empty()) {
            let error = Error::new(
                Failure::CheckSaidNo,
                format!("{name} {version} does not pass verification"),
            )
            .help("fix what is listed above");
            let refusal =
                Refusal { error, next: None, evidence: crate::commands::verify::describe(&checks) };
            return Ok(ReleasePlan::refused(candidate.chart, None, refusal));
        }

        let mut changes = match (
            self.changes_since_last(&candidate)?,
            publish::last_stable(&candidate.published),
        ) {
            // It is below all that are published.
            (None, Some(last)) if !candidate.published.contains(version) => {
                Some(self.changes(&candidate, last, self.destinations.files(name, last)?)?)
            }
            (changes, _) => changes,
        };
        // Which step the next tag will take is not known before it is there.
        let is_settled = !(self.is_pull_request && version::is_between_tags(version));
        if let Some(found) = changes
            .take_if(|changes| is_settled && !changes.bump.is_covered(&changes.since, version))
        {
            let message = match found.since > *version {
                true => format!("{name} {version} is below {}, which is published", found.since),
                false => format!(
                    "{name} {} to {version} is too small a step for a {} change",
                    found.since, found.bump
                ),
            };
            return self.refuse(candidate, message, Evidence::Findings, found);
        }

        let address = self.address(&candidate);
        let files = annotations::annotate(&candidate.chart, changes.as_ref(), &address)?;
        let archive = archive::pack(name, &files, archive::timestamp()?)?;
        let (package, steps) = self.package(&mut candidate, archive)?;
        Ok(ReleasePlan::accepted(candidate.chart, package, changes, steps, &address))
    }

    fn changes_since_last(&mut self, candidate: &Candidate) -> Result<Option<Changes>> {
        let Some(last) = candidate.predecessor() else { return Ok(None) };
        let old = self.destinations.files(&candidate.settings.name, &last)?;
        self.changes(candidate, &last, old).map(Some)
    }

    fn changes(&mut self, candidate: &Candidate, since: &Version, old: Files) -> Result<Changes> {
        (self.session.announce)(&format!(
            "Comparing {} with the published {since}",
            candidate.settings.name
        ));
        let version = Some(&candidate.chart.identity.version);
        diff::since_published(self.project, candidate.settings, since, old, version, self.session)
    }

    fn package(&self, candidate: &mut Candidate, archive: Vec<u8>) -> Result<(Package, Vec<Step>)> {
        let version = &candidate.chart.identity.version;
        let package = Package {
            bundle: candidate.bundle.take(),
            extras: plain::files(&candidate.chart, &self.session.helm)?,
            provenance: self.project.publish.sign.as_ref().map(|_| Vec::new()),
            is_latest: publish::last_stable(&candidate.published)
                .is_none_or(|last| last <= version || !last.pre.is_empty()),
            ..Package::of_archive(&candidate.settings.name, version, archive)?
        };
        let mut steps = Vec::new();
        for destination in &self.destinations.targets {
            steps.push(Step {
                kind: destination.kind(),
                location: destination.location(),
                adds: destination.lacks(&package)?,
                url: None,
                digest: destination.digest(&package)?,
            });
        }
        Ok((package, steps))
    }

    /// Refuses a version that is too low for its changes, and names the lowest that would do.
    fn refuse(
        &self,
        candidate: Candidate,
        message: String,
        evidence: Evidence,
        changes: Changes,
    ) -> Result<ReleasePlan> {
        let Candidate { settings, chart, published, .. } = candidate;
        let bump = changes.bump.max(Bump::Patch);
        let mut next = changes.next.clone().max(Bump::Patch.after(&changes.since));
        // A release that was cut off has left an archive that no index lists.
        while (published.contains(&next)
            || self.destinations.archive(&settings.name, &next)?.is_some())
            && next != bump.after(&next)
        {
            next = bump.after(&next);
        }
        let mut help = match settings.version {
            VersionSource::Git => format!("tag this commit as {next} or later"),
            VersionSource::Fixed(_) => format!(
                "make the version {next} or later, or write `version = \"auto\"` in release.toml"
            ),
            _ => format!("make the version {next} or later"),
        };
        let decisive = changes
            .findings
            .iter()
            .find(|finding| finding.waived.is_none())
            .filter(|_| bump > Bump::Patch);
        match (&evidence, decisive) {
            (Evidence::Files, _) if !changes.findings.is_empty() => {
                help += "; `kustochart diff` shows why it takes that step"
            }
            (Evidence::Findings, Some(finding)) => {
                if settings.versioning.breaking_in == BreakingIn::Major {
                    help += "\nor, if this project breaks things in minor versions and adds them in patches, write under [[chart]]:\n  breaking-in = \"minor\"";
                }
                let (finding, version) = (toml::Value::from(finding.id()), &chart.identity.version);
                let version = Version::new(version.major, version.minor, version.patch);
                help += &format!(
                    "\nor waive each finding that harms nobody, as in:\n  [[chart.waive]]\n  finding = {finding}\n  version = \"{version}\"\n  reason = \"…\""
                );
            }
            _ => {}
        }
        let evidence = match evidence {
            Evidence::Files => notes::changed_files(&changes.differences),
            Evidence::Findings => notes::text(&changes),
        };
        let error = Error::new(Failure::CheckSaidNo, message).help(help);
        Ok(ReleasePlan::refused(
            chart,
            Some(changes),
            Refusal { error, next: Some(next), evidence },
        ))
    }
}
