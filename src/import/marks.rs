//! Nonsense words that show how the old chart builds its names from the release's.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::check::effects::{RELEASE, Scope, Subject};
use crate::check::verify;
use crate::helm::ChartYaml;
use crate::support::diagnostic::Result;

const NAME: &str = "zqname";
const FULLNAME: &str = "zqfull";

#[derive(Clone)]
pub struct Marks {
    /// The overrides that the chart obeys, each set to its mark.
    pub values: Value,
    /// The texts that stand for placeholders, the longest first.
    placeholders: Vec<(String, &'static str)>,
    chart: String,
}

impl Marks {
    pub fn learn(subject: &Subject, metadata: &ChartYaml, required: &Value) -> Result<Self> {
        let render = |release: &str, values: &Value| {
            subject.snapshot_as(release, Scope::WithoutCrds, &verify::merged(required, values))
        };
        let shows = |values: &Value, mark: &str| {
            render(RELEASE, values).is_ok_and(|render| {
                render.0.values().any(|seen| seen.written.any(&|node| node.text().contains(mark)))
            })
        };

        let (mut values, mut name) = (json!({"nameOverride": NAME}), NAME);
        if !shows(&values, NAME) {
            (values, name) = (json!({}), &metadata.name);
        }
        let mut placeholders = vec![(RELEASE.to_owned(), "{release}"), (NAME.to_owned(), "{name}")];

        // A full name is the release's alone if that holds the chart's. Not every chart has that rule.
        let joined = format!("{RELEASE}-{name}");
        let names = |release: &str| -> Result<BTreeSet<String>> {
            Ok(render(release, &values)?
                .0
                .into_keys()
                .filter(|name| name.contains(&joined))
                .collect())
        };
        if names(&joined)
            .is_ok_and(|own| names(RELEASE).is_ok_and(|plain| !plain.is_disjoint(&own)))
        {
            let overridden = verify::merged(&values, &json!({"fullnameOverride": FULLNAME}));
            if shows(&overridden, FULLNAME) {
                values = overridden;
                placeholders.insert(0, (FULLNAME.to_owned(), "{fullname}"));
            } else {
                placeholders.insert(0, (joined, "{fullname}"));
            }
        }
        Ok(Self { values, placeholders, chart: metadata.name.to_lowercase() })
    }

    pub fn has_name_override(&self) -> bool {
        self.values.get("nameOverride").is_some()
    }

    pub fn occur_in(&self, text: &str) -> bool {
        self.placeholders.iter().any(|(mark, _)| text.contains(mark))
    }

    /// The text as `[chart.names]` would give it.
    pub fn scheme(&self, text: &str) -> String {
        self.placeholders
            .iter()
            .fold(text.to_owned(), |text, (mark, placeholder)| text.replace(mark, placeholder))
    }

    /// The text as manifests would have it, which know of no release.
    pub fn plain(&self, text: &str) -> String {
        let word = |placeholder| if placeholder == "{release}" { "release" } else { &self.chart };
        self.placeholders.iter().fold(text.to_owned(), |text, (mark, placeholder)| {
            text.replace(mark, word(*placeholder))
        })
    }

    /// What is left of a name without the release's part.
    pub fn stem(&self, name: &str) -> String {
        let bare = self
            .placeholders
            .iter()
            .fold(name.to_owned(), |name, (mark, _)| name.replace(mark, ""));
        bare.trim_matches('-').to_owned()
    }

    /// A release name and values that make names as long as they can be.
    pub fn longest(&self) -> (String, Value) {
        let long = |mark: &str, length: usize| format!("{mark:x<length$}");
        match self.values.get("fullnameOverride") {
            Some(_) => (long(RELEASE, 53), json!({"fullnameOverride": long(FULLNAME, 63)})),
            None => (long(RELEASE, 53), json!({})),
        }
    }
}
