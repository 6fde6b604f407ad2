//! Seeded fuzzing of whole commands: no input aborts the program, and each refusal says what to do.
//! `KUSTOCHART_SEED` draws other inputs, and `KUSTOCHART_ROUNDS` multiplies their number.

mod damage;
mod rules;
mod schemas;

use fastrand::Rng;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{Helm, Run, Sandbox, assert_contains, config_map, deployment, seed};

tests! {
    []: no_rules_abort_a_build, no_base_aborts_a_bundle, no_schemas_abort_diff, a_selector_that_misses_its_pods_can_be_exposed;
    [Helm]: no_damaged_chart_aborts_verify, a_variable_that_names_itself_does_not_abort_verify,
        the_default_of_an_enum_gets_no_placeholder;
    [Helm, Kustomize]: no_damaged_chart_aborts_diff_or_import;
}

/// Runs a number of cases, of which at least `least` have to succeed. The others only test the refusals.
fn fuzz(count: usize, least: usize, mut case: impl FnMut(&mut Rng, &Sandbox) -> Run) {
    let rounds = std::env::var("KUSTOCHART_ROUNDS").map_or(1, |text| text.parse().unwrap());
    let (mut random, mut successes) = (Rng::with_seed(seed().into()), 0);
    for _ in 0..count * rounds {
        let sandbox = Sandbox::new();
        let run = case(&mut random, &sandbox);
        let is_clear = match run.code {
            0 | 1 => true,
            2 | 3 => {
                run.stderr.rsplit_once("error: ").is_some_and(|(_, error)| error.contains("help:"))
            }
            _ => false,
        };
        assert!(is_clear, "{run:#?}\nwith {:#?}", sandbox.files("."));
        successes += usize::from(run.code == 0);
    }
    assert!(successes >= least, "only {successes} of the inputs get past the refusals");
}

fn example_objects() -> Vec<Value> {
    let texts = Sandbox::example().files("manifests");
    let documents = texts.values().flat_map(|text| serde_yaml::Deserializer::from_str(text));
    documents
        .map(|document| Value::deserialize(document).unwrap())
        .filter(Value::is_object)
        .collect()
}

/// The objects as a file, with up to so many changes.
fn damaged_stream(random: &mut Rng, objects: &[Value], most: usize) -> String {
    let objects = damage::document(random, objects.into(), most);
    objects.as_array().unwrap().iter().map(|object| format!("---\n{object}\n")).collect()
}

fn no_rules_abort_a_build() {
    let objects = example_objects();
    fuzz(150, 15, |random, sandbox| {
        sandbox.write("in.yaml", damaged_stream(random, &objects, 1));
        sandbox.write("other.yaml", damaged_stream(random, &objects, 4));
        let settings = json!({"chart": [rules::chart(random, &objects)]});
        sandbox.write("release.toml", toml::to_string(&settings).unwrap());
        sandbox.run_with_only(&[], "package")
    });
}

fn a_selector_that_misses_its_pods_can_be_exposed() {
    let manifests =
        deployment("web", "web:1").replace("matchLabels: {app: a}", "matchLabels: {app: longer}");
    let rule =
        "[[chart.expose]]\nvalue = 'app'\ntarget = '*/web'\npath = 'spec.selector.matchLabels.app'";
    assert_contains(
        &Sandbox::built(&manifests, rule).read("dist/demo/values.yaml"),
        &["app: longer"],
    );
}

fn the_default_of_an_enum_gets_no_placeholder() {
    let rule = "[[chart.expose]]\nvalue = 'home'\ntarget = '*/a'\npath = 'data.namespace'\nenum = ['demo-system', 'other']";
    let sandbox = Sandbox::built(&config_map("a", "{namespace: demo-system}"), rule);
    for (flags, expected) in [("", "elsewhere"), ("--set home=other", "other")] {
        assert_eq!(sandbox.render(flags)["ConfigMap/a"]["data"]["namespace"], expected);
    }
}

