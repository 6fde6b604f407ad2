//! Reads and fetches everything that a chart is made from.

use std::sync::Arc;

use super::dependencies::{self, Bundle, Request, Supply};
use super::input::Loader;
use super::{Overlay, images, main_namespace};
use crate::config::Settings;
use crate::kube::{self, Manifests, Scopes};
use crate::support::diagnostic::{Error, Result, Warning};
use crate::support::files::Files;
use crate::system::chart_folder;

pub struct Sources {
    /// The images that the settings replace are replaced in these already.
    pub manifests: Arc<Manifests>,
    pub overlay: Overlay,
    pub bundle: Bundle,
    /// The `--image` flags that found an image.
    pub image_flags: Vec<String>,
}

/// What to do about a `--image` flag that finds no image.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnusedImage {
    Refuse,
    /// The flag may be meant for another chart.
    Skip,
}

impl Sources {
    pub fn read(
        settings: &Settings,
        loader: &mut Loader,
        supply: Supply,
        unused_image: UnusedImage,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let mut manifests = read_manifests(settings, loader, warnings)?;
        let image_flags = replace_images(settings, &mut manifests, unused_image)?;
        let root = &settings.root;
        let overlay = match &settings.overlay {
            Some(folder) => {
                let files = chart_folder::read(&folder.value, root)
                    .map_err(|error| error.at(folder.place.clone()))?;
                Overlay::new(files, &folder.value, warnings)?
            }
            None => Overlay::default(),
        };
        let lock = root.join(format!("{}.lock", settings.name));
        let request = Request {
            dependencies: &settings.dependencies,
            base: root,
            project: root,
            lock,
            present: &Files::new(),
        };
        let bundle = dependencies::bundle(&request, supply)?;
        Ok(Self { manifests: Arc::new(manifests), overlay, bundle, image_flags })
    }
}

/// Applies the `images` of `release.toml`, and then `--image`. The result is the flags that found an image.
fn replace_images(
    settings: &Settings,
    manifests: &mut Manifests,
    unused_image: UnusedImage,
) -> Result<Vec<String>> {
    for wanted in &settings.images {
        let replaced = images::replace(wanted, settings, manifests);
        if !settings.is_for_other_charts(&wanted.written.place, manifests) {
            replaced?;
        }
    }
    let mut image_flags = Vec::new();
    for wanted in &settings.image_flags {
        match images::replace(wanted, settings, manifests) {
            Ok(()) => image_flags.push(wanted.written.value.clone()),
            Err(_) if unused_image == UnusedImage::Skip => {}
            Err(error) => return Err(error),
        }
    }
    Ok(image_flags)
}

pub fn read_manifests(
    settings: &Settings,
    loader: &mut Loader,
    warnings: &mut Vec<Warning>,
) -> Result<Manifests> {
    let mut objects = loader.load(&settings.inputs, &settings.kustomize_flags, warnings)?;
    for (position, component) in settings.rules.components.iter().enumerate() {
        let own = loader.load(&component.inputs, &settings.kustomize_flags, warnings)?;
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
