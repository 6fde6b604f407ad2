//! Takes the strings of manifests apart: names, flags and variables.

use std::ops::Range;

use crate::kube::{Object, args};
use crate::yaml::{Node, Path, Step};

pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

pub fn is_name_char(c: char) -> bool {
    is_word_char(c) || c == '.'
}

pub fn leading(text: &str, test: impl Fn(char) -> bool) -> &str {
    &text[..text.len() - text.trim_start_matches(test).len()]
}

/// A text with each run of the characters that pass `test` replaced. A run may be empty.
pub fn replaced(
    text: &str,
    test: impl Fn(char) -> bool,
    replace: impl Fn(&str) -> String,
) -> String {
    let with_its_end = |piece: &str| {
        let word = leading(piece, &test);
        replace(word) + &piece[word.len()..]
    };
    text.split_inclusive(|c| !test(c)).map(with_its_end).collect()
}

pub fn trailing(text: &str, test: impl Fn(char) -> bool) -> &str {
    &text[text.trim_end_matches(test).len()..]
}

/// The end of a text, in at most so many bytes.
pub fn last_bytes(text: &str, most: usize) -> &str {
    (text.len().saturating_sub(most)..text.len())
        .find_map(|start| text.get(start..))
        .unwrap_or_default()
}

/// The lower-case words of `--watch-namespace`, `WATCH_NAMESPACE` or `watchNamespace`.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower_case = false;
    for c in name.chars() {
        if c.is_uppercase() && after_lower_case {
            spaced.push(' ');
        }
        after_lower_case = c.is_lowercase();
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The map whose field holds a string, directly or in a list.
pub fn owner<'a>(object: &'a Object, path: &Path) -> Option<&'a Node> {
    let last_key = path.0.iter().rposition(|step| matches!(step, Step::Key(_)))?;
    object.root.follow(&path.0[..last_key])
}

/// The name under which a program gets a string: its variable, the flag before it, or its key.
pub fn holder<'a>(object: &'a Object, path: &'a Path) -> &'a str {
    let field = path.keys().next_back().unwrap_or_default();
    let named = match (field, path.0.last()) {
        ("value", Some(Step::Key(_))) => {
            owner(object, path).and_then(|variable| variable["name"].as_str())
        }
        (_, Some(&Step::Index(index))) => {
            args::flag_before(object.root.at(&path.parent()).items(), index)
        }
        _ => None,
    };
    named.unwrap_or(field)
}

/// Reads a string as a setting: the flag and value of `--flag=value`, and else its holder and all of it.
pub fn setting<'a>(object: &'a Object, path: &'a Path, text: &'a str) -> (&'a str, Range<usize>) {
    match args::split(text) {
        Some((flag, _)) => (flag, flag.len() + 1..text.len()),
        None => (holder(object, path), 0..text.len()),
    }
}

/// Whether a path leads to the description of an API, in which nothing is a reference.
pub fn is_schema(object: &Object, path: &Path) -> bool {
    match path.0.as_slice() {
        [Step::Key(spec), Step::Key(part)] if object.is(crate::kube::CRD) => {
            spec == "spec" && part != "conversion"
        }
        [.., Step::Key(last)] => last == "openAPIV3Schema",
        _ => false,
    }
}
