//! `[[chart.expose]]`: any field becomes a value.

use std::collections::{BTreeMap, BTreeSet};

use self::site::{ExistingContent, Site};
use super::Context;
use crate::chart::plan::Plan;
use crate::chart::resolve::{agreed_default, claimed_twice};
use crate::chart::value_spec::NAME_OR_EMPTY;
use crate::chart::{Original, ValueSpec};
use crate::config::{self, Expose};
use crate::helm::Key;
use crate::kube::Shape;
use crate::support::diagnostic::{Error, Result, listing};
use crate::yaml::{self, Data, Node};

mod appending;
mod in_file;
mod site;
mod text;

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for rules in config::by_key(&context.settings.rules.exposes, |rule| &rule.key) {
        let mut sites = Vec::new();
        for rule in &rules {
            sites.extend(site::locate(context, rule)?);
        }
        narrow_addresses(&mut sites)?;
        // The entries of a Secret's data each get a value of their own.
        let mut by_entry: BTreeMap<&Option<String>, Vec<&Site>> = BTreeMap::new();
        for site in &sites {
            by_entry.entry(&site.entry).or_default().push(site);
        }
        for (entry, sites) in by_entry {
            let key = entry.iter().fold(rules[0].key.value.clone(), |key, entry| key.child(entry));

            let value = plan.declare_part(value_spec(&rules, key, &sites)?);
            for site in sites {
                site.feed(value, plan);
            }
        }
    }
    Ok(())
}

/// A value that feeds a port and an address with that port is the port in both.
fn narrow_addresses(sites: &mut [Site]) -> Result<()> {
    let mut ports = BTreeSet::new();
    for site in sites.iter() {
        ports.extend(
            site.written()?
                .and_then(|node| node.scalar_text())
                .filter(|text| text.parse::<u16>().is_ok()),
        );
    }
    for port in &ports {
        for site in sites.iter_mut().filter(|site| site.rule.text.is_none()) {
            site.narrow_to_port(port);
        }
    }
    Ok(())
}

fn value_spec(rules: &[&Expose], key: Key, sites: &[&Site]) -> Result<ValueSpec> {
    let kind = |site: &Site| {
        (
            if let ExistingContent::Appended(shape) = site.existing {
                Some(shape.name())
            } else {
                None
            },
            site.rule.otherwise.is_some(),
        )
    };
    if let Some(other) = sites.iter().find(|site| kind(site) != kind(sites[0])) {
        return Err(claimed_twice(
            &format!("`{key}`, for different kinds of thing"),
            sites[0].rule.key.place.clone(),
            other.rule.key.place.clone(),
        ));
    }
    match (&sites[0].existing, &sites[0].rule.otherwise) {
        (ExistingContent::Appended(shape), _) => appended_value(rules, *shape, sites),
        (_, Some(stand_in)) => {
            let names: Vec<_> =
                sites.iter().map(|site| (*site, site.object.id.name.as_str().into())).collect();
            agreed_content(&key, &names)?;
            let description = format!(
                "{} Empty means the chart's own name, or `{}` while the chart does not create it.",
                description(rules, sites, &[], false),
                stand_in.value
            );
            Ok(ValueSpec::of_rule(&rules[0].key, NAME_OR_EMPTY, description).with_default(""))
        }
        _ => value_of_fields(rules, key, sites),
    }
}

fn appended_value(rules: &[&Expose], shape: Shape, sites: &[&Site]) -> Result<ValueSpec> {
    let mut spec = ValueSpec::of_rule(&rules[0].key, shape, description(rules, sites, &[], false));
    if let Some(default) = stated_default(rules)?.filter(|default| **default != spec.default) {
        spec = ValueSpec {
            original: Original::Other(shape.empty()),
            ..spec.with_default(default.clone())
        };
    }
    checked(spec, rules)
}

