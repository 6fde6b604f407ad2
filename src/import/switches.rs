//! Says what a switch does: which objects, fields and items are there under which condition.

use std::collections::BTreeSet;

use super::document::{Table, to_toml};
use super::homes::Homes;
use super::layer::{Layer, Origin};
use super::old_chart::OldChart;
use super::units::Unit;
use crate::check::effects::{Address, Change, Part, RANDOM, SAMPLE_TEXT, Setting, Trial};
use crate::helm::{KEEP_POLICY, Key};
use crate::kube;
use crate::yaml::{Data, Node};

/// The lists and maps that standard values add to.
const SHARED: [&str; 8] = [
    "annotations",
    "args",
    "env",
    "envFrom",
    "initContainers",
    "labels",
    "volumeMounts",
    "volumes",
];

/// Something that a switch adds, removes or changes.
pub struct Switched {
    pub object: String,
    pub address: Address,
    /// The content that it has under `when`. Without one, it is only there under `when`.
    content: Option<Node>,
    when: Vec<String>,
    /// Whether only the layer has it, and it is not there by default.
    pub is_extra: bool,
}

/// A value that is copied may switch things too: by being set at all, or by being one text of several.
pub fn may_switch(unit: &Unit) -> bool {
    match unit.sample().data {
        _ if unit.sites.is_empty() => unit.members[0].is_switch(),
        Data::Bool(_) => false,
        Data::Str(_) => true,
        _ => !unit.has_default() && unit.members.len() == 1,
    }
}

/// Whether a change is no more than the value itself.
fn is_copied(unit: &Unit, change: &Change, address: &Address) -> bool {
    let is_wrapped = change.before.is_none()
        && change.address.last_key() != "env"
        && unit.sample().as_str().is_some();
    let mut sites = unit
        .sites
        .iter()
        .filter(|site| site.object == change.object && !change.is_of_whole_object());
    sites.any(|site| {
        address.is_within(&site.address) || site.address.is_within(address) && !is_wrapped
    })
}

/// The layer gains all that the switch can add, so that toggles can take it away.
pub fn find(old: &OldChart, unit: &Unit, homes: &mut Homes) -> Vec<Switched> {
    let mut found: Vec<Switched> = Vec::new();
    for trial in unit.trials() {
        let parts: Vec<_> =
            trial.changes.iter().flat_map(|change| parts_of(change, &homes.layer)).collect();
        for (change, address) in parts {
            let is_known = |own: &Switched| {
                own.object == change.object
                    && address.is_within(&own.address)
                    && (own.content.is_none() || own.when == [holds(&trial.setting, &unit.default)])
            };
            let is_empty = change
                .after
                .as_ref()
                .is_some_and(|node| node.scalar_text().is_none() && !node.has_children())
                && change.before.is_none();
            if !homes.is_ruled(&change.object)
                || found.iter().any(is_known)
                || is_copied(unit, change, &address)
                || is_empty
                || address.last_key() == KEEP_POLICY
            {
                continue;
            }
            let is_added = change.before.is_none();
            let Some(seen) =
                if is_added { &trial.after } else { &trial.before }.0.get(&change.object)
            else {
                continue;
            };
            let is_missing = !homes.layer.has(&change.object, &address);
            if is_missing && !change.is_of_whole_object() {
                homes.layer.adopt(&change.object, &without_samples(&seen.fields), &address);
            }
            let content = change.after.clone().filter(|_| !is_added);
            let is_sayable = |node: &Node| {
                node.scalar_text().is_some_and(|text| text != RANDOM && !text.contains("zq"))
            };
            if !homes.layer.has(&change.object, &address)
                || !content.as_ref().is_none_or(is_sayable)
            {
                continue;
            }
            let is_of_layer = homes
                .layer
                .member(&change.object)
                .is_some_and(|own| own.origin == Origin::OldChart);
            let when = match content {
                Some(_) => vec![holds(&trial.setting, &unit.default)],
                None => presence(old, unit, trial, &change.object, &address),
            };
            let is_extra = is_added && (is_missing || is_of_layer);
            found.push(Switched {
                object: change.object.clone(),
                address,
                content,
                when,
                is_extra,
            });
        }
    }
    found
}

/// A field that holds a sample is exposed, so what the layer has there is never rendered.
fn without_samples(node: &Node) -> Node {
    let mut own = node.clone();
    node.walk(&mut |path, field| {
        if let Some(text) = own.find_mut(path).filter(|_| field.text().contains(SAMPLE_TEXT)) {
            *text = field.text().replace(SAMPLE_TEXT, "unset").as_str().into();
        }
        true
    });
    own
}

/// A list or map that a switch adds may be shared with the manifests and other values, so its parts are switched.
fn parts_of<'a>(change: &'a Change, layer: &Layer) -> Vec<(&'a Change, Address)> {
    let node = change.before.as_ref().xor(change.after.as_ref());
    let is_standard =
        matches!(change.address.0.last(), Some(Part::Key(key)) if SHARED.contains(&key.as_str()));
    let is_shared = |node: &&Node| {
        is_standard
            || node.is_list()
                && layer.has(&change.object, &change.address)
                && change.before.is_none()
    };
    let children =
        node.filter(is_shared).map(|node| change.address.children(node)).unwrap_or_default();
    match children.is_empty() {
        true => vec![(change, change.address.clone())],
        false => children.into_iter().map(|(address, _)| (change, address)).collect(),
    }
}

