//! cert-manager's certificates give way to OLM's, which it mounts into each Deployment that the API server calls.
//!
//! OLM replaces a mount but leaves its volume, and a pod does not start while a volume's Secret is missing.

use std::collections::HashSet;

use super::concerns::{Concern, MADE_BY_OLM};
use super::draft::Draft;
use super::{api_services, webhooks};
use crate::kube::{self, CONTAINER_LISTS, Object};
use crate::project::references::{self, Target};
use crate::project::workloads::Workload;
use crate::support::diagnostic::{Lint, Result, Severity};
use crate::yaml::{Node, Path, Step};

const OLM_MOUNTS: [&str; 2] =
    ["/tmp/k8s-webhook-server/serving-certs", "/apiserver.local.config/certificates"];
const POD: &str = "spec.template.spec";

const NO_CERTIFICATE: Concern = Concern {
    lint: Lint::BundleCertificate,
    severity: Severity::Advice,
    problem: "these expect a certificate, and OLM puts none there",
    fix: "patch the bundle's manifests to do without it; a Deployment with a webhook can read tls.crt and tls.key in /tmp/k8s-webhook-server/serving-certs",
};

const NOT_REPLACED: Concern = Concern {
    lint: Lint::BundleCertificate,
    severity: Severity::Advice,
    problem: "a bundle cannot hold these, and OLM makes a certificate only for webhooks and APIServices",
    fix: "make sure that the operator works without them, or have it create them when it starts",
};

/// Whether an annotation asks cert-manager for a `caBundle`.
pub fn is_injection(annotation: &str) -> bool {
    annotation.starts_with("cert-manager.io/inject-")
}

/// The Deployments that OLM gives a certificate, by their names.
pub fn holders(draft: &Draft) -> HashSet<String> {
    let entries =
        [webhooks::DEFINITIONS, api_services::OWNED].map(|list| draft.field(list).items());
    entries.concat().iter().map(|entry| entry["deploymentName"].text().to_owned()).collect()
}

pub fn take(draft: &mut Draft) -> Result<()> {
    let is_cert_managers = |object: &Object| object.id.group == kube::CERT_MANAGER_GROUP;
    let taken: Vec<Object> =
        draft.objects.values().filter(|object| is_cert_managers(object)).cloned().collect();
    draft.objects.retain(|_, object| !is_cert_managers(object));
    let secrets: Vec<Target> = taken.iter().filter_map(Target::secret_of).collect();
    let holders = holders(draft);
    let mut replaced = Vec::new();
    for workload in draft.deployments() {
        replaced.extend(take_volumes(
            draft,
            workload,
            &secrets,
            holders.contains(&workload.object.id.name),
        ));
    }
    warn_of_each(draft, &taken, &replaced);
    warn_of_other_uses(draft, &secrets);

    for crd in draft.objects.values_mut().filter(|object| object.is(kube::CRD)) {
        let path = Path::of("metadata.annotations");
        let asked: Vec<Path> = crd
            .annotations()
            .keys()
            .filter(|key| is_injection(key))
            .map(|key| path.key(key))
            .collect();
        for annotation in &asked {
            crd.root.remove_at(annotation);
        }
        if !crd.annotations().has_children() {
            crd.root.remove_at(&path);
        }
    }
    Ok(())
}

/// A Certificate is replaced if the API server was to trust it or OLM mounts over it, and so is its issuer.
fn warn_of_each(draft: &mut Draft, taken: &[Object], replaced_secrets: &[&str]) {
    let annotations =
        draft.analysis.manifests.objects.iter().flat_map(|object| object.annotations().entries());
    let injected = annotations
        .filter(|(key, _)| is_injection(key))
        .filter_map(|(_, value)| value.text().rsplit('/').next());
    let injected: Vec<&str> = injected.collect();
    let is_replaced = |object: &&Object| {
        object.is(kube::CERTIFICATE)
            && (injected.contains(&object.id.name.as_str())
                || replaced_secrets.contains(&object.root["spec"]["secretName"].text()))
    };
    let issuers: Vec<&str> = taken
        .iter()
        .filter(is_replaced)
        .map(|certificate| certificate.root["spec"]["issuerRef"]["name"].text())
        .collect();
    for object in taken {
        let is_issuer =
            object.id.kind.ends_with("Issuer") && issuers.contains(&object.id.name.as_str());
        let concern = if is_replaced(&object) || is_issuer { &MADE_BY_OLM } else { &NOT_REPLACED };
        draft.concerns.of_object(concern, object);
    }
}

