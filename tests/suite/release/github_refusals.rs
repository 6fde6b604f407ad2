//! What GitHub refuses, limits or hides, against a stand-in.

use serde_json::json;

use super::ODD_VERSION;
use super::faults::start_until;
use super::github::project;
use crate::support::Run;
use crate::support::server::{Reply, Server};

tests! {
    [Helm, Git]: no_index_links_to_assets_that_need_a_login,
        a_commit_with_other_workflows_gets_a_fix_that_works, what_github_would_refuse_is_found_before_any_change;
    [Helm]: a_limit_without_headers_gets_a_minute, a_release_past_the_end_of_the_list_is_found;
}

fn no_index_links_to_assets_that_need_a_login() {
    for is_the_server_private in [false, true] {
        let (sandbox, github) = project("[publish.pages]\n");
        sandbox.push_to_new_origin();
        github.state().repository.is_private = !is_the_server_private;
        github.state().is_in_private_mode = is_the_server_private;
        let assert_refused = |flags| {
            sandbox.release(flags).exits(2, &["Helm cannot download", "`archives = true`"]);
            assert_eq!(sandbox.origin("branch --list gh-pages"), "");
        };
        assert_refused("--dry-run");
        assert_refused("");
        assert!(!github.server.was_written_to());
        // It is the index that is refused, so also where GitHub lacks nothing.
        sandbox.release("--to github").ok();
        assert_refused("");

        sandbox.append("release.toml", "archives = true");
        sandbox.release("").ok();
        sandbox.deploy_pages();
        sandbox.assert_served(&Server::of_folder(sandbox.path("public")).url, "1.0.0", false);
    }
}

fn a_commit_with_other_workflows_gets_a_fix_that_works() {
    let (sandbox, github) = project("");
    sandbox.push_to_new_origin();
    // This draft is from before the workflows changed, so here it is the edit that is refused.
    github.state().add(json!({"tag_name": format!("demo-{ODD_VERSION}"), "draft": true}), &[]);
    sandbox.write(".github/workflows/chart.yml", "on: push");
    for step in ["add .", "commit -q -m workflow", "push -q origin HEAD:refs/heads/stable"] {
        sandbox.git(step);
    }
    for version in ["1.0.0", ODD_VERSION] {
        let flags = format!("--version {version}");
        let said = sandbox.release(&flags).exits(3, &[".github/workflows", "CH_TOKEN"]).stderr;
        assert!(!said.contains("contents: write"), "{said}");
        sandbox.git(said.split_once("`git ").unwrap().1.split_once('`').unwrap().0);
        sandbox.release(&flags).ok();
        assert!(!github.release(&format!("demo-{version}")).is_draft());
    }
}

fn what_github_would_refuse_is_found_before_any_change() {
    let (sandbox, github) = project("");
    sandbox.push_to_new_origin();
    let assert_refused = |words: &[&str]| {
        for flags in ["--dry-run", ""] {
            sandbox.release(flags).exits(3, words);
        }
        assert!(!github.server.was_written_to() && !sandbox.path("dist").exists());
    };
    github.state().is_token_read_only = true;
    assert_refused(&["answered 403", "contents: write"]);
    github.state().is_token_read_only = false;

    github.state().repository.is_archived = true;
    assert_refused(&["acme/demo is archived"]);
    github.state().repository.is_archived = false;

    sandbox.git("commit -q --allow-empty -m local");
    assert_refused(&["does not have the commit", "push it"]);
    Run::of(sandbox.release_command("--dry-run").env_remove("GITHUB_TOKEN"))
        .exits(0, &["has no token"]);

    github.state().add(json!({"tag_name": "demo-1.0.0"}), &[]);
    github.state().is_immutable = true;
    assert_refused(&["demo-1.0.0 of acme/demo is immutable", "step the version"]);

    // To give a release its assets takes no commit.
    github.state().is_immutable = false;
    sandbox.release("").ok();
}

fn a_limit_without_headers_gets_a_minute() {
    let (sandbox, github) = project("");
    for status in [403, 429] {
        let said = json!({"message": "You have exceeded a secondary rate limit."});
        github.server.meddle(move |_, _| {
            Reply::new(status, said.to_string()).header("x-ratelimit-remaining", 4000)
        });
        let mut waiting = start_until(&mut sandbox.release_command(""), "trying again in 60.0 s");
        waiting.kill().unwrap();
        waiting.wait().unwrap();
        assert_eq!(github.server.requests().len(), 1);
    }
}

fn a_release_past_the_end_of_the_list_is_found() {
    let (sandbox, github) = project("");
    sandbox.release("").ok();
    for night in 0..1000 {
        github.state().add(json!({"tag_name": format!("nightly-{night}")}), &[]);
    }
    assert_eq!(sandbox.released(""), "unchanged 1.0.0");
    assert_eq!(sandbox.released("--version 1.0.1"), "released 1.0.1");

    github.server.meddle(|request, answer| match request.path().ends_with("/releases") {
        true => Reply::new(422, "not the end of a list"),
        false => answer(),
    });
    sandbox.release("--version 1.0.2").exits(3, &["GET", "answered 422"]);
}
