//! `import`, on old charts in three common styles. Each key takes several renders, so each of the
//! charts in `tests/fixtures/imports` is imported once.

use serde_json::{Value, json};

use crate::cluster::get;
use crate::support::{Helm, Objects, Run, Sandbox, assert_contains, repository, workload};

tests! {
    [Helm, Kustomize, Cluster]: a_chart_of_helm_create, a_chart_of_helmify, a_chart_of_kubebuilder;
    [Helm, Kustomize]: a_dry_run_prints_and_writes_nothing, diff_tells_appending_from_replacing,
        a_key_is_judged_again_once_its_switch_works, the_report_says_how_to_let_the_manifests_image_lead,
        annotations_of_one_version_are_left_out, a_patch_that_no_longer_fits_is_shown;
    [Helm]: a_chart_that_does_not_render_asks_for_values;
    []: nothing_is_overwritten, a_folder_that_is_no_chart_is_refused, init_points_to_import;
}

/// The longest that Helm takes.
const LONG_RELEASE: &str = "a-release-whose-name-is-as-long-as-helm-lets-it-be-53";

/// A project with its old chart in `chart`, imported, verified and built.
struct Imported {
    sandbox: Sandbox,
    helm: Helm,
    name: &'static str,
    /// The flags without which neither chart renders.
    required: &'static str,
    report: Value,
}

impl Imported {
    fn new(helm: Helm, name: &'static str, manifests: &str, required: &'static str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.copy(&repository(&format!("tests/fixtures/imports/{name}")), ".");
        let import = format!("import chart --json -f {manifests} -- {required}");
        let report = helm.drive(&sandbox, &import).ok().json();
        // The maintainer is told to delete the old chart, so nothing may depend on it.
        std::fs::rename(sandbox.path("chart"), sandbox.path("old")).unwrap();
        helm.drive(&sandbox, "verify").ok();
        helm.drive(&sandbox, "build").ok();
        Self { sandbox, helm, name, required, report }
    }

    fn charts(&self) -> [String; 2] {
        ["./old".into(), format!("dist/{}", self.name)]
    }

    fn template(&self, chart: &str, release: &str, values: &Value) -> Run {
        self.sandbox.write("given.json", values.to_string());
        let flags = format!("-n apps --include-crds -f given.json {}", self.required);
        self.helm.run(&self.sandbox, &format!("template {release} {chart} {flags}"))
    }

    /// Requires the same objects of both charts, and gives those of the new one. Metadata is left
    /// out, as are the rules of roles, which the manifests decide.
    #[track_caller]
    fn same_render(&self, release: &str, values: Value) -> Objects {
        let [old, new] = (self.charts())
            .map(|chart| Objects::decode(&self.template(&chart, release, &values).ok().stdout));
        assert_eq!(new.names(), old.names(), "with {values}");
        for name in old.names() {
            let [old, new] = [&old, &new].map(|objects| {
                let mut fields = objects[name].as_object().unwrap().clone();
                fields.retain(|key, _| key != "metadata" && key != "rules");
                Value::Object(fields)
            });
            assert!(old == new, "{name} with {values}\nold: {old}\nnew: {new}");
        }
        new
    }

    /// Upgrades two releases of the old chart, whose Deployment has to stay as it is.
    fn assert_upgrades_unnoticed(&self) {
        let Self { sandbox, helm, required, .. } = self;
        let [old, new] = self.charts();
        for (release, values) in [(self.name, ""), ("other", "-f old/values.yaml")] {
            let deploy = |command: &str, chart: &str| {
                let flags = format!("-n {release} --create-namespace {values} {required}");
                helm.run(sandbox, &format!("{command} {release} {chart} {flags}")).ok();
                let found = get(sandbox, &format!("-n {release} deployments"));
                let [only] = found["items"].as_array().unwrap().as_slice() else {
                    panic!("not one Deployment: {found}")
                };
                json!({"uid": only["metadata"]["uid"], "template": only["spec"]["template"]})
            };
            let before = deploy("install", &old);
            assert_eq!(deploy("upgrade", &new), before, "the release {release}");
            // The next release could not take over what belongs to this one.
            helm.run(sandbox, &format!("uninstall {release} -n {release}")).ok();
            sandbox.tool("kubectl", "delete crd --all");
        }
        assert_eq!(
            self.report["upgrade"],
            json!({"succeeds": true, "obstacles": [], "podsRestart": false, "restarts": []})
        );
    }

