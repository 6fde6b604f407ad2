//! Each file of a generated certificate is what its field is for, and a private key stays in its Secret.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Finding, InRender};
use crate::kube::{self, Object};
use crate::yaml::{Node, Path};

const FILES: [(&str, &str); 3] =
    [("ca.crt", "CERTIFICATE"), ("tls.crt", "CERTIFICATE"), ("tls.key", "PRIVATE KEY")];

pub fn check(InRender { blueprint, index, object, render, .. }: InRender) -> Vec<Finding> {
    let is_generated = |secret: &Object| {
        secret.root["type"].text() == "kubernetes.io/tls"
            && !secret.annotations()["checksum/certificates"].is_null()
    };
    let mut findings = Vec::new();
    // A Secret of the manifests may be shipped empty, for another program to fill.
    if index.0 >= blueprint.manifests.objects.len() && object.is(kube::SECRET) {
        let wrong =
            FILES.into_iter().filter(|(file, what)| !has_pem(&object.root["data"][*file], what));
        findings.extend(wrong.map(|(file, what)| {
            Finding::at(
                object,
                Path::of("data").key(file),
                format!("is no {} in a TLS Secret", what.to_lowercase()),
            )
        }));
    }
    for config in kube::client_configs(&object.id, &object.root) {
        let (path, secrets) =
            (config.key("caBundle"), render.objects().filter(|other| is_generated(other)));
        let bundle = object.root.at(&path);
        let is_in = |file: &str| secrets.clone().any(|secret| secret.root["data"][file] == *bundle);
        if has_pem(bundle, "PRIVATE KEY") {
            findings.push(Finding::at(object, path, "has a private key"));
        } else if is_in("tls.crt") && !is_in("ca.crt") {
            findings.push(Finding::at(object, path, "has a server's certificate, and not its CA"));
        }
    }
    findings
}

fn has_pem(encoded: &Node, what: &str) -> bool {
    let decoded = BASE64_STANDARD.decode(encoded.text()).unwrap_or_default();
    String::from_utf8_lossy(&decoded).contains(&format!("{what}-----"))
}