/// A text that is no member of the enum stands for all such texts.
fn is_any_other(value: &Node) -> bool {
    value.text().starts_with("zq")
}

fn holds(Setting { key, value }: &Setting, default: &Node) -> String {
    match &value.data {
        Data::Bool(true) => key.to_string(),
        // With no default, false may mean something else than unset.
        Data::Bool(false) if default.is_null() => format!("{key}=false"),
        Data::Bool(false) => format!("!{key}"),
        _ if is_any_other(value) && default.text().is_empty() => key.to_string(),
        _ if is_any_other(value) => format!("{key}!={}", default.text()),
        _ if value.has_children() => key.to_string(),
        _ => format!("{key}={}", value.scalar_text().unwrap_or_default()),
    }
}

fn negated(condition: &str) -> String {
    match (condition.split_once("!="), condition.split_once('='), condition.strip_prefix('!')) {
        (Some((key, text)), ..) => format!("{key}={text}"),
        (_, Some((key, text)), _) => format!("{key}!={text}"),
        (.., Some(key)) => key.to_owned(),
        _ => format!("!{condition}"),
    }
}

/// The conditions under which a field is there, from all trials of the switch in the context of this one.
fn presence(
    old: &OldChart,
    unit: &Unit,
    trial: &Trial,
    object: &str,
    address: &Address,
) -> Vec<String> {
    let is_in = |snapshot: &crate::check::effects::Snapshot| {
        snapshot
            .0
            .get(object)
            .and_then(|seen| address.find(&seen.fields))
            .is_some_and(|node| !node.is_null())
    };
    let peers = unit.trials().filter(|other| other.context == trial.context);
    let (with, without): (Vec<&Trial>, Vec<&Trial>) = peers.partition(|other| is_in(&other.after));
    let condition = |trial: &Trial| holds(&trial.setting, &unit.default);
    let other_text = without.iter().position(|trial| is_any_other(&trial.setting.value));
    let not_any_of = |trials: &[&Trial]| {
        trials.iter().map(|trial| negated(&condition(trial))).collect::<Vec<_>>()
    };

    let mut when = match (is_in(&trial.before), other_text, with.as_slice()) {
        (true, Some(at), _) => not_any_of(&without[at..=at]),
        (true, None, _) => not_any_of(&without),
        (false, _, [only]) => vec![condition(only)],
        (false, ..) => {
            let members =
                without.iter().copied().filter(|trial| !is_any_other(&trial.setting.value));
            let not_default =
                holds(&Setting { key: unit.key.clone(), value: "zq".into() }, &unit.default);
            [vec![not_default], not_any_of(&members.collect::<Vec<_>>())].concat()
        }
    };
    // Within an object that is always there, nothing else keeps to the switches around this one.
    let is_nested = unit.trials().all(|trial| (1..=2).contains(&trial.context.len()));
    if is_nested && !is_in(&trial.before) && old.plain.0.contains_key(object) {
        let default = |key: &Key| {
            old.behaviours
                .iter()
                .find(|own| own.value.key == *key)
                .map(|own| own.value.default.clone())
        };
        when.extend(
            trial
                .context
                .iter()
                .map(|setting| holds(setting, &default(&setting.key).unwrap_or_default())),
        );
    }
    when
}

/// The conditions, the path and the content of a rule.
type Rule<'a> = (&'a Vec<String>, String, &'a Option<Node>);

/// The rules without their conditions, and those conditions.
pub fn rules(
    unit: &Unit,
    homes: &Homes,
    is_named: &dyn Fn(&str) -> bool,
) -> Vec<(Vec<String>, Table)> {
    let layer = &homes.layer;
    let option = homes.options.iter().position(|option| option.key == unit.key).map(Origin::Option);
    let mut rules: Vec<(Rule, BTreeSet<String>)> = Vec::new();
    let has_named_object =
        unit.switched.iter().any(|own| own.address.0.is_empty() && is_named(&own.object));
    for Switched { object, address, content, when, .. } in &unit.switched {
        let Some(member) = layer.member(object) else { continue };
        let is_by_option = address.0.is_empty() && Some(member.origin) == option;
        let is_by_name = has_named_object
            && content.is_some()
            && address.last_key().to_lowercase().ends_with("name");
        let is_in_file = member.id.is(kube::CONFIG_MAP) && address.0.len() > 2;
        if !is_by_option && !is_by_name && !is_in_file {
            let rule = (when, layer.spell(object, address).join("."), content);
            match rules.iter_mut().find(|(known, _)| *known == rule) {
                Some((_, targets)) => _ = targets.insert(member.target()),
                None => rules.push((rule, [member.target()].into())),
            }
        }
    }
    rules.sort_by_key(|((when, path, _), _)| (*when, !path.is_empty()));
    let table = |((when, path, content), targets): (Rule, _)| {
        let table = Table::new(if content.is_some() { "set" } else { "toggle" });
        (
            when.clone(),
            table
                .targets(targets, layer)
                .with("path", path)
                .with_some("to", content.as_ref().and_then(to_toml)),
        )
    };
    rules.into_iter().map(table).collect()
}
