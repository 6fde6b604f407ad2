//! The images that a mirror has to copy besides the operator's own: those of `RELATED_IMAGE_*` variables.

use serde_json::json;

use super::draft::Draft;
use crate::kube::{CONTAINER_LISTS, Image};
use crate::support::diagnostic::{Error, Result};
use crate::support::source::Place;
use crate::yaml::{Node, Path};

const LIST: &str = "spec.relatedImages";

struct Related {
    name: String,
    image: String,
    /// The Deployment, and the container if it has several.
    owner: String,
}

pub fn describe(draft: &mut Draft) -> Result<()> {
    let found = of_variables(draft)?;
    let mut entries: Vec<Node> = Vec::new();
    for related in &found {
        let count =
            |test: &dyn Fn(&Related) -> bool| found.iter().filter(|other| test(other)).count();
        // A name has to be unique, and an image that has two is listed under neither.
        let name = if count(&|other| other.image == related.image) > 1 {
            String::new()
        } else if count(&|other| other.name == related.name) > 1 {
            format!("{}-{}", related.owner, related.name)
        } else {
            related.name.clone()
        };
        if entries.iter().all(|entry| entry["image"].text() != related.image) {
            entries.push((&json!({"name": name, "image": related.image})).into());
        }
    }

    // The base repeats images, and has to follow when `--image` replaces one.
    let current = |written: &Node| {
        let replaced = draft.sources.replaced_images.iter().find(|(old, _)| old == written.text());
        replaced.map_or(written.clone(), |(_, new)| new.as_str().into())
    };
    for (path, written) in draft.csv.select(&format!("{LIST}.*")) {
        let (name, image) = (written["name"].text(), current(&written["image"]));
        require_image(image.text(), draft.place_of(&path))?;
        if found.iter().all(|related| related.name != name && related.image != image.text()) {
            entries.push(Node::map([("name", name.into()), ("image", image)]));
        }
    }
    let annotation = Path::of("metadata.annotations.containerImage");
    if let Some(image) = draft.csv.find(&annotation).map(current) {
        draft.csv.put(&annotation, image);
    }
    draft.set_list(LIST, entries);
    Ok(())
}

fn of_variables(draft: &Draft) -> Result<Vec<Related>> {
    let mut found: Vec<Related> = Vec::new();
    for workload in draft.deployments() {
        let object = workload.object;
        let containers = CONTAINER_LISTS
            .map(|list| object.root.select(&format!("spec.template.spec.{list}.*")))
            .concat();
        for (path, container) in &containers {
            for (at, variable) in container["env"].items().iter().enumerate() {
                let Some(suffix) = variable["name"].text().strip_prefix("RELATED_IMAGE_") else {
                    continue;
                };
                let (image, place) =
                    (variable["value"].text(), object.place_of(&path.key("env").index(at)));
                if !variable["valueFrom"].is_null() {
                    return Err(Error::input(format!(
                        "a bundle has to list RELATED_IMAGE_{suffix}, which has no `value`"
                    ))
                    .at(place)
                    .help("write the image as its `value`, or rename the variable"));
                }
                require_image(image, Some(place))?;
                let name = suffix.to_lowercase().replace('_', "-");
                let owner = match containers.len() {
                    1 => object.id.name.clone(),
                    _ => format!("{}-{}", object.id.name, container["name"].text()),
                };
                if found.iter().all(|related| related.name != name || related.image != image) {
                    found.push(Related { name, image: image.to_owned(), owner });
                }
            }
        }
    }
    Ok(found)
}

fn require_image(text: &str, place: Option<Place>) -> Result<()> {
    if Image::parse(text).is_some_and(|image| !image.has_capitals()) {
        return Ok(());
    }
    Err(Error::input(format!("the related image `{text}` is not an image reference"))
        .at(place)
        .help("write registry/repository:TAG in lower case, or …@sha256: and 64 hex digits"))
}
