//! Prepares the layer for each old value, and lists the ways in which release.toml might say it.

use std::collections::{BTreeMap, BTreeSet};

use super::document::{Table, to_toml};
use super::homes::Homes;
use super::layer::Layer;
use super::old_chart::OldChart;
use super::sites::{Form, Site};
use super::standard::{self, Standard};
use super::units::{Unit, Way};
use crate::check::effects::{Address, Part};
use crate::check::verify;
use crate::kube::{self, Image};
use crate::yaml::{Data, NULL, Node};

pub const NAME_OVERRIDES: [&str; 2] = ["nameOverride", "fullnameOverride"];

pub fn is_name_override(unit: &Unit) -> bool {
    NAME_OVERRIDES.contains(&unit.key.to_string().as_str())
}

/// Gives the layer the fields that the value lands in, and notes the images that the old chart shipped in others' place.
pub fn prepare(unit: &mut Unit, layer: &mut Layer, images: &mut BTreeMap<String, String>) {
    // References follow a name or a namespace by themselves.
    for field in ["metadata.name", "metadata.namespace"] {
        if unit.sites.iter().any(|site| site.is_at(field)) {
            unit.sites.retain(|site| site.is_at(field));
            return;
        }
    }
    let mut sites = std::mem::take(&mut unit.sites);
    for site in &mut sites {
        let Some(seen) = unit.trials().find_map(|trial| trial.before.0.get(&site.object)) else {
            continue;
        };
        let (object, address) = (&site.object.clone(), &site.address.clone());
        let last_item = address.0.iter().rposition(|part| !matches!(part, Part::Key(_)));
        let item = address.start(last_item.map_or(0, |at| at + 1));
        if !layer.has(object, &item) {
            layer.adopt(object, &seen.written, &item);
        }

        let old = address.find(&seen.written).unwrap_or(&NULL);
        let written = written_at(layer, site).clone();
        if address.last_key() == "image" && written.as_str().is_some() && !old.text().is_empty() {
            images.extend(
                (*old != written)
                    .then(|| (Image::split(written.text()).name(), old.text().to_owned())),
            );
        } else if matches!(site.form, Form::Between { .. })
            || seen.id.is(kube::SECRET) && written.is_null()
        {
            layer.adopt(object, &seen.written, address);
        } else if site.form == Form::Whole
            && written.is_list()
            && written.has_children()
            && !unit.has_default()
        {
            // The old default, given whole, would take away what the manifests have there.
            site.form = Form::Added;
        } else if site.form == Form::Added
            || site.form == Form::Whole && has_switched_items(layer, site, &unit.default)
        {
            site.form = Form::Added;
            remove_default(layer, site, &unit.default);
            if unit.has_default() {
                layer.order_like(object, old, address);
            }
        }
    }
    unit.sites = sites;
}

/// Whether a list has gained items that a switch adds, which a value that replaces the list would hide.
fn has_switched_items(layer: &Layer, site: &Site, default: &Node) -> bool {
    let original = layer
        .member(&site.object)
        .and_then(|member| site.address.find(&member.original))
        .unwrap_or(&NULL);
    let is_switched = |item: &Node| {
        !original.items().contains(item) && !layer.translate(default).items().contains(item)
    };
    ["args", "env"].contains(&site.address.last_key())
        && written_at(layer, site).items().iter().any(is_switched)
}

fn written_at<'a>(layer: &'a Layer, site: &Site) -> &'a Node {
    let member = layer.member(&site.object);
    member
        .and_then(|member| layer.translate_address(&site.address).find(&member.root))
        .unwrap_or(&NULL)
}

/// What the value adds by default must not be in the manifests too, or no installer could take it away.
fn remove_default(layer: &mut Layer, site: &Site, default: &Node) {
    let address = layer.translate_address(&site.address);
    let Some(root) = layer.root_mut(&site.object) else { return };
    for (child, item) in address.children(default) {
        let child = if let Some(Part::Index(_)) = child.0.last() {
            address.join(Part::Equal(item.clone()))
        } else {
            child
        };
        if let Some(path) = child.path_in(root) {
            root.remove_at(&path);
        }
    }
}

