//! Finds the files and kustomizations that a path or glob names.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::Address;
use super::own_output::is_own_output;
use crate::config::Input;
use crate::support::diagnostic::{Error, Result, listing};
use crate::support::files::is_yaml_or_json;
use crate::system::git::working_files;
use crate::system::kustomize;
use crate::system::links::Bounds;

/// What an input names.
#[derive(Clone)]
pub struct Expansion {
    pub addresses: Vec<Address>,
    /// What a folder or a glob would have brought too, if git did not ignore it.
    pub ignored: BTreeSet<PathBuf>,
}

pub fn expand(input: &Input) -> Result<Expansion> {
    let mut addresses = Vec::new();
    for path in matches(input).map_err(|error| error.at(input.place.clone()))? {
        if kustomize::is_kustomization(&path) {
            addresses.push(Address::Kustomization(path));
        } else if path.is_dir() {
            addresses.extend(manifests_below(&path, input)?.into_iter().map(Address::File));
        } else {
            addresses.push(Address::File(path));
        }
    }
    let named = input.base.join(&input.pattern);
    let found = addresses.iter().filter_map(Address::path).filter(|path| *path != named);
    let ignored = working_files::ignored(found, &input.base)?;
    addresses.retain(|address| address.path().is_none_or(|path| !ignored.contains(path)));
    if addresses.is_empty() && !ignored.is_empty() {
        let files = listing(ignored.iter().map(|path| path.to_string_lossy()));
        return Err(Error::input(format!(
            "git ignores all that `{}` holds: {files}",
            input.pattern
        ))
        .at(input.place.clone())
        .help("commit those files, name each by its own path, or pipe them to `-f -`"));
    }
    // A path on the command line is the user's own choice, wherever it leads. One in the repository is anybody's.
    let is_chosen = input.place.is_none() || Path::new(&input.pattern).is_absolute();
    let trusted = named.ancestors().find(|path| is_chosen && path.exists()).unwrap_or(&input.base);
    let bounds = Bounds::new(&input.base, trusted);
    for path in addresses.iter().filter_map(Address::path) {
        bounds.require(path).map_err(|error| error.at(input.place.clone()))?;
    }
    Ok(Expansion { addresses, ignored })
}

fn matches(input: &Input) -> Result<Vec<PathBuf>> {
    let pattern = &input.pattern;
    let literal = input.base.join(pattern);
    if literal.exists() && !pattern.is_empty() {
        return Ok(vec![literal]);
    }
    let escaped_base = PathBuf::from(glob::Pattern::escape(&input.base.to_string_lossy()));
    let options =
        glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let found = glob::glob_with(&escaped_base.join(pattern).to_string_lossy(), options)
        .map_err(|cause| {
            Error::input(format!("`{pattern}` is not a valid glob: {}", cause.msg))
                .help("use `*`, `?`, `[abc]`, and `**` for any depth of folders")
        })?
        .map(|path| path.map_err(|cause| Error::unreadable(cause.path(), cause.error())))
        .collect::<Result<Vec<_>>>()?;
    if found.is_empty() || pattern.is_empty() {
        let base = if input.place.is_some() { "release.toml" } else { "the current folder" };
        return Err(Error::input(format!("`{pattern}` matches no file or folder"))
            .help(format!("check the spelling; paths are relative to {base}")));
    }
    let found = without_charts_and_output(input, found);
    if found.is_empty() {
        return Err(Error::input(format!(
            "`{pattern}` matches only charts and what kustochart wrote"
        ))
        .help("name the manifests that the chart is made from"));
    }
    Ok(found)
}

/// Whether a folder is laid over a generated chart. With a Chart.yaml, it is a chart of its own.
fn is_overlay(folder: &Path, input: &Input) -> bool {
    let is_it = |overlay: &PathBuf| same_file::is_same_file(overlay, folder).unwrap_or(false);
    folder.is_dir() && input.overlays.iter().any(is_it) && !folder.join("Chart.yaml").is_file()
}

/// Leaves out the matches that a wildcard has found in our own output, in an overlay, or in a chart whose
/// Chart.yaml it matches too. What the pattern spells out is wanted, and so are a chart's `crds/*.yaml`.
fn without_charts_and_output(input: &Input, found: Vec<PathBuf>) -> Vec<PathBuf> {
    let pattern = input.base.join(&input.pattern);
    let spelt_out = pattern.ancestors().find(|path| path.exists()).unwrap_or(Path::new(""));
    let depth = |path: &Path| path.iter().filter(|part| *part != ".").count();
    let matched: HashSet<&PathBuf> = found.iter().collect();
    let is_left_out = |path: &Path| {
        let metadata = path.join("Chart.yaml");
        is_own_output(path) || is_overlay(path, input) || matched.contains(&metadata)
    };
    let mut verdicts = HashMap::new();
    let mut kept = Vec::new();
    for path in &found {
        let mut by_wildcard = path.ancestors().take_while(|part| depth(part) > depth(spelt_out));
        if !by_wildcard.any(|part| *verdicts.entry(part).or_insert_with(|| is_left_out(part))) {
            kept.push(path.clone());
        }
    }
    kept
}

/// The YAML and JSON files at any depth below a folder. Hidden ones, charts, overlays and our own output are skipped.
fn manifests_below(folder: &Path, input: &Input) -> Result<Vec<PathBuf>> {
    let is_wanted = |entry: &DirEntry| {
        let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let path = entry.path();
        let is_chart = path.join("Chart.yaml").is_file();
        entry.depth() == 0
            || !(hidden || is_chart || is_overlay(path, input) || is_own_output(path))
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted)
    {
        let entry = entry.map_err(|cause| {
            let path = cause.path().unwrap_or(folder).to_owned();
            Error::unreadable(&path, &cause.into())
        })?;
        let path = entry.path();
        if entry.file_type().is_dir() && kustomize::is_kustomization(path) {
            let message = format!(
                "{} has no kustomization, but {} below it has",
                folder.display(),
                path.display()
            );
            return Err(Error::input(message)
                .help("name the kustomization to build, such as config/default"));
        }
        let name = entry.file_name().to_string_lossy().to_ascii_lowercase();
        if entry.file_type().is_file() && is_yaml_or_json(&name) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}
