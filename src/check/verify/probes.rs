//! The changes of value that `verify` tries, and which of them can share a render.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::conditions;
use super::trial::TestedChart;
use crate::chart::{Blueprint, Landing, Origin, Role, Usage, ValueSpec};
use crate::check::probe::{first_fit, get, marks};
use crate::helm::Key;
use crate::kube::{ObjectIdx, Segment, Shape};
use crate::yaml::Node;

const MIRRORS: &str = "global.imageMirrors";

/// One value, set to one thing.
#[derive(Clone)]
pub struct Probe<'a> {
    pub key: Key,
    pub value: Value,
    pub landings: &'a [Landing],
    pub kind: ProbeKind,
    pub is_standard: bool,
    /// Whether it is a switch that stays off while the other values are tried.
    pub is_alternative: bool,
    /// Whether it may change any field, as a patch does.
    pub lands_anywhere: bool,
}

#[derive(Clone, PartialEq)]
pub enum ProbeKind {
    /// A switch is flipped, or a member of an enum is chosen.
    Choice,
    /// An object gets another name.
    Name,
    /// The value is set to nonsense that holds the mark with this number.
    Mark(usize),
}

impl<'a> Probe<'a> {
    /// Whether the value feeds a field that may differ in every render.
    pub fn is_random(&self) -> bool {
        self.landings.iter().any(|landing| landing.role == Role::Random)
    }

    /// The fields that show whether the value works. A checksum changes with many values.
    pub fn direct_landings(&self) -> impl Iterator<Item = &'a Landing> + use<'a> {
        self.landings.iter().filter(|landing| landing.role != Role::Checksum)
    }

    fn switches_an_item(&self) -> bool {
        self.kind == ProbeKind::Choice && self.landings.iter().any(is_switch_of_item)
    }

    /// Whether it turns off one item of a list, which cannot give another value more to do.
    pub fn only_takes_away(&self) -> bool {
        self.is_standard && self.value == false && self.switches_an_item()
    }

    /// Whether another value reaches a field of this one's.
    pub fn meets(&self, other: &Probe) -> bool {
        self.key != other.key
            && self
                .landings
                .iter()
                .any(|field| other.landings.iter().any(|landing| field.meets(landing)))
    }

    /// Whether nothing can hide the value in any of its fields. That holds for a name, and for an exposed scalar.
    pub fn must_reach_every_field(&self) -> bool {
        let is_scalar = !self.value.is_object() && !self.value.is_array();
        self.kind == ProbeKind::Name
            || self.is_mark()
                && is_scalar
                && !self.is_standard
                && self.landings.iter().filter(|landing| landing.role == Role::Content).count() > 1
    }

    /// Whether it is enough to find its mark in one field, which says nothing about the others.
    pub fn is_plain_mark(&self) -> bool {
        // The other marks would change the hosts that a mirror is for.
        self.is_mark() && !self.must_reach_every_field() && self.key != Key::of(MIRRORS)
    }

    pub fn is_mark(&self) -> bool {
        matches!(self.kind, ProbeKind::Mark(_))
    }
}

/// Whether a value decides if a list has an item with some name.
pub fn is_switch_of_item(landing: &Landing) -> bool {
    landing.role == Role::Condition && matches!(landing.path.last(), Some(Segment::Item { .. }))
}

