//! A chart and its bundle with their images and derived version blanked out, to tell whether anything else differs.

use std::sync::Arc;

use crate::chart::Chart;
use crate::commands::generate::{Generator, written_version};
use crate::config::Settings;
use crate::project::dependencies::BuiltSibling;
use crate::project::{Sources, images, words};
use crate::support::diagnostic::Result;
use crate::support::files::Files;

/// The keys that name an image piece by piece, below a key that is named for images.
const IMAGE_PARTS: [&str; 6] = ["digest", "name", "registry", "repository", "sha", "tag"];

pub fn files(generator: &mut Generator, settings: &Settings) -> Result<Files> {
    let mut siblings = Vec::new();
    for sibling in &settings.siblings {
        siblings.push(BuiltSibling::new(sibling, files(generator, &sibling.settings)?, true));
    }
    let version = written_version(settings);
    let bare =
        Settings { images: Vec::new(), image_flags: Vec::new(), address: None, ..settings.clone() };
    let chart = generator
        .adjusted_chart(&bare, version.clone(), &siblings, make_images_uniform)
        // A rule may rest on the very text of an image, and then that has to stay as it is.
        .or_else(|_| generator.chart(settings, version.clone(), &siblings))?;
    let mut files = match settings.hand_written() {
        Some(_) => without_written_images(chart.files),
        None => without_name_hashes(chart),
    };
    if let Some(of_bundle) = &settings.bundle {
        let bundle = generator.bundle(&bare, of_bundle, version, make_images_uniform)?;
        let blanked = without_written_images(bundle.files).into_iter();
        files.extend(blanked.map(|(path, content)| (format!("../bundle/{path}"), content)));
    }
    Ok(files)
}

fn make_images_uniform(sources: &mut Sources) {
    let of_variants = sources.variants.iter_mut().map(|variant| &mut variant.manifests);
    of_variants
        .chain([&mut sources.manifests])
        .filter_map(Arc::get_mut)
        .for_each(images::make_uniform);
}

/// The hash in a generated ConfigMap's name also follows an image in its data.
fn without_name_hashes(chart: Chart) -> Files {
    let blueprints = chart.blueprint.iter().flat_map(|plain| plain.variants.iter().chain([plain]));
    let hashes: Vec<&str> = blueprints
        .flat_map(|blueprint| &blueprint.manifests.objects)
        .filter_map(|object| {
            object.id.name.strip_prefix(object.id.stable_name())?.strip_prefix('-')
        })
        .collect();
    let mut files = chart.files;
    for content in files.values_mut() {
        rewrite(content, |text| {
            hashes.iter().fold(text.to_owned(), |text, hash| text.replace(hash, "2222222222"))
        });
    }
    files
}

fn without_written_images(mut files: Files) -> Files {
    for (_, content) in files.iter_mut().filter(|(path, _)| path.ends_with(".yaml")) {
        rewrite(content, blank_image_lines);
    }
    files
}

fn rewrite(content: &mut Vec<u8>, change: impl Fn(&str) -> String) {
    if let Ok(text) = str::from_utf8(content) {
        *content = change(text).into_bytes();
    }
}

/// Goes by lines, since a template is no YAML and a comment is content too.
fn blank_image_lines(text: &str) -> String {
    let mut blanked = String::new();
    // The keys around the current line: how far each is indented, and whether it is named for images.
    let mut around: Vec<(usize, bool)> = Vec::new();
    for line in text.split_inclusive('\n') {
        let entry = line.trim_start_matches([' ', '-']);
        let indent = line.len() - entry.len();
        let Some((key, rest)) = entry.split_once(':').filter(|_| !entry.starts_with('#')) else {
            blanked += line;
            continue;
        };
        around.retain(|(outer, _)| *outer < indent);
        let name = words::words(key);
        let name: Vec<&str> = name.iter().map(String::as_str).collect();
        // Most charts take their image's tag from appVersion.
        let is_image =
            matches!(name[..], [.., "image"] | [.., "image", "tag"] | ["app", "version"])
                || IMAGE_PARTS.contains(&key)
                    && around.iter().any(|(_, is_for_images)| *is_for_images);
        around.push((indent, matches!(name[..], [.., "image" | "images"])));
        let (value, comment) = rest.split_once(" #").unwrap_or((rest, ""));
        let value = value.trim();
        let is_in_reference = |c: char| c.is_ascii_alphanumeric() || "._-+/:@'\"".contains(c);
        match is_image && !value.is_empty() && value.chars().all(is_in_reference) {
            true => {
                blanked += &format!("{}{key}: image #{}\n", &line[..indent], comment.trim_end())
            }
            false => blanked += line,
        }
    }
    blanked
}

#[cfg(test)]
mod tests {
    use super::blank_image_lines;

    #[test]
    fn only_lines_that_name_images_are_blanked() {
        for (text, names_an_image) in [
            ("image:\n  # Its tag.\n  tag: 'X' # pinned\n", true),
            ("images:\n  agent:\n    repository: example.com/X\n", true),
            ("containers:\n- image: a:X\n", true),
            ("sidecarImage: X\nappVersion: X\n", true),
            ("image:\n  pullPolicy: X\n", false),
            ("image:\n  tag: a # X\n", false),
            ("image:\n  tag: a\ngit:\n  tag: X\n", false),
            ("image: {{ .Values.X }}\n", false),
            ("imagePullSecrets:\n- name: X\n", false),
        ] {
            let [one, other] = ["a", "b"].map(|word| blank_image_lines(&text.replace('X', word)));
            assert_eq!(one == other, names_an_image, "{text}");
        }
    }
}
