//! Images within larger texts, such as a configuration file or a list in one variable.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::helper_images::{OTHER_IMAGES, REGISTRY_WORDS};
use super::words;
use crate::kube::{self, Image, Object};
use crate::yaml::Path;

/// Words that follow `image:` in a file without being one.
const NO_IMAGES: [&str; 9] =
    ["auto", "false", "no", "none", "null", "off", "string", "true", "yes"];

#[derive(Debug)]
pub struct Mention {
    pub path: Path,
    pub text: String,
    /// Where it is in the string. What is not surely an image, or cannot be computed there, has no range.
    pub range: Option<Range<usize>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Certainty {
    Sure,
    Doubtful,
}

pub fn find(object: &Object) -> Vec<Mention> {
    let is_workload = kube::workload_kind(&object.id).is_some();
    // A schema is long, and only its defaults ever reach a pod.
    if object.is(kube::CRD)
        && !object
            .root
            .any(&|node| node["default"].as_str().is_some_and(|text| text.contains(['/', ':'])))
    {
        return Vec::new();
    }
    let mut found = Vec::new();
    object.root.walk(&mut |path, node| {
        let (first, last) = (path.keys().next(), path.keys().next_back());
        let Some(text) = node.as_str() else { return first != Some("metadata") };
        if is_workload && last == Some("image") || object.is(kube::CRD) && last != Some("default") {
            return false;
        }
        let is_encoded = object.is(kube::SECRET) && first == Some("data");
        let decoded = is_encoded.then(|| {
            String::from_utf8(BASE64_STANDARD.decode(text).unwrap_or_default()).unwrap_or_default()
        });
        let (text, is_fixed) =
            (decoded.as_deref().unwrap_or(text), is_encoded || object.is(kube::CRD));
        let holder = if object.is(kube::CRD) {
            path.keys().nth_back(1).unwrap_or_default()
        } else {
            words::holder(object, path)
        };
        for (range, certainty) in in_text(text, holder)
            .into_iter()
            .filter(|(_, certainty)| !is_fixed || *certainty == Certainty::Sure)
        {
            let is_movable = certainty == Certainty::Sure && !is_fixed;
            found.push(Mention {
                path: path.clone(),
                text: text[range.clone()].to_owned(),
                range: is_movable.then_some(range),
            });
        }
        false
    });
    found
}

/// `holder` is the name under which a program gets the whole text.
fn in_text(text: &str, holder: &str) -> Vec<(Range<usize>, Certainty)> {
    let is_within = |c: char| c.is_ascii_alphanumeric() || "._-/:@".contains(c);
    let (mut found, mut end) = (Vec::new(), 0);
    // A list in a setting that is named for images needs no key before each.
    let is_list = words::words(holder).last().is_some_and(|word| word == "images");
    while let Some(start) = text[end..].find(is_within).map(|at| end + at) {
        let word = words::leading(&text[start..], is_within);
        end = start + word.len();
        let key = if start == 0 && end == text.trim_end().len() {
            holder
        } else {
            key_before(&text[..start])
        };
        let word = word.trim_end_matches(['.', ':']);
        let may_be_one = word.contains(['/', ':'])
            || ["mage", "MAGE", "istry", "ISTRY"].iter().any(|end| key.ends_with(end));
        if may_be_one && !text[..start].ends_with(['$', '\\', '%']) {
            let is_whole = text[end..]
                .trim_start_matches([' ', '"', '\''])
                .chars()
                .next()
                .is_none_or(|next| "\n,}#".contains(next));
            found.extend(
                judge(word, &words::words(key), is_list, is_whole)
                    .map(|certainty| (start..start + word.len(), certainty)),
            );
        }
    }
    found
}

/// The key of `key: `, `"key": "` or `key=` at the end of a text.
fn key_before(text: &str) -> &str {
    let quotes = [' ', '"', '\''];
    let before = text.trim_end_matches(quotes).strip_suffix([':', '=']).unwrap_or_default();
    words::trailing(before.trim_end_matches(quotes), words::is_name_char)
}

/// `key` has the words of the key before it, and `is_whole` says that nothing more follows in that key's value.
fn judge(word: &str, key: &[String], is_list: bool, is_whole: bool) -> Option<Certainty> {
    let image = Image::parse(word).filter(|image| !image.has_capitals())?;
    let key: Vec<&str> = key.iter().map(String::as_str).collect();
    let is_named = matches!(key[..], [.., "image"] | [.., "image", "name"])
        && !key.iter().any(|word| OTHER_IMAGES.contains(word));
    let is_for_registry = key.last().is_some_and(|last| REGISTRY_WORDS.contains(last));
    let has_version = !image.digest.is_empty()
        || image.tag == "latest"
        || image.tag.contains(|c: char| c.is_ascii_digit());
    // A bare number is as likely to be a port or an amount.
    let is_release =
        has_version && !image.tag.bytes().all(|c| c.is_ascii_digit()) || !image.digest.is_empty();
    let has_letters = image.repository.contains(|c: char| c.is_ascii_lowercase());
    let is_sure = match image.registry.as_str() {
        "" => (is_named || is_list) && has_version && has_letters,
        host if host.ends_with("kubernetes.io") => false,
        host => {
            is_named
                || is_list
                || is_release && host.contains('.')
                || is_registry(host) && (has_version || is_for_registry)
        }
    };
    let is_a_file = image.repository.rsplit('/').next().is_some_and(|last| last.contains('.'));
    let is_doubtful = image.registry.is_empty()
        && is_whole
        && has_letters
        && match (is_for_registry, is_named) {
            (true, _) => is_registry(word),
            (_, true) => !is_a_file && !NO_IMAGES.contains(&word),
            _ => word.contains('/') && image.tag.contains('.') && has_version && !is_a_file,
        };
    if is_sure { Some(Certainty::Sure) } else { is_doubtful.then_some(Certainty::Doubtful) }
}

/// Registries are mostly called so, or by an abbreviation that ends in "cr".
fn is_registry(host: &str) -> bool {
    let mut labels = host.split(['.', '-', ':']);
    host.contains('.')
        && labels
            .any(|label| ["registry", "docker", "quay"].contains(&label) || label.ends_with("cr"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str, wanted: Certainty) -> Vec<&str> {
        in_text(text, "file")
            .into_iter()
            .filter(|(_, certainty)| *certainty == wanted)
            .map(|(range, _)| &text[range])
            .collect()
    }

    #[test]
    fn an_image_is_known_by_its_key_or_its_form() {
        let text = "image: redis:7\n{\"sidecarImage\": \"a.example/b\"} 1=a.example/c:v1.2, repository: registry.example/d.";
        assert_eq!(
            found(text, Certainty::Sure),
            ["redis:7", "a.example/b", "a.example/c:v1.2", "registry.example/d"]
        );
        let text = "image: busybox\nregistry: registry.example\nuse: team/tool:1.2\n";
        assert_eq!(
            found(text, Certainty::Doubtful),
            ["busybox", "registry.example", "team/tool:1.2"]
        );
    }

    #[test]
    fn addresses_labels_and_files_are_none() {
        let text = "https://registry.example/a:v1 db.example:5432/app vendor.example/gpu:1 node-role.kubernetes.io/x:v1 registry.example/v1\n\
                    image: logo.png\nimage: true\nbootImage: disk:1.0\nimage: the one to use\n";
        assert_eq!(in_text(text, "file"), []);
    }
}
