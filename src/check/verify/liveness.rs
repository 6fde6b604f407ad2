//! Finds the values that change nothing.
//!
//! A render for each value would take minutes on a large chart. So all values that end up in the
//! output are set at once, each to a mark of its own, and the rest share renders where they can.

use serde_json::{Value, json};

use super::prober::{Probe, Prober, about};
use super::{Bench, Finding, Release, set};
use crate::chart::{Blueprint, Declaration};
use crate::helm::Key;
use crate::kube::Shape;
use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::system::helm::{Helm, Staged};
use crate::yaml::{Data, Node};

const MODE: &str = "certificates.mode";

/// How many values there are, and those that are dead or break the chart.
pub fn check(
    helm: &Helm,
    blueprint: &Blueprint,
    files: &Files,
    defaults: &Node,
    release: &Release,
    original: &Value,
) -> Result<(usize, Vec<Finding>)> {
    // The marks are not valid values, and CRDs that are not templated only slow Helm down.
    let mut files = files.clone();
    files.retain(|path, _| {
        !path.ends_with("values.schema.json") && !crate::helm::files::is_in_crds_folder(path)
    });
    let prober = Prober::new(Bench { helm, staged: Staged::new(&files)? }, release, &files);

    let values = values_of(blueprint, defaults);
    let mut all_on = original.clone();
    values
        .iter()
        .filter(|value| is_switch(value) && value.key.first() != "openshift")
        .for_each(|value| set(&mut all_on, &value.key, json!(true)));
    let probes: Vec<Probe> =
        values.iter().enumerate().map(|(number, value)| probe(number, value)).collect();
    let (marked, switches): (Vec<&Probe>, Vec<&Probe>) =
        probes.iter().partition(|probe| probe.mark.is_some());

    // Large CRDs are most of the time of a render, and few values reach them.
    let mut quick = all_on.clone();
    if values.iter().any(|value| value.key == Key::of("crds.enabled")) {
        quick["crds"]["enabled"] = json!(false);
    }
    let mut findings = Vec::new();
    let mut suspects = [prober.unseen(&quick, marked.clone()), switches].concat();
    suspects = prober.without_effect(&quick, suspects, &mut findings);

    // Some values only matter along with others.
    let mut all_marked = all_on.clone();
    marked.iter().for_each(|probe| set(&mut all_marked, &probe.key, probe.value.clone()));
    let mut contexts = vec![all_on.clone(), all_marked];
    for mode in ["generated", "existingSecret"]
        .into_iter()
        .filter(|_| values.iter().any(|value| value.key == Key::of(MODE)))
    {
        let mut context = all_on.clone();
        set(&mut context, &Key::of(MODE), json!(mode));
        values
            .iter()
            .filter(|value| value.key.last() == "caBundle")
            .for_each(|value| set(&mut context, &value.key, json!("a CA")));
        contexts.push(context);
    }
    for context in &contexts {
        // Generated certificates make every render differ, so that mode can vouch for its own values only.
        let is_random = context["certificates"]["mode"] == "generated";
        let (tried, rest): (Vec<_>, Vec<_>) = suspects
            .into_iter()
            .partition(|probe| !is_random || probe.key.last() == "validityDays");
        suspects = [prober.without_effect(context, tried, &mut findings), rest].concat();
    }
    findings.extend(suspects.iter().map(|probe| about(&probe.key, "changes nothing".into())));
    Ok((values.len(), findings))
}

/// The declared values, and any others that the chart's values.yaml has.
fn values_of(blueprint: &Blueprint, defaults: &Node) -> Vec<Declaration> {
    let is_within = |key: &Key, group: &Key| key.parts().starts_with(group.parts());
    let mut values: Vec<Declaration> =
        blueprint.values.iter().map(|(value, _)| value.clone()).collect();
    let declared: std::collections::HashSet<Key> =
        values.iter().map(|value| value.key.clone()).collect();
    defaults.walk(&mut |path, node| {
        let Some(key) = path.keys().map(Key::top).reduce(|key, part| key.child(part.first()))
        else {
            return true;
        };
        let is_group = node.is_map() && node.has_children();
        if !declared.contains(&key) && !is_group {
            values.push(Declaration::new(
                key.clone(),
                if node.is_map() { Shape::OBJECT } else { Shape::Any },
                node.clone(),
                String::new(),
            ));
        }
        is_group && !declared.contains(&key)
    });
    values.retain(|value| {
        !blueprint.intent.foreign_values.iter().any(|group| is_within(&value.key, group))
    });
    values
}

fn is_switch(value: &Declaration) -> bool {
    matches!(value.default.data, Data::Bool(_))
}

fn probe(number: usize, value: &Declaration) -> Probe {
    let key = value.key.clone();
    let (word, digits) = Probe::marks(number);
    let (value, mark) = match value.shape {
        _ if is_switch(value) => {
            return Probe { value: json!(key.first() == "openshift"), key, mark: None };
        }
        _ if key == Key::of(MODE) => return Probe { value: json!("generated"), key, mark: None },
        Shape::Int(..) | Shape::Number => (json!(digits), digits.to_string()),
        Shape::Map(_) | Shape::Struct(..) => (json!({&word: word}), word),
        Shape::List(Shape::Map(_) | Shape::Struct(..)) => (
            json!([{"apiVersion": "v1", "kind": "Mark", "name": word, "metadata": {"name": word}}]),
            word,
        ),
        Shape::List(_) => (json!([word]), word),
        _ => (json!(word), word),
    };
    Probe { key, value, mark: Some(mark) }
}