pub fn of(
    old: &OldChart,
    unit: &Unit,
    units: &[Unit],
    homes: &Homes,
    standard: &[Standard],
) -> Vec<Way> {
    if is_name_override(unit) {
        let is_offered = standard.iter().any(|own| own.spec.key == unit.key);
        return vec![if is_offered { Way::Standard(unit.key.clone()) } else { Way::Declared }];
    }
    if unit.trials().next().is_none() {
        return Vec::new();
    }
    let layer = &homes.layer;
    let is_option = homes.options.iter().any(|option| option.key == unit.key);
    let mut ways = Vec::new();
    if !is_option && !unit.switched.iter().any(|own| own.is_extra) {
        ways.extend(standard::candidates(unit, layer, standard).into_iter().map(Way::Standard));
    }

    if unit.sites.is_empty() {
        ways.push(Way::Declared);
    } else if unit.sites[0].is_at("metadata.name")
        && let Some(kind) = unit.sites[0].object.split('/').next()
        && kind != kube::NAMESPACE.name
    {
        let stand_in = stand_in(&unit.sites[0], units);
        let rule = rules(old, unit, layer)
            .into_iter()
            .map(|table| table.with_some("otherwise", stand_in.clone()));
        ways.insert(if stand_in.is_some() { 0 } else { ways.len() }, Way::Exposed(rule.collect()));
    } else if unit.sites[0].is_at("metadata.name") {
        ways = vec![Way::Namespace];
    } else if let Some(rules) = existing_object(unit, layer) {
        ways.insert(0, Way::Exposed(rules));
    } else if !unit.sites[0].is_at("metadata.namespace") {
        ways.extend(
            Some(rules(old, unit, layer)).filter(|rules| !rules.is_empty()).map(Way::Exposed),
        );
    }
    ways
}

/// The rules for the items that the old chart has after those of a value's default.
pub fn last_items(old: &OldChart, unit: &Unit, units: &[Unit], layer: &Layer) -> Vec<Table> {
    let mut rules = Vec::new();
    for site in unit.sites.iter().filter(|site| site.form == Form::Added) {
        let list = old
            .plain
            .0
            .get(&site.object)
            .and_then(|seen| site.address.find(&seen.fields))
            .unwrap_or(&NULL);
        let items = site
            .address
            .children(list)
            .into_iter()
            .skip_while(|(_, item)| !unit.default.items().contains(item));
        for (address, _) in
            items.filter(|(_, item)| units.iter().all(|own| !own.default.items().contains(item)))
        {
            let Some(member) =
                layer.member(&site.object).filter(|_| layer.has(&site.object, &address))
            else {
                continue;
            };
            let path = layer.spell(&site.object, &address).join(".");
            rules.push(
                Table::new("set")
                    .with("target", member.target())
                    .with("path", path)
                    .with("last", true),
            );
        }
    }
    rules
}

/// The rule for a key such as `existingSecret`, which names the installer's object in place of the chart's.
fn existing_object(unit: &Unit, layer: &Layer) -> Option<Vec<Table>> {
    let changes = &unit.trials().next().filter(|_| !unit.has_default())?.changes;
    let gone =
        changes.iter().find(|change| change.is_of_whole_object() && change.after.is_none())?;
    let name = &gone.before.as_ref()?["metadata"]["name"];
    let member = layer
        .member(&gone.object)
        .filter(|_| changes.iter().any(|change| change.before.as_ref() == Some(name)))?;
    let expose = Table::new("expose")
        .with("value", unit.key.to_string())
        .with("target", member.target())
        .with("path", "metadata.name");
    Some(vec![
        expose
            .with("otherwise", member.id.name.as_str())
            .with("description", unit.description.as_str()),
    ])
}

/// What references name while a switch has the object off, such as the account `default`.
fn stand_in(site: &Site, units: &[Unit]) -> Option<String> {
    let name = site.object.split_once('/')?.1;
    let mut trials = units.iter().flat_map(Unit::trials);
    let off = trials.find(|trial| {
        trial.changes.iter().any(|own| own.object == site.object && own.is_of_whole_object())
    })?;
    let reference = off.changes.iter().find(|change| change.before == Some(name.into()))?;
    reference.after.as_ref()?.as_str().filter(|name| !name.starts_with("zq")).map(str::to_owned)
}

/// One `[[chart.expose]]` for each path. The first says what the value is.
fn rules(old: &OldChart, unit: &Unit, layer: &Layer) -> Vec<Table> {
    let mut rules: Vec<(Table, BTreeSet<String>)> = Vec::new();
    for site in &unit.sites {
        let (Some(member), Some(rule)) = (layer.member(&site.object), place(unit, site, layer))
        else {
            continue;
        };
        match rules.iter_mut().find(|(known, _)| *known == rule) {
            Some((_, targets)) => _ = targets.insert(member.target()),
            None => rules.push((rule, [member.target()].into())),
        }
    }
    let (is_required, is_name) = (old.is_required(&unit.key), unit.sites[0].is_at("metadata.name"));
    // A field that is only there while the value is set must not lend it its content.
    let unset =
        (!unit.switched.is_empty() && !unit.has_default() && unit.sample().as_str().is_some())
            .then(|| "".into());
    let default = default_of(unit, layer).or(unset).filter(|_| !is_required && !is_name);
    let members: Vec<_> =
        unit.members.iter().flat_map(|member| &member.value.members).filter_map(to_toml).collect();
    let is_new = unit.sites.iter().any(|site| written_at(layer, site).is_null());
    let kind = type_name(unit).filter(|_| is_new && default.is_none());
    let table = |(at, (rule, targets)): (usize, (Table, BTreeSet<String>))| {
        let table = Table::new("expose")
            .with("value", unit.key.to_string())
            .targets(targets, layer)
            .and(&rule);
        let table = table
            .with_some("type", kind)
            .with_some("default", default.clone().filter(|_| at == 0 || is_new));
        match at {
            0 => table
                .with_some("required", is_required.then_some(true))
                .with_some(
                    "enum",
                    Some(members.clone())
                        .filter(|members| !members.is_empty() && unit.members.len() == 1),
                )
                .with("description", unit.description.as_str()),
            _ => table,
        }
    };
    let mut rules: Vec<Table> = rules.into_iter().enumerate().map(table).collect();
    if unit.members[0].has_fallback() && !is_name && !is_required {
        rules.extend(unit.sites.iter().filter_map(|site| fallback(unit, site, layer)));
    }
    rules
}

