//! Adds a published bundle to a file-based catalog: to its package, to its channels, and as an entry of its own.

mod entries;
mod graph;
mod text;

use semver::Version;
use serde_json::json;

use self::text::{Blob, Catalog};
use super::Bundle;
use crate::support::diagnostic::{Error, Failure, Result};
use crate::support::files::Files;
use crate::yaml::Node;

/// A bundle that is to be listed.
pub struct Listing<'a> {
    pub bundle: &'a Bundle,
    /// Its image, by digest.
    pub image: &'a str,
    /// The last version before it that has a bundle. A channel's own entries come first.
    pub previous: Option<&'a Version>,
}

/// The files that change, whole. `new_file` is where a package goes that the catalog lacks.
pub fn merge(files: &Files, new_file: &str, listing: &Listing) -> Result<Files> {
    let Listing { bundle, image, .. } = listing;
    let mut catalog = Catalog::read(files, &bundle.package)?;
    require_mergeable(&catalog)?;
    let name = super::name_of(&bundle.package, &bundle.version);
    let listed_versions = catalog.blobs("olm.bundle").map(|blob| (blob, version_of(&blob.node)));
    let mut versions: Vec<(String, Version)> = Vec::new();
    for (blob, version) in listed_versions {
        let is_this = blob.name() == name || version.as_ref() == Some(&bundle.version);
        if is_this && blob.name() == name && blob.node["image"].text() == *image {
            // Whoever has since moved it out of a channel has had a reason.
            return Ok(Files::new());
        } else if is_this {
            let message = format!(
                "the catalog has another image for {} {}, and a published version never changes",
                bundle.package, bundle.version
            );
            return Err(Error::new(Failure::CheckSaidNo, message)
                .at(blob.place())
                .help("step the version"));
        }
        versions.extend(version.map(|version| (blob.name().to_owned(), version)));
    }

    let package = catalog.blobs("olm.package").next().cloned();
    let home = package.as_ref().map_or(new_file, |blob| &blob.file).to_owned();
    let channels = super::channels_of(&bundle.settings, &bundle.version);
    let wanted = bundle.settings.default_channel.as_ref().or(bundle.settings.channels.first());
    let exists = |name: &&String| channels.contains(name) || catalog.channel(name).is_some();
    // A catalog is invalid while its default channel is empty, as it is before the first stable release.
    let default = wanted.filter(exists).or(channels.first()).map_or("", String::as_str);
    match package {
        None => catalog.append(&home, entries::package(bundle, default)),
        Some(blob) if takes_over(&blob, default, bundle, &catalog) => {
            let mut changed = blob.node.clone();
            changed.set("defaultChannel", default.into());
            catalog.replace(&blob, changed);
        }
        Some(_) => {}
    }
    for channel in channels {
        let old = catalog.channel(channel).cloned();
        let mut new = old.as_ref().map_or_else(
            || {
                Node::from(
                    &json!({"schema": "olm.channel", "package": bundle.package, "name": channel}),
                )
            },
            |blob| blob.node.clone(),
        );
        let entries = graph::with(new["entries"].items(), listing, &versions)
            .map_err(|error| error.at(old.as_ref().map(Blob::place)))?;
        new.set("entries", Node::list(entries));
        match old {
            Some(blob) => catalog.replace(&blob, new),
            None => catalog.append(&home, new),
        }
    }
    catalog.append(&home, entries::bundle(bundle, image));
    Ok(catalog.into_changed_files())
}

fn require_mergeable(catalog: &Catalog) -> Result<()> {
    if let [first, second, ..] = catalog.blobs("olm.package").collect::<Vec<_>>()[..] {
        return Err(Error::input(format!("the catalog has the package {} twice", first.name()))
            .at(first.place())
            .at(second.place())
            .help("set `catalog` to the folder of a single catalog, as for `opm validate`"));
    }
    let is_sound = |entries: &Node| {
        entries.is_null()
            || entries.is_list()
                && entries.items().iter().all(|entry| entry["name"].as_str().is_some())
    };
    match catalog.blobs("olm.channel").find(|blob| !is_sound(&blob.node["entries"])) {
        Some(blob) => {
            Err(Error::input(format!("the entries of the channel {} are malformed", blob.name()))
                .at(blob.place())
                .help("make them a list, in which each has a `name`"))
        }
        None => Ok(()),
    }
}

/// The catalog's default stays unless `release.toml` names another, or its first stable channel is new.
fn takes_over(package: &Blob, default: &str, bundle: &Bundle, catalog: &Catalog) -> bool {
    let (current, settings) = (package.node["defaultChannel"].text(), &bundle.settings);
    let is_named = settings.default_channel.as_deref() == Some(default);
    let was_a_stopgap = settings.prerelease_channels.iter().any(|channel| channel == current)
        && settings.channels.iter().any(|channel| channel == default)
        && catalog.channel(default).is_none();
    current != default && (is_named || was_a_stopgap || catalog.channel(current).is_none())
}

fn version_of(entry: &Node) -> Option<Version> {
    let package = entry["properties"]
        .items()
        .iter()
        .find(|property| property["type"].text() == "olm.package")?;
    package["value"]["version"].text().parse().ok()
}
