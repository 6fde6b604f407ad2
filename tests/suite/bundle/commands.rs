//! `bundle`, and what `build` and `check` do with a `[bundle]`.

use serde_json::json;

use super::{BASE, crd, documents, manager};
use crate::support::{Sandbox, assert_contains, config_map};

tests! {
    []: the_same_input_in_any_order_gives_the_same_bytes, the_table_gives_the_metadata,
        build_and_check_cover_a_bundle_that_has_a_table, a_bundle_may_have_manifests_of_its_own_or_no_chart,
        a_bundle_goes_with_one_of_several_charts, only_a_generated_folder_is_replaced,
        an_image_has_to_find_its_place_in_a_chart_or_the_bundle;
    [Git]: check_allows_for_a_derived_version_and_an_image;
}

fn the_same_input_in_any_order_gives_the_same_bytes() {
    let sandbox = Sandbox::example();
    std::fs::remove_file(sandbox.path("release.toml")).unwrap();
    let mut parts: Vec<String> =
        sandbox.read("in.yaml").split("\n---\n").map(str::to_owned).collect();
    parts.reverse();
    sandbox
        .write("reversed.yaml", format!("\u{feff}{}", parts.join("\n---\n").replace('\n', "\r\n")));
    for (input, out) in [("manifests", "a"), ("reversed.yaml", "b")] {
        let run = sandbox
            .run_with_only(
                &[],
                &format!("bundle -f {input} --name demo --version 1.0.0 --out {out}"),
            )
            .ok();
        assert_eq!(run.stdout, format!("{out}/demo-bundle  demo 1.0.0, 6 objects\n"));
    }
    assert_eq!(sandbox.files("a/demo-bundle"), sandbox.files("b/demo-bundle"));
    assert!(!sandbox.path("a/demo").exists());
}

fn the_table_gives_the_metadata() {
    let table = "[bundle]\npackage = 'other'\nchannels = ['stable', 'fast']\nprerelease-channels = ['candidate']
        annotations = {'com.redhat.openshift.versions' = 'v4.14 \"$A\"'}
        dependencies = [{package = 'a', version = '>=1.0.0'}, {group = 'b.example.com', kind = 'B', version = 'v1'}]";
    let sandbox = Sandbox::with(&manager("", ""), table);
    let read = |name: &str| {
        documents(&sandbox.read(&format!("dist/demo-bundle/metadata/{name}.yaml"))).remove(0)
    };
    let core = |key: &str| {
        read("annotations")["annotations"]
            [format!("operators.operatorframework.io.bundle.{key}.v1")]
        .clone()
    };
    for (version, channels) in [("1.0.0-rc.1", "candidate"), ("1.0.0", "stable,fast")] {
        sandbox.run(&format!("bundle --version {version}")).ok();
        assert_eq!(
            ["package", "channels", "channel.default"].map(core),
            ["other", channels, "stable"]
        );
    }
    assert_eq!(
        read("dependencies")["dependencies"],
        json!([
            {"type": "olm.package", "value": {"packageName": "a", "version": ">=1.0.0"}},
            {"type": "olm.gvk", "value": {"group": "b.example.com", "kind": "B", "version": "v1"}},
        ])
    );
    assert_contains(
        &sandbox.read("dist/demo-bundle/Dockerfile"),
        &[
            "FROM scratch\n",
            r#"LABEL com.redhat.openshift.versions="v4.14 \"\$A\"""#,
            "COPY metadata/ /metadata/\n",
        ],
    );
    assert_eq!(sandbox.run("bundle --name third --json").ok().json()["bundle"]["package"], "third");
}

fn build_and_check_cover_a_bundle_that_has_a_table() {
    let sandbox = Sandbox::with(&(manager("", "") + &config_map("a", "{}")), "");
    sandbox.run("build").ok();
    assert!(!sandbox.path("dist/demo-bundle").exists());

    sandbox.write("base.yaml", BASE);
    sandbox.configure("[bundle]\nbase = 'base.yaml'");
    assert_contains(
        &sandbox.run("check").exits(1, &["out of date: dist/demo-bundle"]).stdout,
        &["does not exist"],
    );
    assert_eq!(sandbox.run("build --json").ok().json()["bundle"]["objects"], 2);
    assert_eq!(sandbox.run("check --json").ok().json()["bundle"]["upToDate"], true);
    sandbox.replace("base.yaml", "displayName: Demo", "displayName: Another");
    assert_contains(
        &sandbox.run("check").exits(1, &[]).stdout,
        &["dist/demo is up to date", "+  displayName: Another"],
    );

    // A fault in the bundle leaves the chart as it was too.
    let before = sandbox.files("dist");
    sandbox.write("in.yaml", manager("", ""));
    sandbox.run("build --version 1.0.0+1").exits(2, &["cannot be named"]);
    assert_eq!(sandbox.files("dist"), before);
    assert_contains(&sandbox.run("build").ok().stdout, &["removed manifests/a_v1_configmap.yaml"]);
}

