//! What `diff` says of a CRD and its schemas.

use crate::findings::{assert_findings, pair};
use crate::support::{assert_contains, case, config_map, object};

tests! {
    []: changes_to_a_crd, changes_to_a_schema, versions_that_differ_need_their_conversion,
        findings_that_end_alike_are_said_once_and_fit_a_screen;
}

fn changes_to_a_crd() {
    let crd = case("crd-conversion-url")
        + "  - {name: v2, served: true, storage: false, subresources: {status: {}}}\n"
        + &config_map("c", "{}");
    let changed = |from: &str, to: &str| crd.replace(from, to);
    assert_findings(
        &crd,
        &config_map("c", "{}"),
        &["breaking crd-removed"],
        &["feature crd-added"],
    );
    assert_findings(
        &crd,
        &changed("v2, served: true", "v2, served: false"),
        &["breaking version-removed"],
        &["feature version-added"],
    );
    assert_findings(
        &changed("  - {name: v2", "  - {name: v0, served: false, storage: false}\n  - {name: v2"),
        &crd,
        &["fix unserved-version-removed"],
        &[],
    );
    assert_findings(
        &crd,
        &changed("Cluster", "Namespaced"),
        &["breaking scope-changed"],
        &["breaking scope-changed"],
    );
    assert_findings(
        &crd,
        &changed("status: {}", ""),
        &["breaking subresource-removed", "fix version-changed"],
        &["fix version-changed"],
    );
    let stored = changed("storage: true", "storage: no").replace("storage: false", "storage: true");
    let moved = &["feature storage-version-changed"];
    assert_findings(&crd, &stored, moved, moved);
    // The old release cannot read what is stored as a version that it did not serve.
    assert_findings(
        &changed("v2, served: true", "v2, served: false"),
        &stored,
        &["breaking storage-version-changed", "feature version-added"],
        &["breaking storage-version-changed", "breaking version-removed"],
    );
    for names in ["shortNames: [rt]", "categories: [all]", "singular: way"] {
        assert_findings(
            &changed("plural: routes", &format!("plural: routes, {names}")),
            &crd,
            &["breaking name-removed", "fix object-changed"],
            &["feature name-added", "fix object-changed"],
        );
    }
    let spelled = changed("plural: routes", "plural: routes, singular: route");
    assert_findings(&spelled, &crd, &["fix object-changed"], &["fix object-changed"]);
    assert_findings(
        &changed("v2, served", "v2, selectableFields: [{jsonPath: .spec.a}], served"),
        &crd,
        &["breaking selectable-field-removed"],
        &["feature selectable-field-added"],
    );
    assert_findings(
        &changed("  scope:", "  preserveUnknownFields: true\n  scope:"),
        &crd,
        &["breaking field-tightened", "fix object-changed"],
        &["fix object-changed"],
    );
    assert_findings(
        &crd,
        &changed("kind: Route", "kind: Path"),
        &["breaking kind-changed", "fix object-changed"],
        &["breaking kind-changed", "fix object-changed"],
    );
}

fn changes_to_a_schema() {
    let crd = |part: &str, schema: &str| {
        let root = format!("{{type: object, properties: {{{part}: {{type: object, {schema}}}}}}}");
        case("crd-conversion-url")
            .replace("{type: object, x-kubernetes-preserve-unknown-fields: true}", &root)
    };
    let field = |schema: &str| format!("properties: {{a: {{{schema}}}}}");
    let with = |more: &str| format!("{}, {more}", field("type: string"));
    let rule = |rule: &str| format!("x-kubernetes-validations: [{{rule: '{rule}'}}]");
    let (tighter, looser) = (&["breaking field-tightened"][..], &["feature field-loosened"][..]);
    for (old, new, forward, back) in [
        (
            field(""),
            "properties: {}".into(),
            &["breaking field-removed"][..],
            &["feature field-added"][..],
        ),
        (field("type: number"), field("type: integer"), &["breaking field-retyped"], looser),
        (
            field("x-kubernetes-int-or-string: true"),
            field("type: string"),
            &["breaking field-retyped"],
            looser,
        ),
        (
            with(""),
            with("required: [a]"),
            &["breaking field-required"],
            &["feature field-optional"],
        ),
        (
            field("default: 1"),
            field("default: 1") + ", required: [a]",
            &["fix field-required"],
            &["feature field-optional"],
        ),
        (
            "properties: {}".into(),
            field("type: object, required: [b], properties: {b: {}}"),
            &["feature field-added"],
            &["breaking field-removed"],
        ),
        (field("enum: [x, z]"), field("enum: [z]"), tighter, looser),
        (field("enum: [x, z]"), field("enum: [z, x]"), &[], &[]),
        (field("maximum: 9"), field("maximum: 8"), tighter, looser),
        (field("items: {}"), field("items: {minLength: 1}"), tighter, looser),
        (field(""), field("pattern: x"), tighter, looser),
        (field("nullable: true"), field(""), tighter, looser),
        (
            with(""),
            with(&rule("self.a != \"\"")),
            &["breaking rule-added"],
            &["feature rule-removed"],
        ),
        (
            with(&rule("has(self.a)")),
            with(&rule("has(self.a) || true")),
            &["feature rule-removed", "fix rule-added"],
            &["breaking rule-added", "fix rule-removed"],
        ),
        (
            "properties: {}".into(),
            with(&rule("!has(self.a) || false")),
            &["feature field-added", "fix rule-added"],
            &["breaking field-removed", "fix rule-removed"],
        ),
        (
            field("default: 1"),
            field("default: 2"),
            &["breaking default-changed"],
            &["breaking default-changed"],
        ),
        (field(""), field("default: 1"), &["feature default-added"], &["breaking default-changed"]),
        (
            field("description: a"),
            field("description: b"),
            &["fix descriptions-changed"],
            &["fix descriptions-changed"],
        ),
        (field("title: a"), field("title: b"), &["fix schema-changed"], &["fix schema-changed"]),
    ] {
        assert_findings(&crd("spec", &old), &crd("spec", &new), forward, back);
    }
    assert_findings(
        &crd("status", &with("")),
        &crd("status", &with("required: [a]")),
        &["fix field-required"],
        &["fix field-optional"],
    );
}

