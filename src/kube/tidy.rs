//! Leaves out the fields that the cluster fills in. A chart that set them would undo the
//! cluster's work at each upgrade, or conflict with it under server-side apply.

use super::Id;
use crate::kube;
use crate::yaml::{self, Node, Path};

/// Nothing, a newline, and the two characters `\n`, in base64.
const PLACEHOLDER_CA_BUNDLES: [&str; 3] = ["", "Cg==", "XG4="];

/// What the API server stamps on the metadata of every object.
const STAMPS: [&str; 8] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
];

/// kubectl's copy of the object, with any Secret's data in it.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The same of other installers.
const OTHER_COPIES: [&str; 3] =
    ["banzaicloud.com/last-applied", "kapp.k14s.io/original", "objectset.rio.cattle.io/applied"];

/// What controllers and installers write, which a maintainer might have written as well. Each row
/// has the kinds (all if empty), the map, and the start of the keys in it.
#[rustfmt::skip]
const ASSIGNED: [(&[&str], &str, &[&str]); 9] = [
    (&[], "metadata", &["ownerReferences"]),
    (&[], "metadata.annotations", &[
        "argocd.argoproj.io/tracking-id", "deployment.kubernetes.io/", "deprecated.daemonset.template.generation",
        "kapp.k14s.io/", "kubernetes.io/service-account.uid", "meta.helm.sh/", "pv.kubernetes.io/b",
        "volume.beta.kubernetes.io/storage-provisioner", "volume.kubernetes.io/",
    ]),
    (&[], "spec.template.metadata.annotations", &["kubectl.kubernetes.io/restartedAt"]),
    (&["Job"], "metadata.labels", JOB_LABELS),
    (&["Job"], "spec", &["selector"]),
    (&["Job"], "spec.template.metadata.labels", JOB_LABELS),
    (&["PersistentVolumeClaim"], "spec", &["volumeName"]),
    (&["Service"], "spec", &["clusterIP", "healthCheckNodePort"]),
    (&["ServiceAccount"], "", &["secrets"]),
];
const JOB_LABELS: &[&str] = &["batch.kubernetes.io/", "controller-uid", "job-name"];

/// The result is the fields that were left out, other than nulls.
pub fn leave_out_what_the_cluster_owns(id: &Id, root: &mut Node) -> Vec<Path> {
    let mut left_out = Vec::from_iter(root.remove("status").map(|_| Path::of("status")));
    root.retain_fields(&|field| !field.is_null());
    for path in stamps(id, root) {
        root.remove_at(&path);
        left_out.push(path);
    }
    if id.is(kube::CLUSTER_ROLE)
        && root["aggregationRule"].is_map()
        && !root["rules"].has_children()
    {
        left_out.extend(root.remove("rules").map(|_| Path::of("rules")));
    }
    for path in kube::client_configs(id, root) {
        if let Some(config) = root.find_mut(&path)
            && config["caBundle"]
                .as_str()
                .is_some_and(|bundle| PLACEHOLDER_CA_BUNDLES.contains(&bundle))
        {
            config.remove("caBundle");
            left_out.push(path.key("caBundle"));
        }
    }
    left_out
}

/// What a cluster or kubectl has added to an object that was exported from there.
fn stamps(id: &Id, root: &Node) -> Vec<Path> {
    let metadata = &root["metadata"];
    let stamped = STAMPS.into_iter().filter(|field| metadata.get(field).is_some());
    let mut paths: Vec<Path> = stamped.map(|field| Path::of("metadata").key(field)).collect();
    let applied = metadata["annotations"].get(LAST_APPLIED);
    let is_copy = |key: &&str| *key == LAST_APPLIED || OTHER_COPIES.contains(key);
    let copies = metadata["annotations"].keys().filter(is_copy);
    paths.extend(copies.map(|key| Path::of("metadata.annotations").key(key)));
    if ["uid", "resourceVersion", "managedFields"].iter().all(|mark| metadata[*mark].is_null()) {
        return paths;
    }
    let applied = applied.and_then(|copy| yaml::document(copy.text())).unwrap_or_default();
    let is_headless = root["spec"]["clusterIP"].text() == "None";
    let is_chosen = |path: &Path| {
        applied.find(path).is_some()
            || path.parent() == Path::of("spec")
                && (is_headless || root["spec"]["manualSelector"].is_true())
    };
    for (kinds, map, starts) in ASSIGNED {
        if kinds.is_empty() || kinds.contains(&id.kind.as_str()) {
            let map = Path::of(map);
            let keys = root
                .at(&map)
                .keys()
                .filter(|key| starts.iter().any(|start| key.starts_with(start)));
            paths.extend(keys.map(|key| map.key(key)).filter(|path| !is_chosen(path)));
        }
    }
    paths
}
