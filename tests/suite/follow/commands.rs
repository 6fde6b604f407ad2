//! The other commands, on a chart that follows its manifests.

use super::ferry;
use crate::support::{Helm, Run, Sandbox, assert_contains, deployment, workload};

tests! {
    [Helm]: drift_stops_each_command_and_is_listed_whole, an_image_reaches_the_archive_and_not_the_source,
        an_image_for_another_chart_leaves_this_one_s_in_force,
        the_bundle_is_made_of_the_followed_manifests, diff_tells_appending_from_replacing, a_bad_setting_is_an_error_at_its_line;
    [Helm, Git]: each_tag_is_released_with_its_image;
}

fn drift_stops_each_command_and_is_listed_whole() {
    let sandbox = ferry();
    for command in ["verify", "preview", "package"] {
        sandbox.follow(command).ok();
    }
    sandbox.replace("manifests.yaml", "/healthz", "/livez");
    sandbox.replace("manifests.yaml", "[get, list]", "[get, list, patch, watch]");
    let places = [
        "lacks patch/watch pods (chart/templates/rbac.yaml:11)",
        "httpGet.path (chart/templates/deployment.yaml:33)",
    ];
    assert_contains(&sandbox.follow("check").exits(1, &["kustochart sync"]).stdout, &places);
    for command in ["verify", "package --version 2.0.0", "release --to ./public"] {
        sandbox.follow(command).exits(1, &places);
    }
    assert!(!sandbox.path("public").exists() && !sandbox.path("dist/ferry-2.0.0.tgz").exists());
}

fn shipped(sandbox: &Sandbox, archive: &str) -> [String; 2] {
    let metadata = Helm::V4.run(sandbox, &format!("show chart {archive}")).ok().stdout;
    let app_version = metadata.lines().find_map(|line| line.strip_prefix("appVersion: ")).unwrap();
    [
        Helm::V4.render(sandbox, archive, "").container("operator")["image"]
            .as_str()
            .unwrap()
            .into(),
        app_version.into(),
    ]
}

fn an_image_reaches_the_archive_and_not_the_source() {
    let sandbox = ferry();
    sandbox.replace("manifests.yaml", "example.com/ferry:v1.0.0", "controller:latest");
    let source = sandbox.files("chart");
    for flag in [
        "localhost:5000/mine:v2",
        "controller=localhost:5000/mine:v2",
        "example.com/ferry=localhost:5000/mine:v2",
    ] {
        sandbox.follow(&format!("package --image {flag}")).ok();
        assert_eq!(shipped(&sandbox, "dist/ferry-1.0.0.tgz"), ["localhost:5000/mine:v2", "v2"]);
    }
    let pinned = format!("example.com/a:v2@sha256:{}", "a".repeat(64));
    sandbox.follow(&format!("package --image {pinned}")).ok();
    assert_eq!(shipped(&sandbox, "dist/ferry-1.0.0.tgz"), [pinned, "v2".into()]);
    sandbox.follow("package --image other=a:1").exits(2, &["names no image"]);
    let mut release = sandbox.kustochart("release --to ./public --helm");
    Run::of(release.arg(Helm::V4.program()).env("IMG", "example.com/built:v3")).ok();
    assert_eq!(shipped(&sandbox, "public/ferry-1.0.0.tgz"), ["example.com/built:v3", "v3"]);
    assert_eq!(sandbox.files("chart"), source);

    sandbox.replace("chart/Chart.yaml", "v1.0.0", "1.0.0");
    sandbox.replace(
        "chart/templates/deployment.yaml",
        ".Chart.AppVersion",
        "(print \"v\" .Chart.AppVersion)",
    );
    for tag in ["v2.0.0", "2.0.0"] {
        sandbox.follow(&format!("package --image example.com/a:{tag}")).ok();
        assert_eq!(
            shipped(&sandbox, "dist/ferry-1.0.0.tgz"),
            [format!("example.com/a:{tag}"), "2.0.0".into()]
        );
    }
}

