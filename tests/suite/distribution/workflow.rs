//! The workflow of `init --ci github` fits its project, and passes actionlint in each form.

use serde_json::{Value, json};

use super::VERSION;
use super::runner::{Runner, parse};
use crate::support::{Sandbox, assert_contains, deployment};

tests! {
    []: a_bad_repository_leaves_nothing_written;
    [Git]: the_remote_s_default_branch_is_released;
    [Git, Actionlint]: a_new_project_gets_github_and_pages, kustochart_comes_from_the_repository_that_is_named,
        tags_and_the_config_s_place_are_followed, each_destination_gets_its_access_alone, a_chart_that_is_not_committed_is_not_checked,
        names_stay_text, the_actions_of_others_are_pinned_by_commit, only_a_release_that_the_next_includes_may_be_dropped,
        a_tag_waits_for_its_images_and_for_nothing_else;
}

pub const WORKFLOW: &str = ".github/workflows/chart.yml";

fn project(settings: &str) -> Sandbox {
    let sandbox = Sandbox::with(&deployment("demo-a", "a:1"), settings);
    sandbox.git("init -q -b trunk");
    sandbox
}

/// Writes the workflow anew. Gives it, and what `init` has said.
#[track_caller]
fn init(sandbox: &Sandbox, flags: &str) -> (Value, String) {
    let _ = std::fs::remove_file(sandbox.path(WORKFLOW));
    let said = sandbox.run(&format!("init --ci github {flags}")).quiet().stdout;
    (parse(&sandbox.read(WORKFLOW)), said)
}

#[track_caller]
fn linted(sandbox: &Sandbox, flags: &str) -> (Value, String) {
    let written = init(sandbox, flags);
    sandbox.tool("actionlint", WORKFLOW);
    written
}

fn a_new_project_gets_github_and_pages() {
    let sandbox = Sandbox::new();
    sandbox.write("deploy/all.yaml", deployment("demo-a", "a:1"));
    sandbox.git("init -q -b trunk");
    let (workflow, said) = linted(&sandbox, "");
    assert_contains(
        &sandbox.read("release.toml"),
        &["\ncheck-images = true", "\n[publish.github]", "\n[publish.pages]"],
    );
    assert_contains(&said, &["each push to trunk", "commit dist/demo", "Pages for gh-pages"]);
    assert_eq!(workflow["on"]["push"], json!({"branches": ["trunk"]}));
    assert_eq!(workflow["permissions"], json!({"contents": "read"}));
    assert_eq!(
        workflow["jobs"]["check"]["permissions"],
        json!({"contents": "read", "pull-requests": "write"})
    );
    assert_eq!(workflow["jobs"]["release"]["permissions"], json!({"contents": "write"}));
    assert_contains(&sandbox.read(WORKFLOW), &["run: kustochart release\n"]);
    sandbox.run("init --ci github").exits(2, &["chart.yml already exists"]);
}

fn kustochart_comes_from_the_repository_that_is_named() {
    let sandbox = project("");
    let (workflow, said) = linted(&sandbox, "");
    assert_eq!(workflow["env"]["KUSTOCHART_REPOSITORY"], "${{ vars.KUSTOCHART_REPOSITORY }}");
    assert_contains(&said, &["set the repository variable KUSTOCHART_REPOSITORY"]);
    assert!(!sandbox.read(WORKFLOW).contains("cargo"));

    let (workflow, said) = linted(&sandbox, "--kustochart-repository acme/tool");
    for job in ["check", "release"] {
        assert_eq!(
            workflow["jobs"][job]["steps"][2],
            json!({"uses": format!("acme/tool@v{VERSION}")})
        );
    }
    assert!(!said.contains("KUSTOCHART_REPOSITORY"));

    let (workflow, _) = linted(&sandbox, "--kustochart-repository https://git.example.com/a/b/");
    assert_eq!(workflow["env"]["KUSTOCHART_REPOSITORY"], "https://git.example.com/a/b");
}

fn a_bad_repository_leaves_nothing_written() {
    let sandbox = Sandbox::new();
    sandbox.write("deploy/all.yaml", deployment("demo-a", "a:1"));
    sandbox
        .run("init --ci github --kustochart-repository tool")
        .exits(2, &["neither OWNER/NAME nor"]);
    sandbox.run("init --kustochart-repository acme/tool").exits(2, &["--ci"]);
    assert_eq!(sandbox.files("").len(), 1);
}

