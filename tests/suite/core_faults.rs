//! The inputs of `tests/faults/core`: each once met two pieces of code that did one job differently.

use serde_json::json;

use crate::support::{Helm, Sandbox, assert_contains, deployment, fault, object, repository};

tests! {
    []: an_unknown_reference_is_reported;
    [Helm]: a_negative_value_goes_with_its_flag, a_right_two_aggregations_down_stays, every_reference_follows_a_release_name,
        a_helm_that_crashes_gives_no_verdict, verify_says_what_it_is_at;
    [Helm, Kustomize]: origins_do_not_depend_on_where_the_project_lies, an_option_works_with_an_exec_function;
}

fn a_negative_value_goes_with_its_flag() {
    let toggle = "[[chart.toggle]]\nvalue = 'limit'\ntarget = 'Deployment/*'\n\
        path = 'spec.template.spec.containers.[name=manager].args'\nflag = '--limit'";
    let sandbox = Sandbox::verified(&fault("core/negative-flag-value"), toggle);
    for args in [json!(null), json!(["--limit", "-2", "--verbose"])] {
        let rendered = sandbox.render_with(json!({"limit": false, "manager": {"args": args}}));
        assert_eq!(rendered.container("manager")["args"], json!(["--verbose"]));
    }
}

fn a_right_two_aggregations_down_stays() {
    let sandbox = Sandbox::verified(&fault("core/nested-aggregation"), "");
    let rendered = sandbox.render_with(json!({"rbac": {"namespaced": true}}));
    let [binding] = rendered.of_kind("ClusterRoleBinding")[..] else { panic!("{rendered:?}") };
    let role = &rendered[&format!("ClusterRole/{}", binding["roleRef"]["name"].as_str().unwrap())];
    assert_eq!(
        role["rules"],
        json!([{"apiGroups": [""], "resources": ["nodes"], "verbs": ["list"]}])
    );
}

fn every_reference_follows_a_release_name() {
    let sandbox = Sandbox::verified(&fault("core/references-not-renamed"), "release-names = true");
    let text = Helm::V4.run(&sandbox, "template other dist/demo").ok().stdout;
    let lines =
        text.lines().filter(|line| !line.starts_with('#') && !line.contains("helm.sh/chart"));
    let stale =
        Vec::from_iter(lines.filter(|line| line.replace("other-demo-", "").contains("demo-")));
    assert_eq!(stale, [""; 0]);
    assert_eq!(text.matches("other-demo-scrape").count(), 4);
}

fn an_unknown_reference_is_reported() {
    let user =
        object("example.com/v1", "Backup", "demo-nightly", "spec: {source: {name: demo-db}}");
    let sandbox = Sandbox::with(&(deployment("demo-db", "a:1") + &user), "release-names = true");
    sandbox.run("build").exits(0, &["warning[name-in-text]", "spec.source.name"]);
}

fn a_helm_that_crashes_gives_no_verdict() {
    let sandbox = Sandbox::built(&deployment("a", "a:1"), "");
    sandbox.run("build --out old").ok();
    sandbox.write("in.yaml", deployment("a", "a:2"));
    let helm = Helm::V4.program();
    for crash in ["kill -KILL $$", "echo 'fatal error: out of memory' >&2; exit 2"] {
        sandbox.write_script(
            "bin/h",
            &format!("[ $1 = version ] && exec '{}' \"$@\"\n{crash}", helm.display()),
        );
        for command in ["verify", "diff old/demo"] {
            sandbox
                .run(&format!("{command} --helm bin/h"))
                .exits(3, &["failed (", "says nothing about the chart"]);
        }
    }
}

fn verify_says_what_it_is_at() {
    let run = Helm::V4.drive(&Sandbox::with(&deployment("a", "a:1"), ""), "verify --json").ok();
    assert_contains(&run.stderr, &["Verifying demo: linting", "Verifying demo: trying its values"]);
    assert_eq!(run.json()["charts"][0]["passed"], true);
}

fn project(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&repository(&format!("tests/faults/core/{name}")), ".");
    sandbox
}

fn assert_only_replicas_differ(sandbox: &Sandbox) {
    let [plain, with] =
        [false, true].map(|is_on| sandbox.render_with(json!({"ha": {"enabled": is_on}})));
    let mut expected = plain["Deployment/demo-manager"].clone();
    expected["spec"]["replicas"] = json!(2);
    assert_eq!(with["Deployment/demo-manager"], expected);
}

fn origins_do_not_depend_on_where_the_project_lies() {
    let [one, other] = [(); 2].map(|()| project("origin-annotations"));
    [&one, &other].iter().for_each(|sandbox| drop(sandbox.run("build").ok()));
    assert_eq!(one.files("dist/demo"), other.files("dist/demo"));
    assert_only_replicas_differ(&one);
}

fn an_option_works_with_an_exec_function() {
    let sandbox = project("exec-function");
    sandbox.write_script("default/pass.sh", "test -f deployment.yaml && cat");
    sandbox.run("build").ok();
    assert_only_replicas_differ(&sandbox);

    sandbox.write_script("hack/pass.sh", "cat");
    sandbox.replace("default/pass.yaml", "./pass.sh", "../hack/pass.sh");
    sandbox.run("build").ok();
    assert_only_replicas_differ(&sandbox);
}
