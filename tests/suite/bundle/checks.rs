//! Each check of OLM's validators, OperatorHub and the two installers, with a bundle that fails it.

use super::{BASE, CONVERSION, Made, crd, manager, service, webhook};
use crate::support::{Sandbox, assert_contains, config_map, object};

tests! {
    []: a_fault_in_the_base_is_refused_at_its_line, a_fault_in_the_manifests_is_refused_at_its_line,
        a_fault_in_the_table_is_refused_at_its_line, a_bundle_has_to_fit_into_a_config_map,
        what_operatorhub_asks_for_is_a_warning, what_an_installer_refuses_is_a_warning;
}

/// Requires an error with some words, at a line that has `line` in it, with a fix and nothing written.
#[track_caller]
fn assert_refused(sandbox: &Sandbox, words: &str, line: &str) {
    let error = &sandbox.run("bundle --json").exits(2, &[words]).json()["error"];
    let text_at = |place: &serde_json::Value| {
        let text = sandbox.read(place["file"].as_str().unwrap());
        text.lines().nth(place["line"].as_u64().unwrap() as usize - 1).unwrap().to_owned()
    };
    assert!(
        error["places"].as_array().unwrap().iter().any(|own| text_at(own).contains(line)),
        "{error}"
    );
    assert!(error["help"].is_string() && !sandbox.path("dist").exists(), "{error}");
}

