//! The shape of `release.toml`.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::diagnostic::{Error, Lint, Result, by_likeness};
use crate::source::Source;

pub type Text = Spanned<String>;

/// The configuration of kustochart.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct File {
    /// The charts to make.
    #[serde(default)]
    pub chart: Vec<Spanned<Chart>>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Chart {
    /// The chart's name.
    pub name: Option<Text>,
    /// A SemVer version, or "git" to take it from the latest tag.
    pub version: Option<Text>,
    /// The glob of the tags that count for `version = "git"`. Default: "v*".
    pub tag_pattern: Option<Text>,
    /// The version of the application. Default: the main image's tag.
    pub app_version: Option<Text>,
    /// One sentence about the chart.
    pub description: Option<String>,
    /// The URL of the project's home page.
    pub home: Option<Text>,
    /// The URL of an SVG or PNG icon.
    pub icon: Option<Text>,
    /// The URLs of the source code.
    pub sources: Vec<Text>,
    /// Words to find the chart by.
    pub keywords: Vec<String>,
    /// Who looks after the chart.
    pub maintainers: Vec<Spanned<Maintainer>>,
    /// The Kubernetes versions that the chart supports, such as ">=1.28.0-0".
    pub kube_version: Option<Text>,
    /// The type of chart.
    pub r#type: ChartType,
    /// Marks the chart as deprecated.
    pub deprecated: bool,
    /// Annotations of Chart.yaml.
    pub annotations: BTreeMap<String, String>,

    /// Files, folders, globs and kustomizations, relative to this file.
    pub manifests: Vec<Text>,
    /// The namespace that the manifests are written for. Default: found from the manifests.
    pub namespace: Option<Text>,
    /// KIND/NAME globs of the only objects to take.
    pub include: Vec<Text>,
    /// KIND/NAME globs of objects to leave out.
    pub exclude: Vec<Text>,
    /// Images to replace, each as [NAME=]REF.
    pub images: Vec<Text>,
    /// The main workload, as a KIND/NAME glob.
    pub main: Option<Text>,
    /// What is dropped from names to make value keys. Default: "NAME-".
    pub name_prefix: Option<String>,
    /// Value keys of your own choice, by the KIND/NAME of their object.
    pub keys: BTreeMap<Text, Text>,
    /// Where the CRDs go.
    pub crds: Option<Spanned<CrdMode>>,
    /// Settles the doubtful mentions of a namespace.
    pub mentions: Mentions,
    /// The names of warnings not to give.
    pub allow: Vec<Lint>,
}

#[derive(Debug, Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Maintainer {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

/// A library chart renders no objects, so manifests cannot become one.
#[derive(Debug, Clone, Copy, Default, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChartType {
    #[default]
    Application,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CrdMode {
    /// "templates" while the release fits Helm's limit with room to spare, else "subchart".
    #[default]
    Auto,
    /// Upgraded with the release.
    Templates,
    /// Upgraded with the release, from an embedded subchart, which makes the release smaller.
    Subchart,
    /// Installed once, and never upgraded by Helm.
    Crds,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mentions {
    /// The forms that mean the namespace, as the warning spells them. `*` matches any text.
    pub follow: Vec<Text>,
    /// The forms that mean something else.
    pub stay: Vec<Text>,
}

pub fn parse(source: &Arc<Source>) -> Result<File> {
    toml::from_str(&source.text).map_err(|cause| {
        let place = cause.span().map(|span| source.place(span));
        let (message, help) = reword(cause.message());
        Error::input(message).at(place).help(help)
    })
}

/// Turns serde's "unknown field `a`, expected one of `b`, `c`" into a message and a suggestion.
fn reword(message: &str) -> (String, String) {
    const ALIKE: f64 = 0.75;
    let unknown = [("unknown field", "key"), ("unknown variant", "choice")].into_iter().find_map(
        |(start, noun)| Some((message.strip_prefix(start)?.rsplit_once(", expected")?, noun)),
    );
    let Some(((typed, expected), noun)) = unknown else {
        let help = match message.contains("expected a sequence") {
            true => "write a list: `[…]` around values, and `[[…]]` around the name of a table",
            false => "mend this line; text needs quotes, and a Windows path needs 'single' ones",
        };
        return (message.trim().to_owned(), help.to_owned());
    };
    let typed = typed.trim().trim_matches('`');
    let known = by_likeness(typed, expected.split('`').skip(1).step_by(2));
    let help = match known.first() {
        Some(nearest) if strsim::jaro_winkler(&typed.to_lowercase(), nearest) > ALIKE => {
            format!("did you mean `{nearest}`?")
        }
        _ => format!("use one of: {}", known.join(", ")),
    };
    (format!("unknown {noun} `{typed}`"), help)
}
