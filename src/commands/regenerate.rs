//! Generates a chart or a bundle for a comparison with an earlier build of it.
//!
//! Every commit moves a derived version, and a release sets the images. Neither is a change of the
//! sources, so these can be taken over from the earlier build.

use std::path::Path;

use semver::Version;

use super::Session;
use super::generate::Generator;
use crate::chart::Chart;
use crate::check::upgrade;
use crate::config::{BundleSettings, ImageOverride, Project, Settings, Sibling, VersionSource};
use crate::helm::{ChartYaml, Header, files};
use crate::olm::{self, Bundle};
use crate::project::dependencies::{BuiltSibling, Supply};
use crate::project::{UnusedImage, version};
use crate::support::diagnostic::Result;
use crate::support::files::Files;

/// An earlier build of a chart.
#[derive(Clone, Copy)]
struct Earlier<'a> {
    files: &'a Files,
    /// Its folder, if the archives of dependencies are to come from there.
    folder: Option<&'a Path>,
    /// Whether its tag and its `--image` flags apply again.
    keeps_images: bool,
}

impl Session {
    /// What `build` would give, but with the derived version and the images of an earlier build.
    /// With `built`, the archives of dependencies come from that folder.
    pub(super) fn regenerate(
        &mut self,
        project: &Project,
        settings: &Settings,
        earlier: &Files,
        built: Option<&Path>,
    ) -> Result<Chart> {
        let built_as = Header::of(earlier).and_then(|header| header.version);
        let version = self.version_after(project, settings, built_as)?;
        let earlier = Earlier { files: earlier, folder: built, keeps_images: true };
        let siblings = self.siblings_after(project, settings, earlier)?;
        let (settings, is_recorded) =
            self.with_recorded_images(project, settings, &version, earlier.files)?;
        earlier.generator(self.generator(project), is_recorded).chart(&settings, version, &siblings)
    }

    /// The same for a bundle.
    pub(super) fn regenerate_bundle(
        &mut self,
        project: &Project,
        chart: &Settings,
        settings: &BundleSettings,
        earlier: &Files,
    ) -> Result<Bundle> {
        let version = self.version_after(project, chart, olm::version_of(earlier))?;
        let (chart, is_recorded) = self.with_recorded_images(project, chart, &version, earlier)?;
        let mut generator = self.bundle_generator(project, settings);
        if is_recorded {
            generator.unused_image = UnusedImage::Skip;
        }
        generator.bundle(&chart, settings, version, |_| {})
    }

    /// Generates a chart without warnings. Its siblings keep the derived versions that they have in `published`.
    pub(super) fn generate_like(
        &mut self,
        project: &Project,
        settings: &Settings,
        version: Version,
        published: &Files,
    ) -> Result<Chart> {
        let earlier = Earlier { files: published, folder: None, keeps_images: false };
        self.generate_after(project, settings, version, earlier)
    }

    /// The same where nothing is published.
    pub(super) fn generate_quietly(
        &mut self,
        project: &Project,
        settings: &Settings,
        version: Version,
    ) -> Result<Chart> {
        self.generate_like(project, settings, version, &Files::new())
    }

    fn version_after(
        &mut self,
        project: &Project,
        settings: &Settings,
        earlier: Option<Version>,
    ) -> Result<Version> {
        match (&settings.version, earlier) {
            (VersionSource::Git | VersionSource::Auto, Some(version)) => Ok(version),
            _ => self.version(project, settings),
        }
    }

    fn generate_after(
        &mut self,
        project: &Project,
        settings: &Settings,
        version: Version,
        earlier: Earlier,
    ) -> Result<Chart> {
        let siblings = self.siblings_after(project, settings, earlier)?;
        let settings = match earlier.keeps_images {
            true => self.with_recorded_images(project, settings, &version, earlier.files)?.0,
            false => self.with_images(project, settings, &version)?,
        };
        earlier.generator(self.quiet_generator(), true).chart(&settings, version, &siblings)
    }

    /// The settings with the tag of an earlier build, and with its `--image` flags unless this run has its own.
    /// The second result says if it has those flags. One that no longer applies shows up as a difference.
    fn with_recorded_images(
        &self,
        project: &Project,
        settings: &Settings,
        version: &Version,
        earlier: &Files,
    ) -> Result<(Settings, bool)> {
        let (flags, tag) =
            Header::of(earlier).map(|header| (header.image_flags, header.tag)).unwrap_or_default();
        let recorded =
            ImageOverride::from_flags(&flags).ok().filter(|_| settings.image_flags.is_empty());
        let is_recorded = recorded.is_some();
        let image_flags = recorded.unwrap_or_else(|| settings.image_flags.clone());
        let settings = Settings { image_flags, ..settings.clone() };
        let tag = if tag.is_some() { tag } else { version::image_tag(project, &settings)? };
        Ok((settings.with_images_of(tag, version)?, is_recorded))
    }

    fn siblings_after(
        &mut self,
        project: &Project,
        settings: &Settings,
        parent: Earlier,
    ) -> Result<Vec<BuiltSibling>> {
        settings
            .siblings
            .iter()
            .map(|sibling| self.sibling_after(project, sibling, parent))
            .collect()
    }

    /// Neither a sibling's derived version nor a newer kustochart is a change of the chart around it.
    fn sibling_after(
        &mut self,
        project: &Project,
        sibling: &Sibling,
        parent: Earlier,
    ) -> Result<BuiltSibling> {
        let settings = &sibling.settings;
        let bundled = files::subchart(parent.files, &settings.name);
        let folder = parent.folder.map(|folder| folder.join("charts").join(&settings.name));
        let bundled_version =
            ChartYaml::of(&bundled).ok().and_then(|chart| chart.version.parse().ok());
        let (version, is_backdated) = match (&settings.version, bundled_version) {
            (VersionSource::Fixed(version), _) => (version.clone(), false),
            (_, Some(version)) => (version, true),
            (_, None) => (self.version_today(project, &settings.name)?, true),
        };
        let earlier = Earlier { files: &bundled, folder: folder.as_deref(), ..parent };
        let chart = self.generate_after(project, settings, version, earlier)?;
        let is_only_older = upgrade::is_same_but_older(&self.helm, &bundled, &chart)?;
        let files = if is_only_older { bundled } else { chart.files };
        Ok(BuiltSibling::new(sibling, files, is_backdated))
    }

    /// A sibling of an earlier revision has other settings, or is gone.
    fn version_today(&mut self, project: &Project, chart: &str) -> Result<Version> {
        let today = project.in_build_order().into_iter().find(|settings| settings.name == chart);
        today.map_or(Ok(Version::new(0, 0, 0)), |settings| self.version(project, settings))
    }
}

impl<'a> Earlier<'a> {
    fn generator(self, mut generator: Generator<'a>, skips_unused_images: bool) -> Generator<'a> {
        generator.supply = self.folder.map_or(generator.supply, Supply::Built);
        if skips_unused_images {
            generator.unused_image = UnusedImage::Skip;
        }
        generator
    }
}
