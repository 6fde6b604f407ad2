//! The three sources of certificates.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::cluster::{add_cert_manager_kinds, get};
use crate::support::{Helm, Run, Sandbox, assert_contains, case, object};

tests! {
    [Helm]: the_ca_reaches_an_api_service, an_own_issuer_replaces_only_the_root, an_existing_secret_needs_a_ca, a_public_certificate_keeps_its_issuer;
    [Helm, Cluster]: every_mode_installs_and_upgrades_under_helm_3, every_mode_installs_and_upgrades_under_helm_4,
        an_umbrella_chart_installs;
}

fn decoded(field: &Value) -> Vec<u8> {
    BASE64_STANDARD.decode(field.as_str().unwrap()).unwrap()
}

#[track_caller]
fn assert_verifies(sandbox: &Sandbox, secret: &Value, bundle: &Value, host: &str) {
    sandbox.write("tls.crt", decoded(&secret["data"]["tls.crt"]));
    sandbox.write("tls.key", decoded(&secret["data"]["tls.key"]));
    sandbox.write("ca.crt", decoded(bundle));
    sandbox.tool(
        "openssl",
        &format!("verify -purpose sslserver -CAfile ca.crt -verify_hostname {host} tls.crt"),
    );
    assert_eq!(
        sandbox.tool("openssl", "x509 -in tls.crt -noout -pubkey"),
        sandbox.tool("openssl", "pkey -in tls.key -pubout")
    );
}

fn the_ca_reaches_an_api_service() {
    let annotation =
        "annotations: {cert-manager.io/inject-ca-from-secret: demo-system/gate-keypair}";
    let api = format!(
        "---\n{{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {{name: v1.a.example.com, {annotation}}}, spec: {{service: {{name: demo-gate, namespace: demo-system}}}}}}"
    );
    let sandbox = Sandbox::built(&(case("webhook-certificate-chain") + &api), "");
    sandbox.assert_renders_back();
    let rendered = sandbox.render("--set certificates.mode=generated,certificates.validityDays=2");
    assert_verifies(
        &sandbox,
        &rendered["Secret/gate-keypair"],
        &rendered["APIService/v1.a.example.com"]["spec"]["caBundle"],
        "demo-gate.elsewhere.svc",
    );
    let outlives = |days: u32| {
        Run::of(
            &mut sandbox
                .command("openssl", &format!("x509 -in tls.crt -checkend {}", days * 86_400)),
        )
        .code
            == 0
    };
    assert_eq!([outlives(1), outlives(3)], [true, false]);
    assert!(!json!(rendered.0).to_string().contains("cert-manager.io"));
}

fn an_own_issuer_replaces_only_the_root() {
    let chain =
        object("cert-manager.io/v1", "Issuer", "by-ca", "spec: {ca: {secretName: gate-keypair}}")
            + &object(
                "cert-manager.io/v1",
                "Certificate",
                "leaf",
                "spec: {secretName: leaf, issuerRef: {name: by-ca}}",
            );
    let mine = json!({"kind": "ClusterIssuer", "name": "mine"});
    let rendered = Sandbox::built(&(case("webhook-certificate-chain") + &chain), "")
        .render_with(json!({"certificates": {"issuerRef": mine}}));
    assert_eq!(rendered["Certificate/demo-system-gate"]["spec"]["issuerRef"], mine);
    assert_eq!(rendered["Certificate/leaf"]["spec"]["issuerRef"], json!({"name": "by-ca"}));
    assert_eq!(
        rendered.names().into_iter().filter(|name| name.starts_with("Issuer")).collect::<Vec<_>>(),
        ["Issuer/by-ca"]
    );
}

fn an_existing_secret_needs_a_ca() {
    let refusal =
        Sandbox::built_example().refusal_of(json!({"certificates": {"mode": "existingSecret"}}));
    assert_contains(
        &refusal,
        &["set certificates.servingCert.caBundle, or create the Secret parcel-webhook-tls"],
    );
}

