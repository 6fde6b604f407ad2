//! Small changes to a schema, each with the version step that it needs.

use super::compare;
use crate::check::compat::Class::{self, Breaking, Feature, Fix};
use crate::support::source::Source;
use crate::yaml::{Node, read};

fn root(spec: &str) -> Node {
    let text = format!("{{type: object, properties: {{spec: {{{spec}}}}}}}");
    read(&Source::new("test", text), &mut Vec::new()).unwrap().remove(0)
}

/// The class of the gravest finding.
fn verdict(old: &str, new: &str) -> Class {
    let findings = compare(&root(old), &root(new), "v1").findings;
    findings.iter().map(|((class, _), ..)| *class).min().unwrap()
}

#[test]
fn a_keyword_is_judged_by_what_it_refuses() {
    let (text, integer, list) = ("type: string", "type: integer", "type: array, items: {}");
    let two_fields = "type: object, properties: {a: {}, b: {}}";
    let keyed = &format!("{list}, x-kubernetes-list-type: map");
    for (base, old, new, forward, back) in [
        (integer, "minimum: 0, exclusiveMinimum: true", "minimum: 1", Fix, Fix),
        ("type: number", "minimum: 0, exclusiveMinimum: true", "minimum: 1", Breaking, Feature),
        (integer, "maximum: 9", "maximum: 9, exclusiveMaximum: true", Breaking, Feature),
        (integer, "", "format: int64", Fix, Fix),
        (integer, "", "format: int32", Breaking, Feature),
        (integer, "enum: [1, 2]", "minimum: 1, maximum: 9, format: int32", Feature, Breaking),
        (integer, "multipleOf: 4", "multipleOf: 2", Feature, Breaking),
        (text, "", "format: date-time", Breaking, Feature),
        (text, "", "format: password", Fix, Fix),
        (text, "enum: [ab]", "enum: [ab], maxLength: 2, pattern: ^a", Fix, Fix),
        (text, "enum: [abc]", "enum: [abc], maxLength: 2", Breaking, Feature),
        (text, "pattern: '^[a-z]+$'", "pattern: '^[a-z]+$', minLength: 1", Fix, Fix),
        (text, "pattern: ^a", "allOf: [{pattern: ^a}]", Fix, Fix),
        (text, "allOf: [{pattern: ^ab}]", "allOf: [{pattern: ^a}]", Feature, Breaking),
        (text, "not: {enum: [a, b]}", "not: {enum: [a]}", Feature, Breaking),
        (text, "", "x-unheard-of: 1", Breaking, Feature),
        (text, "x-kubernetes-validations: [{rule: 'true'}]", "", Fix, Fix),
        ("", integer, "x-kubernetes-int-or-string: true, pattern: ^a", Feature, Breaking),
        (
            "x-kubernetes-int-or-string: true",
            "",
            "anyOf: [{type: integer}, {type: string}]",
            Fix,
            Fix,
        ),
        (list, "", "x-kubernetes-list-type: atomic", Fix, Fix),
        (list, "", "x-kubernetes-list-type: set", Breaking, Breaking),
        (
            keyed,
            "x-kubernetes-list-map-keys: [a]",
            "x-kubernetes-list-map-keys: [b, a]",
            Feature,
            Breaking,
        ),
        (two_fields, "", "x-kubernetes-map-type: atomic", Breaking, Feature),
        ("type: object, properties: {a: {}}", "", "x-kubernetes-map-type: atomic", Fix, Fix),
        (two_fields, "", "maxProperties: 2", Fix, Fix),
        (two_fields, "", "x-kubernetes-embedded-resource: true", Breaking, Breaking),
        (
            two_fields,
            "oneOf: [{required: [a]}, {required: [b]}]",
            "anyOf: [{required: [a]}, {required: [b]}]",
            Feature,
            Breaking,
        ),
    ] {
        let with = |more: &str| {
            [base, more].into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(", ")
        };
        let (old, new) = (with(old), with(new));
        assert_eq!([verdict(&old, &new), verdict(&new, &old)], [forward, back], "{old} to {new}");
    }
}

