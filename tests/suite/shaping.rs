//! Defaults, keys, namespaces, names, components and shared settings, all from `release.toml`.

use serde_json::{Value, json};

use crate::bad_input::assert_refused;
use crate::cluster::get;
use crate::expose::{example_with, faithful_example};
use crate::support::{
    Helm, Sandbox, assert_contains, case, config_map, deployment, object, repository,
};
use crate::values_of_the_example::documented_keys;

tests! {
    []: a_setting_that_misses_is_refused, the_committed_schema_is_up_to_date;
    [Helm]: defaults_keys_and_main_containers_can_be_changed, standard_values_can_be_dropped, every_value_can_be_dropped,
        charts_share_their_settings, an_object_of_two_components_stays_for_either, a_namespace_follows_its_value,
        long_names_stay_distinct_and_within_their_limits, every_reference_follows_a_release_name, some_names_are_kept,
        crd_descriptions_can_be_stripped;
    [Helm, Cluster]: two_releases_fit_side_by_side;
}

const LONG_RELEASE: &str = "a-release-name-of-fifty-three-characters-which-is-max";

fn the_committed_schema_is_up_to_date() {
    let printed = Sandbox::new().run("schema").quiet();
    assert_eq!(
        printed.stdout,
        std::fs::read_to_string(repository("docs/release.schema.json")).unwrap(),
        "run `cargo run -- schema`"
    );
    assert_eq!(printed.json()["definitions"]["Expose"]["required"], json!(["value"]));
}

fn a_setting_that_misses_is_refused() {
    for (settings, words) in [
        (
            "values.controllerManager.replica = 2",
            &[
                "`controllerManager.replica` matches no value",
                "controllerManager.replicas",
                "release.toml:13",
            ][..],
        ),
        (
            "values.controllerManager.replicas = 'two'",
            &["the default of `controllerManager.replicas` is not valid"],
        ),
        ("values.rbac = false", &["is a group of values"]),
        ("drop = ['*.hostNetwrok']", &["matches no standard value", "release.toml:13"]),
        ("drop = ['controllerManager.image.tag']", &["that can be dropped"]),
        (
            "main-containers = {'Deployment/*' = 'proxy'}",
            &["has no container `proxy`", "manager, metrics-proxy"],
        ),
        ("namespaces.parcel-jobs = 'jobs'", &["nothing in the manifests refers", "parcel-system"]),
        ("keep-names = ['*/*']", &["release-names = true"]),
        ("release-names = true\nkeep-names = ['Job/a']", &["matches no object"]),
        (
            "[[chart.component]]\nname = 'again'\nmanifests = ['manifests/rbac.yaml']",
            &["no object of its own"],
        ),
        ("[shared]\nmanifest = []", &["did you mean `manifests`?"]),
    ] {
        assert_refused(&example_with(settings), "build", words);
    }
}

fn defaults_keys_and_main_containers_can_be_changed() {
    let sandbox = example_with(
        "keys = {'Deployment/*' = 'operator', 'Service/*-metrics' = 'scrape'}\nmain-containers = {'Deployment/*' = 'metrics-proxy'}\n\
         [chart.values]\ncrds.keep = false\nservices.scrape.type = 'NodePort'\n[chart.values.operator]\nreplicas = 3\ncontainers.manager.resources.limits.cpu = 1",
    );
    assert_eq!(sandbox.run("build --json").quiet().json()["charts"][0]["appVersion"], "v1.3.0");
    let rendered = sandbox.render("--set operator.image.tag=v2");
    assert_eq!(
        [
            &rendered["Deployment/parcel-controller-manager"]["spec"]["replicas"],
            &rendered["Service/parcel-metrics"]["spec"]["type"]
        ],
        [&json!(3), &json!("NodePort")]
    );
    assert_eq!(
        rendered.container("manager")["resources"]["limits"],
        json!({"cpu": 1, "memory": "128Mi"})
    );
    assert_eq!(
        rendered.container("metrics-proxy")["image"],
        "registry.example.com/parcel/metrics-proxy:v2"
    );
}

