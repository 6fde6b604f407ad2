//! What is released, under which version, and with which artifacts.

use serde_json::json;

use super::{TO_PUBLIC, generated, hand_written, write_chart};
use crate::support::{Helm, Objects, Run, assert_contains, config_map, deployment, object};

tests! {
    [Helm]: a_dry_run_changes_nothing, a_published_version_never_changes, a_step_that_is_too_small_is_refused,
        auto_follows_what_is_published, the_artifacts_describe_the_release, install_yaml_is_what_the_chart_installs_by_default,
        a_chart_that_helm_has_packed_is_the_same_content, one_refusal_stops_every_chart, a_chart_that_cannot_render_is_still_released,
        a_stable_release_is_compared_with_the_last_stable_one, bad_settings_are_refused_with_their_place;
    [Helm, Git]: a_version_from_git_is_no_content, a_shallow_clone_gets_no_version, diff_says_how_to_find_what_went_to_a_folder;
}

fn a_dry_run_changes_nothing() {
    let sandbox = generated(&config_map("a", "{}"), TO_PUBLIC);
    let before = sandbox.files(".");
    let plan = sandbox.release("--dry-run").ok().stdout;
    assert_contains(
        &plan,
        &["Would release demo 1.0.0", "directory public", "demo-1.0.0.tgz\n", "index.yaml\n"],
    );
    assert_eq!(sandbox.files("."), before);
}

