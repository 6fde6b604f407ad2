//! The API of Kubernetes 1.34, from its OpenAPI document. `scripts/kubernetes-api` writes this file.

use super::Scope::{self, Cluster, Namespaced};
use super::Shape::{self, Bool, Either, IntOrString, List, Map, Number, Str, Struct};

/// Each kind, with its group, its resource and its scope.
#[rustfmt::skip]
pub const KINDS: &[(&str, &str, &str, Scope)] = &[
    ("", "Binding", "bindings", Namespaced),
    ("", "ComponentStatus", "componentstatuses", Cluster),
    ("", "ConfigMap", "configmaps", Namespaced),
    ("", "Endpoints", "endpoints", Namespaced),
    ("", "Event", "events", Namespaced),
    ("", "LimitRange", "limitranges", Namespaced),
    ("", "Namespace", "namespaces", Cluster),
    ("", "Node", "nodes", Cluster),
    ("", "PersistentVolume", "persistentvolumes", Cluster),
    ("", "PersistentVolumeClaim", "persistentvolumeclaims", Namespaced),
    ("", "Pod", "pods", Namespaced),
    ("", "PodTemplate", "podtemplates", Namespaced),
    ("", "ReplicationController", "replicationcontrollers", Namespaced),
    ("", "ResourceQuota", "resourcequotas", Namespaced),
    ("", "Secret", "secrets", Namespaced),
    ("", "Service", "services", Namespaced),
    ("", "ServiceAccount", "serviceaccounts", Namespaced),
    ("admissionregistration.k8s.io", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", Cluster),
    ("admissionregistration.k8s.io", "ValidatingAdmissionPolicy", "validatingadmissionpolicies", Cluster),
    ("admissionregistration.k8s.io", "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings", Cluster),
    ("admissionregistration.k8s.io", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", Cluster),
    ("apiextensions.k8s.io", "CustomResourceDefinition", "customresourcedefinitions", Cluster),
    ("apiregistration.k8s.io", "APIService", "apiservices", Cluster),
    ("apps", "ControllerRevision", "controllerrevisions", Namespaced),
    ("apps", "DaemonSet", "daemonsets", Namespaced),
    ("apps", "Deployment", "deployments", Namespaced),
    ("apps", "ReplicaSet", "replicasets", Namespaced),
    ("apps", "StatefulSet", "statefulsets", Namespaced),
    ("authentication.k8s.io", "SelfSubjectReview", "selfsubjectreviews", Cluster),
    ("authentication.k8s.io", "TokenReview", "tokenreviews", Cluster),
    ("authorization.k8s.io", "LocalSubjectAccessReview", "localsubjectaccessreviews", Namespaced),
    ("authorization.k8s.io", "SelfSubjectAccessReview", "selfsubjectaccessreviews", Cluster),
    ("authorization.k8s.io", "SelfSubjectRulesReview", "selfsubjectrulesreviews", Cluster),
    ("authorization.k8s.io", "SubjectAccessReview", "subjectaccessreviews", Cluster),
    ("autoscaling", "HorizontalPodAutoscaler", "horizontalpodautoscalers", Namespaced),
    ("batch", "CronJob", "cronjobs", Namespaced),
    ("batch", "Job", "jobs", Namespaced),
    ("certificates.k8s.io", "CertificateSigningRequest", "certificatesigningrequests", Cluster),
    ("coordination.k8s.io", "Lease", "leases", Namespaced),
    ("discovery.k8s.io", "EndpointSlice", "endpointslices", Namespaced),
    ("events.k8s.io", "Event", "events", Namespaced),
    ("flowcontrol.apiserver.k8s.io", "FlowSchema", "flowschemas", Cluster),
    ("flowcontrol.apiserver.k8s.io", "PriorityLevelConfiguration", "prioritylevelconfigurations", Cluster),
    ("networking.k8s.io", "IPAddress", "ipaddresses", Cluster),
    ("networking.k8s.io", "Ingress", "ingresses", Namespaced),
    ("networking.k8s.io", "IngressClass", "ingressclasses", Cluster),
    ("networking.k8s.io", "NetworkPolicy", "networkpolicies", Namespaced),
    ("networking.k8s.io", "ServiceCIDR", "servicecidrs", Cluster),
    ("node.k8s.io", "RuntimeClass", "runtimeclasses", Cluster),
    ("policy", "PodDisruptionBudget", "poddisruptionbudgets", Namespaced),
    ("rbac.authorization.k8s.io", "ClusterRole", "clusterroles", Cluster),
    ("rbac.authorization.k8s.io", "ClusterRoleBinding", "clusterrolebindings", Cluster),
    ("rbac.authorization.k8s.io", "Role", "roles", Namespaced),
    ("rbac.authorization.k8s.io", "RoleBinding", "rolebindings", Namespaced),
    ("resource.k8s.io", "DeviceClass", "deviceclasses", Cluster),
    ("resource.k8s.io", "ResourceClaim", "resourceclaims", Namespaced),
    ("resource.k8s.io", "ResourceClaimTemplate", "resourceclaimtemplates", Namespaced),
    ("resource.k8s.io", "ResourceSlice", "resourceslices", Cluster),
    ("scheduling.k8s.io", "PriorityClass", "priorityclasses", Cluster),
    ("storage.k8s.io", "CSIDriver", "csidrivers", Cluster),
    ("storage.k8s.io", "CSINode", "csinodes", Cluster),
    ("storage.k8s.io", "CSIStorageCapacity", "csistoragecapacities", Namespaced),
    ("storage.k8s.io", "StorageClass", "storageclasses", Cluster),
    ("storage.k8s.io", "VolumeAttachment", "volumeattachments", Cluster),
    ("storage.k8s.io", "VolumeAttributesClass", "volumeattributesclasses", Cluster),
];

/// The field by which the items of each list are merged. A list may have two, in different kinds.
#[rustfmt::skip]
pub const MERGE_KEYS: &[(&str, &str)] = &[
    ("containers", "name"),
    ("drivers", "name"),
    ("env", "name"),
    ("ephemeralContainers", "name"),
    ("hostAliases", "ip"),
    ("imagePullSecrets", "name"),
    ("initContainers", "name"),
    ("matchConditions", "name"),
    ("ownerReferences", "uid"),
    ("ports", "containerPort"),
    ("ports", "port"),
    ("resourceClaims", "name"),
    ("schedulingGates", "name"),
    ("secrets", "name"),
    ("topologySpreadConstraints", "topologyKey"),
    ("variables", "name"),
    ("volumeDevices", "devicePath"),
    ("volumeMounts", "mountPath"),
    ("volumes", "name"),
    ("webhooks", "name"),
    ("x-kubernetes-validations", "rule"),
];

#[rustfmt::skip]
pub const RESOURCES: Shape = Struct("resources", &[
    ("claims", List(&Shape::OBJECT)), ("limits", Map(&Either(&Str, &Number))), ("requests", Map(&Either(&Str, &Number))),
]);

#[rustfmt::skip]
pub const EXEC_ACTION: Shape = Struct("execAction", &[
    ("command", List(&Str)),
]);

#[rustfmt::skip]
pub const GRPC_ACTION: Shape = Struct("grpcAction", &[
    ("port", Shape::COUNT), ("service", Str),
]);

#[rustfmt::skip]
pub const HTTP_GET_ACTION: Shape = Struct("httpGetAction", &[
    ("host", Str), ("httpHeaders", List(&Shape::OBJECT)), ("path", Str),
    ("port", IntOrString), ("scheme", Str),
]);

#[rustfmt::skip]
pub const TCP_SOCKET_ACTION: Shape = Struct("tcpSocketAction", &[
    ("host", Str), ("port", IntOrString),
]);

#[rustfmt::skip]
pub const PROBE: Shape = Struct("probe", &[
    ("exec", EXEC_ACTION), ("failureThreshold", Shape::COUNT), ("grpc", GRPC_ACTION),
    ("httpGet", HTTP_GET_ACTION), ("initialDelaySeconds", Shape::COUNT), ("periodSeconds", Shape::COUNT),
    ("successThreshold", Shape::COUNT), ("tcpSocket", TCP_SOCKET_ACTION), ("terminationGracePeriodSeconds", Shape::COUNT),
    ("timeoutSeconds", Shape::COUNT),
]);

#[rustfmt::skip]
pub const APP_ARMOR_PROFILE: Shape = Struct("appArmorProfile", &[
    ("localhostProfile", Str), ("type", Str),
]);

#[rustfmt::skip]
pub const SECCOMP_PROFILE: Shape = Struct("seccompProfile", &[
    ("localhostProfile", Str), ("type", Str),
]);

#[rustfmt::skip]
pub const CAPABILITIES: Shape = Struct("capabilities", &[
    ("add", List(&Str)), ("drop", List(&Str)),
]);

#[rustfmt::skip]
pub const SECURITY_CONTEXT: Shape = Struct("securityContext", &[
    ("allowPrivilegeEscalation", Bool), ("appArmorProfile", APP_ARMOR_PROFILE), ("capabilities", CAPABILITIES),
    ("privileged", Bool), ("procMount", Str), ("readOnlyRootFilesystem", Bool),
    ("runAsGroup", Shape::COUNT), ("runAsNonRoot", Bool), ("runAsUser", Shape::COUNT),
    ("seLinuxOptions", Shape::OBJECT), ("seccompProfile", SECCOMP_PROFILE), ("windowsOptions", Shape::OBJECT),
]);

#[rustfmt::skip]
pub const POD_SECURITY_CONTEXT: Shape = Struct("podSecurityContext", &[
    ("appArmorProfile", APP_ARMOR_PROFILE), ("fsGroup", Shape::COUNT), ("fsGroupChangePolicy", Str),
    ("runAsGroup", Shape::COUNT), ("runAsNonRoot", Bool), ("runAsUser", Shape::COUNT),
    ("seLinuxChangePolicy", Str), ("seLinuxOptions", Shape::OBJECT), ("seccompProfile", SECCOMP_PROFILE),
    ("supplementalGroups", List(&Shape::COUNT)), ("supplementalGroupsPolicy", Str), ("sysctls", List(&Shape::OBJECT)),
    ("windowsOptions", Shape::OBJECT),
]);

#[rustfmt::skip]
pub const TOLERATION: Shape = Struct("toleration", &[
    ("effect", Str), ("key", Str), ("operator", Str),
    ("tolerationSeconds", Shape::INTEGER), ("value", Str),
]);

#[rustfmt::skip]
pub const AFFINITY: Shape = Struct("affinity", &[
    ("nodeAffinity", Shape::OBJECT), ("podAffinity", Shape::OBJECT), ("podAntiAffinity", Shape::OBJECT),
]);

#[rustfmt::skip]
pub const LABEL_SELECTOR: Shape = Struct("labelSelector", &[
    ("matchExpressions", List(&Shape::OBJECT)), ("matchLabels", Map(&Str)),
]);

#[rustfmt::skip]
pub const TOPOLOGY_SPREAD_CONSTRAINT: Shape = Struct("topologySpreadConstraint", &[
    ("labelSelector", LABEL_SELECTOR), ("matchLabelKeys", List(&Str)), ("maxSkew", Shape::COUNT),
    ("minDomains", Shape::COUNT), ("nodeAffinityPolicy", Str), ("nodeTaintsPolicy", Str),
    ("topologyKey", Str), ("whenUnsatisfiable", Str),
]);

#[rustfmt::skip]
pub const DNS_CONFIG: Shape = Struct("dnsConfig", &[
    ("nameservers", List(&Str)), ("options", List(&Shape::OBJECT)), ("searches", List(&Str)),
]);

#[rustfmt::skip]
pub const VOLUME_MOUNT: Shape = Struct("volumeMount", &[
    ("mountPath", Str), ("mountPropagation", Str), ("name", Str),
    ("readOnly", Bool), ("recursiveReadOnly", Str), ("subPath", Str),
    ("subPathExpr", Str),
]);

#[rustfmt::skip]
pub const POLICY_RULE: Shape = Struct("policyRule", &[
    ("apiGroups", List(&Str)), ("nonResourceURLs", List(&Str)), ("resourceNames", List(&Str)),
    ("resources", List(&Str)), ("verbs", List(&Str)),
]);

#[rustfmt::skip]
pub const HOST_ALIAS: Shape = Struct("hostAlias", &[
    ("hostnames", List(&Str)), ("ip", Str),
]);

#[rustfmt::skip]
pub const PULL_SECRET: Shape = Struct("pullSecret", &[
    ("name", Str),
]);
