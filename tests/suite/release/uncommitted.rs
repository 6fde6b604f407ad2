//! Uncommitted edits under a version from git.

use super::{TO_PUBLIC, generated, hand_written};
use crate::support::{Run, Sandbox, assert_contains, config_map, deployment};

tests! {
    [Helm, Git]: edits_that_change_the_chart_are_refused_and_named, an_ignored_input_is_no_edit,
        an_edit_in_a_submodule_counts, a_submodule_that_is_removed_counts,
        a_hand_written_chart_may_have_its_image_set,
        a_link_in_place_of_a_folder_is_not_written_through, a_chart_that_reads_from_outside_the_checkout_needs_a_clean_one;
    [Helm, Git, Kustomize]: an_image_that_is_set_in_place_is_released;
}

fn tag(sandbox: &Sandbox) {
    sandbox.push_to_new_origin();
    sandbox.git("tag v1.0.0");
}

fn from_git(manifests: &str) -> Sandbox {
    let sandbox = generated(&config_map("a", "{k: one}"), TO_PUBLIC);
    sandbox.replace("release.toml", "1.0.0", "git");
    sandbox.replace("release.toml", "\"in.yaml\"", manifests);
    sandbox
}

#[track_caller]
fn assert_blames(run: Run, paths: &str) {
    let said = run.exits(1, &["--allow-dirty"]).stderr;
    let named = said.split("more than its images: ").nth(1).and_then(|rest| rest.lines().next());
    assert!(
        paths.split(", ").all(|path| named.unwrap().split(", ").any(|name| name == path)),
        "{said}"
    );
}

fn edits_that_change_the_chart_are_refused_and_named() {
    let sandbox = from_git("'in.yaml', 'more'");
    sandbox.write("more/b.yaml", config_map("b", "{}"));
    sandbox.write("more/c.yaml", config_map("c", "{}"));
    sandbox.write("main.go", "");
    tag(&sandbox);
    sandbox.append("main.go", "// Nothing that the chart has.");
    sandbox.append("release.toml", "# Nor this.\n");
    sandbox.replace("in.yaml", "one", "two");
    assert_blames(sandbox.release(""), "in.yaml");
    let mut from_below =
        sandbox.release_command("--dry-run --config ../release.toml -f ../in.yaml");
    assert_blames(Run::of(from_below.current_dir(sandbox.path("more"))), "in.yaml");
    Run::fed(&mut sandbox.release_command("--dry-run -f -"), &sandbox.bytes("in.yaml"))
        .exits(0, &["standard input, which may hold the uncommitted edits of in.yaml"]);

    sandbox.git("checkout in.yaml");
    std::fs::remove_file(sandbox.path("more/b.yaml")).unwrap();
    sandbox.write("more/new file.yaml", config_map("new", "{}"));
    sandbox.git("add more");
    sandbox.replace("release.toml", "manifests", "description = 'New'\nmanifests");
    assert_blames(sandbox.release(""), "more/b.yaml, more/new file.yaml, release.toml");
    assert!(!sandbox.path("public").exists() && !sandbox.path("dist").exists());

    assert_eq!(sandbox.released("--dry-run --version 1.0.0"), "planned 1.0.0");
    assert_eq!(sandbox.released("--allow-dirty"), "released 1.0.0");
}

fn an_image_that_is_set_in_place_is_released() {
    let sandbox = from_git("'config'");
    sandbox.write("config/manager.yaml", deployment("manager", "controller:latest"));
    sandbox.write("config/images.env", "RELATED_IMAGE_AGENT=agent:latest\n");
    sandbox.write(
        "config/kustomization.yaml",
        "namespace: demo-system\nresources: [manager.yaml]\nconfigMapGenerator: [{name: images, envs: [images.env]}]\n",
    );
    tag(&sandbox);
    let edit = |words: &str| {
        Run::of(sandbox.command("kustomize", words).current_dir(sandbox.path("config"))).ok()
    };
    edit("edit set image controller=example.com/demo:v1.0.0");
    sandbox.replace("config/images.env", "agent:latest", "example.com/agent:v1.0.0");
    assert_eq!(sandbox.released(""), "released 1.0.0");
    assert_contains(
        &sandbox.read("public/demo-1.0.0/images.txt"),
        &["demo:v1.0.0", "agent:v1.0.0"],
    );
    edit("edit set replicas manager=3");
    assert_blames(sandbox.release(""), "config/kustomization.yaml");
}

