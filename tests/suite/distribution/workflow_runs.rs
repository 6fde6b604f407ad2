//! The steps of the generated workflow, run against a registry and a stand-in for GitHub.

use serde_json::Value;

use super::RELEASED;
use super::runner::{Runner, parse};
use super::workflow::WORKFLOW;
use crate::support::{
    Github, Gpg, Helm, Login, Registry, Run, Sandbox, TOKEN, assert_contains, config_map,
    deployment,
};

tests! {
    [Helm, Git, Curl, Gpg]: a_private_repository_takes_its_versions_by_itself, a_missing_variable_is_named,
        a_pull_request_fails_for_what_its_release_would, one_comment_follows_a_pull_request,
        without_a_token_that_may_write_the_summary_has_the_review, several_charts_fit_one_comment;
    [Helm, Git, Curl, Gpg, Registry]: a_tag_is_signed_pushed_and_committed_back;
}

const ORIGIN: &str = ".home/acme/demo.git";

/// A maintainer's checkout, and the GitHub that it is pushed to.
struct Project {
    checkout: Sandbox,
    github: Github,
    /// The repository's secrets and variables, by their names in expressions.
    settings: Vec<(&'static str, String)>,
}

impl Project {
    fn new(version: &str, tables: impl FnOnce(&Github) -> String) -> Self {
        let checkout = Sandbox::new();
        let github = Github::start(checkout.path(".home"));
        checkout.write("in.yaml", config_map("a", "{k: one}"));
        checkout.configure(&tables(&github));
        checkout.replace("release.toml", "1.0.0", version);
        checkout.write(".gitignore", ".home");
        checkout.git(&format!("init -q --bare -b main {ORIGIN}"));
        checkout.git("init -q -b main");
        let settings = vec![("vars.KUSTOCHART_REPOSITORY", RELEASED.clone())];
        checkout.run("init --ci github").ok();
        Self { checkout, github, settings }
    }

    fn push(&self, reference: &str) {
        self.checkout.git("add .");
        self.checkout.git("commit -q --allow-empty -m step");
        self.checkout.git(&format!("push -q {ORIGIN} HEAD:{reference}"));
    }

    /// Runs a job up to its first failure. Gives the last step's result, and the job's summary.
    fn run_job(&self, name: &str, reference: &str) -> (Run, String) {
        self.run_job_until(name, reference, None)
    }

    /// Runs the steps that write the review. Gives what the last has printed, and the job's summary.
    #[track_caller]
    fn review(&self) -> (String, String) {
        self.push("refs/pull/7/merge");
        let (last, summary) = self.run_job_until(
            "check",
            "refs/pull/7/merge",
            Some("Keep the review in one comment"),
        );
        (last.ok().stdout, summary)
    }

    fn run_job_until(&self, name: &str, reference: &str, end: Option<&str>) -> (Run, String) {
        let workflow = parse(&self.checkout.read(WORKFLOW));
        let job = &workflow["jobs"][name];
        let mut context = vec![
            ("secrets.GITHUB_TOKEN", TOKEN),
            ("github.token", TOKEN),
            ("github.event.repository.default_branch", "main"),
            ("github.event.pull_request.base.ref", "main"),
            ("github.event.pull_request.head.repo.full_name", "acme/demo"),
            ("github.event.pull_request.number", "7"),
        ];
        context.extend(self.settings.iter().map(|(name, value)| (*name, value.as_str())));
        let mut runner = Runner::new(&context);
        for owner in [&workflow, job] {
            runner.environment.extend(runner.variables_of(owner));
        }
        runner.environment.insert("GITHUB_REF".into(), reference.into());
        runner.environment.insert("GITHUB_REPOSITORY".into(), "acme/demo".into());
        runner
            .environment
            .insert("GITHUB_API_URL".into(), format!("{}/api/v3", self.github.server.url));
        self.github.state().may_comment = job["permissions"]["pull-requests"] == "write";
        self.github.state().is_token_read_only = job["permissions"]["contents"] != "write";

        let _agent = Gpg::in_home_of(&runner.machine);
        let mut last = None;
        for step in job["steps"].as_array().unwrap() {
            if step["uses"].is_string() {
                self.imitate(step, &runner.machine, reference);
            } else if last.insert(runner.run(step)).code != 0
                || end.is_some_and(|end| step["name"] == end)
            {
                break;
            }
        }
        (last.unwrap(), runner.machine.read("GITHUB_STEP_SUMMARY"))
    }