/// The rule that gives a field the old chart's content while the value is empty.
fn fallback(unit: &Unit, site: &Site, layer: &Layer) -> Option<Table> {
    let seen = unit.trials().find_map(|trial| trial.before.0.get(&site.object))?;
    let content = site.address.find(&seen.fields).filter(|node| !node.text().contains("zq"))?;
    let rule = Table::new("set")
        .with("when", vec![format!("!{}", unit.key)])
        .with("target", layer.member(&site.object)?.target());
    Some(
        rule.with("path", layer.spell(&site.object, &site.address).join("."))
            .with("to", to_toml(content)?),
    )
}

/// The keys of a rule that say where the value goes.
fn place(unit: &Unit, site: &Site, layer: &Layer) -> Option<Table> {
    let mut path = layer.spell(&site.object, &site.address);
    if let Some(at) = (0..path.len()).find(|at| is_in_every_item(unit, site, *at, layer)) {
        path[at] = "*".into();
    }
    let rule = |path: &[String]| Table::new("expose").with("path", path.join("."));
    Some(match (&site.form, site.flag()) {
        (_, Some(flag)) => rule(&path[..path.len() - 1]).with("flag", flag),
        (Form::Whole, _) => rule(&path),
        (Form::Added, _) => rule(&path).with("append", true),
        (Form::Between { default, .. }, _) => {
            rule(&path).with("text", default.clone().filter(|text| !text.is_empty())?)
        }
    })
}

/// Whether the part at `at` is one of several items, and the value lands in the same field of each.
fn is_in_every_item(unit: &Unit, site: &Site, at: usize, layer: &Layer) -> bool {
    let list = written_at(layer, &Site { address: site.address.start(at), ..site.clone() });
    let has_site = |item: &Part| {
        let mut address: Address = site.address.clone();
        address.0[at] = item.clone();
        unit.sites.contains(&Site { address, ..site.clone() })
    };
    list.items().len() > 1 && Part::of_items(list.items()).iter().all(has_site)
}

/// The old default, where the manifests do not give it. A map keeps the entries that only they have.
fn default_of(unit: &Unit, layer: &Layer) -> Option<toml::Value> {
    let written =
        |site: &Site| if site.form == Form::Whole { written_at(layer, site) } else { &NULL };
    let own = Node::from(&verify::merged(&written(&unit.sites[0]).into(), &(&unit.default).into()));
    let is_as_written = |site: &Site| match &site.form {
        Form::Between { default, .. } => *default == unit.default.scalar_text(),
        _ => {
            *written(site) == own
                || own == false.into() && is_unset_by_default(unit, site) && written(site).is_null()
        }
    };
    to_toml(&own).filter(|_| unit.has_default() && !unit.sites.iter().all(is_as_written))
}

pub fn is_unset_by_default(unit: &Unit, site: &Site) -> bool {
    let seen = unit.trials().find_map(|trial| trial.before.0.get(&site.object));
    seen.is_some_and(|seen| site.address.find(&seen.fields).is_none_or(Node::is_null))
}

/// A key with no typed default may take any type, unless a rule needs one to add its field.
fn type_name(unit: &Unit) -> Option<&'static str> {
    let example = unit
        .members
        .first()
        .filter(|only| only.value.key == unit.key)
        .map(|only| &only.value.example);
    let is_plain_field = unit.sites.iter().all(|site| {
        site.form == Form::Whole && !matches!(site.address.parent().0.last(), Some(Part::Named(..)))
    });
    let is_untyped = example.is_some_and(|example| {
        example.text().is_empty()
            && !example.has_children()
            && example.type_name() != unit.sample().type_name()
    });
    Some(match unit.sample().data {
        _ if is_untyped && is_plain_field => return None,
        Data::Bool(_) => "boolean",
        Data::Int(_) => "integer",
        Data::Float(_) => "number",
        Data::List(_) => "array",
        Data::Map(_) => "object",
        _ => "string",
    })
}
