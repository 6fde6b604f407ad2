//! The standard values of the new chart, and which of them may be an old key under another name.

use std::collections::{BTreeMap, BTreeSet};

use super::layer::Layer;
use super::sites::{Form, Site};
use super::units::Unit;
use crate::chart::{Blueprint, Role, ValueSpec};
use crate::check::effects::{Address, Part};
use crate::helm::{Key, key};
use crate::kube::{Segment, Shape};
use crate::yaml::Step;

const MOST_CANDIDATES: usize = 2;

/// An object as `target` names it, and the steps to a field: keys, and the names or indexes of items.
type Field = (String, Vec<String>);

pub struct Standard {
    pub spec: ValueSpec,
    fields: BTreeSet<Field>,
}

pub fn all_of(blueprint: &Blueprint) -> Vec<Standard> {
    let mut all: BTreeMap<Key, Standard> = BTreeMap::new();
    for variant in [blueprint].into_iter().chain(blueprint.singles()) {
        for (spec, landings) in variant.values.iter().filter(|(spec, _)| spec.is_standard()) {
            let own = all
                .entry(spec.key.clone())
                .or_insert_with(|| Standard { spec: spec.clone(), fields: BTreeSet::new() });
            for landing in landings.iter().filter(|landing| landing.role != Role::Checksum) {
                let step = |segment: &Segment| match segment {
                    Segment::Item { value, .. } => value.clone(),
                    other => other.to_string(),
                };
                let object = variant.objects.get(&landing.object).map(|object| object.id.stable());
                own.fields.extend(object.map(|id| {
                    (format!("{}/{}", id.kind, id.name), landing.path.iter().map(step).collect())
                }));
            }
        }
    }
    all.into_values().collect()
}

impl Standard {
    fn objects(&self) -> BTreeSet<&str> {
        self.fields.iter().map(|(object, _)| object.as_str()).collect()
    }

    /// Whether it reaches nothing but these objects.
    pub fn is_only_for(&self, targets: &[String]) -> bool {
        !self.fields.is_empty() && self.fields.iter().all(|(object, _)| targets.contains(object))
    }

    fn meets(&self, (object, path): &Field) -> bool {
        let overlaps = |own: &[String]| {
            own.is_empty() == path.is_empty() && own.iter().zip(path).all(|(a, b)| a == b)
        };
        self.fields.iter().any(|(own_object, own)| own_object == object && overlaps(own))
    }

    fn suits(&self, unit: &Unit, site: &Site, field: &Field) -> bool {
        let is_there = self.fields.contains(field);
        let replaces = self.spec.is_from_fields;
        match (&site.form, site.image_part()) {
            (_, Some(part)) => is_there && self.spec.key.last().to_lowercase().ends_with(part),
            (Form::Between { .. }, _) => self.meets(field) && self.is_named_like(unit),
            (Form::Added, _) => is_there && (!replaces || !unit.sample().is_list()),
            (Form::Whole, _) => {
                is_there
                    && site.address.last_key() != "image"
                    && (replaces || !unit.has_default() || !self.spec.shape.is_collection())
            }
        }
    }

    fn is_named_like(&self, unit: &Unit) -> bool {
        unit.key.last().to_lowercase().ends_with(&self.spec.key.last().to_lowercase())
    }
}

fn field(layer: &Layer, object: &str, address: &Address) -> Option<Field> {
    let member = layer.member(object)?;
    let address = layer.translate_address(address);
    let step = |(at, part): (usize, &Part)| {
        let path = address.start(at + 1).path_in(&member.root);
        let name = path.as_ref().and_then(|path| member.root.at(path)["name"].as_str());
        match (part, name, path.as_ref().and_then(|path| path.0.last())) {
            (Part::Key(key), ..) => key.clone(),
            (_, Some(name), _) => name.to_owned(),
            (_, _, Some(Step::Index(index))) => index.to_string(),
            _ => String::new(),
        }
    };
    Some((member.target(), address.0.iter().enumerate().map(step).collect()))
}

/// The standard values that reach what the old key reaches, the likeliest first. Helm judges them later.
pub fn candidates(unit: &Unit, layer: &Layer, standard: &[Standard]) -> Vec<Key> {
    let is_switch = unit.sites.is_empty() && unit.sample().scalar_text().is_some();
    let changes = unit
        .trials()
        .flat_map(|trial| &trial.changes)
        .map(|change| (&change.object, &change.address));
    let places: Vec<_> = match unit.sites.is_empty() {
        true => changes.collect(),
        false => unit.sites.iter().map(|site| (&site.object, &site.address)).collect(),
    };
    let mut fields: Vec<Field> =
        places.iter().filter_map(|(object, address)| field(layer, object, address)).collect();
    // What else changes along with an object only follows from that.
    if is_switch && fields.iter().any(|(_, path)| path.is_empty()) {
        fields.retain(|(_, path)| path.is_empty());
    }
    let is_foreign = |(object, path): &Field| {
        let is_the_old_charts = layer
            .members
            .iter()
            .any(|member| member.old_name.is_some() && member.target() == *object);
        path.is_empty() && is_the_old_charts && !fields.contains(&(object.clone(), Vec::new()))
    };
    let objects: BTreeSet<&str> = fields.iter().map(|(object, _)| object.as_str()).collect();

    let fits = |own: &&Standard| {
        let ValueSpec { shape, key, .. } = &own.spec;
        let is_a_namespace = key.first() == "namespaceOverride"
            && unit.sites.iter().any(|site| site.is_at("metadata.namespace"));
        let is_suited = match unit.sites.is_empty() {
            true => {
                (*shape == Shape::Bool) == is_switch
                    && !own.fields.iter().any(is_foreign)
                    && fields.iter().filter(|field| own.meets(field)).count() * 2 > fields.len()
            }
            false => {
                unit.sites.iter().zip(&fields).any(|(site, field)| own.suits(unit, site, field))
            }
        };
        let admits = shape.admits(&unit.sample()) && shape.admits(&unit.default);
        admits
            && key.parts().iter().all(|part| key::is_valid(part))
            && (is_a_namespace
                || is_suited && !["namespaceOverride", "patches"].contains(&key.first()))
    };
    let mut fitting: Vec<&Standard> = standard.iter().filter(fits).collect();
    fitting.sort_by_cached_key(|own| {
        let missed = fields.iter().filter(|field| !own.meets(field)).count();
        let spare = own.objects().difference(&objects).count();
        let spare_fields = own.fields.iter().filter(|own| !fields.contains(own)).count();
        (missed, spare, !own.is_named_like(unit), own.spec.key.first() == "global", spare_fields)
    });
    fitting.into_iter().take(MOST_CANDIDATES).map(|own| own.spec.key.clone()).collect()
}
