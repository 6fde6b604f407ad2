//! Flags are set by name.

use serde_json::json;

use crate::support::{Sandbox, workload};

tests! {
    [Helm]: subcommands_and_the_arguments_of_a_child_stay,
        a_flag_keeps_its_place_and_spelling, flags_in_the_command_are_found,
        a_script_takes_no_flags;
}

fn built(lists: &str) -> Sandbox {
    Sandbox::built(
        &workload("Deployment", "a", &format!("{{name: app, image: 'a:1', {lists}}}")),
        "",
    )
}

fn a_flag_keeps_its_place_and_spelling() {
    let sandbox = built("args: [--level=info, --zone, a, --elect, -v=1, --skip=x, --skip=y]");
    for (flags, expected) in [
        (
            json!({"level": "debug", "zone": "b c", "v": 4}),
            json!(["--level=debug", "--zone", "b c", "--elect", "-v=4", "--skip=x", "--skip=y"]),
        ),
        (
            json!({"level": null, "zone": null, "elect": null, "skip": null, "absent": null}),
            json!(["-v=1"]),
        ),
        (
            json!({"elect": false, "skip": ["z"], "burst": 10_000_000, "tag": ["a", "b"], "zone": null}),
            json!([
                "--level=info",
                "--elect=false",
                "-v=1",
                "--skip=z",
                "--burst=10000000",
                "--tag=a",
                "--tag=b"
            ]),
        ),
    ] {
        assert_eq!(
            sandbox.render_with(json!({"a": {"flags": flags}})).container("app")["args"],
            expected
        );
    }
    let rendered =
        sandbox.render("--set a.args={--own} --set a.flags.new=1 --set a.extraArgs={last}");
    assert_eq!(rendered.container("app")["args"], json!(["--own", "--new=1", "last"]));
}

fn flags_in_the_command_are_found() {
    let sandbox = built("command: [/manager, -level, info]");
    let rendered = sandbox.render_with(json!({"a": {"flags": {"level": "debug", "new": true}}}));
    assert_eq!(rendered.container("app")["command"], json!(["/manager", "-level", "debug"]));
    assert_eq!(rendered.container("app")["args"], json!(["-new=true"]));
}

fn a_script_takes_no_flags() {
    let values =
        built("command: [sh, -c], args: ['run --level=info']").yaml("dist/demo/values.yaml");
    assert!(values["a"].get("flags").is_none() && values["a"].get("args").is_some());
}

fn subcommands_and_the_arguments_of_a_child_stay() {
    let sandbox = built("args: [--verbose, serve, --port, '80', --, child, --port=1]");
    let rendered =
        sandbox.render_with(json!({"a": {"flags": {"verbose": null, "port": 2, "new": "x"}}}));
    assert_eq!(
        rendered.container("app")["args"],
        json!(["serve", "--port", "2", "--new=x", "--", "child", "--port=1"])
    );
}
