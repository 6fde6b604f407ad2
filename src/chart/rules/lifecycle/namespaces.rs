//! Namespaces are kept, may exist already, and have to have the labels that something depends on.

use serde_json::json;

use super::kept::keep;
use super::{has_cluster, managed, step};
use crate::chart::plan::{Content, Formula, Input, Plan, Purpose};
use crate::chart::rules::{Context, metadata};
use crate::chart::template::Piece;
use crate::chart::{NamespaceMark, Placement, ValueSpec};
use crate::helm::Key;
use crate::kube::{self, Id, NAMESPACE_NAME_LABEL, Object, ObjectIdx, POD_SECURITY, Shape};
use crate::project::webhooks::spares_by_name;
use crate::support::diagnostic::{Lint, Warning, listing};
use crate::yaml::Node;

/// Labels and annotations that only describe: nothing acts on them unless it selects by them.
const DESCRIPTIVE: [&str; 7] =
    ["app", "chart", "control-plane", "heritage", "name", "release", "version"];
const DESCRIPTIVE_PREFIXES: [&str; 4] =
    ["app.kubernetes.io/", "helm.sh/", "kubectl.kubernetes.io/", "meta.helm.sh/"];

pub fn all(context: &Context) -> Vec<ObjectIdx> {
    managed(context, |object| object.is(kube::NAMESPACE))
}

pub fn keep_and_share(context: &Context, index: ObjectIdx, plan: &mut Plan) {
    treat(index, &required_labels(context, &context.manifests[index]), plan);
}

fn treat(namespace: ObjectIdx, required: &[&str], plan: &mut Plan) {
    keep(namespace, Formula::ALWAYS, plan);
    step(namespace, "shared", Formula::ALWAYS, plan);
    if !required.is_empty() {
        let description = "Refuse a namespace that lacks the labels which Pod Security or a selector of \
            the chart depends on, where the chart cannot set them.";
        let spec = ValueSpec::new(Key::of("namespaceLabels.required"), Shape::Bool, description);
        let is_on = plan.declare(spec.with_default(true));
        let labels = Formula::strings(required.iter().copied());
        step(
            namespace,
            "labelled",
            Formula::call("ternary", vec![labels, Formula::NULL, is_on]),
            plan,
        );
    }
}

/// Adds a Namespace that the manifests lack.
pub fn add(name: &str, required: &[&str], plan: &mut Plan) -> ObjectIdx {
    let kind = kube::NAMESPACE.name;
    let id = Id { kind: kind.into(), name: name.into(), group: String::new(), namespace: None };
    let skeleton = json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}});
    let object = plan.add(Node::from(&skeleton), Purpose::Object(id, Placement::Template));
    treat(object, required, plan);
    metadata::add_common(object, plan);
    object
}

/// The main Namespace is Helm's. On a cluster, the chart gives it what matters, if it can.
pub fn mark_the_main_one(context: &Context, name: &Piece<Input>, plan: &mut Plan) {
    let mut objects = context.objects(|object| context.manifests.is_main_namespace_object(object));
    let Some((index, namespace)) = objects.next() else { return };
    let required = required_labels(context, namespace);
    let marks = marks(context, namespace);
    let optional = marks.iter().filter(|mark| {
        !required.contains(&&*mark.key) && !is_selected_by(context, &mark.key, |_| true)
    });
    let optional = listing(optional.map(|mark| format!("{}={}", mark.key, mark.value)));
    if !optional.is_empty() {
        let message =
            format!("the chart can only set {optional} on a namespace that Helm 4 creates");
        let help =
            "NOTES.txt tells other installers how to; nothing in the manifests depends on these";
        plan.warnings
            .push(Warning::new(Lint::NamespaceLabels, message).at(namespace.place()).help(help));
    }
    if !marks.is_empty() && !context.placement(index).is_templated() {
        let object = add(&namespace.id.name, &required, plan);
        plan.set(object.field("metadata.name"), Content::Text(name.clone()));
        for NamespaceMark { verb, key, value, follows } in &marks {
            let map = if *verb == "label" { "metadata.labels" } else { "metadata.annotations" };
            let content = if *follows {
                Content::Text(name.clone())
            } else {
                Content::Literal(value.as_str().into())
            };
            plan.set(object.field(map).key(key), content);
        }
        plan.only_when(object, has_cluster());
        step(object, "releaseNamespace", Formula::ALWAYS, plan);
    }
    plan.notes.namespace_marks = marks;
}

/// The labels and annotations of a Namespace that do more than describe it.
fn marks(context: &Context, namespace: &Object) -> Vec<NamespaceMark> {
    let matters = |key: &str| {
        let describes = DESCRIPTIVE.contains(&key)
            || DESCRIPTIVE_PREFIXES.iter().any(|prefix| key.starts_with(prefix));
        key != NAMESPACE_NAME_LABEL && (!describes || is_selected_by(context, key, |_| true))
    };
    let mut marks = Vec::new();
    for (verb, map) in [("label", namespace.labels()), ("annotate", namespace.annotations())] {
        for (key, value) in map.entries().iter().filter(|(key, _)| matters(key)) {
            let value =
                value.scalar_text().unwrap_or_else(|| serde_json::Value::from(value).to_string());
            marks.push(NamespaceMark {
                verb,
                key: key.to_string(),
                follows: value == namespace.id.name,
                value,
            });
        }
    }
    marks
}

/// A selector that spares the namespace by name does not need its labels.
fn required_labels<'a>(context: &Context, namespace: &'a Object) -> Vec<&'a str> {
    let needs_labels = |selector: &Node| !spares_by_name(selector, &namespace.id.name);
    let labels = namespace.labels().keys().filter(|key| *key != NAMESPACE_NAME_LABEL);
    labels
        .filter(|key| *key == POD_SECURITY || is_selected_by(context, key, needs_labels))
        .collect()
}

fn is_selected_by(context: &Context, label: &str, is_such: impl Fn(&Node) -> bool) -> bool {
    context.objects(|object| !object.is(kube::CRD)).any(|(_, object)| {
        object.root.any(&|node| {
            let selector = &node["namespaceSelector"];
            let mut expressions = selector["matchExpressions"].items().iter();
            let has_label = selector["matchLabels"].get(label).is_some()
                || expressions.any(|expression| expression["key"].text() == label);
            has_label && is_such(selector)
        })
    })
}
