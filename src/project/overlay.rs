//! Hand-written files, laid over the generated ones.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::config::Settings;
use crate::support::diagnostic::{Error, Result, Warning, by_likeness, listing};
use crate::support::files::Files;
use crate::support::source::Source;
use crate::yaml::{self, Node};

#[derive(Debug, Default)]
pub struct Overlay {
    /// The overlay's values.yaml, which is merged into the generated one.
    pub values: Option<(Arc<Source>, Node)>,
    /// The overlay's Tera templates, each by the path of the file that it makes.
    templates: Vec<(&'static str, Arc<Source>)>,
    files: Files,
}

impl Overlay {
    /// `folder` is where the files are from, for messages.
    pub fn new(
        mut files: Files,
        folder: &std::path::Path,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let mut take = |path: &str| {
            files
                .remove(path)
                .map(|bytes| Source::decode(folder.join(path).display().to_string(), bytes))
                .transpose()
        };
        let mut values = None;
        if let Some(source) = take("values.yaml")? {
            let root = match <[Node; 1]>::try_from(yaml::read(&source, warnings)?) {
                Ok([root]) if root.is_map() => root,
                Err(none) if none.is_empty() => Node::empty_map(),
                _ => {
                    return Err(Error::input("values.yaml has to be one map")
                        .at(source.rest_of_line(0))
                        .help("write `key: value` lines"));
                }
            };
            values = Some((source, root));
        }
        let mut templates = Vec::new();
        for made in ["README.md", "templates/NOTES.txt"] {
            templates.extend(take(&format!("{made}.tera"))?.map(|source| (made, source)));
        }
        Ok(Self { values, templates, files })
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> + Clone {
        crate::support::files::entries(&self.files)
    }

    pub fn template_for(&self, path: &str) -> Option<&Arc<Source>> {
        self.templates.iter().find(|(made, _)| *made == path).map(|(_, source)| source)
    }

    /// Whether any hand-written template has this text.
    pub fn mentions(&self, text: &str) -> bool {
        let templates = self.files.iter().filter(|(path, _)| path.starts_with("templates/"));
        templates
            .map(|(_, content)| String::from_utf8_lossy(content))
            .chain(self.templates.iter().map(|(_, source)| source.text.as_str().into()))
            .any(|content| content.contains(text))
    }

    /// Whether a hand-written template has an object of this kind, and each of these words.
    pub fn has_template_of(&self, kind: &str, words: &[String]) -> bool {
        let is_kind = |line: &str| {
            line.strip_prefix("kind:")
                .is_some_and(|name| name.trim().trim_matches(['"', '\'']) == kind)
        };
        let mut texts = self.files.values().map(|content| String::from_utf8_lossy(content));
        texts.any(|text| text.lines().any(is_kind) && words.iter().all(|word| text.contains(word)))
    }

    pub fn lay_over(&self, generated: &mut Files, settings: &Settings) -> Result<()> {
        let overlay_place = || settings.overlay.as_ref().and_then(|overlay| overlay.place.clone());
        for wanted in &settings.replace {
            let (problem, candidates) = match (
                generated.contains_key(&wanted.value),
                self.files.contains_key(&wanted.value),
            ) {
                (true, true) => continue,
                (false, _) => ("generated file", generated.keys()),
                (true, false) => ("file of the overlay", self.files.keys()),
            };
            return Err(Error::input(format!("`{}` is no {problem}", wanted.value))
                .at(wanted.place.clone())
                .help(format!(
                    "fix or remove it; the nearest: {}",
                    listing(by_likeness(&wanted.value, candidates).iter().take(3))
                )));
        }
        let asked_for: HashSet<&String> =
            settings.replace.iter().map(|wanted| &wanted.value).collect();
        // Names that differ only in case are one file on some disks.
        let mut taken: HashMap<String, String> =
            generated.keys().map(|path| (path.to_ascii_lowercase(), path.clone())).collect();
        for (path, content) in &self.files {
            let help = match taken.insert(path.to_ascii_lowercase(), path.clone()).as_deref() {
                Some("Chart.yaml") => {
                    "remove it, and set the chart's metadata in release.toml".to_owned()
                }
                Some(".helmignore") => {
                    generated.entry(path.clone()).or_default().extend(content);
                    continue;
                }
                Some(twin) if !asked_for.contains(path) => {
                    format!("rename it, or ask for that with `replace = [\"{twin}\"]`")
                }
                _ => {
                    generated.insert(path.clone(), content.clone());
                    continue;
                }
            };
            return Err(Error::input(format!(
                "the overlay's {path} would replace a generated file"
            ))
            .at(overlay_place())
            .help(help));
        }
        Ok(())
    }
}
