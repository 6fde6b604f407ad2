//! How objects are named and labelled after their release: `release-names`, `[chart.names]` and `[chart.labels]`.

use super::document::Document;
use super::file::{self, Text};
use super::scheme::{Grammar, Scheme};
use crate::kube::Selector;
use crate::support::diagnostic::{Error, Result};
use crate::support::source::Located;

#[derive(Debug, Clone, Default)]
pub struct Naming {
    pub release_names: bool,
    /// Whether pods get a label with their release, and are selected by it.
    pub release_selectors: bool,
    pub keep_names: Vec<Selector>,
    pub names: Vec<(Selector, Scheme)>,
    pub labels: Vec<LabelRule>,
}

#[derive(Debug, Clone)]
pub struct LabelRule {
    pub label: Located,
    /// The rule is only for the labels that have this value.
    pub written: Option<String>,
    pub scheme: Scheme,
}

impl Naming {
    pub(super) fn resolve(chart: &file::Chart, document: &Document) -> Result<Self> {
        let release_names = chart.release_names.as_deref() == Some(&true);
        if let Some(keep) = chart.keep_names.first().filter(|_| !release_names) {
            return Err(Error::input("`keep-names` does nothing, since all names are kept")
                .at(document.place(keep))
                .help("add `release-names = true`, or remove it"));
        }
        let name = |(target, scheme)| {
            Ok((
                document.selector(target)?,
                Scheme::parse(document.setting(scheme), &Grammar::NAME)?,
            ))
        };
        let label = |(key, scheme): (&Text, &Text)| {
            let (label, written) = key
                .split_once('=')
                .map_or((key.as_str(), None), |(label, written)| (label, Some(written.to_owned())));
            Ok(LabelRule {
                label: Located { value: label.to_owned(), place: document.place(key) },
                written,
                scheme: Scheme::parse(document.setting(scheme), &Grammar::LABEL)?,
            })
        };
        Ok(Self {
            release_names,
            release_selectors: chart.release_selectors.as_deref().copied().unwrap_or(release_names),
            keep_names: document.selectors(&chart.keep_names)?,
            names: chart.names.iter().map(name).collect::<Result<_>>()?,
            labels: chart.labels.iter().map(label).collect::<Result<_>>()?,
        })
    }
}
