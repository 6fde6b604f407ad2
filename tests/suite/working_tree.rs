//! A chart is made of what git stores, and not of what only one checkout has.

use crate::secrets::{CANARY, assert_kept_secret};
use crate::support::{Helm, Run, Sandbox, assert_contains, config_map, deployment};

tests! {
    [Git]: without_git_a_suspect_file_is_an_error, ignored_files_are_skipped_and_listed, what_helm_would_render_is_refused, what_is_named_or_tracked_is_read;
    [Git, Helm]: a_checkout_of_another_owner_is_named;
    [Git, Kustomize]: init_takes_no_ignored_component;
    [Git, Kustomize, Helm]: a_generator_s_ignored_file_is_refused, added_carriage_returns_are_not_released;
}

fn checkout(manifests: &str, more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("config/manager.yaml", deployment("demo-a", "example.com/demo:v1"));
    sandbox.write("chart/templates/_mine.tpl", "{{/* .Files.Get \"files/read.local.yaml\" */}}");
    sandbox.write(".gitignore", "*.env\n*.local.yaml\n*.tgz\n");
    sandbox.configure(&format!("overlay = 'chart'\n{more}"));
    sandbox.replace("release.toml", "in.yaml", manifests);
    sandbox.git("init -q");
    sandbox
}

fn write_stray_files(sandbox: &Sandbox) {
    sandbox.write("chart/.env", CANARY);
    sandbox.write("config/mine.local.yaml", config_map("mine", &format!("{{k: {CANARY}}}")));
}

fn ignored_files_are_skipped_and_listed() {
    for manifests in ["config", "config/*.yaml"] {
        let sandbox = checkout(manifests, "[bundle]");
        write_stray_files(&sandbox);
        let run = sandbox
            .run("build")
            .exits(0, &["ignored-file", "chart/.env", "config/mine.local.yaml"]);
        assert_kept_secret(&sandbox, &run);
    }
}

fn without_git_a_suspect_file_is_an_error() {
    let sandbox = checkout("config", "");
    sandbox.run_with_only(&[], "package").quiet();
    write_stray_files(&sandbox);
    let run = sandbox.run_with_only(&[], "package").exits(3, &["cannot tell whether git ignores"]);
    assert_kept_secret(&sandbox, &run);
}

fn what_helm_would_render_is_refused() {
    for path in [
        "templates/a.local.yaml",
        "crds/a.local.yaml",
        "files/read.local.yaml",
        "charts/stray-1.0.0.tgz",
    ] {
        let sandbox = checkout("config", "");
        sandbox.write(&format!("chart/{path}"), "");
        sandbox.run("build").exits(2, &["git ignores what Helm would render", path]);
        assert!(!sandbox.path("dist").exists());
    }
}

fn what_is_named_or_tracked_is_read() {
    let sandbox = checkout("config/mine.local.yaml", "");
    write_stray_files(&sandbox);
    sandbox.git("add --force chart/.env");
    sandbox.run("build").quiet();
    assert_eq!(sandbox.read("dist/demo/.env"), CANARY);
    assert_contains(&sandbox.read("dist/demo/templates/config/configmap-mine.yaml"), &[CANARY]);
}

fn a_generator_s_ignored_file_is_refused() {
    for (generator, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
        let sandbox = checkout("config", "allow = ['secret-data']\n");
        sandbox.write("config/kustomization.yaml", "resources: [manager.yaml, base]");
        sandbox.write(
            "config/base/kustomization.yaml",
            format!("{generator}: [{{name: login, envs: [local.env]}}]"),
        );
        sandbox.write("config/base/local.env", format!("TOKEN={CANARY}\n"));
        let run = sandbox.run("package").exits(
            1,
            &[
                "git ignores config/base/local.env",
                "base/kustomization.yaml:1",
                "disableNameSuffixHash",
            ],
        );
        assert_kept_secret(&sandbox, &run);
        assert_kept_secret(&sandbox, &Helm::V4.drive(&sandbox, "preview"));
        sandbox.append(
            "release.toml",
            &format!("[[chart.expose]]\nvalue = 'token'\ntarget = '{kind}/login'\npath = 'data.TOKEN'\nrequired = true"),
        );
        assert_kept_secret(&sandbox, &sandbox.run("package").quiet());
    }
}

fn added_carriage_returns_are_not_released() {
    let origin = checkout("config", "");
    origin.write(
        "config/kustomization.yaml",
        "resources: [manager.yaml]\nconfigMapGenerator: [{name: scripts, files: [start.sh, start.bat]}]\n",
    );
    origin.write("config/start.sh", "#!/bin/sh\nexec demo\n");
    origin.write("config/start.bat", "@echo off\r\n");
    origin.write("chart/files/more.sh", "true\ntrue\n");
    origin.replace("release.toml", "1.0.0", "git");
    for step in ["add .", "commit -q -m start", "tag v1.0.0"] {
        origin.git(step);
    }
    let windows = Sandbox::new();
    windows.git(&format!("clone -q -c core.autocrlf=true {} .", origin.path("").display()));
    assert_contains(&windows.read("config/start.sh"), &["\r\n"]);
    let [stored, converted] = [&origin, &windows].map(|sandbox| {
        Helm::V4.drive(sandbox, "release --to ./public").ok();
        sandbox.bytes("public/demo-1.0.0.tgz")
    });
    assert!(stored == converted);
}

fn a_checkout_of_another_owner_is_named() {
    let sandbox = checkout("config", "[publish.pages]");
    for step in ["add .", "commit -q -m start", "remote add origin far.git"] {
        sandbox.git(step);
    }
    for command in ["release --dry-run", "diff HEAD"] {
        let mut command = sandbox.kustochart(&format!("{command} --helm"));
        let run =
            Run::of(command.arg(Helm::V4.program()).env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"));
        assert!(run.code > 1 && run.stderr.contains("dubious ownership"), "{run:?}");
    }
}

fn init_takes_no_ignored_component() {
    let sandbox = checkout("config", "");
    sandbox.write("config/kustomization.yaml", "resources: [manager.yaml]");
    sandbox.append(".gitignore", "mine/\n");
    for name in ["mine", "ours"] {
        let component = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nconfigMapGenerator: [{name: a, literals: [a=b]}]";
        sandbox.write(&format!("components/{name}/kustomization.yaml"), component);
    }
    let written = sandbox.run("init --config new.toml --json").ok().json();
    assert_eq!(written["options"], serde_json::json!(["ours.enabled"]));
}
