//! Charts that a chart depends on.

use crate::bad_input::assert_refused;
use crate::support::server::Server;
use crate::support::{Helm, Run, Sandbox, assert_contains, config_map, deployment};

tests! {
    []: a_dependency_that_is_not_as_stated_is_refused, a_sibling_is_bundled_from_memory, siblings_that_cannot_be_bundled_are_refused,
        a_sibling_that_is_left_out_keeps_its_own_settings, a_hand_written_chart_gets_its_sibling_afresh,
        a_range_is_read_as_helm_reads_it;
    [Helm, Git]: a_sibling_comes_from_the_revision_that_is_compared;
    [Helm]: a_local_chart_is_bundled_without_helm, a_remote_chart_is_fetched_and_locked, a_hand_written_chart_brings_its_dependencies,
        an_archive_is_known_by_what_it_holds, two_archives_of_one_name_are_both_bundled;
}

fn write_chart(sandbox: &Sandbox, name: &str, version: &str) {
    sandbox.write(
        &format!("{name}/Chart.yaml"),
        format!("apiVersion: v2\nname: {name}\nversion: {version}\n"),
    );
    sandbox.write(&format!("{name}/values.yaml"), "size: small\n");
    sandbox.write(
        &format!("{name}/templates/a.yaml"),
        config_map("{{ .Chart.Name }}", "{v: '{{ .Chart.Version }} {{ .Values.size }}'}"),
    );
}

fn publish(sandbox: &Sandbox, version: &str) {
    write_chart(sandbox, "cache", version);
    Helm::V4.run(sandbox, "package cache -d repository").ok();
    Helm::V4.run(sandbox, "repo index repository").ok();
}

fn build_with(helm: Helm, sandbox: &Sandbox) -> Run {
    Run::of(sandbox.kustochart("build --helm").arg(helm.program()))
}

fn a_local_chart_is_bundled_without_helm() {
    let settings = "values.store.size = 'large'\n[[chart.dependencies]]\nname = 'cache'\nalias = 'store'\nrepository = 'file://cache'\ncondition = 'store.enabled'";
    let sandbox = Sandbox::with(&config_map("a", "{}"), settings);
    write_chart(&sandbox, "cache", "1.2.0");
    sandbox.run_with_only(&[], "build").quiet();
    assert_eq!(sandbox.render("")["ConfigMap/store"]["data"]["v"], "1.2.0 large");
    assert_eq!(
        sandbox.render("--set store.enabled=false,store.anything=1").names(),
        ["ConfigMap/a"]
    );
    Helm::BOTH.iter().for_each(|helm| drop(helm.run(&sandbox, "lint --strict dist/demo").ok()));
    // Helm refuses a lock file whose digest is not its own.
    Helm::V4.run(&sandbox, "dependency build dist/demo").ok();
}

fn a_remote_chart_is_fetched_and_locked() {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::with(&config_map("a", "{}"), "");
        let url = Server::of_folder(sandbox.path("repository")).url;
        sandbox.configure(&format!("[[chart.dependencies]]\nname = 'cache'\nversion = '>=1.0.0 <2'\nrepository = '{url}'\ncondition = 'useCache'"));
        let bundled = || sandbox.render("")["ConfigMap/cache"]["data"]["v"].clone();
        sandbox.run_with_only(&[], "build").exits(3, &["this needs Helm", "--helm"]);
        build_with(helm, &sandbox).exits(3, &["dependency build"]);

        publish(&sandbox, "1.0.0");
        build_with(helm, &sandbox).quiet();
        assert_contains(&sandbox.read("demo.lock"), &["1.0.0"]);
        publish(&sandbox, "1.1.0");
        build_with(helm, &sandbox).quiet();
        assert_eq!(bundled(), "1.0.0 small");
        sandbox.run_with_only(&[], "check").quiet();

        sandbox.replace("release.toml", ">=1.0.0", ">=1.0.1");
        sandbox.run("check").exits(1, &["demo.lock is missing, or does not match"]);
        build_with(helm, &sandbox).quiet();
        assert_eq!(bundled(), "1.1.0 small");
        assert_eq!(sandbox.render("--set useCache=false").names(), ["ConfigMap/a"]);
    }
}

