//! Where pods, and references to other objects, live in the kinds that we know.

use super::{
    API_SERVICE, CRD, Id, Kind, MUTATING_WEBHOOKS, Object, ROLE_BINDING, VALIDATING_WEBHOOKS,
};

use crate::yaml::{Node, Path};

/// A kind that runs pods, and gets values of its own.
#[derive(Debug)]
pub struct WorkloadKind {
    pub name: &'static str,
    groups: &'static [&'static str],
    pub pod_template: &'static str,
    pub has_replicas: bool,
}

/// The kinds are in the order in which they claim a value key that several want.
pub const WORKLOAD_KINDS: [WorkloadKind; 5] = [
    WorkloadKind {
        name: "Deployment",
        groups: &["apps", "extensions"],
        pod_template: "spec.template",
        has_replicas: true,
    },
    WorkloadKind {
        name: "StatefulSet",
        groups: &["apps"],
        pod_template: "spec.template",
        has_replicas: true,
    },
    WorkloadKind {
        name: "DaemonSet",
        groups: &["apps", "extensions"],
        pod_template: "spec.template",
        has_replicas: false,
    },
    WorkloadKind {
        name: "CronJob",
        groups: &["batch"],
        pod_template: "spec.jobTemplate.spec.template",
        has_replicas: false,
    },
    WorkloadKind {
        name: "Job",
        groups: &["batch"],
        pod_template: "spec.template",
        has_replicas: false,
    },
];

pub fn workload_kind(id: &Id) -> Option<&'static WorkloadKind> {
    WORKLOAD_KINDS
        .iter()
        .find(|kind| kind.name == id.kind && kind.groups.contains(&id.group.as_str()))
}

/// `None` if the object is not a workload.
pub fn pod_template(object: &Object) -> Option<&Node> {
    Some(object.root.at(&Path::of(workload_kind(&object.id)?.pod_template)))
}

/// The fields of a pod spec that list containers.
pub const CONTAINER_LISTS: [&str; 2] = ["containers", "initContainers"];

/// The fields that hold labels, or select by them.
pub const LABEL_MAPS: [&str; 5] =
    ["labels", "matchLabels", "nodeSelector", "podLabels", "selector"];

/// Maps with a `service` for the API server to call, and a `caBundle` to trust it by.
const CLIENT_CONFIGS: [(Kind, &str); 5] = [
    (MUTATING_WEBHOOKS, "webhooks.*.clientConfig"),
    (VALIDATING_WEBHOOKS, "webhooks.*.clientConfig"),
    (CRD, "spec.conversion.webhook.clientConfig"),
    (CRD, "spec.conversion.webhookClientConfig"),
    (API_SERVICE, "spec"),
];

pub fn client_configs(id: &Id, root: &Node) -> Vec<Path> {
    let patterns = CLIENT_CONFIGS.iter().filter(|(kind, _)| id.is(*kind));
    patterns.flat_map(|(_, pattern)| root.select(pattern)).map(|(path, _)| path).collect()
}

/// Roles that Kubernetes creates in kube-system, and nowhere else.
pub(super) const KUBE_SYSTEM_ROLES: [&str; 6] = [
    "extension-apiserver-authentication-reader",
    "system::leader-locking-kube-controller-manager",
    "system::leader-locking-kube-scheduler",
    "system:controller:bootstrap-signer",
    "system:controller:cloud-provider",
    "system:controller:token-cleaner",
];

/// Whether this is a binding that works in kube-system only.
pub fn binds_kube_system_role(id: &Id, root: &Node) -> bool {
    let role = &root["roleRef"];
    id.is(ROLE_BINDING)
        && role["kind"].text() == "Role"
        && KUBE_SYSTEM_ROLES.contains(&role["name"].text())
}

/// Whether a label selector picks what has these labels.
pub fn selects(selector: &Node, labels: &Node) -> bool {
    let holds = |expression: &Node| {
        let label = labels.get(expression["key"].text());
        let is_listed = label.is_some_and(|label| {
            expression["values"].items().iter().any(|value| value.text() == label.text())
        });
        match expression["operator"].text() {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => label.is_some(),
            _ => label.is_none(),
        }
    };
    selector.is_map()
        && selector["matchLabels"]
            .entries()
            .iter()
            .all(|(key, value)| labels[key.as_str()] == *value)
        && selector["matchExpressions"].items().iter().all(holds)
}

/// Whether a Service selects the pods of a workload.
pub fn serves(service: &Object, workload: &Object) -> bool {
    let labels = &service.root["spec"]["selector"];
    let has_all = |pod: &Node| {
        labels
            .entries()
            .iter()
            .all(|(key, value)| pod["metadata"]["labels"][key.as_str()] == *value)
    };
    labels.has_children()
        && service.id.namespace == workload.id.namespace
        && pod_template(workload).is_some_and(has_all)
}
