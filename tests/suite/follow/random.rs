//! After `sync`, the renders differ in the manifests' changes alone, whatever the values.

use serde_json::{Value, json};

use super::ferry;
use crate::support::seed;

tests! {
    [Helm]: renders_differ_in_the_change_alone;
}

const VALUES: [&str; 3] = [
    "",
    "--set webhook.enabled=true,rbac.create=false",
    "--set extraArgs={--mine},extraVolumes[0].name=mine,image.tag=mine,resources.limits.cpu=1",
];

/// Text of the manifests, what replaces it with a number in it, the kind that changes, and how.
type Change = (&'static str, &'static str, &'static str, fn(&mut Value, u32));

fn container(deployment: &mut Value) -> &mut Value {
    &mut deployment["spec"]["template"]["spec"]["containers"][0]
}

fn insert(list: &mut Value, at: usize, item: Value) {
    if list.is_null() {
        *list = json!([]);
    }
    list.as_array_mut().unwrap().insert(at, item);
}

const CHANGES: [Change; 10] = [
    ("\"8080\"]", "\"8080\", --retries=#]", "Deployment", |it, n| {
        insert(&mut container(it)["args"], 3, json!(format!("--retries={n}")))
    }),
    ("level=info", "level=l#", "Deployment", |it, n| {
        container(it)["args"][1] = json!(format!("--log-level=l{n}"))
    }),
    ("env: [", "env: [{name: LEVEL, value: '#'}, ", "Deployment", |it, n| {
        insert(&mut container(it)["env"], 0, json!({"name": "LEVEL", "value": n.to_string()}))
    }),
    ("128Mi", "#Gi", "Deployment", |it, n| {
        container(it)["resources"]["limits"]["memory"] = json!(format!("{n}Gi"))
    }),
    ("port: 8081", "port: #", "Deployment", |it, n| {
        container(it)["livenessProbe"]["httpGet"]["port"] = json!(n)
    }),
    (
        "        resources: {limits",
        "        securityContext: {runAsUser: #}\n        resources: {limits",
        "Deployment",
        |it, n| container(it)["securityContext"] = json!({"runAsUser": n}),
    ),
    (
        "      containers:",
        "      volumes: [{name: v#, emptyDir: {}}]\n      containers:",
        "Deployment",
        |it, n| {
            insert(
                &mut it["spec"]["template"]["spec"]["volumes"],
                0,
                json!({"name": format!("v{n}"), "emptyDir": {}}),
            )
        },
    ),
    ("[get, update]", "[get, update, verb#]", "ClusterRole", |it, n| {
        insert(&mut it["rules"][1]["verbs"], 2, json!(format!("verb{n}")))
    }),
    ("/boats", "/boats/#", "Validating", |it, n| {
        it["webhooks"][0]["clientConfig"]["service"]["path"] = json!(format!("/boats/{n}"))
    }),
    ("type: integer", "type: integer\n            maximum: #", "CustomResource", |it, n| {
        it["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["seats"]["maximum"] =
            json!(n)
    }),
];

fn renders_differ_in_the_change_alone() {
    let mut random = fastrand::Rng::with_seed(seed().into());
    let before = VALUES.map(|values| ferry().rendered(values).0);
    for _ in 0..5 {
        let (sandbox, mut expected) = (ferry(), before.clone());
        let mut chosen = random.choose_multiple(0..CHANGES.len(), 4);
        chosen.sort();
        for &(old, new, kind, apply) in chosen.iter().map(|at| &CHANGES[*at]) {
            let number = random.u32(1..1000);
            sandbox.replace("manifests.yaml", old, &new.replace('#', &number.to_string()));
            let objects = expected.iter_mut().flatten();
            let of_kind =
                objects.filter(|(name, _)| name.starts_with(kind) && !name.contains("Binding"));
            of_kind.for_each(|(_, object)| apply(object, number));
        }
        sandbox.synced();
        for (values, expected) in VALUES.into_iter().zip(expected) {
            let rendered = sandbox.rendered(values).0;
            assert!(rendered.keys().eq(expected.keys()));
            for (found, expected) in rendered.values().zip(expected.values()) {
                assert!(found == expected, "{chosen:?} with {values}\n{found}\n{expected}");
            }
        }
    }
}
