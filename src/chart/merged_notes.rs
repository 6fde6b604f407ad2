//! What the documents say of a chart with options.

use std::collections::HashSet;
use std::hash::Hash;

use super::variant::Variant;
use super::{ForeignApi, Instance, Notes, OptionNote};
use crate::project::Analysis;

/// The notes of the plain manifests, and what each option adds to them.
pub fn of(variants: &[Variant]) -> Notes {
    let Analysis { settings, sources, .. } = variants[0].analysis;
    let (options, mut all) = (&settings.rules.options, variants[0].notes.clone());
    for Variant { analysis, notes, .. } in &variants[1..] {
        all.generates_certificates |= notes.generates_certificates && !all.has_certificates;
        all.has_certificates |= notes.has_certificates;
        all.certificates.extend(notes.certificates.iter().cloned());
        all.has_workloads |= notes.has_workloads;
        all.workloads.extend(notes.workloads.iter().cloned());
        all.images.extend(notes.images.iter().cloned());
        all.displaced.extend(notes.displaced.iter().cloned());
        add_new(&mut all.crds, &notes.crds, |crd| crd.name.clone());
        add_new(&mut all.fixed_images, &notes.fixed_images, |image| image.text.clone());
        add_new(&mut all.instances, &notes.instances, Instance::clone);
        add_new(&mut all.converted_crds, &notes.converted_crds, String::clone);
        add_new(&mut all.doubts, &notes.doubts, |doubt| doubt.form.clone());
        for api in notes.foreign_apis.iter().filter(|_| analysis.on.len() == 1) {
            let needed = options.describe(&analysis.on);
            match all.foreign_apis.iter_mut().find(|known| known.group == api.group) {
                Some(ForeignApi { options: Some(others), .. }) => {
                    *others += &format!(" or {needed}")
                }
                Some(_) => {}
                None => all.foreign_apis.push(ForeignApi {
                    switches: None,
                    options: Some(needed),
                    ..api.clone()
                }),
            }
        }
    }
    for option in sources.options() {
        let conflicts = sources.conflicts.iter().filter(|conflict| conflict.contains(&option));
        all.options.push(OptionNote {
            setting: format!(
                "{}={}",
                options[option].key.value,
                options[option].member.as_deref().unwrap_or("true")
            ),
            description: options[option].description.clone(),
            conflicts: conflicts
                .map(|conflict| options.describe(&(conflict - &[option].into())))
                .collect(),
        });
    }
    all
}

fn add_new<T: Clone, I: Eq + Hash>(all: &mut Vec<T>, more: &[T], identity: impl Fn(&T) -> I) {
    let mut known: HashSet<I> = all.iter().map(&identity).collect();
    all.extend(more.iter().filter(|item| known.insert(identity(item))).cloned());
}
