//! CRDs move forward only, and their instances stay.

use super::{Release, each_helm, input, versions, with_colour};
use crate::support::Helm;

tests! {
    [Helm, Cluster]: a_crd_with_an_instance_is_upgraded, a_version_may_add_a_crd_with_its_instance, helm_4_takes_no_field_away,
        crds_that_are_not_kept_go_with_an_uninstall_alone, an_uninstall_strands_nothing, a_shared_crd_is_left_to_its_owner,
        adopted_crds_are_upgraded;
}

const CRD: &str = "crd widgets.demo.example.com";

fn has_colour(release: &Release) -> bool {
    release.get(CRD)["spec"].to_string().contains("colour")
}

fn a_crd_with_an_instance_is_upgraded() {
    let old = input("crd-not-upgraded");
    each_helm(&versions(&[&old, &with_colour(&old)]), |release| {
        release.go_to(1, "").ok();
        let uid = || release.get("widget demo-default")["metadata"]["uid"].clone();
        let before = uid();
        if release.helm == Helm::V3 {
            release
                .go_to(2, "")
                .exits(1, &["Helm 3 cannot change widgets.demo.example.com/demo-default"]);
            release.go_to(1, "").ok();
        }
        release.go_to(2, "").ok();
        assert_eq!(release.get("widget demo-default")["spec"]["colour"], "red");
        release.helm("rollback demo 1").ok();
        assert_eq!(uid(), before);
    });
}

fn a_version_may_add_a_crd_with_its_instance() {
    let new = input("crd-not-upgraded");
    each_helm(&versions(&[new.split("\n---").next().unwrap(), &new]), |release| {
        release.go_to(1, "").ok();
        release.go_to(2, "").ok();
        assert_eq!(release.get("widget demo-default")["spec"]["size"], 1);
    });
}

fn helm_4_takes_no_field_away() {
    let old = input("rollback-crd");
    let sandbox = versions(&[&old, &with_colour(&old)]);
    let release = Release::new(&sandbox, Helm::V4);
    release.go_to(1, "").ok();
    assert!(!has_colour(&release));
    release.go_to(2, "").ok();
    release.helm("rollback demo 1").ok();
    assert!(has_colour(&release));
    release.go_to(1, "").ok();
    assert!(has_colour(&release));
    for helm in Helm::BOTH {
        Release::new(&sandbox, helm).go_to(1, "").ok();
        assert!(has_colour(&release));
    }
    release.go_to(1, "--set crds.forwardOnly=false --server-side=false").ok();
    assert!(!has_colour(&release));
}

fn crds_that_are_not_kept_go_with_an_uninstall_alone() {
    each_helm(&versions(&[&input("crd-not-upgraded")]), |release| {
        release.go_to(1, "").ok();
        release.go_to(1, "--set crds.keep=false").ok();
        release.helm("rollback demo 1").ok();
        assert!(release.has("widget demo-default"));
        release.go_to(1, "--set crds.keep=false").ok();
        release.helm("uninstall demo").ok();
        super::eventually(|| !release.has(CRD));
    });
}

fn an_uninstall_strands_nothing() {
    each_helm(&versions(&[&input("uninstall-order")]), |release| {
        release.go_to(1, "").ok();
        release.go_to(1, "").ok();
        let set = |finalizers| {
            release.kubectl(&format!(r#"patch widget demo-default --type merge -p {{"metadata":{{"finalizers":{finalizers}}}}}"#))
        };
        set(r#"["example.com/cleanup"]"#);
        release.helm("uninstall demo").ok();
        assert!(release.get("widget demo-default")["metadata"]["deletionTimestamp"].is_null());
        release.go_to(1, "").ok();
        set("null");
    });
}

fn a_shared_crd_is_left_to_its_owner() {
    let (old, shared) = (input("shared-crd"), "crd httproutes.gateway.networking.k8s.io");
    let sandbox =
        versions(&[&old, &old.replace("{type: object}", "{type: object, description: new}")]);
    each_helm(&sandbox, |release| {
        release.apply(old.rsplit("---\n").next().unwrap(), "").ok();
        let before = release.get(shared)["metadata"]["annotations"].clone();
        release.go_to(1, "").ok();
        release.go_to(2, "").ok();
        assert_eq!(release.get(shared)["metadata"]["annotations"], before);
        assert!(release.has(CRD));

        release.kubectl(&format!("delete {shared}"));
        release.go_to(1, "").ok();
        release.go_to(2, "").ok();
        assert!(release.get(shared)["spec"].to_string().contains("new"));
    });
}

fn adopted_crds_are_upgraded() {
    let old = input("rollback-crd");
    each_helm(&versions(&[&old, &with_colour(&old)]), |release| {
        release.apply(old.rsplit("---\n").next().unwrap(), "").ok();
        release.go_to(1, "").exits(1, &["cannot be imported"]);
        let force = if release.helm == Helm::V4 { "--force-conflicts" } else { "" };
        release.go_to(1, &format!("--take-ownership {force}")).ok();
        release.go_to(2, force).ok();
        assert!(has_colour(release));
    });
}