fn a_hand_written_chart_brings_its_dependencies() {
    let sandbox = Sandbox::new();
    let url = Server::of_folder(sandbox.path("repository")).url;
    sandbox.write("release.toml", "[[chart]]\noverlay = 'demo'");
    write_chart(&sandbox, "demo", "1.0.0");
    write_chart(&sandbox, "common", "3.0.0");
    sandbox.append("demo/Chart.yaml", &format!("dependencies:\n- {{name: cache, version: ^1, repository: '{url}'}}\n- {{name: common, version: '>=3', repository: 'file://../common'}}\n"));
    publish(&sandbox, "1.0.0");
    Helm::V3.run(&sandbox, "dependency update demo").ok();
    std::fs::remove_dir_all(sandbox.path("demo/charts")).unwrap();
    publish(&sandbox, "1.1.0");

    let lock = sandbox.read("demo/Chart.lock");
    build_with(Helm::V4, &sandbox).quiet();
    let rendered = sandbox.render("");
    assert_eq!(
        [&rendered["ConfigMap/cache"]["data"]["v"], &rendered["ConfigMap/common"]["data"]["v"]],
        ["1.0.0 small", "3.0.0 small"]
    );
    assert_eq!(sandbox.read("demo/Chart.lock"), lock);
}

fn an_archive_is_known_by_what_it_holds() {
    for (helm, file) in [(Helm::V3, "latest.tgz"), (Helm::V4, "cache.tar.gz")] {
        let sandbox = Sandbox::with(&config_map("a", "{}"), "");
        let url = Server::of_folder(sandbox.path("repository")).url;
        let entry = format!("name = 'cache'\nversion = '^1'\nrepository = '{url}'");
        sandbox.configure(&format!("[[chart.dependencies]]\n{entry}"));
        publish(&sandbox, "1.0.0");
        sandbox.tool("mv", &format!("repository/cache-1.0.0.tgz repository/{file}"));
        sandbox.replace("repository/index.yaml", "cache-1.0.0.tgz", file);
        build_with(helm, &sandbox).quiet();
        assert_eq!(sandbox.render("")["ConfigMap/cache"]["data"]["v"], "1.0.0 small");
        sandbox.run_with_only(&[], "check").quiet();

        // An archive of another version does not pass for it.
        let built = sandbox.files("dist/demo/charts").into_keys().next().unwrap();
        publish(&sandbox, "1.1.0");
        let other = sandbox.bytes("repository/cache-1.1.0.tgz");
        sandbox.write(&format!("dist/demo/charts/{built}"), &other);
        sandbox.run_with_only(&[], "check").exits(1, &["out of date"]);

        write_chart(&sandbox, "own", "1.0.0");
        sandbox.append("own/Chart.yaml", "dependencies: [{name: cache, version: ^1}]");
        sandbox.write("own/charts/vendored.tgz", &other);
        sandbox.write("release.toml", "[[chart]]\noverlay = 'own'");
        sandbox.run_with_only(&[], "build").quiet();
    }
}

fn two_archives_of_one_name_are_both_bundled() {
    let sandbox = Sandbox::with(&config_map("a", "{}"), "");
    let url = Server::of_folder(sandbox.path("repository")).url;
    for name in ["cache", "queue"] {
        write_chart(&sandbox, name, "1.0.0");
        Helm::V4.run(&sandbox, &format!("package {name} -d repository/{name}")).ok();
        sandbox
            .tool("mv", &format!("repository/{name}/{name}-1.0.0.tgz repository/{name}/chart.tgz"));
        let entry = format!("name = '{name}'\nversion = '^1'\nrepository = '{url}'");
        sandbox.append("release.toml", &format!("\n[[chart.dependencies]]\n{entry}"));
    }
    Helm::V4.run(&sandbox, "repo index repository").ok();
    build_with(Helm::V4, &sandbox).quiet();
    assert_eq!(sandbox.render("").names(), ["ConfigMap/a", "ConfigMap/cache", "ConfigMap/queue"]);
    sandbox.run_with_only(&[], "check").quiet();
}

fn a_dependency_that_is_not_as_stated_is_refused() {
    for (fields, words) in [
        ("name = 'other'\nrepository = 'file://cache'", "is named `cache`"),
        ("name = 'cache'\nrepository = 'file://cache'\nversion = '1.0.0'", "has the version 1.2.0"),
        ("name = 'cache'\nrepository = 'file://gone'", "cannot read gone"),
        ("name = 'cache'", "has no repository"),
        ("name = 'cache'\nrepository = 'file://cache'\nalias = 'global'", "give it an `alias`"),
    ] {
        let sandbox =
            Sandbox::with(&config_map("a", "{}"), &format!("[[chart.dependencies]]\n{fields}"));
        write_chart(&sandbox, "cache", "1.2.0");
        assert_refused(&sandbox, "build", &[words, "release.toml:5"]);
    }
}

/// `demo` depends on `base`, whose table comes after its own.
pub fn with_sibling(version: &str) -> Sandbox {
    let sandbox = Sandbox::with(&config_map("a", "{k: one}"), "");
    sandbox.write("base.yaml", config_map("base", "{k: one}"));
    sandbox.write(
        "release.toml",
        format!(
            "[[chart]]\nname = 'demo'\nversion = '{version}'\nmanifests = ['in.yaml']\n\
             [[chart.dependencies]]\nname = 'base'\nversion = '>=0.1.0'\nrepository = 'file://dist/base'\n\
             [[chart]]\nname = 'base'\nversion = '{version}'\nmanifests = ['base.yaml']\n"
        ),
    );
    sandbox
}

