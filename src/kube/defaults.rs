//! What the API server fills in where a manifest is silent, as far as it decides whether an update is refused.

use self::Rule::{Derived, Is, Within};
use super::Image;
use crate::yaml::{Data, Node, Path};

/// For `diff`, spelling out one of these defaults is no change. Spelling out one of [`KINDS`] is a change, but no break.
const WELL_KNOWN: [(&str, &str, &str); 5] = [
    ("Secret", "type", "Opaque"),
    ("Service", "spec.type", "ClusterIP"),
    ("StatefulSet", "spec.podManagementPolicy", "OrderedReady"),
    ("StorageClass", "reclaimPolicy", "Delete"),
    ("StorageClass", "volumeBindingMode", "Immediate"),
];

/// The booleans of built-in kinds that are, or may be, true where they are absent. All others are then false.
pub const TRUE_IF_ABSENT: [&str; 7] = [
    "allocateLoadBalancerNodePorts",
    "allowPrivilegeEscalation",
    "attachRequired",
    "automountServiceAccountToken",
    "enableServiceLinks",
    "hostUsers",
    "runAsNonRoot",
];

/// The rules of a map apply in order. Several keys or patterns are divided by spaces.
enum Rule {
    /// Keys and their default, which is JSON or else plain text. A default may be the zero that Go reads.
    Is(&'static str, &'static str),
    /// A key whose default follows from the map around it.
    Derived(&'static str, fn(&Node) -> Option<Node>),
    /// The rules of the maps that some patterns reach.
    Within(&'static str, &'static [Rule]),
}

#[rustfmt::skip]
const KINDS: &[(&str, &[Rule])] = &[
    ("CSIDriver", &[
        Is("spec", "{}"),
        Within("spec", &[Is("attachRequired", "true"), Is("volumeLifecycleModes", r#"["Persistent"]"#)]),
    ]),
    ("Deployment", &[Within("spec", &[
        Is("strategy", "{}"),
        Within("strategy", &[
            Is("type", "RollingUpdate"),
            Derived("rollingUpdate", |strategy| (strategy["type"].text() == "RollingUpdate").then(Node::empty_map)),
        ]),
    ])]),
    ("Job", &[Within("spec", &[
        Derived("completions", |spec| spec["parallelism"].is_null().then(one)),
        Is("parallelism", "1"),
        Is("completionMode", "NonIndexed"),
        Within("podFailurePolicy.rules.*.onPodConditions.*", &[Is("status", "True")]),
        Within("template.spec", POD),
    ])]),
    ("PersistentVolume", &[Within("spec", &[Is("volumeMode", "Filesystem")]), Within("spec", VOLUME_SOURCE)]),
    ("PersistentVolumeClaim", &[Within("spec", CLAIM)]),
    ("Pod", &[Within("spec", POD), Within("spec", BARE_POD)]),
    ("PriorityClass", &[Is("value", "0"), Is("preemptionPolicy", "PreemptLowerPriority")]),
    ("ResourceClaim", &[Within("spec", DEVICE_CLAIM)]),
    ("ResourceClaimTemplate", &[Within("spec.spec", DEVICE_CLAIM)]),
    ("StatefulSet", &[Within("spec", &[
        Is("updateStrategy", "{}"),
        Within("updateStrategy", &[
            Derived("rollingUpdate", |strategy| strategy["type"].is_null().then(Node::empty_map)),
            Is("type", "RollingUpdate"),
        ]),
        Within("volumeClaimTemplates.*", &[
            Is("apiVersion", "v1"),
            Is("kind", "PersistentVolumeClaim"),
            Is("status", "{}"),
            Within("status", &[Is("phase", "Pending")]),
            Within("spec", CLAIM),
        ]),
    ])]),
];

const CLAIM: &[Rule] = &[Is("volumeMode", "Filesystem")];

const DEVICE_CLAIM: &[Rule] = &[Within(
    "devices.requests.*.exactly devices.requests.*.firstAvailable.*",
    &[
        Is("allocationMode", "ExactCount"),
        Derived("count", |request| (request["allocationMode"].text() == "ExactCount").then(one)),
    ],
)];

const POD: &[Rule] = &[
    Is("dnsPolicy", "ClusterFirst"),
    Is("hostIPC hostNetwork hostPID", "false"),
    Is("restartPolicy", "Always"),
    Is("schedulerName", "default-scheduler"),
    Is("securityContext", "{}"),
    Is("terminationGracePeriodSeconds", "30"),
    Derived("serviceAccountName", |pod| pod.get("serviceAccount").cloned()),
    Derived("serviceAccount", |pod| pod.get("serviceAccountName").cloned()),
    Within("containers.* initContainers.*", CONTAINER),
    Within("volumes.*", VOLUME),
    Within("volumes.*", VOLUME_SOURCE),
];

/// A Pod gets these, and a template of one does not.
const BARE_POD: &[Rule] = &[
    Is("enableServiceLinks", "true"),
    Is("preemptionPolicy", "PreemptLowerPriority"),
    Is("serviceAccount serviceAccountName", "default"),
    Within(
        "containers.*.resources initContainers.*.resources",
        &[Derived("requests", |resources| resources.get("limits").cloned())],
    ),
];

#[rustfmt::skip]
const CONTAINER: &[Rule] = &[
    Derived("imagePullPolicy", pull_policy),
    Is("stdin stdinOnce tty", "false"),
    Is("terminationMessagePath", "/dev/termination-log"),
    Is("terminationMessagePolicy", "File"),
    Within("env.*.valueFrom", FIELD_REFERENCE),
    Within("ports.*", &[Is("hostPort", "0"), Is("protocol", "TCP")]),
    Within("volumeMounts.*", &[Is("readOnly", "false")]),
    Within("lifecycle.postStart.httpGet lifecycle.preStop.httpGet", HTTP_GET),
    Within("livenessProbe readinessProbe startupProbe", &[
        Is("failureThreshold", "3"),
        Is("initialDelaySeconds", "0"),
        Is("periodSeconds", "10"),
        Is("successThreshold timeoutSeconds", "1"),
        Within("httpGet", HTTP_GET),
    ]),
];

const HTTP_GET: &[Rule] = &[Is("path", "/"), Is("scheme", "HTTP")];

const FIELD_REFERENCE: &[Rule] = &[
    Within("fieldRef", &[Is("apiVersion", "v1")]),
    Within("resourceFieldRef", &[Is("divisor", "0")]),
];

const VOLUME: &[Rule] = &[
    Derived("emptyDir", |volume| volume.keys().eq(["name"]).then(Node::empty_map)),
    Within("configMap downwardAPI projected secret", &[Is("defaultMode", "420")]),
    Within("downwardAPI.items.* projected.sources.*.downwardAPI.items.*", FIELD_REFERENCE),
    Within("ephemeral.volumeClaimTemplate.spec", CLAIM),
    Within("persistentVolumeClaim", &[Is("readOnly", "false")]),
    Within("projected.sources.*.serviceAccountToken", &[Is("expirationSeconds", "3600")]),
];

/// The sources that both a pod's volume and a PersistentVolume can have.
const VOLUME_SOURCE: &[Rule] = &[
    Within("csi fc iscsi nfs", &[Is("readOnly", "false")]),
    Within("iscsi", &[Is("iscsiInterface", "default")]),
];

fn one() -> Node {
    Data::Int(1).into()
}

fn pull_policy(container: &Node) -> Option<Node> {
    let floats = Image::parse(container["image"].text())
        .is_some_and(|image| image.tag == "latest" || !image.has_version());
    Some(if floats { "Always" } else { "IfNotPresent" }.into())
}

/// What the API server fills a well-known field in with.
pub fn default_of(kind: &str, field: &str) -> Option<&'static str> {
    WELL_KNOWN.into_iter().find(|row| (row.0, row.1) == (kind, field)).map(|(.., default)| default)
}

/// Adds the defaults that an object of a built-in kind lacks, and gives their paths, outer ones first.
pub(super) fn fill_in(kind: &str, root: &mut Node) -> Vec<Path> {
    let mut filler = Filler { root, filled: Vec::new() };
    for (_, field, default) in WELL_KNOWN.iter().filter(|row| row.0 == kind) {
        filler.fill(Path::of(field), (*default).into());
    }
    for (_, rules) in KINDS.iter().filter(|row| row.0 == kind) {
        filler.apply(rules, &Path::default());
    }
    filler.filled
}

struct Filler<'a> {
    root: &'a mut Node,
    filled: Vec<Path>,
}

impl Filler<'_> {
    fn apply(&mut self, rules: &[Rule], map: &Path) {
        for rule in rules {
            match rule {
                Is(keys, text) => {
                    let json = serde_json::from_str::<serde_json::Value>(text);
                    let default = json.map_or_else(|_| Node::from(*text), |json| Node::from(&json));
                    for key in keys.split(' ') {
                        self.fill(map.key(key), default.clone());
                    }
                }
                Derived(key, derive) => {
                    if let Some(default) = derive(self.root.at(map)) {
                        self.fill(map.key(key), default);
                    }
                }
                Within(patterns, rules) => {
                    let found =
                        patterns.split(' ').flat_map(|pattern| self.root.at(map).select(pattern));
                    let paths: Vec<Path> =
                        found.map(|(below, _)| Path([&map.0[..], &below.0].concat())).collect();
                    for path in paths {
                        self.apply(rules, &path);
                    }
                }
            }
        }
    }

    fn fill(&mut self, field: Path, default: Node) {
        if self.root.find(&field).is_none() && self.root.at(&field.parent()).is_map() {
            self.root.put(&field, default);
            self.filled.push(field);
        }
    }
}

/// Whether a field only spells out what the API server gives a pod anyway. `parent` is the last key above it.
pub fn is_default_in_pod(parent: &str, key: &str, value: &Node) -> bool {
    fn holds(rules: &[Rule], is_here: bool, field: (&str, &str, &str)) -> bool {
        let (parent, key, text) = field;
        rules.iter().any(|rule| match rule {
            Is(keys, default) => {
                is_here && *default == text && keys.split(' ').any(|known| known == key)
            }
            Derived(..) => false,
            Within(patterns, rules) => {
                let is_parent =
                    |pattern: &str| pattern.rsplit('.').find(|part| *part != "*") == Some(parent);
                holds(rules, patterns.split(' ').any(is_parent), field)
            }
        })
    }
    value.scalar_text().is_some_and(|text| holds(POD, parent == "spec", (parent, key, &text)))
}