fn the_remote_s_default_branch_is_released() {
    let sandbox = project("");
    let after = |steps: &[&str]| {
        steps.iter().for_each(|step| drop(sandbox.git(step)));
        init(&sandbox, "").0["on"]["push"]["branches"][0].clone()
    };
    assert_eq!(after(&["commit -q --allow-empty -m start"]), "trunk");
    assert_eq!(after(&["branch master", "switch -q -c feature"]), "master");
    assert_eq!(after(&["init -q --bare -b stable far.git", "remote add origin far.git"]), "master");
    assert_eq!(after(&["push -q origin HEAD:stable HEAD:main"]), "stable");
    assert_eq!(after(&["remote set-url origin gone.git"]), "main");
    assert_eq!(after(&["remote set-head origin stable"]), "stable");
}

fn tags_and_the_config_s_place_are_followed() {
    let sandbox = project("");
    let chart = |name: &str, pattern: &str| {
        format!(
            "[[chart]]\nname = '{name}'\nversion = 'git'\ntag-pattern = '{pattern}'\nmanifests = ['../in.yaml']\n"
        )
    };
    let own = chart("a", "v*") + &chart("b", "b+v?.*") + &chart("c", "v*");
    sandbox.write("my:#chart/release.toml", &own);
    let (workflow, said) = linted(&sandbox, "--config my:#chart/release.toml");
    assert_contains(&said, &["add [publish.github]"]);
    assert_eq!(sandbox.read("my:#chart/release.toml"), own);
    assert_eq!(workflow["on"]["push"], json!({"tags": [r"b\+v*.*", "v*"]}));
    let last = |job: &str| {
        workflow["jobs"][job]["steps"].as_array().unwrap().last().unwrap()["run"].clone()
    };
    assert_eq!(last("release"), "kustochart release --config 'my:#chart/release.toml'");
    assert_eq!(
        last("check"),
        "kustochart release --dry-run --pull-request --config 'my:#chart/release.toml'"
    );
    assert_contains(&sandbox.read(WORKFLOW), &["--chart a", "--chart b", "--chart c"]);
}

