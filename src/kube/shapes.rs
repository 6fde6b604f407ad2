//! The shapes of the Kubernetes types that values hold, as of version 1.34.
//!
//! They go one or two levels deep, where most typing mistakes are; the API server checks the rest.

use super::Shape::{self, Bool, Either, IntOrString, List, Map, Number, OneOf, Str, Struct, Text};

const OBJECT: Shape = Shape::OBJECT;
const OBJECTS: Shape = Shape::OBJECTS;
const COUNT: Shape = Shape::COUNT;
const STRINGS: Shape = Shape::STRINGS;
const QUANTITIES: Shape = Map(&Either(&Str, &Number));

pub const RESOURCES: Shape =
    Struct("resources", &[("limits", QUANTITIES), ("requests", QUANTITIES), ("claims", OBJECTS)]);

pub const PROBE_HANDLERS: [&str; 4] = ["exec", "grpc", "httpGet", "tcpSocket"];

#[rustfmt::skip]
pub const PROBE: Shape = Struct("probe", &[
    ("exec", Struct("execAction", &[("command", STRINGS)])),
    ("grpc", Struct("grpcAction", &[("port", COUNT), ("service", Str)])),
    ("httpGet", Struct("httpGetAction", &[("host", Str), ("httpHeaders", OBJECTS), ("path", Str), ("port", IntOrString), ("scheme", Str)])),
    ("tcpSocket", Struct("tcpSocketAction", &[("host", Str), ("port", IntOrString)])),
    ("failureThreshold", COUNT), ("initialDelaySeconds", COUNT), ("periodSeconds", COUNT), ("successThreshold", COUNT),
    ("terminationGracePeriodSeconds", COUNT), ("timeoutSeconds", COUNT),
]);

const PROFILE: Shape = Struct("profile", &[("type", Str), ("localhostProfile", Str)]);

#[rustfmt::skip]
pub const SECURITY_CONTEXT: Shape = Struct("securityContext", &[
    ("allowPrivilegeEscalation", Bool), ("appArmorProfile", PROFILE),
    ("capabilities", Struct("capabilities", &[("add", STRINGS), ("drop", STRINGS)])),
    ("privileged", Bool), ("procMount", Str), ("readOnlyRootFilesystem", Bool), ("runAsGroup", COUNT), ("runAsNonRoot", Bool),
    ("runAsUser", COUNT), ("seLinuxOptions", OBJECT), ("seccompProfile", PROFILE), ("windowsOptions", OBJECT),
]);

#[rustfmt::skip]
pub const POD_SECURITY_CONTEXT: Shape = Struct("podSecurityContext", &[
    ("appArmorProfile", PROFILE), ("fsGroup", COUNT), ("fsGroupChangePolicy", Str), ("runAsGroup", COUNT), ("runAsNonRoot", Bool),
    ("runAsUser", COUNT), ("seLinuxChangePolicy", Str), ("seLinuxOptions", OBJECT), ("seccompProfile", PROFILE),
    ("supplementalGroups", List(&COUNT)), ("supplementalGroupsPolicy", Str), ("sysctls", OBJECTS), ("windowsOptions", OBJECT),
]);

const ROLLING_UPDATE: Shape = Struct(
    "rollingUpdate",
    &[("maxSurge", IntOrString), ("maxUnavailable", IntOrString), ("partition", COUNT)],
);
pub const STRATEGY: Shape = Struct(
    "strategy",
    &[("type", OneOf(&["RollingUpdate", "Recreate"])), ("rollingUpdate", ROLLING_UPDATE)],
);
pub const UPDATE_STRATEGY: Shape = Struct(
    "updateStrategy",
    &[("type", OneOf(&["RollingUpdate", "OnDelete"])), ("rollingUpdate", ROLLING_UPDATE)],
);

pub const TOLERATIONS: Shape = List(&Struct(
    "toleration",
    &[
        ("effect", Str),
        ("key", Str),
        ("operator", Str),
        ("tolerationSeconds", Shape::INTEGER),
        ("value", Str),
    ],
));

const AFFINITY_TERMS: Shape = Struct(
    "affinityTerms",
    &[
        ("preferredDuringSchedulingIgnoredDuringExecution", OBJECTS),
        ("requiredDuringSchedulingIgnoredDuringExecution", Either(&OBJECT, &OBJECTS)),
    ],
);
pub const AFFINITY: Shape = Struct(
    "affinity",
    &[
        ("nodeAffinity", AFFINITY_TERMS),
        ("podAffinity", AFFINITY_TERMS),
        ("podAntiAffinity", AFFINITY_TERMS),
    ],
);

pub const LABEL_SELECTOR: Shape =
    Struct("labelSelector", &[("matchExpressions", OBJECTS), ("matchLabels", Map(&Str))]);

#[rustfmt::skip]
pub const SPREAD_CONSTRAINTS: Shape = List(&Struct("topologySpreadConstraint", &[
    ("labelSelector", LABEL_SELECTOR), ("matchLabelKeys", STRINGS), ("maxSkew", COUNT), ("minDomains", COUNT),
    ("nodeAffinityPolicy", Str), ("nodeTaintsPolicy", Str), ("topologyKey", Str), ("whenUnsatisfiable", Str),
]));

pub const DNS_CONFIG: Shape =
    Struct("dnsConfig", &[("nameservers", STRINGS), ("options", OBJECTS), ("searches", STRINGS)]);

#[rustfmt::skip]
pub const VOLUME_MOUNTS: Shape = List(&Struct("volumeMount", &[
    ("mountPath", Str), ("mountPropagation", Str), ("name", Str), ("readOnly", Bool), ("recursiveReadOnly", Str),
    ("subPath", Str), ("subPathExpr", Str),
]));

const VARIABLE: Shape = Struct("variable", &[("value", Text), ("valueFrom", OBJECT)]);
const NAMED_VARIABLE: Shape =
    Struct("namedVariable", &[("name", Str), ("value", Text), ("valueFrom", OBJECT)]);

/// Variables by name, each as text or as the fields of an `env` entry; or a list of such entries.
pub const ENV: Shape = Either(&Map(&Either(&Text, &VARIABLE)), &List(&NAMED_VARIABLE));

#[rustfmt::skip]
pub const POLICY_RULES: Shape = List(&Struct("policyRule", &[
    ("apiGroups", STRINGS), ("nonResourceURLs", STRINGS), ("resourceNames", STRINGS),
    ("resources", STRINGS), ("verbs", STRINGS),
]));

pub const HOST_ALIASES: Shape = List(&Struct("hostAlias", &[("hostnames", STRINGS), ("ip", Str)]));

pub const ISSUER_REF: Shape = Struct("issuerRef", &[("group", Str), ("kind", Str), ("name", Str)]);

/// Charts spell these in both ways, and `global` is shared with them.
pub const PULL_SECRETS: Shape = List(&Either(&Str, &Struct("pullSecret", &[("name", Str)])));
