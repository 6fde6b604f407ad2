//! Lets the standard values that charts have gained step aside for keys that mean something else.

use std::collections::HashMap;

use super::Plan;
use crate::chart::key_set::KeySet;
use crate::chart::value_spec::{Listing, Offer, ValueSpec};
use crate::chart::values::node_at;
use crate::helm::Key;
use crate::project::Analysis;
use crate::yaml::Node;

impl Plan<'_> {
    /// Displaces each value with a claim that is not free. A formula then reads it as its default.
    /// One below `global` that other templates may read too is left unset.
    pub fn step_aside(&mut self, analysis: &Analysis) {
        let mut taken = self.older_keys(analysis);
        let mut is_foreign = HashMap::new();
        for position in 0..self.values.len() {
            let spec = &self.values[position];
            let Some(claim) = self.claim_of(spec) else { continue };
            let key = spec.key.clone();
            let is_foreign = *is_foreign
                .entry(claim)
                .or_insert_with_key(|claim| self.is_foreign(claim, analysis));
            if is_foreign || taken.overlaps(&key) {
                self.values[position].offer = Offer::Displaced;
                self.notes.displaced.insert(key);
            } else {
                let is_shared = || {
                    !analysis.settings.dependencies.is_empty()
                        || analysis.overlay.mentions(&format!(".{key}"))
                };
                if key.first() == "global" && is_shared() {
                    self.values[position].listing = Listing::Unset;
                }
                taken.insert(key);
            }
        }
    }

    /// What a value needs to itself. One that is renamed by name does not step aside.
    fn claim_of(&self, spec: &ValueSpec) -> Option<Key> {
        if spec.offer != Offer::Offered || self.rules.renames.names(spec.standard_key()) {
            return None;
        }
        let claim = self.renamed(spec.claim.as_ref()?);
        Some(if spec.key.is_within(&claim) { claim } else { spec.key.clone() })
    }

    fn older_keys(&self, analysis: &Analysis) -> KeySet {
        let is_older =
            |spec: &&ValueSpec| spec.offer == Offer::Offered && self.claim_of(spec).is_none();
        let mut keys = self.maintainers_keys.clone();
        for spec in self.values.iter().filter(is_older) {
            keys.insert(spec.key.clone());
        }
        for dependency in &analysis.settings.dependencies {
            keys.insert(Key::top(dependency.value.key()));
            for condition in dependency.value.condition.iter().flat_map(|keys| keys.split(',')) {
                keys.insert(Key::of(condition.trim()));
            }
        }
        keys
    }

    /// Whether a key belongs to a workload, or the maintainer sets it for templates that are not generated.
    fn is_foreign(&self, claim: &Key, analysis: &Analysis) -> bool {
        let (overlay, is_global) = (analysis.overlay, claim.first() == "global");
        let of_overlay = overlay.values.iter().filter_map(|(_, root)| node_at(root, claim.parts()));
        // Only below `global` may `[chart.values]` bring keys of its own.
        let of_settings = self
            .rules
            .values
            .iter()
            .filter(|(name, _)| is_global && name.value == "global")
            .filter_map(|(_, node)| node_at(node, &claim.parts()[1..]));
        let is_for_others = |node: &Node| {
            overlay.mentions(&format!(".{}", claim.last()))
                || is_global && !analysis.settings.dependencies.is_empty()
                || !self.fits(claim, node)
        };
        let is_a_workloads =
            || analysis.workloads.iter().any(|workload| self.renamed(&workload.key) == *claim);
        claim.parts().len() == 1 && is_a_workloads()
            || of_overlay.chain(of_settings).any(is_for_others)
    }

    /// Whether a node can be a default for the values at a key.
    fn fits(&self, key: &Key, node: &Node) -> bool {
        match self.values.iter().find(|spec| spec.key == *key) {
            Some(spec) => spec.shape.admits(node),
            None => {
                node.has_children()
                    && node.is_map()
                    && node.entries().iter().all(|(name, child)| self.fits(&key.child(name), child))
            }
        }
    }
}