fn a_hand_written_chart_may_have_its_image_set() {
    let sandbox = hand_written(&format!("version = 'git'\n{TO_PUBLIC}"));
    sandbox.write("chart/values.yaml", "image:\n  tag: ''\nsize: 1\n");
    tag(&sandbox);
    sandbox.replace("chart/values.yaml", "''", "v1.0.0");
    assert_eq!(sandbox.released("--dry-run"), "planned 1.0.0");
    sandbox.replace("chart/values.yaml", "size: 1", "size: 2");
    assert_blames(sandbox.release(""), "chart/values.yaml");
}

fn an_ignored_input_is_no_edit() {
    let sandbox = from_git("'in.yaml', 'made/b.yaml', 'untracked.yaml'");
    sandbox.write(".gitignore", "/made\n");
    sandbox.write("main.go", "");
    tag(&sandbox);
    sandbox.write("made/b.yaml", config_map("b", "{}"));
    sandbox.write("untracked.yaml", config_map("c", "{}"));
    sandbox.append("main.go", "// An edit.");
    assert_eq!(sandbox.released("--dry-run"), "planned 1.0.0");
    sandbox.replace("in.yaml", "one", "two");
    assert_blames(sandbox.release(""), "in.yaml");
}

fn a_chart_that_reads_from_outside_the_checkout_needs_a_clean_one() {
    let outside = Sandbox::new();
    outside.write("b.yaml", config_map("b", "{}"));
    let name = outside.path("").file_name().unwrap().display().to_string();
    let sandbox = from_git(&format!("'../{name}/b.yaml'"));
    tag(&sandbox);
    sandbox.append("in.yaml", "# An edit.");
    let mut command = sandbox.release_command("");
    Run::of(command.env("TMPDIR", sandbox.path(".home")))
        .exits(1, &["cannot be built in a copy of the checkout", "in.yaml"]);
}

fn an_edit_in_a_submodule_counts() {
    let sandbox = from_git("'shared/b.yaml'");
    sandbox.write("shared/b.yaml", config_map("b", "{k: one}"));
    for step in ["init -q", "add .", "commit -q -m first"] {
        sandbox.git(&format!("-C shared {step}"));
    }
    tag(&sandbox);
    sandbox.replace("shared/b.yaml", "one", "two");
    assert_blames(sandbox.release(""), "shared/b.yaml");
    // The tag still names the submodule's first commit.
    sandbox.git("-C shared commit -q -a -m second");
    let in_a_hook = [("GIT_DIR", ".git"), ("GIT_WORK_TREE", ".")];
    assert_blames(Run::of(sandbox.release_command("").envs(in_a_hook)), "shared/b.yaml");
}

fn a_submodule_that_is_removed_counts() {
    let sandbox = from_git("'config'");
    sandbox.write("config/a.yaml", config_map("a", "{}"));
    sandbox.write(".home/base/b.yaml", config_map("b", "{}"));
    for step in ["init -q", "add .", "commit -q -m first"] {
        sandbox.git(&format!("-C .home/base {step}"));
    }
    sandbox.git("init -q -b main");
    sandbox.git("-c protocol.file.allow=always submodule add -q ./.home/base config/base");
    tag(&sandbox);
    sandbox.git("rm -q config/base");
    assert_blames(sandbox.release(""), "config/base");
}

fn a_link_in_place_of_a_folder_is_not_written_through() {
    let (sandbox, outside) = (from_git("'in.yaml'"), Sandbox::new());
    sandbox.write("notes/a.txt", "committed");
    tag(&sandbox);
    outside.write("a.txt", "mine");
    std::fs::remove_dir_all(sandbox.path("notes")).unwrap();
    std::os::unix::fs::symlink(outside.path(""), sandbox.path("notes")).unwrap();
    sandbox.replace("in.yaml", "one", "two");
    assert_blames(sandbox.release(""), "in.yaml");
    assert_eq!(outside.read("a.txt"), "mine");
}
