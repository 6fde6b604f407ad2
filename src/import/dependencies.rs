//! The old chart's dependencies. Those that only it has are copied, since it is going to be deleted.

use serde_json::Value;

use super::{FOLDER, Request};
use crate::helm::{Dependency, archive, files, version};
use crate::support::diagnostic::Result;
use crate::support::files::Files;

use crate::system::paths;
use crate::yaml::Node;

const LOCAL: &str = "file://";

/// The entries for release.toml, and the copies by their paths within [`FOLDER`].
pub fn of(request: &Request) -> Result<(Vec<Dependency>, Files)> {
    let (mut dependencies, mut copies) = (listed(request.chart)?, Files::new());
    for Dependency { name, repository, .. } in &mut dependencies {
        match repository.strip_prefix(LOCAL) {
            None if !repository.is_empty() => {}
            Some(folder)
                if folder.starts_with("..") && request.root.join(request.chart_path).is_dir() =>
            {
                *repository = format!("{LOCAL}{}", paths::joined(request.chart_path, folder));
            }
            _ => {
                let own = bundled(request.chart, name)?.into_iter();
                copies.extend(
                    own.map(|(path, content)| (format!("dependencies/{name}/{path}"), content)),
                );
                *repository = format!("{LOCAL}{FOLDER}/dependencies/{name}");
            }
        }
    }
    Ok((dependencies, copies))
}

/// The repository as release.toml has to spell it. `project` leads from that file to the user's files.
pub fn repository_from(repository: &str, project: &str) -> String {
    match repository.strip_prefix(LOCAL).filter(|folder| !folder.starts_with(FOLDER)) {
        Some(folder) => format!("{LOCAL}{project}{folder}"),
        None => repository.to_owned(),
    }
}

fn listed(chart: &Files) -> Result<Vec<Dependency>> {
    let mut dependencies = Vec::new();
    for list in ["Chart.yaml", "requirements.yaml"] {
        for entry in files::document(chart, list)?["dependencies"].items() {
            let text = |field: &str| entry[field].scalar_text();
            dependencies.push(Dependency {
                name: text("name").unwrap_or_default(),
                version: text("version").unwrap_or_default(),
                repository: text("repository").unwrap_or_default(),
                condition: text("condition"),
                tags: entry["tags"].items().iter().filter_map(Node::scalar_text).collect(),
                import_values: entry["import-values"].items().iter().map(Value::from).collect(),
                alias: text("alias"),
            });
        }
    }
    // Helm installs what is in charts/, listed or not.
    for path in chart.keys() {
        let name = path.strip_prefix("charts/").and_then(|rest| rest.strip_suffix("/Chart.yaml"));
        if let Some(name) = name
            .filter(|name| !name.contains('/') && dependencies.iter().all(|own| own.name != *name))
        {
            dependencies.push(Dependency { name: name.to_owned(), ..Dependency::default() });
        }
    }
    Ok(dependencies)
}

/// The files of a dependency in charts/, which is a folder or an archive.
fn bundled(chart: &Files, name: &str) -> Result<Files> {
    let is_its_archive = |path: &str| {
        let version = path
            .strip_prefix(&format!("charts/{name}-"))
            .and_then(|rest| rest.strip_suffix(".tgz"));
        version.is_some_and(|version| version::parse(version).is_ok())
    };
    match chart.iter().find(|(path, _)| is_its_archive(path)) {
        Some((path, bytes)) => archive::unpack(path, bytes.as_slice()),
        None => Ok(files::subchart(chart, name)),
    }
}
