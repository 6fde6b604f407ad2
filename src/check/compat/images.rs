//! The images that change in an object.

use crate::kube::{self, Object};
use crate::project::images;

fn images_of(object: &Object) -> Vec<String> {
    images::occurrences(object).into_iter().map(|(_, _, image)| image.to_owned()).collect()
}

/// Each new image: the finding's item, the image that it replaces if that can be told, and itself.
pub fn changes(before: &Object, after: &Object) -> Vec<(String, Option<String>, String)> {
    let (before, after) = (&images_of(before), &images_of(after));
    let [old, new] = [before, after].map(|images| {
        let mut sorted = images.to_vec();
        sorted.sort();
        sorted
    });
    // One place may have taken the image of another, so that no image is new.
    if old != new && old.len() == new.len() && new.iter().all(|image| old.contains(image)) {
        let changed = before.iter().zip(after).filter(|(old, new)| old != new);
        return changed
            .map(|(old, new)| (format!("{old} to {new}"), Some(old.clone()), new.clone()))
            .collect();
    }
    let [before, after] = [old, new].map(|mut images| {
        images.dedup();
        images
    });
    let gone: Vec<_> = before.iter().filter(|image| !after.contains(image)).collect();
    let new: Vec<_> = after.iter().filter(|image| !before.contains(image)).collect();
    let name = |image: &str| kube::Image::split(image).name();
    let describe = |image: &String| match gone
        .iter()
        .find(|old| name(old) == name(image) || gone.len() == 1 && new.len() == 1)
    {
        Some(old) => {
            let short = image.strip_prefix(&format!("{}:", name(old))).unwrap_or(image);
            (format!("{old} to {short}"), Some(old.to_string()), image.clone())
        }
        None => (image.clone(), None, image.clone()),
    };
    new.iter().map(|image| describe(image)).collect()
}
