//! The kinds that we know: their scope and their role in a chart.

use self::Scope::{Cluster, Namespaced};
use super::api;

/// A kind and its API group.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Kind {
    pub group: &'static str,
    pub name: &'static str,
}

const fn kind(group: &'static str, name: &'static str) -> Kind {
    Kind { group, name }
}

pub const CERT_MANAGER_GROUP: &str = "cert-manager.io";
pub const MONITORING_GROUP: &str = "monitoring.coreos.com";
pub const RBAC_GROUP: &str = "rbac.authorization.k8s.io";
const GATEWAY_GROUP: &str = "gateway.networking.k8s.io";
const ADMISSION_GROUP: &str = "admissionregistration.k8s.io";

pub const API_SERVICE: Kind = kind("apiregistration.k8s.io", "APIService");
pub const AUTOSCALER: Kind = kind("autoscaling", "HorizontalPodAutoscaler");
pub const CERTIFICATE: Kind = kind(CERT_MANAGER_GROUP, "Certificate");
pub const CLAIM: Kind = kind("", "PersistentVolumeClaim");
pub const CLUSTER_ROLE: Kind = kind(RBAC_GROUP, "ClusterRole");
pub const CLUSTER_ROLE_BINDING: Kind = kind(RBAC_GROUP, "ClusterRoleBinding");
pub const CLUSTER_SERVICE_VERSION: Kind = kind("operators.coreos.com", "ClusterServiceVersion");
pub const CONFIG_MAP: Kind = kind("", "ConfigMap");
pub const CRD: Kind = kind("apiextensions.k8s.io", "CustomResourceDefinition");
pub const DEPLOYMENT: Kind = kind("apps", "Deployment");
pub const DISRUPTION_BUDGET: Kind = kind("policy", "PodDisruptionBudget");
pub const JOB: Kind = kind("batch", "Job");
pub const MUTATING_WEBHOOKS: Kind = kind(ADMISSION_GROUP, "MutatingWebhookConfiguration");
pub const NAMESPACE: Kind = kind("", "Namespace");
pub const NETWORK_POLICY: Kind = kind("networking.k8s.io", "NetworkPolicy");
pub const ROLE: Kind = kind(RBAC_GROUP, "Role");
pub const ROLE_BINDING: Kind = kind(RBAC_GROUP, "RoleBinding");
pub const SCORECARD: Kind = kind("scorecard.operatorframework.io", "Configuration");
pub const SECRET: Kind = kind("", "Secret");
pub const SERVICE: Kind = kind("", "Service");
pub const SERVICE_ACCOUNT: Kind = kind("", "ServiceAccount");
pub const SERVICE_MONITOR: Kind = kind(MONITORING_GROUP, "ServiceMonitor");
pub const VALIDATING_WEBHOOKS: Kind = kind(ADMISSION_GROUP, "ValidatingWebhookConfiguration");
pub const VOLUME: Kind = kind("", "PersistentVolume");

/// Deleting an object of one of these kinds deletes the data that it holds.
pub const DATA_KINDS: [Kind; 4] = [CLAIM, CRD, NAMESPACE, VOLUME];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Namespaced,
    Cluster,
}

/// What [`api::KINDS`] lacks: kinds that are gone, those that are not served by default, and those of common add-ons.
#[rustfmt::skip]
const OTHER_KINDS: &[(&str, &str, &str, Scope)] = &[
    (ADMISSION_GROUP, "MutatingAdmissionPolicy", "mutatingadmissionpolicies", Cluster),
    (ADMISSION_GROUP, "MutatingAdmissionPolicyBinding", "mutatingadmissionpolicybindings", Cluster),
    (CERT_MANAGER_GROUP, "Certificate", "certificates", Namespaced),
    (CERT_MANAGER_GROUP, "ClusterIssuer", "clusterissuers", Cluster),
    (CERT_MANAGER_GROUP, "Issuer", "issuers", Namespaced),
    ("certificates.k8s.io", "ClusterTrustBundle", "clustertrustbundles", Cluster),
    ("extensions", "DaemonSet", "daemonsets", Namespaced),
    ("extensions", "Deployment", "deployments", Namespaced),
    ("extensions", "Ingress", "ingresses", Namespaced),
    ("extensions", "NetworkPolicy", "networkpolicies", Namespaced),
    ("extensions", "PodSecurityPolicy", "podsecuritypolicies", Cluster),
    ("extensions", "ReplicaSet", "replicasets", Namespaced),
    (GATEWAY_GROUP, "Gateway", "gateways", Namespaced),
    (GATEWAY_GROUP, "GatewayClass", "gatewayclasses", Cluster),
    (GATEWAY_GROUP, "GRPCRoute", "grpcroutes", Namespaced),
    (GATEWAY_GROUP, "HTTPRoute", "httproutes", Namespaced),
    (GATEWAY_GROUP, "ReferenceGrant", "referencegrants", Namespaced),
    ("metrics.k8s.io", "NodeMetrics", "nodes", Cluster),
    (MONITORING_GROUP, "PodMonitor", "podmonitors", Namespaced),
    (MONITORING_GROUP, "Probe", "probes", Namespaced),
    (MONITORING_GROUP, "PrometheusRule", "prometheusrules", Namespaced),
    (MONITORING_GROUP, "ServiceMonitor", "servicemonitors", Namespaced),
    ("networking.istio.io", "DestinationRule", "destinationrules", Namespaced),
    ("networking.istio.io", "EnvoyFilter", "envoyfilters", Namespaced),
    ("networking.istio.io", "Gateway", "gateways", Namespaced),
    ("networking.istio.io", "Sidecar", "sidecars", Namespaced),
    ("networking.istio.io", "VirtualService", "virtualservices", Namespaced),
    ("policy", "PodSecurityPolicy", "podsecuritypolicies", Cluster),
    ("security.istio.io", "AuthorizationPolicy", "authorizationpolicies", Namespaced),
    ("security.istio.io", "PeerAuthentication", "peerauthentications", Namespaced),
    ("security.istio.io", "RequestAuthentication", "requestauthentications", Namespaced),
    ("snapshot.storage.k8s.io", "VolumeSnapshotClass", "volumesnapshotclasses", Cluster),
    ("snapshot.storage.k8s.io", "VolumeSnapshotContent", "volumesnapshotcontents", Cluster),
];

