//! Says what a switch does: which objects, fields and items are there under which condition.

use std::collections::BTreeSet;

use super::conditions::{holds, presence};
use super::document::{Table, add_target, to_toml};
use super::homes::Homes;
use super::layer::{Layer, Origin};
use super::old_chart::OldChart;
use super::units::Unit;
use crate::check::effects::{Address, Change, NONSENSE, Part, RANDOM, SAMPLE_TEXT};
use crate::helm::KEEP_POLICY;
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
            let with_it = if is_added { &trial.after } else { &trial.before };
            let Some(seen) = with_it.0.get(&change.object) else { continue };
            let is_missing = !homes.layer.has(&change.object, &address);
            if is_missing && !change.is_of_whole_object() {
                homes.layer.adopt(&change.object, &without_samples(&seen.fields), &address);
            }
            let content = change.after.clone().filter(|_| !is_added);
            let is_sayable = |node: &Node| {
                node.scalar_text().is_some_and(|text| text != RANDOM && !text.contains(NONSENSE))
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
            add_target(&mut rules, rule, member.target());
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
