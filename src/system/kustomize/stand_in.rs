//! A kustomization in a scratch folder that builds what the user's does, and some more.
//!
//! It is a copy of the user's. kustomize reads no file outside a kustomization's folder, so the
//! files that it names are copied too. The folders that it names stay where they are.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::tree::{self, PATH_FIELDS, PLUGIN_FIELDS};
use crate::support::diagnostic::{Error, Result};
use crate::support::source::Source;
use crate::system::paths::{canonical, with_slashes};
use crate::yaml::{self, Node, Writer};

/// The annotation in which kustomize says where an object is from.
pub const ORIGIN_ANNOTATION: &str = "config.kubernetes.io/origin";

const FUNCTION_ANNOTATION: &str = "config.kubernetes.io/function";

/// What a build has besides the entries of its kustomization.
#[derive(Clone, Default)]
pub struct Extras {
    /// A Component is listed under `components`, and any other kustomization under `resources`.
    pub folders: Vec<PathBuf>,
    /// Plain manifests, which are listed under `resources`.
    pub files: Vec<Arc<Source>>,
    /// Whether each object gets the [`ORIGIN_ANNOTATION`].
    pub reports_origins: bool,
}

impl Extras {
    /// The file that a path means which kustomize has reported from the stand-in for a folder.
    pub fn real_path(&self, folder: Option<&Path>, reported: &str) -> PathBuf {
        let added =
            self.files.iter().enumerate().find(|(number, _)| name_of_added(*number) == reported);
        match (added, reported.trim_start_matches("../")) {
            (Some((_, file)), _) => PathBuf::from(&file.name),
            (None, inward) if inward == reported => folder.unwrap_or(Path::new("")).join(inward),
            (None, from_root) => Path::new("/").join(from_root),
        }
    }
}

fn name_of_added(number: usize) -> String {
    format!("kustochart-added-{number}.yaml")
}

pub struct StandIn {
    /// The user's folder.
    real: PathBuf,
    pub scratch: PathBuf,
}

/// Writes the stand-in for a folder.
pub fn write(scratch: &Path, folder: Option<&Path>, extras: &Extras) -> Result<StandIn> {
    let stand_in =
        StandIn { real: canonical(folder.unwrap_or(scratch))?, scratch: canonical(scratch)? };
    let mut root = match folder.and_then(super::file_in) {
        Some(file) => yaml::read_one(&file)?.1,
        None => Node::empty_map(),
    };
    stand_in.bring_what_is_named(&mut root)?;

    for folder in &extras.folders {
        let list = if super::is_component(folder) { "components" } else { "resources" };
        append(&mut root, list, &stand_in.way_to(&canonical(folder)?));
    }
    for (number, file) in extras.files.iter().enumerate() {
        let name = name_of_added(number);
        stand_in.create(&name, file.text.as_bytes())?;
        append(&mut root, "resources", &name);
    }
    if extras.reports_origins {
        append(&mut root, "buildMetadata", "originAnnotations");
    }
    stand_in.create(super::FILE_NAMES[0], Writer::document(&root).as_bytes())?;
    Ok(stand_in)
}

fn append(root: &mut Node, list: &str, item: &str) {
    if root[list].items().iter().all(|other| other.text() != item) {
        root.set(list, Node::list(root[list].items().iter().cloned().chain([item.into()])));
    }
}

impl StandIn {
    /// A build with the paths in its annotations as they lead from the user's folder.
    pub fn as_from_the_folder(&self, built: &str) -> String {
        let folders = self.real.ancestors().filter(|folder| folder.parent().is_some());
        folders.enumerate().fold(built.to_owned(), |text, (up, folder)| {
            text.replace(&format!(" {}/", self.way_to(folder)), &format!(" {}", "../".repeat(up)))
        })
    }