fn value_of_fields(rules: &[&Expose], key: Key, sites: &[&Site]) -> Result<ValueSpec> {
    let mut written = Vec::new();
    for site in sites {
        written.extend(site.written()?.map(|node| (*site, node)));
    }
    let must_be_given = rules.iter().any(|rule| rule.is_required);
    let stated = stated_default(rules)?;
    let agreed = agreed_content(&key, &written);
    // One value brings the manifests back if all sites agree, or if none of them exists.
    let original =
        agreed.as_ref().ok().filter(|_| [0, sites.len()].contains(&written.len())).cloned();
    let content = match stated {
        Some(default) => default.clone(),
        None if must_be_given => written.first().map(|(_, node)| node.clone()).unwrap_or_default(),
        None => agreed?,
    };
    let choices = rules
        .iter()
        .map(|rule| &rule.choices)
        .find(|choices| !choices.is_empty())
        .cloned()
        .unwrap_or_default();
    // Where `text` is a number in a field or a file, no string may take its place.
    let is_number = |(site, node): &(&Site, Node)| {
        site.rule.text.is_some()
            && (matches!(node.data, Data::Int(_))
                || matches!(site.existing, ExistingContent::NumberInFile(_)))
    };
    let of_text = written.iter().any(is_number).then_some(Shape::INTEGER);
    let shape = rules
        .iter()
        .find_map(|rule| rule.shape)
        .or(of_text)
        .unwrap_or_else(|| shape_of(choices.first().unwrap_or(&content), sites));
    let default = match content {
        _ if must_be_given => Node::default(),
        // An empty flag is not passed, so the manifests come back.
        none if none.is_null() && shape == Shape::Text && choices.is_empty() => "".into(),
        none if none.is_null() => shape.empty(),
        text if !shape.admits(&text) => {
            text.as_str().and_then(yaml::resolve).map_or(text.clone(), Node::from)
        }
        content => content,
    };
    let is_from_fields = stated.is_none() && !must_be_given;
    let can_be_given = |node: &Node| {
        shape.admits(node)
            && (!must_be_given
                || node.has_children()
                || node.scalar_text().is_some_and(|text| !text.is_empty()))
    };
    let original = match original.filter(can_be_given) {
        _ if is_from_fields => Original::Default,
        Some(original) => Original::Other(original),
        None => {
            Original::Lost(choices.first().or(stated).cloned().unwrap_or_else(|| sample(shape)))
        }
    };

    // A part of a string cannot be left out.
    let is_never_null = !must_be_given && rules.iter().any(|rule| rule.text.is_some());
    let declared = ValueSpec::of_rule(
        &rules[0].key,
        shape,
        description(rules, sites, &choices, must_be_given),
    );
    let spec = ValueSpec {
        key,
        default,
        choices,
        must_be_given,
        original,
        is_from_fields,
        is_never_null,
        ..declared
    };
    checked(spec, rules)
}

fn checked(spec: ValueSpec, rules: &[&Expose]) -> Result<ValueSpec> {
    spec.check(rules.iter().find_map(|rule| rule.default.as_ref()?.place.clone()))?;
    Ok(spec)
}

fn description(
    rules: &[&Expose],
    sites: &[&Site],
    choices: &[Node],
    must_be_given: bool,
) -> String {
    let described = rules.iter().find_map(|rule| rule.description.clone());
    let mut places: Vec<String> = sites.iter().map(|site| site.describe()).collect();
    places.dedup();
    let verb = if rules[0].appends { "Adds to" } else { "Sets" };
    let mut description = described.unwrap_or_else(|| format!("{verb} {}.", listing(places)));
    if !choices.is_empty() {
        description += &format!(
            " One of: {}.",
            choices.iter().filter_map(Node::scalar_text).collect::<Vec<_>>().join(", ")
        );
    }
    if must_be_given {
        description += " Required.";
    }
    description
}

fn stated_default<'a>(rules: &[&'a Expose]) -> Result<Option<&'a Node>> {
    let defaults = rules.iter().filter_map(|rule| rule.default.as_ref());
    agreed_default(&rules[0].key.value, defaults.map(|default| (&default.value, &default.place)))
}

/// What the fields say, which has to be the same. A port may be 80 in one and "80" in another.
fn agreed_content(key: &Key, written: &[(&Site, Node)]) -> Result<Node> {
    let Some((first, content)) = written.iter().min_by_key(|(_, node)| node.as_str().is_some())
    else {
        return Ok(Node::default());
    };
    let agrees = |other: &Node| {
        other == content || other.as_str().is_some() && other.scalar_text() == content.scalar_text()
    };
    let Some((second, other)) = written.iter().find(|(_, other)| !agrees(other)) else {
        return Ok(content.clone());
    };
    // A default replaces each field as a whole, which is only right for fields that hold the same kind of thing.
    let kind = |node: &Node| (shape_of(node, &[]), node.text().contains([':', '=', '/']));
    let help = match kind(content) == kind(other) {
        true => "give each a value of its own, or set `default` to make them the same",
        false => "give each a value of its own",
    };
    Err(Error::input(format!(
        "`{key}` would feed fields that differ: {} and {}",
        first.describe(),
        second.describe()
    ))
    .at(first.rule.key.place.clone())
    .at(second.rule.key.place.clone().filter(|_| !std::ptr::eq(first.rule, second.rule)))
    .help(help))
}

fn shape_of(sample: &Node, sites: &[&Site]) -> Shape {
    let is_in_text = sites.iter().all(|site| {
        site.rule.selector.flag.is_some() || matches!(site.existing, ExistingContent::Encoded)
    });
    match &sample.data {
        Data::Bool(_) => Shape::Bool,
        Data::Int(_) => Shape::INTEGER,
        Data::Float(_) => Shape::Number,
        Data::Map(_) => Shape::OBJECT,
        Data::List(_) => Shape::List(&Shape::Any),
        // `--set workers=8` gives a number, which the chart turns back into text.
        Data::Str(text) if !text.is_empty() && yaml::resolve(text).is_some() => Shape::Text,
        Data::Str(_) | Data::Null if is_in_text => Shape::Text,
        Data::Str(_) => Shape::Str,
        Data::Null => Shape::Any,
    }
}

/// Some value of a shape, to render with where the installer would have to give one.
fn sample(shape: Shape) -> Node {
    match shape {
        Shape::Bool => true.into(),
        Shape::Int(..) | Shape::Number => Data::Int(1).into(),
        Shape::Map(_) | Shape::List(_) => shape.empty(),
        _ => "sample".into(),
    }
}
