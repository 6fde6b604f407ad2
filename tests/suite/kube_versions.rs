//! `kubeVersion`, and what `diff` says of a change to it, held against Helm.

use crate::findings::kinds;
use crate::support::server::{Reply, Server};
use crate::support::{Helm, Sandbox, config_map, findings_on_every_route, pair_file};

tests! {
    [Helm, Git]: a_raised_kube_version_breaks;
    [Helm]: a_range_is_narrower_where_helm_refuses_more, a_vendor_s_version_is_admitted;
}

const NARROWED: &[&str] = &["breaking kube-version-narrowed"];
const WIDENED: &[&str] = &["fix kube-version-widened"];

fn a_raised_kube_version_breaks() {
    let [old, new, old_settings, new_settings] = ["old.yaml", "new.yaml", "old.toml", "new.toml"]
        .map(|file| pair_file("kube-version-raised", file));
    let [before, after] = [&old_settings, &new_settings].map(|text| text.lines().last().unwrap());
    let (findings, sandbox) = findings_on_every_route((&old, before), (&new, after));
    assert_eq!(findings, NARROWED);
    assert_eq!(sandbox.auto_version(), "2.0.0");
    for helm in Helm::BOTH {
        helm.run(&sandbox, "template old/demo --kube-version 1.32.0").ok();
        helm.run(&sandbox, "template dist/demo --kube-version 1.32.0").exits(1, &["kubeVersion"]);
    }
}

fn a_range_is_narrower_where_helm_refuses_more() {
    let sandbox = Sandbox::new();
    let write = |folder: &str, range: &str| {
        let chart = format!("{{apiVersion: v2, name: a, version: 1.0.0, kubeVersion: '{range}'}}");
        sandbox.write(&format!("{folder}/Chart.yaml"), chart);
        sandbox.write(&format!("{folder}/templates/a.yaml"), config_map("a", "{}"));
    };
    let diff = |sides: &str| kinds(Helm::V4.drive(&sandbox, &format!("diff --json {sides}")));
    for (wide, narrow, between, back) in [
        ("", ">=1.20.0-0", "1.19.0", &["fix metadata-lost"][..]),
        (">=1.25", ">1.25", "1.25.9", WIDENED),
        ("1.25 - 1.40", "1.25 - 1.40.0", "1.40.1", WIDENED),
        ("^1.25", "^1.25, != 1.27.x", "1.27.4", WIDENED),
        ("~1.25 || >=1.27", "1.25.3 || >=1.26", "1.25.4", NARROWED),
    ] {
        write("wide", wide);
        write("narrow", narrow);
        let render =
            |chart| Helm::V3.run(&sandbox, &format!("template {chart} --kube-version {between}"));
        render("wide").ok();
        render("narrow").exits(1, &["kubeVersion"]);
        assert_eq!([diff("wide narrow"), diff("narrow wide")], [NARROWED, back], "{narrow}");
    }
}

fn a_vendor_s_version_is_admitted() {
    let sandbox = Sandbox::built(&config_map("a", "{}"), "kube-version = '>=1.25.0 <1.31.0'");
    // `--kube-version` drops the vendor's suffix, so a stand-in tells Helm the version, and no more.
    let admits = |version: &'static str| {
        let cluster = Server::start(move |request| match request.path().as_str() {
            "/version" => Reply::new(200, format!(r#"{{"gitVersion": "{version}"}}"#)),
            "/api" => Reply::new(200, r#"{"versions": []}"#),
            "/apis" => Reply::new(200, r#"{"groups": []}"#),
            _ => Reply::new(404, ""),
        });
        let install = format!("install demo dist/demo --kube-apiserver {}", cluster.url);
        !Helm::V4.run(&sandbox, &install).stderr.contains("requires kubeVersion")
    };
    let versions =
        ["v1.24.9-eks-1a2b3c4", "v1.25.0-gke.100", "v1.29.4-eks-1a2b3c4", "v1.31.0-gke.100"];
    assert_eq!(versions.map(admits), [false, true, true, false]);
    sandbox.replace("dist/demo/Chart.yaml", ".0-0", ".0");
    assert!(!admits(versions[2]));
}
