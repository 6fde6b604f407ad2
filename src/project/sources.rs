//! Reads and fetches everything that a chart is made from.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::assembler::Assembler;
use super::dependencies::{self, BuiltSibling, Bundle, Request, Supply};
use super::ignored::{self, IgnoredData};
use super::input::Loader;
use super::variants::{self, Sets, Variant, Variants};
use super::{Overlay, images};
use crate::config::{ImageOverride, OptionIdx, OptionSet, Settings};
use crate::kube::{Manifests, Object};
use crate::support::diagnostic::{Result, Warning};
use crate::support::files::Files;

pub struct Sources {
    /// The images that the settings replace are replaced in these already.
    pub manifests: Arc<Manifests>,
    /// The manifests with each set of options on, the smaller sets first.
    pub variants: Vec<Variant>,
    /// The options that cannot be on together.
    pub conflicts: Vec<OptionSet>,
    pub overlay: Overlay,
    pub bundle: Bundle,
    /// The `--image` flags that found an image.
    pub image_flags: Vec<String>,
    pub ignored_data: Vec<IgnoredData>,
    /// The kind and name of each object whose data kustomize copies into others.
    pub copied_from: BTreeSet<(String, String)>,
    /// Whether these are for an OLM bundle, to which no rule applies.
    pub is_for_olm: bool,
}

/// What to do about a `--image` flag that finds no image.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnusedImage {
    Refuse,
    /// The flag may be meant for another chart.
    Skip,
}

impl UnusedImage {
    /// Applies each `--image`, and gives those that found an image.
    pub fn replace_flags<'a>(
        self,
        settings: &'a Settings,
        mut replace: impl FnMut(&'a ImageOverride) -> Result<()>,
    ) -> Result<Vec<String>> {
        let mut used = Vec::new();
        for wanted in &settings.image_flags {
            match replace(wanted) {
                Ok(()) => used.push(wanted.written.value.clone()),
                Err(_) if self == Self::Skip => {}
                Err(error) => return Err(error),
            }
        }
        Ok(used)
    }
}

impl Sources {
    /// The objects of the plain manifests, and then those of each variant.
    pub fn all_objects(&self) -> impl Iterator<Item = &Object> {
        let variants = self.variants.iter().map(|variant| &variant.manifests);
        [&self.manifests].into_iter().chain(variants).flat_map(|manifests| &manifests.objects)
    }

    /// Manifests, and nothing else.
    pub fn of(manifests: Manifests) -> Self {
        Self {
            manifests: Arc::new(manifests),
            variants: Vec::new(),
            conflicts: Vec::new(),
            overlay: Overlay::default(),
            bundle: Bundle::default(),
            image_flags: Vec::new(),
            ignored_data: Vec::new(),
            copied_from: BTreeSet::new(),
            is_for_olm: false,
        }
    }

    /// The options that the chart has. One of `[shared]` may be for other charts alone.
    pub fn options(&self) -> impl Iterator<Item = OptionIdx> {
        self.variants
            .iter()
            .filter(|variant| variant.on.len() == 1)
            .flat_map(|variant| variant.on.iter().copied())
    }

    pub fn read(
        settings: &Settings,
        loader: &mut Loader,
        supply: Supply,
        siblings: &[BuiltSibling],
        unused_image: UnusedImage,
        sets: Sets,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let (assembler, mut manifests) = Assembler::read(settings, loader, warnings)?;
        let Variants { mut list, conflicts } =
            variants::build(settings, loader, &assembler, &manifests, sets, warnings)?;
        let image_flags = replace_images(settings, &mut manifests, &mut list, unused_image)?;
        let variants = list
            .into_iter()
            .map(|Variant { on, manifests, is_built }| Variant {
                on,
                manifests: Arc::new(manifests),
                is_built,
            })
            .collect();
        let root = &settings.root;
        let tree = loader.tree(settings.all_inputs(), warnings);
        let ignored_data = ignored::generator_data(&tree, root)?;
        let overlay = match &settings.overlay {
            Some(folder) => {
                let declared = settings.dependencies.iter().map(|entry| entry.value.name.as_str());
                let files = ignored::read_chart_folder(
                    &folder.value,
                    root,
                    &Vec::from_iter(declared),
                    warnings,
                )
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
            siblings,
        };
        let bundle = dependencies::bundle(&request, supply, warnings)?;
        Ok(Self {
            variants,
            conflicts,
            overlay,
            bundle,
            image_flags,
            ignored_data,
            copied_from: tree.copied_from,
            ..Self::of(manifests)
        })
    }
}

/// Applies the `images` of `release.toml`, and then `--image`. The result is the flags that found an image.
fn replace_images(
    settings: &Settings,
    manifests: &mut Manifests,
    variants: &mut [Variant<Manifests>],
    unused_image: UnusedImage,
) -> Result<Vec<String>> {
    let mut replace = |wanted, manifests: &mut Manifests| {
        let others = variants.iter_mut().map(|variant| &mut variant.manifests);
        images::replace(wanted, settings, manifests, others)
    };
    for wanted in &settings.images {
        let replaced = replace(wanted, manifests);
        if !settings.is_for_other_charts(&wanted.written.place, manifests) {
            replaced?;
        }
    }
    unused_image.replace_flags(settings, |wanted| replace(wanted, manifests))
}

pub fn read_manifests(
    settings: &Settings,
    loader: &mut Loader,
    warnings: &mut Vec<Warning>,
) -> Result<Manifests> {
    Ok(Assembler::read(settings, loader, warnings)?.1)
}
