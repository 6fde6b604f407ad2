//! Which templates of a generated chart spell a key out.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use crate::project::words;
use crate::support::files::Files;

/// For each dotted key, the templates that spell it out. A chart that was edited may read a value anywhere.
pub fn readers(files: &Files) -> HashMap<String, HashSet<&str>> {
    let mut readers: HashMap<String, HashSet<&str>> = HashMap::new();
    for (path, text) in templates_spelt_out(files) {
        for key in keys_read_in(&text) {
            readers.entry(key).or_default().insert(path);
        }
    }
    readers
}

/// The templates of objects and helpers, each with its path and with every key in full.
pub fn templates_spelt_out(files: &Files) -> impl Iterator<Item = (&str, Cow<'_, str>)> {
    let templates = files
        .iter()
        .filter(|(path, _)| path.contains("templates/") && !path.ends_with("NOTES.txt"));
    templates.map(|(path, content)| {
        (path.as_str(), without_variables(str::from_utf8(content).unwrap_or_default()))
    })
}

pub fn keys_read_in(template: &str) -> impl Iterator<Item = String> {
    // A key that is no identifier is spelt `index .Values "a" "b-c"`.
    template.split(".Values").skip(1).map(|rest| match rest.strip_prefix('.') {
        Some(dotted) => words::leading(dotted, words::is_name_char).to_owned(),
        None => words::leading(rest, |c| words::is_name_char(c) || " \"".contains(c))
            .replace("\" \"", ".")
            .trim_matches([' ', '"'])
            .to_owned(),
    })
}

/// A template in which the variables that stand for groups of values are spelt out.
fn without_variables(template: &str) -> Cow<'_, str> {
    let (mut text, mut done) = (Cow::Borrowed(template), 0);
    while let Some(start) = text[done..].find("{{- $").map(|at| done + at + "{{- ".len()) {
        done = start;
        let binding = text[start..]
            .lines()
            .next()
            .and_then(|line| line.strip_suffix(" }}")?.split_once(" := "));
        if let Some((variable, group)) = binding
            .filter(|(_, group)| group.starts_with(".Values.") && !group.contains([' ', '$']))
        {
            let rest = text[start..].replace(&format!("{variable}."), &format!("{group}."));
            text = Cow::Owned(format!("{}{rest}", &text[..start]));
        }
    }
    text
}