fn a_fault_in_the_base_is_refused_at_its_line() {
    let rest =
        [manager("", ""), service("{port: 443}"), crd("things", "Thing", CONVERSION)].concat();
    let modes = |own: bool, all: bool| {
        format!(
            "installModes: [{{type: OwnNamespace, supported: {own}}}, {{type: AllNamespaces, supported: {all}}}]"
        )
    };
    let api = "apiservicedefinitions: {owned: [{name: a, group: a.example.com, version: v1, kind: A, deploymentName: b}]}";
    let in_spec = [
        ("replaces: demo.v1.0.0+1", "is not the name of an earlier bundle"),
        ("replaces: demo.v1.0.0", "is not the name of an earlier bundle"),
        ("minKubeVersion: '1.28'", "is not a SemVer version"),
        ("minKubeVersion: 1.28", "has to be a string, but is a number"),
        ("keywords: [1]", "spec.keywords.0 has to be a string"),
        ("install: {spec: []}", "has to be a map"),
        (&modes(false, false), "no install mode is supported"),
        (&modes(true, true), "only for all namespaces"),
        (
            &modes(true, false).replace("All", "Own").replace("Namespaces", "Namespace"),
            "listed twice",
        ),
        (
            "customresourcedefinitions: {required: [{name: a.example.com, kind: A}]}",
            "needs spec.customresourcedefinitions.required.0.version",
        ),
        (api, "no Deployment b"),
        (&api.replace(", deploymentName: b", ""), "deploymentName"),
    ];
    for (line, words) in in_spec {
        assert_refused(&Sandbox::with(&format!("{rest}{BASE}  {line}\n"), ""), words, line);
    }
    for (line, words) in [
        ("alm-examples: '[{]'", "is not a JSON list"),
        (
            r#"alm-examples: '[{"apiVersion": "v1", "kind": "Pod"}]'"#,
            "a Pod of v1, which the bundle does not serve",
        ),
        ("alm-examples: '[1, null]'", "no object with an apiVersion"),
        (r#"olm.properties: '[{"type": "a", "value": 1},]'"#, "not a list of properties"),
        ("olm.skiprange: '<1.0.0'", "range of skipped versions"),
        ("olm.skipRange: '^1.0'", "range of skipped versions"),
        ("certified: false", "put it in quotes"),
    ] {
        let base = BASE.replace("    capabilities", &format!("    {line}\n    capabilities"));
        assert_refused(&Sandbox::with(&format!("{rest}{base}"), ""), words, line);
    }
    for (old, new, words) in [
        ("/v1alpha1", "/v1", "this version of its API"),
        ("name: demo.v0.0.0", "name: a\n  labels: {a: b c}", "the label a is invalid"),
    ] {
        assert_refused(
            &Sandbox::with(&format!("{rest}{}", BASE.replace(old, new)), ""),
            words,
            new.lines().last().unwrap(),
        );
    }
    let unnamed = BASE.replace("displayName: Demo", "displayName: ''");
    assert_refused(
        &Sandbox::with(&format!("{rest}{unnamed}"), ""),
        "needs spec.displayName",
        "displayName",
    );
    assert_refused(
        &Sandbox::with(&format!("{rest}{BASE}{BASE}"), ""),
        "only one ClusterServiceVersion",
        "demo.v0.0.0",
    );
}

fn a_fault_in_the_manifests_is_refused_at_its_line() {
    let things = |old: &str, new: &str| crd("things", "Thing", "").replace(old, new);
    let elsewhere = |object: String| object.replace("demo-system", "other");
    let rule = |rule: &str| webhook("Validating", "v", &format!("rules: [{{{rule}}}]"));
    let related = |rest: &str| {
        manager(&format!("env: [{{name: RELATED_IMAGE_A, {rest}}}]"), "")
            .replace("'manager'", "second")
    };
    let cases = [
        (things("name: things.", "name: thing."), "invalid metadata.name", "thing.example.com"),
        (things("example.com", "example"), "invalid spec.group", "group"),
        (things("Namespaced", "Namespace"), "invalid spec.scope", "scope"),
        (things("kind: Thing", "singular: thing"), "invalid spec.names.kind", "names"),
        (things("storage: true", "storage: false"), "`storage: true` for one", "versions"),
        (crd("things", "Thing", "- {name: v1, storage: false}"), "a name of its own", "versions"),
        (
            crd("things", "Thing", "conversion: {strategy: Webhook}"),
            "invalid spec.conversion",
            "conversion",
        ),
        (things("served: true", "served: false"), "serves no version", "versions"),
        (
            things("", "") + &object("example.com/v2", "Thing", "a", ""),
            "a Thing of example.com/v2",
            "v2",
        ),
        (
            elsewhere(object("v1", "ServiceAccount", "manager", "")),
            "has the name of a Deployment's account",
            "ServiceAccount",
        ),
        (
            config_map("a", "{}") + &elsewhere(config_map("a", "{}")),
            "would be one in a bundle",
            "other",
        ),
        (elsewhere(manager("", "")), "would be one in a bundle", "other"),
        (related("value: 'example.com/Upper:1'"), "is not an image reference", "RELATED"),
        (related("valueFrom: {configMapKeyRef: {name: a, key: b}}"), "has no `value`", "RELATED"),
        (rule("apiGroups: ['*']"), "all API groups", "rules"),
        (rule("apiGroups: [operators.coreos.com]"), "OLM's own API group", "rules"),
        (
            rule("apiGroups: [admissionregistration.k8s.io], resources: ['*']"),
            "webhook configurations",
            "rules",
        ),
    ];
    for (manifests, words, line) in cases {
        assert_refused(
            &Sandbox::with(&(manager("", "") + &manifests), "namespace = 'demo-system'"),
            words,
            line,
        );
    }
    assert_refused(
        &Sandbox::with(&config_map("a", "{}"), "[bundle]"),
        "needs a Deployment",
        "[bundle]",
    );
    Sandbox::with(&manager("", ""), "")
        .run("bundle --version 1.0.0+build.1")
        .exits(2, &["cannot be named demo.v1.0.0+build.1", "without `+`"]);
}

fn a_fault_in_the_table_is_refused_at_its_line() {
    for (line, words) in [
        (&*format!("package = '{}'", "a".repeat(57)), "up to 63"),
        ("package = 'Demo'", "cannot be a package's name"),
        ("chart = 'other'", "no chart named `other`"),
        ("channels = ['a,b']", "no channel's name"),
        ("channels = ['a', 'a']", "listed twice"),
        ("channel = ['a']", "did you mean `channels`?"),
        ("base = 'in.yaml'", "has no ClusterServiceVersion"),
        ("exclude = ['Job/*']", "matches no object"),
        ("extra-service-accounts = ['a']", "no account `a`"),
        ("dependencies = [{package = 'a', version = '^1.0'}]", "OLM reads no ^"),
        ("dependencies = [{group = 'a', version = 'v1'}]", "expected `package` and `version`"),
        (
            "annotations = {'operators.operatorframework.io.bundle.package.v1' = 'a'}",
            "is made from other settings",
        ),
        ("annotations = {a = \"b\\nc\"}", "cannot be a label"),
    ] {
        assert_refused(&Sandbox::with(&manager("", ""), &format!("[bundle]\n{line}")), words, line);
    }
}

fn a_bundle_has_to_fit_into_a_config_map() {
    // Random letters and digits take about a byte each, once they are zipped and in base64.
    let of_size = |kibibytes: usize| {
        let mut random = fastrand::Rng::with_seed(1);
        let text: String = (0..kibibytes << 10).map(|_| random.alphanumeric()).collect();
        manager("", "") + &config_map("large", &format!("{{a: {text}}}"))
    };
    assert_eq!(Made::of(&[&of_size(840)], "").warned("bundle-size"), "");
    assert_contains(&Made::of(&[&of_size(900)], "").warned("bundle-size"), &["KiB of 1024 KiB"]);
    assert_refused(&Sandbox::with(&of_size(1040), ""), "too large for OLM", "large");
}

fn what_operatorhub_asks_for_is_a_warning() {
    let harmless =
        object("policy/v1", "PodDisruptionBudget", "fine", "spec: {maxUnavailable: 10%}");
    assert_eq!(Made::of(&[&manager("", ""), BASE, &harmless], "").warnings, [""; 0]);
    for (old, new, words) in [
        ("displayName: Demo", "displayName: De", "a displayName of"),
        ("Looks after the things of a demo.", "Short.", "a description of"),
        ("{name: Example}", "{url: 'https://example.com'}", "a provider"),
        ("team@example.com", "team", "maintainers"),
        ("'https://example.com'", "example.com", "links"),
        ("image/svg+xml", "image/bmp", "one icon"),
        ("PHN2Zy8+", "''", "one icon"),
        ("Basic Install", "Basic", "capabilities"),
    ] {
        let warned =
            Made::of(&[&manager("", ""), &BASE.replace(old, new)], "").warned("operatorhub");
        assert!(warned.contains(words) && warned.lines().count() == 1, "{warned}");
    }
    for (api, kind, rest, words) in [
        ("policy/v1", "PodDisruptionBudget", "spec: {maxUnavailable: 0}", "blocks all eviction"),
        ("policy/v1", "PodDisruptionBudget", "spec: {minAvailable: 100%}", "blocks all eviction"),
        ("scheduling.k8s.io/v1", "PriorityClass", "globalDefault: true", "the cluster's default"),
        ("networking.k8s.io/v1", "NetworkPolicy", "spec: {}", "any NetworkPolicy"),
    ] {
        let made = Made::of(&[&manager("", ""), BASE, &object(api, kind, "a", rest)], "");
        assert_contains(&made.warned("operatorhub"), &[kind, words]);
        assert_eq!(made.loose_names(), [format!("{kind}/a")]);
    }
}

fn what_an_installer_refuses_is_a_warning() {
    let (served, hook) = (service("{port: 443}"), |sort: &str| webhook(sort, "same", ""));
    let twin = hook("Mutating").replace("name: 'same'", "name: twin");
    let required =
        "  customresourcedefinitions: {required: [{name: as.example.com, version: v1, kind: A}]}\n";
    let cases = [
        (
            "  installModes: [{type: OwnNamespace, supported: true}]\n".to_owned(),
            "",
            "",
            "not supporting AllNamespaces",
        ),
        (required.to_owned(), "", "", "the APIs that it requires"),
        (
            String::new(),
            "dependencies = [{package = 'a', version = '>=1.0.0'}]",
            "",
            "its dependencies",
        ),
        (object("monitoring.coreos.com/v1", "PodMonitor", "a", "spec: {}"), "", "PodMonitor/a", ""),
        (hook("Mutating"), "", "which no Deployment serves", "which no Deployment serves"),
        (hook("Mutating") + &hook("Validating") + &served, "", "a second webhook named same", ""),
        (
            hook("Mutating") + &twin + &served,
            "",
            "a second webhook named same",
            "a second webhook named same",
        ),
        (webhook("Mutating", &"a".repeat(64), "") + &served, "", "over 63 characters", ""),
        (
            hook("Mutating") + &served + &served.replace("hooks", "manager-service"),
            "",
            "the name that OLM's own needs",
            "",
        ),
        (
            hook("Mutating")
                + &served
                + &(webhook("Validating", "b", "") + &service("{port: 443, targetPort: 1}"))
                    .replace("hooks'", "more'")
                    .replace("name: hooks", "name: more"),
            "",
            "with another target",
            "",
        ),
    ];
    for (more, table, by_v0, by_v1) in cases {
        let made = Made::of(&[&manager("", ""), BASE, &more], table);
        for (warned, words) in [(made.warned("olm-v0"), by_v0), (made.warned("olm-v1"), by_v1)] {
            assert!(
                warned.contains(words) && warned.is_empty() == words.is_empty(),
                "{more}: {warned}"
            );
        }
    }
    for (old, new, words) in [
        ("'manager'", &*"a".repeat(56), "too long"),
        (
            "matchLabels: {app: a}",
            "matchExpressions: [{key: app, operator: Exists}]",
            "no matchLabels",
        ),
    ] {
        let made = Made::of(&[&manager("", "").replace(old, new), &hook("Mutating"), &served], "");
        assert_contains(&made.warned("olm-v0"), &[words]);
    }
}
