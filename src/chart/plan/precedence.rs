//! Decides which value gets a key that several want: the maintainer's, else a workload's, else any other.

use super::{Formula, Input, Operation, Plan, Purpose, ValueIdx};
use crate::chart::key_set::KeySet;
use crate::chart::value_spec::{Offer, ValueSpec};
use crate::chart::values::node_at;
use crate::config::Settings;
use crate::helm::Key;
use crate::project::Analysis;
use crate::yaml::Node;

/// The keys that the maintainer's rules and dependencies declare.
pub fn declared_keys(settings: &Settings) -> KeySet {
    let mut keys: KeySet = settings.rules.keys().map(|key| key.value.clone()).collect();
    for dependency in &settings.dependencies {
        keys.insert(Key::top(dependency.value.key()));
    }
    keys
}

impl Plan<'_> {
    /// Whether the maintainer has declared the key of a standard value. One that a rule renames by its own
    /// name is the maintainer's too, so two claims on its key are an error.
    pub fn is_taken(&self, key: &Key) -> bool {
        self.maintainers_keys.overlaps(&self.renamed(key)) && !self.rules.renames.names(key)
    }

    /// Displaces each standard value whose key goes to another. A formula then reads it as its default.
    pub fn settle_keys(&mut self, analysis: &Analysis) {
        let is_named = |spec: &ValueSpec| self.rules.renames.names(spec.standard_key());
        let workloads: KeySet = analysis.workloads.iter().map(|one| one.key.clone()).collect();
        let is_a_workloads =
            |spec: &ValueSpec| spec.standard_key().groups().any(|group| workloads.contains(&group));
        let offered = || {
            let all = self.values.iter().enumerate();
            all.filter(|(_, spec)| spec.is_standard() && spec.offer == Offer::Offered)
        };
        let keys = |belongs: &dyn Fn(&ValueSpec) -> bool| -> KeySet {
            offered().filter(|(_, spec)| belongs(spec)).map(|(_, spec)| spec.key.clone()).collect()
        };
        let (named, of_workloads) = (keys(&is_named), keys(&is_a_workloads));
        let loses = |spec: &ValueSpec| {
            self.is_taken(spec.standard_key())
                || named.overlaps(&spec.key)
                || !is_a_workloads(spec) && of_workloads.overlaps(&spec.key)
                || has_another_type(spec, analysis)
        };
        let replaced = self.switches_of_replaced_objects(analysis);
        let losers = offered().filter(|&(position, spec)| {
            !self.parts.contains(&ValueIdx(position))
                && !is_named(spec)
                && (loses(spec) || replaced.contains(&spec.key))
        });
        for position in Vec::from_iter(losers.map(|(position, _)| position)) {
            self.values[position].offer = Offer::Displaced;
            self.notes.displaced.insert(self.values[position].key.clone());
        }
    }

    /// The overlay may declare the switch of an object that we add, for a template of that kind. Two
    /// autoscalers would fight over the pods, and two budgets would block each eviction.
    fn switches_of_replaced_objects(&self, Analysis { overlay, .. }: &Analysis) -> KeySet {
        let Some((_, declared)) = &overlay.values else { return KeySet::default() };
        let mut switches = Vec::new();
        for edit in self.edits.iter().filter(|edit| edit.field.path.0.is_empty()) {
            let purpose = self.skeleton(edit.field.object).map(|skeleton| &skeleton.purpose);
            let (Operation::OnlyWhen(condition), Some(Purpose::Object(id, _))) =
                (&edit.operation, purpose)
            else {
                continue;
            };
            let mut open = vec![condition];
            while let Some(formula) = open.pop() {
                open.extend(formula.operands());
                if let Formula::Value(Input::Value(value)) = formula
                    && let ValueSpec { key, default, .. } = &self.values[value.0]
                    && *default == false.into()
                    && node_at(declared, key.parts()).is_some()
                    && overlay.has_template_of(&id.kind, key.parts())
                {
                    switches.push(key.clone());
                }
            }
        }
        switches.into_iter().collect()
    }
}

/// Whether the maintainer gives a key a map, list or scalar where the standard value is another of those. Unless other
/// templates could be meant, that is left to be reported as a typing mistake.
fn has_another_type(spec: &ValueSpec, Analysis { overlay, settings, .. }: &Analysis) -> bool {
    let parts = spec.key.parts();
    let is_global = parts[0] == "global";
    let of_overlay = overlay.values.iter().filter_map(|(_, root)| root.get(&parts[0]));
    let of_settings = settings.rules.values.iter().filter(|(name, _)| name.value == "global");
    let of_settings = of_settings.filter(|_| is_global).map(|(_, node)| node);
    let misfit = |top: &Node| {
        (1..=parts.len()).find(|&length| match node_at(top, &parts[1..length]) {
            Some(node) if length == parts.len() => {
                let empty = spec.shape.empty();
                !spec.shape.admits(node)
                    && [node.is_map(), node.is_list()] != [empty.is_map(), empty.is_list()]
            }
            Some(node) => !node.is_map() && !node.is_null(),
            None => false,
        })
    };
    of_overlay.chain(of_settings).filter_map(misfit).any(|length| {
        is_global && !settings.dependencies.is_empty() || overlay.mentions(&parts[length - 1])
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chart::tests::with_analysis;
    use crate::kube::Shape;

    const WEB: &str = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web},
        spec: {template: {spec: {containers: [{name: web, image: 'web:1'}]}}}}";

    /// The keys that are displaced once some standard values are declared.
    fn displaced(rules: &str, keys: &[&str]) -> Vec<String> {
        let settled = with_analysis(WEB, rules, |analysis| {
            let mut plan = Plan::new(analysis.manifests, analysis.settings);
            keys.iter()
                .for_each(|key| drop(plan.declare(ValueSpec::new(Key::of(key), Shape::Str, ""))));
            plan.settle_keys(analysis);
            let losers = plan.values.iter().filter(|spec| spec.offer == Offer::Displaced);
            Ok(losers.map(|spec| spec.standard_key().to_string()).collect())
        });
        settled.unwrap()
    }

    #[test]
    fn a_rules_key_displaces_what_is_at_it_or_below_it() {
        let rule = "[[chart.toggle]]\nvalue = 'web.a'\ntarget = 'Deployment/web'";
        assert_eq!(displaced(rule, &["web.a.x", "web.ab", "other"]), ["web.a.x"]);
    }

    #[test]
    fn a_workloads_value_wins_whichever_comes_first() {
        assert_eq!(
            displaced("rename = {web = '', other = ''}", &["other.a", "web.a"]),
            ["other.a"]
        );
    }

    #[test]
    fn a_value_that_is_renamed_by_its_own_key_wins() {
        assert_eq!(displaced("rename = {'other.a' = 'web.a'}", &["web.a", "other.a"]), ["web.a"]);
    }
}
