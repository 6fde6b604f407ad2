//! A value arrives whole in every field that it should reach, and an addition keeps what was there.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::{Case, fault, field_of, root_of, standard_values};
use crate::chart::{Blueprint, Landing, Role, ValueSpec};
use crate::check::probe::{self, first_fit, marks};
use crate::check::verify::footprint::field_at;
use crate::check::verify::{Finding, Render};
use crate::kube::{self, ObjectIdx, Segment, Shape};
use crate::yaml::Node;

/// Other checks try the values that end in these: names, images and certificates.
#[rustfmt::skip]
const TRIED_ELSEWHERE: [&str; 15] = [
    "caBundle", "digest", "fullnameOverride", "imageMirrors", "mode", "name", "nameOverride", "namespaceOverride", "namespaces",
    "registry", "repository", "secretName", "tag", "validityDays", "imageRegistry",
];
/// The values that add to their fields, besides those in `global` and those that start with `extra`.
const ADDING: [&str; 7] = ["annotations", "data", "env", "envFrom", "flags", "labels", "podLabels"];
/// A pod's values that a value in `global` adds to.
const JOINED_BY_GLOBAL: [&str; 2] = ["nodeSelector", "tolerations"];
/// An installer may override these labels, unless the manifests have them.
const STANDARD_LABELS: [&str; 3] =
    ["app.kubernetes.io/instance", "app.kubernetes.io/version", "helm.sh/chart"];

struct Sample<'a> {
    spec: &'a ValueSpec,
    fields: Vec<&'a Landing>,
    given: Value,
    /// What each field then has to hold.
    expected: Node,
    /// Whether what the field had has to stay.
    adds: bool,
}

pub fn cases<'a>(blueprint: &'a Blueprint, values: &Value) -> Vec<Case<'a>> {
    let samples = || {
        standard_values(blueprint)
            .filter(|(spec, _)| !TRIED_ELSEWHERE.contains(&spec.standard_key().last()))
            .filter(|(spec, landings)| {
                is_port(spec) || landings.iter().any(|landing| landing.role == Role::Content)
            })
            .zip(0..)
            .filter_map(|((spec, landings), number)| Sample::of(blueprint, spec, landings, number))
    };
    // Some objects are only there in the place of something else, as an autoscaler is.
    let alternatives = || standard_values(blueprint).filter(|(spec, _)| spec.is_alternative);
    let switched = alternatives().flat_map(|(_, landings)| landings);
    let added = switched.filter(|landing| landing.path.is_empty()).map(|landing| landing.object);
    let added: HashSet<_> = added.filter(|at| at.0 >= blueprint.manifests.objects.len()).collect();
    let in_added = samples().filter_map(|mut sample| {
        sample.fields.retain(|landing| added.contains(&landing.object));
        // What such an object had is not known, since it was not there.
        sample.adds = false;
        (!sample.fields.is_empty()).then_some(sample)
    });
    let with_alternatives =
        probe::with(values, alternatives().map(|(spec, _)| (&spec.key, json!(true))));
    let mut cases = batched(blueprint, values, samples());
    cases.extend(batched(blueprint, &with_alternatives, in_added));
    cases
}

fn batched<'a>(
    blueprint: &'a Blueprint,
    values: &Value,
    samples: impl Iterator<Item = Sample<'a>>,
) -> Vec<Case<'a>> {
    type Taken<'a> = HashMap<ObjectIdx, Vec<(&'a Landing, Kind)>>;
    let batches = first_fit(
        samples,
        |taken: &Taken, _, sample| {
            sample.fields().all(|field| {
                let mut others = taken.get(&field.object).into_iter().flatten();
                others.all(|(other, kind)| {
                    !overlap(field, other) || *kind == sample.kind(field) && *kind != Kind::Replaces
                })
            })
        },
        |taken, sample| {
            sample.fields().for_each(|field| {
                taken.entry(field.object).or_default().push((field, sample.kind(field)))
            })
        },
    );
    let case = |batch: Vec<Sample<'a>>| {
        let values = probe::with(
            values,
            batch.iter().map(|sample| (&sample.spec.key, sample.given.clone())),
        );
        let judge = move |before: &Render, after: &Render| {
            batch.iter().filter_map(|sample| sample.fault(blueprint, before, after)).collect()
        };
        Case { values, judge: Box::new(judge) }
    };
    batches.into_iter().map(case).collect()
}

/// Two values can share a field if both add to it, both are ports, or both only change its hash.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Adds,
    Port,
    Hash,
    Replaces,
}

