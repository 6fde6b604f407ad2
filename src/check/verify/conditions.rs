//! Toggles with `when`. No one set of values has to make them all hold, so each gets a render of its own.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::compare;
use super::evaluate::Evaluator;
use super::finding::Finding;
use super::render::ReleaseId;
use crate::chart::template::is_truthy;
use crate::chart::{Blueprint, Change, Effect, Remark, Usage, ValueSpec};
use crate::check::probe::get;
use crate::check::probe::set;
use crate::config::Condition;
use crate::helm::Key;
use crate::kube::{FieldRef, ObjectIdx};
use crate::support::diagnostic::listing;
use crate::support::parallel;
use crate::support::source::Located;
use crate::system::staged_chart::StagedChart;
use crate::yaml::{self, Node};

/// The values to set so that some conditions hold. `current` are those in force.
pub fn fulfilling(blueprint: &Blueprint, when: &[Condition], current: &Value) -> Vec<(Key, Value)> {
    let mut settings = Vec::new();
    for Condition { key: Located { value: key, .. }, equals, .. } in when {
        let holds = |value: &Value| {
            let text = Node::from(value).scalar_text().unwrap_or_default();
            let mut of_key = when.iter().filter(|other| other.key.value == *key);
            of_key.all(|other| {
                other.equals.as_ref().map_or(is_truthy(value), |wanted| text == *wanted)
                    != other.is_negated
            })
        };
        let spec = blueprint.values.iter().map(|(spec, _)| spec).find(|spec| spec.key == *key);
        let members = spec.map(ValueSpec::members).unwrap_or_default();
        let wanted = equals.iter().flat_map(|text| {
            yaml::resolve(text).map(Node::from).into_iter().chain([text.as_str().into()])
        });
        let samples = [
            json!(true),
            json!(false),
            json!("sample"),
            json!(""),
            json!(1),
            json!(0),
            Value::Null,
        ];
        let candidates = members.into_iter().chain(wanted).chain(samples.iter().map(Node::from));
        let mut valid = candidates
            .filter(|node| spec.is_none_or(|spec| spec.shape.admits(node)))
            .map(|node| Value::from(&node));
        if let Some(value) = valid.find(holds).filter(|_| !holds(get(current, key))) {
            settings.push((key.clone(), value));
        }
    }
    settings
}

/// The texts between which the conditions on a value tell: those that they name, none, and any other.
pub fn telling_texts(blueprint: &Blueprint, key: &Key) -> Vec<Value> {
    let tests =
        blueprint.conditions.iter().flatten().filter(|condition| condition.key.value == *key);
    let named = tests.filter_map(|condition| condition.equals.as_deref());
    named.chain(["", "sample"]).collect::<BTreeSet<_>>().into_iter().map(Value::from).collect()
}

/// The fields that a `when` has switched off, or that are left to the cluster.
pub fn switched_off<'a>(blueprint: &'a Blueprint, given: &Evaluator) -> Vec<&'a FieldRef> {
    let is_off = |effect: &&Effect| match (&effect.change, effect.remark) {
        (Change::OnlyWhen(condition), Some(Remark::When | Remark::Difference(_))) => {
            given.holds(condition) == Some(false)
        }
        _ => false,
    };
    blueprint.effects.iter().filter(is_off).map(|effect| &effect.field).collect()
}

/// Compares the objects with the manifests that are off under some values, once their conditions hold.
pub fn findings(
    blueprint: &Blueprint,
    staged: &StagedChart,
    release: &ReleaseId,
    values: &Value,
) -> Vec<Finding> {
    let given = Evaluator::new(blueprint, *release, values);
    let whole = switched_off(blueprint, &given).into_iter().filter(|field| field.path.0.is_empty());
    let hidden: Vec<ObjectIdx> = whole.map(|field| field.object).collect();
    if hidden.is_empty() {
        return Vec::new();
    }
    let of_one = |when: &Vec<Condition>| {
        let (settings, mut values) = (fulfilling(blueprint, when, &given.values), values.clone());
        for (key, value) in &settings {
            set(&mut values, key, value.clone());
        }
        let varied: Vec<Key> = settings.into_iter().map(|(key, _)| key).collect();
        let given = Evaluator::new(blueprint, *release, &values);
        // An option changes the manifests themselves, and is compared in its own variant.
        let has_option =
            blueprint.values.iter().any(|(spec, _)| spec.is_option() && varied.contains(&spec.key));
        // The schema refuses any other setting of a frozen value.
        let has_frozen = blueprint.values.iter().any(|(spec, _)| {
            spec.usage == Usage::Frozen && varied.iter().any(|key| key.is_within(&spec.key))
        });
        if varied.is_empty() || has_option || has_frozen {
            return Vec::new();
        }
        let findings = match release.render(staged, &values) {
            Ok(render) => compare::of_objects(blueprint, &given, &hidden, &varied, &render),
            Err(error) => vec![Finding::of_failure(error)],
        };
        findings
            .into_iter()
            .map(|finding| {
                finding.under(&format!(
                    "{} set for a `when`",
                    listing(varied.iter().map(Key::to_string))
                ))
            })
            .collect()
    };
    parallel::map(&blueprint.conditions, of_one).concat()
}