    /// Requires that the report has these keys and no others. A key is kept unless it says more.
    #[track_caller]
    fn assert_keys(&self, expected: &[&str]) {
        let describe = |key: &Value| {
            assert_ne!(key["reason"].as_str().unwrap(), "", "{key}");
            let status = key["status"].as_str().filter(|status| *status != "kept");
            let words = [key["key"].as_str(), status, (key["unused"] == true).then_some("unused")];
            Vec::from_iter(words.into_iter().flatten()).join(" ")
        };
        let mut keys = Vec::from_iter(self.report["keys"].as_array().unwrap().iter().map(describe));
        keys.sort();
        assert_eq!(keys, expected);
    }

    #[track_caller]
    fn assert_settings(&self, lines: &[&str]) {
        let written = self.sandbox.read("release.toml");
        assert_eq!(self.report["files"]["release.toml"], written);
        assert_contains(&written, lines);
    }
}

fn a_chart_of_helm_create() {
    let beacon = Imported::new(Helm::V4, "beacon", "config", "");
    let Imported { sandbox, report, .. } = &beacon;

    let plain = beacon.same_render("beacon", json!({"workers": 2, "legacyMode": true}));
    assert_eq!(plain["ClusterRole/beacon"]["rules"][0]["verbs"], json!(["get", "list", "watch"]));
    let changed = beacon.same_render(
        "prod",
        json!({
            "nameOverride": "lamp",
            "image": {"repository": "registry.example.com/team/lamp", "tag": "v3"},
            "serviceAccount": {"name": "keeper"},
            "resources": {"limits": {"cpu": "250m"}},
            "priorityClassName": "high",
            "logLevel": "debug",
            "networkPolicy": {"enabled": true},
            "cache": {"enabled": true},
        }),
    );
    assert_contains(
        &changed.names().join(" "),
        &["ConfigMap/prod-cache", "NetworkPolicy/prod-lamp"],
    );
    let values = json!({"fullnameOverride": "tower", "serviceAccount": {"create": false}});
    beacon.same_render("prod", values);
    for (key, value) in [("workers", json!(3)), ("logLevel", json!("loud"))] {
        beacon.template("dist/beacon", "prod", &json!({key: value})).exits(1, &[key]);
    }
    beacon.assert_upgrades_unnoticed();

    let [old, new] = beacon.charts().map(|chart| sandbox.yaml(&format!("{chart}/Chart.yaml")));
    for field in "name appVersion description home keywords maintainers dependencies".split(' ') {
        assert_eq!(new[field], old[field], "{field}");
    }
    assert_eq!(sandbox.files("dist/beacon/crds").len(), 1);
    beacon.assert_keys(&[
        "cache.enabled",
        "fullnameOverride",
        "image.repository",
        "image.tag",
        "legacyMode unused",
        "logLevel",
        "nameOverride",
        "networkPolicy.enabled",
        "priorityClassName",
        "resources",
        "serviceAccount.create",
        "serviceAccount.name",
        "workers lost",
    ]);
    beacon.assert_settings(&[
        "crds = \"crds\"",
        "overlay = \"kustochart/overlay\"",
        "unused = [\n  \"legacyMode\",\n]",
        "frozen = [\n  \"workers\",\n]",
        "condition = \"cache.enabled\"",
        "enum = [\"debug\", \"info\", \"error\"]",
        "Defaults to the chart's appVersion.",
    ]);
    assert_contains(&report["keys"].to_string(), &["Helm now refuses any setting but the default"]);
    // A lost key is a break.
    assert_eq!(report["version"], "2.0.0");
    assert_eq!(report["templates"], json!(["templates/networkpolicy.yaml"]));
    let drift = report["drift"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(drift.map(|finding| [&finding["kind"], &finding["item"]])),
        [["permission-gained", "watch signals.example.com"]]
    );
}