fn standard_values_can_be_dropped() {
    let sandbox = faithful_example(
        "drop = ['*.hostNetwork', '*ecurityContext', 'controllerManager.containers', 'certificates']",
    );
    assert!(!documented_keys(&sandbox).iter().any(|key| key.contains("hostNetwork")
        || key.contains("containers")
        || key.starts_with("certificates")));
    assert_contains(
        &sandbox.refusal_of(json!({"controllerManager": {"hostNetwork": true}})),
        &["hostNetwork"],
    );
    let rendered = sandbox.render("--set global.imageRegistry=m.example,openshift.enabled=true");
    let proxy = rendered.container("metrics-proxy");
    assert_eq!(
        [&proxy["image"], &proxy["securityContext"]["runAsUser"]],
        [&json!("m.example/parcel/metrics-proxy:v1.3.0"), &Value::Null]
    );
}

fn every_value_can_be_dropped() {
    let sandbox = faithful_example("drop = ['*']");
    assert_eq!(sandbox.read("dist/demo/values.yaml"), "{}\n");
    Helm::V4.run(&sandbox, "lint --strict dist/demo").ok();
}

fn charts_share_their_settings() {
    let sandbox = Sandbox::example();
    let config = "[shared]\nversion = '1.0.0'\nmanifests = ['manifests']\nname-prefix = 'parcel-'\nexclude = ['NetworkPolicy/*']\n\
                  main = 'Deployment/*'\nvalues.controllerManager.replicas = 2\n\
                  [[shared.expose]]\nvalue = 'grace'\ntarget = 'Deployment/*'\npath = 'spec.template.spec.terminationGracePeriodSeconds'\n\
                  [[chart]]\nname = 'demo'\nexclude = ['CustomResourceDefinition/*']\n\
                  [[chart]]\nname = 'demo-crds'\nversion = '2.0.0'\ninclude = ['CustomResourceDefinition/*']\n";
    sandbox.write("release.toml", config);
    assert_eq!(
        sandbox.run("build --image op:2").quiet().stdout,
        "dist/demo  demo 1.0.0, 12 objects\ndist/demo-crds  demo-crds 2.0.0, 2 objects\n"
    );
    sandbox.run("check").quiet();
    let spec = &sandbox.render("--set grace=1")["Deployment/parcel-controller-manager"]["spec"];
    assert_eq!(
        [&spec["replicas"], &spec["template"]["spec"]["terminationGracePeriodSeconds"]],
        [2, 1]
    );
    let routes = &Helm::V4.render(&sandbox, "dist/demo-crds", "")["CustomResourceDefinition/routes.parcel.example.com"];
    assert_eq!(
        routes["spec"]["conversion"]["webhook"]["clientConfig"]["service"]["namespace"],
        "elsewhere"
    );

    sandbox.run("build --image gone=op:2").exits(2, &["finds no image to replace in any chart"]);
    sandbox.replace("release.toml", "target = 'Deployment/*'", "target = 'Job/*'");
    sandbox.run("build --chart demo-crds").exits(2, &["`Job/*` matches no object"]);
}

fn an_object_of_two_components_stays_for_either() {
    let component = |name: &str, more: &str| {
        format!("[[chart.component]]\nname = '{name}'\nmanifests = ['{name}.yaml']\n{more}\n")
    };
    let sandbox = Sandbox::with(
        &deployment("base", "a"),
        &(component("web-ui", "") + &component("jobs", "default = false")),
    );
    sandbox.write("web-ui.yaml", config_map("web", "{}") + &config_map("both", "{}"));
    sandbox.write(
        "jobs.yaml",
        config_map("jobs", "{}").replace("demo-system", "batch") + &config_map("both", "{}"),
    );
    sandbox.run("build").quiet();
    assert_eq!(sandbox.render("").names(), ["ConfigMap/both", "ConfigMap/web", "Deployment/base"]);
    assert_eq!(sandbox.render("--set components.webUi.enabled=false").names(), ["Deployment/base"]);
    let rendered =
        sandbox.render("--set components.webUi.enabled=false,components.jobs.enabled=true");
    assert_eq!(rendered.names(), ["ConfigMap/both", "ConfigMap/jobs", "Deployment/base"]);
    assert_eq!(rendered["ConfigMap/jobs"]["metadata"]["namespace"], "batch");
}

