//! A chart as an OCI artifact, in the form that `helm push` gives it.

use serde_json::{Map, Value, json};

use crate::helm::chart_yaml::{ChartYaml, Maintainer};
use crate::publish::Package;
use crate::support::digest::sha256;

pub const MEDIA_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";
const CONFIG: &str = "application/vnd.cncf.helm.config.v1+json";
const ARCHIVE: &str = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";
const PROVENANCE: &str = "application/vnd.cncf.helm.chart.provenance.v1.prov";

pub fn digest(blob: &[u8]) -> String {
    format!("sha256:{}", sha256(blob))
}

pub fn descriptor(media_type: &str, blob: &[u8]) -> Value {
    json!({"mediaType": media_type, "digest": digest(blob), "size": blob.len()})
}

/// A manifest as a registry gives it.
pub struct Manifest {
    pub digest: String,
    pub fields: Value,
}

impl Manifest {
    /// The digest of the chart's archive, if this is a chart.
    pub fn archive_digest(&self) -> Option<&str> {
        let layers = self.fields["layers"].as_array()?;
        layers.iter().find(|layer| layer["mediaType"] == ARCHIVE)?["digest"].as_str()
    }
}

/// The manifest, and the blobs that it names. It has no time in it, so that a repeated push is the same.
pub fn of(package: &Package) -> (String, Vec<Vec<u8>>) {
    let config = json!(package.metadata).to_string().into_bytes();
    let layers: Vec<_> = [(ARCHIVE, &package.archive)]
        .into_iter()
        .chain(package.provenance.iter().map(|blob| (PROVENANCE, blob)))
        .collect();
    let manifest = json!({
        "schemaVersion": 2,
        "config": descriptor(CONFIG, &config),
        "layers": layers.iter().map(|(kind, blob)| descriptor(kind, blob)).collect::<Value>(),
        "annotations": annotations(&package.metadata),
    });
    (
        manifest.to_string(),
        layers.into_iter().map(|(_, blob)| blob.clone()).chain([config]).collect(),
    )
}

fn annotations(chart: &ChartYaml) -> Map<String, Value> {
    let author = |Maintainer { name, email, .. }: &Maintainer| {
        if email.is_empty() { name.clone() } else { format!("{name} ({email})") }
    };
    let authors = chart.maintainers.iter().map(author).collect::<Vec<_>>().join(", ");
    let standard = |(name, value): (&str, &str)| {
        (format!("org.opencontainers.image.{name}"), Value::from(value))
    };
    let defaults = [
        ("description", chart.description.as_str()),
        ("url", &chart.home),
        ("source", chart.sources.first().map_or("", String::as_str)),
        ("authors", &authors),
    ];
    let of_chart = chart.annotations.iter().map(|(name, value)| (name.clone(), json!(value)));
    let fixed = [("title", chart.name.as_str()), ("version", &chart.version)];
    defaults
        .map(standard)
        .into_iter()
        .chain(of_chart)
        .chain(fixed.map(standard))
        .filter(|(_, value)| value != "")
        .collect()
}
