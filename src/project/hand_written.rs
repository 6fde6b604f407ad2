//! Reads a chart that has no manifests: its overlay is all of it.

use std::path::Path;

use super::dependencies::{self, Bundle, Request, Supply};
use crate::config::Settings;
use crate::helm::Dependency;
use crate::support::diagnostic::{Error, Result};
use crate::support::files::Files;
use crate::support::source::Located;
use crate::system::chart_folder;
use crate::yaml::{self, Data, Node};

pub struct HandWritten {
    pub files: Files,
    /// The chart's own Chart.yaml, without the dependencies.
    pub metadata: Node,
    pub bundle: Bundle,
}

pub fn read(settings: &Settings, folder: &Path, supply: Supply) -> Result<HandWritten> {
    let files = chart_folder::read(folder, &settings.root)?;
    let (source, mut own) = yaml::read_one(&folder.join("Chart.yaml"))?;
    let mut declared = Vec::new();
    for entry in own.remove("dependencies").unwrap_or_default().items() {
        let place = Some(source.rest_of_line(entry.at as usize));
        let mut entry = entry.clone();
        // Helm overwrites this field when it loads a chart.
        entry.remove("enabled");
        let value: Dependency = serde_json::from_value((&entry).into()).map_err(|cause| {
            Error::input(format!("invalid dependency: {cause}"))
                .at(place.clone())
                .help("mend it; a version needs quotes")
        })?;
        declared.push(Located { value, place });
    }
    let request = Request {
        dependencies: &declared,
        base: folder,
        project: &settings.root,
        lock: folder.join("Chart.lock"),
        present: &files,
    };
    let bundle = dependencies::bundle(&request, supply)?;

    if let Node { data: Data::Int(_) | Data::Float(_), at } = own["appVersion"] {
        return Err(Error::input("appVersion is a number, so 1.10 would become 1.1")
            .at(source.rest_of_line(at as usize))
            .help("put it in quotes"));
    }
    Ok(HandWritten { files, metadata: own, bundle })
}

/// The first of the chart's `ci/*-values.yaml`, which by chart-testing's convention make it render.
pub fn test_values(folder: &Path) -> Option<std::path::PathBuf> {
    let paths = std::fs::read_dir(folder.join("ci")).ok()?.flatten().map(|entry| entry.path());
    paths.filter(|path| path.to_string_lossy().ends_with("-values.yaml")).min()
}
