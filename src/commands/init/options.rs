//! Finds the optional parts of a kustomize project: its Components, and the folders that it has commented out.

use std::path::{Path, PathBuf};

use super::inputs;
use crate::helm::key;
use crate::project::keys;
use crate::support::diagnostic::Error;
use crate::support::source::Source;
use crate::system::kustomize::{self, Tree};
use crate::system::paths;

/// kubebuilder's folders that only work along with patches which it has commented out elsewhere.
const NEED_PATCHES: [&str; 2] = ["certmanager", "webhook"];

const LACKS_PATCHES: &str =
    "it needs the patches that are commented out too; put them into a Component with it";

pub struct Candidate {
    pub key: String,
    /// The folder, as `release.toml` spells it.
    folder: String,
    /// Why it cannot be an option as it is.
    pub obstacle: Option<String>,
}

/// `manifests` are the chart's inputs.
pub fn find(root: &Path, manifests: &[String]) -> Vec<Candidate> {
    let Ok(root) = paths::canonical(root) else { return Vec::new() };
    let hosts: Vec<PathBuf> = manifests
        .iter()
        .filter_map(|pattern| root.join(pattern).canonicalize().ok())
        .filter(|path| kustomize::is_kustomization(path))
        .collect();
    let Some(host) = hosts.first() else { return Vec::new() };
    let commented = commented_out(host);

    // What the chart builds already is no option.
    let mut seen = Tree::of(hosts.iter().map(PathBuf::as_path)).folders;
    let components = inputs::folders(&root, kustomize::is_component);
    let components = components.iter().map(|folder| root.join(folder));
    let mut folders: Vec<PathBuf> = commented.iter().cloned().chain(components).collect();
    folders.retain(|folder| seen.insert(folder.clone()));

    let name =
        |folder: &Path| folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let wish = |folder: &PathBuf| {
        let with_parent =
            format!("{}-{}", folder.parent().map(name).unwrap_or_default(), name(folder));
        [name(folder), with_parent].map(|words| key::camel_case(&words)).into()
    };
    let keys = keys::distinct(&folders.iter().map(wish).collect::<Vec<_>>());
    let candidate = |(folder, key): (&PathBuf, String)| {
        let needs_patches =
            commented.contains(folder) && NEED_PATCHES.contains(&name(folder).as_str());
        Some(Candidate {
            key: format!("{key}.enabled"),
            folder: paths::within(&root, folder)?,
            obstacle: needs_patches.then(|| LACKS_PATCHES.to_owned()),
        })
    };
    folders.iter().zip(keys).filter_map(candidate).collect()
}

/// The kustomizations that a folder's own lists in a comment, as in `#- ../prometheus`.
fn commented_out(host: &Path) -> Vec<PathBuf> {
    let source = kustomize::file_in(host).and_then(|file| Source::read(&file).ok());
    let lines = source.iter().flat_map(|source| source.text.lines());
    let items = lines.filter_map(|line| {
        line.trim_start()
            .strip_prefix('#')?
            .trim_start()
            .strip_prefix("- ")?
            .split_whitespace()
            .next()
    });
    let folders =
        items.filter_map(|item| host.join(item.trim_matches(['"', '\''])).canonicalize().ok());
    folders.filter(|folder| kustomize::is_kustomization(folder)).collect()
}

impl Candidate {
    /// Its table. One with an obstacle is commented out.
    pub fn to_toml(&self) -> String {
        let (key, add) =
            (toml::Value::from(self.key.as_str()), toml::Value::from(vec![self.folder.as_str()]));
        let table = format!("[[chart.option]]\nvalue = {key}\nadd = {add}\ndefault = false\n");
        match &self.obstacle {
            None => format!("\n{table}"),
            Some(obstacle) => {
                table.lines().fold(format!("\n# Not an option yet: {obstacle}.\n"), |text, line| {
                    format!("{text}# {line}\n")
                })
            }
        }
    }

    /// Whether an error points at the line of this option's `value`.
    pub fn is_blamed_by(&self, error: &Error) -> bool {
        error
            .diagnostic
            .places
            .iter()
            .any(|place| place.source.text[place.span.clone()].trim_matches('"') == self.key)
    }
}

pub fn to_toml(candidates: &[Candidate]) -> String {
    let heading = if candidates.is_empty() {
        ""
    } else {
        "\n# Each option is a switch. With it on, the chart renders what kustomize builds with that folder added."
    };
    candidates.iter().fold(heading.to_owned(), |text, candidate| text + &candidate.to_toml())
}
