//! Reads a chart that has no manifests: its overlay is all of it.

use std::collections::BTreeSet;
use std::path::Path;

use super::dependencies::{self, BuiltSibling, Bundle, Request, Supply};
use super::ignored::{self, IgnoredData};
use super::input::Loader;
use crate::config::Settings;
use crate::helm::Dependency;
use crate::kube::{Id, Manifests};
use crate::support::diagnostic::{Error, Result, Warning};
use crate::support::files::Files;
use crate::support::source::Located;
use crate::yaml::{self, Data, Node};

pub struct HandWritten {
    pub files: Files,
    /// The chart's own Chart.yaml, without the dependencies.
    pub metadata: Node,
    pub bundle: Bundle,
    /// The `--image` flags that have been put into the files.
    pub image_flags: Vec<String>,
}

pub fn read(
    settings: &Settings,
    folder: &Path,
    supply: Supply,
    siblings: &[BuiltSibling],
    warnings: &mut Vec<Warning>,
) -> Result<HandWritten> {
    let mut files = ignored::read_chart_folder(folder, &settings.root, &[], warnings)?;
    // What `helm dependency build` has left there is as stale as the folder that it came from.
    files.retain(|path, _| !siblings.iter().any(|sibling| is_copy_of(&sibling.name, path)));
    let (source, mut metadata) = yaml::read_one(&folder.join("Chart.yaml"))?;
    let mut declared = Vec::new();
    for entry in metadata.remove("dependencies").unwrap_or_default().items() {
        let place = Some(source.rest_of_line(entry.at as usize));
        if !entry.is_map() {
            return Err(Error::input(format!(
                "a dependency has to be a map, but this is {}",
                entry.type_name()
            ))
            .at(place)
            .help("give it a `name`, a `version` and a `repository`"));
        }
        let mut entry = entry.clone();
        // Helm overwrites this field when it loads a chart.
        entry.remove("enabled");
        let value: Dependency = serde_json::from_value((&entry).into()).map_err(|cause| {
            Error::input(format!("invalid dependency: {cause}"))
                .at(place.clone())
                .help("fix it; a version needs quotes")
        })?;
        declared.push(Located { value, place });
    }
    let request = Request {
        dependencies: &declared,
        base: folder,
        project: &settings.root,
        lock: folder.join("Chart.lock"),
        present: &files,
        siblings,
    };
    let bundle = dependencies::bundle(&request, supply, warnings)?;

    if let Node { data: Data::Int(_) | Data::Float(_), at } = metadata["appVersion"] {
        return Err(Error::input("appVersion is a number, so 1.10 would become 1.1")
            .at(source.rest_of_line(at as usize))
            .help("put it in quotes"));
    }
    Ok(HandWritten { files, metadata, bundle, image_flags: Vec::new() })
}

/// Whether a file belongs to a copy of a chart in `charts/`, packed or not.
fn is_copy_of(chart: &str, path: &str) -> bool {
    let Some(rest) = path.strip_prefix("charts/").and_then(|rest| rest.strip_prefix(chart)) else {
        return false;
    };
    let version = rest.strip_prefix('-').and_then(|rest| rest.strip_suffix(".tgz"));
    rest.starts_with('/') || version.is_some_and(|version| semver::Version::parse(version).is_ok())
}

/// The chart's `ci/*-values.yaml`, which by chart-testing's convention make it render.
pub fn all_test_values(folder: &Path) -> BTreeSet<std::path::PathBuf> {
    let paths = std::fs::read_dir(folder.join("ci"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    paths.filter(|path| path.to_string_lossy().ends_with("-values.yaml")).collect()
}

pub fn test_values(folder: &Path) -> Option<std::path::PathBuf> {
    all_test_values(folder).pop_first()
}

/// The manifests that a chart follows, and those of their objects that have the data of a file which git ignores.
pub fn followed(settings: &Settings, loader: &mut Loader) -> Result<(Manifests, BTreeSet<Id>)> {
    let of_manifests =
        Settings { inputs: settings.follows.clone(), ..settings.with_deferred_misses() };
    let manifests = super::read_manifests(&of_manifests, loader, &mut Vec::new())?;
    let tree = loader.tree(settings.follows.iter(), &mut Vec::new());
    let mut withheld = BTreeSet::new();
    for IgnoredData { file, is_copied, .. } in ignored::generator_data(&tree, &settings.root)? {
        if is_copied {
            return Err(Error::input(
                "git ignores this file, and kustomize copies its data into other objects",
            )
            .at(file.place)
            .help("commit the file if it is no secret"));
        }
        let ids = manifests.objects.iter().map(|object| &object.id);
        withheld
            .extend(ids.filter(|id| id.kind == file.kind && id.name.contains(&file.name)).cloned());
    }
    Ok((manifests, withheld))
}
