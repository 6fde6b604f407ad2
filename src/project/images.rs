//! Where images occur, and replacing them.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::helper_images::{self, HelperImage};
use super::{images_in_text, workloads};
use crate::config::{ImageOverride, Settings};
use crate::kube::{self, CONTAINER_LISTS, Image, Manifests, Object};
use crate::support::diagnostic::{Error, Result, listing};
use crate::yaml::{Data, Node, Path};

/// Each image reference of an object, with its range in the string at its path.
pub fn occurrences(object: &Object) -> Vec<(Path, Range<usize>, &str)> {
    let of_pods = of_containers(object);
    let mut helpers = helper_images::find(object);
    let paths: HashSet<&Path> = of_pods.iter().map(|(path, _)| path).collect();
    helpers.retain(|helper| !paths.contains(&helper.image.path));
    let helpers =
        helpers.into_iter().map(|HelperImage { image, .. }| (image.path, image.range, image.value));
    of_pods.into_iter().map(|(path, text)| (path, 0..text.len(), text)).chain(helpers).collect()
}

/// The `image` of every container, in kinds known or not, as kustomize finds them.
fn of_containers(object: &Object) -> Vec<(Path, &str)> {
    let mut found = Vec::new();
    if object.is(kube::CRD) {
        return found;
    }
    object.root.walk(&mut |path, node| {
        if path.keys().next_back().is_some_and(|key| CONTAINER_LISTS.contains(&key)) {
            found.extend(node["image"].as_str().map(|image| (path.key("image"), image)));
        }
        true
    });
    found
}

/// Replaces an image in the plain manifests and in their variants. The error says why there was none to replace.
pub fn replace<'a>(
    wanted: &ImageOverride,
    settings: &Settings,
    plain: &mut Manifests,
    variants: impl Iterator<Item = &'a mut Manifests>,
) -> Result<()> {
    let main = match wanted.name {
        Some(_) => None,
        None => Some(main_image(settings, plain, wanted)?),
    };
    let mut outcome = replace_in(plain, wanted, main.as_deref());
    for variant in variants {
        if replace_in(variant, wanted, main.as_deref()).is_ok() {
            outcome = Ok(());
        }
    }
    outcome
}

fn replace_in(manifests: &mut Manifests, wanted: &ImageOverride, main: Option<&str>) -> Result<()> {
    let mut edits = Vec::new();
    let mut names = BTreeSet::new();
    for (index, object) in manifests.objects.iter().enumerate() {
        for (path, range, text) in occurrences(object) {
            let old = Image::split(text);
            if main == Some(text) {
                edits.push((index, path, range, wanted.new.to_string()));
            } else if wanted.name.as_ref().is_some_and(|name| *name == old.name() || name == text) {
                edits.push((index, path, range, renamed(&old, &wanted.new).to_string()));
            }
            names.insert(old.name());
        }
    }
    if edits.is_empty() {
        return Err(Error::input(format!(
            "`{}` names no image of the manifests",
            wanted.written.value
        ))
        .at(wanted.written.place.clone())
        .help(format!("before the `=`, write one of: {}", listing(names))));
    }
    for (index, path, range, new) in edits {
        if let Some(Node { data: Data::Str(text), .. }) =
            manifests.objects[index].root.find_mut(&path)
        {
            text.replace_range(range, &new);
        }
    }
    Ok(())
}

/// Puts one image in place of all, so that manifests which differ only in their images become equal.
pub fn make_uniform(manifests: &mut Manifests) {
    fn overwrite(object: &mut Object, places: Vec<(Path, Range<usize>)>) {
        // Several may be in one text, where an earlier one would move the later ones.
        for (path, range) in places.into_iter().rev() {
            if let Some(Node { data: Data::Str(text), .. }) = object.root.find_mut(&path) {
                text.replace_range(range, "registry.example.com/image:1.0.0");
            }
        }
    }
    for object in &mut manifests.objects {
        let whole = occurrences(object).into_iter().map(|(path, range, _)| (path, range));
        overwrite(object, whole.collect());
        let in_texts = images_in_text::find(object).into_iter();
        overwrite(object, in_texts.filter_map(|found| Some((found.path, found.range?))).collect());
    }
}

fn main_image(
    settings: &Settings,
    manifests: &Manifests,
    wanted: &ImageOverride,
) -> Result<String> {
    workloads::main_image_in(settings, manifests)?.ok_or_else(|| {
        let images = manifests.objects.iter().flat_map(of_containers);
        let names: BTreeSet<String> = images.map(|(_, text)| Image::split(text).name()).collect();
        let help = match names.is_empty() {
            true => "leave it out: the manifests have no images".to_owned(),
            false => format!(
                "write NAME={} with one of {}, or set `main` in release.toml",
                wanted.written.value,
                listing(names)
            ),
        };
        Error::input(format!(
            "there is no main workload whose image `{}` could replace",
            wanted.written.value
        ))
        .at(wanted.written.place.clone())
        .help(help)
    })
}

/// As in `kustomize edit set image`, what the new reference leaves out is kept.
fn renamed(old: &Image, new: &Image) -> Image {
    let name = if new.repository.is_empty() { old } else { new };
    let version = if new.has_version() { new } else { old };
    Image { tag: version.tag.clone(), digest: version.digest.clone(), ..name.clone() }
}