    /// Does what another project's Action would.
    fn imitate(&self, step: &Value, machine: &Sandbox, reference: &str) {
        match step["uses"].as_str().unwrap().split('@').next().unwrap() {
            "actions/checkout" => {
                assert_eq!(step["with"]["fetch-depth"], 0);
                machine.git(&format!("clone -q {} work", self.checkout.path(ORIGIN).display()));
                machine.git(&format!("-C work fetch -q origin {reference}"));
                if reference != "refs/heads/main" {
                    machine.git("-C work switch -q --detach FETCH_HEAD");
                    machine.git("-C work branch -q -D main");
                }
                let url = format!("{}/acme/demo.git", self.github.server.url);
                machine.git(&format!("-C work remote set-url origin {url}"));
            }
            "azure/setup-helm" => {
                let (minor, _) =
                    step["with"]["version"].as_str().unwrap().rsplit_once('.').unwrap();
                let tested =
                    std::fs::read_to_string(crate::support::repository("scripts/install-tools"));
                assert_contains(&tested.unwrap(), &[&minor.replace('v', "kubernetes-helm=")]);
                std::os::unix::fs::symlink(Helm::V4.program(), machine.path("bin/helm")).unwrap();
            }
            "actions/upload-artifact" => {
                let folder =
                    step["with"]["path"].as_str().unwrap().replace("${{ runner.temp }}", "a temp");
                assert_contains(&machine.read(&format!("{folder}/demo.html")), &["<html"]);
            }
            other => panic!("there is no stand-in for {other}"),
        }
    }

