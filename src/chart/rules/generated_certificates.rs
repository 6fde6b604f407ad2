//! What a certificate needs in the modes without cert-manager: its Secret, and the table that the helpers work from.

use serde_json::json;

use super::certificates::{Certificate, mode_is};
use super::{Context, metadata};
use crate::chart::Placement;
use crate::chart::plan::{Content, Formula, Operation, Plan, Purpose};
use crate::chart::template::Quoting;
use crate::kube::{self, FieldRef, Id};
use crate::project::references::Target;
use crate::yaml::Node;

/// The fields of a Certificate that say what it has to be valid for.
const REQUIREMENTS: [&str; 6] = [
    "metadata.namespace",
    "spec.secretName",
    "spec.commonName",
    "spec.dnsNames",
    "spec.ipAddresses",
    "spec.isCA",
];

/// Each field of a generated Secret, with the field of its Certificate that it copies.
const COPIED: [(&str, &str); 4] = [
    ("metadata.name", "spec.secretName"),
    ("metadata.namespace", "metadata.namespace"),
    ("metadata.labels", "spec.secretTemplate.labels"),
    ("metadata.annotations", "spec.secretTemplate.annotations"),
];

/// Adds the table from which the `certificate` helper works.
pub fn add_requirements(certificates: &[Certificate], plan: &mut Plan) {
    let about = "What each certificate has to be valid for, by its key under `certificates`.";
    let table =
        plan.add(Node::empty_map(), Purpose::Definition { name: "wantedCertificates", about });
    for certificate in certificates {
        let entry = FieldRef::from(table).key(certificate.key.last());
        for path in REQUIREMENTS {
            let name = path.rsplit('.').next().unwrap_or(path);
            plan.edit(entry.key(name), Operation::Copy(certificate.index.field(path)));
        }
        plan.only_when(entry, Formula::exists(certificate.index));
    }
}

pub fn add_secret(context: &Context, certificate: &Certificate, plan: &mut Plan) {
    let Target { kind, name, namespace } = certificate.secret.clone();
    // A Secret that the manifests ship empty, for cert-manager to fill, gives way to the generated one.
    for (index, object) in context.manifests.named(&kind, &name) {
        if object.is(kube::SECRET) && object.id.namespace == namespace {
            let is_needed = mode_is("certManager", plan);
            plan.only_when(index, is_needed);
        }
    }
    let id = Id { kind, name: format!("{name}-generated"), namespace, group: String::new() };
    let skeleton =
        json!({"apiVersion": "v1", "kind": id.kind, "metadata": {}, "type": "kubernetes.io/tls"});
    let secret = plan.add(Node::from(&skeleton), Purpose::Object(id, Placement::Template));
    for (path, source) in COPIED {
        plan.edit(secret.field(path), Operation::Copy(certificate.index.field(source)));
    }
    for file in ["ca.crt", "tls.crt", "tls.key"] {
        let content = Content::Scalar(certificate.file(file, plan), Quoting::Plain);
        plan.set(secret.field("data").key(file), content);
    }
    let checksum = Content::Scalar(certificate.file("checksum", plan), Quoting::Quoted);
    plan.set(secret.field("metadata.annotations").key("checksum/certificates"), checksum);
    let is_needed = Formula::all([Formula::exists(certificate.index), mode_is("generated", plan)]);
    plan.only_when(secret, is_needed);
    metadata::add_common(secret, plan);
}
