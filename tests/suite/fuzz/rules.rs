//! Draws the rules of a `release.toml`. They aim at fields that exist, and share few keys, so that they clash.

use fastrand::Rng;
use serde_json::{Value, json};

use super::damage::{self, odd_value, one_of};

const OWN_KEYS: &str = "a¦a.b¦b¦c¦d.e¦f¦g¦controllerManager.own¦controllerManager.replicas";
const STANDARD_KEYS: &str = "controllerManager¦controllerManager.args¦controllerManager.image¦global.commonLabels¦\
    rbac.create¦certificates.mode¦nameOverride¦services";
const CONDITIONS: &str =
    "rbac.create¦!openshift.enabled¦certificates.mode=generated¦controllerManager.replicas!=2¦a";
const SCHEMES: &str = "{fullname}¦{release}-a{cut}¦{name}{cut}-b¦{chart}-{own}¦a";

/// A `[[chart]]` table for some objects in `in.yaml`, which has other objects in `other.yaml`.
pub fn chart(random: &mut Rng, objects: &[Value]) -> Value {
    let mut chart = json!({"name": "parcel", "version": "1.0.0", "manifests": ["in.yaml"]});
    let deployment = objects.iter().find(|object| object["kind"] == "Deployment").unwrap();
    let focus = [deployment, random.choice(objects).unwrap()];
    for _ in 0..random.usize(1..4) {
        let object = random.choice(focus).unwrap();
        match setting(random, object) {
            (name, Value::Array(items)) if chart[name].is_array() => {
                chart[name].as_array_mut().unwrap().extend(items)
            }
            (name, value) => chart[name] = value,
        }
    }
    if random.u8(..8) == 0 { damage::document(random, chart, 2) } else { chart }
}

fn setting(random: &mut Rng, object: &Value) -> (&'static str, Value) {
    let target = format!(
        "{}/{}",
        object["kind"].as_str().unwrap(),
        object["metadata"]["name"].as_str().unwrap()
    );
    let steps = random.choice(damage::paths(object)).unwrap();
    let written = object.pointer(&damage::pointer(&steps)).unwrap();
    let path = steps.iter().map(|step| format!("[{step}]")).collect::<Vec<_>>().join(".");
    let words = written.as_str().unwrap_or("parcel").split(['=', ':', '/', '.', ' ', '\n']);
    let word = random.choice(Vec::from_iter(words)).unwrap();
    let [own, standard, when, scheme] =
        [OWN_KEYS, STANDARD_KEYS, CONDITIONS, SCHEMES].map(|choices| one_of(random, choices));
    let (odd, args) = (odd_value(random), "spec.template.spec.containers.0.args");
    let at_field = |mut rule: Value| {
        rule["target"] = target.as_str().into();
        rule.as_object_mut().unwrap().entry("path").or_insert(path.as_str().into());
        json!([rule])
    };
    let settings = [
        ("expose", at_field(json!({"value": own}))),
        ("expose", at_field(json!({"value": own, "default": odd}))),
        ("expose", at_field(json!({"value": own, "required": true}))),
        ("expose", at_field(json!({"value": own, "enum": [written, odd]}))),
        ("expose", at_field(json!({"value": own, "text": word}))),
        ("expose", at_field(json!({"value": own, "append": true}))),
        (
            "expose",
            at_field(json!({"value": own, "path": format!("{path}.new"), "type": "string"})),
        ),
        ("expose", at_field(json!({"value": own, "path": args, "flag": "--leader-elect"}))),
        (
            "expose",
            at_field(json!({"value": own, "path": "metadata.name", "otherwise": "default"})),
        ),
        ("toggle", at_field(json!({"value": own, "default": random.bool()}))),
        ("toggle", at_field(json!({"when": [when]}))),
        ("toggle", json!([{"value": own, "target": target}])),
        ("set", at_field(json!({"when": [when], "to": odd}))),
        ("set", at_field(json!({"text": word, "to": scheme}))),
        ("set", at_field(json!({"last": true}))),
        ("option", json!([{"value": own, "manifests": ["other.yaml"]}])),
        (
            "option",
            json!([{"value": own, "is": word, "manifests": ["other.yaml"], "default": true}]),
        ),
        ("component", json!([{"name": word, "manifests": ["other.yaml"]}])),
        ("rename", json!({standard: own})),
        ("rename", json!({standard: ""})),
        ("values", json!({"nameOverride": odd})),
        ("values", json!({own: format!("{{{{ .Values.{own} }}}}")})),
        ("descriptions", json!({standard: damage::odd_text(random)})),
        ("drop", json!([standard])),
        ("unused", json!([own])),
        ("frozen", json!([own])),
        ("names", json!({&target: scheme})),
        ("labels", json!({"control-plane": scheme})),
        ("keys", json!({&target: word})),
        ("namespaces", json!({"parcel-system": {"value": own, "create": "create"}})),
        ("release-names", true.into()),
        ("exclude", json!([target])),
    ];
    random.choice(settings).unwrap()
}