fn no_base_aborts_a_bundle() {
    let objects = example_objects();
    let base = json!({
        "apiVersion": "operators.coreos.com/v1alpha1",
        "kind": "ClusterServiceVersion",
        "metadata": {"name": "a", "annotations": {"olm.skipRange": ">=0.1.x <1.0.0", "alm-examples": "[]", "olm.properties": "[]"}},
        "spec": {
            "displayName": "Parcel", "replaces": "parcel.v0.9.0", "skips": ["parcel.v0.8.0"], "minKubeVersion": "1.28.0",
            "installModes": [{"type": "AllNamespaces", "supported": true}],
            "relatedImages": [{"name": "a", "image": "a:1"}],
            "customresourcedefinitions": {"required": [{"name": "as.b.example", "kind": "A", "version": "v1"}]},
            "webhookdefinitions": [{"generateName": "a"}],
            "install": {"spec": {"deployments": [{"name": "a"}], "permissions": [{"serviceAccountName": "a", "rules": [{}]}]}},
        },
    });
    fuzz(40, 4, |random, sandbox| {
        sandbox.write("in.yaml", damaged_stream(random, &objects, 1));
        sandbox.write("base.yaml", damage::document(random, base.clone(), 2).to_string());
        sandbox.configure("[bundle]\nbase = 'base.yaml'");
        sandbox.run_with_only(&[], "bundle")
    });
}

fn no_schemas_abort_diff() {
    fuzz(20, 18, |random, sandbox| {
        for (file, schema) in ["old.yaml", "new.yaml"].into_iter().zip(schemas::pair(random, 4)) {
            let crd = json!({
                "apiVersion": "apiextensions.k8s.io/v1",
                "kind": "CustomResourceDefinition",
                "metadata": {"name": "as.b.example"},
                "spec": {"versions": [{"name": "v1", "schema": {"openAPIV3Schema": schema}}]},
            });
            sandbox.write(file, crd.to_string());
        }
        sandbox.run_with_only(&[], "diff old.yaml new.yaml")
    });
}

/// Damages one file of a chart: in its structure if it has one, or else in its text.
fn damage_chart(random: &mut Rng, sandbox: &Sandbox, chart: &str, template: &str) {
    let file =
        random.choice(["Chart.yaml", "values.yaml", "values.schema.json", template]).unwrap();
    let path = format!("{chart}/{file}");
    let text = sandbox.read(&path);
    match serde_yaml::from_str(&text) {
        Ok(document) if file != template && random.u8(..4) > 0 => {
            sandbox.write(&path, damage::document(random, document, 3).to_string())
        }
        _ => sandbox.write(&path, damage::text(random, &text)),
    }
}

fn no_damaged_chart_aborts_verify() {
    fuzz(4, 0, |random, sandbox| {
        sandbox.write("in.yaml", config_map("a", "{k: v}"));
        sandbox.configure("");
        sandbox.run("build").ok();
        damage_chart(random, sandbox, "dist/demo", "templates/config/configmap-a.yaml");
        Helm::V4.drive(sandbox, "verify dist/demo")
    });
}

fn a_variable_that_names_itself_does_not_abort_verify() {
    let sandbox = Sandbox::built(&config_map("a", "{}"), "");
    let bindings = "{{- $a := .Values.$a.$a.$a }}\n".repeat(40);
    sandbox.write("dist/demo/templates/_notes.tpl", format!("{{{{/*\n{bindings}*/}}}}"));
    Helm::V4.drive(&sandbox, "verify dist/demo").ok();
}

fn no_damaged_chart_aborts_diff_or_import() {
    let schema = json!({
        "properties": {"image": {"$ref": "#/definitions/image"}, "again": {"$ref": "#"}},
        "definitions": {"image": {"type": "object", "properties": {"tag": {"enum": ["1", "2"]}}}},
    });
    let mut commands = ["diff old chart", "import chart -f in.yaml", "sync"].into_iter().cycle();
    fuzz(4, 0, |random, sandbox| {
        for chart in ["old", "chart"] {
            let write = |path: &str, text: &str| sandbox.write(&format!("{chart}/{path}"), text);
            write("Chart.yaml", "apiVersion: v2\nname: a\nversion: 1.0.0\nkeywords: [a]\n");
            write("values.yaml", "# -- The image.\nimage:\n  tag: '1'\n  # policy: Always\n");
            write("values.schema.json", &schema.to_string());
            write("templates/a.yaml", &deployment("web", "web:{{ .Values.image.tag }}"));
        }
        sandbox.write("in.yaml", deployment("web", "web:1"));
        damage_chart(random, sandbox, "chart", "templates/a.yaml");
        let command = commands.next().unwrap();
        if command == "sync" {
            sandbox.write("in.yaml", deployment("web", "other:2"));
            sandbox.write("release.toml", "[[chart]]\noverlay = 'chart'\nfollows = ['in.yaml']");
        }
        Helm::V4.drive(sandbox, command)
    });
}