/// OpenShift fills the Secret that a Service asks for, typically for metrics.
fn is_from_openshift(draft: &Draft, secret: &str) -> bool {
    let asks = |service: &Object| {
        let mut annotations = service.annotations().entries().iter();
        annotations.any(|(key, name)| {
            key.ends_with("openshift.io/serving-cert-secret-name") && name.text() == secret
        })
    };
    draft.written(kube::SERVICE).into_iter().any(|(_, service)| asks(service))
}

/// The Secrets of a volume, unless it has anything else.
fn secrets_in(volume: &Node) -> Option<Vec<&str>> {
    match volume["projected"]["sources"].items() {
        [] => Some(vec![volume["secret"]["secretName"].as_str()?]),
        sources => sources.iter().map(|source| source["secret"]["name"].as_str()).collect(),
    }
}

/// Takes out the volumes of cert-manager's Secrets, and the volumes that OLM mounts over. The result is the
/// Secrets that OLM mounts over.
fn take_volumes<'a>(
    draft: &mut Draft,
    workload: &Workload<'a>,
    issued: &[Target],
    gets_one: bool,
) -> Vec<&'a str> {
    let written = workload.object;
    let all_mounts = CONTAINER_LISTS
        .map(|list| written.root.select(&format!("{POD}.{list}.*.volumeMounts.*")))
        .concat();
    let folder = |mount: &'a Node| mount["mountPath"].text().trim_end_matches('/');
    let is_covered = |mount: &'a Node| gets_one && OLM_MOUNTS.contains(&folder(mount));
    let is_issued = |name: &&str| {
        issued.iter().any(|secret| secret.name == *name && secret.namespace == written.id.namespace)
    };
    let (mut gone, mut replaced) = (Vec::new(), Vec::new());
    for (path, volume) in written.root.select(&format!("{POD}.volumes.*")) {
        let Some(secrets) = secrets_in(volume) else { continue };
        let name = volume["name"].text();
        let mounts: Vec<_> =
            all_mounts.iter().filter(|(_, mount)| mount["name"].text() == name).collect();
        let is_gone = secrets.iter().all(is_issued)
            || !mounts.is_empty() && mounts.iter().all(|(_, mount)| is_covered(mount));
        // The API server will trust only OLM's certificate, whoever makes this one.
        let is_rival = gets_one
            && !secrets.iter().all(|secret| is_from_openshift(draft, secret))
            && ["cert", "tls"]
                .iter()
                .any(|word| name.contains(word) || secrets.concat().contains(word));
        for (at, mount) in mounts.iter().filter(|_| is_gone || is_rival) {
            let concern = if is_covered(mount) { &MADE_BY_OLM } else { &NO_CERTIFICATE };
            draft.concerns.of_field(
                concern,
                written,
                at,
                &format!("volume {name} at {}", folder(mount)),
            );
            if is_covered(mount) {
                replaced.extend(&secrets);
            }
        }
        if is_gone {
            gone.extend(mounts.iter().map(|(at, _)| at.clone()).chain([path]));
        }
    }
    // Later items go first, so that the positions of the others hold.
    gone.sort_by_key(|path| if let Some(Step::Index(at)) = path.0.last() { *at } else { 0 });
    let Some(Object { root, .. }) = draft.objects.get_mut(&workload.index) else { return replaced };
    for path in gone.iter().rev() {
        root.remove_at(path);
        if !root.at(&path.parent()).has_children() {
            root.remove_at(&path.parent());
        }
    }
    replaced
}

/// A variable or a ServiceMonitor may name the Secret too, and cannot simply lose it.
fn warn_of_other_uses(draft: &mut Draft, secrets: &[Target]) {
    for secret in secrets {
        for reference in draft.analysis.references.to(secret) {
            let (path, written) =
                (&reference.field.path, &draft.analysis.manifests[reference.field.object]);
            let is_still_named =
                |held: &Object| held.root.any(&|node| node.text().contains(&secret.name));
            if draft.objects.get(&reference.field.object).is_some_and(is_still_named)
                && references::is_needed(written, path)
            {
                draft.concerns.of_field(
                    &NO_CERTIFICATE,
                    written,
                    path,
                    &format!("Secret {}", secret.name),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_volume_names_its_secrets() {
        let of = |volume: serde_json::Value| {
            secrets_in(&Node::from(&volume)).map(|names| names.join(" "))
        };
        assert_eq!(of(json!({"secret": {"secretName": "a"}})).as_deref(), Some("a"));
        let projected = json!({"projected": {"sources": [{"secret": {"name": "a"}}, {"secret": {"name": "b"}}]}});
        assert_eq!(of(projected).as_deref(), Some("a b"));
        assert_eq!(of(json!({"emptyDir": {}})), None);
    }
}
