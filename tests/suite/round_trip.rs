//! Arbitrary strings and trees survive the generator and real Helm.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};

use crate::support::{Helm, Objects, Sandbox, object, seed};

tests! {
    [Helm]: arbitrary_trees_survive, references_follow_amid_arbitrary_text, very_long_text_survives_and_lints;
}

/// Whatever YAML, Go templates or Helm give a meaning to.
const FRAGMENTS: &[&str] = &[
    "{{",
    "}}",
    "{",
    "}",
    "{{- ",
    " -}}",
    "{{ .Release.Namespace }}",
    "{{/*",
    "*/}}",
    "`",
    "<no value>",
    "<<",
    "---",
    "...",
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "\t",
    " ",
    "  ",
    "\\",
    "\\n",
    "\"",
    "'",
    ": ",
    ":",
    " #",
    "#",
    "- ",
    "-",
    "? ",
    "|",
    ">",
    "&a",
    "*a",
    "!",
    "%",
    "@",
    "[",
    "]",
    ",",
    "=",
    "~",
    "yes",
    "No",
    "null",
    "0644",
    "1e3",
    "1_0",
    "0x1f",
    ".5",
    ".inf",
    "12:30",
    "2031-04-09",
    "\u{0}",
    "\u{1b}",
    "\u{7f}",
    "\u{85}",
    "\u{a0}",
    "\u{2028}",
    "\u{feff}",
    "\u{ffff}",
    "\u{f0000}",
    "é",
    "😀",
    "word",
    "a longer run of words, to pass the width at which lines fold",
];

pub fn text() -> impl Strategy<Value = String> {
    let fragment = prop_oneof![6 => prop::sample::select(FRAGMENTS).prop_map(str::to_owned), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(fragment, 0..7).prop_map(|fragments| fragments.concat())
}

fn tree() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        8 => text().prop_map(Value::from),
        1 => any::<bool>().prop_map(Value::from),
        1 => any::<i64>().prop_map(Value::from),
        1 => (any::<i32>(), 1..40).prop_map(|(digits, shift)| Value::from((f64::from(digits) + 0.5) / 2f64.powi(shift))),
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            prop::collection::vec(prop_oneof![9 => inner.clone(), 1 => Just(Value::Null)], 0..4)
                .prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

/// Drawn all at once, so that one run of Helm judges them all.
pub fn samples<T>(count: usize, strategy: impl Strategy<Value = T>) -> Vec<T> {
    let mut runner = TestRunner::new_with_rng(
        Config::default(),
        TestRng::from_seed(RngAlgorithm::ChaCha, &[seed(); 32]),
    );
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

/// Each sample is the last field of an object of its own, since Helm trims the end of a document.
fn assert_rendered(samples: &[(Value, Value)]) {
    let thing = |(at, (spec, _)): (usize, &(Value, Value))| json!({"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": format!("t{at}"), "namespace": "demo-system"}, "spec": spec});
    let service = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "gate"}});
    let items: Vec<Value> = samples.iter().enumerate().map(thing).chain([service]).collect();
    let sandbox = Sandbox::built(&json!({"kind": "List", "items": items}).to_string(), "");
    for helm in Helm::BOTH {
        let rendered = helm.render(&sandbox, "dist/demo", "");
        for (at, (_, expected)) in samples.iter().enumerate() {
            assert_eq!(&rendered[&format!("Thing/t{at}")]["spec"], expected, "{helm:?}");
        }
    }
}

fn arbitrary_trees_survive() {
    let trees =
        samples(600, tree()).into_iter().chain(samples(900, text()).into_iter().map(Value::from));
    assert_rendered(&trees.map(|tree| (tree.clone(), tree)).collect::<Vec<_>>());
}

fn references_follow_amid_arbitrary_text() {
    let pair = |(before, after): (String, String)| {
        let [written, moved] = ["demo-system", "elsewhere"].map(|namespace| {
            json!([format!("{before} {{secret={namespace}/gate {after} gate.{namespace}.svc")])
        });
        (written, moved)
    };
    assert_rendered(&samples(500, (text(), text())).into_iter().map(pair).collect::<Vec<_>>());
}

fn very_long_text_survives_and_lints() {
    let (line, key) = ("{{ é }} ".repeat(20_000), "k ".repeat(700) + "k");
    let sandbox = Sandbox::built(
        &object("example.com/v1", "Thing", "t", &format!("spec: {{? '{key}' : '{line}'}}")),
        "",
    );
    for helm in Helm::BOTH {
        let text = helm.run(&sandbox, "template dist/demo").ok().stdout;
        assert!(text.lines().all(|line| line.len() < 64 << 10));
        assert_eq!(Objects::decode(&text)["Thing/t"]["spec"], json!({&key: line}));
        helm.run(&sandbox, "lint --strict dist/demo").ok();
    }
}
