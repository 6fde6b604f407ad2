//! Whether what one version of a CRD's schema accepts, the next still accepts and stores whole.
//!
//! Both schemas are walked side by side. A changed keyword or rule is a tightening unless the old
//! schema is shown to imply it, and a loosening unless the new one is shown to imply the old.

mod limits;
mod logic;
mod lookup;
mod patterns;
mod pods;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use serde_json::Value;

use self::limits::{LIST_KEYS, LIST_TYPE};
use self::logic::{COMBINATIONS, Constraint, Prover, RULES, Rule};
use self::lookup::{Descent, PRESERVE, Schema, is_within, may_be, requires, type_of};
use self::pods::InPods;
use super::Class::{Breaking, Feature, Fix};
use super::{Class, Kind};
use crate::yaml::Node;

/// Keywords that say what a value is and what is in it, which the walk itself compares.
const STRUCTURE: [&str; 10] = [
    "additionalProperties",
    "default",
    "description",
    "items",
    "properties",
    "required",
    "type",
    "x-kubernetes-int-or-string",
    PRESERVE,
    RULES,
];

/// The names of the fields below a place that an object may lack, and that now get a default.
type NewDefaults<'a> = BTreeSet<&'a str>;

#[derive(Debug, Default)]
pub struct Changes {
    /// Each with the field that it is about, and the old and new value if it has those.
    pub findings: Vec<(Kind, String, [Node; 2])>,
    pub descriptions: usize,
    /// Whether the new schema prunes some field that the old one keeps.
    pub prunes: bool,
}

pub fn compare(old: &Node, new: &Node, version: &str) -> Changes {
    let [old, new] = [old, new].map(Schema::root);
    let mut walk = Walk {
        version,
        old_root: old.node,
        forward: Prover::new(old, new),
        backward: Prover::new(new, old),
        trail: Vec::new(),
        changes: Changes::default(),
    };
    walk.compare(old, new);
    walk.changes
}

/// The order in a keyword's list means nothing.
fn differ(old: &Node, new: &Node) -> bool {
    let sorted = |list: &Node| {
        let mut items: Vec<_> = list.items().iter().map(|it| Value::from(it).to_string()).collect();
        items.sort();
        items
    };
    old != new && !(old.is_list() && new.is_list() && sorted(old) == sorted(new))
}

struct Walk<'a> {
    version: &'a str,
    old_root: &'a Node,
    /// Proves that the objects of the old schema meet something of the new one.
    forward: Prover<'a>,
    backward: Prover<'a>,
    trail: Vec<Descent<'a>>,
    changes: Changes,
}

impl<'a> Walk<'a> {
    fn report(&mut self, class: Class, kind: &'static str, detail: Option<&str>) {
        let mut item = self.version.to_owned();
        for descent in &self.trail {
            item.push('.');
            item += if let Descent::Field(name) = descent { name } else { "*" };
        }
        item.extend(detail.map(|detail| format!(": {detail}")));
        self.changes.findings.push(((class, kind), item, Default::default()));
    }

    /// Gives the finding that was reported last its old and new value.
    fn add_values(&mut self, old: &Node, new: &Node) {
        if let Some((.., values)) = self.changes.findings.last_mut() {
            *values = [old.clone(), new.clone()];
        }
    }

    /// Reports a change to what may be written. Only the operator writes the status, and it is
    /// released along with the schema.
    fn report_for_writers(&mut self, class: Class, kind: &'static str, detail: Option<&str>) {
        let is_status = self.trail.first() == Some(&Descent::Field("status"));
        self.report(if is_status { Fix } else { class }, kind, detail);
    }

    fn below<T>(&mut self, descent: Descent<'a>, visit: impl FnOnce(&mut Self) -> T) -> T {
        self.trail.push(descent);
        let result = visit(self);
        self.trail.pop();
        result
    }

    fn in_pods(&self) -> InPods {
        InPods::at(self.old_root, &self.trail)
    }