#[test]
fn a_child_is_compared_with_whatever_takes_its_place() {
    let anything = "x-kubernetes-preserve-unknown-fields: true";
    let resource = &format!("{anything}, x-kubernetes-embedded-resource: true");
    for (old, new, forward, back) in [
        (
            "properties: {a: {type: string}}",
            "additionalProperties: {type: string}",
            Feature,
            Breaking,
        ),
        (
            "properties: {a: {type: string}}",
            "additionalProperties: {type: integer}",
            Breaking,
            Breaking,
        ),
        ("properties: {a: {type: string}}", "additionalProperties: true", Feature, Breaking),
        (
            "properties: {a: {type: object, properties: {b: {}}}}",
            "additionalProperties: true",
            Breaking,
            Breaking,
        ),
        ("additionalProperties: true", anything, Feature, Breaking),
        (anything, &format!("{anything}, properties: {{a: {{type: string}}}}"), Breaking, Feature),
        ("properties: {a: {type: string, default: x}}", anything, Breaking, Breaking),
        (
            resource,
            &format!("{resource}, properties: {{kind: {{type: string, title: t}}}}"),
            Fix,
            Fix,
        ),
        (resource, anything, Feature, Breaking),
    ] {
        let [old, new] = [old, new].map(|keywords| format!("type: object, {keywords}"));
        assert_eq!([verdict(&old, &new), verdict(&new, &old)], [forward, back], "{old} to {new}");
    }
}

/// An object with rules. `more` goes into its properties and into those of the items of `l`.
fn with_rules(rules: &[&str], more: &str, modes: &str) -> String {
    let fields = format!(
        "a: {{type: string}}, b: {{type: string}}, n: {{type: integer, minimum: 0}}, \
         m: {{type: integer}}, flag: {{type: boolean}}, mode: {{type: string, enum: [{modes}]}}, \
         old-name: {{type: string}}, {more}"
    )
    .replace("n: {", "'n': {");
    let object = format!("type: object, required: [mode, 'n', m], properties: {{{fields}");
    let rules: Vec<_> = rules.iter().map(|rule| serde_json::json!({"rule": rule})).collect();
    format!(
        "{object} l: {{type: array, items: {{{object}}}}}}}}}, x-kubernetes-validations: {}",
        serde_json::Value::from(rules)
    )
}

#[test]
fn a_rule_breaks_unless_the_old_schema_implies_it() {
    for (old, new, is_implied) in [
        (&[][..], "!has(self.fresh) || self.fresh.startsWith('x')", true),
        (&[], "has(self.fresh) ? self.a == 'x' : true", true),
        (&[], "self.fresh == 'x'", false),
        (&[], "!has(self.fresh) && has(self.a)", false),
        (&[], "self.?fresh.orValue('x') == 'x'", true),
        (&[], "self.?a.orValue('x') == 'x'", false),
        (&[], "!self.?fresh.hasValue()", true),
        (&[], "!has(self.old__dash__name)", false),
        (&[], "self.mode != 'z' || has(self.fresh)", true),
        (&[], "self.mode in ['x', 'y']", true),
        (&[], "self.mode in ['x', 'z']", false),
        (&[], "self.n >= 0", true),
        (&[], "self.n > 0", false),
        // Reading a field that is missing is an error, whichever way the comparison goes.
        (&[], "self.a == 'x' || self.a != 'x'", false),
        (&[], "self.flag || !self.flag", false),
        (&[], "!has(self.l) || self.l.all(it, !has(it.fresh))", true),
        (&[], "self.l.all(it, !has(it.fresh))", false),
        (&[], "!has(self.l) || !self.l.exists(it, it.mode == 'z')", true),
        (&[], "!has(self.l) || self.l.filter(it, it.mode == 'z').size() <= 1", true),
        (&[], "!has(self.l) || self.l.filter(it, it.mode == 'x').size() <= 1", false),
        (&[], "!has(oldSelf.fresh) || has(self.fresh)", true),
        (&[], "has(self.a) == has(oldSelf.a)", false),
        (&[], "self == oldSelf", false),
        (&["self.n <= 5"], "self.n < 7", true),
        (&["self.n <= 5"], "self.n < 5", false),
        (&["self.n < self.m"], "self.m >= self.n", true),
        (&["self.n <= self.m"], "self.n < self.m", false),
        (&["size(self.a) < 5"], "self.a.size() <= 9", true),
        (&["self.a.matches('^ab$')"], "self.a.matches('^a')", true),
        (&["self.a.matches('^a')"], "self.a.matches('^ab$')", false),
        (&["self.a == 'x  y'"], "self.a == 'x y'", false),
        (&["self.flag"], "self.flag == true", true),
        (&["isURL(self.a)"], "self.a == '' || isURL(self.a)", true),
        (&["isURL(self.a)"], "isURL(self.b)", false),
        (
            &["!has(self.a) || has(self.b)", "!has(self.b) || self.flag"],
            "!has(self.a) || self.flag",
            true,
        ),
        (
            &["[has(self.a), has(self.b)].filter(x, x == true).size() == 1"],
            "[has(self.a), has(self.fresh), has(self.b)].exists_one(x, x)",
            true,
        ),
        (
            &["has(self.a) != has(self.b)"],
            "(has(self.a) ? 1 : 0) + (has(self.b) ? 1 : 0) + (has(self.fresh) ? 1 : 0) <= 1",
            true,
        ),
        (&["has(self.a) || has(self.b)"], "[has(self.a), has(self.b)].exists_one(x, x)", false),
        (&["self.l.all(x, x.n < 5)"], "self.l.all(y, y.n < 9 || has(y.a))", true),
        (&["self.l.all(x, x.n < 9)"], "self.l.all(x, x.n < 5)", false),
        (&["self.l.exists(x, x.n < 5)"], "self.l.exists(x, x.n < 9)", true),
        (&["self.l.exists(x, x.n < 5)"], "self.l.all(x, x.n < 9)", false),
        (&["self.n == oldSelf.n"], "oldSelf.n <= self.n", true),
        // A rule that reads `oldSelf` says nothing of a new object.
        (&["self.n == 1 && oldSelf.n == 1"], "self.n == 1", false),
        (&[], "not CEL (", false),
    ] {
        let old = with_rules(old, "", "x, 'y'");
        let expected = if is_implied { Feature } else { Breaking };
        let new_schema = with_rules(&[new], "fresh: {type: string},", "x, 'y', z");
        assert_eq!(verdict(&old, &new_schema), expected, "{new}");
    }
}

