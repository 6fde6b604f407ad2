//! Puts the images of `images` and `--image` into a copy of a hand-written chart.

use semver::Version;

use super::Renderer;
use super::names::Names;
use super::pairing::pod_of;
use super::render::Installed;
use super::sync::edits;
use super::template::{Patcher, Templates, spliced};
use crate::config::{ImageOverride, Settings};
use crate::helm::files;
use crate::kube::{Image, Manifests, Object, Scopes};
use crate::project::{UnusedImage, images, workloads};
use crate::support::diagnostic::{Error, Result};
use crate::support::files::Files;
use crate::yaml::Writer;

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

/// The chart with the new images, and with the version and `appVersion` that it is to have, and the flags
/// that found an image. `main` is the name of the manifests' main image, which stands for the chart's in an override.
pub fn replace(
    renderer: &Renderer,
    (mut files, mut render): (Files, Vec<Installed>),
    settings: &Settings,
    version: &Version,
    unused_image: UnusedImage,
    main: &mut dyn FnMut() -> Option<String>,
) -> Result<(Files, Vec<String>)> {
    let settings = &settings.with_deferred_misses();
    let mut wanted = workloads_of(&render)?;
    let written = wanted.objects.clone();
    let before = workloads::main_image_in(settings, &wanted)?;
    let mut is_main_replaced = false;
    let mut replace_one = |image: &ImageOverride| {
        let mut replace =
            |image: &ImageOverride| images::replace(image, settings, &mut wanted, [].into_iter());
        let chart_main = before.as_deref().map(|text| Image::split(text).name());
        replace(image).or_else(|error| match image.name.is_some() && image.name == main() {
            true => replace(&ImageOverride { name: chart_main.clone(), ..(*image).clone() })
                .inspect(|()| is_main_replaced = true),
            false => Err(error),
        })?;
        is_main_replaced |= image.name.is_none() || image.name == chart_main;
        Ok(())
    };
    settings.images.iter().try_for_each(&mut replace_one)?;
    let used_flags = unused_image.replace_flags(settings, replace_one)?;

    // Templates make images of these two, so they come first, and no edit touches them afterwards.
    let mut metadata = files::document(&files, "Chart.yaml")?;
    let after = workloads::main_image_in(settings, &wanted)?.filter(|_| is_main_replaced);
    let [old_tag, new_tag] =
        [before, after].map(|image| Image::split(&image.unwrap_or_default()).tag);
    let drops_the_v = old_tag.strip_prefix('v') == Some(metadata["appVersion"].text());
    let of_tag = new_tag.strip_prefix('v').filter(|_| drops_the_v).unwrap_or(&new_tag);
    if let Some(app_version) =
        settings.app_version.as_deref().or((!of_tag.is_empty()).then_some(of_tag))
    {
        metadata.set("appVersion", app_version.into());
    }
    metadata.set("version", version.to_string().as_str().into());
    let source = files.clone();
    files.insert("Chart.yaml".into(), Writer::document(&metadata).into_bytes());
    render = renderer.again(&files, (&source, &render))?;

    for (object, written) in wanted.objects.iter().zip(&written) {
        let mut paths =
            Vec::from_iter(images::occurrences(object).into_iter().map(|(path, ..)| path));
        paths.retain(|path| object.root.at(path) != written.root.at(path));
        let has_them = |one: &Installed| {
            paths.iter().all(|path| one.object.root.at(path) == object.root.at(path))
        };
        let is_done = |render: &[Installed]| {
            render.iter().any(|one| one.object.id == object.id && has_them(one))
        };
        let Some(old) = render.iter().find(|one| one.object.id == object.id && !has_them(one))
        else {
            continue;
        };
        let mut new = old.object.root.clone();
        paths.iter().for_each(|path| new.put(path, object.root.at(path).clone()));
        let (templates, names) = (Templates::new(&files), Names::default());
        let ways = edits(
            Patcher { templates: &templates, names: &names, source: None },
            &old.file,
            &old.object,
            &new,
        );
        let edited = ways
            .iter()
            .filter(|way| way.iter().all(|splice| splice.file != "Chart.yaml"))
            .find_map(|way| {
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
            .help("have the template take each part of the image from a value: its repository, its tag, and any digest")
        })?;
    }
    Ok((files, used_flags))
}
