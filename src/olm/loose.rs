//! The objects that are shipped as files beside the ClusterServiceVersion.

use super::concerns::{Concern, LOST_OBJECT, LOST_WORKLOAD, MADE_BY_OLM, MOVED};
use super::draft::Draft;
use crate::kube::{self, Manifests, Object, Scopes};
use crate::project::mentions;
use crate::support::diagnostic::{Error, Lint, Result, Severity};
use crate::yaml::Path;

/// The kinds that a bundle may hold, by group.
const ALLOWED: [(&str, &str); 9] = [
    ("", "ConfigMap Secret Service ServiceAccount"),
    (kube::CRD.group, "CustomResourceDefinition"),
    (kube::MONITORING_GROUP, "PodMonitor PrometheusRule ServiceMonitor"),
    (kube::RBAC_GROUP, "ClusterRole ClusterRoleBinding Role RoleBinding"),
    ("autoscaling.k8s.io", "VerticalPodAutoscaler"),
    (
        "console.openshift.io",
        "ConsoleCLIDownload ConsoleLink ConsolePlugin ConsoleQuickStart ConsoleYAMLSample",
    ),
    ("networking.k8s.io", "NetworkPolicy"),
    ("policy", "PodDisruptionBudget"),
    ("scheduling.k8s.io", "PriorityClass"),
];

const FIXED_NAMESPACE: Concern = Concern {
    lint: Lint::BundleNamespace,
    severity: Severity::Advice,
    problem: "these name the manifests' namespace, but whoever installs a bundle chooses its namespace",
    fix: "use the pod's own namespace, or rules in place of a binding to another's role; or ask for this one with the base's annotation operatorframework.io/suggested-namespace",
};

const OPTION_LEFT_OUT: Concern = Concern {
    lint: Lint::BundleDropsObject,
    severity: Severity::StopsRelease,
    problem: "a bundle has no options, so it lacks these although they start out on",
    fix: "set `manifests` under [bundle] to a kustomization that includes them",
};

pub fn sort_out(draft: &mut Draft) -> Result<()> {
    for (index, mut object) in std::mem::take(&mut draft.objects) {
        let allows = |(group, kinds): &(&str, &str)| {
            *group == object.id.group && kinds.split(' ').any(|kind| kind == object.id.kind)
        };
        if draft.analysis.manifests.is_main_namespace_object(&object) {
            draft.concerns.of_object(&MADE_BY_OLM, &object);
        } else if kube::workload_kind(&object.id).is_some()
            || object.id.kind == "Pod" && object.id.group.is_empty()
        {
            draft.concerns.of_object(&LOST_WORKLOAD, &object);
        } else if !ALLOWED.iter().any(allows) {
            draft.concerns.of_object(&LOST_OBJECT, &object);
        } else {
            if object.id.namespace.is_some() {
                draft.concerns.of_object(&MOVED, &object);
            }
            object.root.remove_at(&Path::of("metadata.namespace"));
            draft.objects.insert(index, object);
        }
    }
    // OLM overwrites the Service in a CRD's conversion.
    let others = draft.objects.values().filter(|object| !object.is(kube::CRD)).cloned().collect();
    warn_of_fixed_namespace(draft, others)?;

    let options = &draft.analysis.settings.rules.options.values;
    for option in options
        .iter()
        .filter(|option| option.default != option.off && draft.settings.inputs.is_empty())
    {
        draft.concerns.add(
            &OPTION_LEFT_OUT,
            option.key.value.to_string(),
            option.key.place.clone(),
        );
    }
    Ok(())
}

/// `objects` are as the bundle has them.
pub fn warn_of_fixed_namespace(draft: &mut Draft, objects: Vec<Object>) -> Result<()> {
    let Some(namespace) = &draft.analysis.manifests.namespace else { return Ok(()) };
    let held = Manifests::new(objects, Some(namespace.clone()), Scopes::default())?;
    for mention in mentions::find(&held, namespace) {
        let (object, path) = (&held[mention.field.object], &mention.field.path);
        if mention.follows() && *path != Path::of("metadata.namespace") {
            draft.concerns.of_field(&FIXED_NAMESPACE, object, path, &path.to_string());
        }
    }
    Ok(())
}

/// The error for two objects that only their namespaces tell apart.
pub fn collision(first: &Object, second: &Object) -> Error {
    Error::input(format!(
        "{} and {} would be one in a bundle, which has no namespaces",
        first.id, second.id
    ))
    .at(first.place())
    .at(second.place())
    .help("rename one, or list it in `exclude` under [bundle]")
}
