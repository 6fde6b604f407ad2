//! Reads a folder of hand-written chart files, as `helm package` would.

use std::path::Path;
use std::sync::Arc;

use glob::{MatchOptions, Pattern};
use walkdir::{DirEntry, WalkDir};

use super::links::Bounds;
use super::paths;
use crate::helm::archive;
use crate::support::diagnostic::{Error, Result};
use crate::support::files::Files;
use crate::support::limits;
use crate::support::source::Source;

const IGNORE_FILE: &str = ".helmignore";

/// The files that `.helmignore` lets through. Links may not lead out of `project`.
pub fn read(folder: &Path, project: &Path) -> Result<Files> {
    folder.metadata().map_err(|cause| Error::unreadable(folder, &cause))?;
    Bounds::new(project, project).require(folder)?;
    let bounds = Bounds::new(project, folder);
    if !folder.is_dir() {
        return Err(Error::input(format!("{} is not a folder", folder.display()))
            .help("name the folder of the chart's files"));
    }
    let ignore_file = folder.join(IGNORE_FILE);
    let rules = ignore_rules(match ignore_file.is_file() {
        true => Source::read(&ignore_file)?,
        false => Source::new(IGNORE_FILE, String::new()),
    })?;
    let name = |entry: &DirEntry| {
        paths::with_slashes(entry.path().strip_prefix(folder).unwrap_or(entry.path()))
    };
    let is_wanted = |entry: &DirEntry| {
        entry.file_name() != ".git" && !is_ignored(&rules, &name(entry), entry.file_type().is_dir())
    };
    let (mut files, mut total) = (Files::new(), 0);
    for entry in
        WalkDir::new(folder).min_depth(1).follow_links(true).into_iter().filter_entry(is_wanted)
    {
        let entry = entry.map_err(|cause| {
            Error::unreadable(cause.path().unwrap_or(folder).to_owned().as_path(), &cause.into())
        })?;
        let path = entry.path();
        if entry.path_is_symlink() {
            bounds.require(path)?;
        }
        if entry.file_type().is_file() {
            let content =
                limits::CHART.read_file(path).map_err(|cause| Error::unreadable(path, &cause))?;
            total += content.len();
            if total > limits::CHART.0 {
                return Err(Error::unreadable(folder, &limits::CHART.exceeded())
                    .help(format!("list what does not belong in the chart in {IGNORE_FILE}")));
            }
            files.insert(name(&entry), content);
        }
    }
    Ok(files)
}

/// What [`read`] would give for a folder with these files.
pub fn without_ignored(files: &Files) -> Result<Files> {
    let text = files.get(IGNORE_FILE).cloned().unwrap_or_default();
    let rules = ignore_rules(Source::decode(IGNORE_FILE.into(), text)?)?;
    let mut wanted = files.clone();
    wanted.retain(|path, _| {
        !is_ignored(&rules, path, false)
            && !path.match_indices('/').any(|(end, _)| is_ignored(&rules, &path[..end], true))
    });
    Ok(wanted)
}

/// The files of a chart that the user names: a folder or an archive.
pub fn read_chart(path: &Path) -> Result<Files> {
    let files = if path.is_dir() { read(path, path)? } else { archive::read(path)? };
    if !files.contains_key("Chart.yaml") {
        return Err(Error::input(format!(
            "{} is not a chart: it has no Chart.yaml",
            path.display()
        ))
        .help("name a chart's folder or archive"));
    }
    Ok(files)
}

struct Rule {
    pattern: Pattern,
    is_negated: bool,
    is_anchored: bool,
    is_for_folders: bool,
}

fn ignore_rules(source: Arc<Source>) -> Result<Vec<Rule>> {
    let mut rules = Vec::new();
    let mut start = 0;
    for written in source.text.split_inclusive('\n').chain(["templates/.?*"]) {
        let line = written.trim();
        if !line.is_empty() && !line.starts_with('#') {
            let body = line.strip_prefix('!').unwrap_or(line);
            let glob = body.strip_suffix('/').unwrap_or(body);
            let pattern = Pattern::new(&glob.trim_start_matches('/').replace("[^", "[!"))
                .ok()
                .filter(|_| !glob.contains("**"))
                .ok_or_else(|| {
                    Error::input(format!("Helm cannot read the pattern `{line}`"))
                        .at(source.rest_of_line(start))
                        .help("use `*`, `?` and `[abc]`; Helm has no `**`")
                })?;
            rules.push(Rule {
                pattern,
                is_negated: body != line,
                is_anchored: glob.contains('/'),
                is_for_folders: glob != body,
            });
        }
        start += written.len();
    }
    Ok(rules)
}

/// Unlike in git, `!x` does not bring `x` back: it leaves out everything else.
fn is_ignored(rules: &[Rule], path: &str, is_folder: bool) -> bool {
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    rules.iter().any(|rule| {
        let subject = if rule.is_anchored { path } else { path.rsplit('/').next().unwrap_or(path) };
        let matches =
            (is_folder || !rule.is_for_folders) && rule.pattern.matches_with(subject, options);
        matches != rule.is_negated
    })
}