fn a_namespace_follows_its_value() {
    let manifests = [
        case("namespace-object"),
        config_map("a", "{JOBS_NAMESPACE: demo-jobs, q: 'up{namespace=\"demo-jobs\"}'}"),
        config_map("b", "{}").replace("demo-system", "demo-jobs"),
        "---\n{apiVersion: example.com/v1, kind: Thing, metadata: {name: t}}".into(),
    ];
    let namespaces = "[chart.namespaces]\ndemo-system = {value = 'home.name', create = 'home.create'}\ndemo-jobs = {value = 'jobs.name', create = 'jobs.create'}";
    let sandbox = Sandbox::built(&manifests.concat(), namespaces);
    sandbox.assert_renders_back();
    let rendered =
        sandbox.render_with(json!({"home": {"name": "h"}, "jobs": {"name": "j", "create": true}}));
    assert_eq!(
        ["ConfigMap/a", "ConfigMap/b", "Thing/t"]
            .map(|name| &rendered[name]["metadata"]["namespace"]),
        ["h", "j", "h"]
    );
    assert_eq!(rendered["ConfigMap/a"]["data"]["JOBS_NAMESPACE"], "j");
    assert_eq!(
        rendered["Namespace/h"]["metadata"]["labels"]["pod-security.kubernetes.io/enforce"],
        "privileged"
    );
    assert_eq!(
        rendered["Namespace/j"]["metadata"]["annotations"]["helm.sh/resource-policy"],
        "keep"
    );
    assert_contains(
        &sandbox.notes("--set jobs.name=j"),
        &["the namespace demo-jobs, and has not been changed to j"],
    );

    let created = |flags: &str| {
        sandbox.render(flags).names().iter().filter(|name| name.starts_with("Namespace/")).count()
    };
    assert_eq!(created("--set home.name=elsewhere,jobs.name=elsewhere,jobs.create=true"), 0);
    assert_eq!(created("--set home.name=same,jobs.name=same,jobs.create=true"), 1);
}

fn render_as(sandbox: &Sandbox, release: &str, flags: &str) -> crate::support::Objects {
    crate::support::Objects::decode(
        &Helm::V4
            .run(sandbox, &format!("template {release} dist/demo -n ns --include-crds {flags}"))
            .ok()
            .stdout,
    )
}

fn long_names_stay_distinct_and_within_their_limits() {
    let sandbox = Sandbox::built(
        &(case("long-names") + &config_map("demo-db", "{}") + &config_map("db", "{}")),
        "release-names = true",
    );
    for release in [LONG_RELEASE, "1.r"] {
        let rendered = render_as(&sandbox, release, "");
        let names = |kind: &str| {
            rendered
                .names()
                .into_iter()
                .filter_map(|name| name.strip_prefix(kind).map(str::to_owned))
                .collect::<Vec<_>>()
        };
        assert_eq!([names("Service/").len(), names("ConfigMap/").len()], [2, 2]);
        assert!(names("Service/").iter().all(|name| name.len() <= 63
            && name.starts_with(char::is_alphabetic)
            && !name.contains(['.', '@'])));
        assert!(names("CronJob/")[0].len() <= 52);
    }
}

fn every_reference_follows_a_release_name() {
    let sandbox = Sandbox::with(
        &[case("references-to-config"), case("webhook-certificate-chain")].join("---\n"),
        "release-names = true\npublic-secrets = ['Secret/*']",
    );
    sandbox.run("build").quiet();
    for (release, flags, start) in [
        ("r", "", "r-demo"),
        ("my-demo", "", "my-demo"),
        ("r", "--set nameOverride=n", "r-n"),
        ("r", "--set fullnameOverride=f", "f"),
    ] {
        let rendered = render_as(&sandbox, release, flags);
        let name = |suffix: &str| format!("{start}-{suffix}");
        let (settings, token) = (name("settings-7hk2m9c4tb"), name("token"));
        assert!(
            [
                format!("ConfigMap/{settings}"),
                format!("Secret/{token}"),
                format!("Service/{}", name("gate")),
                format!("Issuer/{}", name("signer"))
            ]
            .iter()
            .all(|object| rendered.0.contains_key(object))
        );
        let manager = rendered.container("manager");
        assert_eq!(manager["args"], json!([format!("--rotate-secret={token}")]));
        assert_eq!(
            manager["envFrom"],
            json!([{"configMapRef": {"name": settings}}, {"secretRef": {"name": token}}, {"secretRef": {"name": "demo-licence", "optional": true}}])
        );
        let volume = json!({"name": "demo-token", "projected": {"sources": [{"configMap": {"name": settings}}, {"secret": {"name": token}}]}});
        assert_eq!(
            [
                &rendered.pod(&format!("Deployment/{}", name("sorter")))["volumes"][0],
                &manager["volumeMounts"][0]["name"]
            ],
            [&volume, &volume["name"]]
        );
        assert_eq!(
            rendered[&format!("Role/{}", name("rotate"))]["rules"][0]["resourceNames"],
            json!([token])
        );

        let certificate = &rendered[&format!("Certificate/{}", name("system-gate"))]["spec"];
        assert_eq!(
            json!([
                certificate["issuerRef"]["name"],
                certificate["secretName"],
                certificate["dnsNames"][1]
            ]),
            json!([name("signer"), name("gate-keypair"), name("gate.ns.svc")])
        );
        let hooks = &rendered[&format!("ValidatingWebhookConfiguration/{}", name("checks"))];
        assert_eq!(
            hooks["metadata"]["annotations"]["cert-manager.io/inject-ca-from"],
            format!("ns/{}", name("system-gate"))
        );
        assert_eq!(hooks["webhooks"][0]["clientConfig"]["service"]["name"], name("gate"));
    }
}