fn a_bundle_may_have_manifests_of_its_own_or_no_chart() {
    let settings = "exclude = ['ConfigMap/*']\nkeys = {'Deployment/manager' = 'main'}\n[bundle]\nmanifests = ['olm.yaml']";
    let sandbox = Sandbox::with(&(manager("", "") + &config_map("a", "{}")), settings);
    sandbox.write(
        "olm.yaml",
        manager("", "").replace("'manager'", "for-olm") + &config_map("b", "{}") + BASE,
    );
    let csv = "dist/demo-bundle/manifests/demo.clusterserviceversion.yaml";
    assert_eq!(sandbox.run("build -f in.yaml --json").ok().json()["bundle"]["objects"], 2);
    assert_contains(&sandbox.read(csv), &["for-olm"]);
    sandbox.run("bundle -f in.yaml").ok();
    assert!(!sandbox.read(csv).contains("for-olm"));

    sandbox.write("release.toml", "[bundle]\npackage = 'alone'\nmanifests = ['olm.yaml']");
    for command in ["bundle", "build", "check"] {
        sandbox.run(&format!("{command} --version 2.0.0 --deny-warnings")).ok();
    }
    assert!(sandbox.path("dist/alone-bundle").exists() && !sandbox.path("dist/alone").exists());
    sandbox.run("package --version 2.0.0").exits(2, &["the chart has no manifests"]);
}

fn a_bundle_goes_with_one_of_several_charts() {
    let crds = "exclude = ['Custom*/*']\n[[chart]]\nname = 'crds'\nversion = '2.0.0'\nmanifests = ['in.yaml']\ninclude = ['Custom*/*']\n";
    let sandbox = Sandbox::with(&(manager("", "") + &crd("things", "Thing", "")), crds);
    sandbox.run("bundle").exits(2, &["add --chart with one of: demo, crds"]);
    assert_contains(
        &sandbox.run("bundle --chart demo --out one").ok().stdout,
        &["demo 1.0.0, 2 objects"],
    );

    sandbox.append("release.toml", "[bundle]\n");
    sandbox.run("build").exits(2, &["add `chart = "]);
    sandbox.append("release.toml", "chart = 'demo'\n");
    sandbox.run("bundle --chart crds").exits(2, &["goes with another chart"]);
    sandbox.run("build --chart crds").ok();
    assert!(!sandbox.path("dist/demo-bundle").exists());
    sandbox.run("build").ok();
    assert_eq!(sandbox.files("dist/demo-bundle"), sandbox.files("one/demo-bundle"));

    sandbox.replace("release.toml", "'crds'", "'demo-bundle'");
    sandbox.run("build").exits(2, &["would share demo-bundle/"]);
}

fn an_image_has_to_find_its_place_in_a_chart_or_the_bundle() {
    for (charts, refusal) in
        [("", "names no image"), ("[[chart]]\noverlay = 'chart'", "finds no image")]
    {
        let sandbox = Sandbox::new();
        sandbox.write("chart/Chart.yaml", "{apiVersion: v2, name: demo, version: 1.0.0}");
        sandbox.write("olm.yaml", manager("", "") + BASE);
        sandbox.write(
            "release.toml",
            format!("{charts}\n[bundle]\npackage = 'demo'\nmanifests = ['olm.yaml']"),
        );
        sandbox.run("build --version 1.0.0 --image gone=example.com/a:2").exits(2, &[refusal]);
        assert!(!sandbox.path("dist").exists());

        sandbox.run("build --version 1.0.0 --image example.com/a:2").ok();
        let csv = sandbox.read("dist/demo-bundle/manifests/demo.clusterserviceversion.yaml");
        assert_contains(&csv, &["image: example.com/a:2"]);
        sandbox.run("check --version 1.0.0").ok();
    }
}

fn only_a_generated_folder_is_replaced() {
    let sandbox = Sandbox::with(&manager("", ""), "[bundle]");
    sandbox.replace("release.toml", "\"in.yaml\"", "'.'");
    sandbox.write("dist/demo-bundle/notes.txt", "mine");
    sandbox.run("bundle").exits(2, &["was not generated by kustochart"]);
    std::fs::remove_dir_all(sandbox.path("dist")).unwrap();

    sandbox.run("build").ok();
    sandbox.append("dist/demo-bundle/Dockerfile", "# Mine.\n");
    sandbox.run("bundle").exits(0, &["warning[edited-by-hand]", "Dockerfile"]);
    assert!(sandbox.files("dist/.kustochart").values().any(|text| text.contains("# Mine.")));
    sandbox.run("check").ok();
}

fn check_allows_for_a_derived_version_and_an_image() {
    let sandbox = Sandbox::with(&manager("", ""), "[bundle]");
    sandbox.replace("release.toml", "1.0.0", "git");
    for step in ["init -q", "add .", "commit -qm first", "tag v1.0.0"] {
        sandbox.git(step);
    }
    sandbox.run("build --image example.com/demo:2.0.0").ok();
    sandbox.git("commit -q --allow-empty -m second");
    sandbox.run("check").ok();
    sandbox.run("check --image example.com/demo:3.0.0").exits(1, &["dist/demo-bundle"]);
    assert_contains(&sandbox.run("bundle").ok().stdout, &["demo 1.0.1-0.dev.1.g"]);
}