fn a_sibling_is_bundled_from_memory() {
    let sandbox = with_sibling("1.0.0");
    for command in ["explain", "package", "build --out elsewhere"] {
        sandbox.run(command).quiet();
    }
    assert!(!sandbox.path("dist/base").exists());
    sandbox.run("build").quiet();
    sandbox.replace("base.yaml", "one", "two");
    sandbox.run("check --chart demo").exits(1, &["out of date: dist/demo"]);
    sandbox.run("build").quiet();
    assert_eq!(sandbox.files("dist/demo/charts/base"), sandbox.files("dist/base"));
    sandbox.run_with_only(&[], "check").quiet();
}

fn a_sibling_that_is_left_out_keeps_its_own_settings() {
    let sandbox = with_sibling("1.0.0");
    sandbox.write("in.yaml", deployment("a", "example.com/a:1"));
    sandbox.write("base.yaml", deployment("base", "example.com/base:1"));
    sandbox.run("build --chart base --out alone").quiet();
    sandbox.run("build --chart demo --version 2.0.0 --image example.com/a:2").quiet();
    assert_eq!(sandbox.files("dist/demo/charts/base"), sandbox.files("alone/base"));
    assert!(!sandbox.path("dist/base").exists());

    sandbox.run("build --chart demo --image example.com/base=example.com/base:2").quiet();
    assert_contains(&sandbox.read("dist/demo/charts/base/Chart.yaml"), &["base:2"]);
    sandbox.run("check --chart demo").quiet();
}

fn a_hand_written_chart_gets_its_sibling_afresh() {
    let sandbox = Sandbox::with(&config_map("a", "{}"), "[[chart]]\noverlay = 'all'");
    write_chart(&sandbox, "all", "1.0.0");
    sandbox.append(
        "all/Chart.yaml",
        "dependencies: [{name: demo, repository: 'file://../dist/demo/'}]",
    );
    sandbox.write("all/charts/demo/Chart.yaml", "stale");
    sandbox.write("all/charts/demo-0.9.0.tgz", "stale");
    sandbox.run("build").quiet();
    assert_eq!(sandbox.files("dist/all/charts/demo"), sandbox.files("dist/demo"));
    assert!(!sandbox.path("dist/all/charts/demo-0.9.0.tgz").exists());
}

fn a_sibling_comes_from_the_revision_that_is_compared() {
    let sandbox = with_sibling("1.0.0");
    for step in ["init -q", "add .", "commit -q -m first"] {
        sandbox.git(step);
    }
    sandbox.append("base.yaml", &config_map("more", "{}"));
    let compared = Helm::V4.drive(&sandbox, "diff HEAD --chart demo").ok();
    assert_contains(&compared.stdout, &["ConfigMap/more", "minor change"]);
}

fn siblings_that_cannot_be_bundled_are_refused() {
    let sandbox = with_sibling("0.0.1");
    assert_refused(&sandbox, "build", &["has the version 0.0.1, not >=0.1.0", "release.toml:5"]);
    sandbox.append(
        "release.toml",
        "[[chart.dependencies]]\nname = 'demo'\nrepository = 'file://dist/demo'",
    );
    assert_refused(&sandbox, "build", &["demo depends on base depends on demo", "release.toml:13"]);

    let chart = |number: usize| {
        let on = |other| format!("{{name = 'c{other}', repository = 'file://dist/c{other}'}}");
        let all_before = (0..number).map(on).collect::<Vec<_>>().join(", ");
        format!("[[chart]]\nname = 'c{number}'\ndependencies = [{all_before}]\n")
    };
    sandbox.write("release.toml", (0..40).map(chart).collect::<String>());
    assert_refused(&sandbox, "build -f in.yaml --version 1.0.0", &["more than 1000 copies"]);
}

fn a_range_is_read_as_helm_reads_it() {
    let with = |range: &str| {
        let dependency = "[[chart.dependencies]]\nname = 'cache'\nrepository = 'file://cache'";
        let sandbox =
            Sandbox::with(&config_map("a", "{}"), &format!("{dependency}\nversion = '{range}'"));
        write_chart(&sandbox, "cache", "1.2.0-rc.1+build");
        sandbox
    };
    for range in [">=0.0.0-0", "1.2.0-rc.1", "0.x || ^1.0.0-0"] {
        with(range).run("build").quiet();
    }
    assert_refused(&with(">=2.0.0-0 <3.0.0"), "build", &["has the version 1.2.0-rc.1"]);
}
