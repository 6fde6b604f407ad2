//! What a repository tells about its chart.

use std::path::Path;

use walkdir::WalkDir;

use crate::helm::key;
use crate::kube::{self, Object};
use crate::support::diagnostic::{Error, Result, listing};
use crate::system::{kustomize, output, paths};

/// Where projects keep what they deploy, the likeliest first.
const USUAL_PLACES: [&str; 11] = [
    "config/default",
    ".",
    "manifests",
    "deploy",
    "config",
    "kustomize",
    "k8s",
    "base",
    "dist/install.yaml",
    "install.yaml",
    "manifests.yaml",
];

/// The visible folders below `root` that pass the test.
fn folders(root: &Path, test: impl Fn(&Path) -> bool) -> Vec<String> {
    let is_visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries = WalkDir::new(root)
        .max_depth(4)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_visible)
        .flatten();
    entries
        .filter(|entry| entry.file_type().is_dir() && test(entry.path()))
        .filter_map(|entry| paths::within(root, entry.path()))
        .collect()
}

/// The charts that kustochart has not made, without their dependencies and those of other people's code.
pub fn hand_written_charts(root: &Path) -> Vec<String> {
    let is_chart = |folder: &Path| folder.join("Chart.yaml").is_file();
    let is_own = |folder: &Path| {
        is_chart(folder)
            && output::header(folder).is_none()
            && !folder.ancestors().nth(2).is_some_and(is_chart)
    };
    let mut charts = folders(&Path::new(".").join(root), is_own);
    charts.retain(|path| {
        !path.split('/').any(|name| ["node_modules", "testdata", "vendor"].contains(&name))
    });
    charts
}

pub fn manifests(root: &Path) -> Result<String> {
    let root = &Path::new(".").join(root);
    let kustomizations = folders(root, kustomize::is_kustomization);
    let is_plain = |place: &str| {
        place != "."
            && root.join(place).exists()
            && !kustomizations.iter().any(|found| found.starts_with(place))
    };
    let usual =
        (USUAL_PLACES.into_iter().find(|place| kustomize::is_kustomization(&root.join(place))))
            .or(Some(kustomizations.as_slice())
                .filter(|found| found.len() == 1)
                .map(|only| only[0].as_str()))
            .or_else(|| USUAL_PLACES.into_iter().find(|place| is_plain(place)));
    usual.map(str::to_owned).ok_or_else(|| match kustomizations.as_slice() {
        [] => Error::input("found no kustomization and no manifests here")
            .help("run this at the top of the project, or name them with -f PATH"),
        several => Error::input("found several kustomizations")
            .help(format!("name the one to deploy with -f: {}", listing(several))),
    })
}

/// kubebuilder names the namespace `NAME-system`; failing that, the project is named like its folder.
pub fn name(root: &Path, namespace: Option<&str>) -> String {
    let from_namespace = namespace.filter(|namespace| !kube::SHARED_NAMESPACES.contains(namespace));
    let folder = paths::canonical(root).unwrap_or_default();
    let folder = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let from_folder: Vec<&str> = folder
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    match from_namespace {
        Some(namespace) => namespace.strip_suffix("-system").unwrap_or(namespace).to_owned(),
        None if from_folder.is_empty() => "operator".to_owned(),
        None => from_folder.join("-"),
    }
}

pub fn name_prefix(objects: &[Object], own_name: &str) -> Option<String> {
    let prefix = format!("{own_name}-");
    let is_shortened = |object: &Object| {
        object.id.name.strip_prefix(&prefix).is_some_and(|rest| !key::camel_case(rest).is_empty())
    };
    objects.iter().any(is_shortened).then_some(prefix)
}
