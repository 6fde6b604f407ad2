//! Finds the JSON patch that a build has failed on. kustomize names the field, but not the file.

use std::path::Path;

use crate::support::diagnostic::Error;
use crate::support::source::{Place, Source};

/// What kustomize says of a patch that does not fit its object.
const SIGNS: [&str; 3] = ["test failed", "operation does not apply", "error in test for path"];
const MAX_PLACES: usize = 4;

/// Adds the lines of the kustomization in `folder` that name the field, and a fix. Any other error stays as it is.
pub fn locate(error: Error, folder: &Path) -> Error {
    let message = &error.diagnostic.message;
    if !SIGNS.iter().any(|sign| message.contains(sign)) {
        return error;
    }
    let pointer = message.rsplit([' ', '"', '\'', '\\']).find(|word| word.starts_with('/'));
    let places = pointer.and_then(|pointer| lines_with(pointer.trim_end_matches(':'), folder));
    let places = places.unwrap_or_default();
    let patch = match places.first() {
        Some(place) => format!("this patch in {}", place.source.name),
        None => "the patch with that path, in a kustomization or in what it includes,".to_owned(),
    };
    places.into_iter().fold(error, Error::at).help(format!(
        "{patch} no longer fits the manifests: give it the field's present index and value, \
         or delete its steps for that field; if release.toml has the old value as a default, change it there too"
    ))
}

fn lines_with(pointer: &str, folder: &Path) -> Option<Vec<Place>> {
    let source = Source::read(&super::file_in(folder)?).ok()?;
    let field = format!("path: {pointer}");
    let spans = source.text.match_indices(&field).map(|(at, _)| at..at + field.len());
    let whole = spans.filter(|span| source.text[span.end..].starts_with([',', '}', '\n']));
    Some(whole.take(MAX_PLACES).map(|span| source.place(span)).collect())
}
