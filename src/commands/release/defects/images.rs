//! The images that a version would run: placeholders, those that move, and those that do not exist.

use std::collections::{BTreeMap, BTreeSet};

use super::Defects;
use crate::chart::{Blueprint, Original, Role, ValueSpec};
use crate::config::{Project, VersionSource};
use crate::helm::{self, Rendered};
use crate::kube::{self, Image, Manifests, Object, Reach, Scopes};
use crate::olm::Bundle;
use crate::project::{images, version, workloads};
use crate::publish::ImageCheck;
use crate::support::diagnostic::{Error, Lint, Warning, listing};
use crate::system::helm::Helm;

impl Defects<'_> {
    pub(super) fn check_images(&mut self, rendered: Vec<Rendered>) {
        let blueprint = self.chart.blueprint.as_ref();
        let given = images_under_values(blueprint, |spec| spec.must_be_given);
        let replaced =
            images_under_values(blueprint, |spec| !matches!(spec.original, Original::Default));
        // What starts out off has the manifests' images.
        let variants = blueprint.iter().flat_map(|plain| plain.variants.iter().chain([*plain]));
        let written = variants
            .flat_map(|variant| &variant.manifests.objects)
            .map(|object| (object, &replaced));
        let mut placeholders = BTreeMap::new();
        for (object, skipped) in written.chain(rendered.iter().map(|item| (&item.object, &given))) {
            for (path, _, image) in images::occurrences(object)
                .into_iter()
                .filter(|(_, _, image)| !skipped.contains(*image))
            {
                // A custom resource may have a template of its own there, and OpenShift's triggers a blank.
                let is_pulled = kube::workload_kind(&object.id).is_some()
                    && path.keys().next_back() == Some("image")
                    && !image.trim().is_empty();
                if !Image::is_placeholder(image) {
                    self.images.insert(image.to_owned());
                } else if is_pulled || Image::is_scaffolded(image) {
                    placeholders
                        .entry(image.to_owned())
                        .or_insert_with(|| blueprint.map(|_| object.place_of(&path)));
                }
            }
        }
        let installed = rendered.into_iter().filter(|item| {
            !item.file.starts_with("charts/") && item.object.annotations().get(helm::HOOK).is_none()
        });
        let mut main = self.main_images(installed.map(|item| item.object).collect());
        main.retain(|image| !given.contains(image));

        let floating: Vec<&String> = main
            .iter()
            .filter(|image| Image::is_floating(image) && !self.is_allowed(Lint::FloatingImage))
            .collect();
        if let Some(place) = placeholders.values().next() {
            let message = format!(
                "the chart would run a placeholder in place of an image: {}",
                listing(placeholders.keys())
            );
            self.found.push(
                Error::input(message)
                    .at(place.clone())
                    .help(self.how_to_set(placeholders.keys(), &main))
                    .diagnostic,
            );
        }
        if !floating.is_empty() {
            let message = format!(
                "the main image is untagged or `latest`, so this version would not stay the same: {}",
                listing(&floating)
            );
            let help = format!(
                "{}\nif that is meant, write `allow = [\"floating-image\"]`",
                self.how_to_set(floating.iter().copied(), &main)
            );
            self.found.push(Error::input(message).help(help).diagnostic);
        }
        self.has_bad_image = !placeholders.is_empty() || !floating.is_empty();
    }

    /// Where no workload is plainly the main one, any that keeps running may be.
    fn main_images(&self, objects: Vec<Object>) -> BTreeSet<String> {
        let scopes = Scopes::of(&objects);
        let Ok(manifests) =
            Manifests::new(objects, Some(self.chart.home_namespace().to_owned()), scopes)
        else {
            return BTreeSet::new();
        };
        let settings = self.settings.with_deferred_misses();
        let all = workloads::find(&settings, &manifests, &[], &Default::default(), &mut Vec::new())
            .unwrap_or_default();
        let has_main = all.iter().any(|workload| workload.is_main);
        let main =
            all.iter().filter(|workload| workload.is_main || !has_main && workload.keeps_running());
        main.filter_map(|workload| {
            Some(workload.containers.first()?.node["image"].as_str()?.to_owned())
        })
        .collect()
    }

    fn how_to_set<'i>(
        &self,
        images: impl Iterator<Item = &'i String>,
        main: &BTreeSet<String>,
    ) -> String {
        if self.settings.hand_written().is_some() && self.settings.follows.is_empty() {
            return "name a real version of the image in the chart's values.yaml".into();
        }
        let tag = if matches!(self.settings.version, VersionSource::Git) {
            "{tag}"
        } else {
            "v{version}"
        };
        let entry = |text: &String| {
            let old = Image::split(text).name();
            let new = match Image::is_placeholder(text) {
                true => format!("registry.example.com/{}", self.settings.name.to_lowercase()),
                false => old.clone(),
            };
            if main.len() == 1 && main.contains(text) {
                format!("{new}:{tag}")
            } else {
                format!("{old}={new}:{tag}")
            }
        };
        format!(
            "pass --image, or name the real image under [[chart]] in release.toml:\n  images = {}",
            toml::Value::from(Vec::from_iter(images.map(entry)))
        )
    }

    /// `faults` are those of a bundle that is not published yet.
    pub fn add_bundle(&mut self, bundle: Option<&Bundle>, faults: &[Warning]) {
        self.found.extend(faults.iter().map(|fault| fault.diagnostic.clone()));
        let Some(bundle) = bundle else { return };
        let (placeholders, real): (Vec<_>, Vec<_>) =
            bundle.images.iter().partition(|image| Image::is_placeholder(image));
        let is_allowed =
            self.settings.bundle.iter().any(|bundle| bundle.allow.contains(&Lint::FloatingImage));
        let floating =
            bundle.main_image.iter().filter(|image| Image::is_floating(image) && !is_allowed);
        let bad: Vec<&String> = placeholders.into_iter().chain(floating).collect();
        if !bad.is_empty() && !self.has_bad_image {
            let message = format!(
                "the bundle would run a placeholder, or a main image that is untagged or `latest`: {}",
                listing(bad)
            );
            self.found.push(
                Error::input(message)
                    .help("name the real image with --image, or in the bundle's manifests")
                    .diagnostic,
            );
        }
        self.images.extend(real.into_iter().cloned());
    }

    /// Asks the registries, if `check-images` says so.
    pub fn require_images(&mut self, project: &Project, helm: &Helm, announce: fn(&str)) {
        let version = &self.chart.identity.version;
        if project.publish.check_images {
            let mut check = ImageCheck::new(&project.publish, helm, announce);
            let missing: Vec<&String> =
                self.images.iter().filter(|image| check.is_missing(&Image::split(image))).collect();
            if !missing.is_empty() {
                let message = format!("the registry has no such image: {}", listing(missing));
                let help = "push it, and release again; or correct it with --image, or with `images` in release.toml, where {tag} has the tag's `v` and {version} has none";
                self.found.push(Error::input(message).help(help).diagnostic);
            }
        } else if let Some(image) = self
            .settings
            .images_in_force()
            .find(|image| image.uses_version() && version::is_between_tags(version))
        {
            let message = format!(
                "this commit has no tag, so `{{version}}` is {version}, which no image is likely to have"
            );
            let help = "tag this commit; if such images are built, set `check-images = true` under [publish]";
            self.found
                .push(Error::input(message).at(image.written.place.clone()).help(help).diagnostic);
        }
    }
}

/// The images that the manifests have where some values land.
fn images_under_values(
    plain: Option<&Blueprint>,
    test: fn(&ValueSpec) -> bool,
) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for blueprint in plain.iter().flat_map(|plain| plain.variants.iter().chain([*plain])) {
        let landings = blueprint
            .values
            .iter()
            .filter(|(spec, _)| test(spec))
            .flat_map(|(_, landings)| landings);
        for landing in landings.filter(|landing| landing.role == Role::Content) {
            let Some(object) = blueprint.manifests.objects.get(landing.object.0) else { continue };
            let reached: Vec<_> = Reach::all(&object.root, &landing.path)
                .into_iter()
                .filter(|reach| reach.missing.is_empty())
                .collect();
            let within = images::occurrences(object)
                .into_iter()
                .filter(|(path, ..)| reached.iter().any(|reach| path.0.starts_with(&reach.path.0)));
            found.extend(within.map(|(_, _, image)| image.to_owned()));
        }
    }
    found
}
