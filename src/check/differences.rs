//! How the files of two charts or bundles differ. The diffs end up in the logs of CI, which are often public.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::kube::secrets;
use crate::support::files::Files;
use crate::support::text_diff;

/// What a template of ours puts into a Secret that is no default of a value.
const MADE_IN_THE_CLUSTER: [&str; 2] = [".certificate\"", ".liveField\""];

#[derive(Debug, Serialize)]
pub struct Difference {
    pub file: String,
    pub diff: String,
    /// The diff, where that may show a Secret's data.
    #[serde(skip)]
    hidden: Option<String>,
}

impl Difference {
    pub fn new(file: &str, diff: String) -> Self {
        Self { file: file.to_owned(), diff, hidden: None }
    }

    pub fn show_secrets(&mut self) {
        if let Some(diff) = self.hidden.take() {
            self.diff = diff;
        }
    }
}

/// `prefix` goes before each path that a diff shows.
pub fn of_files(prefix: &str, old: &Files, new: &Files) -> Vec<Difference> {
    let mut paths: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    paths.retain(|path| old.get(*path) != new.get(*path));
    let text =
        |files: &Files, path: &str| Some(String::from_utf8_lossy(files.get(path)?).into_owned());
    let has_secret_values =
        !paths.is_empty() && [old, new].into_iter().any(makes_secrets_from_values);
    let compare = |path: &String| {
        let (label, [old, new]) =
            (format!("{prefix}{path}"), [old, new].map(|files| text(files, path)));
        let mut sides = old.iter().chain(&new);
        // Values, their docs, helpers and the files that templates read can all hold what a Secret is made of.
        let is_about_objects = path.ends_with("Chart.yaml")
            || path.contains("crds/")
            || path.contains("templates/")
                && !path.contains("/_")
                && !path.ends_with("options.yaml");
        let is_secret =
            has_secret_values && !is_about_objects || sides.any(|text| secrets::is_in_text(text));
        match text_diff::unified(&label, old, new) {
            Some(diff) if is_secret => Difference {
                hidden: Some(diff),
                ..Difference::new(
                    path,
                    format!(
                        "{label} differs; it may hold a Secret's data, which --show-secrets shows\n"
                    ),
                )
            },
            Some(diff) => Difference::new(path, diff),
            None => Difference::new(path, format!("{label} differs, and is not text\n")),
        }
    };
    paths.iter().copied().map(compare).collect()
}

pub fn makes_secrets_from_values(chart: &Files) -> bool {
    let mut templates = chart.iter().filter(|(path, _)| path.contains("templates/"));
    templates.any(|(_, content)| is_secret_from_values(&String::from_utf8_lossy(content)))
}

/// Whether a template computes the data of a Secret.
fn is_secret_from_values(template: &str) -> bool {
    let starts_data = |line: &&str| {
        secrets::DATA_FIELDS.iter().any(|field| line.trim_start().starts_with(&format!("{field}:")))
    };
    let mut data = template.lines().skip_while(|line| !starts_data(line));
    let is_computed = |line: &str| {
        let code =
            line.split_once("{{").map_or("", |(_, code)| code).trim_start_matches(['-', ' ']);
        !code.is_empty()
            && !code.starts_with("end")
            && !MADE_IN_THE_CLUSTER.iter().any(|helper| code.contains(helper))
    };
    secrets::is_in_text(template) && data.any(is_computed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_that_are_not_text_differ_by_their_bytes() {
        let [old, new] = [0xfe, 0xff].map(|byte| Files::from([("logo.png".into(), vec![byte])]));
        assert_eq!(
            of_files("dist/", &old, &new)[0].diff,
            "dist/logo.png differs, and is not text\n"
        );
        assert!(of_files("dist/", &old, &old).is_empty());
    }
}