fn is_port(spec: &ValueSpec) -> bool {
    matches!(spec.standard_key().parts(), [.., group, _] if group == "ports")
}

fn overlap(a: &Landing, b: &Landing) -> bool {
    a.path.starts_with(&b.path) || b.path.starts_with(&a.path)
}

impl<'a> Sample<'a> {
    fn of(
        blueprint: &Blueprint,
        spec: &'a ValueSpec,
        landings: &'a [Landing],
        number: usize,
    ) -> Option<Self> {
        let (key, word) = (spec.standard_key(), marks::word(number));
        let name = key.last();
        let nested = json!({&word: word, "within": {"list": [word, 0], "off": false}});
        let shape = match spec.shape {
            // Empty text only stands for the default.
            Shape::Either(Shape::OneOf([""]), shape) | Shape::Either(shape, _) => *shape,
            shape => shape,
        };
        let (mut given, expected) = match (name, shape) {
            ("env", _) => (json!({&word: word}), Some(json!([{"name": word, "value": word}]))),
            ("flags", _) => (json!({&word: word}), Some(json!(format!("-{word}={word}")))),
            ("imagePullSecrets", _) => (json!([word]), Some(json!([{"name": word}]))),
            (_, Shape::Map(_)) => (json!({&word: word}), None),
            (_, Shape::Struct(..)) => (nested, None),
            (_, Shape::List(Shape::Map(_) | Shape::Struct(..))) => {
                (json!([nested, {"name": word}]), None)
            }
            (_, Shape::List(_)) => (json!([word, "second"]), None),
            // Zero and false are what a template drops most easily.
            (_, Shape::Int(least, _)) if least <= 0 => (json!(0), None),
            (_, Shape::IntOrString) => (json!(0), None),
            (_, Shape::Int(least, most)) => {
                (json!((40_000 + number as i64).clamp(least, most - 1)), None)
            }
            (_, Shape::Bool) if spec.is_from_fields => (json!(false), None),
            (_, Shape::OneOf(members)) => {
                (json!(members.iter().rfind(|member| spec.default.text() != **member)?), None)
            }
            (_, Shape::Str | Shape::Text | Shape::Name) => (json!(word), None),
            _ => return None,
        };
        let expected = Node::from(expected.as_ref().unwrap_or(&given));
        if name.to_lowercase().ends_with("labels") {
            written_labels(blueprint, landings).for_each(|label| given[label] = json!(word));
        }
        let adds = shape.is_collection()
            && (ADDING.contains(&name)
                || name.starts_with("extra") && name != "extraRules"
                || key.first() == "global");
        // With what the manifests have, it shares a render with the value for all pods that joins it.
        let is_joined = JOINED_BY_GLOBAL.contains(&name) && spec.is_from_fields;
        if let Some(items) = given.as_array_mut().filter(|_| is_joined) {
            items.extend(spec.default.items().iter().map(Value::from));
        }
        let fields =
            landings.iter().filter(|field| !field.path.is_empty() && !field.is_on_cluster());
        Some(Self { spec, fields: fields.collect(), given, expected, adds: adds || is_joined })
    }

