//! The page's values: what each sets, and which objects come and go with each switch.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

use super::{Page, State};
use crate::chart::{Blueprint, Origin, Role};
use crate::check::compat::{self, Finding, Mask};
use crate::check::effects::{self, Subject, Survey, ValueKey};
use crate::check::probe::{self, Renders};
use crate::helm::{Key, Rendered};
use crate::kube::{self, Object};
use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::support::pairing::Pairing;
use crate::support::parallel;
use crate::yaml::{Data, Node, Writer};

#[derive(Serialize)]
pub struct ValueRow {
    key: String,
    description: String,
    #[serde(skip)]
    default: Node,
    printed_default: String,
    /// Each as an object and a path.
    fields: BTreeSet<String>,
    /// The settings that bring objects or take them away.
    switches: Vec<String>,
    state: State,
    /// Whether the default may go into the data of a Secret.
    #[serde(skip)]
    is_secret: bool,
    #[serde(skip)]
    candidates: Vec<(Key, Node)>,
}

#[derive(Serialize)]
pub struct Switch {
    /// `KEY=VALUE`
    setting: String,
    comes: BTreeSet<String>,
    goes: BTreeSet<String>,
}

impl ValueRow {
    /// Each of `members` but the default is to be tried as a switch.
    fn new(
        key: &Key,
        description: &str,
        default: &Node,
        fields: BTreeSet<String>,
        members: Vec<Node>,
    ) -> Self {
        let others = members.into_iter().filter(|member| member != default);
        Self {
            key: key.to_string(),
            description: description.to_owned(),
            default: default.clone(),
            printed_default: String::new(),
            fields,
            switches: Vec::new(),
            state: State::Same,
            is_secret: false,
            candidates: others.map(|member| (key.clone(), member)).collect(),
        }
    }

    /// With a mask, a default that goes into the data of a Secret is hidden.
    pub fn print_default(&mut self, mask: Option<&Mask>) {
        let says_something = |node: &Node| {
            !matches!(node.data, Data::Bool(_))
                && node.scalar_text().is_some_and(|text| !text.is_empty())
        };
        let default = match mask {
            Some(_) if self.is_secret && self.default.any(&says_something) => {
                kube::secrets::HIDDEN.into()
            }
            Some(mask) => mask.hidden(&self.default),
            None => self.default.clone(),
        };
        self.printed_default = match default.has_children() {
            true => Writer::document(&default),
            false => Value::from(&default).to_string(),
        };
    }

    /// A finding's item starts with a key, which may be that of a group, or lie within this value.
    pub fn mark(&mut self, findings: &[Finding]) {
        let is_within = |inner: &str, outer: &str| {
            inner
                .strip_prefix(outer)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', ':', ' ']))
        };
        for Finding { kind, item, .. } in findings.iter().filter(|it| it.kind.starts_with("value-"))
        {
            if *kind == "value-added" && is_within(&self.key, item) {
                self.state = State::Added;
            } else if is_within(item, &self.key) {
                self.state = self.state.max(State::Changed);
            }
        }
    }
}

pub fn of_blueprint(plain: &Blueprint, files: &Files) -> Vec<ValueRow> {
    let computes_secrets = compat::may_compute_secrets(files);
    let rows = plain.values.iter().enumerate().map(|(position, (spec, _))| {
        let mut blueprints = [plain].into_iter().chain(plain.singles());
        let switches_an_object = blueprints
            .any(|blueprint| blueprint.values[position].1.iter().any(|it| it.path.is_empty()));
        let tried = match spec.is_standard() && !switches_an_object {
            true => Vec::new(),
            false => members_of(&spec.default, &spec.members()),
        };
        let feeds_a_secret = [plain].into_iter().chain(&plain.variants).any(|blueprint| {
            let contents =
                blueprint.values[position].1.iter().filter(|it| it.role == Role::Content);
            blueprint
                .describe(&Vec::from_iter(contents.cloned()))
                .iter()
                .any(|field| is_secret_data(field))
        });
        // What a hand-written template does with a value is not known.
        let is_secret =
            feeds_a_secret || computes_secrets && matches!(spec.origin, Origin::Foreign(_));
        let fields = plain.fields_of(position);
        ValueRow {
            is_secret,
            ..ValueRow::new(&spec.key, &spec.description, &spec.default, fields, tried)
        }
    });
    rows.collect()
}