    /// Gives the summary of a job that has to pass.
    #[track_caller]
    fn passes(&self, job: &str, reference: &str) -> String {
        let (last, summary) = self.run_job(job, reference);
        last.ok();
        summary
    }
}

fn a_private_repository_takes_its_versions_by_itself() {
    let project =
        Project::new("auto", |github| github.table() + "[publish.pages]\narchives = true");
    let Project { checkout, github, .. } = &project;
    github.state().is_in_private_mode = true;
    checkout.git(&format!("remote add origin {ORIGIN}"));
    let build = || {
        let mut command = checkout.kustochart("build --helm");
        Run::of(command.arg(Helm::V4.program()).env("GITHUB_TOKEN", TOKEN)).ok();
    };
    project.push("refs/heads/main");
    build();
    project.push("refs/pull/1/merge");
    assert_contains(&project.passes("check", "refs/pull/1/merge"), &["## demo", "No changes."]);
    project.push("refs/heads/main");
    project.passes("release", "refs/heads/main");
    assert!(github.release("demo-0.1.0").asset_names().contains(&"demo-0.1.0.tgz"));

    checkout.append("in.yaml", &config_map("b", "{k: two}"));
    project.push("refs/pull/2/merge");
    project.run_job("check", "refs/pull/2/merge").0.exits(1, &["out of date: dist/demo"]);
    build();
    project.push("refs/pull/2/merge");
    let summary = project.passes("check", "refs/pull/2/merge");
    assert_contains(&summary, &["This is a minor change", "ConfigMap/b"]);
    project.push("refs/heads/main");
    project.passes("release", "refs/heads/main");
    assert_contains(
        &checkout.git(&format!("-C {ORIGIN} show gh-pages:index.yaml")),
        &["demo-0.2.0.tgz"],
    );
}

fn a_pull_request_fails_for_what_its_release_would() {
    let project = Project::new("1.0.0", Github::table);
    project.push("refs/heads/main");
    project.passes("release", "refs/heads/main");
    let check = |version: &str, image: &str| {
        project.checkout.write("in.yaml", config_map("a", "{k: one}") + &deployment("b", image));
        let config = project.checkout.read("release.toml");
        project.checkout.replace("release.toml", "1.0.0", version);
        project.checkout.run("build").ok();
        project.push("refs/pull/1/merge");
        project.checkout.write("release.toml", config);
        project.run_job("check", "refs/pull/1/merge").0
    };
    check("1.0.0", "team/b:1").exits(1, &["published with other content"]);
    check("1.1.0", "controller:latest").exits(1, &["placeholder"]);
    check("1.1.0", "team/b:1").ok();
}

fn one_comment_follows_a_pull_request() {
    let project = Project::new("1.0.0", Github::table);
    let Project { checkout, github, .. } = &project;
    checkout.append("in.yaml", &config_map("of-the-base", "{}"));
    project.push("refs/heads/main");
    for _ in 0..120 {
        github.state().add_comment("someone", "<!-- kustochart review --> quoted".into());
    }
    let ours =
        || Vec::from_iter(github.state().comments[120..].iter().map(|it| it["body"].to_string()));
    project.review();
    assert_eq!(ours(), [""; 0], "no change is no news");

    for (from, to, words) in [
        ("one", "two", "`one` → `two`"),
        ("two", "three", "`one` → `three`"),
        ("three", "one", "No changes."),
    ] {
        checkout.replace("in.yaml", &format!("k: {from}"), &format!("k: {to}"));
        let (_, summary) = project.review();
        let [comment] = &ours()[..] else { panic!("not one comment: {:?}", ours()) };
        assert!(
            comment.contains(words) && summary.contains(words) && !comment.contains("of-the-base"),
            "{comment}"
        );
    }
}

fn without_a_token_that_may_write_the_summary_has_the_review() {
    let mut project = Project::new("1.0.0", Github::table);
    project.push("refs/heads/main");
    project.checkout.replace("in.yaml", "k: one", "k: two");
    project.checkout.replace(WORKFLOW, "pull-requests: write", "pull-requests: read");
    let (printed, summary) = project.review();
    assert_contains(&(printed + &summary), &["::warning::GitHub has not taken", "`one` → `two`"]);

    assert!(project.github.server.was_written_to());
    project.settings.push(("github.event.pull_request.head.repo.full_name", "other/demo".into()));
    let (printed, summary) = project.review();
    assert_contains(
        &(printed + &summary),
        &["::notice::A pull request from a fork", "`one` → `two`"],
    );
    assert!(project.github.server.requests().is_empty());
}

fn several_charts_fit_one_comment() {
    let project = Project::new("1.0.0", |_| {
        "[[chart]]\nname = 'second'\nversion = '1.0.0'\nmanifests = ['in.yaml']\n".into()
    });
    project.push("refs/heads/main");
    for number in 0..60 {
        let data = format!("{{k: {}}}", "x".repeat(1000));
        project.checkout.append("in.yaml", &config_map(&format!("c{number}"), &data));
    }
    project.review();
    let comment = project.github.state().comments[0]["body"].as_str().unwrap().to_owned();
    assert_contains(&comment, &["## demo", "## second"]);
    assert_eq!(comment.matches("Left out, to fit a comment").count(), 2);
}

fn a_missing_variable_is_named() {
    let mut project = Project::new("1.0.0", Github::table);
    project.push("refs/heads/main");
    project.settings.clear();
    let printed = project.run_job("release", "refs/heads/main").0.exits(1, &[]).stdout;
    assert_contains(&printed, &["::error::Set the repository variable KUSTOCHART_REPOSITORY"]);
    project.settings.push(("vars.KUSTOCHART_REPOSITORY", format!("{}-typo", *RELEASED)));
    project.run_job("release", "refs/heads/main").0.exits(22, &["404"]);
}

fn a_tag_is_signed_pushed_and_committed_back() {
    let registry = Registry::start(Login::Basic);
    let mut project = Project::new("git", |github| {
        let publish = format!("[publish]\ncommit = true\nsign = '{}'\n", Gpg::KEY);
        publish + &github.table() + &Registry::table(&registry.host, "charts")
    });
    project.push("refs/heads/main");
    project.checkout.git(&format!("push -q {ORIGIN} HEAD:refs/tags/v1.2.3"));
    let printed = project.run_job("release", "refs/tags/v1.2.3").0.exits(1, &[]).stdout;
    assert_contains(&printed, &["::error::", "secret GPG_PRIVATE_KEY"]);

    let _gpg = Gpg::with_key(&project.checkout, "phrase");
    let export =
        "--batch --pinentry-mode=loopback --passphrase phrase --armor --export-secret-keys";
    project.settings.extend([
        ("secrets.GPG_PRIVATE_KEY", project.checkout.tool("gpg", export)),
        ("secrets.HELM_KEY_PASSPHRASE", "phrase".into()),
        ("secrets.REGISTRY_USERNAME", "pusher".into()),
        ("secrets.REGISTRY_PASSWORD", "registry-password".into()),
    ]);
    project.passes("release", "refs/tags/v1.2.3");
    assert!(project.github.release("demo-1.2.3").asset_names().contains(&"demo-1.2.3.tgz.prov"));
    let tags = "storage/docker/registry/v2/repositories/charts/demo/_manifests/tags";
    assert!(registry.folder.path(tags).join("1.2.3").exists());
    let committed = project.checkout.git(&format!("-C {ORIGIN} show main:dist/demo/Chart.yaml"));
    assert_contains(&committed, &["version: \"1.2.3\""]);

    project.checkout.append("in.yaml", &config_map("b", "{k: two}"));
    project.push("refs/pull/1/merge");
    assert_contains(&project.passes("check", "refs/pull/1/merge"), &["after 1.2.3"]);
}