    fn fields(&self) -> impl Iterator<Item = &'a Landing> {
        self.fields.iter().copied()
    }

    fn kind(&self, field: &Landing) -> Kind {
        if field.role == Role::Checksum {
            Kind::Hash
        } else if self.adds {
            Kind::Adds
        } else if is_port(self.spec) {
            Kind::Port
        } else {
            Kind::Replaces
        }
    }

    fn fault(&self, blueprint: &Blueprint, before: &Render, after: &Render) -> Option<Finding> {
        self.fields().find_map(|landing| {
            // Another value may have taken the object away, or the item.
            let root = root_of(blueprint, after, landing)?;
            let item = landing.path.iter().rposition(|segment| match segment {
                Segment::Key(key) => key.parse::<usize>().is_ok(),
                _ => true,
            });
            item.map_or(Some(root), |item| field_at(root, &landing.path[..=item]))?;

            let (old, new) = (field_of(blueprint, before, landing), field_at(root, &landing.path));
            let has_lost = |old: &Node| !new.is_some_and(|new| holds(new, old));
            let problem = if self.adds && landing.role == Role::Content && old.is_some_and(has_lost)
            {
                "does not keep what is in"
            } else if !new.is_some_and(|new| self.is_in(new))
                && self.is_due(blueprint, landing, old)
            {
                "does not arrive whole in"
            } else {
                return None;
            };
            Some(fault(blueprint, self.spec, landing, problem))
        })
    }

    fn is_in(&self, field: &Node) -> bool {
        let is_whole_list =
            self.expected.is_list() && self.spec.standard_key().last() == "extraRules";
        match self.expected.scalar_text() {
            Some(text) if text.len() > "false".len() || is_port(self.spec) => {
                mentions(field, &text)
            }
            _ => holds(field, &self.expected) && (!is_whole_list || holds(&self.expected, field)),
        }
    }

    /// Whether the sample has to show in a field, which had `old` before.
    fn is_due(&self, blueprint: &Blueprint, landing: &Landing, old: Option<&Node>) -> bool {
        let key = self.spec.standard_key();
        // A port moves wherever it was.
        if is_port(self.spec) {
            let number = self.spec.default.scalar_text().unwrap_or_default();
            return landing.role != Role::Checksum && old.is_some_and(|old| mentions(old, &number));
        }
        // A new flag goes to `args`, and a value for all pods gives way to a pod's own.
        let gives_way = key.last() == "flags"
            && landing.path.last() == Some(&Segment::Key("command".into()))
            || key.first() == "global" && self.spec.default.is_null() && old.is_some();
        // A member of an enum may be put into other words, as in a flag that stands for several values.
        let is_member = |old: &Node| self.spec.members().contains(old);
        if matches!(self.spec.shape, Shape::OneOf(_)) && !old.is_none_or(is_member) {
            return false;
        }
        // A rule may put anything in the field's place. A standard value may keep it out, as the type of a Service does.
        let decides = |(other, landings): &(ValueSpec, Vec<Landing>)| {
            let is_on_it = |condition: &Landing| match other.is_standard() {
                true => {
                    condition.path == landing.path
                        && old.is_none()
                        && !other.default.is_null()
                        && other.default != false.into()
                }
                false => !condition.path.is_empty() && landing.path.starts_with(&condition.path),
            };
            let mut conditions = landings.iter().filter(|condition| {
                condition.role == Role::Condition && condition.object == landing.object
            });
            other.key != self.spec.key && conditions.any(is_on_it)
        };
        landing.role == Role::Content && !gives_way && !blueprint.values.iter().any(decides)
    }
}

/// The labels that the manifests' workloads have in the fields of a value.
fn written_labels<'b>(
    blueprint: &'b Blueprint,
    landings: &'b [Landing],
) -> impl Iterator<Item = &'b str> {
    let maps = landings.iter().filter_map(|landing| {
        let object = blueprint.manifests.objects.get(landing.object.0)?;
        field_at(&object.root, &landing.path).filter(|_| kube::workload_kind(&object.id).is_some())
    });
    maps.flat_map(Node::keys).filter(|label| !STANDARD_LABELS.contains(label))
}

/// Whether a node has all that another has. The items of a list may be anywhere in it.
fn holds(whole: &Node, part: &Node) -> bool {
    let has_item = |(at, item): (usize, &Node)| {
        whole.items().get(at).into_iter().chain(whole.items()).any(|other| holds(other, item))
    };
    match part.scalar_text() {
        Some(text) => whole.scalar_text() == Some(text),
        None => {
            part.entries().iter().all(|(key, child)| holds(&whole[key.as_str()], child))
                && part.items().iter().enumerate().all(has_item)
        }
    }
}

/// Whether a word or number stands anywhere within a node, and not as a part of a longer number.
fn mentions(node: &Node, wanted: &str) -> bool {
    node.any(&|node| {
        let text = node.scalar_text().unwrap_or_default();
        let is_digit = |c: char| c.is_ascii_digit();
        text.match_indices(wanted).any(|(at, _)| {
            !text[..at].ends_with(is_digit) && !text[at + wanted.len()..].starts_with(is_digit)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn node(value: Value) -> Node {
        Node::from(&value)
    }

    #[test]
    fn a_node_holds_its_parts_in_any_order() {
        let whole = node(json!({"list": [{"a": 1, "b": 2}, "x"], "zero": 0}));
        assert!(holds(&whole, &node(json!({"list": ["x", {"b": 2}], "zero": 0}))));
        for part in [json!({"list": ["y"]}), json!({"zero": false}), json!({"gone": 0})] {
            assert!(!holds(&whole, &node(part)));
        }
    }

    #[test]
    fn a_number_is_not_mentioned_by_a_longer_one() {
        assert!(mentions(&node(json!(["--listen=:8080"])), "8080"));
        assert!(!mentions(&node(json!(["--listen=:18080", 80801])), "8080"));
    }
}
