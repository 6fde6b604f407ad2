//! What a field says about the namespace's name in it.

use super::text::{self, Around};
use super::{Contents, Verdict};
use crate::kube::{self, LABEL_MAPS, NAMESPACE_NAME_LABEL, Object};
use crate::project::words::owner;
use crate::yaml::{Path, Step};

/// Fields that hold something else, whatever their text.
const NEVER_A_NAMESPACE: [&str; 14] = [
    "apiGroup",
    "apiGroups",
    "apiVersion",
    "categories",
    "group",
    "image",
    "kind",
    "mountPath",
    "resources",
    "serviceAccount",
    "serviceAccountName",
    "subPath",
    "topologyKey",
    "workingDir",
];

/// The verdict, if the field alone gives one.
pub fn verdict(
    contents: &Contents,
    object: &Object,
    path: &Path,
    around: &Around,
) -> Option<Verdict> {
    let keys: Vec<&str> = path.keys().collect();
    let (&field, above) = keys.split_last()?;
    let owner = owner(object, path)?;
    let is_whole = around.is_whole();
    let when_whole = |verdict: Verdict| Some(if is_whole { verdict } else { Verdict::Stays });
    let is_label = matches!(path.0.last(), Some(Step::Key(_)))
        && above.last().is_some_and(|map| LABEL_MAPS.contains(map));

    match (above, field) {
        (["metadata"], "namespace") => {
            let is_pinned = contents.namespace == "kube-system"
                && kube::binds_kube_system_role(&object.id, &object.root);
            when_whole(if is_pinned { Verdict::Stays } else { Verdict::Follows })
        }
        (["metadata"], "name") | (["roleRef"], _) | ([.., "matchExpressions"], "key") => {
            Some(Verdict::Stays)
        }
        _ if above.iter().any(|key| key.to_ascii_lowercase().ends_with("namespaceselector")) => {
            when_whole(contents.whole())
        }
        _ if is_label => when_whole(label(contents, field)),
        ([.., "matchExpressions"], "values") => when_whole(label(contents, owner["key"].text())),
        _ if NEVER_A_NAMESPACE.contains(&field) && !is_data(above) => Some(Verdict::Stays),
        (["subjects"], "namespace") => when_whole(contents.account(owner["name"].text())),
        (_, "namespace") if is_whole && contents.names.contains(owner["name"].text()) => {
            Some(Verdict::Follows)
        }
        (_, "resourceNames") if is_whole => {
            let of_namespaces = owner["resources"]
                .items()
                .iter()
                .any(|resource| resource.text().starts_with("namespaces"));
            Some(if of_namespaces { contents.whole() } else { Verdict::Stays })
        }
        (_, "command") if is_whole && path.0.last() == Some(&Step::Index(0)) => {
            Some(Verdict::Stays)
        }
        _ if field.contains("inject-ca-from")
            && around.before.is_empty()
            && around.after.starts_with('/') =>
        {
            Some(Verdict::Follows)
        }
        _ => None,
    }
}

/// The keys of a ConfigMap or Secret are the user's words, not fields of an API.
fn is_data(above: &[&str]) -> bool {
    matches!(above, ["data" | "stringData"])
}

fn label(contents: &Contents, key: &str) -> Verdict {
    match key {
        NAMESPACE_NAME_LABEL => contents.whole(),
        _ if text::is_named_for_a_namespace(key) => Verdict::Doubtful,
        _ => Verdict::Stays,
    }
}
