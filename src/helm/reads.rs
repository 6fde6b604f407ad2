//! Guesses what a chart's templates read, from their text alone. Only a render can tell for sure.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::files;
use crate::support::files::Files;

/// The fields of `.Release` that are the same under any name.
const OTHER_FIELDS: [&str; 5] = [".IsInstall", ".IsUpgrade", ".Namespace", ".Revision", ".Service"];
/// Stored data: how the helpers of a generated chart set the label that a comparison ignores, and
/// tell whose an object on the cluster is.
const HARMLESS_READS: [&str; 2] = [
    r#"$labels := dict "app.kubernetes.io/instance" .root"#,
    "$release := list .root.Release.Namespace .root",
];

/// Whether the release's name may reach an object of a chart, other than as its standard label.
pub fn release_name(chart: &Files) -> bool {
    let is_no_template = |path: &str| {
        path.ends_with("templates/NOTES.txt")
            // This only fills in what an installer has written.
            || path.ends_with("templates/_chart-defaults.tpl")
            || ["README.md", "values.schema.json"].contains(&path)
            || files::is_in_crds_folder(path)
    };
    chart.iter().filter(|(path, _)| !is_no_template(path)).any(|(path, content)| {
        let text = String::from_utf8_lossy(content);
        let reads_it = |(at, found): (usize, &str)| {
            let (before, after) = (&text[..at], &text[at + found.len()..]);
            !HARMLESS_READS.iter().any(|read| before.ends_with(read))
                && !OTHER_FIELDS.iter().any(|field| after.starts_with(field))
        };
        // A packed subchart is not worth unpacking, since nearly all of them read it.
        path.ends_with(".tgz") || text.match_indices(".Release").any(reads_it)
    })
}

/// For each dotted key, the templates that spell it out. A chart that was edited may read a value anywhere.
pub fn readers(chart: &Files) -> HashMap<String, HashSet<&str>> {
    keys(chart, |file, _| file)
}

/// For each dotted key that a generated chart spells out, the places where it does. `place` makes one from the
/// template's path, and from the line and the one after it.
pub fn keys<'a, P: Eq + Hash>(
    chart: &'a Files,
    place: impl Fn(&'a str, [&str; 2]) -> P,
) -> HashMap<String, HashSet<P>> {
    let mut places: HashMap<String, HashSet<P>> = HashMap::new();
    let is_template = |path: &str| path.contains("templates/") && !path.ends_with("NOTES.txt");
    for (path, content) in chart.iter().filter(|(path, _)| is_template(path)) {
        let text = without_variables(str::from_utf8(content).unwrap_or_default());
        let nexts = text.lines().skip(1).chain([""]);
        for (line, next) in text.lines().zip(nexts).filter(|(line, _)| line.contains(".Values")) {
            for key in line.split(".Values").skip(1).map(leading_key) {
                places.entry(key).or_default().insert(place(path, [line.trim(), next.trim()]));
            }
        }
    }
    places
}

/// The key in what follows `.Values`. One that is no identifier is spelt `index .Values "a" "b-c"`.
fn leading_key(text: &str) -> String {
    let others = if text.starts_with('.') { "_-." } else { "_-. \"" };
    let key = text.split(|c: char| !c.is_alphanumeric() && !others.contains(c)).next();
    let key = key.unwrap_or_default().replace("\" \"", ".");
    key.trim_start_matches('.').trim_matches([' ', '"']).to_owned()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_a_key_is_found() {
        let template = r#"{{- $values := .Values.app }}
a: {{ $values.size | default .Values.size }}
b: {{ index .Values "sub-chart" "on" }}"#;
        let chart = Files::from([("templates/a.yaml".into(), template.into())]);
        let mut keys = Vec::from_iter(readers(&chart).into_keys());
        keys.sort();
        assert_eq!(keys, ["app", "app.size", "size", "sub-chart.on"]);
    }
}