#[test]
fn a_rule_may_move_between_a_field_and_its_parent() {
    let rule = |rule: &str| format!("x-kubernetes-validations: [{{rule: '{rule}'}}]");
    let (list, field) = ("type: array", "type: object");
    for (on_parent, on_child, kind) in [
        ("!has(self.a) || self.a > 1", "self > 1", field),
        ("!has(self.a) || !has(oldSelf.a) || self.a == oldSelf.a", "self == oldSelf", field),
        ("self.all(it, it > 1)", "self > 1", list),
    ] {
        let with_child = |more: &str| match kind == list {
            true => format!("{kind}, items: {{type: integer, {more}}}"),
            false => format!("{kind}, properties: {{a: {{type: integer, {more}}}}}"),
        };
        let above = format!("{}, {}", with_child(""), rule(on_parent));
        let below = with_child(&rule(on_child));
        assert_eq!([verdict(&above, &below), verdict(&below, &above)], [Fix, Fix], "{on_parent}");
    }
}

#[test]
fn a_new_default_is_held_against_what_has_not_changed() {
    let rule = |rule: &str| format!("x-kubernetes-validations: [{{rule: '{rule}'}}]");
    for (kept, expected) in [
        (rule("!has(self.a) || !has(self.b)"), Breaking),
        (rule("!has(self.b) || self.b < 5"), Feature),
        (rule("!has(self.b) || self.b < 1"), Breaking),
        (rule("[self].map(it, it).all(it, !has(it.b))"), Breaking),
        (rule("self == oldSelf"), Feature),
        ("oneOf: [{required: [a]}, {required: [b]}]".into(), Breaking),
        ("anyOf: [{required: [a]}, {required: [b]}]".into(), Feature),
        ("maxProperties: 1".into(), Breaking),
    ] {
        let schema = |default: &str| {
            let fields = format!("a: {{type: integer}}, b: {{type: integer, {default}}}");
            format!("type: object, properties: {{{fields}}}, {kept}")
        };
        assert_eq!(verdict(&schema(""), &schema("default: 1")), expected, "{kept}");
    }
}

#[test]
fn a_rule_that_is_vast_or_mangled_breaks_without_a_crash() {
    let nested =
        (0..12).fold("has(self.a)".to_owned(), |inner, _| format!("[1, 2, 3, 4].all(x, {inner})"));
    let sum = format!("{} > 0", ["self.m"; 2000].join("+"));
    let bracketed = format!("{}self.flag{}", "(".repeat(5000), ")".repeat(5000));
    let old = with_rules(&[], "", "x");
    for rule in [nested, sum, bracketed, "!".repeat(9000) + "self.flag"] {
        assert_eq!(verdict(&old, &with_rules(&[&rule], "", "x")), Breaking);
    }
    let whole = "self.l.filter(x, x.?a.orValue('é') in [r\"\\d\", b'\\x00']).size() > -1 ? {1u: 2.0}[?0].hasValue() : has(self.a)";
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let mangled: String = whole.chars().filter(|_| random.u8(..20) > 0).collect();
        let rule = format!("self.flag && {mangled} && self.flag");
        assert_eq!(verdict(&old, &with_rules(&[&rule], "", "x")), Breaking, "{rule}");
    }
}
