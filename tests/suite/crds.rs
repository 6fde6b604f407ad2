//! Where CRDs go, and what the installer can say about them.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::bad_input::assert_refused;
use crate::support::{Helm, Sandbox, case, config_map};

tests! {
    []: a_crd_that_needs_templating_cannot_be_installed_once, a_chart_that_cannot_fit_says_what_would_help, a_file_helm_cannot_load_is_refused;
    [Helm]: managed_crds_obey_their_values, crds_installed_once_offer_no_values, auto_moves_large_crds_into_the_subchart, a_helm_2_crd_hook_is_installed_once;
}

const ROUTES: &str = "CustomResourceDefinition/routes.parcel.example.com";

/// Text that hardly compresses.
pub fn noise(kib: usize) -> String {
    (0..kib * 1024 / 44).map(|n| BASE64_STANDARD.encode(Sha256::digest(n.to_le_bytes()))).collect()
}

pub fn large_crd(kib: usize) -> String {
    case("crd-conversion-url")
        .replace("{type: object,", &format!("{{description: '{}', type: object,", noise(kib)))
}

fn managed_crds_obey_their_values() {
    for (mode, folder) in [
        ("auto", "templates/crds/"),
        ("templates", "templates/crds/"),
        ("subchart", "charts/crds/templates/crds/_"),
    ] {
        let sandbox = Sandbox::example();
        sandbox.append("release.toml", &format!("crds = '{mode}'\n"));
        sandbox.run("build --name demo").quiet();
        assert!(
            sandbox.path(&format!("dist/demo/{folder}depots.parcel.example.com.yaml")).exists()
        );
        Helm::V3.assert_renders_back(&sandbox, "in.yaml", "dist/demo", "parcel-system");
        Helm::V4.run(&sandbox, "lint --strict --with-subcharts dist/demo").ok();

        let metadata = |values| sandbox.render_with(values)[ROUTES]["metadata"].clone();
        assert_eq!(metadata(json!({}))["annotations"]["helm.sh/resource-policy"], "keep");
        assert_eq!(metadata(json!({}))["labels"]["helm.sh/chart"], "demo-0.1.0");
        assert_eq!(
            metadata(json!({"crds": {"keep": false}}))["annotations"]
                .get("helm.sh/resource-policy"),
            None
        );
        assert!(
            !sandbox
                .render_with(json!({"crds": {"enabled": false}}))
                .names()
                .iter()
                .any(|name| name.starts_with("Custom"))
        );
    }
}

fn crds_installed_once_offer_no_values() {
    let sandbox = Sandbox::with(
        &case("crd-conversion-url")
            .replace("type: object,", "description: '{{ <no value> }}', type: object,"),
        "crds = 'crds'",
    );
    sandbox.run("build").quiet();
    assert!(sandbox.path("dist/demo/crds/routes.mail.example.com.yaml").exists());
    assert_eq!(sandbox.yaml("dist/demo/values.yaml").get("crds"), None);
    sandbox.assert_renders_back();
    Helm::V4.run(&sandbox, "lint --strict dist/demo").ok();
}

fn a_helm_2_crd_hook_is_installed_once() {
    let crd = case("crd-conversion-url")
        .replace("metadata:", "metadata:\n  annotations: {helm.sh/hook: crd-install}");
    let sandbox = Sandbox::with(&crd, "");
    sandbox.run("build").exits(0, &["warning[crd-not-upgraded]", "routes.mail.example.com"]);
    assert!(sandbox.notes("").contains("never upgrades"));
    sandbox.assert_renders_back();
}

fn a_crd_that_needs_templating_cannot_be_installed_once() {
    let sandbox = Sandbox::example();
    sandbox.append("release.toml", "crds = 'crds'\n");
    assert_refused(&sandbox, "build", &["needs templating", "crds = \"auto\""]);
}

fn auto_moves_large_crds_into_the_subchart() {
    for (kib, settings, path) in [
        (100, "", "templates/crds/"),
        (500, "", "charts/crds/templates/crds/_"),
        (1200, "crds = 'crds'", "charts/crds/crds/"),
    ] {
        let sandbox = Sandbox::with(&large_crd(kib), settings);
        sandbox.run("build").quiet();
        assert!(
            sandbox.path(&format!("dist/demo/{path}routes.mail.example.com.yaml")).exists(),
            "{kib}"
        );
        sandbox.assert_renders_back();
    }
}

fn a_chart_that_cannot_fit_says_what_would_help() {
    for (manifests, settings, fix) in [
        (large_crd(600), "crds = 'templates'", "crds = \"auto\""),
        (large_crd(1200), "", "crds = \"crds\""),
        (config_map("big", &format!("{{a: '{}'}}", noise(1200))), "", "configmap-big.yaml"),
    ] {
        Sandbox::with(&manifests, settings)
            .run("package")
            .exits(0, &["warning[release-too-large]", "1024 KiB", fix]);
    }
}

fn a_file_helm_cannot_load_is_refused() {
    let sandbox = Sandbox::with(&config_map("big", &format!("{{a: {}}}", "x".repeat(5 << 20))), "");
    assert_refused(&sandbox, "build", &["configmap-big.yaml", "5120 KiB"]);
}
