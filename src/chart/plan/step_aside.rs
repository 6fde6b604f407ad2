//! Lets the standard values that charts have gained step aside for keys that mean something else.

use std::collections::{BTreeSet, HashMap};

use super::Plan;
use crate::chart::value_spec::Listing;
use crate::chart::value_spec::{Offer, ValueSpec};
use crate::helm::key::Key;
use crate::project::Analysis;
use crate::yaml::Node;

/// Keys of which none may lie within another.
#[derive(Default)]
struct TakenKeys(BTreeSet<Key>);

impl TakenKeys {
    fn overlaps(&self, key: &Key) -> bool {
        let is_around_one = self.0.range(key..).next().is_some_and(|next| next.is_within(key));
        is_around_one || key.groups().any(|group| self.0.contains(&group))
    }
}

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
                let is_shared = !analysis.settings.dependencies.is_empty()
                    || analysis.overlay.mentions(&format!(".{key}"));
                if key.first() == "global" && is_shared {
                    self.values[position].listing = Listing::Unset;
                }
                taken.0.insert(key);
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

    fn older_keys(&self, analysis: &Analysis) -> TakenKeys {
        let is_older =
            |spec: &&ValueSpec| spec.offer == Offer::Offered && self.claim_of(spec).is_none();
        let mut keys: BTreeSet<Key> =
            self.values.iter().filter(is_older).map(|spec| spec.key.clone()).collect();
        keys.extend(self.rules.keys().map(|key| key.value.clone()));
        for dependency in &analysis.settings.dependencies {
            keys.insert(Key::top(dependency.value.key()));
            let conditions = dependency.value.condition.iter().flat_map(|keys| keys.split(','));
            keys.extend(conditions.map(|key| Key::of(key.trim())));
        }
        TakenKeys(keys)
    }

    /// Whether a workload has a key, or the maintainer has set it for other templates than ours.
    fn is_foreign(&self, claim: &Key, analysis: &Analysis) -> bool {
        let (overlay, is_global) = (analysis.overlay, claim.first() == "global");
        let of_overlay = overlay.values.iter().filter_map(|(_, root)| find(root, claim.parts()));
        // Only below `global` may `[chart.values]` bring keys of its own.
        let of_settings = self
            .rules
            .values
            .iter()
            .filter(|(name, _)| is_global && name.value == "global")
            .filter_map(|(_, node)| find(node, &claim.parts()[1..]));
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

fn find<'n>(root: &'n Node, parts: &[String]) -> Option<&'n Node> {
    parts.iter().try_fold(root, |map, part| map.get(part))
}
