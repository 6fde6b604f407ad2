//! The pairs of releases in `tests/changes`. The first line of each `new.yaml` has its verdict.

use std::fs;

use serde_json::{Value, json};

use crate::cluster::get;
use crate::support::dry_runs::{is_kept, widget};
use crate::support::{Helm, Objects, Run, Sandbox, repository};

tests! {
    [Helm]: each_pair_gets_its_verdict;
    [Helm, Cluster]: the_api_server_bears_out_the_verdicts_on_crds;
}

fn read(pair: &str, file: &str) -> Option<String> {
    fs::read_to_string(repository("tests/changes").join(pair).join(file)).ok()
}

fn pairs() -> Vec<String> {
    let folders = fs::read_dir(repository("tests/changes")).unwrap();
    folders.map(|folder| folder.unwrap().file_name().into_string().unwrap()).collect()
}

fn right_bump(pair: &str) -> &'static str {
    match read(pair, "new.yaml").unwrap().split(' ').nth(3).unwrap() {
        "breaking" => "major",
        "feature" => "minor",
        "fix" => "patch",
        other => panic!("{pair} has the verdict {other}"),
    }
}

/// Compares the charts, as `release` does.
fn each_pair_gets_its_verdict() {
    let pairs = pairs();
    assert!(pairs.len() >= 35);
    for pair in pairs {
        let sandbox = Sandbox::new();
        let check_out = |side: &str| {
            let manifests = format!("{side}.yaml");
            sandbox.write(&manifests, read(&pair, &manifests).unwrap());
            let plain =
                format!("[[chart]]\nname = 'demo'\nversion = '1.0.0'\nmanifests = ['{manifests}']");
            sandbox.write("release.toml", read(&pair, &format!("{side}.toml")).unwrap_or(plain));
        };
        check_out("old");
        sandbox.run("build").ok();
        check_out("new");
        let bump = Helm::V4.drive(&sandbox, "diff --json dist/demo").ok().json()["bump"].take();
        // A generated chart survives these, which a plain copy of the manifests does not.
        let is_survived = ["deployment-to-recreate", "job-completions"].contains(&pair.as_str());
        assert_eq!(bump, if is_survived { "patch" } else { right_bump(&pair) }, "{pair}");
    }
}

/// What the API server does with a pair's sample once the CRD has changed.
#[derive(Debug, PartialEq)]
enum Outcome {
    Kept,
    Pruned,
    Refused,
}

fn the_api_server_bears_out_the_verdicts_on_crds() {
    use Outcome::{Kept, Pruned, Refused};
    let rows = [
        ("cel-only-new-fields", Kept),
        ("cel-widened-nested", Kept),
        ("crd-additional-true-dropped", Pruned),
        ("crd-allof-added", Refused),
        ("crd-list-map-keys-narrowed", Refused),
        ("crd-list-map-to-atomic", Kept),
        ("crd-map-to-struct", Pruned),
        ("crd-oneof-added", Refused),
        ("crd-rule-on-new-defaulted-field", Refused),
        ("crd-storage-moved-both-served", Kept),
        ("crd-struct-to-map", Kept),
        ("crd-widened-and-tightened", Refused),
        ("embedded-podspec-churn", Kept),
        ("pattern-widened", Kept),
    ];
    let sandbox = Sandbox::new();
    let crds = rows.iter().flat_map(|(pair, _)| SIDES.map(|side| crd(pair, side)));
    let crds: Vec<Value> = crds.chain([crd("crd-conversion-dropped", "new")]).collect();
    sandbox.establish(&crds.into_iter().map(without_short_names).collect::<Vec<_>>());

    let samples = rows.iter().flat_map(|(pair, _)| SIDES.map(|side| sample(pair, side)));
    let samples: Vec<Value> = samples.collect();
    let outcomes =
        samples.iter().zip(sandbox.dry_run(&samples)).map(|(sample, stored)| match stored {
            Some(stored) if is_kept(&sample["spec"], &stored["spec"]) => Kept,
            Some(_) => Pruned,
            None => Refused,
        });
    for ((pair, after), outcomes) in rows.into_iter().zip(outcomes.collect::<Vec<_>>().chunks(2)) {
        assert_eq!(outcomes, [Kept, after], "{pair}");
    }
    two_appliers_conflict_over_an_atomic_list(&sandbox);
    readers_lose_fields_without_a_conversion(&sandbox);
    a_storage_version_moves_and_moves_back(&sandbox);
    a_short_name_stops_working(&sandbox);
}

