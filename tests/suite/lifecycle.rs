//! Upgrades and uninstalls of a release that has been running.

use serde_json::json;

use crate::cluster::get;
use crate::support::{Helm, Run, Sandbox, assert_contains, deployment, fault, object};

tests! {
    [Helm, Cluster]: what_the_cluster_owns_survives_an_upgrade, a_changed_job_is_made_anew,
        the_readme_gives_an_order_that_strands_nothing;
    [Helm]: the_notes_point_out_a_stale_tag, without_checksums_a_value_restarts_no_pod;
    []: the_build_warns_of_jobs_and_init_recreates_them, a_chart_without_an_app_version_is_reported,
        the_readme_lists_a_namesake_that_an_option_adds;
}

fn what_the_cluster_owns_survives_an_upgrade() {
    let spec = "spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: demo-manager}}";
    let manifests = fault("placeholder-secret").replacen("spec:\n", "spec:\n  replicas: 1\n", 1)
        + &object("v1", "Secret", "token", "stringData: {token: ''}")
        + &object("autoscaling/v2", "HorizontalPodAutoscaler", "scaler", spec);
    let sandbox = Sandbox::built(&manifests, "");
    let filled = json!({"ca.crt": "Y2E=", "tls.crt": "Y3J0", "tls.key": "/wA="});
    for helm in Helm::BOTH {
        helm.run(&sandbox, "install r dist/demo").ok();
        sandbox.tool(
            "kubectl",
            &format!("patch secret demo-serving-tls -p {}", json!({"data": filled})),
        );
        sandbox.tool("kubectl", r#"patch secret token -p {"data":{"token":"/wA="}}"#);
        sandbox.tool("kubectl", "scale deployment demo-manager --replicas 5");
        for tag in ["v2", "v3"] {
            helm.run(&sandbox, &format!("upgrade r dist/demo --set manager.image.tag={tag}")).ok();
            assert_eq!(get(&sandbox, "secret demo-serving-tls")["data"], filled);
            assert_eq!(get(&sandbox, "secret token")["data"]["token"], "/wA=");
            assert_eq!(get(&sandbox, "deployment demo-manager")["spec"]["replicas"], 5);
        }
        helm.run(&sandbox, "uninstall r").ok();
    }
}

fn without_checksums_a_value_restarts_no_pod() {
    let manifests = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: demo-web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: app
        image: example.com/demo:1
        envFrom: [{configMapRef: {name: plain}}, {configMapRef: {name: hashed-g8k4m2t7bf}}]
"
    .to_owned()
        + &object("v1", "ConfigMap", "plain", "data: {mode: a}")
        + &object("v1", "ConfigMap", "hashed-g8k4m2t7bf", "data: {mode: a}");
    let settings = "
        checksums = false
        drop = ['global', 'web']
        expose = [{value = 'mode', target = 'ConfigMap/*', path = 'data.mode'}]";
    let sandbox = Sandbox::verified(&manifests, settings);
    let changed = sandbox.render("--set mode=b");
    assert_eq!(changed["ConfigMap/hashed-g8k4m2t7bf"]["data"]["mode"], "b");
    assert_eq!(changed["Deployment/demo-web"], sandbox.render("")["Deployment/demo-web"]);
}

fn a_changed_job_is_made_anew() {
    let sandbox = Sandbox::verified(&fault("job-upgrade"), "");
    sandbox.run("package --version 1.0.1").ok();
    let jobs = || sandbox.tool("kubectl", "get jobs -o name");
    for helm in Helm::BOTH {
        let upgrade = |values: &str| {
            helm.run(&sandbox, &format!("upgrade r dist/demo-1.0.1.tgz --set {values}"))
        };
        helm.run(&sandbox, "install r dist/demo").ok();
        upgrade("global.commonLabels.team=a").ok();
        upgrade("migrate.image.tag=v2").exits(1, &["immutable"]);
        upgrade("migrate.image.tag=v2,migrate.recreate=true").ok();
        let first = jobs();
        upgrade("migrate.image.tag=v2,migrate.recreate=true,manager.replicas=2").ok();
        assert_eq!(jobs(), first);
        upgrade("migrate.image.tag=v2,migrate.recreate=true,patches.Job/*.spec.template.spec.hostname=a").ok();
        assert!(jobs() != first && jobs().lines().count() == 1, "{}", jobs());
        helm.run(&sandbox, "uninstall r").ok();
    }
}

fn the_build_warns_of_jobs_and_init_recreates_them() {
    let sandbox = Sandbox::with(&fault("job-upgrade"), "");
    sandbox
        .run("build")
        .exits(0, &["warning[job-upgrade]", "Job/demo-migrate", "migrate.recreate = true"]);
    assert_contains(
        &sandbox.read("dist/demo/README.md"),
        &["made anew whenever it changes: `migrate.recreate"],
    );
    std::fs::remove_file(sandbox.path("release.toml")).unwrap();
    sandbox.run("init -f in.yaml --name demo").ok();
    assert_contains(&sandbox.read("release.toml"), &["migrate.recreate = true"]);
    sandbox.run("build").quiet();
}

fn the_readme_lists_a_namesake_that_an_option_adds() {
    let stores = fault("uninstall-finalizer");
    let racks = stores.replace("Store", "Rack").replace("store", "rack");
    let [_, crd, instance] = racks.split("---\n").collect::<Vec<_>>()[..] else {
        panic!("{racks}")
    };
    let sandbox = Sandbox::with(
        &format!("{stores}---\n{crd}"),
        "option = [{value = 'rack', add = ['rack']}]",
    );
    sandbox.write("rack/instance.yaml", instance);
    sandbox.run("build").ok();
    assert_contains(
        &sandbox.read("dist/demo/README.md"),
        &[
            "delete stores.demo.example.com demo-default",
            "delete racks.demo.example.com demo-default",
        ],
    );
}

fn the_readme_gives_an_order_that_strands_nothing() {
    for (name, object) in [
        ("uninstall-finalizer", "Store/demo-default"),
        ("kept-conversion", "stores.demo.example.com"),
    ] {
        let sandbox = Sandbox::with(&fault(name), "");
        sandbox.run("build").exits(0, &["warning[uninstall-order]", object]);
        // No program answers for the conversion here, and an empty list needs none.
        let installed =
            Helm::V4.run(&sandbox, "install demo dist/demo -n demo-system --create-namespace").ok();
        assert_contains(&installed.stdout, &["Before you uninstall"]);

        let readme = sandbox.read("dist/demo/README.md");
        let section =
            readme.split("\n## ").find(|section| section.starts_with("Uninstall")).unwrap();
        let steps: Vec<&str> = section
            .split("```")
            .skip(1)
            .step_by(2)
            .flat_map(|block| block.lines().skip(1))
            .collect();
        assert!(steps[0].starts_with("kubectl delete stores.demo.example.com"), "{steps:?}");
        for step in steps {
            match step.split_once(' ').unwrap() {
                ("helm", arguments) => Helm::V4.run(&sandbox, arguments).ok(),
                (program, arguments) => Run::of(&mut sandbox.command(program, arguments)).ok(),
            };
        }
        let left = sandbox.tool("kubectl", "get crds -o jsonpath={..conversion.strategy}");
        assert!(!left.contains("Webhook"));
        sandbox.tool("kubectl", "delete crds --all");
    }
}

fn the_notes_point_out_a_stale_tag() {
    let sandbox = Sandbox::built(&deployment("a", "a:v2"), "");
    assert!(
        !sandbox.notes("").contains("WARNING")
            && !sandbox.notes("--set a.image.tag=").contains("WARNING")
    );
    assert_contains(
        &sandbox.notes("--set a.image.tag=v1"),
        &["version v2 of the application, but a.image.tag is v1"],
    );
}

fn a_chart_without_an_app_version_is_reported() {
    let sandbox = Sandbox::with(&(deployment("a", "a:v2") + &deployment("b", "b:v3")), "");
    sandbox.run("build").exits(
        0,
        &["warning[app-version]", "the chart's own version 1.0.0", "main = \"Deployment/a\""],
    );
    sandbox.configure("main = \"Deployment/a\"");
    sandbox.run("build --deny-warnings").ok();
}
