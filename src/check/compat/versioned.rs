//! Objects whose names end in the version of a release.

use std::collections::HashMap;

use super::Class::Fix;
use super::{Findings, Release};
use crate::kube::{self, Id};
use crate::yaml::Path;

/// Gives an object one identity in both releases where only the version in its name differs. Of
/// several that could be its successor, none is.
pub fn pair(old: &mut Release, new: &mut Release) {
    let mut unpaired: HashMap<Id, [Vec<Id>; 2]> = HashMap::new();
    for (side, (this, other)) in [(&*old, &*new), (&*new, &*old)].into_iter().enumerate() {
        for id in this.objects.keys().filter(|id| !other.objects.contains_key(id)) {
            unpaired.entry(id.unversioned()).or_default()[side].push(id.clone());
        }
    }
    for (shared, [before, after]) in unpaired {
        let ([before], [after]) = (&before[..], &after[..]) else { continue };
        let is_taken = old.objects.contains_key(&shared) && new.objects.contains_key(&shared);
        if !is_taken && before.stable_name() != after.stable_name() {
            old.identify(before, &shared);
            new.identify(after, &shared);
        }
    }
    for (setting, before) in &mut old.with_options {
        if let Some(after) = new.with_options.get_mut(setting) {
            pair(before, after);
        }
    }
    if let (Some(before), Some(after)) = (&mut old.second_name, &mut new.second_name) {
        pair(&mut before.release, &mut after.release);
    }
}

impl Release {
    fn identify(&mut self, id: &Id, shared: &Id) {
        if let Some(object) = self.objects.remove(id) {
            self.objects.insert(shared.clone(), object);
        }
        for name in self.names_in_order.iter_mut().filter(|name| **name == id.name) {
            name.clone_from(&shared.name);
        }
        if id.is(kube::SERVICE_ACCOUNT) {
            self.rename_subjects(&id.name, &shared.name);
        }
    }

    /// Rights are compared by who holds them, so an account's have to follow it.
    fn rename_subjects(&mut self, old: &str, new: &str) {
        for binding in
            self.objects.values_mut().filter(|object| object.id.group == kube::RBAC_GROUP)
        {
            let subjects = binding.root.select("subjects.*").into_iter();
            let paths: Vec<Path> = subjects
                .filter(|(_, subject)| {
                    subject["kind"].text() == "ServiceAccount" && subject["name"].text() == old
                })
                .map(|(path, _)| path.key("name"))
                .collect();
            for path in paths {
                binding.root.put(&path, new.into());
            }
        }
    }
}

pub(super) fn compare(old: &Release, new: &Release, findings: &mut Findings) {
    for (id, before, after) in old.pairs(new, |_| true) {
        if let (Some(before), Some(after)) = (before, after)
            && before.id.stable_name() != after.id.stable_name()
        {
            findings.add_step((Fix, "object-renamed"), id, [&before.id.name, &after.id.name]);
        }
    }
}