/// The probes for each value of a chart. `current` are the values that they are laid over.
pub fn all<'a>(blueprint: &'a Blueprint, defaults: &Node, current: &Value) -> Vec<Probe<'a>> {
    let undeclared = undeclared(blueprint, defaults);
    let declared = blueprint.values.iter().map(|(spec, landings)| (spec, landings.as_slice()));
    let tried =
        declared.chain(undeclared.iter().map(|spec| (spec, &[][..]))).filter(|(spec, landings)| {
            let needs_cluster = !landings.is_empty() && landings.iter().all(Landing::is_on_cluster);
            !needs_cluster
                && !is(spec, crate::helm::files::IMAGE_DEFAULTS)
                && !matches!(spec.origin, Origin::Foreign(_) | Origin::Option(_))
                && !blueprint.foreign_groups.iter().any(|group| spec.key.is_within(group))
        });
    let mut probes = Vec::new();
    for (number, (spec, landings)) in tried.enumerate() {
        let current = get(current, &spec.key);
        let mut add = |value, kind| {
            probes.push(Probe {
                key: spec.key.clone(),
                value,
                landings,
                kind,
                is_standard: spec.is_standard(),
                is_alternative: spec.is_alternative,
                lands_anywhere: is(spec, "patches"),
            })
        };
        let members: Vec<Value> = match spec.shape {
            Shape::Bool if spec.choices.is_empty() => vec![json!(*current != true)],
            _ if spec.usage == Usage::Condition => conditions::telling_texts(blueprint, &spec.key),
            _ => spec.members().iter().map(Value::from).collect(),
        };
        let others: Vec<Value> = members.into_iter().filter(|member| member != current).collect();
        if others.is_empty() {
            let known = with_known_keys(spec, &marks::word(number), blueprint);
            let value = known.unwrap_or_else(|| marked(number, spec.shape));
            let is_name = value.is_string() && is_a_name(spec, landings);
            add(value, if is_name { ProbeKind::Name } else { ProbeKind::Mark(number) });
        }
        for member in others {
            add(member, ProbeKind::Choice);
        }
    }
    probes
}

fn is(spec: &ValueSpec, standard_key: &str) -> bool {
    spec.is_standard() && *spec.standard_key() == Key::of(standard_key)
}

/// A marked value for a map that does nothing unless its keys name something of the chart.
fn with_known_keys(spec: &ValueSpec, mark: &str, blueprint: &Blueprint) -> Option<Value> {
    if is(spec, "patches") {
        let patch = json!({"metadata": {"annotations": {mark: mark}}});
        return Some(
            blueprint
                .objects
                .values()
                .map(|placed| (format!("{}/*", placed.id.kind), patch.clone()))
                .collect(),
        );
    }
    is(spec, MIRRORS).then(|| blueprint.notes.registries.iter().map(|host| (host, mark)).collect())
}

/// For each `when` that does not hold, the probes that together make it hold.
pub fn of_conditions(blueprint: &Blueprint, current: &Value) -> Vec<Vec<Probe<'static>>> {
    let probe = |(key, value)| Probe {
        key,
        value,
        landings: &[],
        kind: ProbeKind::Choice,
        is_standard: false,
        is_alternative: false,
        lands_anywhere: false,
    };
    let settings =
        blueprint.conditions.iter().map(|when| conditions::fulfilling(blueprint, when, current));
    // Many rules may share one `when`.
    let mut seen = HashSet::new();
    settings
        .filter(|settings| !settings.is_empty() && seen.insert(settings.clone()))
        .map(|settings| settings.into_iter().map(probe).collect())
        .collect()
}

/// Whether a value names an object or a whole namespace. One that moves a single object out of its
/// namespace takes it away from its neighbours on purpose.
fn is_a_name(spec: &ValueSpec, landings: &[Landing]) -> bool {
    let is_a_name_field = |landing: &Landing| {
        landing.role == Role::Content
            && ["metadata.name", "spec.secretName"].contains(&landing.to_string().as_str())
    };
    matches!(spec.shape, Shape::Label | Shape::Either(_, Shape::Label))
        || landings.iter().any(is_a_name_field)
}

/// The values that the chart's values.yaml has, and its sources do not.
fn undeclared(blueprint: &Blueprint, defaults: &Node) -> Vec<ValueSpec> {
    let declared: HashSet<&Key> = blueprint.values.iter().map(|(spec, _)| &spec.key).collect();
    let mut found = Vec::new();
    defaults.walk(&mut |path, node| {
        let Some(key) = path.keys().map(Key::top).reduce(|key, part| key.child(part.first()))
        else {
            return true;
        };
        let is_group = node.is_map() && node.has_children();
        if !declared.contains(&key) && !is_group {
            found.push(ValueSpec::new(
                key.clone(),
                if node.is_map() { Shape::OBJECT } else { Shape::Any },
                "",
            ));
        }
        is_group && !declared.contains(&key)
    });
    found
}

