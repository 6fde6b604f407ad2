//! Labels that are made from the release: the one that tells its pods apart, and those of `[chart.labels]`.

use std::collections::{BTreeSet, HashMap};

use super::{Context, release_names, selectors};
use crate::chart::plan::{Content, Formula, Operation, Plan};
use crate::chart::resolve::claimed_twice;
use crate::chart::template::Piece;
use crate::config::{LabelRule, Scheme};
use crate::kube::FieldRef;
use crate::project::words;
use crate::support::diagnostic::{Error, Result, listing};
use crate::support::source::Located;

const NAME: &str = "app.kubernetes.io/name";

/// The fields that hold labels, or select by them.
const LABEL_MAPS: [&str; 3] = ["labels", "matchLabels", "selector"];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let mut claimed: HashMap<FieldRef, &LabelRule> = HashMap::new();
    for rule in &context.settings.rules.naming.labels {
        let LabelRule { label: Located { value: label, place }, written, scheme } = rule;
        let found = occurrences(context, label, written.as_deref());
        let values: BTreeSet<&str> = found.iter().map(|(_, value)| *value).collect();
        if let [first, _, ..] = Vec::from_iter(values.iter())[..] {
            return Err(Error::input(format!(
                "`{label}` has several values, which would become one: {}",
                listing(&values)
            ))
            .at(place.clone())
            .help(format!("name the one that is meant, as in \"{label}={first}\"")));
        }
        let missed = || {
            Error::input(format!(
                "no object has the label `{label}{}`",
                written.as_ref().map_or(String::new(), |value| format!("={value}"))
            ))
            .at(place.clone())
            .help("fix it, or add the label in kustomize")
        };
        context.require_match(place, !found.is_empty(), missed)?;
        for (field, value) in found {
            if let Some(earlier) = claimed.insert(field.clone(), rule) {
                return Err(claimed_twice(
                    &plan.describe(&field),
                    earlier.label.place.clone(),
                    place.clone(),
                ));
            }
            compute(field, label, value, scheme, plan);
        }
    }

    // A chart that is named as `helm create` does it is labelled that way too.
    if context.settings.rules.naming.names.iter().any(|(_, scheme)| scheme.reads_name_override()) {
        let scheme = Scheme(Located { value: "{name}".into(), place: None });
        for (field, value) in occurrences(context, NAME, Some(&context.settings.name)) {
            if !claimed.contains_key(&field) {
                compute(field, NAME, value, &scheme, plan);
            }
        }
    }
    Ok(())
}

fn compute(field: FieldRef, label: &str, written: &str, scheme: &Scheme, plan: &mut Plan) {
    if scheme.0.value != written {
        let piece = release_names::piece_of_scheme(
            scheme,
            format!("{{{{ value of the label {label} }}}}"),
            plan,
        );
        plan.edit(field, Operation::Part(0..written.len(), piece));
    }
}

/// Each field that gives a label its value or selects by that, with the value.
fn occurrences<'a>(
    context: &Context<'a>,
    label: &str,
    wanted: Option<&str>,
) -> Vec<(FieldRef, &'a str)> {
    let mut found = Vec::new();
    for (index, object) in context.templated() {
        object.root.walk(&mut |path, node| {
            match path.keys().next_back() {
                Some(map) if LABEL_MAPS.contains(&map) => found
                    .extend(node[label].as_str().map(|value| (index.at(path.key(label)), value))),
                Some("matchExpressions") if node["key"].text() == label => {
                    let values = node["values"].items().iter().enumerate();
                    found.extend(
                        values.map(|(at, value)| {
                            (index.at(path.key("values").index(at)), value.text())
                        }),
                    );
                }
                _ => {}
            }
            !words::is_schema(object, path)
        });
    }
    found.retain(|(_, value)| wanted.is_none_or(|wanted| wanted == *value));
    found
}

/// Labels pods with their release, and selects by that too. Otherwise two releases in one
/// namespace would answer each other's Services.
pub fn separate_pods(context: &Context, plan: &mut Plan) {
    const INSTANCE: &str = "app.kubernetes.io/instance";
    let is_taken = context
        .workloads
        .iter()
        .any(|workload| workload.pod_field("metadata.labels").get(INSTANCE).is_some());
    let label = if is_taken { "helm.sh/release" } else { INSTANCE };
    let release = Piece::release("Release.Name");
    let instance = Piece {
        expr: Formula::Root.through("instance").reading([release.expr.clone()]),
        ..release
    };
    let mut add = |field: FieldRef, is_guaranteed: bool| {
        plan.set(field.clone(), Content::Text(instance.clone()));
        if is_guaranteed {
            plan.edit(field, Operation::Guarantee { needed_by: None });
        }
    };
    for workload in &context.workloads {
        add(selectors::pod_label(workload, label), true);
        if workload.object.root["spec"]["selector"].is_map() {
            add(workload.index.field("spec.selector.matchLabels").key(label), true);
        }
    }
    for (selector, _) in selectors::pod_selectors(context) {
        add(selector.key(label), false);
    }
}
