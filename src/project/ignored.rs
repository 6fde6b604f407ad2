//! Keeps what git ignores out of a chart: such a file is one machine's own, and often a secret.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::helm::{ChartYaml, Header, files, lock};
use crate::support::diagnostic::{Error, Lint, Result, Warning, listing};
use crate::support::files::Files;
use crate::system::chart_folder;
use crate::system::git::working_files;
use crate::system::kustomize::{GeneratorFile, Tree};

/// What Helm makes a render of, in a chart or in a subchart. The overlay's README.md.tera is rendered too.
const RENDERED: [&str; 7] = [
    "Chart.yaml",
    "README.md.tera",
    "charts",
    "crds",
    "templates",
    "values.schema.json",
    "values.yaml",
];

/// An ignored file that one of kustomize's generators has read.
pub struct IgnoredData {
    pub file: GeneratorFile,
    pub keys: Vec<String>,
    /// Whether kustomize copies that data into other objects.
    pub is_copied: bool,
}

pub fn generator_data(tree: &Tree, project: &Path) -> Result<Vec<IgnoredData>> {
    let ignored = working_files::ignored(
        tree.generator_files.iter().map(|file| file.path.as_path()),
        project,
    )?;
    let data = |file: GeneratorFile| IgnoredData {
        keys: file.keys(),
        is_copied: tree.copied_from.iter().any(|(_, name)| name.contains(&file.name)),
        file,
    };
    Ok(tree
        .generator_files
        .iter()
        .filter(|file| ignored.contains(&file.path))
        .cloned()
        .map(data)
        .collect())
}

pub fn warning(skipped: &BTreeSet<PathBuf>) -> Option<Warning> {
    let names: Vec<_> = skipped.iter().map(|path| path.to_string_lossy()).collect();
    (!names.is_empty()).then(|| {
        Warning::new(
            Lint::IgnoredFile,
            format!("git ignores these, so they are left out: {}", listing(names)),
        )
        .help("commit any that belongs in the chart")
    })
}

/// Reads a folder of hand-written chart files as git has it. `dependencies` are the names of those that
/// `release.toml` declares for it.
pub fn read_chart_folder(
    folder: &Path,
    project: &Path,
    dependencies: &[&str],
    warnings: &mut Vec<Warning>,
) -> Result<Files> {
    let mut chart = chart_folder::read(folder, project)?;
    let paths: Vec<PathBuf> = chart.keys().map(|name| folder.join(name)).collect();
    let ignored = working_files::ignored(paths.iter().map(PathBuf::as_path), project)?;
    // Another project's build has been through this already.
    if ignored.contains(&folder.join("Chart.yaml")) && Header::of(&chart).is_some() {
        return Ok(chart);
    }
    let is_left_out = |name: &&String| {
        ignored.contains(&folder.join(name))
            && !name.ends_with(lock::FILE_NAME)
            && !is_dependency(name, &chart, dependencies)
    };
    let left_out: BTreeSet<&String> = chart.keys().filter(is_left_out).collect();
    let needed: Vec<_> = left_out
        .iter()
        .filter(|name| is_rendered(name, &chart))
        .map(|name| folder.join(name))
        .collect();
    if !needed.is_empty() {
        let names = listing(needed.iter().map(|path| path.to_string_lossy()));
        return Err(Error::input(format!("git ignores what Helm would render: {names}"))
            .help("commit it with `git add --force`; to do without it, delete it or list it in .helmignore"));
    }
    let skipped = left_out.into_iter().map(|name| folder.join(name)).collect();
    warnings.extend(warning(&skipped));
    chart.retain(|name, _| !skipped.contains(&folder.join(name)));

    let with_crlf = chart.iter().filter(|(_, content)| working_files::has_crlf(content));
    let suspects: Vec<PathBuf> = with_crlf.map(|(name, _)| folder.join(name)).collect();
    let converted = working_files::with_added_crs(suspects.iter().map(PathBuf::as_path));
    for (_, content) in chart.iter_mut().filter(|(name, _)| converted.contains(&folder.join(name)))
    {
        *content = working_files::as_stored(content);
    }
    Ok(chart)
}

/// Whether a file is an archive that `helm dependency build` has fetched, for the chart or for a subchart.
fn is_dependency(path: &str, chart: &Files, declared: &[&str]) -> bool {
    let Some(archive) = path.strip_prefix("charts/") else { return false };
    if let Some((subchart, inner)) = archive.split_once('/') {
        return is_dependency(inner, &files::subchart(chart, subchart), &[]);
    }
    let listed = ChartYaml::of(chart).map(|metadata| metadata.dependencies).unwrap_or_default();
    let mut names =
        listed.iter().map(|dependency| dependency.name.as_str()).chain(declared.iter().copied());
    archive.ends_with(".tgz") && names.any(|name| archive.starts_with(&format!("{name}-")))
}

/// A template may also read a file by its name.
fn is_rendered(path: &str, chart: &Files) -> bool {
    let inner = path.strip_prefix("charts/").and_then(|rest| rest.split_once('/'));
    if let Some((subchart, inner)) = inner {
        return is_rendered(inner, &files::subchart(chart, subchart));
    }
    let mut templates = chart.iter().filter(|(name, _)| name.starts_with("templates/"));
    let is_read_in = |template: &[u8]| {
        let text = String::from_utf8_lossy(template);
        let quoted = text.split(".Files").skip(1).filter_map(|call| call.split('"').nth(1));
        quoted.flat_map(glob::Pattern::new).any(|pattern| pattern.matches(path))
    };
    RENDERED.contains(&path.split('/').next().unwrap_or(path))
        || templates.any(|(_, content)| is_read_in(content))
}
