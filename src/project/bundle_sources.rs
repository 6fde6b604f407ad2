//! Reads everything that an OLM bundle is made from.
//!
//! A kustomization for operator-sdk has more than what is installed: a hand-written ClusterServiceVersion,
//! samples, and the settings of scorecard. These are set apart, and the rest is analysed as for a chart.

use std::collections::HashSet;

use super::input::Loader;
use super::{Sources, UnusedImage, assembler, ignored, images, main_namespace};
use crate::config::{BundleSettings, Settings};
use crate::kube::{self, Manifests, Object, Scopes};
use crate::support::diagnostic::{Error, Result, Warning};

pub struct BundleSources {
    /// What is installed.
    pub installed: Sources,
    pub base: Option<Object>,
    /// The instances of its own CRDs, in the order of the input.
    pub examples: Vec<Object>,
    pub scorecard: Option<Object>,
    /// Whether the input is meant for a bundle, so that nobody expects its examples to be installed.
    pub is_written_for_olm: bool,
    /// Each image that the settings have replaced, with its replacement.
    pub replaced_images: Vec<(String, String)>,
}

impl BundleSources {
    /// `settings` has to defer its misses, since those of the chart need not match here.
    pub fn read(
        settings: &Settings,
        bundle: &BundleSettings,
        loader: &mut Loader,
        unused_image: UnusedImage,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let of_components = settings.rules.components.iter().filter(|component| component.default);
        let of_chart = settings
            .inputs
            .iter()
            .chain(&settings.follows)
            .chain(of_components.flat_map(|component| &component.inputs));
        let inputs = match bundle.inputs.is_empty() {
            true => of_chart.cloned().collect(),
            false => bundle.inputs.clone(),
        };
        let mut objects = loader.load(&inputs, &settings.kustomize_flags, warnings)?;
        let mut bases = take(&mut objects, |object| object.is(kube::CLUSTER_SERVICE_VERSION));
        let has_own_parts =
            !bases.is_empty() || objects.iter().any(|object| object.is(kube::SCORECARD));
        let is_written_for_olm =
            bundle.inputs.iter().any(|input| input.place.is_some() || has_own_parts);
        if let Some(input) = &bundle.base {
            bases =
                loader.load(std::slice::from_ref(input), &settings.kustomize_flags, warnings)?;
            bases.retain(|object| object.is(kube::CLUSTER_SERVICE_VERSION));
            if bases.is_empty() {
                return Err(Error::input(format!(
                    "`{}` has no ClusterServiceVersion",
                    input.pattern
                ))
                .at(input.place.clone())
                .help("name the file that has it, or remove `base`"));
            }
        }
        let own_kinds = defined_kinds(&objects);
        let is_set_apart =
            |object: &Object| own_kinds.contains(&kind_of(object)) || object.is(kube::SCORECARD);

        let scopes = Scopes::of(&objects);
        let mut examples = take(&mut objects, is_set_apart);
        let namespace = match &settings.namespace {
            Some(given) => Some(given.value.clone()),
            None => main_namespace::find(&objects, &scopes)?,
        };
        let is_excluded = |object: &Object| {
            bundle.exclude.iter().any(|selector| selector.picks(object, namespace.as_deref()))
        };
        for selector in &bundle.exclude {
            let all = || objects.iter().chain(&examples);
            if !all().any(|object| selector.picks(object, namespace.as_deref())) {
                return Err(selector.unmatched("object", all().map(|object| &object.id)));
            }
        }
        // Another chart may have the CRDs, but a bundle has to own them.
        let is_the_charts = |object: &Object| {
            object.is(kube::CRD) || assembler::is_taken(settings, object, namespace.as_deref())
        };
        objects.retain(|object| !bundle.inputs.is_empty() || is_the_charts(object));
        let excluded = take(&mut objects, is_excluded);
        let excluded_kinds = defined_kinds(&excluded);
        examples
            .retain(|object| !is_excluded(object) && !excluded_kinds.contains(&kind_of(object)));
        let scorecards = take(&mut examples, |object| object.is(kube::SCORECARD));

        let mut manifests = Manifests::new(objects, namespace, scopes)?;
        assembler::strip_unwanted_descriptions(settings, &mut manifests);
        let written_images = all_images(&manifests);
        let image_flags = replace_images(settings, &mut manifests, unused_image)?;
        let mut replaced_images: Vec<_> =
            written_images.into_iter().zip(all_images(&manifests)).collect();
        replaced_images.retain(|(old, new)| old != new);
        let tree = loader.tree(inputs.iter(), warnings);
        let ignored_data = ignored::generator_data(&tree, &settings.root)?;
        let installed = Sources {
            image_flags,
            ignored_data,
            copied_from: tree.copied_from,
            is_for_olm: true,
            ..Sources::of(manifests)
        };
        Ok(Self {
            installed,
            base: only(bases)?,
            examples,
            scorecard: only(scorecards)?,
            is_written_for_olm,
            replaced_images,
        })
    }
}

fn take(objects: &mut Vec<Object>, test: impl Fn(&Object) -> bool) -> Vec<Object> {
    objects.extract_if(.., |object| test(object)).collect()
}

fn kind_of(object: &Object) -> [String; 2] {
    [object.id.group.clone(), object.id.kind.clone()]
}

/// The group and kind of each CRD.
fn defined_kinds(objects: &[Object]) -> HashSet<[String; 2]> {
    kube::crd::specs(objects)
        .map(|spec| [&spec["group"], &spec["names"]["kind"]].map(|name| name.text().to_owned()))
        .collect()
}

fn only(mut objects: Vec<Object>) -> Result<Option<Object>> {
    let [first, second, ..] = &objects[..] else { return Ok(objects.pop()) };
    Err(Error::input(format!("a bundle can have only one {}", first.id.kind))
        .at(first.place())
        .at(second.place())
        .help("leave the others out of the input"))
}

fn all_images(manifests: &Manifests) -> Vec<String> {
    let occurrences = manifests.objects.iter().flat_map(images::occurrences);
    occurrences.map(|(_, _, image)| image.to_owned()).collect()
}

/// The result is the flags that found an image.
fn replace_images(
    settings: &Settings,
    manifests: &mut Manifests,
    unused_image: UnusedImage,
) -> Result<Vec<String>> {
    let mut image_flags = Vec::new();
    for wanted in settings.images.iter().chain(&settings.image_flags) {
        let is_flag = wanted.written.place.is_none();
        match images::replace(wanted, settings, manifests, std::iter::empty()) {
            Ok(()) if is_flag => image_flags.push(wanted.written.value.clone()),
            Ok(()) => {}
            // The chart may have an image that the bundle lacks, but their main image is the same.
            Err(_) if wanted.name.is_some() && (!is_flag || unused_image == UnusedImage::Skip) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(image_flags)
}
