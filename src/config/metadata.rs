//! The descriptive fields of Chart.yaml, checked as `helm lint` would check them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::document::Document;
use super::file::{Chart, ChartType, Maintainer, Text};
use crate::helm::VersionRange;
use crate::support::diagnostic::{Error, Result};
use crate::support::source::Place;

/// Serialises under the names of Chart.yaml.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    pub description: Option<String>,
    pub r#type: Option<ChartType>,
    pub kube_version: Option<String>,
    pub home: Option<String>,
    pub icon: Option<String>,
    pub sources: Vec<String>,
    pub keywords: Vec<String>,
    pub maintainers: Vec<Maintainer>,
    pub deprecated: bool,
    pub annotations: BTreeMap<String, String>,
}

impl Metadata {
    pub(super) fn resolve(chart: &Chart, document: &Document) -> Result<Self> {
        let url = |text: &Text| require_url(text, document.place(text)).map(|()| text.to_string());
        for maintainer in &chart.maintainers {
            check_maintainer(maintainer, document.place(maintainer))?;
        }
        if let Some(range) =
            chart.kube_version.as_ref().filter(|range| VersionRange::parse(range).is_none())
        {
            return Err(Error::input(format!("`{range}` is not a range of versions"))
                .at(document.place(range))
                .help("write it like \">=1.28.0\""));
        }
        Ok(Self {
            description: chart.description.clone(),
            r#type: chart.r#type,
            kube_version: chart
                .kube_version
                .as_ref()
                .map(|range| VersionRange::with_vendors(range)),
            home: chart.home.as_ref().map(url).transpose()?,
            icon: chart.icon.as_ref().map(url).transpose()?,
            sources: chart.sources.iter().map(url).collect::<Result<_>>()?,
            keywords: chart.keywords.clone(),
            maintainers: chart
                .maintainers
                .iter()
                .map(|maintainer| Maintainer::clone(maintainer))
                .collect(),
            deprecated: chart.deprecated,
            annotations: chart.annotations.clone(),
        })
    }
}

fn require_url(text: &str, place: Option<Place>) -> Result<()> {
    let has_scheme =
        text.split_once("://").is_some_and(|(scheme, rest)| !scheme.is_empty() && !rest.is_empty());
    if (has_scheme || text.starts_with("data:")) && !text.contains(char::is_whitespace) {
        return Ok(());
    }
    Err(Error::input(format!("`{text}` is not a URL"))
        .at(place)
        .help("write it in full, starting with https://"))
}

fn check_maintainer(maintainer: &Maintainer, place: Option<Place>) -> Result<()> {
    if maintainer.name.trim().is_empty() {
        return Err(Error::input("a maintainer's name is empty")
            .at(place)
            .help("name a person or a team"));
    }
    let is_address = |email: &str| {
        let parts = email.split_once('@');
        parts.is_some_and(|(user, host)| !user.is_empty() && host.contains('.'))
            && !email.contains([' ', '<'])
    };
    if let Some(email) = maintainer.email.as_ref().filter(|email| !is_address(email)) {
        return Err(Error::input(format!("`{email}` is not an email address"))
            .at(place)
            .help("fix or remove it"));
    }
    maintainer.url.as_ref().map_or(Ok(()), |url| require_url(url, place))
}