/// Without a webhook, an object keeps only the fields that the version it is stored as has too.
fn versions_that_differ_need_their_conversion() {
    let crd = |strategy: &str, stored: &str, fields_of_v2: &str| {
        let version = |name: &str, fields: &str| {
            let schema = format!("{{openAPIV3Schema: {{type: object, properties: {{{fields}}}}}}}");
            format!("{{name: {name}, served: true, storage: {}, schema: {schema}}}", name == stored)
        };
        let versions = [version("v1", "a: {}"), version("v2", fields_of_v2)].join(", ");
        let spec = format!(
            "spec: {{group: example.com, names: {{kind: A, plural: as}}, \
             conversion: {{strategy: {strategy}}}, versions: [{versions}]}}"
        );
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "as.example.com", &spec)
    };
    let (fix, moved) = ("fix object-changed", "feature storage-version-changed");
    for (old, new, forward, back) in [
        (
            crd("Webhook", "v1", "b: {}"),
            crd("None", "v1", "b: {}"),
            &["breaking conversion-removed", fix][..],
            fix,
        ),
        (crd("Webhook", "v1", "a: {}"), crd("None", "v1", "a: {}"), &[fix], fix),
        (crd("Webhook", "v1", "b: {}"), crd("Webhook", "v2", "b: {}"), &[moved], moved),
        (
            crd("None", "v1", ""),
            crd("None", "v2", ""),
            &["breaking storage-version-changed"],
            moved,
        ),
    ] {
        assert_findings(&old, &new, forward, &[back]);
    }
}

fn findings_that_end_alike_are_said_once_and_fit_a_screen() {
    let crd = |owners: &[String], name: &str| {
        let owner = format!("{{properties: {{name: {{{name}}}}}}}");
        let owners: Vec<_> = owners.iter().map(|it| format!("{it}: {owner}")).collect();
        let root = format!("{{properties: {{spec: {{properties: {{{}}}}}}}}}", owners.join(", "));
        case("crd-conversion-url")
            .replace("{type: object, x-kubernetes-preserve-unknown-fields: true}", &root)
    };
    let summary = |count: usize, change: &str| {
        let owners: Vec<String> = (0..count).map(|number| format!("o{number}")).collect();
        pair(&crd(&owners, ""), &crd(&owners, change)).run("diff old.yaml new.yaml").quiet().stdout
    };
    let in_crd = "minLength: (none) → 1\n      routes.mail.example.com";
    assert_contains(
        &summary(2, "minLength: 1"),
        &["v1.spec.o0.name: minLength: (none) → 1\n      v1.spec.o1.name"],
    );
    assert_contains(
        &summary(3, "minLength: 1"),
        &[&format!("v1.spec.{{o0,o1,o2}}.name: {in_crd}")],
    );
    assert_contains(
        &summary(40, "minLength: 1"),
        &[&format!("v1.spec.….name: {in_crd} (40 places)")],
    );
    let rule = format!("{} || self == {}", ["isURL(self)"; 20].join(" || "), "9".repeat(150));
    let long = summary(1, &format!("x-kubernetes-validations: [{{rule: '{rule}'}}]"));
    assert_eq!(long.matches("isURL(self)").count(), 20);
    assert!(long.lines().all(|line| line.chars().count() <= 100), "{long}");
}