/// The folders of a chart, each with the known kinds that go there.
#[rustfmt::skip]
const FOLDERS: &[(&str, &str)] = &[
    ("certificates", "Certificate ClusterIssuer Issuer"),
    ("config", "ConfigMap DeviceClass Lease ResourceClaim ResourceClaimTemplate Secret"),
    ("crds", "CustomResourceDefinition"),
    ("monitoring", "PodMonitor Probe PrometheusRule ServiceMonitor"),
    ("namespaces", "Namespace"),
    ("network", "DestinationRule Endpoints EndpointSlice EnvoyFilter Gateway GatewayClass GRPCRoute HTTPRoute Ingress IngressClass \
        IPAddress NetworkPolicy ReferenceGrant Service ServiceCIDR Sidecar VirtualService"),
    ("policies", "AuthorizationPolicy FlowSchema LimitRange MutatingAdmissionPolicy MutatingAdmissionPolicyBinding PeerAuthentication \
        PodDisruptionBudget PodSecurityPolicy PriorityClass PriorityLevelConfiguration RequestAuthentication ResourceQuota \
        RuntimeClass ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding"),
    ("rbac", "ClusterRole ClusterRoleBinding Role RoleBinding ServiceAccount"),
    ("storage", "CSIDriver CSIStorageCapacity PersistentVolume PersistentVolumeClaim StorageClass VolumeAttributesClass"),
    ("webhooks", "APIService MutatingWebhookConfiguration ValidatingWebhookConfiguration"),
    ("workloads", "CronJob DaemonSet Deployment HorizontalPodAutoscaler Job Pod PodTemplate ReplicaSet ReplicationController StatefulSet"),
];

/// Each known kind, with its group, its resource and its scope.
pub fn known_kinds()
-> impl Iterator<Item = &'static (&'static str, &'static str, &'static str, Scope)> {
    api::KINDS.iter().chain(OTHER_KINDS)
}

pub fn scope(group: &str, kind: &str) -> Option<Scope> {
    known_kinds().find(|(of, name, ..)| *name == kind && *of == group).map(|(.., scope)| *scope)
}

fn folder_in_any_group(kind: &str) -> Option<&'static str> {
    FOLDERS
        .iter()
        .find(|(_, kinds)| kinds.split(' ').any(|known| known == kind))
        .map(|(folder, _)| *folder)
}

/// The folder of a chart that objects of this kind go into.
pub fn role(group: &str, kind: &str) -> &'static str {
    scope(group, kind).and_then(|_| folder_in_any_group(kind)).unwrap_or("resources")
}

/// The scope of a kind whose group is not known, as in most references. A kind that manifests never hold,
/// such as `Node`, is more likely a project's own.
pub fn scope_in_any_group(kind: &str) -> Option<Scope> {
    const NEVER_WRITTEN: [&str; 3] = ["Binding", "Event", "Node"];
    known_kinds()
        .find(|(_, name, ..)| *name == kind && !NEVER_WRITTEN.contains(name))
        .map(|(.., scope)| *scope)
}

/// The groups of the API server that are gone, or not served by default.
const OTHER_BUILT_IN_GROUPS: [&str; 4] = [
    "auditregistration.k8s.io",
    "internal.apiserver.k8s.io",
    "settings.k8s.io",
    "storagemigration.k8s.io",
];

/// Whether an API group is part of Kubernetes. That of a CRD has to have a dot.
pub fn is_built_in(group: &str) -> bool {
    !group.contains('.')
        || OTHER_BUILT_IN_GROUPS.contains(&group)
        || api::KINDS.iter().any(|(known, ..)| *known == group)
}

/// Whether a resource of an RBAC rule, such as `secrets` or `deployments/scale`, is of a kind.
pub fn is_resource_of(resource: &str, kind: &str) -> bool {
    let plural = resource.split('/').next().unwrap_or_default();
    if known_kinds().any(|(_, name, resource, _)| *name == kind && *resource == plural) {
        return true;
    }
    let singular = kind.to_lowercase();
    let ending = plural.strip_prefix(singular.trim_end_matches('y'));
    resource == "*" || ending.is_some_and(|ending| ["s", "es", "ies", "ys"].contains(&ending))
}
