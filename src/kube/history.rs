//! The objects that every cluster has, and the APIs that Kubernetes has removed.

/// An API version, the kinds that left it (all, if none are named), and the release that removed them.
/// A row for some kinds comes before the row for the rest.
#[rustfmt::skip]
const REMOVED: [(&str, &str, &str); 24] = [
    ("admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration ValidatingWebhookConfiguration", "1.22"),
    ("apiextensions.k8s.io/v1beta1", "", "1.22"), ("apiregistration.k8s.io/v1beta1", "", "1.22"),
    ("apps/v1beta1", "", "1.16"), ("apps/v1beta2", "", "1.16"),
    ("autoscaling/v2beta1", "", "1.25"), ("autoscaling/v2beta2", "", "1.26"), ("batch/v1beta1", "", "1.25"),
    ("certificates.k8s.io/v1beta1", "CertificateSigningRequest", "1.22"), ("coordination.k8s.io/v1beta1", "Lease", "1.22"),
    ("discovery.k8s.io/v1beta1", "", "1.25"), ("events.k8s.io/v1beta1", "", "1.25"),
    ("extensions/v1beta1", "Ingress", "1.22"), ("extensions/v1beta1", "", "1.16"),
    ("flowcontrol.apiserver.k8s.io/v1beta1", "", "1.26"), ("flowcontrol.apiserver.k8s.io/v1beta2", "", "1.29"),
    ("flowcontrol.apiserver.k8s.io/v1beta3", "", "1.32"), ("networking.k8s.io/v1beta1", "Ingress IngressClass", "1.22"),
    ("node.k8s.io/v1beta1", "", "1.25"), ("policy/v1beta1", "", "1.25"), ("rbac.authorization.k8s.io/v1beta1", "", "1.22"),
    ("scheduling.k8s.io/v1beta1", "", "1.22"), ("storage.k8s.io/v1beta1", "CSIStorageCapacity", "1.27"),
    ("storage.k8s.io/v1beta1", "CSIDriver CSINode StorageClass VolumeAttachment", "1.22"),
];

/// The Kubernetes release that stopped serving a kind at an API version.
pub fn removed_in(api_version: &str, kind: &str) -> Option<&'static str> {
    let applies = |(api, kinds, _): &&(&str, &str, &str)| {
        *api == api_version && (kinds.is_empty() || kinds.split(' ').any(|removed| removed == kind))
    };
    REMOVED.iter().find(applies).map(|(.., release)| *release)
}

/// Whether Kubernetes itself makes an account or role of this name.
pub fn is_in_every_cluster(kind: &str, name: &str) -> bool {
    match kind {
        "ServiceAccount" => name == "default" || name.is_empty(),
        "ClusterRole" => {
            name.starts_with("system:")
                || ["admin", "cluster-admin", "edit", "view"].contains(&name)
        }
        "Role" => super::fields::KUBE_SYSTEM_ROLES.contains(&name),
        _ => false,
    }
}
