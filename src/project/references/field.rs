//! Fields that hold the name of an object.

use super::{Target, View};
use crate::kube::{self, LABEL_MAPS, Scope};
use crate::project::words;
use crate::yaml::Path;

/// Fields that hold a name, by how their own name ends, in any kind.
#[rustfmt::skip]
const NAME_FIELDS: [(&str, &str); 16] = [
    ("claimname", "PersistentVolumeClaim"), ("configmapname", "ConfigMap"), ("configmaps", "ConfigMap"),
    ("credentialname", "Secret"), ("gatewayclassname", "GatewayClass"), ("ingressclassname", "IngressClass"),
    ("policyname", "ValidatingAdmissionPolicy"), ("priorityclassname", "PriorityClass"), ("runtimeclassname", "RuntimeClass"),
    ("secretname", "Secret"), ("secrets", "Secret"), ("service-account.name", "ServiceAccount"),
    ("serviceaccount", "ServiceAccount"), ("serviceaccountname", "ServiceAccount"), ("servicename", "Service"),
    ("storageclassname", "StorageClass"),
];

/// Maps whose `name` is that of an object, by how their own name ends, with the kind that they
/// mean if they have no `kind`.
#[rustfmt::skip]
const NAME_MAPS: [(&str, &str); 15] = [
    ("alertmanagers", "Service"), ("backendrefs", "Service"), ("certificaterefs", "Secret"), ("configmap", "ConfigMap"),
    ("configmapkeyref", "ConfigMap"), ("configmapref", "ConfigMap"), ("issuerref", "Issuer"), ("parentrefs", "Gateway"),
    ("secret", "Secret"), ("secretkeyref", "Secret"), ("secretref", "Secret"), ("secrets", "Secret"), ("service", "Service"),
    ("serviceaccount", "ServiceAccount"), ("serviceaccountref", "ServiceAccount"),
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
    let look_up = |table: &[(&str, &'static str)], key: &str| {
        let ends_with = |ending: &str| {
            key.len() >= ending.len()
                && key.as_bytes()[key.len() - ending.len()..]
                    .eq_ignore_ascii_case(ending.as_bytes())
        };
        table.iter().find(|(ending, _)| ends_with(ending)).map(|(_, kind)| *kind)
    };
    if matches!(above, ["data" | "stringData"]) {
        return None;
    }
    if NO_REFERENCE.contains(&field) || LABEL_MAPS.contains(&map) || map == "matchExpressions" {
        return Some(Vec::new());
    }
    let owner = words::owner(view.object, path)?;
    let kind = match field {
        "resourceNames" => {
            let resources = owner["resources"].items();
            let is_listed = |target: &&Target| {
                resources.iter().any(|resource| kube::is_resource_of(resource.text(), &target.kind))
            };
            let is_within_reach = |target: &&Target| {
                view.manifests.scopes.get(&view.object.id) == Some(Scope::Cluster)
                    || **target == view.target(&target.kind, name, None)
            };
            return Some(
                view.named(name)
                    .iter()
                    .filter(is_listed)
                    .filter(is_within_reach)
                    .cloned()
                    .collect(),
            );
        }
        "name" if map == "subjects" && owner["kind"].text() != kube::SERVICE_ACCOUNT.name => {
            return None;
        }
        "name" => match owner["kind"]
            .as_str()
            .filter(|_| map != "metadata")
            .or_else(|| look_up(&NAME_MAPS, map))
        {
            Some(kind) => kind,
            None => return Some(Vec::new()),
        },
        "volumeName" => "PersistentVolume",
        "policyName" if view.object.id.kind == "MutatingAdmissionPolicyBinding" => {
            "MutatingAdmissionPolicy"
        }
        _ => look_up(&NAME_FIELDS, field)?,
    };
    Some(vec![view.target(kind, name, owner["namespace"].as_str())])
}
