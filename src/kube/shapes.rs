//! The shapes that values hold: Kubernetes' structs, and the forms that a chart adds to those.

use super::Shape::{self, Either, IntOrString, List, Map, OneOf, Str, Struct, Text};
use super::api;

pub use super::api::{
    AFFINITY, DNS_CONFIG, LABEL_SELECTOR, POD_SECURITY_CONTEXT, PROBE, RESOURCES, SECURITY_CONTEXT,
};

pub const HOST_ALIASES: Shape = List(&api::HOST_ALIAS);
pub const POLICY_RULES: Shape = List(&api::POLICY_RULE);
pub const SPREAD_CONSTRAINTS: Shape = List(&api::TOPOLOGY_SPREAD_CONSTRAINT);
pub const TOLERATIONS: Shape = List(&api::TOLERATION);
pub const VOLUME_MOUNTS: Shape = List(&api::VOLUME_MOUNT);
/// Charts spell these in both ways, and `global` is shared with them.
pub const PULL_SECRETS: Shape = List(&Either(&Str, &api::PULL_SECRET));

pub const PROBE_HANDLERS: [&str; 4] = ["exec", "grpc", "httpGet", "tcpSocket"];

/// One shape serves the strategies of all kinds of workload, and has the types that the OpenAPI document lacks.
const ROLLING_UPDATE: Shape = Struct(
    "rollingUpdate",
    &[("maxSurge", IntOrString), ("maxUnavailable", IntOrString), ("partition", Shape::COUNT)],
);
pub const STRATEGY: Shape = Struct(
    "strategy",
    &[("type", OneOf(&["RollingUpdate", "Recreate"])), ("rollingUpdate", ROLLING_UPDATE)],
);
pub const UPDATE_STRATEGY: Shape = Struct(
    "updateStrategy",
    &[("type", OneOf(&["RollingUpdate", "OnDelete"])), ("rollingUpdate", ROLLING_UPDATE)],
);

const VARIABLE: Shape = Struct("variable", &[("value", Text), ("valueFrom", Shape::OBJECT)]);
const NAMED_VARIABLE: Shape =
    Struct("namedVariable", &[("name", Str), ("value", Text), ("valueFrom", Shape::OBJECT)]);

/// Variables by name, each as text or as the fields of an `env` entry; or a list of such entries.
pub const ENV: Shape = Either(&Map(&Either(&Text, &VARIABLE)), &List(&NAMED_VARIABLE));

pub const ISSUER_REF: Shape = Struct("issuerRef", &[("group", Str), ("kind", Str), ("name", Str)]);
