//! The fields whose content an `expose` rule keeps out of the chart, by a `default` of its own or by `required`.

use std::collections::HashSet;

use crate::config::{Expose, Settings};
use crate::kube::{FieldRef, Manifests, Reach};

pub struct Withheld {
    whole: HashSet<FieldRef>,
    /// The fields that hold something withheld, be it a field or a piece of their text.
    holders: HashSet<FieldRef>,
}

impl Withheld {
    pub fn of(settings: &Settings, manifests: &Manifests) -> Self {
        let (mut whole, mut holders) = (HashSet::new(), HashSet::new());
        let is_replacing = |rule: &Expose| rule.is_required || rule.default.is_some();
        for (rule, field, exists) in sites(settings, manifests, is_replacing) {
            holders.extend(field.ancestors().chain([field.clone()]));
            if exists && rule.text.is_none() && rule.selector.flag.is_none() {
                whole.insert(field);
            }
        }
        Self { whole, holders }
    }

    pub fn has(&self, field: &FieldRef) -> bool {
        self.whole.contains(field) || field.ancestors().any(|above| self.whole.contains(&above))
    }

    pub fn has_part_of(&self, field: &FieldRef) -> bool {
        self.holders.contains(field) || self.has(field)
    }
}

/// How far each rule gets in each of its objects, and whether that is all the way. If one rule of a value
/// passes the test, all its rules count.
pub fn sites<'a>(
    settings: &'a Settings,
    manifests: &Manifests,
    test: impl Fn(&Expose) -> bool,
) -> Vec<(&'a Expose, FieldRef, bool)> {
    let rules = &settings.rules.exposes;
    let keys: HashSet<_> =
        rules.iter().filter(|rule| test(rule)).map(|rule| &rule.key.value).collect();
    let mut found = Vec::new();
    for rule in rules.iter().filter(|rule| keys.contains(&rule.key.value) && !rule.appends) {
        for index in rule.selector.targets.iter().flat_map(|target| manifests.picked_by(target)) {
            let segments = rule.selector.path.as_ref().map_or(&[][..], |path| &path.segments);
            let reaches = Reach::all(&manifests[index].root, segments).into_iter();
            found.extend(
                reaches.map(|reach| (rule, index.at(reach.path), reach.missing.is_empty())),
            );
        }
    }
    found
}
