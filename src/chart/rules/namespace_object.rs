//! Protects Namespaces from `helm uninstall`, and reports what the main one loses by being left to Helm.

use super::Context;
use super::metadata::keep_on_uninstall;
use crate::chart::NamespaceMark;
use crate::chart::plan::{Formula, Plan};
use crate::kube::{self, NAMESPACE_NAME_LABEL, Object};
use crate::support::diagnostic::{Lint, Result, Warning, listing};

/// Labels and annotations that only describe: nothing acts on them unless it selects by them.
const DESCRIPTIVE: [&str; 7] =
    ["app", "chart", "control-plane", "heritage", "name", "release", "version"];
const DESCRIPTIVE_PREFIXES: [&str; 4] =
    ["app.kubernetes.io/", "helm.sh/", "kubectl.kubernetes.io/", "meta.helm.sh/"];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for (index, object) in context.of_kind(kube::NAMESPACE) {
        if context.manifests.is_main_namespace_object(object) {
            report_marks(context, object, plan);
        }
        keep_on_uninstall(index, Formula::ALWAYS, plan);
    }
    Ok(())
}

fn report_marks(context: &Context, namespace: &Object, plan: &mut Plan) {
    let matters = |key: &str| {
        let describes = DESCRIPTIVE.contains(&key)
            || DESCRIPTIVE_PREFIXES.iter().any(|prefix| key.starts_with(prefix));
        key != NAMESPACE_NAME_LABEL && (!describes || is_selected_by(context, key))
    };
    for (verb, marks) in [("label", namespace.labels()), ("annotate", namespace.annotations())] {
        for (key, value) in marks.entries().iter().filter(|(key, _)| matters(key)) {
            let value = value
                .as_str()
                .map_or_else(|| serde_json::Value::from(value).to_string(), str::to_owned);
            let follows = value == namespace.id.name;
            plan.notes.namespace_marks.push(NamespaceMark {
                verb,
                key: key.to_string(),
                value,
                follows,
            });
        }
    }
    if !plan.notes.namespace_marks.is_empty() {
        let marks = listing(
            plan.notes.namespace_marks.iter().map(|mark| format!("{}={}", mark.key, mark.value)),
        );
        let message = format!(
            "Helm owns the namespace {}, so the chart cannot give it {marks}",
            namespace.id.name
        );
        plan.warnings.push(
            Warning::new(Lint::NamespaceLabels, message)
                .at(namespace.place())
                .help("whoever installs must set these; the chart's NOTES.txt tells them how"),
        );
    }
}

fn is_selected_by(context: &Context, label: &str) -> bool {
    context.objects(|object| !object.is(kube::CRD)).any(|(_, object)| {
        object.root.any(&|node| {
            let selector = &node["namespaceSelector"];
            selector["matchLabels"].get(label).is_some()
                || selector["matchExpressions"]
                    .items()
                    .iter()
                    .any(|expression| expression["key"].text() == label)
        })
    })
}