const SIDES: [&str; 2] = ["old", "new"];

/// Each side of each pair gets a group of its own, so that one API server serves them all.
fn in_own_group(text: &str, pair: &str, side: &str) -> String {
    text.replace("example.com", &format!("{side}.{pair}.example.com"))
}

fn crd(pair: &str, side: &str) -> Value {
    let manifests = in_own_group(&read(pair, &format!("{side}.yaml")).unwrap(), pair, side);
    Objects::decode(&manifests)
        .0
        .into_values()
        .find(|it| it["kind"] == "CustomResourceDefinition")
        .unwrap()
}

fn without_short_names(mut crd: Value) -> Value {
    crd["spec"]["names"]["shortNames"] = json!([]);
    crd
}

fn sample(pair: &str, side: &str) -> Value {
    let text = in_own_group(&read(pair, "sample.json").unwrap(), pair, side);
    let mut sample: Value = serde_json::from_str(&text).unwrap();
    sample["metadata"]["name"] = format!("{pair}-{side}").into();
    sample
}

fn apply(sandbox: &Sandbox, object: &Value, manager: &str) -> Run {
    sandbox.write("applied.json", object.to_string());
    let arguments = format!("apply --server-side --field-manager {manager} -f applied.json");
    Run::of(&mut sandbox.command("kubectl", &arguments))
}

fn two_appliers_conflict_over_an_atomic_list(sandbox: &Sandbox) {
    let [old, new] = SIDES.map(|side| {
        let mut object = sample("crd-list-map-to-atomic", side);
        apply(sandbox, &object, "one").ok();
        object["spec"]["l"] = json!([{"a": "y", "b": "3"}]);
        apply(sandbox, &object, "other")
    });
    old.ok();
    new.exits(1, &["conflict"]);
}

fn readers_lose_fields_without_a_conversion(sandbox: &Sandbox) {
    let group = "new.crd-conversion-dropped.example.com";
    let mut object = widget(group, &json!({"a": "x"}));
    object["metadata"] = json!({"name": "w"});
    apply(sandbox, &object, "one").ok();
    let spec = |version: &str| get(sandbox, &format!("widgets.{version}.{group}/w"))["spec"].take();
    assert_eq!([spec("v1"), spec("v2")], [json!({"a": "x"}), json!({})]);
}

/// The new CRD, under the name of the old one.
fn successor(pair: &str) -> Value {
    serde_json::from_str(&crd(pair, "new").to_string().replace("new.crd-", "old.crd-")).unwrap()
}

fn replace(sandbox: &Sandbox, crd: &Value) {
    sandbox.write("crd.json", crd.to_string());
    sandbox.tool("kubectl", "apply --server-side --force-conflicts -f crd.json");
}

fn a_storage_version_moves_and_moves_back(sandbox: &Sandbox) {
    let pair = "crd-storage-moved-both-served";
    let object = sample(pair, "old");
    apply(sandbox, &object, "one").ok();
    for crd in [successor(pair), crd(pair, "old")] {
        replace(sandbox, &without_short_names(crd));
        assert_eq!(get(sandbox, "-f applied.json")["spec"], object["spec"]);
    }
}

fn a_short_name_stops_working(sandbox: &Sandbox) {
    let pair = "crd-shortname-removed";
    // The API server tells of new names a moment after it has them.
    let comes_to_exit_with = |code: i32| {
        (0..100).any(|attempt| {
            let arguments = format!("get wg --cache-dir cache/{code}-{attempt}");
            Run::of(&mut sandbox.command("kubectl", &arguments)).code == code
        })
    };
    replace(sandbox, &crd(pair, "old"));
    assert!(comes_to_exit_with(0));
    replace(sandbox, &successor(pair));
    assert!(comes_to_exit_with(1));
}
