//! Fields that hold the name of an object.

use super::{Target, View};
use crate::kube::{self, LABEL_MAPS, Scope};
use crate::project::words;
use crate::yaml::{Node, Path, Step};

/// Each field that holds a name, with the kind that it names. A row has how the field's key ends, in lower case, after how
/// that of its map does if that matters. The first row that fits wins, and a `kind` beside a `name` wins over all.
#[rustfmt::skip]
const FIELDS: &[(&str, &str, &str)] = &[
    ("", "configmapname", "ConfigMap"),
    ("", "configmaps", "ConfigMap"),
    ("", "credentialname", "Secret"),
    ("", "deviceclassname", "DeviceClass"),
    ("", "gatewayclassname", "GatewayClass"),
    ("", "ingressclassname", "IngressClass"),
    ("", "policyname", "ValidatingAdmissionPolicy"),
    ("", "priorityclassname", "PriorityClass"),
    ("", "resourceclaimname", "ResourceClaim"),
    ("", "resourceclaimtemplatename", "ResourceClaimTemplate"),
    ("", "claimname", "PersistentVolumeClaim"),
    ("", "runtimeclassname", "RuntimeClass"),
    ("", "secretname", "Secret"),
    ("", "secrets", "Secret"),
    ("", "service-account.name", "ServiceAccount"),
    ("", "serviceaccount", "ServiceAccount"),
    ("", "serviceaccountname", "ServiceAccount"),
    ("", "servicename", "Service"),
    ("", "storageclassname", "StorageClass"),
    ("", "volumeattributesclassname", "VolumeAttributesClass"),
    ("alertmanagers", "name", "Service"),
    ("backendrefs", "name", "Service"),
    ("certificaterefs", "name", "Secret"),
    ("configmap", "name", "ConfigMap"),
    ("configmapkeyref", "name", "ConfigMap"),
    ("configmapref", "name", "ConfigMap"),
    ("credentials", "name", "Secret"),
    ("issuerref", "name", "Issuer"),
    ("labels", "kubernetes.io/service-name", "Service"),
    ("parentrefs", "name", "Gateway"),
    ("password", "name", "Secret"),
    ("prioritylevelconfiguration", "name", "PriorityLevelConfiguration"),
    ("scaletargetref", "name", "Deployment"),
    ("secret", "name", "Secret"),
    ("secretkeyref", "name", "Secret"),
    ("secretref", "name", "Secret"),
    ("secrets", "name", "Secret"),
    ("service", "name", "Service"),
    ("serviceaccount", "name", "ServiceAccount"),
    ("serviceaccountref", "name", "ServiceAccount"),
    ("username", "name", "Secret"),
];

/// Fields whose text is no reference, even if it equals a name.
const NO_REFERENCE: [&str; 12] = [
    "apiGroups",
    "apiVersion",
    "container",
    "containerName",
    "image",
    "key",
    "kind",
    "mountPath",
    "namespace",
    "port",
    "subPath",
    "targetPort",
];

/// What the string at a path names, or `None` if the field does not tell.
pub fn targets(view: &View, path: &Path, name: &str) -> Option<Vec<Target>> {
    let keys: Vec<&str> = path.keys().collect();
    let (&field, above) = keys.split_last()?;
    let map = above.last().copied().unwrap_or_default();
    if matches!(above, ["data" | "stringData"]) {
        return None;
    }
    let owner = words::owner(view.object, path)?;
    let listed = kind_in_table(map, field);
    let kind = match (map, field) {
        (_, "resourceNames") => return Some(granted(view, owner, name)),
        ("matchExpressions", "values") if owner["scopeName"].text() == "PriorityClass" => {
            "PriorityClass"
        }
        ("labels", "kubernetes.io/service-name") => listed?,
        _ if NO_REFERENCE.contains(&field) || LABEL_MAPS.contains(&map) => return Some(Vec::new()),
        ("matchExpressions", _) | ("metadata" | "port", "name") => return Some(Vec::new()),
        ("subjects", "name") if owner["kind"].text() != kube::SERVICE_ACCOUNT.name => return None,
        ("paramRef", "name") => parameters_kind(view)?,
        (_, "name") => match owner["kind"].as_str().or(listed) {
            Some(kind) => kind,
            // An item of a list has a name of its own, such as a container's. Any other may refer to something.
            None if is_item(path) && !map.to_lowercase().ends_with("refs") => {
                return Some(Vec::new());
            }
            None => return None,
        },
        (_, "volumeName") => "PersistentVolume",
        (_, "policyName") if view.object.id.kind == "MutatingAdmissionPolicyBinding" => {
            "MutatingAdmissionPolicy"
        }
        _ => listed?,
    };
    Some(vec![view.target(kind, name, owner["namespace"].as_str())])
}

fn kind_in_table(map: &str, field: &str) -> Option<&'static str> {
    let ends_with = |key: &str, end: &str| {
        let start = key.len().checked_sub(end.len());
        start.is_some_and(|start| key.as_bytes()[start..].eq_ignore_ascii_case(end.as_bytes()))
    };
    let fits = |(of_map, of_field, _): &&(&str, &str, &str)| match of_map.is_empty() {
        true => ends_with(field, of_field),
        false => field == *of_field && ends_with(map, of_map),
    };
    FIELDS.iter().find(fits).map(|(.., kind)| *kind)
}

fn is_item(path: &Path) -> bool {
    matches!(path.0[..], [.., Step::Index(_), _])
}

/// The objects that one of the `resourceNames` of an RBAC rule means.
fn granted(view: &View, rule: &Node, name: &str) -> Vec<Target> {
    let is_listed = |target: &&Target| {
        rule["resources"]
            .items()
            .iter()
            .any(|resource| kube::is_resource_of(resource.text(), &target.kind))
    };
    let is_within_reach = |target: &&Target| {
        view.manifests.scopes.get(&view.object.id) == Some(Scope::Cluster)
            || **target == view.target(&target.kind, name, None)
    };
    view.named(name).iter().filter(is_listed).filter(is_within_reach).cloned().collect()
}

/// A binding's policy says what kind its parameters are.
fn parameters_kind<'a>(view: &View<'a>) -> Option<&'a str> {
    let kind = view.object.id.kind.strip_suffix("Binding")?;
    let (_, policy) =
        view.manifests.named(kind, view.object.root["spec"]["policyName"].text()).next()?;
    policy.root["spec"]["paramKind"]["kind"].as_str()
}