fn an_image_for_another_chart_leaves_this_one_s_in_force() {
    let sandbox = ferry();
    sandbox.write("tug.yaml", deployment("tug", "example.com/tug:v1"));
    sandbox.append(
        "release.toml",
        "[[chart]]\nname = 'tug'\nversion = '1.0.0'\nmanifests = ['tug.yaml']\n",
    );
    sandbox.follow("package --image example.com/ferry=example.com/ferry:v2 --image example.com/tug=example.com/tug:v3").ok();
    assert_eq!(shipped(&sandbox, "dist/ferry-1.0.0.tgz"), ["example.com/ferry:v2", "v2"]);
}

fn each_tag_is_released_with_its_image() {
    let sandbox = ferry();
    sandbox.append("release.toml", "version = 'git'\nimages = ['example.com/ferry:{tag}']\n");
    sandbox.write(".gitignore", "/dist\n/public\n");
    sandbox.git("init -q");
    for tag in ["v1.1.0", "v1.1.1"] {
        for step in ["add .", "commit -q --allow-empty -m step", &format!("tag {tag}")] {
            sandbox.git(step);
        }
        sandbox.follow("release --to ./public").ok();
        assert_eq!(
            shipped(&sandbox, &format!("public/ferry-{}.tgz", &tag[1..])),
            [format!("example.com/ferry:{tag}"), tag.into()]
        );
    }
    sandbox.replace("manifests.yaml", "[get, list]", "[get, list, watch]");
    sandbox.synced();
    assert_contains(
        &sandbox.follow("diff v1.1.1").ok().stdout,
        &["permission-gained", "watch pods"],
    );
    sandbox.follow("init --ci github").ok();
    assert_contains(&sandbox.read(".github/workflows/chart.yml"), &["run: kustochart check"]);
}

fn the_bundle_is_made_of_the_followed_manifests() {
    let sandbox = ferry();
    sandbox.append("release.toml", "[bundle]\n");
    sandbox.follow("build --image example.com/built:v3").ok();
    let csv = sandbox.read("dist/ferry-bundle/manifests/ferry.clusterserviceversion.yaml");
    assert_contains(&csv, &["example.com/built:v3", "vboat.kb.io"]);
    sandbox.follow("check").ok();
}

fn diff_tells_appending_from_replacing() {
    let manager = |rest: &str| {
        let container =
            format!("{{name: manager, image: 'example.com/demo:1', args: [--serve, {rest}]}}");
        workload("Deployment", "demo-manager", &container)
    };
    let sandbox = Sandbox::with(&manager("--leader-elect"), "");
    sandbox.write("chart/Chart.yaml", "{apiVersion: v2, name: demo, version: 1.0.0}");
    sandbox.write("chart/values.yaml", "manager:\n  args: [--leader-elect]\n");
    let template = manager("{{ range .Values.manager.args }}{{ quote . }}, {{ end }}");
    sandbox.write(
        "chart/templates/manager.yaml",
        template.replace("demo-system", "'{{ .Release.Namespace }}'").replace("---\n", "#\n"),
    );
    let compared = sandbox.follow("diff --json chart").ok().json();
    let mut findings = compared["findings"].as_array().unwrap().iter();
    let finding = findings.find(|finding| finding["kind"] == "value-meaning-changed").unwrap();
    assert_contains(finding["item"].as_str().unwrap(), &["manager.args"]);
}

fn a_bad_setting_is_an_error_at_its_line() {
    let generated = Sandbox::with(&deployment("a", "a:1"), "");
    generated.follow("sync").exits(2, &["no chart here follows manifests"]);
    generated.configure("follows = ['in.yaml']");
    generated.run("build").exits(2, &["only a hand-written chart", "release.toml:5"]);
    let sandbox = ferry();
    sandbox.append("release.drift.toml", "<<<<<<< HEAD\n");
    sandbox.follow("check").exits(2, &["release.drift.toml:3", "sync --accept"]);
}