/// A value of a shape with a mark in it.
fn marked(number: usize, shape: Shape) -> Value {
    let word = marks::word(number);
    match shape {
        Shape::Int(..) | Shape::Number => json!(marks::number(number)),
        Shape::Either(usual, _) if usual.is_collection() => marked(number, *usual),
        Shape::Map(_) | Shape::Struct(..) => json!({&word: word}),
        Shape::List(Shape::Map(_) | Shape::Struct(..)) => {
            json!([{"apiVersion": "v1", "kind": "Mark", "name": word, "metadata": {"name": word}}])
        }
        Shape::List(_) => json!([word]),
        _ => json!(word),
    }
}

/// A path within an object that a probe needs to itself.
type Field<'a> = (ObjectIdx, &'a [Segment]);

/// This path stands for an object that has to be there. It overlaps only with the whole object.
static WATCHED: [Segment; 1] = [Segment::Every];

/// The probes in groups that can share a render, since none can hide what another does.
pub fn batches<'p, 'a>(probes: &[&'p Probe<'a>], tested: &TestedChart) -> Vec<Vec<&'p Probe<'a>>> {
    type Taken<'a> = HashMap<ObjectIdx, Vec<&'a [Segment]>>;
    let (alone, others): (Vec<&Probe>, Vec<&Probe>) =
        probes.iter().partition(|probe| needs_a_render(probe, tested));
    let overlap = |a: &[Segment], b: &[Segment]| {
        (a.starts_with(b) || b.starts_with(a)) && [a, b] != [&WATCHED; 2]
    };
    let shared = first_fit(
        others.into_iter().map(|probe| (probe, fields_of(probe, tested))),
        |taken: &Taken, batch, (probe, fields)| {
            let is_free = |(object, path): &Field| {
                taken.get(object).into_iter().flatten().all(|other| !overlap(path, other))
            };
            // A list that loses an item hides the changes within its others.
            batch[0].0.switches_an_item() == probe.switches_an_item() && fields.iter().all(is_free)
        },
        |taken, (_, fields)| {
            fields.iter().for_each(|&(object, path)| taken.entry(object).or_default().push(path))
        },
    );
    let shared =
        shared.into_iter().map(|batch| batch.into_iter().map(|(probe, _)| probe).collect());
    shared.chain(alone.into_iter().map(|probe| vec![probe])).collect()
}

fn needs_a_render(probe: &Probe, TestedChart { blueprint, readers, .. }: &TestedChart) -> bool {
    let objects =
        probe.landings.iter().filter_map(|landing| blueprint.objects.get(&landing.object));
    let files: HashSet<&str> = objects.map(|placed| placed.file.as_str()).collect();
    let mut spelt_in = readers.get(&probe.key.to_string()).into_iter().flatten();
    probe.landings.is_empty()
        || spelt_in.any(|file| !files.contains(file) && !file.contains("/_"))
        // A switch of the maintainer's can take away anything, such as a port that a Service needs.
        || !probe.is_standard && probe.landings.iter().any(|landing| landing.role == Role::Condition)
        // Such a choice may generate keys, which is slow. Its render is used again to try the values that it wakes.
        || probe.kind == ProbeKind::Choice && probe.is_random()
}

/// What refers to a switched object has to stay, or a dangling reference would go unseen.
fn fields_of<'a>(probe: &Probe<'a>, tested: &TestedChart) -> Vec<Field<'a>> {
    let whole = probe.landings.iter().filter(|landing| landing.path.is_empty());
    let switched: HashSet<ObjectIdx> = whole.map(|landing| landing.object).collect();
    let users = tested.soundness.links.iter().filter(|link| switched.contains(&link.to));
    let fields = probe.direct_landings().map(|landing| (landing.object, landing.path.as_slice()));
    fields.chain(users.map(|link| (link.from, WATCHED.as_slice()))).collect()
}
