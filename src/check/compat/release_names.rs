//! The second release name under which two charts are compared.
//!
//! Most charts leave their own name out of an object's if the release's holds it. So `RELEASE-CHART-x`
//! and a fixed `CHART-x` look alike under one release name, and differ under another.

use std::collections::HashMap;

use super::{Finding, Release};
use crate::helm::{self, ChartYaml, reads};
use crate::project::words;
use crate::support::diagnostic::Result;
use crate::support::files::Files;

/// No two have a letter in common, so the names of two charts cannot occur in all three.
const CANDIDATES: [&str; 3] = ["other", "asking", "jumpy"];

/// The same release, installed under another name.
#[derive(Debug)]
pub struct SecondName {
    pub names: Names,
    pub release: Release,
}

#[derive(Debug, Clone)]
pub struct Names {
    first: String,
    pub second: String,
    charts: [String; 2],
}

impl Names {
    /// One of the two release names holds the chart's, and the other does not. There is no second
    /// name if neither chart reads it.
    pub fn choose(first: &str, charts: [&Files; 2]) -> Result<Option<Self>> {
        if !charts.into_iter().any(reads::release_name) {
            return Ok(None);
        }
        let [old, new] = charts.map(ChartYaml::of);
        let charts = [old?, new?].map(|chart| helm::release_name(&chart.name));
        let holds_a_chart = |name: &str| charts.iter().any(|chart| name.contains(chart));
        let second = match holds_a_chart(first) {
            true => CANDIDATES.into_iter().find(|name| !holds_a_chart(name)).map(str::to_owned),
            false => Some(charts[1].clone()),
        };
        Ok(second.map(|second| Self { first: first.to_owned(), second, charts }))
    }

    /// A text in which a release's name, the chart's, and both in a row all read the same.
    fn masked(&self, text: &str) -> String {
        let mut names = [&self.first, &self.second, &self.charts[0], &self.charts[1]];
        // One name may be a part of another.
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));
        names
            .iter()
            .fold(text.to_owned(), |text, name| text.replace(*name, "*"))
            .replace("*-*", "*")
    }
}

/// Tells a finding that is new under the second name from one that only has other names in it.
pub(super) struct Echoes<'a> {
    names: &'a Names,
    /// Each object's name under the second release name, with that under the first. A name may be
    /// cut short, hashed or random, so the two are matched by their place in the render.
    first_names: HashMap<&'a str, &'a str>,
}

impl<'a> Echoes<'a> {
    pub fn new(names: &'a Names, renders: impl Iterator<Item = [&'a Release; 2]>) -> Self {
        let first_names = renders
            .filter(|[first, second]| first.names_in_order.len() == second.names_in_order.len())
            .flat_map(|[first, second]| second.names_in_order.iter().zip(&first.names_in_order))
            .map(|(second, first)| (second.as_str(), first.as_str()))
            .collect();
        Self { names, first_names }
    }

    /// What a finding's id is under either release name.
    pub fn id(&self, finding: &Finding) -> String {
        let is_in_name = |c: char| words::is_name_char(c) || c == ':';
        let as_at_first =
            |name: &str| self.first_names.get(name).copied().unwrap_or(name).to_owned();
        let place = format!("{} {}", finding.object, finding.item);
        let place = words::replaced(&place, is_in_name, as_at_first);
        format!("{} {}", finding.kind, self.names.masked(&place))
    }
}
