//! What the commands share: making charts and bundles, and what that needs from outside.

use std::collections::HashMap;

use std::rc::Rc;

use semver::Version;

use super::diff;
use crate::chart::Chart;
use crate::check::differences::Difference;
use crate::commands::generate::Generator;
use crate::config::{BundleSettings, Project, Settings, VersionSource};
use crate::helm::Header;
use crate::olm::Bundle;
use crate::project::dependencies::{BuiltSibling, Supply};
use crate::project::input::Loader;
use crate::project::{UnusedImage, version};
use crate::publish::Destinations;
use crate::support::diagnostic::{
    Error, Failure, Lint, Result, Severity, Warning, counted, listing,
};

use crate::system::git::Repository;
use crate::system::helm::Helm;

/// What the steps of one run share.
pub struct Session {
    pub warnings: Vec<Warning>,
    deny_warnings: bool,
    pub show_secrets: bool,
    /// The warnings from this severity up are the command's to refuse, and are not told as warnings.
    pub(super) stops_at: Option<Severity>,
    pub(super) helm: Helm,
    pub(super) loader: Loader,
    /// Tells the user of progress.
    pub(super) announce: fn(&str),
    warn: fn(&[Warning]),
    /// How many of the warnings the user has been told of.
    told: usize,
    destinations: Option<Rc<Destinations>>,
    /// The versions from git and from "auto" that this run has settled on, by chart.
    pub(super) derived_versions: HashMap<String, Version>,
}

impl Session {
    pub fn new(deny_warnings: bool, helm: Helm, announce: fn(&str), warn: fn(&[Warning])) -> Self {
        Self {
            warnings: Vec::new(),
            deny_warnings,
            show_secrets: false,
            stops_at: None,
            helm,
            loader: Loader::default(),
            announce,
            warn,
            told: 0,
            destinations: None,
            derived_versions: HashMap::new(),
        }
    }

