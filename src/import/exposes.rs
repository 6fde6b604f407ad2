//! The rules that put an old value into its fields.

use std::collections::BTreeSet;

use super::document::{Table, add_target, to_toml};
use super::layer::Layer;
use super::old_chart::OldChart;
use super::sites::{Form, Site};
use super::units::Unit;
use crate::check::effects::{Address, NONSENSE, Part};
use crate::check::{compat, verify};
use crate::yaml::{NULL, Node};

/// One `[[chart.expose]]` for each path. The first says what the value is.
pub fn rules(old: &OldChart, unit: &Unit, layer: &Layer) -> Vec<Table> {
    let mut rules: Vec<(Table, BTreeSet<String>)> = Vec::new();
    for site in &unit.sites {
        let (Some(member), Some(rule)) = (layer.member(&site.object), place(unit, site, layer))
        else {
            continue;
        };
        add_target(&mut rules, rule, member.target());
    }
    let (is_required, is_name) = (old.is_required(&unit.key), unit.sites[0].is_at("metadata.name"));
    // A field that is only there while the value is set must not lend it its content.
    let unset =
        (!unit.switched.is_empty() && !unit.has_default() && unit.sample().as_str().is_some())
            .then(|| "".into());
    let default = default_of(unit, layer).or(unset).filter(|_| !is_required && !is_name);
    let members: Vec<_> =
        unit.members.iter().flat_map(|member| &member.value.members).filter_map(to_toml).collect();
    let is_new = unit.sites.iter().any(|site| site.written(layer).is_null());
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
    let seen = unit.before_trial(&site.object)?;
    let content = site.address.find(&seen.fields).filter(|node| !node.text().contains(NONSENSE))?;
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
    let list = Site { address: site.address.start(at), ..site.clone() }.written(layer);
    let has_site = |item: &Part| {
        let mut address: Address = site.address.clone();
        address.0[at] = item.clone();
        unit.sites.contains(&Site { address, ..site.clone() })
    };
    list.items().len() > 1 && Part::of_items(list.items()).iter().all(has_site)
}

/// The old default, where the manifests do not give it. A map keeps the entries that only they have.
fn default_of(unit: &Unit, layer: &Layer) -> Option<toml::Value> {
    let written = |site: &Site| if site.form == Form::Whole { site.written(layer) } else { &NULL };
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
    let seen = unit.before_trial(&site.object);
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
    (!is_untyped || !is_plain_field).then(|| compat::json_type(&unit.sample()))
}

/// The rule for a key such as `existingSecret`, which names the installer's object in place of the chart's.
pub fn existing_object(unit: &Unit, layer: &Layer) -> Option<Vec<Table>> {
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
