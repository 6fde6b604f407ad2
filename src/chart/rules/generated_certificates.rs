//! What a certificate needs in the modes without cert-manager: its Secret, and the table that the helpers work from.

use serde_json::json;

use super::certificates::{Certificate, mode_is};
use super::{Context, metadata};
use crate::chart::Placement;
use crate::chart::plan::{Content, Formula, Operation, Plan, Purpose, Yields};
use crate::chart::template::Quoting;
use crate::kube::{self, FieldRef, Id, Object};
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

const BEYOND_HELM: [&str; 8] = [
    "additionalOutputFormats",
    "emailAddresses",
    "keystores",
    "literalSubject",
    "nameConstraints",
    "otherNames",
    "subject",
    "uris",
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

/// Whether Helm's functions give all that a Certificate asks for: they make an RSA pair for names and addresses.
pub fn can_make(certificate: &Object) -> bool {
    const USAGES: [&str; 4] =
        ["client auth", "digital signature", "key encipherment", "server auth"];
    let spec = &certificate.root["spec"];
    let key = &spec["privateKey"];
    BEYOND_HELM.iter().all(|field| !spec[*field].has_children() && spec[*field].text().is_empty())
        && ["", "RSA"].contains(&key["algorithm"].text())
        && ["", "PKCS1"].contains(&key["encoding"].text())
        && key["size"].scalar_text().is_none_or(|size| size == "2048")
        && (spec["isCA"].is_true()
            || spec["usages"].items().iter().all(|usage| USAGES.contains(&usage.text())))
}

/// A Secret that the manifests ship empty, for cert-manager to fill, gives way to that of another mode.
pub fn replace_placeholder(context: &Context, certificate: &Certificate, plan: &mut Plan) {
    let Target { kind, name, namespace } = certificate.secret.clone();
    for (index, object) in context.manifests.named(&kind, &name) {
        if object.is(kube::SECRET) && object.id.namespace == namespace {
            let is_needed = mode_is("certManager", plan);
            plan.only_when(index, is_needed);
        }
    }
}

pub fn add_secret(context: &Context, certificate: &Certificate, plan: &mut Plan) {
    let Target { kind, name, namespace } = certificate.secret.clone();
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
    for (annotation, file) in
        [("checksum/certificates", "checksum"), ("kustochart/expiry", "expiry")]
    {
        let content = Content::Scalar(certificate.file(file, plan), Quoting::Quoted);
        plan.set(secret.field("metadata.annotations").key(annotation), content);
    }
    let is_needed = Formula::all([Formula::exists(certificate.index), mode_is("generated", plan)]);
    // A program may read its certificate only once. One CA signs all, so it stands for each of them.
    let readers = context.references.to(&certificate.secret);
    for workload in context.workloads.iter().filter(|workload| workload.keeps_running()) {
        if readers.iter().any(|to| to.field.object == workload.index) {
            let checksum = certificate.file("ca.crt", plan).pipe("sha256sum");
            let field = workload.pod().join("metadata.annotations").key("checksum/certificates");
            let content = Content::Scalar(checksum, Quoting::Quoted);
            plan.edit(field, Operation::Override(is_needed.clone(), content))
                .yielding(Yields::ToOuterValue);
        }
    }
    plan.only_when(secret, is_needed);
    metadata::add_common(secret, plan);
}
