//! The parts of an image make the right reference, and a mirror reaches each image that it should.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{Case, fault, field_of, standard_values};
use crate::chart::{Blueprint, Landing, Role, ValueSpec};
use crate::check::probe::{self, marks};
use crate::check::verify::Render;
use crate::helm::Key;
use crate::kube;

const MIRROR: &str = "mirror.example";

/// A value with its fields, and the text that those have to hold.
type Expected<'a> = (&'a ValueSpec, &'a [Landing], String);

pub fn cases<'a>(blueprint: &'a Blueprint, values: &Value) -> Vec<Case<'a>> {
    let all: HashMap<&Key, &ValueSpec> =
        standard_values(blueprint).map(|(spec, _)| (spec.standard_key(), spec)).collect();
    let (mut settings, mut whole, mut mirrored) = (Vec::new(), Vec::new(), Vec::new());
    for ((spec, landings), word) in standard_values(blueprint).zip((0..).map(marks::word)) {
        let key = spec.standard_key();
        if *key == Key::of("global.imageRegistry") {
            mirrored.push((spec, landings, MIRROR.to_owned()));
        }
        let Some(group) = key.groups().next_back().filter(|_| key.last() == "tag") else {
            continue;
        };
        let parts = [
            ("registry", format!("{word}.example")),
            ("repository", format!("team/{word}")),
            ("tag", "v2".into()),
            ("digest", format!("sha256:{word}")),
        ];
        let given =
            parts.map(|(part, text)| Some((&all.get(&group.child(part))?.key, json!(text))));
        if let Some(given) = given.into_iter().collect::<Option<Vec<_>>>() {
            settings.extend(given);
            whole.push((spec, landings, format!("{word}.example/team/{word}:v2@sha256:{word}")));
        }
    }
    let to_mirror = Vec::from_iter(mirrored.iter().map(|(spec, ..)| (&spec.key, json!(MIRROR))));
    let cases = [(settings, whole), (to_mirror, mirrored)]
        .into_iter()
        .filter(|(settings, _)| !settings.is_empty());
    cases
        .map(|(settings, expected)| case(blueprint, probe::with(values, settings), expected))
        .collect()
}

/// Where one image may follow another, either reference will do.
fn case<'a>(blueprint: &'a Blueprint, values: Value, expected: Vec<Expected<'a>>) -> Case<'a> {
    let judge = move |_: &Render, after: &Render| {
        let is_wrong = |landing: &Landing, wanted: &str| {
            let is_plain = blueprint
                .objects
                .get(&landing.object)
                .is_some_and(|placed| !placed.id.is(kube::SECRET));
            let Some(field) = field_of(blueprint, after, landing).filter(|_| is_plain) else {
                return false;
            };
            let has = |text: &str| field.any(&|node| node.text().contains(text));
            landing.role == Role::Content
                && !has(wanted)
                && !expected.iter().any(|(_, others, text)| others.contains(landing) && has(text))
        };
        let wrong = expected.iter().filter_map(|(spec, landings, text)| {
            let landing = landings.iter().find(|landing| is_wrong(landing, text))?;
            Some(fault(blueprint, spec, landing, &format!("does not give {text} in")))
        });
        wrong.collect()
    };
    Case { values, judge: Box::new(judge) }
}