fn a_published_version_never_changes() {
    let sandbox = generated(&config_map("a", "{k: one}"), TO_PUBLIC);
    let outputs = |flags| {
        Run::of(
            sandbox
                .release_command(flags)
                .env("GITHUB_OUTPUT", ".home/outputs")
                .env("SOURCE_DATE_EPOCH", flags.len().to_string()),
        )
        .ok();
        sandbox.read(".home/outputs")
    };
    assert_contains(
        &outputs(""),
        &["released=true\n", "version=1.0.0\n", r#""path":"dist/demo-1.0.0.tgz""#],
    );
    sandbox.run("check").quiet();
    let (public, dist) = (sandbox.files("public"), sandbox.files("dist"));
    assert_contains(&outputs("--json"), &["released=false\ncharts=[]\n"]);

    sandbox.replace("in.yaml", "one", "two");
    let refused = sandbox.release("").exits(
        1,
        &["1.0.0 is published with other content", "make the version 1.0.1", "version = \"auto\""],
    );
    assert_contains(&refused.stdout, &["configmap-a.yaml\n"]);
    assert!(!refused.stdout.contains("+k: two"));
    assert_contains(&sandbox.release("--json").stdout, &[r"-k: one\n+k: two"]);
    assert_eq!((sandbox.files("public"), sandbox.files("dist")), (public, dist));
    assert_eq!(sandbox.released("--version 1.0.1"), "released 1.0.1");
}

fn a_step_that_is_too_small_is_refused() {
    let sandbox = generated(&config_map("a", "{}"), TO_PUBLIC);
    sandbox.release("").ok();
    sandbox.append("in.yaml", &config_map("b", "{}"));
    assert!(!sandbox.release("").exits(1, &["`kustochart diff`"]).stderr.contains("waive"));
    let refused = sandbox
        .release("--version 1.0.1 --json")
        .exits(1, &["too small a step for a minor change", "1.1.0 or later", "waive"])
        .json();
    assert_eq!(
        [&refused["charts"][0]["status"], &refused["charts"][0]["nextVersion"]],
        ["refused", "1.1.0"]
    );
    sandbox.release("--version 0.9.0").exits(1, &["0.9.0 is below 1.0.0"]);
    assert_eq!(sandbox.indexed(), ["demo-1.0.0"]);
}

fn diff_says_how_to_find_what_went_to_a_folder() {
    let sandbox = generated(&config_map("a", "{}"), "");
    sandbox.release("--to ./public").ok();
    let diff = |old: &str| Helm::V4.drive(&sandbox, &format!("diff {old}"));
    diff("").exits(3, &["not a git repository", "[publish.directory]"]);
    sandbox.push_to_new_origin();
    diff("").exits(2, &["[publish.directory]", ".tgz"]);
    diff("./public").exits(2, &["[publish.directory]", "./public/demo-VERSION.tgz"]);
    assert_contains(&diff("./public/demo-1.0.0.tgz").ok().stdout, &["No changes"]);
    sandbox.append("release.toml", TO_PUBLIC);
    assert_contains(&diff("").ok().stdout, &["No changes"]);
}

fn a_stable_release_is_compared_with_the_last_stable_one() {
    let sandbox = hand_written(TO_PUBLIC);
    sandbox.release("").ok();
    sandbox.write("chart/templates/b.yaml", config_map("b", "{}"));
    for version in ["1.1.0-rc.1", "1.1.0"] {
        sandbox.release(&format!("--version {version}")).ok();
    }
    assert_contains(
        &sandbox.read("public/demo-1.1.0/NOTES.md"),
        &["minor change since 1.0.0", "ConfigMap/b"],
    );
    // A fix to the older line is judged within that line.
    std::fs::remove_file(sandbox.path("chart/templates/b.yaml")).unwrap();
    sandbox.replace("chart/templates/a.yaml", "one", "two");
    sandbox.release("--version 1.0.1").ok();
    assert_eq!(sandbox.indexed(), ["demo-1.1.0", "demo-1.1.0-rc.1", "demo-1.0.1", "demo-1.0.0"]);
}

fn auto_follows_what_is_published() {
    let sandbox = generated(&config_map("a", "{}"), &format!("description = 'First'\n{TO_PUBLIC}"));
    sandbox.replace("release.toml", "1.0.0", "auto");
    assert_eq!([sandbox.released(""), sandbox.released("")], ["released 0.1.0", "unchanged 0.1.0"]);
    sandbox.replace("release.toml", "First", "Second");
    assert_eq!(sandbox.released(""), "released 0.1.1");
    sandbox.append("in.yaml", &config_map("b", "{}"));
    let compared = Helm::V3.drive(&sandbox, "diff --check --json").ok().json();
    assert_eq!([&compared["oldVersion"], &compared["newVersion"]], ["0.1.1", "0.2.0"]);
    assert_eq!([sandbox.released(""), sandbox.released("")], ["released 0.2.0", "unchanged 0.2.0"]);
}

fn a_version_from_git_is_no_content() {
    let sandbox = generated(&config_map("a", "{k: one}"), TO_PUBLIC);
    sandbox.replace("release.toml", "1.0.0", "git");
    sandbox.push_to_new_origin();
    sandbox.git("tag v1.0.0");
    assert_eq!(sandbox.released("--commit"), "released 1.0.0");
    sandbox.git("tag demo-1.0.0");
    assert_eq!(sandbox.released("--commit"), "unchanged 1.0.0");
    assert_eq!(sandbox.origin("rev-list --count main"), "2\n");

    sandbox.replace("in.yaml", "one", "two");
    sandbox.commit_and_push();
    let snapshot = format!("1.0.1-0.dev.2.g{}", &sandbox.git("rev-parse HEAD")[..7]);
    assert_eq!(sandbox.released("--commit"), format!("released {snapshot}"));
    assert_eq!(sandbox.released("--commit"), format!("unchanged {snapshot}"));
    sandbox.git("tag v1.0.1");
    assert_eq!(sandbox.released(""), "released 1.0.1");
}

fn a_shallow_clone_gets_no_version() {
    let sandbox = generated(&config_map("a", "{}"), TO_PUBLIC);
    sandbox.push_to_new_origin();
    sandbox.git("tag v1.0.0");
    sandbox.commit_and_push();
    sandbox.git(&format!("clone -q --depth 1 file://{} shallow", sandbox.path("").display()));
    for version in ["git", "auto"] {
        sandbox
            .release(&format!("--config shallow/release.toml --version {version}"))
            .exits(2, &["shallow clone", "fetch-depth: 0"]);
    }
    assert!(!sandbox.path("shallow/public").exists());
}

fn the_artifacts_describe_the_release() {
    let account = object("v1", "ServiceAccount", "a", "automountServiceAccountToken: false");
    let sandbox = generated(&(deployment("a", "example.com/a:1") + &account), TO_PUBLIC);
    sandbox.release("").ok();
    sandbox.append("in.yaml", &config_map("b", "{}"));
    Run::of(sandbox.release_command("--version 1.1.0").env("IMG", "example.com/a:2")).ok();

    let file = |name| sandbox.read(&format!("public/demo-1.1.0/{name}"));
    assert_eq!(file("images.txt"), "example.com/a:2\n");
    let kinds: Vec<_> = file("install.yaml")
        .lines()
        .filter_map(|line| line.strip_prefix("kind: "))
        .map(str::to_owned)
        .collect();
    assert_eq!(kinds, ["Namespace", "ServiceAccount", "ConfigMap", "Deployment"]);
    let mut installed = Objects::decode(&file("install.yaml"));
    installed.0.remove("Namespace/demo-system").unwrap();
    assert_eq!(installed, Objects::decode(&sandbox.read("in.yaml").replace("a:1", "a:2")));
    let sums = Run::of(
        sandbox
            .command("sha256sum", "--check SHA256SUMS")
            .current_dir(sandbox.path("public/demo-1.1.0")),
    )
    .ok();
    assert_eq!(sums.stdout, "../demo-1.1.0.tgz: OK\nimages.txt: OK\ninstall.yaml: OK\n");
    assert_contains(
        &file("NOTES.md"),
        &["A minor change since 1.0.0", "object added", "image changed"],
    );

    sandbox.write(
        "shown.yaml",
        Helm::V3.run(&sandbox, "show chart public/demo-1.1.0.tgz").ok().stdout,
    );
    sandbox.write(
        "changes.yaml",
        sandbox.yaml("shown.yaml")["annotations"]["artifacthub.io/changes"].as_str().unwrap(),
    );
    assert_eq!(
        sandbox.yaml("changes.yaml")[0],
        json!({"kind": "added", "description": "Object added: ConfigMap/b"})
    );
    Helm::V4.drive(&sandbox, "verify public/demo-1.1.0.tgz --version 1.1.0").ok();
}

fn install_yaml_is_what_the_chart_installs_by_default() {
    let manifests = config_map("a", "{k: hunter2}") + &config_map("b", "{}");
    let toggle = "[[chart.toggle]]\nvalue = 'b'\ntarget = 'ConfigMap/b'\ndefault = false\n";
    let sandbox = generated(&manifests, &format!("{toggle}{TO_PUBLIC}"));
    sandbox.release("").ok();
    assert_eq!(
        Objects::decode(&sandbox.read("public/demo-1.0.0/install.yaml")).names(),
        ["ConfigMap/a", "Namespace/demo-system"]
    );

    sandbox.configure(&format!("[[chart.expose]]\nvalue = 'password'\ntarget = 'ConfigMap/a'\npath = 'data.k'\nrequired = true\n{TO_PUBLIC}"));
    sandbox.release("--version 2.0.0").ok();
    assert_eq!(
        sandbox.files("public/demo-2.0.0").into_keys().collect::<Vec<_>>(),
        ["NOTES.md", "SHA256SUMS"]
    );

    let random = hand_written(TO_PUBLIC);
    random.replace("chart/templates/a.yaml", "one", "x{{ randAlpha 9 }}");
    random.release("").ok();
    assert!(!random.path("public/demo-1.0.0/install.yaml").exists());
}

fn a_chart_that_helm_has_packed_is_the_same_content() {
    let sandbox = hand_written(TO_PUBLIC);
    write_chart(&sandbox, "common", "common");
    sandbox.replace("common/templates/a.yaml", "'a'", "'common'");
    sandbox.append("chart/Chart.yaml", "# A comment\ndependencies: [{name: common, version: ^1, repository: 'file://../common'}]\n");
    Helm::V3.run(&sandbox, "package chart --dependency-update -d public").ok();
    Helm::V3.run(&sandbox, "repo index public").ok();
    std::fs::remove_dir_all(sandbox.path("chart/charts")).unwrap();
    let before = (sandbox.bytes("public/demo-1.0.0.tgz"), sandbox.read("public/index.yaml"));
    sandbox.release("").ok();
    assert!((sandbox.bytes("public/demo-1.0.0.tgz"), sandbox.read("public/index.yaml")) == before);
}

fn one_refusal_stops_every_chart() {
    let sandbox = hand_written(&format!("[[chart]]\noverlay = 'broken'\n{TO_PUBLIC}"));
    write_chart(&sandbox, "broken", "broken");
    sandbox.write("broken/templates/b.yaml", "{{ nonsense }}");
    let refused = sandbox.release("").exits(1, &["broken 1.0.0 does not pass verification"]);
    assert_contains(&refused.stdout, &["Would release demo", "\"nonsense\" not defined"]);
    assert!(!sandbox.path("public").exists() && !sandbox.path("dist").exists());
}

fn a_chart_that_cannot_render_is_still_released() {
    let sandbox = hand_written(TO_PUBLIC);
    sandbox.replace("chart/templates/a.yaml", "one", "'{{ required \"set k\" .Values.k }}'");
    sandbox.write("chart/values.yaml", "k: ''\nold: 1\n");
    sandbox.release("").ok();
    sandbox.write("chart/values.yaml", "k: ''\n");
    sandbox
        .release("--version 1.0.1")
        .exits(1, &["warning[not-compared]", "too small a step for a major change"]);
    sandbox.write("chart/ci/test-values.yaml", "k: a\n");
    sandbox.release("--version 2.0.0 --deny-warnings").ok();
}

fn bad_settings_are_refused_with_their_place() {
    for (publish, flags, words) in [
        ("", "", &["nowhere to release to", "--to"][..]),
        ("", "--to public", &["write ./public"]),
        ("", "--to oci", &["no [publish.oci]"]),
        ("", "--to ./dist", &["cannot be a destination"]),
        ("[publish.pages]", "", &["no git remote named `origin`"]),
        ("[publish.directroy]", "", &["release.toml:3", "did you mean `directory`"]),
        ("[publish.pages]\npath = '../a'", "", &["release.toml:3", "within the branch"]),
        ("[publish.oci]\nurl = 'example.com/charts'", "", &["release.toml:3", "oci://HOST/PATH"]),
        ("[publish.github]\nrepository = 'a/b/../c'", "", &["release.toml:3", "OWNER/NAME"]),
        (
            "[publish.directory]\npath = 'a'\nurl = 'charts.example.com'",
            "",
            &["release.toml:3", "https://HOST/PATH"],
        ),
    ] {
        let sandbox = hand_written(publish);
        sandbox.release(flags).exits(2, words);
        assert!(!sandbox.path("dist").exists());
    }
}
