//! Chart.yaml, as Helm understands it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::files;
use super::typed::{self, lenient, lenient_text};
use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::yaml::Node;

pub const FILE_NAME: &str = "Chart.yaml";

/// These are all the fields that Helm knows. It refuses a whole index if one entry has any other,
/// so this is also what an index or a registry is told about a chart.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ChartYaml {
    #[serde(deserialize_with = "lenient_text", skip_serializing_if = "String::is_empty")]
    pub api_version: String,
    #[serde(deserialize_with = "lenient_text", skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(deserialize_with = "lenient_text", skip_serializing_if = "String::is_empty")]
    pub version: String,
    #[serde(deserialize_with = "lenient_text", skip_serializing_if = "String::is_empty")]
    pub app_version: String,
    #[serde(deserialize_with = "lenient_text", skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(deserialize_with = "lenient_text", skip_serializing_if = "String::is_empty")]
    pub r#type: String,
    #[serde(deserialize_with = "lenient_text", skip_serializing_if = "String::is_empty")]
    pub kube_version: String,
    #[serde(deserialize_with = "lenient_text", skip_serializing_if = "String::is_empty")]
    pub home: String,
    #[serde(deserialize_with = "lenient_text", skip_serializing_if = "String::is_empty")]
    pub icon: String,
    #[serde(deserialize_with = "lenient_text", skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    #[serde(deserialize_with = "lenient_text", skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<String>,
    #[serde(deserialize_with = "lenient", skip_serializing_if = "Vec::is_empty")]
    pub maintainers: Vec<Maintainer>,
    #[serde(deserialize_with = "lenient", skip_serializing_if = "std::ops::Not::not")]
    pub deprecated: bool,
    #[serde(deserialize_with = "lenient_text", skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
    #[serde(deserialize_with = "lenient_text", skip_serializing_if = "String::is_empty")]
    pub condition: String,
    #[serde(deserialize_with = "lenient_text", skip_serializing_if = "String::is_empty")]
    pub tags: String,
    #[serde(deserialize_with = "lenient", skip_serializing_if = "Vec::is_empty")]
    pub dependencies: Vec<ListedDependency>,
}

#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Maintainer {
    #[serde(deserialize_with = "lenient_text", skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(deserialize_with = "lenient_text", skip_serializing_if = "String::is_empty")]
    pub email: String,
    #[serde(deserialize_with = "lenient_text", skip_serializing_if = "String::is_empty")]
    pub url: String,
}

/// An entry of `dependencies` in anybody's Chart.yaml or Chart.lock.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct ListedDependency {
    #[serde(deserialize_with = "lenient_text")]
    pub name: String,
    #[serde(deserialize_with = "lenient_text", skip_serializing_if = "String::is_empty")]
    pub version: String,
    #[serde(flatten)]
    other_fields: serde_json::Map<String, serde_json::Value>,
}

impl ChartYaml {
    pub fn is_library(&self) -> bool {
        self.r#type == "library"
    }

    pub fn from_document(document: &Node) -> Self {
        typed::read(document)
    }

    /// Every field is empty if the chart has no Chart.yaml.
    pub fn of(chart: &Files) -> Result<Self> {
        files::document(chart, FILE_NAME).map(|document| Self::from_document(&document))
    }

    pub fn to_document(&self) -> Node {
        Node::from(&serde_json::json!(self))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn it_is_read_as_helm_reads_it() {
        let text = "name: a\nname: b\nversion: 1.2\nowner: us\ndeprecated: yes\nkeywords: [24, x]\nhome:\n\
                    annotations: {a: true}\nmaintainers: [{name: 7, chat: here}]\nsources: {not: a list}\n\
                    dependencies: [{name: c, version: 1, enabled: true}]";
        let chart = ChartYaml::of(&Files::from([(FILE_NAME.into(), text.into())])).unwrap();
        let expected = json!({
            "name": "b", "version": "1.2", "keywords": ["24", "x"], "maintainers": [{"name": "7"}], "deprecated": true,
            "annotations": {"a": "true"}, "dependencies": [{"name": "c", "version": "1", "enabled": true}],
        });
        assert_eq!(json!(chart), expected);
    }
}