/// Only Helm can tell what the values of a hand-written chart do.
pub fn by_trial(files: &Files, subject: &Subject, base: &Value) -> Result<Vec<ValueRow>> {
    let keys = effects::value_keys(files)?;
    let computes_secrets = compat::may_compute_secrets(files);
    let behaviours = Survey { subject, base }.run(&keys, &|_| true);
    let rows = keys.iter().filter_map(
        |ValueKey { key, description, default, members, is_guessed, .. }| {
            let of_key = behaviours.iter().filter(|behaviour| behaviour.value.key.is_within(key));
            let changes =
                of_key.flat_map(|behaviour| &behaviour.trials).flat_map(|trial| &trial.changes);
            let fields: BTreeSet<String> = changes.map(|change| change.field()).collect();
            let tried = members_of(default, members);
            // A trial may not have got as far as the data: with a sample in place of a list, or without another setting.
            let is_in_secret = |field: &String| {
                is_secret_data(field) || default.has_children() && field.starts_with("Secret/")
            };
            let is_secret = members.is_empty()
                && (fields.iter().any(is_in_secret) || computes_secrets && fields.is_empty());
            (!is_guessed || !fields.is_empty()).then(|| ValueRow {
                is_secret,
                ..ValueRow::new(key, description, default, fields, tried)
            })
        },
    );
    Ok(rows.collect())
}

fn is_secret_data(field: &str) -> bool {
    let (object, path) = field.split_once(' ').unwrap_or_default();
    object.starts_with("Secret/")
        && kube::secrets::DATA_FIELDS.iter().any(|it| path.starts_with(it))
}

fn members_of(default: &Node, declared: &[Node]) -> Vec<Node> {
    match default.data {
        Data::Bool(is_on) => vec![(!is_on).into()],
        _ => declared.to_vec(),
    }
}

impl Page {
    /// Renders each candidate alone. One that Helm refuses without further values is no switch.
    pub(super) fn try_switches(&mut self, lean: &Renders, whole: &Renders, base: &Value) {
        let all = self.values.iter().enumerate().flat_map(|(row, value)| {
            value.candidates.iter().map(move |(key, member)| {
                let values = probe::with(base, [(key, member.into())]);
                (row, member.scalar_text().unwrap_or_default(), values)
            })
        });
        let all = Vec::from_iter(all);
        lean.prepare(&Vec::from_iter(all.iter().map(|(.., values)| values.clone())));
        let before = &lean.get(base).unwrap_or_default();
        let outcomes = parallel::map(all, |(row, member, values)| {
            let mut after = lean.get(&values).ok()?;
            // The page shows a CRD that comes, with its schema.
            let is_new = |new: &Rendered| before.iter().all(|old| old.object.id != new.object.id);
            if after.iter().any(|new| new.object.is(kube::CRD) && is_new(new)) {
                after = whole.get(&values).ok()?;
            }
            // An object that only gets another name, perhaps by chance, neither comes nor goes.
            let unpaired = Pairing::new(before, &after)
                .by(|old, new| old.object.id == new.object.id)
                .by(|old, new| old.file == new.file && old.object.id.kind == new.object.id.kind)
                .unpaired();
            let [goes, comes] =
                [(before, &unpaired[0]), (&after, &unpaired[1])].map(|(side, at)| {
                    let objects = at.iter().map(|&at| side[at].object.clone());
                    Vec::from_iter(objects.map(|object| self.manifests.placed(object)))
                });
            Some((row, member, goes, comes))
        });
        let names = |objects: &[Object]| objects.iter().map(|it| it.id.to_string()).collect();
        for (row, member, goes, comes) in outcomes.into_iter().flatten() {
            if goes.is_empty() && comes.is_empty() {
                continue;
            }
            let setting = format!("{}={member}", self.values[row].key);
            self.values[row].switches.push(member);
            self.switches.push(Switch {
                setting: setting.clone(),
                comes: names(&comes),
                goes: names(&goes),
            });
            for object in comes {
                self.optional.entry(object.id.clone()).or_insert((setting.clone(), object));
            }
        }
    }
}