    pub(super) fn generator(&mut self, project: &Project) -> Generator<'_> {
        Generator {
            loader: &mut self.loader,
            helm: &self.helm,
            supply: Supply::Helm(&self.helm),
            warnings: Some(&mut self.warnings),
            unused_image: if project.in_build_order().len() > 1 {
                UnusedImage::Skip
            } else {
                UnusedImage::Refuse
            },
        }
    }

    pub(super) fn quiet_generator(&mut self) -> Generator<'_> {
        Generator::quiet(&mut self.loader, &self.helm)
    }

    /// The destinations are opened when they are first needed, since that takes the network.
    pub(super) fn destinations(&mut self, project: &Project) -> Result<Rc<Destinations>> {
        let opened = match self.destinations.take() {
            Some(opened) => opened,
            None => Rc::new(Destinations::open(project, &self.helm, self.announce)?),
        };
        Ok(Rc::clone(self.destinations.insert(opened)))
    }

    /// A pull request from a fork has no login. What is published then cannot be known, and is no fault.
    pub(super) fn do_without_unreadable_destinations(&mut self, project: &Project) -> Result<()> {
        let read = self.destinations(project).and_then(|opened| {
            project.charts.iter().try_for_each(|chart| opened.versions(&chart.name).map(drop))
        });
        match read {
            Err(error) if error.failure == Failure::Outside => {
                (self.announce)(&format!(
                    "Going on without the published versions: {}",
                    error.diagnostic.message
                ));
                self.destinations = Some(Rc::default());
                Ok(())
            }
            other => other,
        }
    }

    pub(super) fn version(&mut self, project: &Project, settings: &Settings) -> Result<Version> {
        let derived = match (&settings.version, self.derived_versions.get(&settings.name)) {
            (VersionSource::Fixed(version), _) | (_, Some(version)) => return Ok(version.clone()),
            (VersionSource::Git, None) => version::from_git(
                &Repository::around(&project.root),
                &settings.tag_pattern,
                &project.all_names,
            )?,
            (VersionSource::Auto, None) => diff::auto_version(project, settings, self)?,
        };
        self.derived_versions.insert(settings.name.clone(), derived.clone());
        Ok(derived)
    }

    /// The settings with today's images. A chart that is built under an earlier version, to be compared
    /// with that, has them too. `version` counts only while today's is open, or moves with each commit.
    pub(super) fn with_images(
        &self,
        project: &Project,
        settings: &Settings,
        version: &Version,
    ) -> Result<Settings> {
        let today = match &settings.version {
            _ if settings.revision.is_some() => None,
            VersionSource::Fixed(fixed) => Some(fixed),
            _ => self
                .derived_versions
                .get(&settings.name)
                .filter(|derived| !version::is_between_tags(derived)),
        };
        settings.with_images_of(version::image_tag(project, settings)?, today.unwrap_or(version))
    }

    pub(super) fn shown(&self, mut differences: Vec<Difference>) -> Vec<Difference> {
        differences.iter_mut().filter(|_| self.show_secrets).for_each(Difference::show_secrets);
        differences
    }

    /// Every chart, in memory, so that a fault in the last leaves even the first unwritten.
    pub(super) fn generate_all(&mut self, project: &Project) -> Result<Vec<Chart>> {
        let (charts, used_images) = self.generate_charts(project)?;
        require_used_images(project, &used_images)?;
        self.heed_warnings()?;
        Ok(charts)
    }

    /// The same with the OLM bundle. An `--image` may be for that alone, as beside a hand-written chart.
    pub(super) fn generate_all_with_bundle(
        &mut self,
        project: &Project,
    ) -> Result<(Vec<Chart>, Option<Bundle>)> {
        let (charts, mut used_images) = self.generate_charts(project)?;
        let bundle = self.generate_bundle(project)?;
        if let Some(header) = bundle.as_ref().and_then(|bundle| Header::of(&bundle.files)) {
            used_images.extend(header.image_flags);
        }
        require_used_images(project, &used_images)?;
        self.heed_warnings()?;
        Ok((charts, bundle))
    }

    /// The chart of a project that has passed [`require_one_chart`].
    pub(super) fn generate_only(&mut self, project: &Project) -> Result<Chart> {
        Ok(self.generate_all(project)?.remove(0))
    }

    pub(super) fn generate_bundle(&mut self, project: &Project) -> Result<Option<Bundle>> {
        let Some((chart, settings)) = project.bundled() else { return Ok(None) };
        let version = self.version(project, chart)?;
        let chart = &self.with_images(project, chart, &version)?;
        self.bundle_generator(project, settings).bundle(chart, settings, version, |_| {}).map(Some)
    }

    /// Where charts are made too, an `--image` that finds nothing in the bundle may be for one of them.
    pub(super) fn bundle_generator(
        &mut self,
        project: &Project,
        settings: &BundleSettings,
    ) -> Generator<'_> {
        let is_alone = settings.is_alone || project.charts.is_empty();
        let unused_image = if is_alone { UnusedImage::Refuse } else { UnusedImage::Skip };
        Generator { unused_image, ..self.generator(project) }
    }

    /// The charts to work on, and the `--image` flags that have found an image in them or their siblings.
    fn generate_charts(&mut self, project: &Project) -> Result<(Vec<Chart>, Vec<String>)> {
        let mut made: HashMap<&str, Chart> = HashMap::new();
        for settings in project.in_build_order() {
            let version = self.version(project, settings)?;
            let (mut siblings, mut locks, mut faults) = (Vec::new(), Vec::new(), Vec::new());
            for sibling in &settings.siblings {
                let chart = &made[sibling.settings.name.as_str()];
                siblings.push(BuiltSibling::new(sibling, chart.files.clone(), false));
                locks.extend(chart.new_locks.iter().cloned());
                faults.extend(chart.faults.iter().cloned());
            }

            let filled = self.with_images(project, settings, &version)?;
            let mut generator = self.generator(project);
            if project.charts.iter().all(|chosen| chosen.name != settings.name) {
                generator.warnings = None;
            }
            let mut chart = generator.chart(&filled, version, &siblings)?;
            chart.faults.extend(faults);
            chart.new_locks.extend(locks);
            made.insert(&settings.name, chart);
        }
        let used_images = made.values().flat_map(|chart| chart.image_flags.clone()).collect();
        let chosen = project.charts.iter().filter_map(|chosen| made.remove(chosen.name.as_str()));
        Ok((chosen.collect(), used_images))
    }

    pub fn tell_warnings(&mut self) {
        (self.warn)(&self.warnings[self.told..]);
        self.told = self.warnings.len();
    }

    /// Refuses to show a render that may hold what is not meant to be seen.
    pub(super) fn require_showable(&self, chart: &Chart) -> Result<()> {
        if self.show_secrets || chart.faults.iter().all(|fault| fault.lint != Lint::IgnoredData) {
            return Ok(());
        }
        Err(Error::input("the render has the data of a file that git ignores")
            .help("do as the warning says, or pass --show-secrets"))
    }

    /// Shows the warnings while there is still time to stop.
    pub(super) fn heed_warnings(&mut self) -> Result<()> {
        self.warnings.retain(|warning| self.stops_at.is_none_or(|least| warning.severity < least));
        self.tell_warnings();
        if !self.deny_warnings || self.warnings.is_empty() {
            return Ok(());
        }
        Err(Error::new(
            Failure::CheckSaidNo,
            format!("--deny-warnings stops at {}", counted(self.warnings.len(), "warning")),
        )
        .help("do as each of them says"))
    }
}

pub(super) fn require_one_chart(project: &Project, command: &str) -> Result<()> {
    if project.charts.len() == 1 {
        return Ok(());
    }
    Err(Error::input(format!("{command} takes one chart"))
        .help(format!("add --chart with one of: {}", listing(&project.all_names))))
}

fn require_used_images(project: &Project, used: &[String]) -> Result<()> {
    let flags = project.charts.iter().flat_map(|settings| &settings.image_flags);
    let Some(unused) = flags.map(|flag| &flag.written.value).find(|flag| !used.contains(flag))
    else {
        return Ok(());
    };
    Err(Error::input(format!("`--image {unused}` finds no image to replace in any chart")).help(
        "write NAME=REF with the name of an image of the manifests, or set `main` in release.toml",
    ))
}