fn some_names_are_kept() {
    let api = object("apiregistration.k8s.io/v1", "APIService", "v1.example.com", "");
    let manifests = [
        case("custom-resource-with-its-crd"),
        api,
        config_map("fixed", "{}"),
        config_map("other", "{run: 'kubectl get cm fixed other'}"),
    ]
    .concat();
    let sandbox =
        Sandbox::with(&manifests, "release-names = true\nkeep-names = ['ConfigMap/fixed']");
    let warnings = sandbox.run("build").exits(0, &["warning[name-in-text]: `other`"]).stderr;
    assert!(!warnings.contains("`fixed`"));
    assert_contains(&warnings, &["at data.run (`kubectl get cm fixed other`)"]);
    let expected = [
        "APIService/v1.example.com",
        "ConfigMap/fixed",
        "ConfigMap/test-demo-other",
        "CustomResourceDefinition/depots.mail.example.com",
        "Depot/main",
    ];
    assert_eq!(sandbox.render("").names(), expected);
}

fn crd_descriptions_can_be_stripped() {
    let schema = "{description: gone, type: object, properties: {description: {description: gone, type: array, default: [{description: stays}], items: {description: gone}}}}";
    let crd = case("crd-conversion-url")
        .replace("{type: object, x-kubernetes-preserve-unknown-fields: true}", schema);
    let rendered = Sandbox::built(&crd, "crd-descriptions = false").render("");
    let expected = json!({"type": "object", "properties": {"description": {"type": "array", "default": [{"description": "stays"}], "items": {}}}});
    assert_eq!(
        rendered["CustomResourceDefinition/routes.mail.example.com"]["spec"]["versions"][0]["schema"]
            ["openAPIV3Schema"],
        expected
    );
}

fn two_releases_fit_side_by_side() {
    let sandbox = example_with("release-names = true\ncrds = 'subchart'");
    sandbox.run("build").quiet();
    Helm::V4.run(&sandbox, "install one dist/demo --set certificates.mode=generated").ok();
    Helm::V3.run(&sandbox, &format!("install {LONG_RELEASE} dist/demo --set certificates.mode=generated,crds.enabled=false")).ok();
    let items = |kind: &str| {
        get(&sandbox, &format!("{kind} -l helm.sh/chart"))["items"].as_array().unwrap().clone()
    };
    assert_eq!(
        [
            "deployments",
            "services",
            "secrets",
            "clusterrolebindings",
            "validatingwebhookconfigurations",
            "crds"
        ]
        .map(|kind| items(kind).len()),
        [2, 4, 2, 2, 2, 2]
    );
    for deployment in items("deployments") {
        let pod = &deployment["spec"]["template"];
        get(
            &sandbox,
            &format!("serviceaccount {}", pod["spec"]["serviceAccountName"].as_str().unwrap()),
        );
        get(
            &sandbox,
            &format!(
                "secret {}",
                pod["spec"]["volumes"][0]["secret"]["secretName"].as_str().unwrap()
            ),
        );
        assert_eq!(
            items("services")
                .iter()
                .filter(|service| service["spec"]["selector"] == pod["metadata"]["labels"])
                .count(),
            2
        );
    }
    let conversion =
        &get(&sandbox, "crd routes.parcel.example.com")["spec"]["conversion"]["webhook"];
    assert_eq!(conversion["clientConfig"]["service"]["name"], "one-demo-webhook-service");
}
