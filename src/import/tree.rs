//! Finds the folders of the project's kustomize tree that the manifests do not use.

use std::path::Path;

use walkdir::WalkDir;

use super::FOLDER;
use crate::kube;
use crate::support::source::Source;
use crate::system::{kustomize, paths};

const DEEPEST: usize = 5;

/// The kustomizations beside the manifests that stand alone, and whose files name one of `kinds`.
///
/// Building every folder would take long, since each overlay builds the whole project again.
pub fn spare_folders(root: &Path, manifests: &[String], kinds: &[&str]) -> Vec<String> {
    let root = Path::new(".").join(root);
    let mut tops: Vec<&str> =
        manifests.iter().filter_map(|input| input.split('/').next()).collect();
    tops.retain(|top| !top.starts_with('.') && *top != FOLDER);
    tops.dedup();
    let entries = tops
        .iter()
        .flat_map(|top| WalkDir::new(root.join(top)).max_depth(DEEPEST).sort_by_file_name());
    let folders = entries.flatten().map(walkdir::DirEntry::into_path);
    folders
        .filter(|folder| kustomize::is_kustomization(folder) && offers(folder, kinds))
        .filter_map(|folder| paths::within(&root, &folder))
        .collect()
}

fn offers(folder: &Path, kinds: &[&str]) -> bool {
    let kustomization = kustomize::read(folder);
    let files = kustomization["resources"]
        .items()
        .iter()
        .map(|entry| Source::read(&folder.join(entry.text())));
    let Ok(files) = files.collect::<Result<Vec<_>, _>>() else { return false };
    let has = |kind: &str| {
        files
            .iter()
            .any(|file| file.text.lines().any(|line| line.trim_end() == format!("kind: {kind}")))
    };
    kinds.iter().any(|kind| has(kind)) && !has(kube::CRD.name)
}
