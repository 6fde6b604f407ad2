//! Puts the images of `images` and `--image` into a copy of a hand-written chart.

use super::Renderer;
use super::names::Names;
use super::pairing::pod_of;
use super::render::Installed;
use super::sync::edits;
use super::template::{Patcher, Templates, spliced};
use crate::config::{ImageOverride, Settings};
use crate::kube::{Image, Manifests, Object, Scopes};
use crate::project::{images, workloads};
use crate::support::diagnostic::{Error, Result};
use crate::support::files::Files;

pub struct Replaced {
    pub files: Files,
    /// The tag of the main image, if that has been replaced.
    pub app_version: Option<String>,
}

/// The chart's workloads, as manifests.
fn workloads_of(render: &[Installed]) -> Result<Manifests> {
    let ours = render.iter().filter(|one| {
        !pod_of(&one.object).is_null() && one.object.annotations().get(crate::helm::HOOK).is_none()
    });
    let has_more = ours.clone().any(|one| !one.file.starts_with("charts/"));
    let objects: Vec<Object> = ours
        .filter(|one| !has_more || !one.file.starts_with("charts/"))
        .map(|one| one.object.clone())
        .collect();
    Manifests::new(objects, None, Scopes::default())
}

/// `main` is the name of the manifests' main image, which stands for the chart's in an override.
pub fn replace(
    renderer: &Renderer,
    (mut files, mut render): (Files, Vec<Installed>),
    settings: &Settings,
    overrides: &[&ImageOverride],
    main: &mut dyn FnMut() -> Option<String>,
) -> Result<Replaced> {
    let settings = &settings.with_deferred_misses();
    let mut wanted = workloads_of(&render)?;
    let before = workloads::main_image_in(settings, &wanted)?;
    let mut is_main_replaced = false;
    for image in overrides {
        let mut replace =
            |image: &ImageOverride| images::replace(image, settings, &mut wanted, [].into_iter());
        let chart_main = before.as_deref().map(|text| Image::split(text).name());
        replace(image).or_else(|error| match image.name.is_some() && image.name == main() {
            true => replace(&ImageOverride { name: chart_main.clone(), ..(*image).clone() })
                .inspect(|()| is_main_replaced = true),
            false => Err(error),
        })?;
        is_main_replaced |= image.name.is_none() || image.name == chart_main;
    }
    for object in &wanted.objects {
        let images_of = |object: &Object| {
            Vec::from_iter(
                images::occurrences(object).into_iter().map(|(.., image)| image.to_owned()),
            )
        };
        let is_done = |render: &[Installed]| {
            render.iter().any(|one| {
                one.object.id == object.id && images_of(&one.object) == images_of(object)
            })
        };
        let Some(old) =
            render.iter().find(|one| one.object.id == object.id).filter(|_| !is_done(&render))
        else {
            continue;
        };
        // The rest of the object may have changed with the images before it, as a label with the version does.
        let mut new = old.object.root.clone();
        images::occurrences(object)
            .iter()
            .for_each(|(path, ..)| new.put(path, object.root.at(path).clone()));
        let (templates, names) = (Templates::new(&files), Names::default());
        let ways = edits(
            Patcher { templates: &templates, names: &names, source: None },
            &old.file,
            &old.object,
            &new,
        );
        let edited = ways.iter().find_map(|way| {
            let edited = spliced(&files, way)?;
            Some(renderer.again(&edited, (&files, &render)).ok()?)
                .filter(|render| is_done(render))
                .map(|render| (edited, render))
        });
        (files, render) = edited.ok_or_else(|| {
            Error::input(format!(
                "found no place in {} for the new image of {}",
                old.file, object.id
            ))
            .help("have the template take the image's repository and its tag from values")
        })?;
    }
    let after = workloads::main_image_in(settings, &wanted)?.filter(|_| is_main_replaced);
    Ok(Replaced {
        files,
        app_version: after.map(|image| Image::split(&image).tag).filter(|tag| !tag.is_empty()),
    })
}
