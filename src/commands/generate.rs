//! From settings to a chart or a bundle in memory: sources, analysis, files.

use semver::Version;

use crate::chart::{self, Chart};
use crate::config::{BundleSettings, Settings, VersionSource};
use crate::helm::address;
use crate::olm::{self, Bundle};
use crate::project::dependencies::{BuiltSibling, Supply};
use crate::project::input::Loader;
use crate::project::{Analysis, BundleSources, Sets, Sources, UnusedImage, hand_written, webhooks};
use crate::support::diagnostic::{Lint, Result, Severity, Warning};
use crate::system::helm::Helm;

/// The warnings of the analysis that say nothing about a bundle.
const ONLY_OF_CHARTS: [Lint; 5] = [
    Lint::KeyCollision,
    Lint::MissingReference,
    Lint::PlaceholderInUse,
    Lint::WebhookBlocksInstall,
    Lint::WebhookWithoutCrd,
];

/// What generating a chart reads from, and reports to.
pub struct Generator<'a> {
    pub loader: &'a mut Loader,
    pub helm: &'a Helm,
    pub supply: Supply<'a>,
    pub unused_image: UnusedImage,
    /// Warnings are added here, unless `allow` names them.
    pub warnings: Option<&'a mut Vec<Warning>>,
}

/// The version of a chart that is built only to be looked at. None is derived for it.
pub fn written_version(settings: &Settings) -> Version {
    match &settings.version {
        VersionSource::Fixed(version) => version.clone(),
        VersionSource::Git | VersionSource::Auto => Version::new(0, 0, 0),
    }
}

impl<'a> Generator<'a> {
    /// A generator for what is only compared. It gives no warnings, and skips an image that it cannot place.
    pub fn quiet(loader: &'a mut Loader, helm: &'a Helm) -> Self {
        Self {
            loader,
            helm,
            supply: Supply::Helm(helm),
            unused_image: UnusedImage::Skip,
            warnings: None,
        }
    }

    pub fn chart(
        &mut self,
        settings: &Settings,
        version: Version,
        siblings: &[BuiltSibling],
    ) -> Result<Chart> {
        self.adjusted_chart(settings, version, siblings, |_| {})
    }

    /// The chart of sources that `adjust` has changed. A hand-written chart has no such sources.
    pub fn adjusted_chart(
        &mut self,
        settings: &Settings,
        version: Version,
        siblings: &[BuiltSibling],
        adjust: fn(&mut Sources),
    ) -> Result<Chart> {
        let (chart, mut warnings) = match settings.hand_written() {
            Some(folder) => {
                let mut warnings = Vec::new();
                let read = hand_written::read(
                    settings,
                    &folder.value,
                    self.supply,
                    siblings,
                    &mut warnings,
                );
                (read.and_then(|read| self.with_images(settings, read, version)), warnings)
            }
            None => self.generated_chart(settings, version, siblings, adjust),
        };
        warnings.retain(|warning| !settings.allow.contains(&warning.lint));
        let faults = faults(&warnings);
        if let Some(known) = &mut self.warnings {
            known.append(&mut warnings);
        }
        let mut chart = Chart { faults, ..chart? };
        if let Some(address) = settings.address.as_ref().filter(|_| chart.blueprint.is_some()) {
            address::put_in(
                &mut chart.files,
                &address.arguments(&settings.name, &chart.identity.version),
            );
        }
        Ok(chart)
    }

    fn generated_chart(
        &mut self,
        settings: &Settings,
        version: Version,
        siblings: &[BuiltSibling],
        adjust: fn(&mut Sources),
    ) -> (Result<Chart>, Vec<Warning>) {
        let mut attempt = |sets| {
            let (settings, mut warnings) = (&settings.for_one_run(), Vec::new());
            let Self { loader, supply, unused_image, .. } = self;
            let read = Sources::read(
                settings,
                loader,
                *supply,
                siblings,
                *unused_image,
                sets,
                &mut warnings,
            );
            let chart = read.and_then(|mut sources| {
                webhooks::spare_the_main_namespace(&mut sources);
                adjust(&mut sources);
                let analysis = Analysis::of(settings, &sources, &mut warnings)?;
                chart::generate(&analysis, version.clone(), &mut warnings)
            });
            (chart, warnings)
        };
        match attempt(Sets::Few) {
            (_, warnings)
                if warnings.iter().any(|warning| warning.lint == Lint::OptionsInteract) =>
            {
                attempt(Sets::OfEachObject)
            }
            made => made,
        }
    }

    /// The OLM bundle that goes with a chart, from sources that `adjust` has changed.
    pub fn bundle(
        &mut self,
        chart: &Settings,
        settings: &BundleSettings,
        version: Version,
        adjust: fn(&mut Sources),
    ) -> Result<Bundle> {
        let (chart, mut warnings) = (&chart.with_deferred_misses(), Vec::new());
        let read =
            BundleSources::read(chart, settings, self.loader, self.unused_image, &mut warnings);
        let bundle = read.and_then(|mut sources| {
            adjust(&mut sources.installed);
            let analysis = Analysis::of(chart, &sources.installed, &mut warnings)?;
            olm::generate(&analysis, &sources, settings, version, &mut warnings)
        });
        warnings.retain(|warning| {
            !settings.allow.contains(&warning.lint) && !ONLY_OF_CHARTS.contains(&warning.lint)
        });
        let faults = faults(&warnings);
        if let Some(known) = &mut self.warnings {
            // The chart has been warned of what is wrong with the manifests that the two share.
            warnings.retain(|new| {
                known.iter().all(|old| old.diagnostic.message != new.diagnostic.message)
            });
            known.append(&mut warnings);
        }
        let mut bundle = bundle?;
        bundle.faults = faults;
        Ok(bundle)
    }
}

fn faults(warnings: &[Warning]) -> Vec<Warning> {
    warnings.iter().filter(|warning| warning.severity > Severity::Advice).cloned().collect()
}
