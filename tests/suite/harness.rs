//! What the suite does with a test whose needs are not met.

use crate::support::{Run, assert_contains, command};

tests! {
    []: ci_does_without_the_corpus, ci_does_not_do_without_a_program;
}

fn run_on_a_bare_machine(test: &str, variables: &[(&str, &str)]) -> Run {
    let mut suite = command(std::env::current_exe().unwrap());
    suite.args(["--exact", test]).env("PATH", "/nowhere").env_remove("KUSTOCHART_CORPUS");
    suite.env_remove("KUSTOCHART_QUICK");
    Run::of(suite.envs(variables.iter().copied()))
}

fn ci_does_without_the_corpus() {
    let test = "corpus::the_main_namespace_is_found";
    let printed = run_on_a_bare_machine(test, &[("CI", "true")]).ok().stdout;
    assert_contains(&printed, &["[not run, needs KUSTOCHART_CORPUS]", "1 ignored"]);
    run_on_a_bare_machine(test, &[("KUSTOCHART_CORPUS", "/nowhere")])
        .exits(101, &["KUSTOCHART_CORPUS names /nowhere"]);
}

fn ci_does_not_do_without_a_program() {
    let test = "corpus::tree::kubebuilder-v4";
    assert_contains(&run_on_a_bare_machine(test, &[]).ok().stdout, &["1 ignored"]);
    let printed = run_on_a_bare_machine(test, &[("CI", "true")]).exits(101, &[]).stdout;
    assert_contains(&printed, &["helm4", "1 failed"]);
}
