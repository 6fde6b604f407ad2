//! A chart that another chart depends on.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Serialises as an entry of Chart.yaml, with its fields in the order that Helm hashes them in.
#[derive(Debug, Clone, Default, JsonSchema, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Dependency {
    /// The chart's name.
    pub name: String,
    /// A version, or a range of versions. Optional for a local chart.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub version: String,
    /// An https:// or oci:// URL; or for a local chart file:// and its folder, relative to this file.
    #[serde(default)]
    pub repository: String,
    /// The key of a switch for it. One that the chart lacks is added, and starts out on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
    /// Helm's tags.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Helm's import-values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub import_values: Vec<serde_json::Value>,
    /// Another name for it, and for the key of its values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
}

impl Dependency {
    /// The name under which the chart is bundled, and under which its values are.
    pub fn key(&self) -> &str {
        self.alias.as_ref().unwrap_or(&self.name)
    }
}
