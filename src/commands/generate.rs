//! From settings to a chart in memory: input, manifests, analysis, rules, files.

use semver::Version;

use crate::chart::{self, Blueprint, Chart, Draft, Identity, Parts, hand_written, rules};
use crate::config::Settings;
use crate::kube::{self, Image, Manifests, Scopes};
use crate::project::dependencies::{self, Request, Supply};
use crate::project::input::Loader;
use crate::project::references::References;
use crate::project::{Overlay, images, keys, lints, main_namespace, workloads};
use crate::support::diagnostic::{Error, Result, Warning};
use crate::support::files::Files;
use crate::system::chart_folder;

/// What generating a chart reads from, and reports to.
pub struct Generator<'a> {
    pub loader: &'a mut Loader,
    pub supply: Supply<'a>,
    /// Gains those that the settings do not allow.
    pub warnings: &'a mut Vec<Warning>,
    /// Whether a `--image` may find nothing, as when it is meant for another chart.
    pub image_flags_may_miss: bool,
    pub wants_blueprint: bool,
}

impl Generator<'_> {
    pub fn chart(&mut self, settings: &Settings, version: Version) -> Result<Chart> {
        if let Some(folder) = settings.hand_written() {
            let read = crate::project::hand_written::read(settings, &folder.value, self.supply)?;
            return hand_written::chart(settings, read, version);
        }
        let start = self.warnings.len();
        let chart = self.generate(settings, version);
        self.warnings
            .extract_if(start.., |warning| settings.allow.contains(&warning.lint))
            .for_each(drop);
        chart
    }

    fn generate(&mut self, settings: &Settings, version: Version) -> Result<Chart> {
        let mut manifests = read_manifests(settings, self.loader, self.warnings)?;
        let image_flags = self.replace_images(settings, &mut manifests)?;
        let overlay = match &settings.overlay {
            Some(folder) => {
                let files = chart_folder::read(&folder.value, &settings.root)
                    .map_err(|error| error.at(folder.place.clone()))?;
                Overlay::new(files, &folder.value, self.warnings)?
            }
            None => Overlay::default(),
        };

        keys::require_pins_to_match(settings, &manifests)?;
        let workloads = workloads::find(settings, &manifests, self.warnings)?;
        let references = References::find(&manifests);
        let context = rules::Context {
            settings,
            manifests: &manifests,
            workloads: &workloads,
            references: &references,
            overlay: &overlay,
        };
        let mut draft = rules::apply(&context)?;
        self.warnings.append(&mut draft.warnings);
        self.warnings.extend(lints::check(&lints::Subject {
            manifests: &manifests,
            references: &references,
            settings,
        }));

        let root = &settings.root;
        let lock = root.join(format!("{}.lock", settings.name));
        let bundle = dependencies::bundle(
            &Request {
                dependencies: &settings.dependencies,
                base: root,
                project: root,
                lock,
                present: &Files::new(),
            },
            self.supply,
        )?;
        let tag = workloads::main_image(&workloads)
            .map(|image| Image::split(image).tag)
            .filter(|tag| !tag.is_empty());
        let app_version =
            settings.app_version.clone().or(tag).unwrap_or_else(|| version.to_string());
        let identity = Identity { name: settings.name.clone(), version, app_version };
        let (chart, mut files) = chart::assemble(
            Parts { settings, identity, image_flags, overlay: &overlay, bundle },
            &draft,
            self.warnings,
        )?;
        if !self.wants_blueprint {
            // Such a run is about to end, and freeing large trees node by node would add a tenth to it.
            if chart.files.values().map(Vec::len).sum::<usize>() > 1 << 20 {
                std::mem::forget(draft);
                std::mem::forget(manifests);
            }
            return Ok(chart);
        }

        // With a value of its own the main Namespace has a file, but by default it is not rendered.
        files
            .iter_mut()
            .zip(&manifests.objects)
            .filter(|(_, object)| manifests.is_main_namespace_object(object))
            .for_each(|(file, _)| *file = None);
        let others = settings.dependencies.iter().map(|dependency| {
            format!("charts/{}/", dependency.value.alias.as_ref().unwrap_or(&dependency.value.name))
        });
        let hand_written = overlay.files().map(|(path, _)| path.to_owned()).chain(others).collect();
        let (values, has_subchart) = (
            chart::uses_of_values(&draft),
            chart.files.contains_key(&format!("{}Chart.yaml", chart::SUBCHART_FOLDER)),
        );
        let Draft { intent, notes, .. } = draft;
        Ok(Chart {
            blueprint: Some(Blueprint {
                manifests,
                intent,
                notes,
                values,
                files,
                hand_written,
                has_subchart,
            }),
            ..chart
        })
    }

    /// Applies the `images` of `release.toml`, and then `--image`. Gives the flags that found an image.
    fn replace_images(
        &self,
        settings: &Settings,
        manifests: &mut Manifests,
    ) -> Result<Vec<String>> {
        for wanted in &settings.images {
            let is_for_other_charts =
                settings.is_for_other_charts(&wanted.written.place, manifests);
            images::replace(wanted, settings, manifests)
                .or_else(|error| if is_for_other_charts { Ok(()) } else { Err(error) })?;
        }
        let mut image_flags = Vec::new();
        for wanted in &settings.image_flags {
            match images::replace(wanted, settings, manifests) {
                Ok(()) => image_flags.push(wanted.written.value.clone()),
                Err(_) if self.image_flags_may_miss => {}
                Err(error) => return Err(error),
            }
        }
        Ok(image_flags)
    }
}

pub fn read_manifests(
    settings: &Settings,
    loader: &mut Loader,
    warnings: &mut Vec<Warning>,
) -> Result<Manifests> {
    let mut objects = loader.load(&settings.inputs, warnings)?;
    for (position, component) in settings.rules.components.iter().enumerate() {
        let own = loader.load(&component.inputs, warnings)?;
        objects.extend(
            own.into_iter().map(|object| kube::Object { components: vec![position], ..object }),
        );
    }
    let scopes = Scopes::of(&objects);
    // Charts that are cut from one source share its namespace, whichever objects each keeps.
    let namespace = match &settings.namespace {
        Some(given) => Ok(Some(given.value.clone())),
        None => main_namespace::find(&objects, &scopes),
    };
    let known = namespace.as_ref().ok().and_then(Option::as_deref);
    let (objects, left_out) =
        Manifests::filter(objects, &settings.include, &settings.exclude, known)?;
    let namespace = namespace.or_else(|_| main_namespace::find(&objects, &scopes))?;

    let mut manifests = Manifests { left_out, ..Manifests::new(objects, namespace, scopes)? };
    if let [only] = manifests.objects.as_slice()
        && manifests.is_main_namespace_object(only)
    {
        return Err(Error::input(
            "the chart would be empty: its only object is the Namespace, which Helm owns",
        )
        .at(only.place())
        .help("add the rest of the manifests"));
    }
    if !settings.crd_descriptions {
        let crds = manifests.objects.iter_mut().filter(|object| object.is(kube::CRD));
        crds.for_each(|crd| kube::strip_descriptions(&mut crd.root));
    }
    Ok(manifests)
}