fn names_stay_text() {
    let sandbox = project("");
    sandbox.git("switch -q -c !c++");
    let config = "${{github.token}}'s/release.toml";
    sandbox.write(config, sandbox.read("release.toml").replace("in.yaml", "../in.yaml"));
    let (workflow, _) = linted(&sandbox, &format!("--config {config}"));
    assert_eq!(workflow["on"]["push"], json!({"branches": [r"\!c\+\+"]}));
    let runner = Runner::new(&[]);
    runner.machine.write_script("bin/kustochart", r#"printf %s "$3""#);
    let release = workflow["jobs"]["release"]["steps"].as_array().unwrap().last().unwrap();
    assert_eq!(runner.run(release).ok().stdout, config);
}

fn the_actions_of_others_are_pinned_by_commit() {
    let sandbox = project("[publish.oci]\nurl = 'oci://ghcr.io/acme'\ncosign = ['--yes']");
    let (workflow, _) = linted(&sandbox, "");
    for job in ["check", "release"] {
        let steps = workflow["jobs"][job]["steps"].as_array().unwrap();
        let pins = steps.iter().filter_map(|step| step["uses"].as_str()?.split_once('@'));
        assert_eq!(pins.map(|(_, commit)| commit.len()).collect::<Vec<_>>(), [40; 3]);
    }
}

fn only_a_release_that_the_next_includes_may_be_dropped() {
    for (version, takes_turns) in [("1.0.0", false), ("git", false), ("auto", true)] {
        let sandbox = project("");
        sandbox.replace("release.toml", "1.0.0", version);
        let (workflow, _) = linted(&sandbox, "");
        assert_eq!(
            workflow["jobs"]["release"]["concurrency"].is_string(),
            takes_turns,
            "{version}"
        );
    }
}

fn a_tag_waits_for_its_images_and_for_nothing_else() {
    let sandbox = project("[publish]\ncheck-images = true");
    sandbox.replace("release.toml", "1.0.0", "git");
    let (workflow, _) = linted(&sandbox, "");
    let steps = workflow["jobs"]["release"]["steps"].as_array().unwrap();
    let runner = Runner::new(&[]);
    runner.machine.write_script("bin/sleep", "echo >>slept");
    runner.machine.write_script(
        "bin/kustochart",
        "[ -f slept ] && echo 'error: another' || echo 'error: the registry has no such image: a'\nexit 1",
    );
    runner.run(&steps[steps.len() - 2]).ok();
    assert_eq!(runner.machine.read("work/slept"), "\n");
}

fn each_destination_gets_its_access_alone() {
    let with = |tables: &str| {
        let sandbox = project(tables);
        let (workflow, said) = linted(&sandbox, "--kustochart-repository acme/tool");
        let permissions =
            ["check", "release"].map(|job| workflow["jobs"][job]["permissions"].clone());
        (permissions, sandbox.read(WORKFLOW), said)
    };
    let ([check, release], text, said) =
        with("[publish.oci]\nurl = 'oci://ghcr.io/acme'\ncosign = ['--yes']");
    assert_eq!(check, json!({"contents": "read", "packages": "read", "pull-requests": "write"}));
    assert_eq!(release, json!({"contents": "read", "packages": "write", "id-token": "write"}));
    assert_contains(&text, &["helm registry login ghcr.io ", "github.actor", "cosign-installer"]);
    assert!(!said.contains("secrets") && !said.contains("Pages"), "{said}");

    let ([_, release], text, said) = with(
        "[bundle]\n[publish]\nsign = 'me'\n[publish.oci]\nurl = 'oci://a.example.com/charts'\ncosign = ['--key', 'env://KEY']\n\
         [publish.bundle]\nimage = 'b.example.com:5000/bundle'\ncosign = ['--key=env://KEY']",
    );
    assert_eq!(release, json!({"contents": "read"}));
    assert_contains(
        &text,
        &[
            "login a.example.com ",
            "login b.example.com:5000 ",
            "secrets.KEY",
            "secrets.COSIGN_PASSWORD",
        ],
    );
    assert_contains(
        &said,
        &[
            "REGISTRY_PASSWORD, BUNDLE_REGISTRY_USERNAME, BUNDLE_REGISTRY_PASSWORD, GPG_PRIVATE_KEY, KEY\n",
        ],
    );
    assert!(!text.contains("GITHUB_TOKEN"));

    let (_, text, _) = with(
        "[bundle]\n[publish.oci]\nurl = 'oci://a.example.com'\n[publish.bundle]\nimage = 'a.example.com/bundle'",
    );
    assert!(!text.contains("BUNDLE_REGISTRY") && !text.contains("cosign"));

    let ([_, release], text, said) = with("[publish.directory]\npath = 'public'");
    assert_eq!(release, json!({"contents": "read"}));
    assert_contains(&said, &["keep the folder"]);
    assert!(!text.contains("secrets."));
}

fn a_chart_that_is_not_committed_is_not_checked() {
    let has = |sandbox: &Sandbox| {
        linted(sandbox, "");
        ["kustochart check", "git switch"].map(|words| sandbox.read(WORKFLOW).contains(words))
    };
    let sandbox = project("");
    assert_eq!(has(&sandbox), [true, false]);
    sandbox.replace("release.toml", "1.0.0", "git");
    assert_eq!(has(&sandbox), [false, false]);
    sandbox.run("build --version 1.0.0").ok();
    sandbox.git("add dist");
    assert_eq!(has(&sandbox), [true, false]);
    sandbox.git("rm -rqf dist");
    sandbox.replace("release.toml", "git", "1.0.0");
    sandbox.write(".gitignore", "dist/");
    assert_eq!(has(&sandbox), [false, false]);

    let sandbox = project("[publish]\ncommit = true");
    assert_eq!(has(&sandbox), [false, false]);
    sandbox.replace("release.toml", "\"1.0.0\"", "'git'");
    assert_eq!(has(&sandbox), [false, true]);
    sandbox.append("release.toml", "branch = 'charts'");
    assert_eq!(has(&sandbox), [false, false]);
}