fn a_chart_of_helmify() {
    let required = "--set credentials.token=for-our-eyes";
    let courier = Imported::new(Helm::V3, "courier", "manifests.yaml", required);
    let Imported { sandbox, report, .. } = &courier;

    let in_base64 = "Zm9yLW91ci1leWVz";
    for (path, text) in sandbox.files(".").into_iter().chain([("-".into(), report.to_string())]) {
        assert!(
            !text.contains("for-our-eyes") && !text.contains(in_base64),
            "{path} has the token"
        );
    }
    Helm::V3.run(sandbox, "template dist/courier").exits(1, &["token"]);

    let changed = courier.same_render(
        "prod",
        json!({
            "nameOverride": "mail",
            "kubernetesClusterDomain": "corp.example",
            "controllerManager": {"replicas": 3, "manager": {
                "args": ["--verbose"],
                "env": {"region": "south"},
                "image": {"repository": "registry.example.com/team/mail", "tag": "v1"},
                "resources": {"limits": {"memory": "1Gi"}, "requests": {"cpu": "5m"}},
            }},
            "metricsService": {"type": "NodePort", "ports": [{"name": "web", "port": 80}]},
        }),
    );
    assert_eq!(changed["Secret/prod-mail-credentials"]["data"]["token"], in_base64);
    courier.assert_upgrades_unnoticed();

    assert!(sandbox.files("dist/courier/crds").is_empty());
    courier.assert_keys(&[
        "controllerManager.manager.args",
        "controllerManager.manager.env.region",
        "controllerManager.manager.image.repository",
        "controllerManager.manager.image.tag",
        "controllerManager.manager.resources.limits.memory",
        "controllerManager.replicas",
        "credentials.token",
        "fullnameOverride",
        "kubernetesClusterDomain",
        "metricsService.ports",
        "metricsService.type",
        "nameOverride",
    ]);
    courier.assert_settings(&[
        "\"*/*\" = \"{fullname}-{own}\"",
        "\"app.kubernetes.io/instance\" = \"{release}\"",
        "\"global.clusterDomain\" = \"kubernetesClusterDomain\"",
        "path = \"data.token\"\nrequired = true",
    ]);
    assert_eq!(report["version"], "0.2.0");
    assert_eq!([&report["drift"], &report["templates"], &report["warnings"]], [&json!([]); 3]);
}