    fn compare(&mut self, old: Schema<'a>, new: Schema<'a>) -> NewDefaults<'a> {
        if old == new || !self.compare_types(old, new) {
            return NewDefaults::new();
        }
        let new_defaults = self.compare_children(old, new);
        let (old, new) = (old.node, new.node);
        for keyword in old.paired_with(new).into_keys() {
            if !STRUCTURE.contains(&keyword) && differ(&old[keyword], &new[keyword]) {
                self.compare_keyword(old, new, keyword, &new_defaults);
            }
        }
        self.compare_default(&old["default"], &new["default"]);
        self.compare_required(old, new);
        self.compare_rules(old, new, &new_defaults);
        if !new_defaults.is_empty() {
            self.hold_against_defaults(old, new, &new_defaults);
        }
        self.changes.descriptions += usize::from(old["description"] != new["description"]);
        new_defaults
    }

    /// Tells whether there is more to compare.
    fn compare_types(&mut self, old: Schema, new: Schema) -> bool {
        if new.takes_anything() {
            self.report_for_writers(Feature, "field-loosened", None);
            if old.node.any(&|schema| !schema["default"].is_null()) {
                self.report_for_writers(Breaking, "default-changed", None);
            }
            return false;
        }
        let (before, after) = (type_of(old.node), type_of(new.node));
        let step = format!("{before} to {after}");
        if !is_within(before, after) {
            self.report(Breaking, "field-retyped", Some(&step));
            self.add_values(&before.into(), &after.into());
        } else if before != after {
            self.report_for_writers(Feature, "field-loosened", Some(&step));
        }
        is_within(before, after)
    }

    /// A new field is not looked into: what it requires, no old object has to have.
    fn compare_children(&mut self, old: Schema<'a>, new: Schema<'a>) -> NewDefaults<'a> {
        let mut new_defaults = NewDefaults::new();
        if may_be(old.node, "object") {
            let mut fields = old.node["properties"].paired_with(&new.node["properties"]);
            for name in old.built_in_fields() {
                fields.entry(name).or_default();
            }
            for (name, properties) in fields {
                let has_default =
                    properties.map(|it| it.is_some_and(|it| !it["default"].is_null()));
                if has_default == [false, true] && !requires(old.node, name) {
                    new_defaults.insert(name);
                }
                let sides = [old.field(name, properties[0]), new.field(name, properties[1])];
                new_defaults.extend(self.below(Descent::Field(name), |walk| walk.field(sides)));
            }
            new_defaults.extend(self.compare_other_fields(old, new));
        }
        let has_items = [old, new].iter().any(|side| side.node["items"].is_map());
        if has_items && let [Some(old), Some(new)] = [old, new].map(|it| it.descend(Descent::Items))
        {
            new_defaults.extend(self.below(Descent::Items, |walk| walk.compare(old, new)));
        }
        new_defaults
    }

    fn field(&mut self, sides: [Option<Schema<'a>>; 2]) -> NewDefaults<'a> {
        match sides {
            [Some(old), Some(new)] => return self.compare(old, new),
            [Some(_), None] => {
                self.changes.prunes = true;
                self.report(Breaking, "field-removed", None);
            }
            [None, _] => self.report(Feature, "field-added", None),
        }
        NewDefaults::new()
    }

    fn compare_other_fields(&mut self, old: Schema<'a>, new: Schema<'a>) -> NewDefaults<'a> {
        let keyword = |others: Schema| {
            if others.takes_anything() { PRESERVE } else { "additionalProperties" }
        };
        match [old, new].map(|side| side.descend(Descent::OtherFields)) {
            [Some(old), Some(new)] => {
                return self.below(Descent::OtherFields, |walk| walk.compare(old, new));
            }
            [Some(old), None] => {
                self.changes.prunes = true;
                self.report_for_writers(Breaking, "field-tightened", Some(keyword(old)));
            }
            [None, Some(new)] => {
                self.report_for_writers(Feature, "field-loosened", Some(keyword(new)));
            }
            [None, None] => {}
        }
        NewDefaults::new()
    }

    fn compare_keyword(&mut self, old: &Node, new: &Node, keyword: &str, defaults: &NewDefaults) {
        let is_implied = |prover: &Prover, given: &Node, wanted: &Node, defaults: &NewDefaults| {
            let wanted_alone = || Constraint::Keywords(limits::fragment(wanted, keyword));
            let is_combination = COMBINATIONS.contains(&keyword) && !wanted[keyword].is_null();
            !is_combination && limits::ensures(given, wanted, keyword)
                || prover.proves(&self.trail, &wanted_alone(), defaults)
        };
        let (class, kind) = if !is_implied(&self.forward, old, new, defaults) {
            let is_pods_rule = keyword == LIST_TYPE
                && limits::list_type(old) == "atomic"
                && self.in_pods().is_unique_by(new[LIST_KEYS].items());
            (if is_pods_rule { Fix } else { Breaking }, "field-tightened")
        } else if is_implied(&self.backward, new, old, &NewDefaults::new()) {
            (Fix, "schema-changed")
        } else {
            (Feature, "field-loosened")
        };
        self.report_for_writers(class, kind, Some(keyword));
        self.add_values(&old[keyword], &new[keyword]);
    }

    fn compare_default(&mut self, old: &Node, new: &Node) {
        if old.is_null() && !new.is_null() {
            // A default where there was none mostly writes down what the operator did anyway.
            self.report_for_writers(Feature, "default-added", None);
            self.add_values(old, new);
        } else if old != new {
            self.report_for_writers(Breaking, "default-changed", None);
            self.add_values(old, new);
        }
    }

    fn compare_required(&mut self, old: &'a Node, new: &'a Node) {
        let [before, after] = [old, new]
            .map(|side| side["required"].items().iter().map(Node::text).collect::<BTreeSet<_>>());
        for &name in after.difference(&before) {
            let required = Node::map([("required", Node::list([name.into()]))]);
            let is_there = !may_be(old, "object")
                || !new["properties"][name]["default"].is_null()
                || self.forward.proves(&self.trail, &Constraint::Keywords(required), &[].into());
            self.below(Descent::Field(name), |walk| {
                let class = if is_there || walk.in_pods().is_required() { Fix } else { Breaking };
                walk.report_for_writers(class, "field-required", None);
            });
        }
        for &name in before.difference(&after).filter(|name| new["properties"].get(name).is_some())
        {
            self.below(Descent::Field(name), |walk| {
                walk.report_for_writers(Feature, "field-optional", None)
            });
        }
    }

    fn compare_rules(&mut self, old: &'a Node, new: &'a Node, defaults: &NewDefaults) {
        let [before, after] = [old, new].map(|side| BTreeSet::from_iter(Rule::all(side)));
        for rule in after.difference(&before) {
            let holds = self.forward.proves(&self.trail, &Constraint::Rule(*rule), defaults);
            let class = if holds { Fix } else { Breaking };
            self.report_for_writers(class, "rule-added", Some(&rule.on_one_line()));
        }
        for rule in before.difference(&after) {
            let holds = self.backward.proves(&self.trail, &Constraint::Rule(*rule), &[].into());
            let class = if holds { Fix } else { Feature };
            self.report_for_writers(class, "rule-removed", Some(&rule.on_one_line()));
        }
        if before == after && differ(&old[RULES], &new[RULES]) {
            self.report(Fix, "schema-changed", Some(RULES));
        }
    }

    /// A new default changes every object that lacks the field, so what has not changed above
    /// that field may refuse the object now.
    fn hold_against_defaults(&mut self, old: &'a Node, new: &'a Node, defaults: &NewDefaults) {
        let fails = |constraint| !self.forward.proves(&self.trail, &constraint, defaults);
        let kept = Rule::all(new).filter(|rule| Rule::all(old).any(|before| before == *rule));
        let mut refusing: Vec<String> =
            kept.filter(|rule| fails(Constraint::Rule(*rule))).map(Rule::on_one_line).collect();
        for (keyword, value) in new.entries() {
            let refuses = match keyword.as_str() {
                "enum" => true,
                "maxProperties" => limits::may_have_too_many_fields(new),
                LIST_TYPE => value.text() == "set",
                keyword if COMBINATIONS.contains(&keyword) && !differ(value, &old[keyword]) => {
                    fails(Constraint::Keywords(limits::fragment(new, keyword)))
                }
                _ => false,
            };
            if refuses {
                refusing.push(keyword.to_string());
            }
        }
        for constraint in refusing {
            self.report_for_writers(Breaking, "default-refused", Some(&constraint));
        }
    }
}
