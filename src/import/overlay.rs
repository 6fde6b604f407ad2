//! Copies the templates that stay hand-written, with the helpers and files that they need.

use std::collections::{BTreeMap, BTreeSet};

use super::defines;
use super::homes::Homes;
use super::old_chart::OldChart;
use crate::helm::files;
use crate::support::files::Files;

/// The old helpers get this before their names, since the generated chart has helpers of the same names.
const HELPER_PREFIX: &str = "imported.";
const TEMPLATES: &str = "templates/imported/";

/// The actions that name a helper.
const CALLERS: [&str; 3] = ["define", "include", "template"];

/// The files that are the chart's own affair, and that no template reads.
const NOT_FOR_TEMPLATES: [&str; 9] = [
    ".helmignore",
    "Chart.lock",
    "Chart.yaml",
    "README.md",
    "charts/",
    "ci/",
    "requirements.",
    "templates/",
    "values.",
];

#[derive(Default)]
pub struct Overlay {
    pub files: Files,
    /// The path of each template in the old chart, by its path here.
    pub origins: BTreeMap<String, String>,
    /// The generated files that it replaces.
    pub replaces: Vec<String>,
}

impl Overlay {
    /// `generated` gives the file of each object that keeps its old template.
    pub fn of(old: &OldChart, homes: &Homes, generated: &BTreeMap<String, String>) -> Self {
        let mut overlay = Self::default();
        for path in &homes.templates {
            overlay.origins.insert(path.replacen("templates/", TEMPLATES, 1), path.clone());
        }
        for (name, file) in generated {
            overlay.origins.insert(file.clone(), old.objects[name].file.clone());
            overlay.replaces.push(file.clone());
        }

        let sources: BTreeMap<&String, String> = old
            .files
            .keys()
            .filter(|path| path.starts_with("templates/"))
            .map(|path| (path, old.text_of(path)))
            .collect();
        let is_taken = |path: &String| overlay.origins.values().any(|own| own == path);
        let helpers: BTreeMap<&str, &str> = sources
            .iter()
            .filter(|(path, _)| !is_taken(path))
            .flat_map(|(_, text)| defines::find(text))
            .collect();
        let mut texts: BTreeMap<String, String> = overlay
            .origins
            .iter()
            .map(|(path, origin)| (path.clone(), old.text_of(origin)))
            .collect();
        let needed = called(&helpers, texts.values());
        if !needed.is_empty() {
            let bodies: Vec<&str> = needed.iter().map(|name| helpers[name]).collect();
            texts.insert(format!("{TEMPLATES}_helpers.tpl"), bodies.join("\n\n") + "\n");
        }

        let reads_files = texts.values().any(|text| text.contains(".Files"));
        let is_data = |path: &str| {
            !NOT_FOR_TEMPLATES.iter().any(|start| path.starts_with(start))
                && !files::is_in_crds_folder(path)
        };
        let data = old.files.iter().filter(|(path, _)| reads_files && is_data(path));
        overlay.files.extend(data.map(|(path, content)| (path.clone(), content.clone())));

        let own: Vec<String> = texts
            .values()
            .flat_map(|text| defines::find(text).into_keys().map(str::to_owned))
            .collect();
        for (path, text) in texts {
            let rename = |text: String, name: &String| {
                CALLERS.iter().fold(text, |text, verb| {
                    text.replace(
                        &format!("{verb} \"{name}\""),
                        &format!("{verb} \"{HELPER_PREFIX}{name}\""),
                    )
                })
            };
            // A template names another by its path, as for a checksum.
            let follow = |text: String, (path, origin): (&String, &String)| {
                let [from, to] = [origin, path]
                    .map(|path| format!("{}\"", path.trim_start_matches("templates")));
                text.replace(&format!("\"{from}"), &format!("\"{to}"))
            };
            let text = overlay.origins.iter().fold(own.iter().fold(text, rename), follow);
            overlay.files.insert(path, text.into());
        }

        overlay
    }

    pub fn mentions(&self, text: &str) -> bool {
        let templates = self.files.iter().filter(|(path, _)| path.starts_with("templates/"));
        templates
            .map(|(_, content)| String::from_utf8_lossy(content))
            .any(|content| content.contains(text))
    }
}

/// The helpers that the texts call, and those that these call.
fn called<'a, 't>(
    helpers: &BTreeMap<&'a str, &'a str>,
    texts: impl Iterator<Item = &'t String>,
) -> BTreeSet<&'a str> {
    let mut unread: Vec<String> = texts.cloned().collect();
    let mut needed = BTreeSet::new();
    while let Some(text) = unread.pop() {
        for (name, body) in helpers {
            if text.contains(&format!("\"{name}\"")) && needed.insert(*name) {
                unread.push(body.to_string());
            }
        }
    }
    needed
}