fn a_chart_of_kubebuilder() {
    let depot = Imported::new(Helm::V4, "depot", "config/default", "");
    let report = &depot.report;
    let crd = "CustomResourceDefinition/crates.example.com";
    let is_kept = |objects: &Objects| {
        objects[crd]["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep"
    };

    let changed = depot.same_render(
        LONG_RELEASE,
        json!({
            "manager": {
                "replicas": 2,
                "image": {"repository": "registry.example.com/team/depot", "tag": "v1"},
                "args": ["--one", "--two"],
            },
            "crd": {"keep": false},
            "metrics": {"port": 9000},
            "prometheus": {"enabled": true},
        }),
    );
    assert_eq!(
        changed.container("manager")["args"],
        json!([
            "--metrics-bind-address=:9000",
            "--health-probe-bind-address=:8081",
            "--one",
            "--two",
            "--store=/var/crates"
        ])
    );
    let cut = format!("Service/{}-controller-manager-metrics-service", &LONG_RELEASE[..28]);
    assert_eq!(changed[cut.as_str()]["spec"]["ports"][0]["targetPort"], 9000);
    assert!(!is_kept(&changed));
    assert!(is_kept(&depot.same_render("prod", json!({"nameOverride": "yard"}))));
    depot.same_render(
        "prod",
        json!({
            "fullnameOverride": "yard",
            "manager": {"args": []},
            "crd": {"enabled": false},
            "metrics": {"enabled": false},
        }),
    );
    depot.assert_upgrades_unnoticed();

    depot.assert_keys(&[
        "crd.enabled",
        "crd.keep",
        "fullnameOverride",
        "manager.args",
        "manager.image.repository",
        "manager.image.tag",
        "manager.replicas",
        "metrics.enabled",
        "metrics.port",
        "nameOverride",
        "prometheus.enabled",
    ]);
    depot.assert_settings(&[
        "{fullname}{cut}-",
        "[[chart.option]]\nvalue = \"prometheus.enabled\"",
        "extraArgs\" = \"manager.args\"",
        "manager.args = [\"--leader-elect\"]",
        "to = \"--metrics-bind-address=0\"",
    ]);
    // The option's objects are named as the tree would name them, so one rule does for all.
    assert!(!depot.sandbox.read("release.toml").contains("\"ServiceMonitor/"));
    assert_eq!(report["version"], "0.6.0");
    assert_eq!([&report["drift"], &report["templates"], &report["warnings"]], [&json!([]); 3]);
}

/// The manifests `in.yaml`, and a chart whose one key, `manager.args`, appends to a fixed flag.
fn tiny_project() -> Sandbox {
    let manager = |rest: &str| {
        let container =
            format!("{{name: manager, image: 'example.com/demo:1', args: [--serve, {rest}]}}");
        workload("Deployment", "demo-manager", &container)
    };
    let sandbox = Sandbox::new();
    sandbox.write("in.yaml", manager("--leader-elect"));
    sandbox.write("chart/Chart.yaml", "{apiVersion: v2, name: demo, version: 1.0.0}");
    sandbox.write("chart/values.yaml", "manager:\n  args: [--leader-elect]\n");
    sandbox.write(
        "chart/templates/manager.yaml",
        manager("{{ range .Values.manager.args }}{{ quote . }}, {{ end }}")
            .replace("demo-system", "'{{ .Release.Namespace }}'")
            .replace("---\n", "#\n"),
    );
    sandbox
}

fn a_dry_run_prints_and_writes_nothing() {
    let sandbox = tiny_project();
    let before = sandbox.files(".");
    let dry = Helm::V4.drive(&sandbox, "import chart -f in.yaml --dry-run");
    let printed = dry.exits(0, &["1 kept, 0 changed, 0 lost"]).stdout;
    assert_eq!(sandbox.files("."), before);
    assert!(!sandbox.path("kustochart").exists());

    let told = Helm::V4.drive(&sandbox, "import chart -f in.yaml").ok().stdout;
    assert_contains(&told, &["no pod restarts", "Wrote release.toml"]);
    assert_eq!(sandbox.read("release.toml"), printed);
}

fn nothing_is_overwritten() {
    for (file, named) in [("release.toml", "release.toml"), ("kustochart/own.txt", "kustochart")] {
        let sandbox = tiny_project();
        sandbox.write(file, "# Ours\n");
        let before = sandbox.files(".");
        sandbox
            .run("import chart -f in.yaml")
            .exits(2, &[&format!("{named} already exists"), "--dry-run"]);
        assert_eq!(sandbox.files("."), before);
    }
}

fn a_folder_that_is_no_chart_is_refused() {
    let sandbox = tiny_project();
    sandbox.run("import chart/templates -f in.yaml").exits(2, &["chart/templates", "Chart.yaml"]);
    assert!(!sandbox.path("release.toml").exists());
}

fn a_chart_that_does_not_render_asks_for_values() {
    let sandbox = tiny_project();
    sandbox.write(
        "chart/templates/terms.yaml",
        r#"{{ if ne (toString .Values.terms) "accepted" }}{{ fail "Accept the terms" }}{{ end }}"#,
    );
    let before = sandbox.files(".");
    Helm::V4
        .drive(&sandbox, "import chart -f in.yaml")
        .exits(2, &["does not render", "Accept the terms", "after `--`"]);
    assert_eq!(sandbox.files("."), before);
}

fn init_points_to_import() {
    assert_contains(
        &tiny_project().run("init -f in.yaml --name demo").ok().stdout,
        &["has a chart already: chart", "`kustochart import chart -f in.yaml`"],
    );
}

fn diff_tells_appending_from_replacing() {
    let sandbox = tiny_project();
    let about_meanings = || {
        let compared = Helm::V4.drive(&sandbox, "diff --json chart").ok().json();
        let mut findings = compared["findings"].as_array().unwrap().clone();
        findings.retain(|finding| finding["kind"] == "value-meaning-changed");
        findings
    };
    sandbox.configure("");
    let findings = about_meanings();
    let [finding] = findings.as_slice() else { panic!("not one finding: {findings:?}") };
    assert_eq!(finding["class"], "breaking");
    assert_contains(finding["item"].as_str().unwrap(), &["manager.args"]);

    std::fs::remove_file(sandbox.path("release.toml")).unwrap();
    Helm::V4.drive(&sandbox, "import chart -f in.yaml").ok();
    assert_eq!(json!(about_meanings()), json!([]));
}

/// The switch looks like the standard value for an autoscaler, and is tried as that first.
fn a_key_is_judged_again_once_its_switch_works() {
    let sandbox = Sandbox::new();
    let manager =
        workload("Deployment", "demo-manager", "{name: manager, image: 'example.com/demo:1'}");
    sandbox.write("in.yaml", manager);
    Helm::V4.run(&sandbox, "create demo").ok();
    for unneeded in ["ingress.yaml", "httproute.yaml", "NOTES.txt", "tests/test-connection.yaml"] {
        std::fs::remove_file(sandbox.path(&format!("demo/templates/{unneeded}"))).unwrap();
    }
    assert_contains(&Helm::V4.drive(&sandbox, "import demo -f in.yaml").ok().stdout, &[" 0 lost"]);
    assert!(!sandbox.read("release.toml").contains("\"autoscaling.maxReplicas\","));
    Helm::V4.drive(&sandbox, "build").ok();
    let flags = "--set autoscaling.enabled=true,autoscaling.maxReplicas=7";
    assert_contains(
        &Helm::V4.run(&sandbox, &format!("template dist/demo {flags}")).ok().stdout,
        &["maxReplicas: 7"],
    );
}

fn the_report_says_how_to_let_the_manifests_image_lead() {
    let sandbox = tiny_project();
    sandbox.replace("chart/Chart.yaml", "}", ", appVersion: '0.9'}");
    sandbox.append("chart/values.yaml", "image: {tag: '0.9'}\n");
    sandbox.replace("chart/templates/manager.yaml", "demo:1", "demo:{{ .Values.image.tag }}");
    let told = Helm::V4.drive(&sandbox, "import chart -f in.yaml").ok().stdout;
    assert_contains(
        &told,
        &[
            "ships example.com/demo:0.9 in place of example.com/demo:1",
            "delete `images` and `app-version`",
        ],
    );

    sandbox.replace("release.toml", "\nimages =", "\n# images =");
    sandbox.replace("release.toml", "\napp-version =", "\n# app-version =");
    sandbox.replace("in.yaml", "demo:1", "demo:2");
    assert_eq!(
        Helm::V4.drive(&sandbox, "build --json").ok().json()["charts"][0]["appVersion"],
        "2"
    );
    assert_contains(
        &Helm::V4.run(&sandbox, "template dist/demo").ok().stdout,
        &["example.com/demo:2"],
    );
}

fn annotations_of_one_version_are_left_out() {
    let sandbox = tiny_project();
    let annotations =
        ", annotations: {artifacthub.io/changes: '[Old news]', artifacthub.io/license: MIT}}";
    sandbox.replace("chart/Chart.yaml", "}", annotations);
    assert_contains(
        &Helm::V4.drive(&sandbox, "import chart -f in.yaml").ok().stdout,
        &["artifacthub.io/changes is left out"],
    );
    let written = sandbox.read("release.toml");
    assert!(written.contains("artifacthub.io/license") && !written.contains("Old news"));
}

fn a_patch_that_no_longer_fits_is_shown() {
    let sandbox = tiny_project();
    Helm::V4.drive(&sandbox, "import chart -f in.yaml").ok();
    // The flag changes, and then it is gone.
    for (old, new) in [("--leader-elect", "--elect"), (", --elect", "")] {
        sandbox.replace("in.yaml", old, new);
        let said = sandbox.run("build").stderr;
        assert_contains(&said, &["this patch in kustochart/layer/kustomization.yaml", "op: test"]);
    }
}
