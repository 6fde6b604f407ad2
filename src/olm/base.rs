//! What the ClusterServiceVersion starts as: the hand-written one, or one from the chart's metadata.

use semver::Version;
use serde_json::json;

use super::concerns::Concerns;
use super::schema;
use crate::config::Settings;
use crate::helm::VersionRange;

use crate::project::BundleSources;
use crate::support::diagnostic::Result;
use crate::yaml::{Node, Path};

pub const INSTALL_MODES: [&str; 4] =
    ["OwnNamespace", "SingleNamespace", "MultiNamespace", "AllNamespaces"];

pub fn start(
    chart: &Settings,
    sources: &BundleSources,
    package: &str,
    version: &Version,
    concerns: &mut Concerns,
) -> Result<Node> {
    let mut csv = match &sources.base {
        Some(base) => schema::fit(base, concerns)?,
        None => of_metadata(chart, package),
    };
    csv.put(&Path::of("metadata.name"), super::name_of(package, version).as_str().into());
    csv.put(&Path::of("spec.version"), version.to_string().as_str().into());
    if csv["spec"]["installModes"].is_null() {
        let modes =
            INSTALL_MODES.map(|mode| json!({"type": mode, "supported": mode == "AllNamespaces"}));
        csv.put(&Path::of("spec.installModes"), (&json!(modes)).into());
    }
    Ok(csv)
}

fn of_metadata(chart: &Settings, package: &str) -> Node {
    let metadata = &chart.metadata;
    let capitalized = |word: &str| {
        let mut letters = word.chars();
        letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
    };
    let display_name =
        package.split(['-', '.']).map(capitalized).collect::<Vec<String>>().join(" ");
    let home = metadata.home.iter().map(|url| json!({"name": "Home", "url": url}));
    let sources = metadata.sources.iter().map(|url| json!({"name": "Source code", "url": url}));
    let maintainers = metadata
        .maintainers
        .iter()
        .map(|person| json!({"name": person.name, "email": person.email}));
    // An icon at a URL would have to be fetched, and then the same input could give other bytes.
    let icon =
        metadata.icon.as_deref().and_then(|url| url.strip_prefix("data:")?.split_once(";base64,"));
    let range = metadata.kube_version.as_deref().and_then(VersionRange::parse);
    let mut csv = Node::from(&json!({
        "apiVersion": schema::API_VERSION,
        "kind": "ClusterServiceVersion",
        "metadata": {
            "namespace": "placeholder",
            "annotations": {
                "capabilities": "Basic Install",
                "description": metadata.description,
                "repository": metadata.sources.first(),
            },
        },
        "spec": {
            "displayName": display_name,
            "description": metadata.description,
            "keywords": metadata.keywords,
            "links": home.chain(sources).collect::<Vec<_>>(),
            "maintainers": maintainers.collect::<Vec<_>>(),
            "provider": metadata.maintainers.first().map(|person| json!({"name": person.name, "url": person.url})),
            "icon": icon.map(|(kind, data)| json!([{"mediatype": kind, "base64data": data}])),
            "minKubeVersion": range.and_then(|range| range.lowest_release()),
        },
    }));
    csv.retain_fields(&|field| field.has_children() || field.as_str().is_some());
    csv
}