    /// Copies the files that a kustomization names, and makes its other paths lead to the originals.
    fn bring_what_is_named(&self, root: &mut Node) -> Result<()> {
        for configuration in PLUGIN_FIELDS.iter().flat_map(|field| root[*field].items()) {
            self.copy_files_of_plugin(configuration.text())?;
        }
        let paths: Vec<_> = PATH_FIELDS
            .iter()
            .flat_map(|field| root.select(field))
            .map(|(at, node)| (at, node.text().to_owned()))
            .collect();
        for (at, text) in paths {
            let (key, path) = tree::split_key(&at, &text);
            if let (false, Ok(real), Some(node)) =
                (self.copy(path)?, canonical(&self.real.join(path)), root.find_mut(&at))
            {
                *node = format!("{key}{}", self.way_to(&real)).as_str().into();
            }
        }
        if root["helmCharts"].has_children() {
            // kustomize wants the charts within the folder, and pulls the missing ones into it.
            let home = root["helmGlobals"]["chartHome"].as_str().unwrap_or("charts").to_owned();
            match is_inward(&home) {
                true => self.copy_folder(&home)?,
                false => root.put(
                    &yaml::Path::of("helmGlobals.chartHome"),
                    self.real.join(home).to_string_lossy().as_ref().into(),
                ),
            }
        }
        Ok(())
    }

    /// A plugin's configuration is a file, or is written in the place of that file's name.
    fn copy_files_of_plugin(&self, configuration: &str) -> Result<()> {
        let source = Source::read(&self.real.join(configuration))
            .unwrap_or_else(|_| Source::new("", configuration.to_owned()));
        let mut words = Vec::new();
        for document in yaml::read(&source, &mut Vec::new()).unwrap_or_default() {
            let function =
                yaml::document(document["metadata"]["annotations"][FUNCTION_ANNOTATION].text());
            if let Some(program) =
                function.as_ref().and_then(|function| function["exec"]["path"].as_str())
            {
                self.bring_program(program, configuration)?;
            }
            document.walk(&mut |_, node| {
                words.extend(node.text().rsplit('=').next().map(str::to_owned));
                true
            });
        }
        words.iter().try_for_each(|word| self.copy(word).map(drop))
    }

    /// A function runs in the kustomization's folder, and may read any of it.
    fn bring_program(&self, program: &str, configuration: &str) -> Result<()> {
        self.copy_folder(".")?;
        let copy = self.scratch.join(configuration);
        if program.starts_with("..")
            && is_inward(configuration)
            && let Ok(text) = fs::read_to_string(&copy)
        {
            let real = with_slashes(&canonical(&self.real.join(program))?);
            self.create(configuration, text.replace(program, &real).as_bytes())?;
        }
        Ok(())
    }

    /// Copies a file, if the path names one within the folder, and tells whether it does.
    fn copy(&self, path: &str) -> Result<bool> {
        let (from, to) = (self.real.join(path), self.scratch.join(path));
        let is_own_file = is_inward(path) && from.is_file();
        if is_own_file && !to.exists() {
            fs::create_dir_all(to.parent().unwrap_or(&self.scratch))
                .and_then(|()| fs::copy(&from, &to))
                .map_err(|cause| Error::unwritable(&to, &cause))?;
        }
        Ok(is_own_file)
    }

    fn copy_folder(&self, folder: &str) -> Result<()> {
        let entries = walkdir::WalkDir::new(self.real.join(folder)).follow_links(true).into_iter();
        // The stand-in has a kustomization of its own.
        let is_wanted = |entry: &walkdir::DirEntry| {
            entry.file_name() != ".git"
                && Some(entry.path()) != super::file_in(&self.real).as_deref()
        };
        for entry in entries.filter_entry(is_wanted).flatten() {
            if let Ok(path) = entry.path().strip_prefix(&self.real) {
                self.copy(&path.to_string_lossy())?;
            }
        }
        Ok(())
    }

    fn create(&self, name: &str, content: &[u8]) -> Result<()> {
        let path = self.scratch.join(name);
        fs::write(&path, content).map_err(|cause| Error::unwritable(&path, &cause))
    }

    /// kustomize takes no absolute path for a folder, so this one climbs to the root and descends from there.
    fn way_to(&self, real: &Path) -> String {
        let is_name = |part: &Component| matches!(part, Component::Normal(_));
        let up = self.scratch.components().filter(is_name).map(|_| Component::ParentDir);
        let way: PathBuf = up.chain(real.components().filter(is_name)).collect();
        with_slashes(&way)
    }
}

/// Whether a path stays within the folder that it starts from.
fn is_inward(path: &str) -> bool {
    Path::new(path)
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// Rewrites a message of kustomize's, so that it speaks of the user's folder.
pub fn unmask(message: &str, stand_in: &Path, folder: &Path) -> String {
    let up = "../".repeat(stand_in.components().count().saturating_sub(1));
    message
        .replace(&*stand_in.to_string_lossy(), &Path::new(".").join(folder).to_string_lossy())
        .replace(&up, "/")
}