/// The CA bundles of the two webhooks and the conversion, which have to be the same.
#[track_caller]
fn bundle(sandbox: &Sandbox) -> Value {
    let of_hook =
        |object: &str| get(sandbox, object)["webhooks"][0]["clientConfig"]["caBundle"].clone();
    let of_crd = get(sandbox, "crd routes.parcel.example.com")["spec"]["conversion"]["webhook"]["clientConfig"]["caBundle"].clone();
    assert_eq!(of_hook("mutatingwebhookconfiguration parcel-mutating"), of_crd);
    assert_eq!(of_hook("validatingwebhookconfiguration parcel-validating"), of_crd);
    of_crd
}

fn every_mode_installs_and_upgrades(helm: Helm, crds: &str) {
    let sandbox = Sandbox::example();
    sandbox.append("release.toml", &format!("crds = '{crds}'\n"));
    sandbox.run("build --name demo").quiet();
    let deploy = |flags: &str| {
        helm.run(&sandbox, &format!("upgrade --install r dist/demo -n ns --create-namespace --set crds.keep=false {flags}"))
    };
    let uninstall = || helm.run(&sandbox, "uninstall r -n ns --wait").ok();
    let more = "--set controllerManager.replicas=2";

    // No cert-manager is there yet.
    deploy("--set certificates.mode=generated").ok();
    let (secret, ca) = (get(&sandbox, "-n ns secret parcel-webhook-tls"), bundle(&sandbox));
    assert_verifies(&sandbox, &secret, &ca, "parcel-webhook-service.ns.svc");
    deploy(&format!("--set certificates.mode=generated {more}")).ok();
    assert_eq!(
        (&get(&sandbox, "-n ns secret parcel-webhook-tls")["data"], &bundle(&sandbox)),
        (&secret["data"], &ca)
    );
    deploy("--set certificates.mode=existingSecret")
        .exits(1, &["would delete the generated Secret"]);
    uninstall();

    sandbox.tool("kubectl", "-n ns create secret generic mine --from-file tls.crt --from-file tls.key --from-file ca.crt");
    for flags in ["", more] {
        deploy(&format!("--set certificates.mode=existingSecret,certificates.servingCert.secretName=mine {flags}")).ok();
        assert_eq!(bundle(&sandbox), ca);
    }
    assert_eq!(
        get(&sandbox, "-n ns deployment parcel-controller-manager")["spec"]["template"]["spec"]["volumes"]
            [0]["secret"]["secretName"],
        "mine"
    );
    uninstall();

    add_cert_manager_kinds(&sandbox);
    for flags in ["", "--set certificates.issuerRef.name=mine"] {
        deploy(flags).ok();
        assert_eq!(bundle(&sandbox), Value::Null);
    }
    assert_eq!(
        get(&sandbox, "-n ns certificate parcel-serving-cert")["spec"]["issuerRef"],
        json!({"name": "mine"})
    );
    let annotations = &get(&sandbox, "crd routes.parcel.example.com")["metadata"]["annotations"];
    assert_eq!(annotations["cert-manager.io/inject-ca-from"], "ns/parcel-serving-cert");
}

fn every_mode_installs_and_upgrades_under_helm_3() {
    every_mode_installs_and_upgrades(Helm::V3, "subchart");
}

fn every_mode_installs_and_upgrades_under_helm_4() {
    every_mode_installs_and_upgrades(Helm::V4, "templates");
}

fn an_umbrella_chart_installs() {
    let sandbox = Sandbox::built_example();
    crate::values::add_umbrella(&sandbox);
    Helm::V4.run(&sandbox, "install all umbrella").ok();
    assert_verifies(
        &sandbox,
        &get(&sandbox, "secret parcel-webhook-tls"),
        &bundle(&sandbox),
        "parcel-webhook-service.default.svc",
    );
}

fn a_public_certificate_keeps_its_issuer() {
    let public = object("cert-manager.io/v1", "Issuer", "acme", "spec: {acme: {}}")
        + &object(
            "cert-manager.io/v1",
            "Certificate",
            "www",
            "spec: {secretName: www, dnsNames: [example.com], issuerRef: {name: acme}}",
        );
    let sandbox = Sandbox::built(&(case("webhook-certificate-chain") + &public), "");
    let rendered =
        sandbox.render("--set certificates.mode=generated,certificates.issuerRef.name=mine");
    assert_eq!(
        rendered["Certificate/www"]["spec"]["issuerRef"]["name"],
        rendered["Issuer/acme"]["metadata"]["name"]
    );
    assert!(!rendered.names().contains(&"Secret/www"));
}
