//! Takes a Secret's data out of what a comparison shows, wherever in a release that data stands.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Release;
use crate::check::differences;
use crate::helm::files::DEFAULTS_FILE;
use crate::kube::Object;
use crate::kube::secrets::{self, CHANGED, HIDDEN};
use crate::support::files::Files;
use crate::yaml::{Data, Node};

/// Shorter data, such as `true` or `admin`, is in many texts by chance.
const MIN_COPIED: usize = 8;

/// Our own templates have a known form. In others, any Secret counts, and so does a packed subchart.
pub fn may_compute_secrets(chart: &Files) -> bool {
    let is_generated = chart.contains_key(DEFAULTS_FILE);
    let has_secret = |(path, content): (&String, &Vec<u8>)| {
        let text = String::from_utf8_lossy(content);
        let is_of_others =
            path.contains("templates/") && (!is_generated || path.starts_with("charts/"));
        path.ends_with(".tgz")
            || is_of_others && (secrets::is_in_text(&text) || text.contains("kind: Secret"))
    };
    differences::makes_secrets_from_values(chart) || chart.iter().any(has_secret)
}

pub struct Mask<'a> {
    /// There are none if nothing is compared.
    releases: Option<[&'a Release; 2]>,
    /// The data of each side's Secrets, as it is written, encoded and decoded.
    data: [BTreeSet<String>; 2],
}

fn data_of<'a>(objects: impl Iterator<Item = &'a Object>) -> BTreeSet<String> {
    let mut data = BTreeSet::new();
    for object in objects {
        for path in secrets::filled_entries(object) {
            let written = object.root.at(&path).scalar_text();
            data.extend(
                written
                    .iter()
                    .filter(|text| text.len() >= MIN_COPIED)
                    .map(|text| BASE64_STANDARD.encode(text)),
            );
            data.extend(written);
            data.extend(secrets::decoded(object, &path).map(|text| text.trim().into()));
        }
    }
    data
}

impl<'a> Mask<'a> {
    pub fn of(releases: [&'a Release; 2]) -> Self {
        Self {
            releases: Some(releases),
            data: releases.map(|release| data_of(release.objects.values())),
        }
    }

    /// For objects that are compared with none.
    pub fn of_objects(objects: impl Iterator<Item = &'a Object>) -> Self {
        Self { releases: None, data: [data_of(objects), BTreeSet::new()] }
    }

    pub fn hidden(&self, node: &Node) -> Node {
        let mut hidden = node.clone();
        self.hide(&mut hidden, node, false);
        hidden
    }

    /// The old and the new state of an object. What is hidden still shows whether it has changed.
    pub fn states(&self, [old, new]: [&Node; 2]) -> [Node; 2] {
        let mut states = [self.hidden(old), new.clone()];
        self.hide(&mut states[1], old, true);
        states
    }

    fn copies_in(&self, text: &str) -> impl Iterator<Item = &String> {
        let all = self.data.iter().flatten();
        all.filter(move |data| data.len() >= MIN_COPIED && text.contains(data.as_str()))
    }

    /// `is_new` tells whether the text is from the new side.
    pub fn text(&self, text: &str, is_new: bool) -> String {
        let mut copies = Vec::from_iter(self.copies_in(text));
        copies.sort_by_key(|data| std::cmp::Reverse(data.len()));
        copies.into_iter().fold(text.to_owned(), |text, data| {
            text.replace(
                data,
                if is_new && !self.data[0].contains(data) { CHANGED } else { HIDDEN },
            )
        })
    }

    /// `old` is what stood in the same place before.
    fn hide(&self, node: &mut Node, old: &Node, is_new: bool) {
        if node["kind"].text() == "Secret" {
            *node = secrets::masked(node, Some(old).filter(|old| !old.is_null()));
        }
        let instead = if old.is_null() || old.text() == node.text() { HIDDEN } else { CHANGED };
        match &mut node.data {
            Data::Str(text) if secrets::is_in_text(text) => *text = instead.into(),
            Data::Str(text) => *text = self.text(text, is_new).into(),
            Data::Int(number) => {
                let text = number.to_string();
                if text.len() >= MIN_COPIED && self.data.iter().any(|data| data.contains(&text)) {
                    *node = if is_new && !self.data[0].contains(&text) { CHANGED } else { HIDDEN }
                        .into();
                }
            }
            Data::List(items) => {
                for (at, item) in items.iter_mut().enumerate() {
                    self.hide(item, old.items().get(at).unwrap_or(&Node::default()), is_new);
                }
            }
            Data::Map(entries) => {
                for (key, value) in entries.iter_mut() {
                    // A weak password can be guessed from its checksum.
                    let may_tell =
                        key.contains("checksum") && self.data.iter().any(|it| !it.is_empty());
                    match value.as_str() {
                        Some(sum) if may_tell && ![HIDDEN, CHANGED].contains(&sum) => {
                            *value = if sum == old[key].text() { HIDDEN } else { CHANGED }.into();
                        }
                        _ => self.hide(value, &old[key], is_new),
                    }
                }
                if entries.iter().any(|(key, _)| self.copies_in(key).next().is_some()) {
                    let mut all = Node::empty_map();
                    for (key, value) in entries.iter() {
                        let mut key = self.text(key, is_new);
                        while all.get(&key).is_some() {
                            key += "'";
                        }
                        all.set(&key, value.clone());
                    }
                    *node = all;
                }
            }
            _ => {}
        }
    }

    /// The old and the new default of a value. Where a chart makes a Secret from values, any of them may
    /// go into it under some setting, so only what other objects show anyway is left.
    pub fn defaults(&self, defaults: [&Node; 2]) -> [Node; 2] {
        let Some(releases) = self.releases else { return self.states(defaults) };
        let may_feed_a_secret = releases
            .iter()
            .any(|release| release.chart.as_ref().is_some_and(|chart| chart.computes_secrets));
        let is_secret = |release: &Release, node: &Node| {
            let is_plain = matches!(node.data, Data::Bool(_));
            let Some(text) = node.scalar_text().filter(|it| !it.is_empty() && !is_plain) else {
                return false;
            };
            let mut roots = release.objects.values().map(|object| &object.root);
            self.data.iter().flatten().any(|data| data.contains(&text))
                || !roots.any(|root| root.any(&|field| field == node))
        };
        let mut states = self.states(defaults);
        for (side, instead) in [HIDDEN, CHANGED].into_iter().enumerate() {
            if may_feed_a_secret && defaults[side].any(&|it| is_secret(releases[side], it)) {
                states[side] = if defaults[0].is_null() { HIDDEN } else { instead }.into();
            }
        }
        states
    }
}
