//! How objects are named and labelled after their release: `release-names`, `[chart.names]` and `[chart.labels]`.

use super::document::Document;
use super::file::{self, Text};
use crate::kube::Selector;
use crate::support::diagnostic::{Error, Result, listing};
use crate::support::source::Located;

const PLACEHOLDERS: [&str; 4] = ["{release}", "{chart}", "{name}", "{fullname}"];

#[derive(Debug, Clone, Default)]
pub struct Naming {
    pub release_names: bool,
    /// Whether pods get a label with their release, and are selected by it.
    pub release_selectors: bool,
    pub keep_names: Vec<Selector>,
    pub names: Vec<(Selector, Scheme)>,
    pub labels: Vec<LabelRule>,
}

/// A name in which the [`PLACEHOLDERS`] stand for what they do in a chart from `helm create`.
#[derive(Debug, Clone)]
pub struct Scheme(pub Located);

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
            Ok((document.selector(target)?, Scheme::parse(scheme, "-._:", document)?))
        };
        let label = |(key, scheme): (&Text, &Text)| {
            let (label, written) = key
                .split_once('=')
                .map_or((key.as_str(), None), |(label, written)| (label, Some(written.to_owned())));
            Ok(LabelRule {
                label: Located { value: label.to_owned(), place: document.place(key) },
                written,
                scheme: Scheme::parse(scheme, "-._", document)?,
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

impl Scheme {
    /// `signs` may stand between its letters and digits.
    fn parse(text: &Text, signs: &str, document: &Document) -> Result<Self> {
        let scheme = Self(document.setting(text));
        let sample = scheme.sample();
        let is_word = |c: char| c.is_ascii_alphanumeric();
        if sample.starts_with(is_word)
            && sample.ends_with(is_word)
            && sample.chars().all(|c| is_word(c) || signs.contains(c))
        {
            return Ok(scheme);
        }
        Err(Error::input(format!("`{text}` is not a scheme for a name")).at(scheme.0.place).help(
            format!(
                "write letters and digits, with any of `{signs}` between them, and {}",
                listing(PLACEHOLDERS)
            ),
        ))
    }

    /// What the scheme gives if each placeholder stands for one letter.
    pub fn sample(&self) -> String {
        PLACEHOLDERS
            .iter()
            .fold(self.0.value.clone(), |text, placeholder| text.replace(placeholder, "x"))
    }

    pub fn reads_name_override(&self) -> bool {
        self.0.value.contains("{name}") || self.reads_fullname_override()
    }

    pub fn reads_fullname_override(&self) -> bool {
        self.0.value.contains("{fullname}")
    }
}
