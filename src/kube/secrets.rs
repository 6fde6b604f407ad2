//! Where a Secret has its data, in an object and in text that may not even parse.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Object, SECRET};
use crate::support::source::Place;
use crate::yaml::{Data, Node, Path};

pub const DATA_FIELDS: [&str; 2] = ["data", "stringData"];
/// What is shown in the place of data.
pub const HIDDEN: &str = "(hidden)";
pub const CHANGED: &str = "(hidden, changed)";

/// The entries of a Secret that are not empty. Any other object has none.
pub fn filled_entries(object: &Object) -> Vec<Path> {
    let fields = DATA_FIELDS.into_iter().filter(|_| object.is(SECRET));
    let of_field = |field: &'static str| {
        let entries = object.root[field].entries().iter();
        let filled = entries.filter(|(_, value)| value.as_str() != Some(""));
        // `key:value`, without its space, makes one text of the whole map.
        let mistyped = (!object.root[field].text().is_empty()).then(|| Path::of(field));
        filled.map(move |(key, _)| Path::of(field).key(key)).chain(mistyped)
    };
    fields.flat_map(of_field).collect()
}

/// The text within an entry of a Secret's base64 `data`.
pub fn decoded(object: &Object, path: &Path) -> Option<String> {
    if !object.is(SECRET) || path.keys().next() != Some("data") {
        return None;
    }
    String::from_utf8(BASE64_STANDARD.decode(object.root.at(path).text()).ok()?).ok()
}

/// Whether YAML, JSON or a template has the kind `Secret` anywhere, and data too.
pub fn is_in_text(text: &str) -> bool {
    let is_mark = |c: char| c.is_whitespace() || ":\"'".contains(c);
    let is_kind = |(at, word): (usize, &str)| {
        text[..at].trim_end_matches(is_mark).ends_with("kind")
            && !text[at + word.len()..].starts_with(|c: char| c.is_alphanumeric() && c != 'L')
    };
    let is_key = |(at, key): (usize, &str)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && text[at + key.len()..].trim_start_matches(['"', '\'', ' ']).starts_with(':')
    };
    text.match_indices("Secret").any(is_kind)
        && DATA_FIELDS.iter().any(|field| text.match_indices(field).any(is_key))
}

/// Whether a place is in a document that has a Secret, or that has kustomize generate one.
pub fn is_near_secret_data(Place { source, span }: &Place) -> bool {
    let text = source.text.as_str();
    let start = text[..span.start].rfind("\n---").unwrap_or(0);
    let end = text[span.end..].find("\n---").map_or(text.len(), |length| span.end + length);
    let document = &text[start..end];
    is_in_text(document) || document.contains("secretGenerator") && document.contains("literals")
}

/// A Secret without its data, but still showing which entries differ from those of `old`.
pub fn masked(secret: &Node, old: Option<&Node>) -> Node {
    let mut secret = secret.clone();
    for field in DATA_FIELDS {
        if let Some(Node { data: Data::Map(entries), .. }) = secret.get_mut(field) {
            for (key, value) in entries.iter_mut() {
                let has_changed =
                    old.is_some_and(|old| old[field][key].difference(value).is_some());
                *value = if has_changed { CHANGED } else { HIDDEN }.into();
            }
        } else if let Some(mistyped) = secret.get_mut(field) {
            let has_changed = old.is_some_and(|old| old[field] != *mistyped);
            *mistyped = if has_changed { CHANGED } else { HIDDEN }.into();
        }
    }
    secret
}

#[cfg(test)]
mod tests {
    use super::is_in_text;

    #[test]
    fn a_secret_is_told_from_a_reference_to_one() {
        for (text, is_secret) in [
            ("kind: Secret\ndata:\n  a: b", true),
            (r#"{"stringData": {"a": "b"}, "kind":"Secret"}"#, true),
            ("kind: SecretList\nitems: [{data: {a: b}}]", true),
            ("kind: SecretStore\ndata: {}", false),
            ("kind: Gateway\nmetadata: {}\nspec: {ref: {kind: Secret}}", false),
        ] {
            assert_eq!(is_in_text(text), is_secret, "{text}");
        }
    }
}
