//! Images that a program is handed, to run later: in a variable, a flag or a custom resource.

use std::ops::Range;

use super::words;
use crate::kube::{self, CONTAINER_LISTS, Image, Object};
use crate::yaml::Path;

pub const PULL_POLICIES: [&str; 3] = ["Always", "IfNotPresent", "Never"];

/// Words in the name of a setting that is about another kind of image, or only about pulling one.
pub const OTHER_IMAGES: [&str; 9] =
    ["boot", "disk", "icon", "logo", "machine", "os", "pull", "skip", "vm"];

/// Words in the name of a setting that says where images are.
pub const REGISTRY_WORDS: [&str; 3] = ["registry", "repo", "repository"];

/// A variable, flag or field, and its value.
#[derive(Debug, Clone)]
pub struct ProgramSetting<'a> {
    /// The words of its name.
    name: Vec<String>,
    pub path: Path,
    pub range: Range<usize>,
    pub value: &'a str,
    /// The container that it is handed to, or else the map that it is in.
    pub scope: Path,
}

#[derive(Debug)]
pub struct HelperImage<'a> {
    pub image: ProgramSetting<'a>,
    pub pull_policy: Option<ProgramSetting<'a>>,
    /// The setting that the program puts before an image which has no registry.
    pub registry: Option<ProgramSetting<'a>>,
}

impl ProgramSetting<'_> {
    /// What its name says besides "image": `sorter`, for `RELATED_IMAGE_SORTER`.
    pub fn subject(&self) -> String {
        const NOISE: [&str; 8] =
            ["related", "image", "img", "name", "pull", "policy", "args", "command"];
        self.name
            .iter()
            .filter(|word| !NOISE.contains(&word.as_str()))
            .cloned()
            .collect::<Vec<_>>()
            .join("-")
    }

    fn has_word(&self, wanted: &[&str]) -> bool {
        self.name.iter().any(|word| wanted.contains(&word.as_str()))
    }

    fn is_image(&self) -> bool {
        let Some(image) = Image::parse(self.value) else { return false };
        let name: Vec<&str> = self.name.iter().map(String::as_str).collect();
        let has_version = image.has_version();
        let has_path = self.value.contains('/');
        if matches!(
            name[..],
            ["related", "image", ..] | [.., "image" | "img"] | [.., "image", "name"]
        ) {
            let is_sure =
                has_version || !image.registry.is_empty() || name.starts_with(&["related"]);
            // The bare field of a custom resource is as likely to be a machine's image.
            let is_plausible = name.len() > 1
                && !name.iter().any(|word| OTHER_IMAGES.contains(word))
                && !image.repository.rsplit('/').next().is_some_and(|last| last.contains('.'))
                && !["true", "false", "yes", "no", "on", "off", "none", "auto"]
                    .contains(&self.value);
            return (is_sure || is_plausible)
                && self.value.contains(|c: char| c.is_ascii_lowercase())
                && !image.has_capitals();
        }
        let is_release =
            image.tag == "latest" || image.tag.contains('.') || !image.digest.is_empty();
        let is_port = image.tag.bytes().all(|c| c.is_ascii_digit()) && image.digest.is_empty();
        match name.contains(&"image") {
            true => has_version && (has_path || !is_port),
            false => {
                has_version && has_path && (is_release || !image.registry.is_empty() && !is_port)
            }
        }
    }

    /// Whether it holds the registry of an image, with or without a path. It may be for all images.
    fn is_registry_of(&self, image: &Self) -> bool {
        const NOISE: [&str; 6] = ["container", "default", "docker", "host", "prefix", "url"];

        let has_registry =
            |text: &str| Image::parse(text).is_some_and(|image| !image.registry.is_empty());
        let subject = self.subject();
        let subject: Vec<&str> = subject
            .split('-')
            .filter(|word| {
                !word.is_empty() && !REGISTRY_WORDS.contains(word) && !NOISE.contains(word)
            })
            .collect();
        let is_for_it = if subject.is_empty() {
            self.has_word(&["image", "registry"])
        } else {
            subject.join("-") == image.subject()
        };
        self.scope == image.scope
            && is_for_it
            && !has_registry(image.value)
            && has_registry(&format!("{}/image", self.value.trim_end_matches('/')))
    }

    fn is_pull_policy(&self) -> bool {
        self.name.concat().contains("pullpolicy") && PULL_POLICIES.contains(&self.value)
    }
}

pub fn find(object: &Object) -> Vec<HelperImage<'_>> {
    let settings = settings(object);
    let policies: Vec<_> = settings.iter().filter(|setting| setting.is_pull_policy()).collect();
    let registries: Vec<_> =
        settings.iter().filter(|setting| setting.has_word(&REGISTRY_WORDS)).collect();
    let policy_of = |image: &ProgramSetting| {
        let matching = policies
            .iter()
            .find(|policy| policy.scope == image.scope && policy.subject() == image.subject());
        matching.map(|policy| (*policy).clone())
    };
    settings
        .iter()
        .filter(|setting| setting.is_image())
        .map(|image| HelperImage {
            image: image.clone(),
            pull_policy: policy_of(image),
            registry: registries
                .iter()
                .find(|setting| setting.is_registry_of(image))
                .map(|&setting| setting.clone()),
        })
        .collect()
}

fn settings(object: &Object) -> Vec<ProgramSetting<'_>> {
    let is_workload = kube::workload_kind(&object.id).is_some();
    let mut found = Vec::new();
    object.root.walk(&mut |path, node| {
        let Some(text) = node.as_str() else { return !words::is_schema(object, path) };
        let keys: Vec<&str> = path.keys().collect();
        let scope = match keys[..] {
            [.., list, "env", "value"] if CONTAINER_LISTS.contains(&list) => {
                path.parent().parent().parent()
            }
            [.., list, "args" | "command"] if CONTAINER_LISTS.contains(&list) => {
                path.parent().parent()
            }
            ["data", _] if object.is(kube::CONFIG_MAP) => path.parent(),
            [.., "volumes", "image", "reference"] => {
                let volume = object.root.at(&path.parent().parent())["name"].text();
                let name = words::words(&format!("related image {volume}"));
                found.push(ProgramSetting {
                    name,
                    path: path.clone(),
                    value: text,
                    range: 0..text.len(),
                    scope: path.parent(),
                });
                return false;
            }
            // A workload's own images have values of their own.
            ["spec", .., "image" | "imagePullPolicy"] if !is_workload => path.parent(),
            _ => return false,
        };
        let (name, range) = words::setting(object, path, text);
        if range.len() < 1000 {
            found.push(ProgramSetting {
                name: words::words(name),
                path: path.clone(),
                value: &text[range.clone()],
                range,
                scope,
            });
        }
        false
    });
    found
}
