//! Dependencies between the charts of one `release.toml`.

use std::path::{Path, PathBuf};

use super::document::Document;
use super::{DEFAULT_OUT, Overrides, Settings, file, settings};
use crate::support::diagnostic::{Error, Result};
use crate::support::source::Located;
use crate::system::paths;
use crate::yaml;

/// Each chart holds a copy of its siblings and of theirs, so a few lines can ask for very many.
const MAX_COPIES: usize = 1000;

/// A dependency that names the output folder of another chart. It is generated anew, since that
/// folder may be stale or missing.
#[derive(Debug, Clone)]
pub struct Sibling {
    /// As the dependency spells it.
    pub repository: String,
    pub settings: Settings,
}

/// The `[[chart]]` tables of a file.
pub(super) struct Tables<'a> {
    pub charts: &'a [super::document::At<file::Chart>],
    pub names: &'a [Option<Located>],
    /// The positions of the charts that the flags are for.
    pub chosen: &'a [usize],
    pub document: &'a Document,
    pub overrides: &'a Overrides,
    pub out: &'a Path,
}

impl Tables<'_> {
    /// The settings of a chart, with those of its siblings.
    pub fn resolve(&self, position: usize) -> Result<Settings> {
        self.resolve_within(position, &[], &mut 0)
    }

    fn resolve_within(
        &self,
        position: usize,
        parents: &[usize],
        copies: &mut usize,
    ) -> Result<Settings> {
        let table = &self.charts[position];
        let header = self.document.place(table);
        let mut settings = Settings::resolve(table, header, self.document, &self.flags(position)?)?;
        let chain = [parents, &[position]].concat();
        let (base, repositories) = repositories(&settings);
        for Located { value: repository, place } in repositories {
            let Some(sibling) = self.built_into(&base, &repository) else { continue };
            *copies += 1;
            if let Some(start) = chain.iter().position(|parent| *parent == sibling) {
                let circle = chain[start..].iter().chain([&sibling]);
                let names: Vec<&str> =
                    circle.flat_map(|at| &self.names[*at]).map(|name| &*name.value).collect();
                return Err(Error::input(format!(
                    "a chart would hold itself: {}",
                    names.join(" depends on ")
                ))
                .at(place)
                .help("remove one of these dependencies"));
            } else if *copies > MAX_COPIES {
                return Err(Error::input(format!(
                    "a chart would hold more than {MAX_COPIES} copies of other charts"
                ))
                .at(place)
                .help("remove the dependencies that another one brings along"));
            }
            let resolved = self.resolve_within(sibling, &chain, copies)?;
            settings.siblings.push(Sibling { repository, settings: resolved });
        }
        Ok(settings)
    }

    /// For a chart that `--chart` leaves out, the flags only fill in what its table lacks, and replace
    /// the images that they name.
    fn flags(&self, position: usize) -> Result<Overrides> {
        let (table, flags) = (&self.charts[position], self.overrides);
        if self.chosen.contains(&position) {
            return Ok(flags.clone());
        }
        let has_version = table.version.is_some()
            || settings::own_field(table, "version", self.document)?.is_some();
        Ok(Overrides {
            version: flags.version.clone().filter(|_| !has_version),
            files: if table.manifests.is_empty() { flags.files.clone() } else { Vec::new() },
            images: flags.images.iter().filter(|flag| flag.contains('=')).cloned().collect(),
            kustomize_flags: flags.kustomize_flags.clone(),
            public_secrets: flags.public_secrets.clone(),
            ..Overrides::default()
        })
    }

    /// The chart whose output folder a repository is. `dist/` counts even where `--out` is given.
    fn built_into(&self, base: &Path, repository: &str) -> Option<usize> {
        let folder = paths::real(&base.join(repository.strip_prefix("file://")?));
        let outs = [self.out, &self.document.root.join(DEFAULT_OUT)];
        self.names.iter().position(|name| {
            name.as_ref().is_some_and(|name| {
                outs.iter().any(|out| paths::real(&out.join(&name.value)) == folder)
            })
        })
    }
}

/// The repositories of a chart's dependencies, and the folder that they are relative to.
fn repositories(settings: &Settings) -> (PathBuf, Vec<Located>) {
    let Some(Located { value: folder, .. }) = settings.hand_written() else {
        let declared = settings.dependencies.iter().map(|Located { value, place }| Located {
            value: value.repository.clone(),
            place: place.clone(),
        });
        return (settings.root.clone(), declared.collect());
    };
    // Reading the chart will say what is wrong with its Chart.yaml.
    let Ok((source, metadata)) = yaml::read_one(&folder.join("Chart.yaml")) else {
        return (folder.clone(), Vec::new());
    };
    let declared = metadata["dependencies"].items().iter().map(|entry| Located {
        value: entry["repository"].text().to_owned(),
        place: Some(source.rest_of_line(entry.at as usize)),
    });
    (folder.clone(), declared.collect())
}

/// Lists a chart after its siblings, and each chart once.
pub(super) fn add_in_order<'a>(settings: &'a Settings, order: &mut Vec<&'a Settings>) {
    if order.iter().all(|listed| listed.name != settings.name) {
        settings.siblings.iter().for_each(|sibling| add_in_order(&sibling.settings, order));
        order.push(settings);
    }
}
