//! What an operator or an autoscaler has written survives.

use serde_json::json;

use super::{Release, each_helm, input, versions, with_colour};
use crate::support::{Helm, Sandbox, config_map, fault, repository};

tests! {
    [Helm, Cluster]: what_an_operator_writes_survives, entries_that_have_to_exist_survive, an_autoscalers_count_survives,
        turning_autoscaling_on_keeps_the_count, a_release_of_an_older_kustochart_loses_nothing, argo_cd_can_apply_a_large_crd;
    [Helm]: argo_cd_prunes_nothing_that_is_kept;
}

/// Upgrades and rolls back, and after each step asks whether all is well.
fn through_revisions(release: &Release, check: impl Fn()) {
    release.go_to(2, "").ok();
    check();
    release.helm("rollback demo 1").ok();
    check();
}

fn what_an_operator_writes_survives() {
    let old = input("rollback-empty-secret") + &config_map("demo-state", "{leader: ''}");
    each_helm(&versions(&[&old, &old.replace("v1.0.0", "v2.0.0")]), |release| {
        release.go_to(1, "").ok();
        let apply =
            || release.apply(&release.helm("template demo dist/demo-2.0.0.tgz").stdout, "").ok();
        release.kubectl(r#"patch secret demo-keys -p {"data":{"encryption.key":"a2V5"}}"#);
        release.kubectl(r#"patch configmap demo-state -p {"data":{"leader":"a"}}"#);
        let check = || {
            assert_eq!(release.get("secret demo-keys")["data"], json!({"encryption.key": "a2V5"}));
            assert_eq!(release.get("configmap demo-state")["data"], json!({"leader": "a"}));
            assert!(!release.helm("get manifest demo").stdout.contains("a2V5"));
        };
        through_revisions(release, check);
        apply();
        apply();
        check();
        release.helm("uninstall demo").ok();
        assert!(!release.has("secret demo-keys"));
    });
}

fn entries_that_have_to_exist_survive() {
    let old = fault("placeholder-secret").replace("\ndata:", "\ntype: kubernetes.io/tls\ndata:");
    let filled = json!({"ca.crt": "Y2E=", "tls.crt": "Y3J0", "tls.key": "/wA="});
    each_helm(&versions(&[&old, &old]), |release| {
        release.go_to(1, "").ok();
        assert!(release.get("secret demo-serving-tls")["data"].get("tls.key").is_some());
        release.kubectl(&format!("patch secret demo-serving-tls -p {}", json!({"data": filled})));
        through_revisions(release, || {
            assert_eq!(release.get("secret demo-serving-tls")["data"], filled)
        });
    });
}

fn replicas(release: &Release) -> serde_json::Value {
    release.get("deployment demo-manager")["spec"]["replicas"].clone()
}

fn an_autoscalers_count_survives() {
    let old = input("rollback-autoscaled");
    each_helm(&versions(&[&old, &old.replace("v1.0.0", "v2.0.0")]), |release| {
        release.go_to(1, "").ok();
        release.kubectl("scale deployment demo-manager --replicas 12");
        through_revisions(release, || assert_eq!(replicas(release), 12));
        release.apply(&release.helm("template demo dist/demo-1.0.0.tgz").stdout, "").ok();
        assert_eq!(replicas(release), 12);
    });
}

fn turning_autoscaling_on_keeps_the_count() {
    each_helm(&versions(&[&input("autoscaler-handover")]), |release| {
        release.go_to(1, "").ok();
        release.go_to(1, "--set manager.autoscaling.enabled=true").ok();
        assert_eq!(replicas(release), 5);
        release.kubectl("scale deployment demo-manager --replicas 8");
        for _ in 0..2 {
            release.go_to(1, "").ok();
            assert_eq!(replicas(release), 8);
        }
    });
}

fn a_release_of_an_older_kustochart_loses_nothing() {
    let folder = repository("tests/released/0.4.0/running");
    let old = std::fs::read_to_string(folder.join("in.yaml")).unwrap();
    let sandbox = versions(&[&old, &old.replace("v1.0.0", "v2.0.0"), &with_colour(&old)]);
    std::fs::copy(folder.join("demo-1.0.0.tgz"), sandbox.path("dist/demo-1.0.0.tgz")).unwrap();
    each_helm(&sandbox, |release| {
        release.go_to(1, "--set certificates.mode=generated").ok();
        release.kubectl(r#"patch secret demo-keys -p {"data":{"encryption.key":"a2V5"}}"#);
        release.kubectl("scale deployment demo-manager --replicas 12");
        // This stores the key and the count in the release.
        release.go_to(1, "").ok();
        let state = || {
            let [keys, tls] = ["demo-keys", "demo-tls"]
                .map(|name| release.get(&format!("secret {name}"))["data"].clone());
            json!([
                keys,
                tls,
                replicas(release),
                release.get("widget demo-default")["metadata"]["uid"]
            ])
        };
        let before = state();
        release
            .go_to(2, "--reuse-values")
            .exits(1, &["manager.image.tag", "--reset-then-reuse-values"]);
        for _ in 0..2 {
            release.go_to(2, "--reset-then-reuse-values").ok();
            assert_eq!(state(), before);
        }
        if release.helm == Helm::V3 {
            release.go_to(3, "").exits(1, &["cannot be imported"]);
        }
        release.go_to(3, if release.helm == Helm::V3 { "--take-ownership" } else { "" }).ok();
        assert_eq!(release.get("widget demo-default")["spec"]["colour"], "red");
        assert_eq!(state(), before);
    });
}

fn argo_cd_prunes_nothing_that_is_kept() {
    let sandbox = Sandbox::verified(&input("argo-prune"), "");
    let options = |values| {
        let objects = sandbox.render_with(values);
        ["CustomResourceDefinition/widgets.demo.example.com", "PersistentVolumeClaim/demo-data"]
            .map(|name| {
                objects[name]["metadata"]["annotations"]["argocd.argoproj.io/sync-options"].clone()
            })
    };
    assert_eq!(options(json!({})), ["Prune=false", "Prune=false"]);
    assert_eq!(options(json!({"crds": {"keep": false}})), [json!(null), json!("Prune=false")]);
    let own = json!({"crds": {"annotations": {"argocd.argoproj.io/sync-options": "Replace=true"}}});
    assert_eq!(options(own), ["Replace=true,Prune=false", "Prune=false"]);
}

fn argo_cd_can_apply_a_large_crd() {
    let sandbox = Sandbox::verified(
        &input("argo-large-crd").replace(": FILLER", &format!(": {}", "filler ".repeat(40_000))),
        "",
    );
    let crd = &sandbox.render("")["CustomResourceDefinition/widgets.demo.example.com"];
    assert_eq!(
        crd["metadata"]["annotations"]["argocd.argoproj.io/sync-options"],
        "Prune=false,ServerSideApply=true"
    );
    let release = Release::new(&sandbox, Helm::V4);
    release.apply(&crd.to_string(), "").exits(1, &["Too long"]);
    release.apply(&crd.to_string(), "--server-side").ok();
}
