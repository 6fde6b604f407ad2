//! The files that a kustomization reads, with those of the kustomizations that it includes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::kube::secrets::DATA_FIELDS;
use crate::support::source::{Place, Source};
use crate::system::paths;
use crate::yaml::{self, Node};

/// The fields of a kustomization that may hold a path.
pub(super) const PATH_FIELDS: [&str; 22] = [
    "bases.*",
    "components.*",
    "configMapGenerator.*.env",
    "configMapGenerator.*.envs.*",
    "configMapGenerator.*.files.*",
    "configurations.*",
    "crds.*",
    "generators.*",
    "helmCharts.*.additionalValuesFiles.*",
    "helmCharts.*.valuesFile",
    "helmGlobals.configHome",
    "openapi.path",
    "patches.*.path",
    "patchesJson6902.*.path",
    "patchesStrategicMerge.*",
    "replacements.*.path",
    "resources.*",
    "secretGenerator.*.env",
    "secretGenerator.*.envs.*",
    "secretGenerator.*.files.*",
    "transformers.*",
    "validators.*",
];

/// The fields that name the configurations of plugins, which may name further files.
pub(super) const PLUGIN_FIELDS: [&str; 3] = ["generators", "transformers", "validators"];

/// The fields whose entries are remote unless they are on disk.
const INCLUDE_FIELDS: [&str; 3] = ["bases", "components", "resources"];

/// What cannot be read is left out, since kustomize will say what is wrong with it. All paths are real.
#[derive(Default)]
pub struct Tree {
    /// The kustomizations.
    pub folders: BTreeSet<PathBuf>,
    /// The files that those name.
    pub files: BTreeSet<PathBuf>,
    pub generator_files: Vec<GeneratorFile>,
    /// The kind and name of each ConfigMap and Secret from which `replacements` or `vars` copy a field.
    pub copied_from: BTreeSet<(String, String)>,
    /// Whether a build would fetch something.
    pub is_remote: bool,
}

/// A file whose content becomes data of a ConfigMap or a Secret.
#[derive(Clone)]
pub struct GeneratorFile {
    pub kind: &'static str,
    /// The generator's name, to which kustomize may add a prefix and suffixes.
    pub name: String,
    pub path: PathBuf,
    /// The entry that holds the file. There is none for a file of variables.
    pub key: Option<String>,
    pub place: Place,
}

impl GeneratorFile {
    /// The entries that it gives data.
    pub fn keys(&self) -> Vec<String> {
        let variables = || {
            let source = Source::read(&self.path).ok();
            let pairs = source
                .iter()
                .flat_map(|source| source.text.lines())
                .filter_map(|line| line.split_once('='));
            pairs
                .filter(|(_, value)| !value.is_empty())
                .map(|(key, _)| key.trim().to_owned())
                .collect()
        };
        self.key.clone().map_or_else(variables, |key| vec![key])
    }
}

impl Tree {
    pub fn of<'a>(folders: impl IntoIterator<Item = &'a Path>) -> Self {
        let mut tree = Self::default();
        folders.into_iter().for_each(|folder| tree.add(&paths::real(folder)));
        tree
    }

    fn add(&mut self, folder: &Path) {
        let Some(file) = super::file_in(folder).filter(|_| self.folders.insert(folder.to_owned()))
        else {
            return;
        };
        let Ok((source, root)) = yaml::read_one(&paths::shown(&file)) else { return };
        for (field, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
            for generator in root[field].items() {
                self.add_generator(kind, generator["name"].text(), generator, folder, &source);
            }
        }
        self.add_copiers(&root);
        for (at, node) in PATH_FIELDS.iter().flat_map(|field| root.select(field)) {
            let (field, path) =
                (at.keys().next().unwrap_or_default(), folder.join(split_key(&at, node.text()).1));
            if path.is_dir() {
                self.add(&paths::real(&path));
            } else if path.is_file() {
                self.files.insert(paths::real(&path));
                if field == "replacements" || PLUGIN_FIELDS.contains(&field) {
                    self.add_configuration(&path, folder);
                }
            } else {
                self.is_remote |= INCLUDE_FIELDS.contains(&field);
            }
        }
        self.is_remote |= root["helmCharts"].has_children();
    }

    /// A file that configures generators or replacements in the kustomization's stead.
    fn add_configuration(&mut self, file: &Path, folder: &Path) {
        let Ok(source) = Source::read(&paths::shown(file)) else { return };
        for root in yaml::read(&source, &mut Vec::new()).unwrap_or_default() {
            let kind = ["ConfigMap", "Secret"]
                .into_iter()
                .find(|kind| root["kind"].text() == format!("{kind}Generator"));
            if let Some(kind) = kind {
                self.add_generator(kind, root["metadata"]["name"].text(), &root, folder, &source);
            }
            self.add_copiers(&root);
        }
    }

    fn add_generator(
        &mut self,
        kind: &'static str,
        name: &str,
        generator: &Node,
        folder: &Path,
        source: &Arc<Source>,
    ) {
        for (at, node) in
            ["env", "envs.*", "files.*"].iter().flat_map(|field| generator.select(field))
        {
            let (key, path) = split_key(&at, node.text());
            let key = key.strip_suffix('=').or(path.rsplit('/').next());
            self.files.insert(paths::real(&folder.join(path)));
            self.generator_files.push(GeneratorFile {
                kind,
                name: name.to_owned(),
                path: folder.join(path),
                key: key.filter(|_| at.keys().next() == Some("files")).map(str::to_owned),
                place: source.rest_of_line(node.at as usize),
            });
        }
    }

    fn add_copiers(&mut self, root: &Node) {
        for pattern in ["source", "*.source", "replacements.*.source", "vars.*.objref"] {
            for (at, object) in root.select(pattern) {
                let of_variable = &root.at(&at.parent())["fieldref"];
                let fields =
                    [&object["fieldPath"], &of_variable["fieldpath"], &of_variable["fieldPath"]];
                if fields.iter().any(|field| {
                    DATA_FIELDS
                        .iter()
                        .any(|map| field.text().trim_start_matches('.').starts_with(map))
                }) {
                    self.copied_from
                        .insert((object["kind"].text().into(), object["name"].text().into()));
                }
            }
        }
    }
}

/// A generator's file may be given as `KEY=PATH`. The first part has the `=`, or is empty.
pub(super) fn split_key<'a>(at: &yaml::Path, text: &'a str) -> (&'a str, &'a str) {
    let sign = text.find('=').filter(|_| at.keys().next_back() == Some("files"));
    text.split_at(sign.map_or(0, |at| at + 1))
}
